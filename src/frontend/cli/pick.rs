//! `brainbox pick`: the command that Claude Code runs at each keystroke after `@`.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Outcome;
use crate::base::text::decode;
use crate::frontend::agents::picker::{self, Keystroke};
use crate::protocol::MAX_QUERY_BYTES;

const EXPECTED: &str = r#"stdin has to hold an object such as {"query": "invoic"}"#;

/// No match is no failure, since Claude Code takes any status but 0 for one.
pub fn run(root: Option<&Path>) -> Result<Outcome> {
    ensure!(!io::stdin().is_terminal(), EXPECTED);
    let mut bytes = Vec::new();
    io::stdin().take(MAX_QUERY_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read the query")?;
    ensure!(bytes.len() <= MAX_QUERY_BYTES, "the query is longer than {} KiB", MAX_QUERY_BYTES >> 10);
    let keystroke: Keystroke = serde_json::from_str(&decode(&bytes).context(EXPECTED)?).context(EXPECTED)?;
    let mut out = io::stdout().lock();
    for path in picker::suggest(&keystroke, root)? {
        writeln!(out, "{path}")?;
    }
    Ok(Outcome::Done)
}
