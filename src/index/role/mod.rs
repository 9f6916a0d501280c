//! What kind of file one is, judged by conventions that hold across languages.

mod contents;
mod locale;
mod path;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::outline;
use crate::base::logs;
use crate::base::rel_path::RelPath;
use path::PathParts;

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Role(u16);

impl Role {
    pub const CODE: Self = Self(1);
    pub const TEST: Self = Self(1 << 1);
    pub const DOC: Self = Self(1 << 2);
    pub const EXAMPLE: Self = Self(1 << 3);
    /// A changelog or release note, which mentions everything.
    pub const LEDGER: Self = Self(1 << 4);
    /// A file that stands for its folder, such as `mod.rs` or `__init__.py`.
    pub const FOLDER_ENTRY: Self = Self(1 << 5);
    /// A program wrote it and will write it again. Lock files are among these, and scaffolding is not.
    pub const GENERATED: Self = Self(1 << 6);
    pub const VENDORED: Self = Self(1 << 7);
    /// The texts of one human language.
    pub const TRANSLATION: Self = Self(1 << 8);
    /// A `TRANSLATION` that the others are made from, and so the one that programmers edit: English, or a template.
    pub const SOURCE_LANGUAGE: Self = Self(1 << 9);
    /// Tables, records and fixtures.
    pub const DATA: Self = Self(1 << 10);
    /// One numbered step of a database's schema.
    pub const MIGRATION: Self = Self(1 << 11);
    /// A test's recorded output.
    pub const SNAPSHOT: Self = Self(1 << 12);
    pub const LOG: Self = Self(1 << 13);
    /// An image that is stored as text.
    pub const DRAWING: Self = Self(1 << 14);

    /// Rarely what a person means. Data and migrations are not here, since people write them as part of a change.
    pub const FOREIGN: Self =
        Self::any(&[Self::GENERATED, Self::VENDORED, Self::TRANSLATION, Self::SNAPSHOT, Self::LOG, Self::DRAWING]);
    /// What comes in such numbers that it would crowd the written code out of a listing.
    pub const BULK: Self = Self::any(&[Self::FOREIGN, Self::DATA]);

    /// By the path alone. `Index::role` also knows the contents and `.gitattributes`.
    pub fn of(path: &RelPath) -> Self {
        let parts = PathParts::new(path);
        let is_code = outline::is_code(path);
        let language = locale::language(&parts);
        let roles = [
            (Self::CODE, is_code),
            (Self::TEST, parts.is_among_tests() || (is_code && parts.is_named_like_test())),
            (Self::DOC, parts.is_doc()),
            (Self::EXAMPLE, parts.is_example()),
            (Self::LEDGER, !is_code && parts.is_ledger()),
            (Self::FOLDER_ENTRY, parts.is_folder_entry()),
            (Self::GENERATED, parts.is_generated()),
            (Self::VENDORED, parts.is_vendored()),
            (Self::TRANSLATION, language.is_some()),
            (Self::SOURCE_LANGUAGE, language == Some(locale::Language::Source)),
            (Self::DATA, language.is_none() && parts.is_data()),
            (Self::MIGRATION, parts.is_migration()),
            (Self::SNAPSHOT, !is_code && parts.is_snapshot()),
            (Self::LOG, logs::is_named_like_log(path)),
            (Self::DRAWING, parts.has_extension("svg drawio excalidraw")),
        ];
        Self(roles.iter().filter(|(_, holds)| *holds).map(|(role, _)| role.0).sum())
    }

    /// Adds what the start of the file shows to what its path did.
    pub(super) fn with_text(mut self, path: &RelPath, text: &str) -> Self {
        let parts = PathParts::new(path);
        let is_generated = match contents::header_claim(&parts, text) {
            Some(contents::Claim::NotToBeEdited) => true,
            // A migration is generated once, and is then its author's to edit.
            Some(contents::Claim::Generated) => !self.is(Self::MIGRATION),
            None => false,
        };
        // Translation tools stamp the files that translators write in.
        if (is_generated && !self.is(Self::TRANSLATION)) || contents::is_minified(&parts, text) {
            self = self.with(Self::GENERATED);
        }
        if !self.is(Self::TRANSLATION) && contents::is_dump(&parts, text) {
            self = self.with(Self::DATA);
        }
        self
    }

    /// Code that is the product itself.
    pub fn is_source(self) -> bool {
        self.is(Self::CODE) && !self.is(Self::any(&[Self::TEST, Self::DOC, Self::EXAMPLE, Self::FOREIGN]))
    }

    /// Whether it is of any of these kinds.
    pub fn is(self, role: Self) -> bool {
        self.0 & role.0 != 0
    }

    pub(super) fn with(self, role: Self) -> Self {
        Self(self.0 | role.0)
    }

    pub(super) fn without(self, role: Self) -> Self {
        Self(self.0 & !role.0)
    }

    const fn any(roles: &[Self]) -> Self {
        match roles {
            [] => Self(0),
            [first, rest @ ..] => Self(first.0 | Self::any(rest).0),
        }
    }
}

/// The name by which code imports a file: its stem, or its folder's name if it stands for the folder.
pub fn module_name(path: &RelPath, role: Role) -> &str {
    match path.folder().rsplit('/').next() {
        Some(folder) if role.is(Role::FOLDER_ENTRY) && !folder.is_empty() => folder,
        _ => path.stem(),
    }
}
