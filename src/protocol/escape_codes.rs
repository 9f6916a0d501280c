//! Takes a terminal's colour codes out of the texts of a request, which are often pasted or piped from one.

use std::borrow::Cow;

use super::insight::{InsightRequest, InspectSubject};
use super::{Forget, ReportKind, Request};
use crate::base::text::without_escape_codes;

impl Request {
    /// A pattern for `grep` stays as it is, since it may be looking for such a code.
    pub fn strip_escape_codes(&mut self) {
        match self {
            Self::Find(request) | Self::FindWithCallers(request) | Self::Bid(request) => strip(&mut request.query),
            Self::Uses(request) => strip(&mut request.symbol),
            Self::Record(reports) | Self::RecordFromAbove(reports) => {
                reports.iter_mut().for_each(|report| strip_report(&mut report.kind))
            }
            Self::Feedback(report) => strip_report(&mut report.kind),
            Self::Hook(request) => request.kinds.iter_mut().for_each(strip_report),
            Self::Forget(Forget::Query(query) | Forget::Text(query))
            | Self::Insight(InsightRequest::Inspect { subject: InspectSubject::PathOrQuery { query, .. }, .. }) => {
                strip(query)
            }
            _ => {}
        }
    }
}

fn strip_report(kind: &mut ReportKind) {
    match kind {
        ReportKind::Prompt { text } | ReportKind::Search { text } | ReportKind::Error { text } => strip(text),
        ReportKind::Choice { query, .. } | ReportKind::Feedback { query: Some(query), .. } => strip(query),
        _ => {}
    }
}

fn strip(text: &mut String) {
    if let Cow::Owned(plain) = without_escape_codes(text) {
        *text = plain;
    }
}
