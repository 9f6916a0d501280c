//! What past use adds to a score, whatever the query.
//!
//! Each nudge is bounded, in log-odds, and together they only move probability between files that match. As a
//! multiplier, myelination let busy files win every query and more than halved the share of right first answers.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::ranking::Entry;
use super::{Scope, saturate};
use crate::index::FileId;
use crate::memory::{Activation, Session};
use crate::protocol::Share;

const USE: f32 = 0.3;
const MYELINATION: f32 = 0.4;
const FOLDER: f32 = 0.25;
const SIMILAR_QUERIES: f32 = 1.5;
const SESSION: f32 = 1.2;
/// For each unit of pre-activation, of which a prediction gets 0.2.
const PRIMING: f32 = 10.0;
/// A smaller nudge is not given as a reason.
const WORTH_TELLING: f32 = 0.3;
/// How many files of similar queries become candidates.
const MAX_SIMILAR: usize = 10;

pub struct Nudges<'a> {
    scope: &'a Scope<'a>,
    activations: &'a [Activation],
    /// A wormhole has no need of it.
    similar: OnceCell<FxHashMap<FileId, f32>>,
    active: FxHashMap<FileId, f32>,
    primed: FxHashMap<FileId, f32>,
}

impl<'a> Nudges<'a> {
    pub fn new(scope: &'a Scope<'a>, activations: &'a [Activation], session: Option<&Session>) -> Self {
        let active = session.into_iter().flat_map(|session| session.activations(scope.now));
        let primed =
            session.into_iter().filter(|_| !scope.without.priming).flat_map(|session| session.primings(scope.now));
        Self {
            scope,
            activations,
            similar: OnceCell::new(),
            active: active.filter_map(|(key, level)| Some((scope.resolve(key)?, level))).collect(),
            primed: primed.filter_map(|(path, level)| Some((scope.index.id_of(path.as_str())?, level))).collect(),
        }
    }

    /// The files that should be candidates if they match at all.
    pub fn favourites(&self) -> impl Iterator<Item = FileId> {
        let similar = self.scope.best(self.similar().iter().map(|(&file, &score)| (file, score)), MAX_SIMILAR);
        self.active.keys().chain(self.primed.keys()).copied().chain(similar.into_iter().map(|(file, _)| file))
    }

    /// Whether the answer may differ from what anyone else would get.
    pub fn is_personal(&self) -> bool {
        !self.active.is_empty() || !self.primed.is_empty()
    }

    pub fn apply(&self, entries: &mut [Entry]) {
        let odds =
            |entries: &[Entry]| entries.iter().map(|entry| f64::from(entry.explanation.score).exp()).sum::<f64>();
        let before = odds(entries);
        for entry in entries.iter_mut() {
            for (name, value, worth, why) in self.of(entry.file).into_iter().filter(|nudge| nudge.1 > 0.0) {
                entry.explanation.score += value * worth;
                entry.explanation.features.push(Share { name: name.to_owned(), value, share: value * worth });
                entry.why.extend(why.filter(|_| value * worth > WORTH_TELLING).map(str::to_owned));
            }
        }
        // Use says which file, and not whether there is one, so "none of these" keeps its odds.
        let excess = (odds(entries) / before).ln() as f32;
        entries.iter_mut().for_each(|entry| entry.explanation.score -= excess);
    }

    fn similar(&self) -> &FxHashMap<FileId, f32> {
        self.similar.get_or_init(|| remembered(self.scope, self.activations))
    }

    fn of(&self, file: FileId) -> [(&'static str, f32, f32, Option<&'static str>); 6] {
        let (network, path) = (self.scope.network, self.scope.path(file));
        let key = network.key(path.as_str());
        let myelin = key.filter(|_| !self.scope.without.myelination).map_or(0.0, |key| network.myelination(key));
        let level = |levels: &FxHashMap<FileId, f32>| levels.get(&file).copied().unwrap_or(0.0);
        [
            ("Use", saturate(key.map_or(0.0, |key| network.file_weight(key)), 3.0), USE, None),
            ("Myelination", myelin, MYELINATION, None),
            ("FolderUse", saturate(network.folder_weight(path.folder()), 5.0), FOLDER, None),
            (
                "SimilarQueries",
                saturate(level(self.similar()).powi(2), 0.1),
                SIMILAR_QUERIES,
                Some("used for similar queries"),
            ),
            ("Session", level(&self.active), SESSION, Some("in use in this session")),
            ("Priming", level(&self.primed), PRIMING, Some("predicted for this session")),
        ]
    }
}

/// How strongly the woken contexts, all together, point to each file.
pub fn remembered(scope: &Scope, activations: &[Activation]) -> FxHashMap<FileId, f32> {
    let mut scores = FxHashMap::default();
    for woken in activations.iter().flat_map(|activation| &activation.links) {
        if let Some(file) = scope.resolve(woken.link.file) {
            *scores.entry(file).or_default() += woken.strength();
        }
    }
    scores
}
