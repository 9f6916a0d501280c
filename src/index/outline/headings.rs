//! The headings of Markdown and reStructuredText, each spanning its section.

use super::Kind;
use super::builder::{Builder, Pending};
use super::literals::lines;

pub fn markdown<'a>(text: &'a str, builder: &mut Builder<'a>) {
    let mut sections = Sections { text, builder, open: Vec::new() };
    let mut fence: Option<&str> = None;
    // The line before, if it could be a title that this one underlines.
    let mut title: Option<(usize, &str)> = None;
    let mut follows_blank = true;
    for (start, line) in lines(text).skip(front_matter_lines(text)) {
        let content = line.trim_start();
        let mark = content.chars().next().unwrap_or(' ');
        let (marks, rest) = content.split_at(content.len() - content.trim_start_matches(mark).len());
        let is_indented = line.starts_with('\t') || line.len() - content.len() > 3;
        let above = title.take();
        match (mark, fence) {
            (_, Some(opener)) if marks.starts_with(opener) && rest.is_empty() => fence = None,
            (_, Some(_)) => {}
            ('`' | '~', _) if marks.len() >= 3 && !rest.contains('`') => fence = Some(marks),
            _ if is_indented => {}
            ('#', _) if marks.len() <= 6 && rest.starts_with([' ', '\t']) => {
                let unclosed = rest.trim_end_matches('#');
                sections.start(start, if unclosed.ends_with(' ') { unclosed } else { rest }, marks.len());
            }
            ('=' | '-', _) if rest.is_empty() => {
                if let Some((start, title)) = above {
                    sections.start(start, title, if mark == '=' { 1 } else { 2 });
                }
            }
            ('-' | '>' | '|' | '<', _) => {}
            _ => title = follows_blank.then_some((start, content)),
        }
        follows_blank = content.is_empty();
    }
    sections.end_from(0, text.len());
}

pub fn restructured_text<'a>(text: &'a str, builder: &mut Builder<'a>) {
    let mut sections = Sections { text, builder, open: Vec::new() };
    // A style is an underline's character and whether there is an overline. Their order of appearance ranks them.
    let mut styles: Vec<(u8, bool)> = Vec::new();
    let (mut before, mut title) = ((0, ""), (0, ""));
    for (start, line) in lines(text) {
        if let Some(mark) = adornment(line)
            && adornment(title.1).is_none()
            && line.len() >= title.1.chars().count().min(4)
        {
            let is_overlined = before.1 == line;
            if !title.1.is_empty() && (is_overlined || before.1.is_empty() && !title.1.starts_with([' ', '\t'])) {
                let level = styles.iter().position(|&style| style == (mark, is_overlined)).unwrap_or(styles.len());
                if level == styles.len() {
                    styles.push((mark, is_overlined));
                }
                sections.start(if is_overlined { before.0 } else { title.0 }, title.1, level);
                // The next title may follow at once, and this underline is not its overline.
                (before, title) = ((start, ""), (start, ""));
                continue;
            }
        }
        (before, title) = (title, (start, line));
    }
    sections.end_from(0, text.len());
}

struct Sections<'a, 'b> {
    text: &'a str,
    builder: &'b mut Builder<'a>,
    /// The sections that enclose the current line, with their levels.
    open: Vec<(Pending, usize)>,
}

impl<'a> Sections<'a, '_> {
    fn start(&mut self, start: usize, title: &'a str, level: usize) {
        let title = title.trim();
        if !title.is_empty() {
            self.end_from(level, start);
            let pending = self.builder.define(title, Kind::Heading, self.open.len() as u8);
            self.open.push((pending, level));
        }
    }

    /// Ends the sections of this level and below at the last text before `end`.
    fn end_from(&mut self, level: usize, end: usize) {
        let last = self.text[..end].trim_ascii_end().len().saturating_sub(1);
        while let Some((pending, _)) = self.open.pop_if(|(_, open)| *open >= level) {
            self.builder.end(pending, last);
        }
    }
}

fn front_matter_lines(text: &str) -> usize {
    let mut lines = text.lines().map(str::trim_ascii_end);
    let fence = lines.next().filter(|first| matches!(*first, "---" | "+++"));
    fence.and_then(|fence| lines.position(|line| line == fence)).map_or(0, |inside| inside + 2)
}

/// The character of a line such as `=====`.
fn adornment(line: &str) -> Option<u8> {
    let mark = line.bytes().next().filter(u8::is_ascii_punctuation)?;
    (line.len() >= 2 && line.bytes().all(|byte| byte == mark)).then_some(mark)
}
