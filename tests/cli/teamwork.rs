//! Three clones with skewed clocks teach, forget, pin and sync at random, beside a model of what must be left.
//!
//! The model has no clock. A forget covers whatever was recorded by a clone that had not heard of it.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::trial::{seeded, setting, word};
use crate::support::{Sandbox, Team, sync, wormhole};

const STEPS: u64 = 45;
const TOPICS: u64 = 6;
const FILES: u64 = 6;
/// Any two clocks are less than a day apart, except for a moment in which one is a month ahead.
const MAX_SKEW_HOURS: i64 = 11;

/// Positions in `World::forgets`.
type Heard = BTreeSet<usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subject {
    Topic(u64),
    File(u64),
}

/// An event that must stay unless its subject is forgotten.
#[derive(Debug)]
struct Fact {
    /// Its kind, its session and its text or path.
    event: [String; 3],
    subject: Subject,
    heard: Heard,
}

struct Member {
    repo: Sandbox,
    skew: i64,
    heard: Heard,
}

struct World {
    members: [Member; 3],
    team: Team,
    shared: Heard,
    forgets: Vec<Subject>,
    facts: Vec<Fact>,
}

fn path(file: u64) -> String {
    format!("src/part {file}.rs")
}

fn query(topic: u64) -> String {
    format!("{} {}", word(2 * topic), word(2 * topic + 1))
}

fn events_of(repo: &Sandbox) -> Vec<[String; 3]> {
    let events = repo.events().into_iter().filter(|event| event["kind"] != "end" && event["kind"] != "forget");
    let mut events = Vec::from_iter(events.map(|event| {
        let about = event.get("text").unwrap_or(&event["path"]);
        [&event["kind"], &event["session"], about].map(|field| field.as_str().unwrap_or_default().to_owned())
    }));
    events.sort();
    events
}

impl World {
    fn new(random: &mut Rng) -> Self {
        let team = Team::new(&String::from_iter((0..FILES).map(|file| format!("--- {}\nfn f() {{}}\n", path(file)))));
        let members = ["ann", "bo", "cy"].map(|name| {
            let (repo, skew) = (team.join(name), random.i64(-MAX_SKEW_HOURS..=MAX_SKEW_HOURS));
            repo.set_clock(skew);
            Member { repo, skew, heard: Heard::new() }
        });
        Self { members, team, shared: Heard::new(), forgets: Vec::new(), facts: Vec::new() }
    }

    fn step(&mut self, number: u64, random: &mut Rng) {
        let (who, topic, file) = (random.usize(..3), random.u64(..TOPICS), random.u64(..FILES));
        let action = random.u8(..20);
        if action < 5 {
            return self.sync(who);
        }
        let Member { repo, skew, heard } = &mut self.members[who];
        let is_ahead = random.u8(..8) == 0;
        println!("{number}: clone {who}, action {action}, topic {topic}, file {file}, ahead {is_ahead}");
        repo.set_clock(*skew + if is_ahead { 30 * 24 } else { 0 });
        let session = format!("s{number}");
        let fact = |event: [&str; 3], subject| Fact { event: event.map(str::to_owned), subject, heard: heard.clone() };
        match action {
            5..12 => {
                let prompt = format!("{} {}", query(topic), word(100 + number));
                repo.teach(&session, &prompt, &[&path(file)]);
                self.facts.push(fact(["prompt", &session, &prompt], Subject::Topic(topic)));
                self.facts.push(fact(["edit", &session, &path(file)], Subject::File(file)));
            }
            12 => {
                let text = format!("look at **{}**", path(file));
                repo.record(&[serde_json::json!({"kind": "search", "session": session, "text": text})]);
                self.facts.push(fact(["search", &session, &text], Subject::File(file)));
            }
            13..15 => {
                repo.run(&["pin", &path(file)]).exits(0);
                self.facts.push(fact(["pin", "", &path(file)], Subject::File(file)));
            }
            15 => drop(repo.run(&["sleep"]).exits(0)),
            16 => repo.stop(),
            _ => {
                let (args, subject) = match action {
                    17 => (["--query", &query(topic)].map(str::to_owned), Subject::Topic(topic)),
                    18 => (["--text", &word(2 * topic).to_uppercase()].map(str::to_owned), Subject::Topic(topic)),
                    _ => (["--", &path(file)].map(str::to_owned), Subject::File(file)),
                };
                repo.run(&["forget", &args[0], &args[1]]).exits(0);
                heard.insert(self.forgets.len());
                self.forgets.push(subject);
            }
        }
        repo.set_clock(*skew);
    }

    fn sync(&mut self, who: usize) {
        print!("clone {who} syncs, {}", sync(&self.members[who].repo));
        self.shared.extend(&self.members[who].heard);
        self.members[who].heard.clone_from(&self.shared);
        let left = self.left_by(&self.shared);
        let back = Vec::from_iter(events_of(&self.members[who].repo).into_iter().filter(|event| !left.contains(event)));
        assert!(back.is_empty(), "clone {who} has {back:?}");
    }

    fn left_by(&self, forgets: &Heard) -> Vec<[String; 3]> {
        let stays = |fact: &&Fact| forgets.difference(&fact.heard).all(|&forget| self.forgets[forget] != fact.subject);
        let mut left = Vec::from_iter(self.facts.iter().filter(stays).map(|fact| fact.event.clone()));
        left.sort();
        left
    }

    fn check_end(&mut self) {
        [0, 1, 2, 0, 1].into_iter().for_each(|who| self.sync(who));
        let (left, first) = (self.left_by(&self.shared), &self.members[0].repo);
        assert_eq!(events_of(first), left);
        for Member { repo, .. } in &self.members[1..] {
            assert_eq!(repo.events(), first.events());
        }
        let shared = self.team.shared();
        for Fact { event, .. } in self.facts.iter().filter(|fact| fact.event[0] == "prompt") {
            let [_, session, prompt] = event;
            assert_eq!(shared.contains(prompt), left.contains(event), "{event:?}");
            if left.contains(event) {
                let edit = left.iter().find(|[kind, edited_in, _]| kind == "edit" && edited_in == session);
                assert_eq!(wormhole(first, prompt).as_ref(), edit.map(|[.., path]| path), "{event:?}");
            }
        }
    }
}

#[test]
fn three_clones_end_with_equal_logs_with_nothing_forgotten_back_and_nothing_else_gone() {
    let mut random = seeded();
    for round in 0..setting("BRAINBOX_TEST_TEAMS", 1) {
        println!("team {round}");
        let mut world = World::new(&mut random);
        (0..STEPS).for_each(|number| world.step(number, &mut random));
        world.check_end();
    }
}
