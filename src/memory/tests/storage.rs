//! The files: what is cold, what is saved, the horizon, and damage.

use std::fs;
use std::io::{Seek, SeekFrom, Write};

use super::*;
use crate::memory::Subject;
use crate::protocol::insight::Warmth;

fn all_cold() -> Rates {
    Rates { hot_megabytes: 0, ..Rates::default() }
}

fn teach_many(memory: &Scratch, numbers: std::ops::Range<usize>) {
    numbers.for_each(|number| memory.teach(1, &format!("query{number}"), &[&format!("file{number}")]));
}

#[test]
fn the_cold_part_is_read_on_demand_also_after_a_restart_and_by_a_reader() {
    let mut memory = Scratch::new(all_cold());
    memory.teach(1, "parser", &["a", "b"]);
    let (key, warmth) = (memory.network().key("a").unwrap(), |memory: &Scratch, key| memory.network().warmth(key));
    assert_eq!(warmth(&memory, key), Warmth::Warm);
    memory.sleep(DAY, SleepMode::Real).unwrap();
    assert_eq!(warmth(&memory, key), Warmth::Cold);
    assert_eq!(memory.network().partners(key).count(), 1);
    assert_eq!(warmth(&memory, key), Warmth::Warm);

    memory.teach(2, "lexer", &["c"]);
    memory.flush().unwrap();
    let reader = Recorder::open(memory.folder.path(), all_cold(), Access::ReadOnly, TREE.clone).unwrap();
    assert_eq!(reader.snapshot().unwrap().context_views().filter(|context| context.warmth == Warmth::Cold).count(), 1);
    assert_eq!(leads(&reader.snapshot().unwrap(), "parser").unwrap().0, "a");
    assert_eq!(leads(&reader.snapshot().unwrap(), "lexer").unwrap().0, "c");
    reader.close().unwrap();

    memory.reopen(all_cold(), |_| {});
    assert_eq!(warmth(&memory, key), Warmth::Cold);
    assert_eq!((memory.leads("parser"), memory.leads("lexer")), (Some("a".into()), Some("c".into())));

    memory.reopen(Rates { ambiguous_gain: 0.5, ..Rates::default() }, |_| {});
    assert!((0.49..0.5).contains(&leads(&memory.network(), "parser").unwrap().1), "other rates mean a replay");
    memory.sleep(DAY, SleepMode::Real).unwrap();
    assert_eq!(warmth(&memory, key), Warmth::Hot);
}

#[test]
fn events_that_arrive_during_sleeps_and_rewrites_are_learned_once() {
    let memory = Scratch::new(all_cold());
    std::thread::scope(|scope| {
        let teacher = scope.spawn(|| {
            for _ in 0..150 {
                memory.teach(1, "parser", &["a"]);
                memory.flush().unwrap();
            }
        });
        while !teacher.is_finished() {
            memory.sleep(DAY, SleepMode::Real).unwrap();
            memory.forget(Subject::Agent("nobody".into()), DAY).unwrap();
            memory.record(vec![Event { session: None, ..event(1, EventKind::Search(cue("regret"))) }], DAY).unwrap();
            assert_eq!(memory.forget(Subject::Text("regret".into()), DAY).unwrap().erased, 1);
        }
    });
    assert_eq!(memory.network().activate(&cue("parser"))[0].links[0].link.edits, 150);
    assert_eq!(memory.events().iter().filter(|event| matches!(event.kind, EventKind::Edit(_))).count(), 150);
}

#[test]
fn the_horizon_drops_the_oldest_events_and_what_only_they_taught_but_no_pin() {
    let memory = Scratch::new(Rates { max_events: 3000, ..Rates::default() });
    memory.teach(1, "kept", &["pinned"]);
    memory.record(vec![event(1, EventKind::Pin { path: path("pinned") })], DAY).unwrap();
    teach_many(&memory, 0..1000);
    assert_eq!(memory.sleep(DAY, SleepMode::DryRun).unwrap().expired_events, 3);
    assert_eq!(memory.event_count().unwrap(), 3004);
    memory.sleep(DAY, SleepMode::Real).unwrap();
    teach_many(&memory, 1000..1100);
    memory.sleep(DAY, SleepMode::Real).unwrap();

    let events = memory.events();
    assert_eq!((events.len(), memory.event_count().unwrap()), (3001, 3001));
    assert!(matches!(events[0].kind, EventKind::Pin { .. }) && events[1].kind.cue() == Some(&cue("query100")));
    assert_eq!((memory.leads("query99"), memory.network().key("file99")), (None, None));
    assert_eq!((memory.leads("query100"), memory.leads("kept")), (Some("file100".into()), Some("pinned".into())));
}

#[test]
fn retention_counts_back_from_the_newest_event() {
    let memory = Scratch::new(Rates { retention_days: 30, ..Rates::default() });
    for (day, name) in [(1, "old"), (20, "recent"), (38, "newer"), (40, "newest")] {
        memory.teach(day, name, &[name]);
    }
    assert_eq!(memory.sleep(NOW, SleepMode::Real).unwrap().expired_events, 3);
    assert_eq!((memory.leads("old"), memory.leads("recent")), (None, Some("recent".into())));
}

#[test]
fn whichever_page_of_the_log_is_lost_the_rest_is_kept() {
    let mut memory = Scratch::new(Rates::default());
    teach_many(&memory, 0..60);
    let (events, file) = (memory.events(), memory.folder.path().join("memory.redb"));
    let mut whole = Vec::new();
    memory.reopen(Rates::default(), |_| whole = fs::read(&file).unwrap());
    let used = whole.chunks(4096).enumerate().filter(|(_, page)| page.iter().any(|&byte| byte != 0));
    let mut salvages = 0;
    for (number, _) in used {
        memory.reopen(Rates::default(), |_| {
            let mut damaged = whole.clone();
            damaged[number * 4096..][..4096].fill(0xa5);
            fs::remove_file(&file).and_then(|()| fs::write(&file, damaged)).unwrap();
        });
        memory.teach(2, "afterwards", &["new"]);
        let left = memory.events();
        let kept = events.iter().filter(|event| left.contains(event)).count();
        assert!(kept >= if memory.warnings().is_empty() { 180 } else { 150 }, "page {number}: {kept} events");
        assert_eq!(left.len(), kept + 3, "page {number}");
        salvages += memory.warnings().len();
    }
    assert!(salvages > 5 && !memory.set_aside().unwrap().is_empty());
}

#[test]
fn a_network_that_is_overwritten_while_in_use_is_learned_again() {
    let mut memory = Scratch::new(all_cold());
    teach_many(&memory, 0..300);
    memory.reopen(all_cold(), |_| {});
    let file = fs::File::options().write(true).open(memory.folder.path().join("network.redb")).unwrap();
    (&file).seek(SeekFrom::Start(4096)).unwrap();
    (&file).write_all(&vec![0xa5; file.metadata().unwrap().len() as usize - 4096]).unwrap();
    memory.leads("query7");
    memory.sleep(DAY, SleepMode::Real).unwrap();
    assert_eq!(memory.leads("query7"), Some("file7".into()));
    memory.reopen(all_cold(), |_| {});
    assert_eq!(memory.network().context_views().filter(|context| context.links.len() == 1).count(), 300);
}
