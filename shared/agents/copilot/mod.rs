//! GitHub Copilot CLI.

mod boxes;
mod conversations;
mod dialogue;
mod flags;
mod notes;
mod signals;
mod wiring;

use super::files::{Clues, SessionFile};
use super::{AccountPlace, Agent};
use crate::record::Freedom;
use crate::text::is_identifier;
use crate::typing::Keyboard;
use crate::{json, os};
use conversations::{EVENTS_FILE, folder};

pub static COPILOT: Agent = Agent {
    name: "copilot",
    app: "copilot",
    package: "@github/copilot",
    account: AccountPlace {
        variable: "COPILOT_HOME",
        usual: ".copilot",
    },
    grammar: flags::GRAMMAR,
    rules: include_str!("rules.toml"),
    new_adapter: || Box::new(signals::CopilotAdapter::default()),
    files,
    harmful_variables: &[],
    title_marks: None,
    tool_variables: &["COPILOT_AGENT_SESSION_ID"],
    free_modes: &[("allow-all", Freedom::Unchecked)],
    keyboard: Some(Keyboard {
        prompt_sign: Some("❯"),
        // A paste of over 20 KiB reaches the model only as the name of a file. Pastes that touch
        // count as one, and parted ones slow the composer down to seconds for each.
        max_prompt_bytes: 20_000,
        // By its changelog, `&` hands the prompt to GitHub's cloud agent. Offline it does not.
        command_signs: &['!', '/', '&'],
        // `$` opens a shell in the agent's place.
        bare_commands: &["$", "exit", "quit"],
        // A box takes the composer's place even over a draft, with an approval selected. A paste
        // does nothing there.
        new_box_takes_enter: true,
        // Only Enter steers.
        steer_key: None,
        second_escape_marks: &["esc again"],
        confirms_prompts: true,
        ..Keyboard::PLAIN
    }),
    boxes: Some(&boxes::STYLE),
    unwrapped: None,
    wiring: Some(&wiring::CopilotWiring),
    notes: Some(&notes::CopilotNotes),
    tools: None,
    conversations: Some(&conversations::CopilotConversations),
    quota: None,
};

/// The events of the conversation that the process has open, which holds a lock with its pid.
fn files(clues: &Clues) -> Vec<SessionFile> {
    let is_held_by = |id: &str, pid: u32| {
        let lock = folder(clues.account, id).join(format!("inuse.{pid}.lock"));
        is_identifier(id) && lock.exists()
    };
    let follow = |id: &str| SessionFile::Lines(folder(clues.account, id).join(EVENTS_FILE));
    if let Some(id) = clues.conversation
        && is_held_by(id, clues.pid)
    {
        return vec![follow(id)];
    }
    // Until a hook has come, the pid may be that of npm's launcher, whose child is the agent.
    let pids = [vec![clues.pid], os::children(clues.pid)].concat();
    let open = json::read(&clues.account.join("open-sessions-state.json")).unwrap_or_default();
    let open = open.as_object().into_iter().flat_map(|it| it.keys());
    let mut ids = clues
        .conversation
        .into_iter()
        .chain(open.map(String::as_str));
    let held = ids.find(|id| pids.iter().any(|&pid| is_held_by(id, pid)));
    // A process that has ended holds no lock.
    Vec::from_iter(held.or(clues.conversation).map(follow))
}
