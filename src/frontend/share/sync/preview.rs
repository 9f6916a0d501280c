//! Shows what a sync would send, so that its owner can agree to it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::memory::event::{Event, EventKind};

const SAMPLES: usize = 5;

/// A few lines on the events: how many, whose, and the newest paths and queries in them.
pub fn preview<'a>(events: impl DoubleEndedIterator<Item = &'a Event>) -> String {
    let (mut agents, mut paths, mut queries) = (BTreeMap::<&str, usize>::new(), Samples::default(), Samples::default());
    for event in events.rev() {
        *agents.entry(event.agent.as_deref().unwrap_or("no agent")).or_default() += 1;
        event.kind.subjects().into_iter().chain(listed(&event.kind)).for_each(|path| paths.add(path.as_str()));
        event.kind.cue().iter().for_each(|cue| queries.add(&cue.text));
    }
    let total: usize = agents.values().sum();
    let agents: Vec<String> = agents.iter().map(|(agent, count)| format!("{agent} {count}")).collect();
    let mut text = format!("  events: {total}");
    if total > 0 {
        let _ = write!(text, " ({})", printable(agents.join(", ").as_bytes()));
    }
    for (title, samples) in [("paths", paths), ("prompts, queries and errors", queries)] {
        let such_as = if samples.all.len() > SAMPLES { ", such as" } else { "" };
        let _ = write!(text, "\n  {title}: {}{such_as}", samples.all.len());
        text.extend(samples.newest.iter().map(|sample| format!("\n    {}", printable(sample.as_bytes()))));
    }
    text
}

fn listed(action: &EventKind) -> Vec<&RelPath> {
    match action {
        EventKind::Prompt { likely, .. } => likely.keys().collect(),
        EventKind::Answer { results, .. } | EventKind::Prediction { results } | EventKind::Hint { results } => {
            results.iter().collect()
        }
        _ => Vec::new(),
    }
}

#[derive(Default)]
struct Samples<'a> {
    all: BTreeSet<&'a str>,
    newest: Vec<&'a str>,
}

impl<'a> Samples<'a> {
    fn add(&mut self, text: &'a str) {
        if !text.is_empty() && self.all.insert(text) && self.newest.len() < SAMPLES {
            self.newest.push(text);
        }
    }
}
