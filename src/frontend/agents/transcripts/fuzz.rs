//! Transcripts with fields missing, swapped and damaged.

use serde_json::{Value, json};

use super::{Records, Transcript, claude_code, codex, gemini_cli, opencode};
use crate::frontend::agents::fuzz::{check, location};
use crate::fuzz::{self, Reach};

type Read = fn(&mut Records) -> Option<Transcript>;

fn transcripts() -> [(Read, Value); 4] {
    let (root, timestamp) = (location().root, "2026-03-01T10:00:00Z");
    let input = json!({"file_path": "pool.rs", "start_line": 3, "end_line": 9, "command": "head -3 ring.c"});
    let claude = |kind: &str, content: Value| json!({"type": kind, "sessionId": "s", "cwd": root, "timestamp": timestamp, "message": {"content": content}});
    let item = |item: Value| json!({"type": "event_msg", "timestamp": timestamp, "payload": {"type": "item_completed", "item": item}});
    let change = json!({"type": "update", "move_path": "pool.rs", "unified_diff": "@@ -1 +7 @@\n+a\n"});
    let call = json!({"name": "read_file", "args": input, "status": "success", "result": [{"functionResponse": {}}]});
    [
        (
            claude_code::read,
            json!([
                claude("user", json!("mend @pool.rs")),
                claude("assistant", json!([{"type": "tool_use", "id": "1", "name": "Bash", "input": input}])),
                claude("user", json!([{"tool_use_id": "1", "content": [{"text": "ok"}]}])),
            ]),
        ),
        (
            codex::read,
            json!([
                {"payload": {"id": "t", "session_id": "s", "cwd": root}},
                item(json!({"type": "CommandExecution", "exit_code": 0, "command": ["sh", "-c", "cat ring.c"], "cwd": "file:///a%20b"})),
                item(json!({"type": "FileChange", "status": "completed", "changes": {"old.rs": change}})),
            ]),
        ),
        (
            |records| gemini_cli::read(records, &location().root),
            json!([
                {"sessionId": "s", "kind": "subagent"},
                {"id": "1", "type": "user", "timestamp": timestamp, "content": [{"text": "mend it"}]},
                {"id": "2", "timestamp": timestamp, "toolCalls": [call]},
            ]),
        ),
        // The rest of opencode's format is SQLite's to parse.
        (
            |records| {
                let events = opencode::tool_events(&records.next()?, &location().root)?;
                Some(Transcript { session: "s".into(), events: events.into_iter().map(|event| (0, event)).collect() })
            },
            json!([{"tool": "read", "state": {"status": "completed", "input": input, "metadata": {"exit": 0}}}]),
        ),
    ]
}

#[test]
fn damaged_transcripts() {
    let (transcripts, file, mut reach) = (transcripts(), tempfile::NamedTempFile::new().unwrap(), Reach::default());
    fuzz::run(10, |mutator| {
        let (read, records) = mutator.pick(&transcripts);
        let text: String =
            mutator.json(records).as_array().into_iter().flatten().map(|line| format!("{line}\n")).collect();
        let bytes = if mutator.random.u8(..5) == 0 { mutator.bytes(text.as_bytes()) } else { text.into() };
        std::fs::write(&file, bytes).unwrap();
        let events = read(&mut Records::open(file.path()).unwrap()).map(|transcript| transcript.events);
        let events = reach.note(events.filter(|events| !events.is_empty())).unwrap_or_default();
        assert!(events.is_sorted_by_key(|(time, _)| *time));
        check(events.into_iter().map(|(_, event)| event));
    });
    reach.check();
}
