//! What a later brainbox has written and this one cannot read. `sync` passes it on as it is, and never stores it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::memory::event::{Event, EventId, EventKind};

pub type Unknowns = BTreeMap<EventId, Unknown>;

/// The fields of a line that its `Event` lacks. If the kind is among them, that event is an `end` which only stands in
/// for it, so that tombstones and the horizon treat it as any other.
#[derive(Clone, Debug, PartialEq)]
pub struct Unknown(Map<String, Value>);

impl Unknown {
    /// Parts a line into what is known and what is not.
    pub fn split(line: Value) -> Result<(Event, Option<Self>)> {
        let kind = line.get("kind").and_then(Value::as_str);
        let is_known_kind = kind.is_none_or(|kind| EventKind::NAMES.contains(&kind));
        let event = if is_known_kind {
            Event::deserialize(&line)?
        } else {
            let mut stand_in = line.clone();
            stand_in["kind"] = EventKind::End.name().into();
            Event::deserialize(stand_in)?
        };
        let known = serde_json::to_value(&event)?;
        let mut rest = line.as_object().cloned().unwrap_or_default();
        rest.retain(|field, _| known.get(field).is_none() || (field == "kind" && !is_known_kind));
        Ok((event, if rest.is_empty() { None } else { Some(Self(rest)) }))
    }

    pub fn is_kind(&self) -> bool {
        self.0.contains_key("kind")
    }

    /// The line that `split` parted.
    pub fn rejoin(&self, event: &Event) -> Result<Map<String, Value>> {
        // By way of text, which keeps a confidence's digits as they were.
        let mut line: Map<String, Value> = serde_json::from_slice(&serde_json::to_vec(event)?)?;
        line.extend(self.0.clone());
        Ok(line)
    }

    /// Whether any text in its values, or any key in those, passes a test.
    pub fn has_text(&self, test: &mut impl FnMut(&str) -> bool) -> bool {
        self.0.iter().any(|(field, value)| field != "kind" && has_text(value, test))
    }
}

fn has_text(value: &Value, test: &mut impl FnMut(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| has_text(item, test)),
        Value::Object(fields) => fields.iter().any(|(key, value)| test(key) || has_text(value, test)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
