//! `import --from`, on transcripts in each client's format.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;

const TASK: &str = "quarterly invoices drift apart";
const DIFF: &str = "@@ -1,3 +1,3 @@\n def total(entries):\n-    scale = 1\n+    scale = 2\n     return\n";

/// The records as JSON Lines, a second apart.
fn lines(records: &[Value]) -> String {
    let line = |(second, record): (usize, &Value)| {
        let mut record = record.clone();
        record["timestamp"] = json!(format!("2026-03-01T10:00:{second:02}Z"));
        format!("{record}\n")
    };
    records.iter().enumerate().map(line).collect()
}

/// Each client's transcript tells this story in the session `s`, and another in a project that is not this one.
#[track_caller]
fn check_import(repo: &Sandbox, client: &str) {
    assert!(repo.run(&["setup", client]).stdout.contains(&format!("brainbox import --from {client}")));
    let import = || repo.run(&["import", "--from", client]).exits(0).stdout;
    assert!(import().contains("1 of 1 sessions"));
    repo.stop();
    assert!(import().contains("0 of 1 sessions"));
    assert_eq!(repo.story("s"), [&format!("prompt {TASK}"), "read src/net.py:1-2", "edit src/ledger.py:2-2", "end"]);
    let answer = repo.find(TASK);
    assert_eq!((answer["tier"].as_str(), answer.first()), (Some("wormhole"), "src/ledger.py"));
}

fn claude_code_session(dir: &Path, session: &str) -> Vec<Value> {
    let record = |kind: &str, content: Value| json!({"type": kind, "sessionId": session, "cwd": dir, "message": {"content": content}});
    let call = |id: &str, name: &str, input: Value| {
        record("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
    };
    let result = |id: &str| record("user", json!([{"type": "tool_result", "tool_use_id": id, "content": "text"}]));
    vec![
        json!({"type": "queue-operation", "sessionId": session, "content": TASK}),
        record("user", json!(TASK)),
        call("1", "Bash", json!({"command": "cd src && sed -n 1,2p net.py"})),
        result("1"),
        call("2", "Edit", json!({"file_path": dir.join("src/ledger.py"), "new_string": "scale = 2"})),
        result("2"),
        call("never answered", "Write", json!({"file_path": dir.join("README.md")})),
        record("user", json!("<command-name>/compact</command-name><command-args></command-args>")),
    ]
}

fn claude_code_file(repo: &Sandbox, dir: &Path, name: &str) -> std::path::PathBuf {
    let folder = dir.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    repo.home.join(".claude/projects").join(folder).join(name)
}

#[test]
fn claude_code() {
    let repo = Sandbox::with_project();
    let other = repo.root.with_file_name("repo-other");
    repo.write(claude_code_file(&repo, &repo.root, "s.jsonl"), lines(&claude_code_session(&repo.root, "s")));
    repo.write(claude_code_file(&repo, &other, "t.jsonl"), lines(&claude_code_session(&other, "t")));
    check_import(&repo, "claude-code");
}

#[test]
fn codex() {
    let repo = Sandbox::with_project();
    let item = |item: Value| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    for (session, dir) in [("s", &repo.root), ("t", &repo.home)] {
        let (command, folder) =
            (json!(["/bin/bash", "-lc", "sed -n '1,2p' net.py"]), format!("file://{}/sr%63", dir.display()));
        let changes = json!({dir.join("src/ledger.py").to_str().unwrap(): {"type": "update", "unified_diff": DIFF}});
        let records = [
            json!({"type": "session_meta", "payload": {"id": session, "session_id": session, "cwd": dir}}),
            item(json!({"type": "UserMessage", "content": [{"type": "text", "text": TASK}]})),
            json!({"type": "response_item", "payload": {"type": "custom_tool_call", "input": "await tools.exec()"}}),
            item(json!({"type": "CommandExecution", "command": command, "cwd": folder, "exit_code": 0})),
            item(json!({"type": "FileChange", "status": "failed", "changes": changes})),
            item(json!({"type": "FileChange", "status": "completed", "changes": changes})),
            json!({"type": "event_msg", "payload": {"type": "task_complete"}}),
        ];
        repo.write(repo.home.join(format!(".codex/sessions/2026/03/01/rollout-{session}.jsonl")), lines(&records));
    }
    check_import(&repo, "codex");
}

#[test]
fn gemini_cli() {
    let repo = Sandbox::with_project();
    let projects = json!({"projects": {repo.root.to_str().unwrap(): "s", repo.home.to_str().unwrap(): "t"}});
    repo.write(repo.home.join(".gemini/projects.json"), projects.to_string());
    let call = |name: &str, args: Value, status: &str| {
        let call = json!({"name": name, "args": args, "status": status, "resultDisplay": {"fileDiff": DIFF}});
        json!({"id": name, "type": "gemini", "toolCalls": [call]})
    };
    let read = json!({"file_path": "src/net.py", "start_line": 1, "end_line": 2});
    for session in ["s", "t"] {
        let records = [
            json!({"sessionId": session, "kind": "main"}),
            json!({"id": "1", "type": "user", "content": [{"text": "<session_context>files</session_context>"}]}),
            json!({"id": "2", "type": "user", "content": [{"text": TASK}, {"text": "<hook_context>a</hook_context>"}]}),
            json!({"$set": {"lastUpdated": "now"}}),
            call("read_file", read.clone(), "success"),
            call("read_file", read.clone(), "success"),
            call("write_file", json!({"file_path": "README.md"}), "cancelled"),
            call("replace", json!({"file_path": "src/ledger.py"}), "success"),
        ];
        repo.write(repo.home.join(format!(".gemini/tmp/{session}/chats/session-1.jsonl")), lines(&records));
    }
    check_import(&repo, "gemini-cli");
}

#[test]
fn opencode() {
    let repo = Sandbox::with_project();
    let path = repo.home.join(".local/share/opencode/opencode.db");
    repo.write(&path, "not a database, though long enough to have a header");
    repo.run(&["import", "--from", "opencode"]).fails_with("opencode.db");
    repo.write(&path, "");
    let database = rusqlite::Connection::open(path).unwrap();
    let tables = "CREATE TABLE session (id, directory); CREATE TABLE message (id, session_id, time_created, data);
                  CREATE TABLE part (id, message_id, data);";
    database.execute_batch(tables).unwrap();
    let tool = |name: &str, input: Value| json!({"type": "tool", "tool": name, "state": {"status": "completed", "input": input, "metadata": {"diff": DIFF}}});
    let parts = [
        ("user", json!({"type": "text", "text": TASK})),
        ("assistant", tool("read", json!({"filePath": "src/net.py", "offset": 1, "limit": 2}))),
        ("assistant", tool("edit", json!({"filePath": "src/ledger.py"}))),
    ];
    for (session, dir) in [("s", &repo.root), ("t", &repo.home)] {
        database.execute("INSERT INTO session VALUES (?, ?)", (session, dir.to_str())).unwrap();
        for (time, (role, part)) in (1_772_000_000_000_i64..).zip(&parts) {
            let (id, message) = (format!("{session}{time}"), json!({"role": role}).to_string());
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (&id, session, time, message)).unwrap();
            database.execute("INSERT INTO part VALUES (?1, ?1, ?2)", (&id, part.to_string())).unwrap();
        }
    }
    check_import(&repo, "opencode");

    // The session `u` has a part that is too long and one that is not, and `v` has the long one forty times.
    let add = "INSERT INTO session SELECT 'u', directory FROM session WHERE id = 's';
               INSERT INTO session SELECT 'v', directory FROM session WHERE id = 's';
               INSERT INTO part VALUES ('long', 'long', zeroblob(64 * 1024 * 1024 + 1));
               INSERT INTO message VALUES ('long', 'u', 1, '{}');
               INSERT INTO message SELECT id, 'u', time_created, data FROM message WHERE session_id = 's';
               WITH RECURSIVE times (n) AS (SELECT 1 UNION SELECT n + 1 FROM times WHERE n < 40)
               INSERT INTO message SELECT 'long', 'v', n, '{}' FROM times;";
    database.execute_batch(add).unwrap();
    repo.run(&["import", "--from", "opencode"])
        .fails_with("session u: skipped 1 record longer than 64 MiB")
        .fails_with("session v: it is larger than 2 GiB");
    assert_eq!(repo.story("u"), repo.story("s"));
}

#[test]
fn a_transcript_that_has_grown_adds_only_its_new_part_and_a_bad_line_costs_that_line() {
    let repo = Sandbox::with_project();
    let (file, records) = (claude_code_file(&repo, &repo.root, "s.jsonl"), claude_code_session(&repo.root, "s"));
    let import = ["import", "--from", "claude-code"];
    assert!(repo.run(&import).exits(1).stderr.contains("found no claude-code session"));
    repo.write(&file, lines(&records[..4]) + "{\"half\": \"writ");
    repo.run(&import).exits(0);
    repo.write(&file, format!("\u{feff}{}\r\nnot JSON\r\n", lines(&records).replace('\n', "\r\n")));
    repo.run(&import).fails_with("s.jsonl: skipped line 10: it is not a JSON object");
    assert_eq!(repo.story("s")[1..], ["read src/net.py:1-2", "end", "edit src/ledger.py:2-2", "end"]);
    repo.run(&["import", "--from", "cursor"]).fails_with("no documented format");
}

#[test]
fn imports_at_the_same_time_add_each_event_once() {
    let repo = Sandbox::with_project();
    repo.write(claude_code_file(&repo, &repo.root, "s.jsonl"), lines(&claude_code_session(&repo.root, "s")));
    // They all wait for the daemon's start, and so ask at the same moment.
    repo.stop();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| repo.run(&["import", "--from", "claude-code"]).exits(0));
        }
    });
    assert_eq!(repo.story("s").iter().filter(|line| line.starts_with("read src/net.py")).count(), 1);
}
