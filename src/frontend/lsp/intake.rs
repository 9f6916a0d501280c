//! Passes the editor's well-formed messages on, and drops the others.
//!
//! `tower-lsp-server` stops reading for good at the first message that it cannot parse. It also refuses URIs that
//! editors do send, such as one with the brackets of `[id].tsx`.

use std::io;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tower_lsp_server::jsonrpc::{Request, Response};

use super::uri;
use crate::base::json_lines;
use crate::frontend::json_rpc;
use crate::protocol::MAX_MESSAGE_BYTES;

const PIPE_BYTES: usize = 64 * 1024;
/// A longer line of the header is read as several.
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// The messages of `input` that the server can parse. It ends when `input` does.
pub fn well_formed(input: impl AsyncRead + Send + Unpin + 'static) -> impl AsyncRead + Unpin {
    let (mut sender, receiver) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(async move {
        let mut input = BufReader::new(input);
        while let Some(body) = read_body(&mut input).await? {
            if let Some(message) = repaired(&body).map_or_else(|error| json_rpc::refusal(&body, &error), Some) {
                let body = message.to_string();
                sender.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
            }
        }
        io::Result::Ok(())
    });
    receiver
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

fn repaired(body: &[u8]) -> Result<Value> {
    ensure!(body.len() <= MAX_MESSAGE_BYTES, "it is larger than {} MiB", MAX_MESSAGE_BYTES >> 20);
    // Editors pass on the bytes of a file that is not UTF-8.
    let mut message: Value = json_lines::from_str(&String::from_utf8_lossy(body)).context("it is not JSON")?;
    ensure!(Request::deserialize(&message).is_ok() || Response::deserialize(&message).is_ok(), "it is not JSON-RPC");
    repair_uris(&mut message);
    Ok(message)
}

fn repair_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(repair_uris),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field {
                    Value::String(text) if name == "uri" || name.ends_with("Uri") => *text = uri::repaired(text),
                    _ => repair_uris(field),
                }
            }
        }
        _ => {}
    }
}
