//! What sleep merges and prunes, and what it spares.

use super::*;
use crate::memory::event::Verdict;

fn learn(network: &mut Network, events: Vec<Event>) {
    events.iter().for_each(|event| network.learn(event));
}

fn pass(network: &mut Network, days: std::ops::RangeInclusive<i64>) {
    learn(network, days.map(|day| event(day, EventKind::End)).collect());
}

fn answer(day: i64, query: &str, result: &str) -> Event {
    let (cue, results, tier) = (cue(query), vec![path(result)], "search".into());
    Event { session: None, ..event(day, EventKind::Answer { cue, results, confidence: 0.5, tier, index: None }) }
}

/// Everything may be pruned, since no part of the network fits the budget.
fn cramped() -> Network {
    Network::new(Rates { hot_megabytes: 0, ..Rates::default() })
}

#[test]
fn only_what_is_weak_and_dormant_and_not_recalled_and_not_pinned_is_pruned() {
    let mut network = cramped();
    for name in ["spare", "recalled", "pinned"] {
        learn(&mut network, task(0, name, &[name]));
    }
    network.learn(&event(0, EventKind::Pin { path: path("pinned") }));
    pass(&mut network, 1..=100);
    learn(&mut network, task(100, "strong", &["strong"]));
    pass(&mut network, 101..=150);
    let mut glance = task(150, "fresh", &[]);
    glance.insert(1, event(150, EventKind::Read(Place::lines(path("fresh"), None))));
    learn(&mut network, glance);
    network.change_context(5, |context, around| context.weaken(context.links[0].file, 0.1, around));
    network.learn(&answer(150, "recalled", "elsewhere"));

    assert_eq!(network.sleep(None).pruned_contexts, 1);
    let left = ["spare", "recalled", "pinned", "strong", "fresh"].map(|query| leads(&network, query).is_some());
    assert_eq!(left, [false, true, true, true, true]);
    assert_eq!(leads(&network, "pinned").unwrap().1, 0.95);
}

#[test]
fn a_network_that_fits_its_budget_is_not_pruned() {
    let mut network = Network::default();
    learn(&mut network, task(0, "spare", &["a", "b"]));
    pass(&mut network, 1..=300);
    let slept = network.sleep(None);
    assert_eq!((slept.pruned_contexts, slept.pruned_synapses, slept.contexts), (0, 0, 1));
}

#[test]
fn a_days_pruning_takes_at_most_the_larger_of_fifty_and_a_fifth() {
    for (contexts, most) in [(100, 50), (400, 80)] {
        let mut network = cramped();
        for number in 0..contexts {
            learn(&mut network, task(0, &format!("q{number}"), &["only"]));
        }
        pass(&mut network, 1..=150);
        assert_eq!(network.sleep(None).pruned_contexts, most);
        assert_eq!(network.sleep(None).pruned_contexts, 0, "the same day");
        pass(&mut network, 151..=151);
        assert!(network.sleep(None).pruned_contexts >= 50);
    }
}

#[test]
fn contexts_that_say_the_same_pool_their_evidence_and_keep_both_wordings() {
    let (one, other, third) =
        ("retry the failed card payment", "retry the failed card charge", "retry the failed card scan");
    let mut network = Network::default();
    learn(&mut network, task(0, one, &["pay", "log"]));
    learn(&mut network, task(0, other, &["pay", "mail"]));
    learn(&mut network, task(0, third, &["scan"]));
    assert_eq!(leads(&network, one).unwrap().1, 0.6);

    let slept = network.sleep(None);
    assert_eq!((slept.merged_contexts, slept.contexts), (1, 2));
    for query in [one, other] {
        assert!(matches!(leads(&network, query), Some((file, 0.83..0.85)) if file == "pay"));
    }
    assert_eq!(leads(&network, third).unwrap().0, "scan");
}

#[test]
fn an_old_short_query_is_still_found_among_many_that_share_its_word() {
    let mut network = Network::default();
    learn(&mut network, task(0, "auth", &["first"]));
    for number in 0..600 {
        learn(&mut network, task(0, &format!("auth a{number} b{number}"), &["other"]));
    }
    assert_eq!(leads(&network, "auth").unwrap().0, "first");
    assert_eq!(leads(&network, "auth a3 b3").unwrap().0, "other");
}

#[test]
fn a_file_keeps_its_fifty_strongest_neighbours() {
    let mut network = Network::default();
    for number in (0..60).chain(55..60) {
        learn(&mut network, task(0, "prune the hedge", &["hub", &format!("leaf{number}")]));
    }
    network.sleep(None);
    let hub = network.key("hub").unwrap();
    let weights: Vec<f32> = network.partners(hub).map(|(_, weight)| weight).collect();
    assert_eq!((weights.len(), &weights[4..6]), (50, &[0.2, 0.1][..]));
    assert!(network.weights().all(|(key, _)| key == hub || network.rank(key) < network.rank(hub)));
}

#[test]
fn a_wormhole_that_a_person_keeps_ignoring_weakens() {
    let mut network = Network::default();
    learn(&mut network, task(0, "parser", &["old"]));
    for _ in 0..2 {
        network.learn(&answer(0, "parser", "old"));
        network.learn(&Event { session: None, ..event(0, EventKind::Write(Place::lines(path("new"), None))) });
    }
    network.sleep(Some(DAY));
    assert!(leads(&network, "parser").unwrap().1 < network.rates().wormhole_strength);
}

#[test]
fn a_verdict_outweighs_the_episode_that_is_still_open() {
    let mut network = Network::default();
    let mut events = task(0, "parser", &["wrong"]);
    events.insert(
        2,
        event(
            0,
            EventKind::Feedback { verdict: Verdict::Bad, place: Place::lines(path("wrong"), None), cue: cue("parser") },
        ),
    );
    learn(&mut network, events);
    assert_eq!(network.activate(&cue("parser"))[0].inhibitions.len(), 1);
    learn(&mut network, task(1, "parser", &["wrong"]));
    assert_eq!(network.activate(&cue("parser"))[0].inhibitions, []);
}
