//! How an agent takes notes for its model, and how its edits are seen coming.
//!
//! The defaults are the hook protocol that most agents share.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem::Finder;
use serde_json::{Value, json};

use crate::json::text;

#[derive(Clone, Copy)]
pub struct Channel {
    /// The most that one reply holds before the agent cuts it.
    pub budget: usize,
    pub unit: Unit,
    /// The user sees each note.
    pub is_shown: bool,
    /// A hook can put an edit to the user.
    pub can_ask: bool,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Bytes,
    Utf16,
}

impl Channel {
    pub fn measure(&self, text: &str) -> usize {
        match self.unit {
            Unit::Bytes => text.len(),
            Unit::Utf16 => text.encode_utf16().count(),
        }
    }

    pub fn holds(&self, text: &str) -> bool {
        self.measure(text) <= self.budget
    }
}

/// What a hook means for the model's context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoteTrigger {
    /// The reply reaches the model.
    pub is_heard: bool,
    pub is_prompt: bool,
    /// The conversation has only just been made.
    pub is_new: bool,
    /// Earlier notes have gone from the context.
    pub is_compaction: bool,
}

/// Where a tool call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Proposed,
    Applied,
    Failed,
    /// The user stopped the turn, and with it every call that was only proposed.
    Abandoned,
    /// The turn has ended by itself, so a call that was never reported was applied.
    Over,
}

pub trait Notes {
    fn channel(&self) -> Channel;

    fn trigger(&self, hook: &Value) -> NoteTrigger {
        usual_trigger(hook)
    }

    /// The hook's reply that gives `note` to the model.
    fn note_reply(&self, hook: &Value, note: &str) -> String {
        let output = json!({"hookEventName": hook["hook_event_name"], "additionalContext": note});
        json!({"hookSpecificOutput": output}).to_string()
    }

    /// What hooks have added to the hook's conversation since its last compaction, if its record can be found.
    fn past_notes(&self, hook: &Value, account: &Path) -> Option<Vec<String>>;

    /// Whether a prompt's note may go to a side conversation, which its hook does not show.
    fn notes_may_stray(&self) -> bool {
        false
    }

    fn stage(&self, hook: &Value) -> Option<Stage> {
        match text(hook, "hook_event_name") {
            "PreToolUse" => Some(Stage::Proposed),
            "PostToolUse" => Some(Stage::Applied),
            "PostToolUseFailure" => Some(Stage::Failed),
            "Interrupt" => Some(Stage::Abandoned),
            "Stop" => Some(Stage::Over),
            _ => None,
        }
    }

    fn call_id<'a>(&self, hook: &'a Value) -> &'a str {
        text(hook, "tool_use_id")
    }

    /// The files that the hook's tool call changes, as the model wrote them.
    fn edited_files<'a>(&self, hook: &'a Value) -> Vec<&'a str>;

    /// The hook's reply that stops a proposed call, or puts it to the user.
    fn objection(&self, reason: &str, asks: bool) -> String {
        let output = json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": if asks { "ask" } else { "deny" },
            "permissionDecisionReason": reason,
        });
        json!({"hookSpecificOutput": output}).to_string()
    }
}

pub(super) fn usual_trigger(hook: &Value) -> NoteTrigger {
    // A subagent has a context of its own.
    let event = if text(hook, "agent_id").is_empty() {
        text(hook, "hook_event_name")
    } else {
        ""
    };
    let source = if event == "SessionStart" {
        text(hook, "source")
    } else {
        ""
    };
    NoteTrigger {
        is_heard: matches!(event, "SessionStart" | "UserPromptSubmit"),
        is_prompt: event == "UserPromptSubmit",
        is_new: matches!(source, "startup" | "clear"),
        is_compaction: source == "compact",
    }
}

/// The end of a transcript: at most `length` bytes before `end`, which is the file's if not given.
pub(super) struct Stretch {
    pub end: Option<u64>,
    pub length: u64,
}

impl Stretch {
    /// A hook must be answered within a second, so even this has a limit.
    pub const ALL: Self = Self {
        end: None,
        length: 128 * 1024 * 1024,
    };
}

/// Calls `read` with each line that holds one of `marks`. The others are not parsed.
pub(super) fn search(
    transcript: &Path,
    stretch: Stretch,
    marks: &[&str],
    mut read: impl FnMut(Value),
) -> Option<()> {
    let mut file = transcript
        .is_file()
        .then(|| File::open(transcript).ok())
        .flatten()?;
    let end = stretch
        .end
        .or(file.metadata().ok().map(|file| file.len()))?;
    let start = file
        .seek(SeekFrom::Start(end.saturating_sub(stretch.length)))
        .ok()?;
    let finders: Vec<Finder> = marks.iter().map(Finder::new).collect();
    for line in BufReader::with_capacity(256 * 1024, file.take(end - start)).split(b'\n') {
        let line = line.ok()?;
        if finders.iter().any(|finder| finder.find(&line).is_some()) {
            read(crate::json::parse(&line).unwrap_or_default());
        }
    }
    Some(())
}
