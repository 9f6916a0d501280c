//! A query of one word that begins a definition's name, or is nearly one.

use rustc_hash::FxHashSet;

use super::MAX_MEMBERS;
use crate::index::Nearness;
use crate::rank::Scope;
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::query::{Form, Query};

/// So that one name that many files define leaves room for others.
const MAX_FILES_A_NAME: usize = 8;

/// For a word that no file holds, which has to be a part of one or a slip.
pub fn mistaken(scope: &Scope, query: &Query) -> Option<Lead> {
    let is_unknown = query.terms.iter().any(|term| term.frequency == 0 && term.form != Form::Joined);
    if is_unknown { Lead::new(Claim::IsMistyped, members(scope, query.text, Nearness::TwoSlips)) } else { None }
}

/// For a word that is still being typed. It may as well be the start of a question.
pub fn begun(scope: &Scope, query: &Query) -> Option<Lead> {
    Lead::new(Claim::IsBegun, members(scope, query.text, Nearness::Longer))
}

/// Each file with the nearest of its names.
fn members(scope: &Scope, typed: &str, farthest: Nearness) -> Vec<Member> {
    let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
    if !typed.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return members;
    }
    let near = scope.index.names_near(typed).take_while(|(nearness, _)| *nearness <= farthest);
    for (nearness, name) in near.take(MAX_MEMBERS) {
        let weight = match nearness {
            Nearness::Same => 1.0,
            Nearness::Longer => 0.5 * typed.len() as f32 / name.len() as f32,
            Nearness::OneSlip => 0.1,
            Nearness::TwoSlips => 0.01,
        };
        let mut definers: Vec<_> = scope.index.definers(&name).filter(|(file, _)| !seen.contains(file)).collect();
        definers.sort_by_key(|&(file, _)| (!scope.index.role(file).is_source(), scope.path(file)));
        for (file, definition) in definers.into_iter().take(MAX_FILES_A_NAME) {
            seen.insert(file);
            let member = Member::new(file, weight, format!("defines {name}"));
            members.push(member.at([Pointer::Definition { name: name.clone(), line: Some(definition.line) }]));
        }
    }
    members
}
