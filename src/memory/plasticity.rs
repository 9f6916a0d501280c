//! Weights that grow with use and fade with days of activity.

use serde::{Deserialize, Serialize};

use super::rates::{DAILY_RETENTION, DAY, MYELIN_GAIN, MYELIN_SLOWING};

/// Days since 1970.
pub type Day = i32;

pub fn day_of(millis: i64) -> Day {
    millis.div_euclid(DAY) as Day
}

/// The days on which anything happened. Only these age a memory, so a holiday forgets nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Calendar(Vec<Day>);

impl Calendar {
    pub fn mark(&mut self, day: Day) {
        if let Err(position) = self.0.binary_search(&day) {
            self.0.insert(position, day);
        }
    }

    /// Active days after `day`.
    pub fn age(&self, day: Day) -> usize {
        self.0.len() - self.0.partition_point(|&active| active <= day)
    }
}

/// The strength of a neuron or a synapse. Decay is computed on read, so nothing has to run while the daemon is idle.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    /// As it was on `day`.
    weight: f32,
    day: Day,
    pub myelin: f32,
}

impl Trace {
    pub fn weight(&self, calendar: &Calendar) -> f32 {
        self.weight * self.retention(calendar.age(self.day))
    }

    /// Adds `amount`, up to `cap`. An event from the past adds what would be left of it.
    pub fn add(&mut self, amount: f32, cap: f32, day: Day, calendar: &Calendar) {
        let latest = self.day.max(day);
        let aged = |weight: f32, since: Day| weight * self.retention(calendar.age(since) - calendar.age(latest));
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

    pub fn myelinate(&mut self) {
        self.myelin += MYELIN_GAIN * (1.0 - self.myelin);
    }

    fn retention(&self, days: usize) -> f32 {
        if days == 0 { 1.0 } else { DAILY_RETENTION.powf(days as f32 / (1.0 + MYELIN_SLOWING * self.myelin)) }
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
        let calendar = Calendar((0..=69).map(|day| day * 10).collect());
        assert!((taught_on_day_zero(0, &calendar).weight(&calendar) - 0.5).abs() < 0.01);
        assert!(taught_on_day_zero(30, &calendar).weight(&calendar) > 0.8);
    }

    #[test]
    fn the_order_in_which_days_arrive_does_not_matter() {
        let calendar = Calendar((0..=50).collect());
        let weight = |days: [Day; 2]| {
            let mut trace = Trace::default();
            days.iter().for_each(|&day| trace.add(1.0, 9.0, day, &calendar));
            trace.weight(&calendar)
        };
        assert!((weight([3, 40]) - weight([40, 3])).abs() < 1e-5);
    }
}
