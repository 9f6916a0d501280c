//! Each limit of `docs/internals/limits.md`: what is within it works, and what is past it is refused by name or
//! marked.

use std::fs::{self, File};

use rustix::fs::{Mode, OFlags};
use serde_json::json;

use crate::lsp::editor::Editor;
use crate::mcp::Server;
use crate::support::{Sandbox, run_with_input};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A file that takes no room on the disk.
fn write_sparse(repo: &Sandbox, path: &str, bytes: usize) {
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(repo.path(path))
        .unwrap()
        .set_len(bytes as u64)
        .unwrap();
}

fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn a_query_may_have_256_kib() {
    let repo = Sandbox::with_project();
    let find = |bytes| repo.run_with_input(&["find", "-l", "-"], padded("websocket", bytes));
    assert_eq!(find(256 * KIB).exits(0).lines()[0], "src/socket.py");
    find(256 * KIB + 1).fails_with("the query is longer than 256 KiB");
    repo.run_after("exec </dev/zero", &["find", "-"]).fails_with("the query is longer than 256 KiB");
    let pattern = "a".repeat(100 * KIB);
    repo.run(&["grep", "-e", &pattern, "-e", &pattern, "-e", &pattern]).fails_with("longer than 256 KiB");
}

#[test]
fn an_answer_has_at_most_a_thousand_results() {
    let repo = Sandbox::new();
    (0..1001).for_each(|n| repo.write(format!("{n}.txt"), "quokka\n"));
    repo.run(&["index"]).exits(0);
    let answer = repo.find_with("quokka", &["-n", "5000"]);
    assert_eq!((answer.paths().len(), &answer["note"]), (1000, &json!("an answer has at most 1000 results")));
}

#[test]
fn a_regex_or_a_glob_that_is_too_deep_or_too_large_is_refused() {
    let repo = Sandbox::with_project();
    repo.run(&["grep", &format!("dial|{}", nested("(", ")", 100))]).exits(0);
    repo.run(&["grep", &nested("(", ")", 30_000)]).fails_with("nested");
    repo.run(&["grep", "a{1000}{1000}{1000}"]).fails_with("size limit");
    for command in ["find", "grep"] {
        repo.run(&[command, "dial", "-g", &nested("{net.py,", "}", 32)]).exits(0);
        repo.run(&[command, "dial", "-g", &nested("{", "}", 33)]).fails_with("more than 32 pairs of braces");
        repo.run(&[command, "dial", "-g", &nested("{", "}", 50_000)]).fails_with("longer than 4096 bytes");
    }
}

#[test]
fn a_huge_ignore_file_keeps_the_rules_of_its_first_mib() {
    let repo = Sandbox::with_files("--- a.txt\nquokka\n--- b.log\nquokka\n--- c.tmp\nquokka");
    let many: String = (0..2000).map(|n| format!("*{n}{}\n", "?*".repeat(50))).collect();
    let start = format!("*.log\n{}\n{many}*.tmp\n#", nested("{", "}", 100_000));
    // The limit falls just after the star.
    repo.write(".ignore", padded(&start, MIB - 2) + "\n*.bak\na.txt\n");
    assert_eq!(repo.run(&["grep", "-l", "quokka"]).exits(0).lines(), ["a.txt"]);
}

#[test]
fn an_event_that_is_too_long_or_too_deep_costs_its_line() {
    let repo = Sandbox::with_project();
    let event = |text: &str| json!({"session": "s", "kind": "search", "text": text}).to_string();
    let lines = [
        padded(&event("longest"), MIB),
        padded(&event("too long"), MIB + 1),
        json!({"kind": "read", "path": "a/".repeat(2049)}).to_string(),
        format!(r#"{{"kind": "end", "time": {}}}"#, nested("[", "]", 100_000)),
        event("last"),
    ];
    repo.run_with_input(&["record", "--stdin"], lines.join("\n"))
        .fails_with("line 2: it is longer than 1 MiB")
        .fails_with("line 3: its \"path\" is longer than 4096 bytes")
        .fails_with("line 4: recursion limit exceeded");
    assert_eq!(repo.story("s"), ["search longest", "search last"]);
}

#[test]
fn a_hook_passes_over_a_payload_or_a_command_that_is_too_large_or_too_deep() {
    let repo = Sandbox::with_project();
    let send = |payload: String| {
        let mut hook = repo.command(&["hook", "--client", "codex"]);
        assert_eq!(run_with_input(hook.env("BRAINBOX_HOOK_TIMEOUT_MS", "60000"), payload).exits(0).stderr, "");
    };
    let ran = |session, command: &str| {
        repo.event(session, "PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}})).to_string()
    };
    let in_subshells = |depth| nested("( ", " )", depth).replace('1', "cat README.md");
    send(padded(&ran("within", "cat src/net.py"), 16 * MIB));
    send(ran("within", &in_subshells(100)));
    assert_eq!(repo.story("within"), ["read src/net.py", "read README.md"]);

    send(padded(&ran("past", "cat src/net.py"), 16 * MIB + 1));
    send(nested("{\"a\":", "}", 100_000));
    let latin_1 = [padded(&ran("past", "cat src/net.py"), 4 * MIB).as_bytes(), b"\xe9"].concat();
    run_with_input(repo.command(&["hook", "--client", "codex"]).env("BRAINBOX_HOOK_TIMEOUT_MS", "60000"), latin_1);
    assert!(repo.run(&["doctor"]).stdout.contains("is not UTF-8, and is larger than 4 MiB"));
    send(ran("past", &padded("cat src/net.py", 256 * KIB + 1)));
    send(ran("past", &in_subshells(20_000)));
    send(ran("past", &format!("cat src/net.py {}", "$a".repeat(4001))));
    send(ran("past", &(1..=65).map(|line| format!("sed -n {line}p src/net.py\n")).collect::<String>()));
    let many = "1 ".repeat(300);
    send(ran("past", &format!("for a in {many}; do for b in {many}; do :; done; done; cat README.md")));
    assert_eq!(repo.story("past"), [""; 0]);
    let report = repo.run(&["doctor"]).stdout;
    assert!(report.contains("larger than 16 MiB") && report.contains("recursion limit exceeded"), "{report}");
    assert!(!report.contains("gave up"), "{report}");
}

#[test]
fn an_mcp_message_that_is_too_large_or_too_deep_costs_only_itself() {
    let repo = Sandbox::with_project();
    let (mut server, _) = Server::initialized(&repo, "a", "2025-11-25");
    let mut find = |bytes| {
        server.ask("tools/call", json!({"name": "find", "arguments": {"query": padded("dial", bytes)}})).to_string()
    };
    assert!(find(MIB).contains("the query is longer than 256 KiB"));
    assert!(find(16 * MIB).contains("longer than 16 MiB"));
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    assert!(server.ask("tools/call", json!({"arguments": deep})).to_string().contains("recursion limit"));
    assert_eq!(server.ask("no/such/method", json!({}))["error"]["code"], -32601);
    server.send(&format!(r#"{{"jsonrpc": "2.0", "method": "ping", "params": {}}}"#, nested("[", "]", 100_000)));
    assert!(server.call("grep", json!({"pattern": "dial", "budget": 1_000_001})).unwrap_err().contains("at most"));
    assert!(server.call("find", json!({"query": "dial"})).unwrap().contains("src/net.py"));
}

#[test]
fn an_lsp_message_that_is_too_large_or_too_deep_costs_only_itself() {
    let repo = Sandbox::with_project();
    let mut editor = Editor::start(&repo, json!({}));
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    for (query, cause) in [(json!(padded("dial", 16 * MIB)), "larger than 16 MiB"), (deep, "recursion limit")] {
        let reply = editor.call("brainbox/find", json!({"query": query}));
        assert!(reply["error"]["message"].as_str().unwrap().contains(cause), "{reply}");
    }
    editor.send_bytes(format!("{}\r\n", "x".repeat(MIB)).as_bytes());
    assert!(editor.request("brainbox/find", json!({"query": "dial"})).to_string().contains("src/net.py"));
    editor.hang_up();
}

#[test]
fn a_message_may_have_50_000_values_however_many_commas_its_strings_hold() {
    let repo = Sandbox::with_project();
    let (mut server, mut editor) = (Server::initialized(&repo, "a", "2025-11-25").0, Editor::start(&repo, json!({})));
    let text = r#"\",[{"#.repeat(60_000);
    for (extra, is_within) in [(json!([text, vec![0; 49_900]]), true), (json!([text, vec![0; 50_000]]), false)] {
        let arguments = json!({"query": "dial", "extra": extra});
        let read = json!({"tool_name": "Read", "tool_input": {"file_path": "src/net.py"}, "extra": extra});
        repo.hook("codex", &repo.event("hook", "PostToolUse", read));
        let line = json!({"kind": "read", "path": "README.md", "session": "script", "extra": extra});
        let recorded = repo.run_with_input(&["record", "--stdin"], line.to_string()).stderr;
        let over_mcp = server.ask("tools/call", json!({"name": "find", "arguments": arguments})).to_string();
        let over_lsp = editor.call("brainbox/find", arguments).to_string();
        assert_eq!([&over_mcp, &over_lsp].map(|reply| reply.contains("src/net.py")), [is_within; 2]);
        for reply in [over_mcp, over_lsp, recorded, repo.run(&["doctor"]).stdout] {
            assert_eq!(reply.contains("more than 50000 JSON values"), !is_within, "{reply}");
        }
        assert_eq!([repo.story("hook"), repo.story("script")], [["read src/net.py"], ["read README.md"]]);
    }
    let large = json!({"query": "dial", "extra": [padded("", 4 * MIB), vec![0; 10_000]]});
    assert!(editor.call("brainbox/find", large).to_string().contains("more than 10000 JSON values"));
}

#[test]
fn settings_that_are_too_large_or_too_deep_are_named_and_left_alone() {
    let repo = Sandbox::with_project();
    let deep = nested("[", "]", 30_000);
    for (text, cause) in [(padded("", 64 * KIB + 1), "larger than 64 KiB"), (format!("hints = {deep}"), "recurs")] {
        repo.write(".git/brainbox/config.toml", text);
        repo.run(&["config"]).fails_with(cause);
    }
    repo.write(".codex/config.toml", format!("a = {deep}"));
    repo.write(".codex/hooks.json", format!("{{\"a\": {deep}}}"));
    repo.run(&["setup", "codex"]).fails_with("recurs").fails_with("nesting depth");
    write_sparse(&repo, ".codex/hooks.json", 128 * MIB + 1);
    repo.run(&["setup", "codex"]).fails_with("larger than 128 MiB");
}

#[test]
fn a_case_on_an_endless_line_is_refused() {
    let repo = Sandbox::with_project();
    repo.run(&["eval", "--cases", "/dev/zero"]).fails_with("line 1: it is longer than 16 MiB");
}

#[test]
fn an_export_a_list_of_cases_or_a_shared_ref_may_have_512_mib() {
    let repo = Sandbox::with_project();
    write_sparse(&repo, "../huge.jsonl", 512 * MIB + 1);
    repo.run(&["import", "../huge.jsonl"]).fails_with("larger than 512 MiB");
    repo.run(&["eval", "--cases", "../huge.jsonl"]).fails_with("larger than 512 MiB");

    let git = |args: &[&str], input: String| run_with_input(repo.program("git").args(args), input).exits(0).stdout;
    let blob = git(&["hash-object", "-w", "--stdin"], " ".repeat(MIB));
    let tree = git(&["mktree"], (0..513).map(|n| format!("100644 blob {}\t{n}.jsonl\n", blob.trim())).collect());
    let commit = repo.git(&["commit-tree", "-m", "Too much", tree.trim()]);
    repo.git(&["init", "-q", "--bare", "../remote.git"]);
    repo.git(&["push", "-q", "../remote.git", &format!("{}:refs/brainbox/memory", commit.trim())]);
    repo.run(&["sync", "--yes", "../remote.git"]).fails_with("larger than 512 MiB");
}

#[test]
fn a_transcript_or_a_line_of_it_that_is_too_large_costs_only_itself() {
    let repo = Sandbox::with_project();
    let dashed = repo.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let [long, huge] = ["long", "huge"].map(|name| format!("../home/.claude/projects/{dashed}/{name}.jsonl"));
    let prompt = |text: &str| json!({"type": "user", "sessionId": "s", "cwd": repo.root, "timestamp": "2026-03-01T10:00:00Z", "message": {"content": text}});
    let too_long = padded(&prompt("round the levy").to_string(), 64 * MIB + 1);
    repo.write(long, format!("{}\n{too_long}\n{}\n", prompt("sum the basket"), prompt("mail the invoice")));
    write_sparse(&repo, &huge, 2048 * MIB + 1);
    repo.run(&["import", "--from", "claude-code"])
        .fails_with("long.jsonl: skipped line 2: it is longer than 64 MiB")
        .fails_with("huge.jsonl: it is larger than 2 GiB");
    assert_eq!(repo.story("s"), ["prompt sum the basket", "prompt mail the invoice", "end"]);
}

#[test]
fn what_is_past_the_indexed_part_of_a_file_is_left_to_grep() {
    let repo = Sandbox::new();
    repo.write("long.txt", format!("quokka\n{}wombat\n", "-\n".repeat(256 * KIB)));
    repo.write("wide.txt", format!("{}wombat\n", padded("quokka", 2000)));
    repo.write("huge.txt", format!("quokka wombat\n{}", format!("{}\n", "-".repeat(KIB)).repeat(32 * KIB)));
    repo.run(&["index"]).exits(0);
    let found = |word| {
        let mut paths: Vec<String> = repo.find(word).paths().into_iter().map(str::to_owned).collect();
        paths.sort();
        paths
    };
    assert_eq!(
        [found("quokka"), found("wombat burrow"), found("huge")],
        [&["long.txt", "wide.txt"][..], &[], &["huge.txt"]]
    );
    assert_eq!(repo.run(&["grep", "-l", "--sort=path", "wombat"]).lines(), ["huge.txt", "long.txt", "wide.txt"]);
}

#[test]
fn a_folder_that_passes_max_files_is_left_out_and_every_answer_says_so() {
    let repo = Sandbox::with_files("--- src/deep/a.txt\nquokka\n--- .git/brainbox/config.toml\nmax_files = 50");
    (0..60).for_each(|n| repo.write(format!("data/{n}.txt"), "quokka\n"));
    repo.run(&["index"]).exits(0);
    let cause = "files in ./data are left out: the workspace has more than 50 files";
    let answer = repo.find("quokka");
    assert_eq!((answer.paths(), &answer["complete"]), (vec!["src/deep/a.txt"], &json!(false)));
    for note in [&answer["note"], &repo.next(&["src/deep/a.txt"])["note"], &repo.status()["warnings"][0]] {
        assert!(note.as_str().unwrap().contains(cause), "{note}");
    }
    assert_eq!(repo.run(&["grep", "-l", "quokka"]).fails_with(cause).lines(), ["src/deep/a.txt"]);

    repo.write(".brainboxignore", "data\n");
    assert_eq!(repo.find("quokka")["complete"], true);
    (0..60).for_each(|n| repo.write(format!("src/{n}.txt"), "quokka\n"));
    assert_eq!(repo.find("quokka")["complete"], false);
    assert!(repo.status()["files"].as_u64().unwrap() <= 50);
}

#[test]
fn a_folder_too_deep_to_open_is_left_out_and_every_answer_says_so() {
    let repo = Sandbox::with_files(&format!("--- {}a.txt\nquokka", "d/".repeat(300)));
    let mut folder = File::open(&repo.root).unwrap().into();
    for name in std::iter::repeat_n("e".repeat(100), 50) {
        rustix::fs::mkdirat(&folder, &name, Mode::RWXU).unwrap();
        folder = rustix::fs::openat(&folder, &name, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).unwrap();
    }
    repo.run(&["index"]).exits(0);
    let answer = repo.find("quokka");
    assert!(answer.first().ends_with("d/a.txt") && answer["note"].as_str().unwrap().contains("too long"), "{answer:?}");
    assert_eq!(repo.run(&["grep", "-l", "quokka"]).fails_with("too long").lines(), [answer.first()]);
    fs::remove_dir_all(repo.path("e".repeat(100))).unwrap();
    assert_eq!(repo.find("quokka")["complete"], true);
}
