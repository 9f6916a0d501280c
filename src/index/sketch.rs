//! A few bytes about each path, by which a search for a mistyped or partial name passes over most paths unread.

use crate::base::rel_path::RelPath;

/// A text's length, and which letters it has in either case. Other bytes share the letters' bits.
#[derive(Clone, Copy)]
pub struct Sketch {
    letters: u32,
    len: u32,
}

#[derive(Clone, Copy)]
pub struct PathSketch {
    pub stem: Sketch,
    pub name: Sketch,
    /// Has every letter if the path goes beyond ASCII, since `é` may be typed as `e`.
    letters: u32,
}

impl Sketch {
    pub fn of(text: &str) -> Self {
        Self { letters: letters(text.bytes()), len: text.len() as u32 }
    }

    /// A cheap floor under the edit distance of two texts.
    pub fn may_be_within(self, slips: u32, other: Self) -> bool {
        self.len.abs_diff(other.len) <= slips && (self.letters ^ other.letters).count_ones() <= 2 * slips
    }
}

impl PathSketch {
    pub fn of(path: &RelPath) -> Self {
        let letters = if path.as_str().is_ascii() { letters(path.as_str().bytes()) } else { u32::MAX };
        Self { stem: Sketch::of(path.stem()), name: Sketch::of(path.name()), letters }
    }

    /// A test of whether a path may have each ASCII letter of `typed`.
    pub fn has_letters_of(typed: &str) -> impl Fn(&Self) -> bool + use<> {
        let wanted = letters(typed.bytes().filter(u8::is_ascii_alphanumeric));
        move |path| path.letters & wanted == wanted
    }
}

fn letters(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0, |set, byte| set | 1 << (byte & 31))
}
