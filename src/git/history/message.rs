//! Takes the time and the words from raw commit objects.

use std::path::Path;

use anyhow::Result;
use encoding_rs::Encoding;

use super::Commit;
use super::plumbing::{Plumbing, read_object};
use crate::base::text::decode;
use crate::base::text::secrets::scrub;

/// Room for the headers, a signature, and far more message than is kept.
const MAX_OBJECT_BYTES: u64 = 32 << 10;
const MAX_SUBJECT_BYTES: usize = 300;
const MAX_BODY_BYTES: usize = 400;

/// Trailers name people and tickets, not code.
const TRAILER_KEYS: [&str; 9] =
    ["cc", "link", "fixes", "closes", "refs", "resolves", "bug", "buglink", "differential revision"];
const TRAILER_KEY_ENDINGS: [&str; 6] = ["-by", "-id", "-on", "-url", "-from", "-revid"];

/// The commits with these ids, with no changes yet. One that git lacks is left out.
pub fn read_commits(root: &Path, ids: &[&str]) -> Result<Vec<Commit>> {
    let mut commits = Vec::new();
    Plumbing::ask_all(root, &["cat-file", "--batch", "--buffer"], ids, |replies| {
        for id in ids {
            commits.extend(read_object(replies, MAX_OBJECT_BYTES)?.map(|object| parse(id, &object)));
        }
        Ok(())
    })?;
    Ok(commits)
}

pub(super) fn parse(id: &str, object: &[u8]) -> Commit {
    let (headers, message) = object.split_at(memchr::memmem::find(object, b"\n\n").unwrap_or(object.len()));
    let headers = String::from_utf8_lossy(headers);
    let header = |name: &str| headers.lines().find_map(|line| line.strip_prefix(name));
    let time = header("committer ").and_then(|line| line.rsplit(' ').nth(1)?.parse().ok()).unwrap_or(0);
    let message = match header("encoding ").and_then(|label| Encoding::for_label(label.as_bytes())) {
        Some(encoding) => encoding.decode(message).0,
        None => decode(message.trim_ascii_start()).unwrap_or_default(),
    };
    let (subject, body) = message.trim().split_once('\n').unwrap_or((message.trim(), ""));
    let body: Vec<_> = body.lines().map(str::trim).filter(|line| !line.is_empty() && !is_trailer(line)).collect();
    let (subject, body) = (clean(subject, MAX_SUBJECT_BYTES), clean(&body.join("\n"), MAX_BODY_BYTES));
    Commit { id: id.to_owned(), time, subject, body, changes: Vec::new() }
}

/// Secrets go first, since half of one would no longer be recognised.
fn clean(text: &str, max_bytes: usize) -> String {
    let text = scrub(text).unwrap_or_default();
    let whole_words = text[..text.floor_char_boundary(max_bytes)].rsplit_once(char::is_whitespace);
    match whole_words {
        Some((words, _)) if text.len() > max_bytes => words,
        _ => &text[..text.floor_char_boundary(max_bytes)],
    }
    .trim()
    .to_owned()
}

fn is_trailer(line: &str) -> bool {
    let is_trailer_key = |key: String| {
        TRAILER_KEYS.contains(&key.as_str())
            || !key.contains(' ') && TRAILER_KEY_ENDINGS.iter().any(|ending| key.ends_with(ending))
    };
    line.starts_with("(cherry picked from commit ")
        || line.split_once(": ").is_some_and(|(key, _)| is_trailer_key(key.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commit(headers: &str, message: &[u8]) -> Commit {
        let headers =
            format!("tree 0\nauthor A <a@example.com> 5 +0000\ncommitter C <c@example.com> 77 -0800\n{headers}\n");
        parse("id", &[headers.as_bytes(), message].concat())
    }

    #[test]
    fn trailers_and_signatures_are_dropped() {
        let message = b"Fix the pool\r\n\r\nNote: it leaked.\r\n\r\nSigned-off-by: A\r\nChange-Id: I1\r\nCc: B\r\n";
        let commit = commit("gpgsig -----BEGIN\n \n committer 1 2\n -----END\n", message);
        assert_eq!((commit.time, &*commit.subject, &*commit.body), (77, "Fix the pool", "Note: it leaked."));
    }

    #[test]
    fn a_message_is_read_in_its_own_encoding() {
        assert_eq!(commit("encoding ISO-8859-1\n", b"caf\xe9\n").subject, "caf\u{e9}");
        assert_eq!(commit("", "\u{feff}caf\u{e9}\n".as_bytes()).subject, "caf\u{e9}");
        assert_eq!(commit("", b"").subject, "");
    }

    #[test]
    fn a_long_body_is_cut_between_words_and_keeps_no_secret() {
        let token = format!("ghp_{}", "aB3d".repeat(9));
        let commit = commit("", format!("Use {token}\n\n{token} {}", "\u{e9}t\u{e9} ".repeat(500)).as_bytes());
        assert!(commit.subject.starts_with("Use") && !format!("{commit:?}").contains("aB3d"));
        assert!((390..=400).contains(&commit.body.len()) && commit.body.ends_with(" \u{e9}t\u{e9}"));
    }
}
