//! Pure functions over text, shared by the index, the memory and the clients.

mod printable;

pub use printable::printable;
