//! Files with their probabilities, as the models, the look-ups and the memory each have their say.

use super::features::{Claim, Feature, Table};
use super::lead::{Lead, Member, Pointer};
use super::model::Model;
use super::{Scope, order};
use crate::index::FileId;
use crate::protocol::{Explanation, Share};

/// Gives a lead's member a chance even if the model gave it none.
const MIN_PRIOR: f32 = 0.01;

#[derive(Default)]
pub struct Ranking {
    pub entries: Vec<Entry>,
    /// The leads that were weighed, each with its files, for the trainer.
    pub claims: Vec<(Table<Claim, ()>, Vec<FileId>)>,
    explains: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub file: FileId,
    pub probability: f32,
    /// Each with the probability of its lead. The lead with the last word comes first.
    pub pointers: Vec<(Pointer, f32)>,
    /// The lines of it that the query's stack frames and links name, the innermost first.
    pub frames: Vec<u32>,
    pub why: Vec<String>,
    /// It holds what the query spells out, and so comes before looser matches.
    pub is_exact: bool,
    pub explanation: Option<Explanation>,
}

impl Ranking {
    pub fn new(explains: bool) -> Self {
        Self { explains, ..Self::default() }
    }

    /// Lets a model judge a table's candidates. Other entries are dropped.
    pub fn score<F: Feature>(&mut self, table: &Table<F>, model: &Model) {
        let mut earlier = std::mem::take(&mut self.entries);
        let count = table.candidates.len() as f32;
        let mean = |column: usize| table.rows().map(|row| row[column]).sum::<f32>() / count;
        let baseline: Vec<f32> = if self.explains { (0..F::NAMES.len()).map(mean).collect() } else { Vec::new() };
        for ((&file, row), probability) in table.candidates.iter().zip(table.rows()).zip(model.probabilities(table)) {
            let known = earlier.iter().position(|entry| entry.file == file).map(|at| earlier.swap_remove(at));
            let mut entry = Entry { file, probability, ..known.unwrap_or_default() };
            if self.explains {
                let shares = F::NAMES.iter().zip(row).zip(model.shares(row, &baseline));
                let shares = shares.map(|((name, &value), share)| Share { name: (*name).to_owned(), value, share });
                let explanation = entry.explanation.get_or_insert_default();
                explanation.score = model.score(row);
                explanation.features.extend(shares);
            }
            self.entries.push(entry);
        }
    }

    /// The fitted probability that a lead is right.
    pub fn weigh(&mut self, scope: &Scope, lead: &Lead, searched: f32) -> f32 {
        let table = lead.table(searched);
        let probability = scope.models.lead.probability(&table);
        self.claims.push((table, lead.files().collect()));
        probability
    }

    /// Raises a lead's members until together they have its probability. Those that were likely already get more.
    pub fn blend(&mut self, scope: &Scope, mut lead: Lead) {
        lead.members.sort_by_key(|member| scope.path(member.file));
        let priors: Vec<f32> = lead.members.iter().map(|member| self.entry(member.file).probability).collect();
        let searched = priors.iter().sum::<f32>().min(0.99);
        let mass = self.weigh(scope, &lead, searched);
        let claim =
            |(member, prior): (&Member, &f32)| member.weight * if lead.heeds_ranking { prior + MIN_PRIOR } else { 1.0 };
        let claims: Vec<f32> = lead.members.iter().zip(&priors).map(claim).collect();
        let total = claims.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let left_to_others = ((1.0 - mass) / (1.0 - searched)).min(1.0);
        self.entries.iter_mut().for_each(|entry| entry.probability *= left_to_others);
        for ((member, claim), prior) in lead.members.into_iter().zip(claims).zip(priors) {
            let floor = if lead.heeds_ranking && member.weight >= 1.0 { prior } else { 0.0 };
            self.entry(member.file).probability = (mass.max(searched) * claim / total).max(floor);
            self.credit(member, mass);
        }
    }

    /// Notes what a lead with this probability says of a file, and leaves the file's probability as it is.
    pub fn credit(&mut self, member: Member, probability: f32) {
        let explains = self.explains;
        let entry = self.entry(member.file);
        entry.pointers.splice(0..0, member.pointers.into_iter().map(|pointer| (pointer, probability)));
        entry.why.insert(0, member.why);
        if explains {
            entry.explanation.get_or_insert_default().activation.extend(member.route);
        }
    }

    /// The likeliest first, and exact matches before all others.
    pub fn sort(&mut self, scope: &Scope) {
        self.entries.sort_by(|a, b| {
            let by_probability = b.is_exact.cmp(&a.is_exact).then(b.probability.total_cmp(&a.probability));
            by_probability.then_with(|| scope.path(a.file).cmp(scope.path(b.file)))
        });
        let exact = self.entries.iter().filter(|entry| entry.is_exact).count();
        if exact > 0 {
            order::make_descending(self.entries.iter_mut().map(|entry| &mut entry.probability).collect(), exact);
        }
    }

    /// Puts a file first, with this probability. The others share what it leaves. Call it after `sort`.
    pub fn lead_with(&mut self, file: FileId, probability: f32) {
        let searched = std::mem::replace(&mut self.entry(file).probability, probability);
        let left_to_others = ((1.0 - probability) / (1.0 - searched).max(0.01)).min(1.0);
        let position = self.entries.iter().position(|entry| entry.file == file).unwrap_or(0);
        self.entries[..=position].rotate_right(1);
        for other in &mut self.entries[1..] {
            other.probability = (other.probability * left_to_others).min(probability);
        }
    }

    /// A file's entry, which is added if it has none.
    pub fn entry(&mut self, file: FileId) -> &mut Entry {
        let position = self.entries.iter().position(|entry| entry.file == file).unwrap_or_else(|| {
            self.entries.push(Entry { file, ..Entry::default() });
            self.entries.len() - 1
        });
        &mut self.entries[position]
    }
}
