//! Saves a network and opens it again. Only the head is read at the start: the summaries, and the sessions.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Network;
use crate::base::access::Access;
use crate::memory::rates::Rates;
use crate::memory::store::Pages;

/// Changes with the network's layout or its learning rules. A checkpoint of another version is replayed from the log.
/// An archive cannot be, so a new version loses it unless `read` learns to convert it.
const NETWORK_VERSION: u32 = 8;

impl Network {
    /// The saved network, if it was learned by these rules and rates from this edition of the log.
    pub(in crate::memory) fn load(path: &Path, access: Access, edition: u64, rates: &Rates) -> Result<Self> {
        let network = Self::read(Pages::open(path, access)?, edition)?;
        ensure!(network.rates == *rates, "the rates have changed");
        Ok(network)
    }

    /// The same with whatever rates.
    pub(in crate::memory) fn read(pages: Pages, edition: u64) -> Result<Self> {
        let head = pages.head()?;
        let (stamp, rest) = postcard::take_from_bytes::<(u32, u64)>(&head)?;
        ensure!(stamp == (NETWORK_VERSION, edition), "it is of another version or another log");
        let mut network: Self = postcard::from_bytes(rest)?;
        network.rest_on(pages);
        Ok(network)
    }

    /// All of it in RAM, and apart from its file. What cannot be read is left empty.
    pub(in crate::memory) fn detached(mut self) -> Self {
        self.files.pager.detach();
        self.contexts.pager.detach();
        self.contexts.terms.detach();
        Self { pages: None, ..self }
    }

    /// Writes what has changed in one commit, and lets go of all that is not hot.
    pub(in crate::memory) fn save(&mut self, path: &Path, edition: u64) -> Result<()> {
        ensure!(!self.is_damaged(), "a part of the network could not be read");
        let head = postcard::to_stdvec(&((NETWORK_VERSION, edition), &*self))?;
        let changes = [self.files.pager.changes()?, self.contexts.pager.changes()?, self.contexts.terms.changes()?];
        let changes: Vec<_> = changes.into_iter().flatten().collect();
        let pages = match &self.pages {
            Some(pages) => pages.update(&head, &changes)?,
            None => Pages::create(path, &head, &changes)?,
        };
        self.rest_on(pages);
        Ok(())
    }

    /// Whether some of it may have been lost with its file, so that it has to be learned again.
    pub fn is_damaged(&self) -> bool {
        self.pages.as_ref().is_some_and(|pages| pages.has_failed())
    }

    fn rest_on(&mut self, pages: Pages) {
        let pages = self.pages.insert(Arc::new(pages));
        self.files.pager.rest_on(pages);
        self.contexts.pager.rest_on(pages);
        self.contexts.terms.rest_on(pages);
    }
}
