//! Correcting the memory, and what keeps it true while files move, change and fail.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_erased, eventually, holders, task, wormhole};

/// No file holds these words, so only the memory can answer.
const LESSON: &str = "customer goodwill gesture";
const REFUND: &str = "src/billing/refund.py";
const OUTBOX: &str = "src/mail/outbox.py";

fn taught() -> Sandbox {
    let shop = Sandbox::shop();
    shop.teach("a", LESSON, &[REFUND]);
    shop
}

fn event(session: &str, kind: &str, subject: &str) -> Value {
    let field = if matches!(kind, "read" | "edit") { "path" } else { "text" };
    json!({"session": session, "kind": kind, field: subject})
}

#[test]
fn memory_follows_a_file_that_is_moved_live_by_git_or_while_no_daemon_runs() {
    let shop = taught();
    fs::rename(shop.path(REFUND), shop.path("src/billing/one.py")).unwrap();
    assert_eq!(wormhole(&shop, LESSON).unwrap(), "src/billing/one.py");
    shop.commit("One");
    shop.git(&["mv", "src/billing", "src/money"]);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), "src/money/one.py");
    shop.stop();
    fs::rename(shop.path("src/money/one.py"), shop.path("two.py")).unwrap();
    assert_eq!(wormhole(&shop, LESSON).unwrap(), "two.py");
}

#[test]
fn memory_follows_a_file_that_is_changed_as_it_moves() {
    let shop = Sandbox::shop();
    shop.teach("a", LESSON, &["src/api/session.py"]);
    shop.stop();
    shop.git(&["mv", "src/api/session.py", "src/login.py"]);
    shop.write("src/login.py", shop.read("src/login.py") + "\nEXPIRY = 30\n");
    assert_eq!(wormhole(&shop, LESSON).unwrap(), "src/login.py", "by its definitions");
    shop.commit("Move");
    shop.stop();
    shop.git(&["mv", "src/login.py", "src/api/login.py"]);
    shop.write("src/api/login.py", "def log_in(user):\n    return user.ticket\n");
    shop.commit("Rewrite");
    assert_eq!(wormhole(&shop, LESSON).unwrap(), "src/api/login.py", "by the commit");
    shop.run(&["feedback", "bad", "src/api/login.py"]).exits(0);
    assert_eq!(wormhole(&shop, LESSON), None);
    shop.run(&["forget", "src/api/login.py"]).exits(0);
    assert!(!shop.run(&["export"]).stdout.contains("session.py"));
}

#[test]
fn memory_moves_with_the_repository_and_never_crosses_to_a_namesake() {
    let shop = taught();
    let (moved, namesake) = (shop.beside("elsewhere/repo"), shop.beside("other/repo"));
    shop.stop();
    fs::create_dir(moved.root.parent().unwrap()).unwrap();
    fs::rename(&shop.root, &moved.root).unwrap();
    assert_eq!(wormhole(&moved, LESSON).unwrap(), REFUND);
    namesake.write(REFUND, moved.read(REFUND));
    namesake.git(&["init", "-q"]);
    assert_eq!((wormhole(&namesake, LESSON), namesake.events()), (None, Vec::new()));
}

#[test]
fn a_deleted_file_is_never_offered_and_its_memory_waits_for_it() {
    let shop = taught();
    fs::remove_file(shop.path(REFUND)).unwrap();
    assert!(!shop.find(LESSON).paths().contains(&REFUND));
    shop.run(&["sleep"]).exits(0);
    shop.git(&["checkout", "."]);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), REFUND);
}

#[test]
fn a_second_work_tree_shares_the_memory_and_has_its_own_paths() {
    let shop = taught();
    let tree = shop.work_tree("feature");
    assert_eq!(wormhole(&tree, LESSON).unwrap(), REFUND);
    tree.git(&["mv", REFUND, "src/billing/repay.py"]);
    assert_eq!(wormhole(&tree, LESSON).unwrap(), "src/billing/repay.py");
    shop.record(&[event("b", "read", REFUND)]);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), REFUND);
    tree.run(&["feedback", "bad", "src/billing/repay.py", "--query", LESSON]).exits(0);
    assert_eq!((wormhole(&shop, LESSON), wormhole(&tree, LESSON)), (None, None));
}

#[test]
fn no_secret_reaches_a_state_file_or_an_export() {
    let secret = ["ghp", "R7kq2LxW9bVd4TzN8cYh3MfJ6sPa1GuE5oKi"].join("_");
    let shop = Sandbox::shop_with(&format!("--- .env\nGITHUB_TOKEN={secret}"));
    let said = format!("deploy with {secret} failed");
    let edit = json!({"session": "a", "kind": "edit", "path": ".env", "line": 1});
    shop.record(&[event("a", "prompt", &said), event("a", "read", ".env"), event("a", "error", &said), edit]);
    shop.find(&said);
    shop.run(&["feedback", "good", REFUND, "--query", &said]).exits(0);
    shop.run(&["sleep"]).exits(0);
    assert!(!holders(&shop.state_dir(), "deploy with").is_empty());
    for spelling in [&secret[4..16], &secret[4..16].to_lowercase()] {
        assert_erased(&shop, spelling);
    }
}

#[test]
fn one_bad_verdict_undoes_a_lesson_for_its_context_only() {
    let shop = taught();
    shop.teach("b", "chargeback dispute", &[REFUND]);
    assert_eq!(shop.find(LESSON).first(), REFUND);
    assert!(shop.run(&["feedback", "bad", REFUND]).exits(0).stdout.contains(LESSON));
    shop.stop();
    assert!(!shop.find(LESSON).paths().contains(&REFUND));
    assert_eq!(wormhole(&shop, "chargeback dispute").unwrap(), REFUND);
    assert_eq!(shop.find("issue refund").first(), REFUND);

    shop.run(&["feedback", "bad", REFUND, "--query", "issue refund"]).exits(0);
    assert!(!shop.find("refund issue").paths().contains(&REFUND));
    shop.run_in("src", &["feedback", "good", "billing/refund.py", "--query", LESSON]).exits(0);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), REFUND);
}

#[test]
fn of_two_wormholes_the_newer_wins() {
    let shop = taught();
    (0..5).for_each(|round| shop.teach(&format!("old{round}"), LESSON, &[REFUND]));
    shop.teach("new", LESSON, &[OUTBOX]);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), OUTBOX);
    shop.run(&["feedback", "good", "src/store/cart.py", "--query", LESSON]).exits(0);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), "src/store/cart.py");
}

#[test]
fn a_pinned_files_lessons_do_not_fade() {
    let (shop, start) = (Sandbox::shop(), jiff::Timestamp::now().as_second() - 200 * 86_400);
    let mut lesson = task("a", LESSON, &[REFUND]);
    lesson.iter_mut().for_each(|event| event["time"] = start.into());
    shop.record(&lesson);
    shop.run(&["pin", REFUND]).exits(0);
    shop.record(&Vec::from_iter((1..200).map(|day| json!({"kind": "end", "time": start + day * 86_400}))));
    shop.run(&["sleep"]).exits(0);
    assert_eq!(wormhole(&shop, LESSON).unwrap(), REFUND);
    shop.run(&["unpin", REFUND]).exits(0);
    assert_eq!(wormhole(&shop, LESSON), None);
}

#[test]
fn forgetting_a_path_erases_its_bytes_under_every_name_and_inside_other_events() {
    let shop = Sandbox::shop();
    // Made and deleted with no daemon to see it, so that only the memory has ever held its names.
    let (old, new) = ("plans/takeover.md", "plans/merger.md");
    shop.teach("a", LESSON, &[old]);
    shop.teach("b", &format!("shorten {}/{old}:12 please", shop.root.display()), &[OUTBOX]);
    shop.record(&[json!({"kind": "rename", "from": old, "to": new}), event("c", "read", new)]);
    shop.teach("d", "issue refund by mail", &[OUTBOX]);
    shop.find("issue refund");
    shop.run(&["sleep"]).exits(0);
    assert!(holders(&shop.state_dir(), "takeover").len() >= 2);

    assert_eq!(shop.run(&["forget", new]).exits(0).stdout, "erased from 4 events\n");
    ["takeover", "merger", "plans"].into_iter().for_each(|word| assert_erased(&shop, word));
    assert!(shop.run(&["export"]).stdout.contains(REFUND));
    shop.run(&["forget", "src/billing"]).exits(0);
    assert!(!shop.run(&["export"]).stdout.contains(REFUND));
    assert_eq!(wormhole(&shop, "issue refund by mail").unwrap(), OUTBOX);
}

#[test]
fn a_query_an_agent_or_everything_can_be_forgotten_and_learned_anew() {
    let shop = taught();
    shop.run(&["record", "choice", OUTBOX, "--query", "zebra crossing", "--agent", "stray-bot"]).exits(0);
    shop.teach("b", "chargeback dispute", &[REFUND]);
    shop.run(&["sleep"]).exits(0);

    shop.run(&["forget", "--query", "the goodwill gesture for a customer"]).exits(0);
    assert_erased(&shop, "goodwill");
    assert_eq!((wormhole(&shop, LESSON), wormhole(&shop, "zebra crossing").unwrap()), (None, OUTBOX.into()));
    shop.run(&["forget", "--agent", "stray-bot"]).exits(0);
    ["stray-bot", "zebra"].into_iter().for_each(|word| assert_erased(&shop, word));
    assert_eq!(wormhole(&shop, "chargeback dispute").unwrap(), REFUND);
    shop.run(&["forget", "--all"]).exits(0);
    assert_erased(&shop, "chargeback");
    assert_eq!(shop.events().len(), 1);

    shop.teach("c", LESSON, &[OUTBOX]);
    shop.stop();
    assert_eq!(wormhole(&shop, LESSON).unwrap(), OUTBOX);
}

#[test]
fn a_correction_that_makes_no_sense_is_refused_and_changes_nothing() {
    let shop = taught();
    let before = shop.events();
    shop.run(&["feedback", "good", "src/typo.py"]).fails_with("does not exist");
    shop.run(&["pin", "src"]).fails_with("is not a file");
    shop.run(&["forget", "../outside"]).fails_with("not inside the workspace");
    shop.run(&["forget"]).fails_with("required");
    shop.run(&["forget", REFUND, "--all"]).fails_with("cannot be used with");
    shop.run(&["forget", "--text", " ... "]).fails_with("needs a letter or a digit");
    shop.run(&["forget", "--text", &"long ".repeat(50)]).fails_with("give fewer words");
    shop.run(&["forget", "--query", ""]).fails_with("a value is required");
    assert_eq!(shop.events(), before);
}

#[test]
fn a_semantic_wormhole_follows_its_symbol_and_doubts_one_that_is_rewritten_or_gone() {
    let (shop, socket) = (Sandbox::shop(), "src/api/socket.py");
    let edit = json!({"session": "a", "kind": "edit", "path": socket, "line": 5});
    shop.record(&[event("a", "prompt", LESSON), edit, event("a", "end", "")]);
    let (source, ask) = (shop.read(socket), || shop.find_with(LESSON, &["--no-learn"]));
    let confidence_with = |text: &str| {
        shop.write(socket, text);
        ask()["confidence"].as_f64().unwrap()
    };
    let intact = confidence_with(&source);
    assert_eq!(confidence_with(&source.replace("30", "60").replace("dial(", "connect(")), intact);
    let rewritten = confidence_with("def open_channel(name):\n    return registry.lookup(name)\n");
    let gone = confidence_with("def close_channel(channel):\n    channel.shutdown()\n");
    assert!(intact > rewritten && rewritten > gone, "{intact} {rewritten} {gone}");

    shop.write("src/net/dial.py", format!("import os\n\n{}", &source[source.find("def open").unwrap()..]));
    let moved = ask();
    assert_eq!((moved.first(), &moved["results"][0]["line"]), ("src/net/dial.py", &json!(3)));
}

#[test]
fn an_error_leads_to_the_edits_after_which_it_stayed_away() {
    let shop = Sandbox::shop();
    let error =
        |run: u32| format!("QuotaError: lease {run}71 expired at 0x7f{run}a0 in /tmp/job-x{run}z/spool after {run}s");
    let failure = |session, run| event(session, "error", &error(run));
    shop.record(&[failure("a", 1), event("a", "edit", REFUND), failure("a", 2), event("a", "end", "")]);
    assert_eq!(wormhole(&shop, &error(3)), None, "it came back");
    shop.record(&[failure("b", 4), event("b", "edit", REFUND), failure("b", 5), event("b", "edit", OUTBOX)]);
    assert_eq!(wormhole(&shop, &error(3)), None, "it may yet come back");
    shop.record(&[event("b", "end", "")]);

    let answer = shop.find(&error(6));
    assert_eq!((answer.first(), &answer["results"][0]["why"][0]), (OUTBOX, &json!("edited after this error once")));
    let failed = json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": format!("Exit code 1\n{}", error(7))});
    let hint = || shop.hook("claude-code", &shop.event("c", "PostToolUseFailure", failed.clone())).to_string();
    assert!(hint().contains("fixed before in:\\nsrc/mail/outbox.py"));
    assert_eq!(hint(), "null");
}

#[test]
fn sleep_changes_no_event_and_no_answer_and_gives_the_map_its_clusters() {
    let shop = taught();
    for round in 0..3 {
        shop.teach(&format!("x{round}"), "", &["src/store/cart.py", "src/store/stock.py"]);
        shop.teach(&format!("y{round}"), "", &["src/api/routes.py", OUTBOX]);
    }
    let state = || (shop.events(), shop.find_with(LESSON, &["--no-learn"]), shop.next(&["--no-learn", OUTBOX]));
    let (before, planned) = (state(), shop.run(&["sleep", "--dry-run", "--json"]).exits(0).json());
    assert!(!shop.run(&["map"]).stdout.contains("Used together"));
    assert_eq!((&planned["new_events"], &planned["clusters"]), (&json!(21), &json!(2)));
    assert_eq!(shop.run(&["sleep", "--json"]).exits(0).json(), planned);
    shop.stop();
    assert_eq!(state(), before);
    assert!(shop.run(&["map"]).stdout.contains("Used together: src/store/cart.py, src/store/stock.py"));
    assert_eq!(shop.run(&["sleep", "--json"]).json()["new_events"], 0);
}

#[test]
fn an_idle_daemon_sleeps_by_itself() {
    let shop = taught();
    let state_dir = shop.state_dir();
    shop.stop();
    shop.write(state_dir.join("config.toml"), "sleep_after_seconds = 1\n");
    shop.teach("b", "", &[REFUND, OUTBOX]);
    eventually("it has slept", || shop.run(&["sleep", "--dry-run", "--json"]).json()["new_events"] == 0);
}

#[test]
fn what_can_be_read_of_a_damaged_store_is_kept() {
    let shop = taught();
    let (events, store) = (shop.events(), shop.state_dir().join("memory.redb"));
    shop.stop();
    let mut bytes = fs::read(&store).unwrap();
    bytes[..512].fill(0);
    fs::write(&store, bytes).unwrap();
    assert_eq!((wormhole(&shop, LESSON).unwrap(), shop.events()), (REFUND.into(), events));
    assert!(shop.status()["warnings"][0].as_str().unwrap().ends_with("3 events were saved from it"));
    assert!(shop.run(&["forget", "--all"]).exits(0).stderr.contains("memory.damaged-"));
}
