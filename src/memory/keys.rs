//! The numbers by which neurons refer to one another.

use serde::{Deserialize, Serialize};

/// A file neuron's number, which stays the same through renames and is never given to another. A synapse may outlive
/// the neuron that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileKey(pub(super) u32);

/// Never given to another context.
pub type ContextId = u32;
