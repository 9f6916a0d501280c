//! `-g` and `-t` over workspace paths.

use std::path::Path;

use anyhow::Result;

use crate::base::path_filter::PathFilter;
use crate::base::rel_path::RelPath;

pub struct Filter(Option<PathFilter>);

impl Filter {
    pub fn new(globs: &[String], types: &[String]) -> Result<Self> {
        let is_needed = !globs.is_empty() || !types.is_empty();
        Ok(Self(is_needed.then(|| PathFilter::new(Path::new(""), globs, types, &[])).transpose()?))
    }

    pub fn allows_all(&self) -> bool {
        self.0.is_none()
    }

    pub fn allows(&self, path: &RelPath) -> bool {
        self.0.as_ref().is_none_or(|filter| filter.allows(Path::new(""), Path::new(path.as_str())))
    }
}
