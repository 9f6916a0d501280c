//! A query that is the name of a definition.

use super::MAX_MEMBERS;
use crate::base::text::{self, LineTable};
use crate::index::{FileId, IndexedDefinition, Marks, Posting};
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::query::Query;
use crate::rank::{Scope, flag};

const KEYWORDS: [&str; 11] =
    ["class", "def", "enum", "fn", "fun", "func", "function", "interface", "struct", "trait", "type"];
/// Those that are no English words: "type inference" declares nothing.
const SURE_KEYWORDS: [&str; 4] = ["def", "fn", "func", "struct"];
/// More than any count of occurrences, so that the files that mention the owner are read first.
const HAS_OWNER: f32 = 1e4;
/// A method's receiver is among the first so many words of its line, as in `func (c *Cart) Add`.
const RECEIVER_WITHIN: usize = 4;

/// `name`, `name()`, `Owner.name` or `class Name`.
pub fn look_up(scope: &Scope, query: &Query) -> Option<Lead> {
    let symbol = Symbol::parse(query.text)?;
    let postings_of = |name| text::terms(name).last().map_or(Vec::new(), |term| scope.index.postings(term));
    let (postings, owners) = (postings_of(symbol.name), symbol.owner.map_or(Vec::new(), postings_of));
    let promise = |posting: &Posting| {
        let has_owner = owners.binary_search_by_key(&posting.file, |other| other.file).is_ok();
        (posting.file, 1.0 + f32::from(posting.count()) + HAS_OWNER * flag(has_owner))
    };
    let definers = postings.iter().filter(|posting| posting.marks.has(Marks::DEFINED)).map(promise);
    let likely = scope.best(definers, MAX_MEMBERS);
    let mut members: Vec<Member> = likely.iter().filter_map(|&(file, _)| symbol.defined_in(scope, file)).collect();
    let is_owned = |member: &Member| matches!(member.pointers[..], [Pointer::Definition { line: Some(_), .. }]);
    if members.iter().any(is_owned) {
        members.retain(is_owned);
    }
    Lead::new(Claim::IsDefinition, members)
}

struct Symbol<'a> {
    name: &'a str,
    owner: Option<&'a str>,
}

impl<'a> Symbol<'a> {
    fn parse(query: &'a str) -> Option<Self> {
        let declared = query.split_once(' ').filter(|(first, _)| KEYWORDS.contains(first));
        let text = declared.map_or(query, |(_, rest)| rest).trim_end_matches("()");
        let is_symbol = text.chars().all(|c| c.is_alphanumeric() || "_.:#$\\".contains(c));
        let mut names = text.rsplit(['.', ':', '#', '\\']).filter(|name| is_symbol && !name.is_empty());
        let (name, owner) = (names.next()?, names.next());
        // A plain lower-case word is as likely a topic as a name.
        let is_plain = name == text && name.chars().all(char::is_lowercase) && !query.ends_with(')');
        (!is_plain || declared.is_some_and(|(keyword, _)| SURE_KEYWORDS.contains(&keyword)))
            .then_some(Self { name, owner })
    }

    /// The index knows stems, so the file is read for the very spelling. The member has a line if the owner fits too.
    fn defined_in(&self, scope: &Scope, file: FileId) -> Option<Member> {
        let &Self { name, owner } = self;
        let text = scope.text(file)?;
        let (lines, definitions) = (LineTable::new(&text), scope.index.definitions(file));
        // The owner is a definition around it, the receiver on its own line, or the file.
        let is_owned = |definition: &&IndexedDefinition| {
            let is_around = |other: &IndexedDefinition| other.holds(definition.line) && other.name(&lines) == owner;
            let is_receiver =
                text::words(lines.line(definition.line)).take(RECEIVER_WITHIN).any(|(_, word)| Some(word) == owner);
            owner.is_some()
                && (definitions.iter().any(is_around) || is_receiver || Some(scope.path(file).stem()) == owner)
        };
        let is_namesake =
            |definition: &&IndexedDefinition| definition.kind.defines() && definition.name(&lines) == Some(name);
        let mut namesakes = definitions.iter().filter(is_namesake).peekable();
        namesakes.peek()?;
        let line = namesakes.find(is_owned).map(|definition| definition.line);
        Some(
            Member::new(file, 1.0, format!("defines {name}")).at([Pointer::Definition { name: name.to_owned(), line }]),
        )
    }
}
