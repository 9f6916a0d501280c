//! Decides which of an editor's events show that a person used a file.
//!
//! Events gather until the editor has been quiet for a moment, and are then judged together: only so can one open be
//! told from a restored session, or one edit from a formatter's sweep. The time is an argument throughout.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tower_lsp_server::ls_types::TextDocumentContentChangeEvent;

use super::document::{Document, Trigger};
use crate::base::rel_path::RelPath;
use crate::protocol::{Lines, ReportKind};

/// The quiet after which events are judged, and so also how long a file must hold the focus to count as read.
const QUIET: Duration = Duration::from_secs(1);
/// Events are judged after this long even if the editor is never quiet, or they would gather without end.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// More files than this, edited with no quiet between them, are a tool's work.
const MAX_EDITED_AT_ONCE: usize = 4;
/// For how long after a search the file that the user turns to counts as the choice.
const CHOICE_WINDOW: Duration = Duration::from_secs(30);
/// Typing on within this many lines of the last reported edit is reported again only after `REPEAT_AFTER`.
const NEARBY_LINES: u32 = 10;
const REPEAT_AFTER: Duration = Duration::from_secs(60);

/// Something that happened in the editor.
pub enum EditorEvent {
    Opened(RelPath, String),
    Changed(RelPath, Vec<TextDocumentContentChangeEvent>),
    Saved(RelPath),
    Closed(RelPath),
    Focused(RelPath),
    /// Results were shown by a client that may never say which one was chosen.
    Listed {
        query: String,
        places: Vec<(RelPath, Option<Lines>)>,
    },
    /// What needs no judging: a choice or a rename.
    Did(ReportKind),
}

pub struct Activity {
    root: PathBuf,
    /// The quiet that ends an episode.
    pause: Duration,
    documents: HashMap<RelPath, Document>,
    pending: Vec<PendingEvent>,
    first_pending: Instant,
    last_event: Instant,
    in_episode: bool,
    /// Only some editors report it.
    focus: Option<RelPath>,
    last_used: Option<RelPath>,
    last_edit: Option<(RelPath, Lines, Instant)>,
    listing: Option<ShownResults>,
}

/// An event that waits to be judged.
enum PendingEvent {
    Report(ReportKind),
    Typing(RelPath),
    Listed(ShownResults),
}

struct ShownResults {
    query: String,
    places: Vec<(RelPath, Option<Lines>)>,
    time: Instant,
}

impl Activity {
    pub fn new(root: PathBuf, pause: Duration, now: Instant) -> Self {
        Self {
            root,
            pause,
            documents: HashMap::new(),
            pending: Vec::new(),
            first_pending: now,
            last_event: now,
            in_episode: false,
            focus: None,
            last_used: None,
            last_edit: None,
            listing: None,
        }
    }

    pub fn notice(&mut self, event: EditorEvent, now: Instant) {
        self.last_event = now;
        if self.pending.is_empty() {
            self.first_pending = now;
        }
        match event {
            EditorEvent::Opened(path, text) => {
                self.documents.insert(path.clone(), Document::new(text));
                self.pending.push(PendingEvent::Report(ReportKind::Open { path }));
            }
            EditorEvent::Changed(path, changes) => {
                let Some(document) = self.documents.get_mut(&path) else { return };
                document.change(changes, &path.to_path(&self.root));
                if !matches!(self.pending.last(), Some(PendingEvent::Typing(last)) if *last == path) {
                    self.pending.push(PendingEvent::Typing(path));
                }
            }
            EditorEvent::Saved(path) => {
                let edit = self.take_edit(path, Trigger::Save);
                self.pending.extend(edit.map(PendingEvent::Report));
            }
            EditorEvent::Closed(path) => drop(self.documents.remove(&path)),
            EditorEvent::Focused(path) if self.focus.as_ref() == Some(&path) => {}
            EditorEvent::Focused(path) => {
                self.pending.retain(|event| !matches!(event, PendingEvent::Report(ReportKind::Read { .. })));
                self.focus = Some(path.clone());
                self.pending.push(PendingEvent::Report(ReportKind::Read { path, lines: None }));
            }
            EditorEvent::Listed { query, places } => {
                self.pending.push(PendingEvent::Listed(ShownResults { query, places, time: now }))
            }
            EditorEvent::Did(kind) => {
                if matches!(kind, ReportKind::Choice { .. }) {
                    // The client has said what was chosen, so there is nothing left to infer.
                    self.pending.retain(|event| !matches!(event, PendingEvent::Listed(_)));
                    self.listing = None;
                }
                self.pending.push(PendingEvent::Report(kind));
            }
        }
    }

    /// The file that the person is in, as far as is known.
    pub fn current_file(&self) -> Option<&RelPath> {
        self.focus.as_ref().or(self.last_used.as_ref())
    }

    /// When `due` next has something to do, if no event comes first.
    pub fn deadline(&self) -> Option<Instant> {
        match self.pending.last() {
            None if self.in_episode => self.last_event.checked_add(self.pause),
            None => None,
            // The very next search, or feedback, should find the choice in memory.
            Some(PendingEvent::Report(ReportKind::Choice { .. })) => Some(self.last_event),
            Some(_) => Some((self.last_event + QUIET).min(self.first_pending + LONGEST_WAIT)),
        }
    }

    /// What is ready to be reported.
    pub fn due(&mut self, now: Instant) -> Vec<ReportKind> {
        match self.deadline() {
            Some(deadline) if deadline <= now && self.pending.is_empty() => self.finish(now),
            Some(deadline) if deadline <= now => self.judge(now),
            _ => Vec::new(),
        }
    }

    /// All that is left to report, and the end of the episode.
    pub fn finish(&mut self, now: Instant) -> Vec<ReportKind> {
        let mut kinds = self.judge(now);
        self.last_edit = None;
        if self.in_episode {
            self.in_episode = false;
            kinds.push(ReportKind::End);
        }
        kinds
    }

    fn judge(&mut self, now: Instant) -> Vec<ReportKind> {
        let pending = std::mem::take(&mut self.pending).into_iter().filter_map(|event| match event {
            PendingEvent::Typing(path) => self.take_edit(path, Trigger::Pause).map(PendingEvent::Report),
            other => Some(other),
        });
        let pending: Vec<PendingEvent> = pending.collect();
        let opens_count =
            self.focus.is_none() && count_files(&pending, |kind| matches!(kind, ReportKind::Open { .. })) == 1;
        let edits_count = count_files(&pending, |kind| matches!(kind, ReportKind::Edit { .. })) <= MAX_EDITED_AT_ONCE;

        let mut kinds = Vec::new();
        for event in pending {
            match event {
                PendingEvent::Listed(listing) => self.listing = Some(listing),
                PendingEvent::Report(ReportKind::Open { .. }) if !opens_count => {}
                PendingEvent::Report(ReportKind::Edit { .. }) if !edits_count => {}
                PendingEvent::Report(kind) => {
                    kinds.extend(self.infer_choice(&kind, now));
                    if !self.repeats_last_edit(&kind, now) && kinds.last() != Some(&kind) {
                        kinds.push(kind);
                    }
                }
                PendingEvent::Typing(_) => {}
            }
        }
        self.in_episode |= !kinds.is_empty();
        kinds
    }

    fn take_edit(&mut self, path: RelPath, trigger: Trigger) -> Option<ReportKind> {
        let lines = self.documents.get_mut(&path)?.take_change(trigger)?;
        Some(ReportKind::Edit { path, lines: Some(lines) })
    }

    /// A listed file is the choice if it is the first that the person uses afterwards, and not the one they were in.
    fn infer_choice(&mut self, kind: &ReportKind, now: Instant) -> Option<ReportKind> {
        let path = used_file(kind)?;
        let moved = self.last_used.replace(path.clone()).as_ref() != Some(path);
        let ShownResults { query, places, time } = self.listing.take()?;
        let (path, lines) = places.into_iter().find(|(listed, _)| listed == path)?;
        if moved && now - time <= CHOICE_WINDOW { Some(ReportKind::Choice { query, path, lines }) } else { None }
    }

    fn repeats_last_edit(&mut self, kind: &ReportKind, now: Instant) -> bool {
        let ReportKind::Edit { path, lines: Some(lines) } = kind else { return false };
        let repeats = self.last_edit.as_ref().is_some_and(|(last_path, last, time)| {
            let nearby = lines.first + NEARBY_LINES >= last.first && lines.last <= last.last + NEARBY_LINES;
            last_path == path && nearby && now - *time < REPEAT_AFTER
        });
        if !repeats {
            self.last_edit = Some((path.clone(), *lines, now));
        }
        repeats
    }
}

fn used_file(kind: &ReportKind) -> Option<&RelPath> {
    match kind {
        ReportKind::Open { path } | ReportKind::Read { path, .. } | ReportKind::Edit { path, .. } => Some(path),
        _ => None,
    }
}

fn count_files(pending: &[PendingEvent], is_counted: impl Fn(&ReportKind) -> bool) -> usize {
    let files = pending.iter().filter_map(|event| match event {
        PendingEvent::Report(kind) if is_counted(kind) => used_file(kind),
        _ => None,
    });
    files.collect::<HashSet<_>>().len()
}

#[cfg(test)]
mod tests {
    use super::super::document::tests::replace;
    use super::*;

    /// Plays steps such as `open a`, `type a 3` (a line), `list a b` and `wait 5` (seconds), and then a quiet moment.
    #[track_caller]
    fn check(script: &str, expected: &str) {
        let mut now = Instant::now();
        let mut activity = Activity::new("/nowhere".into(), Duration::from_secs(600), now);
        let mut kinds = Vec::new();
        for event in script.split(", ").chain(["wait 1"]) {
            let words: Vec<&str> = event.split(' ').collect();
            if let ["wait", seconds] = words[..] {
                for _ in 0..seconds.parse().unwrap() {
                    now += Duration::from_secs(1);
                    kinds.extend(activity.due(now));
                }
            } else {
                activity.notice(editor_event(&words), now);
            }
        }
        assert_eq!(kinds.iter().map(describe).collect::<Vec<_>>().join(", "), expected);
    }

    fn editor_event(words: &[&str]) -> EditorEvent {
        let path = RelPath::new(words[1]).unwrap();
        let place = |name: &&str| (RelPath::new(name).unwrap(), None);
        match words[0] {
            "open" => EditorEvent::Opened(path, "line\n".repeat(100)),
            "type" => {
                let at = (words[2].parse::<u32>().unwrap() - 1, 0);
                EditorEvent::Changed(path, replace(at, at, "x"))
            }
            "save" => EditorEvent::Saved(path),
            "close" => EditorEvent::Closed(path),
            "focus" => EditorEvent::Focused(path),
            "list" => {
                EditorEvent::Listed { query: words[1..].concat(), places: words[1..].iter().map(place).collect() }
            }
            "choose" => EditorEvent::Did(ReportKind::Choice { query: "told".into(), path, lines: None }),
            other => panic!("no step {other}"),
        }
    }

    fn describe(kind: &ReportKind) -> String {
        match kind {
            ReportKind::Open { path } => format!("open {path}"),
            ReportKind::Read { path, .. } => format!("read {path}"),
            ReportKind::Edit { path, lines: Some(lines) } => format!("edit {path} {}-{}", lines.first, lines.last),
            ReportKind::Choice { query, path, .. } => format!("choice {path} for {query}"),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn only_a_lone_open_counts() {
        check("open a, open a", "open a");
        check("open a, open b, open c", "");
        check("open a, open b, wait 1, open c", "open c");
    }

    #[test]
    fn a_file_is_read_once_it_holds_the_focus() {
        check("open a, focus a, focus b, focus c, wait 1, focus c, open d", "read c");
    }

    #[test]
    fn typing_on_in_one_place_is_one_edit() {
        check("open a, type a 3, type a 5, wait 2, type a 6, save a", "open a, edit a 3-5");
        check("open a, type a 3, wait 2, type a 50", "open a, edit a 3-3, edit a 50-50");
        check("open a, type a 3, wait 61, type a 3", "open a, edit a 3-3, edit a 3-3");
    }

    #[test]
    fn only_a_save_keeps_the_change_of_a_closed_file() {
        check("open a, open b, type a 1, save a, close a, type b 1, close b", "edit a 1-1");
        check("open a, save a, type unopened 1", "open a");
    }

    #[test]
    fn a_sweep_teaches_nothing() {
        check(&["a", "b", "c", "d", "e"].map(|name| format!("open {name}, type {name} 1, save {name}")).join(", "), "");
    }

    #[test]
    fn an_editor_that_is_never_quiet_gathers_only_so_many_events() {
        let began = Instant::now();
        let mut activity = Activity::new("/nowhere".into(), Duration::from_secs(600), began);
        for now in (0..1000).map(|step| began + step * QUIET / 2) {
            activity.due(now);
            activity.notice(editor_event(&["list", "a"]), now);
            assert!(activity.pending.len() <= 60);
        }
    }

    #[test]
    fn a_pause_ends_the_episode_once() {
        check("focus a, wait 599, focus b, wait 2000", "read a, read b, End");
    }

    #[test]
    fn the_listed_file_that_is_used_first_is_the_choice() {
        check("list a, list a b, wait 5, open b, wait 1, open a", "choice b for ab, open b, open a");
        check("list a, open other, wait 1, open a", "open other, open a");
        check("list a, wait 31, open a", "open a");
        check("list a b, open a, open b", "");
        check("focus a, open a, list a b, type a 1", "read a, edit a 1-1");
        check("list a, wait 1, choose a, focus a", "choice a for told, read a");
    }
}
