//! Has a newly opened workspace indexed, and shows the editor how far that has come.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tower_lsp_server::ls_types::ProgressToken;

use super::editor::Editor;
use crate::frontend::folder::Folder;
use crate::ipc::client::Client;
use crate::protocol::Progress;
use crate::workspace::location::Location;

/// Indexing that is over this soon shows no progress.
const UNNOTICED: Duration = Duration::from_millis(300);

/// Returns at once.
pub fn start(location: Location, editor: Arc<Editor>) {
    let (sender, receiver) = watch::channel(Progress::default());
    if editor.shows_progress {
        tokio::spawn(show(editor.client.clone(), receiver));
    }
    tokio::task::spawn_blocking(move || {
        let indexed = Client::new(&location).index(|now| _ = sender.send_replace(now));
        // This starts the daemons of the clones in it, which index by themselves.
        if let Err(error) = indexed.and_then(|()| Folder::new(&location).members()) {
            editor.log(&error);
        }
    });
}

async fn show(client: tower_lsp_server::Client, mut progress: watch::Receiver<Progress>) {
    let token = ProgressToken::String(format!("brainbox/indexing/{}", client.next_request_id()));
    tokio::time::sleep(UNNOTICED).await;
    let is_over = progress.has_changed().is_err();
    if is_over || client.create_work_done_progress(token.clone()).await.is_err() {
        return;
    }
    let bar = client.progress(token, "Indexing").with_percentage(0).begin().await;
    while progress.changed().await.is_ok() {
        let Progress { done, total } = *progress.borrow_and_update();
        bar.report_with_message(format!("{done}/{total}"), (done * 100 / total.max(1)).min(100) as u32).await;
    }
    bar.finish().await;
}
