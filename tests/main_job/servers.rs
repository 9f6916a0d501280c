//! The hook, the MCP server and the LSP server, each as its client drives it.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::project::{Project, output_of};

/// A JSON-RPC server on stdio. LSP puts a header before each message, and MCP a line end after it.
struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
    has_headers: bool,
}

impl Server {
    fn start(project: &Project, name: &str) -> Self {
        let mut child = project.command(&[name]).current_dir(project.home()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child, has_headers: name == "lsp" }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        let framed =
            if self.has_headers { format!("Content-Length: {}\r\n\r\n{body}", body.len()) } else { body + "\n" };
        self.child.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let Some(length) = line.strip_prefix("Content-Length:") else { return serde_json::from_str(&line).unwrap() };
        let mut body = vec![0; length.trim().parse::<usize>().unwrap() + "\r\n".len()];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// Whatever the server asks meanwhile gets `answer`.
    fn ask(&mut self, method: &str, params: Value, answer: &Value) -> Value {
        self.send(json!({"id": method, "method": method, "params": params}));
        loop {
            match self.receive() {
                mut reply if reply["id"] == method => return reply["result"].take(),
                request if request.get("id").is_some() => self.send(json!({"id": request["id"], "result": answer})),
                _ => {}
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

/// As VS Code spells it: on Windows, with the drive in lower case and its colon escaped.
fn uri(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/").replace(' ', "%20").replace('\u{e9}', "%C3%A9");
    match path.split_once(':') {
        Some((drive, rest)) => format!("file:///{}%3A{rest}", drive.to_lowercase()),
        None => format!("file://{path}"),
    }
}

#[test]
fn a_hook_starts_the_daemon_learns_and_gives_a_hint() {
    let project = Project::new();
    let hook = |session: &str, name: &str, mut event: Value| {
        (event["session_id"], event["cwd"], event["hook_event_name"]) =
            (json!(session), json!(project.root), json!(name));
        output_of(&mut project.command(&["hook", "--client", "claude-code"]), &event.to_string())
    };
    let used = |name: &str, input: Value| json!({"tool_name": name, "tool_input": input, "tool_response": {}});
    hook("one", "UserPromptSubmit", json!({"prompt": "the levy is rounded wrongly"}));
    hook("one", "PostToolUse", used("PowerShell", json!({"command": r"Get-Content src\cart.rs -TotalCount 1"})));
    project.write("src/tax.rs", "fn rate() { round() }\n");
    hook("one", "PostToolUse", used("Edit", json!({"file_path": project.path("src/tax.rs")})));
    hook("one", "Stop", json!({}));

    let events = project.events();
    let path_of = |kind: &str| events.iter().find(|event| event["kind"] == kind).map(|event| &event["path"]);
    assert_eq!([path_of("read"), path_of("edit")], [Some(&json!("src/cart.rs")), Some(&json!("src/tax.rs"))]);
    assert_eq!(project.find("the levy is rounded wrongly"), ["wormhole", "src/tax.rs"]);
    let hint = hook("two", "UserPromptSubmit", json!({"prompt": "open_socket gives up too soon"}));
    assert!(hint.contains("src/net/socket.py"), "{hint}");
}

#[test]
fn cursor_names_its_folder_as_the_path_of_a_uri() {
    let project = Project::new();
    let root = format!("/{}", project.root.to_str().unwrap().replace('\\', "/").trim_start_matches('/'));
    let event = json!({
        "hook_event_name": "beforeSubmitPrompt", "conversation_id": "one", "workspace_roots": [root], "prompt": "levy"
    });
    output_of(project.command(&["hook", "--client", "cursor"]).current_dir(project.home()), &event.to_string());
    assert_eq!(project.events()[0]["text"], "levy");
}

#[test]
fn an_agent_searches_the_root_that_it_names_through_mcp() {
    let project = Project::new();
    let (mut server, roots) = (Server::start(&project, "mcp"), json!({"roots": [{"uri": uri(&project.root)}]}));
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"roots": {}}, "clientInfo": client});
    server.ask("initialize", hello, &roots);
    server.send(json!({"method": "notifications/initialized"}));
    let mut call = |name: &str, arguments: Value| {
        let result = server.ask("tools/call", json!({"name": name, "arguments": arguments}), &roots);
        result["content"][0]["text"].as_str().unwrap().to_owned()
    };
    let found = call("find", json!({"query": "open a socket", "path": project.path("src/net")}));
    assert!(found.contains("src/net/socket.py:1-2") && found.contains("return dial(address)"), "{found}");
    let lines = call("grep", json!({"pattern": "fn ", "glob": project.path("src/t*.rs")}));
    assert!(lines.contains("src/tax.rs") && !lines.contains("cart"), "{lines}");
}

#[test]
fn an_editor_finds_a_symbol_through_lsp() {
    let project = Project::new();
    let mut server = Server::start(&project, "lsp");
    server.ask("initialize", json!({"rootUri": uri(&project.root), "capabilities": {}}), &Value::Null);
    server.send(json!({"method": "initialized", "params": {}}));
    let symbols = server.ask("workspace/symbol", json!({"query": "open_socket"}), &Value::Null);
    let plain = |uri: &str| uri.to_lowercase().replace("%3a", ":").replace("%7e", "~");
    assert_eq!(plain(symbols[0]["location"]["uri"].as_str().unwrap()), plain(&uri(&project.path("src/net/socket.py"))));
}
