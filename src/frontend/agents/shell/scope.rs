//! What is known at one point of a script. A subshell gets a copy.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::syntax::{Word, WordPiece};
use crate::base::platform::paths::from_posix;
use crate::frontend::agents::tool_event::joined;

/// Stands for text that only running the script would tell. No real argument can hold it.
pub const UNKNOWN: char = '\0';
/// Keeps a variable that is doubled over and over from filling the memory.
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub struct ShellScope {
    /// Absolute, or relative to where the script started. None after a `cd` to somewhere unknown.
    pub dir: Option<PathBuf>,
    pub variables: HashMap<String, String>,
    /// The files that the script has filled with text of its own, such as a patch to apply next.
    pub texts: HashMap<PathBuf, Rc<str>>,
}

impl ShellScope {
    pub fn expand(&self, word: &Word) -> String {
        let value = |piece: &WordPiece| match piece {
            WordPiece::Text(text) => Some(text.clone()),
            WordPiece::Variable(name) if name == "HOME" => std::env::home_dir()?.into_os_string().into_string().ok(),
            WordPiece::Variable(name) => {
                self.variables.get(name).filter(|value| value.len() < MAX_VALUE_BYTES).cloned()
            }
            WordPiece::Unknown => None,
        };
        word.iter().map(|piece| value(piece).unwrap_or_else(|| UNKNOWN.to_string())).collect()
    }

    pub fn file(&self, word: &Word) -> Option<PathBuf> {
        self.place(&self.expand(word))
    }

    pub fn written(&self, path: &Path) -> Option<&str> {
        self.texts.get(path).map(|text| &**text)
    }

    /// The path that an operand means, if it can be known.
    pub fn place(&self, operand: &str) -> Option<PathBuf> {
        let path = &*from_posix(operand);
        let dir = if path.is_absolute() { Path::new("/") } else { self.dir.as_deref()? };
        (!operand.is_empty() && operand != "-" && is_known(path)).then(|| joined(dir, path))
    }
}

pub fn is_known(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().contains(&(UNKNOWN as u8))
}
