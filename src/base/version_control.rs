//! Recognises the folders in which version control keeps its own data.

use std::path::Path;

/// Git, Jujutsu, Mercurial, Subversion, Sapling, Bazaar, Pijul and Darcs.
const NAMES: [&str; 8] = [".git", ".jj", ".hg", ".svn", ".sl", ".bzr", ".pijul", "_darcs"];

/// What git itself looks for in a folder to take it for one of its own.
pub const GIT_FOLDER_ENTRIES: [&str; 3] = ["HEAD", "objects", "refs"];

pub fn is_reserved_name(name: &str) -> bool {
    NAMES.contains(&name)
}

/// Whether this is a git folder under any name, such as `.bare` or `mirror.git`.
pub fn is_git_folder(folder: &Path) -> bool {
    let [head, objects, refs] = GIT_FOLDER_ENTRIES;
    folder.join(head).is_file() && folder.join(objects).is_dir() && folder.join(refs).is_dir()
}
