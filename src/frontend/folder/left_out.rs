//! What of a folder an answer does not cover, in words.

use crate::base::rel_path::RelPath;

pub const MAX_CLONES: usize = 16;
const MAX_NAMED: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Its daemon gave this error, or no reply.
    Failed(String),
    /// It has answered, with this note.
    Incomplete(String),
    TooMany,
    /// It is another work tree of a repository that is searched.
    Twin,
    /// It is a work tree whose repository is gone.
    Orphan,
    Link,
}

#[derive(Default)]
pub struct LeftOut {
    /// The note of the root's own answer.
    own: Option<String>,
    folders: Vec<(RelPath, Reason)>,
}

impl LeftOut {
    pub fn add(&mut self, folder: RelPath, reason: Reason) {
        self.folders.push((folder, reason));
    }

    pub fn add_failure(&mut self, folder: RelPath, error: &anyhow::Error) {
        self.add(folder, Reason::Failed(format!("{error:#}")));
    }

    /// Takes the note of the work tree `at`.
    pub fn add_note(&mut self, at: Option<&RelPath>, note: Option<String>) {
        match (at, note) {
            (Some(at), Some(note)) => self.add(at.clone(), Reason::Incomplete(note)),
            (None, note) => self.own = note,
            (Some(_), None) => {}
        }
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&RelPath) -> bool) {
        self.folders.retain(|(folder, _)| is_wanted(folder));
    }

    pub fn lacks_a_clone(&self) -> bool {
        self.folders.iter().any(|(_, reason)| matches!(reason, Reason::Failed(_) | Reason::TooMany))
    }

    pub fn failures(&self) -> Option<String> {
        joined(self.sentences(|reason| matches!(reason, Reason::Failed(_))))
    }

    /// What was meant to be covered, and is not.
    pub fn always(&self) -> Option<String> {
        joined(self.own.clone().into_iter().chain(self.sentences(|reason| !reason.is_by_design())))
    }

    /// What is never covered, which matters only when nothing is found.
    pub fn by_design(&self) -> Option<String> {
        joined(self.sentences(Reason::is_by_design))
    }

    pub fn all(&self) -> Option<String> {
        joined(self.always().into_iter().chain(self.by_design()))
    }

    fn sentences(&self, is_wanted: fn(&Reason) -> bool) -> Vec<String> {
        let mut groups: Vec<(&Reason, Vec<&RelPath>)> = Vec::new();
        for (folder, reason) in self.folders.iter().filter(|(_, reason)| is_wanted(reason)) {
            match groups.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, folders)) => folders.push(folder),
                None => groups.push((reason, vec![folder])),
            }
        }
        groups.into_iter().map(|(reason, folders)| reason.sentence(&names(&folders))).collect()
    }
}

impl Reason {
    fn is_by_design(&self) -> bool {
        matches!(self, Self::Twin | Self::Orphan | Self::Link)
    }

    fn sentence(&self, names: &str) -> String {
        match self {
            Self::Failed(cause) => format!("left out {names}: {cause}"),
            Self::Incomplete(note) => format!("in {names}: {note}"),
            Self::TooMany => format!(
                "left out {names}: only the {MAX_CLONES} repositories that were used last are searched together, and \
                 .brainboxignore can drop some"
            ),
            Self::Twin => format!("left out {names}: only one work tree of a repository is searched"),
            Self::Orphan => format!("left out {names}: its .git points to no repository"),
            Self::Link => format!("left out {names}: a link to a folder outside the workspace is not followed"),
        }
    }
}

fn names(folders: &[&RelPath]) -> String {
    let named: Vec<String> = folders.iter().take(MAX_NAMED).map(|folder| format!("{folder}/")).collect();
    match folders.len() - named.len() {
        0 => named.join(", "),
        others => format!("{} and {others} more", named.join(", ")),
    }
}

fn joined(parts: impl IntoIterator<Item = String>) -> Option<String> {
    parts.into_iter().reduce(|first, second| format!("{first}; {second}"))
}
