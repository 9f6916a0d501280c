//! opencode keeps every session in one SQLite database, as messages made of parts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::{Transcript, ran_in};
use crate::frontend::agents::fields::message_text;
use crate::frontend::agents::shell::WorkingDir;
use crate::frontend::agents::tool_event::ToolEvent;
use crate::frontend::agents::tools::{Ending, ToolCall};
use crate::frontend::agents::{dir_from, prompt};
use crate::workspace::location::Location;

const PARTS: &str = "SELECT message.id, message.time_created, message.data, part.data \
                     FROM message JOIN part ON part.message_id = message.id \
                     WHERE message.session_id = ?1 ORDER BY message.time_created, message.id, part.id";

pub fn count(location: &Location) -> Result<usize> {
    with_database(|database| Ok(sessions(database, location)?.len()))
}

pub fn read(location: &Location) -> Result<Vec<Transcript>> {
    with_database(|database| {
        sessions(database, location)?.into_iter().map(|(session, dir)| transcript(database, session, &dir)).collect()
    })
}

fn with_database<T: Default>(read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    let path = dir_from("XDG_DATA_HOME", ".local/share")?.join("opencode/opencode.db");
    if !path.exists() {
        return Ok(T::default());
    }
    let database = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    database.and_then(|database| read(&database)).with_context(|| format!("cannot read {}", path.display()))
}

/// The id and folder of each session in this work tree.
fn sessions(database: &Connection, location: &Location) -> rusqlite::Result<Vec<(String, PathBuf)>> {
    let mut query = database.prepare("SELECT id, directory FROM session")?;
    let rows = query.query_map([], |row| Ok((row.get(0)?, PathBuf::from(row.get::<_, String>(1)?))))?;
    rows.filter(|row| row.as_ref().map_or(true, |(_, dir)| ran_in(dir, location))).collect()
}

fn transcript(database: &Connection, session: String, dir: &Path) -> rusqlite::Result<Transcript> {
    let json = |text: String| crate::base::json_lines::from_str::<Value>(&text).unwrap_or_default();
    let mut query = database.prepare(PARTS)?;
    let rows = query.query_map([&session], |row| {
        Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?, json(row.get(2)?)["role"] == "user", json(row.get(3)?)))
    })?;
    let rows = rows.collect::<rusqlite::Result<Vec<_>>>()?;
    let mut transcript = Transcript { session, events: Vec::new() };
    for message in rows.chunk_by(|a, b| a.0 == b.0) {
        let (_, time, is_users, _) = message[0];
        let parts = message.iter().map(|(.., part)| part);
        if is_users {
            transcript.add(Some(time), prompt::events(&message_text(&parts.cloned().collect()), dir));
        } else {
            for part in parts {
                let time = part["state"]["time"]["end"].as_i64().unwrap_or(time);
                transcript.add(Some(time), tool_events(part, dir).unwrap_or_default());
            }
        }
    }
    Ok(transcript)
}

pub(super) fn tool_events(part: &Value, dir: &Path) -> Option<Vec<ToolEvent>> {
    let (name, state) = (part["tool"].as_str()?, &part["state"]);
    let ending = match state["status"].as_str()? {
        "completed" => Ending::of_status(&state["metadata"]["exit"], state["output"].as_str().unwrap_or_default()),
        _ => Ending::Failed(state["error"].as_str()?),
    };
    let (input, result) = (&state["input"], &state["metadata"]);
    Some(ToolCall { name, input, result, ending, folder: WorkingDir::Before(dir) }.events())
}
