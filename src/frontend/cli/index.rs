//! `brainbox index`: waits until the files and the git history are absorbed.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Outcome;
use crate::ipc::client::Client;
use crate::workspace::location::Location;

pub fn run(location: &Location) -> Result<Outcome> {
    // The bar draws itself only when stderr is a terminal.
    let style = ProgressStyle::with_template("indexing {wide_bar} {human_pos}/{human_len} files, {elapsed}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let client = Client::new(location);
    client.index(|progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    })?;
    bar.finish_and_clear();
    if let Some(status) = client.running()?.map(|daemon| daemon.status) {
        status.warnings.iter().for_each(|warning| super::warn(warning));
        if !bar.is_hidden() {
            super::warn(&format!("indexed {} files and {} commits", status.files, status.commits));
        }
    }
    Ok(Outcome::Done)
}
