//! OpenCode.

mod boxes;
mod calls;
mod export;
mod flags;
mod keyboard;
mod mode;
mod notes;
mod signals;
mod wiring;

use super::exported::Exported;
use super::{AccountPlace, Agent};

pub static OPENCODE: Agent = Agent {
    name: "opencode",
    app: "opencode",
    package: "opencode-ai",
    // Its login and its database are in `opencode/` below this.
    account: AccountPlace {
        variable: "XDG_DATA_HOME",
        usual: ".local/share",
    },
    grammar: flags::GRAMMAR,
    rules: include_str!("rules.toml"),
    new_adapter: || Box::new(signals::OpenCodeAdapter::default()),
    files: |_| Vec::new(),
    harmful_variables: &[],
    title_marks: None,
    tool_variables: &["OPENCODE_PID"],
    free_modes: mode::FREE_MODES,
    keyboard: Some(keyboard::KEYBOARD),
    boxes: Some(&boxes::STYLE),
    unwrapped: None,
    wiring: Some(&wiring::OpenCodeWiring),
    notes: Some(&notes::OpenCodeNotes),
    tools: None,
    conversations: Some(&Exported(&export::OpenCodeExporter)),
    quota: None,
};
