//! The rows of the table: what each one does, times and checks.

use std::collections::HashSet;
use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::checkout::{Checkout, median, run};
use crate::questions::Questions;
use crate::table::{Table, spelled};

/// How many different queries give a row's median, and how many runs where each takes about a scan.
pub const QUERIES: usize = 41;
const SLOW_RUNS: usize = 3;
/// An identifier is rare if the tree has it at most this often.
const RARE: usize = 50;
const CLIENTS: usize = 16;
const QUERIES_PER_CLIENT: usize = 15;
/// Long enough for the daemon to count as idle.
const REST: Duration = Duration::from_millis(2500);
/// Long enough for a load to be under way when the timing starts.
const HEAD_START: Duration = Duration::from_millis(200);

pub struct Bench<'a> {
    pub checkout: &'a Checkout,
    pub table: &'a mut Table,
    /// The time of `rg -n IDENTIFIER`.
    pub scan: Duration,
    pub questions: Questions,
    pub rare: Vec<String>,
    tree_bytes: u64,
    peak_heap: f64,
    sessions: usize,
}

impl<'a> Bench<'a> {
    pub fn new(checkout: &'a Checkout, table: &'a mut Table, column: &'static str) -> Result<Self> {
        let files = checkout.files()?;
        let questions = Questions::drawn_from(&checkout.root, &files)?;
        let candidates = &questions.identifiers[..questions.identifiers.len().min(4 * QUERIES)];
        let mut count = checkout.command("rg", &["-oNIF", "--file=-", "."]);
        let uses = String::from_utf8(run(&mut count, candidates.join("\n").as_bytes())?.output)?;
        let is_rare = |name: &&String| (1..=RARE).contains(&uses.lines().filter(|used| used == name).count());
        let rare: Vec<String> = candidates.iter().filter(is_rare).take(QUERIES).cloned().collect();
        let scan =
            median(rare.iter().take(9).map(|name| Ok(run(&mut checkout.command("rg", &["-n", name]), b"")?.time)))?;

        let tree_bytes = files.iter().map(|(_, size)| size).sum::<u64>() + checkout.filler.bytes;
        table.begin_column(column, scan);
        table.text("Files", format!("{}, {} MB", files.len() + checkout.filler.files, tree_bytes / 1_000_000));
        table.text("One scan: `rg -n IDENTIFIER`", spelled(scan));
        let nothing = (0..QUERIES).map(|_| Ok(run(&mut checkout.command("/bin/sh", &["-c", ""]), b"")?.time));
        table.time("A process that does nothing", median(nothing)?);
        Ok(Self { checkout, table, scan, questions, rare, tree_bytes, peak_heap: 0.0, sessions: 0 })
    }

    pub fn first_answer(&mut self) -> Result<()> {
        let times = (0..SLOW_RUNS).map(|_| {
            let (time, answer) = self.checkout.find(&self.questions.new_phrase()?.0)?;
            ensure!(answer["results"][0].is_object(), "the first answer is empty: {answer}");
            self.checkout.brainbox(&["stop"], "")?;
            fs::remove_dir_all(self.checkout.state_dir())?;
            Ok(time)
        });
        let time = median(times)?;
        self.table.time_in_scans("First answer with no index", time);
        Ok(())
    }

    pub fn first_index(&mut self) -> Result<()> {
        let time = self.watching_heap(|checkout| checkout.brainbox(&["index"], ""))?.time;
        self.table.time_in_scans("The first index", time);
        let segments = fs::read_dir(self.checkout.state_dir().join("index"))?;
        let bytes = segments.map(|entry| Ok(entry?.metadata()?.len())).sum::<Result<u64>>()?;
        let percent = 100.0 * bytes as f64 / self.tree_bytes as f64;
        let text = format!("{percent:.1} % ({} MB)", bytes / 1_000_000);
        self.table.text("The index on disk", text);
        run(&mut self.checkout.command("sync", &[]), b"").map(drop)
    }

    /// Adds past tasks to the memory.
    pub fn remember(&mut self, episodes: usize) -> Result<()> {
        let tasks: Vec<_> = (0..episodes).map(|_| self.questions.past_task()).collect();
        self.teach(&tasks)
    }

    pub fn queries(&mut self) -> Result<()> {
        self.wormholes()?;
        let prose = (0..QUERIES).map(|_| self.questions.new_phrase().map(|phrase| phrase.0)).collect::<Result<_>>()?;
        self.table.time("`find`, a new prose query", searches(self.checkout, prose)?);
        self.code()?;
        let reports = (0..QUERIES / 2).map(|_| self.questions.bug_report()).collect::<Result<_>>()?;
        let time = searches(self.checkout, reports)?;
        self.table.time("`find`, a 2,000-word bug report", time);
        self.rare_greps("`grep`, a rare literal", |name| name.to_owned())?;
        self.rare_greps("`grep`, a regex that holds one", |name| format!(r"\b{name}\w*\s*[^\w\s]"))?;
        let time = self.hooks()?;
        self.table.time("A tool hook", time);
        self.edits()
    }

    /// The quick rows again, as after a day's work: the index has replaced files, and small segments beside the first.
    pub fn queries_after_edits(&mut self, edits: usize) -> Result<()> {
        let files: Vec<_> = self.questions.paths.iter().take(edits).map(|path| self.checkout.root.join(path)).collect();
        let originals = files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
        for file in &files {
            writeln!(fs::File::options().append(true).open(file)?, "\n{}", self.questions.new_word())?;
            self.checkout.brainbox(&["index"], "")?;
        }
        self.queries()?;
        files.iter().zip(originals).try_for_each(|(file, original)| fs::write(file, original))?;
        self.checkout.brainbox(&["index"], "").map(drop)
    }

    pub fn scans(&mut self) -> Result<()> {
        let common = ("`grep`, a common word", ["return", "the", "static"]);
        let no_literal = ("`grep`, a regex with no literal", [r"[0-9]{4}[a-z]{4}", r"[A-Z]{12}\d", r"\s[a-z]{20}\s"]);
        for (row, patterns) in [common, no_literal] {
            let time = |program: &std::path::Path, args: &[&str]| {
                Ok(run(self.checkout.command(program, args).stdout(Stdio::null()), b"")?.time)
            };
            let (mut ours, mut theirs) = (Duration::ZERO, Duration::ZERO);
            for pattern in patterns {
                let pair = |_| (time(&self.checkout.binary, &["grep", pattern]), time("rg".as_ref(), &["-n", pattern]));
                let (our_times, their_times): (Vec<_>, Vec<_>) = (0..SLOW_RUNS).map(pair).unzip();
                (ours, theirs) = (ours + median(our_times)?, theirs + median(their_times)?);
            }
            self.table.time_beside(row, ours / 3, theirs / 3);
        }
        Ok(())
    }

    pub fn crowd(&mut self) -> Result<()> {
        let queries = (0..CLIENTS * QUERIES_PER_CLIENT).map(|_| Ok(self.questions.new_phrase()?.0));
        let queries = queries.collect::<Result<Vec<_>>>()?;
        let (time, waits) = self.watching_heap(|checkout| {
            let began = Instant::now();
            let waits = thread::scope(|scope| {
                let clients =
                    queries.chunks(QUERIES_PER_CLIENT).map(|own| scope.spawn(|| searches(checkout, own.into())));
                median(clients.collect::<Vec<_>>().into_iter().map(|client| client.join().expect("a client panicked")))
            });
            Ok((began.elapsed(), waits?))
        })?;
        self.table.time("16 clients at once: a client's wait", waits);
        self.table.time("16 clients at once: from answer to answer", time / queries.len() as u32);
        Ok(())
    }

    /// Whether a slow `find` holds up a hook. The second row is the control: it takes a core, and shares nothing else.
    pub fn contention(&mut self) -> Result<()> {
        let checkout = self.checkout;
        let phrases = (0..QUERIES).map(|_| Ok(self.questions.new_phrase()?.0)).collect::<Result<Vec<_>>>()?;
        let mut queries = phrases.iter().cycle();
        let time = self.hooks_during(|| {
            let query = queries.next().context("there is no query")?;
            let output = checkout.brainbox(&["find", "--json", "-n", "1000", "-"], query)?.output;
            let answer: Value = serde_json::from_slice(&output)?;
            let is_full = answer["results"][999].is_object();
            ensure!(is_full || answer["complete"] == true, "the answer to {query:?} is incomplete");
            Ok(())
        })?;
        self.table.time("A tool hook, while another client repeats `find -n 1000`", time);

        // This process has nothing in common with the daemon or the hook, so one of its threads will do.
        let time = self.hooks_during(|| Ok(()))?;
        self.table.time("A tool hook, while another process keeps a core busy", time);
        Ok(())
    }

    pub fn restart(&mut self) -> Result<()> {
        let times = (0..2 * SLOW_RUNS - 1).map(|_| {
            self.checkout.brainbox(&["stop"], "")?;
            complete_answer(self.checkout, &self.questions.new_phrase()?.0)
        });
        let time = median(times)?;
        self.table.time_in_scans("Restart to a complete answer", time);
        Ok(())
    }

    pub fn second_work_tree(&mut self) -> Result<()> {
        let (second, query) = (self.checkout.second_work_tree()?, self.questions.new_phrase()?.0);
        // Writing the copy out takes long enough for a system to drop some of it from the cache.
        run(&mut second.command("rg", &["-n", &self.rare[0]]), b"")?;
        let time = self.watching_heap(|_| complete_answer(&second, &query))?;
        self.table.time_in_scans("A second work tree, to a complete answer", time);
        drop(second);
        self.checkout.brainbox(&["index"], "").map(drop)
    }

    pub fn heap_at_rest(&mut self) -> Result<()> {
        let pid = self.checkout.status()?["pid"].as_u64().context("there is no daemon")?;
        thread::sleep(REST);
        if let Some(heap) = heap_of(pid) {
            self.table.text("The daemon's heap at rest", format!("{heap:.0} MB"));
        }
        Ok(())
    }

    pub fn heap_at_peak(&mut self) {
        if let heap @ 1.0.. = self.peak_heap {
            self.table.text("The daemon's heap at its peak", format!("{heap:.0} MB"));
        }
    }

    fn code(&mut self) -> Result<()> {
        let mut times = Vec::new();
        for _ in 0..QUERIES {
            let reply = self.checkout.brainbox(&["find", "--code", "-"], &self.questions.new_phrase()?.0)?;
            let is_source =
                |line: &str| line.split_once('\t').is_some_and(|(number, _)| number.trim().parse::<u32>().is_ok());
            if String::from_utf8(reply.output)?.lines().any(is_source) {
                times.push(Ok(reply.time));
            }
        }
        ensure!(times.len() > QUERIES / 2, "only {} of {QUERIES} replies had source", times.len());
        self.table.time("`find --code`, a new prose query", median(times)?);
        Ok(())
    }

    fn wormholes(&mut self) -> Result<()> {
        let lessons = (0..QUERIES).map(|_| self.questions.new_phrase()).collect::<Result<Vec<_>>>()?;
        self.teach(&lessons)?;
        let mut times = Vec::new();
        for (query, path) in &lessons {
            let (time, answer) = self.checkout.find_with(query, &["-n", "1"])?;
            if answer["tier"] == "wormhole" && answer["results"][0]["path"] == *path {
                times.push(Ok(time));
            }
        }
        ensure!(times.len() > QUERIES / 2, "only {} of {QUERIES} lessons made a wormhole", times.len());
        self.table.time("`find -n 1`, through a wormhole", median(times)?);
        Ok(())
    }

    fn rare_greps(&mut self, row: &'static str, pattern: fn(&str) -> String) -> Result<()> {
        let grep = |name: &String| self.checkout.brainbox(&["grep", &pattern(name)], "");
        let time = median(self.rare.iter().map(|name| Ok(grep(name)?.time)))?;
        // `rg` leaves out dot-files and tracked files that are ignored, so it may have fewer lines.
        let theirs = run(&mut self.checkout.command("rg", &["-n", &pattern(&self.rare[0])]), b"")?.output;
        let ours = grep(&self.rare[0])?.output;
        let ours: HashSet<&[u8]> = ours.split(|&byte| byte == b'\n').collect();
        ensure!(theirs.split(|&byte| byte == b'\n').all(|line| ours.contains(line)), "grep missed a line of rg's");
        self.table.time(row, time);
        Ok(())
    }

    /// The median time of a hook, for reads, searches and shell commands in turn, as Claude Code reports them.
    fn hooks(&mut self) -> Result<Duration> {
        let events = || self.checkout.status()?["events"].as_u64().context("the status has no count of events");
        let before = events()?;
        self.sessions += 1;
        let times = self.questions.paths.iter().zip(self.rare.iter().cycle()).take(QUERIES).enumerate();
        let times = times.map(|(n, (path, name))| {
            let (tool, input) = match n % 3 {
                0 => ("Read", json!({"file_path": path})),
                1 => ("Grep", json!({"pattern": name})),
                _ => ("Bash", json!({"command": format!("sed -n '1,40p' '{path}'")})),
            };
            let (session, cwd) = (format!("hook {}", self.sessions), &self.checkout.root);
            let event = json!({"session_id": session, "cwd": cwd, "hook_event_name": "PostToolUse",
                "tool_name": tool, "tool_input": input});
            Ok(self.checkout.brainbox(&["hook", "--client=claude-code"], &event.to_string())?.time)
        });
        let times: Vec<_> = times.collect();
        self.checkout.brainbox(&["record", "end", "--session", &format!("hook {}", self.sessions)], "")?;
        ensure!(events()? >= before + times.len() as u64, "some hooks recorded nothing");
        median(times)
    }

    /// The same, while another thread calls `load` again and again with no pause.
    fn hooks_during(&mut self, mut load: impl FnMut() -> Result<()> + Send) -> Result<Duration> {
        let is_over = AtomicBool::new(false);
        thread::scope(|scope| {
            let loading = scope.spawn(|| -> Result<()> {
                while !is_over.load(Relaxed) {
                    load()?;
                }
                Ok(())
            });
            thread::sleep(HEAD_START);
            let time = self.hooks();
            is_over.store(true, Relaxed);
            loading.join().expect("the load panicked")?;
            time
        })
    }

    fn edits(&mut self) -> Result<()> {
        let files = (0..QUERIES).map(|_| Ok(self.questions.new_phrase()?.1)).collect::<Result<Vec<_>>>()?;
        let times = files.iter().map(|path| {
            let (file, word) = (self.checkout.root.join(path), self.questions.new_word());
            let (original, began) = (fs::read(&file)?, Instant::now());
            writeln!(fs::File::options().append(true).open(&file)?, "\n{word}")?;
            let (_, answer) = self.checkout.find(&word)?;
            let time = began.elapsed();
            ensure!(answer["results"][0]["path"] == *path, "an edit of {path} was not seen: {answer}");
            fs::write(&file, original)?;
            self.checkout.brainbox(&["index"], "")?;
            Ok(time)
        });
        let time = median(times)?;
        self.table.time("An edit, then a `find` that must see it", time);
        Ok(())
    }

    /// Records one task for each query, in which its file was edited.
    fn teach(&mut self, tasks: &[(String, String)]) -> Result<()> {
        let mut lines = String::new();
        for (query, path) in tasks {
            self.sessions += 1;
            let events = [json!({"kind": "search", "text": query}), json!({"kind": "edit", "path": path})];
            for mut event in events.into_iter().chain([json!({"kind": "end"})]) {
                event["session"] = format!("task {}", self.sessions).into();
                lines += &format!("{event}\n");
            }
        }
        self.checkout.brainbox(&["record", "--stdin"], &lines).map(drop)
    }

    /// Samples the daemon's heap while `work` runs.
    fn watching_heap<T: Send>(&mut self, work: impl FnOnce(&Checkout) -> Result<T> + Send) -> Result<T> {
        let checkout = self.checkout;
        thread::scope(|scope| {
            let (working, mut pid) = (scope.spawn(|| work(checkout)), None);
            while !working.is_finished() {
                if pid.is_none() {
                    pid = checkout.status()?["pid"].as_u64();
                }
                self.peak_heap = self.peak_heap.max(pid.and_then(heap_of).unwrap_or(0.0));
                thread::sleep(Duration::from_millis(10));
            }
            working.join().expect("a row panicked")
        })
    }
}

/// The median of those queries that were searched for, which must be nearly all.
pub fn searches(checkout: &Checkout, queries: Vec<String>) -> Result<Duration> {
    let mut times = Vec::new();
    for query in &queries {
        let (time, answer) = checkout.find(query)?;
        ensure!(answer["complete"] == true, "an answer is incomplete: {answer}");
        if answer["tier"] != "wormhole" && answer["results"][0].is_object() {
            times.push(Ok(time));
        }
    }
    ensure!(times.len() > queries.len() / 2, "only {} of {} queries were searched for", times.len(), queries.len());
    median(times)
}

fn complete_answer(checkout: &Checkout, query: &str) -> Result<Duration> {
    let began = Instant::now();
    while checkout.find(query)?.1["complete"] != Value::Bool(true) {
        ensure!(began.elapsed() < Duration::from_secs(300), "no complete answer came");
    }
    Ok(began.elapsed())
}

/// `RssAnon` in megabytes, where there is a `/proc`.
pub fn heap_of(pid: u64) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes: f64 = status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}
