//! How a request reaches the engine: the lock, the wire, the server in the daemon, and the client.

pub mod client;
pub mod lock;
pub mod server;
pub mod wire;
