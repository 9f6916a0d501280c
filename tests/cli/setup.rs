//! `setup` and `doctor`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::mcp::Server;
use crate::support::{Output, Sandbox, run_with_input};

const AGENTS: [&str; 6] = ["claude-code", "codex", "gemini-cli", "opencode", "cursor", "copilot-cli"];

/// Runs brainbox with a `PATH` that holds only git and itself, so that the machine's own agents are not found.
pub fn run(repo: &Sandbox, args: &[&str]) -> Output {
    let bin = repo.home.with_file_name("bin");
    if fs::create_dir(&bin).is_ok() {
        let git = run_with_input(repo.program("sh").args(["-c", "command -v git"]), "").stdout;
        symlink(git.trim(), bin.join("git")).unwrap();
        symlink(env!("CARGO_BIN_EXE_brainbox"), bin.join("brainbox")).unwrap();
    }
    run_with_input(repo.command(args).env("PATH", bin), "")
}

fn setup_all(repo: &Sandbox, flags: &[&str]) -> Output {
    run(repo, &[&["setup"], &AGENTS[..], flags].concat())
}

/// Every file in the project and the home directory, and git's own list of ignored files.
fn files(repo: &Sandbox) -> BTreeMap<PathBuf, String> {
    let mut walk = ignore::WalkBuilder::new(&repo.root);
    walk.add(&repo.home)
        .add(repo.path(".git/info"))
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    paths.map(|path| (path.clone(), String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned())).collect()
}

pub fn json_in(repo: &Sandbox, path: impl Into<PathBuf>) -> Value {
    serde_json::from_str(&repo.read(path.into())).unwrap()
}

#[test]
fn every_scope_is_set_up_once_and_undone_without_a_trace() {
    // With --shared there is no picker, and Copilot CLI finds the server that Claude Code has just got.
    for (flags, added) in [(&[][..], 13), (&["--shared"], 11), (&["--user"], 13)] {
        let repo = Sandbox::new();
        let before = files(&repo);
        let planned = setup_all(&repo, &[flags, &["--dry-run"]].concat()).exits(0).stdout;
        assert!(planned.lines().all(|line| line.ends_with("would be added") || line.starts_with(' ')), "{planned}");
        assert_eq!(files(&repo), before);

        assert_eq!(setup_all(&repo, flags).exits(0).stdout.matches(": added").count(), added);
        assert_eq!(repo.git(&["status", "--porcelain"]).is_empty(), flags != ["--shared"]);
        assert_eq!(run(&repo, &["doctor"]).exits(0).stdout.matches("ok  ").count(), added + 1);

        let with_all = [flags, &["--allow-tools", "--instructions"]].concat();
        setup_all(&repo, &with_all).exits(0);
        let after = files(&repo);
        assert!(setup_all(&repo, &with_all).exits(0).stdout.lines().all(|line| line.ends_with(": unchanged")));
        assert_eq!(files(&repo), after);

        run(&repo, &[&["setup", "--remove"], flags].concat()).exits(0);
        assert_eq!(files(&repo), before);
        assert_eq!(fs::read_dir(&repo.root).unwrap().count(), 1);
    }
}

#[test]
fn each_client_gets_its_own_form() {
    let repo = Sandbox::new();
    setup_all(&repo, &[]).exits(0);
    let command = |client: &str| format!("brainbox hook --client {client} 2>/dev/null || true");
    let group =
        |client, timeout| json!([{"hooks": [{"type": "command", "command": command(client), "timeout": timeout}]}]);
    assert_eq!(json_in(&repo, ".claude/settings.local.json")["hooks"]["Stop"], group("claude-code", 3));
    assert_eq!(json_in(&repo, ".codex/hooks.json")["hooks"]["PostToolUse"], group("codex", 3));
    assert_eq!(json_in(&repo, ".gemini/settings.json")["hooks"]["AfterTool"], group("gemini-cli", 3000));
    let cursor = json_in(&repo, ".cursor/hooks.json");
    assert_eq!((&cursor["version"], &cursor["hooks"]["stop"][0]["command"]), (&json!(1), &json!(command("cursor"))));
    let copilot = json!([{"type": "command", "command": command("copilot-cli"), "timeoutSec": 3}]);
    assert_eq!(json_in(&repo, ".github/hooks/brainbox.json")["hooks"]["Stop"], copilot);
    assert_eq!(json_in(&repo, ".github/mcp.json")["mcpServers"]["brainbox"]["args"], json!(["mcp"]));
    let projects = &json_in(&repo, repo.home.join(".claude.json"))["projects"];
    assert_eq!(projects[repo.root.to_str().unwrap()]["mcpServers"]["brainbox"]["args"], json!(["mcp"]));
    assert_eq!(repo.read(".codex/config.toml"), "[mcp_servers.brainbox]\ncommand = \"brainbox\"\nargs = [\"mcp\"]\n");
    assert_eq!(
        json_in(&repo, "opencode.json")["mcp"]["brainbox"],
        json!({"type": "local", "command": ["brainbox", "mcp"]})
    );
    assert!(repo.read(".opencode/plugins/brainbox.ts").contains(r#"["brainbox","hook","--client","opencode"]"#));

    assert!(run(&repo, &["setup", "codex", "--hints", "off"]).exits(0).stdout.contains("hooks.json: updated"));
    assert_eq!(json_in(&repo, ".codex/hooks.json")["hooks"]["Stop"], group("codex --hints off", 3));
}

#[test]
fn all_else_in_a_file_is_kept_however_it_was_saved() {
    let json = "{\n\t// Ours.\n\t\"theme\": \"dark\",\n\t\"hooks\": {\n\t\t\"AfterTool\": [\n\t\t\t/* lint */\n\t\t\t\
                { \"hooks\": [{ \"command\": \"lint brainbox hook\" }] }\n\t\t]\n\t}\n}\n";
    let toml = "# Ours.\nmodel = 'a' # fast\n\n[mcp_servers.other]\ncommand = \"other\"\n\n[tui]\nmouse = false\n";
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let repo = Sandbox::new();
        let saved = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        let dotfile = repo.path("gemini.json");
        repo.write(&dotfile, saved(json));
        fs::set_permissions(&dotfile, fs::Permissions::from_mode(0o600)).unwrap();
        fs::create_dir(repo.path(".gemini")).unwrap();
        symlink(&dotfile, repo.path(".gemini/settings.json")).unwrap();
        repo.write(".codex/config.toml", saved(toml));
        repo.write("opencode.jsonc", saved("{\n  \"model\": \"a\", // fast\n}\n"));
        let before = files(&repo);

        setup_all(&repo, &[]).exits(0);
        let changed = repo.read(&dotfile);
        assert!(changed.find("/* lint */").unwrap() < changed.find("--client gemini-cli").unwrap());
        assert!(repo.read(".codex/config.toml").starts_with(&saved("# Ours.\nmodel = 'a' # fast\n")));
        assert_eq!(fs::metadata(&dotfile).unwrap().permissions().mode() & 0o777, 0o600);
        run(&repo, &["setup", "--remove"]).exits(0);
        assert_eq!(files(&repo), before);
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let repo = Sandbox::new();
    let broken: [(&str, &[u8]); 5] = [
        (".claude/settings.local.json", b"{\"a\": 1 \"b\": 2}"),
        (".codex/config.toml", b"model = "),
        (".codex/hooks.json", b"{\"hooks\": []}"),
        (".cursor/mcp.json", b"\xff\xfe{\0}\0"),
        (".opencode/plugins/brainbox.ts", b"// Mine."),
    ];
    broken.iter().for_each(|(path, bytes)| repo.write(path, bytes));
    let output = setup_all(&repo, &[]).exits(2);
    run(&repo, &["doctor"]).exits(2);
    assert!(repo.path(".gemini/settings.json").exists());
    run(&repo, &["setup", "--remove"]);
    for (path, bytes) in broken {
        assert!(output.stderr.contains(&format!("{path} was left alone: ")), "{}", output.stderr);
        assert_eq!(fs::read(repo.path(path)).unwrap(), bytes);
    }
}

#[test]
fn only_installed_agents_are_set_up() {
    let repo = Sandbox::new();
    assert!(run(&repo, &["setup"]).exits(1).stderr.contains("found no agent"));
    fs::create_dir(repo.home.join(".gemini")).unwrap();
    assert!(run(&repo, &["doctor"]).stdout.contains("-> run `brainbox setup gemini-cli`"));
    run(&repo, &["setup"]).exits(0);
    assert!(repo.path(".gemini/settings.json").exists() && !repo.path(".codex").exists());
}

#[test]
fn the_installed_command_works_off_the_path_and_is_harmless_without_the_program() {
    let repo = Sandbox::with_project();
    let program = repo.home.join("it's here/brainbox");
    fs::create_dir(program.parent().unwrap()).unwrap();
    // A copy made by this process could not be run while another test's child still holds it open.
    run_with_input(repo.program("cp").args(["-p", env!("CARGO_BIN_EXE_brainbox")]).arg(&program), "").exits(0);
    run_with_input(repo.program(&program).args(["setup", "gemini-cli"]), "").exits(0);
    let command = json_in(&repo, ".gemini/settings.json")["hooks"]["BeforeAgent"][0]["hooks"][0]["command"].clone();
    let run_hook = || {
        let mut shell = repo.program("sh");
        shell.args(["-c", command.as_str().unwrap()]).env("BRAINBOX_HOOK_TIMEOUT_MS", "30000");
        run_with_input(&mut shell, repo.event("s", "BeforeAgent", json!({"prompt": "open_websocket"})).to_string())
            .exits(0)
    };
    assert!(run_hook().stdout.contains("src/socket.py"));

    fs::remove_file(&program).unwrap();
    assert_eq!(run_hook().stderr, "");
    assert!(run(&repo, &["doctor"]).exits(2).stdout.contains("cannot find `"));
    run(&repo, &["setup", "gemini-cli"]).exits(0);
    run(&repo, &["doctor"]).exits(0);
}

#[test]
fn doctor_names_a_missing_piece_and_what_codex_still_needs() {
    let repo = Sandbox::new();
    run(&repo, &["setup", "codex", "cursor"]).exits(0);
    repo.write(".codex/hooks.json", repo.read(".codex/hooks.json").replace("\"Stop\"", "\"Other\""));
    fs::remove_file(repo.path(".cursor/mcp.json")).unwrap();
    let report = run(&repo, &["doctor"]).exits(2).stdout;
    for finding in ["there is no hook on Stop", "MCP server is not registered", "not trusted", "/hooks in Codex"] {
        assert!(report.contains(finding), "no {finding:?} in {report}");
    }
}

#[test]
fn the_first_releases_settings_stay_valid_and_codex_needs_no_new_approval() {
    let repo = Sandbox::new();
    let first_release = |client: &str, last: &[&str]| {
        let command = format!("brainbox hook --client {client} 2>/dev/null || true");
        let hook = json!({"type": "command", "command": command, "timeout": 3});
        let events = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStart SubagentStop Stop SessionEnd";
        let mut hooks = json!({});
        events.split(' ').chain(last.iter().copied()).for_each(|event| hooks[event] = json!([{"hooks": [hook]}]));
        hooks["PreToolUse"] = json!([{"matcher": "mcp__brainbox__.*", "hooks": [hook]}]);
        json!({"hooks": hooks})
    };
    run(&repo, &["setup", "claude-code", "codex"]).exits(0);
    assert_eq!(json_in(&repo, ".codex/hooks.json"), first_release("codex", &[]));
    let current = json_in(&repo, ".claude/settings.local.json");

    repo.write(".claude/settings.local.json", first_release("claude-code", &["PostToolUseFailure"]).to_string());
    run(&repo, &["doctor"]).exits(0);
    assert!(
        run(&repo, &["setup", "claude-code"]).exits(0).stdout.contains("hooks in .claude/settings.local.json: updated")
    );
    assert_eq!(json_in(&repo, ".claude/settings.local.json"), current);
}

#[test]
fn the_picker_is_set_unless_the_user_has_one_or_the_team_would_get_it() {
    let (local, own) = (".claude/settings.local.json", r#"{"fileSuggestion": {"type": "command", "command": "fzf"}}"#);
    let repo = Sandbox::new();
    run(&repo, &["setup", "claude-code"]).exits(0);
    run(&repo, &["setup", "claude-code", "--shared"]).exits(0);
    assert_eq!(json_in(&repo, local)["fileSuggestion"], json!({"type": "command", "command": "brainbox pick"}));
    assert_eq!(json_in(&repo, ".claude/settings.json").get("fileSuggestion"), None);

    for file in [local, ".claude/settings.json", "../home/.claude/settings.json"] {
        let repo = Sandbox::new();
        repo.write(file, own);
        assert!(run(&repo, &["setup", "claude-code"]).exits(0).stdout.contains("left out, since you have your own"));
        assert!(!repo.read(local).contains("brainbox pick"));
        run(&repo, &["setup", "--remove"]).exits(0);
        assert_eq!(json_in(&repo, file), serde_json::from_str::<Value>(own).unwrap());
    }
}

#[test]
fn only_the_read_only_tools_are_allowed_and_only_when_asked() {
    let repo = Sandbox::new();
    let (file, own) =
        (".claude/settings.local.json", "{\n  \"permissions\": {\n    \"allow\": [\"Bash(ls)\"]\n  }\n}\n");
    repo.write(file, own);
    run(&repo, &["setup", "claude-code"]).exits(0);
    assert_eq!(json_in(&repo, file)["permissions"]["allow"], json!(["Bash(ls)"]));

    let output = run(&repo, &["setup", "claude-code", "gemini-cli", "--allow-tools"]).exits(0);
    assert!(output.stderr.contains("gemini-cli takes --allow-tools only with --user"));
    run(&repo, &["setup", "claude-code"]).exits(0);
    let mut wanted = vec!["Bash(ls)".to_owned()];
    let (mut server, _) = Server::initialized(&repo, "a", "2025-06-18");
    let tools = server.ask("tools/list", json!({}))["result"]["tools"].clone();
    for prefix in ["mcp__brainbox__", "mcp__plugin_brainbox_brainbox__"] {
        let read_only = tools.as_array().unwrap().iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
        wanted.extend(read_only.map(|tool| format!("{prefix}{}", tool["name"].as_str().unwrap())));
    }
    assert_eq!(json_in(&repo, file)["permissions"]["allow"], json!(wanted));
    run(&repo, &["setup", "--remove"]).exits(0);
    assert_eq!(repo.read(file), own);
}

#[test]
fn instructions_join_the_file_that_the_agent_reads_and_leave_it_as_it_was() {
    for own in ["# Rules\n", "# Rules", "\u{feff}# Rules\r\n\r\n", "Mind `<!-- brainbox:start -->`.\n"] {
        let repo = Sandbox::new();
        repo.write("AGENTS.md", own);
        run(&repo, &["setup", "claude-code", "codex"]).exits(0);
        assert_eq!(repo.read("AGENTS.md"), own);
        run(&repo, &["setup", "claude-code", "codex", "--instructions"]).exits(0);
        let text = repo.read("AGENTS.md");
        assert!(text.starts_with(own) && text.matches("`brainbox uses SYMBOL`").count() == 1, "{text}");
        // A new one would hide AGENTS.md from Claude Code.
        assert!(!repo.path("CLAUDE.md").exists());
        repo.write("CLAUDE.md", "Later.\n");
        run(&repo, &["setup", "claude-code", "--remove"]).exits(0);
        assert_eq!(repo.read("AGENTS.md"), own);
    }
}

#[test]
fn instructions_with_a_lost_mark_or_behind_a_link_are_left_alone() {
    let repo = Sandbox::new();
    repo.write(repo.home.join("rules.md"), "Mine.\n");
    symlink(repo.home.join("rules.md"), repo.path("CLAUDE.md")).unwrap();
    run(&repo, &["setup", "claude-code", "--instructions"]).fails_with("CLAUDE.md was left alone");
    run(&repo, &["setup", "--remove"]).exits(0);

    let text = "<!-- brainbox:start -->\nMine too.\n";
    repo.write("AGENTS.md", text);
    run(&repo, &["setup", "codex", "--instructions"]).fails_with("then one `<!-- brainbox:end -->`");
    run(&repo, &["setup", "codex", "--remove"]).fails_with("AGENTS.md was left alone");
    assert_eq!((repo.read("AGENTS.md").as_str(), repo.read("CLAUDE.md").as_str()), (text, "Mine.\n"));
}

#[test]
fn copilot_cli_shares_the_file_of_servers_with_claude_code() {
    let repo = Sandbox::new();
    let others = "{\n  \"mcpServers\": {\n    \"other\": {}\n  }\n}\n";
    repo.write(".mcp.json", others);
    run(&repo, &["setup", "copilot-cli"]).exits(0);
    assert!(repo.read(".mcp.json").contains("brainbox") && !repo.path(".github/mcp.json").exists());
    assert!(run(&repo, &["doctor"]).exits(0).stdout.contains("the folder is not trusted"));
    repo.write(
        repo.home.join(".copilot/config.json"),
        format!("// Managed.\n{}", json!({"trustedFolders": [repo.root]})),
    );
    assert!(!run(&repo, &["doctor"]).exits(0).stdout.contains("warning"));
    run(&repo, &["setup", "--remove"]).exits(0);
    assert_eq!(repo.read(".mcp.json"), others);

    run(&repo, &["setup", "claude-code", "--shared"]).exits(0);
    let teams = repo.read(".mcp.json");
    for args in [&["setup", "copilot-cli"][..], &["setup", "--remove"]] {
        run(&repo, args).exits(0);
        run(&repo, &["doctor"]).exits(0);
        assert_eq!(repo.read(".mcp.json"), teams);
    }
}
