//! What a conversation already knows, read from the notes in its own transcript.

use vord::config::teamwork::Scope;
use vord::record::{Guidance, Told, fingerprint};
use vord::text::is_identifier;

use super::blocks::{
    self, ALONE, BOARD, GUIDANCE, GUIDANCE_WITHDRAWN, MANUAL, PEER_CHANGES, PEER_LIST, RULES,
    STOPPED,
};
use super::compose::{guidance_lines, rules_fingerprint, unsent_guidance};
use super::situation::Situation;

/// Should a transcript stop showing notes at all, they must not be repeated for ever.
const MAX_STRAYS_IN_A_ROW: u8 = 3;

/// Checks that the last note reached the main conversation, and did not stray into a side one.
#[derive(Default)]
pub struct Strays {
    last: Option<SentNote>,
    in_a_row: u8,
}

struct SentNote {
    text: String,
    /// What had been told before it.
    before: Told,
}

impl Strays {
    pub fn watch(&mut self, note: &str, before: &Told) {
        self.last = Some(SentNote {
            text: note.to_owned(),
            before: before.clone(),
        });
    }

    /// `told`, less the last note if the transcript's `past` notes lack it.
    pub fn correct(&mut self, told: Told, past: impl FnOnce() -> Option<Vec<String>>) -> Told {
        let Some(sent) = self.last.take() else {
            return told;
        };
        if sent.before.conversation != told.conversation {
            return told;
        }
        let holds_it = |past: Vec<String>| past.iter().any(|note| note.contains(&sent.text));
        if past().is_none_or(holds_it) {
            self.in_a_row = 0;
            return told;
        }
        self.in_a_row = self.in_a_row.saturating_add(1);
        if self.in_a_row > MAX_STRAYS_IN_A_ROW {
            return told;
        }
        sent.before
    }
}

/// For a conversation that was resumed or forked. `past` holds the notes since the last compaction,
/// oldest first. In doubt, a block is sent again.
pub fn told(past: &[String], situation: &Situation, mut told: Told) -> Told {
    let rules =
        blocks::working_rules(situation).unwrap_or_else(|| blocks::rules_pointer(situation));
    if is_in_force(past, &rules, &[RULES]) {
        told.working_rules = rules_fingerprint(situation);
    }
    let lines = guidance_lines(situation, Scope::Project);
    let guidance = blocks::guidance(&lines);
    let outdating = [GUIDANCE, GUIDANCE_WITHDRAWN, ALONE];
    if !guidance.is_empty() && is_in_force(past, &guidance.join("\n\n"), &outdating) {
        told.guidance = Some(Guidance {
            blocks: guidance.len(),
            ..unsent_guidance(situation, &lines)
        });
    }
    if let Some(board) = &situation.board
        && is_in_force(past, &blocks::board(situation, board), &[BOARD])
    {
        told.board = Some((fingerprint(&board.project), board.revision));
    }
    told.manual = past.iter().any(|note| note.contains(MANUAL));
    told.peers = peers(past);
    told
}

/// Whether a note holds `block`, and no later note has one of the headings that outdate it.
fn is_in_force(past: &[String], block: &str, outdating: &[&str]) -> bool {
    for note in past.iter().rev() {
        if note.contains(block) {
            return true;
        }
        if outdating.iter().any(|heading| note.contains(heading)) {
            return false;
        }
    }
    false
}

/// Replays the arrivals and departures.
fn peers(past: &[String]) -> Vec<String> {
    let mut peers: Vec<String> = Vec::new();
    let mut in_list = false;
    for line in past.iter().flat_map(|note| note.lines()) {
        if line.starts_with(PEER_LIST) || line.starts_with(ALONE) {
            peers.clear();
        }
        let item = line.strip_prefix("- ");
        match item.and_then(|item| item.split_once(' ')) {
            Some((id, news)) if in_list && is_identifier(id) => {
                peers.retain(|known| known != id);
                if !news.starts_with(STOPPED) {
                    peers.push(id.to_owned());
                }
            }
            _ => in_list = line.starts_with(PEER_LIST) || line == PEER_CHANGES,
        }
    }
    peers
}
