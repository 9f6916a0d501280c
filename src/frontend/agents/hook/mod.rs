//! The hook that agents run on each event: one round trip to the daemon, which records it and may give a hint.
//! A hint that has been passed on takes a second, to say so.
//!
//! A hook that fails can block the user's prompt, and a slow one holds up every tool call. So a second thread
//! ends the process when time is up, and whatever goes wrong is only noted in the journal.

#[cfg(test)]
mod fuzz;
pub mod journal;
mod payload;
pub mod wording;

use std::cell::{Cell, LazyCell};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use parking_lot::ReentrantMutex;

use super::{Agent, whereabouts};
use crate::engine::config::{Config, Hints};
use crate::frontend::folder::{self, Folder, Receipts};
use crate::ipc::client::Client;
use crate::protocol::{HookRequest, MAX_MESSAGE_BYTES, Occasion, ReportKind, Source, Stage};
use crate::workspace::location::Location;
use payload::Payload;

/// Leaves the rest of 300 ms for the process to start, write its note and exit.
const TIME_LIMIT: Duration = Duration::from_millis(250);
/// The daemon is given up on this much sooner, so that the journal can tell a slow daemon from slow input.
const DAEMON_MARGIN: Duration = Duration::from_millis(15);
/// The least wait for the daemon to take a receipt, when time is up. Once that is sent, it counts with no reply.
const RECEIPT_GRACE: Duration = Duration::from_millis(10);
/// A command or patch that touches more is a sweep, which says little about any file.
const MAX_EVENTS: usize = 64;

/// Handles the event on stdin. `root` overrides the folder that the event names.
pub fn run(agent: Agent, hints: Option<Hints>, root: Option<&Path>) -> ! {
    let chosen = env::var("BRAINBOX_HOOK_TIMEOUT_MS").ok().and_then(|millis| millis.parse().ok());
    let time_limit = chosen.map_or(TIME_LIMIT, Duration::from_millis);
    let hook = Arc::new(Hook {
        agent,
        hints,
        began: Instant::now(),
        time_limit,
        root: root.map(Path::to_owned),
        location: OnceLock::new(),
        finishing: ReentrantMutex::default(),
    });
    let (on_panic, on_time) = (hook.clone(), hook.clone());
    panic::set_hook(Box::new(move |panic| {
        // The message may quote the event, and so a file's content.
        on_panic.finish(Err(anyhow!("panicked at {}", panic.location().map_or(String::new(), ToString::to_string))))
    }));
    let timer = thread::Builder::new().name("timer".into()).spawn(move || {
        thread::sleep(time_limit);
        on_time.finish(Err(anyhow!("gave up after {time_limit:?}")))
    });
    hook.finish(timer.map_err(Into::into).and_then(|_| hook.handle()))
}

/// Leaves `message` for `doctor`, unless brainbox is not wanted there.
pub fn note_problem(location: Option<Location>, message: &str) {
    if let Some(location) = location.filter(Location::is_enabled) {
        let _ = journal::note(&location.state_dir, message);
    }
}

struct Hook {
    agent: Agent,
    /// From the hook's own command line.
    hints: Option<Hints>,
    began: Instant,
    time_limit: Duration,
    root: Option<PathBuf>,
    /// The event's workspace, once it is known.
    location: OnceLock<Location>,
    /// Taken for good by the thread that ends the process.
    finishing: ReentrantMutex<Cell<bool>>,
}

/// What the agent is to be told, and the word of that for the daemon.
struct Delivery {
    reply: serde_json::Value,
    receipts: Receipts,
}

impl Hook {
    /// Gives the reply or notes the failure, and exits 0. Of two threads that come here, the second waits for ever.
    fn finish(&self, outcome: Result<Option<Delivery>>) -> ! {
        let finishing = self.finishing.lock();
        let has_panicked_here = finishing.replace(true);
        match outcome {
            Ok(Some(delivery)) => self.deliver(delivery),
            Err(error) if !has_panicked_here => {
                let location = self.location.get().cloned().or_else(|| Location::discover(self.root.as_deref()).ok());
                note_problem(location, &format!("{}: {error:#}", self.agent));
            }
            Ok(None) | Err(_) => {}
        }
        std::process::exit(0)
    }

    fn deliver(&self, Delivery { reply, receipts }: Delivery) {
        if writeln!(io::stdout(), "{reply}").is_ok() {
            receipts.send(self.time_left().max(RECEIPT_GRACE));
        }
    }

    fn time_left(&self) -> Duration {
        self.time_limit.saturating_sub(self.began.elapsed() + DAEMON_MARGIN)
    }

    fn handle(&self) -> Result<Option<Delivery>> {
        let mut bytes = Vec::new();
        io::stdin().lock().take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_MESSAGE_BYTES, "the event is larger than {} MiB", MAX_MESSAGE_BYTES >> 20);
        let payload = Payload::parse(self.agent, &bytes)?;

        let dir = payload.dir();
        let found = Location::discover(self.root.as_deref().or(dir.as_deref()));
        let Some(location) = found.ok().map(|found| self.widened(found)).filter(Location::is_enabled) else {
            return Ok(None);
        };
        let location = self.location.get_or_init(|| location);
        let Some(news) = payload.news(dir.as_deref().unwrap_or(&location.cwd)) else { return Ok(None) };
        let events = if news.events.len() <= MAX_EVENTS { news.events } else { Vec::new() };
        let level = LazyCell::new(|| self.level(location));
        let kinds: Vec<ReportKind> = events.into_iter().filter_map(|event| event.into_report_kind(location)).collect();
        let request = HookRequest {
            session: payload.session()?,
            agent: payload.agent.name().into(),
            fingerprint: xxhash_rust::xxh3::xxh3_64(&bytes),
            is_unique: payload.is_unique(),
            occasion: news.occasion.and_then(|occasion| allowed(*level, occasion, &kinds)),
            kinds,
            call: news.call.map(|(stage, call)| (stage, call.with_given(payload.call_id()))),
            patience: self.time_left(),
            source: Source::Inside,
        };
        // The start of a session starts the daemon, hints or not, so that it is ready for the first prompt.
        if request.kinds.is_empty() && request.call.is_none() && news.occasion != Some(Occasion::Start) {
            return Ok(None);
        }
        if matches!(request.call, Some((Stage::Before, _))) {
            let _ = whereabouts::note(payload.agent, &location.root);
        }
        let (hints, receipts) = Folder::of(Client::new(location).with_deadline(request.patience)).hook(request)?;
        if hints.is_empty() {
            return Ok(None);
        }
        let texts: Vec<String> = hints.iter().map(|hint| wording::hint(hint, *level, location)).collect();
        Ok(Some(Delivery { reply: payload.reply(&texts.join("\n\n")), receipts }))
    }

    /// An agent's shell may have gone into one of the clones in its project, while its task spans them all.
    fn widened(&self, found: Location) -> Location {
        match env::var_os("CLAUDE_PROJECT_DIR") {
            Some(project) if self.root.is_none() => folder::around(found, Path::new(&project)),
            _ => found,
        }
    }

    fn level(&self, location: &Location) -> Hints {
        let chosen = env::var("BRAINBOX_HINTS").ok().map(|level| Hints::from_str(&level, true).unwrap_or(Hints::Off));
        chosen.or(self.hints).unwrap_or_else(|| Config::load(&location.state_dir).hints)
    }
}

/// As much of the occasion as the level of hints allows.
fn allowed(level: Hints, occasion: Occasion, kinds: &[ReportKind]) -> Option<Occasion> {
    let is_edit = kinds.iter().any(|kind| matches!(kind, ReportKind::Edit { .. } | ReportKind::Rename { .. }));
    match (level, occasion) {
        (Hints::Off, _) => None,
        (Hints::Prompt | Hints::Code, Occasion::Use) if is_edit => Some(Occasion::Edit),
        (Hints::Prompt | Hints::Code, Occasion::Use) => None,
        _ => Some(occasion),
    }
}
