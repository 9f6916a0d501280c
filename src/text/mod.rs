//! Pure functions over text, shared by the index, the memory and the clients.

mod decode;
mod printable;
pub mod secrets;

pub use decode::decode;
pub use printable::printable;
