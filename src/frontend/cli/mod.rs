//! The command line: parses the arguments, runs one command, and turns its outcome into an exit status.

mod answer;
mod cases;
mod completions;
mod config;
mod confirm;
mod daemon;
mod doctor;
mod eval;
mod eval_log;
mod event_line;
mod exclusion;
mod export;
mod feedback;
mod figures;
mod find;
mod forget;
mod graph;
mod grep;
mod help;
mod hook;
mod import;
mod index;
mod inspect;
mod lsp;
mod man;
mod map;
mod next;
mod no_files;
mod pick;
mod pin;
mod record;
mod setup;
mod sleep;
mod stats;
mod status;
mod sync;
mod train;
mod uses;
mod weights;

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};

use crate::base::text::{printable, printable_json, printable_lines};
use crate::engine::config::Config;
use crate::frontend::folder::Folder;
use crate::workspace::location::Location;

/// Where a flag that every command has stands in their help.
const AFTER_OWN_FLAGS: usize = 900;

/// Finds files for coding agents and editors, and learns which files answer which request.
#[derive(Parser)]
#[command(name = "brainbox", version, max_term_width = 100)]
struct Cli {
    /// Work as if started in DIR
    #[arg(long, global = true, value_name = "DIR", display_order = AFTER_OWN_FLAGS)]
    root: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

// In the order of the help. Only the chosen command's arguments are built, since every hook pays for the start. They
// are added after its description, which a doc comment on one of their structs would so replace.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find the files, and the lines in them, that answer a question
    Find(find::Args),
    /// List where a symbol is defined and used, by name
    Uses(uses::Args),
    /// Print the lines that match, as ripgrep does, with the best-known files first
    Grep(Box<grep::Args>),
    /// Predict the files that will be needed next
    Next(next::Args),
    /// Print a short overview of the repository
    Map(map::Args),

    /// Connect the installed coding agents
    Setup(setup::Args),
    /// Check the agents' connections, and say how to mend them
    Doctor,
    /// Take an agent's event on stdin, and reply with any hint
    Hook(hook::Args),
    /// Suggest paths for Claude Code's @ picker, whose query is on stdin
    Pick,
    /// Serve an agent over the Model Context Protocol, on stdin and stdout
    Mcp,
    /// Serve an editor over the Language Server Protocol, on stdin and stdout
    Lsp(lsp::Args),

    /// Tell the memory what happened
    Record(record::Args),
    /// Say that a file was, or was not, the answer to a query
    Feedback(feedback::Args),
    /// Keep what is known of a file from fading
    Pin(pin::Args),
    /// Let a pinned file fade again
    Unpin(pin::Args),
    /// Erase a path, words, a query, an agent or everything from the memory, for good
    Forget(forget::Args),
    /// Consolidate the memory now, as the daemon does when it is idle
    Sleep(sleep::Args),

    /// Show what is remembered about a file or a query, and where it came from
    Inspect(inspect::Args),
    /// Show the memory's size, and how its predictions have fared
    Stats(stats::Args),
    /// Draw the memory as a page for a browser, or as DOT or JSON
    Graph(graph::Args),
    /// Measure the ranking on this repository's own history or prompts, or on labelled cases
    Eval(eval::Args),

    /// Print the memory's log, one JSON object a line
    Export(export::Args),
    /// Learn from an export, or from an agent's past sessions
    Import(import::Args),
    /// Share the memory with other clones, through a ref on a git remote
    Sync(sync::Args),

    /// Show what the daemon is doing
    Status(status::Args),
    /// Wait until the files and the git history are indexed; any query starts that work
    Index,
    /// Stop the daemon
    Stop,
    /// Run the daemon in the foreground; a command that needs it starts it otherwise
    Daemon(daemon::Args),

    /// Check config.toml, and print every setting
    Config,
    /// Print the completion script for a shell
    Completions(completions::Args),
    /// Print the manual page
    Man,

    /// Fit the ranking's weights. It is for brainbox's developers, and may change in any release
    #[command(subcommand, hide = true)]
    Train(train::TrainCommand),
}

impl Command {
    /// Whether it reports a faulty configuration in its own way.
    fn checks_config(&self) -> bool {
        use Command::*;
        matches!(self, Config | Daemon(_) | Doctor | Export(_) | Import(_) | Status(_) | Sync(_))
    }
}

/// How a command ended, short of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Done,
    NothingFound,
    /// An editor said `exit` without `shutdown`, for which its protocol asks for status 1.
    EndedEarly,
    /// Part of the work failed, and the command has said which.
    PartlyFailed,
}

/// Runs the `brainbox` command with this process's arguments.
pub fn run() -> ExitCode {
    crate::base::platform::prepare_process();
    match parse().and_then(dispatch) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::NothingFound | Outcome::EndedEarly) => ExitCode::from(1),
        Ok(Outcome::PartlyFailed) => ExitCode::from(2),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            warn(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Exits, as clap does, after printing help or most kinds of misuse.
fn parse() -> Result<Cli> {
    Cli::try_parse_from(find::shield_query(std::env::args_os().collect())).map_err(|error| {
        let cli = Cli::command();
        let named = std::env::args_os().skip(1).find_map(|word| cli.find_subcommand(word));
        match named.map(clap::Command::get_name) {
            Some("grep") if let Some(advice) = grep::unsupported_flag(&error) => advice,
            // An agent gives its hook a pipe, and a person who tries it by hand should see the mistake.
            Some("hook") if error.use_stderr() && !io::stdin().is_terminal() => hook::excuse(&error),
            // clap would repeat the word as it is, and a shell's `*` makes words of other people's file names.
            _ if error.use_stderr() && !std::env::args_os().all(is_printable) => {
                let shown = std::env::args_os().map(|word| printable(word.as_encoded_bytes()));
                Cli::try_parse_from(shown).map_or_else(|error| error.exit(), |_| anyhow!("an argument is not text"))
            }
            Some(_) => error.exit(),
            None => help::with_overview().try_get_matches().err().unwrap_or(error).exit(),
        }
    })
}

fn dispatch(cli: Cli) -> Result<Outcome> {
    let checks_config = cli.command.checks_config();
    let location = || {
        let location = Location::discover(cli.root.as_deref())?;
        if !checks_config {
            Config::load(&location.state_dir).problems.iter().for_each(|problem| warn(problem));
        }
        anyhow::Ok(location)
    };
    match cli.command {
        Command::Find(args) => find::run(args, &location()?),
        Command::Uses(args) => uses::run(args, &location()?),
        Command::Grep(args) => grep::run(*args, &location()?),
        Command::Next(args) => next::run(args, &location()?),
        Command::Map(args) => map::run(args, &location()?),
        Command::Setup(args) => setup::run(args, cli.root.as_deref()),
        Command::Doctor => doctor::run(&location()?),
        Command::Hook(args) => hook::run(args, cli.root.as_deref()),
        Command::Pick => pick::run(cli.root.as_deref()),
        Command::Mcp => crate::frontend::mcp::serve(cli.root).map(|()| Outcome::Done),
        Command::Lsp(args) => lsp::run(args, cli.root),
        Command::Record(args) => record::run(args, &location()?),
        Command::Feedback(args) => feedback::run(args, &location()?),
        Command::Pin(args) => pin::pin(args, &location()?),
        Command::Unpin(args) => pin::unpin(args, &location()?),
        Command::Forget(args) => forget::run(args, &location()?),
        Command::Sleep(args) => sleep::run(args, &location()?),
        Command::Inspect(args) => inspect::run(args, &location()?),
        Command::Stats(args) => stats::run(args, &location()?),
        Command::Graph(args) => graph::run(args, &location()?),
        Command::Eval(args) => eval::run(args, &location()?),
        Command::Export(args) => export::run(args, &location()?),
        Command::Import(args) => import::run(args, &location()?),
        Command::Sync(args) => sync::run(args, &location()?),
        Command::Status(args) => status::run(args, &location()?),
        Command::Index => index::run(&location()?),
        Command::Stop => Folder::new(&location()?).stop().map(|()| Outcome::Done),
        Command::Daemon(args) => daemon::run(args, &location()?),
        Command::Config => config::run(&location()?),
        Command::Completions(args) => completions::run(args),
        Command::Man => man::run(),
        Command::Train(command) => train::run(command, location),
    }
}

/// Parses a flag's count. clap's own range would answer a 0 with "0 is not in 1..=4294967295".
fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse::<u32>()
        .ok()
        .filter(|&count| count > 0)
        .map(|count| count as usize)
        .ok_or("it must be a whole number, from 1")
}

/// Prints a message, which may quote other people's text, on stderr.
fn warn(message: &str) {
    eprintln!("brainbox: {}", printable_lines(message));
}

/// One line of JSON that is safe on a terminal.
fn json_line(value: &impl serde::Serialize) -> Result<String> {
    Ok(printable_json(serde_json::to_string(value)? + "\n"))
}

fn is_printable(word: OsString) -> bool {
    word == *printable(word.as_encoded_bytes())
}

/// A reader such as `head` has seen enough, which is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

fn terminal_wants_color() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}
