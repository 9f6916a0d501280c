//! The events as brainbox's first release knows them. It refuses a ref with any other kind, and strips any other field.

use crate::frontend::share::exchange::EventSet;
use crate::memory::TreeId;
use crate::memory::event::{Event, EventKind, Place, Verdict};

/// What is left of an event for that release, if it would not take that for something else.
pub fn view_of(event: &Event) -> Option<Event> {
    let kind = match &event.kind {
        EventKind::Revert { .. } => return None,
        // That some lines are wrong does not make their file so.
        EventKind::Feedback { verdict: Verdict::Bad, place, .. } if place.line.is_some() => return None,
        EventKind::Feedback { verdict, place, cue } => {
            EventKind::Feedback { verdict: *verdict, place: Place::lines(place.path.clone(), None), cue: cue.clone() }
        }
        // These are listed, so that a new kind cannot get there by default.
        EventKind::Prompt { .. }
        | EventKind::Search(_)
        | EventKind::Grep(_)
        | EventKind::Error(_)
        | EventKind::Open { .. }
        | EventKind::Read(_)
        | EventKind::Edit(_)
        | EventKind::Write(_)
        | EventKind::Choice { .. }
        | EventKind::Answer { .. }
        | EventKind::Prediction { .. }
        | EventKind::Hint { .. }
        | EventKind::Rename { .. }
        | EventKind::End
        | EventKind::Pin { .. }
        | EventKind::Unpin { .. }
        | EventKind::Forget(_) => event.kind.clone(),
    };
    let (session, agent) = (event.session.clone(), event.agent.clone());
    Some(Event { id: event.id, time: event.time, session, agent, tree: TreeId::default(), kind })
}

/// Adds events to a set, in place of its own copies. A copy that release has stripped never replaces a whole one.
pub fn add_copies(log: &mut EventSet, events: &EventSet) {
    for (id, event) in events {
        let is_stripped = event.tree.is_unknown() && log.get(id).is_some_and(|own| !own.tree.is_unknown());
        if !is_stripped {
            log.insert(*id, event.clone());
        }
    }
}
