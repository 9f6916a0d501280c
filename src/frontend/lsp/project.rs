//! One workspace that the editor has open, and how its files and answers are spelled for the editor.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tower_lsp_server::ls_types::Uri;

use super::extension::{ResultItem, Results, SpanItem};
use super::uri;
use crate::base::platform::paths::canonical;
use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::frontend::render;
use crate::protocol::{Answer, Hit, Span};
use crate::workspace::location::Location;

#[derive(Clone)]
pub struct Project {
    pub location: Location,
    /// The root as the editor spells it. Under another spelling it would open a second copy of each file.
    shown_root: PathBuf,
}

impl Project {
    pub fn uri(&self, path: &RelPath) -> Uri {
        uri::from_path(&path.to_path(&self.shown_root))
    }

    pub fn present(&self, answer: &Answer) -> Results {
        let plain = |text: &str| printable(text.trim().replace('\t', " ").as_bytes());
        let place = |span: &Span| SpanItem {
            line: span.lines.first,
            end_line: span.lines.last,
            symbol: span.symbol.as_deref().map(plain),
            confidence: span.confidence,
            preview: span.preview.as_deref().map(plain),
        };
        let found = |hit: &Hit| ResultItem {
            uri: self.uri(&hit.path),
            path: hit.path.to_string(),
            line: hit.lines().map(|lines| lines.first),
            end_line: hit.lines().map(|lines| lines.last),
            symbol: hit.symbol().map(plain),
            confidence: hit.confidence,
            why: hit.why.iter().map(|reason| plain(reason)).collect(),
            preview: hit.preview().map(plain),
            spans: render::listed_spans(hit).map(place).collect(),
        };
        Results {
            results: answer.hits.iter().map(found).collect(),
            tier: answer.tier,
            confidence: answer.confidence,
            more: answer.more,
            note: answer.note.as_deref().map(plain),
        }
    }

    pub fn around(folder: &Path) -> Result<Self> {
        let location = Location::discover(Some(folder))?.enabled()?;
        let is_root = |folder: &&Path| canonical(folder).is_ok_and(|folder| folder == location.root);
        let shown_root = folder.ancestors().filter(|folder| folder.is_absolute()).find(is_root);
        Ok(Self { shown_root: shown_root.unwrap_or(&location.root).to_owned(), location })
    }
}
