//! Carries out a call of one of the `tools`: checks its arguments, asks, and words the reply for a model.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::text::printable;
use crate::frontend::agents::Agent;
use crate::frontend::folder::Folder;
use crate::frontend::grep::{self, BadPattern, CaseMode, Format, LineLayout, Matching, Remedy};
use crate::frontend::place;
use crate::frontend::render::palette::Palette;
use crate::frontend::render::{self, BYTES_PER_TOKEN};
use crate::ipc::client::Client;
use crate::protocol::uses::UsesRequest;
use crate::protocol::{Answer, Asker, CallId, FindRequest, NextRequest, Report, ReportKind, ReportedVerdict};
use crate::workspace::location::Location;

const FIND_LIMIT: usize = 10;
const NEXT_LIMIT: usize = 5;
const NEXT_BUDGET: usize = 600;
const GREP_BUDGET: usize = 1500;
/// Any less would not hold one result, or the reason why there is none.
const MIN_BUDGET: usize = 20;
/// A reply is held whole, and no model takes more.
const MAX_BUDGET: usize = 1_000_000;
const MAX_GREP_LINE_BYTES: u64 = 200;
const CUT_SHORT: &str = "(more matches: narrow the search or raise budget)";
const FROM_DIFF: &str = "(these usually change with the uncommitted changes, and have not)";
/// A call does not wait longer than this to learn its session.
const CALLER_PATIENCE: Duration = Duration::from_secs(2);

/// The agent behind one call, and its workspace.
pub struct Caller {
    location: Location,
    agent: Option<Agent>,
}

impl Caller {
    pub fn new(root: Option<&Path>, agent: Option<Agent>) -> Result<Self> {
        Ok(Self { location: Location::discover(root)?.enabled()?, agent })
    }

    /// The session that the agent's hooks have named for this call. With no daemon, the call has none.
    fn asker(&self, tool: &str, subject: &str) -> Asker {
        let agent = self.agent.map(|agent| agent.name().to_owned());
        let client = Client::new(&self.location).with_deadline(CALLER_PATIENCE);
        client.caller(agent.clone(), CallId::new(tool, subject)).unwrap_or(Asker { session: None, agent, learn: true })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FindArguments {
    query: String,
    limit: Option<usize>,
    glob: Option<String>,
    budget: Option<usize>,
}

pub fn find(caller: &Caller, arguments: Value) -> Result<String> {
    let FindArguments { query, limit, glob, budget } = parse(arguments)?;
    ensure!(!query.trim().is_empty(), "`query` is empty");
    let (limit, budget) = (checked_limit(limit, FIND_LIMIT)?, checked_budget(budget, render::code::DEFAULT_BUDGET)?);
    let (asker, globs) = (caller.asker("find", &query), given(glob));
    let (folder, location) = (Folder::new(&caller.location), &caller.location);
    let request = FindRequest { query, limit, globs, asker, ..Default::default() };
    let text = if let Some(uses) = folder.uses_asked_for(&request, render::uses::limit_for(budget)) {
        render::uses::text(&uses, location, budget)
    } else {
        let (answer, callers) = folder.find_with_callers(request)?;
        render::code::text(&answer, callers.as_ref(), location, budget, Palette::Plain)
    };
    Ok(text.trim_end_matches('\n').to_owned())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UsesArguments {
    symbol: String,
    glob: Option<String>,
    budget: Option<usize>,
}

pub fn uses(caller: &Caller, arguments: Value) -> Result<String> {
    let UsesArguments { symbol, glob, budget } = parse(arguments)?;
    let budget = checked_budget(budget, render::uses::DEFAULT_BUDGET)?;
    let request = UsesRequest { symbol, limit: render::uses::limit_for(budget), globs: given(glob), nested_at: None };
    let answer = Folder::new(&caller.location).uses(request)?;
    Ok(render::uses::text(&answer, &caller.location, budget).trim_end().to_owned())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GrepArguments {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    literal: Option<bool>,
    ignore_case: Option<bool>,
    context: Option<u16>,
    files_only: Option<bool>,
    budget: Option<usize>,
}

pub fn grep(caller: &Caller, arguments: Value) -> Result<String> {
    let GrepArguments { pattern, path, glob, literal, ignore_case, context, files_only, budget } = parse(arguments)?;
    let Location { root, cwd, .. } = &caller.location;
    let paths: Vec<PathBuf> = given(path).into_iter().map(PathBuf::from).collect();
    for path in &paths {
        // Users let this tool run unasked, as one that reads their project, so it must not reach any further.
        let real = cwd.join(path).canonicalize().with_context(|| format!("cannot search {}", path.display()))?;
        ensure!(real.starts_with(root), "{} is outside {}", path.display(), root.display());
    }
    let (room, context) = (checked_budget(budget, GREP_BUDGET)?.saturating_mul(BYTES_PER_TOKEN), context.unwrap_or(0));
    let options = grep::Options {
        asker: caller.asker("grep", &pattern),
        patterns: vec![pattern],
        paths,
        globs: given(glob),
        matching: Matching {
            fixed_strings: literal == Some(true),
            case: if ignore_case == Some(true) { CaseMode::Insensitive } else { CaseMode::Sensitive },
            ..Matching::default()
        },
        format: if files_only == Some(true) { Format::FilesWithMatches } else { Format::Lines },
        layout: LineLayout {
            before: context.into(),
            after: context.into(),
            max_columns: Some(MAX_GREP_LINE_BYTES),
            max_columns_preview: true,
            // Agents show a tool's result on their terminal.
            escape_controls: true,
            ..LineLayout::default()
        },
        byte_limit: Some(room.saturating_sub(CUT_SHORT.len())),
        ..grep::Options::default()
    };
    let mut lines = Vec::new();
    let totals = grep::search_folded(&caller.location, &options, &mut lines).map_err(with_advice)?;
    let mut text = String::from_utf8_lossy(&lines).into_owned();
    match totals.failures.len() {
        _ if totals.is_cut_short => text.push_str(CUT_SHORT),
        0 if totals.matched => {}
        0 => {
            text.push_str("No matches.");
            text.extend(totals.unsearched.map(|unsearched| format!("\n({unsearched})")));
        }
        1 => write!(text, "({})", printable(totals.failures[0].as_bytes()))?,
        unread => write!(text, "({unread} files could not be read)")?,
    }
    Ok(text.trim_end().to_owned())
}

/// The tool has an argument for only one of the remedies.
fn with_advice(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<BadPattern>().and_then(|bad| bad.remedy) {
        Some(Remedy::FixedStrings) => anyhow!("{error}\nto search for the text as it is, set `literal`"),
        _ => error,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NextArguments {
    paths: Option<Vec<PathBuf>>,
    limit: Option<usize>,
}

pub fn next(caller: &Caller, arguments: Value) -> Result<String> {
    let NextArguments { paths, limit } = parse(arguments)?;
    let paths = paths.iter().flatten().map(|path| caller.location.name_of_file(path)).collect::<Result<_>>()?;
    let limit = checked_limit(limit, NEXT_LIMIT)?;
    let (folder, location) = (Folder::new(&caller.location), &caller.location);
    let request = NextRequest { paths, limit, asker: caller.asker("next", ""), ..NextRequest::default() };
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FeedbackArguments {
    verdict: ReportedVerdict,
    path: PathBuf,
    query: Option<String>,
}

pub fn feedback(caller: &Caller, arguments: Value) -> Result<String> {
    let FeedbackArguments { verdict, path, query } = parse(arguments)?;
    let Asker { session, agent, .. } = caller.asker("feedback", query.as_deref().unwrap_or_default());
    let (path, lines) = place::parse(&caller.location, &path)?;
    let kind = ReportKind::Feedback { verdict, path, lines, query: given(query).pop() };
    // The query is not repeated, since it may be someone else's words.
    Ok(match Folder::new(&caller.location).feedback(Report { session, agent, time: None, kind })? {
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

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).context("wrong arguments")
}

/// Some models fill every optional field, with an empty text for none.
fn given(text: Option<String>) -> Vec<String> {
    text.into_iter().filter(|text| !text.is_empty()).collect()
}

fn checked_limit(limit: Option<usize>, default: usize) -> Result<usize> {
    ensure!(limit != Some(0), "`limit` must be at least 1");
    Ok(limit.unwrap_or(default))
}

fn checked_budget(budget: Option<usize>, default: usize) -> Result<usize> {
    let budget = budget.unwrap_or(default);
    ensure!(budget >= MIN_BUDGET, "`budget` must be at least {MIN_BUDGET} tokens");
    ensure!(budget <= MAX_BUDGET, "`budget` must be at most {MAX_BUDGET} tokens");
    Ok(budget)
}
