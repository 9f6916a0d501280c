//! A query of one word that is nearly a file's name.

use std::ops::RangeInclusive;

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::MAX_MEMBERS;
use crate::base::text;
use crate::index::{FileId, PathSketch, Sketch};
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member};
use crate::rank::query::{Form, Query};
use crate::rank::{Scope, flag};

const TYPED_BYTES: RangeInclusive<usize> = 4..=120;
/// A shorter name may have one slip of the keys, and any other two.
const LONG_NAME_BYTES: usize = 9;
/// What each slip leaves of a file's weight, and how many times it is added again if the folder fits.
const SLIP: f32 = 0.1;
const RIGHT_FOLDER: f32 = 20.0;
/// A match in one piece scores about 26 a letter. Much less is letters strewn over a long path.
const MIN_SCORE_PER_LETTER: f32 = 18.0;
/// So many points of score make a file's weight e times as great, up to an exponent that an `f32` can hold.
const SCORE_PER_EXPONENT: f32 = 8.0;
const MAX_EXPONENT: f32 = 60.0;

pub fn look_up(scope: &Scope, query: &Query) -> Option<Lead> {
    let typed = text::fold(query.text);
    let is_unknown = query.terms.iter().any(|term| term.frequency == 0 && term.form != Form::Joined);
    let is_like_path = typed.contains(['/', '.']);
    if !TYPED_BYTES.contains(&typed.len()) || typed.contains(char::is_whitespace) || !(is_unknown || is_like_path) {
        return None;
    }
    let lead = |kind: Claim, scored: Vec<(FileId, f32)>, why: &str| {
        Lead::new(kind, scored.into_iter().map(|(file, weight)| Member::new(file, weight, why)).collect())
    };
    lead(Claim::IsMistyped, mistyped(scope, &typed), "its name is spelled nearly so").or_else(|| {
        let lead = lead(Claim::IsAbbreviated, abbreviated(scope, &typed), "its path has these letters in order")?;
        Some(lead.with([(Claim::Certainty, flag(is_like_path))]))
    })
}

/// The files whose names are a slip or two of the keys away.
fn mistyped(scope: &Scope, typed: &str) -> Vec<(FileId, f32)> {
    let (folder, name) = typed.rsplit_once('/').unwrap_or(("", typed));
    let most_slips = if name.len() < LONG_NAME_BYTES { 1 } else { 2 };
    let (sketch, has_extension) = (Sketch::of(name), name.contains('.'));
    let is_near =
        |path: &PathSketch| sketch.may_be_within(most_slips, if has_extension { path.name } else { path.stem });
    let near = scope.index.files_like(&is_near).filter_map(|(file, info)| {
        let other = if has_extension { info.path.name() } else { info.path.stem() };
        let slips = strsim::osa_distance(name, &text::fold(other)) as u32;
        let has_folder = !folder.is_empty() && info.path.folder().ends_with(folder);
        (slips <= most_slips).then(|| (file, SLIP.powi(slips as i32) * (1.0 + RIGHT_FOLDER * flag(has_folder))))
    });
    scope.best(near, MAX_MEMBERS)
}

/// The files whose paths have the letters in order, short paths first.
fn abbreviated(scope: &Scope, typed: &str) -> Vec<(FileId, f32)> {
    let atom = Atom::new(typed, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let floor = MIN_SCORE_PER_LETTER * typed.chars().count() as f32;
    let has_the_letters = PathSketch::has_letters_of(typed);
    let fuzzy = scope.index.files_like(&has_the_letters).filter_map(|(file, info)| {
        let path = info.path.as_str();
        let excess = f32::from(atom.score(Utf32Str::new(path, &mut buffer), &mut matcher)?) - floor;
        (excess >= 0.0).then(|| (file, (excess / SCORE_PER_EXPONENT).min(MAX_EXPONENT).exp() / path.len() as f32))
    });
    scope.best(fuzzy, MAX_MEMBERS)
}
