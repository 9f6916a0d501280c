//! An answer as JSON or as plain lines, within a budget of tokens. The command line and MCP both print these.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::protocol::{Answer, Hit};
use crate::workspace::location::Location;

/// Paths and code take more tokens than prose, so this errs on the safe side.
pub const BYTES_PER_TOKEN: usize = 3;

pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// Drops the last results until `render` fits the budget, and says so in the note. The first result always stays.
pub fn fit(answer: &mut Answer, budget: usize, render: impl Fn(&Answer) -> String) {
    let note = answer.note.as_ref().map_or(String::new(), |note| format!("{note}; "));
    while answer.hits.len() > 1 && tokens(&render(answer)) > budget {
        answer.hits.pop();
        answer.more += 1;
        answer.note = Some(format!("{note}cut to fit {budget} tokens"));
    }
}

/// The documented form of `find --json` and `next --json`. Fields may be added, and never removed.
pub fn json(answer: &Answer) -> Value {
    let mut object = json!({});
    if let Some(tier) = answer.tier {
        object["tier"] = tier.name().into();
    }
    object["confidence"] = rounded(answer.confidence).into();
    object["complete"] = answer.note.is_none().into();
    if let Some(note) = &answer.note {
        object["note"] = note.as_str().into();
    }
    object["more"] = answer.more.into();
    object["results"] = answer.hits.iter().map(hit_json).collect();
    object
}

/// `path:line: symbol (lines a-b, 91%): preview`, one line a result.
pub fn plain(answer: &Answer, location: &Location) -> String {
    let mut text = String::new();
    for hit in &answer.hits {
        let line = hit.lines().map_or(1, |lines| lines.first);
        let _ = write!(text, "{}:{line}: {}", path(&hit.path, location), summary(hit));
        text.extend(preview(hit).map(|preview| format!(": {preview}")));
        text.push('\n');
    }
    text
}

/// As it is reached from the working directory.
pub fn path(path: &RelPath, location: &Location) -> String {
    printable(location.display(path).as_os_str().as_bytes())
}

/// The `file:` URL of an absolute path.
pub fn file_url(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED))
}

/// `3 more files match`, if any do.
pub fn more(answer: &Answer) -> Option<String> {
    let files = match (answer.tier, answer.more) {
        (_, 0) => return None,
        (Some(_), 1) => "file matches",
        (Some(_), _) => "files match",
        // What `next` leaves out has matched no query.
        (None, 1) => "file is less likely",
        (None, _) => "files are less likely",
    };
    Some(format!("{} more {files}", answer.more))
}

/// `symbol (lines a-b, 91%)`.
pub fn summary(hit: &Hit) -> String {
    let symbol = hit.symbol().map_or(String::new(), |symbol| format!("{} ", printable(symbol.as_bytes())));
    let lines = hit.lines().filter(|lines| lines.last > lines.first);
    let lines = lines.map_or(String::new(), |lines| format!("lines {}-{}, ", lines.first, lines.last));
    format!("{symbol}({lines}{:.0}%)", hit.confidence * 100.0)
}

pub fn preview(hit: &Hit) -> Option<String> {
    hit.preview().filter(|line| !line.is_empty()).map(|line| printable(line.replace('\t', " ").as_bytes()))
}

fn hit_json(hit: &Hit) -> Value {
    let bytes = hit.path.to_bytes();
    let mut object = json!({
        "path": String::from_utf8_lossy(&bytes),
        "line": hit.lines().map(|lines| lines.first),
        "end_line": hit.lines().map(|lines| lines.last),
        "symbol": hit.symbol(),
        "confidence": rounded(hit.confidence),
        "why": hit.why,
        "preview": hit.preview(),
    });
    if std::str::from_utf8(&bytes).is_err() {
        object["path_bytes"] = bytes.to_vec().into();
    }
    if let Some(explanation) = &hit.explanation {
        let features = explanation.features.iter();
        let features = features.map(|f| json!({"name": f.name, "value": rounded(f.value), "share": rounded(f.share)}));
        object["explain"] = json!({
            "score": rounded(explanation.score),
            "features": features.collect::<Value>(),
            "activation": explanation.activation,
        });
    }
    object
}

fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0
}
