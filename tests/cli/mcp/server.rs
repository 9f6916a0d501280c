//! A scripted agent that speaks the protocol to a real `brainbox mcp`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// Sent with every request.
    pub meta: Value,
    /// The URIs to answer `roots/list` with. With none, that request gets no answer.
    pub roots: Option<Vec<String>>,
}

impl Server {
    /// Returns the server and its greeting.
    pub fn initialized(repo: &Sandbox, client: &str, revision: &str) -> (Self, Value) {
        let mut server = Self::start(&mut repo.command(&["mcp"]));
        let greeting = server.initialize(client, revision, json!({}));
        (server, greeting)
    }

    pub fn discovered(repo: &Sandbox, client: &str) -> (Self, Value) {
        let mut server = Self::start(&mut repo.command(&["mcp"]));
        let greeting = server.discover(client, json!({}));
        (server, greeting)
    }

    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(child.stdout.take().unwrap()), child, meta: json!({}), roots: None }
    }

    pub fn initialize(&mut self, client: &str, revision: &str, capabilities: Value) -> Value {
        let client = json!({"name": client, "version": "1"});
        let params = json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": client});
        let greeting = self.ask("initialize", params)["result"].take();
        self.notify("initialized", json!({}));
        greeting
    }

    /// As a client that never initializes.
    pub fn discover(&mut self, client: &str, capabilities: Value) -> Value {
        self.meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": client, "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        self.ask("server/discover", json!({}))["result"].take()
    }

    #[cfg(target_os = "linux")]
    pub fn pid(&self) -> i32 {
        self.child.id().cast_signed()
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn notify(&mut self, name: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": format!("notifications/{name}"), "params": params}).to_string());
    }

    /// The next message that is not a request.
    pub fn receive(&mut self) -> Value {
        loop {
            let line = (&mut self.replies).lines().next().expect("the server ended").unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] != "roots/list" {
                return message;
            }
            if let Some(uris) = &self.roots {
                let roots: Vec<Value> = uris.iter().map(|uri| json!({"uri": uri})).collect();
                self.send(&json!({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": roots}}).to_string());
            }
        }
    }

    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        if self.meta != json!({}) {
            params["_meta"] = self.meta.clone();
        }
        let id = fastrand::u32(1000..);
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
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
