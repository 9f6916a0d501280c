//! Takes each report to the repository that has its file. One that names no file goes to all of them.

use anyhow::{Context, Result};

use super::Folder;
use super::member::Member;
use crate::protocol::{Report, ReportKind};

/// A report, with the repository that has its file.
pub struct Addressed {
    /// None if it names no file.
    pub owner: Option<Member>,
    kind: ReportKind,
}

impl Folder {
    /// Returns when the reports are on disk. A repository's failure is an error only if a report names one of its files.
    pub fn record(&self, reports: Vec<Report>) -> Result<()> {
        let addressed = self.address(reports.iter().map(|report| report.kind.clone()))?;
        let is_for_all = addressed.iter().any(|report| report.owner.is_none());
        let owners = owners(&addressed);
        let mut outcome = record_at(&self.top, &reports, &addressed);
        for owner in &owners {
            outcome = outcome.and(record_at(owner, &reports, &addressed));
        }
        if is_for_all && outcome.is_ok() {
            let is_told = |member: &Member| member.at.is_none() || owners.iter().any(|owner| owner.at == member.at);
            for member in self.members()?.0.iter().filter(|member| !is_told(member)) {
                let _ = record_at(member, &reports, &addressed);
            }
        }
        outcome
    }

    /// Gives the query that the verdict was taken to be about.
    pub fn feedback(&self, report: Report) -> Result<Option<String>> {
        let addressed = self.address([report.kind.clone()])?.remove(0);
        let owner = addressed.owner.as_ref().unwrap_or(&self.top);
        let kind = addressed.for_member(owner).context("a verdict has to name a file")?;
        owner.client.feedback(Report { kind, ..report })
    }

    pub(super) fn address(&self, kinds: impl IntoIterator<Item = ReportKind>) -> Result<Vec<Addressed>> {
        let address = |kind: ReportKind| {
            let owner = match kind.path() {
                Some(path) => Some(self.owner(path)?),
                None if kind.is_unplaced() => None,
                None => Some(self.top.clone()),
            };
            Ok(Addressed { owner, kind })
        };
        kinds.into_iter().map(address).collect()
    }
}

impl Addressed {
    /// The report as this repository is to hear it, if at all.
    pub fn for_member(&self, member: &Member) -> Option<ReportKind> {
        if self.owner.as_ref().is_some_and(|owner| owner.at != member.at) {
            return None;
        }
        let Some(at) = &member.at else { return Some(self.kind.clone()) };
        let mut kind = self.kind.clone();
        match &mut kind {
            ReportKind::Open { path }
            | ReportKind::Read { path, .. }
            | ReportKind::Edit { path, .. }
            | ReportKind::Revert { path }
            | ReportKind::Choice { path, .. }
            | ReportKind::Feedback { path, .. }
            | ReportKind::Pin { path, .. } => *path = member.inner(path)?,
            ReportKind::Rename { from, to } => {
                let to = member.inner(to)?;
                // A file from another repository is new to this one.
                let edit = ReportKind::Edit { path: to.clone(), lines: None };
                return Some(member.inner(from).map_or(edit, |from| ReportKind::Rename { from, to }));
            }
            ReportKind::RevertAll { within } => *within = within.as_ref().and_then(|folder| member.inner(folder)),
            ReportKind::Error { text } => *text = text.replace(&format!("{}/", at.as_str()), ""),
            ReportKind::Prompt { .. } | ReportKind::Search { .. } | ReportKind::Grep { .. } | ReportKind::End => {}
        }
        Some(kind)
    }
}

/// The clones whose files the reports name, each once.
pub fn owners(reports: &[Addressed]) -> Vec<Member> {
    let mut owners: Vec<Member> = Vec::new();
    for owner in reports.iter().filter_map(|report| report.owner.as_ref()) {
        if owner.at.is_some() && owners.iter().all(|known| known.at != owner.at) {
            owners.push(owner.clone());
        }
    }
    owners
}

fn record_at(member: &Member, reports: &[Report], addressed: &[Addressed]) -> Result<()> {
    let own = reports.iter().zip(addressed).filter_map(|(report, addressed)| {
        let (session, agent) = (report.session.clone(), report.agent.clone());
        Some(Report { session, agent, time: report.time, kind: addressed.for_member(member)? })
    });
    member.client.record(own.collect(), member.source())
}
