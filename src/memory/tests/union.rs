//! Merging logs, and forgetting across them.

use super::*;
use crate::memory::Subject;
use crate::protocol::Merged;

#[test]
fn logs_end_the_same_in_whatever_order_and_however_often_they_are_merged() {
    let rates = Rates { max_events: 100, ..Rates::default() };
    let [a, b, c] = [1, 2, 3].map(|first_day| {
        let memory = Scratch::new(rates);
        (0..15).for_each(|step| memory.teach(first_day + 3 * step, &format!("q{first_day} w{step}"), &["x", "y/z"]));
        memory
    });
    b.forget(Subject::Paths { paths: vec![path("y")], aliases: Vec::new() }, 46 * DAY).unwrap();
    c.forget(Subject::Query(vec![cue("w14 q1")]), 50 * DAY).unwrap();
    let logs = [&a, &b, &c].map(Scratch::events);
    for (memory, order) in [(&a, [1, 2]), (&b, [2, 0]), (&c, [0, 1])] {
        order.into_iter().for_each(|other| assert!(memory.merge(logs[other].clone(), NOW).unwrap().added > 0));
    }
    for memory in [&a, &b, &c] {
        memory.sleep(NOW, SleepMode::Real).unwrap();
    }
    let united = a.events();
    assert_eq!((united.len(), &united, &united), (100, &b.events(), &c.events()));
    assert_eq!(c.merge(logs.concat(), NOW).map(|merged| (merged.added, merged.erased)).unwrap(), (0, 0));
    assert_eq!(c.events(), united);
    assert_eq!((b.leads("q1 w13"), b.leads("q1 w14")), (Some("x".into()), None));
}

#[test]
fn a_tombstone_covers_the_past_and_not_what_is_learned_after_it() {
    let memory = Scratch::new(Rates::default());
    memory.teach(1, "parser", &["a"]);
    let before = memory.events();
    assert_eq!(memory.forget(Subject::All, DAY).unwrap().erased, 3);
    memory.teach(1, "lexer", &["a"]);
    assert_eq!(memory.merge(before, NOW).unwrap(), Merged { forgotten: 3, ..Merged::default() });
    assert_eq!((memory.leads("parser"), memory.leads("lexer")), (None, Some("a".into())));
}

#[test]
fn the_files_of_a_forgotten_query_do_not_fall_to_the_task_before_it() {
    let memory = Scratch::new(Rates::default());
    let mut unended = task(1, "parser", &["a"]);
    unended.pop();
    memory.record(unended, DAY).unwrap();
    memory.teach(1, "private matter", &["b"]);
    memory.forget(Subject::Query(vec![cue("matter private")]), DAY).unwrap();
    assert_eq!(memory.network().activate(&cue("parser"))[0].links.len(), 1);
    assert_eq!(memory.leads("private matter"), None);
}

#[test]
fn an_id_from_the_far_future_waits_and_one_from_a_fast_clock_is_followed() {
    let memory = Scratch::new(Rates::default());
    let foreign = |id| Event { id, ..event(1, EventKind::End) };
    let soon = EventId::default().successor(DAY + 60_000, 7);
    let merged = memory.merge(vec![foreign(EventId(u128::MAX)), foreign(soon)], DAY).unwrap();
    assert_eq!(merged, Merged { added: 1, postponed: 1, ..Merged::default() });
    memory.teach(1, "parser", &["a"]);
    let ids: Vec<EventId> = memory.events().iter().map(|event| event.id).collect();
    assert!(ids.len() == 4 && ids[0] == soon && ids.is_sorted() && ids[3].millis() == soon.millis());
}

#[test]
fn chosen_events_are_erased_here_and_wherever_the_tombstone_goes() {
    let (here, there) = (Scratch::new(Rates::default()), Scratch::new(Rates::default()));
    here.teach(1, "parser", &["a"]);
    here.teach(1, "lexer", &["b"]);
    let events = here.events();
    there.merge(events.clone(), NOW).unwrap();
    assert_eq!(here.forget(Subject::Events([events[0].id, events[1].id].into()), DAY).unwrap().erased, 2);
    there.merge(here.events(), NOW).unwrap();
    assert_eq!((there.events(), &here.events()[0].kind), (here.events(), &EventKind::End));
    assert_eq!((there.leads("parser"), there.leads("lexer")), (None, Some("b".into())));
}
