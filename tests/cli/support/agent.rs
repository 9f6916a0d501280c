//! Stands in for a coding agent: sends hook events, and reads back what was learned from them.

use serde_json::{Value, json};

use super::{Sandbox, run_with_input};

impl Sandbox {
    /// A small project that is committed and indexed.
    pub fn with_project() -> Self {
        let sandbox = Self::with_files(
            "--- src/socket.py
             import net

             def open_websocket(url):
                 retries = 3
                 return net.dial(url, retries)
             --- src/net.py
             def dial(url, retries):
                 return url, retries
             --- src/ledger.py
             def total(entries):
                 scale = 2
                 return scale * sum(entries)
             --- README.md
             # A small service",
        );
        sandbox.commit("Start");
        sandbox.run(&["index"]).exits(0);
        sandbox
    }

    /// Runs `brainbox hook --client CLIENT`, with any further flags after a space. Returns its reply, or null for none.
    #[track_caller]
    pub fn hook(&self, client: &str, event: &Value) -> Value {
        let mut command = self.command(&["hook", "--client"]);
        // A busy machine must not turn a hint into silence.
        command.args(client.split(' ')).env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
        let output = run_with_input(&mut command, event.to_string()).exits(0);
        assert_eq!(output.stderr, "");
        if output.stdout.is_empty() { Value::Null } else { output.json() }
    }

    /// An event in the shape that Claude Code, Codex and Gemini CLI share. `fields` may override the folder.
    pub fn event(&self, session: &str, name: &str, fields: Value) -> Value {
        let mut event = json!({"session_id": session, "cwd": self.root, "hook_event_name": name});
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event
    }

    /// What a session did, as lines such as `read src/a.py:1-2`. What brainbox itself said is left out.
    pub fn story(&self, session: &str) -> Vec<String> {
        let line = |event: &Value| {
            let subject = ["text", "path", "from", "to"].map(|field| event[field].as_str()).into_iter().flatten();
            let words: Vec<&str> = event["kind"].as_str().into_iter().chain(subject).collect();
            let lines = event.get("line").map(|first| format!(":{first}-{}", event["end_line"]));
            words.join(" ") + &lines.unwrap_or_default()
        };
        let is_told =
            |event: &&Value| event["session"] == session && event["kind"] != "hint" && event["kind"] != "prediction";
        self.events().iter().filter(is_told).map(line).collect()
    }
}
