//! The settings for remotes that `sync` borrows from the repository's git configuration, and which of them need trust.
//!
//! A clone brings no configuration, but an archive of a repository does. So what would run a program or open a file on
//! that configuration's word alone is refused until the user vouches for it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use percent_encoding::percent_decode_str;

use crate::git;
use crate::workspace::location::{Location, stays_in};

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
const ADVICE: &str = "if that is your own doing, add --trust-config";

/// What a scratch repository would not find by itself. It does read the user's and the system's settings.
pub struct Settings(pub Vec<(OsString, OsString)>);

impl Settings {
    pub fn read(location: &Location) -> Result<Self> {
        let listed = git::disarmed(&location.root).args(["config", "--list", "--show-scope", "-z"]).output()?;
        ensure!(listed.status.success(), "git config failed: {}", String::from_utf8_lossy(&listed.stderr).trim());
        let fields: Vec<&[u8]> = listed.stdout.split(|&byte| byte == 0).collect();
        let settings = fields.as_chunks().0.iter().filter_map(|&[scope, setting]| {
            let mut parts = setting.splitn(2, |&byte| byte == b'\n');
            let (key, value) = (parts.next()?, parts.next().unwrap_or(b"true"));
            let is_wanted = !matches!(scope, b"system" | b"global")
                && BORROWED.iter().any(|start| key.starts_with(start.as_bytes()))
                && !NOT_BORROWED.iter().any(|end| key.ends_with(end.as_bytes()));
            is_wanted.then(|| (OsStr::from_bytes(key).into(), OsStr::from_bytes(value).into()))
        });
        Ok(Self(settings.collect()))
    }
}

/// Fails if a sync with the remote `name` would run or open something that the repository itself has chosen.
pub fn check_trust(location: &Location, name: &str) -> Result<()> {
    // What the user gave in the environment is the user's own word.
    let listed = git::output(&location.root, &["config", "--list", "--show-scope", "-z"])?;
    let listed = String::from_utf8_lossy(&listed);
    for [scope, setting] in listed.split('\0').collect::<Vec<_>>().as_chunks().0 {
        let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
        if !matches!(*scope, "system" | "global" | "command") && needs_trust(key, value) {
            bail!("this repository's git configuration sets {key}, which can run a program or open a file; {ADVICE}");
        }
    }
    // A push to a folder runs that folder's hooks. `ls-remote` also knows the rewriting of a URL that was typed.
    let fetched = git::output(&location.root, &["ls-remote", "--get-url", "--", name])?;
    let pushed = git::output(&location.root, &["remote", "get-url", "--push", "--all", "--", name]);
    let rewritten = listed.split('\0').filter_map(|setting| {
        let (base, prefix) = setting.strip_prefix("url.")?.split_once(".pushinsteadof\n")?;
        Some(format!("{base}{}", name.strip_prefix(prefix)?))
    });
    let urls = String::from_utf8_lossy(&[fetched, pushed.unwrap_or_default()].concat()).into_owned();
    for url in urls.lines().map(str::to_owned).chain(rewritten) {
        ensure!(
            !is_inside(location, &url),
            "the remote lies inside this repository, whose hooks it would run; {ADVICE}"
        );
    }
    Ok(())
}

fn needs_trust(key: &str, value: &str) -> bool {
    // A bare name, such as `store`, stands for one of git's installed helpers.
    let is_installed_helper = key.ends_with(".helper") && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    BORROWED.iter().any(|start| key.starts_with(start))
        && NEED_TRUST.iter().any(|end| key.ends_with(end))
        && !is_installed_helper
        && value != "never"
}

fn is_inside(location: &Location, url: &str) -> bool {
    let path = match url.strip_prefix("file://") {
        Some(rest) => percent_decode_str(rest).decode_utf8_lossy().trim_start_matches(|c| c != '/').to_owned(),
        // As for git, a colon before any slash follows a host or a scheme.
        None if url.split('/').next().is_some_and(|head| head.contains(':')) => return false,
        None => url.to_owned(),
    };
    let in_home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    let path = in_home.unwrap_or_else(|| location.root.join(&path));
    // Git tries the name with `.git` too, and `/proc/self/cwd` is the root to git alone.
    let spellings = [path.with_added_extension("git"), path];
    let folders = [&location.root, location.repository(), Path::new("/proc")];
    spellings.iter().any(|path| path.starts_with("/proc") || folders.iter().any(|folder| stays_in(folder, path)))
}
