//! The shared refs on a git remote. This is the only code in brainbox that may reach a network.
//!
//! Git runs with the user's environment and terminal, so credentials work as they do for `git push`. It runs in a
//! scratch repository that borrows the real one's settings for remotes: the real one gets no object and no ref, and
//! so keeps nothing that is later forgotten.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::config::ConfigEntry;
use super::remote_settings;
use super::run::{disarmed, output};

/// Outside `refs/heads` and `refs/tags`, so that no clone fetches its refs and no host shows them or builds them.
pub const NAMESPACE: &str = "refs/brainbox/";
const SCRATCH: &str = "sync.git";
const LOCK: &str = "sync.lock";

pub struct Remote {
    name: String,
    root: PathBuf,
    scratch: PathBuf,
    settings: Vec<ConfigEntry>,
    /// Held while the scratch repository exists, so that syncs of one clone take turns.
    _turn: File,
}

/// A ref's new files, and the commit at which it must still be.
pub struct Replacement<'a> {
    pub name: &'a str,
    pub expected: Option<&'a str>,
    pub files: Vec<(String, Vec<u8>)>,
}

/// A file in a shared commit.
pub struct SharedFile {
    pub name: String,
    pub size: u64,
    object: String,
}

impl Remote {
    /// Where a push would go.
    pub fn url(root: &Path, name: &str) -> Result<String> {
        match output(root, &["remote", "get-url", "--push", "--all", "--", name]) {
            Ok(urls) => Ok(text(urls).replace('\n', " and ")),
            Err(_) if name.contains(['/', ':']) || root.join(name).exists() => Ok(name.to_owned()),
            Err(_) => bail!("there is no remote {name:?}: name another or a URL, or run `git remote add`"),
        }
    }

    /// Reaches nothing yet. `name` is a remote's name, a URL, or a path from the root.
    pub fn open(root: &Path, state_dir: &Path, name: &str) -> Result<Self> {
        let turn = File::create(state_dir.join(LOCK)).context("cannot write to the state folder")?;
        turn.lock()?;
        let remote = Self {
            name: name.to_owned(),
            root: root.to_owned(),
            scratch: state_dir.join(SCRATCH),
            settings: remote_settings::borrowed(root)?,
            _turn: turn,
        };
        // One that was killed leaves its own behind.
        let _ = fs::remove_dir_all(&remote.scratch);
        let hash = text(output(root, &["rev-parse", "--show-object-format"])?);
        remote.run(&["init", "--bare", "--template=", "--object-format", &hash], &[])?;
        Ok(remote)
    }

    /// The commit that each of these refs names now, if the remote has it.
    pub fn tips<const N: usize>(&self, refs: [&str; N]) -> Result<[Option<String>; N]> {
        let listed = text(self.run(&[&["ls-remote", "--", &self.name][..], &refs].concat(), &[])?);
        let listed = || listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.map(|wanted| listed().find(|(_, name)| *name == wanted).map(|(commit, _)| commit.to_owned())))
    }

    /// Downloads these refs, which must exist.
    pub fn fetch(&self, refs: &[&str]) -> Result<()> {
        let specs: Vec<String> = refs.iter().map(|name| format!("+{name}:{name}")).collect();
        let mut args = vec!["fetch", "--quiet", "--no-tags", "--", &self.name];
        args.extend(specs.iter().map(String::as_str));
        self.run(&args, &[]).map(drop)
    }

    /// The commit of a ref that was fetched, and that commit's files.
    pub fn list(&self, fetched: &str) -> Result<(String, Vec<SharedFile>)> {
        let commit = text(self.run(&["rev-parse", fetched], &[])?);
        let listing = text(self.run(&["ls-tree", "--long", &commit], &[])?);
        let entries = listing.lines().map(|line| {
            let (facts, name) = line.split_once('\t').unwrap_or_default();
            let [_, "blob", object, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else {
                bail!("{name} in {fetched} is not a file")
            };
            Ok(SharedFile { name: name.to_owned(), size: size.parse()?, object: object.to_owned() })
        });
        Ok((commit, entries.collect::<Result<_>>()?))
    }

    pub fn read(&self, entry: &SharedFile) -> Result<Vec<u8>> {
        self.run(&["cat-file", "blob", &entry.object], &[])
    }

    /// Makes each ref one commit with no parent, provided that none has moved.
    pub fn replace(&self, replacements: &[Replacement]) -> Result<()> {
        let (mut stream, mut leases, mut specs) = (Vec::new(), Vec::new(), Vec::new());
        for (number, Replacement { name, expected, files }) in replacements.iter().enumerate() {
            // The commit names nobody and no time, so git needs no identity.
            writeln!(stream, "commit refs/outgoing/{number}\ncommitter brainbox <brainbox@invalid> 0 +0000")?;
            stream.extend(b"data <<END\nThe memory that `brainbox sync` shares\nEND\n");
            for (name, bytes) in files {
                writeln!(stream, "M 100644 inline {name}\ndata {}", bytes.len())?;
                stream.extend(bytes);
            }
            leases.push(format!("--force-with-lease={name}:{}", expected.unwrap_or_default()));
            specs.push(format!("refs/outgoing/{number}:{name}"));
        }
        self.run(&["fast-import", "--quiet", "--force"], &stream)?;
        let push = |atomicity: &str| {
            let mut args = vec!["push", "--quiet", "--no-signed", atomicity];
            args.extend(leases.iter().map(String::as_str));
            args.extend(["--", &self.name]);
            args.extend(specs.iter().map(String::as_str));
            self.run(&args, &[]).map(drop)
        };
        match push("--atomic") {
            // The host cannot do that. If it then takes one ref and not the other, the next try makes up for it.
            Err(error) if error.to_string().contains("--atomic") => push("--no-atomic"),
            outcome => outcome,
        }
    }

    fn run(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = self.command();
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot run git")?;
        let mut stdin = child.stdin.take().context("git has no input")?;
        let done = std::thread::scope(|scope| {
            // If git stops reading, its own message says why.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output()
        })?;
        ensure!(done.status.success(), "git {} failed: {}", args[0], text(done.stderr));
        Ok(done.stdout)
    }

    fn command(&self) -> Command {
        let mut command = disarmed(&self.root);
        command.env_remove("GIT_CONFIG_PARAMETERS");
        command.args(["-c", "push.recurseSubmodules=no", "-c", "fetch.recurseSubmodules=no"]);
        // Through the environment, since a setting may hold a token, and other users can read arguments.
        command.env("GIT_DIR", &self.scratch).env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (number, ConfigEntry { key, value, .. }) in self.settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        command
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.scratch);
    }
}

/// Removes the copy of the shared events that an interrupted sync has left.
pub fn discard_leftovers(state_dir: &Path) {
    if let Ok(turn) = File::open(state_dir.join(LOCK))
        && turn.try_lock().is_ok()
    {
        let _ = fs::remove_dir_all(state_dir.join(SCRATCH));
    }
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim().to_owned()
}
