//! How a request reaches the engine: the lock, the socket, the server in the daemon, and the client.

pub mod client;
pub mod lock;
pub mod server;
pub mod socket;
pub mod wire;
