//! Picks the one line that names a failure out of a command's output. The rest, which may show files, is dropped.

use crate::base::text::without_escape_codes;

/// How much of a long output's end is looked at.
const MAX_LINES: usize = 400;
const MAX_LINE_BYTES: usize = 300;

/// What shells and their tools end a complaint with.
const COMPLAINTS: [&str; 3] = [": No such file or directory", ": command not found", ": Permission denied"];

/// The last exception in `output`, since a traceback ends with its cause; or else the first error, since a compiler's
/// later ones follow from it.
pub fn error_line(output: &str) -> Option<String> {
    let output = without_escape_codes(output);
    let lines: Vec<&str> = output.lines().rev().take(MAX_LINES).collect();
    // pytest marks the lines of a failure with an `E`.
    let exception =
        lines.iter().map(|line| line.strip_prefix("E  ").map_or(*line, str::trim)).find(|l| is_exception(l));
    let line = exception.or_else(|| lines.iter().rev().copied().find(|line| is_error(line)))?;
    Some(shortened(line))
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
    line[..line.floor_char_boundary(MAX_LINE_BYTES)].trim().to_owned()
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
            assert_eq!(error_line(output).as_deref(), wanted, "{output}");
        }
    }
}
