//! Sums up the matches in files that nobody writes by hand, in a line.

use std::collections::HashMap;

use super::targets::Target;
use crate::base::text::{counted, printable};
use crate::protocol::Bulk;

/// The matches in the files of one kind.
struct Group<'a> {
    noun: &'static str,
    files: usize,
    first: &'a Target,
}

#[derive(Default)]
pub struct Fold<'a> {
    pub lines: usize,
    groups: Vec<Group<'a>>,
}

impl<'a> Fold<'a> {
    /// `counts` is what `grep --count --null` prints for `targets`, which are sorted by kind.
    pub fn new(targets: &'a [Target], counts: &[u8]) -> Self {
        let counts = parse(counts);
        let mut fold = Self::default();
        for target in targets {
            let (Some(lines), Some(noun)) =
                (counts.get(target.path.as_os_str().as_encoded_bytes()), target.bulk.map(Bulk::noun))
            else {
                continue;
            };
            fold.lines += lines;
            match fold.groups.last_mut() {
                Some(group) if group.noun == noun => group.files += 1,
                _ => fold.groups.push(Group { noun, files: 1, first: target }),
            }
        }
        fold
    }

    pub fn summary(&self) -> String {
        let describe = |Group { noun, files, first }: &Group| {
            let others = if *files > 1 { ", ..." } else { "" };
            format!("{} ({}{others})", counted(*files, noun), printable(first.path.as_os_str().as_encoded_bytes()))
        };
        let groups: Vec<String> = self.groups.iter().map(describe).collect();
        format!("({} more lines in {}: give their path to see them)\n", self.lines, groups.join(", "))
    }
}

/// A name may hold a line break, but never a NUL.
fn parse(mut counts: &[u8]) -> HashMap<&[u8], usize> {
    let mut parsed = HashMap::new();
    while let Some(name_end) = memchr::memchr(0, counts)
        && let Some(length) = memchr::memchr(b'\n', &counts[name_end..])
    {
        let count = String::from_utf8_lossy(&counts[name_end + 1..name_end + length]);
        parsed.insert(&counts[..name_end], count.trim().parse().unwrap_or(1));
        counts = &counts[name_end + length + 1..];
    }
    parsed
}
