//! An agent on a host may also show in a local wrapped `ssh`, whose session then mirrors it. Of the
//! two rows, one is listed.

use crate::destination::Destination;
use crate::status::State;
use crate::store::Session;
use crate::summary::{Summary, Via};

/// Adds a host's sessions to `listed`. `local` are the sessions that the local rows were made from.
pub fn merge(
    listed: &mut Vec<Summary>,
    local: &[Session],
    host: &Destination,
    mut far: Vec<Summary>,
) {
    let mut mirrors: Vec<&Session> = local
        .iter()
        .filter(|session| session.alive && session.record.about.guest.is_some())
        .collect();
    // Those that name their session choose first.
    mirrors.sort_by_key(|mirror| mirror.record.about.mirrored.is_none());
    for mirror in mirrors {
        let is_its_row = |row: &Summary| row.host.is_none() && row.id == mirror.record.id;
        let Some(row) = listed.iter().position(is_its_row) else {
            continue;
        };
        let Some(original) = find_original(mirror, host, &far) else {
            continue;
        };
        if far[original].wrapped {
            // Only the far wrapper can take an answer.
            let Summary { id, terminal, .. } = listed.swap_remove(row);
            far[original].via = Some(Via { id, terminal });
        } else {
            far.swap_remove(original);
        }
    }
    listed.extend(far);
}

/// A far wrapper names its session in its reports. Where none gets through, as from inside tmux,
/// it is a session of the same agent, in the same phase, on the host that `ssh` was given.
fn find_original(mirror: &Session, host: &Destination, far: &[Summary]) -> Option<usize> {
    let record = &mirror.record;
    let is_free = |row: &Summary| row.is_alive() && !row.unreachable && row.via.is_none();
    if let Some(id) = &record.about.mirrored {
        return far.iter().position(|row| is_free(row) && row.id == *id);
    }
    if !host.is_same_as(record.launch.destination.as_ref()?) {
        return None;
    }
    let is_in = |row: &Summary, phase: Phase| {
        let actual = row.raw_state.known().map(Phase::of);
        is_free(row) && row.agent == record.agent() && actual == Some(phase)
    };
    let phase = Phase::of(mirror.status.raw_state);
    let same = far.iter().position(|row| is_in(row, phase));
    if same.is_some() || phase != Phase::Blocked {
        return same;
    }
    // In the files of an agent without a wrapper, an open box can look like work.
    far.iter()
        .position(|row| !row.wrapped && is_in(row, Phase::Working))
}

/// As much of a state as an agent's screen and its own signals agree on.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Working,
    Blocked,
    Resting,
}

impl Phase {
    fn of(state: State) -> Self {
        match state {
            State::Working | State::Stalled => Self::Working,
            State::NeedsYou => Self::Blocked,
            _ => Self::Resting,
        }
    }
}
