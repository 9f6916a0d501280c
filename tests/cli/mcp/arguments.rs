//! Arguments, paths and globs, as models write them.

use serde_json::{Value, json};

use super::Server;
use crate::support::Sandbox;

const FILES: [&str; 8] = [
    "app/[user-id]/page.tsx",
    "my docs/a, b.md",
    "packages/api/src/main.ts",
    "packages/web/src/app.ts",
    "packages/web/src/ui/view.tsx",
    "src/billing/tax.py",
    "src/billing/tests/check.py",
    "src/top.ts",
];

/// Each file holds the word `quokka`.
fn monorepo() -> Sandbox {
    let repo = Sandbox::with_files("--- .gitignore\nvendor/\n--- vendor/lib.js\nquokka()");
    FILES.iter().for_each(|path| repo.write(path, "quokka()\n"));
    repo.commit("Start");
    repo.run(&["index"]).exits(0);
    repo
}

/// The names, without their folders, of the files that a tool's reply has.
fn names_in(server: &mut Server, tool: &str, narrowing: &Value) -> String {
    let mut arguments = json!({"query": "quokka", "budget": 9000});
    arguments.as_object_mut().unwrap().extend(narrowing.as_object().unwrap().clone());
    let reply = server.call(tool, arguments).unwrap();
    let names = FILES.iter().map(|path| path.rsplit_once('/').unwrap().1);
    names.filter(|name| reply.contains(name)).collect::<Vec<_>>().join(" ")
}

#[test]
fn arguments_are_taken_as_they_were_meant() {
    let repo = Sandbox::with_project();
    let (mut server, _) = Server::initialized(&repo, "gemini-cli-mcp-client", "2025-11-25");
    let mut call = |tool, arguments| server.call(tool, arguments).unwrap();
    for limit in [json!(1), json!(1.0), json!("1"), json!(" 1.0 ")] {
        let found = call("find", json!({"query": "retries", "limit": limit, "wait_for_previous": true}));
        assert_eq!(found.lines().filter(|line| line.starts_with("src/")).count(), 1, "{found}");
    }
    let unmeant = json!({"query": ["dial"], "limit": null, "budget": "", "glob": [], "path": "null", "why": {}});
    assert!(call("find", unmeant).starts_with("src/net.py"));
    assert!(call("find", json!(r#"{"pattern": "dial"}"#)).starts_with("src/net.py"));
    assert_eq!(call("grep", json!({"pattern": 3, "files_only": "True", "literal": 0})), "src/socket.py");
    assert_eq!(call("grep", json!({"query": "SCALE =", "-i": true, "-C": "1"})).lines().count(), 3);

    let both = ["src/socket.py", "src/ledger.py"];
    for paths in [json!(both[0]), json!("src/socket.py:3"), json!(both.join(", ")), json!(json!(both).to_string())] {
        let next = call("next", json!({"paths": paths}));
        assert!(next.contains("src/net.py") && !next.starts_with("src/socket.py"), "{next}");
    }
    assert_eq!(call("next", Value::Null), call("next", json!({})));
    assert_eq!(call("feedback", json!({"verdict": "Good", "path": ["src/net.py"], "query": "dial"})), "Noted.");
}

#[test]
fn an_argument_that_cannot_be_understood_is_named() {
    let repo = Sandbox::with_project();
    let (mut server, _) = Server::discovered(&repo, "a");
    for (tool, name, value, cause) in [
        ("find", "limit", json!("many"), r#" must be a whole number, not "many""#),
        ("find", "limit", json!(2.5), " must be a whole number, not 2.5"),
        ("find", "limit", json!(0), " must be at least 1, not 0"),
        ("find", "budget", json!("NaN"), " must be a whole number"),
        ("find", "query", json!({"a": "b".repeat(9000)}), " must be one string"),
        ("find", "path", json!("src/typo"), ": cannot search src/typo"),
        ("find", "path", json!(repo.home), ": /"),
        ("find", "path", json!(vec!["src"; 65]), " names more than 64"),
        ("uses", "glob", json!([["a"]]), " must be a string or a list"),
        ("grep", "glob", json!("*.{py"), ": error parsing glob '*.{py'"),
        ("grep", "glob", json!("a,".repeat(65)), " has more than 64"),
        ("grep", "literal", json!("perhaps"), " must be true or false"),
        ("grep", "-C", json!(-1), " must be at least 0"),
        ("next", "paths", json!("src"), ": src is not a file"),
        ("feedback", "verdict", json!("fine"), " must be good or bad"),
    ] {
        let mut arguments = json!({"query": "dial"});
        arguments[name] = value;
        let message = server.call(tool, arguments).unwrap_err();
        assert!(message.starts_with(&format!("`{name}`{cause}")) && message.len() < 200, "{message}");
    }
}

#[test]
fn paths_and_globs_leave_every_tool_the_files_that_were_meant() {
    let repo = monorepo();
    let (mut server, _) = Server::discovered(&repo, "a");
    for (narrowing, expected) in [
        (json!({"path": "packages/web", "glob": "src/*.ts"}), "app.ts"),
        (json!({"path": "packages/web", "glob": "packages/*/src/*.ts"}), "app.ts"),
        (json!({"path": "src/billing", "glob": "src/**/tax.py"}), "tax.py"),
        (json!({"path": repo.path("packages/web"), "glob": "*.tsx"}), "view.tsx"),
        (json!({"path": "./src/billing/", "glob": "!tests"}), "tax.py"),
        (json!({"path": "packages"}), "main.ts app.ts view.tsx"),
        (json!({"path": ["src/top.ts", "app/[user-id]"]}), "page.tsx top.ts"),
        (json!({"path": "my docs/a, b.md"}), "a, b.md"),
        (json!({"path": "src/**/*.py"}), "tax.py check.py"),
        (json!({"path": ".", "glob": "src/*"}), "top.ts"),
        (json!({"glob": "*.ts,*.tsx"}), "page.tsx main.ts app.ts view.tsx top.ts"),
        (json!({"glob": "!tests/ *.py *.md"}), "a, b.md tax.py"),
        (json!({"glob": ["*.{md, tsx}", "!packages/web"]}), "page.tsx a, b.md"),
        (json!({"glob": "{src/billing,app}/*.py"}), "tax.py"),
        (json!({"glob": "src/billing"}), "tax.py check.py"),
        (json!({"glob": "billing/"}), "tax.py check.py"),
        (json!({"glob": "./src/**"}), "tax.py check.py top.ts"),
        (json!({"glob": repo.path("src/*.ts")}), "top.ts"),
        (json!({"glob": "app/[user-id]/*"}), "page.tsx"),
        (json!({"glob": "my docs/*.m[dx]"}), "a, b.md"),
        (json!({"path": "/packages/web", "glob": "**/*.(tsx|md)"}), "view.tsx"),
        (json!({"glob": ".py"}), "tax.py check.py"),
    ] {
        for tool in ["grep", "find", "uses"] {
            assert_eq!(names_in(&mut server, tool, &narrowing), expected, "{tool} {narrowing}");
        }
    }
}

#[test]
fn in_a_subfolder_they_may_start_there_or_at_the_root() {
    let repo = monorepo();
    let mut server = Server::start(repo.command(&["mcp"]).current_dir(repo.path("packages/web")));
    server.discover("a", json!({}));
    for (narrowing, expected) in [
        (json!({"glob": "src/ui"}), "view.tsx"),
        (json!({"glob": "packages/web/**/*.ts"}), "app.ts"),
        (json!({"path": "../api", "glob": "src/*.ts"}), "main.ts"),
        (json!({"path": "src/billing", "glob": "tax.*"}), "tax.py"),
        (json!({"path": repo.root, "glob": "*.md"}), "a, b.md"),
    ] {
        for tool in ["grep", "find"] {
            assert_eq!(names_in(&mut server, tool, &narrowing), expected, "{tool} {narrowing}");
        }
    }
}

#[test]
fn a_glob_that_leaves_no_file_is_told_from_a_search_that_finds_nothing() {
    let repo = monorepo();
    let (mut server, _) = Server::discovered(&repo, "a");
    for tool in ["grep", "find", "uses"] {
        let reply = server.call(tool, json!({"query": "quokka", "path": "packages", "glob": "*.py"})).unwrap();
        assert!(reply.ends_with("\n(no files were searched: none in packages matches the glob *.py)"), "{reply}");
        let reply = server.call(tool, json!({"query": "wombat", "glob": "*.py"})).unwrap();
        assert!(!reply.contains("no files"), "{reply}");
    }
    for (command, flag, none, some) in
        [("find", "-t", "go", "py"), ("find", "-g", "*.go", "src/**"), ("uses", "-g", "*.go", "*.py")]
    {
        let is_told =
            |filter| repo.run_in("app", &[command, "wombat", flag, filter]).exits(1).stderr.contains("no files");
        assert_eq!([none, some].map(is_told), [true, false], "{command} {flag}");
    }
    let in_vendor = json!({"query": "quokka", "path": "vendor"});
    assert!(server.call("find", in_vendor.clone()).unwrap().contains("vendor is ignored"));
    assert_eq!(server.call("grep", in_vendor).unwrap(), "vendor/lib.js:1:quokka()");
}

#[test]
fn of_a_long_line_grep_shows_the_part_around_the_match() {
    let repo = Sandbox::with_project();
    let filler = "\u{20ac}".repeat(1333);
    repo.write(
        "long.txt",
        format!("{filler} quokka {filler}\n{filler}\n\n\nquokka {filler} quokka\n{filler} quokka\n"),
    );
    repo.write("blob.bin", "\0\nbefore\nquokka\n");
    let (mut server, _) = Server::discovered(&repo, "a");
    let reply = server.call("grep", json!({"pattern": "quokka", "context": 1})).unwrap();
    assert!(reply.lines().all(|line| line.len() < 240), "{reply}");
    let expected = [
        "long.txt:1:[...]  quokka  [...]",
        "long.txt-2- [...]",
        "--",
        "long.txt-4-",
        "long.txt:5:quokka  [... more matches]",
        "long.txt:6:[...]  quokka",
    ];
    assert_eq!(reply.replace('\u{20ac}', "").lines().collect::<Vec<_>>(), expected);
    let reply = server.call("grep", json!({"pattern": "quokka", "context": 1, "path": "blob.bin"})).unwrap();
    assert!(reply.starts_with("blob.bin: binary file matches"), "{reply}");
}
