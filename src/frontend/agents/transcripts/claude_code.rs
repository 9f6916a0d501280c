//! Claude Code keeps a folder for each project, with a file for each session and subagent.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::{Records, Transcript, jsonl_files, ran_in, time_of};
use crate::frontend::agents::fields::{items, message_text, text};
use crate::frontend::agents::shell::WorkingDir;
use crate::frontend::agents::tools::{Ending, ToolCall};
use crate::frontend::agents::{Agent, prompt, session_name};
use crate::workspace::location::Location;

/// Claude Code cuts a longer folder name here, and adds a hash.
const MAX_NAME_BYTES: usize = 200;

/// A folder's name is the project's path with dashes for all but letters and digits, which several projects can
/// share. The folder in which a session began settles it.
pub fn files(location: &Location) -> Result<Vec<PathBuf>> {
    // A drive letter comes in either case.
    let dashed = |path: &Path| path.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-").to_lowercase();
    let prefix: String = dashed(&location.root).chars().take(MAX_NAME_BYTES).collect();
    let projects = fs::read_dir(Agent::ClaudeCode.user_dir()?.join("projects")).into_iter().flatten().flatten();
    let candidates = projects.filter(|project| dashed(Path::new(&project.file_name())).starts_with(&prefix));
    let is_ours = |file: &PathBuf| {
        let Ok(mut records) = Records::open(file) else { return true };
        records.find_map(|record| Some(ran_in(Path::new(record["cwd"].as_str()?), location))).unwrap_or(false)
    };
    Ok(candidates.flat_map(|project| jsonl_files(&project.path())).filter(is_ours).collect())
}

pub fn read(records: &mut Records) -> Option<Transcript> {
    let mut transcript = Transcript::default();
    // Each call that awaits its result, by id, with the folder in which it began.
    let mut calls: HashMap<String, (Value, PathBuf)> = HashMap::new();
    for record in records {
        let (Some(session), Some(dir)) = (text(&record, &["sessionId"]), text(&record, &["cwd"])) else { continue };
        let (dir, content, time) = (Path::new(dir), &record["message"]["content"], time_of(&record));
        transcript.session = session_name(session, text(&record, &["agentId"]));
        if record["type"] == "user" && record["isMeta"] != true && record["isCompactSummary"] != true {
            transcript.add(time, prompt::events(&message_text(content), dir));
        }
        for block in items(content) {
            if block["type"] == "tool_use"
                && let Some(id) = text(block, &["id"])
            {
                calls.insert(id.to_owned(), (block.clone(), dir.to_owned()));
            } else if let Some((call, start)) = text(block, &["tool_use_id"]).and_then(|id| calls.remove(id)) {
                let output = message_text(&block["content"]);
                let call = ToolCall {
                    name: call["name"].as_str().unwrap_or_default(),
                    input: &call["input"],
                    result: &record["toolUseResult"],
                    ending: if block["is_error"] == true { Ending::Failed(&output) } else { Ending::Finished(&output) },
                    folder: WorkingDir::Before(&start),
                    dialect: Agent::ClaudeCode.dialect(),
                };
                transcript.add(time, call.events());
            }
        }
    }
    Some(transcript)
}
