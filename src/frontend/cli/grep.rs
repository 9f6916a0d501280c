//! `brainbox grep`: ripgrep's flags, turned into a search's options.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use clap::error::{ContextKind, ErrorKind};

use super::Outcome;
use crate::frontend::grep::{self, BadPattern, CaseMode, Format, LineLayout, Matching, Options, Remedy};
use crate::protocol::Asker;
use crate::workspace::location::Location;

// As in ripgrep, a flag may be repeated, and the later of two opposed flags wins.
#[derive(clap::Args)]
#[command(args_override_self = true, after_help = "The flags are ripgrep's. For one that is not listed, use rg.")]
pub struct Args {
    /// A regex; with -e, this is the first PATH
    #[arg(required_unless_present = "regexp")]
    pattern: Option<OsString>,
    /// Files and folders to search, even if ignored [default: the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A pattern, which may start with a dash; may be repeated
    #[arg(short = 'e', long, value_name = "PATTERN", allow_hyphen_values = true)]
    regexp: Vec<String>,
    /// The session that is searching
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Leave no trace in memory
    #[arg(long)]
    no_learn: bool,

    #[command(flatten)]
    matching: MatchingArgs,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    layout: LayoutArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Matching")]
struct MatchingArgs {
    /// Take the patterns as plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Ignore case
    #[arg(short, long, overrides_with_all = ["smart_case", "case_sensitive"])]
    ignore_case: bool,
    /// Ignore case unless the pattern has a capital
    #[arg(short = 'S', long, overrides_with = "case_sensitive")]
    smart_case: bool,
    /// Heed case, which is the default
    #[arg(short = 's', long)]
    case_sensitive: bool,
    /// Match only whole words
    #[arg(short, long, overrides_with = "line_regexp")]
    word_regexp: bool,
    /// Match only whole lines
    #[arg(short = 'x', long)]
    line_regexp: bool,
    /// Take the lines that do not match
    #[arg(short = 'v', long)]
    invert_match: bool,
    /// Let a match span lines
    #[arg(short = 'U', long)]
    multiline: bool,
    /// With -U, let `.` match a line break
    #[arg(long)]
    multiline_dotall: bool,
    /// Let `$` match before CRLF
    #[arg(long)]
    crlf: bool,
    /// Search binary files as text
    #[arg(short = 'a', long)]
    text: bool,
    /// Stop after NUM matching lines in each file
    #[arg(short, long, value_name = "NUM")]
    max_count: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Files")]
struct FileArgs {
    /// Search only files that match GLOB, or with `!GLOB` skip them
    #[arg(short, long)]
    glob: Vec<String>,
    /// Search only files of this type, such as `rust` or `py`
    #[arg(short, long = "type", value_name = "TYPE")]
    types: Vec<String>,
    /// Skip files of this type
    #[arg(short = 'T', long, value_name = "TYPE")]
    type_not: Vec<String>,
    /// Order the files by path, instead of the best-known first
    #[arg(long, value_name = "KEY", value_parser = ["path"])]
    sort: Option<String>,
    /// Say nothing of files that cannot be read
    #[arg(long)]
    no_messages: bool,
    /// ripgrep's ways to ask for what is always so here.
    #[arg(short = '.', long = "hidden", aliases = ["no-config", "line-buffered", "block-buffered"], hide = true)]
    _always: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Instead of lines")]
struct FormatArgs {
    /// Print the paths that have a match
    #[arg(short = 'l', long, overrides_with_all = ["files_without_match", "count", "count_matches", "json"])]
    files_with_matches: bool,
    /// Print the paths that have none
    #[arg(long, overrides_with_all = ["count", "count_matches", "json"])]
    files_without_match: bool,
    /// Print each file's number of matching lines
    #[arg(short, long, overrides_with_all = ["count_matches", "json"])]
    count: bool,
    /// Print each file's number of matches
    #[arg(long, overrides_with = "json")]
    count_matches: bool,
    /// Print ripgrep's JSON Lines
    #[arg(long)]
    json: bool,
    /// Print nothing: the exit status tells
    #[arg(short, long)]
    quiet: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Layout")]
struct LayoutArgs {
    /// Show NUM lines after each match
    #[arg(short = 'A', long, value_name = "NUM")]
    after_context: Option<u32>,
    /// Show NUM lines before each match
    #[arg(short = 'B', long, value_name = "NUM")]
    before_context: Option<u32>,
    /// Show NUM lines before and after each match
    #[arg(short = 'C', long, value_name = "NUM")]
    context: Option<u32>,
    /// Print only the part of a line that matches
    #[arg(short, long)]
    only_matching: bool,
    /// Print line numbers, which is the default
    #[arg(short = 'n', long, overrides_with = "no_line_number")]
    line_number: bool,
    /// Print no line numbers
    #[arg(short = 'N', long)]
    no_line_number: bool,
    /// Print paths, which is the default
    #[arg(short = 'H', long, overrides_with = "no_filename")]
    with_filename: bool,
    /// Print no paths
    #[arg(short = 'I', long)]
    no_filename: bool,
    /// Print a path once, above its lines, as on a terminal
    #[arg(long, overrides_with = "no_heading")]
    heading: bool,
    /// Print the path on every line, as in a pipe
    #[arg(long)]
    no_heading: bool,
    /// When to use colour [default: auto]
    #[arg(long, value_name = "WHEN")]
    color: Option<When>,
    /// Use colour and headings in a pipe too
    #[arg(short, long)]
    pretty: bool,
    /// Print the column of a line's first match
    #[arg(long)]
    column: bool,
    /// Print each line's offset in its file
    #[arg(short, long)]
    byte_offset: bool,
    /// Print `path:line:column:text` for every match
    #[arg(long)]
    vimgrep: bool,
    /// Leave out indentation
    #[arg(long)]
    trim: bool,
    /// End each path with a NUL
    #[arg(short = '0', long)]
    null: bool,
    /// Leave out the text of lines longer than NUM bytes
    #[arg(short = 'M', long, value_name = "NUM")]
    max_columns: Option<u64>,
    /// With -M, show the start of such lines
    #[arg(long)]
    max_columns_preview: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum When {
    Never,
    Auto,
    #[value(alias = "ansi")]
    Always,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let no_messages = args.files.no_messages;
    let options = args.into_options(io::stdout().is_terminal())?;
    let totals = grep::search(location, &options, &mut io::stdout().lock()).map_err(with_advice)?;
    if !no_messages {
        totals.failures.iter().for_each(|failure| super::warn(failure));
        if totals.is_all_filtered_out {
            super::warn("no files were searched: -g, -t and -T leave none, and they bring no ignored file back");
        }
        if let (Some(unsearched), false) = (&totals.unsearched, totals.matched || options.format.is_quiet()) {
            super::warn(unsearched);
        }
    }
    // As in ripgrep, having nothing to search is an error only if no path was named.
    let has_failed = !totals.failures.is_empty() || (totals.is_all_filtered_out && options.paths.is_empty());
    Ok(match (totals.matched, has_failed) {
        (true, _) if options.format.is_quiet() => Outcome::Done,
        (_, true) => Outcome::PartlyFailed,
        (true, false) => Outcome::Done,
        (false, false) => Outcome::NothingFound,
    })
}

/// What to say in place of `error`, if it is about a flag that `grep` lacks.
pub fn unsupported_flag(error: &clap::Error) -> Option<anyhow::Error> {
    if error.kind() != ErrorKind::UnknownArgument {
        return None;
    }
    let flag = error.get(ContextKind::InvalidArg)?;
    Some(anyhow!("grep does not support {flag}: use rg for that, or put -e before a pattern that starts with a dash"))
}

fn with_advice(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<BadPattern>().and_then(|bad| bad.remedy) {
        Some(Remedy::Multiline) => anyhow!("{error}\nto match across lines, add -U"),
        Some(Remedy::Text) => anyhow!("{error}\nto search binary files, add -a"),
        Some(Remedy::FixedStrings) => anyhow!("{error}\nto search for the text as it is, add -F"),
        None => error,
    }
}

impl Args {
    fn into_options(self, on_terminal: bool) -> Result<Options> {
        let Self { pattern, mut paths, regexp: mut patterns, session, no_learn, matching, files, format, layout } =
            self;
        match pattern {
            Some(pattern) if patterns.is_empty() => patterns.push(
                pattern.into_string().ok().context(r"the pattern is not UTF-8: write such a byte as (?-u:\xE9)")?,
            ),
            Some(path) => paths.insert(0, path.into()),
            None => {}
        }
        ensure!(!paths.iter().any(|path| path == Path::new("-")), "grep does not read stdin: use rg for that");
        ensure!(!paths.iter().any(|path| path.as_os_str().is_empty()), "a PATH is empty");
        Ok(Options {
            patterns,
            paths,
            globs: files.glob,
            types: files.types,
            types_not: files.type_not,
            format: format.choose(layout.only_matching, matching.invert_match),
            matching: matching.into(),
            layout: layout.choose(on_terminal),
            sort_by_path: files.sort.is_some(),
            byte_limit: None,
            asker: Asker { session, agent: None, learn: !no_learn },
            ..Options::default()
        })
    }
}

impl From<MatchingArgs> for Matching {
    fn from(args: MatchingArgs) -> Self {
        Self {
            fixed_strings: args.fixed_strings,
            case: match (args.ignore_case, args.smart_case) {
                (true, _) => CaseMode::Insensitive,
                (_, true) => CaseMode::Smart,
                _ => CaseMode::Sensitive,
            },
            word: args.word_regexp,
            whole_line: args.line_regexp,
            invert: args.invert_match,
            multiline: args.multiline,
            multiline_dotall: args.multiline && args.multiline_dotall,
            crlf: args.crlf,
            text: args.text,
            max_count: args.max_count,
        }
    }
}

impl FormatArgs {
    fn choose(&self, only_matching: bool, invert: bool) -> Format {
        let counts = self.count || self.count_matches;
        // An inverted search has lines to count, but no matches.
        let counts_matches = counts && (self.count_matches || only_matching) && !invert;
        let choices = [
            (self.quiet && self.files_without_match, Format::QuietWithoutMatch),
            (self.quiet, Format::Quiet),
            (self.json, Format::Json),
            (self.files_with_matches, Format::FilesWithMatches),
            (self.files_without_match, Format::FilesWithoutMatch),
            (counts_matches, Format::CountMatches),
            (counts, Format::Count),
        ];
        choices.into_iter().find_map(|(is_chosen, format)| is_chosen.then_some(format)).unwrap_or_default()
    }
}

impl LayoutArgs {
    fn choose(&self, on_terminal: bool) -> LineLayout {
        let context = |own: Option<u32>| own.or(self.context).unwrap_or(0) as usize;
        LineLayout {
            before: context(self.before_context),
            after: context(self.after_context),
            only_matching: self.only_matching,
            no_filename: self.no_filename,
            no_line_number: self.no_line_number,
            heading: (self.heading || self.pretty || on_terminal) && !self.no_heading && !self.vimgrep,
            color: match self.color {
                Some(When::Always) => true,
                Some(When::Never) => false,
                Some(When::Auto) | None => {
                    self.pretty || (on_terminal && !self.vimgrep && super::terminal_wants_color())
                }
            },
            column: self.column || self.vimgrep,
            byte_offset: self.byte_offset,
            vimgrep: self.vimgrep,
            trim: self.trim,
            null: self.null,
            max_columns: self.max_columns.filter(|&columns| columns > 0),
            max_columns_preview: self.max_columns_preview,
            excerpt_bytes: None,
            escape_controls: on_terminal,
        }
    }
}
