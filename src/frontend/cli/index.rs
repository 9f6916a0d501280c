//! `brainbox index`: waits until the files and the git history are absorbed, in the workspace and each clone in it.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Outcome, warn};
use crate::frontend::folder::{Folder, Member};
use crate::ipc::client::Client;
use crate::workspace::location::Location;

pub fn run(location: &Location) -> Result<Outcome> {
    index(&Client::new(location), "")?;
    let (members, left_out) = Folder::new(location).members()?;
    left_out.iter().for_each(|note| warn(note));
    let mut failures = Vec::new();
    for Member { at, client } in members {
        let Some(at) = at else { continue };
        if let Err(error) = index(&client, &format!("in {at}/: ")) {
            failures.push(format!("left out {at}/: {error:#}"));
        }
    }
    failures.iter().for_each(|failure| warn(failure));
    Ok(if failures.is_empty() { Outcome::Done } else { Outcome::PartlyFailed })
}

/// `prefix` opens each message.
fn index(client: &Client, prefix: &str) -> Result<()> {
    // The bar draws itself only when stderr is a terminal.
    let style = ProgressStyle::with_template("indexing {wide_bar} {human_pos}/{human_len} files, {elapsed}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    client.index(|progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    })?;
    bar.finish_and_clear();
    if let Some(status) = client.running()?.map(|daemon| daemon.status) {
        status.troubles().iter().for_each(|warning| warn(&format!("{prefix}{warning}")));
        if !bar.is_hidden() {
            warn(&format!("{prefix}indexed {} files and {} commits", status.files, status.commits));
        }
    }
    Ok(())
}
