//! `eval --log`, on what real hook events have left in the memory.

use serde_json::{Value, json};

use crate::support::{Sandbox, run_with_input, task};

const REFUND: &str = "src/billing/refund.py";
const STOCK: &str = "src/store/stock.py";
const CART: &str = "src/store/cart.py";

fn prompt(shop: &Sandbox, session: &str, text: &str) {
    shop.hook("claude-code", &shop.event(session, "UserPromptSubmit", json!({"prompt": text})));
}

fn tool(shop: &Sandbox, session: &str, name: &str, input: Value) {
    let call = json!({"tool_name": name, "tool_input": input, "tool_response": {}});
    shop.hook("claude-code", &shop.event(session, "PostToolUse", call));
}

fn edit(shop: &Sandbox, session: &str, path: &str) {
    let before = std::fs::read_to_string(shop.path(path)).unwrap_or_default();
    shop.write(path, before + "# more\n");
    tool(shop, session, "Write", json!({"file_path": shop.path(path)}));
}

fn turn(shop: &Sandbox, session: &str, text: &str, paths: &[&str]) {
    prompt(shop, session, text);
    paths.iter().for_each(|path| edit(shop, session, path));
    shop.hook("claude-code", &shop.event(session, "Stop", json!({})));
}

fn report(shop: &Sandbox, flags: &[&str]) -> Value {
    shop.run(&[&["eval", "--log", "--json"], flags].concat()).exits(0).json()
}

fn figure(report: &Value, row: &str, column: &str) -> f64 {
    let mut rows = report["rows"].as_array().unwrap().iter();
    rows.find(|one| one["name"] == row).unwrap_or_else(|| panic!("no {row} in {report}"))[column].as_f64().unwrap()
}

/// Records a task as of a minute on the first day of 2020.
fn teach_at(shop: &Sandbox, minute: u32, session: &str, text: &str, paths: &[&str]) {
    let mut events = task(session, text, paths);
    events.iter_mut().for_each(|event| event["time"] = json!(format!("2020-01-01T10:{minute:02}:00Z")));
    shop.record(&events);
}

#[test]
fn a_prompt_is_asked_before_its_lesson_and_the_memory_stays_as_it_was() {
    let shop = Sandbox::shop();
    turn(&shop, "a", "goodwill gesture", &[REFUND]);
    turn(&shop, "b", "goodwill gesture", &[REFUND]);
    let events = shop.events();
    let report = report(&shop, &[]);
    let top1 = ["content alone", "without memory", "with memory"].map(|row| figure(&report, row, "top1"));
    assert_eq!((top1, figure(&report, "with memory", "cases")), ([0.0, 0.0, 50.0], 2.0));
    assert_eq!(report["worth"], json!([{"name": "memory", "top1": 50.0, "margin": 64.8}]));

    let text = shop.run(&["eval", "--log", "--misses"]).exits(0);
    for said in ["Asked 2 of 2 prompts", "Worth of memory: +50.0 points", "among the first N results"] {
        assert!(text.stdout.contains(said), "no {said:?} in {text:#?}");
    }
    assert!(text.stderr.contains("only 2 prompts could be scored"), "{text:#?}");
    assert_eq!(text.stderr.matches("wants src/billing/refund.py").count(), 1);
    assert_eq!(shop.events(), events);
}

#[test]
fn a_follow_up_is_asked_in_its_session() {
    let shop = Sandbox::shop();
    turn(&shop, "a", "reserve stock in the warehouse", &[STOCK]);
    turn(&shop, "a", "try again", &[STOCK]);
    let report = report(&shop, &[]);
    assert_eq!(["without memory", "with memory"].map(|row| figure(&report, row, "top3")), [50.0, 100.0]);
}

#[test]
fn prompts_with_no_right_answer_are_counted_by_the_reason() {
    let shop = Sandbox::shop();
    prompt(&shop, "reader", "how is a letter delivered");
    turn(&shop, "a", "add a coupon module", &["src/coupon.py"]);
    turn(&shop, "a", "show the cart", &[CART]);
    turn(&shop, "a", "issue a refund", &[REFUND]);
    shop.git(&["checkout", REFUND]);
    tool(&shop, "a", "Bash", json!({"command": format!("git checkout {REFUND}")}));
    std::fs::remove_file(shop.path(CART)).unwrap();
    shop.run(&["eval", "--log"]).fails_with("has 4 prompts, and none with a right answer to score: 1 whose turn");

    turn(&shop, "a", "reserve stock", &[STOCK, "src/depot.py"]);
    turn(&shop, "a", "the embargoed plan", &[REFUND]);
    shop.run(&["forget", "--query", "the embargoed plan"]).exits(0);
    let report = report(&shop, &[]);
    let left_out = json!({"no_edit": 1, "reverted": 1, "new_files": 1, "gone_files": 1, "older": 0});
    assert_eq!((&report["prompts"], &report["left_out"]), (&json!(5), &left_out));
    assert_eq!(figure(&report, "content alone", "ndcg10"), 1.0);
}

#[test]
fn a_prompt_sees_the_commit_of_its_time_and_not_its_own_answer() {
    let repo = Sandbox::new();
    let commit_at = |minute: u32, files: &str| {
        repo.write_files(files);
        repo.git(&["add", "-A"]);
        let mut git = repo.program("git");
        git.args(["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "Work"]);
        run_with_input(git.env("GIT_COMMITTER_DATE", format!("2020-01-01T10:{minute:02}:00Z")), "").exits(0);
    };
    commit_at(0, "--- a.py\nfirst = 1\n--- b.py\nsecond = 2");
    commit_at(20, "--- b.py\nquokka = 2");
    teach_at(&repo, 30, "later", "quokka", &["b.py"]);
    teach_at(&repo, 10, "earlier", "quokka", &["b.py"]);
    let top1 = || ["without memory", "with memory"].map(|row| figure(&report(&repo, &[]), row, "top1"));
    assert_eq!(top1(), [50.0, 50.0]);
    repo.git(&["reflog", "expire", "--expire=all", "--all"]);
    assert_eq!(top1(), [50.0, 50.0]);
}

#[test]
fn a_long_prompt_is_asked_with_the_words_that_were_kept_of_its_end() {
    let shop = Sandbox::shop();
    turn(&shop, "a", &format!("{} warehouse", "and then it would be so ".repeat(12)), &[STOCK]);
    assert_eq!(figure(&report(&shop, &[]), "content alone", "top1"), 100.0);
    assert!(shop.run(&["eval", "--log"]).stderr.contains("main words of 1 long prompt"));
}

#[test]
fn each_mechanism_gets_a_row_or_is_refused() {
    let shop = Sandbox::shop();
    for minute in 0..4 {
        teach_at(&shop, minute * 5, "a", "the stock and the cart", &[STOCK, CART]);
    }
    shop.run(&["eval", "--log", "--without", "priming"]).fails_with("only `next` with a session primes");
    shop.record(&[json!({"session": "b", "kind": "read", "path": STOCK})]);
    shop.next(&["--session", "b"]);
    let mechanisms = ["spreading", "myelination", "decay", "history", "priming", "sleep"];
    let report = report(&shop, &mechanisms.map(|name| ["--without", name]).concat());
    for (number, name) in mechanisms.into_iter().enumerate() {
        assert_eq!(figure(&report, &format!("all but {name}"), "cases"), 4.0);
        assert_eq!(report["worth"][number + 1]["name"], name);
    }
    assert!(shop.run(&["eval", "--log"]).stderr.contains("the oldest commit stood in for 4 prompts"));
}

#[test]
fn no_prompts_no_commits_and_other_cases_are_clear_errors() {
    let repo = Sandbox::with_files("--- a.py\nfirst = 1");
    repo.run(&["eval", "--log"]).fails_with("the memory has no prompts yet");
    repo.run(&["eval", "--log", "--commits", "5"]).fails_with("cannot be used with");
    repo.teach("a", "the first value", &["a.py"]);
    repo.run(&["eval", "--log"]).fails_with("there is no commit");
}
