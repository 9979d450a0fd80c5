//! Claude Code.

mod conversations;
mod flags;
mod hooks;
mod notes;
mod signals;
mod wiring;

use super::files::{Clues, SessionFile};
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
    files,
    // Inherited from another Claude, it silently turns the transcript off.
    harmful_variables: &["CLAUDE_CODE_CHILD_SESSION"],
    title_marks: Some(["◐ ", "✳ "]),
    wiring: Some(&wiring::ClaudeWiring),
    notes: Some(&notes::ClaudeNotes),
    conversations: Some(&conversations::ClaudeConversations),
};

/// The conversation's transcript, and the process's status file.
fn files(clues: &Clues) -> Vec<SessionFile> {
    let mut files = Vec::new();
    if let Some(id) = clues.conversation {
        let transcript = clues.locate("projects", &format!("{id}.jsonl"));
        files.extend(transcript.map(SessionFile::Lines));
    }
    let status = clues.account.join(format!("sessions/{}.json", clues.pid));
    files.push(SessionFile::Document(status));
    files
}
