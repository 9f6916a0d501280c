//! What hooks record, in each client's dialect, and how they bear with bad input.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Daemon, Sandbox, run_with_input};

fn tool(name: &str, input: Value, response: Value) -> Value {
    json!({"tool_name": name, "tool_input": input, "tool_response": response})
}

fn with(mut fields: Value, name: &str, value: impl Into<Value>) -> Value {
    fields[name] = value.into();
    fields
}

#[test]
fn claude_code() {
    let repo = Sandbox::with_project();
    let send = |name, fields| repo.hook("claude-code", &repo.event("s", name, fields));
    let (socket, src) = (repo.path("src/socket.py"), json!(repo.path("src")));
    let hunk = json!({"newStart": 3, "lines": [" def", "-    retries = 2", "+    retries = 3", " return"]});
    send("UserPromptSubmit", json!({"prompt": "Retry as in @README.md"}));
    send("PreToolUse", tool("Read", json!({"file_path": socket}), Value::Null));
    send("PostToolUse", tool("Read", json!({"file_path": socket, "offset": 3, "limit": 2}), json!({})));
    send("PostToolUse", tool("Grep", json!({"pattern": "retries"}), json!({})));
    send("PostToolUse", tool("Glob", json!({"pattern": "**/*.py"}), json!({})));
    send("PostToolUse", tool("Edit", json!({"file_path": socket}), json!({"structuredPatch": [hunk]})));
    let moved = tool("Bash", json!({"command": "cd src && sed -n 1,2p net.py"}), json!({"stdout": "def dial"}));
    send("PostToolUse", with(moved, "cwd", src));
    let failed = tool("Bash", json!({"command": "pytest"}), Value::Null);
    send("PostToolUseFailure", with(failed, "error", "Exit code 1\nsecret output\nKeyError: 'url'"));
    send("PostToolUse", tool("Read", json!({"file_path": repo.home.join("elsewhere")}), json!({})));
    send("PostToolUse", with(tool("Read", json!({"file_path": "src/ledger.py"}), json!({})), "agent_id", "a1"));
    send("SubagentStop", json!({"agent_id": "a1", "agent_type": "Explore"}));
    send("SubagentStop", json!({"agent_id": "a2", "agent_type": ""}));
    send("Stop", json!({}));

    let story = [
        "prompt Retry as in @README.md",
        "read README.md",
        "read src/socket.py:3-4",
        "grep retries",
        "edit src/socket.py:4-4",
        "read src/net.py:1-2",
        "error KeyError: 'url'",
        "end",
    ];
    assert_eq!(repo.story("s"), story);
    assert_eq!(repo.story("s/a1"), ["read src/ledger.py", "end"]);
    assert_eq!(repo.story("s/a2"), [""; 0]);
}

#[test]
fn codex() {
    let repo = Sandbox::with_project();
    let send = |fields| repo.hook("codex", &repo.event("s", "PostToolUse", fields));
    let shell = |command: &str, output: &str| tool("Bash", json!({"command": command}), json!(output));
    send(with(shell("nl -ba socket.py | sed -n '3,5p'", "TypeError: in the file"), "cwd", json!(repo.path("src"))));
    send(shell("cat gone.py", "cat: gone.py: No such file or directory\n"));
    fs::rename(repo.path("src/ledger.py"), repo.path("src/books.py")).unwrap();
    let patch = "*** Begin Patch\n*** Update File: src/ledger.py\n*** Move to: src/books.py\n@@\n-    scale = 1\n\
                 +    scale = 2\n*** End Patch\n";
    send(tool("apply_patch", json!({"command": patch}), json!("Success.")));
    send(shell("mv README.md never.md", ""));
    send(shell("mv draft.py src/socket.py", ""));

    let story = [
        "read src/socket.py:3-5",
        "error cat: gone.py: No such file or directory",
        "rename src/ledger.py src/books.py",
        "edit src/books.py:2-2",
        "edit src/socket.py",
    ];
    assert_eq!(repo.story("s"), story);
}

#[test]
fn gemini_cli() {
    let repo = Sandbox::with_project();
    let send = |name, fields| repo.hook("gemini-cli", &repo.event("s", name, fields));
    send("BeforeAgent", json!({"prompt": "<hook_context>src/net.py</hook_context>\n\nScale the total"}));
    send("PreCompress", json!({"trigger": "auto"}));
    send("AfterTool", tool("read_file", json!({"file_path": "src/net.py", "start_line": 1, "end_line": 2}), json!({})));
    send("AfterTool", tool("read_file", json!({"file_path": "a.py"}), json!({"error": {"message": "File not found"}})));
    let diff = json!({"returnDisplay": {"fileDiff": "--- a\n+++ a\n@@ -1,3 +1,3 @@\n def\n-1\n+2\n return\n"}});
    send("AfterTool", tool("replace", json!({"file_path": "src/ledger.py"}), diff));
    send("AfterTool", tool("run_shell_command", json!({"command": "tail -2 socket.py", "dir_path": "src"}), json!({})));
    let failed = json!({"llmContent": "Output: x\nExit Code: 2\nProcess Group PGID: 7", "returnDisplay": "error: no"});
    send("AfterTool", tool("run_shell_command", json!({"command": "make && echo x >> README.md"}), failed));
    send("AfterAgent", json!({}));

    let story = [
        "prompt Scale the total",
        "read src/net.py:1-2",
        "error File not found",
        "edit src/ledger.py:2-2",
        "read src/socket.py:4-5",
        "error error: no",
        "end",
    ];
    assert_eq!(repo.story("s"), story);
}

#[test]
fn opencode() {
    let repo = Sandbox::with_project();
    let send = |hook: &str, input: Value, output: Value| {
        let input = with(input, "sessionID", "s");
        repo.hook("opencode", &json!({"hook": hook, "directory": repo.root, "input": input, "output": output}))
    };
    let event = |kind: &str, properties: Value| {
        let event = json!({"type": kind, "properties": with(properties, "sessionID", "s")});
        repo.hook("opencode", &json!({"hook": "event", "event": event}))
    };
    let used = |tool: &str, args: Value| send("tool.execute.after", json!({"tool": tool, "args": args}), json!({}));
    assert!(event("session.created", json!({}))["additional_context"].as_str().unwrap().contains("src/ (3)"));
    let parts =
        json!([{"type": "text", "text": "Scale the total"}, {"type": "text", "text": "a hint", "synthetic": true}]);
    send("chat.message", json!({}), json!({"parts": parts}));
    used("bash", json!({"command": "head -1 net.py", "workdir": repo.path("src")}));
    used("edit", json!({"filePath": "src/ledger.py", "oldString": "scale = 1", "newString": "scale = 2"}));
    let state = json!({"status": "error", "input": {"filePath": "a.py"}, "error": "File not found"});
    event("message.part.updated", json!({"part": {"type": "tool", "tool": "read", "state": state}}));
    event("session.idle", json!({}));

    let story =
        ["prompt Scale the total", "read src/net.py:1-1", "edit src/ledger.py:2-2", "error File not found", "end"];
    assert_eq!(repo.story("s"), story);
}

#[test]
fn cursor_also_at_claude_codes_entry_point() {
    let repo = Sandbox::with_project();
    let send = |name: &str, fields: Value| {
        let event = with(with(fields, "hook_event_name", name), "workspace_roots", json!([repo.root]));
        let event = with(with(with(event, "conversation_id", "s"), "cursor_version", "3.0"), "cwd", "");
        // A user's hooks run in the home directory.
        ["cursor", "claude-code"].map(|client| {
            let mut command = repo.command(&["hook", "--client", client]);
            command.current_dir(&repo.home).env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
            run_with_input(&mut command, event.to_string()).exits(0)
        })
    };
    let [reply, repeat] = send("beforeSubmitPrompt", json!({"prompt": "Fix open_websocket", "attachments": []}));
    assert!(reply.json()["additional_context"].as_str().unwrap().contains("src/socket.py:3-5"));
    assert_eq!((&reply.json()["continue"], repeat.stdout.as_str()), (&json!(true), ""));
    send(
        "postToolUse",
        json!({"tool_name": "Shell", "tool_input": {"command": "cat src/net.py"}, "tool_output": "{}"}),
    );
    send("afterFileEdit", json!({"file_path": repo.path("src/socket.py"), "edits": [{"new_string": "retries = 3"}]}));
    send("stop", json!({"status": "completed"}));

    let mut story = repo.story("s");
    // The two copies of an event are told apart from a real repeat by their timing, which a busy machine blurs.
    story.dedup();
    assert_eq!(story, ["prompt Fix open_websocket", "read src/net.py", "edit src/socket.py:4-4", "end"]);
}

#[test]
fn copilot_cli_also_at_claude_codes_entry_point() {
    for client in ["copilot-cli", "claude-code"] {
        let repo = Sandbox::with_project();
        let send_whole = |event: Value| {
            let mut command = repo.command(&["hook", "--client", client]);
            command.env("COPILOT_CLI", "1").env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
            run_with_input(&mut command, event.to_string()).exits(0)
        };
        let send = |name, fields| send_whole(with(repo.event("s", name, fields), "timestamp", "2026-01-01T00:00:00Z"));
        let used = |name: &str, input: Value, output: &str| {
            let result = json!({"result_type": "success", "text_result_for_llm": output});
            send("PostToolUse", json!({"tool_name": name, "tool_input": input, "tool_result": result}))
        };
        let reply = send("UserPromptSubmit", json!({"prompt": "Fix open_websocket"})).json();
        assert!(reply["additionalContext"].as_str().unwrap().contains("src/socket.py:3-5"));
        used("brainbox-find", json!({"query": "dial"}), "");
        used("Read", json!({"path": repo.path("src/socket.py"), "view_range": [3, 4]}), "");
        used("Read", json!({"path": repo.path("src/ledger.py"), "view_range": [2, -1]}), "");
        used("Edit", json!({"path": "src/socket.py", "old_str": "retries = 2", "new_str": "retries = 3"}), "");
        used(
            "Edit",
            json!("*** Begin Patch\n*** Update File: src/ledger.py\n@@\n-1\n+    scale = 2\n*** End Patch\n"),
            "",
        );
        let command = json!({"command": "pytest && echo x >> README.md"});
        used("Bash", command, "KeyError: 'url'\n<shellId: 0 completed with exit code 1>");
        assert_eq!(send_whole(json!({"sessionId": "s", "cwd": repo.root, "agentName": "explore"})).stdout, "");
        send("Stop", json!({"session_id": "a1", "agent_id": "a1", "parent_agent_id": "s"}));
        send("Stop", json!({"transcript_path": "t"}));

        let story = [
            "prompt Fix open_websocket",
            "search dial",
            "read src/socket.py:3-4",
            "read src/ledger.py:2-3",
            "edit src/socket.py:4-4",
            "edit src/ledger.py:2-2",
            "error KeyError: 'url'",
            "end",
        ];
        assert_eq!(repo.story("s"), story);
        assert_eq!(repo.story("s/a1"), ["end"]);
        assert!(repo.events().iter().all(|event| event["agent"] == "copilot-cli"));
        assert!(!repo.run(&["doctor"]).stdout.contains("warning  hook"));

        // Claude Code itself, started from Copilot CLI's shell.
        send_whole(repo.event("inner", "Stop", json!({"transcript_path": "t"})));
        assert_eq!(repo.events().last().unwrap()["agent"], client);
    }
}

#[test]
fn the_names_that_vs_codes_agent_may_give_the_fields() {
    let repo = Sandbox::with_project();
    let event = json!({"sessionId": "s", "hookEventName": "UserPromptSubmit", "prompt": "Fix open_websocket"});
    assert_eq!(repo.hook("claude-code", &event)["hookSpecificOutput"]["hookEventName"], "UserPromptSubmit");
    assert_eq!(repo.story("s"), ["prompt Fix open_websocket"]);
}

#[test]
fn small_talk_continues_the_task() {
    let repo = Sandbox::with_project();
    let send = |name, fields| repo.hook("claude-code", &repo.event("s", name, fields));
    send("UserPromptSubmit", json!({"prompt": "quarterly invoices drift apart"}));
    send("Stop", json!({}));
    assert_eq!(send("UserPromptSubmit", json!({"prompt": "yes, go ahead"})), Value::Null);
    send("PostToolUse", tool("Write", json!({"file_path": "src/ledger.py"}), json!({})));
    send("Stop", json!({}));
    let answer = repo.find("quarterly invoices drift apart");
    assert_eq!((answer["tier"].as_str(), answer.first()), (Some("wormhole"), "src/ledger.py"));
}

#[test]
fn bad_input_is_met_with_silence_and_shown_by_doctor() {
    let repo = Sandbox::with_project();
    let hook = ["hook", "--client", "codex"];
    let odd_fields = repo.event("s", "PostToolUse", json!({"tool_name": "Read", "tool_input": [7], "cwd": 7}));
    let cases: [(&[&str], Vec<u8>); 10] = [
        (&hook, b"{\"prompt\": \"cut off".into()),
        (&hook, Vec::new()),
        (&hook, b"\xff\x00\xfe".into()),
        (&hook, b"[]".into()),
        (&hook, vec![b'['; 80 << 20]),
        (&hook, repo.event("s", "SomethingNew", json!({})).to_string().into()),
        (&hook, odd_fields.to_string().into()),
        (&["hook", "--client", "nobody"], b"{}".into()),
        (&["hook", "--wrong"], b"{}".into()),
        (&["--wrong", "hook"], b"{}".into()),
    ];
    for (args, input) in cases {
        let output = repo.run_with_input(args, input).exits(0);
        assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("", ""), "{args:?}");
    }
    assert_eq!(repo.story("s"), [""; 0]);
    let report = repo.run(&["doctor"]).stdout;
    for cause in ["codex: the event is not JSON", "invalid value 'nobody'", "unexpected argument '--wrong'"] {
        assert!(report.contains(cause), "no {cause:?} in {report}");
    }
}

#[test]
fn a_hook_starts_nothing_where_brainbox_is_not_wanted() {
    let folder = Sandbox::without_git();
    for dir in [&folder.root, &folder.home, &folder.path("gone")] {
        let event = folder.event("s", "UserPromptSubmit", json!({"prompt": "Fix it", "cwd": dir}));
        assert_eq!(folder.hook("claude-code", &event), Value::Null);
    }
    folder.run_with_input(&["hook", "--client", "codex"], "not JSON").exits(0);
    assert_eq!(fs::read_dir(&folder.home).unwrap().count() + fs::read_dir(&folder.root).unwrap().count(), 0);
}

#[test]
fn a_frozen_daemon_is_given_up_on_and_a_dead_one_replaced() {
    let repo = Sandbox::with_project();
    let daemon = Daemon::serving(&repo);
    let prompt = |session| repo.event(session, "UserPromptSubmit", json!({"prompt": "Fix open_websocket"}));
    daemon.signal(Signal::STOP);
    let output = repo.run_with_input(&["hook", "--client", "codex"], prompt("a").to_string());
    daemon.kill();
    assert_eq!(output.exits(0).stdout, "");

    repo.hook("codex", &prompt("b"));
    assert_eq!(repo.story("b"), ["prompt Fix open_websocket"]);
    assert!(repo.run(&["doctor"]).stdout.contains("warning  hook         codex: "));
}
