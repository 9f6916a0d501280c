//! Lessons whose events have passed the horizon: they outlive every replay, and can still be forgotten.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, Team, assert_erased, sync, task, wormhole};

const FILES: &str = "--- src/cart.rs\nfn total() {}\n--- src/tax.rs\nfn rate() {}\n--- src/mail.rs\nfn send() {}";
const PINNED: &str = "quarterly levy rounding";
const HABITUAL: &str = "goodwill gesture";

fn fill(repo: &Sandbox, count: usize) {
    repo.record(&vec![json!({"session": "filler", "kind": "read", "path": "src/mail.rs"}); count]);
    repo.run(&["sleep"]).exits(0);
}

fn by(agent: &str, mut events: Vec<Value>) -> Vec<Value> {
    events.iter_mut().for_each(|event| event["agent"] = agent.into());
    events
}

/// One lesson is pinned, and has no event left. Another took two episodes, and has the second one's.
fn past_its_horizon(repo: Sandbox) -> Sandbox {
    repo.write(repo.state_dir().join("config.toml"), "max_events = 100");
    repo.stop();
    repo.record(&by("stray-bot", task("a", PINNED, &["src/tax.rs"])));
    repo.run(&["pin", "src/tax.rs"]).exits(0);
    repo.teach("b", HABITUAL, &["src/cart.rs", "src/mail.rs"]);
    repo.teach("c", "passing fancy", &["src/cart.rs"]);
    fill(&repo, 60);
    repo.teach("d", HABITUAL, &["src/cart.rs", "src/mail.rs"]);
    fill(&repo, 60);
    assert_eq!((repo.texts(), wormhole(&repo, "passing fancy")), (vec![HABITUAL.into()], None));
    assert_has_old_lessons(&repo);
    repo
}

#[track_caller]
fn assert_has_old_lessons(repo: &Sandbox) {
    assert_eq!(wormhole(repo, PINNED).as_deref(), Some("src/tax.rs"));
    assert_eq!(wormhole(repo, HABITUAL).as_deref(), Some("src/cart.rs"));
    assert_eq!(wormhole(repo, "passing fancy"), None);
}

#[test]
fn old_lessons_outlive_a_forget_an_import_a_sync_and_the_loss_of_the_cache() {
    let team = Team::new(FILES);
    let (ann, bo) = (past_its_horizon(team.join("ann")), team.join("bo"));
    ann.run(&["forget", "src/typo.rs"]).exits(0);
    assert_has_old_lessons(&ann);
    ann.teach("e", "a regret", &["src/mail.rs"]);
    assert_eq!(ann.run(&["forget", "--query", "a regret"]).exits(0).stdout, "erased from 1 event\n");
    assert_has_old_lessons(&ann);

    bo.teach("f", "post a receipt", &["src/mail.rs"]);
    ann.run_with_input(&["import", "-"], bo.run(&["export"]).stdout).exits(0);
    assert_has_old_lessons(&ann);
    bo.teach("g", "frank an envelope", &["src/mail.rs"]);
    sync(&bo);
    assert!(sync(&ann).contains("received 3"));
    assert_has_old_lessons(&ann);

    ann.run(&["sleep"]).exits(0);
    let state_dir = ann.state_dir();
    ann.stop();
    fs::remove_file(state_dir.join("network.redb")).unwrap();
    assert_has_old_lessons(&ann);
    ann.write(state_dir.join("config.toml"), "half_life_days = 30.0");
    ann.stop();
    assert_has_old_lessons(&ann);
}

#[test]
fn an_old_lesson_is_forgotten_by_its_words_its_query_its_file_or_its_agent() {
    let subjects = [&["--text", "LEVY"][..], &["--query", PINNED], &["src/tax.rs"], &["--agent", "stray-bot"]];
    for subject in subjects {
        let repo = past_its_horizon(Sandbox::with_files(FILES));
        assert!(repo.run(&[&["forget"], subject].concat()).exits(0).stdout.contains("older lesson"), "{subject:?}");
        assert_eq!((wormhole(&repo, PINNED), wormhole(&repo, HABITUAL)), (None, Some("src/cart.rs".into())));
        if subject != ["src/tax.rs"] {
            assert_erased(&repo, "quarterly");
        }
    }
}

#[test]
fn a_teammates_forget_and_forgetting_everything_reach_old_lessons() {
    let team = Team::new(FILES);
    let (ann, bo) = (past_its_horizon(team.join("ann")), team.join("bo"));
    bo.run(&["forget", "--text", "levy"]).exits(0);
    sync(&bo);
    sync(&ann);
    assert_erased(&ann, "quarterly");
    ann.run(&["forget", "--all"]).exits(0);
    assert_erased(&ann, "goodwill");
    assert!(!ann.state_dir().join("archive.redb").exists());
}

#[test]
fn an_old_lesson_follows_a_move_and_goes_once_it_is_unpinned() {
    let repo = past_its_horizon(Sandbox::with_files(FILES));
    fs::rename(repo.path("src/tax.rs"), repo.path("src/duty.rs")).unwrap();
    assert_eq!(wormhole(&repo, PINNED).unwrap(), "src/duty.rs");
    for _ in 0..2 {
        fill(&repo, 110);
        repo.teach("e", "a regret", &["src/mail.rs"]);
        repo.run(&["forget", "--text", "regret"]).exits(0);
        assert_eq!(wormhole(&repo, PINNED).unwrap(), "src/duty.rs");
    }
    repo.run(&["unpin", "src/duty.rs"]).exits(0);
    fill(&repo, 110);
    repo.teach("e", "a regret", &["src/mail.rs"]);
    repo.run(&["forget", "--text", "regret"]).exits(0);
    assert_eq!(wormhole(&repo, PINNED), None);
}

#[test]
fn a_damaged_archive_costs_its_lessons_and_no_more() {
    let repo = past_its_horizon(Sandbox::with_files(FILES));
    repo.teach("e", "post a receipt", &["src/mail.rs"]);
    let state_dir = repo.state_dir();
    repo.stop();
    fs::remove_file(state_dir.join("network.redb")).unwrap();
    repo.write(state_dir.join("archive.redb"), format!("{PINNED} and noise").repeat(500));
    assert_eq!((wormhole(&repo, PINNED), wormhole(&repo, "post a receipt")), (None, Some("src/mail.rs".into())));
    repo.run(&["forget", "--text", "levy"]).exits(0);
    assert!(!state_dir.join("archive.redb").exists());
}

#[test]
fn an_old_lesson_is_forgotten_even_if_the_archive_was_deleted() {
    let repo = past_its_horizon(Sandbox::with_files(FILES));
    fs::remove_file(repo.state_dir().join("archive.redb")).unwrap();
    repo.run(&["forget", "--text", "levy"]).exits(0);
    assert_eq!(wormhole(&repo, PINNED), None);
    assert_erased(&repo, "quarterly");
}
