//! Replays labelled cases against the past of a repository, to measure the ranking and to fit it.
//!
//! Everything happens in this process and in memory, from git's objects: no checkout, no daemon, no state.

mod calibration;
mod cases;
mod examples;
mod fit;
mod measure;
mod replay;
mod tally;
mod validate;

pub use cases::{Case, from_history};
pub use examples::{Examples, collect};
pub use fit::Settings;
pub use measure::measure;
pub use replay::{Mechanism, Replay};
pub use tally::{Figures, Row};
pub use validate::{Target, cross_validate, fit_all};
