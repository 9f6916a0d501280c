//! ripgrep's `-g` and `-t`, applied to a list of paths instead of during a walk.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use ignore::Match;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

use super::rel_path::MAX_PATH_BYTES;

/// The library recurses into braces, and some thousands of them overflow a thread's stack.
const MAX_BRACES: usize = 32;

pub struct PathFilter {
    globs: Override,
    types: Types,
}

impl PathFilter {
    /// `base` is the folder that the globs, and any relative path to be judged, start from.
    pub fn new(base: &Path, globs: &[String], types: &[String], types_not: &[String]) -> Result<Self> {
        let mut overrides = OverrideBuilder::new(base);
        for glob in globs {
            check_glob(glob)?;
            overrides.add(glob)?;
        }
        Ok(Self { globs: overrides.build()?, types: select_types(types, types_not)? })
    }

    /// Whether a walk that starts in the folder `start` would reach `file` and take it.
    pub fn allows(&self, start: &Path, file: &Path) -> bool {
        let is_taken = match self.globs.matched(file, false) {
            Match::None => !self.types.matched(file, false).is_ignore(),
            decided => decided.is_whitelist(),
        };
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != start);
        is_taken && (self.globs.is_empty() || !folders.any(|folder| self.globs.matched(folder, true).is_ignore()))
    }
}

/// Refuses a glob that is not safe to compile.
pub fn check_glob(glob: &str) -> Result<()> {
    ensure!(glob.len() <= MAX_PATH_BYTES, "a glob is longer than {MAX_PATH_BYTES} bytes");
    let groups = glob.replace(r"\\", "").replace(r"\{", "").matches('{').count();
    ensure!(groups <= MAX_BRACES, "a glob has more than {MAX_BRACES} pairs of braces");
    Ok(())
}

fn select_types(types: &[String], types_not: &[String]) -> Result<Types> {
    if types.is_empty() && types_not.is_empty() {
        return Ok(Types::empty());
    }
    let mut builder = TypesBuilder::new();
    builder.add_defaults();
    for name in types {
        builder.select(name);
    }
    for name in types_not {
        builder.negate(name);
    }
    builder.build().map_err(|error| anyhow!("{error}; the types are those of `rg --type-list`"))
}
