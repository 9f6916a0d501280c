//! The MCP tools. Their schemas are written out by hand, since every word of them is sent with each request to a model.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rmcp::model::ToolAnnotations;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::client::Client;
use crate::grep::{self, Case, Format, Layout, Matching};
use crate::location::Location;
use crate::memory::event::Verdict;
use crate::protocol::{Act, Answer, Asker, CallId, FindRequest, NextRequest, Reply, Report, Request};
use crate::rel_path::RelPath;
use crate::render::{self, BYTES_PER_TOKEN};
use crate::text::printable;

const DEFAULT_LIMIT: usize = 5;
const FIND_BUDGET: usize = 600;
const GREP_BUDGET: usize = 1500;
/// Any less would not hold one result, or the reason why there is none.
const SMALLEST_BUDGET: usize = 20;
const LONGEST_GREP_LINE: u64 = 200;
const CUT_SHORT: &str = "(more matches: narrow the search or raise budget)";
/// A call does not wait longer than this to learn its session.
const CALLER_PATIENCE: Duration = Duration::from_secs(2);

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    properties: fn() -> Value,
    required: &'static [&'static str],
    is_read_only: bool,
    pub run: fn(&Caller, Value) -> Result<String>,
}

pub static TOOLS: &[Tool] = &[
    Tool {
        name: "find",
        description: "Rank this repository's files for a question, task, symbol, file name or stack trace. \
                      Gives the lines to read in each, and the chance that it is the right one.",
        properties: || {
            json!({
                "query": {"type": "string"},
                "limit": {"type": "integer", "description": "Most files (5)"},
                "glob": {"type": "string", "description": "Only these paths, e.g. src/**/*.ts"},
                "budget": {"type": "integer", "description": "Most tokens (600)"},
            })
        },
        required: &["query"],
        is_read_only: true,
        run: find,
    },
    Tool {
        name: "grep",
        description: "Lines that match a ripgrep regex, as path:line:text, the most used files first.",
        properties: || {
            json!({
                "pattern": {"type": "string"},
                "path": {"type": "string", "description": "Only this file or folder"},
                "glob": {"type": "string"},
                "literal": {"type": "boolean"},
                "ignore_case": {"type": "boolean"},
                "context": {"type": "integer", "description": "Lines around each match"},
                "files_only": {"type": "boolean"},
                "budget": {"type": "integer", "description": "Most tokens (1500)"},
            })
        },
        required: &["pattern"],
        is_read_only: true,
        run: grep,
    },
    Tool {
        name: "next",
        description: "Files likely to be needed next, given those used so far: tests, callers, files changed together.",
        properties: || {
            json!({
                "paths": {"type": "array", "items": {"type": "string"}, "description": "Files to start from"},
                "limit": {"type": "integer", "description": "Most files (5)"},
            })
        },
        required: &[],
        is_read_only: true,
        run: next,
    },
    Tool {
        name: "feedback",
        description: "Say that a file was (good) or was not (bad) the answer to a query, so that `find` learns.",
        properties: || {
            json!({
                "verdict": {"type": "string", "enum": ["good", "bad"]},
                "path": {"type": "string"},
                "query": {"type": "string", "description": "Default: the last that led to it"},
            })
        },
        required: &["verdict", "path"],
        is_read_only: false,
        run: feedback,
    },
];

impl Tool {
    pub fn definition(&self) -> rmcp::model::Tool {
        let schema = json!({"type": "object", "properties": (self.properties)(), "required": self.required});
        let annotations = ToolAnnotations::new().read_only(self.is_read_only).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, rmcp::model::object(schema)).with_annotations(annotations)
    }
}

/// The agent behind one call, and its workspace.
pub struct Caller {
    location: Location,
    agent: Option<Agent>,
}

impl Caller {
    pub fn new(root: Option<&Path>, agent: Option<Agent>) -> Result<Self> {
        let location = Location::discover(root)?;
        ensure!(
            location.is_enabled(),
            "{} is not in a git repository: to use brainbox there, run `brainbox index` in it once",
            location.cwd.display()
        );
        Ok(Self { location, agent })
    }

    /// The session that the agent's hooks have named for this call. With no daemon, the call has none.
    fn asker(&self, tool: &str, subject: &str) -> Asker {
        let agent = self.agent.map(|agent| agent.name().to_owned());
        let request = Request::Caller { agent: agent.clone(), call: CallId::new(tool, subject) };
        match Client::new(&self.location).with_deadline(CALLER_PATIENCE).request(request) {
            Ok(Reply::Asker(asker)) => asker,
            _ => Asker { session: None, agent, learn: true },
        }
    }

    fn file(&self, path: &Path) -> Result<RelPath> {
        let name = self.location.relative(&self.location.cwd.join(path));
        name.with_context(|| format!("{} is not a file in {}", path.display(), self.location.root.display()))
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

fn find(caller: &Caller, arguments: Value) -> Result<String> {
    let FindArguments { query, limit, glob, budget } = parse(arguments)?;
    ensure!(!query.trim().is_empty(), "`query` is empty");
    let (limit, budget) = (checked_limit(limit)?, checked_budget(budget, FIND_BUDGET)?);
    let (asker, globs) = (caller.asker("find", &query), given(glob));
    let answer =
        Client::new(&caller.location).find(FindRequest { query, limit, globs, asker, ..Default::default() })?;
    Ok(listing(answer, &caller.location, budget))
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

fn grep(caller: &Caller, arguments: Value) -> Result<String> {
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
            case: if ignore_case == Some(true) { Case::Insensitive } else { Case::Sensitive },
            ..Matching::default()
        },
        format: if files_only == Some(true) { Format::FilesWithMatches } else { Format::Lines },
        layout: Layout {
            before: context.into(),
            after: context.into(),
            max_columns: Some(LONGEST_GREP_LINE),
            max_columns_preview: true,
            ..Layout::default()
        },
        byte_limit: Some(room.saturating_sub(CUT_SHORT.len())),
        ..grep::Options::default()
    };
    let mut lines = Vec::new();
    let tally = grep::search(&caller.location, &options, &mut lines)?;
    let mut text = String::from_utf8_lossy(&lines).into_owned();
    match tally.failures.len() {
        _ if tally.is_cut_short => text.push_str(CUT_SHORT),
        0 if tally.matched => {}
        0 => text.push_str("No matches."),
        unread => write!(text, "({unread} files could not be read)")?,
    }
    Ok(text.trim_end().to_owned())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NextArguments {
    paths: Option<Vec<PathBuf>>,
    limit: Option<usize>,
}

fn next(caller: &Caller, arguments: Value) -> Result<String> {
    let NextArguments { paths, limit } = parse(arguments)?;
    let paths = paths.iter().flatten().map(|path| caller.file(path)).collect::<Result<_>>()?;
    let request = NextRequest { paths, limit: checked_limit(limit)?, asker: caller.asker("next", ""), explain: false };
    Ok(listing(Client::new(&caller.location).next(request)?, &caller.location, FIND_BUDGET))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FeedbackArguments {
    verdict: Verdict,
    path: PathBuf,
    query: Option<String>,
}

fn feedback(caller: &Caller, arguments: Value) -> Result<String> {
    let FeedbackArguments { verdict, path, query } = parse(arguments)?;
    let Asker { session, agent, .. } = caller.asker("feedback", query.as_deref().unwrap_or_default());
    let path = caller.file(&path)?;
    ensure!(path.to_path(&caller.location.root).is_file(), "{path} is not a file");
    let act = Act::Feedback { good: verdict == Verdict::Good, path, query: given(query).pop() };
    // The query is not repeated, since it may be someone else's words.
    Ok(match Client::new(&caller.location).request(Request::Feedback(Report { session, agent, time: None, act }))? {
        Reply::Judged(Some(_)) => "Noted.".into(),
        _ => "Noted for the file alone: no query is known for it, so give `query`.".into(),
    })
}

/// A line for each file, and one for what was left out.
fn listing(mut answer: Answer, location: &Location, budget: usize) -> String {
    let text = |answer: &Answer| {
        let mut text = render::plain(answer, |path| printable(location.display(path).as_os_str().as_encoded_bytes()));
        if answer.hits.is_empty() {
            text.push_str("Nothing found.\n");
        }
        let more = (answer.more > 0 && answer.tier.is_some()).then(|| format!("{} more files match", answer.more));
        let left_out: Vec<String> = more.into_iter().chain(answer.note.clone()).collect();
        if !left_out.is_empty() {
            let _ = write!(text, "({})", left_out.join("; "));
        }
        text.trim_end().to_owned()
    };
    // A budget is better spent on more files than on previews, and the best file is named whatever it costs.
    if render::tokens(&text(&answer)) > budget {
        answer.hits.iter_mut().for_each(|hit| hit.preview = None);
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

fn checked_limit(limit: Option<usize>) -> Result<usize> {
    ensure!(limit != Some(0), "`limit` must be at least 1");
    Ok(limit.unwrap_or(DEFAULT_LIMIT))
}

fn checked_budget(budget: Option<usize>, default: usize) -> Result<usize> {
    let budget = budget.unwrap_or(default);
    ensure!(budget >= SMALLEST_BUDGET, "`budget` must be at least {SMALLEST_BUDGET} tokens");
    Ok(budget)
}
