//! Edits JSON settings through a syntax tree, so that comments, order and layout stay as they are.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use crate::frontend::agents::shell;

const SERVER_NAME: &str = "brainbox";
/// Claude Code's setting for the command behind `@`.
pub const PICKER: &str = "fileSuggestion";
pub const PICKER_VERB: &str = "pick";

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
    let is_new = list.elements().is_empty();
    for item in missing {
        list.append(CstInputValue::String(item.clone()));
    }
    if is_new {
        list.ensure_multiline();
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
pub(super) fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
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

pub(super) fn printed(root: &CstRootNode, original: &str) -> String {
    let text = root.to_string();
    if original.is_empty() && !text.ends_with('\n') { text + "\n" } else { text }
}

pub(super) fn object_in(parent: &CstObject, name: &str) -> Result<CstObject> {
    parent.object_value_or_create(name).with_context(|| format!("`{name}` is not an object"))
}

fn server_in(top: CstObject, keys: &[String]) -> Option<CstObject> {
    keys.iter().try_fold(top, |object, key| object.object_value(key))?.object_value(SERVER_NAME)
}

/// Leaves a value that is already right as it is written.
pub(super) fn set(object: &CstObject, name: &str, value: CstInputValue) {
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

pub(super) fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

/// The program of the entry's `command`, if that is brainbox with this verb.
pub(super) fn own_program(entry: &CstObject, verb: &str) -> Option<String> {
    let words = shell::first_command(&string(&entry.get("command")?.value()?)?);
    let [program, second, ..] = &words[..] else { return None };
    let is_own = second == verb && program.rsplit('/').next().is_some_and(|name| name.contains("brainbox"));
    if is_own { Some(program.clone()) } else { None }
}

/// Removes a value, and then each list and object above it that is left with nothing to say.
pub(super) fn remove_upwards(value: CstNode) {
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
