//! An automaton that accepts the names that someone may have meant by what they typed.
//!
//! It is a few bit masks: bit `i` says that the name so far can stand for the first `i` typed letters.

use std::ops::RangeInclusive;

/// Less would begin too many names, and more does not fit a mask.
const TYPED_BYTES: RangeInclusive<usize> = 3..=63;
/// The lengths from which one slip of the keys is allowed, and two.
const SLIPS_FROM_BYTES: [usize; 2] = [4, 9];

/// How a name differs from what was typed, apart from ASCII case and underscores. The nearest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Same,
    /// It goes on after what was typed.
    Longer,
    OneSlip,
    TwoSlips,
}

pub struct NearName {
    /// For each byte, bit `i` is set if it is the `i`th typed one, counting from 1.
    places: [u64; 256],
    /// The bit of the last typed byte.
    end: u64,
    max_slips: usize,
}

#[derive(Clone, Copy, Default)]
pub struct State {
    /// By the number of slips.
    reached: [u64; 3],
    /// What is reached if the next byte completes a swap.
    swapping: [u64; 3],
    has_prefix: bool,
}

impl NearName {
    pub fn new(typed: &str) -> Option<Self> {
        let bytes: Vec<u8> = typed.bytes().filter(|&byte| byte != b'_').collect();
        if !TYPED_BYTES.contains(&bytes.len()) {
            return None;
        }
        let mut places = [0; 256];
        for (place, byte) in (1..).zip(&bytes) {
            places[usize::from(byte.to_ascii_lowercase())] |= 1 << place;
            places[usize::from(byte.to_ascii_uppercase())] |= 1 << place;
        }
        let max_slips = SLIPS_FROM_BYTES.iter().filter(|&&least| bytes.len() >= least).count();
        Some(Self { places, end: 1 << bytes.len(), max_slips })
    }

    pub fn nearness(&self, state: &State) -> Option<Nearness> {
        match state.reached.iter().position(|reached| reached & self.end != 0) {
            Some(0) => Some(Nearness::Same),
            _ if state.has_prefix => Some(Nearness::Longer),
            Some(1) => Some(Nearness::OneSlip),
            Some(_) => Some(Nearness::TwoSlips),
            None => None,
        }
    }

    /// No slip is allowed before the first letter, which keeps a search within one branch of the names.
    pub fn start(&self) -> State {
        State { reached: [1, 0, 0], ..State::default() }
    }

    pub fn can_match(&self, state: &State) -> bool {
        state.has_prefix || state.reached.iter().chain(&state.swapping).any(|&mask| mask != 0)
    }

    pub fn accept(&self, state: &State, byte: u8) -> State {
        if byte == b'_' {
            return *state;
        }
        let places = self.places[usize::from(byte)];
        let typed = self.end | (self.end - 1);
        let mut next = State::default();
        next.reached[0] = (state.reached[0] << 1) & places;
        for slips in 1..=self.max_slips {
            let before = state.reached[slips - 1] & !1;
            let right = (state.reached[slips] << 1) & places;
            let swapped = state.swapping[slips] & (places << 1);
            let (missing, wrong, stray) = (before, before << 1, next.reached[slips - 1] << 1);
            next.reached[slips] = (right | swapped | missing | wrong | stray) & typed;
            next.swapping[slips] = (before << 2) & places;
        }
        next.has_prefix = state.has_prefix || next.reached[0] & self.end != 0;
        next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nearness(typed: &str, name: &str) -> Option<Nearness> {
        let automaton = NearName::new(typed)?;
        automaton.nearness(&name.bytes().fold(automaton.start(), |state, byte| automaton.accept(&state, byte)))
    }

    #[test]
    fn case_and_underscores_do_not_count() {
        assert_eq!(nearness("getUser", "_get_user"), Some(Nearness::Same));
        assert_eq!(nearness("get_us", "GetUserName"), Some(Nearness::Longer));
        assert_eq!(nearness(&"a".repeat(63), &"a".repeat(64)), Some(Nearness::Longer));
        assert_eq!((nearness("ge", "get"), nearness("user", "aser")), (None, None));
    }

    #[test]
    fn slips_are_the_edit_distance() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = || (0..rng.usize(3..11)).map(|_| rng.char('a'..='b')).collect::<String>();
        for _ in 0..5000 {
            let (typed, name) = (word(), word());
            let expected = match strsim::osa_distance(&typed, &name) {
                0 => Some(Nearness::Same),
                _ if name.starts_with(&typed) => Some(Nearness::Longer),
                1 => Some(Nearness::OneSlip),
                2 if typed.len() >= 8 => Some(Nearness::TwoSlips),
                _ => None,
            };
            assert_eq!(nearness(&format!("x{typed}"), &format!("x{name}")), expected, "{typed} {name}");
        }
    }
}
