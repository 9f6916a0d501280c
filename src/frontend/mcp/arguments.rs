//! Reads a tool's arguments as models write them: with numbers as text, one item for a list, and empty fields for
//! those that they do not mean. What a tool does not know is passed over, since clients add arguments of their own.

use std::ops::RangeInclusive;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde_json::{Map, Value};

/// What the agents' own tools, or another of brainbox's, call the same thing.
const OTHER_NAMES: [(&str, &[&str]); 8] = [
    ("query", &["pattern"]),
    ("pattern", &["query"]),
    ("symbol", &["query"]),
    ("path", &["paths", "file_path", "dir_path"]),
    ("paths", &["path", "file_path"]),
    ("glob", &["include"]),
    ("ignore_case", &["-i"]),
    ("context", &["-C"]),
];
const WORDS_FOR_NOTHING: [&str; 4] = ["", "null", "None", "undefined"];
const MAX_QUOTED_CHARS: usize = 60;

pub struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn new(fields: Map<String, Value>) -> Self {
        Self(fields)
    }

    /// What the call is about, as a hook reads it from the same arguments.
    pub fn subject(&self) -> &str {
        let mut texts = ["query", "symbol", "pattern"].into_iter().filter_map(|name| self.0.get(name)?.as_str());
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// It may be empty.
    pub fn required_text(&self, name: &str) -> Result<String> {
        match self.text(name)? {
            Some(text) => Ok(text),
            None if self.0.get(name).is_some_and(Value::is_string) => Ok(String::new()),
            None => bail!("missing field `{name}`"),
        }
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        let Some((name, value)) = self.given(name).find(|(_, value)| **value != "") else { return Ok(None) };
        let only = match value.as_array().map(Vec::as_slice) {
            Some([only]) => only,
            _ => value,
        };
        as_text(only).map(Some).ok_or_else(|| wrong(name, "one string", value))
    }

    pub fn list(&self, name: &str) -> Result<Vec<String>> {
        let Some((name, value)) = self.meant(name) else { return Ok(Vec::new()) };
        if let Some(items) = value.as_str().and_then(|text| serde_json::from_str(text).ok()) {
            return Ok(items);
        }
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let texts = items.iter().filter(|item| !means_nothing(item)).map(as_text);
        texts.collect::<Option<_>>().ok_or_else(|| wrong(name, "a string or a list of strings", value))
    }

    pub fn number(&self, name: &str, range: RangeInclusive<usize>) -> Result<Option<usize>> {
        let Some((name, value)) = self.meant(name) else { return Ok(None) };
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let whole = number.filter(|number| number.fract() == 0.0);
        let whole = whole.ok_or_else(|| wrong(name, "a whole number", value))?;
        ensure!(whole >= *range.start() as f64, wrong(name, &format!("at least {}", range.start()), value));
        ensure!(whole <= *range.end() as f64, wrong(name, &format!("at most {}", range.end()), value));
        Ok(Some(whole as usize))
    }

    /// False unless it is given.
    pub fn flag(&self, name: &str) -> Result<bool> {
        let Some((name, value)) = self.meant(name) else { return Ok(false) };
        let word = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match word.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => Ok(true),
            "false" | "no" | "0" | "0.0" => Ok(false),
            _ => Err(wrong(name, "true or false", value)),
        }
    }

    fn meant<'a>(&'a self, name: &'a str) -> Option<(&'a str, &'a Value)> {
        self.given(name).find(|(_, value)| !means_nothing(value))
    }

    /// The values under this name and then under its other names, each with the name that it has.
    fn given<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let others = OTHER_NAMES.iter().find(|(own, _)| *own == name).map_or(&[][..], |(_, others)| others);
        let names = std::iter::once(name).chain(others.iter().copied());
        names.filter_map(|name| Some((name, self.0.get(name)?))).filter(|(_, value)| !value.is_null())
    }
}

pub fn wrong(name: &str, expected: &str, value: &Value) -> Error {
    let json = value.to_string();
    let quoted: String = json.chars().take(MAX_QUOTED_CHARS).collect();
    let rest = if quoted.len() < json.len() { "..." } else { "" };
    anyhow!("`{name}` must be {expected}, not {quoted}{rest}")
}

fn means_nothing(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| WORDS_FOR_NOTHING.contains(&text.trim()))
}

/// A search for `404` comes as a number.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
