//! A symbol's uses as JSON or as text, within a budget of tokens.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::budget::tokens;
use super::paths;
use crate::base::rel_path::RelPath;
use crate::base::text::{counted, printable, printable_json};
use crate::protocol::uses::{Callers, Definition, Use, Uses};
use crate::workspace::location::Location;

/// Of the text, in tokens.
pub const DEFAULT_BUDGET: usize = 2000;
/// No listed use takes fewer tokens.
const MIN_TOKENS_A_USE: usize = 2;

/// How many of each list an answer shows.
#[derive(Clone, Copy, Default)]
struct Shown {
    definitions: usize,
    uses: usize,
    /// Of the files whose uses are only counted.
    files: usize,
}

/// The most uses that are worth asking for.
pub fn limit_for(budget: usize) -> usize {
    budget / MIN_TOKENS_A_USE
}

/// The definitions, and then the uses by file and by the definition around them. Those that do not fit are counted by
/// file. The first line, and what is said of missing files, stay whatever the budget.
pub fn text(answer: &Uses, location: &Location, budget: usize) -> String {
    let unlisted = |shown: Shown| unlisted(answer, shown.uses);
    let render = |shown: Shown| {
        let mut text = heading(answer);
        write_definitions(&mut text, answer, shown.definitions, location);
        write_uses(&mut text, &answer.uses[..shown.uses], location);
        write_counts(&mut text, &unlisted(shown), shown.files, location);
        text.extend(remarks(answer).iter().map(|remark| format!("({remark})\n")));
        text
    };
    let fits = |shown: Shown, budget: usize| tokens(&render(shown)) <= budget;
    let all = Shown { definitions: answer.definitions.len(), uses: answer.uses.len(), files: answer.counts.len() };
    if fits(all, budget) {
        return render(all);
    }
    // Each list has a third of the room, and what one leaves goes to the others. The first definition comes before all.
    let bare = tokens(&render(Shown::default()));
    let third = bare + budget.saturating_sub(bare) / 3;
    let first = most(all.definitions.min(1), |definitions| fits(Shown { definitions, ..Shown::default() }, budget));
    let definitions = most(all.definitions, |definitions| fits(Shown { definitions, ..Shown::default() }, third));
    let mut shown = Shown { definitions: definitions.max(first), ..Shown::default() };
    let files = most(all.files, |files| fits(Shown { files, ..Shown::default() }, third));
    shown.files = most(files, |files| fits(Shown { files, ..shown }, budget));
    shown.uses = most(all.uses, |uses| fits(Shown { uses, ..shown }, budget));
    shown.definitions = most(all.definitions, |definitions| fits(Shown { definitions, ..shown }, budget));
    shown.files = most(all.files, |files| fits(Shown { files, ..shown }, budget));
    render(shown)
}

/// The documented form of `uses --json`, as one line. Fields may be added, and never removed.
pub fn json(answer: &Uses, budget: usize) -> String {
    let definitions: Vec<Value> = answer.definitions.iter().map(definition_json).collect();
    let uses: Vec<Value> = answer.uses.iter().map(use_json).collect();
    let render = |count: usize| {
        let definitions = &definitions[..count.min(definitions.len())];
        let more = answer.definition_count + answer.use_count() - count;
        let object = json!({
            "definitions": definitions,
            "uses": uses[..count - definitions.len()],
            "complete": more == 0 && answer.note.is_none(),
            "more": more,
        });
        printable_json(format!("{object}\n"))
    };
    render(most(definitions.len() + uses.len(), |count| tokens(&render(count)) <= budget))
}

/// What the JSON has no field for: the names that may have been meant, and the files that are missing.
pub fn remarks(answer: &Uses) -> Vec<String> {
    let mut remarks = Vec::new();
    if !answer.nearest.is_empty() {
        remarks.push(format!("nearest defined names: {}", shown(&answer.nearest.join(", "))));
    }
    remarks.extend(answer.note.as_ref().map(|note| format!("incomplete: {}", shown(note))));
    remarks
}

/// `Callers of dial, by name: Pool.open src/pool.py:40, main src/app.py:7`, without a line break.
pub fn callers(callers: &Callers, location: &Location) -> String {
    let place = |call: &Use| {
        let caller = enclosing(call).map_or(String::new(), |name| name + " ");
        format!("{caller}{}:{}", paths::path(&call.path, location), call.line)
    };
    let places: Vec<String> = callers.calls.iter().map(place).collect();
    let more = if callers.has_more { "; `uses` lists all" } else { "" };
    format!("Callers of {}, by name: {}{more}", shown(&callers.name), places.join(", "))
}

fn heading(answer: &Uses) -> String {
    let name = shown(&answer.name);
    if answer.is_empty() {
        return format!("{name}: no definition and no use, by name\n");
    }
    let definitions = counted(answer.definition_count, "definition");
    let (uses, files) = (counted(answer.use_count(), "use"), counted(answer.counts.len(), "file"));
    format!("{name}: {definitions}, {uses} in {files}, by name (namesakes too)\n")
}

fn write_definitions(text: &mut String, answer: &Uses, count: usize, location: &Location) {
    for Definition { path, lines, parent, text: line, .. } in &answer.definitions[..count] {
        let last = if lines.last > lines.first { format!("-{}", lines.last) } else { String::new() };
        let parent = parent.as_ref().map_or(String::new(), |parent| format!(" in {}", shown(parent)));
        let _ = writeln!(text, "{}:{}{last}{parent}: {}", paths::path(path, location), lines.first, shown(line));
    }
    if count < answer.definition_count {
        let _ = writeln!(text, "({} not shown)", counted(answer.definition_count - count, "definition"));
    }
}

fn write_uses(text: &mut String, uses: &[Use], location: &Location) {
    if !uses.is_empty() {
        text.push('\n');
    }
    for of_file in uses.chunk_by(|a, b| (&a.path, a.is_test) == (&b.path, b.is_test)) {
        let mark = if of_file[0].is_test { " (tests)" } else { "" };
        let _ = writeln!(text, "{}{mark}", paths::path(&of_file[0].path, location));
        for together in of_file.chunk_by(|a, b| (&a.symbol, &a.parent) == (&b.symbol, &b.parent)) {
            let name = enclosing(&together[0]);
            let indentation = if name.is_some() { "    " } else { "  " };
            text.extend(name.map(|name| format!("  {name}\n")));
            text.extend(together.iter().map(|one| format!("{indentation}{}: {}\n", one.line, shown(&one.text))));
        }
    }
}

fn write_counts(text: &mut String, counts: &[(&RelPath, usize)], files: usize, location: &Location) {
    if counts.is_empty() {
        return;
    }
    let sum = |counts: &[(&RelPath, usize)]| {
        format!("{} in {}", counted(counts.iter().map(|(_, count)| count).sum(), "use"), counted(counts.len(), "file"))
    };
    let _ = writeln!(text, "\n{} not shown (narrow with a glob, or raise the budget)", sum(counts));
    let (listed, rest) = counts.split_at(files.min(counts.len()));
    text.extend(listed.iter().map(|(path, count)| format!("{}: {count}\n", paths::path(path, location))));
    if !listed.is_empty() && !rest.is_empty() {
        let _ = writeln!(text, "and {}", sum(rest));
    }
}

/// How many uses each file has besides the first `listed` of all.
fn unlisted(answer: &Uses, listed: usize) -> Vec<(&RelPath, usize)> {
    let mut shown: FxHashMap<&RelPath, usize> = FxHashMap::default();
    answer.uses[..listed].iter().for_each(|one| *shown.entry(&one.path).or_default() += 1);
    let left = answer.counts.iter().map(|(path, count)| (path, count - shown.get(path).unwrap_or(&0)));
    left.filter(|&(_, count)| count > 0).collect()
}

/// The greatest count up to `all` that fits, or else 0.
fn most(all: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(all) {
        return all;
    }
    let (mut fitting, mut too_many) = (0, all);
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        if fits(middle) {
            fitting = middle;
        } else {
            too_many = middle;
        }
    }
    fitting
}

/// `Owner.name` of the definition around a use.
fn enclosing(one: &Use) -> Option<String> {
    let parent = one.parent.as_ref().map_or(String::new(), |parent| format!("{parent}."));
    Some(shown(&(parent + one.symbol.as_ref()?)))
}

fn shown(text: &str) -> String {
    printable(text.replace('\t', " ").as_bytes())
}

fn definition_json(definition: &Definition) -> Value {
    let Definition { path, lines, symbol, .. } = definition;
    with_path(path, [("line", json!(lines.first)), ("end_line", json!(lines.last)), ("symbol", json!(symbol))])
}

fn use_json(one: &Use) -> Value {
    let Use { path, line, symbol, text, is_test, .. } = one;
    with_path(
        path,
        [("line", json!(line)), ("symbol", json!(symbol)), ("text", json!(text)), ("is_test", json!(is_test))],
    )
}

fn with_path<'a>(path: &RelPath, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let bytes = path.to_bytes();
    let mut object = json!({"path": String::from_utf8_lossy(&bytes)});
    fields.into_iter().for_each(|(key, value)| object[key] = value);
    if str::from_utf8(&bytes).is_err() {
        object["path_bytes"] = bytes.to_vec().into();
    }
    object
}
