//! The optional `config.toml`: the user's, and over it the repository's.
//!
//! Both lie where a clone cannot put a file. A wrong line costs that line, and loading never fails, since a hook must
//! go on whatever the file says.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toml_edit::{Document, Item};

use crate::base::text;
use crate::memory::Rates;

const MAX_BYTES: u64 = 64 << 10;
/// Over twenty times the Linux kernel.
const MAX_FILES: u32 = 2_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub hints: Hints,
    /// The agents whose events `export`, `import` and `sync` leave out.
    pub exclude_agents: Vec<String>,
    /// The most files and folders in one work tree.
    pub max_files: u32,
    #[serde(flatten)]
    pub rates: Rates,
    /// Each with its file, line and cause.
    #[serde(skip)]
    pub problems: Vec<String>,
}

/// Which hints an agent is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hints {
    /// None: brainbox only learns
    Off,
    /// The map at the start, likely files on a prompt, and the fix of a known error
    #[default]
    Prompt,
    /// Those, and a partner file after a read or an edit
    All,
    /// Those of `prompt`, with the source of a place that is sure
    Code,
}

impl Default for Config {
    fn default() -> Self {
        let (hints, exclude_agents, rates, problems) = Default::default();
        Self { hints, exclude_agents, max_files: MAX_FILES, rates, problems }
    }
}

impl Config {
    pub fn load(state_dir: &Path) -> Self {
        let mut reader = Reader::default();
        for file in Self::files(state_dir) {
            // The state folder may have come out of an archive, and a message may quote what the file holds.
            let is_planted = file.starts_with(state_dir) && file.is_symlink();
            match if is_planted { Err(anyhow!("it is a link; put a copy there instead")) } else { read(&file) } {
                Ok(text) => reader.take(&file, &text),
                Err(error) => reader.problems.push(format!("{}: {error:#}", file.display())),
            }
        }
        reader.finish()
    }

    /// In the order in which they are read. Like the state's place, they depend on `HOME` alone.
    pub fn files(state_dir: &Path) -> Vec<PathBuf> {
        let users = std::env::home_dir().filter(|home| home.is_absolute()).map(|home| home.join(".config/brainbox"));
        users.into_iter().chain([state_dir.to_owned()]).map(|folder| folder.join("config.toml")).collect()
    }

    /// Itself, if it has no problem.
    pub fn checked(self) -> Result<Self> {
        ensure!(self.problems.is_empty(), "{}", self.problems.join("\n"));
        Ok(self)
    }

    /// The rates to run the memory with. A line that cannot be read may have asked for a longer retention than the
    /// default, so until it is mended no event expires.
    pub fn safe_rates(&self) -> Rates {
        if self.problems.is_empty() {
            self.rates
        } else {
            Rates { max_events: u64::MAX, retention_days: 0, ..self.rates }
        }
    }

    /// Every key with its value, which JSON and TOML spell alike.
    pub fn values(&self) -> Map<String, Value> {
        // By way of text, so that an `f32` keeps its short spelling.
        serde_json::to_string(self).and_then(|json| serde_json::from_str(&json)).unwrap_or_default()
    }
}

#[derive(Default)]
struct Reader {
    /// The keys that are set, each with its value and its place.
    set: HashMap<String, (Value, String)>,
    problems: Vec<String>,
}

impl Reader {
    fn take(&mut self, file: &Path, text: &str) {
        let place = |span: Option<Range<usize>>| {
            let before = &text.as_bytes()[..span.map_or(0, |span| span.start).min(text.len())];
            format!("{}, line {}", file.display(), 1 + memchr::memchr_iter(b'\n', before).count())
        };
        let document = match Document::parse(text) {
            Ok(document) => document,
            Err(error) => {
                let cause = error.message().replace('\n', ", ");
                return self.problems.push(format!("{}: {cause}; the whole file is ignored", place(error.span())));
            }
        };
        for (key, item) in document.iter() {
            let place = place(document.key(key).and_then(toml_edit::Key::span));
            match value_of(key, item) {
                Ok(value) => drop(self.set.insert(key.to_owned(), (value, place))),
                Err(error) => self.problems.push(format!("{place}: {error}")),
            }
        }
    }

    /// Drops the values that are out of range, or at odds with each other.
    fn finish(mut self) -> Config {
        // Most people have no file, and every hook comes through here.
        while !self.set.is_empty() {
            let config = config_with(self.set.iter().map(|(key, (value, _))| (key.clone(), value.clone())));
            let config = config.unwrap_or_default();
            let Err((key, rule)) = config.rates.check() else { return Config { problems: self.problems, ..config } };
            // A default can be at odds with the other key that the rule names.
            let culprit = [key].into_iter().chain(rule.split(' ')).find_map(|key| self.set.remove(key));
            let Some((_, place)) = culprit else { break };
            self.problems.push(format!("{place}: {key} {rule}"));
        }
        Config { problems: self.problems, ..Config::default() }
    }
}

/// Empty if there is no such file.
fn read(file: &Path) -> Result<String> {
    match file.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(String::new());
        }
        found => ensure!(found?.is_file(), "it is not a file"),
    }
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} KiB", MAX_BYTES >> 10);
    let text = text::decode(&bytes).context("it is not text; UTF-16 needs its byte-order mark")?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn value_of(key: &str, item: &Item) -> Result<Value> {
    let defaults = Config::default().values();
    ensure!(!item.is_table() && !item.is_array_of_tables(), "there are no sections such as {key}; keys stand alone");
    let Some(default) = defaults.get(key) else {
        let likeness = |known: &&String| (1000.0 * strsim::jaro_winkler(&key.to_lowercase(), known)) as u32;
        match defaults.keys().max_by_key(likeness).filter(|known| likeness(known) > 800) {
            Some(known) => bail!("there is no key {key:?}; did you mean {known}?"),
            None => bail!("there is no key {key:?}; `brainbox config` lists them"),
        }
    };
    let value = item.as_value().map_or(Value::Null, to_json);
    config_with([(key.to_owned(), value.clone())]).map(|_| value).map_err(|_| {
        let kind = match default {
            Value::Array(_) => "a list of names, such as [\"cursor\"]",
            Value::String(_) => "\"off\", \"prompt\", \"all\" or \"code\"",
            _ if default.is_f64() => "a number, without quotes",
            _ => "a whole number from 0 to 4000000000, without quotes",
        };
        anyhow!("{key} must be {kind}")
    })
}

fn config_with(changes: impl IntoIterator<Item = (String, Value)>) -> serde_json::Result<Config> {
    let mut values = Config::default().values();
    values.extend(changes);
    Config::deserialize(Value::Object(values))
}

/// Null for the kinds of value that no key takes.
fn to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Array(items) => items.iter().map(to_json).collect(),
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Config {
        let mut reader = Reader::default();
        reader.take(Path::new("c"), text);
        reader.finish()
    }

    #[test]
    fn a_wrong_key_or_value_gets_its_line_and_cause_and_costs_only_that_line() {
        let cases = [
            ("half_life = 3", "there is no key \"half_life\"; did you mean half_life_days?"),
            ("colour = 3", "there is no key \"colour\"; `brainbox config` lists them"),
            ("[learning]", "there are no sections such as learning; keys stand alone"),
            ("hints = false", "hints must be \"off\", \"prompt\", \"all\" or \"code\""),
            ("exclude_agents = 'cursor'", "exclude_agents must be a list of names, such as [\"cursor\"]"),
            ("wiring_gain = '0.2'", "wiring_gain must be a number, without quotes"),
            ("wiring_gain = nan", "wiring_gain must be a number, without quotes"),
            ("retention_days = -1", "retention_days must be a whole number from 0 to 4000000000, without quotes"),
            ("wiring_gain = 1.5", "wiring_gain must be from 0 to 1"),
            ("wormhole_strength = 0.1", "hybrid_strength must not exceed wormhole_strength"),
        ];
        for (line, cause) in cases {
            let rates = Rates { half_life_days: 30.0, ..Rates::default() };
            let expected = Config { rates, problems: vec![format!("c, line 3: {cause}")], ..Config::default() };
            assert_eq!(parse(&format!("half_life_days = 30\n# A comment\n{line}\n")), expected);
        }
    }

    #[test]
    fn the_manual_has_every_key_with_its_default() {
        for (key, default) in Config::default().values() {
            let row = format!("| `{key}` | `{default}` |");
            assert!(include_str!("../../docs/configuration.md").contains(&row), "{row}");
        }
    }
}
