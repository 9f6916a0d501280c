//! `brainbox find`: where is it?

use std::ffi::OsString;
use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};

use super::Outcome;
use super::answer::{AnswerArgs, OutputForm, palette};
use crate::base::text;
use crate::frontend::folder::Folder;
use crate::frontend::render::{code, uses};
use crate::protocol::{Answer, FindRequest, MAX_QUERY_BYTES};
use crate::workspace::location::Location;

/// The command is among the first so many words, as in `brainbox --root DIR find`.
const COMMAND_WITHIN: usize = 4;

const EXAMPLES: &str = "Examples:
  brainbox find where is the session cookie signed
  brainbox find --code how are retries spaced out
  brainbox find -t py Cart.add_item
  pytest 2>&1 | brainbox find -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Prose, a symbol, a path, a line of code, a stack trace or a bug report; `-` reads it from stdin
    #[arg(required = true)]
    query: Vec<String>,
    /// Only files that match GLOB, or with `!GLOB` do not; as in .gitignore at the workspace's root
    #[arg(short, long)]
    glob: Vec<String>,
    /// Only files of this type, such as `rust` or `py`
    #[arg(short, long = "type", value_name = "TYPE")]
    types: Vec<String>,
    /// Print the source of the likeliest places, within --budget or else 2000 tokens
    #[arg(long, conflicts_with_all = ["paths_only", "explain"])]
    code: bool,
    /// Print a line for each place, not for each file
    #[arg(long, conflicts_with_all = ["paths_only", "explain", "json", "code"])]
    spans: bool,
    #[command(flatten)]
    answer: AnswerArgs,
    /// Rank by content alone, with neither past use nor git history
    #[arg(long)]
    no_memory: bool,
    /// The query is being typed: its last word is a prefix, and it teaches nothing
    #[arg(long)]
    typing: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let query = if args.query == ["-"] { read_stdin()? } else { args.query.join(" ") };
    ensure!(args.typing || !query.trim().is_empty(), "the query is empty");
    let request = FindRequest {
        query,
        limit: args.answer.limit,
        globs: args.glob.clone(),
        types: args.types.clone(),
        asker: args.answer.asker(),
        no_memory: args.no_memory,
        explain: args.answer.explain,
        typing: args.typing,
        nested_at: None,
    };
    let form = if args.spans { OutputForm::Spans } else { args.answer.form() };
    let (folder, budget) = (Folder::new(location), args.answer.budget.unwrap_or(code::DEFAULT_BUDGET));
    // Scripts rely on the shape of the other forms, so there the uses come as results.
    let is_for_reading = form == OutputForm::Long || args.code && form != OutputForm::Json;
    if is_for_reading && let Some(found) = folder.uses_asked_for(&request, uses::limit_for(budget)) {
        io::stdout().write_all(uses::text(&found, location, budget).as_bytes())?;
        return Ok(Outcome::Done);
    }
    let outcome = if !args.code {
        args.answer.print(folder.find(request)?, form, location)
    } else if form == OutputForm::Json {
        let answer = folder.find(request)?;
        print(&code::json(&answer, &location.root, budget), &answer)
    } else {
        let (answer, callers) = folder.find_with_callers(request)?;
        print(&code::text(&answer, callers.as_ref(), location, budget, palette()), &answer)
    };
    super::no_files::explain(outcome?, args.glob, args.types, location)
}

fn print(text: &str, answer: &Answer) -> Result<Outcome> {
    io::stdout().write_all(text.as_bytes())?;
    Ok(if answer.hits.is_empty() { Outcome::NothingFound } else { Outcome::Done })
}

/// Keeps a query such as `-> None` from being read as a flag, which never holds a space. The query is trimmed later.
pub fn shield_query(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let command = arguments.iter().take(COMMAND_WITHIN).position(|word| word == "find" || word == "grep");
    let Some(command) = command.filter(|&at| arguments[at] == "find") else { return arguments };
    for word in &mut arguments[command..] {
        let head = word.to_str().and_then(|word| word.split_once(' ')).map(|(head, _)| head);
        if head.is_some_and(|head| head.starts_with('-') && !head.contains('=')) {
            *word = format!(" {}", word.display()).into();
        }
    }
    arguments
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    // Enough to see that it is too long, even in UTF-16.
    io::stdin().take(2 * MAX_QUERY_BYTES as u64 + 4).read_to_end(&mut bytes).context("cannot read the query")?;
    Ok(text::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes)).into_owned())
}
