//! One client's visit: the handshake, then one request, answered on a worker thread.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use super::Daemon;
use crate::base::platform::channel::{self, Visitor};
use crate::ipc::wire::{self, Envelope, Greeting, Header, Hello, Purpose, Response};

/// How long a client may take over sending one message.
const SEND_LIMIT: Duration = Duration::from_secs(30);

pub async fn serve(daemon: Arc<Daemon>, stream: Visitor) {
    if let Err(error) = visit(daemon, BufReader::new(stream)).await {
        log::warn!("dropped a client: {error:#}");
    }
}

async fn visit(daemon: Arc<Daemon>, mut stream: BufReader<Visitor>) -> Result<()> {
    ensure!(channel::may_visit(stream.get_ref())?, "it belongs to another user");
    let greeting = greet(&daemon, receive(&mut stream, wire::HANDSHAKE_LIMIT).await?);
    // A hook may have given up and gone already. What it reported still counts.
    let _ = stream.write_all(&wire::encode(&greeting, wire::HANDSHAKE_LIMIT)?).await;
    if greeting != Greeting::Welcome {
        return Ok(());
    }

    let call = receive(&mut stream, wire::CALL_LIMIT).await;
    // The worker writes for itself, which saves waking this thread again, and makes it wait for a slow reader.
    let writer = channel::into_writer(stream.into_inner())?;
    Ok(tokio::task::spawn_blocking(move || answer(&daemon, call, writer)).await?)
}

fn greet(daemon: &Daemon, hello: Hello) -> Greeting {
    daemon.leave_if_displaced();
    match hello.purpose {
        Purpose::Stop => daemon.leave("it was asked to"),
        Purpose::Call if hello.version > daemon.version => daemon.leave("a newer brainbox takes over"),
        Purpose::Call | Purpose::Look => {}
    }
    if daemon.is_leaving() {
        Greeting::Leaving
    } else if hello.version.protocol == daemon.version.protocol {
        Greeting::Welcome
    } else {
        Greeting::Mismatch(daemon.version)
    }
}

/// Runs on a worker. A failure or a panic costs this request alone, and the client hears of it.
fn answer(daemon: &Daemon, call: Result<Envelope>, mut writer: impl Write) {
    let mut send = |response: Response| {
        writer.write_all(&wire::encode(&response, wire::RESPONSE_LIMIT)?).map_err(|_| anyhow!("the client has gone"))
    };
    let handle = |call: Envelope| daemon.engine.handle(&call.root(), call.request, &mut |reply| send(Ok(reply)));
    let last = catch_unwind(AssertUnwindSafe(|| call.and_then(handle)))
        .unwrap_or_else(|_| Err(anyhow!("the daemon met a bug; `brainbox status` says where its log is")));
    if let Err(error) = last.and_then(|reply| send(Ok(reply))) {
        let _ = send(Err(format!("{error:#}")));
    }
}

async fn receive<T: DeserializeOwned>(stream: &mut BufReader<Visitor>, limit: usize) -> Result<T> {
    let read = async {
        let mut header = Header::default();
        stream.read_exact(&mut header).await?;
        let mut body = vec![0; wire::body_length(header, limit)?];
        stream.read_exact(&mut body).await?;
        wire::decode(&body)
    };
    timeout(SEND_LIMIT, read).await.context("the client fell silent")?
}
