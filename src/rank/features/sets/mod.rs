//! Each model's features, by name. The weights' files use these names.

mod claim;
mod find;
mod hint;
mod next;
mod place;
mod usage;

pub use claim::Claim;
pub use find::Find;
pub use hint::Hinting;
pub use next::Next;
pub use place::Place;
pub use usage::Usage;
