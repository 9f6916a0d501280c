//! Replays labelled cases, or a log's prompts, against the past of a repository, to measure the ranking and to fit it.
//!
//! Everything happens in this process and in memory, from git's objects: no checkout, no daemon, no state.

mod cases;
mod collect;
mod made_up;
mod measure;
pub mod recorded;
mod replay;

pub use crate::rank::fitting::examples::Examples;
pub use crate::rank::fitting::fit::Settings;
pub use crate::rank::fitting::tally::{Figures, Row};
pub use crate::rank::fitting::validate::{cross_validate, fit_all};
pub use cases::{Case, from_history};
pub use collect::Collection;
pub use measure::measure;
pub use replay::{Mechanism, Replay};
