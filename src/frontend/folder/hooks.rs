//! A hook's event across a folder: who hears it, and whose hints the agent is given.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::gather::Gathered;
use super::left_out::LeftOut;
use super::member::Member;
use super::reports::{Addressed, owners};
use super::shares::shares;
use super::{Folder, map};
use crate::ipc::client::{Replied, WRONG_REPLY};
use crate::protocol::{Asker, FindRequest, Hint, Hit, HookRequest, Occasion, Receipt, Reply, ReportKind, Request};

/// Each repository hints as if the prompt were about it. With a smaller share than this, it is not.
const WORTH_A_HINT: f32 = 0.3;
const MAX_HINTED_FILES: usize = 4;

/// The word for each daemon that its hints have reached the agent.
pub struct Receipts(Vec<(Member, Receipt)>);

impl Folder {
    /// The hints, with paths from the folder's root. A clone's failure is an error only if there are none.
    pub fn hook(&self, request: HookRequest) -> Result<(Vec<Hint>, Receipts)> {
        let hurried = Self { hurry: Some(Instant::now() + request.patience), top: self.top.clone() };
        let Gathered { mut replies, left_out } = hurried.deliver(&request)?;
        replies.retain(|(_, hints)| !hints.is_empty());
        if let (Some(failure), []) = (left_out.failures(), &replies[..]) {
            return Err(anyhow!(failure));
        }
        if replies.iter().any(|(member, hints)| member.at.is_some() && hints.iter().any(is_likely)) {
            hurried.drop_strangers(&mut replies, &request)?;
        }
        let receipt = |(member, hints): &(Member, Vec<Hint>)| {
            (member.clone(), Receipt::of(request.session.clone(), request.agent.clone(), hints))
        };
        let receipts = Receipts(replies.iter().map(receipt).collect());
        Ok((join(replies), receipts))
    }

    fn deliver(&self, request: &HookRequest) -> Result<Gathered<Vec<Hint>>> {
        let addressed = self.address(request.kinds.iter().cloned())?;
        let owners = owners(&addressed);
        let is_unplaced = addressed.iter().any(|report| report.owner.is_none());
        // A call of brainbox's own tools has been to the clones already.
        let is_for_all = request.call.is_none() && (is_unplaced || request.occasion == Some(Occasion::Start));
        let mut gathered = Gathered { replies: Vec::new(), left_out: LeftOut::default() };
        let mut rest = Vec::new();
        if is_for_all {
            gathered = self.ask_all(|member| Some(request_for(member, request, &addressed)), hints_in)?;
        } else {
            rest.push(self.top.clone());
        }
        let is_told = |owner: &Member| gathered.replies.iter().any(|(member, _)| member.at == owner.at);
        rest.extend(owners.into_iter().filter(|owner| !is_told(owner)));
        let requests = rest.into_iter().map(|member| (request_for(&member, request, &addressed), member));
        for (member, replied) in self.ask_these(requests.collect()) {
            gathered.take(member, replied.and_then(|replied| hints_in(replied).context(WRONG_REPLY)))?;
        }
        Ok(gathered)
    }

    /// Keeps a prompt's hints from the repositories that it is likely to be about, or that the session is at work in.
    fn drop_strangers(&self, replies: &mut [(Member, Vec<Hint>)], request: &HookRequest) -> Result<()> {
        let prompt = request.kinds.iter().find_map(|kind| match kind {
            ReportKind::Prompt { text } => Some(text.clone()),
            _ => None,
        });
        let asker = Asker { session: Some(request.session.clone()), agent: None, learn: false };
        let search = FindRequest { query: prompt.unwrap_or_default(), asker, ..FindRequest::default() };
        let bid_in = |replied: Replied| if let Reply::Bid(bid) = replied.reply { Some(bid) } else { None };
        let bids = self.ask_all(|_| Some(Request::Bid(search.clone())), bid_in)?.replies;
        let shares = shares(&bids.iter().map(|(member, bid)| (member, bid.as_ref())).collect::<Vec<_>>());
        // One that cannot bid yet is given the benefit of the doubt.
        let standing = |member: &Member| match bids.iter().zip(&shares).find(|((other, _), _)| other.at == member.at) {
            Some(((_, Some(bid)), share)) if !bid.is_in_use && !bid.has_claim => share.probability,
            Some((_, share)) => share.probability.max(WORTH_A_HINT),
            None => 0.0,
        };
        replies.sort_by(|a, b| standing(&b.0).total_cmp(&standing(&a.0)));
        let mut room = MAX_HINTED_FILES;
        for (member, hints) in replies {
            let is_wanted = standing(member) >= WORTH_A_HINT;
            for hint in hints.iter_mut() {
                if let Hint::Likely(hits) = hint {
                    hits.truncate(if is_wanted { room } else { 0 });
                    room -= hits.len();
                }
            }
        }
        Ok(())
    }
}

impl Receipts {
    /// A receipt that is lost costs no more than the same hint again.
    pub fn send(self, patience: Duration) {
        for (member, receipt) in self.0 {
            let _ = member.client.with_deadline(patience).told(receipt);
        }
    }
}

/// The root hears of every event, since it tells MCP which session is calling. A hint after a use is for the
/// repository that has the file.
fn request_for(member: &Member, request: &HookRequest, addressed: &[Addressed]) -> Request {
    let kinds: Vec<ReportKind> = addressed.iter().filter_map(|report| report.for_member(member)).collect();
    let occasion = if kinds.is_empty() && !addressed.is_empty() { None } else { request.occasion };
    let call = if member.at.is_none() { request.call } else { None };
    let (session, agent) = (request.session.clone(), request.agent.clone());
    Request::Hook(HookRequest { session, agent, kinds, occasion, call, source: member.source(), ..*request })
}

fn hints_in(replied: Replied) -> Option<Vec<Hint>> {
    match replied.reply {
        Reply::Hints(hints) => Some(hints),
        _ => None,
    }
}

fn is_likely(hint: &Hint) -> bool {
    matches!(hint, Hint::Likely(_))
}

/// One map and one list of likely places at most.
fn join(replies: Vec<(Member, Vec<Hint>)>) -> Vec<Hint> {
    let (mut joined, mut maps, mut likely) = (Vec::new(), Vec::new(), Vec::new());
    for (member, hints) in replies {
        let lifted = |hit: Hit| Hit { path: member.outer(&hit.path), ..hit };
        for hint in hints {
            match hint {
                Hint::Map(map) => maps.push((member.clone(), map)),
                Hint::Likely(hits) => likely.extend(hits.into_iter().map(lifted)),
                Hint::Partner(hit) => joined.push(Hint::Partner(lifted(hit))),
                Hint::Fix(hit) => joined.push(Hint::Fix(lifted(hit))),
                Hint::Generated(paths) => joined.push(Hint::Generated(paths.iter().map(|p| member.outer(p)).collect())),
            }
        }
    }
    if !maps.is_empty() {
        joined.insert(0, Hint::Map(map::join(maps)));
    }
    if !likely.is_empty() {
        joined.push(Hint::Likely(likely));
    }
    joined
}
