//! Nothing that a repository or an import says can steer the terminal on which any command prints.

use serde_json::json;

use crate::mcp::Server;
use crate::support::{Sandbox, run_on_terminal};

/// A title, a control of eight bits, a deletion, a bell, and an override and a mark of direction.
const STEERING: &str = "\x1b]0;x\x07\u{9b}2J\x7f\u{202e}\u{200f}";

/// `@` stands for the hostile text, and `FILE` for a file with it in its name.
const COMMANDS: &str = "index, find quokka, find --json quokka, find -l quokka, \
    find --code quokka, find --code --json quokka, find --spans quokka, find --explain marsupial tally, \
    find --json --explain marsupial tally, find -g [@ quokka, find -t @ quokka, find --@, find -n @ quokka, @, \
    uses quokka, uses --json quokka, uses -n 1 quokka, uses --json quokk, uses @, uses -g [@ quokka, \
    grep quokka, grep -l quokka, grep -c quokka, grep -0 -l quokka, grep --json quokka, grep --vimgrep quokka, \
    grep -o -U (?s).+, grep (@, grep --@, grep quokka missing@, next FILE, next --json --explain FILE, next missing@, \
    map, map --session s\u{202e}, inspect, inspect --json, inspect FILE, inspect --json FILE, inspect marsupial tally, \
    inspect --json marsupial tally, stats, stats --json, graph --json, graph --format dot, graph -o /dev/stdout, \
    export, status, status --json, config, doctor, sleep, eval --misses, eval --json, eval --cases FILE, \
    feedback good FILE, feedback bad missing@, pin FILE, unpin FILE, record read ../@, import FILE, \
    import --from codex, setup codex gemini-cli, doctor, setup --remove, sync --dry-run, sync, sync --yes, \
    train collect missing@/a, train fit find FILE --folds 2, daemon, forget FILE, stop, status";

fn assert_plain(what: &str, shown: &str) {
    let steers = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202e}' | '\u{200f}');
    assert!(!shown.contains(steers), "{what:?} showed {shown:?}");
}

/// With the hostile text in every name and every text. Returns it and its main file.
fn hostile_repository(beside: &Sandbox) -> (Sandbox, String) {
    let repo = beside.beside(&format!("repo{STEERING}"));
    let (file, partner) = (format!("src{STEERING}/a{STEERING}.md"), format!("b{STEERING}.py"));
    std::fs::create_dir(&repo.root).unwrap();
    repo.git(&["init", "-q", "-b", "main\u{9b}2J\u{202e}"]);
    repo.git(&["remote", "add", "origin", &format!("../missing{STEERING}")]);
    for round in 0..3 {
        repo.write(&file, format!("# quokka{STEERING}\nquokka {STEERING}\r{round}\n"));
        repo.write(&partner, format!("def quokka\u{202e}():\n    return '{STEERING}{round}'\n"));
        repo.commit(&format!("Count every {STEERING} marsupial in the tally"));
    }
    repo.write(".codex/config.toml", format!("model = {STEERING}"));
    repo.write(".gemini/settings.json", json!({"mcpServers": {"brainbox": {"command": STEERING}}}).to_string());
    repo.write(".git/brainbox/config.toml", format!("exclude_agents = [{}]", json!(STEERING.replace('\x7f', ""))));
    repo.write(".git/brainbox/hook-problems.log", format!("{} {STEERING}\n", jiff::Timestamp::now()));

    let cue = format!("marsupial tally {STEERING}");
    let events = [
        json!({"kind": "prompt", "text": cue, "terms": {"marsupi": 40, "talli": 40, STEERING: 1}}),
        json!({"kind": "read", "path": partner}),
        json!({"kind": "edit", "path": file, "line": 1, "end_line": 2, "symbol": STEERING}),
        json!({"kind": "error", "text": cue, "terms": {"marsupi": 40}}),
        json!({"kind": "rename", "from": STEERING, "to": file}),
    ];
    let lines = (1..).zip(events).map(|(number, mut event)| {
        (event["id"], event["time"]) = (json!(format!("019{number:029x}")), json!(jiff::Timestamp::now().to_string()));
        (event["session"], event["agent"]) = (json!("s\u{202e}"), json!("a\u{202e}"));
        format!("{event}\n")
    });
    let export = format!("{{\"format\":\"brainbox\",\"version\":1}}\n{}", lines.collect::<String>());
    repo.run_with_input(&["import", "-"], export).exits(0);
    (repo, file)
}

#[test]
fn every_command_spells_out_what_would_steer_a_terminal() {
    let first = Sandbox::without_git();
    let (repo, file) = hostile_repository(&first);
    let mut quoting = 0;
    for line in COMMANDS.split(", ") {
        let words: Vec<String> =
            line.split(' ').map(|word| word.replace('@', STEERING).replace("FILE", &file)).collect();
        let mut command = repo.command(&[]);
        // Without colour, every control on the screen is someone else's. The progress bars have no text but ours.
        command.args(&words).env("NO_COLOR", "1");
        let shown = run_on_terminal(command).replace("\x1b[2K", "");
        let has_bar = ["index", "eval", "train"].contains(&words[0].as_str());
        assert_plain(line, &if has_bar { shown.replace('\r', "") } else { shown.clone() });
        quoting += usize::from(shown.contains("202e"));
    }
    assert!(quoting >= 50, "only {quoting} commands came to show the text");

    let names = crate::surface::commands(&repo).into_iter().map(|(name, _)| name);
    let is_run = |name: &str| COMMANDS.split(", ").any(|line| line.split(' ').next() == Some(name));
    let mut others: Vec<String> = names.filter(|name| !is_run(name)).collect();
    others.sort_unstable();
    assert_eq!(others, ["completions", "hook", "lsp", "man", "mcp", "pick"], "a new command belongs in the list");
}

#[test]
fn colours_links_hints_and_tools_carry_none_of_it_either() {
    let first = Sandbox::without_git();
    let (repo, _) = hostile_repository(&first);
    let own_codes = regex::Regex::new(r"\x1b\[[0-9;]*m|\x1b\]8;;[-\w%/:.]*\x1b\\").unwrap();
    for command in ["find", "grep"] {
        let shown = run_on_terminal(repo.command(&[command, "quokka"]));
        assert!(own_codes.is_match(&shown) && shown.contains("202e"));
        assert_plain(command, &own_codes.replace_all(&shown, ""));
    }
    let (mut server, _) = Server::initialized(&repo, "a", "2025-11-25");
    let hint = repo.hook("codex", &repo.event("t", "SessionStart", json!({})));
    for text in [
        server.call("find", json!({"query": "quokka"})).unwrap(),
        server.call("find", json!({"query": "who uses quokka"})).unwrap(),
        server.call("grep", json!({"pattern": "quokka"})).unwrap(),
        server.call("next", json!({"paths": [".."]})).unwrap_err(),
        hint["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned(),
    ] {
        assert!(text.contains("202e"), "{text}");
        assert_plain("an agent's screen", &text);
    }
}
