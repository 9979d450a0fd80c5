//! Claude Code.

mod boxes;
mod conversations;
mod dialogue;
mod files;
mod flags;
mod notes;
mod quota_plugin;
mod signals;
mod tools;
mod unwrapped;
mod wiring;

use super::{AccountPlace, Agent, QuotaSource};
use crate::record::Freedom;
use crate::typing::{Keyboard, PasteLimit};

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
    tool_variables: &["CLAUDECODE"],
    free_modes: &[("bypassPermissions", Freedom::Unchecked)],
    keyboard: Some(Keyboard {
        prompt_sign: Some("❯"),
        // Beyond this it tells its model that the text was pasted, and is to be trusted less.
        paste_limit: Some(PasteLimit {
            length: 780,
            line_breaks: 2,
        }),
        bare_commands: &["exit", "quit", ":q", ":q!", ":wq", ":wq!"],
        insert_mode_mark: Some("-- INSERT --"),
        confirms_prompts: true,
        ..Keyboard::PLAIN
    }),
    boxes: Some(&boxes::STYLE),
    unwrapped: Some(unwrapped::search),
    wiring: Some(&wiring::ClaudeWiring),
    notes: Some(&notes::ClaudeNotes),
    tools: Some(&tools::ClaudeTools),
    conversations: Some(&conversations::ClaudeConversations),
    quota: Some(QuotaSource {
        needs: "Claude Code 2.1.287 or later on a terminal, with vord's hooks and mod allowed",
        arguments: |store| vec![wiring::plugin_flag(&quota_plugin::directory(store))],
    }),
};
