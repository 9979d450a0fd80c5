//! What a conversation already knows, read from the notes in its own transcript.

use vord::record::{Guidance, Told, fingerprint};
use vord::text::is_identifier;

use super::blocks::{
    self, ALONE, BOARD, GUIDANCE, GUIDANCE_WITHDRAWN, MANUAL, PEER_CHANGES, PEER_LIST, RULES,
    STOPPED,
};
use super::compose::{guidance_lines, guidance_of, rules_fingerprint};
use super::situation::Situation;

/// Should a transcript stop showing notes at all, they must not be repeated for ever.
const MAX_STRAYS_IN_A_ROW: u8 = 3;

/// Checks that the last note reached the main conversation.
#[derive(Default)]
pub struct Strays {
    /// The note, and what had been told before it.
    last: Option<(String, Told)>,
    in_a_row: u8,
}

impl Strays {
    pub fn watch(&mut self, note: &str, before: &Told) {
        self.last = Some((note.to_owned(), before.clone()));
    }

    /// `told`, less the last note if the transcript lacks it.
    pub fn correct(&mut self, told: Told, past: impl FnOnce() -> Option<Vec<String>>) -> Told {
        let last = self
            .last
            .take()
            .filter(|(_, before)| before.conversation == told.conversation);
        let Some((note, before)) = last else {
            return told;
        };
        let has_strayed = past().is_some_and(|past| !past.iter().any(|seen| seen.contains(&note)));
        self.in_a_row = if has_strayed {
            self.in_a_row.saturating_add(1)
        } else {
            0
        };
        if (1..=MAX_STRAYS_IN_A_ROW).contains(&self.in_a_row) {
            before
        } else {
            told
        }
    }
}

/// For a conversation that was resumed or forked. `past` holds the notes since the last compaction, oldest first. In doubt, a block is sent again.
pub fn told(past: &[String], situation: &Situation, blank: Told) -> Told {
    // A later block of a kind outdates the earlier ones.
    let stands = |block: &str, headings: &[&str]| {
        let is_of_kind = |note: &&String| {
            note.contains(block) || headings.iter().any(|mark| note.contains(mark))
        };
        past.iter()
            .rfind(is_of_kind)
            .is_some_and(|note| note.contains(block))
    };
    let rules =
        blocks::working_rules(situation).unwrap_or_else(|| blocks::rules_pointer(situation));
    let lines = guidance_lines(situation, false);
    let blocks = blocks::guidance(&lines);
    let has_guidance =
        !blocks.is_empty() && stands(&blocks.join("\n\n"), &[GUIDANCE, GUIDANCE_WITHDRAWN, ALONE]);
    let board = situation
        .board
        .as_ref()
        .filter(|board| stands(&blocks::board(situation, board), &[BOARD]));
    Told {
        working_rules: rules_fingerprint(situation).filter(|_| stands(&rules, &[RULES])),
        manual: past.iter().any(|note| note.contains(MANUAL)),
        peers: peers(past),
        guidance: has_guidance.then(|| Guidance {
            blocks: blocks.len(),
            ..guidance_of(situation, &lines)
        }),
        board: board.map(|board| (fingerprint(&board.project), board.revision)),
        ..blank
    }
}

/// Replays the arrivals and departures.
fn peers(past: &[String]) -> Vec<String> {
    let (mut peers, mut in_list) = (Vec::<String>::new(), false);
    for line in past.iter().flat_map(|note| note.lines()) {
        match line
            .strip_prefix("- ")
            .and_then(|entry| entry.split_once(' '))
        {
            Some((id, news)) if in_list && is_identifier(id) => {
                peers.retain(|known| known != id);
                peers.extend((!news.starts_with(STOPPED)).then(|| id.to_owned()));
            }
            _ => in_list = line.starts_with(PEER_LIST) || line == PEER_CHANGES,
        }
        if line.starts_with(PEER_LIST) || line.starts_with(ALONE) {
            peers.clear();
        }
    }
    peers
}
