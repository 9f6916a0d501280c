//! `brainbox status`: what the daemon is doing. It starts none.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Outcome;
use crate::base::text::printable;
use crate::engine::config::Config;
use crate::ipc::client::{Client, Running};
use crate::ipc::server::log_path;
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let daemon = Client::new(location).running()?;
    let mut out = io::stdout().lock();
    if args.json {
        write!(out, "{}", super::json_line(&to_json(location, daemon))?)?;
    } else {
        for (name, value) in rows(location, daemon) {
            writeln!(out, "{name:10} {value}")?;
        }
    }
    Ok(Outcome::Done)
}

/// The counts are the daemon's, so they are zero without one.
fn to_json(location: &Location, daemon: Option<Running>) -> serde_json::Value {
    let (pid, status) = daemon.map(|daemon| (daemon.pid, daemon.status)).unwrap_or_default();
    json!({
        "pid": pid,
        "root": location.root.to_string_lossy(),
        "state_dir": location.state_dir.to_string_lossy(),
        "files": status.files,
        "indexing": status.indexing,
        "commits": status.commits,
        "events": status.events,
        "watcher": status.watcher,
        "warnings": status.troubles(),
    })
}

fn rows(location: &Location, daemon: Option<Running>) -> Vec<(&'static str, String)> {
    let show = |path: &Path| printable(path.as_os_str().as_encoded_bytes());
    let warning = |warning: &String| ("warning", printable(warning.as_bytes()));
    let mut rows = vec![("workspace", show(&location.root)), ("state", show(&location.state_dir))];
    let Some(Running { pid, status }) = daemon else {
        rows.push(("daemon", "not running; any query starts it".into()));
        rows.extend(Config::load(&location.state_dir).problems.iter().map(warning));
        return rows;
    };
    let indexing = status.indexing.map(|progress| format!(" (reading {} of {})", progress.done, progress.total));
    rows.extend([
        ("log", show(&log_path(&location.state_dir))),
        ("daemon", pid.map_or("running".into(), |pid| format!("running as process {pid}"))),
        ("files", format!("{}{}", status.files, indexing.unwrap_or_default())),
        ("commits", status.commits.to_string()),
        ("events", status.events.to_string()),
        ("watcher", printable(status.watcher.as_bytes())),
    ]);
    rows.extend(status.clones.iter().map(|clone| ("clone", format!("{clone}/"))));
    rows.extend(status.troubles().iter().map(warning));
    rows
}
