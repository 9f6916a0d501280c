//! A repository in which every question has one right answer, even while it changes.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use fastrand::Rng;

use crate::support::Sandbox;
use crate::support::trial::{function, word};

const STEADY_FILES: u64 = 150;
/// Each branch defines these functions in a folder of its own.
const MOVING_FILES: u64 = 50;
const BRANCHES: [&str; 2] = ["main", "other"];

pub struct Project {
    pub repo: Sandbox,
    /// Counts the beginnings and the ends of switches, so it is odd during one.
    epoch: AtomicU64,
}

/// The name of a function, and the one file that has it.
pub struct Question {
    pub name: String,
    pub path: String,
    /// The answer holds only while this is the epoch.
    epoch: Option<u64>,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { repo: Sandbox::with_files("--- .gitignore\n*.draft"), epoch: AtomicU64::new(0) };
        let repo = &project.repo;
        (0..STEADY_FILES).map(steady).for_each(|question| project.write(&question));
        repo.commit("Start");
        for branch in [1, 0] {
            repo.git(&["switch", "-qC", BRANCHES[branch], "main"]);
            (0..MOVING_FILES).for_each(|number| project.write(&moving(number, 2 * branch as u64)));
            repo.commit("Fill the branch");
        }
        // Each new question rightly takes memory until the log reaches its horizon, which has to happen early on.
        repo.write(repo.state_dir().join("config.toml"), "max_events = 3000\n");
        project
    }

    pub fn switch_branch(&self) {
        let switches = self.epoch.fetch_add(1, SeqCst) / 2 + 1;
        self.repo.git(&["switch", "-q", BRANCHES[switches as usize % 2]]);
        self.epoch.fetch_add(1, SeqCst);
    }

    /// The reads that the log has now, as its lines.
    pub fn logged_reads(&self) -> Vec<String> {
        let export = self.repo.run(&["export"]).exits(0).stdout;
        export.lines().filter(|line| line.contains(r#""kind":"read""#)).map(String::from).collect()
    }

    pub fn steady_question(&self, random: &mut Rng) -> Question {
        steady(random.u64(..STEADY_FILES))
    }

    pub fn branch_question(&self, random: &mut Rng) -> Question {
        moving(random.u64(..MOVING_FILES), self.epoch.load(SeqCst))
    }

    /// Saves a function that no file has ever had in the client's own file, in place or by a rename.
    pub fn edit(&self, client: u64, turn: u64) -> Question {
        let name = name(1_000_000 * (client + 1) + turn);
        let question = Question { name, path: format!("work/client{client}.py"), epoch: None };
        if turn.is_multiple_of(2) {
            self.write(&question);
        } else {
            let draft = self.repo.path(&question.path).with_extension("draft");
            self.repo.write(&draft, function(&question.name));
            std::fs::rename(draft, self.repo.path(&question.path)).unwrap();
        }
        question
    }

    /// False if a switch was under way at any time since the question was made.
    pub fn is_settled(&self, question: &Question) -> bool {
        question.epoch.is_none_or(|epoch| epoch.is_multiple_of(2) && epoch == self.epoch.load(SeqCst))
    }

    fn write(&self, question: &Question) {
        self.repo.write(&question.path, function(&question.name));
    }
}

fn steady(number: u64) -> Question {
    Question { name: name(number), path: format!("src/part{}/file{number}.py", number % 10), epoch: None }
}

fn moving(number: u64, epoch: u64) -> Question {
    let path = format!("{}/file{number}.py", BRANCHES[epoch as usize / 2 % 2]);
    Question { name: name(1000 + number), path, epoch: Some(epoch) }
}

/// Of two words, since a hook takes one alone for prose and gives no hint.
fn name(number: u64) -> String {
    format!("{}_{}", word(number), word(50_000_000 + number))
}
