//! Text as people paste it, and files as they save them, where no other subject's tests have them.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn colour_codes_in_a_query_a_prompt_or_an_error_are_not_text() {
    let shop = Sandbox::shop();
    let (plain, coloured) = ("issue_refund gateway", "\x1b[1;31missue_refund\x1b[0m \x1b[32mgateway\x1b[m");
    assert_eq!(shop.find_with(coloured, &["--no-learn"]), shop.find_with(plain, &["--no-learn"]));

    shop.teach("s", "\x1b[36mgoodwill \x1b[1mgesture\x1b[0m", &["src/billing/refund.py"]);
    assert_eq!(shop.find("goodwill gesture")["tier"], "wormhole");
    let output = "\x1b[1m\x1b[91merror[E0425]\x1b[0m: no ledger";
    let failure = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": output});
    shop.hook("codex", &shop.event("t", "PostToolUse", failure));
    assert_eq!(
        [&shop.story("s")[0], &shop.story("t")[0]],
        ["prompt goodwill gesture", "error error[E0425]: no ledger"]
    );
}

#[test]
fn a_prompt_that_was_cut_inside_a_character_still_counts() {
    let repo = Sandbox::with_project();
    let event = repo.event("s", "UserPromptSubmit", json!({"prompt": "round the levy HALF"})).to_string();
    let mut hook = repo.command(&["hook", "--client", "codex"]);
    crate::support::run_with_input(hook.env("BRAINBOX_HOOK_TIMEOUT_MS", "30000"), event.replace("HALF", r"\ud83e"));
    assert_eq!(repo.story("s"), ["prompt round the levy \u{fffd}"]);
}

#[test]
fn cases_read_the_same_however_they_were_saved_and_a_bad_one_is_named_once() {
    let repo = Sandbox::with_project();
    let case = |query: &str| json!({"commit": "HEAD", "query": query, "files": ["src/socket.py"]}).to_string();
    let eval = |cases: String| {
        repo.write("../cases.jsonl", cases);
        repo.run(&["eval", "--cases", "../cases.jsonl"])
    };
    let clean = eval(format!("{}\n{}\n", case("open websocket"), case("retries"))).exits(0).stdout;
    let saved = format!("\u{feff}{}\r\r{}", case("open \x1b[1mwebsocket"), case("retries"));
    assert_eq!(eval(saved).exits(0).stdout, clean);
    eval(format!("\n{}", case("a").replace('}', ",}"))).fails_with("line 2: trailing comma at column 56\n");
    eval(format!("[{}]", case("a"))).fails_with("line 1: it opens a JSON array");
}

#[test]
fn a_named_folder_is_known_to_be_ignored_however_the_rule_was_saved() {
    let repo = Sandbox::with_files("--- build/deep/a.txt\nquokka");
    let utf16 = "\u{feff}*.log\r\nbuild/\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for rules in [b"*.log\rbuild/\r".to_vec(), b"# caf\xe9\nbuild/\n".to_vec(), utf16] {
        repo.write(".gitignore", rules);
        repo.run(&["grep", "quokka"]).exits(1);
        assert_eq!(repo.run(&["grep", "-l", "quokka", "build/deep"]).lines(), ["build/deep/a.txt"]);
    }
}

#[test]
fn spaces_around_an_agents_name_do_not_get_it_past_an_exclusion() {
    let repo = Sandbox::with_project();
    repo.record(&[json!({"agent": " Codex ", "kind": "read", "path": "README.md"})]);
    assert_eq!((repo.events().len(), repo.run(&["export", "--exclude-agent", "codex"]).lines().len()), (1, 1));
}
