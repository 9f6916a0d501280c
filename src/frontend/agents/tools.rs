//! Turns a finished tool call into events. No two clients use one name for different tools, so one table serves all,
//! and it serves hooks and transcripts alike.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::fields::{items, text};
use super::shell::{self, Dialect, WorkingDir};
use super::tool_event::{Portion, ToolEvent, joined};
use super::{failure, patch};
use crate::protocol::CallId;

/// How Claude Code spells the names of brainbox's own MCP tools: as Codex does, or as those of a plugin.
pub const CLAUDE_CODE_PREFIXES: [&str; 2] = ["mcp__brainbox__", "mcp__plugin_brainbox_brainbox__"];
/// How the other clients do. Cursor leaves out the server's name.
const OTHER_PREFIXES: [&str; 4] = ["mcp_brainbox_", "brainbox_", "brainbox-", "MCP:"];
/// All of the tools but `feedback`.
pub const READ_ONLY_TOOLS: [&str; 4] = ["find", "uses", "grep", "next"];

pub struct ToolCall<'a> {
    pub name: &'a str,
    pub input: &'a Value,
    /// The client's structured result, which may hold an edit's diff.
    pub result: &'a Value,
    pub ending: Ending<'a>,
    pub folder: WorkingDir<'a>,
    /// That of the client's shell tool.
    pub dialect: Dialect,
}

/// How a call ended, with the text that it gave the model.
#[derive(Clone, Copy)]
pub enum Ending<'a> {
    /// Nothing says that it failed, though a shell's status may be unknown or hidden by a pipe.
    Finished(&'a str),
    Failed(&'a str),
}

impl ToolCall<'_> {
    pub fn events(&self) -> Vec<ToolEvent> {
        match self.name {
            "Bash" | "bash" | "run_shell_command" | "Shell" => return self.shell(self.dialect),
            "PowerShell" | "powershell" => return self.shell(Dialect::PowerShell),
            _ => {}
        }
        let events = self.as_asked();
        match self.ending {
            Ending::Finished(_) => events.into_iter().map(|event| event.under(self.dir())).collect(),
            // The failures of other tools, such as a fetch from the web, have nothing to do with the code.
            Ending::Failed(_) if events.is_empty() => Vec::new(),
            Ending::Failed(message) => failure::refusal(message).map(ToolEvent::Error).into_iter().collect(),
        }
    }

    fn as_asked(&self) -> Vec<ToolEvent> {
        let input = self.input;
        let file = text(input, &["file_path", "filePath", "notebook_path", "absolute_path", "path"]).map(PathBuf::from);
        let event = match self.name {
            "Read" | "read" | "read_file" => file.map(|file| ToolEvent::Read(file, read_span(input))),
            "read_many_files" => {
                let names = items(&input["include"]).iter().filter_map(Value::as_str);
                return names.map(|name| ToolEvent::Read(name.into(), Portion::Whole)).collect();
            }
            // Copilot CLI reports a patch so.
            "Edit" if let Some(patch) = input.as_str() => return patch::events(patch),
            "Edit" | "MultiEdit" | "NotebookEdit" | "replace" | "edit" => {
                return file.map_or(Vec::new(), |file| patch::edits(file, self.edit_spans()));
            }
            "Write" | "write" | "write_file" => file.map(|file| ToolEvent::Edit(file, Portion::Whole)),
            "apply_patch" => return text(input, &["command", "patchText"]).map_or(Vec::new(), patch::events),
            "Grep" | "grep" | "grep_search" | "search_file_content" | "Glob" | "glob" => {
                text(input, &["pattern"]).and_then(ToolEvent::grep)
            }
            name => match own_tool(name) {
                Some("find") => text(input, &["query"]).map(|query| ToolEvent::Search(query.into())),
                Some("grep") => text(input, &["pattern"]).and_then(ToolEvent::grep),
                Some("uses") => text(input, &["symbol"]).and_then(ToolEvent::grep),
                _ => None,
            },
        };
        event.into_iter().collect()
    }

    fn shell(&self, dialect: Dialect) -> Vec<ToolEvent> {
        let script = text(self.input, &["command"]).unwrap_or_default();
        let dir = text(self.input, &["dir_path", "workdir", "working_directory", "cwd"]);
        let dir = dir.map(|dir| joined(self.dir(), Path::new(dir)));
        let folder = dir.as_deref().map_or(self.folder, WorkingDir::Before);
        let (Ending::Finished(output) | Ending::Failed(output)) = self.ending;
        let exit = if matches!(self.ending, Ending::Failed(_)) { shell::Exit::Failure } else { shell::Exit::Success };
        let mut events = shell::events(script, dialect, folder, exit);
        // A line of a file that only looks like an error is that file's content, which is never stored.
        let shows_files = events.iter().any(|event| match event {
            ToolEvent::Read(path, _) => path.exists(),
            other => matches!(other, ToolEvent::Grep(_) | ToolEvent::Search(_)),
        });
        if !shows_files {
            events.extend(failure::error_with_frames(output).map(ToolEvent::Error));
        }
        events
    }

    /// The lines that the client's own diff names, or else wherever the new text is found.
    fn edit_spans(&self) -> Vec<Portion> {
        let hunk_text = |hunk: &Value| {
            let lines: Vec<&str> = items(&hunk["lines"]).iter().filter_map(Value::as_str).collect();
            format!("@@ +{} @@\n{}\n", hunk["newStart"], lines.join("\n"))
        };
        let hunks: String = items(&self.result["structuredPatch"]).iter().map(hunk_text).collect();
        let portions = patch::changed_lines(text(self.result, &["fileDiff", "diff"]).unwrap_or(&hunks));
        if !portions.is_empty() {
            return portions;
        }
        let changes = std::iter::once(self.input).chain(items(&self.input["edits"]));
        changes
            .filter_map(|change| text(change, &["new_string", "newString", "new_str"]))
            .map(|new| Portion::Text(new.into()))
            .collect()
    }

    fn dir(&self) -> &Path {
        let (WorkingDir::Before(dir) | WorkingDir::After(dir)) = self.folder;
        dir
    }
}

impl<'a> Ending<'a> {
    /// `error` is Gemini's account of a failed call. A shell's status shows only in the `report` for the model.
    pub fn of_gemini(error: Option<&'a str>, report: &'a str, output: &'a str) -> Self {
        let has_status =
            report.lines().rev().take(5).any(|line| line.starts_with("Exit Code: ") && !line.ends_with(" 0"));
        match error {
            Some(message) => Self::Failed(message),
            None if has_status && report.contains("\nProcess Group PGID: ") => Self::Failed(output),
            None => Self::Finished(output),
        }
    }

    /// Copilot CLI ends a shell's output with a line such as `<shellId: 0 completed with exit code 3>`.
    pub fn of_copilot(output: &'a str) -> Self {
        let (before, last) = output.trim_end().rsplit_once('\n').unwrap_or(("", output));
        let remark = last.strip_prefix('<').and_then(|last| last.strip_suffix('>'));
        match remark.and_then(|remark| remark.rsplit_once(" exit code ")) {
            Some((_, "0")) => Self::Finished(before),
            Some(_) => Self::Failed(before),
            None => Self::Finished(output),
        }
    }

    /// `status` is a shell's exit status, where there is one.
    pub fn of_status(status: &Value, output: &'a str) -> Self {
        if status.as_i64().is_some_and(|status| status != 0) { Self::Failed(output) } else { Self::Finished(output) }
    }
}

/// Names the call if it is to one of brainbox's own MCP tools that needs a session.
pub fn own_call(name: &str, input: &Value) -> Option<CallId> {
    own_tool(name).map(|tool| CallId::new(tool, text(input, &["query", "symbol", "pattern"]).unwrap_or_default()))
}

fn own_tool(name: &str) -> Option<&str> {
    let tool = CLAUDE_CODE_PREFIXES.iter().chain(&OTHER_PREFIXES).find_map(|prefix| name.strip_prefix(prefix))?;
    if READ_ONLY_TOOLS.contains(&tool) || tool == "feedback" { Some(tool) } else { None }
}

fn read_span(input: &Value) -> Portion {
    let number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    // A `view_range` that ends in -1 goes to the end of the file.
    let range = &input["view_range"];
    let first = [&input["offset"], &input["start_line"], &range[0]].into_iter().find_map(number);
    match number(&input["end_line"]).or(number(&range[1])) {
        Some(last) => Portion::Lines(first.unwrap_or(1), last),
        None => Portion::window(first, number(&input["limit"])),
    }
}
