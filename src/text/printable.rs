//! Keeps other people's text from steering a terminal.

use std::fmt::Write;

/// One line of plain text: control characters, direction overrides and bytes that are not UTF-8 become escapes.
pub fn printable(bytes: &[u8]) -> String {
    let mut line = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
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

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(super::printable(b"a\n\x1b[2J\xff caf\xc3\xa9"), "a\\n\\u{1b}[2J\\xff caf\u{e9}");
    }
}
