//! Codex keeps the sessions of all projects together, by date. A file's first record says where it ran.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Records, Transcript, jsonl_files, ran_in, time_of};
use crate::base::file_url::url_or_path;
use crate::frontend::agents::fields::{items, message_text, text};
use crate::frontend::agents::shell::{self, Dialect, WorkingDir};
use crate::frontend::agents::tool_event::{ToolEvent, joined};
use crate::frontend::agents::tools::{Ending, ToolCall};
use crate::frontend::agents::{Agent, patch, prompt, session_name};
use crate::workspace::location::Location;

pub fn files(location: &Location) -> Result<Vec<PathBuf>> {
    let home = Agent::Codex.user_dir()?;
    let is_ours = |file: &PathBuf| {
        let first = Records::open(file).ok().and_then(|mut records| records.next());
        first.is_some_and(|first| text(&first["payload"], &["cwd"]).is_some_and(|dir| ran_in(Path::new(dir), location)))
    };
    Ok(["sessions", "archived_sessions"].iter().flat_map(|dir| jsonl_files(&home.join(dir))).filter(is_ours).collect())
}

pub fn read(records: &mut Records) -> Option<Transcript> {
    let first = records.next()?;
    let meta = &first["payload"];
    let (thread, dir) = (text(meta, &["id"])?, Path::new(text(meta, &["cwd"])?));
    let session = text(meta, &["session_id", "parent_thread_id"]).unwrap_or(thread);
    let session = session_name(session, Some(thread).filter(|&thread| thread != session));
    let mut transcript = Transcript { session, events: Vec::new() };
    for record in records.filter(|record| record["type"] == "event_msg") {
        let event = &record["payload"];
        match event["type"].as_str() {
            Some("item_completed") => transcript.add(time_of(&record), item_events(&event["item"], dir)),
            Some("task_complete") => transcript.add(time_of(&record), vec![ToolEvent::End]),
            _ => {}
        }
    }
    Some(transcript)
}

/// Items are the one account of a turn that holds in code mode too, where the model's own calls are JavaScript.
fn item_events(item: &Value, dir: &Path) -> Vec<ToolEvent> {
    let call = |name: &str, input: &Value, ending, dir: &Path| {
        ToolCall { name, input, result: &Value::Null, ending, folder: WorkingDir::Before(dir), dialect: Dialect::Posix }
            .events()
    };
    match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => prompt::events(&message_text(&item["content"]), dir),
        "CommandExecution" if item["exit_code"].is_i64() => {
            let words: Vec<String> =
                items(&item["command"]).iter().filter_map(Value::as_str).map(shell::quoted).collect();
            let ending = Ending::of_status(&item["exit_code"], item["aggregated_output"].as_str().unwrap_or_default());
            let dir = text(item, &["cwd"]).and_then(url_or_path).map_or(dir.to_owned(), |place| joined(dir, &place));
            call("Bash", &json!({"command": words.join(" ")}), ending, &dir)
        }
        "FileChange" if item["status"] == "completed" => {
            let changes = item["changes"].as_object().into_iter().flatten();
            changes.flat_map(|(path, change)| change_events(path, change)).map(|event| event.under(dir)).collect()
        }
        "McpToolCall" if item["server"] == "brainbox" => {
            let name = format!("mcp__brainbox__{}", item["tool"].as_str().unwrap_or_default());
            call(&name, &item["arguments"], Ending::Finished(""), dir)
        }
        _ => Vec::new(),
    }
}

fn change_events(path: &str, change: &Value) -> Vec<ToolEvent> {
    if change["type"] == "delete" {
        return Vec::new();
    }
    let moved_to = text(change, &["move_path"]);
    let portions = patch::changed_lines(change["unified_diff"].as_str().unwrap_or_default());
    let moved = moved_to.map(|to| ToolEvent::Move(path.into(), to.into()));
    moved.into_iter().chain(patch::edits(moved_to.unwrap_or(path), portions)).collect()
}
