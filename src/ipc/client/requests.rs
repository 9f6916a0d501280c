//! A method for each request, which gives back the one kind of reply that it has.

use std::time::Duration;

use anyhow::{Result, bail};

use super::{Client, WRONG_REPLY};
use crate::protocol::insight::{Graph, Insight, InsightRequest, InspectSubject, Inspection, Stats};
use crate::protocol::{
    Caller, CallerRequest, Forget, Forgotten, Merged, Nested, OldSecrets, Progress, Receipt, Reply, Report, Request,
    Slept, Source, Status,
};

/// Keeps a long list of reports under the size limit of a call.
const REPORTS_PER_CALL: usize = 2000;

/// A reply, and what the daemon said before it.
pub struct Replied {
    pub reply: Reply,
    pub nested: Nested,
    /// What a limit has kept out of a list of files.
    pub shortfalls: Vec<String>,
}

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
    /// For a request whose answer may go on in the repositories that are nested in this one.
    pub fn ask(&self, request: Request) -> Result<Replied> {
        let (mut nested, mut shortfalls) = (Nested::default(), Vec::new());
        let reply = self.stream(request, |interim| {
            match interim {
                Reply::Nested(found) => nested = found,
                Reply::Text(shortfall) => shortfalls.push(shortfall),
                _ => {}
            }
            Ok(())
        })?;
        Ok(Replied { reply, nested, shortfalls })
    }

    /// Returns when the reports are on disk.
    pub fn record(&self, reports: Vec<Report>, source: Source) -> Result<()> {
        let mut reports = reports.into_iter();
        while reports.len() > 0 {
            let reports = reports.by_ref().take(REPORTS_PER_CALL).collect();
            self.request(match source {
                Source::Inside => Request::Record(reports),
                Source::Above => Request::RecordFromAbove(reports),
            })?;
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

    pub fn old_secrets(&self, patience: Duration) -> Result<OldSecrets> {
        inside!(Reply::OldSecrets, self.request(Request::OldSecrets(patience))?)
    }

    pub fn sleep(&self, dry_run: bool) -> Result<Slept> {
        inside!(Reply::Slept, self.request(Request::Sleep { dry_run })?)
    }

    pub fn told(&self, receipt: Receipt) -> Result<()> {
        self.request(Request::Told(receipt)).map(drop)
    }

    /// The session that an MCP call belongs to, as far as the hooks have told.
    pub fn caller(&self, request: CallerRequest) -> Result<Caller> {
        inside!(Reply::Caller, self.request(Request::Caller(request))?)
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
