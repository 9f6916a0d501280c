//! Holds the source to its layers, and keeps files from importing each other in a circle.
//!
//! Imports are read as text, and followed through re-exports to the file that defines the name.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// From the bottom up. A module imports only from the rows before its own, so those in one row know nothing of each
/// other.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["protocol"],
    &["git"],
    &["workspace"],
    &["index"],
    &["memory"],
    &["rank"],
    &["engine"],
    &["ipc"],
    &["eval"],
    &["frontend::errand", "frontend::folder", "frontend::json_rpc", "frontend::place", "frontend::render"],
    &["frontend::agents", "frontend::grep", "frontend::share"],
    &["frontend::lsp", "frontend::mcp"],
    &["frontend::cli"],
];
/// The files and folders that only tests use, and that may import anything.
const TEST_ONLY: [&str; 3] = ["tests", "fuzz", "fixture"];
/// Libraries that stay behind one module.
const CONFINED: [(&str, &str); 5] = [
    ("redb", "memory::store"),
    ("notify", "workspace"),
    ("rmcp", "frontend::mcp"),
    ("tower_lsp_server", "frontend::lsp"),
    ("rusqlite", "frontend::agents"),
];

/// Each file by its module's path, such as `index::snapshot`. The path of `lib.rs` is empty.
static SOURCES: LazyLock<BTreeMap<String, Source>> = LazyLock::new(read_sources);

/// What a file names outside its comments and unit tests.
struct Source {
    /// The path that each name in a `use` stands for.
    bindings: BTreeMap<String, String>,
    /// Every path that it mentions, in a `use` or elsewhere.
    paths: BTreeSet<String>,
}

#[test]
fn every_file_is_in_a_layer_and_every_layer_exists() {
    let placed = |module: &str| ["", "frontend"].contains(&module) || layer_of(module).is_some();
    let homeless: Vec<&String> = SOURCES.keys().filter(|module| !placed(module)).collect();
    assert!(homeless.is_empty(), "LAYERS has no place for {homeless:?}");
    for layer in LAYERS.concat() {
        assert!(SOURCES.contains_key(layer), "there is no module {layer}");
    }
}

#[test]
fn imports_point_down() {
    let mut upward = Vec::new();
    for (module, imported) in imports() {
        let Some((own_row, own_layer)) = layer_of(&module) else { continue };
        for other in imported {
            if layer_of(&other).is_some_and(|(row, layer)| layer != own_layer && row >= own_row) {
                upward.push(format!("{module} imports {other}"));
            }
        }
    }
    assert!(upward.is_empty(), "against the layers: {upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let circles: BTreeSet<String> = imports.keys().filter_map(|module| shortest_circle(&imports, module)).collect();
    assert!(circles.is_empty(), "move what both sides need to a file of its own: {circles:#?}");
}

#[test]
fn a_confined_library_is_named_in_its_own_module_alone() {
    for (library, owner) in CONFINED {
        let mention = format!("{library}::");
        let users = SOURCES.iter().filter(|(_, source)| source.paths.iter().any(|path| path.starts_with(&mention)));
        let users: Vec<&String> = users.map(|(module, _)| module).collect();
        assert!(!users.is_empty(), "nothing uses {library}");
        assert!(users.iter().all(|module| is_within(module, owner)), "{library} is named outside {owner}: {users:?}");
    }
}

#[test]
fn imports_are_read_in_every_spelling() {
    let source = Source::parse("use super::{a::{self, B as C}, D};\n// crate::e\nfn f() { crate::g::h(); }");
    assert_eq!(Vec::from_iter(&source.paths), ["crate::g::h", "super::D", "super::a", "super::a::B"]);
    assert_eq!(source.bindings["C"], "super::a::B");
    assert_eq!(resolve("rank", "crate::index::Index"), "index::snapshot");

    let imports = [("a", "b"), ("b", "c"), ("c", "b")].map(|(from, to)| (from.to_owned(), [to.to_owned()].into()));
    let imports = BTreeMap::from(imports);
    assert_eq!(shortest_circle(&imports, "a"), None);
    assert_eq!(shortest_circle(&imports, "c").unwrap(), "b -> c -> b");
}

fn layer_of(module: &str) -> Option<(usize, &'static str)> {
    let mut layers = LAYERS.iter().enumerate().flat_map(|(row, layers)| layers.iter().map(move |&layer| (row, layer)));
    layers.find(|(_, layer)| is_within(module, layer))
}

fn is_within(module: &str, outer: &str) -> bool {
    outer.is_empty() || module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The files that each file imports. What a `mod.rs` takes from its own folder is no import: those are its parts.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let imported_by = |module: &str, source: &Source| {
        let files = source.paths.iter().map(|path| resolve(module, path));
        files.filter(|file| !is_within(file, module)).collect()
    };
    SOURCES.iter().map(|(module, source)| (module.clone(), imported_by(module, source))).collect()
}

/// The file that defines what `path` means in `module`. For a name from outside the crate, that is `module` itself.
fn resolve(module: &str, path: &str) -> String {
    let (first, rest) = path.split_once("::").unwrap_or((path, ""));
    let child = joined(module, first);
    match first {
        "" => module.to_owned(),
        "crate" => resolve("", rest),
        "self" => resolve(module, rest),
        "super" => resolve(module.rsplit_once("::").map_or("", |(parent, _)| parent), rest),
        _ if SOURCES.contains_key(&child) => resolve(&child, rest),
        _ => match SOURCES[module].bindings.get(first) {
            // `use anyhow::anyhow` would lead back to itself.
            Some(bound) if !is_within(bound, first) => resolve(module, &joined(bound, rest)),
            _ => module.to_owned(),
        },
    }
}

/// The shortest way from `start` back to it, spelled from its least member so that each circle has one spelling.
fn shortest_circle(imports: &BTreeMap<String, BTreeSet<String>>, start: &str) -> Option<String> {
    let mut seen = BTreeSet::new();
    let mut ways = VecDeque::from([vec![start]]);
    while let Some(mut way) = ways.pop_front() {
        let onward = &imports[*way.last()?];
        if onward.contains(start) {
            let least = (0..way.len()).min_by_key(|&at| way[at])?;
            way.rotate_left(least);
            return Some(format!("{} -> {}", way.join(" -> "), way[0]));
        }
        for next in onward {
            if seen.insert(next) {
                ways.push_back([&way[..], &[next.as_str()]].concat());
            }
        }
    }
    None
}

fn read_sources() -> BTreeMap<String, Source> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    for entry in ignore::WalkBuilder::new(&src).standard_filters(false).build() {
        let file = entry.unwrap().into_path();
        let name = file.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
        let Some(name) = name.strip_suffix(".rs") else { continue };
        if name == "main" || name.split('/').any(|part| TEST_ONLY.contains(&part)) {
            continue;
        }
        let module = if name == "lib" { String::new() } else { name.trim_end_matches("/mod").replace('/', "::") };
        sources.insert(module, Source::parse(&fs::read_to_string(&file).unwrap()));
    }
    sources
}

impl Source {
    fn parse(text: &str) -> Self {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *//.*").unwrap());
        static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *(?:pub.* )?use ([^;]+);").unwrap());
        static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w+(::\w+)+").unwrap());

        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code = COMMENT.replace_all(before_tests, "");
        let mut source = Self { bindings: BTreeMap::new(), paths: BTreeSet::new() };
        for statement in USE.captures_iter(&code) {
            source.add_use(&statement[1]);
        }
        let rest = USE.replace_all(&code, "");
        source.paths.extend(PATH.find_iter(&rest).map(|path| path.as_str().to_owned()));
        source
    }

    /// Takes in a tree such as `a::{b, c::{self, d as e}}`.
    fn add_use(&mut self, tree: &str) {
        let mut prefixes = vec![String::new()];
        for piece in tree.split_inclusive(['{', '}', ',']) {
            let item = piece.trim_end_matches(['{', '}', ',']).trim().trim_end_matches("::");
            let prefix = prefixes.last().unwrap();
            if piece.ends_with('{') {
                prefixes.push(joined(prefix, item));
            } else if !item.is_empty() {
                let (item, alias) = item.split_once(" as ").unwrap_or((item, ""));
                let path = if item == "self" { prefix.clone() } else { joined(prefix, item) };
                let name = if alias.is_empty() { path.rsplit("::").next().unwrap() } else { alias };
                self.bindings.insert(name.to_owned(), path.clone());
                self.paths.insert(path);
            }
            if piece.ends_with('}') {
                prefixes.pop();
            }
        }
    }
}

fn joined(head: &str, tail: &str) -> String {
    if head.is_empty() || tail.is_empty() { format!("{head}{tail}") } else { format!("{head}::{tail}") }
}
