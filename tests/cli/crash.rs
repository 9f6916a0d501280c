//! Kills the daemon at random moments of its work, and checks the state after each.
//! `docs/internals/testing.md` has the method, and the command for a full run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::process::Signal;
use serde_json::json;

use crate::support::trial::{function, seeded, setting, word};
use crate::support::{Daemon, Output, Sandbox, task};

const KILLS_PER_REPOSITORY: u64 = 100;
const FILES: u64 = 60;
/// The first so many files change, and the others are what lessons lead to.
const CHANGING_FILES: u64 = 40;
/// Enough for a segment that is written to disk at once.
const FUNCTIONS_PER_FILE: u64 = 350;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Recording,
    Indexing,
    Sleeping,
    Forgetting,
    Starting,
    Leaving,
}

const ROTA: [Work; 10] = {
    use Work::*;
    [Recording, Indexing, Sleeping, Starting, Recording, Indexing, Sleeping, Forgetting, Sleeping, Leaving]
};

#[test]
fn kills_at_random_moments_lose_nothing_that_was_acknowledged() {
    let (kills, mut random) = (setting("BRAINBOX_TEST_KILLS", 20), seeded());
    // For each kind of work: the kills, and those that cut it off.
    let (mut tally, mut events) = (BTreeMap::<Work, (u64, u64)>::new(), 0);
    for first in (0..kills).step_by(KILLS_PER_REPOSITORY as usize) {
        let mut trial = Trial::new();
        for kill in first..kills.min(first + KILLS_PER_REPOSITORY) {
            let work = ROTA[kill as usize % ROTA.len()];
            let was_cut_off = trial.kill_during(work, &mut random);
            trial.check(&format!("after kill {kill}, while {work:?}"));
            let counts = tally.entry(work).or_default();
            *counts = (counts.0 + 1, counts.1 + u64::from(was_cut_off));
        }
        trial.check_for_litter();
        events += 3 * trial.lessons.acknowledged.len();
    }
    tally.iter().for_each(|(work, (kills, cut))| println!("{work:?}: {kills} kills, of which {cut} cut the work off"));
    println!("{events} acknowledged events, all kept");
    assert!(tally.values().any(|&(_, cut)| cut > 0), "no kill met any work");
}

struct Trial {
    repo: Sandbox,
    lessons: Lessons,
    /// How often the changing files have been written.
    edition: u64,
    /// How long each kind of work takes on this machine, when left alone.
    durations: BTreeMap<Work, Duration>,
}

/// Tasks of three events, each with a session and a question of its own.
#[derive(Default)]
struct Lessons {
    sent: u64,
    acknowledged: Vec<u64>,
}

impl Lessons {
    fn teach(&mut self, repo: &Sandbox, count: u64) -> Output {
        let numbers = self.sent..self.sent + count;
        self.sent += count;
        let events = numbers.clone().flat_map(|n| task(&format!("lesson{n}"), &question(n), &[&target(n)]));
        let output = repo.run_with_input(&["record", "--stdin"], events.map(|e| format!("{e}\n")).collect::<String>());
        self.acknowledged.extend(numbers.filter(|_| output.code == 0));
        output
    }
}

impl Trial {
    fn new() -> Self {
        let repo = Sandbox::new();
        (0..FILES).for_each(|file| repo.write(path(file), function(&word(file))));
        repo.commit("Start");
        let mut trial = Self { repo, lessons: Lessons::default(), edition: 0, durations: BTreeMap::new() };
        trial.lessons.teach(&trial.repo, 1).exits(0);
        for work in BTreeSet::from(ROTA) {
            trial.prepare(work);
            let began = Instant::now();
            perform(&trial.repo, work).exits(0);
            trial.durations.insert(work, began.elapsed());
        }
        trial
    }

    /// Gives the daemon something to do.
    fn prepare(&mut self, work: Work) {
        self.lessons.teach(&self.repo, 5).exits(0);
        if matches!(work, Work::Indexing | Work::Leaving) {
            self.edition += 1;
            // A small change is still unsaved when the daemon leaves.
            let functions = if work == Work::Indexing { FUNCTIONS_PER_FILE } else { 1 };
            for file in 0..CHANGING_FILES {
                let names = (0..functions).map(|n| word(1_000_000 + file * FUNCTIONS_PER_FILE + n));
                let text: String = names.chain([self.edition_word()]).map(|name| function(&name)).collect();
                self.repo.write(path(file), text);
            }
        }
        match work {
            Work::Leaving => drop(self.repo.run(&["index"]).exits(0)),
            Work::Forgetting => self.repo.record(&task("regret", "a passing fancy", &[&path(0)])),
            // It has a killed daemon's state to recover.
            Work::Starting => Daemon::serving(&self.repo).kill(),
            _ => {}
        }
    }

    /// Returns whether the work was still going on.
    fn kill_during(&mut self, work: Work, random: &mut Rng) -> bool {
        let daemon = Daemon::serving(&self.repo);
        self.prepare(work);
        let delay = self.durations[&work].mul_f64(random.f64());
        match work {
            Work::Starting => {
                let mut daemon = self.repo.command(&["daemon"]).stderr(Stdio::piped()).spawn().unwrap();
                thread::sleep(delay);
                daemon.kill().unwrap();
                !Output::from(daemon.wait_with_output().unwrap()).stderr.contains("serves as process")
            }
            Work::Leaving => {
                daemon.signal(Signal::TERM);
                thread::sleep(delay);
                let is_alive = daemon.is_alive();
                daemon.kill();
                is_alive
            }
            _ => self.kill_among_clients(&daemon, work, delay, random.fork()),
        }
    }

    /// One client asks for the work while another records, again and again.
    fn kill_among_clients(&mut self, daemon: &Daemon, work: Work, delay: Duration, mut random: Rng) -> bool {
        let (Self { repo, lessons, .. }, is_over) = (self, AtomicBool::new(false));
        // A request either succeeds, or says that it was cut off.
        let is_cut_off = |output: Output| output.code != 0 && output.fails_with("ended before").code == 2;
        thread::scope(|scope| {
            let worker = scope.spawn(|| is_cut_off(perform(repo, work)));
            let recorder = scope.spawn(|| {
                let mut was_cut_off = false;
                while !is_over.load(Relaxed) {
                    was_cut_off |= is_cut_off(lessons.teach(repo, random.u64(1..8)));
                }
                was_cut_off
            });
            thread::sleep(delay);
            is_over.store(true, Relaxed);
            daemon.kill();
            worker.join().unwrap() | (recorder.join().unwrap() && work == Work::Recording)
        })
    }

    fn check(&self, when: &str) {
        let repo = &self.repo;
        // First, while the new daemon may still be finding its feet.
        let grepped = repo.run(&["grep", "--no-learn", "-l", &self.edition_word()]).exits(0);
        let expected: BTreeSet<String> = (0..CHANGING_FILES).map(path).collect();
        assert_eq!(grepped.lines().into_iter().map(String::from).collect::<BTreeSet<_>>(), expected, "{when}");

        let (export, mut counts) = (repo.run(&["export"]).exits(0).stdout, BTreeMap::<u64, u64>::new());
        for rest in export.split(r#""session":"lesson"#).skip(1) {
            *counts.entry(rest[..rest.find('"').unwrap()].parse().unwrap()).or_default() += 1;
        }
        for lesson in &self.lessons.acknowledged {
            assert_eq!(counts.get(lesson), Some(&3), "the events of lesson {lesson}, {when}");
        }

        repo.run(&["index"]).exits(0);
        let status = repo.status();
        assert_eq!((&status["warnings"], &status["files"]), (&json!([]), &json!(FILES)), "{when}");
        for &lesson in [self.lessons.acknowledged.first(), self.lessons.acknowledged.last()].into_iter().flatten() {
            let answer = repo.find_with(&question(lesson), &["--no-learn"]);
            assert_eq!((answer.first(), &answer["tier"]), (&*target(lesson), &json!("wormhole")), "{when}");
        }
        let found = repo.find_with(&self.edition_word(), &["--no-learn", "--no-memory", "-n", "100"]);
        assert_eq!(found.paths().into_iter().map(String::from).collect::<BTreeSet<_>>(), expected, "{when}");
    }

    /// No store was set aside, no bug was met, and half-written files do not pile up.
    fn check_for_litter(&self) {
        let state_dir = self.repo.state_dir();
        self.repo.stop();
        let log = self.repo.read(state_dir.join("daemon.log"));
        assert!(!log.contains("ERROR"), "{log}");
        for entry in fs::read_dir(state_dir).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(!name.contains("damaged") && !name.contains("tmp"), "{name} was left behind");
        }
    }

    fn edition_word(&self) -> String {
        word(10_000 + self.edition)
    }
}

fn perform(repo: &Sandbox, work: Work) -> Output {
    repo.run(match work {
        Work::Recording => &["record", "prompt", "meanwhile", "--session", "bystander"],
        Work::Indexing => &["index"],
        Work::Sleeping => &["sleep"],
        Work::Forgetting => &["forget", "--query", "a passing fancy"],
        Work::Starting => &["record", "end", "--session", "bystander"],
        Work::Leaving => &["stop"],
    })
}

fn path(file: u64) -> String {
    format!("part{}/file{file}.py", file % 4)
}

fn question(lesson: u64) -> String {
    format!("{} {}", word(20_000_000 + lesson), word(30_000_000 + lesson))
}

fn target(lesson: u64) -> String {
    path(CHANGING_FILES + lesson % (FILES - CHANGING_FILES))
}
