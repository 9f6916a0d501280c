//! Picks the line that names a failure, and its trace's frames, out of a command's output. The rest, which may show
//! files, is dropped.

use crate::base::text::{secrets, without_escape_codes};
use crate::memory::failure::FRAME_MARK;

/// How much of a long output's end is looked at.
const MAX_LINES: usize = 400;
const MAX_LINE_BYTES: usize = 300;
/// Most of a deep trace is in libraries, and only the daemon knows which frames are the workspace's.
const MAX_FRAMES: usize = 40;

/// What stands between a file and its line in a frame of Python's.
const PYTHON_LINE: &str = "\", line ";

/// What shells and their tools end a complaint with.
const COMPLAINTS: [&str; 3] = [": No such file or directory", ": command not found", ": Permission denied"];

/// The last exception in `output`, since a traceback ends with its cause; or else the first error, since a compiler's
/// later ones follow from it. Its frames follow it, each after a `FRAME_MARK`.
pub fn error_with_frames(output: &str) -> Option<String> {
    let output = without_escape_codes(output);
    let mut lines: Vec<&str> = output.lines().rev().take(MAX_LINES).collect();
    lines.reverse();
    let exception = lines.iter().rposition(|line| is_exception(unmarked(line)));
    let at = exception.or_else(|| lines.iter().position(|line| is_error(line)))?;
    let mut text = shortened(unmarked(lines[at]));
    for frame in frames(&lines[..at], &lines[at + 1..]) {
        text.extend([FRAME_MARK, &shortened(frame)]);
    }
    Some(text)
}

/// The frames of the error between these lines: as Python prints them if they are Python's, and else innermost first.
fn frames<'a>(before: &[&'a str], after: &[&'a str]) -> Vec<&'a str> {
    let opens_trace = |line: &str| line.contains("most recent call last") || line.starts_with("___");
    let is_other_message = |line: &str| is_exception(unmarked(line)) || is_error(line) || line.starts_with("warning");
    let start = before.iter().rposition(|line| opens_trace(line) || is_other_message(line));
    let Some(start) = start.filter(|&start| opens_trace(before[start])) else {
        let own = after.iter().copied().take_while(|line| !is_other_message(line));
        return own.filter(|line| is_frame(line)).take(MAX_FRAMES).collect();
    };
    // pytest gives the innermost frame below the error.
    let below =
        after.iter().find(|line| !line.is_empty() && !line.starts_with("E ")).filter(|line| line.ends_with("Error"));
    let lines = before[start..].iter().chain(below).copied();
    let mut frames: Vec<&str> = lines.rev().filter(|line| is_frame(line)).take(MAX_FRAMES).collect();
    if frames.iter().any(|frame| frame.contains(PYTHON_LINE)) {
        frames.reverse();
    }
    frames
}

fn is_frame(line: &str) -> bool {
    let has_line_number = line.split(':').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    line.contains(PYTHON_LINE) || line.contains(":line ") || (has_line_number && line.contains('.'))
}

/// pytest marks the lines of a failure with an `E`.
fn unmarked(line: &str) -> &str {
    line.strip_prefix("E  ").map_or(line, str::trim)
}

/// The first line of a tool's own message about a call that it could not carry out.
pub fn refusal(message: &str) -> Option<String> {
    let line = message.trim().trim_start_matches("<tool_use_error>").lines().next()?;
    Some(shortened(line.trim_end_matches("</tool_use_error>")))
}

fn is_exception(line: &str) -> bool {
    let name = line.split_once(": ").map_or(line, |(name, _)| name);
    (name.ends_with("Error") || name.ends_with("Exception"))
        && name.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '_')
}

fn is_error(line: &str) -> bool {
    ["error:", "error[", "ERROR:", "fatal:", "panic:", "FAILED ", "FAIL:", "--- FAIL:"]
        .iter()
        .any(|s| line.starts_with(s))
        || (line.starts_with("thread '") && line.contains(" panicked at "))
        || line.split_once(": error").is_some_and(|(place, _)| !place.contains(' ') && place.contains([':', '(']))
        || COMPLAINTS.iter().any(|complaint| line.ends_with(complaint))
}

fn shortened(line: &str) -> String {
    secrets::start_of(line, MAX_LINE_BYTES).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_picked_out() {
        for (output, wanted) in [
            (
                "Traceback:\n  File \"a.py\"\nKeyError: 'a'\n\nx.y.ParseError: bad\n1 failed",
                Some("x.y.ParseError: bad"),
            ),
            ("E   ValueError: no\nFAILED a.py::b", Some("ValueError: no")),
            ("Compiling\nerror[E0425]: no `x`\nerror: could not compile", Some("error[E0425]: no `x`")),
            ("\x1b[1m\x1b[91merror[E0425]\x1b[0m: no `x`", Some("error[E0425]: no `x`")),
            ("a.c:3:1: error: expected ';'", Some("a.c:3:1: error: expected ';'")),
            ("Exit code 1\ncat: a: No such file or directory", Some("cat: a: No such file or directory")),
            ("PASSWORD=hunter2\n    raise ValueError\nexcept KeyError: pass", None),
        ] {
            assert_eq!(error_with_frames(output).as_deref(), wanted, "{output}");
        }
    }

    #[test]
    fn only_the_errors_own_frames_go_with_it() {
        for (output, wanted) in [
            (
                "x.py:1: old\n____ t ____\nt.py:4: \n_ _ _\n>  a[0]\nE   KeyError: 0\n\na.py:2: KeyError",
                "a.py:2: KeyError|t.py:4:",
            ),
            ("b.js:1\nTypeError: no\n    at f (a.js:3:1)\n    at b.js:9:2", "at f (a.js:3:1)|at b.js:9:2"),
            ("error: no\n --> a.rs:3:1\nwarning: odd\n --> b.rs:1:1", "--> a.rs:3:1"),
        ] {
            let text = error_with_frames(output).unwrap();
            assert_eq!(text.split(FRAME_MARK).skip(1).collect::<Vec<_>>().join("|"), wanted);
        }
    }
}
