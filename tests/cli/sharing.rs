//! `import` and `sync`. Every remote is a bare repository beside the clones.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, Team, answer_on_terminal, sync};

const FILES: &str = "
    --- src/cart.rs
    fn total() {}
    --- src/tax.rs
    fn rate() {}
    --- src/mail.rs
    fn send() {}
";
const HEADER: &str = r#"{"format":"brainbox","version":1}"#;
const REF: &str = "refs/brainbox/memory";
const WHOLE_REF: &str = "refs/brainbox/events";

fn teach(repo: &Sandbox, agent: &str, query: &str, path: &str) {
    let events =
        [json!({"kind": "prompt", "text": query}), json!({"kind": "edit", "path": path}), json!({"kind": "end"})];
    repo.record(&events.map(|mut event| {
        (event["session"], event["agent"]) = (format!("{agent} {path}").into(), agent.into());
        event
    }));
}

#[track_caller]
fn assert_knows(repo: &Sandbox, query: &str, path: &str) {
    let answer = repo.find_with(query, &["--no-learn"]);
    assert_eq!((answer["tier"].as_str(), answer.first()), (Some("wormhole"), path));
}

fn import(repo: &Sandbox, export: impl AsRef<[u8]>) -> Output {
    repo.run_with_input(&["import", "-"], export)
}

/// A line of an export, with the last digits of its id.
fn line(number: u32, fields: Value) -> String {
    let mut event = json!({"id": format!("0190000000000000{number:016x}"), "time": "2024-06-10T08:00:00Z"});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    format!("{event}\n")
}

fn agents(repo: &Sandbox) -> Vec<String> {
    repo.run(&["stats", "--json"]).exits(0).json()["agents"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn an_import_teaches_what_was_exported_and_a_second_changes_nothing() {
    let (here, there) = (Sandbox::with_files(FILES), Sandbox::with_files(FILES));
    teach(&here, "codex", "round the levy upwards", "src/tax.rs");
    there.write(there.home.join("memory.jsonl"), here.run(&["export"]).exits(0).stdout);
    let file = ["import", "../home/memory.jsonl"];
    assert_eq!(there.run(&file).exits(0).stdout, "read 3 events, 3 new\n");
    assert_eq!(there.run(&file).exits(0).stdout, "read 3 events, 0 new\n");
    there.stop();
    assert_eq!(there.events(), here.events());
    assert_knows(&there, "round the levy upwards", "src/tax.rs");
}

#[test]
fn an_export_reads_the_same_however_it_was_saved() {
    let repo = Sandbox::with_files(FILES);
    let export = format!("{HEADER}\n{}", line(1, json!({"kind": "search", "text": "caf\u{e9}", "terms": {"cafe": 9}})));
    let utf16: Vec<u8> = format!("\u{feff}{export}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    import(&repo, utf16).exits(0);
    assert_eq!(repo.events()[0]["text"], "caf\u{e9}");
    let times = ["1718006400", r#""2024-06-10 10:00:00+02:00""#, r#""Mon, 10 Jun 2024 08:00:00 GMT""#];
    let retimed = times.map(|time| export.replace(r#""2024-06-10T08:00:00Z""#, time));
    // Joined into one file, they would be refused if any gave another event under the same id.
    let joined = format!("\u{feff}\n{}\u{feff}{}", export.replace('\n', "\r\n\r\n"), retimed.concat());
    assert_eq!(import(&repo, joined).exits(0).stdout, "read 1 event, 0 new\n");
}

#[test]
fn a_bad_import_is_refused_by_name_and_changes_nothing() {
    let repo = Sandbox::with_files(FILES);
    teach(&repo, "codex", "round the levy upwards", "src/tax.rs");
    let before = repo.events();
    let good = line(1, json!({"kind": "read", "path": "src/cart.rs"}));
    let bad_lines = [
        (line(2, json!({"kind": "edit", "path": "../secret"})), r#""../secret" is not a path inside the workspace"#),
        (line(2, json!({"kind": "hint", "results": ["/etc/passwd"]})), r#""/etc/passwd" is not a path inside"#),
        (line(2, json!({"kind": "search", "text": "x".repeat(200_000)})), "it is longer than 128 KiB"),
        (line(2, json!({"kind": "read", "path": "x".repeat(5000)})), "a path is longer than 4096 bytes"),
        (line(2, json!({"kind": "read", "path": "a", "line": 9, "end_line": 2})), "its lines are not a range"),
        (line(2, json!({"kind": "dream\u{1b}[2J"})), "unknown variant `dream\\u{1b}[2J`"),
        (
            line(2, json!({"kind": "end", "id": "f".repeat(32)})),
            "the id ffffffffffffffffffffffffffffffff is from the future",
        ),
        (line(2, json!({"kind": "end", "time": "01/02/2024"})), r#"the time "01/02/2024" is neither"#),
        (line(1, json!({"kind": "end"})), "another event already has the id"),
        (good[..40].to_owned(), "its JSON object is not complete"),
    ];
    for (bad, cause) in bad_lines {
        import(&repo, format!("{HEADER}\n{good}{bad}")).fails_with(&format!("line 3: {cause}"));
    }
    import(&repo, format!("{}\n{good}", HEADER.replace('1', "99"))).fails_with("format version 99");
    import(&repo, &good).fails_with("record --stdin");
    import(&repo, "\n").fails_with("it is empty");
    repo.run(&["import", "missing.jsonl"]).fails_with("missing.jsonl");
    assert_eq!(repo.events(), before);
}

#[test]
fn secrets_in_an_import_reach_no_state_file() {
    let repo = Sandbox::with_files(FILES);
    let fields = json!({
        "kind": "prompt",
        "text": "deploy with password=Zx81kq77Lm03pw",
        "terms": {"deploy": 9, "zx81kq77lm03pw": 20},
    });
    import(&repo, format!("{HEADER}\n{}", line(1, fields))).exits(0);
    let event = repo.events().remove(0);
    assert_eq!((&event["text"], &event["terms"]), (&json!("deploy with password=..."), &json!({"deploy": 9})));
    repo.stop();
    let found = repo.program("grep").args(["-rqi", "zx81kq77"]).arg(repo.state_dir()).status().unwrap();
    assert_eq!(found.code(), Some(1));
}

#[test]
fn three_clones_that_sync_in_any_order_end_with_the_same_events() {
    let lessons =
        [("sum the basket", "src/cart.rs"), ("round the levy", "src/tax.rs"), ("post a receipt", "src/mail.rs")];
    for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
        let team = Team::new(FILES);
        let clones = ["ann", "bo", "cy"].map(|name| team.join(name));
        for ((clone, agent), (query, path)) in clones.iter().zip(["codex", "cursor", "opencode"]).zip(lessons) {
            teach(clone, agent, query, path);
        }
        let [first, second, third] = order.map(|number| &clones[number]);
        // With or without a ref for the two to race for.
        if order[0] != 0 {
            sync(third);
        }
        // Each push waits in the remote until the other has come too, so one of them must lose and try again.
        team.install_hook(
            "pre-receive",
            "echo >>arrivals; for _ in $(seq 600); do [ $(wc -l <arrivals) -ge 2 ] && break; sleep 0.05; done",
        );
        std::thread::scope(|scope| {
            [first, second].map(|clone| scope.spawn(|| sync(clone))).map(|run| run.join().unwrap())
        });
        assert_eq!(team.remote.read("arrivals").len(), 3);
        for clone in [third, second, first] {
            sync(clone);
        }

        let events = first.events();
        assert_eq!(events.len(), 9);
        for clone in &clones {
            assert_eq!(clone.events(), events);
            assert_eq!(sync(clone), "origin: sent 0 events, received 0\n");
            assert_eq!(agents(clone), ["codex", "cursor", "opencode"]);
            lessons.iter().for_each(|(query, path)| assert_knows(clone, query, path));
        }
    }
}

#[test]
fn the_first_sync_with_a_remote_shows_what_would_leave_and_asks() {
    let team = Team::new(FILES);
    let ann = team.join("ann");
    teach(&ann, "codex", "round the \u{9b}2J levy", "src/tax.rs");
    let refused = ann.run_with_input(&["sync"], "y\n").fails_with("--yes").stderr;
    let previewed = ann.run(&["sync", "--dry-run"]).exits(0).stdout;
    for shown in ["remote.git", "events: 3 (codex 3)", "src/tax.rs", "round the \\u{9b}2J levy"] {
        assert!(refused.contains(shown) && previewed.contains(shown), "{refused}");
    }
    assert!(answer_on_terminal(ann.command(&["sync"]), "\n").contains("stopped"));
    assert_eq!(team.shared(), "");

    assert!(answer_on_terminal(ann.command(&["sync"]), "y\n").contains("sent 3 events"));
    assert_eq!(ann.run(&["sync"]).exits(0).stderr, "");
    ann.git(&["init", "-q", "--bare", "../other.git"]);
    ann.git(&["remote", "set-url", "origin", "../other.git"]);
    ann.run(&["sync"]).fails_with("--yes");
}

#[test]
fn what_is_forgotten_leaves_the_ref_and_every_clone_and_does_not_come_back() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    teach(&ann, "codex", "hide the merger codename", "src/tax.rs");
    teach(&ann, "codex", "sum the basket", "src/cart.rs");
    let old_export = ann.run(&["export"]).stdout;
    sync(&ann);
    sync(&bo);
    assert!(team.shared().contains("merger"));

    ann.run(&["forget", "--query", "hide the merger codename"]).exits(0);
    sync(&ann);
    assert!(!team.shared().contains("merger"));
    sync(&bo);
    import(&bo, old_export).exits(0);
    assert_eq!(bo.events(), ann.events());
    assert!(!team.shared().contains("merger") && !bo.run(&["export"]).stdout.contains("merger"));
    assert_eq!(team.remote.git(&["rev-list", "--count", REF]), "1\n");
    assert_knows(&bo, "sum the basket", "src/cart.rs");
}

#[test]
fn forgetting_everything_reaches_others_only_with_consent_on_both_sides() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    teach(&bo, "codex", "sum the basket", "src/cart.rs");
    sync(&bo);
    sync(&ann);
    ann.run_with_input(&["forget", "--all"], "").exits(0);
    ann.run(&["sync"]).fails_with("would erase 3 of everyone's shared events");
    assert!(team.shared().contains("basket"));
    assert_eq!(sync(&ann), "origin: sent 1 event, received 0, erased 3 there\n");

    bo.run(&["sync"]).fails_with("would erase 3 of the events here");
    import(&bo, ann.run(&["export"]).stdout).fails_with("would erase 3 of the events here");
    assert_knows(&bo, "sum the basket", "src/cart.rs");
    assert_eq!(sync(&bo), "origin: sent 0 events, received 1, erased 3 here\n");
}

#[test]
fn an_excluded_agents_events_neither_leave_nor_arrive() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    teach(&ann, "cursor", "sum the basket", "src/cart.rs");
    sync(&ann);
    teach(&bo, "codex", "round the levy", "src/tax.rs");
    teach(&bo, "private", "post a receipt", "src/mail.rs");
    bo.write(bo.state_dir().join("config.toml"), "exclude_agents = ['private']");
    bo.run(&["sync", "--yes", "--exclude-agent", "cursor"]).exits(0);
    assert_eq!(agents(&bo), ["codex", "private"]);
    let shared = team.shared();
    assert!(shared.contains("basket") && shared.contains("levy") && !shared.contains("receipt"), "{shared}");

    let export = bo.run(&["export"]).exits(0).stdout;
    assert!(export.contains("levy") && !export.contains("receipt"));
    ann.run_with_input(&["import", "-", "--exclude-agent", "codex"], export).exits(0);
    assert_eq!(agents(&ann), ["cursor"]);
}

#[test]
fn the_first_release_gets_what_it_can_read_and_its_events_and_tombstones_arrive() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    let recent = [
        line(1, json!({"tree": "0000000a-0000000b", "kind": "edit", "path": "src/tax.rs"})),
        line(2, json!({"tree": "0000000a-0000000b", "kind": "revert", "path": "src/tax.rs"})),
        line(
            3,
            json!({"tree": "0000000a-0000000b", "kind": "feedback", "verdict": "good", "path": "a", "line": 1, "text": ""}),
        ),
        line(4, json!({"tree": "0000000a-0000000b", "kind": "edit", "path": "src/secret.rs"})),
    ];
    import(&ann, format!("{HEADER}\n{}", recent.concat())).exits(0);
    sync(&ann);
    let mirror = team.held_in(REF);
    assert!(mirror.contains("good") && ["tree", "revert", "line"].iter().all(|new| !mirror.contains(new)), "{mirror}");

    // A clone of that release has an event of its own, and forgets a file.
    let old = team.join("old");
    import(&old, mirror + &line(5, json!({"kind": "read", "path": "src/mail.rs"}))).exits(0);
    old.run(&["forget", "src/secret.rs"]).exits(0);
    team.put(REF, &old.run(&["export"]).stdout);
    assert_eq!(sync(&bo), "origin: sent 0 events, received 5, erased 1 there\n");
    assert_eq!(sync(&ann), "origin: sent 0 events, received 2, erased 1 here\n");
    assert_eq!(bo.events(), ann.events());
    assert!(!team.shared().contains("secret"));

    // One that upgrades has stripped copies, and one that has not heard of the tombstone brings the file again.
    team.put(REF, &format!("{HEADER}\n{}", line(4, json!({"kind": "edit", "path": "src/secret.rs"}))));
    sync(&old);
    assert_eq!(team.held_in(WHOLE_REF).matches("0000000a-0000000b").count(), 3);
    assert!(!team.shared().contains("secret") && !old.run(&["export"]).stdout.contains("secret"));
}

#[test]
fn what_a_later_release_has_added_is_passed_on_until_it_is_forgotten() {
    let team = Team::new(FILES);
    let ann = team.join("ann");
    let later = [
        line(1, json!({"kind": "read", "path": "src/cart.rs", "mood": {"src/tax.rs": 0.25}})),
        line(2, json!({"kind": "dream", "of": ["src/tax.rs"]})),
        line(3, json!({"kind": "dream", "of": "sheep", "line": "first"})),
    ];
    team.put(WHOLE_REF, &format!("{HEADER}\n{}", later.concat()));
    let is_shared = |line: &String| {
        let parse = |line: &str| serde_json::from_str::<Value>(line).unwrap();
        team.held_in(WHOLE_REF).lines().any(|held| parse(held) == parse(line))
    };
    for _ in 0..2 {
        ann.record(&[json!({"kind": "end"})]);
        sync(&ann);
        assert!(later.iter().all(is_shared));
    }
    let known = ann.run(&["export"]).stdout + &team.held_in(REF);
    assert!(known.contains("src/cart.rs") && !known.contains("mood") && !known.contains("dream"));
    assert_eq!(ann.events().len(), 3);

    ann.run(&["forget", "src/tax.rs"]).exits(0);
    sync(&ann);
    assert!(!team.shared().contains("tax") && team.held_in(WHOLE_REF).contains("cart") && is_shared(&later[2]));
}

#[test]
fn what_is_unknown_in_the_first_releases_ref_is_passed_on_too() {
    let team = Team::new(FILES);
    let ann = team.join("ann");
    let later = [
        line(1, json!({"kind": "read", "path": "src/cart.rs", "mood": "calm"})),
        line(2, json!({"kind": "dream", "of": "Electric Sheep"})),
    ];
    team.put(REF, &format!("{HEADER}\n{}", later.concat()));
    teach(&ann, "codex", "round the levy", "src/tax.rs");
    assert_eq!(sync(&ann), "origin: sent 3 events, received 1\n");
    assert_eq!(sync(&ann), "origin: sent 0 events, received 0\n");
    for name in [REF, WHOLE_REF] {
        assert!(later.iter().all(|line| team.held_in(name).contains(line)), "{}", team.held_in(name));
    }
    ann.run(&["forget", "--text", "sheep"]).exits(0);
    sync(&ann);
    assert!(!team.shared().contains("dream") && team.shared().contains("calm"));
}

#[test]
fn what_the_first_release_cannot_tell_is_forgotten_stays_away_and_goes_when_it_upgrades() {
    let team = Team::new(FILES);
    let (ann, old) = (team.join("ann"), team.join("old"));
    ann.run(&["forget", "--text", "merger"]).exits(0);
    sync(&ann);
    // That release keeps a tombstone's digests, if each is such a word, and knows only the plain ones.
    let tombstone = ann.events().remove(0);
    let is_word = |text: &str| text.len() <= 64 && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    assert!(tombstone["digests"].as_array().unwrap().iter().all(|digest| is_word(digest.as_str().unwrap())));
    let kept = line(1, json!({"kind": "search", "text": "the merger", "terms": {"merger": 9}}));
    team.put(REF, &(team.held_in(REF) + &kept));
    assert_eq!(sync(&ann), "origin: sent 0 events, received 0, erased 1 there\n");

    // Its store has both, side by side.
    let lines = [kept.trim_end().to_owned(), tombstone.to_string()];
    old.write_first_releases_store(&lines);
    assert_eq!(old.events().len(), 2);
    assert_eq!(sync(&old), "origin: sent 0 events, received 0, erased 1 here\n");
    assert_eq!((old.events(), team.shared().contains("merger")), (ann.events(), false));
}

#[test]
fn a_prompt_with_a_template_is_the_same_in_every_clone() {
    let (here, there) = (Sandbox::with_files(FILES), Sandbox::with_files(FILES));
    let prompt = line(1, json!({"kind": "prompt", "text": "levy", "terms": {"levi": 9, "preambl": 0}}));
    import(&here, format!("{HEADER}\n{prompt}")).exits(0);
    import(&there, here.run(&["export"]).stdout).exits(0);
    assert_eq!(there.events()[0]["terms"], json!({"levi": 9, "preambl": 0}));
}

#[test]
fn a_bad_shared_ref_is_refused_by_name_and_changes_nothing() {
    let team = Team::new(FILES);
    let ann = team.join("ann");
    teach(&ann, "codex", "round the levy", "src/tax.rs");
    let before = ann.events();
    let outside = format!("{HEADER}\n{}", line(1, json!({"kind": "edit", "path": "../x"})));
    let cases = [(outside, r#"line 2: "../x" is not a path inside"#), (HEADER.replace('1', "7"), "format version 7")];
    for (contents, cause) in cases {
        team.put(REF, &contents);
        let shared = team.shared();
        ann.run(&["sync", "--yes"]).fails_with("2024-06.jsonl").fails_with(cause);
        assert_eq!((ann.events(), team.shared()), (before.clone(), shared));
    }
}

#[test]
fn sync_uses_the_clones_settings_and_leaves_its_objects_and_refs_alone() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    teach(&ann, "codex", "round the levy", "src/tax.rs");
    teach(&bo, "codex", "sum the basket", "src/cart.rs");
    sync(&ann);
    bo.git(&["config", "url.../remote.git.insteadOf", "team:shop"]);
    bo.git(&["remote", "add", "--mirror=fetch", "team", "team:shop"]);
    bo.git(&["config", "remote.team.mirror", "true"]);
    let contents = || bo.git(&["for-each-ref"]) + &bo.git(&["count-objects", "-v"]);
    let before = contents();
    assert_eq!(bo.run_in("src", &["sync", "team", "--yes"]).exits(0).stdout, "team: sent 3 events, received 3\n");
    assert_eq!(contents(), before);
    assert!(!bo.state_dir().join("sync.git").exists());
}

#[test]
fn a_remote_that_is_missing_or_refuses_gets_its_reason() {
    let team = Team::new(FILES);
    let ann = team.join("ann");
    teach(&ann, "codex", "round the levy", "src/tax.rs");
    ann.run(&["sync", "--yes", "upstream"]).fails_with(r#"there is no remote "upstream""#);
    ann.run(&["sync", "--yes", "../gone.git"]).fails_with("gone.git");
    team.install_hook("pre-receive", "echo only branches are welcome; exit 1");
    ann.run(&["sync", "--yes"]).fails_with("only branches are welcome");
    Sandbox::without_git().run(&["sync", "--yes"]).fails_with("needs a git repository");
}
