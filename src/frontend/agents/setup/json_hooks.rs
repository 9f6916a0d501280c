//! Finds, adds and removes brainbox's hooks among the others in a client's JSON settings.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use jsonc_parser::json;

use super::hook_tables::{HookTable, Layout, SERVER_TOOLS};
use super::json::{object_in, own_program, parse, printed, remove_upwards, set, string};

/// A hook that is there keeps its place and any field that the user gave it. New ones go last, since Codex ties its
/// approval of a hook to the position. They get the first of `commands`, and one that has the second is as good.
pub fn add(text: &str, table: &HookTable, commands: &[String; 2]) -> Result<String> {
    let ((root, top), command) = (parse(text)?, commands[0].as_str());
    if table.layout != Layout::Grouped && top.get("version").is_none() {
        top.append("version", json!(1));
    }
    let hooks = object_in(&top, "hooks")?;
    for &(event, matcher) in table.events {
        let present = own_hooks(&hooks, event);
        for (hook, _) in &present {
            if command_of(hook).is_none_or(|present| !commands.contains(&present)) {
                set(hook, "command", json!(command));
            }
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

pub fn remove(text: &str) -> Result<String> {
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

pub fn program(text: &str) -> Result<Option<String>> {
    let (_root, top) = parse(text)?;
    Ok(all_own_hooks(&top).into_iter().next().map(|(_, program)| program))
}

pub fn has_command_ending(text: &str, ending: &str) -> Result<bool> {
    let (_root, top) = parse(text)?;
    Ok(all_own_hooks(&top).iter().filter_map(|(hook, _)| command_of(hook)).any(|command| command.ends_with(ending)))
}

pub fn missing_events(text: &str, table: &HookTable) -> Result<Vec<&'static str>> {
    let (_root, top) = parse(text)?;
    let hooks = object_in(&top, "hooks")?;
    Ok(table.events.iter().map(|(event, _)| *event).filter(|event| own_hooks(&hooks, event).is_empty()).collect())
}

fn command_of(hook: &CstObject) -> Option<String> {
    string(&hook.get("command")?.value()?)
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
