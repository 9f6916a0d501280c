//! What an event has exactly, and so can be looked up by its hash. Every release knows these.

use super::digest::digest;
use crate::base::rel_path::RelPath;
use crate::memory::event::Cue;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    Path(String),
    Text(String),
    Terms(String),
    Agent(String),
}

impl Mark {
    pub fn of_text(cue: &Cue) -> Option<Self> {
        let text = cue.text.trim().to_lowercase();
        if text.is_empty() { None } else { Some(Self::Text(text)) }
    }

    /// The same for any order of the words.
    pub fn of_terms(cue: &Cue) -> Option<Self> {
        let terms: Vec<&str> = cue.terms.keys().map(String::as_str).collect();
        if terms.is_empty() { None } else { Some(Self::Terms(terms.join(" "))) }
    }

    /// Of a path and of each folder that holds it.
    pub fn of_path(path: &RelPath) -> impl Iterator<Item = Self> {
        [path.as_str()].into_iter().chain(path.folders()).map(|name| Self::Path(name.to_owned()))
    }

    pub fn digest(&self, salt: &str) -> u128 {
        match self {
            Self::Path(name) => digest(salt, "path", name),
            Self::Text(name) => digest(salt, "text", name),
            Self::Terms(name) => digest(salt, "terms", name),
            Self::Agent(name) => digest(salt, "agent", name),
        }
    }
}

/// The paths that a text may be spelling out, as the first release saw it. A tombstone with no phrases goes by these.
pub fn paths_in(text: &str) -> impl Iterator<Item = RelPath> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`:,;()<>@#?!=".contains(c));
    let quoted = text.split(['"', '\'', '`']);
    let names = words.chain(quoted).map(|word| word.trim_end_matches(['.', '/'])).filter(|w| w.contains(['/', '.']));
    names.flat_map(|name| {
        let is_rooted = name.starts_with(['/', '.', '~']);
        let searched = if is_rooted { name } else { "" };
        let tails = searched.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
        [name].into_iter().chain(tails).filter_map(RelPath::new)
    })
}
