//! Turns what is to be forgotten into tombstones, with all its names and wordings that the log has.

use std::collections::{BTreeMap, BTreeSet};

use super::mark::Mark;
use super::phrase::{Phrase, PhraseKind};
use super::term_set::{MAX_TERMS, TermSet};
use super::token::{MAX_TOKENS, Token};
use super::tombstones::{Heard, Tombstones};
use crate::base::rel_path::RelPath;
use crate::base::text;
use crate::memory::event::{Cue, Event, EventId, EventKind, Tombstone};
use crate::memory::network::files::moved;
use crate::memory::signature::Signature;

/// A remembered query that overlaps the forgotten one this much would go on answering it, so it goes too.
const FORGOTTEN_OVERLAP: f32 = 0.6;
/// A cue's text of this length may be only the start of a query, and so that of others too.
const CUT_TEXT_BYTES: usize = 197;

/// What is to be forgotten.
pub enum Subject {
    /// Files or folders, under these names and all that they had before. A text may also call them by an alias.
    Paths {
        paths: Vec<RelPath>,
        aliases: Vec<String>,
    },
    /// A query and the others that would answer for it: first its own words, then any other form that it was kept in.
    Query(Vec<Cue>),
    /// Words, wherever a text or terms hold them.
    Text(String),
    Agent(String),
    /// These events. As with any subject, a prompt leaves an `end`.
    Events(BTreeSet<EventId>),
    All,
}

pub struct ForgetPlan {
    subject: Subject,
    salt: String,
    /// What the subject itself gives.
    tokens: Vec<Token>,
    /// The same, ready to try on the log's events.
    trial: Tombstones,
    /// Of the events that were found, so that the first release erases those too.
    marks: BTreeSet<Mark>,
    renames: Vec<(EventId, RelPath, RelPath)>,
    last_uses: BTreeMap<RelPath, EventId>,
}

/// A tombstone that has yet to be recorded.
pub struct Planned {
    pub tombstone: Tombstone,
    /// The last event that it may cover, if that is not the newest.
    pub until: Option<EventId>,
}

impl ForgetPlan {
    pub fn new(subject: Subject) -> Self {
        let salt = new_salt();
        let tokens = match &subject {
            Subject::Paths { aliases, .. } => aliases.iter().map(|alias| path_phrase(alias, &salt)).collect(),
            Subject::Query(cues) => cues.first().map_or(Vec::new(), |own| near_wordings(own, &salt)),
            Subject::Text(words) => words_tokens(words, &salt),
            Subject::Events(ids) => ids.iter().copied().map(Token::Event).collect(),
            Subject::Agent(_) | Subject::All => Vec::new(),
        };
        let trial = Tombstones::new([(EventId(u128::MAX), &tombstone_of(&tokens, &salt))]);
        Self { subject, salt, tokens, trial, marks: BTreeSet::new(), renames: Vec::new(), last_uses: BTreeMap::new() }
    }

    /// Whether it has to see the log at all.
    pub fn needs_evidence(&self) -> bool {
        !matches!(self.subject, Subject::Agent(_) | Subject::All)
    }

    /// Call it with the log's events in order.
    pub fn consider(&mut self, event: &Event) {
        match (&self.subject, event.kind.cue()) {
            (Subject::Paths { .. }, _) => {
                if let EventKind::Rename { from, to } = &event.kind {
                    self.renames.push((event.id, from.clone(), to.clone()));
                }
                self.last_uses.extend(event.kind.subjects().into_iter().map(|path| (path.clone(), event.id)));
            }
            (Subject::Query(forms), Some(cue)) if answers_for(cue, forms) => self.marks.extend(wordings(cue)),
            (Subject::Text(_), Some(cue)) => {
                // Each mark is of a part that holds the words, so that nothing else has it.
                let mut reach = self.trial.reach(event.id, &Heard::default());
                if reach.has_words_in(&cue.text) {
                    self.marks.extend(Mark::of_text(cue));
                } else if reach.covers_cue(cue) {
                    self.marks.extend(Mark::of_terms(cue));
                }
            }
            (Subject::Events(ids), Some(cue)) if ids.contains(&event.id) => self.marks.extend(whole_text(cue)),
            _ => {}
        }
    }

    pub fn tombstones(mut self) -> Vec<Planned> {
        let (mut groups, mut planned) = (Vec::new(), Vec::new());
        match &self.subject {
            Subject::All => {
                return vec![Planned { tombstone: Tombstone { all: true, ..Tombstone::default() }, until: None }];
            }
            Subject::Agent(name) => self.marks.extend([Mark::Agent(name.clone())]),
            Subject::Query(cues) => self.marks.extend(cues.iter().flat_map(wordings)),
            Subject::Paths { paths, .. } => {
                for (name, until) in self.names_of(paths) {
                    let tokens = |salt: &str| {
                        vec![
                            Token::Mark(Mark::Path(name.as_str().into()).digest(salt)),
                            path_phrase(name.as_str(), salt),
                        ]
                    };
                    if until.is_none() {
                        groups.push(tokens(&self.salt));
                    } else {
                        planned.push(Planned { tombstone: tombstone_of(&tokens(&self.salt), &self.salt), until });
                    }
                }
            }
            Subject::Text(_) | Subject::Events(_) => {}
        }
        // A path's two tokens come first and so stay together, as `Reach` expects of them.
        let marks = self.marks.iter().map(|mark| Token::Mark(mark.digest(&self.salt)));
        let tokens: Vec<Token> = groups.into_iter().flatten().chain(self.tokens).chain(marks).collect();
        // An agent's later work has nothing to do with what was meant, whereas a later mention of the subject may.
        let unheard = if matches!(self.subject, Subject::Agent(_)) { &[][..] } else { &[Token::Unheard] };
        for tokens in tokens.chunks(MAX_TOKENS) {
            planned.push(Planned { tombstone: tombstone_of(&[tokens, unheard].concat(), &self.salt), until: None });
        }
        planned
    }

    /// All the names that these paths have had. One that was used again has the move that freed it for another file.
    fn names_of(&self, paths: &[RelPath]) -> BTreeMap<RelPath, Option<EventId>> {
        let mut names: BTreeMap<RelPath, Option<EventId>> = paths.iter().map(|path| (path.clone(), None)).collect();
        for (id, from, to) in self.renames.iter().rev() {
            let former = |(name, until): (&RelPath, &Option<EventId>)| match until {
                Some(until) if until < id => None,
                _ if to.is_within(name.as_str()) => Some(from.clone()),
                _ => moved(name, to, from),
            };
            for name in names.iter().filter_map(former).collect::<Vec<_>>() {
                let is_used_again =
                    self.last_uses.iter().any(|(path, used)| used > id && path.is_within(name.as_str()));
                names.entry(name).or_insert(if is_used_again { Some(*id) } else { None });
            }
        }
        names
    }
}

fn new_salt() -> String {
    format!("{:016x}", fastrand::u64(..))
}

fn tombstone_of(tokens: &[Token], salt: &str) -> Tombstone {
    Tombstone { all: false, salt: salt.to_owned(), digests: tokens.iter().map(Token::to_string).collect() }
}

fn path_phrase(path: &str, salt: &str) -> Token {
    Token::Phrase(Phrase::new(PhraseKind::Path, path, salt))
}

/// A form with a template in it is like every prompt that has the template, so the query's own subject must be there.
fn answers_for(cue: &Cue, forms: &[Cue]) -> bool {
    let (remembered, mut forms) = (Signature::of(cue), forms.iter().map(Signature::of));
    let Some(own) = forms.next() else { return false };
    let is_near = |form: &Signature| form.overlap(&remembered) >= FORGOTTEN_OVERLAP;
    is_near(&own) || (own.subject().all(|term| remembered.has(term)) && forms.any(|form| is_near(&form)))
}

fn wordings(cue: &Cue) -> impl Iterator<Item = Mark> + use<> {
    whole_text(cue).into_iter().chain(Mark::of_terms(cue))
}

fn whole_text(cue: &Cue) -> Option<Mark> {
    if cue.text.len() < CUT_TEXT_BYTES { Mark::of_text(cue) } else { None }
}

/// Finds wordings that are not here to be seen: those with all the query's terms, or all but one, and few others.
fn near_wordings(query: &Cue, salt: &str) -> Vec<Token> {
    let mut own = query.clone();
    own.terms.retain(|_, weight| *weight > 0);
    let without = |term: &String| {
        let mut part = own.clone();
        part.terms.remove(term);
        part
    };
    let token = |part: Cue| {
        let kept = Signature::of(&own).overlap(&Signature::of(&part));
        if kept < FORGOTTEN_OVERLAP || part.terms.len() > MAX_TERMS {
            return None;
        }
        // What a wording lacks and what it adds are summed in the overlap's denominator.
        let needed = 1.0 / (1.0 / FORGOTTEN_OVERLAP - 1.0 / kept + 1.0);
        let terms: Vec<String> = part.terms.into_keys().collect();
        Some(Token::Terms(TermSet::new(&terms, (100.0 * needed).round() as u8, salt)))
    };
    [own.clone()].into_iter().chain(own.terms.keys().map(without)).filter_map(token).collect()
}

/// The words in a row, and their terms for a text of which only the start was kept.
fn words_tokens(words: &str, salt: &str) -> Vec<Token> {
    let mut tokens = vec![Token::Phrase(Phrase::new(PhraseKind::Words, words, salt))];
    tokens.extend(terms_for(words).map(|terms| Token::Terms(TermSet::new(&terms, 0, salt))));
    tokens
}

/// None if the terms would say less than the words do, as `room` does for "room 12", and `deal` for "the deal".
fn terms_for(words: &str) -> Option<Vec<String>> {
    let (mut terms, mut has_filler) = (BTreeSet::new(), false);
    let mut left_out = words.to_owned();
    for (_, word) in text::words_and_numbers(words) {
        left_out = left_out.replacen(word, "", 1);
        let is_unspaced = word.contains(text::is_unspaced);
        text::spellings(word, |spelling, is_whole| {
            if is_whole && text::is_filler(spelling) {
                has_filler = true;
            } else if is_whole || is_unspaced {
                terms.insert(text::stem(spelling).into_owned());
            }
        });
    }
    let says_as_much = !left_out.contains(char::is_alphanumeric) && terms.len() > usize::from(has_filler);
    if says_as_much && terms.len() <= MAX_TERMS { Some(terms.into_iter().collect()) } else { None }
}
