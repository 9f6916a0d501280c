//! What the programs that agents use for reading, searching and editing do with their arguments.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::scope::ShellScope;
use super::{ranges, undo};
use crate::frontend::agents::patch;
use crate::frontend::agents::tool_event::{Portion, ToolEvent};

/// A search that names more files than this is a sweep, and no look at any one of them.
const MAX_FILES_IN_A_LOOK: usize = 3;
const MAX_NAMES_IN_A_PROGRAM: usize = 16;

/// Where the output of a build or a test run is put. Writing it there edits nothing.
const CAPTURE_EXTENSIONS: [&str; 6] = ["log", "out", "txt", "tmp", "diff", "patch"];

const GREP_VALUED: &str = "A B C D d e f m after-context before-context context regexp file max-count include \
                           exclude exclude-dir exclude-from directories devices label max-depth threads";
const RG_VALUED: &str = "A B C E M T d e f g j m r t after-context before-context context regexp file max-count glob \
                         iglob type type-not type-add max-depth max-columns max-filesize replace sort sortr threads \
                         encoding engine color colors ignore-file pre root session";
const FD_VALUED: &str = "E S c d e j o t exclude size color max-depth min-depth extension threads owner type \
                         changed-within changed-before base-directory search-path max-results";

/// What flows into or out of a program.
#[derive(Clone, Debug, Default)]
pub enum Stream {
    /// No pipe or redirect leads here.
    Nothing,
    /// The output of a program of which nothing is known.
    #[default]
    Foreign,
    /// A list of file names.
    Names,
    /// Text that the script spells out.
    Text(String),
    /// Parts of files, which the agent reads if they reach the end of the pipeline.
    Files(Vec<(PathBuf, Portion)>),
}

impl Stream {
    pub fn of_file(path: PathBuf) -> Self {
        Self::Files(vec![(path, Portion::Whole)])
    }
}

/// What one command did.
#[derive(Default)]
pub struct Effect {
    pub events: Vec<ToolEvent>,
    pub output: Stream,
    /// Whether it can be counted on to succeed when its files exist. A search that finds nothing fails.
    pub is_reliable: bool,
}

pub fn effect(name: &str, words: &[String], input: Stream, scope: &ShellScope) -> Effect {
    let call = Invocation { words, input, scope };
    match name {
        "cat" | "less" | "more" => call.show(&Arguments::split(words, "").operands, &[Portion::Whole]),
        "nl" => call.show(&Arguments::split(words, "b d f h i l n s v w").operands, &[Portion::Whole]),
        "bat" | "batcat" => call.bat(),
        "cut" => call.show(&Arguments::split(words, "b c d f").operands, &[Portion::Whole]),
        "head" => call.end(ranges::head),
        "tail" => call.end(ranges::tail),
        "sed" | "gsed" => call.sed(),
        "awk" | "gawk" | "mawk" => call.awk(),
        "perl" => call.perl(),
        "grep" | "egrep" | "fgrep" | "ag" | "ack" => call.grep(GREP_VALUED),
        "rg" => call.grep(RG_VALUED),
        "find" => call.find(),
        "fd" | "fdfind" => searched(Arguments::split(words, FD_VALUED).operands.into_iter().take(1)),
        "echo" | "printf" => reliable(Vec::new(), Stream::Text(Arguments::split(words, "").operands.join(" "))),
        "ls" | "git ls-files" => reliable(Vec::new(), Stream::Names),
        "python" | "python3" | "node" | "ruby" => call.inline_program(),
        "mkdir" | "touch" | "pwd" | "true" => reliable(Vec::new(), Stream::Foreign),
        "tee" => call.tee(),
        "mv" | "git mv" => call.transfer(ToolEvent::Move),
        "cp" => call.transfer(|_, to| ToolEvent::Edit(to, Portion::Whole)),
        "apply_patch" | "applypatch" | "patch" | "git apply" => call.patch(),
        "git checkout" => undone(undo::checkout(words, scope)),
        "git restore" => undone(undo::restore(words, scope)),
        "git reset" => undone(undo::reset(words, scope)),
        "git grep" => call.grep(GREP_VALUED),
        "brainbox grep" | "brainbox find" if words.iter().any(|word| word == "--no-learn") => Effect::default(),
        "brainbox grep" => call.grep(RG_VALUED),
        "brainbox find" => call.ask(),
        "brainbox uses" => searched(Arguments::split(words, "n g limit glob budget root").operands),
        _ => Effect::default(),
    }
}

/// The edit that writing `content` to `path` amounts to.
pub fn written(path: PathBuf, content: &Stream, appends: bool) -> Option<ToolEvent> {
    let is_capture = path.extension().is_some_and(|found| CAPTURE_EXTENSIONS.iter().any(|&known| found == known));
    match content {
        _ if path.starts_with("/dev") => None,
        Stream::Foreign if is_capture => None,
        Stream::Text(text) if appends => Some(ToolEvent::Edit(path, Portion::Text(text.clone()))),
        _ => Some(ToolEvent::Edit(path, Portion::Whole)),
    }
}

struct Invocation<'a> {
    words: &'a [String],
    input: Stream,
    scope: &'a ShellScope,
}

impl Invocation<'_> {
    fn paths(&self, operands: &[&str]) -> Vec<PathBuf> {
        operands.iter().filter_map(|operand| self.scope.place(operand)).collect()
    }

    /// A filter that passes on `portions` of the files named, or else of its input.
    fn show(self, operands: &[&str], portions: &[Portion]) -> Effect {
        let parts = match self.input {
            _ if operands.iter().any(|&operand| operand != "-") => {
                self.paths(operands).into_iter().map(|path| (path, Portion::Whole)).collect()
            }
            // The lines of several parts are numbered as one stream, so a range says nothing about any one of them.
            Stream::Files(parts) if parts.len() > 1 && portions != [Portion::Whole] => {
                let parts = parts.into_iter().map(|(path, _)| (path, Portion::Unknown));
                return reliable(Vec::new(), Stream::Files(parts.collect()));
            }
            Stream::Files(parts) => parts,
            other => return reliable(Vec::new(), other),
        };
        let narrowed = |(path, outer): &(PathBuf, Portion)| -> Vec<_> {
            portions.iter().map(|inner| (path.clone(), ranges::within(outer, inner))).collect()
        };
        reliable(Vec::new(), Stream::Files(parts.iter().flat_map(narrowed).collect()))
    }

    fn edit(&self, operands: &[&str], portions: &[Portion]) -> Effect {
        let edits = self.paths(operands).into_iter().flat_map(|path| patch::edits(path, portions.to_vec()));
        reliable(edits.collect(), Stream::Foreign)
    }

    /// `head` or `tail`.
    fn end(self, span_of: fn(&str) -> Portion) -> Effect {
        let arguments = Arguments::split(self.words, "n c lines bytes");
        let count = arguments.values("n lines NUMBER").pop().unwrap_or("10");
        let portion = if arguments.has("c bytes") { Portion::Unknown } else { span_of(count) };
        self.show(&arguments.operands, &[portion])
    }

    fn bat(self) -> Effect {
        let arguments = Arguments::split(self.words, "r l H line-range language style theme color paging");
        let range = arguments.values("r line-range").pop().map(|range| format!("{}p", range.replace(':', ",")));
        let portions = range.map_or(Some(vec![Portion::Whole]), |range| ranges::sed_addresses(&range));
        self.show(&arguments.operands, &portions.unwrap_or(vec![Portion::Unknown]))
    }

    fn sed(self) -> Effect {
        let mut arguments = Arguments::split(self.words, "e f l i? expression file");
        // BSD's `-i` takes the backup's suffix as a word of its own, which is nearly always empty.
        arguments.operands.retain(|operand| !operand.is_empty());
        let script = arguments.take_scripts("e f expression file").join("\n");
        let portions = ranges::sed_addresses(&script);
        if arguments.has("i in-place") {
            return self.edit(&arguments.operands, &portions.unwrap_or_default());
        }
        let portions = match script.strip_suffix('q') {
            _ if arguments.has("n quiet silent") => portions,
            Some(count) => Some(vec![ranges::head(count)]),
            None => None,
        };
        self.show(&arguments.operands, &portions.unwrap_or(vec![Portion::Unknown]))
    }

    fn awk(self) -> Effect {
        let mut arguments = Arguments::split(self.words, "F f i v");
        let portion = arguments.take_scripts("f").first().and_then(|program| ranges::awk_condition(program));
        if arguments.values("i").contains(&"inplace") {
            return self.edit(&arguments.operands, &[]);
        }
        self.show(&arguments.operands, &[portion.unwrap_or(Portion::Unknown)])
    }

    fn perl(self) -> Effect {
        let arguments = Arguments::split(self.words, "e E I M i?");
        if arguments.has("i") && arguments.has("e E") { self.edit(&arguments.operands, &[]) } else { Effect::default() }
    }

    fn grep(self, valued: &str) -> Effect {
        let mut arguments = Arguments::split(self.words, valued);
        if arguments.has("files") {
            return searched(arguments.values("g glob iglob"));
        }
        let patterns = if arguments.has("f file") { Vec::new() } else { arguments.take_scripts("e regexp") };
        // Sifting the output of another program, or leaving lines out, says nothing about what is sought.
        let is_sifting = arguments.operands.is_empty() && matches!(self.input, Stream::Foreign | Stream::Text(_));
        let sought = if is_sifting || arguments.has("v invert-match") { Vec::new() } else { patterns };
        let mut effect = searched(sought);
        let shows_lines = !arguments.has("c l L q count files-with-matches files-without-match quiet");
        effect.output = match self.show(&arguments.operands, &[Portion::Unknown]).output {
            Stream::Files(parts) if shows_lines && parts.len() <= MAX_FILES_IN_A_LOOK => Stream::Files(parts),
            _ => Stream::Foreign,
        };
        effect
    }

    fn find(self) -> Effect {
        let word = |at: usize| self.words.get(at).map_or("", String::as_str);
        let is_wanted_name = |&at: &usize| {
            matches!(word(at), "-name" | "-iname" | "-path" | "-ipath" | "-regex" | "-iregex")
                && !matches!(word(at.wrapping_sub(1)), "!" | "-not")
                && word(at + 2) != "-prune"
        };
        let command = self.words.iter().position(|word| word == "-exec").map(|at| &self.words[at + 1..]);
        let command = command.and_then(<[String]>::split_first);
        if self.words.iter().any(|word| word == "-delete") || command.is_some_and(|(name, _)| name == "rm") {
            return Effect::default();
        }
        let mut found = searched((0..self.words.len()).filter(is_wanted_name).map(|at| word(at + 1)));
        if let Some((name, words)) = command.filter(|(name, _)| *name != "find") {
            found.events.extend(effect(name, words, Stream::Nothing, self.scope).events);
        }
        found
    }

    fn tee(self) -> Effect {
        let arguments = Arguments::split(self.words, "");
        let write = |path| written(path, &self.input, arguments.has("a append"));
        reliable(self.paths(&arguments.operands).into_iter().filter_map(write).collect(), self.input)
    }

    /// `mv` or `cp`. `event` says what becomes of a source and the target.
    fn transfer(self, event: fn(PathBuf, PathBuf) -> ToolEvent) -> Effect {
        let mut arguments = Arguments::split(self.words, "t S target-directory suffix");
        let target = arguments.values("t target-directory").pop().or_else(|| arguments.operands.pop());
        let Some(to) = target.and_then(|target| self.scope.place(target)) else { return Effect::default() };
        let events = self.paths(&arguments.operands).into_iter().map(|from| event(from, to.clone()));
        reliable(events.collect(), Stream::Foreign)
    }

    fn patch(self) -> Effect {
        let arguments = Arguments::split(self.words, "p i d directory");
        let named = arguments.values("i").pop().or(arguments.operands.first().copied()).unwrap_or_default();
        let text = match &self.input {
            _ if arguments.has("dry-run check stat R reverse d directory cached") => "",
            Stream::Text(text) => text,
            Stream::Files(parts) => parts.first().and_then(|(path, _)| self.scope.written(path)).unwrap_or_default(),
            _ => self.scope.place(named).and_then(|path| self.scope.written(&path)).unwrap_or(named),
        };
        let place = |path: &Path| self.scope.place(path.to_str()?);
        let placed = |event| match event {
            ToolEvent::Edit(path, portion) => Some(ToolEvent::Edit(place(&path)?, portion)),
            ToolEvent::Move(from, to) => Some(ToolEvent::Move(place(&from)?, place(&to)?)),
            _ => None,
        };
        Effect { events: patch::events(text).into_iter().filter_map(placed).collect(), ..Effect::default() }
    }

    /// A program in another language cannot be followed. If it writes at all, it may have written the files it names.
    fn inline_program(self) -> Effect {
        let source = match &self.input {
            Stream::Text(text) => text,
            _ => Arguments::split(self.words, "c e").values("c e").pop().unwrap_or_default(),
        };
        if !source.contains("write") {
            return Effect::default();
        }
        let is_file_name =
            |text: &&str| text.contains('.') && text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let names: Vec<&str> = source.split(['\'', '"']).filter(is_file_name).take(MAX_NAMES_IN_A_PROGRAM).collect();
        Effect { events: self.paths(&names).into_iter().map(ToolEvent::PossibleEdit).collect(), ..Effect::default() }
    }

    /// `brainbox find`. With a session of its own it has told brainbox everything already.
    fn ask(self) -> Effect {
        let arguments = Arguments::split(self.words, "n g t limit glob type budget session root");
        let query = match (&arguments.operands[..], self.input) {
            _ if arguments.has("session") => return Effect::default(),
            (["-"], Stream::Text(text)) => text,
            (["-"], _) => return Effect::default(),
            (words, _) => words.join(" "),
        };
        Effect { events: vec![ToolEvent::Search(query)], ..Effect::default() }
    }
}

fn reliable(events: Vec<ToolEvent>, output: Stream) -> Effect {
    Effect { events, output, is_reliable: true }
}

/// Git fails for a file that it does not track, or a branch that it cannot switch to.
fn undone(events: Vec<ToolEvent>) -> Effect {
    Effect { events, ..Effect::default() }
}

fn searched<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Effect {
    Effect {
        events: patterns.into_iter().filter_map(ToolEvent::grep).collect(),
        output: Stream::Names,
        is_reliable: false,
    }
}
