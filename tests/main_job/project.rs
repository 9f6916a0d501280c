//! A small project with a home directory of its own, in which the binary finds no other program.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Dropping it stops its daemon.
pub struct Project {
    pub root: PathBuf,
    top: TempDir,
}

impl Project {
    /// It has as much of a git folder as makes that the place of the state. Its path has a space and an accent.
    pub fn new() -> Self {
        let project = Self::without_git();
        project.write(".git/HEAD", "ref: refs/heads/main\n");
        fs::create_dir(project.root.join(".git/objects")).unwrap();
        project
    }

    pub fn without_git() -> Self {
        let top = tempfile::tempdir().unwrap();
        let project = Self { root: top.path().join("my caf\u{e9}"), top };
        fs::create_dir(project.home()).unwrap();
        project.write("src/net/socket.py", "def open_socket(address):\r\n    return dial(address)\r\n");
        project.write("src/cart.rs", "fn total() {}\n");
        project.write("src/tax.rs", "fn rate() {}\n");
        project
    }

    pub fn home(&self) -> PathBuf {
        self.top.path().join("home")
    }

    /// With the system's own separators.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(PathBuf::from_iter(name.split('/')))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The binary is this build's, unless `BRAINBOX_TEST_BINARY` names another.
    pub fn command(&self, args: &[&str]) -> Command {
        let binary = std::env::var_os("BRAINBOX_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_brainbox").into());
        let mut command = Command::new(binary);
        command.args(args).current_dir(&self.root).env_clear();
        let is_kept =
            |name: &str| ["SYSTEMROOT", "TEMP", "BRAINBOX_TEST_PLATFORM"].contains(&name) || name.starts_with("WINE");
        command.envs(std::env::vars_os().filter(|(name, _)| is_kept(&name.to_string_lossy().to_uppercase())));
        command.envs(["HOME", "USERPROFILE", "PATH"].map(|name| (name, self.home())));
        command.env("BRAINBOX_HOOK_TIMEOUT_MS", "30000").stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    /// What `brainbox ARGS` prints. It may find nothing, and must not fail.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        output_of(&mut self.command(args), "")
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(args)).unwrap()
    }

    /// The tier of the answer, and its first path.
    #[track_caller]
    pub fn find(&self, query: &str) -> [String; 2] {
        let answer = self.json(&["find", "--json", query]);
        [&answer["tier"], &answer["results"][0]["path"]].map(|field| field.as_str().unwrap_or_default().to_owned())
    }

    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.run(&["export"]).lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn state_dir(&self) -> PathBuf {
        self.json(&["status", "--json"])["state_dir"].as_str().unwrap().into()
    }

    /// Ends the daemon with no warning.
    pub fn kill_daemon(&self) {
        let pid = self.json(&["status", "--json"])["pid"].to_string();
        let (program, args) = match cfg!(windows) {
            true => ("taskkill", ["/F", "/PID", &pid]),
            false => ("/bin/sh", ["-c", "kill -9 $0", &pid]),
        };
        assert!(Command::new(program).args(args).output().unwrap().status.success());
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = self.command(&["stop"]).output();
    }
}

/// It reads both streams to their ends, as an agent does, so it would hang if a daemon kept one open.
#[track_caller]
pub fn output_of(command: &mut Command, input: &str) -> String {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?} gave {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new("fixtures/formats/1").join(name)
}
