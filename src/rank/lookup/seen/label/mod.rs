//! From a text on screen, in any of the project's languages, to its key, and on to the code that uses the key.

mod catalog;
mod entry;
mod key_uses;
mod likely;
mod nested;

use super::sighting::{CONVINCING, Report, Sighting, keep_strongest};
use super::template::Template;
use crate::base::text;
use crate::index::FileId;
use crate::rank::Scope;
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::query::Query;
use entry::Entry;
use likely::Likely;

const MAX_KEYS: usize = 6;
/// A text that more files show says little about which is meant.
const MAX_USERS: usize = 24;
/// The evidence in a word that neither the code nor the source language has.
const FOREIGN: f32 = 2.0;
/// Puts a catalog after every use, however well the search thinks of it for holding the query's words.
const CATALOG_WEIGHT: f32 = 0.004;
/// With one of these, the query is about the text itself.
const WORDING: [&str; 7] = ["transl", "mistransl", "typo", "misspel", "wording", "ubersetz", "traduc"];

/// The lead, with the evidence for it.
pub fn look_up(scope: &Scope, query: &Query, report: &Report) -> Option<(f32, Lead)> {
    let likely = Likely::of(scope, query, report);
    let mut found: Vec<(Sighting, (FileId, Entry))> = Vec::new();
    for file in likely.catalogs(scope) {
        let Some(text) = scope.text(file) else { continue };
        for entry in catalog::entries(scope.path(file), &text) {
            if let Some(sighting) = sighting(report, &likely, &entry) {
                found.push((sighting, (file, entry)));
            }
        }
    }
    keep_strongest(&mut found);
    let best = found.first()?.0.evidence;
    found.retain(|(sighting, _)| sighting.is_quoted || sighting.evidence + 1.0 >= best);

    let (mut users, mut catalogs, mut keys) = (Vec::new(), Vec::new(), Vec::new());
    for (sighting, (file, entry)) in &found {
        let (seen, key) = (report.spelling(&sighting.words), text::printable(entry.key.as_bytes()));
        let why = format!("gives \"{seen}\" the key {key}");
        let place = Pointer::Line { line: entry.line, column: None };
        // Every gettext catalog repeats the source's text, as its key.
        if entry.key != entry.text || !keys.contains(&&entry.key) {
            add(&mut catalogs, Member::new(*file, CATALOG_WEIGHT, why).at([place]));
        }
        if keys.len() < MAX_KEYS && !keys.contains(&&entry.key) {
            keys.push(&entry.key);
            for (user, places) in key_uses::uses(scope, &entry.key, scope.path(*file)) {
                let why = format!("uses {key}, the key of \"{seen}\"");
                add(&mut users, Member::new(user, sighting.evidence / best, why).at(places));
            }
        }
    }
    // Without a use, a quotation leads no further than its sites do.
    let adds_nothing = users.is_empty() && (best <= CONVINCING || report.quotes(&found[0].0, &found[0].1.1.text));
    if users.len() > MAX_USERS || adds_nothing {
        return None;
    }
    // Code that holds the text itself is the better answer than a key that nothing uses.
    let evidence = if users.is_empty() { 0.0 } else { best };
    if is_about_wording(report, &found[0].0) {
        users.iter_mut().for_each(|user| user.weight *= CATALOG_WEIGHT);
        catalogs.iter_mut().for_each(|catalog| catalog.weight = 1.0);
    }
    users.append(&mut catalogs);
    Some((evidence, Lead::new(Claim::IsLiteral, users)?))
}

fn add(members: &mut Vec<Member>, new: Member) {
    match members.iter_mut().find(|member| member.file == new.file) {
        Some(member) => member.pointers.extend(new.pointers),
        None => members.push(new),
    }
}

fn is_about_wording(report: &Report, sighting: &Sighting) -> bool {
    let mut around = report.words[..sighting.words.start].iter().chain(&report.words[sighting.words.end..]);
    around.any(|word| WORDING.iter().any(|start| word.folded.starts_with(start)))
}

fn sighting(report: &Report, likely: &Likely, entry: &Entry) -> Option<Sighting> {
    if !report.shares_a_word_with(&entry.text) {
        return None;
    }
    // Laravel and Vue part a text's singular from its plural with a bar.
    let sightings = entry.text.split('|').filter_map(|form| report.sighting(&Template::parse(form)));
    let mut sighting = sightings.max_by(|a, b| a.evidence.total_cmp(&b.evidence))?;
    let seen = report.spelling(&sighting.words);
    let is_foreign = !seen.is_ascii() || text::terms(seen).iter().any(|term| likely.foreign.contains(term));
    if is_foreign {
        sighting.evidence += FOREIGN;
    }
    // One strange word in an English sentence is a name, which some language happens to have.
    let is_in_its_language = is_foreign && (likely.foreign.len() > 1 || report.words.len() <= 3);
    let is_enough = sighting.fixed > 1 || sighting.is_quoted || is_in_its_language;
    if is_enough && sighting.evidence >= CONVINCING { Some(sighting) } else { None }
}
