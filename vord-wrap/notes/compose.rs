//! What to send: a pure function of the situation and of what the conversation has been told.

use vord::clock::{MINUTE, Millis};
use vord::config::teamwork::{Manual, Scope};
use vord::record::{Guidance, Told, fingerprint};

use super::blocks;
use super::situation::Situation;

const THROTTLE: Millis = 10 * MINUTE;

/// The note, which may be empty, and what the conversation knows once it has arrived.
pub fn note(situation: &Situation, told: &Told) -> (String, Told) {
    let mut draft = Draft {
        situation,
        text: String::new(),
        told: told.clone(),
    };
    if draft.working_rules() {
        draft.teamwork();
        draft.board();
        draft.manual();
    }
    (draft.text, draft.told)
}

/// The list of peers and the throttle stay: a summary keeps who was there, but not the letter of a rule.
pub fn after_compaction(told: Told) -> Told {
    Told {
        working_rules: None,
        manual: false,
        guidance: None,
        board: None,
        list_is_gone: true,
        ..told
    }
}

pub fn after_resume(told: Told) -> Told {
    if told.list_is_gone {
        Told {
            peers: Vec::new(),
            ..told
        }
    } else {
        told
    }
}

/// The instruction and the rules that fire. With peers only in other projects the instruction starts no note,
/// but one that was `given` goes on holding.
pub fn guidance_lines(situation: &Situation, given: bool) -> Vec<&str> {
    let config = &situation.config;
    let firing = config
        .rules
        .iter()
        .filter(|rule| rule.fires(situation.peers_in(rule.scope)));
    let mut lines: Vec<&str> = firing.map(|rule| rule.text.as_str()).collect();
    let applies = !lines.is_empty()
        || situation.peers_in(if given { Scope::All } else { Scope::Project }) > 0;
    if applies && !config.instruction.0.is_empty() {
        lines.insert(0, &config.instruction.0);
    }
    lines
}

/// `lines` with none of their blocks sent yet. No lines have the fingerprint 0.
pub fn guidance_of(situation: &Situation, lines: &[&str]) -> Guidance {
    let config = &situation.config;
    let rules = config
        .rules
        .iter()
        .map(|rule| format!("{:?}{}{}{}", rule.scope, rule.op, rule.count, rule.text));
    let configured: String = rules.chain([config.instruction.0.clone()]).collect();
    Guidance {
        text: fingerprint(&lines.join("\n")),
        config: fingerprint(&configured),
        blocks: 0,
    }
}

/// `None` when there are no rules.
pub fn rules_fingerprint(situation: &Situation) -> Option<u32> {
    let rules = situation
        .working_rules
        .as_ref()
        .unwrap_or(&situation.rules_path);
    (!rules.is_empty()).then(|| fingerprint(rules))
}

struct Draft<'a> {
    situation: &'a Situation,
    text: String,
    told: Told,
}

impl Draft<'_> {
    /// Adds a block whole or not at all.
    fn add(&mut self, block: &str) -> bool {
        let longer = if self.text.is_empty() {
            block.to_owned()
        } else {
            format!("{}\n\n{block}", self.text)
        };
        let fits = self.situation.channel.holds(&longer);
        if fits {
            self.text = longer;
        }
        fits
    }

    /// Tells whether other blocks may follow.
    fn working_rules(&mut self) -> bool {
        let present = rules_fingerprint(self.situation);
        if std::mem::replace(&mut self.told.working_rules, present) == present {
            return true;
        }
        if present.is_none() {
            return self.add(blocks::RULES_WITHDRAWN);
        }
        let block = blocks::working_rules(self.situation);
        self.add(
            block
                .as_deref()
                .unwrap_or(&blocks::rules_pointer(self.situation)),
        );
        block.is_some()
    }

    fn teamwork(&mut self) {
        let situation = self.situation;
        let was_given = self.told.guidance.is_some_and(|before| before.text != 0);
        let lines = guidance_lines(situation, was_given);
        let mut guidance = guidance_of(situation, &lines);
        let is_due = situation.is_prompt
            && self
                .told
                .noted_at
                .is_none_or(|at| !(0..THROTTLE).contains(&situation.now.saturating_sub(at)));
        let known = &self.told.peers;
        let peers_differ =
            known.len() != situation.peers.len() || !known.iter().all(|id| situation.has_peer(id));
        let withdraws = was_given && lines.is_empty();
        if peers_differ && (is_due || known.is_empty()) {
            if !self.add(&blocks::peers(situation, known, withdraws)) {
                return;
            }
            self.told.list_is_gone &= !self.told.peers.is_empty();
            self.told.peers = situation.peers.iter().map(|peer| peer.id.clone()).collect();
            self.told.noted_at = Some(situation.now);
        } else if let Some(before) = self.told.guidance {
            // What the user has just changed is not held back, nor what was only waiting for room.
            let is_urgent = before.config != guidance.config || was_given && before.blocks == 0;
            if before.text == guidance.text {
                guidance.blocks = before.blocks;
            } else if !is_due && !is_urgent || withdraws && !self.add(blocks::GUIDANCE_WITHDRAWN) {
                return;
            } else if is_due {
                self.told.noted_at = Some(situation.now);
            }
        } else if !lines.is_empty() {
            self.told.noted_at.get_or_insert(situation.now);
        }
        let blocks = blocks::guidance(&lines);
        guidance.blocks += blocks
            .iter()
            .skip(guidance.blocks)
            .take_while(|block| self.add(block))
            .count();
        // With nothing in force and no peers known, the next news counts as the first.
        self.told.guidance =
            Some(guidance).filter(|_| !lines.is_empty() || !self.told.peers.is_empty());
    }

    fn board(&mut self) {
        let Some(board) = self
            .situation
            .board
            .as_ref()
            .filter(|_| self.situation.is_prompt)
        else {
            return;
        };
        let project = fingerprint(&board.project);
        let since = self
            .told
            .board
            .filter(|&(told, _)| told == project)
            .map(|(_, revision)| revision);
        let block = match since.filter(|since| (board.forgotten..=board.revision).contains(since)) {
            Some(since) => blocks::board_changes(self.situation, board, since),
            None => Some(blocks::board(self.situation, board)),
        };
        if block.is_none_or(|block| self.add(&block)) {
            self.told.board = Some((project, board.revision));
        }
    }

    fn manual(&mut self) {
        let (situation, told) = (self.situation, &self.told);
        let has_company = told.guidance.is_some() && situation.peers_in(Scope::All) > 0;
        let has_board = told.board.is_some() && situation.board.is_some();
        let is_wanted = has_company || has_board || situation.config.manual == Manual::Always;
        if is_wanted && !told.manual && !situation.channel.is_shown {
            self.told.manual = self.add(&blocks::manual(situation));
        }
    }
}
