//! Checks the scanner against tree-sitter's tags, on `fixtures/outline` or the folder in `BRAINBOX_ORACLE_DIR`.
//!
//! The tag queries are run directly, not through `tree-sitter-tags`, because judging a tag takes its syntax node.

mod grammars;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use tree_sitter::{Node, Parser, Query, QueryCursor, StreamingIterator};

use super::braces::MAX_COLUMN;
use super::{Definition, Kind, scan};
use crate::base::rel_path::RelPath;
use crate::base::text::decode;
use grammars::{Grammar, grammars};

const MIN_PERCENT: f64 = 95.0;

#[test]
fn agrees_with_tree_sitter() {
    let chosen = env::var_os("BRAINBOX_ORACLE_DIR").map(PathBuf::from);
    let root = chosen.clone().unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/outline"));
    let walk = ignore::WalkBuilder::new(&root).parents(false).sort_by_file_path(Path::cmp).build();
    let files = walk.map(Result::unwrap).filter(|entry| entry.path().is_file());
    let paths: Vec<RelPath> = files.filter_map(|entry| RelPath::below(&root, entry.path())).collect();
    assert!(!paths.is_empty(), "no files in {}", root.display());

    let mut table = String::from("| Language | Files | Tags | Recall | Precision | Ends |\n");
    let mut failures = Vec::new();
    for grammar in grammars() {
        let paths: Vec<_> = paths.iter().filter(|path| grammar.extensions.contains(&path.extension())).collect();
        if paths.is_empty() && chosen.is_some() {
            continue;
        }
        let mut oracle = Oracle::new(&grammar);
        for path in &paths {
            let bytes = fs::read(path.to_path(&root)).unwrap();
            oracle.judge(path, &decode(&bytes).unwrap_or_default());
        }
        let Oracle { recall, precision, ends, .. } = oracle;
        table +=
            &format!("| {} | {} | {} | {recall} | {precision} | {ends} |\n", grammar.name, paths.len(), recall.all);
        if ![recall, precision, ends].iter().all(|share| share.percent() >= MIN_PERCENT) {
            failures.push(grammar.name);
        }
    }
    println!("{table}");
    assert!(failures.is_empty(), "below {MIN_PERCENT} %: {failures:?}");
}

struct Oracle {
    parser: Parser,
    tags: Query,
    untagged: Query,
    /// Of the tags, those whose name the scanner reports at the same place.
    recall: Ratio,
    /// Of the scanner's functions and types, those that the grammar confirms.
    precision: Ratio,
    /// Of the tags that were found, those that end on the same line.
    ends: Ratio,
}

impl Oracle {
    fn new(grammar: &Grammar) -> Self {
        let mut parser = Parser::new();
        parser.set_language(&grammar.language).unwrap();
        let query = |source: &str| Query::new(&grammar.language, source).expect(grammar.name);
        let [recall, precision, ends] = [Ratio::default(); 3];
        Self { parser, tags: query(&grammar.tags.concat()), untagged: query(grammar.untagged), recall, precision, ends }
    }

    /// Scores one file and prints each disagreement.
    fn judge(&mut self, path: &RelPath, text: &str) {
        let tree = self.parser.parse(text, None).unwrap();
        let root = tree.root_node();
        let found = scan(path, text).definitions;
        let range_of = |definition: &Definition| {
            let start = definition.name.as_ptr().addr() - text.as_ptr().addr();
            start..start + definition.name.len()
        };
        let lines: Vec<&str> = text.lines().collect();
        let count = |share: &mut Ratio, is_good: bool, fault: &str, line: u32| {
            share.all += 1;
            share.good += u32::from(is_good);
            if !is_good {
                println!("{fault} {path}:{line}: {:.120}", lines[line as usize - 1].trim());
            }
        };

        let mut confirmed: Vec<Range<usize>> = Vec::new();
        for (name, tagged) in captures(&self.tags, root, text) {
            let Some(whole) = tagged.and_then(|tagged| definition_node(name, tagged)) else { continue };
            let line = name.start_position().row as u32 + 1;
            // The tag of `TEST(Suite, Name) { … }` names the macro, and the scanner its argument.
            let is_macro = tagged.is_some_and(|tagged| tagged.kind() == "function_declarator")
                && whole.child_by_field_name("type").is_none();
            let place = match tagged {
                Some(tagged) if is_macro => tagged.byte_range(),
                _ => name.byte_range(),
            };
            // `a.name = function name()` is tagged twice.
            let is_twin = |found: &&Definition| found.line == line && found.name == &text[name.byte_range()];
            let partner =
                found.iter().find(|found| overlap(&range_of(found), &place)).or_else(|| found.iter().find(is_twin));
            count(&mut self.recall, partner.is_some(), "missed", line);
            if let Some(partner) = partner
                && !whole.has_error()
            {
                let end_line = line + text[name.start_byte()..whole.end_byte()].trim_end().matches('\n').count() as u32;
                count(&mut self.ends, partner.end_line == end_line, "ends elsewhere", line);
            }
            confirmed.push(place);
        }
        confirmed.extend(captures(&self.untagged, root, text).map(|(name, _)| name.byte_range()));
        for definition in found.iter().filter(|found| matches!(found.kind, Kind::Function | Kind::Type)) {
            let range = range_of(definition);
            let is_confirmed = confirmed.iter().any(|name| overlap(name, &range));
            if is_confirmed || !root.descendant_for_byte_range(range.start, range.end).is_some_and(is_unparsed) {
                count(&mut self.precision, is_confirmed, "unconfirmed", definition.line);
            }
        }
    }
}

/// Each `@name` once, with the smallest `@definition` node that was matched with it.
fn captures<'t>(query: &Query, root: Node<'t>, text: &str) -> impl Iterator<Item = (Node<'t>, Option<Node<'t>>)> {
    let mut names = BTreeMap::new();
    QueryCursor::new().matches(query, root, text.as_bytes()).for_each(|found| {
        let node = |prefix: &str| {
            let mut captures = found.captures().iter();
            captures.find(|capture| query.capture_names()[capture.index as usize].starts_with(prefix)).map(|c| c.node)
        };
        if let Some(name) = node("name") {
            let (_, tagged) = names.entry((name.start_byte(), name.end_byte())).or_insert((name, None));
            *tagged = node("definition").into_iter().chain(*tagged).min_by_key(|node: &Node| node.byte_range().len());
        }
    });
    names.into_values()
}

/// The whole of a tagged definition, or `None` for what the scanner leaves out on purpose, minified code included.
fn definition_node<'t>(name: Node<'t>, tagged: Node<'t>) -> Option<Node<'t>> {
    if name.start_position().column > MAX_COLUMN {
        return None;
    }
    let parent = name.parent()?;
    match tagged.kind() {
        // C and C++ tag prototypes, and every mention of an enum, union or class.
        "function_declarator" => ancestors(tagged)
            .find(|node| !node.kind().ends_with("declarator"))
            .filter(|node| node.kind() == "function_definition" && node.child_by_field_name("body").is_some()),
        // Lua gives a function in a table the extent of the table.
        "table_constructor" => Some(parent),
        _ if parent.kind().ends_with("_specifier") => parent.child_by_field_name("body").map(|_| parent),
        // Swift tags local variables and a subscript's parameters, and gives a method the extent of its class.
        "property_declaration" if tagged.parent()?.kind() == "statements" => None,
        _ if parent.kind() == "parameter" => None,
        "class_declaration" | "protocol_declaration" if parent.kind().ends_with("_declaration") => Some(parent),
        _ => Some(tagged),
    }
}

/// Whether the grammar could not judge this: it lies in a Rust macro or beside a syntax error.
fn is_unparsed(node: Node) -> bool {
    ancestors(node).any(|node| node.kind() == "token_tree" || node.is_error())
        || node.parent().is_some_and(|parent| parent.has_error())
}

fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Names match by place, since a tag may hold the qualified name or its quotes.
fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

#[derive(Clone, Copy, Default)]
struct Ratio {
    good: u32,
    all: u32,
}

impl Ratio {
    /// Not a number when nothing was counted, which fails any comparison.
    fn percent(self) -> f64 {
        100.0 * f64::from(self.good) / f64::from(self.all)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} %", self.percent())
    }
}
