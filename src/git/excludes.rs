//! What git's configuration says about ignoring: where the rules outside the work tree are, and whether case counts.

use std::env;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ignore::gitignore::gitconfig_excludes_path;

use super::GitDirs;
use super::config::{self, ConfigEntry};
use super::run::output;

#[derive(Default)]
pub struct IgnoreSettings {
    /// The user's global list and then the repository's own, which overrules it.
    pub files: Vec<PathBuf>,
    pub ignores_case: bool,
    /// The files that git read its configuration from or was told to include, whether or not they exist.
    pub config_files: Vec<PathBuf>,
}

impl IgnoreSettings {
    /// Without a working git, the user's global list is looked for in the usual places.
    pub fn read(work_tree: &Path, dirs: &GitDirs) -> Self {
        let entries = config::list(work_tree).unwrap_or_default();
        let last = |key: &str| entries.iter().rfind(|entry| entry.key == key);
        // Git has several ways to abbreviate a path, so it is asked to spell this one out.
        let spelled = |_| output(work_tree, &["config", "--path", "--get", "core.excludesFile"]).ok();
        let global = match last("core.excludesfile").and_then(spelled) {
            Some(line) => Some(work_tree.join(line.trim_ascii_end().to_path_lossy())),
            None => gitconfig_excludes_path(),
        };
        let mut config_files: Vec<PathBuf> = entries.iter().filter_map(|entry| entry.file.clone()).collect();
        config_files.extend(entries.iter().filter_map(included_file));
        config_files.sort();
        config_files.dedup();
        Self {
            files: global.into_iter().chain([own_file(dirs)]).collect(),
            ignores_case: last("core.ignorecase").is_some_and(ConfigEntry::is_true),
            config_files,
        }
    }
}

/// The repository's own list, which is not committed.
pub fn own_file(dirs: &GitDirs) -> PathBuf {
    dirs.common_dir.join("info/exclude")
}

/// Where git looks for its configuration unasked, whether or not there is a file yet.
pub fn usual_config_files(dirs: &GitDirs) -> Vec<PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = |name: &str| env::home_dir().map(|home| home.join(name));
    let files = [
        variable("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
        variable("XDG_CONFIG_HOME").or_else(|| in_home(".config")).map(|folder| folder.join("git/config")),
        variable("GIT_CONFIG_GLOBAL").or_else(|| in_home(".gitconfig")),
        Some(dirs.common_dir.join("config")),
        Some(dirs.git_dir.join("config.worktree")),
    ];
    files.into_iter().flatten().collect()
}

fn included_file(entry: &ConfigEntry) -> Option<PathBuf> {
    let key = entry.key.to_str()?;
    if key != "include.path" && !(key.starts_with("includeif.") && key.ends_with(".path")) {
        return None;
    }
    let path = Path::new(&entry.value);
    match path.strip_prefix("~") {
        Ok(in_home) => Some(env::home_dir()?.join(in_home)),
        Err(_) => Some(entry.file.as_ref()?.parent()?.join(path)),
    }
}
