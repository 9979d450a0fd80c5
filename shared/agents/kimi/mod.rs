//! Moonshot's Kimi Code CLI.

mod boxes;
mod conversations;
mod dialogue;
mod flags;
mod notes;
mod registry;
mod signals;
mod tools;
mod wiring;

use super::files::{Clues, SessionFile, walk};
use super::{AccountPlace, Agent};
use crate::record::Freedom;
use crate::typing::Keyboard;

pub static KIMI: Agent = Agent {
    name: "kimi",
    app: "kimi",
    package: "@moonshot-ai/kimi-code",
    account: AccountPlace {
        variable: "KIMI_CODE_HOME",
        usual: ".kimi-code",
    },
    grammar: flags::GRAMMAR,
    rules: include_str!("rules.toml"),
    new_adapter: || Box::new(signals::KimiAdapter::default()),
    files,
    harmful_variables: &[],
    title_marks: None,
    tool_variables: &[],
    free_modes: &[("yolo", Freedom::Loose), ("auto", Freedom::Unchecked)],
    keyboard: Some(Keyboard {
        prompt_sign: Some(">"),
        // Ctrl-S. Enter would only queue the prompt.
        steer_key: Some(b"\x13"),
        steering_takes_queue: true,
        new_box_takes_enter: true,
        confirms_prompts: true,
        ..Keyboard::PLAIN
    }),
    boxes: Some(&boxes::STYLE),
    unwrapped: None,
    wiring: Some(&wiring::KimiWiring),
    notes: Some(&notes::KimiNotes),
    tools: Some(&tools::KimiTools),
    conversations: Some(&conversations::KimiConversations),
    quota: None,
};

/// A wire file for the main agent and for each subagent, and the file that holds the title.
fn files(clues: &Clues) -> Vec<SessionFile> {
    let conversation = clues.conversation;
    let Some(folder) = conversation.and_then(|id| clues.locate("sessions", id)) else {
        return Vec::new();
    };
    walk(&folder.join("agents"), 1)
        .map(|agent| SessionFile::Lines(agent.join("wire.jsonl")))
        .chain([SessionFile::Document(folder.join("state.json"))])
        .collect()
}
