//! Reads a stream of JSON objects, one a line, however it was saved and in bounded memory.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use jiff::Timestamp;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::text;

/// Unix seconds stay below this until the year 5138, so a greater number is in another unit.
const MAX_SECONDS: f64 = 1e11;

pub struct JsonLines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    max_line_bytes: usize,
    lines_read: usize,
    /// The last line ended in CR, so an LF that comes next is still its end.
    after_return: bool,
    /// The last line was given up at the limit. Its rest may never end, so it is passed over only if more is wanted.
    is_mid_line: bool,
}

/// A line that is not blank.
pub struct Line {
    /// From 1.
    pub number: usize,
    /// Cut just past the limit.
    pub bytes: Vec<u8>,
    /// False for a last line that is within the limit and has no line end.
    pub is_ended: bool,
    max_bytes: usize,
}

impl<R: Read> JsonLines<R> {
    pub fn new(input: R, max_line_bytes: usize) -> Self {
        let input = BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input));
        Self { input, max_line_bytes, lines_read: 0, after_return: false, is_mid_line: false }
    }

    pub fn next_line(&mut self) -> std::io::Result<Option<Line>> {
        while let Some((bytes, is_ended)) = self.read_line()? {
            let is_rest = std::mem::replace(&mut self.is_mid_line, !is_ended);
            if is_rest {
                continue;
            }
            self.lines_read += 1;
            // DOS tools end a file with Ctrl-Z.
            if bytes.len() > self.max_line_bytes || !matches!(bytes.trim_ascii(), b"" | b"\x1a") {
                let is_ended = is_ended || bytes.len() > self.max_line_bytes;
                return Ok(Some(Line { number: self.lines_read, bytes, is_ended, max_bytes: self.max_line_bytes }));
            }
        }
        Ok(None)
    }

    fn read_line(&mut self) -> std::io::Result<Option<(Vec<u8>, bool)>> {
        if self.after_return && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        let mut line = Vec::new();
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok((!line.is_empty()).then_some((line, false)));
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            line.extend(&buffer[..length.min(self.max_line_bytes + 1 - line.len())]);
            self.after_return = buffer.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() || line.len() > self.max_line_bytes {
                return Ok(Some((line, end.is_some())));
            }
        }
    }
}

impl Line {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        ensure!(self.bytes.len() <= self.max_bytes, "it is longer than {}", text::size(self.max_bytes as u64));
        let text = text::decode(&self.bytes).context("it is not text; UTF-16 needs its byte-order mark")?;
        let text = text.trim();
        ensure!(!text.starts_with('['), "it opens a JSON array; `jq -c '.[]'` makes that one object a line");
        ensure!(text.starts_with('{'), "it is not a JSON object");
        from_str(text).map_err(|error| match error.is_eof() {
            true => anyhow!("its JSON object is not complete; each must be whole on one line"),
            false => anyhow!(error.to_string().replace(" at line 1", " at")),
        })
    }
}

/// JSON as JavaScript writes it: a string that was cut inside a character ends in half a surrogate pair, which is no
/// text to Rust, and here becomes U+FFFD.
pub fn from_str<'a, T: DeserializeOwned>(json: impl Into<Cow<'a, str>>) -> serde_json::Result<T> {
    const REPLACEMENT: &str = r"\ufffd";
    // An escaped backslash and a whole pair are matched only so that they are passed over.
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\ud[89a-f][0-9a-f]{2}";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let mut json = json.into();
    match serde_json::from_str(&json) {
        Err(error) if error.is_syntax() => {}
        parsed => return parsed,
    }
    // In place, since a message may be long.
    let mut at = 0;
    while let Some(escape) = ESCAPES.find_at(&json, at).map(|escape| escape.range()) {
        at = escape.end;
        if escape.len() == REPLACEMENT.len() {
            json.to_mut().replace_range(escape, REPLACEMENT);
        }
    }
    serde_json::from_str(&json)
}

/// A time in Unix seconds, RFC 3339 or RFC 2822, as Unix milliseconds.
pub fn millis(time: &Value) -> Result<i64> {
    let text = time.as_str().map(str::trim);
    if let Some(seconds) = time.as_f64().or_else(|| text?.parse().ok()) {
        ensure!((0.0..MAX_SECONDS).contains(&seconds), "the time {time} is not in Unix seconds");
        return Ok((seconds * 1000.0).round() as i64);
    }
    let parsed = text.and_then(|text| {
        text.parse::<Timestamp>().ok().or_else(|| jiff::fmt::rfc2822::parse(text).ok().map(Timestamp::from))
    });
    let advice =
        || anyhow!("the time {time} is neither Unix seconds nor RFC 3339 with an offset, such as 2026-01-31T09:30:00Z");
    Ok(parsed.ok_or_else(advice)?.as_millisecond())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(bytes: &[u8]) -> Vec<(usize, Result<Value, String>)> {
        let mut lines = JsonLines::new(bytes, 1 << 10);
        let lines = std::iter::from_fn(|| lines.next_line().unwrap());
        lines.map(|line| (line.number, line.parse().map_err(|error| error.to_string()))).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_objects_on_the_same_lines() {
        let text = "{\"a\": \"caf\u{e9}\"}\n \n{}";
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}\r\n\x1a")];
        let others = [text.as_bytes(), &utf16, b"{\"a\": \"caf\xe9\"}\n\n{}\n"];
        for bytes in texts.iter().map(String::as_bytes).chain(others) {
            assert_eq!(read(bytes), [(1, Ok(json!({"a": "caf\u{e9}"}))), (3, Ok(json!({})))], "{bytes:?}");
        }
    }

    #[test]
    fn half_a_surrogate_pair_costs_only_its_character() {
        let lines = read(br#"{"a": "\ud83e\udde0 \\ud83e \udde0 cut \uD83E"}"#);
        assert_eq!(lines, [(1, Ok(json!({"a": "\u{1f9e0} \\ud83e \u{fffd} cut \u{fffd}"})))]);
    }

    #[test]
    fn a_long_line_costs_only_itself() {
        let lines = read(format!("{}{{}}\n{{}}\n", " ".repeat(50_000)).as_bytes());
        assert_eq!(lines, [(1, Err("it is longer than 1 KiB".into())), (2, Ok(json!({})))]);
    }
}
