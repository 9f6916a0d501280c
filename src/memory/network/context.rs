//! A context neuron: a remembered query or error, with its synapses to files, symbols and patterns.

use serde::{Deserialize, Serialize};

use super::files::Files;
use super::pattern::Pattern;
use super::record::TrackRecord;
use crate::base::rel_path::RelPath;
use crate::memory::event::Verdict;
use crate::memory::keys::FileKey;
use crate::memory::origin::Origin;
use crate::memory::plasticity::{Calendar, Trace, Traces};
use crate::memory::rates::{FAINT, REJECTED, Rates};
use crate::memory::session::episode::{Episode, Query, Symbol};
use crate::memory::signature::Signature;
use crate::memory::spot::Spot;

const MAX_LINKS: usize = 16;
const MAX_PATTERNS: usize = 3;
pub const MAX_PHRASINGS: usize = 4;
/// A pattern's synapse, as a share of the weaker of the two that it joins: a guess ranks below what was seen.
const PATTERN_SHARE: f32 = 0.8;

/// What a context needs of the rest of the network.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub files: &'a Files,
    pub calendar: &'a Calendar,
    pub rates: &'a Rates,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    /// The query that it began with, and those of the contexts that sleep has merged into it.
    pub phrasings: Vec<Query>,
    /// Strongest first, as of the last lesson.
    pub links: Vec<Link>,
    pub patterns: Traces<Pattern, MAX_PATTERNS>,
    pub origins: Vec<Origin>,
    pub record: TrackRecord,
}

/// A synapse from a context to a file, and to a symbol in it if one was edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub file: FileKey,
    pub symbol: Option<Symbol>,
    /// Where in the file, best first.
    pub spots: Vec<Spot>,
    pub trace: Trace,
    /// The inhibitory synapse that `feedback bad` adds beside it.
    pub inhibition: Trace,
    /// The episodes in which the file was edited, and those in which it was only read.
    pub edits: u32,
    pub reads: u32,
    pub good_verdicts: u32,
}

/// The winner of a sure search that was asked more than once. No use has confirmed it, so it holds only for the index
/// that gave it, and keeps the confidence that the search had.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Habit {
    pub index: String,
    pub confidence: f32,
    pub winner: RelPath,
    pub weight: f32,
}

impl Surroundings<'_> {
    /// A synapse to a pinned file does not fade.
    pub fn weight(&self, link: &Link) -> f32 {
        if self.files.is_pinned(link.file) { link.trace.unfaded() } else { link.trace.weight(self.calendar) }
    }
}

impl Context {
    pub fn new(query: &Query) -> Self {
        Self { phrasings: vec![query.clone()], ..Self::default() }
    }

    pub fn is_error(&self) -> bool {
        self.phrasings.first().is_some_and(|query| query.is_error)
    }

    /// How much a query and this context have in common, in the direction in which that is less.
    pub fn likeness(&self, query: &Query) -> f32 {
        self.phrasings.iter().map(|phrasing| phrasing.likeness(query)).fold(0.0, f32::max)
    }

    /// The phrasing that a query overlaps most, and by how much.
    pub fn closest(&self, signature: &Signature) -> Option<(&Query, f32)> {
        let overlaps = self.phrasings.iter().map(|phrasing| (phrasing, signature.overlap(&phrasing.signature)));
        overlaps.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Notes whether the file that it leads to would have been right for this episode.
    pub fn keep_score(&mut self, episode: &Episode) {
        match self.links.first().and_then(|link| episode.bears_out(link.file)) {
            Some(true) => self.record.hit(),
            Some(false) => self.record.miss(),
            None => {}
        }
    }

    pub fn learn(&mut self, episode: &Episode, around: Surroundings) {
        self.keep_score(episode);
        if episode.credits(around.rates).any(|(used, _)| used.edited) {
            self.pass_over(|file| !episode.uses.iter().any(|used| used.edited && used.file == file), around);
        }
        for (used, gain) in episode.credits(around.rates) {
            let link = self.strengthen(used.file, gain, &episode.origin, around);
            link.symbol = used.symbol.clone().or(link.symbol.take());
            if let Some(spot) = &used.spot {
                spot.join(&mut link.spots, gain);
            }
            *(if used.edited { &mut link.edits } else { &mut link.reads }) += 1;
            if used.edited {
                // The newer evidence wins, also over a verdict.
                link.inhibition.scale(1.0 - gain);
            }
        }
        self.conclude(&episode.origin, around);
    }

    /// Takes back what an edit of this file has taught.
    pub fn unlearn(&mut self, file: FileKey, around: Surroundings) {
        let link = self.link(file);
        link.edits = link.edits.saturating_sub(1);
        if link.edits + link.good_verdicts > 0 {
            self.record.hits = (self.record.hits - 1.0).max(0.0);
        } else {
            self.links.retain(|link| link.file != file);
            self.record.misses = (self.record.misses - 1.0).max(0.0);
            for link in &mut self.links {
                link.trace.restore(around.rates.passed_over);
            }
        }
        self.arrange(around);
    }

    /// A bad verdict on some lines leaves the rest of the file as it was.
    pub fn judge_spot(&mut self, file: FileKey, spot: &Spot, verdict: Verdict, by: &Origin, around: Surroundings) {
        match verdict {
            Verdict::Good => {
                self.judge(file, verdict, by, around);
                let link = self.link(file);
                let heaviest = link.spots.first().map_or(0.0, |best| best.weight);
                spot.join(&mut link.spots, heaviest.max(0.0) + 1.0);
            }
            Verdict::Bad => {
                let link = self.link(file);
                spot.join(&mut link.spots, -1.0);
                link.symbol.take_if(|symbol| spot.symbol.as_ref() == Some(&symbol.name));
                self.conclude(by, around);
            }
        }
    }

    pub fn judge(&mut self, file: FileKey, verdict: Verdict, by: &Origin, around: Surroundings) {
        match verdict {
            Verdict::Good => {
                self.record.misses = 0.0;
                self.pass_over(|other| other != file, around);
                let link = self.strengthen(file, around.rates.unambiguous_gain, by, around);
                link.inhibition = Trace::default();
                link.good_verdicts += 1;
            }
            Verdict::Bad => {
                let link = self.link(file);
                link.trace.scale(REJECTED);
                link.inhibition.add(1.0, 1.0, by.day(), around.calendar);
            }
        }
        self.link(file).trace.judge(verdict, by.day(), around.calendar);
        self.conclude(by, around);
    }

    /// Weakens the synapse to a file that was offered in vain.
    pub fn weaken(&mut self, file: FileKey, factor: f32, around: Surroundings) {
        self.links.iter_mut().filter(|link| link.file == file).for_each(|link| link.trace.scale(factor));
        self.arrange(around);
    }

    /// Takes in a context that says the same, as if its lessons had been taught here.
    pub fn absorb(&mut self, other: &Self, around: Surroundings) {
        self.phrasings.extend_from_slice(&other.phrasings);
        self.record.add(&other.record);
        for theirs in &other.links {
            let link = self.link(theirs.file);
            link.trace.pool(&theirs.trace, around.calendar);
            link.symbol = theirs.symbol.clone().or(link.symbol.take());
            theirs.spots.iter().for_each(|spot| spot.join(&mut link.spots, spot.weight));
            link.edits += theirs.edits;
            link.reads += theirs.reads;
            link.good_verdicts += theirs.good_verdicts;
        }
        other.origins.iter().for_each(|origin| origin.join(&mut self.origins));
        self.arrange(around);
    }

    /// Its strongest synapse, of either sign.
    pub fn strongest(&self, calendar: &Calendar) -> Trace {
        let traces = self.links.iter().flat_map(|link| [link.trace, link.inhibition]);
        traces.max_by(|a, b| a.weight(calendar).total_cmp(&b.weight(calendar))).unwrap_or_default()
    }

    fn pass_over(&mut self, is_passed_over: impl Fn(FileKey) -> bool, around: Surroundings) {
        for link in self.links.iter_mut().filter(|link| is_passed_over(link.file)) {
            link.trace.scale(around.rates.passed_over);
        }
    }

    fn strengthen(&mut self, file: FileKey, gain: f32, by: &Origin, around: Surroundings) -> &mut Link {
        let link = self.link(file);
        if around.files.is_pinned(file) {
            link.trace.renew(by.day());
        }
        link.trace.approach_one(gain, by.day(), around.calendar);
        link.trace.myelinate();
        link
    }

    fn link(&mut self, file: FileKey) -> &mut Link {
        let position = self.links.iter().position(|link| link.file == file).unwrap_or_else(|| {
            let trace = if self.is_error() { Trace::lasting() } else { Trace::default() };
            let inhibition = Trace::default();
            self.links.push(Link {
                file,
                symbol: None,
                spots: Vec::new(),
                trace,
                inhibition,
                edits: 0,
                reads: 0,
                good_verdicts: 0,
            });
            self.links.len() - 1
        });
        &mut self.links[position]
    }

    fn conclude(&mut self, by: &Origin, around: Surroundings) {
        by.join(&mut self.origins);
        self.arrange(around);
    }

    /// Keeps the links that matter most, in order, and finds the patterns among them.
    pub(super) fn arrange(&mut self, around: Surroundings) {
        self.links.retain(|link| around.files.neuron(link.file).is_some());
        if self.links.len() > MAX_LINKS {
            let worth = |link: &Link| around.weight(link).max(link.inhibition.weight(around.calendar));
            self.links.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
            self.links.truncate(MAX_LINKS);
        }
        self.links.sort_by(|a, b| around.weight(b).total_cmp(&around.weight(a)));

        self.patterns = Traces::default();
        let strong = &self.links[..self.links.partition_point(|link| around.weight(link) >= FAINT)];
        // The weakest pairs go first, so that a pattern ends with the trace of its strongest.
        for (position, weaker) in strong.iter().enumerate().rev() {
            let shared =
                |other: &Link| Pattern::shared_by(around.files.name(other.file)?, around.files.name(weaker.file)?);
            for pattern in strong[..position].iter().filter_map(shared) {
                let trace = self.patterns.entry(&pattern, around.calendar);
                *trace = weaker.trace;
                trace.scale(PATTERN_SHARE);
            }
        }
    }
}
