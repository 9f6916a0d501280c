//! The sessions of events that name none.

use std::borrow::Cow;

use crate::memory::event::{Event, EventKind};

/// Each work tree has two such sessions. The watcher has its own, so that a stray write never answers someone's query.
/// No client can name either, since a session's name holds no control character.
pub fn session_of(event: &Event) -> Cow<'_, str> {
    match (&event.session, &event.kind) {
        (Some(name), _) => name.into(),
        (None, EventKind::Write(_) | EventKind::Revert { .. }) => format!("\0watcher {}", event.tree).into(),
        (None, _) => format!("\0nameless {}", event.tree).into(),
    }
}
