//! Finds a folder's repositories by asking them, all at once and for a limited time.

use std::cmp::Reverse;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::Folder;
use super::left_out::{LeftOut, MAX_CLONES, Reason};
use super::member::Member;
use crate::base::rel_path::RelPath;
use crate::ipc::client::{Replied, WRONG_REPLY};
use crate::protocol::{Nested, Request};

pub const PATIENCE: Duration = Duration::from_secs(5);
const TOO_SLOW: &str = "its daemon did not answer in time";

pub struct Gathered<T> {
    pub replies: Vec<(Member, T)>,
    pub left_out: LeftOut,
}

impl<T> Gathered<T> {
    /// A clone's failure costs that clone.
    pub fn take(&mut self, member: Member, reply: Result<T>) -> Result<()> {
        match (reply, &member.at) {
            (Ok(reply), _) => self.replies.push((member, reply)),
            (Err(error), Some(at)) => self.left_out.add_failure(at.clone(), &error),
            (Err(error), None) => return Err(error),
        }
        Ok(())
    }
}

impl Folder {
    /// Asks the root, and then each clone that there is a request for. Only a failure of the root is an error. `unpack`
    /// gives none for a reply of the wrong kind.
    pub(super) fn ask_all<T>(
        &self,
        request_for: impl Fn(&Member) -> Option<Request>,
        unpack: impl Fn(Replied) -> Option<T>,
    ) -> Result<Gathered<T>> {
        let mut round =
            vec![(self.top.clone(), self.top.client.ask(request_for(&self.top).unwrap_or(Request::Nested)))];
        let deadline = self.deadline();
        let mut gathered = Gathered { replies: Vec::new(), left_out: LeftOut::default() };
        let mut asked: Vec<Member> = Vec::new();
        while !round.is_empty() {
            let mut clones = Vec::new();
            for (member, replied) in round {
                let unpacked = replied.and_then(|replied| {
                    clones.extend(open(&member, &replied.nested, &mut gathered.left_out));
                    unpack(replied).context(WRONG_REPLY)
                });
                gathered.take(member, unpacked)?;
            }
            let wanted = clones.into_iter().filter_map(|clone| Some((request_for(&clone)?, clone))).collect();
            round = ask_each(choose(wanted, &mut asked, &mut gathered.left_out), deadline);
        }
        Ok(gathered)
    }

    /// The root is asked first and on this thread, and is given all the time that its client allows.
    pub(super) fn ask_these(&self, requests: Vec<(Request, Member)>) -> Vec<(Member, Result<Replied>)> {
        let (own, others): (Vec<_>, Vec<_>) = requests.into_iter().partition(|(_, member)| member.at.is_none());
        let mut replies: Vec<_> = own.into_iter().map(|(request, top)| (top, self.top.client.ask(request))).collect();
        replies.extend(ask_each(others, self.deadline()));
        replies
    }

    /// When a clone that is asked now is given up.
    fn deadline(&self) -> Instant {
        self.hurry.unwrap_or_else(|| Instant::now() + PATIENCE)
    }

    /// The repository that has this file or folder, whether or not it is among those that are searched together.
    pub fn owner(&self, path: &RelPath) -> Result<Member> {
        let mut owner = self.top.clone();
        while let Some(inner) = owner.inner(path) {
            // Nearly every path is settled by this, with no request.
            let has_git = |folder: RelPath| folder.to_path(&owner.location().root).join(".git").exists();
            if !inner.folders().chain([inner.as_str()]).filter_map(RelPath::new).any(has_git) {
                break;
            }
            let clones = owner.client.ask(Request::Nested)?.nested.clones;
            match clones.iter().find(|clone| inner.is_within(clone.as_str())).map(|clone| owner.open(clone)) {
                Some(Ok(clone)) => owner = clone,
                _ => break,
            }
        }
        Ok(owner)
    }
}

/// The replies, in the order of the requests. A thread whose daemon is late is left to its own time limits.
fn ask_each(requests: Vec<(Request, Member)>, deadline: Instant) -> Vec<(Member, Result<Replied>)> {
    let (sender, receiver) = mpsc::channel();
    let mut replies = Vec::new();
    for (number, (request, member)) in requests.into_iter().enumerate() {
        let (client, sender) = (member.client.clone(), sender.clone());
        let ask = move || drop(sender.send((number, client.ask(request))));
        let failure = thread::Builder::new().name("folder".into()).spawn(ask).err();
        replies.push((member, Err(failure.map_or_else(|| anyhow!(TOO_SLOW), Into::into))));
    }
    drop(sender);
    while let Ok((number, replied)) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        replies[number].1 = replied;
    }
    replies
}

fn open(member: &Member, nested: &Nested, left_out: &mut LeftOut) -> Vec<Member> {
    nested.links.iter().for_each(|link| left_out.add(member.outer(link), Reason::Link));
    let mut clones = Vec::new();
    for clone in &nested.clones {
        match member.open(clone) {
            Ok(clone) => clones.push(clone),
            Err(reason) => left_out.add(member.outer(clone), reason),
        }
    }
    clones
}

/// One work tree of each repository, up to the limit. Those that git has used last are preferred.
fn choose(
    mut wanted: Vec<(Request, Member)>,
    asked: &mut Vec<Member>,
    left_out: &mut LeftOut,
) -> Vec<(Request, Member)> {
    wanted.sort_by_cached_key(|(_, clone)| Reverse(clone.last_used()));
    let mut chosen = Vec::new();
    for (request, clone) in wanted {
        let is_twin = asked.iter().any(|other| other.location().repository() == clone.location().repository());
        match clone.at.clone() {
            Some(at) if is_twin => left_out.add(at, Reason::Twin),
            Some(at) if asked.len() >= MAX_CLONES => left_out.add(at, Reason::TooMany),
            _ => {
                asked.push(clone.clone());
                chosen.push((request, clone));
            }
        }
    }
    chosen.sort_by(|a, b| a.1.at.cmp(&b.1.at));
    chosen
}
