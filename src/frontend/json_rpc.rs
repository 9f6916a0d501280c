//! What MCP and LSP do alike with a message before their libraries see it, which would copy a long one many times
//! and leave the sender of a broken one waiting.

use std::fmt;

use anyhow::Result;
use serde::de::{self, IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::protocol::MAX_QUERY_BYTES;
use crate::protocol::message::{self, Encoding};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
/// What is cut to this is still too long for a query, and is refused as that.
const MAX_STRING_BYTES: usize = MAX_QUERY_BYTES + size_of::<char>();

/// The error to answer a message with.
#[derive(Serialize, Deserialize)]
pub struct Refusal {
    /// Null if it cannot be seen.
    pub id: Value,
    pub code: i32,
    pub reason: String,
}

/// Only a document's `text` is of any use at full length, so other strings are cut.
pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Value> {
    let mut message = message::parse(bytes, encoding, "it")?;
    cut_strings(&mut message);
    Ok(message)
}

/// Says on stderr why a message is dropped. A notification gets no answer.
pub fn refusal(message: &[u8], error: &anyhow::Error) -> Option<Refusal> {
    let reason = format!("ignored a message: {error:#}");
    eprintln!("brainbox: {reason}");
    let before_params = || {
        let head = &message[..memchr::memmem::find(message, b"\"params\"")?];
        Envelope::of(&[head, b"\"params\": 0}"].concat())?.id
    };
    let id = match Envelope::of(message) {
        Some(Envelope { id, .. }) => Some(id?),
        None => before_params(),
    };
    let code = if error.is::<serde_json::Error>() { PARSE_ERROR } else { INVALID_REQUEST };
    Some(Refusal { id: id.map_or(Value::Null, |Id(id)| id), code, reason })
}

fn cut_strings(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > MAX_STRING_BYTES => {
            *text = text[..text.floor_char_boundary(MAX_STRING_BYTES)].to_owned();
        }
        Value::Array(items) => items.iter_mut().for_each(cut_strings),
        Value::Object(fields) => {
            fields.iter_mut().filter(|(name, _)| *name != "text").for_each(|(_, field)| cut_strings(field));
        }
        _ => {}
    }
}

/// The parser passes over the other fields, however large or deep they are.
#[derive(Deserialize)]
struct Envelope {
    id: Option<Id>,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

impl Envelope {
    fn of(message: &[u8]) -> Option<Self> {
        if message.trim_ascii_start().starts_with(b"{") { serde_json::from_slice(message).ok() } else { None }
    }
}

/// A whole number or a string. Anything else fails before it is built.
struct Id(Value);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IdVisitor)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an id")
    }

    fn visit_i64<E: de::Error>(self, id: i64) -> Result<Id, E> {
        Ok(Id(id.into()))
    }

    fn visit_u64<E: de::Error>(self, id: u64) -> Result<Id, E> {
        self.visit_i64(id.try_into().map_err(E::custom)?)
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<Id, E> {
        if id.len() <= MAX_STRING_BYTES { Ok(Id(id.into())) } else { Err(E::custom("the id is too long")) }
    }
}
