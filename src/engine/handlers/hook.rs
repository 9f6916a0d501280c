//! Records a hook's event, and decides whether brainbox has something to say that is sure enough and new.
//!
//! A hint is paid for on every later turn of the conversation, and a wrong one misleads. `benches/hints.py` gives the
//! thresholds.

use std::time::Instant;

use anyhow::Result;

use super::queries::PATIENCE;
use crate::base::rel_path::RelPath;
use crate::engine::tree::{View, WorkTree};
use crate::memory::event::{EventKind, clean_name};
use crate::protocol::{Asker, Hint, Hit, HookRequest, Map, NextRequest, Occasion, Report, ReportKind};
use crate::rank::{self, Scope};

/// What the confidences of a prompt's files must add up to. Talk that is not about the code seldom gets this far.
const SURE_OF_PROMPT: f32 = 0.75;
const FILES_PER_PROMPT: usize = 3;
/// A file that is less likely than this is not worth its tokens.
const WORTH_NAMING: f32 = 0.03;
const SURE_OF_PARTNER: f32 = 0.5;
const SURE_OF_FIX: f32 = 0.4;
const PARTNERS_PER_TASK: usize = 3;

impl WorkTree {
    pub fn hook(&self, request: HookRequest) -> Result<Vec<Hint>> {
        let began = Instant::now();
        let Some(kinds) = self.shared.presence.lock().admit(&request) else { return Ok(Vec::new()) };
        let HookRequest { session, agent, occasion, patience, .. } = request;
        let asker = Asker { session: clean_name(Some(&session)), agent: Some(agent), learn: false };
        let is_prompt = kinds.iter().any(|kind| matches!(kind, ReportKind::Prompt { .. }));
        let is_use = kinds.iter().any(|kind| matches!(kind, ReportKind::Read { .. } | ReportKind::Edit { .. }));
        let failure =
            kinds.iter().find_map(|kind| if let ReportKind::Error { text } = kind { Some(text.clone()) } else { None });
        let report = |kind| Report { session: asker.session.clone(), agent: asker.agent.clone(), time: None, kind };
        let reports: Vec<Report> = kinds.into_iter().map(|kind| report(self.as_meant(kind))).collect();
        self.claim_edits(&reports);

        // A tool's event waits for nothing. The others leave half of the hook's time for the answer.
        let waits = is_prompt || occasion == Some(Occasion::Start);
        let view = if waits { self.view(PATIENCE.min(patience / 2), true)? } else { self.glance() };
        let likely = self.take_in(&view, reports)?;

        let mut hints = Vec::new();
        // A session often starts along with the daemon, too soon for a map. Then its first prompt gets it.
        let may_map = matches!(occasion, Some(Occasion::Start | Occasion::Prompt)) && !view.is_behind();
        if may_map && self.shared.presence.lock().take_claim_to_map(&session) {
            let map = self.recall(&view, true, |scope| super::map::of(scope, asker.session.as_deref()));
            hints.extend((map.files > 0).then_some(Hint::Map(map)));
        }
        let advice = match occasion {
            Some(Occasion::Prompt) if view.is_fresh => {
                self.recall(&view, true, |scope| for_prompt(scope, &asker, likely))
            }
            Some(Occasion::Use) if is_use => self.partner(&view, &session, &asker),
            Some(Occasion::Failure) => failure.and_then(|message| self.fix(&view, &message, &asker)),
            _ => None,
        };
        // A hook that has given up shows nothing, and the files may still be named later.
        hints.extend(advice.filter(|_| began.elapsed() < patience).inspect(|hint| self.remember(hint, &asker)));
        Ok(hints)
    }

    pub fn map(&self, session: Option<&str>) -> Result<Map> {
        let view = self.view(PATIENCE, true)?;
        let map = self.recall(&view, true, |scope| super::map::of(scope, clean_name(session).as_deref()));
        Ok(Map { note: self.note(&view, true), ..map })
    }

    /// Agents write a draft and move it over the real file. That edits the file, which keeps its own memory.
    fn as_meant(&self, kind: ReportKind) -> ReportKind {
        let key = |path: &RelPath| self.shared.memory.as_ref().ok()?.network().key(path.as_str());
        match kind {
            ReportKind::Rename { from, to } if key(&to).is_some_and(|own| key(&from) != Some(own)) => {
                ReportKind::Edit { path: to, lines: None }
            }
            other => other,
        }
    }

    /// A session that has only read the file may not know that the fix is there, so it is told, but once.
    fn fix(&self, view: &View, message: &str, asker: &Asker) -> Option<Hint> {
        let hit = self.recall(view, true, |scope| {
            let session = asker.session.as_deref().and_then(|name| scope.network.session(name));
            let is_told = |hit: &Hit| session.is_some_and(|session| session.hinted.contains(&hit.path));
            rank::fix_of(scope, message).filter(|hit| hit.confidence >= SURE_OF_FIX && !is_told(hit))
        })?;
        hit.path.to_path(&self.root).is_file().then_some(Hint::Fix(hit))
    }

    fn partner(&self, view: &View, session: &str, asker: &Asker) -> Option<Hint> {
        if self.shared.presence.lock().partners_named(session) >= PARTNERS_PER_TASK {
            return None;
        }
        let request = NextRequest { limit: 1, asker: asker.clone(), ..NextRequest::default() };
        let hit = self.recall(view, true, |scope| {
            rank::next(scope, &request)
                .hits
                .pop()
                .filter(|hit| hit.confidence >= SURE_OF_PARTNER && is_news(scope, asker, hit))
        })?;
        // The view may be older than the last deletion.
        hit.path.to_path(&self.root).is_file().then(|| {
            self.shared.presence.lock().name_partner(session);
            Hint::Partner(hit)
        })
    }

    /// The log says what a session was told, so that it is not told twice and following the hint teaches nothing.
    fn remember(&self, hint: &Hint, asker: &Asker) {
        let hits = match hint {
            Hint::Likely(hits) => hits.as_slice(),
            Hint::Partner(hit) | Hint::Fix(hit) => std::slice::from_ref(hit),
            Hint::Map(_) => return,
        };
        self.log(asker, EventKind::Hint { results: hits.iter().map(|hit| hit.path.clone()).collect() });
    }
}

fn for_prompt(scope: &Scope, asker: &Asker, mut hits: Vec<Hit>) -> Option<Hint> {
    hits.truncate(FILES_PER_PROMPT);
    hits.retain(|hit| hit.confidence >= WORTH_NAMING && is_news(scope, asker, hit));
    (hits.iter().map(|hit| hit.confidence).sum::<f32>() >= SURE_OF_PROMPT).then_some(Hint::Likely(hits))
}

/// Whether the session has neither used the file nor been told of it.
fn is_news(scope: &Scope, asker: &Asker, hit: &Hit) -> bool {
    let key = scope.network.key(hit.path.as_str());
    asker.session.as_deref().and_then(|name| scope.network.session(name)).is_none_or(|session| {
        !session.hinted.contains(&hit.path) && session.visits.iter().all(|visit| Some(visit.file) != key)
    })
}
