//! Replays a memory's own log into a scratch network, and asks each prompt before learning what followed it.
//!
//! A prompt is asked of the commit that was checked out at its time, since today's files and history hold its answer.

mod questions;
mod scores;
mod turns;

use std::path::Path;

use anyhow::{Result, ensure};

pub use questions::{LeftOut, MAX_QUESTIONS, Questions};
pub use scores::Worth;

use super::cases::Case;
use super::replay::{Mechanism, Replay};
use crate::memory::event::{Event, EventKind};
use crate::memory::{Network, Rates};
use crate::protocol::{Answer, Asker, FindRequest};
use crate::rank::fitting::tally::{RESULTS, Row};
use crate::rank::model::Models;
use crate::rank::{self, Scope};
use scores::Scores;

pub struct Recording<'a> {
    root: &'a Path,
    models: &'a Models,
    rates: Rates,
    events: Vec<Event>,
    pub questions: Questions,
}

pub struct Measured {
    pub rows: Vec<Row>,
    pub worth: Vec<Worth>,
}

impl<'a> Recording<'a> {
    pub fn new(root: &'a Path, models: &'a Models, rates: Rates, mut events: Vec<Event>) -> Result<Self> {
        // An old transcript may have been imported after newer work, which it must not learn from.
        events.sort_by_key(|event| event.time);
        let questions = Questions::choose(root, &events)?;
        Ok(Self { root, models, rates, events, questions })
    }

    /// Replays the log whole, and then once without each mechanism. `on_done` gets each case of each replay, with the
    /// mechanism that was off and the answer.
    pub fn measure(
        &self,
        mechanisms: &[Mechanism],
        mut on_done: impl FnMut(Option<Mechanism>, &Case, &Answer),
    ) -> Result<Measured> {
        let is_priming = |event: &Event| matches!(event.kind, EventKind::Prediction { .. });
        ensure!(
            !mechanisms.contains(&Mechanism::Priming) || self.events.iter().any(is_priming),
            "priming has no worth to measure: only `next` with a session primes, and the log has none"
        );
        let [mut content, mut unused, mut whole] = <[Scores; 3]>::default();
        self.replay(None, |replay, scope, case| {
            content.add(&ask(&replay.content_scope(), case)?, &case.files);
            unused.add(&ask(&replay.unused_scope(), case)?, &case.files);
            let answer = ask(scope, case)?;
            whole.add(&answer, &case.files);
            on_done(None, case, &answer);
            Ok(())
        })?;
        let named = [(&content, "content alone"), (&unused, "without memory"), (&whole, "with memory")];
        let mut rows: Vec<Row> = named.into_iter().filter_map(|(scores, name)| scores.tally.row(name)).collect();
        let mut worth = vec![whole.worth_over(&unused, "memory")];

        for &mechanism in mechanisms {
            let mut lacking = Scores::default();
            self.replay(Some(mechanism), |_, scope, case| {
                let answer = ask(scope, case)?;
                lacking.add(&answer, &case.files);
                on_done(Some(mechanism), case, &answer);
                Ok(())
            })?;
            let name = format!("{mechanism:?}").to_lowercase();
            rows.extend(lacking.tally.row(&format!("all but {name}")));
            worth.push(whole.worth_over(&lacking, &name));
        }
        Ok(Measured { rows, worth })
    }

    /// Stops before each case's prompt, with the scope that it would have had.
    fn replay(
        &self,
        without: Option<Mechanism>,
        mut at: impl FnMut(&Replay, &Scope, &Case) -> Result<()>,
    ) -> Result<()> {
        let mut replay = Replay::new(self.root, self.models, without.as_slice())?;
        let mut network = match without {
            Some(Mechanism::Decay) => Network::new(Rates { half_life_days: f32::INFINITY, ..self.rates }),
            Some(Mechanism::Myelination) => Network::without_myelination(self.rates),
            _ => Network::new(self.rates),
        };
        let mut learned = 0;
        for (position, case) in &self.questions.cases {
            let last_sleep = self.last_sleep(learned, *position);
            for number in learned..*position {
                network.learn(&self.events[number]);
                if last_sleep == Some(number) && without != Some(Mechanism::Sleep) {
                    network.sleep(Some(self.events[number].time + self.quiet_millis()));
                }
            }
            learned = *position;
            replay.move_to(case)?;
            let prompt = &self.events[*position];
            at(&replay, &Scope { network: &network, tree: prompt.tree, now: prompt.time, ..replay.scope() }, case)?;
        }
        Ok(())
    }

    /// The last of these events after which the daemon had a quiet spell. One sleep there does for all since `from`.
    fn last_sleep(&self, from: usize, to: usize) -> Option<usize> {
        (from..to).rfind(|&number| self.events[number + 1].time - self.events[number].time >= self.quiet_millis())
    }

    fn quiet_millis(&self) -> i64 {
        i64::from(self.rates.sleep_after_seconds) * 1000
    }
}

fn ask(scope: &Scope, case: &Case) -> Result<Answer> {
    let asker = Asker { session: case.session.clone(), ..Asker::default() };
    let request = FindRequest { query: case.query.clone(), limit: RESULTS, asker, ..FindRequest::default() };
    Ok(rank::find(scope, &request)?.answer)
}
