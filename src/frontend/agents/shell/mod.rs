//! Reads what a shell command did to files, without running any of it. What cannot be known is left out.
//!
//! This file follows the flow of a script: its folder, its variables, its pipes. `programs` knows the commands.

mod arguments;
mod dialect;
mod powershell;
mod programs;
mod ranges;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod undo;

use std::path::{Component, Path, PathBuf};

use super::tool_event::{Portion, ToolEvent};
pub use dialect::{Dialect, first_command, quoted};
use programs::Stream;
use scope::{ShellScope, UNKNOWN, is_known};
use syntax::{Body, Input, Joint, Step};

const MAX_SCRIPT_BYTES: usize = 256 << 10;
/// Bounds loops in loops, and shells in shells.
const MAX_STEPS: usize = 500;
const MAX_SHELL_DEPTH: usize = 4;

/// The folder that a client names along with a command.
#[derive(Clone, Copy, Debug)]
pub enum WorkingDir<'a> {
    /// Where the command started.
    Before(&'a Path),
    /// Where the shell stood once it was done, as Claude Code reports it.
    After(&'a Path),
}

/// How a script ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Success,
    Failure,
}

/// The reads, searches, edits, moves and reverts of `script`. If it failed, a change that the failure may have kept from
/// happening is left out.
pub fn events(script: &str, dialect: Dialect, folder: WorkingDir, exit: Exit) -> Vec<ToolEvent> {
    let failed = exit == Exit::Failure;
    let scope = ShellScope { dir: Some(PathBuf::new()), ..ShellScope::default() };
    let mut shell = Shell { scope, events: Vec::new(), drafts: Vec::new(), failed, steps_left: MAX_STEPS, depth: 0 };
    shell.script(script, dialect, Doubt { may_not_have_run: false, is_last: true });
    let start = match (folder, &shell.scope.dir) {
        (WorkingDir::Before(start), _) => Some(start.to_owned()),
        (WorkingDir::After(end), Some(route)) => start_of(route, end),
        (WorkingDir::After(_), None) => None,
    };
    let is_placed = |event: &ToolEvent| match event {
        ToolEvent::Read(path, _) | ToolEvent::Edit(path, _) | ToolEvent::PossibleEdit(path) => is_known(path),
        ToolEvent::Revert(path) | ToolEvent::Reset(path) => is_known(path),
        ToolEvent::Move(from, to) => is_known(from) && is_known(to),
        ToolEvent::Grep(text) | ToolEvent::Search(text) => !text.contains(UNKNOWN),
        _ => true,
    };
    let start = start.unwrap_or_else(|| UNKNOWN.to_string().into());
    let mut events: Vec<ToolEvent> =
        shell.events.into_iter().map(|event| event.under(&start)).filter(is_placed).collect();
    events.dedup();
    events
}

struct Shell {
    scope: ShellScope,
    /// Paths are absolute, or relative to the folder in which the script started.
    events: Vec<ToolEvent>,
    /// The files that a `>` has filled. To move one is to write its target.
    drafts: Vec<PathBuf>,
    failed: bool,
    steps_left: usize,
    depth: usize,
}

/// What a step leaves for the next. The default is that of an unknown program.
#[derive(Default)]
struct StepOutcome {
    output: Stream,
    /// Whether it can be counted on to have succeeded.
    is_reliable: bool,
}

/// Why a step of a script that failed may have changed nothing.
#[derive(Clone, Copy)]
struct Doubt {
    may_not_have_run: bool,
    is_last: bool,
}

impl Shell {
    fn script(&mut self, script: &str, dialect: Dialect, doubt: Doubt) {
        if script.len() <= MAX_SCRIPT_BYTES && self.depth < MAX_SHELL_DEPTH {
            self.depth += 1;
            self.steps(&dialect.parse(script), doubt);
            self.depth -= 1;
        }
    }

    fn steps(&mut self, steps: &[Step], outer: Doubt) {
        let mut pipelines = steps.chunk_by(|_, next| next.joint == Joint::Pipe).peekable();
        let mut is_chain_reliable = true;
        while self.steps_left > 0
            && let Some(pipeline) = pipelines.next()
        {
            match pipeline[0].joint {
                Joint::Or => {
                    self.pass_over(pipeline);
                    continue;
                }
                Joint::Then => is_chain_reliable = true,
                Joint::And | Joint::Pipe => {}
            }
            let may_not_have_run = outer.may_not_have_run || !is_chain_reliable;
            let doubt = Doubt { may_not_have_run, is_last: outer.is_last && pipelines.peek().is_none() };
            is_chain_reliable &= self.pipeline(pipeline, doubt);
        }
    }

    /// Returns whether the pipeline can be counted on to have succeeded.
    fn pipeline(&mut self, steps: &[Step], doubt: Doubt) -> bool {
        let (mut stream, mut is_reliable) = (Stream::Nothing, true);
        let has_run = !(self.failed && doubt.may_not_have_run);
        let outside = (steps.len() > 1).then(|| self.scope.clone());
        for step in steps {
            let Some(steps_left) = self.steps_left.checked_sub(1) else { return false };
            self.steps_left = steps_left;
            let input = match &step.input {
                Some(Input::Text(text)) => Stream::Text(text.clone()),
                Some(Input::File(file)) => self.scope.file(file).map_or(Stream::Foreign, Stream::of_file),
                None => stream,
            };
            let known = self.events.len();
            StepOutcome { output: stream, is_reliable } = self.body(&step.body, input, doubt);
            if let Some(output) = &step.output {
                // What a group of commands printed went to the file, and not to the agent.
                self.events.extract_if(known.., |event| matches!(event, ToolEvent::Read(..))).for_each(drop);
                if has_run && let Some(file) = self.scope.file(&output.file) {
                    if !output.appends {
                        if let Stream::Text(text) = &stream {
                            self.scope.texts.insert(file.clone(), text.as_str().into());
                        }
                        self.drafts.push(file.clone());
                    }
                    self.events.extend(programs::written(file, &stream, output.appends));
                }
                stream = Stream::Foreign;
            }
        }
        if let Stream::Files(parts) = stream
            && has_run
        {
            self.events.extend(parts.into_iter().map(|(path, portion)| ToolEvent::Read(path, portion)));
        }
        if let Some(outside) = outside {
            self.scope = outside;
        }
        is_reliable
    }

    fn body(&mut self, body: &Body, input: Stream, doubt: Doubt) -> StepOutcome {
        match body {
            Body::Command(words) => {
                let words: Vec<String> = words.iter().map(|word| self.scope.expand(word)).collect();
                return self.command(&words, input, doubt);
            }
            Body::Assignment(name, value) => {
                self.scope.variables.insert(name.clone(), self.scope.expand(value));
                return StepOutcome { output: Stream::Foreign, is_reliable: true };
            }
            Body::Group(steps) => self.steps(steps, doubt),
            Body::Subshell(steps) => self.apart(|shell| shell.steps(steps, doubt)),
            Body::For(name, values, steps) => {
                for value in values {
                    // A round costs a step even if its body does nothing.
                    let Some(steps_left) = self.steps_left.checked_sub(1) else { break };
                    self.steps_left = steps_left;
                    self.scope.variables.insert(name.clone(), self.scope.expand(value));
                    self.steps(steps, doubt);
                }
            }
            Body::Conditional(steps) => self.pass_over(steps),
        }
        StepOutcome::default()
    }

    fn command(&mut self, words: &[String], input: Stream, doubt: Doubt) -> StepOutcome {
        let Some((program, arguments)) = words.split_first() else { return StepOutcome::default() };
        let name = name_of(program);
        let mut outcome = StepOutcome::default();
        match (name, arguments) {
            ("cd" | "pushd" | "popd", _) => {
                let target = arguments.iter().find(|word| !word.starts_with('-'));
                self.scope.dir = target.and_then(|target| self.scope.place(target));
                outcome.is_reliable = true;
            }
            ("exit", _) if self.depth == 1 => self.steps_left = 0,
            ("bash" | "sh" | "zsh" | "dash", _) => {
                let is_script_flag =
                    |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
                let script = match (arguments.iter().position(is_script_flag), &input) {
                    (Some(at), _) => arguments.get(at + 1),
                    (None, Stream::Text(text)) if arguments.iter().all(|word| word.starts_with('-')) => Some(text),
                    (None, _) => None,
                };
                if let Some(script) = script.filter(|script| !script.contains(UNKNOWN)) {
                    self.apart(|shell| shell.script(script, Dialect::Posix, doubt));
                }
            }
            ("pwsh" | "powershell", _) => {
                let is_script_flag = |word: &String| word.len() > 1 && "-command".starts_with(&word.to_lowercase());
                let script = arguments.iter().position(is_script_flag).map(|at| arguments[at + 1..].join(" "));
                if let Some(script) = script.filter(|script| !script.contains(UNKNOWN)) {
                    self.apart(|shell| shell.script(&script, Dialect::PowerShell, doubt));
                }
            }
            ("git", [option, dir, rest @ ..]) if option == "-C" => self.apart(|shell| {
                shell.scope.dir = shell.scope.place(dir);
                outcome = shell.subcommand(name, rest, input, doubt);
            }),
            ("git" | "brainbox", _) => outcome = self.subcommand(name, arguments, input, doubt),
            // Its input names files, which are not known here.
            ("xargs", _) => outcome = self.program(unwrapped(arguments), Stream::Nothing, doubt),
            ("env" | "sudo" | "time" | "timeout" | "nice" | "nohup" | "command" | "stdbuf", _) => {
                let wrapped = unwrapped(arguments);
                let changes_dir = arguments[..arguments.len() - wrapped.len()].iter().any(|word| word == "-C");
                if !changes_dir && self.steps_left > 0 {
                    self.steps_left -= 1;
                    outcome = self.command(wrapped, input, doubt);
                }
            }
            _ => outcome = self.program(words, input, doubt),
        }
        outcome
    }

    fn subcommand(&mut self, name: &str, arguments: &[String], input: Stream, doubt: Doubt) -> StepOutcome {
        let mut words: Vec<String> = arguments.iter().skip_while(|word| word.starts_with("--")).cloned().collect();
        if let Some(first) = words.first_mut() {
            *first = format!("{name} {first}");
        }
        self.program(&words, input, doubt)
    }

    fn program(&mut self, words: &[String], input: Stream, doubt: Doubt) -> StepOutcome {
        let Some((program, arguments)) = words.split_first() else { return StepOutcome::default() };
        let name = name_of(program);
        let effect = programs::effect(name, arguments, input, &self.scope);
        let is_doubted = self.failed && (doubt.may_not_have_run || doubt.is_last);
        let is_change = |event: &ToolEvent| {
            matches!(event, ToolEvent::Edit(..) | ToolEvent::Move(..) | ToolEvent::Revert(_) | ToolEvent::Reset(_))
        };
        let stands = |event: &ToolEvent| !is_doubted || !is_change(event);
        for event in effect.events.into_iter().filter(stands) {
            self.events.push(match event {
                ToolEvent::Move(from, to) if self.drafts.contains(&from) => ToolEvent::Edit(to, Portion::Whole),
                other => other,
            });
        }
        StepOutcome { output: effect.output, is_reliable: effect.is_reliable }
    }

    /// Steps that may not have run teach nothing, and make unknown whatever they would have changed.
    fn pass_over(&mut self, steps: &[Step]) {
        for step in steps {
            match &step.body {
                Body::Command(words) => {
                    if words.first().is_some_and(|name| matches!(&*self.scope.expand(name), "cd" | "pushd" | "popd")) {
                        self.scope.dir = None;
                    }
                }
                Body::Assignment(name, _) => drop(self.scope.variables.remove(name)),
                Body::Group(steps) | Body::For(_, _, steps) | Body::Conditional(steps) => self.pass_over(steps),
                Body::Subshell(_) => {}
            }
        }
    }

    fn apart(&mut self, run: impl FnOnce(&mut Self)) {
        let outside = self.scope.clone();
        run(self);
        self.scope = outside;
    }
}

/// A program's name without its folder, and without the ending that it has on Windows.
fn name_of(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    [".exe", ".cmd", ".EXE"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The command that a wrapper such as `env A=1` or `timeout -k 1 5s` runs.
fn unwrapped(arguments: &[String]) -> &[String] {
    let is_program = |word: &String| word.starts_with(|c: char| c.is_alphabetic() || c == '/') && !word.contains('=');
    &arguments[arguments.iter().position(is_program).unwrap_or(arguments.len())..]
}

/// Where a script started, given that its `cd`s took it along `route` and the shell is now in `end`.
fn start_of(route: &Path, end: &Path) -> Option<PathBuf> {
    let ups = route.components().take_while(|part| *part == Component::ParentDir).count();
    let down: PathBuf = route.components().skip(ups).collect();
    if !end.ends_with(&down) {
        // The client put the shell back, as it does after a failure or a trip out of the project.
        return Some(end.to_owned());
    }
    let top = end.ancestors().nth(down.components().count())?;
    // The names of the folders that it climbed out of are lost, and so are the files that it used in them.
    Some(std::iter::repeat_n(UNKNOWN.to_string(), ups).fold(top.to_owned(), |dir, name| dir.join(name)))
}
