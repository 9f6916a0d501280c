//! The MCP server, spoken to as the real clients do.

mod arguments;
mod protocol;
mod server;
mod workspaces;

use serde_json::{Value, json};

use crate::support::Sandbox;
pub use server::Server;

#[test]
fn both_handshakes_lead_to_the_tools() {
    let repo = Sandbox::with_project();
    let (old, new) = (Server::initialized(&repo, "a", "2025-06-18"), Server::discovered(&repo, "b"));
    assert_eq!(old.1["protocolVersion"], "2025-06-18");
    for (mut server, greeting) in [old, new] {
        assert!(greeting["instructions"].as_str().unwrap().contains("`find`"));
        let listed = server.ask("tools/list", json!({}));
        for name in ["find", "uses", "grep", "next"] {
            let tool = listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
            assert_eq!(tool["annotations"]["readOnlyHint"], true);
        }
        let found = server.call("find", json!({"query": "open_websocket"})).unwrap();
        assert!(found.starts_with("src/socket.py:3-5 open_websocket "), "{found}");
    }
}

#[test]
fn replies_keep_to_their_limits_and_say_what_is_left_out() {
    let repo = Sandbox::with_project();
    (0..40).for_each(|n| repo.write(format!("lib/widget_{n}.py"), "def paint_widget():\n    pass\n"));
    let (mut server, _) = Server::discovered(&repo, "a");
    let found = server.call("find", json!({"query": "paint_widget", "limit": 40, "budget": 60})).unwrap();
    assert!(found.len() <= 180 && found.starts_with("lib/widget_") && found.contains("60 tokens"), "{found}");
    let found = server.call("find", json!({"query": "retries", "glob": "**/net.py"})).unwrap();
    assert!(found.starts_with("src/net.py") && !found.contains("\nsrc/socket.py"), "{found}");

    let lines = server.call("grep", json!({"pattern": "paint_w", "budget": 50})).unwrap();
    assert!(lines.len() <= 150 && lines.contains(".py:1:def paint_widget():\n(more matches"), "{lines}");
    let literal = json!({"pattern": "SUM(", "literal": true, "ignore_case": true, "path": "src", "glob": ""});
    assert_eq!(server.call("grep", literal).unwrap(), "src/ledger.py:3:    return scale * sum(entries)");
    assert_eq!(server.call("grep", json!({"pattern": "absent"})).unwrap(), "No matches.");

    let next = server.call("next", json!({"paths": [repo.path("src/socket.py")]})).unwrap();
    assert!(next.contains("src/net.py") && !next.starts_with("src/socket.py"), "{next}");
}

#[test]
fn a_bad_call_costs_only_that_call() {
    let repo = Sandbox::with_project();
    let (mut server, _) = Server::initialized(&repo, "a", "2025-11-25");
    for (tool, arguments, cause) in [
        ("find", json!({}), "missing field `query`"),
        ("find", json!({"query": " "}), "`query` is empty"),
        ("find", json!({"query": "a", "limit": -1}), "-1"),
        ("find", json!({"query": "a", "budget": 1}), "at least"),
        ("find", json!({"query": "a", "glob": "["}), "["),
        ("grep", json!({"pattern": "("}), "unclosed group\nto search for the text as it is, set `literal`"),
        ("grep", json!({"pattern": "a", "path": "../home"}), "is outside"),
        ("next", json!({"paths": ["../a"]}), "not inside the workspace"),
        ("next", json!({"paths": ["src/typo.py"]}), "does not exist"),
    ] {
        let message = server.call(tool, arguments).unwrap_err();
        assert!(message.contains(cause), "no {cause:?} in {message:?}");
    }
    assert_eq!(server.ask("tools/call", json!({"name": "unknown"}))["error"]["code"], -32602);
    server.send("not JSON");
    assert!(server.call("find", json!({"query": "total"})).is_ok());
}

#[test]
fn outside_git_it_says_what_to_do_and_starts_nothing() {
    let folder = Sandbox::without_git();
    let (mut server, _) = Server::discovered(&folder, "a");
    assert!(server.call("find", json!({"query": "a"})).unwrap_err().contains("brainbox index"));
    assert!(!folder.state_dir().exists());
    assert_eq!(folder.run(&["mcp"]).exits(0).stdout, "");
}

#[test]
fn a_call_that_a_hook_sees_joins_its_session_and_counts_once() {
    let repo = Sandbox::with_project();
    let (mut server, _) = Server::discovered(&repo, "codex-mcp-client");
    let hook = |session, event, tool: &str, input: &Value| {
        repo.hook("codex", &repo.event(session, event, json!({"tool_name": tool, "tool_input": input})))
    };
    let sessions_that_asked = |query: &str| -> Vec<Value> {
        repo.events().iter().filter(|event| event["text"] == query).map(|event| event["session"].clone()).collect()
    };
    let mut find = |query: &str, stages: [Option<&'static str>; 2]| {
        let input = json!({"query": query});
        stages[0].map(|session| hook(session, "PreToolUse", "mcp__brainbox__find", &input));
        hook("bystander", "PostToolUse", "Bash", &json!({"command": format!("rg '{query} too'")}));
        server.call("find", input.clone()).unwrap();
        stages[1].map(|session| hook(session, "PostToolUse", "mcp__brainbox__find", &input));
        sessions_that_asked(query)
    };
    assert_eq!(find("dial a url", [Some("a"), Some("a")]), ["a"]);
    assert_eq!(find("sum the entries", [None, Some("b")]), ["b"]);

    let input = json!({"symbol": "open_websocket"});
    hook("c", "PreToolUse", "mcp__brainbox__uses", &input);
    server.call("uses", input.clone()).unwrap();
    hook("c", "PostToolUse", "mcp__brainbox__uses", &input);
    assert_eq!(sessions_that_asked("open_websocket"), ["c"]);

    hook("a", "PostToolUse", "Bash", &json!({"command": "cat src/socket.py"}));
    hook("a", "PreToolUse", "mcp__brainbox__next", &json!({}));
    let next = server.call("next", json!({})).unwrap();
    assert!(next.contains("src/net.py") && !next.starts_with("src/socket.py"), "{next}");

    let (mut unhooked, _) = Server::initialized(&repo, "opencode", "2025-11-25");
    unhooked.call("find", json!({"query": "websocket retries"})).unwrap();
    assert_eq!(sessions_that_asked("websocket retries"), [Value::Null]);
}
