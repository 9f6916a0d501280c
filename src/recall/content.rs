//! The features that come from what a file says and what it is called.

use rustc_hash::FxHashMap;

use super::features::{Find, Table};
use super::matches::{MatchedTerm, bm25};
use super::query::{Form, Query, Term};
use super::search::Terms;
use super::{Scope, flag, lookup, neighbours, saturate};
use crate::index::{FileId, FullPosting, Marks, Role, module_name};
use crate::memory::term_hash;
use crate::text;

pub fn describe(scope: &Scope, terms: &Terms, table: &mut Table<Find>) {
    describe_terms(scope, terms, table);
    describe_names(scope, terms.query, table);
    describe_mentions(scope, terms, table);
    describe_surroundings(scope, terms, table);
    describe_roles(scope, terms.query, table);
    describe_query(terms.query, table);
}

fn describe_terms(scope: &Scope, Terms { query, matches, .. }: &Terms, table: &mut Table<Find>) {
    let meant = || query.terms.iter().filter(|term| term.form != Form::Joined);
    let total = meant().map(|term| term.weight).sum::<f32>().max(1e-6);
    let title_total = meant().filter(|term| term.in_title).map(|term| term.weight).sum::<f32>().max(1e-6);
    let rare_total = meant().filter(|term| term.in_title).map(|term| term.weight.powi(3)).sum::<f32>().max(1e-9);
    let footprints: Vec<Footprint> = matches.terms.iter().map(|matched| Footprint::of(scope, matched)).collect();

    for (row, held) in matches.held_by(&table.files).into_iter().enumerate() {
        let file = table.files[row];
        let length = scope.index.relative_lengths()[file as usize];
        let [mut passages, mut title_passages, mut telling_passages, mut rare_passages] = [[0.0f32; 64]; 4];
        let mut previous: Option<(f32, u64)> = None;
        let mut declared = Vec::new();
        let mut add = |feature: Find, value: f32| table[(row, feature)] += value;
        for (number, FullPosting { posting, passages: its_passages }) in held {
            let (term, footprint) = (matches.terms[number].term, &footprints[number]);
            let (count, marks) = (f32::from(posting.count()), posting.marks);
            let emphasis = term.weight / term.rarity * if term.in_title { 2.0 } else { 1.0 };
            let share = term.weight / total;
            let title_share = flag(term.in_title) * term.weight / title_total;
            let (in_name, in_folder) = (flag(marks.has(Marks::IN_FILE_NAME)), flag(marks.has(Marks::IN_FOLDER)));
            if marks.has(Marks::DEFINED) && term.form != Form::Part {
                let defines = term.weight.sqrt() / footprint.definers;
                add(Find::Defines, defines);
                add(Find::DefinesInTitle, defines * flag(term.in_title));
                add(Find::DefinesAsCode, defines * flag(term.as_code));
                add(Find::DefinesType, defines * flag(term.capitalised));
                add(Find::DefinesInProse, defines * flag(term.in_prose && (term.as_code || term.capitalised)));
            }
            if marks.has(Marks::DEFINED) || marks.has(Marks::IN_FILE_NAME) {
                declared.push((term, marks.has(Marks::DEFINED)));
            }
            add(Find::RareName, emphasis * in_name * footprint.name_rarity.powi(2));
            add(Find::RareTitleName, flag(term.in_title) * in_name * footprint.name_rarity.powi(2));
            add(Find::Name, share * in_name);
            add(Find::TitleName, title_share * in_name);
            if term.form == Form::Joined {
                add(Find::Joined, title_share * bm25(count, length));
                continue;
            }
            let definitions = saturate(f32::from(marks.definitions()), 1.0);
            add(Find::Body, share * bm25(count, length));
            add(Find::TitleBody, title_share * bm25(count, length));
            add(Find::Density, title_share * saturate(count, 8.0 * (0.5 + 0.5 * length)));
            add(Find::ProseBody, share * flag(term.in_prose) * bm25(count, length));
            add(Find::TellingBody, share * footprint.telling * bm25(count, length));
            add(Find::TellingTitle, title_share * footprint.telling * (bm25(count, length) + definitions + in_name));
            add(Find::Likelihood, emphasis * (count / (footprint.expected * (length + 1.0))).ln_1p());
            add(Find::RareDefinitions, emphasis * definitions * footprint.definition_rarity.powi(2));
            add(Find::Coverage, share);
            let rare_share = flag(term.in_title) * term.weight.powi(3) / rare_total;
            add(Find::RareCoverage, rare_share);
            if let Some((other_share, other)) = previous.replace((title_share, its_passages)) {
                let [both, either] = [other & its_passages, other | its_passages].map(|bits| bits.count_ones() as f32);
                add(Find::Together, (title_share * other_share).sqrt() * both / (either + 1.0));
            }
            add(Find::TitleCoverage, title_share);
            add(Find::Definitions, share * definitions);
            add(Find::TitleDefinitions, title_share * definitions);
            add(Find::Identifiers, share * flag(term.as_code) * bm25(count, length));
            add(Find::Folder, share * in_folder);
            add(Find::TitleFolder, title_share * in_folder);
            add(Find::LeadingWord, flag(term.order == 0) * term.rarity.sqrt() * in_name.max(0.6 * in_folder));
            let mut bits = its_passages;
            while bits != 0 {
                passages[bits.trailing_zeros() as usize] += share;
                title_passages[bits.trailing_zeros() as usize] += title_share;
                telling_passages[bits.trailing_zeros() as usize] += (share + title_share) * footprint.telling;
                rare_passages[bits.trailing_zeros() as usize] += rare_share;
                bits &= bits - 1;
            }
        }
        add(Find::Rough, matches.relative(file));
        passages.sort_unstable_by(|a, b| b.total_cmp(a));
        add(Find::Passage, passages[0]);
        add(Find::RarePassage, rare_passages.into_iter().fold(0.0, f32::max));
        add(Find::OtherPassages, passages[1..4].iter().sum());
        add(Find::TellingPassage, telling_passages.into_iter().fold(0.0, f32::max));
        let owns = |member: &Term| declared.iter().any(|(term, _)| Some(term.order) == member.owner);
        let members = declared.iter().filter(|(term, is_defined)| *is_defined && owns(term));
        add(
            Find::DefinesMember,
            saturate(members.map(|(term, _)| 1.0 + flag(term.in_title) + flag(term.in_prose)).sum(), 2.0),
        );
        add(Find::TitlePassage, title_passages.into_iter().fold(0.0, f32::max));
        add(Find::Opening, title_passages[0]);
    }

    use Find::*;
    for score in [
        Rough,
        Body,
        TitleBody,
        ProseBody,
        TellingBody,
        TellingTitle,
        Likelihood,
        Density,
        Passage,
        OtherPassages,
        TellingPassage,
    ] {
        table.scale(score, 1e-6);
    }
    for score in [Definitions, TitleDefinitions, Identifiers, Name, Folder, Joined, Together] {
        table.scale(score, 0.03);
    }
    for score in
        [Defines, DefinesInTitle, DefinesAsCode, DefinesType, DefinesInProse, RareDefinitions, RareName, RareTitleName]
    {
        table.scale(score, 0.8);
    }
    let rough: Vec<f32> = table.files.iter().map(|&file| matches.relative(file)).collect();
    let source = table.files.iter().filter(|&&file| scope.index.file(file).role.is_source());
    let source: Vec<f32> = source.map(|&file| matches.relative(file)).collect();
    let rank = |among: &[f32], file| {
        1.0 / (1.0 + among.iter().filter(|&&other| other > matches.relative(file)).count() as f32).sqrt()
    };
    let best_source = source.iter().copied().fold(0.1, f32::max);
    table.fill(RoughRank, |file| rank(&rough, file));
    table.fill(RankAmongSource, |file| rank(&source, file));
    table.fill(RoughAmongSource, |file| (matches.relative(file) / best_source).min(1.2));
}

/// Where in the workspace and its history one term stands.
struct Footprint {
    definers: f32,
    definition_rarity: f32,
    name_rarity: f32,
    /// Low for the words of every commit message, such as "fix", however rare they are in the code.
    telling: f32,
    /// Its occurrences in a file of average length.
    expected: f32,
}

impl Footprint {
    fn of(scope: &Scope, MatchedTerm { term, spread, .. }: &MatchedTerm) -> Self {
        Self {
            definers: spread.definers.len() as f32,
            definition_rarity: scope.index.rarity(spread.in_definitions),
            name_rarity: scope.index.rarity(spread.in_file_names),
            telling: scope.chronicle.mentions(term_hash(&term.text)).1.powi(2),
            expected: (spread.occurrences as f32 + 1.0) / scope.index.len() as f32,
        }
    }
}

fn describe_names(scope: &Scope, query: &Query, table: &mut Table<Find>) {
    let by_text: FxHashMap<&str, &Term> = query.terms.iter().map(|term| (term.text.as_str(), term)).collect();
    let term_of = |spelling: &str| by_text.get(&*text::stem(spelling)).copied();
    let title: Vec<&Term> = query.terms.iter().filter(|term| term.in_title && term.form != Form::Joined).collect();
    let title_total = title.iter().map(|term| term.weight).sum::<f32>().max(1e-6);
    let spelled = text::parts(query.title);
    let mut folders: FxHashMap<&str, (Vec<String>, usize)> = FxHashMap::default();
    for row in 0..table.files.len() {
        let file = scope.index.file(table.files[row]);
        let parts = text::parts(module_name(&file.path, file.role));
        let found: Vec<Option<&Term>> = parts.iter().map(|part| term_of(part)).collect();
        let whole = term_of(&parts.concat());
        let covered = |test: fn(&Term) -> bool| match whole {
            Some(term) if test(term) => 1.0,
            _ => found.iter().flatten().filter(|term| test(term)).count() as f32 / parts.len().max(1) as f32,
        };
        table[(row, Find::NameCovered)] = covered(|_| true);
        table[(row, Find::NameCoveredByTitle)] = covered(|term| term.in_title);
        table[(row, Find::NameSpelled)] =
            parts.iter().filter(|part| spelled.contains(part)).count() as f32 / parts.len().max(1) as f32;
        table[(row, Find::WholeName)] = whole.map_or(0.0, |term| term.weight.min(2.0));
        table[(row, Find::WholeNameInTitle)] =
            whole.filter(|term| term.in_title).map_or(0.0, |term| term.rarity.sqrt());

        let (folder_parts, in_query) = folders.entry(file.path.folder()).or_insert_with(|| {
            let parts = text::parts(file.path.folder());
            let in_query = parts.iter().filter(|part| term_of(part).is_some()).count();
            (parts, in_query)
        });
        let in_query = *in_query + found.iter().flatten().count();
        table[(row, Find::PathCovered)] = in_query as f32 / (folder_parts.len() + parts.len()).max(1) as f32;

        let resembles = |term: &Term, part: &String| {
            let shared = term.text.bytes().zip(part.bytes()).take_while(|(a, b)| a == b).count();
            shared >= 3 && (shared == part.len() || shared == term.needle.len() || shared >= 6)
                || term.needle.len() >= 4 && part.contains(&term.needle)
        };
        let likeness = |term: &&Term| match () {
            () if parts.iter().any(|part| resembles(term, part)) => term.weight,
            () if folder_parts.iter().any(|part| resembles(term, part)) => term.weight / 2.0,
            () => 0.0,
        };
        table[(row, Find::NamePrefix)] = title.iter().map(likeness).sum::<f32>() / title_total;
    }
}

fn describe_mentions(scope: &Scope, Terms { query, mentions, .. }: &Terms, table: &mut Table<Find>) {
    for row in 0..table.files.len() {
        let Some(mention) = mentions.files.get(&table.files[row]) else { continue };
        let is_frame = mention.depth.is_some() && mentions.frame_lines > 1;
        table[(row, Find::PathNamed)] = mention.as_path * flag(!is_frame);
        table[(row, Find::ModuleNamed)] = mention.as_module;
        table[(row, Find::InnermostFrame)] = flag(is_frame && mention.depth == Some(0));
        table[(row, Find::NamedInTitle)] = mention.as_path.max(mention.as_module) * flag(mention.in_title);
        table[(row, Find::Frame)] =
            mention.depth.filter(|_| is_frame).map_or(0.0, |depth| 0.2 + 0.8 / (1.0 + depth as f32));
    }
    let quoted = lookup::quoted_in(scope, query.text, &table.files);
    table.fill(Find::Verbatim, |file| saturate(quoted.get(&file).copied().unwrap_or(0.0), 1.0));
}

fn describe_surroundings(scope: &Scope, Terms { matches, .. }: &Terms, table: &mut Table<Find>) {
    let best_of =
        |files: &mut dyn Iterator<Item = FileId>| files.map(|file| matches.relative(file)).fold(0.0, f32::max);
    table.fill(Find::Counterpart, |file| best_of(&mut neighbours::counterparts(scope, file).into_iter()));
    let candidates = table.files.clone();
    let folders: Vec<&str> = candidates.iter().map(|&file| scope.path(file).folder()).collect();
    table.fill(Find::Siblings, |file| {
        let folder = scope.path(file).folder();
        best_of(
            &mut candidates
                .iter()
                .zip(&folders)
                .filter(|(other, f)| **other != file && **f == folder)
                .map(|(other, _)| *other),
        )
    });
    for (row, &file) in candidates.iter().enumerate() {
        let importers = neighbours::importers(scope, file);
        table[(row, Find::Imported)] = (importers.len() as f32).ln_1p() / (scope.index.len() as f32 + 8.0).ln();
        let pull: f32 = importers.iter().map(|&importer| matches.relative(importer).powi(4)).sum();
        table[(row, Find::ImportedByMatches)] = saturate(pull / (importers.len() as f32 + 1.0).sqrt(), 0.2);
    }
}

fn describe_roles(scope: &Scope, query: &Query, table: &mut Table<Find>) {
    let asks_for =
        |words: &str| query.terms.iter().find(|term| term.in_title && words.split(' ').any(|word| word == term.text));
    let wanted = [
        (Role::TEST, asks_for("test spec flaki fixtur")),
        (Role::DOC, asks_for("doc document readm guid tutori manual")),
        (Role::EXAMPLE, asks_for("exampl sampl demo bench benchmark")),
        (Role::LEDGER, asks_for("changelog releas")),
    ];
    let roles = [
        (Find::IsCode, Role::CODE),
        (Find::IsTest, Role::TEST),
        (Find::IsDoc, Role::DOC),
        (Find::IsExample, Role::EXAMPLE),
        (Find::IsForeign, Role::FOREIGN),
        (Find::IsLedger, Role::LEDGER),
        (Find::IsFolderEntry, Role::FOLDER_ENTRY),
    ];
    let info = |file: FileId| scope.index.file(file);
    for (feature, role) in roles {
        table.fill(feature, |file| flag(info(file).role.is(role)));
    }
    let asking =
        |file: FileId| wanted.iter().filter(move |(role, _)| info(file).role.is(*role)).filter_map(|(_, term)| *term);
    table.fill(Find::WantedRole, |file| flag(asking(file).next().is_some()));
    table.fill(Find::WantedRoleFirst, |file| flag(asking(file).any(|term| term.order == 0)));
    table.fill(Find::IsHidden, |file| flag(info(file).path.as_str().starts_with('.')));
    table.fill(Find::Length, |file| scope.index.relative_lengths()[file as usize].ln_1p() / 3.0);
    table.fill(Find::DefinitionCount, |file| (info(file).definitions as f32).ln_1p() / 6.0);
    let depth = |file: FileId| info(file).path.as_str().matches('/').count() as f32;
    let mean_depth = table.files.iter().map(|&file| depth(file)).sum::<f32>() / table.files.len().max(1) as f32;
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
        (Find::HasFrames, flag(table.max(Find::Frame) > 0.0)),
        (Find::BestCoverage, table.max(Find::TitlePassage)),
    ];
    for (feature, value) in facts {
        table.fill(feature, |_| value);
    }
}
