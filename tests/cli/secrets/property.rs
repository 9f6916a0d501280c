//! No made-up secret in any made-up wording is kept, whichever way it comes in.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::REFUND;
use super::made_up::{self, Said};
use crate::lsp::editor::{Editor, uri};
use crate::mcp::Server;
use crate::support::{Sandbox, trial};

const RECORDED: usize = 1000;
const THROUGH_EACH_CLIENT: usize = 6;
/// Shorter pieces turn up by chance among the ids and in binary files.
const PIECE_BYTES: usize = 10;

#[test]
fn no_secret_reaches_the_state_the_logs_or_an_export() {
    let (shop, mut random, mut said) = (Sandbox::shop(), trial::seeded(), Vec::new());
    let pasted_as_path = made_up::generated(&mut random).replace('/', "_");
    let mut say = || {
        said.push(Said::new(&mut random));
        said[said.len() - 1].text()
    };
    record(&shop, &mut say);
    (0..THROUGH_EACH_CLIENT).for_each(|round| use_every_client(&shop, round, &mut say));
    shop.run(&["pin", &pasted_as_path]).exits(2);
    shop.run(&["unpin", &pasted_as_path]).exits(0);
    shop.run(&["record", "edit", &pasted_as_path]).exits(0);
    shop.run(&["sleep"]).exits(0);

    let events = shop.events();
    let with_text: Vec<&Value> = events.iter().filter(|event| event["text"].is_string()).collect();
    assert_eq!(with_text.len(), RECORDED + THROUGH_EACH_CLIENT * 11);
    // Each of a secret's stems and pieces would be a word that no wording has. A stem's last letter may not be
    // its word's, and two characters may be an escape.
    let wordings = letters(&said.iter().map(|said| said.wording.as_str()).collect::<String>());
    for event in with_text {
        let text = event["text"].as_str().unwrap();
        let terms = event["terms"].as_object().unwrap().keys().map(|term| term.trim_end_matches(['i', 'e']));
        for word in text.split(|c: char| !c.is_alphanumeric()).chain(terms).filter(|word| word.len() > 2) {
            assert!(wordings.contains(&letters(word)), "{word:?} is kept in {event}");
        }
    }

    let state = shop.state_dir();
    shop.stop();
    let mut kept = Value::from(events).to_string().into_bytes();
    read_all(&state, &mut kept);
    assert!(state.join("daemon.log").exists() && state.join("hook-problems.log").exists());
    said.push(Said { secret: pasted_as_path, wording: "a path".into() });
    assert_no_piece(&kept.to_ascii_lowercase(), &said);
}

fn record(shop: &Sandbox, say: &mut impl FnMut() -> String) {
    let kinds = ["prompt", "search", "grep", "error", "choice"];
    let mut events = Vec::new();
    for (number, kind) in kinds.iter().cycle().take(RECORDED).enumerate() {
        let session = format!("s{}", number / 3);
        events.push(json!({"session": session, "kind": kind, "text": say(), "path": REFUND}));
        events.push(json!({"session": session, "kind": "edit", "path": REFUND}));
    }
    shop.record(&events);
}

/// It leaves eleven events with a text.
fn use_every_client(shop: &Sandbox, round: usize, say: &mut impl FnMut() -> String) {
    shop.find(&say());
    shop.run(&["grep", "-F", "--session", "g", "-e", &say().replace('\n', " ")]);
    shop.run(&["feedback", "good", REFUND, "--query", &say()]).exits(0);

    let hook = |name: &str, fields: Value| shop.hook("claude-code", &shop.event("hooked", name, fields));
    hook("UserPromptSubmit", json!({"prompt": say()}));
    hook("PostToolUse", json!({"tool_name": "Grep", "tool_input": {"pattern": say()}, "tool_response": {}}));
    let error = format!("RuntimeError: {}", say().replace('\n', " "));
    hook("PostToolUseFailure", json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "error": error}));
    // These are refused, and the journal says so.
    shop.run_with_input(&["hook", "--client", "claude-code"], say()).exits(0);
    shop.run_with_input(&["hook", "--client", &say()], "{}");

    let (mut server, _) = Server::initialized(shop, "codex-mcp-client", "2025-06-18");
    server.call("find", json!({"query": say()})).unwrap();
    server.call("grep", json!({"pattern": say().replace('\n', " "), "literal": true})).unwrap();

    let (mut editor, file) = (Editor::start(shop, json!({})), uri(shop.path(REFUND)));
    editor.notify("brainbox/didChoose", json!({"query": say(), "uri": file}));
    editor.request("brainbox/feedback", json!({"query": say(), "uri": file, "verdict": "good"}));
    editor.hang_up();

    let project = shop.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let record = json!({
        "type": "user",
        "sessionId": format!("past{round}"),
        "cwd": shop.root,
        "timestamp": "2026-03-01T10:00:00Z",
        "message": {"content": say()},
    });
    shop.write(shop.home.join(format!(".claude/projects/{project}/past{round}.jsonl")), format!("{record}\n"));
    shop.run(&["import", "--from", "claude-code"]).exits(0);
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn read_all(folder: &Path, bytes: &mut Vec<u8>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { read_all(&path, bytes) } else { bytes.extend(fs::read(path).unwrap()) }
    }
}

fn assert_no_piece(kept: &[u8], said: &[Said]) {
    let mut pieces: HashMap<Vec<u8>, &Said> = HashMap::new();
    for one in said {
        let secret = one.secret.to_ascii_lowercase().into_bytes();
        pieces.extend(secret.windows(PIECE_BYTES.min(secret.len())).map(|piece| (piece.to_vec(), one)));
    }
    let shortest = pieces.keys().map(Vec::len).min().unwrap();
    for run in kept.split(|byte| !byte.is_ascii_graphic()) {
        for piece in (shortest..=PIECE_BYTES).flat_map(|length| run.windows(length)) {
            assert!(!pieces.contains_key(piece), "a piece of {:?} is kept", pieces[piece].text());
        }
    }
}
