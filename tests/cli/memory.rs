//! Each mechanism of the memory. Every test compares with what happens without the lesson.

use serde_json::{Value, json};

use crate::support::{Sandbox, task};

const DAY: i64 = 86_400;

/// Two files that no query can tell apart by content. A tie goes to the first.
const TWINS: &str = "
    --- src/east/ledger.py
    def balance_ledger(): pass
    --- src/west/ledger.py
    def balance_ledger(): pass
    --- src/west/other.py
    def unrelated(): pass
";

fn at(time: i64, events: Vec<Value>) -> impl Iterator<Item = Value> {
    events.into_iter().map(move |mut event| {
        event["time"] = time.into();
        event
    })
}

fn append(shop: &Sandbox, path: &str) {
    shop.write(path, shop.read(path) + "# touched\n");
}

#[test]
fn a_plain_save_after_a_find_makes_a_wormhole_that_survives_a_restart() {
    let shop = Sandbox::shop();
    let query = "where is the session cookie signed";
    assert_eq!(shop.find(query)["tier"], "search");
    shop.write("src/api/session.py", shop.read("src/api/session.py").replace("sha256", "sha512"));
    for _ in 0..2 {
        let answer = shop.find(query);
        assert_eq!((&answer["tier"], answer.first()), (&"wormhole".into(), "src/api/session.py"));
        assert_eq!(answer["results"][0]["symbol"], "sign_cookie");
        shop.stop();
    }
    assert_eq!(shop.find("signed cookie, session")["tier"], "wormhole");
    assert_eq!(shop.find_with(query, &["--no-memory"])["tier"], "search");
}

#[test]
fn a_save_confirms_nothing_that_was_not_offered_or_asked_without_a_trace() {
    let shop = Sandbox::shop();
    shop.find("issue a refund");
    append(&shop, "src/mail/outbox.py");
    shop.find_with("reserve stock", &["--no-learn"]);
    append(&shop, "src/store/stock.py");
    for query in ["issue a refund", "reserve stock"] {
        assert_eq!(shop.find_with(query, &["--no-learn"])["tier"], "search", "{query}");
    }
}

#[test]
fn an_ambiguous_lesson_needs_a_second_episode_and_a_grep_never_teaches_one() {
    let shop = Sandbox::shop();
    let (query, files) = ("customer goodwill gesture", ["src/billing/refund.py", "src/mail/outbox.py"]);
    for (session, tier) in [("a", "hybrid"), ("b", "wormhole")] {
        shop.teach(session, query, &files);
        let answer = shop.find_with(query, &["--no-learn"]);
        assert_eq!((&answer["tier"], &answer.paths()[..2]), (&tier.into(), &files[..]));
    }
    shop.run(&["grep", "--session", "c", "warehouse"]).exits(0);
    shop.teach("c", "", &["src/store/cart.py"]);
    assert_eq!(shop.find("warehouse").first(), "src/store/stock.py");
}

#[test]
fn an_open_episode_counts_and_small_talk_continues_it() {
    let shop = Sandbox::shop();
    shop.teach("a", "customer goodwill gesture", &[]);
    shop.run(&["record", "prompt", "yes, go ahead", "--session", "a"]).exits(0);
    shop.run_in("src", &["record", "edit", "billing/refund.py:2", "--session", "a"]).exits(0);
    let answer = shop.find("customer goodwill gesture");
    assert_eq!((&answer["tier"], answer.first()), (&"wormhole".into(), "src/billing/refund.py"));
}

#[test]
fn a_pattern_finds_a_file_that_is_made_later() {
    let shop = Sandbox::shop_with("--- src/api/user_auth.py\nx = 1\n--- src/api/auth_token.py\ny = 2");
    shop.teach("a", "letting people in", &["src/api/user_auth.py", "src/api/auth_token.py"]);
    shop.write("src/api/oauth_link.py", "z = 3\n");
    shop.write("src/store/auth_elsewhere.py", "z = 4\n");
    let answer = shop.find("letting people in");
    assert_eq!(answer.paths(), ["src/api/user_auth.py", "src/api/auth_token.py", "src/api/oauth_link.py"]);
    assert_eq!(answer["results"][2]["why"][0], "matches src/api/*auth*.py");
}

#[test]
fn an_edited_function_is_found_from_a_paraphrase_at_its_new_lines() {
    let shop = Sandbox::shop();
    let paraphrase = "websocket handshake heartbeat";
    assert_eq!(shop.find_with(paraphrase, &["--no-learn"])["tier"], "search");
    shop.record(&[
        json!({"session": "a", "kind": "search", "text": "websocket initialization"}),
        json!({"session": "a", "kind": "edit", "path": "src/api/socket.py", "line": 6, "end_line": 6}),
        json!({"session": "a", "kind": "end"}),
    ]);
    shop.write("src/api/socket.py", "import os\n\n\n".to_owned() + &shop.read("src/api/socket.py"));
    for query in [paraphrase, "websocket initialization"] {
        let answer = shop.find(query);
        let first = &answer["results"][0];
        assert_eq!((&answer["tier"], &first["symbol"]), (&"wormhole".into(), &"open_channel".into()), "{query}");
        assert_eq!((&first["line"], &first["end_line"]), (&7.into(), &11.into()));
    }
}

#[test]
fn activation_spreads_one_hop_and_no_further() {
    let shop = Sandbox::shop();
    let [source, partner, distant] = ["src/store/stock.py", "src/mail/outbox.py", "src/billing/refund.py"];
    assert_eq!(shop.find_with("reserve warehouse stock", &["--no-learn"]).paths(), [source]);
    let pairs = (0..7).flat_map(|n| {
        [task(&format!("a{n}"), "", &[source, partner]), task(&format!("b{n}"), "", &[partner, distant])]
    });
    shop.record(&pairs.flatten().collect::<Vec<_>>());
    assert_eq!(shop.find("reserve warehouse stock").paths(), [source, partner]);
}

#[test]
fn repeating_a_sure_search_makes_it_faster_and_no_surer_until_the_index_changes() {
    let shop = Sandbox::shop();
    let first = shop.find("InvoicePrinter");
    assert!(first["tier"] == "search" && first.confidence() > 0.7, "{}", first.0);
    (0..6).for_each(|_| drop(shop.find("InvoicePrinter")));
    let last = shop.find("InvoicePrinter");
    assert_eq!(
        (&last["tier"], last.first(), last.confidence()),
        (&"wormhole".into(), first.first(), first.confidence())
    );
    shop.write("src/new.py", "pass\n");
    assert_eq!(shop.find("InvoicePrinter")["tier"], "search");
}

#[test]
fn repeating_a_vague_search_raises_no_confidence() {
    let shop = Sandbox::shop();
    let first = shop.find("order of an item");
    assert!(first.confidence() < 0.7 && first.paths().len() > 1, "{}", first.0);
    for _ in 0..10 {
        assert_eq!(shop.find("order of an item"), first);
    }
}

#[test]
fn an_unused_link_fades_and_a_myelinated_one_outlasts_it() {
    let shop = Sandbox::shop();
    let start = 1_700_000_000;
    let mut events: Vec<Value> = at(start, task("once", "goodwill gesture", &["src/billing/refund.py"])).collect();
    events.extend(
        (0..60).flat_map(|n| at(start, task(&format!("often{n}"), "paper trail", &["src/billing/invoice.py"]))),
    );
    shop.record(&events);
    let tier = |query| shop.find_with(query, &["--no-learn"])["tier"].clone();
    assert_eq!([tier("goodwill gesture"), tier("paper trail")], ["wormhole", "wormhole"], "idle days must not count");

    let busy_days = (1..=100).flat_map(|day| at(start + day * DAY, task("elsewhere", "", &["README.md"])));
    shop.record(&busy_days.collect::<Vec<_>>());
    assert_eq!([tier("goodwill gesture"), tier("paper trail")], ["search", "wormhole"]);
}

#[test]
fn a_busy_file_does_not_win_unrelated_queries() {
    let shop = Sandbox::shop();
    shop.record(&(0..300).flat_map(|n| task(&n.to_string(), "", &["src/billing/invoice.py"])).collect::<Vec<_>>());
    let answer = shop.find("refund an order");
    assert_eq!(answer.paths()[..2], ["src/billing/refund.py", "src/billing/invoice.py"]);
    assert!(!shop.find("reserve stock").paths().contains(&"src/billing/invoice.py"));
}

#[test]
fn use_of_a_file_lifts_its_folder() {
    let shop = Sandbox::shop_with(TWINS);
    assert_eq!(shop.find_with("balance the ledger", &["--no-learn"]).first(), "src/east/ledger.py");
    shop.teach("a", "", &["src/west/other.py"]);
    assert_eq!(shop.find("balance the ledger").first(), "src/west/ledger.py");
}

#[test]
fn a_sessions_own_files_rank_higher_in_that_session_only() {
    let shop = Sandbox::shop_with(TWINS);
    for (session, path) in [("east", "src/east/ledger.py"), ("west", "src/west/ledger.py")] {
        shop.run(&["record", "read", path, "--session", session]).exits(0);
    }
    let lead = |session| {
        let answer = shop.find_with("balance the ledger", &["--no-learn", "--explain", "--session", session]);
        let score = |rank: usize| answer["results"][rank]["explain"]["score"].as_f64().unwrap();
        // The moments between the two reads may break a tie either way.
        (score(0) - score(1) > 0.01).then(|| answer.first().to_owned())
    };
    assert_eq!(
        [lead("west"), lead("east"), lead("other")],
        [Some("src/west/ledger.py".into()), Some("src/east/ledger.py".into()), None]
    );
}

#[test]
fn grep_lists_the_files_that_memory_favours_first() {
    let shop = Sandbox::shop_with(TWINS);
    let files = || shop.run(&["grep", "-l", "--no-learn", "balance_ledger"]).stdout;
    assert_eq!(files(), "src/east/ledger.py\nsrc/west/ledger.py\n");
    shop.teach("a", "", &["src/west/ledger.py"]);
    assert_eq!(files(), "src/west/ledger.py\nsrc/east/ledger.py\n");
}

#[test]
fn a_bad_event_costs_that_line_only() {
    let shop = Sandbox::shop();
    let lines = [
        "\u{feff}{\"session\": \"a\", \"kind\": \"search\", \"text\": \"goodwill gesture\", \"time\": \"2024-05-01 10:00:00+02:00\"}",
        "{\"kind\": \"edit\"",
        "",
        "{\"kind\": \"dance\"}",
        "{\"kind\": \"read\", \"path\": \"../outside.py\"}",
        "{\"kind\": \"end\", \"time\": \"01/02/2024\"}",
        "{\"session\": \"a\", \"kind\": \"edit\", \"path\": \"src/billing/refund.py\", \"time\": 1714550460}",
    ];
    let output = shop.run_with_input(&["record", "--stdin"], lines.join("\r\n")).exits(2);
    let named: Vec<&str> = output.stderr.lines().map(|line| line.split(": ").nth(1).unwrap()).collect();
    assert_eq!(named, ["line 2", "line 4", "line 5", "line 6"]);
    let events = shop.events();
    assert_eq!(
        events.iter().map(|event| &event["time"]).collect::<Vec<_>>(),
        ["2024-05-01T08:00:00Z", "2024-05-01T08:01:00Z"]
    );
    assert_eq!(shop.find("goodwill gesture").first(), "src/billing/refund.py");
}

#[test]
fn memory_rebuilt_from_the_log_gives_the_same_answers() {
    let shop = Sandbox::shop_with(TWINS);
    shop.teach("a", "customer goodwill gesture", &["src/billing/refund.py", "src/mail/outbox.py"]);
    shop.record(
        &(0..7)
            .flat_map(|n| task(&format!("b{n}"), "", &["src/store/stock.py", "src/west/ledger.py"]))
            .collect::<Vec<_>>(),
    );
    shop.find("where is the session cookie signed");
    append(&shop, "src/api/session.py");
    let answers = |shop: &Sandbox| {
        let queries = ["goodwill gesture", "session cookie signed", "reserve stock", "balance the ledger"];
        let mut answers = queries.map(|query| shop.find_with(query, &["--no-learn"])).into_iter().collect::<Vec<_>>();
        answers.push(shop.next(&["--no-learn", "src/store/stock.py"]));
        answers
    };
    let (taught, log) = (answers(&shop), shop.run(&["export"]).stdout);
    shop.stop();
    assert_eq!(answers(&shop), taught, "from the checkpoint");

    let state = shop.state_dir();
    shop.stop();
    std::fs::remove_dir_all(state).unwrap();
    assert_ne!(answers(&shop), taught);
    shop.write(shop.home.join("log.jsonl"), log);
    shop.run(&["import", shop.home.join("log.jsonl").to_str().unwrap()]).exits(0);
    assert_eq!(answers(&shop), taught, "from the log alone");
}

#[test]
fn a_save_just_before_a_stop_teaches_and_a_new_function_beside_it_takes_nothing_over() {
    let (shop, path, query) = (Sandbox::shop(), "src/api/session.py", "session cookie signed");
    shop.find(query);
    shop.write(path, shop.read(path).replace("sha256", "sha512"));
    shop.stop();
    assert_eq!(shop.find(query)["tier"], "wormhole");
    shop.write(path, "def helper():\n    return 42\n\n".to_owned() + &shop.read(path));
    let answer = shop.find(query);
    assert_eq!((&answer["results"][0]["symbol"], &answer["results"][0]["line"]), (&"sign_cookie".into(), &9.into()));
}

#[test]
fn an_edit_answers_the_find_that_offered_it_and_counts_once() {
    let shop = Sandbox::shop();
    for query in ["reserve stock", "issue refund order", "order refund issue"] {
        shop.find_with(query, &["--session", "a"]);
    }
    append(&shop, "src/billing/refund.py");
    shop.find_with("anything", &["--no-learn"]);
    shop.teach("a", "", &["src/billing/refund.py"]);
    assert_eq!(shop.find("reserve stock").paths(), ["src/store/stock.py"]);
    assert_eq!(shop.find("issue refund order")["results"][0]["why"][0], "edited after this query once");
}

#[test]
fn another_sessions_clock_does_not_end_a_task() {
    let shop = Sandbox::shop();
    let mut events: Vec<Value> = at(1_700_000_000, task("a", "goodwill gesture", &["src/billing/refund.py"])).collect();
    events.splice(1..1, at(1_700_009_000, task("b", "", &["README.md"])));
    shop.record(&events);
    assert_eq!(shop.find("goodwill gesture")["tier"], "wormhole");
}

#[test]
fn forgetting_a_query_also_forgets_the_longer_one_that_answered_it() {
    let shop = Sandbox::shop();
    shop.teach("a", "where is the goodwill gesture handled", &["src/billing/refund.py"]);
    assert_eq!(shop.find("goodwill gesture")["tier"], "wormhole");
    shop.run(&["forget", "--query", "goodwill gesture"]).exits(0);
    shop.run(&["find", "goodwill gesture"]).exits(1);
}
