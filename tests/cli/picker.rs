//! `pick`, which stands behind Claude Code's `@`.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::Sandbox;

const FILES: &str = "--- README.md
    # A shop
    --- .env
    A=1
    --- .gitignore
    /build
    --- build/invoice.js
    --- src/billing/invoice.py
    def render(): pass
    --- src/billing/tax/rates.py
    RATE = 2
    --- src/mail.py
    def send():
        # Attaches the invoice.
        pass
    --- src/ledger.py
    def total(entries): pass
    --- docs/Café menu.md
    Soup";

fn pick_in(repo: &Sandbox, cwd: &Path, query: &str) -> Vec<String> {
    let keystroke = json!({"session_id": "s", "transcript_path": "t", "cwd": cwd, "query": query});
    let output = repo.run_with_input(&["pick"], keystroke.to_string()).exits(0);
    assert_eq!(output.stderr, "");
    output.stdout.lines().map(String::from).collect()
}

fn pick(repo: &Sandbox, query: &str) -> Vec<String> {
    pick_in(repo, &repo.root, query)
}

fn shop() -> Sandbox {
    let repo = Sandbox::with_files(FILES);
    repo.run(&["index"]).exits(0);
    repo
}

#[test]
fn a_file_is_found_by_name_contents_and_memory_and_typing_teaches_nothing() {
    let repo = shop();
    assert_eq!(pick(&repo, "invoic"), ["src/billing/invoice.py", "src/mail.py"]);
    assert_eq!(repo.events().len(), 0);

    let task = [
        json!({"session": "a", "kind": "prompt", "text": "invoices drift"}),
        json!({"session": "a", "kind": "edit", "path": "src/ledger.py"}),
        json!({"session": "a", "kind": "end"}),
    ];
    repo.record(&task);
    assert!(pick(&repo, "invoic").contains(&"src/ledger.py".to_owned()));
    assert_eq!(pick(&repo, "invoices drift")[0], "src/ledger.py");
}

#[test]
fn folders_and_an_empty_query_are_as_in_the_built_in_picker() {
    let repo = shop();
    assert_eq!(pick(&repo, ""), [".env", ".gitignore", "README.md", "docs/", "src/"]);
    assert_eq!(
        pick(&repo, "src/")[..5],
        ["src/", "src/billing/", "src/ledger.py", "src/mail.py", "src/billing/invoice.py"]
    );
    assert_eq!(pick(&repo, "bill")[0], "src/billing/");
    assert_eq!(pick(&repo, "./src/billing/t")[..2], ["src/billing/tax/", "src/billing/tax/rates.py"]);
    assert_eq!(pick(&repo, "CAFE M")[0], "docs/Café menu.md");
    assert_eq!(pick(&repo, "rts"), ["src/billing/tax/rates.py"]);
    assert_eq!(pick(&repo, "zzzq"), [""; 0]);

    assert_eq!(pick_in(&repo, &repo.path("src"), ""), ["billing/", "ledger.py", "mail.py"]);
    assert_eq!(pick_in(&repo, &repo.path("src"), "attaches"), ["mail.py"]);
    assert_eq!(pick_in(&repo, &repo.path("src"), "readme"), [""; 0]);
}

#[test]
fn many_names_leave_room_for_contents_and_odd_files_are_handled() {
    let repo = shop();
    (0..30).for_each(|number| repo.write(format!("old/invoice{number}.txt"), ""));
    repo.write("logo.png", b"\x89PNG\0\0");
    repo.write("logo\nsecond line", "");
    let many = pick(&repo, "invoice");
    assert_eq!((many.len(), many[0].as_str()), (15, "src/billing/invoice.py"));
    assert!(many.contains(&"src/mail.py".to_owned()), "{many:?}");
    assert_eq!(pick(&repo, "logo"), ["logo.png"]);
}

#[test]
fn names_are_found_with_no_daemon_and_none_is_started_where_it_is_not_wanted() {
    let folder = Sandbox::without_git();
    folder.write_files(FILES);
    assert_eq!(pick(&folder, "invoic"), ["src/billing/invoice.py"]);
    assert_eq!(pick(&folder, ""), [".env", ".gitignore", "README.md", "docs/", "src/"]);
    assert_eq!(fs::read_dir(&folder.home).unwrap().count(), 0);

    let repo = shop();
    let lock = fs::File::open(repo.state_dir().join("daemon.lock")).unwrap();
    repo.stop();
    // No daemon can start while this is held.
    lock.lock().unwrap();
    assert_eq!(pick(&repo, "invoic"), ["src/billing/invoice.py"]);
}

#[test]
fn the_clones_in_a_folder_are_offered_together() {
    let folder = Sandbox::without_git();
    let files = [("api", "invoice.py", "RATE = 2"), ("web", "mail.js", "// Attaches the invoice.")];
    let _clones = files.map(|(name, file, text)| {
        let clone = folder.beside(&format!("repo/{name}"));
        clone.write(file, text);
        clone.git(&["init", "-q"]);
        clone
    });
    folder.run(&["index"]).exits(0);
    assert_eq!(pick(&folder, "invoic"), ["api/invoice.py", "web/mail.js"]);
    assert_eq!(pick(&folder, ""), ["api/", "web/"]);
}

#[test]
fn bad_input_is_named() {
    let repo = Sandbox::new();
    repo.run_with_input(&["pick"], "invoic").fails_with("stdin has to hold an object");
    repo.run_with_input(&["pick"], "{}").fails_with("missing field `query`");
    repo.run_with_input(&["pick"], r#"{"query": "a", "cwd": "gone"}"#).fails_with("cannot work in gone");
    repo.run_with_input(&["pick"], vec![b' '; 1 << 20]).fails_with("longer than 256 KiB");
}
