//! Shares out a reply's bytes: which places get their code, how much of it, and which get only a line.

use std::ops::Range;

use super::excerpt::Line;
use super::places::{self, CORE_LINES, Place};

/// Besides the exact places, which are all listed.
const MAX_LISTED: usize = 8;
/// Fewer lines of a longer span say no more than its location does.
const MIN_LINES: usize = 3;
/// About what a heading takes besides its path and symbol, and what it adds when code follows.
const HEADING_BYTES: usize = 14;
const BLOCK_BYTES: usize = 8;
const MAX_TRIALS: usize = 12;

#[derive(Clone, PartialEq, Eq)]
enum Showing {
    Nothing,
    Location,
    /// These lines of its excerpt.
    Code(Range<usize>),
}

pub struct Plan<'a> {
    places: &'a [Place<'a>],
    showings: Vec<Showing>,
    /// An estimate, in bytes.
    size: usize,
}

impl<'a> Plan<'a> {
    /// A full plan whose rendering takes at most `room` bytes. The first place stays whatever it takes.
    pub fn fitted(places: &'a [Place<'a>], room: usize, size: impl Fn(&Self) -> usize) -> Self {
        let full = Self::new(places, room);
        let mut too_large = (full.size, size(&full));
        if too_large.1 <= room {
            return full;
        }
        // A plan only estimates its bytes, and JSON takes far more. So interpolate between one that fits and one that
        // does not, each as its allowance and its real size.
        let mut best = Self::new(places, 0);
        let mut fitting = (0, size(&best));
        for _ in 0..MAX_TRIALS {
            if fitting.1 >= room - room / 20 {
                break;
            }
            let share = (room - room / 40 - fitting.1) as f32 / (too_large.1 - fitting.1) as f32;
            let allowance = fitting.0 + (share * too_large.0.saturating_sub(fitting.0) as f32) as usize;
            let plan = Self::new(places, allowance);
            match size(&plan) {
                size if size <= room => (best, fitting) = (plan, (allowance, size)),
                size => too_large = (allowance, size),
            }
        }
        best
    }

    /// The places that are named, in their order, each with the lines that are shown of it.
    pub fn entries(&self) -> impl Iterator<Item = (&'a Place<'a>, &'a [Line])> {
        let named = (0..self.places.len()).filter(|&at| self.showings[at] != Showing::Nothing);
        named.map(|at| (&self.places[at], self.lines(at)))
    }

    /// Whether there is code to show, and no room for any.
    pub fn lacks_code(&self) -> bool {
        self.places.iter().any(|place| place.code().is_some()) && self.entries().all(|(_, lines)| lines.is_empty())
    }

    /// How many exact or likely places had no room even for a line.
    pub fn unnamed(&self) -> usize {
        let is_due = |at: &usize| self.places[*at].is_exact() || self.places[*at].is_likely;
        (0..self.places.len()).filter(is_due).filter(|&at| self.showings[at] == Showing::Nothing).count()
    }

    /// Whether a larger budget would show more.
    pub fn is_cut(&self) -> bool {
        let is_short = |at: usize| self.places[at].code().is_some_and(|code| self.lines(at).len() < code.lines.len());
        self.unnamed() > 0 || (0..self.places.len()).any(is_short)
    }

    fn new(places: &'a [Place<'a>], room: usize) -> Self {
        let mut plan = Self { places, showings: vec![Showing::Nothing; places.len()], size: 0 };
        if places.is_empty() {
            return plan;
        }
        let (exact, loose): (Vec<usize>, Vec<usize>) = (0..places.len()).partition(|&at| places[at].is_exact());
        plan.list(0, usize::MAX);
        exact.iter().for_each(|&at| plan.list(at, room));

        let unlikely = loose.iter().filter(|&&at| !places[at].is_likely).take(MAX_LISTED);
        let for_the_list = unlikely.map(|&at| heading_size(&places[at])).sum::<usize>().min(room / 8);
        plan.add_code(&exact, room - for_the_list);

        let without_code: Vec<usize> = loose.into_iter().filter(|&at| plan.lines(at).is_empty()).collect();
        without_code.into_iter().take(MAX_LISTED).for_each(|at| plan.list(at, room));
        plan
    }

    /// Neither a crowd of exact places nor one long span may take all the room before the others have had a turn.
    fn add_code(&mut self, exact: &[usize], room: usize) {
        let (likely, core) = (places::by_yield(self.places), CORE_LINES as usize + 2);
        let Some((&best, others)) = likely.split_first() else { return };
        self.show(best, core, room);
        let half = self.size.midpoint(room);
        exact.iter().for_each(|&at| self.show(at, core, half));
        self.show(best, usize::MAX, room - room.saturating_sub(self.size) / 4);
        others.iter().for_each(|&at| self.show(at, usize::MAX, room));
        self.show(best, usize::MAX, room);
        exact.iter().for_each(|&at| self.show(at, core, room));
    }

    /// Names a place, if the whole then takes at most `limit` bytes.
    fn list(&mut self, at: usize, limit: usize) {
        let size = self.size + heading_size(&self.places[at]);
        if self.showings[at] == Showing::Nothing && size <= limit {
            (self.showings[at], self.size) = (Showing::Location, size);
        }
    }

    /// Gives a place up to `count` lines, as far as the whole then takes at most `limit` bytes.
    fn show(&mut self, at: usize, count: usize, limit: usize) {
        let Some(code) = self.places[at].code() else { return };
        let size_of = |lines: &[Line]| lines.iter().map(Line::size).sum::<usize>();
        let without_lines = match self.showings[at] {
            Showing::Nothing => self.size + heading_size(&self.places[at]) + BLOCK_BYTES,
            Showing::Location => self.size + BLOCK_BYTES,
            Showing::Code(_) => self.size - size_of(self.lines(at)),
        };
        let window = code.window(limit.saturating_sub(without_lines), count);
        if window.len() >= MIN_LINES.min(code.lines.len()) && window.len() > self.lines(at).len() {
            self.size = without_lines + size_of(&code.lines[window.clone()]);
            self.showings[at] = Showing::Code(window);
        }
    }

    fn lines(&self, at: usize) -> &'a [Line] {
        match (&self.showings[at], self.places[at].code()) {
            (Showing::Code(window), Some(code)) => &code.lines[window.clone()],
            _ => &[],
        }
    }
}

fn heading_size(place: &Place) -> usize {
    let symbol = place.span.and_then(|span| span.symbol.as_ref());
    place.hit.path.as_str().len() + symbol.map_or(0, String::len) + HEADING_BYTES
}
