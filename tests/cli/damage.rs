//! A state file that is cut short, overwritten or has a bit flipped is noticed, and no answer suffers from it.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::json;

use crate::support::trial::{function, seeded, setting, word};
use crate::support::{Answer, Daemon, Sandbox, eventually, task};

const FILES: u64 = 12;
const LESSON: &str = "where the marsupials live";

#[derive(Clone, Copy, Debug)]
enum Damage {
    Truncated,
    Zeroed,
    Overwritten,
    Deleted,
    /// One bit of a byte that is not zero, since most of a small redb file is unused.
    Flipped,
}

impl Damage {
    /// Every kind, and then more flips.
    fn series() -> impl Iterator<Item = Self> {
        let flips = std::iter::repeat_n(Self::Flipped, setting("BRAINBOX_TEST_FLIPS", 4) as usize);
        [Self::Truncated, Self::Zeroed, Self::Overwritten, Self::Deleted].into_iter().chain(flips)
    }

    /// In place, so that a process that has the file open or mapped sees it. Returns what was done.
    fn strike(self, path: &Path, random: &mut Rng) -> String {
        let (mut bytes, file) = (fs::read(path).unwrap(), File::options().write(true).open(path).unwrap());
        let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        let at = used[random.usize(..used.len())];
        match self {
            Self::Truncated => bytes.truncate(at),
            Self::Zeroed => bytes.fill(0),
            Self::Overwritten => random.fill(&mut bytes),
            Self::Deleted => fs::remove_file(path).unwrap(),
            Self::Flipped => bytes[at] ^= 1 << random.u8(..8),
        }
        file.write_all_at(&bytes, 0).and_then(|()| file.set_len(bytes.len() as u64)).unwrap();
        format!("{} {self:?} at {at}", path.display())
    }
}

/// A repository with a history, a lesson and a saved state, and the answers that it gives.
struct Subject {
    repo: Sandbox,
    answers: Vec<Answer>,
}

impl Subject {
    fn new() -> Self {
        let repo = Sandbox::new();
        for file in 0..FILES {
            repo.write(format!("file{file}.py"), function(&word(file)) + &function("everywhere"));
            if file % 4 == 3 {
                repo.commit(&format!("Add wombat number {file}"));
            }
        }
        repo.record(&task("s", LESSON, &["file5.py"]));
        repo.run(&["index"]).exits(0);
        repo.stop();
        let mut subject = Self { repo, answers: Vec::new() };
        subject.answers = subject.ask();
        assert_eq!((subject.answers[0].first(), &subject.answers[0]["tier"]), ("file5.py", &json!("wormhole")));
        subject
    }

    /// From the memory, the history and the index. An answer may be incomplete for a while, if it says so.
    fn ask(&self) -> Vec<Answer> {
        let mut answers = Vec::new();
        for query in [LESSON, "wombat", &word(7)] {
            eventually("an answer was complete", || {
                let answer = self.repo.find_with(query, &["--no-learn"]);
                let is_complete = answer["complete"] == true;
                if is_complete {
                    answers.push(answer);
                }
                is_complete
            });
        }
        answers
    }

    #[track_caller]
    fn assert_unharmed(&self, after: &str) {
        let grepped = self.repo.run(&["grep", "--no-learn", "everywhere"]);
        assert_eq!(grepped.lines().len() as u64, FILES, "{after}: {grepped:?}");
        assert_eq!(self.ask(), self.answers, "{after}");
    }

    fn state_file(&self, suffix: &str) -> Option<PathBuf> {
        let folders = [".git/brainbox", ".git/brainbox/index"].map(|folder| fs::read_dir(self.repo.path(folder)));
        let mut files = folders.into_iter().flatten().flatten().map(|entry| entry.unwrap().path());
        files.find(|path| path.to_str().unwrap().ends_with(suffix))
    }
}

/// Damages a cache again and again, under a running daemon and between two.
fn assert_is_rebuilt(suffix: &str) {
    let (subject, mut random) = (Subject::new(), seeded());
    let repo = &subject.repo;
    repo.stop();
    let file = subject.state_file(suffix).unwrap();
    let whole = fs::read(&file).unwrap();
    for (damage, is_running) in Damage::series().flat_map(|damage| [(damage, true), (damage, false)]) {
        fs::write(&file, &whole).unwrap();
        let daemon = is_running.then(|| Daemon::serving(repo));
        let what = format!("{}, running: {is_running}", damage.strike(&file, &mut random));
        let damaged = fs::read(&file).ok();
        subject.assert_unharmed(&what);
        assert!(daemon.is_none_or(|daemon| daemon.is_alive()), "{what}: the daemon died");
        repo.stop();
        subject.assert_unharmed(&what);
        repo.stop();
        // A bit that redb does not use may stay as it is.
        let may_stay = suffix.ends_with("redb") && matches!(damage, Damage::Flipped);
        assert!(may_stay || fs::read(&file).ok().is_some_and(|now| Some(now) != damaged), "{what}: not rebuilt");
    }
}

#[test]
fn a_damaged_segment_is_rebuilt() {
    assert_is_rebuilt(".segment");
}

#[test]
fn a_damaged_manifest_is_rebuilt() {
    assert_is_rebuilt(".tree");
}

#[test]
fn a_damaged_history_is_rebuilt() {
    assert_is_rebuilt("history.bin");
}

#[test]
fn a_damaged_network_is_rebuilt() {
    assert_is_rebuilt("network.redb");
}

#[test]
fn whichever_command_meets_a_damaged_segment_has_it_repaired() {
    let subject = Subject::new();
    for command in [&["grep", "--no-learn", "everywhere"][..], &["map"], &["inspect", "file5.py"]] {
        // A small segment reaches the disk when the index is saved.
        subject.repo.stop();
        Daemon::serving(&subject.repo);
        let (sound, file) = (subject.repo.run(command).exits(0), subject.state_file(".segment").unwrap());
        Damage::Zeroed.strike(&file, &mut seeded());
        assert_eq!(subject.repo.run(command).exits(0).lines().len(), sound.lines().len(), "{command:?}");
        let is_zeroed = || fs::read(&file).is_ok_and(|bytes| bytes.iter().all(|&byte| byte == 0));
        eventually(&format!("{command:?} had it repaired"), || !is_zeroed());
    }
}

#[test]
fn whichever_command_meets_a_damaged_cold_lesson_has_it_repaired() {
    let lesson = regex::bytes::Regex::new(LESSON).unwrap();
    for command in [&["find", "--no-learn", LESSON][..], &["grep", "--no-learn", LESSON], &["inspect", LESSON]] {
        let subject = Subject::new();
        let (repo, file) = (&subject.repo, subject.state_file("network.redb").unwrap());
        repo.write(".git/brainbox/config.toml", "hot_megabytes = 0");
        repo.stop();
        // The session moves on, so that only the cold part has the lesson's words, and a start does not read them.
        repo.record(&task("s", "a later lesson", &["file6.py"]));
        repo.run(&["sleep"]).exits(0);
        repo.stop();
        repo.write(&file, lesson.replace_all(&fs::read(&file).unwrap(), LESSON.to_uppercase().as_bytes()));
        let output = repo.run(command);
        assert!(command[0] != "inspect" || output.stdout.contains("file5.py"), "{output:?}");
        let is_repaired = || fs::read(&file).is_ok_and(|bytes| lesson.is_match(&bytes));
        eventually(&format!("{command:?} had it repaired"), is_repaired);
    }
}

#[test]
fn a_flipped_bit_in_the_store_loses_nothing_unless_that_is_said() {
    let (subject, mut random) = (Subject::new(), seeded());
    let (repo, events) = (&subject.repo, subject.repo.events());
    repo.stop();
    let file = subject.state_file("memory.redb").unwrap();
    let whole = fs::read(&file).unwrap();
    for damage in Damage::series().filter(|damage| matches!(damage, Damage::Flipped)) {
        fs::write(&file, &whole).unwrap();
        let what = damage.strike(&file, &mut random);
        let is_whole = repo.events() == events;
        repo.record(&task("t", "a later lesson", &["file6.py"]));
        assert!(is_whole || repo.status()["warnings"].to_string().contains("set aside"), "{what}");
        repo.stop();
        assert_eq!(repo.story("t").len(), 3, "{what}");
        repo.stop();
    }
}

#[test]
fn what_is_acknowledged_after_the_store_was_damaged_under_the_daemon_is_kept() {
    let (subject, mut random) = (Subject::new(), seeded());
    let (repo, file) = (&subject.repo, subject.state_file("memory.redb").unwrap());
    for (round, damage) in Damage::series().enumerate() {
        repo.record(&task("before", "an early lesson", &["file1.py"]));
        let (what, session) = (damage.strike(&file, &mut random), format!("after{round}"));
        repo.record(&task(&session, "a later lesson", &["file6.py"]));
        Daemon::serving(repo).kill();
        assert_eq!(repo.story(&session).len(), 3, "{what}");
    }
}
