//! What the index knows about one term in one file.

/// All that is needed to score every file that holds a term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Posting {
    /// The file's number: in its segment on disk, and in the whole index once decoded.
    pub file: u32,
    /// A place in `COUNTS`.
    pub(super) count_step: u8,
    pub marks: Marks,
}

/// Where a term stands, beside the body. The low four bits count the definitions whose names hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(pub(super) u8);

impl Marks {
    /// It is the whole name of a definition.
    pub const DEFINED: Self = Self(0x80);
    pub const IN_FILE_NAME: Self = Self(0x40);
    pub const IN_FOLDER: Self = Self(0x20);

    pub fn has(self, mark: Self) -> bool {
        self.0 & mark.0 != 0
    }

    pub fn set(&mut self, mark: Self) {
        self.0 |= mark.0;
    }

    pub fn definitions(self) -> u8 {
        self.0 & 0x0f
    }

    pub fn count_definition(&mut self) {
        self.0 += u8::from(self.definitions() < 0x0f);
    }
}

/// The counts that five bits can tell apart. Scores saturate, so the high ones need no precision.
const COUNTS: [u16; 32] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 19, 22, 26, 30, 36, 44, 54, 66, 80, 100, 128, 160, 200, 260, 350,
    500, 800, 1500,
];

impl Posting {
    pub fn new(file: u32, count: u32, marks: Marks) -> Self {
        let step = if count <= 10 { count as usize } else { COUNTS.partition_point(|&c| u32::from(c) <= count) - 1 };
        Self { file, count_step: step as u8, marks }
    }

    /// Takes in the posting of another term in the same file, as if the two terms were one.
    pub fn absorb(&mut self, other: &Self) {
        self.count_step = self.count_step.max(other.count_step);
        self.marks.0 |= other.marks.0;
    }

    /// About how often the body holds the term.
    #[inline]
    pub fn count(&self) -> u16 {
        COUNTS[usize::from(self.count_step) % COUNTS.len()]
    }
}
