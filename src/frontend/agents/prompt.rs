//! Separates what a person asked for from what the client wrapped around it.

use std::path::Path;

use super::tool_event::{Portion, ToolEvent};

/// Elements that clients put into a user's message. `hook_context` carries brainbox's own hints back to it.
const CLIENT_ELEMENTS: [&str; 15] = [
    "hook_context",
    "session_context",
    "loaded_context",
    "system-reminder",
    "task-notification",
    "subagent_notification",
    "ide_opened_file",
    "ide_selection",
    "command-name",
    "command-message",
    "local-command-caveat",
    "local-command-stdout",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
];

/// No real prompt mentions more, and each costs a look at the disk.
const MAX_MENTIONS: usize = 20;

/// The prompt, and a read of each file that it mentions as `@path`, which the client loads without a tool call.
pub fn events(message: &str, dir: &Path) -> Vec<ToolEvent> {
    let text = own_words(message);
    let is_bare_command = text.strip_prefix('/').is_some_and(|name| !name.contains([' ', '\n', '/', '.']));
    if text.is_empty() || is_bare_command || text.starts_with("[Request interrupted") {
        return Vec::new();
    }
    let mentions = text.split_whitespace().filter_map(|word| word.strip_prefix('@')).take(MAX_MENTIONS);
    let path =
        |mention: &str| dir.join(mention.split('#').next().unwrap_or_default().trim_end_matches(['.', ',', ':', '?']));
    let reads: Vec<ToolEvent> = mentions.map(|mention| ToolEvent::Read(path(mention), Portion::Whole)).collect();
    [vec![ToolEvent::Prompt(text)], reads].concat()
}

fn own_words(message: &str) -> String {
    let mut text = message.replace("<command-args>", "").replace("</command-args>", "");
    for name in CLIENT_ELEMENTS {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        let (mut kept, mut rest) = (String::new(), text.as_str());
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        text = kept + rest;
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_words_are_a_prompt() {
        let of = |message| events(message, Path::new("/p"));
        assert_eq!(of("<hook_context>src/a.rs</hook_context>\n\nFix <b>"), [ToolEvent::Prompt("Fix <b>".into())]);
        assert_eq!(
            of("<command-name>/fix</command-name><command-args>login</command-args>"),
            [ToolEvent::Prompt("login".into())]
        );
        for noise in ["/compact", "<task-notification>done</task-notification>", " "] {
            assert_eq!(of(noise), []);
        }
        assert_eq!(of("See @docs/a.md.")[1], ToolEvent::Read("/p/docs/a.md".into(), Portion::Whole));
    }
}
