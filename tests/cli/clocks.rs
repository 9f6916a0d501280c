//! Clocks that are wrong. Only a debug build lets a test set its clock.

use serde_json::{Value, json};

use crate::support::{Sandbox, Team, sync, task, wormhole};

const FILES: &str = "--- src/cart.rs\nfn total() {}\n--- src/tax.rs\nfn rate() {}";
const MONTH: i64 = 30 * 24;
const IN_2062: &str = "2062-01-01T00:00:00Z";
const LEVY: &str = "quarterly levy rounding";
const BASKET: &str = "goodwill gesture";

fn with_clock(repo: Sandbox) -> Sandbox {
    repo.set_clock(0);
    repo
}

fn at(time: impl Into<Value> + Copy, mut events: Vec<Value>) -> Vec<Value> {
    events.iter_mut().for_each(|event| event["time"] = time.into());
    events
}

fn ids(repo: &Sandbox) -> Vec<String> {
    repo.events().iter().map(|event| event["id"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_no_id_is_ahead(repo: &Sandbox) {
    let now = format!("{:012x}", jiff::Timestamp::now().as_millisecond() + 1000);
    assert!(ids(repo).iter().all(|id| *id < now), "{:?}", ids(repo));
}

#[track_caller]
fn assert_knows_both(repo: &Sandbox) {
    assert_eq!(
        [LEVY, BASKET].map(|query| wormhole(repo, query)),
        ["src/tax.rs", "src/cart.rs"].map(|p| Some(p.into()))
    );
}

#[test]
fn what_a_clone_with_a_fast_clock_has_stays_forgotten_whoever_syncs_first() {
    for subject in [&["--query", LEVY][..], &["--text", "levy"], &["src/tax.rs"]] {
        for order in [[0, 1], [1, 0]] {
            let team = Team::new(FILES);
            let clones = [team.join("ann"), team.join("bo")];
            let [ann, bo] = &clones;
            bo.set_clock(2);
            bo.teach("b", LEVY, &["src/tax.rs"]);
            bo.teach("c", BASKET, &["src/cart.rs"]);
            ann.run(&[&["forget"], subject].concat()).exits(0);
            for number in order {
                sync(&clones[number]);
            }
            assert_eq!(wormhole(&clones[order[1]], LEVY), None, "{subject:?} {order:?}");
            sync(&clones[order[0]]);
            assert_eq!((ann.events(), wormhole(ann, LEVY)), (bo.events(), None));
            assert_eq!(wormhole(ann, BASKET).unwrap(), "src/cart.rs");
        }
    }
}

#[test]
fn what_a_teammate_learns_days_after_a_forget_stays() {
    let team = Team::new(FILES);
    let (ann, bo) = (team.join("ann"), team.join("bo"));
    ann.set_clock(-48);
    ann.run(&["forget", "--text", "levy"]).exits(0);
    sync(&ann);
    bo.teach("b", LEVY, &["src/tax.rs"]);
    sync(&bo);
    assert_eq!(wormhole(&bo, LEVY).unwrap(), "src/tax.rs");
}

#[test]
fn sharing_and_forgetting_go_on_after_the_clock_was_a_month_ahead() {
    let team = Team::new(FILES);
    let (ann, bo) = (with_clock(team.join("ann")), team.join("bo"));
    bo.teach("b", "hide the codename", &["src/tax.rs"]);
    sync(&bo);
    ann.set_clock(MONTH);
    ann.teach("a", LEVY, &["src/tax.rs"]);
    sync(&ann);
    assert!(bo.run(&["sync"]).exits(0).stderr.contains("3 shared events from the future"));
    assert!(!team.held_in("refs/brainbox/memory").contains("levy"), "the first release would refuse the ref");

    ann.set_clock(0);
    ann.teach("c", BASKET, &["src/cart.rs"]);
    ann.run(&["forget", "--text", "codename"]).exits(0);
    for clone in [&ann, &bo] {
        assert_eq!(clone.run(&["sync"]).exits(0).stderr, "");
        assert_no_id_is_ahead(clone);
        assert_knows_both(clone);
    }
    assert_eq!((ann.events(), ann.texts()), (bo.events(), vec![LEVY.into(), BASKET.into()]));
}

#[test]
fn a_store_whose_ids_were_dragged_into_the_future_heals() {
    let (shop, now) = (Sandbox::with_files(FILES), jiff::Timestamp::now());
    shop.teach("a", LEVY, &["src/tax.rs"]);
    shop.teach("b", BASKET, &["src/cart.rs"]);
    let mut events = at(now.to_string().as_str(), shop.events());
    events.insert(0, json!({"kind": "end", "time": IN_2062}));
    let ahead = IN_2062.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    for (counter, event) in events.iter_mut().enumerate() {
        event["id"] = format!("{ahead:012x}{counter:04x}{:016x}", 7).into();
        event.as_object_mut().unwrap().remove("tree");
    }
    shop.write_first_releases_store(&Vec::from_iter(events.iter().map(Value::to_string)));

    assert_no_id_is_ahead(&shop);
    let other = Sandbox::with_files(FILES);
    let imported = other.run_with_input(&["import", "-"], shop.run(&["export"]).stdout).exits(0);
    assert_eq!(imported.stdout, "read 8 events, 8 new\n");
    [shop, other].iter().for_each(assert_knows_both);
}

#[test]
fn a_clock_that_is_behind_changes_no_id_of_a_log_that_is_borne_out() {
    let (worked, synced) = (with_clock(Sandbox::with_files(FILES)), with_clock(Sandbox::with_files(FILES)));
    for day in -3..=0 {
        worked.set_clock(24 * day);
        worked.teach("a", LEVY, &["src/tax.rs"]);
    }
    let other = Sandbox::with_files(FILES);
    other.teach("a", LEVY, &["src/tax.rs"]);
    synced.run_with_input(&["import", "-"], other.run(&["export"]).stdout).exits(0);
    for repo in [worked, synced] {
        let before = ids(&repo);
        repo.set_clock(-MONTH);
        repo.teach("b", BASKET, &["src/cart.rs"]);
        repo.set_clock(0);
        assert_eq!(ids(&repo)[..before.len()], before);
        assert_knows_both(&repo);
    }
}

/// Records events as of the future: by the clock, and by their own word.
const MISHAPS: [fn(&Sandbox, Vec<Value>); 2] = [
    |repo, events| {
        repo.set_clock(MONTH);
        repo.record(&events);
        repo.run(&["sleep"]).exits(0);
        repo.set_clock(0);
    },
    |repo, events| repo.record(&at(IN_2062, events)),
];

#[test]
fn an_event_from_the_future_ends_no_session() {
    for mishap in MISHAPS {
        let (repo, mut lesson) = (with_clock(Sandbox::with_files(FILES)), task("a", LEVY, &["src/tax.rs"]));
        let rest = lesson.split_off(1);
        repo.record(&lesson);
        mishap(&repo, task("b", BASKET, &["src/cart.rs"]));
        repo.record(&rest);
        assert_knows_both(&repo);
    }
}

#[test]
fn a_lesson_from_the_future_fades_like_any_other() {
    for mishap in MISHAPS {
        let repo = with_clock(Sandbox::with_files(FILES));
        repo.write(repo.state_dir().join("config.toml"), "half_life_days = 2.0");
        repo.stop();
        mishap(&repo, task("a", LEVY, &["src/tax.rs"]));
        for day in 0..4 {
            assert!(day > 0 || wormhole(&repo, LEVY).is_some());
            repo.set_clock(24 * day);
            repo.record(&[json!({"kind": "end"})]);
        }
        assert_eq!(wormhole(&repo, LEVY), None);
    }
}

#[test]
fn an_event_from_the_future_triggers_no_retention_and_a_real_pause_does() {
    for mishap in MISHAPS {
        let repo = with_clock(Sandbox::with_files(FILES));
        repo.write(repo.state_dir().join("config.toml"), "retention_days = 7");
        repo.stop();
        repo.teach("a", LEVY, &["src/tax.rs"]);
        mishap(&repo, task("b", BASKET, &["src/cart.rs"]));
        assert_eq!(repo.run(&["sleep", "--json"]).json()["expired_events"], 0);
        assert_knows_both(&repo);

        for hours in [2 * MONTH, 2 * MONTH + 25] {
            repo.set_clock(hours);
            repo.record(&[json!({"kind": "end"})]);
        }
        repo.run(&["sleep"]).exits(0);
        assert!(!repo.texts().contains(&LEVY.to_owned()) && wormhole(&repo, LEVY).is_none());
    }
}
