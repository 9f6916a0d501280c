//! Routes that are a file's place among folders, as in Next, Nuxt, SvelteKit, Remix and Astro.

use super::address::{METHODS, method_named};
use super::pattern::Pattern;
use super::target::{Route, Target};
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::index::{FileId, Index, Marks};

/// A file with a route lies below one of these folders.
const ROOTS: [&str; 4] = ["app", "routes", "pages", "server"];

/// The files that may have a route, by ascending `FileId`.
pub fn candidates(index: &Index) -> Vec<FileId> {
    let postings = ROOTS.iter().flat_map(|root| index.postings(&text::stem(root)));
    let mut files: Vec<FileId> =
        postings.filter(|posting| posting.marks.has(Marks::IN_FOLDER)).map(|posting| posting.file).collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// The route that a file's path stands for, if it does.
pub fn route_of(path: &RelPath) -> Option<Route> {
    let is_view = matches!(path.extension(), "vue" | "svelte" | "astro" | "tsx" | "jsx");
    if !is_view && !matches!(path.extension(), "ts" | "js" | "mjs") {
        return None;
    }
    let folders: Vec<&str> = path.folder().split('/').collect();
    let below = |root: &str| folders.iter().position(|folder| *folder == root).map(|at| &folders[at + 1..]);
    // Nuxt's `users.post.ts`.
    let method = path.stem().rsplit_once('.').and_then(|(name, method)| Some((name, method_named(method)?)));
    let name = method.map_or(path.stem(), |(name, _)| name);
    let (folders, name) = match name {
        "page" | "route" => (below("app")?, ""),
        "+page" | "+page.server" | "+server" => (below("routes")?, ""),
        _ => match (below("pages"), below("server"), below("routes")) {
            (Some(folders), _, _) if is_view || folders.first() == Some(&"api") => (folders, name),
            (_, Some(folders @ ["api", ..]), _) => (folders, name),
            // Any other script in `routes` is more likely a table.
            (_, _, Some(folders)) if is_view || path.as_str().contains(['$', '[']) => (folders, name),
            _ => return None,
        },
    };
    // Remix parts segments with dots.
    let names = if name.contains('[') { vec![name] } else { name.split('.').collect() };
    let is_shown = |name: &&str| !matches!(*name, "index" | "_index") && !name.starts_with(['(', '@']);
    // Nuxt 2 marks a parameter with an underscore.
    let segment = |name| if str::starts_with(name, '_') && path.extension() == "vue" { "*" } else { name };
    let segments = folders.iter().copied().chain(names).filter(is_shown).map(segment);
    let segments: Vec<&str> = segments.filter(|name| !name.starts_with('_')).collect();
    let methods = Vec::from_iter(method.map(|(_, method)| method));
    Some(Route { pattern: Pattern::parse(&segments.join("/")), methods, line: 0, target: Target::Here })
}

/// The same route for each method that its file exports a handler for. A file without any is a page, and stays whole.
pub fn by_method(route: Route, text: &str) -> Vec<Route> {
    let mut routes = Vec::new();
    for (line, code) in (1..).zip(text.lines()).filter(|(_, code)| code.starts_with("export ")) {
        let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
        let method = words.find_map(|word| METHODS.into_iter().find(|method| *method == word));
        routes.extend(method.map(|method| Route { methods: vec![method], line, ..route.clone() }));
    }
    if routes.is_empty() { vec![route] } else { routes }
}
