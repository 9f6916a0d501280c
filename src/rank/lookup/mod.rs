//! Queries that are not descriptions: a path, a symbol, a stack trace or a line of code. These have a right answer that
//! can be looked up, so they need no model.

mod definition;
mod literal;
mod similar_name;
mod similar_symbol;

pub use literal::quoted_in;

use super::Scope;
use super::query::mentions::Mentions;
use super::query::{self, Query};
use super::ranking::{Lead, Member};

/// The chance that the asker means what each kind of look-up finds.
const EXACT: f32 = 0.95;
const TRACE: f32 = 0.85;
const NEAR_MISS: f32 = 0.7;
const LOOSE: f32 = 0.3;

const MAX_MEMBERS: usize = 24;

/// The look-ups that are cheap enough to run beside a wormhole: a path, a stack trace, or a definition.
pub fn exact(scope: &Scope, query: &Query, mentions: &Mentions) -> Option<Lead> {
    path(scope, query, mentions).or_else(|| trace(query, mentions)).or_else(|| definition::look_up(scope, query))
}

/// The look-ups that may read or scan: a line of code, or a partial or mistyped name.
pub fn inexact(scope: &Scope, query: &Query, is_typing: bool) -> Option<Lead> {
    if let Some(lead) = literal::look_up(scope, query) {
        return Some(lead);
    }
    let symbol = match similar_symbol::mistaken(scope, query) {
        None if is_typing => similar_symbol::begun(scope, query),
        mistaken => mistaken,
    };
    // Of two that are as likely, the file's name is taken.
    symbol.into_iter().chain(similar_name::look_up(scope, query)).max_by(|a, b| a.mass.total_cmp(&b.mass))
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
    let is_prose = |line: &&str| !line.starts_with(char::is_whitespace) && query::is_prose(line);
    let (count, prose) = (lines.clone().count(), lines.filter(is_prose).count());
    let is_trace = mentions.frame_lines * 3 + 2 >= count && prose <= 1 && (mentions.frame_lines > 1 || count <= 2);
    let frames = mentions.files.iter().filter(|_| is_trace).filter_map(|(&file, mention)| {
        let weight = mention.as_path * 0.1f32.powi(mention.depth?.min(12) as i32);
        Some(Member { line: mention.line, ..Member::new(file, weight, "a frame of the trace") })
    });
    Lead::new(TRACE, frames.collect()).map(Lead::in_own_order)
}
