//! Claude Code.

mod conversations;
mod files;
mod flags;
mod notes;
mod signals;
mod wiring;

use super::{AccountPlace, Agent};

pub static CLAUDE: Agent = Agent {
    name: "claude",
    app: "claude-code",
    package: "@anthropic-ai/claude-code",
    account: AccountPlace {
        variable: "CLAUDE_CONFIG_DIR",
        usual: ".claude",
    },
    grammar: flags::GRAMMAR,
    rules: include_str!("rules.toml"),
    new_adapter: || Box::new(signals::ClaudeAdapter::default()),
    files: files::find,
    // Inherited from another Claude, it silently turns the transcript off.
    harmful_variables: &["CLAUDE_CODE_CHILD_SESSION"],
    title_marks: Some(["◐ ", "✳ "]),
    wiring: Some(&wiring::ClaudeWiring),
    notes: Some(&notes::ClaudeNotes),
    conversations: Some(&conversations::ClaudeConversations),
};
