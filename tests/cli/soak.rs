//! Many clients of every kind work at once, while files are edited and branches switched.
//! `docs/internals/testing.md` has the method, and the command for a full run.

mod clients;
mod project;
mod usage;

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::trial::{seeded, setting};
use crate::support::{Daemon, eventually};
use clients::Client;
use project::Project;
use usage::Usage;

const CLIENTS: u64 = 32;
const SWITCH_EVERY: Duration = Duration::from_secs(2);
/// A daemon that is never idle sleeps only every 20,000 events, and until then rightly keeps all that it learns.
const SWITCHES_PER_SLEEP: usize = 10;
/// A shorter run is still filling its caches when it ends.
const LONG_ENOUGH_FOR_MEMORY: Duration = Duration::from_secs(300);

#[test]
fn a_crowd_gets_right_answers_and_nothing_grows() {
    let length = Duration::from_secs(setting("BRAINBOX_TEST_SOAK_SECONDS", 6));
    let (project, mut random) = (Project::new(), seeded());
    let daemon = Daemon::serving(&project.repo);
    let mut clients: Vec<Client> = (0..CLIENTS).map(|number| Client::start(&project, number, random.fork())).collect();
    clients.iter_mut().for_each(Client::warm_up);
    // The first one opens the network's file.
    project.repo.run(&["sleep"]).exits(0);
    let servers: Vec<i32> = clients.iter().filter_map(Client::server_pid).collect();
    let groups = [("daemon", vec![daemon.pid]), ("MCP and LSP servers", servers)];
    let before = groups.each_ref().map(|(_, pids)| Usage::of(pids));

    let (began, is_over, mut samples) = (Instant::now(), AtomicBool::new(false), Vec::new());
    let mut reads = HashSet::new();
    thread::scope(|scope| {
        let _ends_the_run = EndOfRun(&is_over);
        for client in &mut clients {
            scope.spawn(|| {
                let _ends_the_run = EndOfRun(&is_over);
                while !is_over.load(Relaxed) {
                    client.take_turn();
                }
            });
        }
        while began.elapsed() < length && !is_over.load(Relaxed) {
            thread::sleep(SWITCH_EVERY);
            project.switch_branch();
            if samples.len() % SWITCHES_PER_SLEEP == 0 {
                // Before the sleep drops the oldest.
                reads.extend(project.logged_reads());
                project.repo.run(&["sleep"]).exits(0);
            }
            samples.push(groups.each_ref().map(|(_, pids)| Usage::of(pids)));
        }
    });

    reads.extend(project.logged_reads());
    clients.iter().for_each(|client| client.check_was_heard(&reads));
    let status = project.repo.status();
    assert_eq!((&status["pid"], &status["warnings"]), (&json!(daemon.pid), &json!([])));
    let log = project.repo.read(project.repo.state_dir().join("daemon.log"));
    assert!(!log.contains("ERROR"), "{log}");
    println!("{} switches and {} reads in {:.0?}", samples.len(), reads.len(), began.elapsed());
    clients::report(&clients);

    for (group, (name, pids)) in groups.iter().enumerate() {
        let fifths = samples.chunks(samples.len().div_ceil(5));
        let kilobytes: Vec<u64> = fifths.map(|fifth| median(fifth.iter().map(|all| all[group].kilobytes))).collect();
        println!("{name}: private KB in each fifth of the run {kilobytes:?}; before it {:?}", before[group]);
        eventually(&format!("the {name} had no more threads or descriptors than before"), || {
            Usage::of(pids).is_within(&before[group])
        });
        println!("{name}: after it {:?}", Usage::of(pids));
        if length >= LONG_ENOUGH_FOR_MEMORY {
            assert!(kilobytes[4] <= kilobytes[1] * 11 / 10 + 2048, "the memory of the {name} grew");
        }
    }
}

/// Stops everyone when one fails.
struct EndOfRun<'a>(&'a AtomicBool);

impl Drop for EndOfRun<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn median(values: impl Iterator<Item = u64>) -> u64 {
    let mut values: Vec<u64> = values.collect();
    values.sort_unstable();
    values[values.len() / 2]
}
