//! The searches that are complete and not ranked, `uses` and `grep`, across a folder.

use anyhow::Result;

use super::Folder;
use super::gather::Gathered;
use super::member::Member;
use crate::base::rel_path::RelPath;
use crate::engine::uses_meant_by;
use crate::protocol::uses::{Uses, UsesRequest};
use crate::protocol::{Asker, Bulk, FindRequest, GrepRequest, Reply, Request};

const MAX_NEAREST: usize = 5;

/// The files that a `grep` has to open.
#[derive(Default)]
pub struct Listed {
    /// Each repository's best-known first.
    pub files: Vec<(RelPath, Option<Bulk>)>,
    /// What should have been listed, and is not.
    pub shortfall: Option<String>,
    /// What is never listed, to be said if nothing matches.
    pub unsearched: Option<String>,
}

impl Folder {
    pub fn uses(&self, request: UsesRequest) -> Result<Uses> {
        let Gathered { replies, mut left_out } = self.ask_all(
            |member| Some(Request::Uses(UsesRequest { nested_at: member.at.clone(), ..request.clone() })),
            |replied| if let Reply::Uses(uses) = replied.reply { Some(uses) } else { None },
        )?;
        let (mut all, is_joined) = (Uses::default(), replies.len() > 1);
        for (member, mut own) in replies {
            left_out.add_note(member.at.as_ref(), own.note.take());
            add(&mut all, own, &member);
        }
        if is_joined {
            let is_of_owner = |parent: &str| request.symbol.contains(parent) && parent != all.name;
            all.definitions.sort_by_key(|definition| !definition.parent.as_deref().is_some_and(is_of_owner));
            all.uses.sort_by_key(|found| found.is_test);
            all.uses.truncate(request.limit);
            all.nearest.truncate(if all.definition_count == 0 { MAX_NEAREST } else { 0 });
        }
        all.note = if all.is_empty() { left_out.all() } else { left_out.always() };
        Ok(all)
    }

    /// The uses that a query such as "who calls X" asks for. With none, or an error, it is for `find` to answer.
    pub fn uses_asked_for(&self, request: &FindRequest, limit: usize) -> Option<Uses> {
        let found = self.uses(uses_meant_by(request, limit)?).ok()?;
        if found.is_empty() { None } else { Some(found) }
    }

    /// It covers the clones that lie wholly in the request's folders.
    pub fn grep_files(&self, request: GrepRequest) -> Result<Listed> {
        let is_wanted = |folder: &RelPath| {
            request.within.is_empty() || request.within.iter().any(|wanted| folder.is_within(wanted.as_str()))
        };
        let request_for = |member: &Member| match &member.at {
            None => Some(Request::GrepFiles(request.clone())),
            Some(at) if is_wanted(at) => {
                // A pattern does not say which repository it is about.
                let asker = Asker { learn: false, ..request.asker.clone() };
                Some(Request::GrepFiles(GrepRequest { within: Vec::new(), asker, ..request.clone() }))
            }
            Some(_) => None,
        };
        let Gathered { replies, mut left_out } = self.ask_all(request_for, |replied| match replied.reply {
            Reply::Files(files) => Some((files, replied.shortfalls)),
            _ => None,
        })?;
        let mut files = Vec::new();
        for (member, (own, shortfalls)) in replies {
            let note = if shortfalls.is_empty() { None } else { Some(shortfalls.join("; ")) };
            left_out.add_note(member.at.as_ref(), note);
            files.extend(own.into_iter().map(|(path, bulk)| (member.outer(&path), bulk)));
        }
        left_out.retain(is_wanted);
        Ok(Listed { files, shortfall: left_out.always(), unsearched: left_out.by_design() })
    }
}

fn add(all: &mut Uses, mut own: Uses, member: &Member) {
    own.definitions.iter_mut().for_each(|definition| member.lift(&mut definition.path));
    own.uses.iter_mut().for_each(|found| member.lift(&mut found.path));
    own.counts.iter_mut().for_each(|(path, _)| member.lift(path));
    own.nearest.retain(|name| !all.nearest.contains(name));
    all.name = own.name;
    all.definitions.extend(own.definitions);
    all.definition_count += own.definition_count;
    all.uses.extend(own.uses);
    all.counts.extend(own.counts);
    all.nearest.extend(own.nearest);
}
