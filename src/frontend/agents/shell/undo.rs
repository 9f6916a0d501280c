//! The git commands that throw away what has not been committed.

use super::arguments::Arguments;
use super::scope::ShellScope;
use crate::frontend::agents::tool_event::ToolEvent;

/// A lone operand may be a branch. The disk tells later whether it is a path.
pub fn checkout(words: &[String], scope: &ShellScope) -> Vec<ToolEvent> {
    let dashes = words.iter().position(|word| word == "--");
    let (before, after) = dashes.map_or((words, &[][..]), |at| (&words[..at], &words[at + 1..]));
    let mut arguments = Arguments::split(before, "b B orphan");
    if arguments.has("b B orphan p patch m merge ours theirs detach t track") {
        return Vec::new();
    }
    arguments.operands.retain(|operand| !is_head(operand));
    // Files that are taken from another commit are not put back as they were.
    if dashes.is_some() && !arguments.operands.is_empty() {
        return Vec::new();
    }
    arguments.operands.extend(after.iter().map(String::as_str));
    if arguments.operands.is_empty() && arguments.has("f force") {
        return whole_tree(scope);
    }
    reverts(&arguments.operands, scope)
}

pub fn restore(words: &[String], scope: &ShellScope) -> Vec<ToolEvent> {
    let arguments = Arguments::split(words, "s source");
    let only_unstages = arguments.has("S staged") && !arguments.has("W worktree");
    let is_from_elsewhere = !arguments.values("s source").into_iter().all(is_head);
    if only_unstages || is_from_elsewhere || arguments.has("p patch m merge ours theirs") {
        return Vec::new();
    }
    reverts(&arguments.operands, scope)
}

pub fn reset(words: &[String], scope: &ShellScope) -> Vec<ToolEvent> {
    if Arguments::split(words, "").has("hard") { whole_tree(scope) } else { Vec::new() }
}

fn reverts(operands: &[&str], scope: &ShellScope) -> Vec<ToolEvent> {
    if operands.contains(&":/") {
        return whole_tree(scope);
    }
    operands.iter().filter_map(|operand| scope.place(operand)).map(ToolEvent::Revert).collect()
}

fn whole_tree(scope: &ShellScope) -> Vec<ToolEvent> {
    scope.place(".").map(ToolEvent::Reset).into_iter().collect()
}

fn is_head(revision: &str) -> bool {
    matches!(revision, "HEAD" | "@")
}
