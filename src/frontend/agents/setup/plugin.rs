//! opencode has no command hooks, so a plugin passes its events on.

use anyhow::{Result, ensure};

const SOURCE: &str = include_str!("../../../../plugins/opencode/brainbox.ts");
/// Opens the one line that differs from one installation to the next.
const COMMAND_LINE: &str = "const COMMAND: [string, ...string[]] = ";

/// The plugin that runs `command`, to take the place of `text`.
pub fn replacing(text: &str, command: &[String]) -> Result<String> {
    ensure!(text.is_empty() || program(text).is_some(), "it is not the plugin that `brainbox setup` writes");
    let command = format!("{COMMAND_LINE}{};", serde_json::to_string(command)?);
    Ok(SOURCE.lines().flat_map(|line| [if line.starts_with(COMMAND_LINE) { &command } else { line }, "\n"]).collect())
}

/// The program that `text` runs, if it is this plugin.
pub fn program(text: &str) -> Option<String> {
    let list = text.split_once(COMMAND_LINE)?.1.trim_start().strip_prefix('[')?;
    serde_json::Deserializer::from_str(list).into_iter().next()?.ok()
}
