//! Writes a plan as text: blocks of numbered code under their headings, and then the other places.

use std::fmt::Write;
use std::ptr;

use super::excerpt::{Line, Obstacle};
use super::places::Place;
use super::plan::Plan;
use crate::base::text::printable;
use crate::base::text::secrets::is_secret_file;
use crate::frontend::render::palette::{ASIDE, LINE, PATH, Palette, STRONG};
use crate::frontend::render::paths;
use crate::protocol::Lines;
use crate::workspace::location::Location;

pub struct Page<'a> {
    pub location: &'a Location,
    pub palette: Palette,
}

impl Page<'_> {
    pub fn write(&self, plan: &Plan) -> String {
        let (mut blocks, listed): (Vec<_>, Vec<_>) = plan.entries().partition(|(_, lines)| !lines.is_empty());
        blocks.sort_by_key(|(place, lines)| (place.rank, lines[0].number));
        // The likeliest comes first, but neighbouring blocks of one definition are read in the order of their lines.
        let mut runs: Vec<_> = blocks.chunk_by(touch).collect();
        runs.sort_by_key(|run| plan.entries().position(|(place, _)| run.iter().any(|block| ptr::eq(block.0, place))));

        let mut parts = Vec::new();
        for (place, lines) in runs.concat() {
            let focus = place.span.map(|span| span.focus);
            parts.push(self.heading(place, lines) + &numbered(lines, focus, self.palette));
        }
        if !listed.is_empty() {
            let title = if parts.is_empty() { "" } else { "Other places:\n" };
            let headings: String = listed.iter().map(|(place, _)| self.heading(place, &[])).collect();
            parts.push(title.to_owned() + &headings);
        }
        parts.join("\n")
    }

    /// `path:first-last symbol 62% (remarks)`. Where lines follow, the numbers are theirs.
    fn heading(&self, place: &Place, shown: &[Line]) -> String {
        let mut text = self.palette.paint(PATH, &paths::path(&place.hit.path, self.location));
        let mut remarks = Vec::new();
        if let Some(span) = place.span {
            let lines = match extent(shown) {
                Some(lines) => lines,
                None if span.is_exact => Lines { first: span.focus, last: span.focus },
                None => span.lines,
            };
            let _ = write!(text, ":{}", self.palette.paint(LINE, &range(lines)));
            if let Some(symbol) = &span.symbol {
                let _ = write!(text, " {}", self.palette.paint(STRONG, &printable(symbol.as_bytes())));
            }
            if span.is_exact {
                remarks.push("exact".to_owned());
            }
            if !shown.is_empty() && lines != span.lines {
                remarks.push(format!("cut from {}", range(span.lines)));
            }
            if !shown.is_empty() {
                remarks.extend(span.within.map(|whole| format!("part of {}", range(whole))));
            }
        }
        remarks.extend(why_no_code(place).map(str::to_owned));
        if place.hit.generated {
            remarks.push("generated".to_owned());
        }
        let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
        let aside = format!("{:.0}%{remarks}", place.confidence() * 100.0);
        format!("{text} {}\n", self.palette.paint(ASIDE, &aside))
    }
}

/// Whether one block follows another in its definition, with at most an empty line between them.
fn touch((above, upper): &(&Place, &[Line]), (below, lower): &(&Place, &[Line])) -> bool {
    let whole = |place: &Place| Some((place.rank, place.span?.within?));
    whole(above).is_some()
        && whole(above) == whole(below)
        && extent(upper).is_some_and(|upper| lower[0].number <= upper.last + 2)
}

/// Each line after its number and a tab, so that nothing in a file can pass for a line of the reply's own.
pub fn numbered(lines: &[Line], focus: Option<u32>, palette: Palette) -> String {
    let mut text = String::new();
    for line in lines {
        let style = if Some(line.number) == focus { LINE.bold().invert() } else { LINE };
        let _ = writeln!(text, "{}\t{}", palette.paint(style, &line.number.to_string()), line.shown);
    }
    text
}

pub fn extent(lines: &[Line]) -> Option<Lines> {
    Some(Lines { first: lines.first()?.number, last: lines.last()?.number })
}

pub fn why_no_code(place: &Place) -> Option<&'static str> {
    match place.excerpt {
        _ if is_secret_file(place.hit.path.as_str()) => Some("secret, not shown"),
        Some(Err(Obstacle::Secret)) => Some("secret, not shown"),
        Some(Err(Obstacle::Changed)) => Some("has just changed, ask again"),
        Some(Err(Obstacle::Unreadable)) => Some("gone or unreadable"),
        _ => None,
    }
}

fn range(Lines { first, last }: Lines) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}
