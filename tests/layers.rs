//! Holds the source to the layers that `docs/architecture.md` draws, so that neither can drift from the other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

const ARCHITECTURE: &str = include_str!("../docs/architecture.md");

/// The crate's roots, and the files and folders that only tests use.
const EXEMPT: [&str; 4] = ["main", "lib", "tests", "fuzz"];
/// Libraries that stay behind one module.
const CONFINED: [(&str, &str); 5] =
    [("redb", "store"), ("notify", "workspace"), ("rmcp", "mcp"), ("tower_lsp_server", "lsp"), ("rusqlite", "agents")];

struct Source {
    path: String,
    /// The file or folder directly in `src` that it belongs to.
    module: String,
    text: String,
}

fn sources() -> Vec<Source> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::WalkBuilder::new(&src).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
    let sources = files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).map(|file| {
        let path = file.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
        let module = path.split(['/', '.']).next().unwrap().to_owned();
        let text = fs::read_to_string(file).unwrap();
        Source { path, module, text: text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned() }
    });
    sources.filter(|source| !source.path.split(['/', '.']).any(|part| EXEMPT.contains(&part))).collect()
}

/// Each module's row in the page's first table, counted from the top.
fn layers() -> BTreeMap<&'static str, usize> {
    let rows = ARCHITECTURE.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let modules = |row: &'static str| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
    rows.enumerate().flat_map(|(depth, row)| modules(row).map(move |module| (module, depth))).collect()
}

#[test]
fn the_page_has_every_module_and_no_other() {
    let modules: BTreeSet<String> = sources().into_iter().map(|source| source.module).collect();
    assert_eq!(layers().into_keys().map(str::to_owned).collect::<BTreeSet<_>>(), modules);
    let (_, code_map) = ARCHITECTURE.split_once("## Code map").unwrap();
    let owners: String = code_map.lines().filter_map(|row| row.split('|').nth(1)).collect();
    for module in modules {
        assert!(owners.contains(&format!("`{module}`")), "the code map lacks {module}");
    }
}

#[test]
fn imports_point_down() {
    let (layers, import) = (layers(), Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap());
    let mut upward = BTreeSet::new();
    for Source { path, module, text } in sources() {
        let paths = import.captures_iter(&text).map(|import| import.get(1).unwrap().as_str());
        for other in paths.flat_map(|names| names.split(['{', '}', ',', ' ', '\n'])) {
            let other = other.split("::").next().unwrap();
            if other != module && layers.get(other).is_some_and(|&depth| depth <= layers[module.as_str()]) {
                upward.insert(format!("{path} imports {other}"));
            }
        }
    }
    assert!(upward.is_empty(), "against the layers of docs/architecture.md: {upward:#?}");
}

#[test]
fn a_confined_library_is_named_in_its_own_module_alone() {
    let sources = sources();
    for (library, owner) in CONFINED {
        let mention = Regex::new(&format!(r"\b{library}::")).unwrap();
        let users = sources.iter().filter(|source| mention.is_match(&source.text)).map(|source| source.module.as_str());
        assert_eq!(users.collect::<BTreeSet<_>>(), BTreeSet::from([owner]), "{library}");
    }
}
