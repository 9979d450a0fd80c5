//! The command line.

use std::ffi::OsString;

use clap::{Args, Parser, Subcommand};
use vord::config::teamwork::Scope;

const EXAMPLES: &str = "Examples:
  vord-peers                  who else works in this project
  vord-peers --all --waiting  every project, and sessions blocked in mid-turn
  vord-peers send api 'The totals are rounded now'
  vord-peers rules instruction 'Commit only your own files'
  vord-peers board add 'Round the totals' --why 'Invoices are a cent off'";
const SEND_EXAMPLES: &str = "Examples:
  vord-peers send api 'Is the schema final?'
  vord-peers send peers 'I am about to rename cart.py'
  git diff --stat | vord-peers send parent -";
const INBOX_EXAMPLES: &str = "Examples:
  vord-peers inbox api
  vord-peers inbox api --json";
const RULES_EXAMPLES: &str = "Examples:
  vord-peers rules instruction 'Commit only your own files'
  vord-peers rules add '>=' 2 'Run only the tests of what you changed'
  vord-peers rules add --scope all '>' 4 'Build with one job'
  vord-peers rules remove 2";
const BOARD_EXAMPLES: &str = "Examples:
  vord-peers board on
  vord-peers board add 'Round the totals' --why 'Invoices are a cent off'
  vord-peers board add --question 'Keep the old API?' --assign user
  vord-peers board assign 1 checkout-fix
  vord-peers board done 1";

const MCP_EXAMPLES: &str = "vord-wrap has the agent start this. Anywhere else it lists no tools.

Examples:
  vord-wrap codex             a session with the tools";

/// Shows which other agents are working in this project
#[derive(Parser)]
#[command(name = crate::PROGRAM, version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(flatten)]
    pub list: ListArgs,
    #[command(subcommand)]
    pub command: Option<Command>,
}

// Doc comments on these types would show in `--help`, so they have plain ones.

// Which peers are listed, and how.
#[derive(Args)]
pub struct ListArgs {
    /// Show every project, split into relevant and background
    #[arg(short, long)]
    pub all: bool,
    /// Add sessions blocked in mid-turn, which may hold half-made edits
    #[arg(short, long)]
    pub waiting: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

// What to do in place of listing peers.
#[derive(Subcommand)]
pub enum Command {
    /// Write to another session, from inside an agent's
    #[command(after_help = SEND_EXAMPLES)]
    Send {
        /// A session, `parent`, or `peers` for all that work in this project
        to: String,
        /// 8 KiB at most; `-` reads stdin
        #[arg(allow_hyphen_values = true)]
        text: OsString,
    },
    /// List the messages that a session has sent and received
    #[command(after_help = INBOX_EXAMPLES)]
    Inbox {
        /// Its id or name [default: the one that this runs in]
        session: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List or change what agents are told while others work
    #[command(after_help = RULES_EXAMPLES, args_conflicts_with_subcommands = true)]
    Rules {
        #[command(subcommand)]
        action: Option<RulesAction>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List or change this project's to-dos and questions that can wait
    #[command(after_help = BOARD_EXAMPLES, args_conflicts_with_subcommands = true)]
    Board {
        #[command(subcommand)]
        action: Option<BoardAction>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Serve vord's tools to a wrapped agent, over MCP on stdin and stdout
    #[command(name = vord::tools::SUBCOMMAND, after_help = MCP_EXAMPLES)]
    Mcp,
}

// A change to what agents are told.
#[derive(Subcommand)]
pub enum RulesAction {
    /// Add a rule that is sent while the number of peers fits
    #[command(after_help = RULES_EXAMPLES, allow_negative_numbers = true)]
    Add {
        /// Which peers are counted
        #[arg(long, value_enum, default_value_t)]
        scope: Scope,
        /// One of >= <= = > <, quoted for the shell
        op: String,
        /// A number of peers, from 1
        count: i64,
        /// 100 characters at most
        text: String,
    },
    /// Remove a rule
    Remove {
        /// Its number in `vord-peers rules`
        number: usize,
    },
    /// Show, set or clear the instruction that goes with every peer note
    Instruction {
        /// 280 characters at most
        text: Option<String>,
        /// Remove the instruction
        #[arg(long, conflicts_with = "text")]
        clear: bool,
    },
}

// A change to the board.
#[derive(Subcommand)]
pub enum BoardAction {
    /// Add an item, and print its number
    #[command(after_help = BOARD_EXAMPLES)]
    Add(NewItem),
    /// Close an item
    Done {
        /// Its number in `vord-peers board`
        number: u64,
    },
    /// Say whose an item is
    Assign {
        /// Its number in `vord-peers board`
        number: u64,
        /// A session, or `me`, `user` or `nobody`
        #[arg(default_value = "me")]
        who: String,
    },
    /// Turn the board on, for every project
    On,
    /// Turn the board off; its items are kept
    Off,
}

// An item for the board.
#[derive(Args)]
pub struct NewItem {
    /// 120 characters at most
    pub title: String,
    /// It is a question, not a to-do
    #[arg(short, long)]
    pub question: bool,
    /// The reason for it, 1000 characters at most
    #[arg(long, value_name = "TEXT")]
    pub why: Option<String>,
    /// A session, or `me` or `user`
    #[arg(long, value_name = "WHO")]
    pub assign: Option<String>,
}
