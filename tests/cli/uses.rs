//! `brainbox uses`, its MCP tool, and the nearest symbols.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::mcp::Server;
use crate::support::Sandbox;

const FILES: [(&str, &str); 9] = [
    (
        "src/cart.py",
        "class Cart:\n    def add_item(self, item):\n        self.total += item.price\n\n    def add_items(self, items):\n        for item in items:\n            self.add_item(item)\n",
    ),
    ("src/basket.py", "class Basket:\n    def add_item(self, item):\n        pass\n"),
    (
        "src/app.py",
        "from cart import Cart\r\n\r\ndef main():\r\n    Cart().add_item(größe)  # add_item\r\n\r\nCart().add_item(2)\r\n",
    ),
    ("a_test.py", "def test_cart():\n    Cart().add_item(1)\n"),
    ("README.md", "# Shop\n\nCall `add_item` to buy.\n"),
    ("src/lib.rs", "fn tax() {}\n#[cfg(test)]\nmod tests {\n    fn it() { tax(); }\n}\nfn größe() { tax(); }\n"),
    ("src/order.rb", "class Order\n  def paid?\n    paid\n  end\n  def ship\n    go if paid?\n  end\nend\n"),
    (
        "app/Api/Client.php",
        "<?php\nnamespace App\\Api;\nclass Client {\n  private $token;\n  // The token.\n  function send() { return $this->token; }\n}\n",
    ),
    ("app/Api.php", "<?php\nnamespace App;\nclass Api {}\n"),
];

fn shop() -> Sandbox {
    let repo = Sandbox::new();
    FILES.iter().for_each(|(path, text)| repo.write(path, text));
    repo
}

fn uses(repo: &Sandbox, args: &[&str]) -> Value {
    repo.run(&[&["uses", "--json"], args].concat()).exits(0).json()
}

/// Each of a list's entries as `path:line symbol`.
fn places(list: &Value) -> Vec<String> {
    let place = |entry: &Value| {
        format!("{}:{} {}", entry["path"].as_str().unwrap(), entry["line"], entry["symbol"].as_str().unwrap_or("-"))
    };
    list.as_array().unwrap().iter().map(place).collect()
}

#[test]
fn definitions_come_first_and_then_code_before_tests() {
    let repo = shop();
    let expected = "\
add_item: 2 definitions, 5 uses in 4 files, by name (namesakes too)
src/cart.py:2-3 in Cart: def add_item(self, item):
src/basket.py:2-3 in Basket: def add_item(self, item):

src/cart.py
  Cart.add_items
    7: self.add_item(item)
src/app.py
  main
    4: Cart().add_item(größe)  # add_item
  6: Cart().add_item(2)
README.md
  Shop
    3: Call `add_item` to buy.
a_test.py (tests)
  test_cart
    2: Cart().add_item(1)
";
    assert_eq!(repo.run(&["uses", "Cart.add_item()"]).exits(0).stdout, expected);
    let (mut server, _) = Server::initialized(&repo, "a", "2025-06-18");
    assert_eq!(server.call("uses", json!({"symbol": "Cart::add_item", "glob": ""})).unwrap(), expected.trim_end());
    assert!(server.call("uses", json!({"symbol": "two words"})).unwrap_err().contains("one name"));

    let expected = json!({
        "definitions": [{"path": "src/lib.rs", "line": 1, "end_line": 1, "symbol": "tax"}],
        "uses": [
            {"path": "src/lib.rs", "line": 6, "symbol": "größe", "text": "fn größe() { tax(); }", "is_test": false},
            {"path": "src/lib.rs", "line": 4, "symbol": "it", "text": "fn it() { tax(); }", "is_test": true},
        ],
        "complete": true,
        "more": 0,
    });
    assert_eq!(uses(&repo, &["tax"]), expected);
    assert_eq!(places(&uses(&repo, &["add_item", "-g", "*.md"])["uses"]), ["README.md:3 Shop"]);
    assert!(repo.events().iter().all(|event| event["kind"] == "write"));
}

#[test]
fn it_has_the_lines_of_a_whole_word_grep() {
    let repo = shop();
    let utf16: Vec<u8> =
        "\u{feff}def wide():\r\n    add_item(größe)\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("src/wide.py", utf16);
    repo.write(
        "src/long.py",
        "# filler that runs past the words of the index\n".repeat(12_000) + "def late():\n    add_item(1)\n",
    );
    repo.write("web/app.min.js", format!("{0}add_item(a);{0}", "b=é;".repeat(2000)));
    repo.write("logo.png", b"\0 add_item");
    (0..140).for_each(|number| repo.write(format!("lib/{number}.py"), "go = item\n"));
    for word in ["add_item", "item", "Cart", "größe", "total", "go", "a", "Api", "paid", "late"] {
        let grep = repo.run(&["grep", "-w", "-o", "-F", word]).exits(0);
        let expected: BTreeSet<&str> = grep.stdout.lines().map(|line| line.rsplit_once(':').unwrap().0).collect();
        let answer = uses(&repo, &[word]);
        let found = [places(&answer["definitions"]), places(&answer["uses"])].concat();
        let mut found: Vec<&str> = found.iter().map(|place| place.split_once(' ').unwrap().0).collect();
        found.sort_unstable();
        assert_eq!(found, Vec::from_iter(expected), "{word}");
        assert_eq!((&answer["complete"], &answer["more"]), (&json!(true), &json!(0)));
    }
    let answer = uses(&repo, &["add_item"]);
    let found = places(&answer["uses"]);
    assert!(
        ["src/wide.py:2 wide", "src/long.py:12002 late"].iter().all(|place| found.contains(&(*place).into())),
        "{found:?}"
    );
    let minified = answer["uses"].as_array().unwrap().iter().find(|one| one["path"] == "web/app.min.js").unwrap();
    let text = minified["text"].as_str().unwrap();
    assert!(text.len() < 180 && text.starts_with('…') && text.contains("add_item(a)"), "{text}");
}

#[test]
fn a_name_is_read_as_its_language_writes_it() {
    let repo = shop();
    let check = |symbol: &str, definitions: &[&str], used: &[&str]| {
        let answer = uses(&repo, &[symbol]);
        assert_eq!(places(&answer["definitions"]), definitions, "{symbol}");
        assert_eq!(places(&answer["uses"]), used, "{symbol}");
    };
    check("Order#paid?", &["src/order.rb:2 paid?"], &["src/order.rb:6 ship"]);
    check("$token", &["app/Api/Client.php:4 token"], &["app/Api/Client.php:6 send"]);
    check("größe?", &["src/lib.rs:6 größe"], &["src/app.py:4 main"]);
    check("self.total", &[], &["src/cart.py:3 add_item"]);
}

#[test]
fn it_is_complete_while_there_is_no_index() {
    let repo = shop();
    // Enough that they are not indexed while the first request waits.
    (0..40).for_each(|number| repo.write(format!("lib/{number}.py"), "def filler(): pass\n".repeat(10_000)));
    let answer = uses(&repo, &["paid?", "-g", "src/*"]);
    assert_eq!(places(&answer["definitions"]), ["src/order.rb:2 paid?"]);
    assert_eq!((places(&answer["uses"]), &answer["complete"]), (vec!["src/order.rb:6 ship".into()], &json!(true)));
}

#[test]
fn a_php_namespace_is_not_a_definition() {
    let repo = shop();
    let answer = uses(&repo, &["Api"]);
    assert_eq!(places(&answer["definitions"]), ["app/Api.php:3 Api"]);
    assert_eq!(places(&answer["uses"]), ["app/Api/Client.php:2 -"]);
    assert_eq!(repo.find("class Api").first(), "app/Api.php");
}

#[test]
fn a_prefix_or_a_slip_gets_the_nearest_names() {
    let repo = shop();
    repo.run(&["index"]).exits(0);
    for (typed, nearest) in
        [("add_it", "add_item, add_items"), ("add_itme", "add_item"), ("addItems", "add_items, add_item")]
    {
        let printed = repo.run(&["uses", typed]).exits(1).stdout;
        assert!(printed.ends_with(&format!("(nearest defined names: {nearest})\n")), "{printed}");
    }
    let nothing = repo.run(&["uses", "--json", "Baskte"]).exits(1);
    assert_eq!(nothing.json(), json!({"definitions": [], "uses": [], "complete": true, "more": 0}));
    assert!(nothing.stderr.contains("Basket"));
    for (typed, place) in [
        ("add_itmes", "src/cart.py:5: add_items"),
        ("test_ca", "a_test.py:1: test_cart"),
        ("shi", "src/order.rb:5: ship"),
    ] {
        let printed = repo.run(&["find", "--typing", typed]).exits(0).stdout;
        assert!(printed.starts_with(place), "{typed}: {printed}");
    }
}

#[test]
fn thousands_of_uses_are_counted_by_file_within_the_budget() {
    let repo = shop();
    (0..60).for_each(|number| repo.write(format!("lib/till_{number}.py"), "tax(1)\n".repeat(50)));
    for budget in [60, 200, 2000] {
        let printed = repo.run(&["uses", "tax", "--budget", &budget.to_string()]).exits(0).stdout;
        assert!(printed.len() <= 3 * budget && printed.contains("3002 uses in 61 files"), "{printed}");
        assert!(printed.contains("not shown") && (budget < 200 || printed.contains(".py: 50\n")), "{printed}");
        let printed = repo.run(&["uses", "tax", "--json", "--budget", &budget.to_string()]).exits(0);
        let answer = printed.json();
        let listed = places(&answer["definitions"]).len() + places(&answer["uses"]).len();
        assert!(printed.stdout.len() <= 3 * budget && answer["complete"] == false && answer["more"] == 3003 - listed);
    }
    assert!(repo.run(&["uses", "tax"]).exits(0).stdout.len() <= 6000);
    let answer = uses(&repo, &["tax", "-n", "2"]);
    assert_eq!((places(&answer["uses"]).len(), &answer["more"], &answer["complete"]), (2, &json!(3000), &json!(false)));
    assert_eq!(places(&uses(&repo, &["tax"])["uses"]).len(), 3002);
}

#[test]
fn no_secret_or_escape_code_is_shown_and_what_is_left_out_is_named() {
    let repo = shop();
    repo.write(".env", "DIAL_KEY=hunter2\n");
    repo.write("src/keys.py", "dial(DIAL_KEY, '\x1b[2J\u{9b}', 'postgres://ann:hunter2@db/shop')\n");
    for flags in [&[][..], &["--json"]] {
        let printed = repo.run(&[&["uses", "DIAL_KEY"], flags].concat()).exits(0);
        let all = printed.stdout + &printed.stderr;
        assert!(!all.contains(['\x1b', '\u{9b}']) && !all.contains("hunter2"), "{all}");
        assert!(all.contains("src/keys.py") && all.contains("secret, so not shown: .env"), "{all}");
    }
    assert_eq!(uses(&repo, &["DIAL_KEY"])["complete"], false);

    let write_huge = |path: &str, head: String| {
        repo.write(path, head);
        std::fs::File::options().write(true).open(repo.path(path)).unwrap().set_len(33 << 20).unwrap();
    };
    write_huge("film.mp4", String::new());
    assert_eq!(uses(&repo, &["tax"])["complete"], true);
    write_huge("dump.sql", "select 1;\n".repeat(1000));
    let printed = repo.run(&["uses", "--json", "tax"]).exits(0);
    assert!(printed.json()["complete"] == false && printed.stderr.contains("dump.sql"), "{}", printed.stderr);
    assert_eq!(uses(&repo, &["tax", "-g", "*.rs"])["complete"], true);
}
