//! One project's thread: feeds the editor's events to `activity`, reports what comes out, and renews the hints.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::activity::{Activity, EditorEvent};
use super::editor::Editor;
use super::project::Project;
use crate::frontend::folder::Folder;
use crate::ipc::client::Client;
use crate::protocol::{NextRequest, ReportKind};

const HINTS: usize = 8;
/// A daemon that does not answer must not keep the server from ending.
const PATIENCE: Duration = Duration::from_secs(20);

/// Dropping it ends the episode, and waits until that is recorded.
pub struct Learner(Option<(Sender<TimedEvent>, JoinHandle<()>)>);

/// An event carries its time, since the thread may be waiting for the daemon when it comes.
type TimedEvent = (EditorEvent, Instant);

impl Learner {
    pub fn start(project: Project, editor: Arc<Editor>) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("learner".into())
            .spawn(move || LearnerThread::new(project, editor).run(&receiver))
            .context("cannot start a thread")?;
        Ok(Self(Some((sender, thread))))
    }

    /// Never blocks.
    pub fn notice(&self, event: EditorEvent) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send((event, Instant::now()));
        }
    }
}

impl Drop for Learner {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

struct LearnerThread {
    activity: Activity,
    daemon: Folder,
    project: Project,
    editor: Arc<Editor>,
    hints_are_stale: bool,
}

impl LearnerThread {
    fn new(project: Project, editor: Arc<Editor>) -> Self {
        let pause = Duration::from_secs(editor.options.pause_seconds);
        let activity = Activity::new(project.location.root.clone(), pause, Instant::now());
        let daemon = Folder::of(Client::new(&project.location).with_deadline(PATIENCE));
        Self { activity, daemon, project, editor, hints_are_stale: false }
    }

    fn run(mut self, events: &Receiver<TimedEvent>) {
        loop {
            // Hints wait only for the events that are queued already.
            let deadline = if self.hints_are_stale { Some(Instant::now()) } else { self.activity.deadline() };
            let wait = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            match events.recv_timeout(wait) {
                Ok((event, time)) => {
                    self.record_due(time);
                    self.hints_are_stale |= matches!(event, EditorEvent::Focused(_));
                    self.activity.notice(event, time);
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.record_due(Instant::now());
                    self.renew_hints();
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let kinds = self.activity.finish(Instant::now());
        self.record(kinds);
    }

    fn record_due(&mut self, now: Instant) {
        let kinds = self.activity.due(now);
        self.record(kinds);
    }

    fn record(&mut self, kinds: Vec<ReportKind>) {
        if kinds.is_empty() {
            return;
        }
        self.hints_are_stale |= kinds != [ReportKind::End];
        let reports = kinds.into_iter().map(|kind| self.editor.report(kind)).collect();
        if let Err(error) = self.daemon.record(reports) {
            self.editor.log(&error.context("cannot record what was done"));
        }
    }

    fn renew_hints(&mut self) {
        if !std::mem::take(&mut self.hints_are_stale) {
            return;
        }
        self.editor.refresh_lenses();
        if self.editor.options.hints {
            let paths = self.activity.current_file().cloned().into_iter().collect();
            match self.daemon.next(NextRequest {
                paths,
                limit: HINTS,
                asker: self.editor.asker(),
                ..NextRequest::default()
            }) {
                Ok(answer) => self.editor.push_hints(self.project.present(&answer)),
                Err(error) => self.editor.log(&error),
            }
        }
    }
}
