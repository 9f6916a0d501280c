//! Edits Codex's `config.toml`, keeping its comments, order and layout.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, value};

const SERVERS: &str = "mcp_servers";
const SERVER_NAME: &str = "brainbox";

pub fn add_server(text: &str, program: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut unlabelled = Table::new();
    unlabelled.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(Item::Table(unlabelled));
    let blank = if servers.is_inline_table() { value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
    let servers = servers.as_table_like_mut().with_context(|| format!("`{SERVERS}` is not a table"))?;
    let server =
        servers.entry(SERVER_NAME).or_insert(blank).as_table_like_mut().context("`brainbox` is not a table")?;
    let arguments = server.get("args").and_then(Item::as_array);
    let has_arguments = arguments.is_some_and(|list| list.iter().map(toml_edit::Value::as_str).eq([Some("mcp")]));
    if has_arguments && server.get("command").and_then(Item::as_str) == Some(program) {
        return Ok(text.to_owned());
    }
    server.insert("command", value(program));
    server.insert("args", value(Array::from_iter(["mcp"])));
    Ok(printed(&document, text))
}

pub fn remove_server(text: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    Ok(servers.and_then(|servers| servers.remove(SERVER_NAME)).map_or(text.to_owned(), |_| printed(&document, text)))
}

pub fn server_program(text: &str) -> Result<Option<String>> {
    Ok(setting(&text.parse()?, &[SERVERS, SERVER_NAME, "command"]).and_then(Item::as_str).map(str::to_owned))
}

/// Whether Codex's user settings trust the project at `root`. It reads the settings of no other.
pub fn trusts_project(text: &str, root: &str) -> bool {
    let is_trusted =
        |document| setting(&document, &["projects", root, "trust_level"]).and_then(Item::as_str) == Some("trusted");
    text.parse().is_ok_and(is_trusted)
}

/// Whether Codex's user settings enable a plugin whose id begins so, if they name one.
pub fn plugin_switch(text: &str, id_prefix: &str) -> Option<bool> {
    let document = text.parse().ok()?;
    let plugins = setting(&document, &["plugins"])?.as_table_like()?;
    let own = plugins.iter().filter(|(id, _)| id.starts_with(id_prefix));
    own.map(|(_, plugin)| plugin.get("enabled").and_then(Item::as_bool) != Some(false)).max()
}

/// Whether Codex's user settings hold an approval of any hook from `source`, which is a file or a plugin's id.
pub fn approves_hooks(text: &str, source: &str) -> bool {
    let has_approval = |document| {
        let approvals = setting(&document, &["hooks", "state"]).and_then(Item::as_table_like);
        approvals.is_some_and(|approvals| approvals.iter().any(|(hook, _)| hook.starts_with(source)))
    };
    text.parse().is_ok_and(has_approval)
}

fn setting<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

/// The editor ends its lines with `\n`, whatever the file did.
fn printed(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string();
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
