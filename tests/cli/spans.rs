//! Which lines of a file an answer offers.

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox};

const TOPICS: [&str; 10] =
    ["weight", "colour", "owner", "expiry", "label", "region", "courier", "wrapping", "receipt", "currency"];

fn repo_with(files: &[(&str, String)]) -> Sandbox {
    let repo = Sandbox::new();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit("Start");
    repo.run(&["index"]).exits(0);
    repo
}

fn first_place(answer: &Answer) -> (&str, u64, u64) {
    let first = &answer["results"][0];
    (first["symbol"].as_str().unwrap_or(""), first["line"].as_u64().unwrap(), first["end_line"].as_u64().unwrap())
}

fn line_of(text: &str, wanted: &str) -> u64 {
    text.lines().position(|line| line.contains(wanted)).unwrap() as u64 + 1
}

/// Every span, with its file, in the order in which to read them.
fn reading_order(answer: &Answer) -> Vec<(&str, &Value)> {
    let results = answer["results"].as_array().unwrap().iter();
    let spans = results.flat_map(|hit| hit["spans"].as_array().unwrap().iter().map(|span| (&hit["path"], span)));
    let mut spans: Vec<_> = spans.map(|(path, span)| (path.as_str().unwrap(), span)).collect();
    spans.sort_by(|a, b| b.1["confidence"].as_f64().partial_cmp(&a.1["confidence"].as_f64()).unwrap());
    spans
}

/// A class of 500 lines, with one method about coupons.
fn basket() -> String {
    let method = |name: &str| {
        let steps: String = (0..7).map(|step| format!("        value = self.{name}[{step}] or value\n")).collect();
        format!("    def update_{name}(self, value):\n{steps}        return value\n\n")
    };
    let methods = |round: u32| TOPICS.map(|topic| method(&format!("{topic}{round}"))).concat();
    let coupons = "    # Each one counts once.\n    def count_coupons(self):\n        return len(self.coupons) + 1\n\n";
    format!(
        "class Basket:\n{}{coupons}{}",
        (0..3).map(methods).collect::<String>(),
        (3..5).map(methods).collect::<String>()
    )
}

#[test]
fn a_method_is_offered_with_its_comment_and_not_its_class() {
    let repo = repo_with(&[("basket.py", basket())]);
    let (answer, line) = (repo.find("Basket miscounts its coupons"), line_of(&basket(), "def count_coupons"));
    assert_eq!(first_place(&answer), ("count_coupons", line - 1, line + 1));

    let mut spans: Vec<(u64, u64)> = reading_order(&answer)
        .iter()
        .map(|(_, s)| (s["line"].as_u64().unwrap(), s["end_line"].as_u64().unwrap()))
        .collect();
    spans.sort_unstable();
    assert!(spans.len() > 1 && spans.windows(2).all(|pair| pair[0].1 < pair[1].0), "{spans:?}");
}

#[test]
fn one_branch_of_a_long_function_is_offered_under_its_name() {
    let branch = |topic: &str| {
        let steps: String = (0..17).map(|step| format!("    state.{topic}[{step}] = event.value;\n")).collect();
        format!("  if (event.kind === '{topic}') {{\n{steps}  }}\n\n")
    };
    let branches = |round: u32| TOPICS.map(|topic| branch(&format!("{topic}{round}"))).concat();
    let text = format!(
        "export function handleEvent(state, event) {{\n{}{}{}{}{}}}\n",
        branches(0),
        branches(1),
        branch("refund"),
        branches(2),
        branches(3)
    );
    let repo = repo_with(&[("events.js", text.clone())]);
    let line = line_of(&text, "'refund'");
    assert_eq!(first_place(&repo.find("what happens on a refund event")), ("handleEvent", line, line + 18));
}

#[test]
fn every_site_of_a_quoted_string_comes_before_looser_matches() {
    let loose =
        "def hide_room_options_button(room):\n    # The button with the room's options.\n    room.options.hide()\n";
    let repo = repo_with(&[
        ("src/room_options_button.py", loose.to_owned()),
        ("web/header.js", "export function header() {\n  return label('Room options');\n}\n".to_owned()),
        ("tests/test_header.py", "def test_title():\n    assert 'Room options' in page()\n".to_owned()),
        ("lang/en.json", "{\n  \"title\": \"Room options\"\n}\n".to_owned()),
    ]);
    let answer = repo.find("hide the \"Room options\" button");
    for mut first in [answer.paths(), reading_order(&answer).into_iter().map(|(path, _)| path).collect()] {
        first[..3].sort_unstable();
        assert_eq!(first[..4], ["lang/en.json", "tests/test_header.py", "web/header.js", "src/room_options_button.py"]);
    }
}

#[test]
fn every_site_of_a_rare_name_comes_before_looser_matches() {
    let repo = repo_with(&[
        (
            "src/retry/delay.py",
            "def delay(retry):\n    # The delay of a retry grows.\n    return retry * 2\n".to_owned(),
        ),
        (
            "src/client.py",
            "def a():\n    return max_retry_delay\n\ndef b():\n    pass\n\ndef c():\n    log(max_retry_delay)\n"
                .to_owned(),
        ),
        ("docs/options.md", "# Options\n\nSet max_retry_delay.\n".to_owned()),
    ]);
    let answer = repo.find("the delay of a retry ignores max_retry_delay");
    let mut first: Vec<_> =
        reading_order(&answer)[..3].iter().map(|(path, span)| (*path, span["line"].as_u64())).collect();
    first.sort_unstable();
    assert_eq!(first, [("docs/options.md", Some(1)), ("src/client.py", Some(1)), ("src/client.py", Some(7))]);
}

#[test]
fn a_file_that_has_a_rare_name_is_one_of_its_sites() {
    let repo = repo_with(&[
        ("web/PantryRow.vue", "<template>\n  <input v-model=\"amount\">\n</template>\n".to_owned()),
        ("web/page.vue", "<template>\n  <PantryRow />\n</template>\n".to_owned()),
    ]);
    assert_eq!(repo.find("reorder the fields of PantryRow").paths(), ["web/PantryRow.vue", "web/page.vue"]);
}

#[test]
fn a_setting_is_offered_with_its_comment() {
    let setting =
        |topic: &str| format!("# Which {topic} things have.\n# Set this variable to change it.\nSHOP_{topic}=1\n\n");
    let settings: String = (0..79).map(|number| setting(&format!("{}{number}", TOPICS[number % 10]))).collect();
    let text = format!(
        "{settings}# How long deleted items stay in the recycle bin, in days.\nRECYCLE_BIN_LIFETIME=30\n\n{}",
        setting("tax")
    );
    let repo = repo_with(&[(".env.example", text)]);
    let answer = repo.find("which variable sets how long things stay in the bin");
    assert_eq!((first_place(&answer).1, first_place(&answer).2), (317, 318));
}

#[test]
fn the_lines_that_were_read_for_a_question_are_its_answer() {
    let (repo, question) = (repo_with(&[("basket.py", basket())]), "how is the goodwill gesture worked out");
    for session in ["a", "b", "c"] {
        repo.record(&[
            json!({"session": session, "kind": "prompt", "text": question}),
            json!({"session": session, "kind": "read", "path": "basket.py", "line": 110, "end_line": 135}),
            json!({"session": session, "kind": "end"}),
        ]);
    }
    let (_, first, last) = first_place(&repo.find(question));
    assert_eq!((first, last), (110, 135));
}

#[test]
fn a_verdict_on_a_place_moves_the_answer_within_its_file() {
    let (repo, question) = (repo_with(&[("basket.py", basket())]), "Basket miscounts its coupons");
    let [coupons, label] = ["def count_coupons", "def update_label2"].map(|text| line_of(&basket(), text));
    repo.run(&["feedback", "bad", &format!("basket.py:{coupons}"), "--query", question]).exits(0);
    let answer = repo.find_with(question, &["--no-learn"]);
    assert!(answer.first() == "basket.py" && !answer.to_string().contains("count_coupons"), "{answer:?}");
    repo.run(&["feedback", "good", &format!("basket.py:{}", label + 2), "--query", question]).exits(0);
    assert_eq!(first_place(&repo.find(question)), ("update_label2", label, label + 8));
}

#[test]
fn the_reply_names_the_words_that_no_file_holds() {
    let shop = Sandbox::shop_with("--- src/cache.py\ndef load_cache(config):\n    return config.cache");
    let query = "where is the Redis cache configured";
    assert_eq!(shop.find(query)["absent"], json!(["Redis"]));
    assert!(shop.run(&["find", "--code", query]).stdout.contains("Redis"));
    assert_eq!(shop.find("where is the session cookie signed")["absent"], json!([]));
}

#[test]
fn next_gives_the_place_that_has_to_do_with_the_last_file() {
    let tests = format!("{}\ndef test_refund():\n    assert issue_refund(order)\n", basket());
    let shop = Sandbox::shop();
    shop.write("tests/test_refund.py", &tests);
    let answer = shop.next(&["src/billing/refund.py"]);
    let position = answer.paths().iter().position(|path| *path == "tests/test_refund.py").unwrap();
    assert_eq!(answer["results"][position]["symbol"], "test_refund");
}
