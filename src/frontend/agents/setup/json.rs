//! Edits JSON settings through a syntax tree, so that comments, order and layout stay as they are.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::hook_tables::{HookTable, Layout, SERVER_TOOLS};
use crate::frontend::agents::shell;

const SERVER_NAME: &str = "brainbox";
/// Claude Code's setting for the command behind `@`.
pub const PICKER: &str = "fileSuggestion";
pub const PICKER_VERB: &str = "pick";

/// A hook that is there keeps its place and any field that the user gave it. New ones go last, since Codex ties its
/// approval of a hook to the position.
pub fn add_hooks(text: &str, table: &HookTable, command: &str) -> Result<String> {
    let (root, top) = parse(text)?;
    if table.layout != Layout::Grouped && top.get("version").is_none() {
        top.append("version", json!(1));
    }
    let hooks = object_in(&top, "hooks")?;
    for &(event, matcher) in table.events {
        let present = own_hooks(&hooks, event);
        for (hook, _) in &present {
            set(hook, "command", json!(command));
            if let Some(matcher) = matcher {
                renew_matcher(hook, matcher);
            }
        }
        if present.is_empty() {
            let list = hooks.array_value_or_create(event).with_context(|| format!("`{event}` is not a list"))?;
            let mut fields: Vec<_> =
                matcher.map(|matcher| ("matcher".to_owned(), json!(matcher))).into_iter().collect();
            let timeout = table.timeout;
            match table.layout {
                Layout::Grouped => {
                    let hook = json!({"type": "command", "command": command, "timeout": timeout});
                    fields.push(("hooks".into(), CstInputValue::Array(vec![hook])));
                }
                Layout::Cursor => {
                    fields.extend([("command".into(), json!(command)), ("timeout".into(), json!(timeout))])
                }
                Layout::Copilot => fields.extend([
                    ("type".into(), json!("command")),
                    ("command".into(), json!(command)),
                    ("timeoutSec".into(), json!(timeout)),
                ]),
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

pub fn add_picker(text: &str, command: &str) -> Result<String> {
    let (root, top) = parse(text)?;
    let picker = object_in(&top, PICKER)?;
    set(&picker, "type", json!("command"));
    set(&picker, "command", json!(command));
    Ok(printed(&root, text))
}

pub fn remove_picker(text: &str) -> Result<String> {
    let (root, top) = parse(text)?;
    let own = top.object_value(PICKER).filter(|picker| own_program(picker, PICKER_VERB).is_some());
    let Some(picker) = own else { return Ok(text.to_owned()) };
    remove_upwards(picker.into());
    Ok(printed(&root, text))
}

/// None also if the picker is another program's.
pub fn picker_program(text: &str) -> Result<Option<String>> {
    let (_root, top) = parse(text)?;
    Ok(top.object_value(PICKER).and_then(|picker| own_program(&picker, PICKER_VERB)))
}

/// Adds those of `texts` that the list lacks. It is in an object at the top.
pub fn add_to_list(text: &str, [object, name]: [&str; 2], texts: &[String]) -> Result<String> {
    let (root, top) = parse(text)?;
    let list = object_in(&top, object)?.array_value_or_create(name);
    let list = list.with_context(|| format!("`{name}` is not a list"))?;
    let present: Vec<String> = list.elements().iter().filter_map(string).collect();
    let missing: Vec<&String> = texts.iter().filter(|text| !present.contains(text)).collect();
    if missing.is_empty() {
        return Ok(text.to_owned());
    }
    for item in missing {
        list.append(CstInputValue::String(item.clone()));
    }
    Ok(printed(&root, text))
}

pub fn remove_from_list(text: &str, [object, name]: [&str; 2], texts: &[String]) -> Result<String> {
    let (root, top) = parse(text)?;
    let list = top.object_value(object).and_then(|object| object.array_value(name));
    let mut own = list.map_or(Vec::new(), |list| list.elements());
    own.retain(|item| string(item).is_some_and(|item| texts.contains(&item)));
    if own.is_empty() {
        return Ok(text.to_owned());
    }
    own.into_iter().rev().for_each(remove_upwards);
    Ok(printed(&root, text))
}

/// The settings, to look at. Those that cannot be parsed are null.
pub fn value(text: &str) -> serde_json::Value {
    jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).unwrap_or_default()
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
    let with_program = |hook: CstObject| own_program(&hook, "hook").map(|program| (hook, program));
    let entries = objects(hooks, event).unwrap_or_default().into_iter();
    entries.flat_map(|entry| objects(&entry, "hooks").unwrap_or(vec![entry])).filter_map(with_program).collect()
}

/// The program of the entry's `command`, if that is brainbox with this verb.
fn own_program(entry: &CstObject, verb: &str) -> Option<String> {
    let words = shell::first_command(&string(&entry.get("command")?.value()?)?);
    let [program, second, ..] = &words[..] else { return None };
    let is_own = second == verb && program.rsplit('/').next().is_some_and(|name| name.contains("brainbox"));
    if is_own { Some(program.clone()) } else { None }
}

/// Replaces the first release's matcher, where it is for this hook alone. One that the user wrote stays.
fn renew_matcher(hook: &CstObject, matcher: &str) {
    let mut above = hook.ancestors().map(CstNode::from);
    let is_alone = above.next().and_then(|list| list.as_array()).is_some_and(|list| list.elements().len() == 1);
    if is_alone
        && let Some(group) = above.find_map(|node| node.as_object())
        && group.get("matcher").and_then(|field| string(&field.value()?)).as_deref() == Some(SERVER_TOOLS)
    {
        set(&group, "matcher", json!(matcher));
    }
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
