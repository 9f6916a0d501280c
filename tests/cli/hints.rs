//! When agents are given a hint, what it holds, and what following it teaches.

use serde_json::{Value, json};

use crate::support::{Sandbox, run_with_input};

/// The hint in the reply to an event from Codex, which `flags` follow. Empty if there is none.
#[track_caller]
fn hint(repo: &Sandbox, flags: &str, session: &str, name: &str, fields: Value) -> String {
    let reply = repo.hook(format!("codex {flags}").trim(), &repo.event(session, name, fields));
    let text = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned();
    let valid = json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}});
    assert!(reply.is_null() || reply == valid, "{reply}");
    text
}

fn prompt(repo: &Sandbox, session: &str, text: &str) -> String {
    hint(repo, "", session, "UserPromptSubmit", json!({"prompt": text}))
}

fn shell(repo: &Sandbox, flags: &str, session: &str, command: &str) -> String {
    hint(repo, flags, session, "PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}

#[test]
fn a_prompt_gets_likely_files_once_in_a_session() {
    let repo = Sandbox::with_project();
    assert!(prompt(&repo, "a", "Fix open_websocket").contains("\nsrc/socket.py:3-5 open_websocket"));
    assert!(!prompt(&repo, "a", "Now document open_websocket").contains("src/socket.py"));
    repo.stop();
    repo.run(&["index"]).exits(0);
    assert!(!prompt(&repo, "a", "Test open_websocket").contains("src/socket.py"));
    assert!(prompt(&repo, "b", "Fix open_websocket").contains("src/socket.py"));
}

#[test]
fn nothing_is_said_when_unsure() {
    let repo = Sandbox::with_project();
    for text in ["thanks!", "what is the capital of Mongolia?"] {
        assert_eq!(prompt(&repo, "a", text), "", "{text}");
    }
}

#[test]
fn hints_can_be_switched_off_and_learning_goes_on() {
    let repo = Sandbox::with_project();
    let asked = json!({"prompt": "Fix open_websocket"});
    assert_eq!(hint(&repo, "--hints off", "a", "SessionStart", json!({"source": "startup"})), "");
    assert_eq!(hint(&repo, "--hints off", "a", "UserPromptSubmit", asked.clone()), "");
    assert_eq!(repo.story("a"), ["prompt Fix open_websocket"]);

    let mut command = repo.command(&["hook", "--client", "codex"]);
    command.env("BRAINBOX_HINTS", "off").env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
    assert_eq!(run_with_input(&mut command, repo.event("b", "UserPromptSubmit", asked).to_string()).stdout, "");
}

#[test]
fn reading_a_hinted_file_teaches_nothing_and_editing_it_does() {
    let repo = Sandbox::with_project();
    let task = |session: &str, command: &str| {
        assert!(prompt(&repo, session, "open_websocket gives up too soon").contains("src/socket.py"));
        shell(&repo, "", session, command);
        hint(&repo, "", session, "Stop", json!({}));
        repo.find_with("open_websocket gives up too soon", &["--no-learn"])["tier"].clone()
    };
    for session in ["a", "b", "c", "d", "e", "f", "g"] {
        assert_eq!(task(session, "cat src/socket.py"), "search");
    }
    assert_eq!(task("h", "sed -i s/3/5/ src/socket.py"), "wormhole");
}

#[test]
fn a_partner_is_named_once_and_only_if_it_is_not_open_yet() {
    let repo = Sandbox::with_project();
    for round in 0..8 {
        repo.write("src/ledger.py", format!("def total(entries):\n    return {round}\n"));
        repo.write("tests/test_ledger.py", format!("from ledger import total\n\nassert total([]) == {round}\n"));
        repo.commit("Adjust the total");
        let event = |path| json!({"session": format!("past {round}"), "kind": "edit", "path": path});
        repo.record(&[event("src/ledger.py"), event("tests/test_ledger.py")]);
    }
    repo.run(&["index"]).exits(0);
    let edit = "sed -i s/7/8/ src/ledger.py";
    assert!(shell(&repo, "--hints all", "a", edit).contains("tests/test_ledger.py"));
    assert!(!shell(&repo, "--hints all", "a", "cat src/ledger.py").contains("tests/test_ledger.py"));
    assert!(!shell(&repo, "--hints all", "b", &format!("cat tests/test_ledger.py; {edit}")).contains("test_ledger"));
    assert_eq!(shell(&repo, "--hints prompt", "c", edit), "");
}

#[test]
fn the_map_comes_at_the_start_and_with_the_working_set_after_compaction() {
    let repo = Sandbox::with_project();
    let start = |source| hint(&repo, "", "a", "SessionStart", json!({"source": source}));
    let map = repo.run(&["map"]).exits(0).stdout;
    assert!(map.starts_with("4 files.") && map.contains("\nsrc/ (3) ") && map.contains("\n./ (1) README.md"), "{map}");
    assert_eq!(start("startup"), format!("brainbox: {}", map.trim_end()));
    assert_eq!(start("resume"), "");

    prompt(&repo, "a", "quarterly invoices drift apart");
    shell(&repo, "", "a", "head -2 src/net.py; sed -i 2s/2/3/ src/ledger.py");
    let again = start("compact");
    assert!(again.ends_with("Edited in this task: src/ledger.py:2\nRead in this task: src/net.py:1-2"), "{again}");
    assert!(!again.contains("invoices"));
}

#[test]
fn a_map_that_was_not_ready_comes_with_the_first_prompt() {
    let repo = Sandbox::with_project();
    // Unless the machine is very fast, this takes longer to read than a hook waits.
    let text: String = (0..20_000).map(|n| format!("word{n} ")).collect();
    (0..40).for_each(|n| repo.write(format!("data/{n}.txt"), &text));
    let start = repo.event("a", "SessionStart", json!({"source": "startup"}));
    let at_start = repo.hook("codex", &start).to_string();
    repo.run(&["index"]).exits(0);
    let told = [at_start, prompt(&repo, "a", "Fix open_websocket"), prompt(&repo, "a", "Now the total")].concat();
    assert_eq!(told.matches("44 files.").count(), 1, "{told}");
}

#[test]
fn the_map_of_a_large_tree_stays_short_and_puts_busy_files_first() {
    let repo = Sandbox::new();
    for n in 0..600 {
        repo.write(format!("packages/part{}/src/module{n}.js", n % 40), "export {};\n");
    }
    repo.record(&[json!({"session": "a", "kind": "edit", "path": "packages/part7/src/module47.js"})]);
    repo.run(&["index"]).exits(0);
    let map = repo.run(&["map"]).exits(0);
    assert!(map.stdout.len() < 1600 && map.lines()[1].contains("module47.js"), "{}", map.stdout);
    let at_start = hint(&repo, "", "b", "SessionStart", json!({"source": "startup"}));
    assert!(map.lines().len() > 10 && at_start.lines().count() == 4, "{at_start}");
}
