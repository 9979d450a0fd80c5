//! Who may write to whom.

use anyhow::{Result, ensure};

use crate::agents;
use crate::config::Config;
use crate::config::teamwork::{Reach, Teamwork};
use crate::record::{Freedom, Kind, Record};
use crate::store::Store;
use crate::store::inbox::{Inbox, Kinship};

/// The error says why `sender` may not write to `receiver`.
pub fn may_write(store: &Store, sender: &Record, receiver: &Record, config: &Config) -> Result<()> {
    let id = &receiver.id;
    let reach = config.teamwork.messages;
    ensure!(
        reach != Reach::Off,
        "messages are off, by `messages` under [teamwork] or by a fault in the config"
    );
    ensure!(*id != sender.id, "session {id} is the sender itself");
    ensure!(receiver.facts.end.is_none(), "session {id} has ended");
    ensure!(
        receiver.kind == Kind::Agent,
        "session {id} takes no messages, since vord-wrap does not run an agent there itself"
    );
    ensure!(
        receiver.messages.is_some(),
        "session {id} takes no messages: it has neither hooks nor a terminal, \
         runs under an older vord-wrap, or has no wrapper"
    );
    if kinship(sender, receiver).is_some() {
        return Ok(());
    }
    ensure!(
        reach == Reach::All || sender.place.project == receiver.place.project,
        "session {id} is in another project; the user can allow that with \
         `messages = \"all\"` under [teamwork]"
    );
    // A mode that is not known yet is looked at again before the delivery.
    let theirs = freedom(receiver).unwrap_or_default();
    let ours = freedom(sender).unwrap_or_default();
    ensure!(
        !shields(theirs, ours, &config.teamwork)
            || Inbox::read(store, id)?.written_to.contains_key(&sender.id),
        "session {id} runs without permission checks, so it takes messages only from its parent, \
         its children, a session that it has written to, and one as free as itself"
    );
    Ok(())
}

/// Whether a receiver is kept from a stranger, to whom it would lend its greater freedom.
pub fn shields(receiver: Freedom, stranger: Freedom, config: &Teamwork) -> bool {
    receiver > stranger && !config.reach_unchecked
}

/// `None` while an agent that has free modes has not told which one it is in.
pub fn freedom(record: &Record) -> Option<Freedom> {
    if record.launch.skips_checks {
        return Some(Freedom::Unchecked);
    }
    let free_modes = agents::named(record.agent()).map_or(&[][..], |agent| agent.free_modes);
    let about = &record.about;
    let Some(mode) = about.underlying_mode.as_ref().or(about.mode.as_ref()) else {
        // A free mode would have shown in the course of a turn.
        let has_had_time = record.facts.turns.iter().any(|turn| turn.ended.is_some());
        return (free_modes.is_empty() || has_had_time).then_some(Freedom::Checked);
    };
    let listed = free_modes.iter().find(|(name, _)| name == mode);
    Some(listed.map_or(Freedom::Checked, |(_, freedom)| *freedom))
}

/// What the sender is to the receiver.
pub fn kinship(sender: &Record, receiver: &Record) -> Option<Kinship> {
    if receiver.parent.as_ref() == Some(&sender.id) {
        Some(Kinship::Parent)
    } else if sender.parent.as_ref() == Some(&receiver.id) {
        Some(Kinship::Child)
    } else {
        None
    }
}
