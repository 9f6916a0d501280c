//! Parses one JSON message from an agent or an editor, in bounded memory.
//!
//! A parsed value takes up to some hundred times the bytes that spell it, so values are counted before any is built.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::MAX_MESSAGE_BYTES;
use crate::base::{json_lines, text};

const MAX_VALUES: usize = 50_000;
/// The copies of a larger message's text leave less room for values, and none for each byte to become three.
const LARGE_BYTES: usize = 4 << 20;
const MAX_VALUES_IF_LARGE: usize = 10_000;
/// The parser's own limit.
const MAX_DEPTH: usize = 128;

/// What to make of bytes that are not UTF-8.
#[derive(Clone, Copy)]
pub enum Encoding {
    /// The whole message is in another encoding.
    Detected,
    /// They cost only themselves.
    Utf8,
}

/// `subject` is what an error calls the message.
pub fn parse(bytes: &[u8], encoding: Encoding, subject: &str) -> Result<Value> {
    ensure!(bytes.len() <= MAX_MESSAGE_BYTES, "{subject} is larger than {} MiB", MAX_MESSAGE_BYTES >> 20);
    let can_be_decoded = bytes.len() <= LARGE_BYTES || std::str::from_utf8(bytes).is_ok();
    ensure!(can_be_decoded, "{subject} is not UTF-8, and is larger than {} MiB", LARGE_BYTES >> 20);
    let detected = match encoding {
        Encoding::Detected => text::decode(bytes),
        Encoding::Utf8 => None,
    };
    let json = detected.unwrap_or_else(|| String::from_utf8_lossy(bytes));
    check_values(json.as_bytes(), subject)?;
    json_lines::from_str(json).with_context(|| format!("{subject} is not JSON"))
}

/// Refuses JSON that has too many values. It leaves all other faults to the parser.
pub fn check_values(json: &[u8], subject: &str) -> Result<()> {
    let most = if json.len() <= LARGE_BYTES { MAX_VALUES } else { MAX_VALUES_IF_LARGE };
    let (mut values, mut depth, mut at) = (1, 0_usize, 0);
    while at < json.len() && depth <= MAX_DEPTH {
        match json[at] {
            b'"' => at = end_of_string(json, at + 1),
            b'[' | b'{' => (values, depth) = (values + 1, depth + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
        ensure!(values <= most, "{subject} has more than {most} JSON values");
        at += 1;
    }
    Ok(())
}

/// Where the closing quote is, or else the end.
fn end_of_string(json: &[u8], mut at: usize) -> usize {
    while let Some(skipped) = json.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if json[at + skipped] == b'"' {
            return at + skipped;
        }
        at += skipped + 2;
    }
    json.len()
}
