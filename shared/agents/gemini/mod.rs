//! Google's Gemini CLI.

mod boxes;
mod chats;
mod conversations;
mod dialogue;
mod flags;
mod notes;
mod signals;
mod wiring;

use super::{AccountPlace, Agent};
use crate::record::Freedom;
use crate::typing::Keyboard;

/// Its folder in the account directory.
const DATA: &str = ".gemini";

pub static GEMINI: Agent = Agent {
    name: "gemini",
    app: "gemini",
    package: "@google/gemini-cli",
    // The variable stands in for the home itself.
    account: AccountPlace {
        variable: "GEMINI_CLI_HOME",
        usual: "",
    },
    grammar: flags::GRAMMAR,
    rules: include_str!("rules.toml"),
    new_adapter: || Box::new(signals::GeminiAdapter::default()),
    files: chats::to_follow,
    harmful_variables: &[],
    title_marks: None,
    tool_variables: &["GEMINI_CLI"],
    free_modes: &[("yolo", Freedom::Unchecked)],
    // Its sign is `>`, or `*` in YOLO mode. A pasted `!` is text, and a pasted `/` is a command. A
    // long paste shows as a label and arrives whole.
    keyboard: Some(Keyboard {
        has_placeholder: true,
        hints: &["  Type your ", "  Press 'Esc' for", "  Press 'i' for"],
        attaches_inside_words: true,
        has_early_composer: true,
        // A timer of 40 ms ends its paste, and a busy machine makes that late.
        before_enter: 300,
        // In a turn Enter only queues a prompt. A box ignores a paste, but takes the Enter as yes.
        steer_key: None,
        new_box_takes_enter: true,
        insert_mode_mark: Some("[INSERT]"),
        confirms_prompts: true,
        ..Keyboard::PLAIN
    }),
    boxes: Some(&boxes::STYLE),
    unwrapped: None,
    wiring: Some(&wiring::GeminiWiring),
    notes: Some(&notes::GeminiNotes),
    tools: None,
    conversations: Some(&conversations::GeminiConversations),
    quota: None,
};
