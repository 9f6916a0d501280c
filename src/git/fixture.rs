//! A scratch folder or repository for unit tests, out of reach of the user's git configuration.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::platform::paths::canonical;

pub struct Fixture {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Fixture {
    pub fn folder() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: canonical(folder.path()).unwrap(), _folder: folder }
    }

    /// On the branch `main`, with no commit.
    pub fn repository() -> Self {
        let fixture = Self::folder();
        fixture.git(&["init", "-b", "main"]);
        fixture.git(&["config", "core.excludesFile", "/dev/null"]);
        fixture
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.make_room_for(path), contents).unwrap();
    }

    /// Gives each file its own name as its contents.
    pub fn touch(&self, paths: &[&str]) {
        paths.iter().for_each(|path| self.write(path, path));
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.root.join(from), self.make_room_for(to)).unwrap();
    }

    pub fn remove(&self, path: &str) {
        let path = self.root.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }

    /// Commits everything, and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = super::command(&self.root);
        git.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ALLOW_PROTOCOL", "file")]);
        git.env_remove("GIT_NO_LAZY_FETCH").args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        let done = git.args(args).output().unwrap();
        assert!(done.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8_lossy(&done.stdout).trim().to_owned()
    }

    fn make_room_for(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}
