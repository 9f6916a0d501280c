//! `next` across a folder. Each repository knows only which of its own files go together.

use anyhow::{Context, Result};

use super::gather::Gathered;
use super::left_out::LeftOut;
use super::member::Member;
use super::{Folder, answers};
use crate::base::rel_path::RelPath;
use crate::git::uncommitted;
use crate::ipc::client::{Replied, WRONG_REPLY};
use crate::protocol::{Answer, NextRequest, Reply, Request};

impl Folder {
    /// Asks the repositories that have the paths, or all if there are none.
    pub fn next(&self, request: NextRequest) -> Result<Answer> {
        let gathered = if request.paths.is_empty() {
            self.ask_all(|_| Some(Request::Next(request.clone())), answer_in)?
        } else {
            self.ask_owners(&request)?
        };
        Ok(answers::join(gathered.replies, gathered.left_out, request.limit).0)
    }

    /// The files that differ from HEAD, in any of the repositories.
    pub fn uncommitted(&self) -> Result<Vec<RelPath>> {
        let (mut members, _) = self.members()?;
        if members.len() > 1 {
            members.retain(|member| member.location().git.is_some());
        }
        let mut paths = Vec::new();
        for member in members {
            paths.extend(uncommitted::files(&member.location().root)?.iter().map(|path| member.outer(path)));
        }
        Ok(paths)
    }

    fn ask_owners(&self, request: &NextRequest) -> Result<Gathered<Answer>> {
        let mut groups: Vec<(Member, Vec<RelPath>)> = Vec::new();
        for path in &request.paths {
            let owner = self.owner(path)?;
            match groups.iter_mut().find(|(member, _)| member.at == owner.at) {
                Some((_, paths)) => paths.extend(owner.inner(path)),
                None => groups.push((owner.clone(), Vec::from_iter(owner.inner(path)))),
            }
        }
        let requests = groups.into_iter().map(|(member, paths)| {
            let own = NextRequest { paths, asker: request.asker.clone(), ..*request };
            (Request::Next(own), member)
        });
        let mut gathered = Gathered { replies: Vec::new(), left_out: LeftOut::default() };
        for (member, replied) in self.ask_these(requests.collect()) {
            gathered.take(member, replied.and_then(|replied| answer_in(replied).context(WRONG_REPLY)))?;
        }
        Ok(gathered)
    }
}

fn answer_in(replied: Replied) -> Option<Answer> {
    match replied.reply {
        Reply::Answer(answer) => Some(answer),
        _ => None,
    }
}
