//! Commits as memory, `next`, and the commands that measure and fit the ranking.

use serde_json::json;

use crate::support::{Sandbox, task};

fn commit(shop: &Sandbox, subject: &str, paths: &[&str]) {
    paths.iter().for_each(|path| shop.write(path, shop.read(path) + "# touched\n"));
    shop.commit(subject);
}

/// The shop with a past that no daemon has watched.
fn shop_with_history(commits: &[(&str, &[&str])]) -> Sandbox {
    let shop = Sandbox::shop();
    shop.stop();
    commits.iter().for_each(|(subject, paths)| commit(&shop, subject, paths));
    shop
}

const STOCK: &str = "src/store/stock.py";
const OUTBOX: &str = "src/mail/outbox.py";
const REFUND: &str = "src/billing/refund.py";
const INVOICE: &str = "src/billing/invoice.py";

#[test]
fn two_files_that_change_together_predict_each_other() {
    let shop = shop_with_history(&[("Adjust", &[STOCK, OUTBOX][..]); 4]);
    assert_eq!(shop.next(&[STOCK]).first(), OUTBOX);
    assert_eq!(shop.next(&[OUTBOX]).first(), STOCK);
    assert!(!shop.next(&[STOCK, OUTBOX]).paths().iter().any(|path| [STOCK, OUTBOX].contains(path)));
}

#[test]
fn a_word_that_only_commits_use_finds_its_file_and_makes_no_wormhole() {
    let shop =
        shop_with_history(&[("Handle chargebacks", &[REFUND]), ("Log each chargeback", &[REFUND]), ("Tidy", &[STOCK])]);
    let answer = shop.find("chargeback");
    assert_eq!((answer.paths(), &answer["tier"]), (vec![REFUND], &"search".into()));
    shop.run(&["find", "--no-memory", "chargeback"]).exits(1);
    assert!(shop.events().iter().all(|event| event["kind"] == "answer"), "commits are not exported");

    shop.git(&["mv", REFUND, "src/billing/payback.py"]);
    shop.commit("Move");
    assert_eq!(shop.find("chargeback").paths(), ["src/billing/payback.py"]);
}

#[test]
fn a_commit_that_head_cannot_reach_teaches_nothing() {
    let shop = shop_with_history(&[("Handle chargebacks", &[REFUND])]);
    let knows = |shop: &Sandbox| !shop.find_with("chargeback", &["--no-learn"]).paths().is_empty();
    assert!(knows(&shop));
    let other = shop.work_tree("other");
    other.git(&["checkout", "-q", "--detach", "HEAD~"]);
    assert_eq!((knows(&other), knows(&shop)), (false, true));
    shop.git(&["reset", "-q", "--soft", "HEAD~"]);
    assert!(!knows(&shop));
}

#[test]
fn odd_repositories_and_a_missing_git_still_answer() {
    let origin = shop_with_history(&[("Tidy", &[STOCK]), ("Handle chargebacks", &[REFUND])]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.root.display());
    for (name, flag) in [("shallow", "--depth=2"), ("partial", "--filter=blob:none")] {
        let clone = origin.beside(name);
        origin.git(&["clone", "-q", flag, &url, clone.root.to_str().unwrap()]);
        assert_eq!(clone.find("chargeback").paths(), [REFUND], "{name}");
    }
    let empty = Sandbox::with_files("--- a.py\ndef lonely(): pass");
    assert_eq!((empty.find("lonely").first(), &empty.find("lonely")["complete"]), ("a.py", &true.into()));

    let mut without_git = origin.command(&["find", "--json", "issue_refund"]);
    let answer = crate::support::run_with_input(without_git.env("PATH", "/nonexistent"), "").exits(0).json();
    assert_eq!(answer["results"][0]["path"], REFUND);
}

#[test]
fn sessions_side_by_side_do_not_mix() {
    let shop = Sandbox::shop();
    let read = |session: String, path: &str| json!({"session": session, "kind": "read", "path": path});
    let interleaved = (0..8).flat_map(|n| {
        let [a, b] = ["a", "b"].map(|name| format!("{name}{n}"));
        [read(a.clone(), STOCK), read(b.clone(), REFUND), read(a, OUTBOX), read(b, "README.md")]
    });
    shop.record(&interleaved.collect::<Vec<_>>());
    let answer = shop.next(&[STOCK]);
    assert_eq!(answer.first(), OUTBOX);
    assert!(!answer.paths().contains(&REFUND), "{}", answer.0);
    assert_eq!(shop.find("reserve warehouse stock").paths(), [STOCK, OUTBOX]);
}

#[test]
fn next_follows_the_task_and_never_repeats_what_the_session_has_used() {
    let shop = Sandbox::shop();
    shop.run(&["record", "prompt", "the invoice total is wrong after a refund", "--session", "a"]).exits(0);
    let mut both = shop.next(&["--session", "a", "-n", "2"]).paths().join(" ");
    assert!(both.contains(INVOICE) && both.contains(REFUND), "{both}");
    shop.run(&["record", "read", INVOICE, "--session", "a"]).exits(0);
    both = shop.next(&["--session", "a"]).paths().join(" ");
    assert!(both.starts_with(REFUND) && !both.contains(INVOICE), "{both}");
    shop.run(&["next", "--session", "unknown"]).exits(1);
    shop.run(&["next", "no/such.py"]).fails_with("no/such.py");
}

#[test]
fn priming_stays_in_its_session() {
    let shop = Sandbox::shop_with(
        "--- src/a/vault.py\ndef encrypt_session(): pass\n--- src/z/cipher.py\ndef encrypt_session(): pass",
    );
    shop.stop();
    for pair in [[STOCK, "src/z/cipher.py"], [OUTBOX, "src/a/vault.py"]].repeat(4) {
        commit(&shop, "Adjust", &pair);
    }
    let confidence = |session| {
        let answer = shop.find_with("encrypt the session", &["--no-learn", "--session", session]);
        let position = answer.paths().iter().position(|path| *path == "src/z/cipher.py").unwrap();
        answer["results"][position]["confidence"].as_f64().unwrap()
    };
    for session in ["primed", "other", "third"] {
        shop.run(&["record", "read", STOCK, "--session", session]).exits(0);
    }
    shop.next(&["--session", "other", "--no-learn"]);
    assert_eq!(shop.next(&["--session", "primed", "-n", "1"]).paths(), ["src/z/cipher.py"]);
    let [primed, other, third] = ["primed", "other", "third"].map(confidence);
    assert!(primed > other + 0.01 && (other - third).abs() < 0.005, "{primed} {other} {third}");
}

#[test]
fn when_a_task_ends_next_predicts_what_usually_follows() {
    let shop = Sandbox::shop();
    let routine = |session: &str| [task(session, "", &[STOCK]), task(session, "", &["README.md"])].concat();
    shop.record(&[routine("a"), routine("b")].concat());
    shop.run(&["record", "edit", STOCK, "--session", "c"]).exits(0);
    assert_ne!(shop.next(&["--session", "c", "--no-learn"]).first(), "README.md");
    shop.run(&["record", "end", "--session", "c"]).exits(0);
    assert_eq!(shop.next(&["--session", "c"]).first(), "README.md");
}

#[test]
fn eval_does_not_look_ahead_and_leaves_no_trace() {
    let shop = shop_with_history(&[("Handle all the chargebacks", &[REFUND]), ("Log all the chargebacks", &[REFUND])]);
    std::fs::remove_dir_all(shop.state_dir()).unwrap();
    let top1 = |flags: &[&str]| {
        let rows = shop.run(&[&["eval", "--json"], flags].concat()).exits(0).json()["rows"].clone();
        [0, 1, 2].map(|row| rows[row]["top1"].as_f64().unwrap())
    };
    // Only the second commit can know the word, and only from the first.
    assert_eq!(top1(&[]), [0.0, 0.0, 50.0]);
    assert_eq!(top1(&["--without", "history"]), [0.0, 0.0, 0.0]);
    assert!(!shop.state_dir().exists() && shop.git(&["status", "--porcelain"]).is_empty());

    let cases = shop.home.join("cases.jsonl");
    shop.write(
        &cases,
        format!("\u{feff}{}\r\n\r\n", json!({"commit": "HEAD~", "query": "reserve stock", "files": [STOCK]})),
    );
    assert_eq!(top1(&["--cases", cases.to_str().unwrap()]), [100.0; 3]);
    shop.write(&cases, "\n{\"commit\": \"HEAD\"}");
    shop.run(&["eval", "--cases", cases.to_str().unwrap()]).fails_with("line 2: missing field `query`");
}

#[test]
fn the_trainer_fits_weights_that_eval_can_use() {
    // Every case wants the test, which the shipped weights rank below its source.
    let shop = Sandbox::shop();
    let [cases, examples, find, next] =
        ["cases.jsonl", "examples", "find.json", "next.json"].map(|name| shop.home.join(name).display().to_string());
    let steps = json!([{"kind": "read", "path": "src/api/session.py"}, {"kind": "read", "path": "src/api/routes.py"}]);
    shop.write(
        &cases,
        json!({"commit": "HEAD", "query": "sign the cookie", "files": ["tests/test_session.py"], "steps": steps})
            .to_string(),
    );
    shop.run(&["train", "collect", &examples, "--cases", &cases]).exits(0);
    for (target, out) in [("find", &find), ("next", &next)] {
        shop.run(&["train", "fit", target, &examples, "--out", out, "--steps", "60", "--units", "2"]).exits(0);
    }
    let top1 = |flags: &[&str]| {
        shop.run(&[&["eval", "--json", "--cases", &cases], flags].concat()).json()["rows"][2]["top1"].clone()
    };
    assert_eq!([top1(&[]), top1(&["--weights", shop.home.to_str().unwrap()])], [0.0, 100.0]);
}
