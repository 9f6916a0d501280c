//! Turns a file's bytes into text, however it was saved.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Like git, look for the NUL of a binary file only near the start.
const SNIFF_LEN: usize = 8192;

/// The text of a file without its byte-order mark, or `None` for a binary one. Every line keeps its number.
///
/// Where all lines end in a bare carriage return, those become line feeds. An editor counts them so too.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = transcode(bytes)?;
    let body = text.trim_end_matches(['\r', '\n']);
    if !body.contains('\n') && body.contains('\r') {
        return Some(Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")));
    }
    Some(text)
}

/// A mark names the encoding. Without one the file is UTF-8, perhaps damaged, or else Windows-1252.
fn transcode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if let Some((encoding, mark_len)) = Encoding::for_bom(bytes) {
        let (text, _) = encoding.decode_without_bom_handling(&bytes[mark_len..]);
        return (!is_binary(text.as_bytes())).then_some(text);
    }
    if is_binary(bytes) {
        return None;
    }
    UTF_8.decode_without_bom_handling_and_without_replacement(bytes).or_else(|| {
        let encoding = if is_mostly_utf8(bytes) { UTF_8 } else { WINDOWS_1252 };
        Some(encoding.decode_without_bom_handling(bytes).0)
    })
}

fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(SNIFF_LEN)]).is_some()
}

/// Windows-1252 text almost never holds a valid multi-byte sequence by chance, so a few of them outweigh the faults.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut sequences, mut faults) = (0, 0);
    let mut last_fault: &[u8] = &[];
    for chunk in bytes.utf8_chunks() {
        sequences += chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count();
        last_fault = chunk.invalid();
        faults += usize::from(!last_fault.is_empty());
    }
    // One byte at the very end may as well be an accented letter, but two are the start of a character.
    let is_cut = last_fault.len() > 1;
    sequences + usize::from(is_cut) >= faults
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "caf\u{e9}\r\n\u{201c}na\u{ef}ve\u{201d}\n";

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [TEXT.as_bytes(), marked.as_bytes(), &little, &big, b"caf\xe9\r\n\x93na\xefve\x94\n"] {
            assert_eq!(decode(bytes).as_deref(), Some(TEXT), "{bytes:?}");
        }
    }

    #[test]
    fn clean_utf8_is_not_copied() {
        assert!(matches!(decode(TEXT.as_bytes()), Some(Cow::Borrowed(_))));
        assert_eq!(decode(b"").as_deref(), Some(""));
    }

    #[test]
    fn damaged_utf8_stays_utf8() {
        assert_eq!(decode(b"caf\xc3\xa9\xe9\nb").as_deref(), Some("caf\u{e9}\u{fffd}\nb"));
        assert_eq!(decode(b"caf\xc3\xa9 \xc3").as_deref(), Some("caf\u{e9} \u{fffd}"));
        assert_eq!(decode(b"cut \xe2\x82").as_deref(), Some("cut \u{fffd}"));
        assert_eq!(decode(b"caf\xe9").as_deref(), Some("caf\u{e9}"));
    }

    #[test]
    fn a_carriage_return_ends_a_line_only_where_no_line_feed_does() {
        assert_eq!(decode(b"a\rb\r\n").as_deref(), Some("a\nb\n"));
        assert_eq!(decode(b"1%\r2%\ndone\n").as_deref(), Some("1%\r2%\ndone\n"));
    }

    #[test]
    fn binary_files_have_no_text() {
        assert_eq!(decode(b"\x7fELF\x02\x01\x01\0\0"), None);
        assert_eq!(decode(b"\xff\xfe\0\0a\0\0\0"), None);
    }
}
