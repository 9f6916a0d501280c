//! The language server: a client of the daemon that learns from what a person does in an editor.
//!
//! `intake` reads the messages and `server` handles them. Each of the `projects` has a `learner` thread, whose
//! `activity` decides what is worth reporting. Nothing here ranks or stores anything.

mod activity;
mod document;
mod editor;
mod extension;
mod indexing;
mod intake;
mod learner;
mod project;
mod projects;
mod server;
mod standard;
mod uri;

use std::path::PathBuf;

use anyhow::{Context, Result};
use tower_lsp_server::LspService;

use crate::base::platform;
pub use intake::Ending;
use server::LspServer;

/// A notification queues behind requests once this many are in progress.
const CONCURRENT_MESSAGES: usize = 32;

/// Serves an editor on stdin and stdout until it says `exit` or the input ends. A `root` replaces its folders.
pub fn serve(root: Option<PathBuf>) -> Result<Ending> {
    platform::heap::bound_for_server();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.context("cannot start the language server")?;
    let ending = runtime.block_on(async {
        let (service, socket) = LspService::build(|client| LspServer::new(client, root))
            .custom_method("brainbox/find", LspServer::find)
            .custom_method("brainbox/next", LspServer::next)
            .custom_method("brainbox/feedback", LspServer::feedback)
            .custom_method("brainbox/didFocus", LspServer::did_focus)
            .custom_method("brainbox/didChoose", LspServer::did_choose)
            .custom_method(intake::REFUSAL, LspServer::refuse)
            .finish();
        let (messages, ending) = intake::well_formed(tokio::io::stdin());
        tower_lsp_server::Server::new(messages, tokio::io::stdout(), socket)
            .concurrency_level(CONCURRENT_MESSAGES)
            .serve(service)
            .await;
        *ending.borrow()
    });
    // The threads that read stdin or follow the indexing may block for long, and hold nothing that must be saved.
    runtime.shutdown_background();
    Ok(ending)
}
