//! The two languages in which agents run commands.

use super::powershell;
use super::scope::ShellScope;
use super::syntax::{self, Body, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    /// The start of a command that runs `program`. A plain path is written the same in both.
    pub fn invoking(self, program: &str) -> String {
        match self {
            // PowerShell would only print a quoted path.
            Self::PowerShell if !is_plain(program) => format!("& '{}'", program.replace('\'', "''")),
            _ => quoted(program),
        }
    }

    pub(super) fn parse(self, script: &str) -> Vec<Step> {
        match self {
            Self::Posix => syntax::parse(script),
            Self::PowerShell => powershell::parse(script),
        }
    }
}

/// One word that a POSIX shell takes literally.
pub fn quoted(word: &str) -> String {
    if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The words of the first command in a script that opens as `Dialect::invoking` has it.
pub fn first_command(script: &str) -> Vec<String> {
    let dialect = if script.starts_with('&') { Dialect::PowerShell } else { Dialect::Posix };
    match dialect.parse(script).first() {
        Some(Step { body: Body::Command(words), .. }) => {
            words.iter().map(|word| ShellScope::default().expand(word)).collect()
        }
        _ => Vec::new(),
    }
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/._-+@:".contains(c))
}
