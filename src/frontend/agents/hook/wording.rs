//! The text of hints and of the map. It holds paths, line numbers and symbols' names, and nothing that was remembered.

use std::fmt::Write;

use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::protocol::{Area, Hint, Hit, Lines, Map};
use crate::workspace::location::Location;

const MAX_SYMBOL_BYTES: usize = 48;

pub fn hint(hint: &Hint, location: &Location) -> String {
    match hint {
        Hint::Map(overview) => format!("brainbox: {}", map(overview, location).trim_end()),
        Hint::Likely(hits) => {
            let lines: String = hits.iter().map(|hit| format!("\n{}", place_of(hit, location))).collect();
            format!("brainbox: likely places for this task, best first:{lines}")
        }
        Hint::Fix(hit) => format!("brainbox: this error was fixed before in {}", place_of(hit, location)),
        Hint::Partner(hit) => format!("brainbox: often needed next: {}", place_of(hit, location)),
    }
}

pub fn map(map: &Map, location: &Location) -> String {
    let from = match location.root == location.cwd {
        true => String::new(),
        false => format!(" under {}", printable(location.root.as_os_str().as_encoded_bytes())),
    };
    let mut text = format!("{} files{from}. Areas (file count) and their most used files:\n", map.files);
    for Area { folder, files, most_used } in &map.areas {
        let inside = |path: &RelPath| path.as_str()[folder.len()..].trim_start_matches('/').to_owned();
        let names = most_used.iter().map(inside).collect::<Vec<_>>().join(", ");
        let line = format!("{}/ ({files}) {names}", if folder.is_empty() { "." } else { folder });
        let _ = writeln!(text, "{}", printable(line.trim_end().as_bytes()));
    }
    for cluster in &map.clusters {
        let _ =
            writeln!(text, "Used together: {}", cluster.iter().map(RelPath::to_string).collect::<Vec<_>>().join(", "));
    }
    for (label, is_edited) in [("Edited", true), ("Read", false)] {
        let used = map.working_set.iter().filter(|used| used.is_edited == is_edited);
        let places: Vec<String> = used.map(|used| format!("{}{}", used.path, range(used.lines))).collect();
        if !places.is_empty() {
            let _ = writeln!(text, "{label} in this task: {}", places.join(", "));
        }
    }
    text
}

fn place_of(hit: &Hit, location: &Location) -> String {
    // An agent's tools and its shell may stand in different folders, once either has left the root.
    let path = match location.root == location.cwd {
        true => hit.path.to_string(),
        false => printable(hit.path.to_path(&location.root).as_os_str().as_encoded_bytes()),
    };
    // A document's headings are symbols too, and are someone's prose.
    let is_name = |symbol: &&str| symbol.len() <= MAX_SYMBOL_BYTES && !symbol.contains(char::is_whitespace);
    let symbol = hit.symbol().filter(is_name).map(|symbol| format!(" {}", printable(symbol.as_bytes())));
    format!("{path}{}{}", range(hit.lines()), symbol.unwrap_or_default())
}

fn range(lines: Option<Lines>) -> String {
    match lines {
        Some(Lines { first, last }) if first == last => format!(":{first}"),
        Some(Lines { first, last }) => format!(":{first}-{last}"),
        None => String::new(),
    }
}
