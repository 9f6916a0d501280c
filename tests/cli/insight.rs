//! `inspect`, `stats` and `graph`. The page's behaviour is tested in a browser, in `editors/e2e/graph.test.ts`.

use serde_json::{Value, json};

use crate::support::{Sandbox, run_on_terminal};

const FILES: &str = "
    --- src/cart.rs
    fn total() {
        sum();
    }
    --- src/tax.rs
    fn rate() {}
    --- mail/send.rs
    fn send() {}
    --- mail/queue.rs
    fn queue() {}
";

/// A repository in which one agent has worked in `src`, and `mail` is known from the history alone.
fn taught() -> Sandbox {
    let repo = Sandbox::with_files(FILES);
    repo.git(&["add", "mail"]);
    repo.git(&["commit", "-qm", "Send mail"]);
    let events = [
        json!({"kind": "prompt", "text": "add up the basket"}),
        json!({"kind": "read", "path": "src/tax.rs"}),
        json!({"kind": "edit", "path": "src/cart.rs", "line": 2}),
        json!({"kind": "end"}),
    ];
    repo.record(&events.map(|mut event| {
        (event["session"], event["agent"], event["time"]) =
            ("s1".into(), "codex".into(), "2026-03-04T10:00:00Z".into());
        event
    }));
    repo
}

#[track_caller]
fn json(repo: &Sandbox, args: &[&str]) -> Value {
    repo.run(&[args, &["--json"]].concat()).exits(0).json()
}

#[test]
fn inspecting_a_file_shows_its_weights_synapses_and_wormholes_and_who_taught_them() {
    let repo = taught();
    let expected = r#"src/cart.rs
  weight 1.00, myelination 0.01, warm
  events    edit 1
  used by   codex in session s1, 2026-03-04
  symbol    1.00  total
  partner   0.10  src/tax.rs  (1 session; last codex in session s1, 2026-03-04)

query "add up the basket"  (warm)
  wormhole  0.95  src/cart.rs: total  (semantic, 1 edit, myelination 0.01)
  taught by codex in session s1, 2026-03-04
"#;
    assert_eq!(repo.run_in("src", &["inspect", "cart.rs"]).exits(0).stdout, expected);
    assert!(repo.run(&["inspect", "mail/send.rs"]).exits(0).stdout.contains("mail/queue.rs  (1 commit)"));
}

#[test]
fn inspect_takes_a_query_a_folder_or_nothing_and_leaves_no_trace() {
    let repo = taught();
    let before = repo.events();
    let context = &json(&repo, &["inspect", "basket", "add", "up"])["contexts"][0];
    assert_eq!((&context["texts"], &context["overlap"]), (&json!(["add up the basket"]), &json!(1.0)));
    let links = context["synapses"].as_array().unwrap().iter().map(|link| json!([link["target"], link["wormhole"]]));
    assert_eq!(links.collect::<Value>(), json!([["src/cart.rs", true], ["src/tax.rs", false]]));

    assert_eq!(json(&repo, &["inspect", "src"])["files"][1]["path"], "src/tax.rs");
    let strongest = json(&repo, &["inspect", "-n", "1"]);
    assert_eq!((&strongest["files"][0]["path"], &strongest["more"]), (&json!("src/cart.rs"), &json!(1)));
    repo.run(&["inspect", "teleportation"]).exits(1);
    repo.run(&["inspect", "--query", "src"]).exits(1);
    assert_eq!(repo.events(), before);
}

#[test]
fn inspect_shows_corrections_moves_and_where_a_neuron_is_kept() {
    let repo = taught();
    repo.run(&["feedback", "bad", "src/cart.rs", "--query", "add up the basket"]).exits(0);
    repo.run(&["pin", "src/cart.rs"]).exits(0);
    repo.record(&[json!({"kind": "rename", "from": "src/cart.rs", "to": "src/basket.rs"})]);
    std::fs::remove_file(repo.path("src/cart.rs")).unwrap();
    repo.run(&["sleep"]).exits(0);
    let shown = repo.run(&["inspect", "src/cart.rs"]).exits(0).stdout;
    for fact in
        ["src/basket.rs  (pinned)  (not in this work tree)", ", hot\n", "once      src/cart.rs", "inhibited 1.00"]
    {
        assert!(shown.contains(fact) && !shown.contains("wormhole"), "no {fact:?} in {shown}");
    }

    repo.write(repo.state_dir().join("config.toml"), "hot_megabytes = 0");
    repo.stop();
    repo.run(&["sleep"]).exits(0);
    for _ in 0..2 {
        assert_eq!(json(&repo, &["inspect", "src/tax.rs"])["files"][0]["warmth"], "cold");
    }
}

#[test]
fn stats_counts_answers_by_tier_and_judges_them_by_what_was_used() {
    let repo = taught();
    for (session, query, used) in [("a", "add up the basket", "src/cart.rs"), ("b", "queue", "src/tax.rs")] {
        repo.find_with(query, &["--session", session]);
        repo.record(&[json!({"session": session, "kind": "read", "path": used})]);
    }
    repo.find_with("send", &["--session", "c"]);
    let stats = json(&repo, &["stats"]);
    let line = |at: usize| ["source", "given", "judged", "first"].map(|key| stats["ledger"][at][key].clone());
    assert_eq!(json!([line(0), line(2)]), json!([["wormhole", 1, 1, 1], ["search", 2, 1, 0]]));
    assert_eq!((&stats["events"]["answer"], &stats["agents"]), (&json!(3), &json!({"codex": 4})));
    assert_eq!((&stats["files"], &stats["wormholes"], &stats["commits"]), (&json!(2), &json!(1), &json!(1)));
    let text = repo.run(&["stats"]).exits(0).stdout;
    assert!(text.contains("wormhole         1       1    100%    100%"), "{text}");
}

#[test]
fn the_graph_joins_use_and_history_in_clusters() {
    let repo = taught();
    let graph = json(&repo, &["graph"]);
    let node = |end: &Value| &graph["nodes"][end.as_u64().unwrap() as usize];
    let edges = graph["edges"].as_array().unwrap().iter().map(|edge| {
        let mut ends = [&edge["source"], &edge["target"]].map(|end| node(end)["label"].as_str().unwrap());
        ends.sort();
        let cluster = &graph["clusters"][node(&edge["source"])["cluster"].as_u64().unwrap() as usize];
        json!([edge["kind"], ends, cluster])
    });
    let mut edges: Vec<Value> = edges.collect();
    edges.sort_by_key(Value::to_string);
    let expected = json!([
        ["co_change", ["mail/queue.rs", "mail/send.rs"], "mail"],
        ["partner", ["src/cart.rs", "src/tax.rs"], "src"],
        ["wormhole", ["add up the basket", "src/cart.rs"], "src"],
    ]);
    assert_eq!(json!(edges), expected);

    let cut = json(&repo, &["graph", "-n", "2"]);
    assert_eq!((cut["nodes"].as_array().unwrap().len(), &cut["more"]), (2, &json!(3)));
    repo.run(&["graph", "-o", "../graph.dot"]).exits(0);
    assert!(repo.read("../graph.dot").starts_with("digraph"));
    repo.run(&["graph", "-o", "../graph.png"]).fails_with("give --format");
    assert!(run_on_terminal(repo.command(&["graph"])).contains("-o brain.html"));
}

#[test]
fn an_empty_memory_has_empty_insights() {
    let repo = Sandbox::new();
    repo.run(&["inspect"]).exits(1);
    assert_eq!(json(&repo, &["stats"])["files"], 0);
    assert_eq!(json(&repo, &["graph"])["nodes"], json!([]));
}

#[test]
fn paths_and_queries_stay_text_on_a_terminal_in_dot_and_in_the_page() {
    let repo = Sandbox::new();
    let (path, query) = ("a\u{1b}[2J\n\"]; x [\\N&lt;.rs", "widget </script><!-- \u{1b}]0;title\u{7}");
    repo.write(path, "");
    repo.record(&[
        json!({"session": "s", "kind": "prompt", "text": query}),
        json!({"session": "s", "kind": "edit", "path": path}),
    ]);
    let outputs = [&["inspect"][..], &["inspect", "widget"], &["graph", "--format", "dot"], &["graph"]];
    let outputs = outputs.map(|args| repo.run(args).exits(0).stdout);
    for output in &outputs {
        assert!(output.contains("widget") && !output.contains(['\u{1b}', '\u{7}']), "{output}");
    }
    let [.., dot, page] = outputs;
    assert!(dot.contains(r#"[label="a\\u{1b}[2J\\n\"]; x [\\N&amp;lt;.rs"];"#), "{dot}");
    assert_eq!((page.matches("</script>").count(), page.matches("<!--").count()), (2, 0));
}
