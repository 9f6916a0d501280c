//! Carries out a call of one of the `tools`: reads its arguments, asks, and words the reply for a model.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow, ensure};

use super::arguments::{Arguments, wrong};
use super::scope::{self, Scope};
use super::workspace::Workspace;
use crate::base::text::printable;
use crate::frontend::folder::Folder;
use crate::frontend::grep::{self, BadPattern, CaseMode, Format, LineLayout, Matching, Remedy};
use crate::frontend::place;
use crate::frontend::render::palette::Palette;
use crate::frontend::render::{self, BYTES_PER_TOKEN};
use crate::protocol::uses::UsesRequest;
use crate::protocol::{Answer, Asker, FindRequest, NextRequest, Report, ReportKind, ReportedVerdict};
use crate::workspace::location::Location;

const FIND_LIMIT: usize = 10;
const NEXT_LIMIT: usize = 5;
const NEXT_BUDGET: usize = 600;
const GREP_BUDGET: usize = 1500;
/// Less would not hold one result, or the reason why there is none. A reply is held whole, and no model takes more.
const BUDGETS: RangeInclusive<usize> = 20..=1_000_000;
const MAX_GREP_LINE_BYTES: usize = 200;
const CUT_SHORT: &str = "(more matches: narrow the search or raise budget)";
const FROM_DIFF: &str = "(these usually change with the uncommitted changes, and have not)";

pub struct Call {
    pub workspace: Workspace,
    pub arguments: Arguments,
    pub is_cancelled: Arc<AtomicBool>,
}

impl Call {
    pub fn carry_out(&self, tool: fn(&Self) -> Result<String>) -> Result<String> {
        ensure!(!self.is_cancelled.load(Ordering::Relaxed), "the call was cancelled");
        tool(self)
    }

    fn folder(&self) -> Folder {
        Folder::new(&self.workspace.location)
    }

    fn limit(&self, default: usize) -> Result<usize> {
        Ok(self.arguments.number("limit", 1..=usize::MAX)?.unwrap_or(default))
    }

    /// The budget that is left for the results, and the remark that closes a search.
    fn budget_and_remark(&self, default: usize) -> Result<(usize, String)> {
        let budget = self.arguments.number("budget", BUDGETS)?.unwrap_or(default);
        if self.workspace.others.is_empty() {
            return Ok((budget, String::new()));
        }
        let others = self.workspace.others.iter().map(|root| printable(root.as_os_str().as_encoded_bytes()));
        let remark = format!("\n(not searched unless given as `path`: {})", others.collect::<Vec<_>>().join(", "));
        Ok((budget.saturating_sub(render::tokens(&remark)).max(*BUDGETS.start()), remark))
    }
}

pub fn find(call: &Call) -> Result<String> {
    let Workspace { location, asker, .. } = &call.workspace;
    let query = call.arguments.required_text("query")?;
    ensure!(!query.trim().is_empty(), "`query` is empty");
    let (limit, (budget, remark)) = (call.limit(FIND_LIMIT)?, call.budget_and_remark(render::code::DEFAULT_BUDGET)?);
    let (folder, scope) = (call.folder(), Scope::new(location, &call.arguments, &location.root)?);
    let request = FindRequest { query, limit, globs: scope.as_globs(), asker: asker.clone(), ..Default::default() };
    let text = if let Some(uses) = folder.uses_asked_for(&request, render::uses::limit_for(budget)) {
        render::uses::text(&uses, location, budget)
    } else {
        let (answer, callers) = folder.find_with_callers(request)?;
        let why_empty = if answer.hits.is_empty() { scope.why_none_indexed() } else { None };
        let text = render::code::text(&answer, callers.as_ref(), location, budget, Palette::Plain);
        text.trim_end_matches('\n').to_owned() + &why_empty.unwrap_or_default()
    };
    Ok(text.trim_end_matches('\n').to_owned() + &remark)
}

pub fn uses(call: &Call) -> Result<String> {
    let location = &call.workspace.location;
    let symbol = call.arguments.required_text("symbol")?;
    let (budget, remark) = call.budget_and_remark(render::uses::DEFAULT_BUDGET)?;
    let scope = Scope::new(location, &call.arguments, &location.root)?;
    let request =
        UsesRequest { symbol, limit: render::uses::limit_for(budget), globs: scope.as_globs(), nested_at: None };
    let answer = call.folder().uses(request)?;
    let why_empty = if answer.is_empty() { scope.why_none_indexed() } else { None };
    Ok(render::uses::text(&answer, location, budget).trim_end().to_owned() + &why_empty.unwrap_or_default() + &remark)
}

pub fn grep(call: &Call) -> Result<String> {
    let (arguments, Workspace { location, asker, .. }) = (&call.arguments, &call.workspace);
    let pattern = arguments.required_text("pattern")?;
    let (budget, remark) = call.budget_and_remark(GREP_BUDGET)?;
    let context = arguments.number("context", 0..=u16::MAX.into())?.unwrap_or(0);
    let scope = Scope::new(location, arguments, &location.cwd)?;
    let options = grep::Options {
        asker: asker.clone(),
        patterns: vec![pattern],
        matching: Matching {
            fixed_strings: arguments.flag("literal")?,
            case: if arguments.flag("ignore_case")? { CaseMode::Insensitive } else { CaseMode::Sensitive },
            ..Matching::default()
        },
        format: if arguments.flag("files_only")? { Format::FilesWithMatches } else { Format::Lines },
        layout: LineLayout {
            before: context,
            after: context,
            excerpt_bytes: Some(MAX_GREP_LINE_BYTES),
            // Agents show a tool's result on their terminal.
            escape_controls: true,
            ..LineLayout::default()
        },
        byte_limit: Some((budget * BYTES_PER_TOKEN).saturating_sub(CUT_SHORT.len())),
        is_cancelled: call.is_cancelled.clone(),
        ..scope.as_search()
    };
    let mut lines = Vec::new();
    let totals = grep::search_folded(location, &options, &mut lines).map_err(with_advice)?;
    let mut text = String::from_utf8_lossy(&lines).into_owned();
    match totals.failures.len() {
        _ if totals.is_cut_short => text.push_str(CUT_SHORT),
        0 if totals.matched => {}
        0 => {
            text.push_str("No matches.");
            if totals.is_all_filtered_out {
                text.push_str(&scope.no_files_remark());
            }
            text.extend(totals.unsearched.map(|unsearched| format!("\n({unsearched})")));
        }
        1 => write!(text, "({})", printable(totals.failures[0].as_bytes()))?,
        unread => write!(text, "({unread} files could not be read)")?,
    }
    Ok(text.trim_end().to_owned() + &remark)
}

/// The tool has an argument for only one of the remedies.
fn with_advice(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<BadPattern>().and_then(|bad| bad.remedy) {
        Some(Remedy::FixedStrings) => anyhow!("{error}\nto search for the text as it is, set `literal`"),
        _ => error,
    }
}

pub fn next(call: &Call) -> Result<String> {
    let (folder, Workspace { location, asker, .. }) = (call.folder(), &call.workspace);
    let given = scope::paths(location, &call.arguments, "paths")?;
    let paths = given.iter().map(|path| Ok(place::parse(location, Path::new(path))?.0));
    let (paths, limit) = (paths.collect::<Result<_>>().context("`paths`")?, call.limit(NEXT_LIMIT)?);
    let request = NextRequest { paths, limit, asker: asker.clone(), ..NextRequest::default() };
    if !request.paths.is_empty() {
        return Ok(listing(folder.next(request)?, location, NEXT_BUDGET));
    }
    let why_none = match folder.uncommitted() {
        Err(error) => printable(format!("{error:#}").as_bytes()),
        Ok(paths) if paths.is_empty() => "there are no uncommitted changes".to_owned(),
        Ok(paths) => {
            let answer = folder.next(NextRequest { paths, is_change: true, ..request.clone() })?;
            if !answer.hits.is_empty() {
                return Ok(format!("{}\n{FROM_DIFF}", listing(answer, location, NEXT_BUDGET)));
            }
            "nothing else usually changes with the uncommitted changes".to_owned()
        }
    };
    // The session's files are a start too.
    let answer = folder.next(request)?;
    let remark = if answer.hits.is_empty() { format!("\n({why_none}; give `paths`)") } else { String::new() };
    Ok(listing(answer, location, NEXT_BUDGET) + &remark)
}

pub fn feedback(call: &Call) -> Result<String> {
    let (arguments, Asker { session, agent, .. }) = (&call.arguments, call.workspace.asker.clone());
    let word = arguments.required_text("verdict")?;
    let verdict = match word.trim().to_lowercase().as_str() {
        "good" => ReportedVerdict::Good,
        "bad" => ReportedVerdict::Bad,
        _ => return Err(wrong("verdict", "good or bad", &word.into())),
    };
    let given = arguments.required_text("path")?;
    let (path, lines) = place::parse(&call.workspace.location, Path::new(&given)).context("`path`")?;
    let kind = ReportKind::Feedback { verdict, path, lines, query: arguments.text("query")? };
    // The query is not repeated, since it may be someone else's words.
    Ok(match call.folder().feedback(Report { session, agent, time: None, kind })? {
        Some(_) => "Noted.".into(),
        None => "Noted for the file alone: no query is known for it, so give `query`.".into(),
    })
}

/// A line for each file, and one for what was left out.
fn listing(mut answer: Answer, location: &Location, budget: usize) -> String {
    let text = |answer: &Answer| {
        let mut text = render::plain(answer, location);
        if answer.hits.is_empty() {
            text.push_str("Nothing found.\n");
        }
        if let Some(note) = &answer.note {
            let _ = write!(text, "({})", printable(note.as_bytes()));
        }
        text.trim_end().to_owned()
    };
    // A budget is better spent on more files than on previews, and the best file is named whatever it costs.
    if render::tokens(&text(&answer)) > budget {
        answer.hits.iter_mut().flat_map(|hit| &mut hit.spans).for_each(|span| span.preview = None);
    }
    render::fit(&mut answer, budget, text);
    text(&answer)
}
