//! Cuts a PowerShell script into words and operators.
//!
//! tree-sitter's grammar is not used, since it fails on commands as common as `git diff -- FILE` and `rg --glob=X`.

use crate::frontend::agents::shell::syntax::{Joint, Word, WordPiece};

pub enum Token<'a> {
    /// A bare word, or one that begins with a variable.
    Bare(Word),
    Quoted(Word),
    Joint(Joint),
    /// `>` or `>>`.
    Redirect {
        appends: bool,
    },
    Comma,
    /// The text inside `(...)`.
    Group(&'a str),
    /// The text inside `{...}`.
    Block(&'a str),
    /// The text inside the `[...]` that follows a variable or a group.
    Index(&'a str),
}

/// None if a quote or a bracket is unmatched, and so PowerShell would run nothing.
pub fn tokens(script: &str) -> Option<Vec<Token<'_>>> {
    let mut reader = Reader { rest: script };
    let mut tokens = Vec::new();
    while !reader.rest.is_empty() {
        tokens.extend(reader.token()?);
    }
    Some(tokens)
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Takes at least one character.
    fn token(&mut self) -> Option<Vec<Token<'a>>> {
        // The other streams hold no file's text, and `&` only says that a command follows.
        if self.skip_any(&[" ", "\t", "\r", "`\r\n", "`\n", "2>&1", "*>&1", "& "]) {
            return Some(Vec::new());
        }
        if self.skip_any(&["2>>", "2>"]) {
            self.rest = self.rest.trim_start();
            return self.word().map(|_| Vec::new());
        }
        let token = if self.skip_any(&["<#"]) {
            return self.until("#>").map(|_| Vec::new());
        } else if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            return Some(Vec::new());
        } else if self.skip_any(&["&&"]) {
            Token::Joint(Joint::And)
        } else if self.skip_any(&["||"]) {
            Token::Joint(Joint::Or)
        } else if self.skip_any(&["|"]) {
            self.rest = self.rest.trim_start();
            Token::Joint(Joint::Pipe)
        } else if self.skip_any(&[";", "\n", "&"]) {
            Token::Joint(Joint::Then)
        } else if self.skip_any(&[">>", "*>>"]) {
            Token::Redirect { appends: true }
        } else if self.skip_any(&[">", "*>"]) {
            Token::Redirect { appends: false }
        } else if self.skip_any(&[","]) {
            Token::Comma
        } else if self.skip_any(&["@'"]) {
            self.here_string("\n'@")?
        } else if self.skip_any(&["@\""]) {
            self.here_string("\n\"@")?
        } else if self.rest.starts_with([')', '}', '<']) {
            return None;
        } else if self.skip_any(&["(", "@("]) {
            Token::Group(self.bracketed()?)
        } else if self.skip_any(&["{", "@{"]) {
            Token::Block(self.bracketed()?)
        } else if self.rest.starts_with(['\'', '"']) {
            Token::Quoted(self.word()?)
        } else {
            Token::Bare(self.word()?)
        };
        let index = if self.skip_any(&["["]) { Some(Token::Index(self.until("]")?)) } else { None };
        Some([token].into_iter().chain(index).collect())
    }

    fn here_string(&mut self, end: &str) -> Option<Token<'a>> {
        Some(Token::Quoted(vec![WordPiece::Text(self.until(end)?.trim_start_matches(['\r', '\n']).to_owned())]))
    }

    fn word(&mut self) -> Option<Word> {
        let (mut word, mut in_quotes) = (Vec::new(), false);
        if self.rest.starts_with("~/") || self.rest.starts_with(r"~\") {
            self.next();
            word.push(WordPiece::Variable("HOME".into()));
        }
        while let Some(c) = self.rest.chars().next() {
            let is_index = c == '[' && matches!(word[..], [WordPiece::Variable(_)]);
            let is_after_target = c == '=' && matches!(word[..], [WordPiece::Variable(_)]);
            if !in_quotes && !word.is_empty() && (" \t\r\n;|&,(){}".contains(c) || is_index || is_after_target) {
                break;
            }
            self.next();
            match c {
                '"' if in_quotes && self.skip_any(&["\""]) => push(&mut word, "\""),
                '"' => {
                    in_quotes = !in_quotes;
                    push(&mut word, "");
                }
                '\'' if !in_quotes => {
                    push(&mut word, self.until("'")?);
                    while self.skip_any(&["'"]) {
                        push(&mut word, &format!("'{}", self.until("'")?));
                    }
                }
                '`' => push(&mut word, &escaped(self.next()?).to_string()),
                '$' => word.push(self.variable()?),
                '=' if word.is_empty() => {
                    self.rest = self.rest.trim_start();
                    return Some(vec![WordPiece::Text("=".into())]);
                }
                _ => push(&mut word, c.encode_utf8(&mut [0; 4])),
            }
        }
        (!in_quotes).then_some(word)
    }

    /// What follows a `$`. The names of variables have no case.
    fn variable(&mut self) -> Option<WordPiece> {
        if self.skip_any(&["("]) {
            return self.bracketed().map(|_| WordPiece::Unknown);
        }
        let name = if self.skip_any(&["{"]) {
            self.until("}")?
        } else {
            let length = self.rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
            let (name, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
            self.rest = rest;
            name
        };
        Some(if name.is_empty() { WordPiece::Text("$".into()) } else { WordPiece::Variable(name.to_uppercase()) })
    }

    /// The text up to the bracket that closes one which has just been taken.
    fn bracketed(&mut self) -> Option<&'a str> {
        let (inside, mut depth) = (self.rest, 1);
        while depth > 0 {
            match self.next()? {
                '(' | '{' => depth += 1,
                ')' | '}' => depth -= 1,
                '\'' => drop(self.until("'")?),
                '"' => drop(self.until("\"")?),
                '`' => drop(self.next()),
                _ => {}
            }
        }
        Some(&inside[..inside.len() - self.rest.len() - 1])
    }

    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn skip_any(&mut self, starts: &[&str]) -> bool {
        let rest = starts.iter().find_map(|start| self.rest.strip_prefix(start));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Takes `end` too.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }
}

fn push(word: &mut Word, more: &str) {
    match word.last_mut() {
        Some(WordPiece::Text(text)) => text.push_str(more),
        _ => word.push(WordPiece::Text(more.to_owned())),
    }
}

/// What a backtick makes of the character after it.
fn escaped(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    }
}
