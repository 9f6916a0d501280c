//! Finds how the disk spells a name, where it answers to other spellings too.
//!
//! On macOS and Windows, and on some mounts under Linux, `Util.js` can still be opened once it is renamed to `util.js`.
//! Only the folder's listing tells which of the two is there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::folder_path::path_of;
use crate::base::platform::habits;
use crate::base::rel_path::RelPath;

/// What some folders' listings say of the paths that were doubted in them.
#[derive(Default)]
pub struct Respelled {
    /// The paths that are not there as they are spelled.
    pub absent: Vec<RelPath>,
    /// What to look at in their place. It is spelled like a [`RelPath`], or empty for the root.
    pub present: Vec<String>,
}

/// `known_in` gives what was last seen in a folder. Each folder is listed at most once.
pub fn check(
    root: &Path,
    paths: impl Iterator<Item = RelPath>,
    is_known: impl Fn(&RelPath) -> bool,
    known_in: impl Fn(&str) -> Vec<RelPath>,
) -> Respelled {
    let mut by_folder: BTreeMap<String, Vec<RelPath>> = BTreeMap::new();
    for path in paths.filter(|path| may_be_misspelled(root, path)) {
        by_folder.entry(path.folder().to_owned()).or_default().push(path);
    }
    let mut respelled = Respelled::default();
    for (folder, paths) in by_folder {
        let Some(listing) = list(root, &folder) else { continue };
        if paths.iter().all(|path| listing.contains(path) && is_known(path)) {
            continue;
        }
        // A file that was moved over one of another spelling has taken its place with no event for that.
        respelled.absent.extend(known_in(&folder).into_iter().filter(|known| !listing.contains(known)));
        let misspelled: Vec<RelPath> = paths.into_iter().filter(|path| !listing.contains(path)).collect();
        let wanted: BTreeSet<String> = misspelled.iter().map(|path| folded(path.name())).collect();
        let meant: Vec<&RelPath> = listing.iter().filter(|path| wanted.contains(&folded(path.name()))).collect();
        if meant.len() < wanted.len() {
            // It is some other kind of alias, such as Windows' `PROGRA~1`.
            respelled.present.push(folder);
        }
        respelled.present.extend(meant.into_iter().map(|path| path.as_str().to_owned()));
        respelled.absent.extend(misspelled);
    }
    respelled
}

/// The same for all spellings of a name.
pub fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfd().collect() }
}

/// Where names do not fold as a rule, this costs one failed look-up.
fn may_be_misspelled(root: &Path, path: &RelPath) -> bool {
    let (file, name) = (path.to_path(root), path.name());
    let answers_to = |other: &String| other != name && file.with_file_name(other).symlink_metadata().is_ok();
    let in_other_case = if name == name.to_lowercase() { name.to_uppercase() } else { name.to_lowercase() };
    let others = [in_other_case, name.nfc().collect(), name.nfd().collect()];
    (habits().folds_names || others.iter().any(answers_to)) && file.symlink_metadata().is_ok()
}

fn list(root: &Path, folder: &str) -> Option<BTreeSet<RelPath>> {
    let paths = path_of(root, folder).read_dir().ok()?.map(|entry| entry.ok().map(|entry| entry.path()));
    paths.map(|path| RelPath::below(root, &path?)).collect()
}
