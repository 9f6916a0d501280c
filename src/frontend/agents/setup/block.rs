//! Keeps a few lines between two marks in a text file that is otherwise someone else's.

use std::ops::Range;

use anyhow::{Result, bail};

/// The comments that stand before and after the lines.
#[derive(Clone, Copy)]
pub struct Marks {
    start: &'static str,
    end: &'static str,
}

pub const MARKDOWN: Marks = Marks { start: "<!-- brainbox:start -->", end: "<!-- brainbox:end -->" };
pub const TOML: Marks = Marks { start: "# brainbox:start", end: "# brainbox:end" };

impl Marks {
    /// `text` with `lines` between the marks. New marks go last, after an empty line.
    pub fn add(self, text: &str, lines: &str) -> Result<String> {
        let line_end = line_end(text);
        let block = format!("{}\n{lines}\n{}", self.start, self.end).replace('\n', line_end);
        Ok(match self.find(text)? {
            Some(old) => format!("{}{block}{}", &text[..old.start], &text[old.end..]),
            None if text.is_empty() || text.ends_with('\n') => {
                let gap = if text.is_empty() { "" } else { line_end };
                format!("{text}{gap}{block}{line_end}")
            }
            None => format!("{text}{line_end}{line_end}{block}"),
        })
    }

    /// Undoes `add`, to the byte.
    pub fn remove(self, text: &str) -> Result<String> {
        let Some(block) = self.find(text)? else { return Ok(text.to_owned()) };
        let (before, after, line_end) = (&text[..block.start], &text[block.end..], line_end(text));
        let gap = line_end.repeat(2);
        Ok(match before.strip_suffix(&gap) {
            Some(before) => format!("{before}{after}"),
            None => format!("{before}{}", after.strip_prefix(line_end).unwrap_or(after)),
        })
    }

    /// Where the marks and their lines are. A mark counts only on a line of its own.
    pub fn find(self, text: &str) -> Result<Option<Range<usize>>> {
        let places = |mark: &str| -> Vec<usize> {
            let is_alone = |&at: &usize| {
                (at == 0 || text[..at].ends_with('\n')) && text[at..].lines().next().map(str::trim_end) == Some(mark)
            };
            text.match_indices(mark).map(|(at, _)| at).filter(is_alone).collect()
        };
        match (&places(self.start)[..], &places(self.end)[..]) {
            ([], []) => Ok(None),
            (&[start], &[end]) if start < end => Ok(Some(start..end + self.end.len())),
            _ => bail!("it needs one `{}` and then one `{}`, or neither", self.start, self.end),
        }
    }
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
