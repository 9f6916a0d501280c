//! One connection to a daemon, on which no wait is endless.
//!
//! Failures leave here as messages, never as `io::Error`s: the command line takes a broken pipe for a reader that has
//! seen enough.

use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

use crate::base::platform::channel::Stream;
use crate::base::platform::process;
use crate::ipc::lock;
use crate::ipc::wire::{self, Greeting, Header, Hello, Purpose, Response, Version};

/// After a silence this long, the daemon is sent a signal to continue, in case it was stopped.
const NUDGE_AFTER: Duration = Duration::from_millis(500);
/// The event loop greets without waiting for the engine, so a daemon that takes this long is beyond help.
const GREETING_LIMIT: Duration = Duration::from_secs(10);
/// The longest silence in the middle of a request.
const RESPONSE_LIMIT: Duration = Duration::from_secs(300);
/// A call up to this size fits any socket's buffer, so it can go with the hello without waiting for the daemon.
const PIPELINE_LIMIT: usize = 4096;

/// The moment at which a hurried client gives up, if there is one.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(wait: Option<Duration>) -> Self {
        Self(wait.map(|wait| Instant::now() + wait))
    }

    /// As much of `wait` as there is time for. Fails when there is none.
    pub fn allow(self, wait: Duration) -> Result<Duration> {
        let left = self.0.map_or(wait, |end| end.saturating_duration_since(Instant::now()));
        // A socket takes a timeout that rounds to zero for no timeout at all.
        ensure!(left >= Duration::from_micros(10), "the daemon did not answer in time");
        Ok(left.min(wait))
    }
}

pub struct Connection {
    stream: BufReader<Stream>,
    deadline: Deadline,
    pub pid: Option<u32>,
}

/// Why no message came, short of an error.
enum Silence {
    Closed,
    Frozen,
}

impl Connection {
    /// Connects to the daemon that the state names. None means that nothing listens there.
    pub fn open(state_dir: &Path, deadline: Deadline) -> Result<Option<Self>> {
        let Some(address) = lock::published_address(state_dir) else { return Ok(None) };
        match Stream::connect(&address, deadline.allow(GREETING_LIMIT)?) {
            Ok(Some(stream)) => Ok(Some(Self { pid: stream.daemon_pid(), stream: BufReader::new(stream), deadline })),
            Ok(None) => Ok(None),
            Err(error) => bail!("cannot connect to the daemon: {error}"),
        }
    }

    /// Shakes hands and sends `call`, a whole frame. False means that the daemon is going and has not acted on it.
    pub fn begin(&mut self, purpose: Purpose, call: &[u8]) -> Result<bool> {
        let version = Version::current();
        let (early, late) = call.split_at(if call.len() <= PIPELINE_LIMIT { call.len() } else { 0 });
        self.send(&[&wire::encode(&Hello { version, purpose }, wire::HANDSHAKE_LIMIT)?, early].concat())?;
        match self.receive(wire::HANDSHAKE_LIMIT, GREETING_LIMIT)? {
            Ok(Greeting::Welcome) => self.send(late).map(|()| true),
            Ok(Greeting::Leaving) | Err(Silence::Closed) => Ok(false),
            Ok(Greeting::Mismatch(theirs)) => {
                let [major, minor, patch] = theirs.release;
                let advice = if theirs > version { "restart or update this program" } else { "run `brainbox stop`" };
                bail!("the daemon is brainbox {major}.{minor}.{patch}, which speaks another protocol: {advice}")
            }
            Err(Silence::Frozen) => {
                self.kill_daemon();
                Ok(false)
            }
        }
    }

    /// The next response. None means that the daemon went away.
    pub fn response(&mut self) -> Result<Option<Response>> {
        match self.receive(wire::RESPONSE_LIMIT, RESPONSE_LIMIT)? {
            Ok(response) => Ok(Some(response)),
            Err(Silence::Closed) => Ok(None),
            Err(Silence::Frozen) => bail!("the daemon does not answer; `brainbox stop` ends it"),
        }
    }

    pub fn kill_daemon(&self) {
        self.pid.into_iter().for_each(process::kill);
    }

    /// A daemon that has hung up is no error here: the next read finds out, after any last words.
    fn send(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            self.stream.get_mut().set_write_patience(self.deadline.allow(GREETING_LIMIT)?);
            match self.stream.get_mut().write(bytes) {
                Ok(sent) => bytes = &bytes[sent..],
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => bail!("the daemon does not take the request"),
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&mut self, limit: usize, patience: Duration) -> Result<Result<T, Silence>> {
        let mut header = Header::default();
        if let Some(silence) = self.fill(&mut header, patience)? {
            return Ok(Err(silence));
        }
        let mut body = vec![0; wire::body_length(header, limit)?];
        match self.fill(&mut body, patience)? {
            Some(silence) => Ok(Err(silence)),
            None => wire::decode(&body).map(Ok),
        }
    }

    fn fill(&mut self, mut buffer: &mut [u8], patience: Duration) -> Result<Option<Silence>> {
        // Counted in waits and not by the clock, so that a client which was itself suspended blames nobody.
        let mut waited = Duration::ZERO;
        while !buffer.is_empty() {
            if self.stream.buffer().is_empty() {
                self.stream.get_mut().set_read_patience(self.deadline.allow(NUDGE_AFTER)?);
            }
            match self.stream.read(buffer) {
                Ok(0) => return Ok(Some(Silence::Closed)),
                Ok(read) => buffer = &mut buffer[read..],
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::ConnectionReset => return Ok(Some(Silence::Closed)),
                    ErrorKind::WouldBlock if waited >= patience => return Ok(Some(Silence::Frozen)),
                    ErrorKind::WouldBlock => {
                        waited += NUDGE_AFTER;
                        self.pid.into_iter().for_each(process::resume);
                    }
                    _ => return Err(anyhow!("cannot hear the daemon: {error}")),
                },
            }
        }
        Ok(None)
    }
}
