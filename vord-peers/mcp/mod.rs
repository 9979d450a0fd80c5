//! `vord-peers mcp`: the commands that a sandbox would stop, as tools. The agent starts this server
//! outside its sandbox.

mod calls;
mod descriptions;
mod owner;
mod transport;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, RoleServer, ServerInitializeError};
use rmcp::{ServerHandler, ServiceExt};
use vord::config::Config;
use vord::store::Store;
use vord::text::{clean_lines, fit};
use vord::tools::{SERVER, Tool};

/// How much of an unknown tool's name is repeated.
const MAX_NAME_COLUMNS: usize = 64;

/// Answers the agent's requests, one at a time.
struct Server {
    /// Without one it lists no tools and gives no instructions.
    may_have_session: bool,
}

/// Serves until stdin ends.
pub fn run() -> Result<()> {
    let server = Server {
        may_have_session: owner::may_exist(),
    };
    let stdio = transport::Stdio::open()?;
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().build()?.block_on(async {
        match server.serve(stdio).await {
            Ok(running) => {
                running.waiting().await?;
                Ok(())
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        let identity = Implementation::new(SERVER, env!("CARGO_PKG_VERSION"));
        let info = ServerConfig::new(capabilities).with_server_info(identity);
        if self.may_have_session {
            info.with_instructions(descriptions::INSTRUCTIONS)
        } else {
            info
        }
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = Vec::new();
        if self.may_have_session {
            let has_board = Config::load().0.board.enabled;
            for tool in Tool::ALL {
                if tool != Tool::Board || has_board {
                    tools.push(descriptions::of(tool));
                }
            }
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut tools = Tool::ALL.into_iter();
        let Some(tool) = tools.find(|tool| tool.name() == request.name) else {
            let cause = format!(
                "no tool is called '{}'",
                fit(&request.name, MAX_NAME_COLUMNS)
            );
            return Err(ErrorData::invalid_params(cause, None));
        };
        let outcome = Store::locate().and_then(|store| {
            let own = owner::find(&store)?;
            calls::run(tool, request.arguments.unwrap_or_default(), &store, &own)
        });
        // A failure is a result, so that the model reads its cause.
        let result = match outcome {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text.trim_end())]),
            Err(error) => {
                let cause = clean_lines(&format!("{error:#}"));
                CallToolResult::error(vec![ContentBlock::text(cause)])
            }
        };
        Ok(result.into())
    }
}
