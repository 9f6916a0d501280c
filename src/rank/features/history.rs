//! The features that come from the git history: which files commits like this query changed, and with what.

use rustc_hash::FxHashMap;

use super::reach::Reach;
use super::{Find, Table};
use crate::base::text::term_hash;
use crate::git::commit_index::{CommitIndex, FileHistory, PastCommit};
use crate::index::{FileId, Role};
use crate::rank::query::matches::Matches;
use crate::rank::query::{Form, Query, Term};
use crate::rank::{Scope, flag, saturate};

const MAX_SIMILAR_COMMITS: usize = 60;
const MAX_LEADERS: usize = 200;
/// What a term counts that is not in the first line, which alone is like a commit's subject.
const BODY_TERM: f32 = 0.35;
const USUAL_COMMIT: f32 = 0.2;
/// A commit counts half after so many later ones.
const LATELY_COMMITS: f32 = 12.0;
/// How many of the best matches activation spreads from.
const SPREAD_SOURCES: usize = 5;

/// What a query brings back from the history, for each of the commit index's files.
pub struct Recollection {
    files: Vec<Recalled>,
    /// The logarithm of how many files the commits like it have changed, on average.
    breadth: f32,
    /// The commits that are most like it, by their numbers, each with the square of its cosine.
    similar: Vec<(usize, f32)>,
}

#[derive(Clone, Copy, Default)]
struct Recalled {
    similar: f32,
    similar_recent: f32,
    closest: f32,
    association: f32,
    title_association: f32,
    leading_association: f32,
    lift: f32,
    devotion: f32,
}

impl Recollection {
    pub fn of(query: &Query, commit_index: &CommitIndex) -> Self {
        let files = vec![Recalled::default(); commit_index.files.len()];
        let mut recollection = Self { files, breadth: 0.0, similar: Vec::new() };
        let mut similarity = vec![0.0f32; commit_index.commits.len()];
        let mut together = vec![0.0f32; commit_index.files.len()];
        let (mut norm, mut total, mut title_total) = (0.0f32, 1e-6f32, 1e-6f32);
        for term in &query.terms {
            let (commits, rarity) = commit_index.mentions(term_hash(&term.text));
            if commits.is_empty() && term.form == Form::Joined {
                continue;
            }
            let weight = rarity * (term.weight / term.rarity) * if term.in_title { 1.0 } else { BODY_TERM };
            norm += weight * weight;
            total += weight;
            title_total += weight * flag(term.in_title);
            for &(number, presence) in commits {
                similarity[number as usize] += weight * rarity * presence / commit_index.commits[number as usize].norm;
            }
            recollection.associate(commit_index, term, weight, commits, &mut together);
        }
        for recalled in &mut recollection.files {
            recalled.association /= total;
            recalled.title_association /= title_total;
            recalled.lift /= total;
            recalled.devotion /= title_total;
        }
        recollection.add_similar(commit_index, similarity, norm.sqrt());
        recollection
    }

    /// Credits the files of the `commits` that mention a term. `together` is scratch space, all zero before and after.
    fn associate(
        &mut self,
        commit_index: &CommitIndex,
        term: &Term,
        weight: f32,
        commits: &[(u32, f32)],
        together: &mut [f32],
    ) {
        let (mut mentions, mut touched) = (0.0, Vec::new());
        for &(number, presence) in commits {
            let commit = &commit_index.commits[number as usize];
            let worth = presence * relevance(commit);
            mentions += worth;
            for &file in &commit.files {
                if together[file as usize] == 0.0 {
                    touched.push(file as usize);
                }
                together[file as usize] += worth * commit.share;
            }
        }
        for file in touched {
            let (together, ever) = (std::mem::take(&mut together[file]), commit_index.files[file].ever);
            let likelihood = together / (mentions + 1.0);
            let by_chance = mentions * ever / commit_index.commits.len() as f32;
            let recalled = &mut self.files[file];
            recalled.association += weight * likelihood;
            recalled.title_association += weight * likelihood * flag(term.in_title);
            recalled.devotion += weight * flag(term.in_title) * together / (ever + 2.0);
            recalled.leading_association += likelihood * flag(term.order == 0);
            recalled.lift += weight * ((together + 0.5) / (by_chance + 0.5)).ln().max(0.0);
        }
    }

    /// Credits the files of the commits that are most like the query, whose vector of terms has this `length`.
    fn add_similar(&mut self, commit_index: &CommitIndex, similarity: Vec<f32>, length: f32) {
        let mut similar: Vec<(usize, f32)> =
            similarity.into_iter().enumerate().filter(|&(_, score)| score > 0.0).collect();
        if similar.len() > MAX_SIMILAR_COMMITS {
            similar.select_nth_unstable_by(MAX_SIMILAR_COMMITS, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            similar.truncate(MAX_SIMILAR_COMMITS);
        }
        let size = |commit: &PastCommit| (commit.files.len() as f32).ln();
        let latest = &commit_index.commits[..commit_index.commits.len().min(MAX_SIMILAR_COMMITS)];
        // The latest commits count as one that is somewhat like it.
        let mut total = USUAL_COMMIT;
        self.breadth = total * latest.iter().map(size).sum::<f32>() / latest.len().max(1) as f32;
        for (number, score) in similar {
            let (commit, cosine) = (&commit_index.commits[number], score / length);
            self.breadth += cosine * cosine * size(commit);
            total += cosine * cosine;
            self.similar.push((number, cosine * cosine));
            for &file in &commit.files {
                let recalled = &mut self.files[file as usize];
                recalled.similar += cosine * cosine * commit.share;
                recalled.similar_recent += cosine * cosine * commit.share * commit.freshness.powi(6);
                recalled.closest = recalled.closest.max(cosine * commit.share.sqrt());
            }
        }
        self.breadth /= total;
    }

    /// The files that it speaks for most, best first.
    pub fn leaders(&self, scope: &Scope) -> impl Iterator<Item = FileId> {
        let scored = (0..).zip(&self.files).map(|(file, recalled)| (file, recalled.similar + recalled.association));
        let mut scored: Vec<(u32, f32)> = scored.filter(|&(_, score)| score > 0.0).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().take(MAX_LEADERS).filter_map(|(file, _)| scope.id_in_history(file))
    }

    pub fn similarity(&self, scope: &Scope, file: FileId) -> f32 {
        scope.commit_index.number(scope.path(file).as_str()).map_or(0.0, |number| self.files[number as usize].similar)
    }

    pub fn describe(&self, scope: &Scope, matches: &Matches, table: &mut Table<Find>) {
        let commit_index = scope.commit_index;
        if commit_index.commits.is_empty() {
            return;
        }
        let mut by_folder: FxHashMap<&str, f32> = FxHashMap::default();
        for (history, recalled) in
            commit_index.files.iter().zip(&self.files).filter(|(_, recalled)| recalled.title_association > 0.0)
        {
            *by_folder.entry(history.path.folder()).or_default() += recalled.title_association;
        }
        let spread_from = |is_source: &dyn Fn(FileId) -> bool| {
            let mut spread: FxHashMap<u32, f32> = FxHashMap::default();
            let sources = table.candidates.iter().filter(|&&file| !scope.without.spreading && is_source(file));
            for (file, score) in scope.best(sources.map(|&file| (file, matches.relative(file))), SPREAD_SOURCES) {
                for (other, share) in co_changes(scope, file) {
                    *spread.entry(other).or_default() += score * score * share;
                }
            }
            spread
        };
        let (spread, from_tests) = (spread_from(&|_| true), spread_from(&|file| scope.index.role(file).is(Role::TEST)));
        let latest = (0..commit_index.commits.len()).take(MAX_SIMILAR_COMMITS);
        let latest: Vec<_> = latest.map(|number| (number, 0.5f32.powf(number as f32 / LATELY_COMMITS))).collect();
        let (lately, alike) =
            (Reach::of(commit_index, &latest, 1.0), Reach::of(commit_index, &self.similar, USUAL_COMMIT));
        for row in 0..table.candidates.len() {
            let path = scope.path(table.candidates[row]);
            let mut set = |feature: Find, value: f32| table[(row, feature)] = value;
            set(Find::HistoryDepth, history_depth(commit_index));
            set(Find::TaskBreadth, self.breadth / 2.0);
            set(Find::FolderAssociation, saturate(by_folder.get(path.folder()).copied().unwrap_or(0.0), 0.2));
            set(Find::FolderChanged, commit_index.folder_work(path.folder()).ln_1p() / 6.0);
            set(Find::Staleness, history_depth(commit_index));
            set(Find::ChangedLately, lately.file(path));
            set(Find::AreaChangedLately, lately.area(path));
            set(Find::UsuallyChanged, alike.file(path));
            set(Find::AreaAssociation, alike.area(path));
            set(Find::EndingAssociation, alike.ending(path));
            let Some(number) = commit_index.number(path.as_str()) else { continue };
            let (recalled, history) = (&self.files[number as usize], &commit_index.files[number as usize]);
            set(Find::SimilarCommits, recalled.similar);
            set(Find::SimilarRecentCommits, saturate(recalled.similar_recent, 0.1));
            set(Find::ClosestCommit, recalled.closest);
            set(Find::Association, recalled.association);
            set(Find::TitleAssociation, recalled.title_association.sqrt());
            set(Find::LeadingAssociation, recalled.leading_association.sqrt());
            set(Find::Lift, recalled.lift);
            set(Find::Devotion, recalled.devotion.sqrt());
            set(Find::ChangedEver, history.ever.ln_1p() / 5.0);
            set(Find::ChangedThisYear, changed_this_year(history));
            set(Find::ChangedThisWeek, changed_this_week(history));
            set(Find::Newborn, history.born.map_or(0.0, |age| 1.0 - saturate(age, 30.0)) * history_depth(commit_index));
            set(Find::Spread, saturate(spread.get(&number).copied().unwrap_or(0.0), 0.5));
            set(Find::SpreadFromTests, saturate(from_tests.get(&number).copied().unwrap_or(0.0), 0.2));
            if let Some(&latest) = history.commits.first() {
                set(Find::ChangedJustNow, 1.0 - saturate(latest as f32, 3.0));
                set(
                    Find::Staleness,
                    saturate(commit_index.commits[latest as usize].age, 180.0) * history_depth(commit_index),
                );
            }
        }
        table.scale(Find::SimilarCommits, 0.05);
        table.scale(Find::Association, 0.02);
        table.scale(Find::Lift, 0.1);
    }
}

/// For each of the commit index's files: how likely it is to change when this one does. Large commits count for little.
pub fn co_changes(scope: &Scope, file: FileId) -> FxHashMap<u32, f32> {
    const MAX_COMMITS: usize = 200;
    let mut shares: FxHashMap<u32, f32> = FxHashMap::default();
    let Some(own) = scope.commit_index.number(scope.path(file).as_str()) else { return shares };
    let mut total = 1.0;
    for &commit in scope.commit_index.files[own as usize].commits.iter().take(MAX_COMMITS) {
        let commit = &scope.commit_index.commits[commit as usize];
        let worth = commit.share * relevance(commit);
        total += worth;
        for &other in commit.files.iter().filter(|&&other| other != own) {
            *shares.entry(other).or_default() += worth;
        }
    }
    shares.values_mut().for_each(|share| *share /= total);
    shares
}

/// Even the oldest commit says something.
fn relevance(commit: &PastCommit) -> f32 {
    0.3 + 0.7 * commit.freshness
}

/// From 0 with no history to 1 with thousands of commits.
pub fn history_depth(commit_index: &CommitIndex) -> f32 {
    saturate(commit_index.commits.len() as f32, 50.0)
}

pub fn changed_this_year(history: &FileHistory) -> f32 {
    history.year.ln_1p() / 4.0
}

pub fn changed_this_week(history: &FileHistory) -> f32 {
    saturate(history.week, 1.0)
}

impl Scope<'_> {
    /// The file that the commit index knows by this number, if it exists now.
    pub fn id_in_history(&self, number: u32) -> Option<FileId> {
        self.index.id_of(self.commit_index.files[number as usize].path.as_str())
    }
}
