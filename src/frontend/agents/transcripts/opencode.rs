//! opencode keeps every session in one SQLite database, as messages made of parts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::{MAX_FILE_BYTES, MAX_LINE_BYTES, Transcript, ran_in};
use crate::base::{json_lines, text};
use crate::frontend::agents::Agent;
use crate::frontend::agents::fields::message_text;
use crate::frontend::agents::shell::WorkingDir;
use crate::frontend::agents::tool_event::ToolEvent;
use crate::frontend::agents::tools::{Ending, ToolCall};
use crate::frontend::agents::{dir_from, prompt};
use crate::workspace::location::Location;

/// `octet_length` reads no value, so one that is longer than `?2` costs nothing, and comes as null.
const MESSAGES: &str = "SELECT id, time_created, CASE WHEN octet_length(data) <= ?2 THEN data END \
                        FROM message WHERE session_id = ?1 ORDER BY time_created, id";
const PARTS: &str =
    "SELECT CASE WHEN octet_length(data) <= ?2 THEN data END FROM part WHERE message_id = ?1 ORDER BY id";
const SESSION_BYTES: &str = "SELECT total(octet_length(message.data) + octet_length(part.data)) \
                             FROM message JOIN part ON part.message_id = message.id WHERE message.session_id = ?1";

pub fn count(location: &Location) -> Result<usize> {
    with_database(|database| Ok(sessions(database, location)?.len()))
}

/// Hands over one session at a time, and returns what had to be skipped.
pub fn read(location: &Location, mut each: impl FnMut(Transcript)) -> Result<Vec<String>> {
    with_database(|database| {
        let mut problems = Vec::new();
        for (session, dir) in sessions(database, location)? {
            let name = format!("opencode's session {session}");
            if database.query_row(SESSION_BYTES, [&session], |row| row.get::<_, f64>(0))? > MAX_FILE_BYTES as f64 {
                problems.push(format!("skipped {name}: it is larger than {}", text::size(MAX_FILE_BYTES)));
                continue;
            }
            let (transcript, skipped) = transcript(database, session, &dir)?;
            if skipped > 0 {
                let (records, limit) = (text::counted(skipped, "record"), text::size(MAX_LINE_BYTES as u64));
                problems.push(format!("{name}: skipped {records} longer than {limit}"));
            }
            each(transcript);
        }
        Ok(problems)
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

/// Also gives the number of messages and parts that were too long.
fn transcript(database: &Connection, session: String, dir: &Path) -> rusqlite::Result<(Transcript, usize)> {
    let mut skipped = 0;
    let mut json = |data: Option<String>| {
        skipped += usize::from(data.is_none());
        data.and_then(|data| json_lines::from_str::<Value>(&data).ok()).unwrap_or_default()
    };
    let (mut messages, mut parts) = (database.prepare(MESSAGES)?, database.prepare(PARTS)?);
    let mut messages = messages.query((&session, MAX_LINE_BYTES as i64))?;
    let mut transcript = Transcript { session, events: Vec::new() };
    while let Some(message) = messages.next()? {
        let (id, time, is_users): (String, i64, _) =
            (message.get(0)?, message.get(1)?, json(message.get(2)?)["role"] == "user");
        let mut said = String::new();
        for part in parts.query_map((id, MAX_LINE_BYTES as i64), |row| row.get(0))? {
            let part = json(part?);
            if !is_users {
                let time = part["state"]["time"]["end"].as_i64().unwrap_or(time);
                transcript.add(Some(time), tool_events(&part, dir).unwrap_or_default());
            } else if said.len() <= MAX_LINE_BYTES {
                said.extend([&message_text(&Value::Array(vec![part])), "\n"]);
            }
        }
        if is_users {
            transcript.add(Some(time), prompt::events(&said, dir));
        }
    }
    Ok((transcript, skipped))
}

pub(super) fn tool_events(part: &Value, dir: &Path) -> Option<Vec<ToolEvent>> {
    let (name, state) = (part["tool"].as_str()?, &part["state"]);
    let ending = match state["status"].as_str()? {
        "completed" => Ending::of_status(&state["metadata"]["exit"], state["output"].as_str().unwrap_or_default()),
        _ => Ending::Failed(state["error"].as_str()?),
    };
    let (input, result) = (&state["input"], &state["metadata"]);
    Some(
        ToolCall { name, input, result, ending, folder: WorkingDir::Before(dir), dialect: Agent::Opencode.dialect() }
            .events(),
    )
}
