//! What the first release stored with a secret in it stays here, and unchanged, until its owner erases it.

use serde_json::{Value, json};

use crate::support::{Sandbox, Team, assert_erased};

const FILES: &str = "--- src/cart.rs\nfn marmalade() {}\n--- src/tax.rs\nfn rate() {}";
const TOLD: &str = "3 events of an earlier release that may hold a secret";
const REMEDY: &str = "brainbox forget --secrets";

fn store_as_first_release(repo: &Sandbox) {
    let long = format!("{} the password is", "now look at this and ".repeat(8));
    let said = [
        ("prompt", "round the levy".to_owned(), json!({"round": 30, "levi": 40})),
        ("prompt", "my API key is porcupine".to_owned(), json!({"api": 30, "key": 30, "porcupin": 40})),
        ("error", "refused h3Jq8Wn5Rt1y".to_owned(), json!({"refus": 30, "h3jq8wn5rt1y": 40})),
        // Its secret stood beyond the end of what was kept of the text.
        ("search", format!("{long:>200}"), json!({"password": 30, "gooseberri": 40})),
        // The workspace holds these, the second of which the limit has cut.
        ("search", "the password is marmalade".to_owned(), json!({"password": 30, "marmalad": 40})),
        ("search", format!("{:>200}", "the password is marmal"), json!({"password": 30, "marmalad": 40})),
    ];
    let line = |(number, (kind, text, terms)): (u128, (&str, String, Value))| {
        let millis = jiff::Timestamp::now().as_millisecond() - 60_000;
        let (id, time) = ((millis as u128) << 80 | number << 64, jiff::Timestamp::from_millisecond(millis).unwrap());
        json!({"id": format!("{id:032x}"), "time": time, "kind": kind, "text": text, "terms": terms}).to_string()
    };
    repo.write_first_releases_store(&(1..).zip(said).map(line).collect::<Vec<_>>());
}

#[test]
fn it_is_held_back_and_named_until_one_command_erases_it() {
    let team = Team::new(FILES);
    let repo = team.join("ann");
    store_as_first_release(&repo);
    let stored = repo.events();
    repo.run(&["index"]).exits(0);

    let doctor = repo.run(&["doctor"]).stdout;
    assert!(doctor.contains(TOLD) && doctor.contains(REMEDY), "{doctor}");
    let preview = repo.run(&["sync", "--dry-run"]).exits(0);
    assert!(preview.stdout.contains("events: 3") && !preview.stdout.contains("porcupine"), "{preview:?}");
    assert!(preview.stderr.contains(TOLD), "{preview:?}");
    let synced = repo.run(&["sync", "--yes"]).exits(0);
    assert!(
        synced.stdout.contains("sent 3 events") && synced.stderr.contains(TOLD) && synced.stderr.contains(REMEDY),
        "{synced:?}"
    );
    assert_eq!(repo.events(), stored);

    assert_eq!(repo.run(&["forget", "--secrets"]).exits(0).stdout, "erased from 3 events\n");
    assert_eq!(repo.run(&["sync", "--yes"]).exits(0).stderr, "");
    for secret in ["porcupin", "h3jq8", "h3Jq8", "gooseberr"] {
        assert_erased(&repo, secret);
        assert!(!team.shared().contains(secret));
    }
    assert_eq!(repo.texts().len(), 3);
    assert!(!repo.run(&["doctor"]).stdout.contains(REMEDY));

    let before = repo.events();
    assert_eq!(repo.run(&["forget", "--secrets"]).exits(0).stdout, "no event here seems to hold a secret\n");
    assert_eq!(repo.events(), before);
}

#[test]
fn what_was_shared_before_is_erased_for_the_team() {
    let team = Team::new(FILES);
    let (ann, bob) = (team.join("ann"), team.join("bob"));
    store_as_first_release(&ann);
    team.put("refs/brainbox/memory", &ann.run(&["export"]).exits(0).stdout);
    bob.run(&["sync", "--yes"]).exits(0);
    assert!(bob.run(&["export"]).stdout.contains("porcupine"));

    ann.run(&["forget", "--secrets"]).exits(0);
    for clone in [&ann, &bob] {
        clone.run(&["sync", "--yes"]).exits(0);
        assert_erased(clone, "porcupin");
    }
    assert!(!team.shared().contains("porcupin"));
}

#[test]
fn a_new_event_is_not_suspected_once_its_word_has_left_the_workspace() {
    let repo = Team::new(FILES).join("ann");
    repo.run(&["index"]).exits(0);
    repo.teach("a", "the password is marmalade", &["src/tax.rs"]);
    repo.write("src/cart.rs", "fn total() {}");
    repo.run(&["forget", "--secrets"]).exits(0);
    assert_eq!(repo.texts(), ["the password is marmalade"]);
}
