//! Queries that are not descriptions: a path, a symbol, a stack trace or a line of code. These have a right answer that
//! can be looked up, so they need no model.

use grep_regex::RegexMatcherBuilder;
use grep_searcher::{SearcherBuilder, sinks};
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use rustc_hash::FxHashMap;

use super::mentions::Mentions;
use super::query::{Form, Query};
use super::ranking::{Lead, Member};
use super::{Scope, flag};
use crate::index::gram_query::GramQuery;
use crate::index::{Contents, FileId, MAX_FILE_BYTES, Marks, PathSketch, Posting, Sketch, Span};
use crate::text::{self, LineTable};

/// The chance that the asker means what each kind of look-up finds.
const EXACT: f32 = 0.95;
const TRACE: f32 = 0.85;
const NEAR_MISS: f32 = 0.7;
const LOOSE: f32 = 0.3;

const MAX_MEMBERS: usize = 24;
/// A shorter quotation is found by chance.
const MIN_QUOTE_BYTES: usize = 14;
const MAX_QUOTES: usize = 60;
/// The most files, and the most bytes, that one query reads to check a quotation.
const MAX_CHECKED_FILES: usize = 200;
const MAX_CHECKED_BYTES: usize = 48 << 20;

/// The look-ups that are cheap enough to run beside a wormhole: a path, a stack trace, or a definition.
pub fn exact(scope: &Scope, query: &Query, mentions: &Mentions) -> Option<Lead> {
    path(scope, query, mentions).or_else(|| trace(query, mentions)).or_else(|| definition(scope, query))
}

/// The look-ups that may read or scan: a line of code, or a partial or mistyped name.
pub fn inexact(scope: &Scope, query: &Query) -> Option<Lead> {
    literal(scope, query).or_else(|| similar_name(scope, query))
}

fn path(scope: &Scope, query: &Query, mentions: &Mentions) -> Option<Lead> {
    let member = |file, weight, line| Member { line, ..Member::new(file, weight, "the query names it") };
    if let Some(file) = scope.index.id_of(query.text) {
        return Lead::new(EXACT, vec![member(file, 1.0, None)]);
    }
    let is_one_name = !query.text.contains(char::is_whitespace);
    let named = mentions.files.iter().filter(|(_, mention)| is_one_name && mention.as_path + mention.as_module > 0.0);
    let members: Vec<Member> = named.map(|(&file, m)| member(file, m.as_path.max(m.as_module), m.line)).collect();
    Lead::new(EXACT * members.iter().map(|member| member.weight).sum::<f32>().clamp(0.6, 1.0), members)
}

/// A text that is little else than frames. Where a person has written around them, the model weighs both.
fn trace(query: &Query, mentions: &Mentions) -> Option<Lead> {
    let lines = query.text.lines().filter(|line| !line.trim().is_empty());
    let is_prose = |line: &&str| !line.starts_with(char::is_whitespace) && super::query::is_prose(line);
    let (count, prose) = (lines.clone().count(), lines.filter(is_prose).count());
    let is_trace = mentions.frame_lines * 3 + 2 >= count && prose <= 1 && (mentions.frame_lines > 1 || count <= 2);
    let frames = mentions.files.iter().filter(|_| is_trace).filter_map(|(&file, mention)| {
        let weight = mention.as_path * 0.1f32.powi(mention.depth?.min(12) as i32);
        Some(Member { line: mention.line, ..Member::new(file, weight, "a frame of the trace") })
    });
    Lead::new(TRACE, frames.collect()).map(Lead::in_own_order)
}

/// `name`, `name()`, `Owner.name` or `class Name`.
fn definition(scope: &Scope, query: &Query) -> Option<Lead> {
    const KEYWORDS: &str = "class def enum fn fun func function interface struct trait type";
    let declared = query.text.split_once(' ').filter(|(first, _)| KEYWORDS.split(' ').any(|keyword| keyword == *first));
    let text = declared.map_or(query.text, |(_, rest)| rest).trim_end_matches("()");
    let is_symbol = text.chars().all(|c| c.is_alphanumeric() || "_.:#$\\".contains(c));
    let mut names = text.rsplit(['.', ':', '#', '\\']).filter(|name| is_symbol && !name.is_empty());
    let (name, owner) = (names.next()?, names.next());
    // A plain lower-case word is as likely a topic as a name, and "type inference" declares nothing.
    let is_declared = declared.is_some_and(|(keyword, _)| matches!(keyword, "def" | "fn" | "func" | "struct"));
    if name == text && name.chars().all(char::is_lowercase) && !query.text.ends_with(')') && !is_declared {
        return None;
    }
    let postings = scope.index.postings(text::terms(name).last()?);
    let owners =
        owner.and_then(|owner| text::terms(owner).pop()).map_or(Vec::new(), |term| scope.index.postings(&term));
    let promise = |posting: &Posting| {
        1.0 + f32::from(posting.count())
            + 1e4 * flag(owners.binary_search_by_key(&posting.file, |other| other.file).is_ok())
    };
    let definers = postings.iter().filter(|posting| posting.marks.has(Marks::DEFINED)).map(|p| (p.file, promise(p)));
    let spelled_alike = |&(file, _): &(FileId, f32)| {
        let text = scope.text(file)?;
        let (lines, spans) = (LineTable::new(&text), scope.index.spans(file));
        // The owner is a definition around it, the receiver on its own line, or the file.
        let is_owned = |span: &&Span| {
            let is_around = |other: &Span| other.holds(span.line) && other.name(&lines) == owner;
            let is_receiver = text::words(lines.line(span.line)).take(4).any(|(_, word)| Some(word) == owner);
            owner.is_some() && (spans.iter().any(is_around) || is_receiver || Some(scope.path(file).stem()) == owner)
        };
        let mut namesakes = spans.iter().filter(|span| span.name(&lines) == Some(name)).peekable();
        namesakes.peek()?;
        let owned = namesakes.find(is_owned).map(|span| span.line);
        let member =
            Member { symbol: Some(name.to_owned()), line: owned, ..Member::new(file, 1.0, format!("defines {name}")) };
        Some(member)
    };
    let mut members: Vec<Member> = scope.best(definers, MAX_MEMBERS).iter().filter_map(spelled_alike).collect();
    if members.iter().any(|member| member.line.is_some()) {
        members.retain(|member| member.line.is_some());
    }
    Lead::new(EXACT, members)
}

/// The files that hold the whole query as it is, where it looks like code or is in quotes.
fn literal(scope: &Scope, query: &Query) -> Option<Lead> {
    let unquoted = ['"', '\'', '`'].iter().find_map(|&quote| query.text.strip_prefix(quote)?.strip_suffix(quote));
    let is_statement =
        query.text.contains(' ') && (query.text.ends_with(':') || query.terms.iter().any(|term| term.as_code));
    let is_code = is_statement || query.text.contains(|c| "=(){}[]<>!&|*;$%".contains(c)) || query.text.contains("::");
    // A word that no file seems to hold may stand in the part of a long file whose words are not indexed.
    let is_unknown_word =
        !query.text.contains(' ') && query.terms.iter().any(|term| term.frequency == 0 && term.form >= Form::Word);
    let wanted = unquoted.or(Some(query.text).filter(|_| is_code || is_unknown_word || query.terms.is_empty()));
    let wanted = wanted.filter(|wanted| !wanted.is_empty() && query.is_one_line())?;
    let matcher = RegexMatcherBuilder::new().fixed_strings(true).build(wanted).ok()?;
    let grams = GramQuery::literal(wanted.as_bytes());
    let is_searched = |contents: Contents| {
        if unquoted.is_some() || is_code || query.terms.is_empty() {
            contents.is_text()
        } else {
            contents == Contents::LongText
        }
    };
    let likely = scope.index.filtered(&grams).filter(|(_, info)| is_searched(info.contents));
    let small_first = likely.map(|(file, info)| (file, 1.0 / (1.0 + info.words as f32)));
    let mut searcher = SearcherBuilder::new().line_number(true).build();
    let (mut members, mut read) = (Vec::new(), 0);
    for (file, _) in scope.best(small_first, MAX_CHECKED_FILES) {
        let Ok(bytes) = scope.source.read(scope.path(file), MAX_FILE_BYTES) else { continue };
        let first_match = sinks::Bytes(|line, _| {
            members.push(Member { line: Some(line as u32), ..Member::new(file, 1.0, "holds the text as it is") });
            Ok(false)
        });
        searcher.search_slice(&matcher, &bytes, first_match).ok()?;
        read += bytes.len();
        if read > MAX_CHECKED_BYTES || members.len() >= 4 * MAX_MEMBERS {
            break;
        }
    }
    Lead::new(EXACT, members)
}

/// One word that is a slip of the keys away from a file's name, or whose letters stand in a path in order.
fn similar_name(scope: &Scope, query: &Query) -> Option<Lead> {
    let is_unknown = query.terms.iter().any(|term| term.frequency == 0 && term.form != Form::Joined);
    let typed = query.text.to_lowercase();
    if typed.len() < 4
        || typed.len() > 120
        || typed.contains(char::is_whitespace)
        || !(is_unknown || typed.contains(['/', '.']))
    {
        return None;
    }
    let (folder, name) = typed.rsplit_once('/').unwrap_or(("", &typed));
    let slips = if name.len() < 9 { 1 } else { 2 };
    let (sketch, has_extension) = (Sketch::of(name), name.contains('.'));
    let is_near = |path: &PathSketch| sketch.may_be_within(slips, if has_extension { path.name } else { path.stem });
    let near = scope.index.files_like(&is_near).filter_map(|(file, info)| {
        let other = if has_extension { info.path.name() } else { info.path.stem() };
        let distance =
            Some(strsim::osa_distance(name, &other.to_lowercase()) as u32).filter(|&distance| distance <= slips)?;
        Some((
            file,
            0.1f32.powi(distance as i32)
                * (1.0 + 20.0 * flag(!folder.is_empty() && info.path.folder().ends_with(folder))),
        ))
    });
    let members = |scored: Vec<(FileId, f32)>, why: &'static str| {
        scored.into_iter().map(|(file, weight)| Member::new(file, weight, why)).collect()
    };
    Lead::new(NEAR_MISS, members(scope.best(near, MAX_MEMBERS), "its name is spelled nearly so")).or_else(|| {
        let atom = Atom::new(&typed, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
        let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
        // A match in one piece scores about 26 a letter. Much less is letters strewn over a long path.
        let floor = 18.0 * typed.chars().count() as f32;
        let has_the_letters = PathSketch::has_letters_of(&typed);
        let fuzzy = scope.index.files_like(&has_the_letters).filter_map(|(file, info)| {
            let score = f32::from(atom.score(Utf32Str::new(info.path.as_str(), &mut buffer), &mut matcher)?);
            (score >= floor).then(|| (file, ((score - floor) / 8.0).min(60.0).exp() / info.path.as_str().len() as f32))
        });
        let mass = if typed.contains(['/', '.']) { NEAR_MISS } else { LOOSE };
        Lead::new(mass, members(scope.best(fuzzy, MAX_MEMBERS), "its path has these letters in order"))
    })
}

/// How much of a text's lines and quotations each candidate seems to hold. The n-gram filters decide, with no file
/// read, so a long file of prose can pass by chance: this is evidence for the model, and no reason to show.
pub fn quoted_in(scope: &Scope, text: &str, candidates: &[FileId]) -> FxHashMap<FileId, f32> {
    let mut quotes: Vec<&str> = Vec::new();
    for line in text.lines().map(|line| line.trim_start_matches(['>', '+', '-', '.', ' ', '\t']).trim_end()) {
        quotes.push(line);
        quotes.extend(line.split_once(": ").map(|(_, message)| message));
        // A message's fixed words lie between the values that were filled into it.
        quotes.extend(line.split(['"', '\'', '`']).map(str::trim).filter(|piece| piece.len() < line.len()));
    }
    quotes.retain(|quote| (MIN_QUOTE_BYTES..200).contains(&quote.len()) && text::words(quote).nth(1).is_some());
    let mut seen = rustc_hash::FxHashSet::default();
    let mut scores = FxHashMap::default();
    let is_text = |file: &&FileId| !quotes.is_empty() && scope.index.file(**file).contents == Contents::Text;
    let filters: Vec<_> =
        candidates.iter().filter(is_text).filter_map(|&file| Some((file, scope.index.filter(file)?))).collect();
    for quote in quotes.into_iter().filter(|quote| seen.insert(*quote)).take(MAX_QUOTES) {
        let grams = GramQuery::literal(quote.as_bytes());
        let holders: Vec<&FileId> =
            filters.iter().filter(|(_, filter)| filter.passes(&grams)).map(|(file, _)| file).collect();
        let worth = (quote.len() as f32 / 40.0).min(1.0) / holders.len() as f32;
        holders.into_iter().for_each(|&file| *scores.entry(file).or_default() += worth);
    }
    scores
}
