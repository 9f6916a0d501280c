//! What a task teaches, and what it must not.

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox, task};

const REFUND: &str = "src/billing/refund.py";
const OUTBOX: &str = "src/mail/outbox.py";
const STOCK: &str = "src/store/stock.py";
const CART: &str = "src/store/cart.py";

fn ask(repo: &Sandbox, query: &str) -> Answer {
    repo.find_with(query, &["--no-learn"])
}

fn hint(repo: &Sandbox, session: &str, prompt: &str) -> String {
    let reply = repo.hook("claude-code", &repo.event(session, "UserPromptSubmit", json!({"prompt": prompt})));
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn command(repo: &Sandbox, session: &str, command: &str) {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": ""}});
    repo.hook("claude-code", &repo.event(session, "PostToolUse", call));
}

#[test]
fn a_prompt_with_no_subject_makes_no_wormhole_and_no_hint() {
    let shop = Sandbox::shop();
    shop.teach("real", "fix the failing outbox test", &[OUTBOX]);
    for (number, prompt) in
        ["fix the failing test", "address the review comments", "ok go ahead with option 2"].iter().enumerate()
    {
        shop.teach(&format!("teacher {number}"), prompt, &[REFUND]);
        assert_eq!(ask(&shop, prompt)["tier"], "search", "{prompt}");
        assert_eq!(hint(&shop, &format!("other {number}"), prompt), "", "{prompt}");
    }
}

#[test]
fn talk_about_the_work_gets_no_hint_whatever_the_code_says() {
    let shop = Sandbox::shop_with(
        "--- git/status.py\ndef git_status(): pass\n--- run_tests.py\ndef run_tests(): pass\n--- plan.py\ndef explain_plan(edit): pass",
    );
    for prompt in ["git status", "run the tests", "explain the plan before you edit anything"] {
        assert_eq!(hint(&shop, prompt, prompt), "", "{prompt}");
    }
    assert!(hint(&shop, "control", "fix render_invoice").contains("src/billing/invoice.py"));
}

#[test]
fn a_prompt_that_leads_elsewhere_each_time_soon_has_no_say() {
    let (shop, prompt) = (Sandbox::shop(), "polish the goodwill gesture");
    let mut tiers = Vec::new();
    for file in [REFUND, OUTBOX, STOCK, CART, "README.md"] {
        shop.teach(file, prompt, &[file]);
        tiers.push(ask(&shop, prompt)["tier"].clone());
    }
    assert!(tiers[0] == "wormhole" && tiers[2..].iter().all(|tier| tier != "wormhole"), "{tiers:?}");
    assert_eq!(tiers[4], "search");
}

#[test]
fn a_template_counts_for_little() {
    let preamble = "You are a careful senior engineer on the storefront team. Read the session notes, respect the \
        billing conventions, keep every cookie and invoice intact, avoid touching routes or sockets without need, prefer \
        small readable commits, write honest messages, and report precisely which modules you changed when you finish. Task: ";
    let topics = ["kiln", "loom", "anvil", "quarry", "orchard", "harbour", "brewery", "tannery", "foundry", "apiary"];
    let file =
        |topic: &&str| format!("--- src/{topic}.py\ndef start_{topic}(schedule):\n    return schedule.{topic}\n");
    let shop = Sandbox::shop_with(&topics.iter().map(file).collect::<String>());
    for (number, topic) in topics.iter().enumerate() {
        let (prompt, file) = (format!("{preamble}the {topic} starts too early"), format!("src/{topic}.py"));
        if number >= 2 {
            assert_eq!(shop.find_with(&prompt, &["--no-learn", "--session", topic]).first(), file);
        }
        shop.teach(topic, &prompt, &[&file]);
    }
    let last = format!("{preamble}the apiary starts too early");
    assert_eq!(ask(&shop, &last)["tier"], "wormhole");
    shop.run(&["forget", "--query", &last]).exits(0);
    assert_eq!(ask(&shop, &last)["tier"], "search");
}

#[test]
fn a_follow_up_has_its_tasks_words_and_teaches_that_task() {
    let files = ["books", "shelves", "users"].map(|name| {
        format!(
            "--- web/{name}_page.js\nexport function {name}Page() {{}}\n--- api/{name}.py\ndef list_{name}(): pass\n"
        )
    });
    let (shop, first, follow_up) =
        (Sandbox::shop_with(&files.concat()), "paginate the shelves page", "now do the same for the api");
    shop.teach("a", first, &["web/shelves_page.js"]);
    assert_eq!(shop.find_with(follow_up, &["--no-learn", "--session", "a"]).first(), "api/shelves.py");
    assert_eq!(
        hint(&shop, "a", follow_up).lines().nth(1).and_then(|line| line.split(':').next()),
        Some("api/shelves.py")
    );
    shop.teach("a", "", &["api/shelves.py"]);
    assert_eq!(ask(&shop, first).paths()[..2], ["web/shelves_page.js", "api/shelves.py"]);
    assert_eq!(ask(&shop, follow_up)["tier"], "search");
}

#[test]
fn a_reverted_edit_teaches_nothing_and_the_correction_teaches_the_first_prompt() {
    let (shop, prompt) = (Sandbox::shop(), "soften the goodwill gesture");
    shop.teach("a", prompt, &[REFUND]);
    hint(&shop, "a", "no that's wrong, revert it");
    command(&shop, "a", &format!("git checkout {REFUND}"));
    assert!(ask(&shop, prompt).paths().is_empty());
    shop.teach("a", "", &[OUTBOX]);
    let answer = ask(&shop, prompt);
    assert_eq!((&answer["tier"], answer.paths()), (&json!("wormhole"), vec![OUTBOX]));
}

#[test]
fn a_correction_counts_even_if_the_undoing_is_not_seen() {
    let (shop, prompt) = (Sandbox::shop(), "soften the goodwill gesture");
    shop.teach("a", prompt, &[REFUND]);
    shop.teach("a", "wrong file, undo that", &[OUTBOX]);
    assert_eq!(ask(&shop, prompt).paths(), [OUTBOX]);
}

#[test]
fn a_lesson_gives_a_hint_for_other_words_about_its_subject() {
    let shop = Sandbox::shop();
    shop.teach("a", "fix the quarterly levy rounding", &[REFUND]);
    assert!(hint(&shop, "b", "the quarterly levy rounding is off again").contains(REFUND));
}

#[test]
fn a_wormhole_leads_an_answer_and_does_not_shorten_it() {
    let file = |number| format!("--- store{number}/memo.go\npackage store\n\nfunc ListMemos() {{}}\n");
    let shop = Sandbox::shop_with(&(1..=5).map(file).collect::<String>());
    shop.teach("a", "ListMemos", &["store4/memo.go"]);
    let answer = ask(&shop, "ListMemos");
    assert_eq!((&answer["tier"], answer.first(), answer.paths().len()), (&json!("wormhole"), "store4/memo.go", 5));
    let alone = shop.find_with("ListMemos", &["--no-learn", "-n", "1"]);
    assert_eq!((alone.paths(), alone.confidence()), (vec!["store4/memo.go"], answer.confidence()));
}

#[test]
fn the_source_comes_before_the_changelog_that_was_edited_first() {
    let (shop, prompt) = (Sandbox::shop_with("--- CHANGES.rst\nNothing yet."), "soften the goodwill gesture");
    shop.record(&["a", "b"].map(|session| task(session, prompt, &["CHANGES.rst", REFUND])).concat());
    assert_eq!(ask(&shop, prompt).first(), REFUND);
}

#[test]
fn a_file_in_use_is_a_candidate_with_none_of_the_words() {
    let shop = Sandbox::shop();
    shop.teach("a", "soften the goodwill gesture", &[OUTBOX]);
    let in_session: Value =
        shop.find_with("the wording is too harsh", &["--no-learn", "--session", "a"]).first().into();
    assert_eq!((in_session, ask(&shop, "the wording is too harsh").paths().len()), (json!(OUTBOX), 0));
}

#[test]
fn work_that_goes_on_anyway_confirms_no_answer() {
    let (shop, query) = (Sandbox::shop(), "where is the session cookie signed");
    let edit = json!({"session": "a", "kind": "edit", "path": OUTBOX});
    shop.record(&[json!({"session": "a", "kind": "prompt", "text": "soften the goodwill gesture"}), edit.clone()]);
    let answer = shop.find_with(query, &["--session", "a"]);
    assert!(answer.paths()[1..].contains(&OUTBOX), "{answer:?}");
    shop.record(&[edit, json!({"session": "a", "kind": "end"})]);
    assert_eq!(ask(&shop, query)["tier"], "search");
}

#[test]
fn a_name_gets_no_guesses_from_the_files_in_use() {
    let shop = Sandbox::shop();
    shop.teach("a", "soften the goodwill gesture", &[OUTBOX]);
    assert!(!shop.find_with("render_invoice", &["--no-learn", "--session", "a"]).paths().contains(&OUTBOX));
}
