//! Reads a work tree's files for the index, and notes those that the system refuses.

use std::io;
use std::path::Path;
use std::sync::mpsc::Sender;

use crate::base::rel_path::RelPath;
use crate::index::{Checkout, Source};
use crate::workspace::Refusal;

pub struct NotingCheckout<'a> {
    pub root: &'a Path,
    pub refusals: Sender<(RelPath, Refusal)>,
}

impl Source for NotingCheckout<'_> {
    fn read(&self, path: &RelPath, max_bytes: u64) -> io::Result<Vec<u8>> {
        let read = Checkout(self.root).read(path, max_bytes);
        if let Some(refusal) = read.as_ref().err().and_then(Refusal::of) {
            let _ = self.refusals.send((path.clone(), refusal));
        }
        read
    }
}
