//! Keeps apart the prompts with which sessions go on after a limit, since they share an account.

use std::fs::{File, read_to_string};
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use vord::clock::{Millis, Moment, SECOND, UnixTime};
use vord::disk;
use vord::store::Store;

const APART: Millis = 20 * SECOND;
/// The supervisor waits for this lock, and its holder may have been suspended.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// What a session is told when it asks to continue.
pub enum Slot {
    Granted,
    NotBefore(UnixTime),
}

/// Nothing is reserved, so a session that gives up or dies keeps no other waiting.
pub fn claim(store: &Store, now: Moment) -> Result<Slot> {
    let file = disk::lock_within(&store.continued_file(), LOCK_TIMEOUT)?;
    // It is a cache: text that is no time counts as none.
    let last = read_to_string(store.continued_file())
        .unwrap_or_default()
        .parse::<Millis>();
    // Another session may have read the clock later and locked sooner. A time that is further
    // ahead is from before the clock was set back.
    if let Ok(last) = last
        && now.wall.abs_diff(last) < APART.unsigned_abs()
    {
        let rounded_up = UnixTime::from_wall(last + APART + SECOND - 1);
        return Ok(Slot::NotBefore(rounded_up));
    }
    write(&file, now)?;
    Ok(Slot::Granted)
}

/// The prompt has been taken, and the next session's wait counts from now.
pub fn renew(store: &Store, now: Moment) -> Result<()> {
    let file = disk::lock_within(&store.continued_file(), LOCK_TIMEOUT)?;
    write(&file, now)
}

fn write(mut file: &File, now: Moment) -> Result<()> {
    file.set_len(0)?;
    Ok(write!(file, "{}", now.wall)?)
}
