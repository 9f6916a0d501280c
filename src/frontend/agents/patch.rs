//! Reads which files and lines a patch changes: the `*** Begin Patch` form of OpenAI's models, and unified diffs.

use std::path::PathBuf;

use super::tool_event::{Portion, ToolEvent};

/// The edits and moves of a patch in either form, with paths as the patch spells them.
pub fn events(patch: &str) -> Vec<ToolEvent> {
    if patch.trim_start().starts_with("*** Begin Patch") { envelope(patch) } else { unified(patch) }
}

/// The changed lines of each hunk of a unified diff, as numbered in the new file.
pub fn changed_lines(diff: &str) -> Vec<Portion> {
    let mut portions = Vec::new();
    let (mut line, mut changed) = (None, None);
    for text in diff.lines().chain(["@@"]) {
        if text.starts_with("@@") {
            portions.extend(changed.take().map(|(first, last)| Portion::Lines(first, last)));
            line = new_start(text);
        } else if let Some(number) = line {
            if text.starts_with(['+', '-']) {
                changed = Some((changed.map_or(number, |(first, _)| first), number));
            }
            if !text.starts_with(['-', '\\']) {
                line = number.checked_add(1);
            }
        }
    }
    portions
}

/// One edit for each portion, or one of the whole file if there is none.
pub fn edits(path: impl Into<PathBuf>, portions: Vec<Portion>) -> Vec<ToolEvent> {
    let path = path.into();
    let portions = if portions.is_empty() { vec![Portion::Whole] } else { portions };
    portions.into_iter().map(|portion| ToolEvent::Edit(path.clone(), portion)).collect()
}

/// This form has no line numbers, so a hunk is known by its new text.
fn envelope(patch: &str) -> Vec<ToolEvent> {
    let mut events = Vec::new();
    let mut updated: Option<PathBuf> = None;
    let (mut hunk, mut is_changed) = (String::new(), false);
    for line in patch.lines().chain(["*** End Patch"]) {
        if !line.starts_with("***") && !line.starts_with("@@") {
            is_changed |= line.starts_with(['+', '-']);
            if !line.starts_with('-') {
                hunk.extend([line.get(1..).unwrap_or_default(), "\n"]);
            }
            continue;
        }
        let text = std::mem::take(&mut hunk);
        if std::mem::take(&mut is_changed) {
            events.extend(updated.clone().map(|path| ToolEvent::Edit(path, Portion::Text(text))));
        }
        match line.split_once(": ").map(|(order, path)| (order, PathBuf::from(path.trim()))) {
            Some(("*** Update File", path)) => updated = Some(path),
            Some(("*** Move to", to)) => {
                events.extend(updated.replace(to.clone()).map(|from| ToolEvent::Move(from, to)))
            }
            Some(("*** Add File", path)) => {
                updated = None;
                events.push(ToolEvent::Edit(path, Portion::Whole));
            }
            Some(("*** Delete File", _)) => updated = None,
            _ => {}
        }
    }
    events
}

fn unified(diff: &str) -> Vec<ToolEvent> {
    let lines: Vec<&str> = diff.lines().collect();
    let is_header = |at: &usize| lines[*at].starts_with("--- ") && lines[at + 1].starts_with("+++ ");
    let mut headers: Vec<usize> = (0..lines.len().saturating_sub(1)).filter(is_header).collect();
    headers.push(lines.len());
    let mut events = Vec::new();
    for pair in headers.windows(2) {
        let name = lines[pair[0] + 1]["+++ ".len()..].split('\t').next().unwrap_or_default().trim();
        if name != "/dev/null" {
            let hunks = lines[pair[0] + 1..pair[1]].join("\n");
            events.extend(edits(name.strip_prefix("b/").unwrap_or(name), changed_lines(&hunks)));
        }
    }
    events
}

/// The 7 of `@@ -3,2 +7,4 @@`.
fn new_start(header: &str) -> Option<u32> {
    let number: u32 = header.split_once(" +")?.1.split([',', ' ']).next()?.parse().ok()?;
    Some(number.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_envelope_may_add_update_move_and_delete() {
        let patch = "*** Begin Patch\n*** Add File: new.rs\n+new\n*** Update File: old name.rs\n*** Move to: b.rs\n\
                     @@ fn a()\n keep\n-gone\n+here\n@@\n+more\n*** Delete File: c.rs\n*** End Patch\n";
        let wanted = [
            ToolEvent::Edit("new.rs".into(), Portion::Whole),
            ToolEvent::Move("old name.rs".into(), "b.rs".into()),
            ToolEvent::Edit("b.rs".into(), Portion::Text("keep\nhere\n".into())),
            ToolEvent::Edit("b.rs".into(), Portion::Text("more\n".into())),
        ];
        assert_eq!(events(patch), wanted);
        assert_eq!(events(&patch.replace('\n', "\r\n")), wanted);
    }

    #[test]
    fn a_unified_diff_gives_the_changed_lines_without_their_context() {
        let diff = "--- a/x.py\n+++ b/x.py\t2026-01-01\n@@ -9,3 +10,4 @@ def f\n a\n-b\n+c\n+d\n e\n\
                    --- a/y.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n";
        assert_eq!(events(diff), [ToolEvent::Edit("x.py".into(), Portion::Lines(11, 12))]);
    }
}
