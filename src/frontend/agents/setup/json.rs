//! Edits JSON settings through a syntax tree, so that comments, order and layout stay as they are.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use crate::frontend::agents::shell;

const SERVER_NAME: &str = "brainbox";

/// The hooks that one client gets.
pub struct HookTable {
    /// Each event, with a pattern for the tools that it is limited to.
    pub events: &'static [(&'static str, Option<&'static str>)],
    pub timeout: usize,
    /// Cursor lists an event's hooks directly. The others put them in groups.
    pub is_flat: bool,
}

/// A hook that is there keeps its place and any field that the user gave it. New ones go last, since Codex ties its
/// approval of a hook to the position.
pub fn add_hooks(text: &str, table: &HookTable, command: &str) -> Result<String> {
    let (root, top) = parse(text)?;
    if table.is_flat && top.get("version").is_none() {
        top.append("version", json!(1));
    }
    let hooks = object_in(&top, "hooks")?;
    for &(event, matcher) in table.events {
        let present = own_hooks(&hooks, event);
        present.iter().for_each(|(hook, _)| set(hook, "command", json!(command)));
        if present.is_empty() {
            let list = hooks.array_value_or_create(event).with_context(|| format!("`{event}` is not a list"))?;
            let mut fields: Vec<_> =
                matcher.map(|matcher| ("matcher".to_owned(), json!(matcher))).into_iter().collect();
            let timeout = table.timeout;
            if table.is_flat {
                fields.extend([("command".into(), json!(command)), ("timeout".into(), json!(timeout))]);
            } else {
                let hook = json!({"type": "command", "command": command, "timeout": timeout});
                fields.push(("hooks".into(), CstInputValue::Array(vec![hook])));
            }
            list.append(CstInputValue::Object(fields));
        }
    }
    Ok(printed(&root, text))
}

pub fn remove_hooks(text: &str) -> Result<String> {
    let (root, top) = parse(text)?;
    let hooks = all_own_hooks(&top);
    if hooks.is_empty() {
        return Ok(text.to_owned());
    }
    hooks.into_iter().for_each(|(hook, _)| remove_upwards(hook.into()));
    if let [version] = &top.properties()[..]
        && version.decoded_name().as_deref() == Some("version")
    {
        version.clone().remove();
    }
    Ok(printed(&root, text))
}

pub fn hook_program(text: &str) -> Result<Option<String>> {
    let (_root, top) = parse(text)?;
    Ok(all_own_hooks(&top).into_iter().next().map(|(_, program)| program))
}

pub fn missing_events(text: &str, table: &HookTable) -> Result<Vec<&'static str>> {
    let (_root, top) = parse(text)?;
    let hooks = object_in(&top, "hooks")?;
    Ok(table.events.iter().map(|(event, _)| *event).filter(|event| own_hooks(&hooks, event).is_empty()).collect())
}

pub fn add_server(text: &str, keys: &[String], fields: Vec<(&str, CstInputValue)>) -> Result<String> {
    let (root, top) = parse(text)?;
    let servers = keys.iter().try_fold(top, |object, key| object_in(&object, key))?;
    let server = object_in(&servers, SERVER_NAME)?;
    fields.into_iter().for_each(|(name, value)| set(&server, name, value));
    Ok(printed(&root, text))
}

pub fn remove_server(text: &str, keys: &[String]) -> Result<String> {
    let (root, top) = parse(text)?;
    let Some(server) = server_in(top, keys) else { return Ok(text.to_owned()) };
    remove_upwards(server.into());
    Ok(printed(&root, text))
}

pub fn server_program(text: &str, keys: &[String]) -> Result<Option<String>> {
    let (_root, top) = parse(text)?;
    let command = server_in(top, keys).and_then(|server| server.get("command")?.value());
    // opencode has the program and its arguments in one list.
    let program =
        command.and_then(|command| command.as_array().map_or(Some(command), |list| list.elements().into_iter().next()));
    Ok(program.as_ref().and_then(string))
}

/// Whether the settings have this switch, at their top, set to true.
pub fn is_switched_on(text: &str, name: &str) -> bool {
    parse(text).is_ok_and(|(_root, top)| {
        top.get(name).and_then(|switch| switch.value()?.as_boolean_lit()).is_some_and(|on| on.value())
    })
}

/// Takes comments and trailing commas, and none of the parser's other liberties: clients reject those.
fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options)?;
    let top = root.object_value_or_create().context("it does not hold a JSON object")?;
    Ok((root, top))
}

fn printed(root: &CstRootNode, original: &str) -> String {
    let text = root.to_string();
    if original.is_empty() && !text.ends_with('\n') { text + "\n" } else { text }
}

fn object_in(parent: &CstObject, name: &str) -> Result<CstObject> {
    parent.object_value_or_create(name).with_context(|| format!("`{name}` is not an object"))
}

fn server_in(top: CstObject, keys: &[String]) -> Option<CstObject> {
    keys.iter().try_fold(top, |object, key| object.object_value(key))?.object_value(SERVER_NAME)
}

/// Leaves a value that is already right as it is written.
fn set(object: &CstObject, name: &str, value: CstInputValue) {
    match object.get(name) {
        Some(field) if field.value().is_some_and(|node| holds(&node, &value)) => {}
        Some(field) => field.set_value(value),
        None => drop(object.append(name, value)),
    }
}

fn holds(node: &CstNode, value: &CstInputValue) -> bool {
    match value {
        CstInputValue::String(text) => string(node).as_ref() == Some(text),
        CstInputValue::Array(values) => node.as_array().map(|list| list.elements()).is_some_and(|nodes| {
            nodes.len() == values.len() && nodes.iter().zip(values).all(|(node, value)| holds(node, value))
        }),
        // A switch is the user's to flip.
        CstInputValue::Bool(_) => node.as_boolean_lit().is_some(),
        _ => false,
    }
}

fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

fn all_own_hooks(top: &CstObject) -> Vec<(CstObject, String)> {
    let Some(hooks) = top.object_value("hooks") else { return Vec::new() };
    hooks
        .properties()
        .iter()
        .filter_map(|event| event.decoded_name())
        .flat_map(|event| own_hooks(&hooks, &event))
        .collect()
}

/// brainbox's hooks on one event, each with the program that it runs.
fn own_hooks(hooks: &CstObject, event: &str) -> Vec<(CstObject, String)> {
    let objects = |parent: &CstObject, name: &str| -> Option<Vec<CstObject>> {
        Some(parent.array_value(name)?.elements().iter().filter_map(CstNode::as_object).collect())
    };
    let with_program = |hook: CstObject| {
        let words = shell::first_command(&string(&hook.get("command")?.value()?)?);
        let [program, verb, ..] = &words[..] else { return None };
        let is_own = verb == "hook" && program.rsplit('/').next().is_some_and(|name| name.contains("brainbox"));
        is_own.then(|| (hook, program.clone()))
    };
    let entries = objects(hooks, event).unwrap_or_default().into_iter();
    entries.flat_map(|entry| objects(&entry, "hooks").unwrap_or(vec![entry])).filter_map(with_program).collect()
}

/// Removes a value, and then each list and object above it that is left with nothing to say.
fn remove_upwards(value: CstNode) {
    let field = value.parent().and_then(|parent| parent.as_object_prop());
    let node = field.map_or(value, CstNode::from);
    let Some(parent) = node.parent().map(CstNode::from) else { return };
    node.remove();
    let is_matcher =
        |node: &CstNode| node.as_object_prop().and_then(|field| field.decoded_name()).as_deref() == Some("matcher");
    let is_spent = parent.children_exclude_trivia_and_tokens().iter().all(is_matcher)
        && !parent.children().iter().any(CstNode::is_comment);
    if is_spent && parent.parent().is_some_and(|above| !above.is_root()) {
        remove_upwards(parent);
    }
}
