//! Fits the models' weights to labelled examples, and scores them on repositories that were left out.

pub mod calibration;
pub mod examples;
pub mod fit;
pub mod tally;
pub mod validate;
