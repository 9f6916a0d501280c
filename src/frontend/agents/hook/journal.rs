//! A hook may not complain to its agent, so it leaves a note in the state folder for `doctor`.

use std::io::{self, Read, Write};
use std::path::Path;

use jiff::Timestamp;

use crate::base::platform::files::{guarded_options as options, make_private_folder};
use crate::base::text::{printable, secrets};

const FILE_NAME: &str = "hook-problems.log";
/// The journal starts afresh at this size.
const MAX_BYTES: u64 = 64 << 10;

pub struct Problem {
    pub time: Timestamp,
    pub message: String,
}

pub fn note(state_dir: &Path, message: &str) -> io::Result<()> {
    make_private_folder(state_dir)?;
    let mut file = options().create(true).append(true).open(state_dir.join(FILE_NAME))?;
    if file.metadata()?.len() > MAX_BYTES {
        // Windows lets no file that was opened to append be cut.
        options().write(true).open(state_dir.join(FILE_NAME))?.set_len(0)?;
    }
    let message = secrets::for_log(message, state_dir);
    // One write, so that the lines of hooks that run at once do not mix.
    file.write_all(format!("{:.0} {}\n", Timestamp::now(), printable(message.as_bytes())).as_bytes())
}

/// The problems noted, oldest first.
pub fn problems(state_dir: &Path) -> Vec<Problem> {
    let mut text = Vec::new();
    let _ = options().open(state_dir.join(FILE_NAME)).and_then(|file| file.take(2 * MAX_BYTES).read_to_end(&mut text));
    let problem = |line: &str| {
        let (time, message) = line.split_once(' ')?;
        Some(Problem { time: time.parse().ok()?, message: printable(message.as_bytes()) })
    };
    String::from_utf8_lossy(&text).lines().filter_map(problem).collect()
}
