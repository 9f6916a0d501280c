//! `find` across a folder. Every clone bids, the likely ones answer as if they were alone, and each one's confidences
//! are scaled by its share.

use anyhow::{Context, Result};

use super::gather::Gathered;
use super::left_out::LeftOut;
use super::member::Member;
use super::shares::{FEATURES, Share, shares};
use super::{Folder, answers};
use crate::base::text;
use crate::engine::uses_meant_by;
use crate::ipc::client::{Replied, WRONG_REPLY};
use crate::protocol::uses::Callers;
use crate::protocol::{Answer, Bid, FindRequest, Reply, Request, Tier};

/// A clone with a smaller share is searched only if the others have too few results.
const WORTH_A_SEARCH: f32 = 0.1;
/// One with a smaller share does not record the query, unless one of its files is then used.
const WORTH_RECORDING: f32 = 0.25;

struct Bidder {
    member: Member,
    bid: Option<Bid>,
    share: Share,
    /// None until it has been searched.
    answer: Option<Answer>,
    callers: Option<Callers>,
}

impl Folder {
    pub fn find(&self, request: FindRequest) -> Result<Answer> {
        Ok(self.find_by(Request::Find, &request)?.0)
    }

    /// The callers are those in the repository that leads the answer.
    pub fn find_with_callers(&self, request: FindRequest) -> Result<(Answer, Option<Callers>)> {
        self.find_by(Request::FindWithCallers, &request)
    }

    fn find_by(&self, kind: fn(FindRequest) -> Request, request: &FindRequest) -> Result<(Answer, Option<Callers>)> {
        let own = |member: &Member| FindRequest { nested_at: member.at.clone(), ..request.clone() };
        let opening = |member: &Member| if member.at.is_none() { kind(own(member)) } else { Request::Bid(own(member)) };
        let Gathered { replies, mut left_out } = self.ask_all(|member| Some(opening(member)), Some)?;
        let mut bidders = Vec::new();
        for (member, replied) in replies {
            let mut bidder = Bidder { member, bid: None, share: Share::default(), answer: None, callers: None };
            bidder.take(replied)?;
            bidders.push(bidder);
        }
        if bidders.len() == 1 {
            return Ok(join(bidders, left_out, request));
        }

        // The uses of a name are listed whole, and are not ranked.
        let is_for_uses = uses_meant_by(request, 0).is_some();
        divide(&mut bidders);
        let search = |member: &Member| kind(own(member));
        self.search(&mut bidders, &mut left_out, search, |bidder| is_for_uses || bidder.is_contender());
        if bidders.iter().flat_map(|bidder| &bidder.answer).map(|answer| answer.hits.len()).sum::<usize>()
            < request.limit
        {
            self.search(&mut bidders, &mut left_out, search, |bidder| bidder.share.probability > 0.0);
        }
        divide(&mut bidders);
        heed_wormhole(&mut bidders);
        for bidder in &mut bidders {
            if let Some(answer) = bidder.answer.as_mut().filter(|answer| answer.bid.is_some()) {
                answers::scale(answer, bidder.share.probability);
            }
        }
        if request.asker.learn && !request.typing {
            self.tell_shown(&bidders, request);
        }
        Ok(join(bidders, left_out, request))
    }

    /// Searches those that are wanted and have not been. One that fails is dropped.
    fn search(
        &self,
        bidders: &mut Vec<Bidder>,
        left_out: &mut LeftOut,
        request_for: impl Fn(&Member) -> Request,
        is_wanted: impl Fn(&Bidder) -> bool,
    ) {
        let wanted = bidders.iter().filter(|bidder| bidder.answer.is_none() && is_wanted(bidder));
        let requests = wanted.map(|bidder| (request_for(&bidder.member), bidder.member.clone())).collect();
        for (member, replied) in self.ask_these(requests) {
            let Some(number) = bidders.iter().position(|bidder| bidder.member.at == member.at) else { continue };
            if let (Err(error), Some(at)) = (replied.and_then(|replied| bidders[number].take(replied)), member.at) {
                left_out.add_failure(at, &error);
                bidders.remove(number);
            }
        }
    }

    /// A failure costs only the record of the answer.
    fn tell_shown(&self, bidders: &[Bidder], request: &FindRequest) {
        let clones = bidders.iter().filter(|bidder| bidder.member.at.is_some());
        let shown = clones.filter(|bidder| bidder.share.probability >= WORTH_RECORDING);
        let word = || Request::Shown { session: request.asker.session.clone() };
        self.ask_these(shown.map(|bidder| (word(), bidder.member.clone())).collect());
    }
}

impl Bidder {
    fn take(&mut self, replied: Replied) -> Result<()> {
        let found = match replied.reply {
            Reply::Bid(bid) => {
                self.bid = bid;
                return Ok(());
            }
            Reply::Answer(answer) => Some((answer, None)),
            Reply::AnswerAndCallers(answer, callers) => Some((answer, callers)),
            _ => None,
        };
        let (answer, mut callers) = found.context(WRONG_REPLY)?;
        callers.iter_mut().flat_map(|own| &mut own.calls).for_each(|call| self.member.lift(&mut call.path));
        self.bid = answer.bid.clone().or(self.bid.take());
        (self.answer, self.callers) = (Some(answer), callers);
        Ok(())
    }

    fn is_contender(&self) -> bool {
        self.share.probability >= WORTH_A_SEARCH || self.bid.as_ref().is_none_or(|bid| bid.has_claim || bid.is_in_use)
    }

    fn explain(&self) -> String {
        let features = FEATURES.iter().zip(self.share.features).map(|(name, value)| format!("{name} = {value:.3}"));
        let name = self.member.at.as_ref().map_or(".".to_owned(), ToString::to_string);
        let percent = self.share.probability * 100.0;
        format!("repository {name}/: {percent:.0} % ({})", features.collect::<Vec<_>>().join(", "))
    }
}

fn divide(bidders: &mut [Bidder]) {
    let bids: Vec<_> = bidders.iter().map(|bidder| (&bidder.member, bidder.bid.as_ref())).collect();
    let shares = shares(&bids);
    bidders.iter_mut().zip(shares).for_each(|(bidder, share)| bidder.share = share);
}

/// A lesson says in which repository the answer is, whatever the words say. So the surest wormhole keeps its
/// confidence, and the other repositories divide the rest.
fn heed_wormhole(bidders: &mut [Bidder]) {
    let answers = bidders.iter().enumerate().filter_map(|(number, bidder)| Some((number, bidder.answer.as_ref()?)));
    let wormholes = answers.filter(|(_, answer)| answer.tier == Some(Tier::Wormhole));
    let surest = wormholes.map(|(number, answer)| (number, answer.confidence)).max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((taught, confidence)) = surest {
        bidders.iter_mut().for_each(|bidder| bidder.share.probability *= 1.0 - confidence);
        bidders[taught].share.probability = 1.0;
    }
}

/// Those that were not searched still count in `more`, and their words are not absent.
fn join(bidders: Vec<Bidder>, left_out: LeftOut, request: &FindRequest) -> (Answer, Option<Callers>) {
    let with_share = bidders.iter().filter(|bidder| request.explain && bidder.share.probability > 0.0);
    let explained: Vec<String> = with_share.map(Bidder::explain).collect();
    let (mut found, mut callers, mut unsearched) = (Vec::new(), Vec::new(), Vec::new());
    for bidder in bidders {
        match bidder.answer {
            Some(answer) => {
                found.push((bidder.member, answer));
                callers.push(bidder.callers);
            }
            None => unsearched.extend(bidder.bid),
        }
    }
    let (mut answer, leader) = answers::join(found, left_out, request.limit);
    answer.more += unsearched.iter().map(|bid| bid.matched).sum::<usize>();
    let held = || unsearched.iter().flat_map(|bid| &bid.terms).filter(|term| term.files > 0);
    answer.absent.retain(|word| text::terms(word).last().is_none_or(|whole| held().all(|term| term.text != *whole)));
    if let Some(explanation) = answer.hits.first_mut().and_then(|hit| hit.explanation.as_mut()) {
        explanation.activation.extend(explained);
    }
    (answer, callers.into_iter().nth(leader).flatten())
}
