//! Answers as text or JSON, within a budget of tokens. The command line, MCP and the hooks all print these.

mod budget;
pub mod code;
mod commits;
mod json;
mod lines;
pub mod palette;
mod paths;
pub mod uses;

pub use budget::{BYTES_PER_TOKEN, fit, tokens};
pub use commits::commits;
pub use json::json;
pub use lines::{absent, listed_spans, more, plain, plain_spans, preview, summary};
pub use paths::path;
