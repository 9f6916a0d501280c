//! Weights that grow with use and fade with days of activity.

use serde::{Deserialize, Serialize};

use super::event::Verdict;
use super::rates::{DAY, ERROR_HALF_LIFE, MAX_VERDICTS, MYELIN_GAIN, MYELIN_SLOWING, Rates, VERDICT_HALF_LIFE};

/// Days since 1970.
pub type Day = i32;

pub fn day_of(millis: i64) -> Day {
    millis.div_euclid(DAY) as Day
}

/// The days on which anything happened. Only these age a memory, so a holiday forgets nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calendar {
    days: Vec<Day>,
    half_life: f32,
    /// Only in a replay that measures what myelination is worth.
    #[serde(skip)]
    pub ignores_myelin: bool,
}

impl Default for Calendar {
    fn default() -> Self {
        Self::new(Rates::default().half_life_days)
    }
}

impl Calendar {
    pub fn new(half_life: f32) -> Self {
        Self { days: Vec::new(), half_life, ignores_myelin: false }
    }

    pub fn set_half_life(&mut self, days: f32) {
        self.half_life = days;
    }

    pub fn len(&self) -> usize {
        self.days.len()
    }

    pub fn mark(&mut self, day: Day) {
        if let Err(position) = self.days.binary_search(&day) {
            self.days.insert(position, day);
        }
    }

    /// Active days after `day`.
    pub fn age(&self, day: Day) -> usize {
        self.days.len() - self.days.partition_point(|&active| active <= day)
    }
}

/// The strength of a neuron or a synapse. Decay is computed on read, so nothing has to run while the daemon is idle.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    /// As it was on `day`.
    weight: f32,
    day: Day,
    pub myelin: f32,
    /// Good verdicts less bad ones, within `MAX_VERDICTS`.
    verdicts: i8,
    is_lasting: bool,
}

/// At most `MAX` traces. A new one takes the place of the weakest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traces<K, const MAX: usize>(Vec<(K, Trace)>);

impl Trace {
    /// One with the longer half-life of what is learned from an error.
    pub fn lasting() -> Self {
        Self { is_lasting: true, ..Self::default() }
    }

    /// When it was last added to.
    pub fn day(&self) -> Day {
        self.day
    }

    /// The weight as it was on that day.
    pub fn unfaded(&self) -> f32 {
        self.weight
    }

    pub fn weight(&self, calendar: &Calendar) -> f32 {
        self.weight * self.retention(calendar.age(self.day), calendar)
    }

    /// Adds `amount`, up to `cap`. An event from the past adds what would be left of it.
    pub fn add(&mut self, amount: f32, cap: f32, day: Day, calendar: &Calendar) {
        let latest = self.day.max(day);
        let aged =
            |weight: f32, since: Day| weight * self.retention(calendar.age(since) - calendar.age(latest), calendar);
        self.weight = (aged(self.weight, self.day) + aged(amount, day)).min(cap);
        self.day = latest;
    }

    /// Closes a share of the gap to 1.
    pub fn approach_one(&mut self, share: f32, day: Day, calendar: &Calendar) {
        self.add(0.0, 1.0, day, calendar);
        self.add(share * (1.0 - self.weight), 1.0, day, calendar);
    }

    pub fn scale(&mut self, factor: f32) {
        self.weight *= factor;
    }

    /// Undoes a `scale` of a synapse.
    pub fn restore(&mut self, factor: f32) {
        if factor > 0.0 {
            self.weight = (self.weight / factor).min(1.0);
        }
    }

    pub fn myelinate(&mut self) {
        self.myelin += MYELIN_GAIN * (1.0 - self.myelin);
    }

    /// Undoes the fading up to `day`.
    pub fn renew(&mut self, day: Day) {
        self.day = self.day.max(day);
    }

    /// Lengthens or shortens the half-life from `day` on.
    pub fn judge(&mut self, verdict: Verdict, day: Day, calendar: &Calendar) {
        self.add(0.0, f32::MAX, day, calendar);
        self.verdicts =
            (self.verdicts + if verdict == Verdict::Good { 1 } else { -1 }).clamp(-MAX_VERDICTS, MAX_VERDICTS);
    }

    /// Takes in another synapse's evidence, as one more lesson.
    pub fn pool(&mut self, other: &Self, calendar: &Calendar) {
        self.myelin = self.myelin.max(other.myelin);
        self.verdicts = (self.verdicts + other.verdicts).clamp(-MAX_VERDICTS, MAX_VERDICTS);
        self.approach_one(other.weight, other.day, calendar);
    }

    fn retention(&self, days: usize, calendar: &Calendar) -> f32 {
        let myelin = if calendar.ignores_myelin { 0.0 } else { self.myelin };
        let half_life = calendar.half_life
            * (1.0 + MYELIN_SLOWING * myelin)
            * (1.0 + VERDICT_HALF_LIFE * f32::from(self.verdicts))
            * if self.is_lasting { ERROR_HALF_LIFE } else { 1.0 };
        (-(days as f32) / half_life).exp2()
    }
}

impl<K, const MAX: usize> Default for Traces<K, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq + Clone, const MAX: usize> Traces<K, MAX> {
    pub fn entry(&mut self, key: &K, calendar: &Calendar) -> &mut Trace {
        let position = self.0.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
            if self.0.len() >= MAX {
                let weakest = self.weights(calendar).enumerate().min_by(|(_, a), (_, b)| a.1.total_cmp(&b.1));
                self.0.swap_remove(weakest.map_or(0, |(position, _)| position));
            }
            self.0.push((key.clone(), Trace::default()));
            self.0.len() - 1
        });
        &mut self.0[position].1
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, Trace)> {
        self.0.iter()
    }

    pub fn weights<'a>(&'a self, calendar: &'a Calendar) -> impl Iterator<Item = (&'a K, f32)> {
        self.0.iter().map(|(key, trace)| (key, trace.weight(calendar)))
    }

    pub fn remove(&mut self, key: &K) {
        self.0.retain(|(known, _)| known != key);
    }

    /// Keeps the strongest `count` of those that pass a test, strongest first.
    pub fn keep_strongest(&mut self, count: usize, test: impl Fn(&K) -> bool, calendar: &Calendar) {
        self.0.retain(|(key, _)| test(key));
        // The bits of floats that are not negative sort as the floats do.
        self.0.sort_by_cached_key(|(_, trace)| std::cmp::Reverse(trace.weight(calendar).to_bits()));
        self.0.truncate(count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taught_on_day_zero(episodes: usize, calendar: &Calendar) -> Trace {
        let mut trace = Trace::default();
        trace.add(1.0, 1.0, 0, calendar);
        (0..episodes).for_each(|_| trace.myelinate());
        trace
    }

    #[test]
    fn a_weight_halves_in_69_active_days_however_far_apart() {
        let calendar = Calendar { days: (0..=69).map(|day| day * 10).collect(), ..Calendar::default() };
        assert!((taught_on_day_zero(0, &calendar).weight(&calendar) - 0.5).abs() < 0.01);
        assert!(taught_on_day_zero(30, &calendar).weight(&calendar) > 0.8);
    }

    #[test]
    fn verdicts_scale_the_half_life_from_a_half_to_one_and_a_half_and_an_error_doubles_it() {
        let calendar = Calendar { days: (0..=69).collect(), ..Calendar::default() };
        let half_lives = |mut trace: Trace, verdicts: &[Verdict]| {
            trace.add(1.0, 1.0, 0, &calendar);
            verdicts.iter().for_each(|&verdict| trace.judge(verdict, 0, &calendar));
            (-100.0 / trace.weight(&calendar).log2()).round() / 100.0
        };
        assert_eq!(half_lives(Trace::default(), &[Verdict::Good]), 1.25);
        assert_eq!(half_lives(Trace::default(), &[Verdict::Good; 9]), 1.5);
        assert_eq!(half_lives(Trace::default(), &[Verdict::Bad; 9]), 0.5);
        assert_eq!(half_lives(Trace::lasting(), &[]), 2.0);
    }

    #[test]
    fn the_order_in_which_days_arrive_does_not_matter() {
        let calendar = Calendar { days: (0..=50).collect(), ..Calendar::default() };
        let weight = |days: [Day; 2]| {
            let mut trace = Trace::default();
            days.iter().for_each(|&day| trace.add(1.0, 9.0, day, &calendar));
            trace.weight(&calendar)
        };
        assert!((weight([3, 40]) - weight([40, 3])).abs() < 1e-5);
    }
}
