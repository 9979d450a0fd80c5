//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  vord-history                       pick an ended session to resume or replay
  vord-history search 'tax rate'     find the session in which that was said
  vord-history view 3fa9             replay it; no process is started
  vord-history view 3fa9 --find tax  read its conversation, from that word on
  vord-history last api              the whole last answer
  vord-history resume 3fa9           go on with exactly that conversation
  vord-history restore --all         bring back what a reboot took

SESSION is an id, the start of one, or a name. Inside a wrapped session it defaults to that session.";

const RESUME_EXAMPLES: &str = "Examples:
  vord-history resume api                  by name
  vord-history resume 3fa9 --print         show the command and start nothing
  vord-history resume 3fa9 --in ~/shop     its directory has moved
  vord-history resume 3fa9 -- --model opus";

/// Lists, searches, replays and resumes the sessions that vord-wrap has kept
#[derive(Parser)]
#[command(name = "vord-history", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub action: Option<Action>,
    #[command(flatten)]
    pub filter: Filter,
}

// Doc comments on these types would show in `--help`, so they have plain ones.

// What to do.
#[derive(Subcommand)]
pub enum Action {
    /// Ended sessions and those marked done, newest first; on a terminal, a picker (the default)
    List(Filter),
    /// Find sessions by title, branch, what the user and the agent said, and edited files
    Search {
        /// Phrases, in any case and order. A session must hold them all
        #[arg(required = true, value_name = "PHRASE")]
        text: Vec<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Print the whole last answer of a session, live or ended
    Last { session: Option<String> },
    /// Replay a session read-only, ending on its last screen, or read its conversation
    View(ViewArgs),
    /// Print the recording as an asciicast, for `asciinema play`
    Export { session: Option<String> },
    /// Continue a session's conversation under vord-wrap
    #[command(visible_alias = "continue", after_help = RESUME_EXAMPLES)]
    Resume(ResumeArgs),
    /// Bring back the sessions that were lost together in a reboot or with a tmux server
    Restore {
        /// Also those that were at rest
        #[arg(long)]
        all: bool,
    },
    /// Mark a session as done: it is listed here even while it runs, and never pruned
    Done {
        session: Option<String>,
        /// Take the mark off
        #[arg(long)]
        undo: bool,
    },
    /// Remove ended sessions with their recordings; the agent's own files stay
    Delete {
        #[arg(required = true, value_name = "SESSION")]
        sessions: Vec<String>,
    },
    /// Remove old sessions, and trim the recordings to their cap
    Prune(PruneArgs),
}

// Which sessions are listed, and how.
#[derive(Args, Default)]
pub struct Filter {
    /// Only this project, with all its worktrees: a directory or a name
    #[arg(long, value_name = "DIR|NAME", num_args = 0..=1, default_missing_value = ".")]
    pub project: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

// Which session is shown, and how.
#[derive(Args)]
pub struct ViewArgs {
    pub session: Option<String>,
    /// Print it, as in a pipe
    #[arg(long)]
    pub text: bool,
    /// Show the conversation in place of the screen; Markdown in a pipe
    #[arg(long, short)]
    pub transcript: bool,
    /// Open at this phrase: in the conversation, or without one, in the replay
    #[arg(long, value_name = "PHRASE", allow_hyphen_values = true)]
    pub find: Option<String>,
}

// What a prune may do.
#[derive(Args)]
pub struct PruneArgs {
    /// Only say what would go
    #[arg(long)]
    pub dry_run: bool,
    /// Only trim the recordings. For vord-wrap
    #[arg(long, hide = true)]
    pub recordings: bool,
}

// Which session is resumed, and how.
#[derive(Args, Default)]
pub struct ResumeArgs {
    /// Without one, a picker opens
    pub session: Option<String>,
    /// Show the command and start nothing
    #[arg(long)]
    pub print: bool,
    /// Continue in this directory
    #[arg(long = "in", value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Continue this conversation of the session's agent
    #[arg(long, value_name = "ID")]
    pub conversation: Option<String>,
    /// Go on without the flags that could not be stored
    #[arg(long, short)]
    pub yes: bool,
    /// More flags for the agent
    #[arg(last = true, value_name = "FLAGS")]
    pub flags: Vec<OsString>,
}
