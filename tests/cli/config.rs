//! `config.toml`: where it is read, what it changes, and what a faulty one costs.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn write_users(repo: &Sandbox, contents: impl AsRef<[u8]>) {
    repo.write(repo.home.join(".config/brainbox/config.toml"), contents);
}

fn write_repositorys(repo: &Sandbox, contents: impl AsRef<[u8]>) {
    repo.write(repo.state_dir().join("config.toml"), contents);
}

fn prompt(repo: &Sandbox, client: &str, session: &str) -> Value {
    repo.hook(client, &repo.event(session, "UserPromptSubmit", json!({"prompt": "Fix open_websocket"})))
}

#[test]
fn the_repositorys_file_overrides_the_users_and_a_clone_brings_none() {
    let repo = Sandbox::new();
    let utf16 = "\u{feff}half_life_days = 30\r\n\r\nhints = 'all'\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    write_users(&repo, utf16.collect::<Vec<u8>>());
    write_repositorys(&repo, "\u{feff}hints = 'off'");
    for planted in ["config.toml", ".brainbox/config.toml", ".config/brainbox/config.toml"] {
        repo.write(planted, "retention_days = 1");
    }
    let shown = repo.run(&["config"]).exits(0);
    for line in ["half_life_days = 30.0", "hints = \"off\"", "retention_days = 0"] {
        assert!(shown.lines().contains(&line), "{shown:#?}");
    }

    write_repositorys(&repo, &shown.stdout);
    assert_eq!(repo.run(&["config"]).exits(0).stdout, shown.stdout);
}

#[test]
fn a_rate_takes_effect_with_the_next_daemon_and_status_says_so_until_then() {
    let repo = Sandbox::with_project();
    repo.record(&[
        json!({"session": "s", "kind": "prompt", "text": "balance the books"}),
        json!({"session": "s", "kind": "edit", "path": "src/ledger.py"}),
        json!({"session": "s", "kind": "end"}),
    ]);
    let tier = || repo.find_with("balance the books", &["--no-learn"])["tier"].clone();
    write_users(&repo, "unambiguous_gain = 0.5");
    assert_eq!(tier(), "wormhole");
    assert!(repo.status()["warnings"][0].as_str().unwrap().contains("brainbox stop"));
    repo.stop();
    assert_eq!((tier(), &repo.status()["warnings"]), (json!("hybrid"), &json!([])));
}

#[test]
fn hints_follow_the_file_at_once_unless_the_hook_names_a_level() {
    let repo = Sandbox::with_project();
    write_users(&repo, "hints = 'off'");
    assert!(prompt(&repo, "codex", "a").is_null());
    assert!(prompt(&repo, "codex --hints prompt", "b").is_object());
    write_users(&repo, "");
    assert!(prompt(&repo, "codex", "c").is_object());
}

#[test]
fn a_faulty_file_is_named_to_people_and_costs_hooks_nothing() {
    let repo = Sandbox::with_project();
    repo.stop();
    write_users(&repo, "# Private\nexclude_agents = ['cursor\n");
    let cause = "config.toml, line 2: ";
    for refusing in [&["config"][..], &["export"], &["import", "-"], &["sync", "--yes"]] {
        assert_eq!(repo.run(refusing).fails_with(cause).stderr.matches(cause).count(), 1);
    }
    assert!(repo.run(&["find", "--no-learn", "open_websocket"]).exits(0).stderr.contains(cause));
    assert!(repo.status()["warnings"][0].as_str().unwrap().contains(cause));

    assert!(prompt(&repo, "codex", "a").is_object());
    write_users(&repo, "");
    assert_eq!(repo.story("a"), ["prompt Fix open_websocket"]);
}

#[test]
fn no_event_expires_while_a_line_that_may_be_about_retention_is_wrong() {
    let repo = Sandbox::with_project();
    repo.record(&vec![json!({"kind": "read", "path": "src/net.py"}); 150]);
    write_users(&repo, "max_events = 100");
    for (contents, kept) in [("max_event = 5000", 150), ("", 100)] {
        write_repositorys(&repo, contents);
        repo.stop();
        repo.run(&["sleep"]).exits(0);
        assert_eq!(repo.status()["events"], kept);
    }
}
