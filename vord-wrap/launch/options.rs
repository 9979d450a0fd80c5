//! The command line, and the name that the wrapper goes by.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::Result;
use clap::{Parser, ValueHint};
use serde::{Deserialize, Serialize};
use vord::logging::OrLog;

/// Carries vord's own flags while the wrapper's arguments are the agent's.
const OPTIONS_VARIABLE: &str = "VORD_OPTIONS";

const EXAMPLES: &str = "Examples:
  vord-wrap claude                        run Claude Code with a light
  vord-wrap --name api codex resume --last
  vord-wrap --parent api claude           a child of the session api, in this window
  vord-wrap --as claude claude-work       your own script that starts Claude Code
  vord-wrap ssh build-host                agents on the far side get a light too
  alias claude='vord-wrap claude'";

/// Runs a coding agent, or any command, so that vord-status can tell what it is doing
#[derive(Clone, Parser, Serialize, Deserialize)]
#[command(name = "vord-wrap", version, after_help = EXAMPLES)]
pub struct Options {
    /// Name the session
    #[arg(long)]
    pub name: Option<String>,
    /// Make it a child of this running session, to which it then reports
    #[arg(long, value_name = "SESSION")]
    pub parent: Option<String>,
    /// The command is a launcher that starts this agent
    #[arg(long = "as", value_name = "AGENT")]
    pub agent: Option<String>,
    /// Add no hooks to the agent; the status then rests on its reports, files and screen
    #[arg(long)]
    pub no_hooks: bool,
    /// Record the output, also of a shell or ssh
    #[arg(long, overrides_with = "no_record")]
    pub record: bool,
    /// Keep no output, prompt or answer after the session
    #[arg(long)]
    pub no_record: bool,
    /// Remove all that vord has added to the agents
    #[arg(long, exclusive = true)]
    pub uninstall: bool,
    /// Print the names of the bundled agents. For install.sh
    #[arg(long, exclusive = true, hide = true)]
    pub list_agents: bool,
    /// Go on with this ended session's record, or start nothing. For vord-history
    #[arg(long, hide = true, value_name = "ID")]
    pub continues: Option<String>,
    /// The command and its arguments, which are passed on as they are
    #[arg(
        required_unless_present_any = ["uninstall", "list_agents"],
        trailing_var_arg = true,
        value_name = "COMMAND",
        value_hint = ValueHint::CommandWithArguments
    )]
    pub command: Vec<OsString>,
    /// The wrapper already goes by the command's name.
    #[arg(skip)]
    is_renamed: bool,
}

impl Options {
    pub fn read() -> Self {
        let carried = std::env::var(OPTIONS_VARIABLE).unwrap_or_default();
        // No process that the wrapper starts may take the flags for its own.
        // SAFETY: there is no other thread yet.
        unsafe { std::env::remove_var(OPTIONS_VARIABLE) };
        let Ok(mut options) = serde_json::from_str::<Self>(&carried) else {
            return vord::cli::parse();
        };
        options.command.extend(std::env::args_os().skip(1));
        options.is_renamed = true;
        options
    }

    /// tmux names a pane after the first word of its foreground process, so under tmux the wrapper
    /// starts itself again as `name`. It returns if that is done, needless or impossible.
    pub fn rename_for_tmux(&self, name: &str) {
        if !self.is_renamed && vord::env::variable("TMUX").is_some() {
            self.restart_as(name).or_log("take the command's name");
        }
    }

    /// Replaces this process with a wrapper that has these options and goes by `name`. It returns
    /// only if that fails.
    pub fn restart_as(&self, name: &str) -> Result<()> {
        let mut carried = self.clone();
        let arguments = carried.command.split_off(1);
        let error = Command::new(std::env::current_exe()?)
            .arg0(name)
            .args(arguments)
            .env(OPTIONS_VARIABLE, serde_json::to_string(&carried)?)
            .exec();
        Err(error.into())
    }
}
