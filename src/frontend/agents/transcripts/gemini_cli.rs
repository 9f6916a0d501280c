//! Gemini CLI keeps a folder for each project, named in its `projects.json`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Records, Transcript, jsonl_files, ran_in, time_of};
use crate::frontend::agents::fields::{items, message_text, text};
use crate::frontend::agents::shell::WorkingDir;
use crate::frontend::agents::tools::{Ending, ToolCall};
use crate::frontend::agents::{Agent, prompt, session_name};
use crate::workspace::location::Location;

/// Each folder of this work tree in which Gemini CLI has run, with its transcripts.
pub fn projects(location: &Location) -> Result<Vec<(PathBuf, Vec<PathBuf>)>> {
    let home = Agent::GeminiCli.user_dir()?;
    let list = home.join("projects.json");
    if !list.exists() {
        return Ok(Vec::new());
    }
    let parse = || -> Result<Value> {
        Ok(serde_json::from_str(&crate::base::text::decode(&fs::read(&list)?).unwrap_or_default())?)
    };
    let list = parse().with_context(|| format!("cannot read {}", list.display()))?;
    let projects = list["projects"].as_object().into_iter().flatten();
    let chats = |(dir, slug): (&String, &Value)| {
        Some((PathBuf::from(dir), jsonl_files(&home.join("tmp").join(slug.as_str()?).join("chats"))))
    };
    Ok(projects.filter(|(dir, _)| ran_in(Path::new(dir), location)).filter_map(chats).collect())
}

pub fn read(records: &mut Records, dir: &Path) -> Option<Transcript> {
    let header = records.next()?;
    // A message is written again whenever it changes. The last version counts, in the place of the first.
    let (mut messages, mut places) = (Vec::new(), HashMap::new());
    for record in records.by_ref() {
        let Some(id) = text(&record, &["id"]) else { continue };
        let place = *places.entry(id.to_owned()).or_insert(messages.len());
        messages.resize(messages.len().max(place + 1), Value::Null);
        messages[place] = record;
    }
    let own = text(&header, &["sessionId"])?;
    // A subagent's file is in a folder named for its parent.
    let parent = if header["kind"] == "subagent" { records.path.parent().and_then(Path::file_name) } else { None };
    let session = parent.map_or(own.to_owned(), |parent| session_name(&parent.to_string_lossy(), Some(own)));
    let mut transcript = Transcript { session, events: Vec::new() };
    for message in &messages {
        if message["type"] == "user" {
            transcript.add(time_of(message), prompt::events(&message_text(&message["content"]), dir));
        }
        for call in items(&message["toolCalls"]) {
            let (response, display) = (&call["result"][0]["functionResponse"]["response"], &call["resultDisplay"]);
            let output = display.as_str().unwrap_or_default();
            let ending = match call["status"].as_str() {
                Some("success") => Ending::of_gemini(None, response["output"].as_str().unwrap_or_default(), output),
                Some("error") => Ending::Failed(response["error"].as_str().unwrap_or(output)),
                _ => continue,
            };
            let (name, input) = (call["name"].as_str().unwrap_or_default(), &call["args"]);
            let (folder, dialect) = (WorkingDir::Before(dir), Agent::GeminiCli.dialect());
            let events = ToolCall { name, input, result: display, ending, folder, dialect }.events();
            transcript.add(time_of(call).or(time_of(message)), events);
        }
    }
    Some(transcript)
}
