//! Where things are: the workspace around a folder, its git directories and its state folder.
//!
//! Every hook starts here, so this reads a few small files, runs no program and creates nothing.

mod clones;
mod state;

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::platform::paths::{self, canonical};
use crate::base::rel_path::RelPath;
use crate::git::GitDirs;
pub use state::{check_state, holds_states};
use state::{state_in_git, state_in_home};

/// One work tree, seen from one folder in it. The paths are canonical.
#[derive(Clone, Debug)]
pub struct Location {
    pub root: PathBuf,
    pub cwd: PathBuf,
    /// Shared by all work trees of a repository. It may not exist yet.
    pub state_dir: PathBuf,
    /// None outside git.
    pub git: Option<GitDirs>,
}

impl Location {
    /// Finds the workspace around `start`, or around the working directory.
    pub fn discover(start: Option<&Path>) -> Result<Self> {
        let cwd = match start {
            Some(start) => canonical(start).with_context(|| format!("cannot work in {}", start.display()))?,
            None => paths::working_directory().context("cannot find the working directory")?,
        };
        ensure!(cwd.is_dir(), "cannot work in {}: it is not a directory", cwd.display());
        let home = std::env::home_dir().and_then(|home| canonical(home).ok());
        Self::around(cwd, home.as_deref())
    }

    /// Whether hooks and servers may start work here: in git, in a folder of repositories, or where someone has run
    /// brainbox by hand.
    pub fn is_enabled(&self) -> bool {
        self.git.is_some() || self.state_dir.is_dir() || clones::is_folder_of_clones(&self.root)
    }

    /// Itself, if servers may start work here, and otherwise what to do about that.
    pub fn enabled(self) -> Result<Self> {
        let advice = "to use brainbox there, run `brainbox index` in it once";
        ensure!(self.is_enabled(), "{} is not in a git repository: {advice}", self.cwd.display());
        Ok(self)
    }

    /// The folder that the state belongs to: git's common directory, or the root outside git.
    pub fn repository(&self) -> &Path {
        self.git.as_ref().map_or(&self.root, |git| &git.common_dir)
    }

    /// The workspace's name for `path`, which is absolute or relative to the root, and need not exist. The root
    /// itself and anything outside it have none. A link to a file keeps its own name.
    pub fn relative(&self, path: &Path) -> Option<RelPath> {
        let path = self.root.join(path);
        let resolved = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if path.is_symlink() || !path.exists() => resolve(folder).join(name),
            _ => resolve(&path),
        };
        RelPath::below(&self.root, &resolved)
    }

    /// As `relative`, for a path that someone gave in the working directory.
    pub fn name_of(&self, path: &Path) -> Result<RelPath> {
        let absolute = self.cwd.join(path);
        ensure!(resolve(&absolute) != self.root, "{} is the whole workspace: name something in it", path.display());
        let name = self.relative(&absolute);
        name.with_context(|| format!("{} is not inside the workspace, {}", path.display(), self.root.display()))
    }

    /// As `name_of`, for a path that has to be a file now.
    pub fn name_of_file(&self, path: &Path) -> Result<RelPath> {
        let name = self.name_of(path)?;
        let file = name.to_path(&self.root);
        ensure!(file.exists(), "{} does not exist", path.display());
        ensure!(file.is_file(), "{} is not a file", path.display());
        Ok(name)
    }

    /// How to reach `path` from the working directory.
    pub fn display(&self, path: &RelPath) -> PathBuf {
        let target = path.to_path(&self.root);
        let shared = target.components().zip(self.cwd.components()).take_while(|(a, b)| a == b).count();
        let up = self.cwd.components().skip(shared).map(|_| Component::ParentDir);
        paths::slashed(up.chain(target.components().skip(shared)).collect())
    }

    fn around(cwd: PathBuf, home: Option<&Path>) -> Result<Self> {
        // A home directory kept in git for its dot-files does not claim the projects below it.
        let folders = || cwd.ancestors().filter(|folder| folder.parent().is_some() && Some(*folder) != home);
        if let Some((root, git)) = folders().find_map(|folder| Some((folder.to_owned(), GitDirs::of(folder)?))) {
            let state_dir = match state_in_git(&git.common_dir) {
                Some(state_dir) => state_dir,
                None => state_in_home(home, &git.common_dir)?,
            };
            return Ok(Self { root, cwd, state_dir, git: Some(git) });
        }
        let has_state = |folder: &&Path| state_in_home(home, folder).is_ok_and(|state_dir| state_dir.is_dir());
        let root = folders().find(has_state).unwrap_or(&cwd).to_owned();
        ensure!(
            Some(root.as_path()) != home && !is_system_or_home(&root),
            "{} is too broad to be a workspace: go to a project's folder, or name one with --root",
            root.display()
        );
        Ok(Self { state_dir: state_in_home(home, &root)?, root, cwd, git: None })
    }
}

/// Whether `path`, once its links are followed, lies in `folder`, which is canonical. It need not exist.
pub fn stays_in(folder: &Path, path: &Path) -> bool {
    resolve(path).starts_with(folder)
}

fn is_system_or_home(folder: &Path) -> bool {
    let is_at_top = |folder: &Path, name: &str| folder.ends_with(name) && folder.ancestors().count() == 2;
    let holds_homes = |folder: &Path| is_at_top(folder, "home") || is_at_top(folder, "Users");
    is_at_top(folder, "root") || holds_homes(folder) || folder.parent().is_none_or(holds_homes)
}

/// Makes an absolute path canonical as far as it exists, and tidies the rest by its spelling.
fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = canonical(path) {
        return resolved;
    }
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            if resolved.is_symlink() {
                resolved = canonical(&resolved).unwrap_or(resolved);
            }
        }
    }
    resolved
}

#[cfg(test)]
mod tests {
    use std::fs;
    #[cfg(unix)]
    use std::os::unix::fs::symlink;

    use super::*;

    /// A canonical folder that holds `home`, and a repository `repo` with a folder `src`.
    fn scene() -> (tempfile::TempDir, PathBuf) {
        let temp = tempfile::tempdir().unwrap();
        let top = canonical(temp.path()).unwrap();
        for folder in ["home/notes/deep", "repo/.git/objects", "repo/src"] {
            fs::create_dir_all(top.join(folder)).unwrap();
        }
        fs::write(top.join("repo/.git/HEAD"), "ref: refs/heads/main\n").unwrap();
        (temp, top)
    }

    fn locate(top: &Path, folder: &str) -> Result<Location> {
        Location::around(top.join(folder), Some(&top.join("home")))
    }

    #[test]
    fn a_linked_work_tree_shares_the_state() {
        let (_temp, top) = scene();
        let git_dir = top.join("repo/.git/worktrees/task");
        fs::create_dir_all(&git_dir).unwrap();
        fs::write(git_dir.join("HEAD"), "").unwrap();
        fs::write(git_dir.join("commondir"), "../..\n").unwrap();
        fs::create_dir(top.join("task")).unwrap();
        fs::write(top.join("task/.git"), "gitdir: ../repo/.git/worktrees/task\r\n").unwrap();

        let (main, linked) = (locate(&top, "repo/src").unwrap(), locate(&top, "task").unwrap());
        assert_eq!((main.root, linked.root), (top.join("repo"), top.join("task")));
        assert_eq!(linked.git, Some(GitDirs { git_dir, common_dir: top.join("repo/.git") }));
        assert_eq!([main.state_dir, linked.state_dir], [(); 2].map(|()| top.join("repo/.git/brainbox")));
    }

    #[test]
    fn outside_git_the_nearest_folder_with_a_state_is_the_root() {
        let (_temp, top) = scene();
        let notes = locate(&top, "home/notes").unwrap();
        assert!(!notes.is_enabled());
        assert_eq!(locate(&top, "home/notes/deep").unwrap().root, top.join("home/notes/deep"));
        fs::create_dir_all(&notes.state_dir).unwrap();
        let deep = locate(&top, "home/notes/deep").unwrap();
        assert!(deep.is_enabled());
        assert_eq!(deep.root, notes.root);
    }

    #[test]
    fn a_home_directory_is_no_workspace_even_in_git() {
        let (_temp, top) = scene();
        fs::rename(top.join("repo/.git"), top.join("home/.git")).unwrap();
        assert!(locate(&top, "home").is_err() && locate(&top, "/").is_err());
        assert_eq!(locate(&top, "home/notes").unwrap().root, top.join("home/notes"));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_in_place_of_the_state_is_not_followed() {
        let (_temp, top) = scene();
        symlink(top.join("home/notes"), top.join("repo/.git/brainbox")).unwrap();
        assert!(locate(&top, "repo").unwrap().state_dir.starts_with(top.join("home/.local/state")));
    }

    #[test]
    #[cfg(unix)]
    fn every_spelling_of_a_path_has_one_name() {
        let (_temp, top) = scene();
        symlink(top.join("repo"), top.join("alias")).unwrap();
        symlink(top.join("home"), top.join("repo/out")).unwrap();
        let location = locate(&top, "repo/src").unwrap();
        let name = RelPath::new("src/gone/a.rs");
        for path in [top.join("alias/src/gone/a.rs"), "./src/x/../gone/a.rs".into(), "../repo/src/gone/a.rs".into()] {
            assert_eq!(location.relative(&path), name, "{path:?}");
        }
        for path in ["", "..", "../home/a", "out/a", "src/..", "/etc/passwd"] {
            assert_eq!(location.relative(Path::new(path)), None, "{path:?}");
        }
        assert_eq!(location.display(&name.unwrap()), Path::new("gone/a.rs"));
        assert_eq!(location.display(&RelPath::new("docs/a.md").unwrap()), Path::new("../docs/a.md"));
    }
}
