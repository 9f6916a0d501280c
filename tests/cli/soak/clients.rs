//! The four kinds of client, each asking as its users do and checking what it is told.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::project::{Project, Question};
use crate::lsp::editor::{Editor, uri};
use crate::mcp::Server;
use crate::support::eventually;

/// The longest pause between two turns of a client.
const PAUSE_MILLIS: u64 = 1500;

pub struct Client<'a> {
    project: &'a Project,
    number: u64,
    kind: Kind,
    random: Rng,
    turns: u64,
    /// How many events it has reported.
    reports: usize,
    tally: BTreeMap<&'static str, u64>,
}

enum Kind {
    Cli,
    Hook,
    Mcp(Server),
    Lsp(Editor),
}

impl<'a> Client<'a> {
    pub fn start(project: &'a Project, number: u64, random: Rng) -> Self {
        let kind = match number % 4 {
            0 => Kind::Cli,
            1 => Kind::Hook,
            2 => Kind::Mcp(Server::initialized(&project.repo, "soak", "2025-11-25").0),
            _ => Kind::Lsp(Editor::start(&project.repo, json!({}))),
        };
        Self { project, number, kind, random, turns: 0, reports: 0, tally: BTreeMap::new() }
    }

    pub fn server_pid(&self) -> Option<i32> {
        match &self.kind {
            Kind::Mcp(server) => Some(server.pid()),
            Kind::Lsp(editor) => Some(editor.pid()),
            Kind::Cli | Kind::Hook => None,
        }
    }

    /// Makes its server start whatever it keeps for good.
    pub fn warm_up(&mut self) {
        self.ask(&self.project.edit(self.number, 0));
        self.report_use(&format!("work/client{}.py", self.number));
    }

    pub fn take_turn(&mut self) {
        std::thread::sleep(Duration::from_millis(self.random.u64(..PAUSE_MILLIS)));
        self.turns += 1;
        let question = match self.random.u8(..3) {
            0 => self.project.steady_question(&mut self.random),
            1 => self.project.branch_question(&mut self.random),
            _ => self.project.edit(self.number, self.turns),
        };
        self.ask(&question);
        self.report_use(&question.path);
    }

    /// Each read that it reported reached the log, once.
    pub fn check_was_heard(&self, reads: &HashSet<String>) {
        let session = format!(r#""session":"client{}-"#, self.number);
        let reads = reads.iter().filter(|line| line.contains(&session));
        assert_eq!(reads.count(), self.reports, "the reads of client {}", self.number);
    }

    fn ask(&mut self, question: &Question) {
        if let Some(lines) = self.grep(&question.name) {
            self.judge(question, &lines, &format!("{}:1:def {}(value):", question.path, question.name));
        }
        // An answer may say that it is incomplete, and a hook may keep silent, but not for good.
        eventually(&format!("{} had a complete answer about {}", self.name(), question.path), || {
            match self.find(&question.name) {
                Some(first) => {
                    self.judge(question, &first, &question.path);
                    true
                }
                None => {
                    self.count("asked again");
                    !self.project.is_settled(question)
                }
            }
        });
    }

    fn judge(&mut self, question: &Question, answer: &str, expected: &str) {
        if self.project.is_settled(question) {
            assert_eq!(
                answer.trim_end(),
                expected,
                "{} client {} asked for {}",
                self.name(),
                self.number,
                question.name
            );
            self.count("right");
        } else {
            self.count("overtaken by a switch");
        }
    }

    /// Every matching line, from the kinds of client that can ask for those.
    fn grep(&mut self, name: &str) -> Option<String> {
        match &mut self.kind {
            Kind::Cli => Some(self.project.repo.run(&["grep", name])).map(|output| output.stdout + &output.stderr),
            Kind::Mcp(server) => Some(server.call("grep", json!({"pattern": name})).unwrap()),
            Kind::Hook | Kind::Lsp(_) => None,
        }
    }

    /// The first result's path, unless the answer is incomplete.
    fn find(&mut self, name: &str) -> Option<String> {
        let first = |answer: &Value| {
            answer.get("note").is_none().then(|| answer["results"][0]["path"].as_str().unwrap_or_default().to_owned())
        };
        let (repo, session) = (&self.project.repo, self.session());
        match &mut self.kind {
            Kind::Cli => first(&repo.find_with(name, &["--session", &session])),
            Kind::Lsp(editor) => first(&editor.request("brainbox/find", json!({"query": name}))),
            Kind::Mcp(server) => {
                let text = server.call("find", json!({"query": name})).unwrap();
                let first = text.lines().find(|line| !line.starts_with('(')).unwrap_or_default();
                (!text.contains("still ")).then(|| first.split(':').next().unwrap_or_default().to_owned())
            }
            Kind::Hook => {
                // A session is told of a file only once.
                let session = format!("{session}-{}", self.random.u32(..));
                let reply = repo.hook("codex", &repo.event(&session, "UserPromptSubmit", json!({"prompt": name})));
                let hint = reply["hookSpecificOutput"]["additionalContext"].as_str()?;
                hint.lines().nth(1)?.split(':').next().map(String::from)
            }
        }
    }

    fn report_use(&mut self, path: &str) {
        let (repo, session) = (&self.project.repo, self.session());
        match &mut self.kind {
            Kind::Cli => {
                repo.record(&[json!({"session": session, "kind": "read", "path": path})]);
                self.reports += 1;
                assert!(!repo.next(&["--session", &session]).paths().contains(&path));
            }
            Kind::Hook => {
                // A hook passes over a file that is gone, so this is one that no switch takes away.
                let command = format!("sed -n '1,{}p' work/client{}.py", self.turns + 1, self.number);
                let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}});
                repo.hook("codex", &repo.event(&session, "PostToolUse", fields));
                self.reports += 1;
            }
            Kind::Mcp(server) => drop(server.call("next", json!({"paths": ["src/part0/file0.py"]})).unwrap()),
            Kind::Lsp(editor) => {
                let document = uri(repo.path(path));
                editor.open(&document, "");
                editor.request("brainbox/next", json!({"uri": document}));
                editor.notify("textDocument/didClose", json!({"textDocument": {"uri": document}}));
            }
        }
    }

    /// Sessions come and go.
    fn session(&self) -> String {
        format!("client{}-{}", self.number, self.turns / 10)
    }

    fn count(&mut self, outcome: &'static str) {
        *self.tally.entry(outcome).or_default() += 1;
    }

    fn name(&self) -> &'static str {
        match self.kind {
            Kind::Cli => "CLI",
            Kind::Hook => "hook",
            Kind::Mcp(_) => "MCP",
            Kind::Lsp(_) => "LSP",
        }
    }
}

/// Prints what became of each kind's questions.
pub fn report(clients: &[Client]) {
    let mut totals = BTreeMap::<_, BTreeMap<_, u64>>::new();
    for client in clients {
        for (outcome, count) in &client.tally {
            *totals.entry(client.name()).or_default().entry(outcome).or_default() += count;
        }
    }
    totals.iter().for_each(|(name, outcomes)| println!("{name}: {outcomes:?}"));
}
