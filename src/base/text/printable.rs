//! Keeps other people's text from steering a terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// One line of plain text: control characters, marks of direction and bytes that are not UTF-8 become escapes.
pub fn printable(bytes: &[u8]) -> String {
    let mut line = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if steers(c) {
                line.extend(c.escape_default());
            } else {
                line.push(c);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(line, "\\x{byte:02x}");
        }
    }
    line
}

/// The same for a message of several lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line.as_bytes())).collect::<Vec<_>>().join("\n")
}

/// The same JSON value, with `\u` escapes for what JSON lets stand in a string and a terminal would obey.
pub fn printable_json(json: String) -> String {
    // JSON has escaped the first 32 already, so those that are left are its own layout.
    let is_unsafe = |c: char| c >= ' ' && steers(c);
    if !json.contains(is_unsafe) {
        return json;
    }
    json.chars().map(|c| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// Text as a terminal showed it. The letters of a colour's code would otherwise join the word that follows.
pub fn without_escape_codes(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return text.into();
    }
    // By lines, so that a code that was cut off costs no more than its own.
    let lines: Vec<String> = text.split('\n').map(|line| anstream::adapter::strip_str(line).collect()).collect();
    lines.join("\n").into()
}

/// Controls, the separators of lines and paragraphs, and all that changes the direction of writing.
fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(super::printable(b"a\n\x1b[2J\xff caf\xc3\xa9"), "a\\n\\u{1b}[2J\\xff caf\u{e9}");
    }

    #[test]
    fn json_keeps_its_value() {
        let value = serde_json::json!({"a\u{202e}": "\\\u{9b}\x7f\x1b caf\u{e9}"});
        let printed = super::printable_json(format!("{value}\n"));
        assert_eq!(printed, "{\"a\\u202e\":\"\\\\\\u009b\\u007f\\u001b caf\u{e9}\"}\n");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap(), value);
    }

    #[test]
    fn colours_and_links_leave_their_text() {
        let coloured =
            "\x1b[1;38;5;9merror\x1b(B\x1b[m:\t\x1b]8;;file:///a\x1b\\caf\u{e9}.rs\x1b]8;;\x07\x1b]0;cut\nnext";
        assert_eq!(super::without_escape_codes(coloured), "error:\tcaf\u{e9}.rs\nnext");
    }
}
