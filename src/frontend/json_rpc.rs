//! What MCP and LSP do alike with a message that cannot be read. Their libraries would leave its sender waiting.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

/// The method of a request that stands in for one that could not be read. Its `reason` is the error to answer with.
pub const REFUSAL: &str = "brainbox/refusal";

/// The parser passes over the other fields, however deep they are.
#[derive(Deserialize)]
struct Envelope {
    id: Value,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

/// Says why a message is dropped, and gives the stand-in if it was a request whose id can be seen.
pub fn refusal(message: &[u8], error: &anyhow::Error) -> Option<Value> {
    let reason = format!("ignored a message: {error:#}");
    eprintln!("brainbox: {reason}");
    let before_params = || {
        let head = &message[..memchr::memmem::find(message, b"\"params\"")?];
        serde_json::from_slice(&[head, b"\"params\": 0}"].concat()).ok()
    };
    let Envelope { id, .. } = serde_json::from_slice(message).ok().or_else(before_params)?;
    (id.is_i64() || id.is_string())
        .then(|| json!({"jsonrpc": "2.0", "id": id, "method": REFUSAL, "params": {"reason": reason}}))
}
