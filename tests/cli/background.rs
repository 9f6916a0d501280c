//! What the daemon does after it has replied.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::support::trial::{function, word};
use crate::support::{Sandbox, eventually, run_with_input};

#[test]
fn an_event_with_no_hint_to_give_is_acknowledged_before_it_is_learned_and_keeps_its_place() {
    let repo = Sandbox::with_project();
    repo.stop();
    // The daemon asks git about a revert, and this git answers that only once the gate is open.
    let (git, gate) = (repo.home.join("bin/git"), repo.home.join("gate"));
    let path = std::env::var("PATH").unwrap();
    let wait = format!("for _ in $(seq 200); do [ -e '{}' ] || sleep 0.1; done", gate.display());
    repo.write(&git, format!("#!/bin/sh\nPATH='{path}'\ncase \"$*\" in *--cached*) {wait};; esac\nexec git \"$@\"\n"));
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    run_with_input(repo.command(&["index"]).env("PATH", format!("{}/bin:{path}", repo.home.display())), "").exits(0);

    let send = |name, fields| repo.hook("claude-code --hints off", &repo.event("s", name, fields));
    send("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "git restore src/net.py"}}));
    send("UserPromptSubmit", json!({"prompt": "round the levy"}));
    send("Stop", json!({}));
    assert_eq!(repo.status()["events"], 0);
    repo.write(gate, "");
    repo.stop();
    assert_eq!(repo.story("s"), ["revert src/net.py", "prompt round the levy", "end"]);
}

#[test]
#[cfg(debug_assertions)]
fn an_event_that_the_learner_panics_on_is_kept_and_named_in_the_daemons_log() {
    let shop = Sandbox::shop();
    let restart = || {
        shop.stop();
        let _ = fs::remove_file(shop.state_dir().join("network.redb"));
        run_with_input(shop.command(&["index"]).env("BRAINBOX_TEST_PANIC", "cursed"), "").exits(0);
    };
    restart();
    shop.record(&[json!({"session": "cursed", "kind": "read", "path": "README.md"})]);
    shop.teach("s", "goodwill gesture", &["src/billing/refund.py"]);
    let id = shop.events()[0]["id"].as_str().unwrap().to_owned();
    assert!(shop.read(shop.state_dir().join("daemon.log")).contains(&format!("the read event {id} met a bug")));
    restart();
    assert_eq!(shop.story("cursed"), ["read README.md"]);
    assert_eq!(shop.find("goodwill gesture").first(), "src/billing/refund.py");
}

#[test]
fn a_merge_frees_the_old_segments_on_disk() {
    let repo = Sandbox::new();
    let add_batch = |batch: u64| {
        let text = |file: u64| (0..750).map(|number| function(&word(file * 1000 + number))).collect::<String>();
        (batch * 20..(batch + 1) * 20).for_each(|file| repo.write(format!("file{file}.py"), text(file)));
        repo.run(&["index"]).exits(0);
    };
    let segments = || -> Vec<PathBuf> {
        let files = fs::read_dir(repo.state_dir().join("index")).unwrap().map(|entry| entry.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|ending| ending == "segment")).collect()
    };
    add_batch(0);
    // With the daemon away, each batch is read at once, into one segment. Three make a large merge.
    repo.stop();
    add_batch(1);
    let old = segments();
    assert_eq!(old.len(), 2);
    repo.stop();
    add_batch(2);
    eventually("only the merged segment was left", || matches!(&segments()[..], [merged] if !old.contains(merged)));
    assert_eq!([repo.find(&word(7)).first(), repo.find(&word(59_007)).first()], ["file0.py", "file59.py"]);
}
