//! Passes the agent's messages on, within the limits and with broken characters mended.

use anyhow::{Context, Result};
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::runtime::Handle;

use crate::base::json_lines::JsonLines;
use crate::frontend::json_rpc;
use crate::protocol::MAX_MESSAGE_BYTES;

const PIPE_BYTES: usize = 64 << 10;

/// The messages of stdin that the server can parse. It ends when stdin does.
pub fn well_formed(runtime: Handle) -> Result<impl AsyncRead + Send + Unpin> {
    let (mut sender, receiver) = tokio::io::duplex(PIPE_BYTES);
    let pass_on = move || {
        let mut lines = JsonLines::new(std::io::stdin(), MAX_MESSAGE_BYTES);
        while let Some(line) = lines.next_line()? {
            if let Some(message) = line.parse().map_or_else(|error| json_rpc::refusal(&line.bytes, &error), Some) {
                runtime.block_on(sender.write_all(format!("{message}\n").as_bytes()))?;
            }
        }
        std::io::Result::Ok(())
    };
    std::thread::Builder::new().name("intake".into()).spawn(pass_on).context("cannot read stdin")?;
    Ok(receiver)
}
