//! Forgetting. A `ForgetPlan` turns a subject into tombstones, and `Tombstones` holds those against events.
//!
//! A tombstone's `digests` are tokens of several forms, which `token` lists. They have hashes and no words. The first
//! release passes on the forms that it does not know, whereas it would strip a new field.

mod digest;
mod mark;
mod phrase;
pub mod plan;
mod term_set;
pub mod token;
pub mod tombstones;
