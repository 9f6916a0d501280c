//! What git's configuration says about reaching a remote: the settings, which of them need trust, and the URLs.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::config::{self, ConfigEntry, ConfigLevel};
use super::run::output;
use crate::base::platform::paths::from_posix;

/// The settings that say how to reach a remote, by the start of their keys.
const BORROWED: [&str; 9] = [
    "remote.",
    "url.",
    "credential.",
    "http.",
    "ssh.",
    "protocol.",
    "core.sshcommand",
    "core.askpass",
    "core.gitproxy",
];
/// A remote's settings that say what to move, by the end of their keys.
const NOT_BORROWED: [&str; 5] = [".fetch", ".push", ".mirror", ".promisor", ".partialclonefilter"];
/// The settings that name a program or a private file, or that let a URL name a program, by the end of their keys.
const NEED_TRUST: [&str; 13] = [
    ".sshcommand",
    ".askpass",
    ".gitproxy",
    ".helper",
    ".uploadpack",
    ".receivepack",
    ".vcs",
    "protocol.allow",
    "protocol.ext.allow",
    ".cookiefile",
    "sslcert",
    "sslkey",
    "sslcainfo",
];

/// What a scratch repository would not find by itself. It does read the user's and the system's settings.
pub(super) fn borrowed(root: &Path) -> Result<Vec<ConfigEntry>> {
    let mut settings = config::list(root)?;
    settings.retain(|setting| {
        let key = setting.key.to_string_lossy();
        setting.level != ConfigLevel::Machine
            && BORROWED.iter().any(|start| key.starts_with(start))
            && !NOT_BORROWED.iter().any(|end| key.ends_with(end))
    });
    Ok(settings)
}

/// The first key by which the repository's own configuration could run a program or open a file.
pub fn key_that_needs_trust(root: &Path) -> Result<Option<String>> {
    for ConfigEntry { level, key, value, .. } in config::list(root)? {
        let key = key.to_string_lossy();
        // What the user gave in the environment is the user's own word.
        if level == ConfigLevel::Repository && needs_trust(&key, &value.to_string_lossy()) {
            return Ok(Some(key.into_owned()));
        }
    }
    Ok(None)
}

/// The folders of this machine that a fetch from the remote `name`, or a push to it, might reach.
pub fn local_folders(root: &Path, name: &str) -> Result<Vec<PathBuf>> {
    let paths = urls(root, name)?.into_iter().filter_map(|url| local_path(root, &url));
    // Git tries the name with `.git` too.
    Ok(paths.flat_map(|path| [path.with_added_extension("git"), path]).collect())
}

fn needs_trust(key: &str, value: &str) -> bool {
    // A bare name, such as `store`, stands for one of git's installed helpers.
    let is_installed_helper = key.ends_with(".helper") && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    BORROWED.iter().any(|start| key.starts_with(start))
        && NEED_TRUST.iter().any(|end| key.ends_with(end))
        && !is_installed_helper
        && value != "never"
}

fn urls(root: &Path, name: &str) -> Result<Vec<String>> {
    // `ls-remote` also knows the rewriting of a URL that was typed.
    let fetched = output(root, &["ls-remote", "--get-url", "--", name])?;
    let pushed = output(root, &["remote", "get-url", "--push", "--all", "--", name]).unwrap_or_default();
    let listed = [fetched, pushed].concat();
    let mut urls: Vec<String> = String::from_utf8_lossy(&listed).lines().map(str::to_owned).collect();
    urls.extend(config::list(root)?.iter().filter_map(|setting| rewritten_for_push(name, setting)));
    Ok(urls)
}

/// What `url` becomes, if `setting` is a `url.BASE.pushInsteadOf` that applies to it.
fn rewritten_for_push(url: &str, setting: &ConfigEntry) -> Option<String> {
    let key = setting.key.to_string_lossy();
    let base = key.strip_prefix("url.")?.strip_suffix(".pushinsteadof")?;
    let rest = url.strip_prefix(&*setting.value.to_string_lossy())?;
    Some(format!("{base}{rest}"))
}

fn local_path(root: &Path, url: &str) -> Option<PathBuf> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let path = match url.strip_prefix("file://") {
        Some(rest) if !Path::new(rest).is_absolute() => decoded(rest).trim_start_matches(|c| c != '/').to_owned(),
        Some(path) => decoded(path),
        None if Path::new(url).components().next().is_some_and(|start| matches!(start, Component::Prefix(_))) => {
            url.to_owned()
        }
        // As for git, any other colon before a slash follows a host or a scheme.
        None if url.split('/').next().is_some_and(|head| head.contains(':')) => return None,
        None => url.to_owned(),
    };
    let in_home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    Some(in_home.unwrap_or_else(|| root.join(from_posix(&path))))
}
