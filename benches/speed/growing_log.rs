//! The rows for a large log that is not ignored, and grows by ten lines a second.

use std::fs::{self, File};
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::checkout::median;
use crate::rows::{Bench, QUERIES, searches};

const NAME: &str = "growing.log";
const BYTES: usize = 25_000_000;
const BETWEEN_LINES: Duration = Duration::from_millis(100);
/// Enough for the daemon to look at the log once by itself.
const IDLE_LINES: usize = 120;
/// The unit of a process's times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

impl Bench<'_> {
    pub fn growing_log(&mut self) -> Result<()> {
        let (checkout, path) = (self.checkout, self.checkout.root.join(NAME));
        let mut lines = (0..).map(|number| format!("{number:09} INFO GET /items/{} 200\n", number % 977));
        let mut text = String::new();
        while text.len() < BYTES {
            text.extend(lines.next());
        }
        fs::write(&path, text)?;
        checkout.brainbox(&["index"], "")?;
        let (mut log, mut last) = (File::options().append(true).open(&path)?, String::new());
        let mut grow = || {
            thread::sleep(BETWEEN_LINES);
            last = lines.next().unwrap_or_default();
            log.write_all(last.as_bytes())
        };

        let mut times = Vec::new();
        for _ in 0..QUERIES {
            grow()?;
            times.extend(searches(checkout, vec![self.questions.new_phrase()?.0]).ok().map(Ok));
        }
        ensure!(times.len() > QUERIES / 2, "only {} of {QUERIES} queries were searched for", times.len());
        self.table.time("`find`, a new prose query, while a 25 MB log grows", median(times)?);

        let pid = checkout.status()?["pid"].as_u64().context("there is no daemon")?;
        let (began, before) = (Instant::now(), cpu_time_of(pid));
        (0..IDLE_LINES).try_for_each(|_| grow())?;
        if let Some((before, after)) = before.zip(cpu_time_of(pid)) {
            let percent = 100.0 * (after - before).div_duration_f64(began.elapsed());
            self.table.text("The idle daemon, while that log grows", format!("{percent:.1} % of a core"));
        }

        let found = checkout.brainbox(&["grep", "-F", last.trim_end()], "")?.output;
        ensure!(found.starts_with(NAME.as_bytes()), "grep has missed the log's last line");
        fs::remove_file(path)?;
        checkout.brainbox(&["index"], "").map(drop)
    }
}

/// Of all its threads, where there is a `/proc`.
fn cpu_time_of(pid: u64) -> Option<Duration> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(TICK * user_and_system.map(|ticks| ticks.parse::<u32>().ok()).sum::<Option<u32>>()?)
}
