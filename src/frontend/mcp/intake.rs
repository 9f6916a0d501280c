//! Reads the agent's messages from stdin, within the limits. It takes batches apart, and answers what it cannot read.

use anyhow::{Context, Result, anyhow, ensure};
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{self, Receiver};

use super::output::{self, Output};
use crate::base::json_lines::JsonLines;
use crate::base::worker::Handle;
use crate::frontend::json_rpc::{self, Refusal};
use crate::protocol::MAX_MESSAGE_BYTES;
use crate::protocol::message::Encoding;

const MAX_BATCH: usize = 1000;

/// The messages end when stdin does.
pub fn start(output: Handle<Output>) -> Result<Receiver<ClientJsonRpcMessage>> {
    let (sender, receiver) = mpsc::channel(1);
    let pass_on = move || {
        let mut lines = JsonLines::new(std::io::stdin(), MAX_MESSAGE_BYTES);
        while let Some(line) = lines.next_line().ok()? {
            for message in messages_of(line.bytes, &output) {
                match &message {
                    // It answers nothing, and before the handshake the library would stop at it.
                    JsonRpcMessage::Error(error) if error.id.is_none() => continue,
                    JsonRpcMessage::Notification(notice) => note_cancellation(&notice.notification, &output),
                    _ => {}
                }
                sender.blocking_send(message).ok()?;
            }
        }
        Some(())
    };
    std::thread::Builder::new().name("intake".into()).spawn(pass_on).context("cannot read stdin")?;
    Ok(receiver)
}

fn messages_of(line: Vec<u8>, output: &Handle<Output>) -> Vec<ClientJsonRpcMessage> {
    let parsed = parse(&line).map_err(|error| json_rpc::refusal(&line, &error));
    drop(line);
    let messages = parsed.and_then(|json| match json {
        Value::Array(members) => Ok(batch_of(members, output)),
        single => Ok(vec![message_of(single)?]),
    });
    messages.unwrap_or_else(|refusal| {
        if let Some(refusal) = refusal {
            output::refuse(output, refusal);
        }
        Vec::new()
    })
}

fn parse(line: &[u8]) -> Result<Value> {
    ensure!(line.len() <= MAX_MESSAGE_BYTES, "it is longer than {} MiB", MAX_MESSAGE_BYTES >> 20);
    let json = json_rpc::read(line, Encoding::Detected)?;
    let members = json.as_array().map_or(1, Vec::len);
    ensure!((1..=MAX_BATCH).contains(&members), "a batch has from 1 to {MAX_BATCH} messages");
    Ok(json)
}

fn batch_of(members: Vec<Value>, output: &Handle<Output>) -> Vec<ClientJsonRpcMessage> {
    let (mut messages, mut refusals) = (Vec::new(), Vec::new());
    for member in members {
        match message_of(member) {
            Ok(message) => messages.push(message),
            Err(refusal) => refusals.extend(refusal),
        }
    }
    let id_of = |message: &ClientJsonRpcMessage| match message {
        JsonRpcMessage::Request(request) => Some(request.id.clone()),
        _ => None,
    };
    let awaited = messages.iter().filter_map(id_of).collect();
    output.send(move |output| output.open_batch(awaited, &refusals));
    messages
}

fn message_of(mut json: Value) -> Result<ClientJsonRpcMessage, Option<Refusal>> {
    if let Some(arguments) = json.pointer_mut("/params/arguments") {
        mend(arguments);
    }
    let message = ClientJsonRpcMessage::deserialize(&json);
    message.map_err(|_| json_rpc::refusal(json.to_string().as_bytes(), &anyhow!("it is not JSON-RPC")))
}

/// Some clients pass on a model's arguments as it wrote them: as null for none, or as the text of an object.
fn mend(arguments: &mut Value) {
    let text = match &*arguments {
        Value::Null => "{}",
        Value::String(text) if text.trim().is_empty() => "{}",
        Value::String(text) => text,
        _ => return,
    };
    if let Ok(object @ Value::Object(_)) = json_rpc::read(text.as_bytes(), Encoding::Utf8) {
        *arguments = object;
    }
}

fn note_cancellation(notification: &ClientNotification, output: &Handle<Output>) {
    if let ClientNotification::CancelledNotification(cancelled) = notification
        && let Some(id) = cancelled.params.request_id.clone()
    {
        output.send(move |output| output.cancel(&id));
    }
}
