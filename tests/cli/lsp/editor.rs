//! A scripted editor that speaks the protocol to a real `brainbox lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, eventually};

pub struct Editor {
    server: Child,
    messages: Receiver<Value>,
    /// Messages that have arrived and that no test has asked for yet.
    unread: Vec<Value>,
    last_id: u64,
    pub capabilities: Value,
}

/// Spelled with no escapes, as careless editors do.
pub fn uri(path: impl AsRef<Path>) -> String {
    format!("file://{}", path.as_ref().display())
}

impl Editor {
    /// A server with the sandbox's root as its folder.
    pub fn start(sandbox: &Sandbox, options: Value) -> Self {
        Self::start_with(sandbox, json!({"rootUri": uri(&sandbox.root), "initializationOptions": options}))
    }

    pub fn start_with(sandbox: &Sandbox, mut params: Value) -> Self {
        let mut command = sandbox.command(&["lsp", "--stdio", &format!("--clientProcessId={}", std::process::id())]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|one| sender.send(one)));
        let mut editor = Self { server, messages, unread: Vec::new(), last_id: 0, capabilities: Value::Null };
        params["clientInfo"] = json!({"name": "Test Editor"});
        params["capabilities"] = json!({"window": {"workDoneProgress": true}});
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    #[cfg(target_os = "linux")]
    pub fn pid(&self) -> i32 {
        self.server.id().cast_signed()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// The whole response, which may be an error.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({"id": id, "method": method, "params": params}));
        self.receive(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params);
        assert_eq!(response.get("error"), None);
        response["result"].take()
    }

    /// The first message, old or still to come, that `is_wanted` accepts.
    #[track_caller]
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at);
            }
            match self.messages.recv_timeout(Duration::from_secs(30)) {
                Ok(message) => self.unread.push(message),
                Err(error) => panic!("{error}, after {:#?}", self.unread),
            }
        }
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Inserts text at the start of a line, counted from 1.
    pub fn insert(&mut self, uri: &str, line: u32, text: &str) {
        let at = json!({"line": line - 1, "character": 0});
        let changes = json!([{"range": {"start": at, "end": at}, "text": text}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri, "version": 1}, "contentChanges": changes}),
        );
    }

    /// Closes the server's input, as an editor that dies does, and waits for a clean exit.
    pub fn hang_up(mut self) {
        drop(self.server.stdin.take());
        self.await_exit();
    }

    pub fn await_exit(&mut self) {
        assert_eq!(self.exit_code(), Some(0));
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the server exits", || self.server.try_wait().unwrap().is_some());
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
