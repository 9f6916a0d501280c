//! Passes the editor's well-formed messages on, and has the others refused.
//!
//! `tower-lsp-server` stops reading for good at the first message that it cannot parse. It also refuses URIs that
//! editors do send, such as one with the brackets of `[id].tsx`.

use std::io;

use anyhow::anyhow;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::watch;
use tower_lsp_server::jsonrpc::{Request, Response};

use super::uri;
use crate::frontend::json_rpc::{self, Refusal};
use crate::protocol::MAX_MESSAGE_BYTES;
use crate::protocol::message::Encoding;

/// The method of a request that stands in for one that could not be read.
pub const REFUSAL: &str = "brainbox/refusal";
const PIPE_BYTES: usize = 64 * 1024;
/// A longer line of the header is read as several.
const MAX_HEADER_BYTES: u64 = 64 << 10;
/// In one message. A repair may make a URI three times as long.
const MAX_URI_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Ending {
    /// By `shutdown`, or by the end of the input.
    Orderly,
    ExitWithoutShutdown,
}

/// The messages of `input` that the server can parse, which end when `input` does, and how they have ended.
pub fn well_formed(
    input: impl AsyncRead + Send + Unpin + 'static,
) -> (impl AsyncRead + Unpin, watch::Receiver<Ending>) {
    let (mut sender, receiver) = tokio::io::duplex(PIPE_BYTES);
    let (set_ending, ending) = watch::channel(Ending::Orderly);
    tokio::spawn(async move {
        let (mut input, mut has_shut_down) = (BufReader::new(input), false);
        while let Some(body) = read_body(&mut input).await? {
            let Some(message) = repaired(body).map_or_else(|refusal| refusal.map(stand_in), Some) else { continue };
            has_shut_down |= message["method"] == "shutdown";
            if message["method"] == "exit" && !has_shut_down {
                set_ending.send_replace(Ending::ExitWithoutShutdown);
            }
            let body = message.to_string();
            drop(message);
            sender.write_all(format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes()).await?;
            sender.write_all(body.as_bytes()).await?;
        }
        io::Result::Ok(())
    });
    (receiver, ending)
}

/// Skips whatever comes before the next length header, so that the stream recovers from a wrong length. A body
/// is cut just past the limit.
async fn read_body(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if line.trim().is_empty()
            && let Some(length) = length
        {
            let mut body = Vec::new();
            let mut rest = input.take(length);
            (&mut rest).take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut body).await?;
            tokio::io::copy_buf(&mut rest, &mut tokio::io::sink()).await?;
            return Ok(Some(body));
        }
    }
}

fn repaired(body: Vec<u8>) -> Result<Value, Option<Refusal>> {
    // Editors pass on the bytes of a file that is not UTF-8.
    let mut message = json_rpc::read(&body, Encoding::Utf8).map_err(|error| json_rpc::refusal(&body, &error))?;
    drop(body);
    // The check would copy them.
    let params = message.get_mut("params").map(Value::take);
    if !message.is_object() || Request::deserialize(&message).is_err() && Response::deserialize(&message).is_err() {
        return Err(json_rpc::refusal(message.to_string().as_bytes(), &anyhow!("it is not JSON-RPC")));
    }
    if let Some(mut params) = params {
        let mut room = MAX_URI_BYTES;
        repair_uris(&mut params, &mut room);
        message["params"] = params;
    }
    Ok(message)
}

/// The library alone writes to stdout, so a refusal goes through it as a request.
fn stand_in(refusal: Refusal) -> Value {
    json!({"jsonrpc": "2.0", "id": refusal.id, "method": REFUSAL, "params": refusal})
}

/// `room` is how many bytes of URIs may still be repaired.
fn repair_uris(value: &mut Value, room: &mut usize) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| repair_uris(item, room)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field {
                    Value::String(text) if (name == "uri" || name.ends_with("Uri")) && text.len() <= *room => {
                        *room -= text.len();
                        *text = uri::repaired(text);
                    }
                    _ => repair_uris(field, room),
                }
            }
        }
        _ => {}
    }
}
