//! "How was this done last time?": the commits of a `find`, and `next` from the uncommitted diff.

use serde_json::json;

use crate::mcp::Server;
use crate::support::{Answer, Sandbox};

const LIKE: &str = "add a --retry-jitter option, like --retry-delay";
const OPTION_FILES: [&str; 3] = ["docs/options.md", "src/arguments.c", "src/settings.h"];

fn append(repo: &Sandbox, path: &str, line: &str) {
    let text = std::fs::read_to_string(repo.path(path)).unwrap_or_default();
    repo.write(path, format!("{text}{line}\n"));
}

fn add_option(repo: &Sandbox, name: &str, subject: &str) {
    append(repo, "docs/options.md", &format!("`--{name}` takes a number."));
    append(repo, "src/arguments.c", &format!("OPTION(\"{name}\");"));
    append(repo, "src/settings.h", &format!("long {};", name.replace('-', "_")));
    repo.commit(subject);
}

/// No message spells `retry-delay`.
fn downloader() -> Sandbox {
    let repo = Sandbox::new();
    for name in ["socket", "proxy", "cookies", "progress", "resolver", "upload"] {
        repo.write(format!("src/{name}.c"), format!("void {name}(void) {{}}\n"));
    }
    repo.commit("Import");
    add_option(&repo, "retry-delay", "Wait between attempts");
    add_option(&repo, "max-speed", "Add --max-speed");
    for (path, subject) in [
        ("src/arguments.c", "Fix a leak when a retry has a delay"),
        ("src/cookies.c", "Expire session cookies at midnight"),
        ("src/proxy.c", "Tunnel through the proxy"),
    ] {
        append(&repo, path, &format!("/* {subject} */"));
        repo.commit(subject);
    }
    repo
}

fn subjects(answer: &Answer) -> Vec<&str> {
    answer["commits"].as_array().unwrap().iter().map(|commit| commit["subject"].as_str().unwrap()).collect()
}

fn server(repo: &Sandbox) -> Server {
    Server::initialized(repo, "test", "2025-06-18").0
}

#[test]
fn an_example_leads_to_the_commit_that_last_added_one_of_its_kind() {
    let repo = downloader();
    let id = repo.git(&["rev-parse", "--short=7", "HEAD~3"]);
    for query in [LIKE, "I need a new setting similar to retry_delay", "add an option like the retry delay one"] {
        let answer = repo.find(query);
        assert_eq!(answer["commits"][0], json!({"id": id.trim(), "subject": "Add --max-speed", "files": OPTION_FILES}));
        assert!(!subjects(&answer).iter().any(|subject| subject.starts_with("Fix")), "{}", answer.0);
    }
    let checklist = format!("similar commit {}: Add --max-speed\n    changed {}", id.trim(), OPTION_FILES.join(", "));
    assert!(repo.run(&["find", "--code", LIKE]).stdout.contains(&checklist));
    assert!(repo.run(&["find", "--explain", LIKE]).stdout.contains(&checklist));
    let piped = repo.run(&["find", LIKE]);
    assert!(piped.stderr.contains("Add --max-speed") && !piped.stdout.contains("similar commit"), "{piped:?}");
    assert!(server(&repo).call("find", json!({"query": LIKE})).unwrap().contains(&checklist));
}

#[test]
fn only_a_close_commit_is_given() {
    let repo = downloader();
    assert_eq!(subjects(&repo.find("expire session cookies at noon")), ["Expire session cookies at midnight"]);
    for query in ["where do session cookies expire", "cookies", "retry_delay", "it looks like retry_delay is too long"]
    {
        assert_eq!(repo.find(query)["commits"], json!([]), "{query}");
    }
    assert_eq!(repo.find_with(LIKE, &["--no-memory"])["commits"], json!([]));
}

#[test]
fn a_commits_files_are_named_as_they_are_today() {
    let repo = downloader();
    repo.git(&["mv", "src/settings.h", "src/config.h"]);
    repo.git(&["rm", "-q", "docs/options.md"]);
    repo.commit("Tidy");
    assert_eq!(repo.find(LIKE)["commits"][0]["files"], json!(["src/arguments.c", "src/config.h"]));
}

#[test]
fn a_long_checklist_is_cut_and_a_subject_is_made_safe() {
    let repo = downloader();
    (0..20).for_each(|number| append(&repo, &format!("ports/port{number:02}.c"), "long low_speed;"));
    let token = format!("ghp_{}", "aB3d".repeat(9));
    add_option(&repo, "low-speed", &format!("Add \x1b[31m--low-speed {token}"));
    let query = "add high_speed like low_speed";
    assert_eq!(repo.find(query)["commits"][0]["files"].as_array().unwrap().len(), 23);
    let text = repo.run(&["find", "--code", query]).stdout;
    assert!(text.contains("port10.c and 11 more\n") && !text.contains('\x1b') && !text.contains(&token), "{text}");
    let short = server(&repo).call("find", json!({"query": query, "budget": 200})).unwrap();
    assert!(short.len() <= 600 && short.contains("similar commit"), "{short}");
    let cut = repo.find_with(query, &["--budget", "200"]);
    assert_eq!((&cut["commits"], &cut["complete"]), (&json!([]), &json!(false)));
}

#[test]
fn next_names_what_an_uncommitted_change_lacks() {
    let repo = downloader();
    let clean = repo.run(&["next", "--changed"]).exits(1);
    assert!(clean.stderr.contains("no uncommitted changes"), "{clean:?}");
    assert!(server(&repo).call("next", json!({})).unwrap().contains("no uncommitted changes"));

    append(&repo, "src/settings.h", "long retry_jitter;");
    repo.git(&["add", "-A"]);
    append(&repo, "src/arguments.c", "OPTION(\"retry-jitter\");");
    repo.record(&[json!({"session": "s", "kind": "read", "path": "docs/options.md"})]);
    assert_eq!(repo.next(&["--changed", "--session", "s"]).paths(), ["docs/options.md"]);
    assert!(server(&repo).call("next", json!({})).unwrap().starts_with("docs/options.md:"));

    append(&repo, "docs/options.md", "`--retry-jitter` takes a number.");
    assert!(repo.run(&["next", "--changed"]).exits(1).stderr.contains("nothing else"));
    Sandbox::without_git().run(&["next", "--changed"]).fails_with("not a git work tree");
}

#[test]
fn a_new_file_lacks_what_came_with_the_others_in_its_folder() {
    let repo = downloader();
    for name in ["ftp", "sftp"] {
        repo.write(format!("src/protocols/{name}.c"), "int port;\n");
        append(&repo, "build.mk", name);
        repo.commit(name);
    }
    repo.write("src/protocols/gopher.c", "int port;\n");
    assert_eq!(repo.next(&["--changed"]).first(), "build.mk");
}

#[test]
fn reading_the_diff_runs_no_filter_of_the_repository() {
    let repo = downloader();
    let mark = repo.home.join("ran");
    repo.git(&["config", "filter.a=b.clean", &format!("touch {}; cat", mark.display())]);
    repo.git(&["config", "filter.a=b.required", "true"]);
    repo.write(".git/info/attributes", "* filter=a=b\n");
    // Git compares the contents only of a file that has kept its size.
    repo.write("src/settings.h", repo.read("src/settings.h").replace("long", "char"));
    assert!(repo.next(&["--changed"]).paths().contains(&"docs/options.md"));
    assert!(!mark.exists());
}
