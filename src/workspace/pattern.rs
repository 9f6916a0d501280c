//! One line of an ignore file, as a glob that is matched with no compiling.
//!
//! `ignore` compiles a glob to a regex of some kilobytes, which a tree with thousands of rules cannot afford.

use std::iter::Peekable;
use std::str::Chars;

use anyhow::{Context, Result, ensure};

use crate::base::rel_path::{MAX_PATH_BYTES, PathKind};

/// Braces are matched by trying each choice, and several pairs multiply.
const MAX_CHOICES: usize = 1000;

/// The ways in which ignore files are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Braces are plain text, as in `{{cookiecutter.name}}/build`.
    #[default]
    Git,
    /// The same under `core.ignoreCase`, which covers ASCII letters only.
    GitIgnoringCase,
    /// Braces hold choices, as in `*.{js,css}`.
    Ripgrep,
}

pub struct Pattern {
    /// In lower case if case is ignored.
    glob: Box<str>,
    /// It starts with `!`.
    pub is_exception: bool,
    /// It is matched against the whole path, and not just the name.
    is_anchored: bool,
    is_for_folders: bool,
}

/// A glob in the spelling of `fast_glob`, and the stretches of plain text that every match of it has.
#[derive(Default)]
struct Translation {
    glob: String,
    /// A NUL parts the stretches.
    plain: String,
    open_braces: usize,
}

impl Pattern {
    /// The pattern with its stretches of plain text, which NULs part. None for a blank line or a comment.
    pub fn parse(line: &str, dialect: Dialect) -> Result<Option<(Self, String)>> {
        if line.starts_with('#') {
            return Ok(None);
        }
        ensure!(line.len() <= MAX_PATH_BYTES, "it is longer than {MAX_PATH_BYTES} bytes");
        let line = without_trailing_spaces(line);
        let (is_exception, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (is_for_folders, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let is_anchored = line.contains('/');
        let line = line.strip_prefix('/').unwrap_or(line);
        if line.is_empty() {
            return Ok(None);
        }
        let Translation { mut glob, mut plain, .. } = Translation::of(line, dialect)?;
        // That is all inside the folder, and not the folder itself.
        if glob.ends_with("/**") {
            glob.push_str("/*");
        }
        if dialect == Dialect::GitIgnoringCase {
            glob.make_ascii_lowercase();
            plain.make_ascii_lowercase();
        }
        fast_glob::validate(&glob)?;
        Ok(Some((Self { glob: glob.into(), is_exception, is_anchored, is_for_folders }, plain)))
    }

    /// `path` starts from the ignore file's folder, and ends in `name`.
    pub fn matches(&self, path: &str, name: &str, kind: PathKind) -> bool {
        let subject = if self.is_anchored { path } else { name };
        (kind == PathKind::Folder || !self.is_for_folders) && fast_glob::glob_match(&*self.glob, subject)
    }
}

impl Translation {
    fn of(line: &str, dialect: Dialect) -> Result<Self> {
        let mut translation = Self::default();
        let (mut choices, mut in_this_pair) = (1_usize, 1);
        let mut rest = line.chars().peekable();
        while let Some(c) = rest.next() {
            match c {
                '\\' => translation.push_plain(rest.next().context("it ends in a backslash")?),
                '*' => translation.push_stars(&mut rest),
                '?' => translation.push_special("?"),
                '[' => translation.push_class(&mut rest)?,
                '{' if dialect == Dialect::Ripgrep => {
                    choices = choices.saturating_mul(std::mem::replace(&mut in_this_pair, 1));
                    translation.open_braces += 1;
                    translation.push_special("{");
                }
                ',' if translation.open_braces > 0 => {
                    in_this_pair += 1;
                    translation.push_special(",");
                }
                '}' if translation.open_braces > 0 => {
                    translation.open_braces -= 1;
                    translation.push_special("}");
                }
                _ => translation.push_plain(c),
            }
        }
        ensure!(choices.saturating_mul(in_this_pair) <= MAX_CHOICES, "its braces give over {MAX_CHOICES} choices");
        Ok(translation)
    }

    fn push_plain(&mut self, c: char) {
        // `**/` may stand for nothing at all.
        let is_optional = self.open_braces > 0 || (c == '/' && self.glob.ends_with(['*', '}']));
        self.plain.push(if is_optional { '\0' } else { c });
        if r"\*?[]{},!".contains(c) {
            self.glob.push('\\');
        }
        self.glob.push(c);
    }

    fn push_special(&mut self, text: &str) {
        self.glob.push_str(text);
        self.plain.push('\0');
    }

    /// Several stars cross folders only if they stand alone between slashes.
    fn push_stars(&mut self, rest: &mut Peekable<Chars>) {
        let are_several = std::iter::from_fn(|| rest.next_if_eq(&'*')).count() > 0;
        let borders = if self.open_braces > 0 { "/{,}" } else { "/" };
        let neighbours = [self.glob.chars().next_back(), rest.peek().copied()];
        let stand_alone = neighbours.into_iter().flatten().all(|c| borders.contains(c));
        self.push_special(if are_several && stand_alone { "**" } else { "*" });
    }

    /// A `]` that comes first is a member of the class.
    fn push_class(&mut self, rest: &mut Peekable<Chars>) -> Result<()> {
        let mut class = String::from("[");
        class.extend(rest.next_if(|c| matches!(c, '!' | '^')));
        class.extend(rest.next_if_eq(&']'));
        loop {
            match rest.next().context("a bracket is not closed")? {
                ']' => break,
                // The library would take `\n` for a line break.
                '\\' if rest.peek().is_some_and(char::is_ascii_alphabetic) => {}
                '\\' => class.extend(std::iter::once('\\').chain(rest.next())),
                c => class.push(c),
            }
        }
        self.push_special(&(class + "]"));
        Ok(())
    }
}

/// A space that has a backslash before it stays.
fn without_trailing_spaces(line: &str) -> &str {
    let trimmed = line.trim_end_matches(' ');
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    &line[..line.len().min(trimmed.len() + backslashes % 2)]
}
