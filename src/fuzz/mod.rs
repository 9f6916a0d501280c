//! What the fuzz tests share: the rounds, the mutator, and a small workspace to ask questions of.
//!
//! Each fuzzer is a unit test beside its parser. `BRAINBOX_FUZZ_ROUNDS` and `BRAINBOX_FUZZ_SEED` choose the rounds,
//! which are numbered from the seed. A round depends on its number alone, so a failure can be played again by itself.

mod mutator;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use mutator::Mutator;
pub use world::{ask, events, export, files, index, scope};

const ROUNDS: u64 = 100;

/// Calls `check` with a mutator, `inputs` times in each round. Cheap parsers take more, so that all take about as long.
pub fn run(inputs: usize, mut check: impl FnMut(&mut Mutator)) {
    let setting = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a whole number"));
    let first = setting("BRAINBOX_FUZZ_SEED").unwrap_or(0);
    for round in first..first + setting("BRAINBOX_FUZZ_ROUNDS").unwrap_or(ROUNDS) {
        let mut mutator = Mutator::new(round);
        if catch_unwind(AssertUnwindSafe(|| (0..inputs).for_each(|_| check(&mut mutator)))).is_err() {
            let input = mutator.last.escape_ascii().to_string();
            panic!("BRAINBOX_FUZZ_SEED={round} BRAINBOX_FUZZ_ROUNDS=1 fails, on {input:.3000}");
        }
    }
}

/// Counts the inputs that get past a parser's first checks. A fuzzer whose inputs are all turned away tests nothing.
#[derive(Default)]
pub struct Reach {
    tried: usize,
    passed: usize,
}

impl Reach {
    pub fn note<T>(&mut self, parsed: Option<T>) -> Option<T> {
        self.tried += 1;
        self.passed += usize::from(parsed.is_some());
        parsed
    }

    #[track_caller]
    pub fn check(self) {
        assert!(self.tried < 100 || self.passed * 20 >= self.tried, "only {} of {} passed", self.passed, self.tried);
    }
}
