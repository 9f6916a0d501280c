//! The fitted models, whose weights are built into the binary.

mod scorer;
mod shipped;

pub use scorer::{Calibration, Model, Unit, sigmoid, softmax};
pub use shipped::{Models, Target};
