//! The daemon's log: `daemon.log` in the state folder, bounded in size and free of secrets.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use log::{Level, LevelFilter, Log, Metadata, Record};
use parking_lot::Mutex;

use crate::base::platform::files::guarded_options;
use crate::base::text::{printable, secrets};

/// A log of this size becomes `daemon.log.old`, in place of the one before.
const FILE_LIMIT: u64 = 512 << 10;
const LINE_LIMIT: usize = 2000;

pub fn path(state_dir: &Path) -> PathBuf {
    state_dir.join("daemon.log")
}

/// Sends this process's log lines and panics to the file, and with `echo` to stderr too.
pub fn install(state_dir: &Path, echo: bool) {
    if log::set_logger(Box::leak(Box::new(LogFile { path: Mutex::new(path(state_dir)), echo }))).is_ok() {
        log::set_max_level(LevelFilter::Info);
        std::panic::set_hook(Box::new(|panic| log::error!("{}", without_quotation(&panic.to_string()))));
    }
}

/// A panic's message may quote the start of a prompt, cut where no rule would know a secret any more.
fn without_quotation(message: &str) -> &str {
    message.split(['`', '"']).next().unwrap_or(message)
}

struct LogFile {
    /// The mutex keeps two threads from both setting a full log aside.
    path: Mutex<PathBuf>,
    echo: bool,
}

impl LogFile {
    /// Lines are rare, so the file is opened for each, and may be deleted at any time.
    fn append(&self, line: &str) -> io::Result<()> {
        let path = self.path.lock();
        if path.metadata().is_ok_and(|log| log.len() >= FILE_LIMIT) {
            fs::rename(&*path, path.with_extension("log.old"))?;
        }
        guarded_options().append(true).create(true).open(&*path)?.write_all(line.as_bytes())
    }
}

impl Log for LogFile {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn || metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = secrets::for_log(&record.args().to_string(), &self.path.lock());
        let message = printable(&message.as_bytes()[..message.floor_char_boundary(LINE_LIMIT)]);
        let line = format!("{:.3} {:5} {message}\n", jiff::Timestamp::now(), record.level());
        // A log that cannot be written must not stop the work that it describes.
        let _ = self.append(&line);
        if self.echo {
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_stays_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let log = LogFile { path: Mutex::new(path(folder.path())), echo: false };
        let line = "x".repeat(LINE_LIMIT);
        (0..1000).for_each(|_| log.append(&line).unwrap());
        let sizes = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
        assert!((FILE_LIMIT..2 * (FILE_LIMIT + LINE_LIMIT as u64)).contains(&sizes.sum()));
    }
}
