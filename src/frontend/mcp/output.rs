//! Writes the server's messages to stdout, a line each. The replies to a batch are held until they can go as one.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;

use rmcp::model::{JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde_json::json;

use crate::base::worker::{Handle, State};
use crate::frontend::json_rpc::Refusal;

/// A client that has stopped reading must not keep the server from ending.
const LAST_WORDS_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Output {
    batches: Vec<Batch>,
}

struct Batch {
    awaited: HashSet<RequestId>,
    replies: Vec<String>,
}

impl State for Output {}

impl Output {
    pub fn pass_on(&mut self, message: &ServerJsonRpcMessage) {
        let json = serde_json::to_string(message).expect("a message has only strings for keys");
        let id = match message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        match id.and_then(|id| self.stop_awaiting(id)) {
            Some(batch) => batch.replies.push(json),
            None => write_line(json),
        }
        self.write_whole_batches();
    }

    /// Comes before the batch's requests are passed on. `refusals` are for those that could not be read.
    pub fn open_batch(&mut self, awaited: HashSet<RequestId>, refusals: &[Refusal]) {
        self.batches.push(Batch { awaited, replies: refusals.iter().map(error_reply).collect() });
        self.write_whole_batches();
    }

    /// A cancelled request gets no reply, so its batch must not wait for one.
    pub fn cancel(&mut self, id: &RequestId) {
        self.stop_awaiting(id);
        self.write_whole_batches();
    }

    fn stop_awaiting(&mut self, id: &RequestId) -> Option<&mut Batch> {
        let batch = self.batches.iter_mut().find(|batch| batch.awaited.contains(id))?;
        batch.awaited.remove(id);
        Some(batch)
    }

    fn write_whole_batches(&mut self) {
        for Batch { replies, .. } in self.batches.extract_if(.., |batch| batch.awaited.is_empty()) {
            if !replies.is_empty() {
                write_line(format!("[{}]", replies.join(",")));
            }
        }
    }
}

pub fn refuse(output: &Handle<Output>, refusal: Refusal) {
    output.send(move |_| write_line(error_reply(&refusal)));
}

/// Waits until all that was sent is written.
pub fn finish(output: &Handle<Output>) {
    let (done, wait) = mpsc::channel::<()>();
    output.send(|_| drop(done));
    let _ = wait.recv_timeout(LAST_WORDS_LIMIT);
}

fn error_reply(Refusal { id, code, reason }: &Refusal) -> String {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": reason}}).to_string()
}

/// A failure means that the client has gone, and then stdin ends too.
fn write_line(json: String) {
    let _ = io::stdout().write_all((json + "\n").as_bytes());
}
