//! The kinds of file that listings fold, so that they do not crowd out the written code.

use serde::{Deserialize, Serialize};

/// In the order in which they are worth showing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Bulk {
    /// The texts that the translations are made from.
    SourceLanguage,
    Translation,
    Generated,
    Data,
    Vendored,
    Snapshot,
    Log,
    Drawing,
}

impl Bulk {
    /// For one file.
    pub fn noun(self) -> &'static str {
        match self {
            Self::SourceLanguage | Self::Translation => "translation",
            Self::Generated => "generated file",
            Self::Data => "data file",
            Self::Vendored => "vendored file",
            Self::Snapshot => "snapshot",
            Self::Log => "log",
            Self::Drawing => "drawing",
        }
    }
}
