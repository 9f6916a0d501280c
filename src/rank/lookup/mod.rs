//! Queries that are not descriptions: a path, a symbol, a stack trace or a line of code. These have a right answer that
//! can be looked up, so they are rules. Only how often each kind is right is fitted.

mod definition;
mod file_name;
mod literal;
mod migration;
mod seen;
mod similar_name;
mod similar_symbol;
mod sites;

pub use literal::{quotations, quoted_in};
pub use sites::sites;

use super::Scope;
use super::features::Claim;
use super::lead::{Lead, Member, Pointer};
use super::query::mentions::Mentions;
use super::query::{self, Query};

const MAX_MEMBERS: usize = 24;

/// The look-ups that are cheap enough to run beside a wormhole: a path, a stack trace, or a definition.
pub fn exact(scope: &Scope, query: &Query, mentions: &Mentions) -> Option<Lead> {
    let exact = path(scope, query, mentions).or_else(|| trace(query, mentions));
    exact.or_else(|| definition::look_up(scope, query)).or_else(|| described(scope, query))
}

/// The look-ups that may read or scan: a line of code, something seen in the running program, or a partial or mistyped
/// name.
pub fn inexact(scope: &Scope, query: &Query, is_typing: bool) -> Option<Lead> {
    let literal = literal::look_up(scope, query);
    // A test or a catalog may hold a message letter for letter, and still not be where it comes from.
    if literal.iter().flat_map(Lead::files).any(|file| scope.index.role(file).is_source()) {
        return literal;
    }
    if let Some(lead) = seen::look_up(scope, query).or(literal) {
        return Some(lead);
    }
    let symbol = match similar_symbol::mistaken(scope, query) {
        None if is_typing => similar_symbol::begun(scope, query),
        mistaken => mistaken,
    };
    // Of two that are as likely, the file's name is taken.
    let is_sure = |lead: &Lead| lead.kind == Claim::IsMistyped;
    symbol.into_iter().chain(similar_name::look_up(scope, query)).max_by_key(is_sure)
}

fn path(scope: &Scope, query: &Query, mentions: &Mentions) -> Option<Lead> {
    let member = |file, weight, line| Member::new(file, weight, "the query names it").at(at_line(line));
    if let Some(file) = scope.index.id_of(query.text) {
        return Some(Lead::new(Claim::IsPath, vec![member(file, 1.0, None)])?.with([(Claim::Certainty, 1.0)]));
    }
    let is_one_name = !query.text.contains(char::is_whitespace);
    let named = mentions.files.iter().filter(|(_, mention)| is_one_name && mention.as_path + mention.as_module > 0.0);
    let members: Vec<Member> =
        named.map(|(&file, m)| member(file, m.as_path.max(m.as_module), m.frames.first().copied())).collect();
    let certainty = members.iter().map(|member| member.weight).sum::<f32>().min(1.0);
    Some(Lead::new(Claim::IsPath, members)?.with([(Claim::Certainty, certainty)]))
}

fn described(scope: &Scope, query: &Query) -> Option<Lead> {
    let words = file_name::telling_words(query);
    file_name::look_up(scope, &words).or_else(|| migration::look_up(scope, &words))
}

fn at_line(line: Option<u32>) -> Option<Pointer> {
    line.map(|line| Pointer::Line { line, column: None })
}

/// A text that is little else than frames. Where a person has written around them, the model weighs both.
fn trace(query: &Query, mentions: &Mentions) -> Option<Lead> {
    let lines = query.text.lines().filter(|line| !line.trim().is_empty());
    let is_prose = |line: &&str| !line.starts_with(char::is_whitespace) && query::is_prose(line);
    let (count, prose) = (lines.clone().count(), lines.filter(is_prose).count());
    let is_trace = mentions.frame_lines * 3 + 2 >= count && prose <= 1 && (mentions.frame_lines > 1 || count <= 2);
    if !is_trace {
        return None;
    }
    let frames = mentions.files.iter().filter_map(|(&file, mention)| {
        let weight = mention.as_path * 0.1f32.powi(mention.depth?.min(12) as i32);
        Some(Member::new(file, weight, "a frame of the trace").at(at_line(mention.frames.first().copied())))
    });
    Lead::new(Claim::IsTrace, frames.collect()).map(Lead::in_own_order)
}
