//! The JSON line in which a script describes one event.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::base::json_lines::millis;
use crate::base::rel_path::{MAX_PATH_BYTES, RelPath};
use crate::protocol::{Lines, Report, ReportKind};

/// Fields that it does not know are passed over, so that a line of an export is a line here too.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct EventLine {
    pub kind: String,
    pub session: Option<Value>,
    pub agent: Option<String>,
    pub time: Option<Value>,
    pub text: Option<String>,
    pub path: Option<String>,
    #[serde(default, deserialize_with = "line_number")]
    pub line: Option<u32>,
    #[serde(default, deserialize_with = "line_number")]
    pub end_line: Option<u32>,
    pub from: Option<String>,
    pub to: Option<String>,
}

impl EventLine {
    /// `resolve` gives the workspace's name for a path.
    pub fn into_report(self, resolve: impl Fn(&Path) -> Option<RelPath>) -> Result<Report> {
        let kind = self.kind.as_str();
        let text = || self.text.clone().with_context(|| format!("the kind {kind} needs a \"text\""));
        let path = |field: &str, path: &Option<String>| {
            let path = path.as_ref().with_context(|| format!("the kind {kind} needs a \"{field}\""))?;
            ensure!(path.len() <= MAX_PATH_BYTES, "its \"{field}\" is longer than {MAX_PATH_BYTES} bytes");
            resolve(Path::new(path)).with_context(|| format!("{path:?} is not inside the workspace"))
        };
        let kind = match kind {
            "prompt" => ReportKind::Prompt { text: text()? },
            "search" => ReportKind::Search { text: text()? },
            "grep" => ReportKind::Grep { text: text()? },
            "error" => ReportKind::Error { text: text()? },
            "open" => ReportKind::Open { path: path("path", &self.path)? },
            "read" => ReportKind::Read { path: path("path", &self.path)?, lines: self.lines()? },
            "edit" => ReportKind::Edit { path: path("path", &self.path)?, lines: self.lines()? },
            "choice" => ReportKind::Choice { query: text()?, path: path("path", &self.path)?, lines: self.lines()? },
            "rename" => ReportKind::Rename { from: path("from", &self.from)?, to: path("to", &self.to)? },
            "end" => ReportKind::End,
            _ => bail!(
                "the kind {kind:?} is not one of prompt, search, grep, error, open, read, edit, choice, rename, end"
            ),
        };
        let session = match self.session {
            None => None,
            Some(Value::String(name)) => Some(name),
            Some(Value::Number(number)) => Some(number.to_string()),
            Some(other) => bail!("the session {other} is not a string"),
        };
        Ok(Report { session, agent: self.agent, time: self.time.as_ref().map(millis).transpose()?, kind })
    }

    fn lines(&self) -> Result<Option<Lines>> {
        let Some(last) = self.end_line.or(self.line) else { return Ok(None) };
        let first = self.line.unwrap_or(1);
        ensure!(first > 0, "lines are counted from 1");
        ensure!(first <= last, "\"end_line\" {last} comes before \"line\" {first}");
        Ok(Some(Lines { first, last }))
    }
}

/// Shell scripts write 12 as `"12"`, and data frames as `12.0`.
fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let Some(value) = Option::<Value>::deserialize(deserializer)? else { return Ok(None) };
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse::<u32>().ok().map(f64::from));
    let whole = number.filter(|&number| f64::from(number as u32) == number);
    whole.map(|number| Some(number as u32)).ok_or_else(|| de::Error::custom(format!("{value} is not a line's number")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lines_number_may_be_text_or_have_a_point_but_must_be_whole() {
        let line = |value: &str| {
            serde_json::from_str(&format!(r#"{{"kind": "read", "line": {value}}}"#))
                .ok()
                .map(|event: EventLine| event.line)
        };
        assert_eq!(["12", "12.0", r#""12""#].map(line), [Some(Some(12)); 3]);
        assert_eq!(["null", "1.5", "-1", "1e12", r#""1.000""#].map(line), [Some(None), None, None, None, None]);
    }
}
