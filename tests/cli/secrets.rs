//! What was said is kept without its secrets, whichever way it came in, and with as much else as can be.

mod first_release;
mod made_up;
mod property;

use serde_json::{Value, json};

use crate::support::Sandbox;

const REFUND: &str = "src/billing/refund.py";

/// What the memory keeps of each of these prompts.
fn kept(repo: &Sandbox, prompts: &[&str]) -> Vec<String> {
    let before = repo.events().len();
    repo.record(&prompts.iter().map(|text| json!({"kind": "prompt", "text": text})).collect::<Vec<_>>());
    repo.events()[before..].iter().map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

fn exported(repo: &Sandbox) -> String {
    repo.run(&["export"]).exits(0).stdout.to_lowercase()
}

#[test]
fn ordinary_prompts_lose_nothing() {
    let prompts = [
        "fix the password reset form",
        "the cache key is wrong",
        "the token is expired after login",
        "add a rotateSigningKey helper next to the token store",
        "rename sign_cookie to seal_voucher_payload",
        "call toBase64String in oauth2client on x86_64",
        "set ZORBLAX_API_KEY in the staging environment",
        "make the quarterly levy tests pass again",
        "mkdir -p src/billing and run docker -p 8080:80",
        "error[E0308] in src/api/session.py:12:4 since 2026-03-01T09:30:00Z, version 1.12.3",
        "KeyError: 'tenant' when I bypass the throttle",
        "修复密码重置表单，然后运行测试",
        "сброс пароля перестал работать",
        "der Papierkorb leeren Knopf funktioniert überhaupt nicht",
        "http://localhost:3000/@vite/client is missing",
    ];
    assert_eq!(kept(&Sandbox::shop(), &prompts), prompts);
}

#[test]
fn only_an_indexed_file_that_is_no_log_vouches_for_a_word() {
    let shop = Sandbox::shop_with(
        "--- src/vendor.py
         marmalade = lookup('q7Zk2Xv9Lp4w')
         --- .env
         DB=porcupine h3Jq8Wn5Rt1y
         --- .gitignore
         local.py
         --- local.py
         gooseberry
         --- server.log
         using tangerine",
    );
    let said = ["marmalade", "porcupine", "gooseberry", "tangerine"].map(|word| format!("the password is {word}"));
    let gone = "the password is ...";
    assert_eq!(kept(&shop, &said.each_ref().map(String::as_str)), [&said[0], gone, gone, gone]);
    assert_eq!(kept(&shop, &["q7Zk2Xv9Lp4w or h3Jq8Wn5Rt1y"]), ["q7Zk2Xv9Lp4w or ..."]);
    assert_eq!(kept(&shop, &["password=marmalade"]), ["password=..."]);
}

#[test]
fn a_search_sees_the_query_as_typed_and_a_repeat_finds_its_lesson() {
    let shop = Sandbox::shop();
    let prompt = "goodwill gesture fails, and my API key is h3Jq8Wn5Rt1y";
    shop.teach("a", prompt, &[REFUND]);
    let answer = shop.find(prompt);
    assert_eq!((answer["tier"].as_str(), answer.first()), (Some("wormhole"), REFUND));
    assert!(answer["absent"].as_array().unwrap().contains(&json!("h3Jq8Wn5Rt1y")), "{answer:?}");
    assert!(!exported(&shop).contains("h3jq"));

    shop.run(&["forget", "--query", prompt]).exits(0);
    assert!(!exported(&shop).contains("goodwill"));
}

#[test]
fn a_template_does_not_take_away_the_word_that_announces_a_secret() {
    let shop = Sandbox::shop();
    let preamble = "Behave like a senior reviewer. Prefer small patches, respect house conventions, consult the \
                    glossary, avoid speculation and summarise tradeoffs. The database password is";
    let tasks = [("porcupine", REFUND), ("gooseberry", "src/store/cart.py"), ("tangerine", "src/mail/outbox.py")];
    for (round, (secret, file)) in tasks.iter().chain(&tasks).enumerate() {
        shop.teach(&round.to_string(), &format!("{preamble} {secret}. Now mend {file}"), &[file]);
    }
    let last = shop.story("5").remove(0);
    assert!(!last.contains("senior") && last.contains("outbox"), "{last}");
    assert!(["porcupin", "gooseberr", "tangerin"].iter().all(|stem| !exported(&shop).contains(stem)));
}

#[test]
fn a_length_limit_does_not_cut_a_secret_off_from_what_gives_it_away() {
    let shop = Sandbox::shop();
    let endings = ["postgres://app:porcupine@db/main", "app:porcupine@tcp(db)", "porcupine is the password"];
    for (ending, shift) in endings.into_iter().flat_map(|ending| [9, 12, 13, 21, 24].map(|shift| (ending, shift))) {
        let cut_at = |limit: usize| format!("KeyError: no{}{ending}", " ".repeat(limit - shift - "KeyError: no".len()));
        let session = format!("{} {shift}", ending.len());
        let failure = json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": cut_at(300)});
        shop.hook("claude-code", &shop.event(&session, "PostToolUseFailure", failure));
        shop.hook("claude-code", &shop.event(&session, "UserPromptSubmit", json!({"prompt": cut_at(32 << 10)})));
        shop.record(&[200, 64 << 10].map(|limit| json!({"kind": "search", "text": cut_at(limit)})));
    }
    assert_eq!(shop.events().iter().filter(|event| event["terms"]["keyerror"].is_number()).count(), 60);
    assert!(!exported(&shop).contains("porc"));
}

#[test]
fn an_edit_of_an_ignored_file_keeps_none_of_its_passwords() {
    let shop =
        Sandbox::shop_with("--- .gitignore\nlocal.py\n--- local.py\ndef warehouse():\n    login('ann', 'porcupine')");
    shop.record(&[json!({"kind": "edit", "path": "local.py", "line": 2})]);
    let edit: Value = shop.events().remove(0);
    assert_eq!(edit["symbol"], "warehouse");
    assert!(!edit.to_string().contains("porcupin"), "{edit}");
}

#[test]
fn an_event_that_comes_before_the_index_is_cleaned_too() {
    let repo = Sandbox::with_files("--- src/vendor.py\nmarmalade = 1");
    // It starts the daemon, and a tool's event waits for no indexing.
    let grep =
        json!({"tool_name": "Grep", "tool_input": {"pattern": "the password is porcupine"}, "tool_response": {}});
    repo.hook("claude-code", &repo.event("s", "PostToolUse", grep));
    assert_eq!(repo.story("s"), ["grep the password is ..."]);
}
