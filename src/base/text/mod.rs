//! Pure functions over text, shared by the index, the memory and the clients.

mod counted;
mod decode;
mod filler;
mod fold;
mod line_table;
mod printable;
pub mod secrets;
pub mod subject;
mod term_hash;
mod words;

pub use counted::{counted, size};
pub use decode::decode;
pub use filler::{is_conversational, is_filler, is_small_talk};
pub use fold::{FoldedText, are_alike, fold};
pub use line_table::LineTable;
pub use printable::{printable, printable_json, printable_lines, without_escape_codes};
pub use term_hash::{TermHash, term_hash};
pub use words::{han_characters, is_rare_number, is_unspaced, parts, spellings, stem, terms, words, words_and_numbers};
