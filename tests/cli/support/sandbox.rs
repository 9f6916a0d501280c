//! A throwaway workspace with a home directory of its own.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::{Answer, Output};

const PLATFORM: &str = "BRAINBOX_TEST_PLATFORM";

/// A workspace in which programs see only `HOME` and `PATH`. Dropping the last one that shares its temporary folder
/// deletes that, and dropping any but a second work tree stops the daemon.
pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    stops_daemon: bool,
    /// The system whose habits a debug build takes on.
    platform: Option<String>,
    temp: Arc<TempDir>,
}

impl Sandbox {
    /// An empty git repository, on the branch `main`.
    pub fn new() -> Self {
        let sandbox = Self::without_git();
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox
    }

    /// A git repository with these files, written as for `write_files`, and no commit.
    pub fn with_files(files: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write_files(files);
        sandbox
    }

    /// An empty folder outside git.
    pub fn without_git() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let top = fs::canonicalize(temp.path()).unwrap();
        let (root, home) = (top.join("repo"), top.join("home"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        Self { root, home, stops_daemon: true, platform: std::env::var(PLATFORM).ok(), temp: Arc::new(temp) }
    }

    /// Another workspace with the same home, at `name` beside this one. The caller makes the folder.
    pub fn beside(&self, name: &str) -> Self {
        Self {
            root: self.home.with_file_name(name),
            home: self.home.clone(),
            stops_daemon: true,
            platform: self.platform.clone(),
            temp: self.temp.clone(),
        }
    }

    /// Call it before the daemon starts.
    #[cfg(debug_assertions)]
    pub fn imitating(mut self, platform: &str) -> Self {
        self.platform = Some(platform.to_owned());
        self
    }

    /// A second work tree of this repository, on a new branch. There must be a commit.
    pub fn work_tree(&self, branch: &str) -> Self {
        let mut tree = self.beside(branch);
        tree.stops_daemon = false;
        self.git(&["worktree", "add", "-q", "-b", branch, tree.root.to_str().unwrap()]);
        tree
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// Writes a file, making its folders. The path is relative to the root, or absolute.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes several files. A line `--- PATH` opens each, and its indentation is taken off the lines that follow.
    pub fn write_files(&self, files: &str) {
        let mut parsed: Vec<(&str, String)> = Vec::new();
        let mut indentation = "";
        for line in files.trim_end().lines() {
            if let Some(path) = line.trim_start().strip_prefix("--- ") {
                indentation = &line[..line.len() - line.trim_start().len()];
                parsed.push((path, String::new()));
            } else if let Some((_, text)) = parsed.last_mut() {
                text.extend([line.strip_prefix(indentation).unwrap_or(line.trim_start()), "\n"]);
            } else {
                assert!(line.trim().is_empty(), "{line:?} comes before the first `--- PATH`");
            }
        }
        parsed.into_iter().for_each(|(path, text)| self.write(path, text));
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args);
        run_with_input(git.env("GIT_CONFIG_NOSYSTEM", "1"), "").exits(0).stdout
    }

    /// Commits every change.
    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// Any program, ready to run at the root.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.envs(self.platform.iter().map(|platform| (PLATFORM, platform)));
        if self.clock_file().exists() {
            command.env("BRAINBOX_TEST_CLOCK", self.clock_file());
        }
        command
    }

    /// `brainbox ARGS`, ready to run at the root.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(args);
        command
    }

    /// Runs `brainbox ARGS` at the root.
    pub fn run(&self, args: &[&str]) -> Output {
        self.run_with_input(args, "")
    }

    /// Runs `brainbox ARGS` in a folder of the workspace.
    pub fn run_in(&self, folder: impl AsRef<Path>, args: &[&str]) -> Output {
        run_with_input(self.command(args).current_dir(self.path(folder)), "")
    }

    /// Runs `brainbox ARGS` from a shell that has first run `script`, to set a limit or a mask.
    pub fn run_after(&self, script: &str, args: &[&str]) -> Output {
        let mut shell = self.program("sh");
        shell.args(["-c", &format!(r#"{script}; exec "$0" "$@""#)]).arg(binary()).args(args);
        run_with_input(&mut shell, "")
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        run_with_input(&mut self.command(args), input)
    }

    /// `brainbox find --json QUERY`.
    #[track_caller]
    pub fn find(&self, query: &str) -> Answer {
        self.find_with(query, &[])
    }

    /// `brainbox find --json FLAGS QUERY`.
    #[track_caller]
    pub fn find_with(&self, query: &str, flags: &[&str]) -> Answer {
        self.answer(&[&["find", "--json"], flags, &["--", query]].concat())
    }

    /// `brainbox next --json ARGS`.
    #[track_caller]
    pub fn next(&self, args: &[&str]) -> Answer {
        self.answer(&[&["next", "--json"], args].concat())
    }

    /// Sends events to `brainbox record --stdin`, which must accept them.
    #[track_caller]
    pub fn record(&self, events: &[Value]) {
        let lines: String = events.iter().map(|event| format!("{event}\n")).collect();
        self.run_with_input(&["record", "--stdin"], lines).exits(0);
    }

    /// The events that `brainbox export` prints after its header.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.run(&["export"]).exits(0).json_lines().split_off(1)
    }

    /// `brainbox status --json`.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.run(&["status", "--json"]).exits(0).json()
    }

    pub fn state_dir(&self) -> PathBuf {
        self.status()["state_dir"].as_str().unwrap().into()
    }

    /// Stops the daemon, so that the next command starts a new one.
    #[track_caller]
    pub fn stop(&self) {
        self.run(&["stop"]).exits(0);
    }

    /// Puts a debug build's clock off by so many hours. The first call must come before the daemon starts.
    #[cfg(debug_assertions)]
    pub fn set_clock(&self, hours: i64) {
        let draft = self.root.with_extension("new-clock");
        fs::write(&draft, (hours * 3_600_000).to_string()).unwrap();
        fs::rename(draft, self.clock_file()).unwrap();
    }

    fn clock_file(&self) -> PathBuf {
        self.root.with_extension("clock")
    }

    #[track_caller]
    fn answer(&self, args: &[&str]) -> Answer {
        let output = self.run(args);
        assert!(matches!(output.code, 0 | 1), "{output:#?}");
        Answer(output.json())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if self.stops_daemon {
            // A test may have deleted the root, and then the daemon leaves by itself.
            let _ = self.command(&["stop"]).output();
        }
    }
}

/// The binary under test: this build's, unless `BRAINBOX_TEST_BINARY` names another.
fn binary() -> PathBuf {
    let other = std::env::var_os("BRAINBOX_TEST_BINARY");
    other.map_or(env!("CARGO_BIN_EXE_brainbox").into(), |path| std::path::absolute(path).unwrap())
}

/// Runs a command to its end, with `input` on its stdin.
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // The command may exit without reading it all.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap().into()
    })
}
