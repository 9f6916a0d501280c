//! "Where is it used?": every line that holds a name as a whole word, under the definition around it.
//!
//! It goes by name alone. It knows no types or scopes, so namesakes, comments and strings count too.

mod callers;
mod excerpt;
mod file_search;
mod mentions;
mod question;
mod search;
mod symbol;

pub use callers::callers;
pub use question::asked_about;
pub use search::{uses, uses_among};
