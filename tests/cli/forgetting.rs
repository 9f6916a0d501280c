//! `forget` erases what it says, here and in what arrives later, and nothing else.

use serde_json::{Value, json};

use crate::support::{Sandbox, Team, assert_erased, sync, wormhole};

const REFUND: &str = "src/billing/refund.py";
const OUTBOX: &str = "src/mail/outbox.py";
const FILES: &str = "--- src/cart.rs\nfn total() {}\n--- src/tax.rs\nfn rate() {}";

fn searches(texts: &[&str]) -> Vec<Value> {
    texts.iter().map(|text| json!({"session": "s", "kind": "search", "text": text})).collect()
}

/// Checks a `forget` on the events of its own memory, and on those that arrive after it.
#[track_caller]
fn assert_forgets(files: &str, args: &[&str], erased: &[&str], kept: &[&str]) {
    let (here, elsewhere) = (Sandbox::shop_with(files), Sandbox::shop_with(files));
    here.record(&searches(&[erased, kept].concat()));
    let export = here.run(&["export"]).exits(0).stdout;
    for repo in [&here, &elsewhere] {
        repo.run(&[&["forget"], args].concat()).exits(0);
    }
    elsewhere.run_with_input(&["import", "-"], export).exits(0);
    let kept: Vec<&str> = kept.iter().map(|text| &text[..text.floor_char_boundary(200)]).collect();
    assert_eq!(here.texts(), kept, "here");
    assert_eq!(elsewhere.texts(), kept, "elsewhere");
}

#[test]
fn words_are_erased_in_any_letter_case_and_also_where_only_the_terms_have_them() {
    let late = format!("{}and tell Kestrel", "so it is as it was, ".repeat(12));
    let erased = ["KESTREL is due", "open projectKestrel now", "see kestrels.example/x", "xkestrelx", &late];
    assert_forgets("", &["--text", "Kestrel"], &erased, &["kest rel", "orchestral music"]);
    let late = format!("{}the Acme mergers", "so it is as it was, ".repeat(12));
    let erased = ["the acme\n  merger", "rename AcmeMerger", &late];
    assert_forgets("", &["--text", "ACME merger"], &erased, &["acme invoice", "merger of branches"]);
    assert_forgets("", &["--text", "STRASSE"], &["die Hauptstra\u{df}e"], &["die Trasse"]);
    assert_forgets(
        "",
        &["--text", "\u{5408}\u{5e76}"],
        &["\u{516c}\u{53f8}\u{5408}\u{5e76}\u{4e86}"],
        &["\u{516c}\u{53f8}"],
    );
}

#[test]
fn a_short_word_or_one_beside_a_number_erases_no_more_than_it_says() {
    assert_forgets("", &["--text", "ann"], &["ask Ann's team"], &["cannot plan the annual banner"]);
    assert_forgets("", &["--text", "room 12"], &["book room 12"], &["book room 31", "room"]);
    assert_forgets("", &["--text", "the deal"], &["close the deal"], &["deal cards"]);
}

#[test]
fn erased_words_leave_no_byte_and_their_tombstone_does_not_have_them() {
    let shop = Sandbox::shop();
    shop.teach("a", "hide the Kestrel codename", &[REFUND]);
    let edit = json!({"session": "b", "kind": "edit", "path": "src/api/socket.py", "line": 5});
    shop.record(&[json!({"session": "b", "kind": "prompt", "text": "goodwill gesture"}), edit]);
    shop.run(&["sleep"]).exits(0);
    assert_eq!(shop.run(&["forget", "--text", "kestrel"]).exits(0).stdout, "erased from 1 event\n");
    ["kestrel", "Kestrel", "codename"].into_iter().for_each(|word| assert_erased(&shop, word));

    // An edit loses its definition's words, and still teaches.
    assert!(shop.run(&["export"]).stdout.contains("heartbeat"));
    shop.run(&["forget", "--text", "heartbeat"]).exits(0);
    assert!(!shop.run(&["export"]).stdout.contains("heartbeat"));
    assert_eq!(wormhole(&shop, "goodwill gesture").unwrap(), "src/api/socket.py");
}

#[test]
fn a_path_is_erased_however_a_text_spells_it() {
    let erased = [
        "shorten docs/my plan.md please",
        "shorten **docs/my plan.md**",
        "see [docs/my plan.md] and _more_",
        "--- a/docs/my plan.md",
        "open docs/my\\ plan.md:12",
        "open C:\\work\\docs\\My Plan.md.",
        "read https://example.com/shop/blob/main/docs/my%20plan.md#L3",
        "in /Users/me/old work/repo/docs/my plan.md",
        "@./docs/my plan.md",
        "what is in my plan.md?",
    ];
    let kept = ["docs/my plan.md.bak", "old/docs/my plan.md", "docs/my plan.mdx", "my plan for the docs"];
    assert_forgets("--- docs/my plan.md\nnotes", &["docs/my plan.md"], &erased, &kept);
}

#[test]
fn a_path_erases_no_namesake_and_no_plain_word() {
    let kept = ["edit docs/README.md", "edit ./docs/README.md"];
    assert_forgets("--- docs/README.md\nx", &["README.md"], &["edit README.md"], &kept);
    assert_forgets("--- docs/README.md\nx", &["docs/README.md"], &["edit b/docs/README.md"], &["edit README.md"]);
    assert_forgets("", &["tests"], &["run tests/test_session.py", "empty `tests`"], &["run the tests of the cart"]);
    assert_forgets("", &["scr/billing/refund.py"], &[], &["fix refund.py", "fix src/billing/refund.py"]);
}

#[test]
fn a_file_that_has_taken_the_old_name_of_a_forgotten_one_keeps_its_lessons() {
    let shop = Sandbox::shop();
    shop.teach("a", "chargeback dispute", &[REFUND]);
    shop.record(&[json!({"kind": "rename", "from": REFUND, "to": "attic/payback.py"})]);
    shop.teach("b", "goodwill gesture", &[REFUND]);
    assert_eq!(shop.run(&["forget", "attic/payback.py"]).exits(0).stdout, "erased from 2 events\n");
    assert_eq!(
        (wormhole(&shop, "chargeback dispute"), wormhole(&shop, "goodwill gesture")),
        (None, Some(REFUND.into()))
    );
}

#[test]
fn a_query_takes_its_near_wordings_and_no_others() {
    let erased = [
        "quarterly levy rounding rebate",
        "Rebate: the quarterly levy rounding",
        "quarterly levy rounding rebate wombat",
        "quarterly levy rounding rebate wombat numbat quoll",
        "quarterly levy rounding",
    ];
    let kept = [
        "quarterly levy",
        "quarterly levy rounding wombat numbat quoll",
        "quarterly levy rounding rebate wombat numbat quoll dingo galah emu",
    ];
    assert_forgets("", &["--query", "quarterly levy rounding rebate"], &erased, &kept);
}

#[test]
fn a_query_does_not_take_others_that_begin_alike() {
    let shop = Sandbox::shop();
    let prompt = |task: &str| format!("{}{task}", "so it is as it was, ".repeat(12));
    shop.teach("a", &prompt("chargeback dispute"), &[REFUND]);
    shop.teach("b", &prompt("goodwill gesture"), &[OUTBOX]);
    assert_eq!(shop.run(&["forget", "--query", &prompt("chargeback dispute")]).stdout, "erased from 1 event\n");
    assert_eq!(wormhole(&shop, "goodwill gesture").unwrap(), OUTBOX);
}

#[test]
fn a_longer_wording_in_another_clone_stays_forgotten_until_it_is_taught_anew() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    bo.teach("b", "hide the merger codename tonight", &["src/tax.rs"]);
    sync(&bo);
    ann.run(&["forget", "--query", "hide the merger codename"]).exits(0);
    sync(&ann);
    sync(&bo);
    assert!(ann.texts().is_empty() && ann.events() == bo.events() && !team.shared().contains("merger"));

    bo.teach("c", "hide the merger codename", &["src/cart.rs"]);
    sync(&bo);
    sync(&ann);
    assert_eq!(wormhole(&ann, "hide the merger codename").unwrap(), "src/cart.rs");
}

#[test]
fn a_forget_that_matches_nothing_learns_nothing_again_and_still_holds() {
    let (shop, other) = (Sandbox::shop(), Sandbox::shop());
    other.teach("a", "hide the codename", &["src/typo.py"]);
    shop.teach("a", "goodwill gesture", &[REFUND]);
    for args in [&["src/typo.py"][..], &["--text", "codename"], &["--query", "hide it well"], &["--agent", "nobody"]] {
        assert!(shop.run(&[&["forget"], args].concat()).exits(0).stdout.starts_with("no event here matched"));
    }
    // A replay ends with a sleep, after which no event is new.
    assert_eq!(shop.run(&["sleep", "--dry-run", "--json"]).json()["new_events"], 7);
    shop.stop();
    shop.run_with_input(&["import", "-"], other.run(&["export"]).stdout).exits(0);
    ["typo", "codename"].into_iter().for_each(|word| assert_erased(&shop, word));
}
