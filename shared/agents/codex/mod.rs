//! OpenAI's Codex CLI.

mod boxes;
mod conversations;
mod dialogue;
mod flags;
mod notes;
mod signals;
mod tools;
mod unwrapped;
mod wiring;

use std::path::{Path, PathBuf};

use super::files::{Clues, SessionFile, file_name};
use super::{AccountPlace, Agent, QuotaSource};
use crate::os;
use crate::record::Freedom;
use crate::typing::Keyboard;

pub static CODEX: Agent = Agent {
    name: "codex",
    app: "codex",
    package: "@openai/codex",
    account: AccountPlace {
        variable: "CODEX_HOME",
        usual: ".codex",
    },
    grammar: flags::GRAMMAR,
    rules: include_str!("rules.toml"),
    new_adapter: || Box::new(signals::CodexAdapter::default()),
    files,
    harmful_variables: &[],
    title_marks: None,
    tool_variables: &["CODEX_THREAD_ID"],
    free_modes: &[("danger-full-access", Freedom::Unchecked)],
    keyboard: Some(Keyboard {
        prompt_sign: Some("›"),
        has_placeholder: true,
        insert_mode_mark: Some("INSERT"),
        confirms_prompts: true,
        ..Keyboard::PLAIN
    }),
    boxes: Some(&boxes::STYLE),
    unwrapped: Some(unwrapped::search),
    wiring: Some(&wiring::CodexWiring),
    notes: Some(&notes::CodexNotes),
    tools: Some(&tools::CodexTools),
    conversations: Some(&conversations::CodexConversations),
    quota: Some(QuotaSource {
        needs: "a session whose rollout file vord can follow",
        arguments: |_| Vec::new(),
    }),
};

/// Codex holds its rollouts open, which is exact even with two sessions in one folder and no hooks.
fn files(clues: &Clues) -> Vec<SessionFile> {
    let is_rollout = |name: &str| name.starts_with("rollout-") && name.ends_with(".jsonl");
    let mut paths = open_files(clues.pid, |path| file_name(path).is_some_and(is_rollout));
    if clues.conversation.is_some() {
        paths.push(clues.account.join(conversations::TITLES));
    }
    paths.into_iter().map(SessionFile::Lines).collect()
}

/// The files of one kind that the Codex at or below `pid` has open.
fn open_files(pid: u32, is_of_kind: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let held_by = |pid: u32| {
        let mut paths = os::open_files(pid);
        paths.retain(|path| is_of_kind(path));
        paths.sort();
        paths.dedup();
        paths
    };
    let own = held_by(pid);
    if !own.is_empty() {
        return own;
    }
    // Any number of launchers may stay above it. The nearest process that holds such a file is the
    // agent, and one below that is a nested run.
    let mut held = os::descendants(pid).into_iter().map(held_by);
    held.find(|held| !held.is_empty()).unwrap_or_default()
}
