//! What confirms an answer, and what only looks as if it did.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Daemon, Sandbox, eventually, run_with_input};

const QUERY: &str = "where the quota is reckoned";
const NET: &str = "src/net.py";
const LEDGER: &str = "src/ledger.py";

/// Ten files that all answer `QUERY`.
fn quotas() -> Sandbox {
    let file = |number| format!("--- src/part{number}.py\ndef step{number}():\n    return 'quota reckoned'\n");
    let repo = Sandbox::with_files(&(0..10).map(file).collect::<String>());
    repo.commit("Start");
    repo.run(&["index"]).exits(0);
    repo
}

fn ask_for_result(repo: &Sandbox, rank: usize) -> String {
    repo.find_with(QUERY, &["-n", "10"]).paths()[rank].to_owned()
}

fn tier(repo: &Sandbox) -> Value {
    repo.find_with(QUERY, &["--no-learn"])["tier"].clone()
}

/// Adds a line to a file, and waits until the daemon has seen that.
fn append(repo: &Sandbox, path: &str, line: &str) {
    repo.write(path, format!("{}{line}\n", repo.read(path)));
    repo.events();
}

fn paths_of(repo: &Sandbox, kind: &str) -> Vec<String> {
    let events = repo.events().into_iter().filter(|event| event["kind"] == kind);
    events.map(|event| event["path"].as_str().unwrap().to_owned()).collect()
}

fn report_command(repo: &Sandbox, session: &str, command: &str) {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": ""}});
    repo.hook("claude-code", &repo.event(session, "PostToolUse", call));
}

#[test]
fn a_program_that_appends_to_its_log_confirms_nothing() {
    let repo = Sandbox::with_project();
    let logs = ["server.log", "worker-output", "metrics.csv"];
    repo.stop();
    logs.iter().for_each(|log| repo.write(log, "where the quota is reckoned\n"));
    repo.run(&["index"]).exits(0);
    let answer = repo.find(QUERY);
    assert!(logs.iter().all(|log| answer.paths().contains(log)), "{answer:?}");
    logs.iter().for_each(|log| append(&repo, log, "GET /health 200"));
    assert_eq!((tier(&repo), paths_of(&repo, "write").len()), (json!("search"), 0));
}

#[test]
fn the_askers_save_confirms_and_a_low_result_needs_two() {
    let repo = quotas();
    let ninth = ask_for_result(&repo, 8);
    append(&repo, &ninth, "# once");
    assert_eq!(tier(&repo), "hybrid");
    ask_for_result(&repo, 0);
    append(&repo, &ninth, "# twice");
    assert_eq!((tier(&repo), ask_for_result(&repo, 0)), (json!("wormhole"), ninth));
}

#[test]
fn an_agent_with_a_task_of_its_own_confirms_only_what_it_has_asked() {
    let repo = quotas();
    let event = |kind: &str, field: &str, value: &str| json!({"session": "a", "kind": kind, field: value});
    repo.record(&[event("prompt", "text", "tidy the licence headers")]);
    let ninth = ask_for_result(&repo, 8);
    // The watcher has told of the save before the agent does.
    append(&repo, &ninth, "# licence");
    repo.record(&[event("edit", "path", &ninth)]);
    assert_eq!(tier(&repo), "search");
    assert_eq!(repo.run(&["stats", "--json"]).json()["ledger"][2]["judged"], 0);

    let first = ask_for_result(&repo, 0);
    repo.record(&[event("search", "text", QUERY), event("edit", "path", &first)]);
    assert_eq!(tier(&repo), "wormhole");
}

#[test]
fn a_save_in_another_work_tree_or_clone_confirms_nothing() {
    let repo = quotas();
    let other = repo.work_tree("other");
    repo.git(&["clone", "-q", "--bare", ".", "../remote.git"]);
    repo.git(&["clone", "-q", "../remote.git", "../clone"]);
    let clone = repo.beside("clone");
    let ninth = ask_for_result(&repo, 8);
    repo.record(&[json!({"kind": "search", "text": QUERY})]);
    for elsewhere in [&other, &clone] {
        elsewhere.run(&["index"]).exits(0);
        append(elsewhere, &ninth, "# elsewhere");
        elsewhere.record(&[json!({"kind": "edit", "path": ninth})]);
    }
    for side in [&clone, &repo] {
        side.run(&["sync", "--yes", "../remote.git"]).exits(0);
    }
    assert_eq!((tier(&repo), paths_of(&repo, "write").len()), (json!("search"), 2));
}

#[test]
fn a_tree_keeps_its_id_when_it_is_moved_and_a_copy_gets_another() {
    let id_in = |repo: &Sandbox| {
        repo.record(&[json!({"kind": "end"})]);
        let id = repo.events().pop().unwrap()["tree"].as_str().unwrap().to_owned();
        repo.stop();
        id.split_once('-').map(|(clone, tree)| (clone.to_owned(), tree.to_owned())).unwrap()
    };
    let repo = quotas();
    let (own, linked) = (id_in(&repo), id_in(&repo.work_tree("linked")));
    assert!(own.0 == linked.0 && own.1 != linked.1);
    let (copy, moved) = (repo.beside("copy"), repo.beside("moved"));
    run_with_input(repo.program("cp").args(["-a", ".", "../copy"]), "").exits(0);
    fs::rename(&repo.root, &moved.root).unwrap();
    assert_eq!(id_in(&moved), own);
    assert_ne!(id_in(&copy).0, own.0);
}

#[test]
fn a_lesson_stays_with_the_name_when_its_file_is_put_aside() {
    for backup in ["src/net.py.bak", "src/net_old.py", "src/net.py~"] {
        let repo = Sandbox::with_project();
        repo.teach("a", "throttle the uplink", &[NET]);
        repo.git(&["mv", NET, backup]);
        assert_eq!(repo.find_with("throttle the uplink", &["--no-learn"]).first(), backup);
        repo.write(NET, "def connect(address):\n    return address\n");
        assert_eq!(repo.find_with("throttle the uplink", &["--no-learn"]).first(), NET);
    }
}

#[test]
fn what_a_hook_gave_up_on_is_told_later() {
    let repo = Sandbox::with_project();
    repo.teach("a", "throttle the uplink", &[NET]);
    let prompt = |text| repo.event("b", "UserPromptSubmit", json!({"prompt": text}));
    let daemon = Daemon::serving(&repo);
    for event in [repo.event("b", "SessionStart", json!({"source": "startup"})), prompt("throttle the uplink")] {
        daemon.signal(Signal::STOP);
        let output = repo.run_with_input(&["hook", "--client", "claude-code"], event.to_string());
        daemon.signal(Signal::CONT);
        assert_eq!(output.exits(0).stdout, "");
        repo.events();
    }
    eventually("the prompt is recorded", || !repo.story("b").is_empty());
    let told = repo.hook("claude-code", &prompt("throttle the uplink.")).to_string();
    assert!(told.contains(NET) && told.contains("\\n\\n"), "a map and a hint: {told}");
    assert_eq!(repo.hook("claude-code", &prompt("throttle the uplink!")), Value::Null);
}

#[test]
fn the_frames_are_part_of_an_error() {
    let repo = Sandbox::with_project();
    let fail = |session: &str, path: &str, line: u32| {
        let frame = |path| format!("  File \"{}\", line {line}, in run\n    rows[0]\n", repo.path(path).display());
        let trace = format!("Traceback (most recent call last):\n{}{}", frame("src/socket.py"), frame(path));
        let error = format!("Exit code 1\n{trace}IndexError: list index out of range");
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "make check"}, "error": error});
        repo.hook("claude-code", &repo.event(session, "PostToolUseFailure", call)).to_string()
    };
    fail("a", NET, 2);
    repo.teach("a", "", &[NET]);
    assert_eq!(fail("b", LEDGER, 2), "null");
    repo.teach("b", "", &[LEDGER]);
    for (session, path) in [("c", NET), ("d", LEDGER)] {
        assert!(fail(session, path, 41).contains(&format!("fixed before in:\\n{path}")));
    }
}

#[test]
fn a_command_that_undoes_edits_is_a_revert_of_those_that_were_not_committed() {
    for command in ["git checkout -- src/net.py", "git restore src", "git checkout .", "git reset --hard"] {
        let repo = Sandbox::with_project();
        let edit = |path| {
            append(&repo, path, "# edited");
            repo.record(&[json!({"session": "a", "kind": "edit", "path": path})]);
        };
        edit(LEDGER);
        repo.commit("Keep this");
        edit(NET);
        repo.git(&command.split(' ').skip(1).collect::<Vec<_>>());
        report_command(&repo, "a", "git checkout main");
        report_command(&repo, "a", command);
        assert_eq!(repo.story("a"), ["edit src/ledger.py", "edit src/net.py", "revert src/net.py"], "{command}");
    }
}

#[test]
fn a_command_that_leaves_staged_and_untracked_edits_alone_reverts_only_the_others() {
    let both = "git checkout -- src/ledger.py src/net.py";
    for command in ["git checkout .", "git restore .", both, "git reset --hard"] {
        let repo = Sandbox::with_project();
        repo.write("src/new.py", "");
        for path in [LEDGER, NET, "src/new.py"] {
            append(&repo, path, "# edited");
            repo.record(&[json!({"session": "a", "kind": "edit", "path": path})]);
        }
        repo.git(&["add", LEDGER]);
        repo.git(&command.split(' ').skip(1).collect::<Vec<_>>());
        report_command(&repo, "a", command);
        let mut reverted = paths_of(&repo, "revert");
        reverted.sort();
        reverted.dedup();
        assert_eq!(reverted, if command.contains("--hard") { vec![LEDGER, NET] } else { vec![NET] }, "{command}");
    }
}

#[test]
fn a_save_that_is_undone_teaches_nothing_and_is_no_hit() {
    let repo = quotas();
    let hits = || repo.run(&["stats", "--json"]).json()["ledger"][2]["first"].clone();
    let first = ask_for_result(&repo, 0);
    let before = repo.read(&first);
    append(&repo, &first, "# a try");
    assert_eq!((tier(&repo), hits()), (json!("wormhole"), json!(1)));
    repo.write(&first, before);
    assert_eq!((tier(&repo), hits()), (json!("search"), json!(0)));
    append(&repo, &first, "# another");
    repo.git(&["checkout", "--", &first]);
    assert_eq!([paths_of(&repo, "write").len(), paths_of(&repo, "revert").len()], [2, 2]);
}

#[test]
fn a_stash_a_switch_of_branch_and_a_step_back_are_no_reverts() {
    let repo = Sandbox::with_project();
    append(&repo, NET, "# the work");
    let work = repo.read(NET);
    append(&repo, NET, "print('debugging')");
    repo.write(NET, work);
    let commands: [&[&str]; 5] =
        [&["stash"], &["stash", "pop"], &["switch", "-c", "topic"], &["commit", "-am", "Work"], &["switch", "main"]];
    for command in commands {
        repo.events();
        repo.git(command);
    }
    assert_eq!(paths_of(&repo, "revert"), [""; 0]);
}

#[test]
fn a_verdict_may_name_lines_unless_a_file_has_that_name() {
    let repo = Sandbox::with_project();
    repo.write("notes:7", "odd\n");
    for place in ["src/ledger.py:2-3", "notes:7"] {
        repo.run(&["feedback", "good", place, "--query", "scale the sum"]).exits(0);
    }
    repo.run(&["feedback", "good", "src/ledger.py:3-2"]).fails_with("not a range");
    let verdicts = repo.events().into_iter().filter(|event| event["kind"] == "feedback");
    let places: Vec<Value> = verdicts.map(|event| json!([event["path"], event["line"], event["symbol"]])).collect();
    assert_eq!(places, [json!([LEDGER, 2, "total"]), json!(["notes:7", null, null])]);
}
