//! Chooses the places of an answer that are worth a reader's time, and fetches the lines of the best.

use std::path::Path;

use super::excerpt::{self, Excerpt, Obstacle};
use crate::protocol::{Answer, Hit, Lines, Span};

/// A place that is less likely is left out, unless it is exact.
const WORTH_A_LINE: f32 = 0.015;
/// A file that is this likely is named even if none of its spans stands out.
const WORTH_NAMING: f32 = 0.05;
/// A span's code is worth showing from this confidence, and this share of the best span's, up. The share is what keeps
/// a sure answer short.
const WORTH_CODE: f32 = 0.04;
const SHARE_OF_BEST: f32 = 0.1;
/// What an exact span shows at least: its match, with a little on each side.
pub const CORE_LINES: u32 = 5;
/// With lines as short as this on average, the spans that are read would still fill the budget.
const SHORT_LINE_BYTES: usize = 20;

pub struct Place<'a> {
    /// The number of its result.
    pub rank: usize,
    pub hit: &'a Hit,
    /// A secret or binary file has none.
    pub span: Option<&'a Span>,
    /// Whether all of its lines should be shown, as far as there is room.
    pub is_likely: bool,
    /// None if its lines were not asked for.
    pub excerpt: Option<Result<Excerpt, Obstacle>>,
}

impl Place<'_> {
    pub fn confidence(&self) -> f32 {
        self.span.map_or(self.hit.confidence, |span| span.confidence)
    }

    pub fn is_exact(&self) -> bool {
        self.span.is_some_and(|span| span.is_exact)
    }

    pub fn code(&self) -> Option<&Excerpt> {
        self.excerpt.as_ref()?.as_ref().ok()
    }

    /// Confidence for its length. Dividing by the root of that put the most changed lines within reach.
    fn yield_per_line(&self) -> f32 {
        self.confidence() / (self.span.map_or(1, |span| span.lines.count()) as f32).sqrt()
    }
}

/// The exact places and then the others, each by confidence. `room` is in bytes.
pub fn of<'a>(answer: &'a Answer, root: &Path, room: usize) -> Vec<Place<'a>> {
    let mut places = worth_naming(answer);
    places.sort_by(|a, b| b.is_exact().cmp(&a.is_exact()).then(b.confidence().total_cmp(&a.confidence())));
    let best = places.iter().filter_map(|place| place.span).map(|span| span.confidence).fold(0.0, f32::max);
    let least = WORTH_CODE.max(SHARE_OF_BEST * best).min(best);
    for place in &mut places {
        place.is_likely = place.span.is_some_and(|span| span.confidence >= least);
    }
    fetch(&mut places, root, room);
    places
}

/// The numbers of the likely places: the likeliest, and then those that give the most for their lines.
pub fn by_yield(places: &[Place]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..places.len()).filter(|&at| places[at].is_likely).collect();
    order.sort_by(|&a, &b| places[b].confidence().total_cmp(&places[a].confidence()));
    if let Some((_, rest)) = order.split_first_mut() {
        rest.sort_by(|&a, &b| places[b].yield_per_line().total_cmp(&places[a].yield_per_line()));
    }
    order
}

pub fn is_negligible(hit: &Hit) -> bool {
    hit.confidence < WORTH_NAMING && !hit.spans.iter().any(|span| span.is_exact)
}

fn worth_naming(answer: &Answer) -> Vec<Place<'_>> {
    let mut places = Vec::new();
    for (rank, hit) in answer.hits.iter().enumerate() {
        let place = |span| Place { rank, hit, span, is_likely: false, excerpt: None };
        let stands_out = |place: &Place| place.is_exact() || place.confidence() >= WORTH_A_LINE;
        let first = place(hit.spans.first());
        if rank == 0 || !is_negligible(hit) || stands_out(&first) {
            places.push(first);
        }
        places.extend(hit.spans.iter().skip(1).map(Some).map(place).filter(stands_out));
    }
    places
}

/// The lines of a span that are to be read.
type Extent = fn(&Span) -> Lines;

/// Reads each file once, and no more lines than could be shown.
fn fetch(places: &mut [Place], root: &Path, room: usize) {
    let exact = (0..places.len()).filter(|&at| places[at].is_exact()).collect();
    let mut wanted: Vec<Option<(&Span, Lines)>> = vec![None; places.len()];
    let extents: [(Vec<usize>, Extent); 2] = [(exact, core), (by_yield(places), |span| span.lines)];
    for (order, extent) in extents {
        let mut lines_left = (room / SHORT_LINE_BYTES).max(1);
        for at in order {
            if let Some(span) = places[at].span
                && lines_left > 0
            {
                wanted[at] = Some((span, extent(span)));
                lines_left = lines_left.saturating_sub(extent(span).count() as usize);
            }
        }
    }
    let mut wanted: Vec<_> = wanted.into_iter().enumerate().filter_map(|(at, lines)| Some((at, lines?))).collect();
    wanted.sort_by_key(|&(at, _)| places[at].rank);
    let by_file: Vec<_> = wanted.chunk_by(|a, b| places[a.0].rank == places[b.0].rank).collect();
    for of_file in by_file {
        let (numbers, spans): (Vec<usize>, Vec<_>) = of_file.iter().copied().unzip();
        let excerpts = excerpt::read(root, &places[numbers[0]].hit.path, &spans);
        for (at, excerpt) in numbers.into_iter().zip(excerpts) {
            places[at].excerpt = Some(excerpt);
        }
    }
}

fn core(span: &Span) -> Lines {
    // Saying that a line or two were cut would cost as much as they do.
    if span.lines.count() <= CORE_LINES + 2 {
        return span.lines;
    }
    let first = span.focus.saturating_sub(CORE_LINES / 2).clamp(span.lines.first, span.lines.last + 1 - CORE_LINES);
    Lines { first, last: first + CORE_LINES - 1 }
}
