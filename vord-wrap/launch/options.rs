//! The command line, and the name that the wrapper goes by.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use clap::Parser;
use serde::{Deserialize, Serialize};

/// Carries vord's own flags while the wrapper's arguments are the agent's.
const DISGUISE_VARIABLE: &str = "VORD_OPTIONS";

const EXAMPLES: &str = "Examples:
  vord-wrap claude                        run Claude Code with a light
  vord-wrap --name api codex resume --last
  vord-wrap ssh build-host                agents on the far side get a light too
  alias claude='vord-wrap claude'";

/// Runs a coding agent, or any command, so that vord-status can tell what it is doing
#[derive(Parser, Serialize, Deserialize)]
#[command(name = "vord-wrap", version, after_help = EXAMPLES)]
pub struct Options {
    /// Name the session
    #[arg(long)]
    pub name: Option<String>,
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
    /// Go on with this ended session's record, or start nothing. For vord-history
    #[arg(long, hide = true, value_name = "ID")]
    pub continues: Option<String>,
    /// The command and its arguments, which are passed on as they are
    #[arg(required_unless_present = "uninstall", trailing_var_arg = true, value_name = "COMMAND", value_hint = clap::ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
    #[arg(skip)]
    disguised: bool,
}

impl Options {
    pub fn read() -> Self {
        let carried = std::env::var(DISGUISE_VARIABLE)
            .ok()
            .and_then(|text| serde_json::from_str::<Self>(&text).ok());
        // SAFETY: there is no other thread yet. No process that the wrapper starts may take the flags for its own.
        unsafe { std::env::remove_var(DISGUISE_VARIABLE) };
        let Some(mut options) = carried else {
            return vord::cli::parse();
        };
        options.command.extend(std::env::args_os().skip(1));
        Self {
            disguised: true,
            ..options
        }
    }

    /// The name of the command, without its directory.
    pub fn command_name(&self) -> String {
        Path::new(&self.command[0])
            .file_name()
            .unwrap_or(&self.command[0])
            .to_string_lossy()
            .into_owned()
    }

    /// tmux names a pane after the first word of its foreground process, so under tmux the wrapper
    /// starts itself again with the agent's words. It returns if that is done, needless or impossible.
    pub fn disguise(&mut self) {
        if self.disguised || vord::env::variable("TMUX").is_none() {
            return;
        }
        let arguments = self.command.split_off(1);
        if let (Ok(wrapper), Ok(carried)) = (std::env::current_exe(), serde_json::to_string(self)) {
            let _ = Command::new(wrapper)
                .arg0(self.command_name())
                .args(&arguments)
                .env(DISGUISE_VARIABLE, carried)
                .exec();
        }
        self.command.extend(arguments);
    }
}
