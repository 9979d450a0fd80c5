//! What to send: a pure function of the situation and of what the conversation has been told.
//!
//! "Guidance" is the user's instruction for teamwork, with those of their rules that fire.

use vord::clock::{MINUTE, Millis};
use vord::config::teamwork::{Manual, Scope};
use vord::record::{Guidance, Told, fingerprint};

use super::blocks;
use super::situation::Situation;

/// Changes among the peers are told no more often than this.
const NEWS_INTERVAL: Millis = 10 * MINUTE;

/// The note, which may be empty, and what the conversation knows once it has arrived.
pub fn note(situation: &Situation, told: &Told) -> (String, Told) {
    let mut draft = Draft {
        situation,
        text: String::new(),
        told: told.clone(),
    };
    let may_go_on = draft.add_working_rules();
    if may_go_on {
        draft.add_teamwork();
        draft.add_board();
        draft.add_manual();
    }
    (draft.text, draft.told)
}

/// A summary keeps who was there, but not the exact text of a rule. So the peers and the time of
/// the last news stay, and all else is sent again.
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

/// A resumed conversation gets the list of peers again if a compaction took it.
pub fn after_resume(mut told: Told) -> Told {
    if told.list_is_gone {
        told.peers.clear();
    }
    told
}

/// The instruction and the rules that fire. The instruction also holds without a rule while there
/// are peers in `scope`.
pub fn guidance_lines(situation: &Situation, scope: Scope) -> Vec<&str> {
    let config = &situation.config;
    let mut lines: Vec<&str> = Vec::new();
    for rule in &config.rules {
        if rule.fires(situation.peers_in(rule.scope)) {
            lines.push(&rule.text);
        }
    }
    let applies = !lines.is_empty() || situation.peers_in(scope) > 0;
    if applies && let Some(instruction) = config.instruction.text() {
        lines.insert(0, instruction);
    }
    lines
}

/// `lines` with none of their blocks sent yet.
pub fn unsent_guidance(situation: &Situation, lines: &[&str]) -> Guidance {
    let mut configured = String::new();
    for rule in &situation.config.rules {
        configured += &format!("{:?}{}{}{}", rule.scope, rule.op, rule.count, rule.text);
    }
    configured.extend(situation.config.instruction.text());
    Guidance {
        text: fingerprint(&lines.join("\n")),
        config: fingerprint(&configured),
        blocks: 0,
    }
}

/// `None` when there are no rules. Those that cannot be read are known by their path.
pub fn rules_fingerprint(situation: &Situation) -> Option<u32> {
    match &situation.working_rules {
        Some(rules) if rules.is_empty() => None,
        Some(rules) => Some(fingerprint(rules)),
        None => Some(fingerprint(&situation.rules_path)),
    }
}

/// A note that is being put together.
struct Draft<'a> {
    situation: &'a Situation,
    text: String,
    /// What the conversation will know with the blocks so far.
    told: Told,
}

impl Draft<'_> {
    /// Adds a block whole or not at all, and tells which.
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

    /// Tells whether other blocks may follow. A pointer to the rules goes alone.
    fn add_working_rules(&mut self) -> bool {
        let present = rules_fingerprint(self.situation);
        if self.told.working_rules == present {
            return true;
        }
        self.told.working_rules = present;
        if present.is_none() {
            return self.add(blocks::RULES_WITHDRAWN);
        }
        if let Some(block) = blocks::working_rules(self.situation) {
            return self.add(&block);
        }
        self.add(&blocks::rules_pointer(self.situation));
        false
    }

    /// The peers, then the guidance, which is repeated with every change among them.
    fn add_teamwork(&mut self) {
        // Peers in other projects start no guidance, but keep one in force that was given.
        let was_given = self.was_guided();
        let scope = if was_given {
            Scope::All
        } else {
            Scope::Project
        };
        let lines = guidance_lines(self.situation, scope);
        let mut guidance = unsent_guidance(self.situation, &lines);
        let withdraws = was_given && lines.is_empty();
        if self.has_peer_news() {
            if !self.add_peers(withdraws) {
                return;
            }
        } else if let Some(before) = self.told.guidance {
            if before.text == guidance.text {
                guidance.blocks = before.blocks;
            } else if !self.replace_guidance(before, guidance, withdraws) {
                return;
            }
        } else if !lines.is_empty() {
            self.told.noted_at.get_or_insert(self.situation.now);
        }
        for block in blocks::guidance(&lines).iter().skip(guidance.blocks) {
            if !self.add(block) {
                break;
            }
            guidance.blocks += 1;
        }
        // With nothing in force and no peers known, the next news counts as the first.
        let is_quiet = lines.is_empty() && self.told.peers.is_empty();
        self.told.guidance = if is_quiet { None } else { Some(guidance) };
    }

    /// Whether the conversation was given guidance that had any text.
    fn was_guided(&self) -> bool {
        let guidance = self.told.guidance;
        guidance.is_some_and(|before| before.text != fingerprint(""))
    }

    /// A clock that was set back does not hold news up.
    fn is_news_due(&self) -> bool {
        let now = self.situation.now;
        let is_recent = |at: Millis| (0..NEWS_INTERVAL).contains(&now.saturating_sub(at));
        self.situation.is_prompt && !self.told.noted_at.is_some_and(is_recent)
    }

    /// The first peers are told at once, and later changes when news is due.
    fn has_peer_news(&self) -> bool {
        let known = &self.told.peers;
        let is_same = known.len() == self.situation.peers.len()
            && known.iter().all(|id| self.situation.has_peer(id));
        !is_same && (known.is_empty() || self.is_news_due())
    }

    /// Tells whether the block had room.
    fn add_peers(&mut self, withdraws_guidance: bool) -> bool {
        let situation = self.situation;
        let block = blocks::peers(situation, &self.told.peers, withdraws_guidance);
        if !self.add(&block) {
            return false;
        }
        let was_whole_list = self.told.peers.is_empty();
        if was_whole_list {
            self.told.list_is_gone = false;
        }
        self.told.peers = situation.peers.iter().map(|peer| peer.id.clone()).collect();
        self.told.noted_at = Some(situation.now);
        true
    }

    /// Tells whether changed guidance takes the place of the old one in this note. It waits like
    /// other news, unless the user has just changed it or the old one never had room.
    fn replace_guidance(&mut self, before: Guidance, after: Guidance, withdraws: bool) -> bool {
        let never_arrived = self.was_guided() && before.blocks == 0;
        let is_urgent = before.config != after.config || never_arrived;
        let is_due = self.is_news_due();
        if !is_due && !is_urgent {
            return false;
        }
        if withdraws && !self.add(blocks::GUIDANCE_WITHDRAWN) {
            return false;
        }
        if is_due {
            self.told.noted_at = Some(self.situation.now);
        }
        true
    }

    /// The whole board with the first prompt, and its changes with later ones.
    fn add_board(&mut self) {
        let situation = self.situation;
        let Some(board) = &situation.board else {
            return;
        };
        if !situation.is_prompt {
            return;
        }
        let project = fingerprint(&board.project);
        let remembered = board.forgotten..=board.revision;
        let block = match self.told.board {
            Some((told, since)) if told == project && remembered.contains(&since) => {
                blocks::board_changes(situation, board, since)
            }
            _ => Some(blocks::board(situation, board)),
        };
        if let Some(block) = block
            && !self.add(&block)
        {
            return;
        }
        self.told.board = Some((project, board.revision));
    }

    fn add_manual(&mut self) {
        let situation = self.situation;
        let has_company = self.told.guidance.is_some() && situation.peers_in(Scope::All) > 0;
        let has_board = self.told.board.is_some() && situation.board.is_some();
        let is_wanted = has_company || has_board || situation.config.manual == Manual::Always;
        if is_wanted && !self.told.manual && !situation.channel.is_shown {
            self.told.manual = self.add(&blocks::manual(situation));
        }
    }
}
