//! Asks a repository's daemon, starting or replacing it when that is needed. Blocking, and with no runtime.
//!
//! Each request has a connection of its own, so a client holds nothing that a restart could break. `requests` has
//! the methods that callers use, and this file gets them there.

mod connection;
mod process;
mod requests;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};

use super::lock::{self, Lock};
use super::wire::{self, Envelope, Purpose};
use crate::base::access::Access;
use crate::base::platform::process::has_exited;
use crate::engine::Engine;
use crate::protocol::{Answer, Reply, Request, Status};
use crate::workspace::location::Location;
use connection::{Connection, Deadline};
pub use requests::Replied;

/// How long one daemon may take to leave and the next to start.
const HANDOVER_LIMIT: Duration = Duration::from_secs(30);
/// How long a daemon that says it serves may be out of reach. It may be dying, or have yet to notice that its socket
/// was deleted, which takes it up to five seconds. A query that can be answered without it does not wait for that.
const OUT_OF_REACH_LIMIT: Duration = Duration::from_secs(10);
const OUT_OF_REACH_QUERY_LIMIT: Duration = Duration::from_millis(250);
/// How many daemons one request starts, or sees die, before it gives up.
const MAX_TRIES: usize = 3;
pub const WRONG_REPLY: &str = "the daemon sent a reply of the wrong kind";

/// Cheap to make and to clone, and usable from many threads at once.
#[derive(Clone, Debug)]
pub struct Client {
    location: Location,
    deadline: Option<Duration>,
}

/// A daemon that is running.
pub struct Running {
    pub pid: Option<u32>,
    pub status: Status,
}

impl Client {
    /// Connects to nothing yet.
    pub fn new(location: &Location) -> Self {
        Self { location: location.clone(), deadline: None }
    }

    /// Makes each request fail once it has taken `deadline`, whatever state the daemon is in. Such a client never does
    /// the work itself.
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// A client like this one, of another work tree.
    pub fn at(&self, location: &Location) -> Self {
        Self { location: location.clone(), ..self.clone() }
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The final reply to `request`.
    fn request(&self, request: Request) -> Result<Reply> {
        self.stream(request, |_| Ok(()))
    }

    /// The final reply to `request`. The interim replies before it go to `on_interim`.
    fn stream(&self, request: Request, mut on_interim: impl FnMut(Reply) -> Result<()>) -> Result<Reply> {
        let deadline = Deadline::after(self.deadline);
        // A query can be asked twice, and be answered from the files alone.
        let is_query = matches!(
            request,
            Request::Find(_)
                | Request::FindWithCallers(_)
                | Request::Bid(_)
                | Request::Next(_)
                | Request::Uses(_)
                | Request::GrepFiles(_)
        );
        let can_do_without = is_query && self.deadline.is_none();
        let patience = if can_do_without { OUT_OF_REACH_QUERY_LIMIT } else { OUT_OF_REACH_LIMIT };
        let call = Envelope::new(&self.location.root, request);
        let frame = wire::encode(&call, wire::CALL_LIMIT)?;
        for _ in 0..if is_query { MAX_TRIES } else { 1 } {
            let mut connection = match self.reach(&frame, deadline, patience) {
                Ok(connection) => connection,
                Err(why) if can_do_without => {
                    return self.answer_alone(call.request, &why, &mut on_interim);
                }
                Err(why) => return Err(why),
            };
            while let Some(response) = connection.response()? {
                match response.map_err(|message| anyhow!(message))? {
                    interim @ (Reply::Progress(_) | Reply::Text(_) | Reply::Nested(_)) => on_interim(interim)?,
                    last => return Ok(last),
                }
            }
        }
        bail!("the daemon ended before it had answered; see {}", self.log_path())
    }

    /// The daemon and what it is doing, if there is one. Starts none.
    pub fn running(&self) -> Result<Option<Running>> {
        let deadline = Deadline::after(self.deadline);
        let Some(mut connection) = Connection::open(&self.location.state_dir, deadline)? else { return Ok(None) };
        let frame = wire::encode(&Envelope::new(&self.location.root, Request::Status), wire::CALL_LIMIT)?;
        if !connection.begin(Purpose::Look, &frame)? {
            return Ok(None);
        }
        match connection.response()? {
            Some(Ok(Reply::Status(status))) => Ok(Some(Running { pid: connection.pid, status })),
            Some(Ok(_)) => bail!(WRONG_REPLY),
            Some(Err(message)) => bail!(message),
            None => Ok(None),
        }
    }

    /// Ends the daemon, if there is one, and returns when it is gone.
    pub fn stop(&self) -> Result<()> {
        let state_dir = &self.location.state_dir;
        let deadline = Deadline::after(self.deadline);
        let wait = Wait::new(deadline);
        let mut connection = loop {
            match Connection::open(state_dir, deadline)? {
                Some(connection) => break connection,
                None if !lock::is_held(state_dir)? => return Ok(()),
                None => ensure!(wait.pause()?, self.out_of_reach()),
            }
        };
        connection.begin(Purpose::Stop, &[])?;
        let gone_in_time = || -> Result<bool> {
            let wait = Wait::new(deadline);
            while !connection
                .pid
                .map_or_else(|| lock::is_held(state_dir).map(|held| !held), |pid| Ok(has_exited(pid)))?
            {
                if !wait.pause()? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        if !gone_in_time()? {
            connection.kill_daemon();
            ensure!(gone_in_time()?, "the daemon does not exit; see {}", self.log_path());
        }
        Ok(())
    }

    /// A connection on which a daemon has accepted `call`. One that is out of reach is given up after `patience`.
    fn reach(&self, call: &[u8], deadline: Deadline, patience: Duration) -> Result<Connection> {
        let Location { root, state_dir, .. } = &self.location;
        let wait = Wait::new(deadline);
        let (mut starts, mut out_of_reach_since) = (0, None);
        loop {
            let opened = Connection::open(state_dir, deadline)?;
            let is_out_of_reach = opened.is_none() && lock::published_address(state_dir).is_some();
            if is_out_of_reach {
                out_of_reach_since.get_or_insert_with(Instant::now);
            } else {
                out_of_reach_since = None;
            }
            if let Some(mut connection) = opened
                && connection.begin(Purpose::Call, call)?
            {
                return Ok(connection);
            }
            // A server that outlives its repository must not make the folders again.
            ensure!(self.location.repository().is_dir(), "{} is gone", self.location.repository().display());
            // The holder of the lock may be starting or leaving, so a loser tries both ways again.
            match Lock::try_acquire(state_dir)? {
                Some(lock) => {
                    ensure!(starts < MAX_TRIES, "the daemon starts but cannot be reached; see {}", self.log_path());
                    starts += 1;
                    process::start_daemon(root, lock, deadline.allow(HANDOVER_LIMIT)?)?;
                }
                None => {
                    let is_hopeless = out_of_reach_since.is_some_and(|since| since.elapsed() >= patience);
                    ensure!(!is_hopeless, self.out_of_reach());
                    ensure!(wait.pause()?, "the daemon is still starting or leaving; see {}", self.log_path());
                }
            }
        }
    }

    /// Answers a query in this process, changing nothing, because no daemon can be had.
    fn answer_alone(
        &self,
        request: Request,
        why: &anyhow::Error,
        on_interim: &mut dyn FnMut(Reply) -> Result<()>,
    ) -> Result<Reply> {
        let engine = Engine::open(&self.location.state_dir, Access::ReadOnly)?;
        let mut reply = engine.handle(&self.location.root, request, on_interim)?;
        engine.close()?;
        if let Reply::Answer(answer) | Reply::AnswerAndCallers(answer, _) = &mut reply
            && let Answer { note: Some(note), .. } = answer
        {
            *note = format!("{note} ({why:#})");
        }
        Ok(reply)
    }

    fn out_of_reach(&self) -> String {
        format!("a daemon holds the state but cannot be reached, as from another container; see {}", self.log_path())
    }

    fn log_path(&self) -> String {
        crate::ipc::server::log_path(&self.location.state_dir).display().to_string()
    }
}

/// Paces the looks at a daemon that is starting or leaving: often at first, and less so as it drags on.
struct Wait {
    began: Instant,
    deadline: Deadline,
}

impl Wait {
    fn new(deadline: Deadline) -> Self {
        Self { began: Instant::now(), deadline }
    }

    /// Sleeps a little. False once a handover has had its time.
    fn pause(&self) -> Result<bool> {
        let pause = (self.began.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(100));
        std::thread::sleep(self.deadline.allow(pause)?);
        Ok(self.began.elapsed() < HANDOVER_LIMIT)
    }
}
