//! A folder of repositories, and clones inside a repository.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::lsp::editor::{Editor, uri};
use crate::mcp::Server;
use crate::support::{Sandbox, run_with_input, task};

const API: &str = "
    --- src/invoice.py
    def issue_invoice(order):
        total = sum(line.price for line in order.lines)
        return Invoice(total, tax=vat_for(order))
    --- src/tax.py
    def vat_for(order):
        return order.country.rate
    --- src/mail.py
    def send_receipt(address):
        smtp.deliver(address)";
const WEB: &str = "
    --- src/cart.ts
    export function drawBasket(items) {
      return fetch('/issue_invoice')
    }
    --- src/theme.ts
    export function toggleDarkMode() {}
    --- README.md
    The shop's pages. The invoice comes from the server.";

/// The clones are dropped first, which stops their daemons whatever became of the folder's.
struct Product {
    api: Sandbox,
    web: Sandbox,
    top: Sandbox,
}

fn clone_in(top: &Sandbox, folder: &str, files: &str) -> Sandbox {
    let clone = top.beside(&format!("repo/{folder}"));
    fs::create_dir_all(&clone.root).unwrap();
    clone.git(&["init", "-q", "-b", "main"]);
    clone.write_files(files);
    clone.commit("Start");
    clone
}

/// No daemon has run in it yet.
fn unindexed() -> Product {
    let top = Sandbox::without_git();
    top.write("compose.yml", "services:\n  postgres: {}\n");
    Product { api: clone_in(&top, "api", API), web: clone_in(&top, "web", WEB), top }
}

fn product() -> Product {
    let product = unindexed();
    product.top.run(&["index"]).exits(0);
    product
}

fn texts(repo: &Sandbox) -> Vec<String> {
    repo.events().iter().filter_map(|event| Some(event["text"].as_str()?.to_owned())).collect()
}

fn context(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn find_ranks_the_files_of_all_clones_together() {
    let Product { top, .. } = &product();
    let answer = top.find("where is the invoice issued");
    assert_eq!((answer.first(), &answer["complete"]), ("api/src/invoice.py", &json!(true)));
    assert!(answer.paths().contains(&"web/README.md"), "{answer:?}");
    assert_eq!(top.find("toggle dark mode").first(), "web/src/theme.ts");
    assert_eq!(top.find("postgres service").first(), "compose.yml");
    assert_eq!(top.find("web/src/cart.ts").first(), "web/src/cart.ts");
    assert_eq!(top.find("dark invoice redis")["absent"], json!(["redis"]));
    assert!(top.run(&["find", "--code", "vat_for"]).exits(0).stdout.contains("return order.country.rate"));

    let cut = top.find_with("invoice", &["-n", "1"]);
    assert_eq!((cut.paths().len(), &cut["more"]), (1, &json!(2)));
}

#[test]
fn a_clone_that_is_not_searched_still_counts_and_still_learns() {
    let Product { top, api, .. } = &product();
    let query = "toggle the dark mode theme for the country";
    let answer = top.find_with(query, &["-n", "1", "--session", "a"]);
    assert_eq!((answer.first(), &answer["more"], &answer["absent"]), ("web/src/theme.ts", &json!(1), &json!([])));
    top.record(&task("a", "", &["api/src/mail.py"]));
    assert_eq!(api.story("a")[0], format!("search {query}"));
    assert_eq!(top.find_with(query, &["-n", "1"]).first(), "api/src/mail.py");
}

#[test]
fn globs_start_from_the_folder() {
    let Product { top, .. } = &product();
    for glob in ["web/src/**", "{web/src,docs}/*", "*.ts"] {
        assert_eq!(top.find_with("invoice", &["-g", glob]).paths(), ["web/src/cart.ts"], "{glob}");
    }
    assert_eq!(top.find_with("invoice", &["-g", "!web"]).paths(), ["api/src/invoice.py"]);
    assert!(top.find_with("invoice", &["-g", "src/**"]).paths().is_empty());
    let uses = top.run(&["uses", "--json", "-g", "web/**", "issue_invoice"]).json();
    assert_eq!((&uses["definitions"], &uses["uses"][0]["path"]), (&json!([]), &json!("web/src/cart.ts")));
}

#[test]
fn grep_uses_and_map_cover_every_clone_from_the_first_command() {
    let Product { top, .. } = &unindexed();
    let files = |args: &[&str]| top.run(&[&["grep", "-l", "--sort", "path"], args].concat()).exits(0).stdout;
    assert_eq!(files(&["issue_invoice"]), "api/src/invoice.py\nweb/src/cart.ts\n");
    assert_eq!(files(&["issue_invoice", "web"]), "web/src/cart.ts\n");
    let uses = top.run(&["uses", "--json", "issue_invoice"]).exits(0).json();
    assert_eq!(uses["definitions"][0]["path"], "api/src/invoice.py");
    assert_eq!(uses["uses"][0]["path"], "web/src/cart.ts");
    top.run(&["index"]).exits(0);
    let map = top.run(&["map"]).exits(0).stdout;
    assert!(map.starts_with("7 files") && map.contains("\napi/") && map.contains("\nweb/"), "{map}");
}

#[test]
fn an_unignored_clone_is_searched_with_the_repository_around_it() {
    let top = Sandbox::with_files("--- tools/deploy.sh\necho deploy the invoice service\n--- .gitignore\nscratch/");
    top.commit("Start");
    top.git(&["worktree", "add", "-q", "-b", "task", "trees/task"]);
    let (api, _ignored) = (clone_in(&top, "apps/api", API), clone_in(&top, "scratch/web", WEB));
    let _inner = clone_in(&api, "apps/api/plugins/pdf", "--- render.py\ndef print_invoice(): pass");
    top.run(&["index"]).exits(0);
    let answer = top.find("invoice");
    let mut paths = answer.paths();
    paths.sort_unstable();
    assert_eq!(paths, ["apps/api/plugins/pdf/render.py", "apps/api/src/invoice.py", "tools/deploy.sh"]);
    assert_eq!(answer["complete"], true);
    assert_eq!(top.run(&["grep", "-l", "vat_for", "apps"]).lines().len(), 2);
    assert!(top.find("zeppelin")["note"].as_str().unwrap().contains("trees/task/"));
}

#[test]
fn a_clone_that_comes_or_goes_is_seen_at_once() {
    let Product { top, web, .. } = &product();
    let docs = clone_in(top, "docs", "--- refunds.md\nHow chargebacks work");
    assert_eq!(top.run(&["grep", "-l", "chargebacks"]).lines(), ["docs/refunds.md"]);
    docs.stop();
    web.stop();
    fs::remove_dir_all(&web.root).unwrap();
    let answer = top.find("invoice");
    assert_eq!((answer.paths(), &answer["complete"]), (vec!["api/src/invoice.py"], &json!(true)));
}

#[test]
fn what_is_learned_above_is_there_inside_and_the_reverse() {
    let Product { top, api, web } = &product();
    top.teach("a", "customers never get their confirmation", &["api/src/mail.py"]);
    let inside = api.find("customers never get their confirmation");
    assert_eq!((inside.first(), &inside["tier"]), ("src/mail.py", &json!("wormhole")));

    web.teach("b", "the invoice looks wrong at night", &["src/theme.ts"]);
    let above = top.find("the invoice looks wrong at night");
    assert_eq!((above.first(), &above["tier"]), ("web/src/theme.ts", &json!("wormhole")));
    assert!(above.paths().contains(&"api/src/invoice.py"));

    assert_eq!(top.find("vat rate of a country").first(), "api/src/tax.py");
    let verdict = top.run(&["feedback", "good", "api/src/tax.py"]).exits(0).stdout;
    assert!(verdict.contains("vat rate of a country"), "{verdict}");
    top.run(&["pin", "web/src/cart.ts"]).exits(0);
    assert!(web.events().iter().any(|event| event["kind"] == "pin" && event["path"] == "src/cart.ts"));
}

#[test]
fn a_repository_records_only_the_words_that_were_about_it() {
    let Product { top, api, web } = &product();
    top.teach("a", "customers never get their confirmation", &["api/src/mail.py"]);
    top.find("vat rate of a country");
    top.teach("a", "the page is too bright", &["web/src/theme.ts"]);
    assert_eq!(texts(api), ["customers never get their confirmation", "vat rate of a country"]);
    assert_eq!(texts(web), ["the page is too bright"]);

    top.run(&["forget", "--text", "too bright"]).exits(0);
    top.run(&["forget", "api/src/tax.py"]).exits(0);
    assert!([top, web].iter().all(|repo| texts(repo).iter().all(|text| !text.contains("bright"))));
    assert!(!api.run(&["export"]).stdout.contains("tax.py"));
    top.run(&["forget", "api"]).fails_with("api is a repository");
    assert!(top.run(&["forget", "--all"]).exits(0).stderr.contains("each clone"));
    assert!(texts(api).contains(&"customers never get their confirmation".to_owned()));
}

#[test]
fn next_goes_by_the_repository_of_each_file() {
    let Product { top, api, .. } = &product();
    for session in ["a", "b", "c"] {
        top.record(&task(session, "", &["api/src/invoice.py", "api/src/mail.py"]));
        api.write("src/tax.py", format!("def vat_for(order):\n    return '{session}'\n"));
        api.write("src/invoice.py", format!("def issue_invoice(order):\n    return '{session}'\n"));
        api.commit("Change the rate");
    }
    assert!(top.next(&["api/src/invoice.py"]).paths().contains(&"api/src/mail.py"));
    api.write("src/invoice.py", "def issue_invoice(): pass\n");
    assert!(top.next(&["--changed"]).paths().contains(&"api/src/tax.py"));
}

#[test]
fn hooks_work_in_a_folder_that_brainbox_has_never_seen() {
    let Product { top, api, web } = &unindexed();
    let send = |name: &str, fields: Value| top.hook("claude-code", &top.event("a", name, fields));
    send("SessionStart", json!({"source": "startup"}));
    assert!(api.status()["pid"].is_number());
    top.run(&["index"]).exits(0);

    let hint = send("UserPromptSubmit", json!({"prompt": "Fix issue_invoice, the total is off"}));
    assert!(context(&hint).contains("\napi/src/invoice.py:1-3"), "{hint}");
    send("PostToolUse", json!({"tool_name": "Edit", "tool_input": {"file_path": api.path("src/tax.py")}}));
    send("Stop", json!({}));
    assert_eq!(api.story("a"), ["prompt Fix issue_invoice, the total is off", "edit src/tax.py", "end"]);

    // The shell has gone into one clone, and the edit is in the other.
    let send_from_api = |name: &str, mut fields: Value| {
        fields["cwd"] = json!(api.root);
        let mut hook = top.command(&["hook", "--client", "claude-code"]);
        hook.env("CLAUDE_PROJECT_DIR", &top.root).env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
        run_with_input(&mut hook, top.event("b", name, fields).to_string()).exits(0);
    };
    send_from_api("UserPromptSubmit", json!({"prompt": "the page is too bright"}));
    send_from_api("PostToolUse", json!({"tool_name": "Edit", "tool_input": {"file_path": web.path("src/theme.ts")}}));
    assert_eq!(web.story("b"), ["prompt the page is too bright", "edit src/theme.ts"]);
    assert_eq!(api.story("b"), [""; 0]);
}

#[test]
fn a_folder_with_a_stray_clone_is_not_taken_over() {
    let top = Sandbox::without_git();
    let _clone = clone_in(&top, "tool", API);
    top.write_files("--- letters/a.txt\n--- photos/a.txt\n--- taxes/a.txt");
    assert_eq!(top.hook("claude-code", &top.event("a", "SessionStart", json!({"source": "startup"}))), Value::Null);
    assert!(!top.state_dir().exists());
}

#[test]
fn mcp_and_the_editors_answer_across_the_clones() {
    let Product { top, web, .. } = &unindexed();
    let (mut server, _) = Server::initialized(top, "test", "2025-11-25");
    let lines = server.call("grep", json!({"pattern": "issue_invoice"})).unwrap();
    assert!(lines.contains("api/src/invoice.py") && lines.contains("web/src/cart.ts"), "{lines}");
    top.run(&["index"]).exits(0);
    assert!(server.call("find", json!({"query": "toggle dark mode"})).unwrap().contains("web/src/theme.ts"));

    let mut editor = Editor::start(top, json!({}));
    let found = editor.request("brainbox/find", json!({"query": "toggle dark mode"}));
    assert_eq!(found["results"][0]["uri"], uri(web.path("src/theme.ts")));
    editor.notify("brainbox/didChoose", json!({"query": "night colours", "uri": uri(web.path("src/theme.ts"))}));
    crate::support::eventually("the clone has the choice", || texts(web).contains(&"night colours".to_owned()));
}

#[test]
fn a_damaged_repository_costs_that_repository() {
    let Product { top, web, .. } = &product();
    web.stop();
    fs::rename(web.path(".git/objects"), web.path(".git/lost")).unwrap();
    let answer = top.find("invoice");
    assert_eq!((answer.paths(), &answer["complete"]), (vec!["api/src/invoice.py"], &json!(false)));
    assert_eq!(answer["note"], "left out web/: its .git is damaged");
    let found = top.run(&["grep", "-l", "issue_invoice"]).fails_with("left out web/");
    assert_eq!(found.lines(), ["api/src/invoice.py"]);
}

#[test]
fn a_frozen_repository_costs_that_repository() {
    let Product { top, web, .. } = &product();
    web.stop();
    // To a client, a lock with no address is a daemon that is for ever starting.
    let lock = fs::File::create(web.state_dir().join("daemon.lock")).unwrap();
    lock.lock().unwrap();
    let answer = top.find("invoice");
    assert_eq!(answer.paths(), ["api/src/invoice.py"]);
    assert_eq!(answer["note"], "left out web/: its daemon did not answer in time");
}

#[test]
fn the_repositories_past_the_limit_are_named() {
    let top = Sandbox::without_git();
    let clones: Vec<_> = (0..17).map(|n| clone_in(&top, &format!("r{n:02}"), "--- a.py\ndef dial(): pass")).collect();
    for file in ["index", "HEAD"] {
        let file = fs::File::options().append(true).open(clones[3].path(".git").join(file)).unwrap();
        file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    }
    clones.iter().for_each(|clone| drop(clone.run(&["index"]).exits(0)));
    let found = top.run(&["grep", "-l", "dial"]).fails_with("left out r03/: only the 16 repositories");
    assert_eq!(found.lines().len(), 16);
    assert!(top.find("zeppelin")["note"].as_str().unwrap().contains("r03/"));
}

#[test]
fn an_empty_answer_names_a_link_that_was_not_followed() {
    let repo = Sandbox::with_project();
    let elsewhere = repo.home.join("shared");
    repo.write(elsewhere.join("zeppelin.py"), "def zeppelin(): pass\n");
    symlink(&elsewhere, repo.path("common")).unwrap();
    symlink("src", repo.path("alias")).unwrap();
    let named = "left out common/: a link to a folder outside the workspace is not followed";
    assert_eq!(repo.find("zeppelin")["note"], named);
    assert_eq!(repo.find("open_websocket")["complete"], true);
    assert!(repo.run(&["grep", "zeppelin"]).exits(1).stderr.contains(named));
    assert_eq!(repo.run(&["grep", "zeppelin", "src"]).exits(1).stderr, "");
    assert!(repo.run(&["uses", "zeppelin"]).exits(1).stdout.contains(named));
    let (mut server, _) = Server::initialized(&repo, "test", "2025-11-25");
    for (tool, arguments) in [("find", json!({"query": "zeppelin"})), ("grep", json!({"pattern": "zeppelin"}))] {
        assert!(server.call(tool, arguments).unwrap().contains(named), "{tool}");
    }
}

#[test]
fn stop_ends_the_daemons_of_the_clones() {
    let Product { top, api, web } = &product();
    assert!(top.run(&["status"]).stdout.contains("clone      api/"));
    top.stop();
    assert_eq!([top, api, web].map(|repo| repo.status()["pid"].is_null()), [true; 3]);
}
