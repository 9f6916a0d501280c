//! `-g` and `-t` over workspace paths.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::path_filter::PathFilter;
use crate::base::rel_path::RelPath;

pub struct Filter {
    filter: Option<PathFilter>,
    /// The way to the root from where the globs start.
    nested_at: PathBuf,
}

impl Filter {
    pub fn new(globs: &[String], types: &[String]) -> Result<Self> {
        let is_needed = !globs.is_empty() || !types.is_empty();
        let filter = if is_needed { Some(PathFilter::new(Path::new(""), globs, types, &[])?) } else { None };
        Ok(Self { filter, nested_at: PathBuf::new() })
    }

    /// For globs that start from a folder in which the root is at `folder`.
    pub fn nested_at(self, folder: Option<&RelPath>) -> Self {
        Self { nested_at: folder.map_or("", RelPath::as_str).into(), ..self }
    }

    pub fn allows_all(&self) -> bool {
        self.filter.is_none()
    }

    pub fn allows(&self, path: &RelPath) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.allows(Path::new(""), &self.nested_at.join(path.as_str())))
    }
}
