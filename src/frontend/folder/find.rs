//! `find` across a folder: each repository answers as if it were alone, and its confidences are scaled by its share.

use anyhow::Result;

use super::gather::Gathered;
use super::member::Member;
use super::shares::{FEATURES, Share, shares};
use super::{Folder, answers};
use crate::protocol::uses::Callers;
use crate::protocol::{Answer, FindRequest, Reply, Request, Tier};

/// A repository with a smaller share does not record the query, unless one of its files is then used.
const WORTH_RECORDING: f32 = 0.25;

impl Folder {
    pub fn find(&self, request: FindRequest) -> Result<Answer> {
        Ok(self.find_by(Request::Find, &request)?.0)
    }

    /// The callers are those in the repository that leads the answer.
    pub fn find_with_callers(&self, request: FindRequest) -> Result<(Answer, Option<Callers>)> {
        self.find_by(Request::FindWithCallers, &request)
    }

    pub(super) fn ask_to_find(
        &self,
        kind: fn(FindRequest) -> Request,
        request: &FindRequest,
    ) -> Result<Gathered<(Answer, Option<Callers>)>> {
        self.ask_all(
            |member| Some(kind(FindRequest { nested_at: member.at.clone(), ..request.clone() })),
            |replied| match replied.reply {
                Reply::Answer(answer) => Some((answer, None)),
                Reply::AnswerAndCallers(answer, callers) => Some((answer, callers)),
                _ => None,
            },
        )
    }

    fn find_by(&self, kind: fn(FindRequest) -> Request, request: &FindRequest) -> Result<(Answer, Option<Callers>)> {
        let Gathered { replies, left_out } = self.ask_to_find(kind, request)?;
        let (mut found, mut callers) = (Vec::new(), Vec::new());
        for (member, (answer, mut own_callers)) in replies {
            own_callers.iter_mut().flat_map(|own| &mut own.calls).for_each(|call| member.lift(&mut call.path));
            callers.push(own_callers);
            found.push((member, answer));
        }
        let mut explained = Vec::new();
        if found.len() > 1 {
            let shares = with_wormhole(shares(&found), &found);
            for ((member, answer), share) in found.iter_mut().zip(&shares) {
                answers::scale(answer, share.probability);
                if request.explain && !answer.hits.is_empty() {
                    explained.push(explain(member, share));
                }
            }
            if request.asker.learn && !request.typing {
                self.tell_shown(&found, &shares, request);
            }
        }
        let (mut answer, leader) = answers::join(found, left_out, request.limit);
        if let Some(explanation) = answer.hits.first_mut().and_then(|hit| hit.explanation.as_mut()) {
            explanation.activation.extend(explained);
        }
        Ok((answer, callers.swap_remove(leader)))
    }

    /// A failure costs only the record of the answer.
    fn tell_shown(&self, found: &[(Member, Answer)], shares: &[Share], request: &FindRequest) {
        let members = found.iter().map(|(member, _)| member).zip(shares);
        let shown = members.filter(|(member, share)| member.at.is_some() && share.probability >= WORTH_RECORDING);
        let word = || Request::Shown { session: request.asker.session.clone() };
        self.ask_these(shown.map(|(member, _)| (word(), member.clone())).collect());
    }
}

/// A lesson says in which repository the answer is, whatever the words say. So the surest wormhole keeps its
/// confidence, and the other repositories divide the rest.
fn with_wormhole(mut shares: Vec<Share>, found: &[(Member, Answer)]) -> Vec<Share> {
    let answers = found.iter().map(|(_, answer)| answer).enumerate();
    let wormholes = answers.filter(|(_, answer)| answer.tier == Some(Tier::Wormhole));
    if let Some((taught, answer)) = wormholes.max_by(|a, b| a.1.confidence.total_cmp(&b.1.confidence)) {
        shares.iter_mut().for_each(|share| share.probability *= 1.0 - answer.confidence);
        shares[taught].probability = 1.0;
    }
    shares
}

fn explain(member: &Member, share: &Share) -> String {
    let features = FEATURES.iter().zip(share.features).map(|(name, value)| format!("{name} = {value:.3}"));
    let name = member.at.as_ref().map_or(".".to_owned(), ToString::to_string);
    format!("repository {name}/: {:.0} % ({})", share.probability * 100.0, features.collect::<Vec<_>>().join(", "))
}
