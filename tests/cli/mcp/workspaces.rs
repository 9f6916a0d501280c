//! Which workspace a call is answered from.

use std::path::Path;

use serde_json::{Value, json};

use super::Server;
use crate::support::Sandbox;

/// A repository whose `here.py` says `name`.
fn repository(name: &str, beside: &Sandbox) -> Sandbox {
    let repo = beside.beside(name);
    mark(&repo, name);
    repo.git(&["init", "-q", "-b", "main"]);
    repo.commit("Start");
    repo
}

fn work_tree(repo: &Sandbox, name: &str) -> Sandbox {
    let tree = repo.work_tree(name);
    mark(&tree, name);
    tree
}

fn mark(tree: &Sandbox, name: &str) {
    tree.write("here.py", format!("def whereabouts():\n    return '{name}'\n"));
}

fn question() -> Value {
    json!({"pattern": "return '"})
}

/// What the `here.py` that the server searches says.
#[track_caller]
fn whereabouts(server: &mut Server) -> String {
    let reply = server.call("grep", question()).unwrap();
    reply.strip_prefix("here.py:2:    return '").and_then(|rest| rest.split('\'').next()).unwrap_or(&reply).to_owned()
}

fn announce(tree: &Sandbox, session: &str, tool: &str, input: &Value) -> String {
    let id = format!("toolu_{}", fastrand::u32(..));
    let fields = json!({"tool_name": format!("mcp__brainbox__{tool}"), "tool_input": input, "tool_use_id": id});
    tree.hook("claude-code", &tree.event(session, "PreToolUse", fields));
    id
}

fn url(folder: &Path) -> String {
    format!("file://{}", folder.display()).replace(' ', "%20")
}

fn offering_roots(sandbox: &Sandbox, args: &[&str], folder: &Path, roots: Option<Vec<String>>) -> Server {
    let mut server = Server::start(sandbox.command(args).current_dir(folder));
    server.roots = roots;
    server.initialize("claude-code", "2025-11-25", json!({"roots": {"listChanged": true}}));
    server
}

#[test]
fn every_tool_follows_the_session_into_a_work_tree_and_back() {
    let repo = repository("main", &Sandbox::without_git());
    let task = work_tree(&repo, "task");
    task.write("sub/only_here.py", "def quokka():\n    whereabouts()\n");
    task.write("sub/test_only_here.py", "import only_here\n");
    task.run(&["index"]).exits(0);
    let mut server = offering_roots(&repo, &["mcp"], &repo.root, Some(vec![url(&repo.root)]));
    assert_eq!(whereabouts(&mut server), "main");
    for (tool, input, expected) in [
        ("find", json!({"query": "quokka"}), "sub/only_here.py:1-2"),
        ("uses", json!({"symbol": "whereabouts"}), "sub/only_here.py"),
        ("grep", json!({"pattern": "quokka", "path": task.path("sub")}), "sub/only_here.py:1:"),
        ("next", json!({"paths": ["sub/only_here.py"]}), "sub/test_only_here.py"),
        ("feedback", json!({"verdict": "good", "path": "sub/only_here.py", "query": "quokka"}), "Noted."),
    ] {
        announce(&task, "s", tool, &input);
        let reply = server.call(tool, input).unwrap();
        assert!(reply.lines().any(|line| line.starts_with(expected)), "{tool}: {reply}");
    }
    // The user refuses the first.
    for (refused, made, expected) in [(&task, &repo, "main"), (&repo, &task, "task")] {
        announce(refused, "s", "grep", &question());
        announce(made, "s", "grep", &question());
        assert_eq!(whereabouts(&mut server), expected);
    }
}

#[test]
fn sessions_that_ask_the_same_at_once_keep_to_their_own_trees() {
    let repo = repository("main", &Sandbox::without_git());
    let task = work_tree(&repo, "task");
    let [mut in_main, mut in_task] = [&repo, &task].map(|tree| Server::discovered(tree, "claude-code").0);
    announce(&repo, "a", "grep", &question());
    announce(&task, "b", "grep", &question());
    assert_eq!([whereabouts(&mut in_main), whereabouts(&mut in_task)], ["main", "task"]);
    assert_eq!(whereabouts(&mut in_main), "main", "a call that is not announced");

    // Subagents share one server.
    let ids = [announce(&task, "b", "grep", &question()), announce(&repo, "a", "grep", &question())];
    for (id, expected) in [("other", "main"), (&ids[0], "task"), (&ids[1], "main")] {
        in_main.meta["claudecode/toolUseId"] = json!(id);
        assert_eq!(whereabouts(&mut in_main), expected);
    }
}

#[test]
fn a_work_tree_may_be_removed_and_made_again() {
    let repo = repository("main", &Sandbox::without_git());
    let task = work_tree(&repo, "task");
    let (mut server, _) = Server::discovered(&task, "claude-code");
    let remove = || repo.git(&["worktree", "remove", "--force", task.root.to_str().unwrap()]);
    let remake = |name| {
        repo.git(&["worktree", "add", "-q", task.root.to_str().unwrap(), "task"]);
        mark(&task, name);
    };
    assert_eq!(whereabouts(&mut server), "task");
    remove();
    remake("second");
    assert_eq!(whereabouts(&mut server), "second");

    remove();
    assert!(server.call("grep", question()).unwrap_err().contains(task.root.to_str().unwrap()));
    announce(&repo, "s", "grep", &question());
    assert_eq!(whereabouts(&mut server), "main");
    remake("third");
    assert_eq!(whereabouts(&mut server), "third");
    assert!(server.call("find", json!({"query": "whereabouts"})).unwrap().contains("'third'"));
}

#[test]
fn the_clients_roots_come_before_the_working_directory_but_not_before_the_flag() {
    let top = Sandbox::without_git();
    let (shop, blog) = (repository("my shop", &top), repository("blog", &top));
    let useless = ["https://example.com/".into(), "file://host/a".into(), url(&top.home), url(&top.path("gone"))];
    for folder in [&top.home, Path::new("/"), &blog.root] {
        let roots = [&useless[..], &[url(&shop.root)]].concat();
        let mut server = offering_roots(&top, &["mcp"], folder, Some(roots));
        assert_eq!(whereabouts(&mut server), "my shop");
        server.roots = Some(vec![blog.root.display().to_string()]);
        assert_eq!(whereabouts(&mut server), "my shop", "they are asked for once");
        server.notify("roots/list_changed", json!({}));
        assert_eq!(whereabouts(&mut server), "blog");
    }
    for roots in [None, Some(useless.to_vec())] {
        assert_eq!(whereabouts(&mut offering_roots(&top, &["mcp"], &blog.root, roots)), "blog");
    }
    let flag = ["mcp", "--root", blog.root.to_str().unwrap()];
    assert_eq!(whereabouts(&mut offering_roots(&top, &flag, &top.home, Some(vec![url(&shop.root)]))), "blog");
}

#[test]
fn an_argument_can_choose_among_the_roots_and_reach_nothing_else() {
    let top = Sandbox::without_git();
    let [shop, blog, private] = ["shop", "blog", "private"].map(|name| repository(name, &top));
    let mut server = offering_roots(&top, &["mcp"], &blog.root, Some(vec![url(&shop.root), url(&blog.root)]));
    let remark = format!("(not searched unless given as `path`: {})", shop.root.display());
    assert_eq!(server.call("grep", question()).unwrap(), format!("here.py:2:    return 'blog'\n{remark}"));
    assert!(server.call("find", json!({"query": "whereabouts", "path": shop.root})).unwrap().contains("'shop'"));

    let elsewhere = &private.root;
    assert!(server.call("find", json!({"query": "whereabouts", "path": elsewhere})).unwrap_err().contains("outside"));
    let pointed = json!({"pattern": "return", "cwd": elsewhere, "root": elsewhere, "workspace": elsewhere});
    assert!(server.call("grep", pointed).unwrap().contains("'blog'"));
    assert!(!private.path(".git/brainbox").exists());
}

#[test]
fn a_client_that_never_initializes_is_asked_for_its_roots_only_when_nothing_else_will_do() {
    let repo = repository("shop", &Sandbox::without_git());
    let [mut inside, mut at_home] = [&repo.root, &repo.home].map(|folder| {
        let mut server = Server::start(repo.command(&["mcp"]).current_dir(folder));
        server.discover("claude-code", json!({"roots": {}}));
        server
    });
    assert_eq!(whereabouts(&mut inside), "shop");

    let mut call = json!({"name": "grep", "arguments": question()});
    let turned_back = at_home.ask("tools/call", call.clone())["result"].take();
    let (name, request) = turned_back["inputRequests"].as_object().unwrap().iter().next().unwrap();
    assert_eq!([&turned_back["resultType"], &request["method"]], ["input_required", "roots/list"]);
    for (folder, expected) in [(&repo.root, "'shop'"), (&repo.home, "too broad")] {
        call["inputResponses"] = json!({name: {"roots": [{"uri": url(folder)}]}});
        let reply = at_home.ask("tools/call", call.clone());
        assert!(reply["result"]["content"][0]["text"].as_str().unwrap().contains(expected), "{reply}");
    }
}

#[test]
fn a_server_that_starts_at_home_with_no_roots_follows_the_hooks() {
    let top = Sandbox::without_git();
    let (shop, blog) = (repository("shop", &top), repository("blog", &top));
    announce(&shop, "earlier", "find", &json!({"query": "anything"}));
    assert!(!top.home.join(".local").exists(), "no server has asked for notes");

    let mut server = Server::start(top.command(&["mcp"]).current_dir(&top.home));
    server.discover("claude-code", json!({}));
    announce(&shop, "a", "grep", &question());
    announce(&blog, "b", "find", &json!({"query": "something else"}));
    assert_eq!(whereabouts(&mut server), "shop");
    assert!(server.call("grep", question()).unwrap_err().contains("too broad"), "a call that is not announced");
}
