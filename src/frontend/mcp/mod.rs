//! The Model Context Protocol server, on stdin and stdout.
//!
//! `intake` and `output` carry its messages, and `tools` holds what it offers. Each call finds its own `workspace`,
//! since a session may move, and `calls` then carries it out.

mod arguments;
mod calls;
mod globs;
mod intake;
mod output;
mod roots;
mod scope;
mod tools;
mod transport;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::agents::Agent;
use super::errand;
use crate::base::platform;
use crate::base::text::printable_lines;
use crate::base::worker::Worker;
use crate::protocol::CallId;
use arguments::Arguments;
use calls::Call;
use output::Output;
use roots::Roots;
use tools::{TOOLS, Tool};
use transport::Stdio;
use workspace::{Clues, NoWorkspace, Start};

const INSTRUCTIONS: &str = "brainbox knows this repository's code, history and past tasks. To locate code, call `find` \
    first, in place of a search and a read, with plain words, a symbol or an error message. It returns the code itself, \
    numbered and as it is on disk, so answer or edit from it, and read only what it says was cut. Use `uses` for every \
    use of a symbol, and `grep` for every match of a pattern. After reading or editing, `next` names the places that go \
    with those.";
/// Where Claude Code repeats the id that its hooks have for a call. Codex's two ids differ when a script calls.
const CALL_ID_FIELD: &str = "claudecode/toolUseId";

/// Serves until the client closes stdin. `root` stands for the working directory, and for the client's roots.
pub fn serve(root: Option<PathBuf>) -> Result<()> {
    platform::heap::bound_for_server();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.context("cannot start the MCP server")?;
    let roots = if root.is_some() { Roots::Unwanted } else { Roots::wanted() };
    let server = McpServer { start: Arc::new(Start::new(root)), roots };
    let output = Worker::start("output", Output::default())?;
    let transport = Stdio { incoming: intake::start(output.handle())?, output: output.handle() };
    let served = runtime.block_on(async {
        match server.serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the MCP handshake failed"),
        }
    });
    output::finish(&output);
    served
}

struct McpServer {
    start: Arc<Start>,
    roots: Roots,
}

impl McpServer {
    async fn run(
        &self,
        tool: &'static Tool,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
        is_cancelled: Arc<AtomicBool>,
    ) -> Result<String> {
        let roots = self.roots.list(&request, context).await;
        let arguments = Arguments::new(request.arguments.unwrap_or_default());
        let given_id = context.meta.get(CALL_ID_FIELD).and_then(|id| id.as_str());
        let clues = Clues {
            agent: context.client_info().and_then(|client| Agent::of_mcp_client(&client.name)),
            call: CallId::new(tool.name, arguments.subject()).with_given(given_id),
            is_recorded: tool.is_recorded,
            roots,
            path: arguments.list("path").unwrap_or_default().pop().map(PathBuf::from),
        };
        let start = self.start.clone();
        errand::run(move || {
            let workspace = workspace::choose(&start, &clues)?;
            Call { workspace, arguments, is_cancelled }.carry_out(tool.run)
        })
        .await
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("brainbox", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::definition).collect()))
    }

    /// Replies with text alone. Where there is structured content too, some clients show the model only that.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool named {:?}", request.name), None));
        };
        let (question, is_cancelled) = (self.roots.question(&request, &context), Arc::<AtomicBool>::default());
        let running = self.run(tool, request, &context, is_cancelled.clone());
        let Some(outcome) = context.ct.run_until_cancelled(running).await else {
            is_cancelled.store(true, Ordering::Relaxed);
            // The library drops this reply.
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        let error = match outcome {
            Ok(text) => return Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
            Err(error) => error,
        };
        if error.is::<NoWorkspace>() {
            self.roots.forget();
            if let Some(question) = question {
                return Ok(question.into());
            }
        }
        Ok(CallToolResult::error(vec![ContentBlock::text(printable_lines(&format!("{error:#}")))]).into())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.forget();
    }
}
