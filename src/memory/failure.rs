//! What stays the same when a failure happens again: its message's gist, and the files that its trace goes through.

use std::sync::LazyLock;

use regex::Regex;

/// Opens each line that follows a message and gives one frame of its trace.
pub const FRAME_MARK: &str = "\n  through ";
const MAX_FRAMES: usize = 4;
/// Of a cue's text, so that there is room left for the message.
const MAX_FRAMES_BYTES: usize = 140;

/// What differs from run to run, in the order in which it is tried. A number that is part of a name, as in `E0308` or
/// `utf8`, tells failures apart and stays.
static ACCIDENTS: LazyLock<Regex> = LazyLock::new(|| {
    let accidents = [
        r"\x1b\[[0-9;]*[A-Za-z]",
        r"(?im:^\s*exit (?:code|status):? *[0-9]+\s*$)",
        r#"(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm|/run/user)/[^\s"'`:,)\]]*"#,
        r#"(?i:[a-z]:\\[^\s"']*\\temp\\)[^\s"'`:,)\]]*"#,
        r"(?-u:\b)[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}(?-u:\b)",
        r"(?-u:\b)[0-9a-f]{7,}(?-u:\b)",
        r"(?-u:\b)[0-9][0-9A-Za-z_]*(?:[.:-][0-9][0-9A-Za-z]*)*",
    ];
    Regex::new(&accidents.join("|")).expect("the pattern is fixed")
});

/// A failure's message without its numbers, addresses and temporary paths.
pub fn gist(message: &str) -> String {
    let mut gist = String::with_capacity(message.len());
    let mut end = 0;
    for accident in ACCIDENTS.find_iter(message) {
        // `/tmp/` inside a longer path is one of the project's folders.
        let is_inner =
            accident.as_str().starts_with('/') && message[..accident.start()].ends_with(char::is_alphanumeric);
        if !is_inner {
            gist.push_str(&message[end..accident.start()]);
            end = accident.end();
        }
    }
    gist + &message[end..]
}

pub fn without_frames(text: &str) -> &str {
    text.split(FRAME_MARK).next().unwrap_or(text)
}

/// The start of a message and the first of these files, innermost first, in at most `max_bytes`.
pub fn with_frames<'a>(message: &str, files: impl Iterator<Item = &'a str>, max_bytes: usize) -> String {
    let mut frames = String::new();
    for file in files.take(MAX_FRAMES) {
        if frames.len() + FRAME_MARK.len() + file.len() <= MAX_FRAMES_BYTES {
            frames.extend([FRAME_MARK, file]);
        }
    }
    message[..message.floor_char_boundary(max_bytes.saturating_sub(frames.len()))].to_owned() + &frames
}

/// The files in a text that `with_frames` has made.
pub fn frames(text: &str) -> impl Iterator<Item = &str> {
    text.split(FRAME_MARK).skip(1)
}

/// Whether the file that fixed one failure may fix another with the same message. It may if the new trace goes through
/// it, or if it was outside the old trace too and both end in one file. With no new trace, only the message can tell.
pub fn may_share_fix(old: &str, new: &str, fixed_in: &str) -> bool {
    let Some(innermost) = frames(new).next() else { return true };
    let goes_through = |text| frames(text).any(|file| file == fixed_in);
    goes_through(new) || (!goes_through(old) && frames(old).next() == Some(innermost))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_of_one_failure_have_one_gist() {
        let first =
            "Exit code 1\n2026-03-01T09:30:00Z pool.rs:88 lost 0x7ffd12ab at 10.0.0.7:5432 in /tmp/run-k3x/db (1.5s)";
        let again =
            "Exit code 101\n2026-04-11T17:02:41Z pool.rs:120 lost 0xdead00 at 10.1.2.3:6000 in /tmp/qq/db (20ms)";
        assert_eq!(gist(first), gist(again));
        assert_eq!(gist(first).trim(), "pool.rs: lost  at  in  ()");
    }

    #[test]
    fn names_keep_their_digits() {
        let message = "error[E0308]: utf8 in app/tmp/cache.rs";
        assert_eq!(gist(message), message);
    }
}
