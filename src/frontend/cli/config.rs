//! `brainbox config`: the settings as the files give them, and what is wrong with those.

use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::base::text::printable;
use crate::engine::config::Config;
use crate::workspace::location::Location;

pub fn run(location: &Location) -> Result<Outcome> {
    let mut out = io::stdout().lock();
    for file in Config::files(&location.state_dir) {
        let state = if file.exists() { "read" } else { "absent" };
        writeln!(out, "# {}: {state}", printable(file.as_os_str().as_encoded_bytes()))?;
    }
    let config = Config::load(&location.state_dir);
    for (key, value) in config.values() {
        writeln!(out, "{key} = {}", printable(value.to_string().as_bytes()))?;
    }
    config.checked().map(|_| Outcome::Done)
}
