//! `find`, `next`, `grep` and `record` for one work tree: gets a view, asks recall, and tells the memory.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::base::rel_path::RelPath;
use crate::engine::tree::{View, WorkTree};
use crate::engine::{Access, cold_scan, intake, now};
use crate::index::Checkout;
use crate::index::gram_query::GramQuery;
use crate::memory::event::{EventKind, clean_name};
use crate::memory::{Memory, Network};
use crate::protocol::{Answer, Asker, FindRequest, GrepRequest, Hit, MAX_QUERY_BYTES, NextRequest, Report, ReportKind};
use crate::rank::model::Models;
use crate::rank::{self, Scope, Without};

/// How long a query waits for indexing before it answers with what there is.
pub const PATIENCE: Duration = Duration::from_secs(1);
/// `grep` can do without the index, at the cost of a scan, so it waits less.
const GREP_PATIENCE: Duration = Duration::from_millis(200);
const MAX_RESULTS: usize = 1000;
/// An edit of a result further down than this is no answer to the question.
const REMEMBERED_RESULTS: usize = 10;

impl WorkTree {
    pub fn find(&self, request: &FindRequest) -> Result<Answer> {
        ensure!(request.query.len() <= MAX_QUERY_BYTES, "the query is longer than {} KiB", MAX_QUERY_BYTES >> 10);
        let asker = cleaned(&request.asker);
        let request = &FindRequest { limit: request.limit.min(MAX_RESULTS), asker, ..request.clone() };
        let mut view = self.view(self.patience_left(PATIENCE), !request.no_memory)?;
        if !view.is_fresh && self.unread().is_none_or(|unread| unread.len() > view.index.len()) {
            let _one_at_a_time = self.scouting.lock();
            view = self.view(Duration::ZERO, !request.no_memory)?;
            if !view.is_fresh {
                // With nothing indexed, the unread files are all the files, which saves a walk.
                let files = match self.unread().filter(|unread| view.index.len() == 0 && !unread.is_empty()) {
                    Some(unread) => unread.to_vec(),
                    None => self.list_files()?,
                };
                view.index = cold_scan::index_for(&self.root, files, &request.query)?.into();
            }
        }
        let found = self.recall(&view, !request.no_memory, |scope| rank::find(scope, request))?;
        let mut answer = found.answer;
        answer.note = self.note(&view, !request.no_memory).or_else(|| limit_note(&answer));
        if let Some(cue) = found.cue.filter(|_| request.asker.learn && !request.typing) {
            let results = paths_of(&answer);
            self.observer.lock().forget_reports_of(&results);
            let is_repeatable = found.is_repeatable && answer.note.is_none() && !request.no_memory;
            let index = is_repeatable.then(|| rank::index_stamp(&view.index));
            let tier = answer.tier.map_or("", |tier| tier.name()).to_owned();
            self.log(&request.asker, EventKind::Answer { cue, results, confidence: answer.confidence, tier, index });
        }
        Ok(answer)
    }

    pub fn next(&self, request: &NextRequest) -> Result<Answer> {
        let request =
            &NextRequest { limit: request.limit.min(MAX_RESULTS), asker: cleaned(&request.asker), ..request.clone() };
        let view = self.view(PATIENCE, true)?;
        let mut answer = self.recall(&view, true, |scope| rank::next(scope, request));
        answer.note = self.note(&view, true);
        if request.asker.learn && request.asker.session.is_some() && !answer.hits.is_empty() {
            self.log(&request.asker, EventKind::Prediction { results: paths_of(&answer) });
        }
        Ok(answer)
    }

    pub fn grep_files(&self, request: &GrepRequest) -> Result<Vec<RelPath>> {
        let view = View { commit_index: self.glance().commit_index, ..self.view(GREP_PATIENCE, false)? };
        let mut paths: Vec<RelPath> = match &request.filter {
            _ if !view.is_fresh => self.list_files()?.into_iter().map(|(path, _)| path).collect(),
            Some(regex) => {
                view.index.filtered(&GramQuery::from_regex(regex)).map(|(_, file)| file.path.clone()).collect()
            }
            None => view.index.files().map(|(_, file)| file.path.clone()).collect(),
        };
        if !request.within.is_empty() {
            paths.retain(|path| request.within.iter().any(|folder| path.is_within(folder.as_str())));
        }
        let cue = rank::cue_of(&request.text[..request.text.floor_char_boundary(MAX_QUERY_BYTES)], &view.index);
        let session = clean_name(request.asker.session.as_deref());
        let paths =
            self.recall(&view, true, |scope| rank::favourites_first(scope, paths, cue.as_ref(), session.as_deref()));
        if let Some(cue) = cue.filter(|_| request.asker.learn) {
            self.log(&request.asker, EventKind::Grep(cue));
        }
        Ok(paths)
    }

    pub fn record(&self, reports: Vec<Report>, durable: bool) -> Result<()> {
        // Before the view, which would hand the same writes to the memory as the watcher's.
        self.claim_edits(&reports);
        // The index only weighs the words, so a client in a hurry does not wait for it.
        let view = if durable { self.view(PATIENCE, true)? } else { self.glance() };
        self.take_in(&view, reports)?;
        if durable { self.shared.memory()?.flush() } else { Ok(()) }
    }

    /// Tells the watcher that these reports account for their edits.
    pub fn claim_edits(&self, reports: &[Report]) {
        for report in reports {
            if let ReportKind::Edit { path, .. } = &report.kind {
                self.observer.lock().reported(path);
            }
        }
    }

    /// Learns from the reports. Returns the files that the last prompt among them points to.
    pub fn take_in(&self, view: &View, reports: Vec<Report>) -> Result<Vec<Hit>> {
        let (memory, mut hits) = (self.shared.memory()?, Vec::new());
        for report in reports {
            // One at a time, since a prompt is judged in the light of the events before it.
            let event = self.recall(view, true, |scope| intake::event_and_hits(scope, report, &mut hits));
            memory.record(event.into_iter().collect(), now())?;
        }
        Ok(hits)
    }

    /// Runs recall on a view. The memory is locked against changes meanwhile, so `ask` must not record.
    pub fn recall<T>(&self, view: &View, with_memory: bool, ask: impl FnOnce(&Scope) -> T) -> T {
        let (guard, empty) =
            (self.shared.memory.as_ref().ok().filter(|_| with_memory).map(|m| m.network()), Network::default());
        let answer = ask(&Scope {
            index: &view.index,
            source: &Checkout(&self.root),
            network: guard.as_deref().unwrap_or(&empty),
            commit_index: &view.commit_index,
            models: Models::shipped(),
            now: now(),
            without: Without::default(),
        });
        // Looked at under the same lock, since a repair may put a whole network in its place right afterwards.
        if guard.is_some_and(|network| network.is_damaged()) {
            view.met_damage.store(true, Relaxed);
            self.shared.memory.iter().for_each(Memory::wake_chores);
        }
        answer
    }

    /// Adds one of brainbox's own events to the log. An answer is worth more than its record, so this never fails.
    pub fn log(&self, asker: &Asker, action: EventKind) {
        if let (Ok(memory), Access::Owner) = (&self.shared.memory, self.shared.access)
            && let Err(error) = memory.record(vec![intake::event(asker, now(), action)], now())
        {
            log::warn!("{error:#}");
        }
    }

    /// Teaches the memory the writes that no client has claimed.
    pub fn release_writes(&self, all: bool) {
        // The lock is held throughout, so that a query cannot overtake a write that the thread is just releasing.
        let mut observer = self.observer.lock();
        for write in observer.release(all) {
            let place = rank::place_of(write.path, write.lines, &self.glance().index, &Checkout(&self.root));
            self.log(&Asker::default(), EventKind::Write(place));
        }
    }

    pub fn follow_moves(&self, moves: Vec<(RelPath, RelPath)>) {
        for (from, to) in moves {
            if self.shared.memory.as_ref().is_ok_and(|memory| memory.network().key(from.as_str()).is_some()) {
                self.log(&Asker::default(), EventKind::Rename { from, to });
            }
        }
    }

    /// What an answer from this view has to do without.
    pub fn note(&self, view: &View, with_memory: bool) -> Option<String> {
        let progress = self.progress();
        let lacks_index = self.shared.access == Access::ReadOnly && !self.shared.library.has_manifest(&self.root);
        let notes = [
            lacks_index.then(|| "there is no saved index, so the files were scanned".to_owned()),
            (!view.is_fresh && !lacks_index)
                .then(|| format!("still indexing ({} of {} files)", progress.done, progress.total)),
            self.shortfall(),
            (!view.has_history).then(|| "still reading the git history".to_owned()),
            self.shared.memory.as_ref().err().filter(|_| with_memory).cloned(),
            view.met_damage
                .load(Relaxed)
                .then(|| "a part of the memory could not be read, and has yet to be learned again".to_owned()),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        (!notes.is_empty()).then(|| notes.join("; "))
    }
}

fn cleaned(asker: &Asker) -> Asker {
    Asker { session: clean_name(asker.session.as_deref()), ..asker.clone() }
}

fn paths_of(answer: &Answer) -> Vec<RelPath> {
    answer.hits.iter().take(REMEMBERED_RESULTS).map(|hit| hit.path.clone()).collect()
}

fn limit_note(answer: &Answer) -> Option<String> {
    (answer.hits.len() == MAX_RESULTS && answer.more > 0)
        .then(|| format!("an answer has at most {MAX_RESULTS} results"))
}
