//! The features that come from which of the query's terms a file holds, and where.

use crate::base::text::term_hash;
use crate::index::{FileId, Marks, Posting};
use crate::rank::features::{Find, Table};
use crate::rank::query::matches::{MatchedTerm, Matches, bm25};
use crate::rank::query::terms::Terms;
use crate::rank::query::{Form, Query, Term};
use crate::rank::{Scope, flag, saturate};

pub fn describe(scope: &Scope, Terms { query, matches, .. }: &Terms, table: &mut Table<Find>) {
    let totals = Totals::of(query);
    let footprints: Vec<Footprint> = matches.terms.iter().map(|matched| Footprint::of(scope, matched)).collect();
    for (row, held) in matches.held_by(&table.candidates).into_iter().enumerate() {
        let file = table.candidates[row];
        let length = scope.index.relative_length(file);
        let held: Vec<Held> = held
            .into_iter()
            .map(|(number, posting)| Held::new(matches.terms[number].term, &footprints[number], &posting, &totals))
            .collect();
        let add = &mut |feature: Find, value: f32| table[(row, feature)] += value;
        add(Find::Rough, matches.relative(file));
        for term in &held {
            term.add_as_name(add);
            match term.term.form {
                Form::Joined => add(Find::Joined, term.title_share * bm25(term.count, length)),
                _ => term.add_as_word(length, add),
            }
        }
        add(Find::DefinesMember, defined_members(&held));
    }
    scale(table);
    describe_ranks(scope, matches, table);
}

/// The weights of which a term's are shares. Words that were run together are not counted again.
struct Totals {
    all: f32,
    title: f32,
    /// Of the cubes of the title's, in which its rarest terms have nearly all the say.
    rare: f32,
}

impl Totals {
    fn of(query: &Query) -> Self {
        let meant = || query.terms.iter().filter(|term| term.form != Form::Joined);
        let in_title = || meant().filter(|term| term.in_title);
        Self {
            all: meant().map(|term| term.weight).sum::<f32>().max(1e-6),
            title: in_title().map(|term| term.weight).sum::<f32>().max(1e-6),
            rare: in_title().map(|term| term.weight.powi(3)).sum::<f32>().max(1e-9),
        }
    }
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
            telling: scope.commit_index.mentions(term_hash(&term.text)).1.powi(2),
            expected: (spread.occurrences as f32 + 1.0) / scope.index.len() as f32,
        }
    }
}

/// One term, as one file holds it.
struct Held<'a> {
    term: &'a Term,
    footprint: &'a Footprint,
    count: f32,
    marks: Marks,
    /// How much the query stresses it, whatever its rarity.
    emphasis: f32,
    /// Of each of the `Totals`.
    share: f32,
    title_share: f32,
    rare_share: f32,
}

impl<'a> Held<'a> {
    fn new(term: &'a Term, footprint: &'a Footprint, posting: &Posting, totals: &Totals) -> Self {
        Self {
            term,
            footprint,
            count: f32::from(posting.count()),
            marks: posting.marks,
            emphasis: term.weight / term.rarity * term.prominence(),
            share: term.weight / totals.all,
            title_share: flag(term.in_title) * term.weight / totals.title,
            rare_share: flag(term.in_title) * term.weight.powi(3) / totals.rare,
        }
    }

    /// What it adds by naming a definition, or the file.
    fn add_as_name(&self, add: &mut impl FnMut(Find, f32)) {
        let &Self { term, footprint, marks, emphasis, share, title_share, .. } = self;
        if marks.has(Marks::DEFINED) && term.form != Form::Part {
            let defines = term.weight.sqrt() / footprint.definers;
            add(Find::Defines, defines);
            add(Find::DefinesInTitle, defines * flag(term.in_title));
            add(Find::DefinesAsCode, defines * flag(term.as_code));
            add(Find::DefinesType, defines * flag(term.capitalised));
            add(Find::DefinesInProse, defines * flag(term.in_prose && (term.as_code || term.capitalised)));
        }
        if marks.has(Marks::IN_FILE_NAME) {
            add(Find::Name, share);
            add(Find::TitleName, title_share);
            add(Find::RareName, emphasis * footprint.name_rarity.powi(2));
            add(Find::RareTitleName, flag(term.in_title) * footprint.name_rarity.powi(2));
        }
    }

    /// What it adds by standing in a file whose length, relative to the mean, is `length`.
    fn add_as_word(&self, length: f32, add: &mut impl FnMut(Find, f32)) {
        let &Self { term, footprint, count, marks, emphasis, share, title_share, rare_share, .. } = self;
        let (body, definitions) = (bm25(count, length), saturate(f32::from(marks.definitions()), 1.0));
        let (in_name, in_folder) = (flag(marks.has(Marks::IN_FILE_NAME)), flag(marks.has(Marks::IN_FOLDER)));
        add(Find::Body, share * body);
        add(Find::TitleBody, title_share * body);
        add(Find::ProseBody, share * flag(term.in_prose) * body);
        add(Find::Identifiers, share * flag(term.as_code) * body);
        add(Find::TellingBody, share * footprint.telling * body);
        add(Find::TellingTitle, title_share * footprint.telling * (body + definitions + in_name));
        add(Find::Density, title_share * saturate(count, 8.0 * (0.5 + 0.5 * length)));
        add(Find::Likelihood, emphasis * (count / (footprint.expected * (length + 1.0))).ln_1p());

        add(Find::Coverage, share);
        add(Find::TitleCoverage, title_share);
        add(Find::RareCoverage, rare_share);

        add(Find::Definitions, share * definitions);
        add(Find::TitleDefinitions, title_share * definitions);
        add(Find::RareDefinitions, emphasis * definitions * footprint.definition_rarity.powi(2));

        add(Find::Folder, share * in_folder);
        add(Find::TitleFolder, title_share * in_folder);
        add(Find::LeadingWord, flag(term.order == 0) * term.rarity.sqrt() * in_name.max(0.6 * in_folder));
    }
}

/// How far the file defines the `member` of an `owner.member`, and defines the owner too or is named after it.
fn defined_members(held: &[Held]) -> f32 {
    let is_declared = |owner: &Held| owner.marks.has(Marks::DEFINED) || owner.marks.has(Marks::IN_FILE_NAME);
    let is_owned =
        |member: &Term| held.iter().any(|owner| Some(owner.term.order) == member.owner && is_declared(owner));
    let members = held.iter().filter(|held| held.marks.has(Marks::DEFINED) && is_owned(held.term));
    saturate(members.map(|held| 1.0 + flag(held.term.in_title) + flag(held.term.in_prose)).sum(), 2.0)
}

/// Makes the scores shares of the best candidate's. Those that are often poor for every candidate have a floor.
fn scale(table: &mut Table<Find>) {
    use Find::*;
    let floors: [(f32, &[Find]); 4] = [
        (1e-6, &[Rough, Body, TitleBody, ProseBody, TellingBody, TellingTitle, Likelihood, Density]),
        (0.03, &[Definitions, TitleDefinitions, Identifiers, Name, Folder, Joined]),
        (0.8, &[Defines, DefinesInTitle, DefinesAsCode, DefinesType, DefinesInProse]),
        (0.8, &[RareDefinitions, RareName, RareTitleName]),
    ];
    for (floor, scores) in floors {
        scores.iter().for_each(|&score| table.scale(score, floor));
    }
}

/// Where the rough score puts a file among all the candidates, and among those that are source code.
fn describe_ranks(scope: &Scope, matches: &Matches, table: &mut Table<Find>) {
    let all: Vec<f32> = table.candidates.iter().map(|&file| matches.relative(file)).collect();
    let source = table.candidates.iter().filter(|&&file| scope.index.role(file).is_source());
    let source: Vec<f32> = source.map(|&file| matches.relative(file)).collect();
    let rank = |among: &[f32], file: FileId| {
        1.0 / (1.0 + among.iter().filter(|&&other| other > matches.relative(file)).count() as f32).sqrt()
    };
    let best_source = source.iter().copied().fold(0.1, f32::max);
    table.fill(Find::RoughRank, |file| rank(&all, file));
    table.fill(Find::RankAmongSource, |file| rank(&source, file));
    table.fill(Find::RoughAmongSource, |file| (matches.relative(file) / best_source).min(1.2));
}
