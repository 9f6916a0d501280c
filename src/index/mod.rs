//! What the files say.

pub mod gram_query;
pub mod grams;
