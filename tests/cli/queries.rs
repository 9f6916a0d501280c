//! Each kind of query, and the forms that an answer takes.

use crate::support::Sandbox;

#[test]
fn prose_finds_the_file_and_its_lines() {
    let answer = Sandbox::shop().find("where is the session cookie signed");
    let first = &answer["results"][0];
    assert_eq!((answer.first(), &first["symbol"]), ("src/api/session.py", &"sign_cookie".into()));
    assert_eq!((&first["line"], &first["end_line"]), (&6.into(), &9.into()));
    assert_eq!((&answer["tier"], &answer["complete"]), (&"search".into(), &true.into()));
    assert!(first["why"].as_array().unwrap().contains(&"defines sign_cookie".into()), "{first}");
}

#[test]
fn a_symbol_leads_to_its_definition_and_not_to_its_uses() {
    let shop = Sandbox::shop();
    for (query, path, line) in [
        ("show_cart", "src/store/cart.py", 1),
        ("InvoicePrinter", "src/billing/invoice.py", 1),
        ("InvoicePrinter.render_invoice", "src/billing/invoice.py", 2),
    ] {
        let answer = shop.find(query);
        assert_eq!((answer.first(), &answer["results"][0]["line"]), (path, &line.into()), "{query}");
        assert!(answer.confidence() > 0.7, "{query}: {}", answer.0);
    }
}

#[test]
fn code_is_text_and_not_syntax() {
    let shop = Sandbox::shop();
    for query in ["if !self.config", "a::b(*c)"] {
        let answer = shop.find(query);
        assert_eq!((answer.first(), &answer["results"][0]["line"]), ("src/native/engine.rs", &2.into()), "{query}");
    }
    assert_eq!(shop.find("\"no routes were configured\"")["results"][0]["line"], 3);
    for query in ["(", "[a-", "\\", "*", "\"", "-", "\u{1f600}", "a:99999999999", "../../x.py:0"] {
        let code = shop.run_with_input(&["find", "-"], query).code;
        assert!(code < 2, "{query} gave {code}");
    }
}

#[test]
fn a_path_from_anywhere_leads_to_its_line() {
    let shop = Sandbox::shop();
    for query in [
        "src/api/socket.py:6",
        "api/socket.py:6:12",
        "/home/ci/build/shop/src/api/socket.py:6",
        "C:\\build\\shop\\src\\api\\socket.py:6",
        "https://example.com/shop/blob/main/src/api/socket.py#L6",
    ] {
        let answer = shop.find(query);
        let first = &answer["results"][0];
        assert_eq!((answer.first(), &first["line"]), ("src/api/socket.py", &6.into()), "{query}");
        assert_eq!(first["symbol"], "open_channel");
    }
}

#[test]
fn the_workspaces_own_frames_come_first_innermost_on_top() {
    let shop = Sandbox::shop();
    let python = "Traceback (most recent call last):\n  \
        File \"/srv/shop/src/api/routes.py\", line 4, in register_routes\n    app.add(\"/cart\", show_cart)\n  \
        File \"/srv/shop/src/store/stock.py\", line 2, in reserve_stock\n    item.warehouse.hold(amount)\n  \
        File \"/usr/lib/python3/site-packages/orm/session.py\", line 7, in hold\n    raise KeyError(amount)\nKeyError: 3";
    let node = "TypeError: hold is not a function\n    at hold (/app/node_modules/orm/session.py:7:1)\n    \
        at reserve (/app/src/store/stock.py:2:5)\n    at register (/app/src/api/routes.py:4:3)";
    for trace in [python, node] {
        let answer = shop.run_with_input(&["find", "--json", "-"], trace).json();
        let place =
            |n: usize| (answer["results"][n]["path"].as_str().unwrap(), answer["results"][n]["line"].as_u64().unwrap());
        assert_eq!([place(0), place(1)], [("src/store/stock.py", 2), ("src/api/routes.py", 4)], "{answer}");
    }
}

#[test]
fn a_partial_or_mistyped_name_is_found() {
    let shop = Sandbox::shop();
    for query in ["invoice.py", "invioce.py", "invoce", "bill/inv", "biling/invoice.py"] {
        assert_eq!(shop.find(query).first(), "src/billing/invoice.py", "{query}");
    }
    assert_eq!(shop.find_with("reserve wareh", &["--typing"]).first(), "src/store/stock.py");
    assert_eq!(shop.find_with("handsh", &["--typing"]).first(), "src/api/socket.py");
}

#[test]
fn small_talk_and_foreign_subjects_get_low_confidence() {
    let shop = Sandbox::shop();
    for query in
        ["thanks", "yes, carry on", "where is the telescope mirror polished", "the user wants a flight to Oslo"]
    {
        assert!(shop.find(query).confidence() <= 0.4, "{query}: {}", shop.find(query).0);
    }
    let nothing = shop.run(&["find", "--json", "zeppelin"]).exits(1).json();
    assert_eq!((&nothing["confidence"], &nothing["results"]), (&0.0.into(), &serde_json::json!([])));
}

#[test]
fn a_reply_says_when_there_are_more_matches() {
    let shop = Sandbox::shop();
    let answer = shop.find_with("order", &["-n", "1"]);
    assert_eq!((answer.paths().len(), &answer["more"], &answer["complete"]), (1, &1.into(), &true.into()));
    assert!(shop.run(&["find", "-n", "1", "order"]).stderr.contains("1 more file"));

    let cut = shop.find_with("def", &["--budget", "200"]);
    assert!(cut.0.to_string().len() <= 600 && !cut.paths().is_empty(), "{}", cut.0);
    assert_eq!((&cut["complete"], &cut["note"]), (&false.into(), &"cut to fit 200 tokens".into()));
}

#[test]
fn globs_and_types_narrow_and_bad_ones_are_named() {
    let shop = Sandbox::shop();
    assert_eq!(shop.find_with("sign cookie", &["-g", "tests/**"]).paths(), ["tests/test_session.py"]);
    assert_eq!(shop.find_with("sign cookie", &["-g", "!tests"]).paths(), ["src/api/session.py"]);
    assert_eq!(shop.find_with("config", &["-t", "rust"]).paths(), ["src/native/engine.rs"]);
    shop.run(&["find", "-g", "a[", "x"]).fails_with("a[");
    shop.run(&["find", "-t", "klingon", "x"]).fails_with("klingon");
    shop.run(&["find", "--frobnicate", "x"]).fails_with("--frobnicate");
    shop.run(&["find", " "]).fails_with("empty");
    shop.run_with_input(&["find", "-"], "word ".repeat(100_000)).fails_with("longer than");
}

#[test]
fn text_is_relative_to_the_working_directory_and_json_to_the_root() {
    let shop = Sandbox::shop();
    assert_eq!(shop.run_in("src/api", &["find", "-l", "-n", "1", "issue_refund"]).lines(), ["../billing/refund.py"]);
    assert_eq!(
        shop.run_in("src/api", &["find", "--json", "issue_refund"]).json()["results"][0]["path"],
        "src/billing/refund.py"
    );
    assert!(
        shop.run(&["find", "issue_refund"]).stdout.starts_with("src/billing/refund.py:1: issue_refund (lines 1-2, ")
    );
}

#[test]
fn explain_names_the_features_and_the_route() {
    let shop = Sandbox::shop();
    let explained = shop.find_with("sign the session cookie", &["--explain"]);
    let features = explained["results"][0]["explain"]["features"].as_array().unwrap();
    assert!(features.iter().any(|feature| feature["name"] == "Rough" && feature["value"] == 1.0), "{features:?}");

    shop.teach("a", "money back", &["src/billing/refund.py"]);
    let text = shop.run(&["find", "--explain", "money back"]).stdout;
    assert!(
        text.contains("query -> context \"money back\" (overlap 1.00) -> direct synapse 0.95 -> src/billing/refund.py"),
        "{text}"
    );
}

#[test]
fn text_beyond_ascii_is_searched() {
    let shop = Sandbox::shop_with(
        "--- docs/ja.md\n# \u{8a8d}\u{8a3c}\u{306e}\u{8a2d}\u{5b9a}\n--- docs/ru.md\n\u{41e}\u{43f}\u{43b}\u{430}\u{442}\u{430} OK",
    );
    assert_eq!(shop.find("\u{8a8d}\u{8a3c}").first(), "docs/ja.md");
    assert_eq!(shop.find("\u{43e}\u{43f}\u{43b}\u{430}\u{442}\u{430}").first(), "docs/ru.md");
}

#[test]
fn an_owner_or_a_keyword_narrows_a_symbol() {
    let shop = Sandbox::shop_with(
        "--- a.py\nclass Draft:\n    def save(self): pass\n--- b.py\nclass Note:\n    def save(self): pass\nclass Memo:\n    def save(self):\n        Draft().save()",
    );
    for (query, path, lines) in
        [("Draft.save", "a.py", [2, 2]), ("Memo.save", "b.py", [4, 5]), ("class Memo", "b.py", [3, 5])]
    {
        let answer = shop.find(query);
        let first = &answer["results"][0];
        assert_eq!(
            (answer.first(), [&first["line"], &first["end_line"]]),
            (path, [&lines[0].into(), &lines[1].into()]),
            "{query}"
        );
    }
}

#[test]
fn a_statement_without_brackets_or_with_a_leading_dash_is_found_as_it_is() {
    let shop = Sandbox::shop_with("--- typed.py\nimport os\ndef run() -> None: pass");
    for (query, path) in [("if not self.config.routes:", "src/api/routes.py"), ("-> None", "typed.py")] {
        let answer = shop.run(&["find", query, "--json"]).exits(0).json();
        assert_eq!(
            (&answer["results"][0]["path"], &answer["results"][0]["line"]),
            (&path.into(), &2.into()),
            "{query}"
        );
    }
}

#[test]
fn record_refuses_words_that_it_would_drop_or_misread() {
    let repo = Sandbox::with_project();
    for (args, cause) in [
        (&["end", "s1"][..], "takes no path or text"),
        (&["edit"], "needs a path"),
        (&["edit", "src"], "src is not a file"),
        (&["edit", "."], "the whole workspace"),
        (&["prompt", "one thing", "--query", "another"], "only for `record choice`"),
        (&["choice", "README.md", "--query", " "], "the query is empty"),
    ] {
        repo.run(&[&["record"], args].concat()).fails_with(cause);
    }
    assert!(repo.events().is_empty());
    assert!(repo.run(&["record", "edit", "typo.py:3"]).exits(0).stderr.contains("typo.py does not exist"));
    assert_eq!(repo.events()[0]["path"], "typo.py");
}

#[test]
fn a_long_report_gets_the_same_answer_from_an_edited_index_as_from_a_fresh_one() {
    let (repo, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(4));
    // A few words are in most files, and most words in a few.
    let mut text = |words| {
        let word = |_| crate::support::trial::word(rng.u64(1..40) * rng.u64(1..40) / 2) + "\n";
        (0..words).map(word).collect::<String>()
    };
    (0..120).for_each(|number| repo.write(format!("{number}.txt"), text(80)));
    repo.run(&["index"]).exits(0);
    (0..12).for_each(|number| repo.write(format!("{number}.txt"), text(5)));
    let report = text(1500);
    let edited = repo.find_with(&report, &["--explain", "--no-learn"]);
    assert_eq!(edited["results"].as_array().unwrap().len(), 10);

    repo.run(&["stop"]).exits(0);
    std::fs::remove_dir_all(repo.state_dir().join("index")).unwrap();
    repo.run(&["index"]).exits(0);
    assert_eq!(repo.find_with(&report, &["--explain", "--no-learn"]), edited);
}
