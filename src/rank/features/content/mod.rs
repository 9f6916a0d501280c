//! The features that come from what a file says and what it is called.
//!
//! The numbers in their formulas only bring each into a range of about 0 to 1. The weights were fitted to them, so
//! changing one calls for a new fit.

mod names;
mod terms;

use rustc_hash::FxHashMap;

use super::{Find, Table};
use crate::base::logs;
use crate::base::text::{self, subject};
use crate::index::{FileId, Role};
use crate::rank::query::terms::Terms;
use crate::rank::query::{Form, Query, Term};
use crate::rank::{Scope, flag, lookup, neighbours, saturate};

/// Terms with which something new is asked for.
const FEATURE_WORDS: [&str; 9] =
    ["add", "allow", "feat", "featur", "implement", "introduc", "new", "option", "support"];
const RECORDS_HANDICAP: f32 = 5.0;
const NEARLY_ALL: f32 = 0.9;

pub fn describe(scope: &Scope, terms: &Terms, table: &mut Table<Find>) {
    terms::describe(scope, terms, table);
    names::describe(scope, terms.query, table);
    describe_mentions(scope, terms, table);
    describe_surroundings(scope, terms, table);
    describe_roles(scope, terms.query, table);
    describe_query(terms.query, table);
    handicap_records(scope, table);
}

/// A table's cells hold a subject's words more densely than any code does. Public commits have too few such tables for
/// the model to learn that, so this is a rule. It spares a table that the query names, and a query that asks for data.
fn handicap_records(scope: &Scope, table: &mut Table<Find>) {
    for row in 0..table.candidates.len() {
        let is_named = table[(row, Find::PathNamed)] > 0.0 || table[(row, Find::TitleName)] > NEARLY_ALL;
        let is_meant = is_named || table[(row, Find::WantedRole)] > 0.0;
        if logs::is_named_like_records(scope.path(table.candidates[row])) && !is_meant {
            table.handicaps[row] = RECORDS_HANDICAP;
        }
    }
}

fn describe_mentions(scope: &Scope, Terms { query, mentions, .. }: &Terms, table: &mut Table<Find>) {
    for row in 0..table.candidates.len() {
        let Some(mention) = mentions.files.get(&table.candidates[row]) else { continue };
        let is_frame = mention.depth.is_some() && mentions.frame_lines > 1;
        table[(row, Find::PathNamed)] = mention.as_path * flag(!is_frame);
        table[(row, Find::ModuleNamed)] = mention.as_module;
        table[(row, Find::InnermostFrame)] = flag(is_frame && mention.depth == Some(0));
        table[(row, Find::NamedInTitle)] = mention.as_path.max(mention.as_module) * flag(mention.in_title);
        table[(row, Find::Frame)] =
            flag(is_frame) * mention.depth.map_or(0.0, |depth| 0.2 + 0.8 / (1.0 + depth as f32));
    }
    let quoted = lookup::quoted_in(scope, query.text, &table.candidates);
    table.fill(Find::Verbatim, |file| saturate(quoted.get(&file).copied().unwrap_or(0.0), 1.0));
}

fn describe_surroundings(scope: &Scope, Terms { matches, .. }: &Terms, table: &mut Table<Find>) {
    let best_of =
        |files: &mut dyn Iterator<Item = FileId>| files.map(|file| matches.relative(file)).fold(0.0, f32::max);
    table.fill(Find::Counterpart, |file| best_of(&mut neighbours::counterparts(scope, file).into_iter()));
    let candidates = table.candidates.clone();
    let folders: Vec<&str> = candidates.iter().map(|&file| scope.path(file).folder()).collect();
    table.fill(Find::Siblings, |file| {
        let folder = scope.path(file).folder();
        let siblings = candidates.iter().zip(&folders).filter(|&(&other, &theirs)| other != file && theirs == folder);
        best_of(&mut siblings.map(|(&other, _)| other))
    });
    let rows: FxHashMap<FileId, usize> = candidates.iter().copied().zip(0..).collect();
    for (row, &file) in candidates.iter().enumerate() {
        let importers = neighbours::importers(scope, file);
        table[(row, Find::Imported)] = (importers.len() as f32).ln_1p() / (scope.index.len() as f32 + 8.0).ln();
        let pull = sum_in_any_order(importers.iter().map(|&importer| matches.relative(importer).powi(4)));
        table[(row, Find::ImportedByMatches)] = saturate(pull / (importers.len() as f32 + 1.0).sqrt(), 0.2);
        let push = matches.relative(file).powi(4) / (importers.len() as f32).sqrt();
        for importer in importers.iter().filter_map(|importer| rows.get(importer)) {
            let known = &mut table[(*importer, Find::ImportsMatches)];
            *known = known.max(push.sqrt());
        }
    }
}

/// Adds shares of 0 to 1 as whole numbers. Files come in the order of their ids, which depends on how the index was
/// built, and a sum of floats would be rounded differently in each order.
fn sum_in_any_order(shares: impl Iterator<Item = f32>) -> f32 {
    const ONE: f32 = (1u64 << 32) as f32;
    shares.map(|share| (share * ONE) as u64).sum::<u64>() as f32 / ONE
}

fn describe_roles(scope: &Scope, query: &Query, table: &mut Table<Find>) {
    let asks_for =
        |words: &str| query.terms.iter().find(|term| term.in_title && words.split(' ').any(|word| word == term.text));
    let wanted = [
        (Role::TEST, asks_for("test spec flaki fixtur")),
        (Role::DOC, asks_for("doc document readm guid tutori manual")),
        (Role::EXAMPLE, asks_for("exampl sampl demo bench benchmark")),
        (Role::LEDGER, asks_for("changelog releas")),
        (Role::SOURCE_LANGUAGE, asks_for("translat i18n local wording label text")),
        (Role::MIGRATION, asks_for("migrat")),
        (Role::DATA, asks_for("csv dataset fixtur")),
    ];
    let roles = [
        (Find::IsCode, Role::CODE),
        (Find::IsTest, Role::TEST),
        (Find::IsDoc, Role::DOC),
        (Find::IsExample, Role::EXAMPLE),
        (Find::IsForeign, Role::BULK),
        (Find::IsGenerated, Role::GENERATED),
        (Find::IsSourceLanguage, Role::SOURCE_LANGUAGE),
        (Find::IsMigration, Role::MIGRATION),
        (Find::IsLedger, Role::LEDGER),
        (Find::IsFolderEntry, Role::FOLDER_ENTRY),
    ];
    let info = |file: FileId| scope.index.file(file);
    for (feature, role) in roles {
        table.fill(feature, |file| flag(scope.index.role(file).is(role)));
    }
    let asking = |file: FileId| {
        wanted.iter().filter(move |(role, _)| scope.index.role(file).is(*role)).filter_map(|(_, term)| *term)
    };
    table.fill(Find::WantedRole, |file| flag(asking(file).next().is_some()));
    table.fill(Find::WantedRoleFirst, |file| flag(asking(file).any(|term| term.order == 0)));
    table.fill(Find::IsHidden, |file| flag(info(file).path.as_str().starts_with('.')));
    table.fill(Find::Length, |file| scope.index.relative_length(file).ln_1p() / 3.0);
    table.fill(Find::DefinitionCount, |file| (info(file).definitions as f32).ln_1p() / 6.0);
    let depth = |file: FileId| info(file).path.as_str().matches('/').count() as f32;
    let mean_depth =
        table.candidates.iter().map(|&file| depth(file)).sum::<f32>() / table.candidates.len().max(1) as f32;
    table.fill(Find::Depth, |file| ((depth(file) - mean_depth) / 3.0).clamp(-1.0, 1.0));
}

fn describe_query(query: &Query, table: &mut Table<Find>) {
    let meant: Vec<&Term> = query.terms.iter().filter(|term| term.form != Form::Joined).collect();
    let mean = |value: fn(&Term) -> f32| meant.iter().map(|term| value(term)).sum::<f32>() / meant.len().max(1) as f32;
    let chat = text::words(query.title).filter(|(_, word)| text::is_conversational(word)).count();
    let facts = [
        (Find::QueryLength, (meant.len() as f32).ln_1p() / 4.0),
        (Find::QueryIsOneLine, flag(query.is_one_line())),
        (Find::QueryIsKnown, mean(|term| flag(term.frequency > 0))),
        (Find::QueryRarity, mean(|term| term.rarity)),
        (Find::QueryIsCode, mean(|term| flag(term.as_code))),
        (Find::QueryIsPersonal, chat as f32 / text::words(query.title).count().max(1) as f32),
        (Find::QuerySubject, mean(|term| flag(subject::is_subject(&term.text)))),
        (
            Find::AsksForFeature,
            flag(meant.iter().any(|term| term.in_title && FEATURE_WORDS.contains(&term.text.as_str()))),
        ),
        (Find::HasFrames, flag(table.max(Find::Frame) > 0.0)),
        (Find::BestCoverage, table.max(Find::TitleCoverage)),
    ];
    for (feature, value) in facts {
        table.fill(feature, |_| value);
    }
}
