//! One text of a catalog.

/// What formats append to a key to tell its forms apart. The code leaves it off.
const FORMS: [&str; 8] = ["zero", "one", "two", "few", "many", "other", "plural", "defaultMessage"];

#[derive(Debug)]
pub struct Entry {
    /// With dots between its levels.
    pub key: String,
    /// As the file spells it, with escapes and placeholders.
    pub text: String,
    pub line: u32,
}

impl Entry {
    pub fn new(key: impl Into<String>, text: &str, line: u32) -> Self {
        Self { key: key.into(), text: text.to_owned(), line }
    }

    /// The key by which the code asks for any of the text's forms, if this is one of them.
    pub fn key_of_forms(key: &str) -> Option<&str> {
        let (stem, last) = key.rsplit_once(['.', '_'])?;
        if FORMS.contains(&last) || last == "message" { Some(stem) } else { None }
    }
}
