//! The MCP server, spoken to as the real clients do.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// Sent with every request by a client that never initializes.
    meta: Option<Value>,
}

impl Server {
    /// Returns the server and its greeting.
    pub fn initialized(repo: &Sandbox, client: &str, revision: &str) -> (Self, Value) {
        let mut server = Self::start(repo, None);
        let client = json!({"name": client, "version": "1"});
        let greeting =
            server.ask("initialize", json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client}));
        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        (server, greeting["result"].clone())
    }

    fn discovered(repo: &Sandbox, client: &str) -> (Self, Value) {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": client, "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let mut server = Self::start(repo, Some(meta));
        let greeting = server.ask("server/discover", json!({}));
        (server, greeting["result"].clone())
    }

    fn start(repo: &Sandbox, meta: Option<Value>) -> Self {
        let mut child = repo.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(child.stdout.take().unwrap()), child, meta }
    }

    pub fn pid(&self) -> i32 {
        self.child.id().cast_signed()
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let id = fastrand::u32(..);
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
        let mut messages =
            (&mut self.replies).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == id).expect("the server ended")
    }

    /// The text of a tool's result, or of its error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take();
        assert!(result.get("structuredContent").is_none());
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // This closes its stdin.
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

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

    hook("a", "PostToolUse", "Bash", &json!({"command": "cat src/socket.py"}));
    hook("a", "PreToolUse", "mcp__brainbox__next", &json!({}));
    let next = server.call("next", json!({})).unwrap();
    assert!(next.contains("src/net.py") && !next.starts_with("src/socket.py"), "{next}");

    let (mut unhooked, _) = Server::initialized(&repo, "opencode", "2025-11-25");
    unhooked.call("find", json!({"query": "websocket retries"})).unwrap();
    assert_eq!(sessions_that_asked("websocket retries"), [Value::Null]);
}
