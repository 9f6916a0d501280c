//! Files with their probabilities, as the model, the look-ups and the memory each have their say.

use super::Scope;
use super::features::{Feature, Table};
use super::model::Model;
use crate::index::FileId;
use crate::memory::rates::STRONG_SYNAPSE;
use crate::protocol::{Explanation, Share};

/// How many of the best files activation spreads from, and the most of a source's probability that a partner can get.
const SPREAD_SOURCES: usize = 3;
const SPREAD_SHARE: f32 = 0.4;
/// Gives a lead's member a chance even if the model gave it none.
const MIN_PRIOR: f32 = 0.01;

#[derive(Default)]
pub struct Ranking {
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub file: FileId,
    pub probability: f32,
    /// Its row in the table of candidates.
    pub row: Option<usize>,
    /// Where in the file, if that is known before its text is searched.
    pub line: Option<u32>,
    pub symbol: Option<String>,
    pub why: Vec<String>,
    pub explanation: Explanation,
}

/// A claim from outside the model: with probability `mass`, the answer is one of these files.
#[derive(Clone)]
pub struct Lead {
    pub mass: f32,
    pub members: Vec<Member>,
    /// Whether the model's opinion helps to choose among the members.
    heeds_model: bool,
}

#[derive(Clone)]
pub struct Member {
    pub file: FileId,
    pub weight: f32,
    pub line: Option<u32>,
    pub symbol: Option<String>,
    pub why: String,
    /// The route by which activation came, for `--explain`.
    pub route: Option<String>,
}

impl Lead {
    pub fn new(mass: f32, members: Vec<Member>) -> Option<Self> {
        (!members.is_empty()).then_some(Self { mass, members, heeds_model: true })
    }

    pub fn in_own_order(self) -> Self {
        Self { heeds_model: false, ..self }
    }

    pub fn keep(mut self, is_allowed: impl Fn(FileId) -> bool) -> Option<Self> {
        self.members.retain(|member| is_allowed(member.file));
        (!self.members.is_empty()).then_some(self)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.members.iter().map(|member| member.file)
    }
}

impl Member {
    pub fn new(file: FileId, weight: f32, why: impl Into<String>) -> Self {
        Self { file, weight, line: None, symbol: None, why: why.into(), route: None }
    }
}

impl Ranking {
    pub fn scored<F: Feature>(
        table: &Table<F>,
        model: &Model,
        adjust: impl FnOnce(&mut [Entry]),
        explain: bool,
    ) -> Self {
        let count = table.files.len() as f32;
        let mean = |column: usize| table.rows().map(|row| row[column]).sum::<f32>() / count;
        let baseline: Vec<f32> = if explain { (0..F::NAMES.len()).map(mean).collect() } else { Vec::new() };
        let mut entries = Vec::new();
        for (number, (&file, row)) in table.files.iter().zip(table.rows()).enumerate() {
            let mut entry = Entry { file, row: Some(number), ..Entry::default() };
            entry.explanation.score = model.score(row);
            if explain {
                let shares = F::NAMES.iter().zip(row).zip(model.shares(row, &baseline));
                let shares = shares.map(|((name, &value), share)| Share { name: (*name).to_owned(), value, share });
                entry.explanation.features = shares.collect();
            }
            entries.push(entry);
        }
        adjust(&mut entries);
        let scores: Vec<f32> = entries.iter().map(|entry| entry.explanation.score).collect();
        entries
            .iter_mut()
            .zip(model.probabilities(&scores, table.kind()))
            .for_each(|(entry, probability)| entry.probability = probability);
        Self { entries }
    }

    /// Mixes a lead in. Among its members, those that were likely already get more of its mass.
    pub fn blend(&mut self, scope: &Scope, mut lead: Lead) {
        lead.members.sort_by_key(|member| scope.path(member.file));
        let claim = |ranking: &mut Self, member: &Member| {
            let prior = ranking.entry(member.file).probability + MIN_PRIOR;
            member.weight * if lead.heeds_model { prior } else { 1.0 }
        };
        let claims: Vec<f32> = lead.members.iter().map(|member| claim(self, member)).collect();
        let total = claims.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        self.entries.iter_mut().for_each(|entry| entry.probability *= 1.0 - lead.mass);
        for (member, claim) in lead.members.into_iter().zip(claims) {
            let entry = self.entry(member.file);
            entry.probability += lead.mass * claim / total;
            entry.line = member.line.or(entry.line);
            entry.symbol = member.symbol.or(entry.symbol.take());
            entry.why.insert(0, member.why);
            entry.explanation.activation.extend(member.route);
        }
    }

    /// One hop along strong synapses. Each source divides its activation by its fan-out, so that a hub lifts nobody
    /// far, and gives only from the doubt that it leaves, so that a partner never overtakes it.
    pub fn spread(&mut self, scope: &Scope, is_allowed: impl Fn(FileId) -> bool) {
        if scope.without.spreading {
            return;
        }
        for (source, probability) in scope.best(self.entries.iter().map(|e| (e.file, e.probability)), SPREAD_SOURCES) {
            let Some(key) = scope.network.key(scope.path(source).as_str()) else { continue };
            let strong: Vec<_> = scope.network.partners(key).filter(|&(_, weight)| weight > STRONG_SYNAPSE).collect();
            let share = (SPREAD_SHARE * probability).min(1.0 - probability) / strong.len() as f32;
            for (partner, weight) in strong {
                let Some(partner) = scope.resolve(partner).filter(|&file| is_allowed(file)) else { continue };
                let entry = self.entry(partner);
                if share * weight > entry.probability {
                    entry.probability = share * weight;
                    entry.why.push(format!("often used with {}", scope.path(source)));
                    entry.explanation.activation.push(format!(
                        "{} -> synapse {weight:.2} -> {}",
                        scope.path(source),
                        scope.path(partner)
                    ));
                }
            }
        }
    }

    /// The best entries, in order.
    pub fn top(mut self, scope: &Scope, count: usize) -> Vec<Entry> {
        self.entries.sort_by(|a, b| {
            b.probability.total_cmp(&a.probability).then_with(|| scope.path(a.file).cmp(scope.path(b.file)))
        });
        self.entries.truncate(count);
        self.entries
    }

    fn entry(&mut self, file: FileId) -> &mut Entry {
        let position = self.entries.iter().position(|entry| entry.file == file).unwrap_or_else(|| {
            self.entries.push(Entry { file, ..Entry::default() });
            self.entries.len() - 1
        });
        &mut self.entries[position]
    }
}
