//! A method for each request, which gives back the one kind of reply that it has.

use anyhow::{Result, bail};

use super::{Client, WRONG_REPLY};
use crate::base::rel_path::RelPath;
use crate::engine::uses_meant_by;
use crate::protocol::insight::{Graph, Insight, InsightRequest, InspectSubject, Inspection, Stats};
use crate::protocol::uses::{Callers, Uses, UsesRequest};
use crate::protocol::{
    Answer, Asker, Bulk, CallId, FindRequest, Forget, Forgotten, GrepRequest, Hint, HookRequest, Map, Merged,
    NextRequest, Progress, Receipt, Reply, Report, Request, Slept, Status,
};

/// Keeps a long list of reports under the size limit of a call.
const REPORTS_PER_CALL: usize = 2000;

/// The value inside a reply, which has to be of this variant.
macro_rules! inside {
    ($variant:path, $reply:expr) => {
        match $reply {
            $variant(value) => Ok(value),
            _ => bail!(WRONG_REPLY),
        }
    };
}

impl Client {
    pub fn find(&self, request: FindRequest) -> Result<Answer> {
        inside!(Reply::Answer, self.request(Request::Find(request))?)
    }

    pub fn find_with_callers(&self, request: FindRequest) -> Result<(Answer, Option<Callers>)> {
        match self.request(Request::FindWithCallers(request))? {
            Reply::AnswerAndCallers(answer, callers) => Ok((answer, callers)),
            _ => bail!(WRONG_REPLY),
        }
    }

    pub fn uses(&self, request: UsesRequest) -> Result<Uses> {
        inside!(Reply::Uses, self.request(Request::Uses(request))?)
    }

    /// The uses that a query such as "who calls X" asks for. With none, or an error, it is for `find` to answer.
    pub fn uses_asked_for(&self, request: &FindRequest, limit: usize) -> Option<Uses> {
        let found = self.uses(uses_meant_by(request, limit)?).ok()?;
        if found.is_empty() { None } else { Some(found) }
    }

    pub fn next(&self, request: NextRequest) -> Result<Answer> {
        inside!(Reply::Answer, self.request(Request::Next(request))?)
    }

    /// The files that a search has to open, best-known first. What a limit has kept out is added to `failures`.
    pub fn grep_files(&self, request: GrepRequest, failures: &mut Vec<String>) -> Result<Vec<(RelPath, Option<Bulk>)>> {
        let take_note = |interim| inside!(Reply::Text, interim).map(|shortfall| failures.push(shortfall));
        inside!(Reply::Files, self.stream(Request::GrepFiles(request), take_note)?)
    }

    pub fn map(&self, session: Option<String>) -> Result<Map> {
        inside!(Reply::Map, self.request(Request::Map { session })?)
    }

    /// Returns when the reports are on disk.
    pub fn record(&self, reports: Vec<Report>) -> Result<()> {
        let mut reports = reports.into_iter();
        while reports.len() > 0 {
            let reports = reports.by_ref().take(REPORTS_PER_CALL).collect();
            self.request(Request::Record(reports))?;
        }
        Ok(())
    }

    /// Gives the query that the verdict was taken to be about.
    pub fn feedback(&self, report: Report) -> Result<Option<String>> {
        inside!(Reply::Judged, self.request(Request::Feedback(report))?)
    }

    pub fn forget(&self, subject: Forget) -> Result<Forgotten> {
        inside!(Reply::Forgotten, self.request(Request::Forget(subject))?)
    }

    pub fn sleep(&self, dry_run: bool) -> Result<Slept> {
        inside!(Reply::Slept, self.request(Request::Sleep { dry_run })?)
    }

    pub fn hook(&self, request: HookRequest) -> Result<Vec<Hint>> {
        inside!(Reply::Hints, self.request(Request::Hook(request))?)
    }

    pub fn told(&self, receipt: Receipt) -> Result<()> {
        self.request(Request::Told(receipt)).map(drop)
    }

    /// The session that an MCP call belongs to, as far as the hooks have told.
    pub fn caller(&self, agent: Option<String>, call: CallId) -> Result<Asker> {
        inside!(Reply::Asker, self.request(Request::Caller { agent, call })?)
    }

    /// The time of each session's latest event, in Unix milliseconds.
    pub fn last_heard(&self, sessions: Vec<String>) -> Result<Vec<Option<i64>>> {
        inside!(Reply::Times, self.request(Request::LastHeard(sessions))?)
    }

    /// Gives `on_lines` the log, some whole lines at a time.
    pub fn export(&self, mut on_lines: impl FnMut(String) -> Result<()>) -> Result<()> {
        self.stream(Request::Export, |reply| if let Reply::Text(lines) = reply { on_lines(lines) } else { Ok(()) })?;
        Ok(())
    }

    /// `spool` names a file of vetted events in the state folder.
    pub fn merge(&self, spool: String) -> Result<Merged> {
        inside!(Reply::Merged, self.request(Request::Merge { spool })?)
    }

    /// Returns when the files and the history are indexed.
    pub fn index(&self, mut on_progress: impl FnMut(Progress)) -> Result<()> {
        self.stream(Request::Index, |reply| {
            if let Reply::Progress(progress) = reply {
                on_progress(progress);
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Unlike `running`, this starts a daemon if there is none.
    pub fn status(&self) -> Result<Status> {
        inside!(Reply::Status, self.request(Request::Status)?)
    }

    pub fn inspect(&self, subject: InspectSubject, limit: usize) -> Result<Inspection> {
        inside!(Insight::Inspection, self.insight(InsightRequest::Inspect { subject, limit })?)
    }

    pub fn stats(&self) -> Result<Stats> {
        inside!(Insight::Stats, self.insight(InsightRequest::Stats)?)
    }

    pub fn graph(&self, limit: usize) -> Result<Graph> {
        inside!(Insight::Graph, self.insight(InsightRequest::Graph { limit })?)
    }

    fn insight(&self, request: InsightRequest) -> Result<Insight> {
        inside!(Reply::Insight, self.request(Request::Insight(request))?).map(|insight| *insight)
    }
}
