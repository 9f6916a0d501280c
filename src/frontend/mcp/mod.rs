//! The Model Context Protocol server, on stdin and stdout. `tools` holds what it offers.
//!
//! It keeps no state between calls. Clients that use `server/discover` never send `initialize`, and not all offer
//! their roots, so the workspace comes from the working directory.

mod calls;
mod intake;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::agents::Agent;
use super::json_rpc::REFUSAL;
use crate::base::text::printable_lines;
use calls::Caller;
use tools::TOOLS;

const INSTRUCTIONS: &str = "brainbox knows this repository's code, history and past tasks. To locate code, call `find` \
    first, in place of a search and a read, with plain words, a symbol or an error message. It returns the code itself, \
    numbered and as it is on disk, so answer or edit from it, and read only what it says was cut. Use `uses` for every \
    use of a symbol, and `grep` for every match of a pattern. After reading or editing, `next` names the places that go \
    with those.";

/// Serves until the client closes stdin. `root` overrides the working directory.
pub fn serve(root: Option<PathBuf>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.context("cannot start the MCP server")?;
    let input = intake::well_formed(runtime.handle().clone())?;
    let served = runtime.block_on(async {
        let transport = AsyncRwTransport::new_server(input, tokio::io::stdout());
        // The intake has applied the limit, and may have made a message longer since.
        let transport = transport.with_max_line_length(usize::MAX);
        match (McpServer { root }).serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the MCP handshake failed"),
        }
    });
    // A thread may still be blocked on stdin, or on a call that nobody waits for.
    runtime.shutdown_background();
    served
}

struct McpServer {
    root: Option<PathBuf>,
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
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(tools::Tool::definition).collect()))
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
        let (root, arguments) = (self.root.clone(), request.arguments.unwrap_or_default());
        let agent = context.client_info().and_then(|client| Agent::of_mcp_client(&client.name));
        let call = move || (tool.run)(&Caller::new(root.as_deref(), agent)?, arguments.into());
        let result = match tokio::task::spawn_blocking(call).await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(printable_lines(&format!("{error:#}")))]),
        };
        Ok(result.into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let reason = request.params.as_ref().and_then(|params| params["reason"].as_str());
        Err(match reason {
            Some(reason) if request.method == REFUSAL => ErrorData::invalid_request(reason.to_owned(), None),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }
}
