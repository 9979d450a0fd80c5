//! The tools that `vord-peers mcp` gives to an agent, as far as others must know them: the agent's
//! folder allows them by name, and a command that a sandbox stops points to its tool.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, ensure};

use crate::text::show_path;

/// The name of the MCP server.
pub const SERVER: &str = "vord";
/// The subcommand of vord-peers that is the server.
pub const SUBCOMMAND: &str = "mcp";

/// The path of vord-peers.
pub fn tool_server() -> Result<PathBuf> {
    let path = crate::env::sibling("vord-peers")?;
    ensure!(path.exists(), "{} is missing", show_path(&path));
    Ok(path)
}

/// One of the server's tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Peers,
    SendMessage,
    SetStatus,
    ShowToUser,
    Board,
}

impl Tool {
    pub const ALL: [Self; 5] = [
        Self::Peers,
        Self::SendMessage,
        Self::SetStatus,
        Self::ShowToUser,
        Self::Board,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Peers => "peers",
            Self::SendMessage => "send_message",
            Self::SetStatus => "set_status",
            Self::ShowToUser => "show_to_user",
            Self::Board => "board",
        }
    }

    /// Adds a pointer to this tool to its command's error, if a session's sandbox is the cause.
    pub fn suggest(self, error: Error) -> Error {
        let mut causes = error.chain().filter_map(|cause| cause.downcast_ref());
        if crate::env::own_session().is_none() || !causes.any(is_of_sandbox) {
            return error;
        }
        anyhow!(
            "{error:#}\nthe `{}` tool of the MCP server `{SERVER}` does this from inside a sandbox",
            self.name()
        )
    }
}

fn is_of_sandbox(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
    )
}
