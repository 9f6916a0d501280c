//! Whether a process may change a repository's state.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The daemon, which holds the lock: it watches, learns and writes.
    Owner,
    /// A client that could reach no daemon: it reads what is there and changes nothing.
    ReadOnly,
}

impl Access {
    pub fn may_write(self) -> bool {
        self == Self::Owner
    }
}
