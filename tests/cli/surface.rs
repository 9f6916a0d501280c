//! What `docs/compatibility.md` promises, read from the real binary and held to `fixtures/surface.txt`.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use crate::lsp::editor::{Editor, uri};
use crate::mcp::Server;
use crate::support::Sandbox;

const PROMISED: &str = include_str!("../../fixtures/surface.txt");
/// Objects whose keys are data, and the one whose contents are not promised.
const OPAQUE: [&str; 3] = ["events", "agents", "explain"];

/// Compares `found` with the fixture's lines that start with `area`.
#[track_caller]
fn check(area: &str, mut found: BTreeSet<String>) {
    let promised: BTreeSet<String> =
        PROMISED.lines().filter_map(|line| Some(line.strip_prefix(area)?.strip_prefix(' ')?.to_owned())).collect();
    // A null stands for a value of the promised type, so that no change of ranking can fail this.
    for null in found.extract_if(.., |line| line.ends_with(": null")).collect::<Vec<_>>() {
        let field = null.trim_end_matches("null");
        found.insert(promised.iter().find(|line| line.starts_with(field)).cloned().unwrap_or(null));
    }
    let lacking = |of: &BTreeSet<String>, other| of.difference(other).map(|line| format!("{area} {line}\n")).collect();
    let (gone, new): (String, String) = (lacking(&promised, &found), lacking(&found, &promised));
    assert!(gone.is_empty(), "users depend on these, so they have to stay:\n{gone}");
    assert!(new.is_empty(), "if these are to be kept for good, add them to fixtures/surface.txt:\n{new}");
}

/// Adds a line such as `results[].line: number` for each value in `value`, which is called `name`.
fn add_fields(found: &mut BTreeSet<String>, name: &str, value: &Value) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_fields(found, &format!("{name}[]"), item));
            "array"
        }
        Value::Object(_) if OPAQUE.iter().any(|last| name.ends_with(last)) => "object",
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, field)| add_fields(found, &format!("{name}.{key}"), field));
        }
    };
    found.insert(format!("{name}: {kind}"));
}

/// Each command in the overview, with its description there.
pub fn commands(repo: &Sandbox) -> Vec<(String, String)> {
    let overview = repo.run(&["--help"]).exits(0).stdout;
    let entry = Regex::new(r"(?m)^  ([a-z]+)  +(.+)$").unwrap();
    entry.captures_iter(&overview).map(|entry| (entry[1].to_owned(), entry[2].to_owned())).collect()
}

/// A repository with a history, a lesson and a move, so that no field of a reply is empty.
fn taught() -> Sandbox {
    let repo = Sandbox::with_project();
    for round in 1..=2 {
        for file in ["src/net.py", "src/ledger.py"] {
            repo.write(file, format!("{}# {round}\n", repo.read(file)));
        }
        repo.commit("Retry the dial of a ledger entry");
    }
    let events = [
        json!({"kind": "rename", "from": "src/old.py", "to": "src/net.py"}),
        json!({"kind": "prompt", "text": "reach the server"}),
        json!({"kind": "read", "path": "src/socket.py"}),
        json!({"kind": "edit", "path": "src/net.py", "line": 2}),
        json!({"kind": "end"}),
    ];
    repo.record(&[json!({"kind": "read", "path": "src/old.py"})]);
    repo.record(&events.map(|mut event| {
        (event["session"], event["agent"]) = ("s1".into(), "codex".into());
        event
    }));
    repo
}

#[test]
fn every_command_flag_and_choice_of_values_stays() {
    let (repo, mut found) = (Sandbox::new(), BTreeSet::new());
    let flag = Regex::new(r"(?m)^ {2}(?:(-\w), | {4})(--[\w-]+)( <)?").unwrap();
    let choices = Regex::new(r"\[possible\s+values:([^\]]+)\]").unwrap();
    for (command, _) in commands(&repo) {
        let help = repo.run(&[&command, "-h"]).exits(0).stdout;
        for flag in flag.captures_iter(&help) {
            let value = if flag.get(3).is_some() { " VALUE" } else { "" };
            let names = [flag.get(1), flag.get(2)].into_iter().flatten().map(|name| name.as_str());
            found
                .extend(names.filter(|name| !["-h", "--help"].contains(name)).map(|n| format!("{command} {n}{value}")));
        }
        for list in choices.captures_iter(&help) {
            found.extend(list[1].split(',').map(|choice| format!("{command} takes {}", choice.trim())));
        }
    }
    check("cli", found);
}

#[test]
fn a_commands_help_opens_as_the_overview_describes_it() {
    let repo = Sandbox::new();
    let commands = commands(&repo);
    assert!(commands.iter().any(|(command, _)| command == "import"), "{commands:?}");
    for (command, about) in commands {
        assert_eq!(repo.run(&[&command, "--help"]).exits(0).lines()[0], about);
    }
}

#[test]
fn every_field_of_json_output_stays() {
    let (repo, mut found) = (taught(), BTreeSet::new());
    repo.write(repo.state_dir().join("config.toml"), "no_such_key = 1");
    repo.find_with("dial", &["--session", "s2"]);
    repo.record(&[json!({"session": "s2", "kind": "read", "path": "src/net.py"})]);
    let runs = [
        &["find", "--explain", "--budget", "1", "dial"][..],
        &["find", "--code", "dial"],
        &["find", "retry the dial of a ledger entry"],
        &["next", "--explain", "--budget", "1", "--session", "s1"],
        &["uses", "dial"],
        &["inspect", "src/net.py"],
        &["inspect", "reach the server"],
        &["stats"],
        &["graph"],
        &["sleep"],
        &["status"],
        &["eval"],
        &["eval", "--log"],
    ];
    for args in runs {
        add_fields(&mut found, args[0], &repo.run(&[args, &["--json"]].concat()).exits(0).json());
    }
    check("json", found);
}

#[test]
fn every_key_of_the_configuration_stays() {
    let printed = Sandbox::new().run(&["config"]).exits(0).stdout;
    check("config", printed.lines().filter_map(|line| Some(line.split_once(" = ")?.0.to_owned())).collect());
}

#[test]
fn every_mcp_tool_and_argument_stays() {
    let repo = Sandbox::new();
    let (mut server, _) = Server::initialized(&repo, "a", "2025-06-18");
    let mut found = BTreeSet::new();
    for tool in server.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        for (argument, about) in schema["properties"].as_object().unwrap() {
            let is_required = schema["required"].as_array().unwrap().contains(&json!(argument));
            let need = if is_required { "" } else { "?" };
            found.insert(format!("{name}.{argument}{need}: {}", about["type"].as_str().unwrap()));
        }
    }
    check("mcp", found);
}

#[test]
fn every_lsp_method_parameter_and_field_stays() {
    let (repo, mut found) = (taught(), BTreeSet::new());
    let options = json!({"workspaceSymbols": true, "codeLens": true, "hints": true, "pauseSeconds": 600});
    // An option that the server does not know would fail the start.
    add_fields(&mut found, "initializationOptions", &options);
    let (mut editor, file) = (Editor::start(&repo, options), uri(repo.path("src/net.py")));
    assert_eq!(editor.capabilities["executeCommandProvider"]["commands"], json!(["brainbox.open"]));
    let requests = [
        ("brainbox/find", json!({"query": "dial", "limit": 2, "typing": false})),
        ("brainbox/next", json!({"uri": file, "limit": 2})),
        ("brainbox/feedback", json!({"uri": file, "verdict": "good", "query": "dial"})),
    ];
    for (method, params) in requests {
        let result = editor.request(method, params.clone());
        assert_eq!(result["results"].is_array(), method != "brainbox/feedback", "{result}");
        // `next` has the same shape, but leaves out more.
        if method == "brainbox/find" {
            add_fields(&mut found, "brainbox/find result", &result);
        }
        // A parameter is known if a wrong value for it is refused.
        for (name, value) in params.as_object().unwrap() {
            let mut wrong = params.clone();
            wrong[name] = json!([]);
            if editor.call(method, wrong).get("error").is_some() {
                add_fields(&mut found, &format!("{method} params.{name}"), value);
            }
        }
    }

    editor.notify("brainbox/didFocus", json!({"uri": file}));
    editor.receive(|message| message["method"] == "brainbox/hints" && message["params"]["results"].is_array());
    editor.notify("brainbox/didChoose", json!({"query": "ring up", "uri": file, "line": 1, "endLine": 2}));
    editor.hang_up();
    let choice = repo.events().into_iter().find(|event| event["kind"] == "choice").unwrap();
    assert_eq!(json!([choice["text"], choice["line"], choice["end_line"]]), json!(["ring up", 1, 2]));
    check("lsp", found);
}
