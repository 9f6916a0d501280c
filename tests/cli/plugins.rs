//! The plugins and their marketplaces, which are made from what `setup --shared` writes on Windows: that runs
//! on every system.

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use crate::setup::{json_in, run};
use crate::support::Sandbox;

const ABOUT: &str = "Finds the code for a task, and learns from your work. Needs the brainbox program on the PATH";

/// Each file of the repository that is made here, with its content.
fn generated() -> Vec<(&'static str, Value)> {
    let repo = Sandbox::new().imitating("windows");
    repo.run(&["setup", "--shared", "claude-code", "codex", "gemini-cli"]).exits(0);
    let hooks = |file: &str| json!({"hooks": json_in(&repo, file)["hooks"]});
    let manifest = |more: Value| {
        let mut manifest = json!({"name": "brainbox", "version": env!("CARGO_PKG_VERSION"), "description": ABOUT});
        manifest.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        manifest
    };
    let codex: toml_edit::DocumentMut = repo.read(".codex/config.toml").parse().unwrap();
    let server = &codex["mcp_servers"]["brainbox"];
    let args: Vec<_> = server["args"].as_array().unwrap().iter().map(toml_edit::Value::as_str).collect();
    let codex_servers = json!({"mcpServers": {"brainbox": {"command": server["command"].as_str(), "args": args}}});
    let gemini_servers = json!({"mcpServers": json_in(&repo, ".gemini/settings.json")["mcpServers"]});
    let owner = json!({"name": "brainbox"});

    let for_claude_code = json!({"name": "brainbox", "source": "./plugins/claude-code", "description": ABOUT});
    let for_codex = json!({"name": "brainbox", "source": {"source": "local", "path": "./plugins/codex"}});
    vec![
        (
            ".claude-plugin/marketplace.json",
            json!({"name": "brainbox", "description": ABOUT, "owner": owner, "plugins": [for_claude_code]}),
        ),
        ("plugins/claude-code/.claude-plugin/plugin.json", manifest(json!({"author": owner}))),
        ("plugins/claude-code/.mcp.json", json_in(&repo, ".mcp.json")),
        ("plugins/claude-code/hooks/hooks.json", hooks(".claude/settings.json")),
        (".agents/plugins/marketplace.json", json!({"name": "brainbox", "plugins": [for_codex]})),
        (
            "plugins/codex/.codex-plugin/plugin.json",
            manifest(json!({"mcpServers": "./.mcp.json", "hooks": "./hooks/hooks.json"})),
        ),
        ("plugins/codex/.mcp.json", codex_servers),
        ("plugins/codex/hooks/hooks.json", hooks(".codex/hooks.json")),
        ("plugins/gemini-cli/gemini-extension.json", manifest(gemini_servers)),
        ("plugins/gemini-cli/hooks/hooks.json", hooks(".gemini/settings.json")),
    ]
}

#[test]
fn the_plugins_are_what_setup_writes() {
    let mut stale = Vec::new();
    for (name, content) in generated() {
        let (path, text) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(name), format!("{content:#}\n"));
        if env::var_os("BRAINBOX_TEST_WRITE_PLUGINS").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, &text).unwrap();
        }
        if fs::read_to_string(&path).ok() != Some(text) {
            stale.push(name);
        }
    }
    let remedy = "BRAINBOX_TEST_WRITE_PLUGINS=1 cargo test --test cli plugins";
    assert!(stale.is_empty(), "{stale:?} are out of date. To write them again, run: {remedy}");
}

#[test]
fn calls_under_a_plugins_tool_names_are_heard_and_learned_from() {
    let repo = Sandbox::with_project();
    repo.run(&["setup", "claude-code"]).exits(0);
    let matcher = &json_in(&repo, ".claude/settings.local.json")["hooks"]["PreToolUse"][0]["matcher"];
    let matcher = regex::Regex::new(matcher.as_str().unwrap()).unwrap();
    for (session, tool) in [("a", "mcp__brainbox__find"), ("b", "mcp__plugin_brainbox_brainbox__find")] {
        assert!(matcher.is_match(tool));
        let call = json!({"tool_name": tool, "tool_input": {"query": "total of the entries"}});
        repo.hook("claude-code", &repo.event(session, "PostToolUse", call));
        assert_eq!(repo.story(session), ["search total of the entries"]);
    }
    assert!(!matcher.is_match("mcp__other__find"));
}

#[test]
fn doctor_knows_the_plugins() {
    let repo = Sandbox::new();
    let home = |path: &str| repo.home.join(path);
    repo.write(home(".claude/settings.json"), r#"{"enabledPlugins": {"brainbox@brainbox": true}}"#);
    let codex = "[plugins.\"brainbox@brainbox\"]\nenabled = true\n";
    repo.write(home(".codex/config.toml"), codex);
    repo.write(home(".gemini/extensions/brainbox/gemini-extension.json"), "{}");
    let report = run(&repo, &["doctor"]).exits(0).stdout;
    assert_eq!(report.matches("plugin in ~/.").count(), 3, "{report}");
    assert!(report.contains("/hooks in Codex") && !report.contains("brainbox setup"), "{report}");

    let approval = "[hooks.state.\"brainbox@brainbox:hooks/hooks.json:stop:0:0\"]\ntrusted_hash = \"a\"\n";
    repo.write(home(".codex/config.toml"), format!("{codex}{approval}"));
    assert!(!run(&repo, &["doctor"]).exits(0).stdout.contains("warning"));

    fs::remove_file(repo.home.with_file_name("bin").join("brainbox")).unwrap();
    assert_eq!(run(&repo, &["doctor"]).exits(2).stdout.matches("cannot find `brainbox`").count(), 3);

    repo.write(".claude/settings.local.json", r#"{"enabledPlugins": {"brainbox@brainbox": false}}"#);
    repo.write(home(".codex/config.toml"), codex.replace("true", "false"));
    let rules = json!({"brainbox": {"overrides": ["/*", format!("!{}/*", repo.root.display()), "/elsewhere/*"]}});
    repo.write(home(".gemini/extensions/extension-enablement.json"), rules.to_string());
    let report = run(&repo, &["doctor"]).exits(0).stdout;
    assert_eq!([": disabled", "not connected"].map(|text| report.matches(text).count()), [3, 3], "{report}");
}
