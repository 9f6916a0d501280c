//! The editor at the other end: who it is, what it asked for, and the messages that any thread may send it.

use tokio::runtime::Handle;
use tower_lsp_server::ls_types::{InitializeParams, MessageType};

use super::extension::{HintsNotification, InitOptions, Results};
use crate::base::text::printable;
use crate::protocol::{Asker, Report, ReportKind};

pub struct Editor {
    pub client: tower_lsp_server::Client,
    pub options: InitOptions,
    pub shows_progress: bool,
    refreshes_lenses: bool,
    agent: String,
    session: String,
    runtime: Handle,
}

impl Editor {
    pub fn new(client: tower_lsp_server::Client, params: &InitializeParams, options: InitOptions) -> Self {
        let name = params.client_info.as_ref().map_or("editor", |info| &info.name);
        let agent = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-");
        let (window, workspace) = (params.capabilities.window.as_ref(), params.capabilities.workspace.as_ref());
        let can_refresh = workspace.and_then(|workspace| workspace.code_lens.as_ref()?.refresh_support);
        Self {
            client,
            shows_progress: window.and_then(|window| window.work_done_progress) == Some(true),
            refreshes_lenses: options.code_lens && can_refresh == Some(true),
            options,
            session: format!("{agent}-{:08x}", fastrand::u32(..)),
            agent,
            runtime: Handle::current(),
        }
    }

    /// An editor's questions never teach: it asks at every key, and only the person's choice means anything.
    pub fn asker(&self) -> Asker {
        Asker { session: Some(self.session.clone()), agent: Some(self.agent.clone()), learn: false }
    }

    pub fn report(&self, kind: ReportKind) -> Report {
        Report { session: Some(self.session.clone()), agent: Some(self.agent.clone()), time: None, kind }
    }

    pub fn push_hints(&self, results: Results) {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.send_notification::<HintsNotification>(results).await });
    }

    pub fn refresh_lenses(&self) {
        if self.refreshes_lenses {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
    }

    /// Writes to the editor's log, which interrupts nobody.
    pub fn log(&self, error: &anyhow::Error) {
        let (client, message) = (self.client.clone(), explain(error));
        self.runtime.spawn(async move { client.log_message(MessageType::WARNING, message).await });
    }
}

/// An error and its causes, as one line that is safe to show.
pub fn explain(error: &anyhow::Error) -> String {
    printable(format!("{error:#}").as_bytes())
}
