//! Checks that sessions can be kept and read, and that their wrappers keep them up to date.

use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use vord::clock::Moment;
use vord::store::{STATE_VARIABLE, Session, Store};
use vord::text::show_path;

use super::Finding;

/// Room for a few records.
const PROBE_BYTES: usize = 64 * 1024;

pub fn check(store: &Store) -> Vec<Finding> {
    let listing = store.live(Moment::now());
    let root = show_path(store.root());
    let mut findings = vec![match probe(&store.live_directory()) {
        Ok(()) => {
            let count = listing.sessions.len();
            Finding::good(format!("state is kept in {root}; live sessions: {count}"))
        }
        Err(error) if is_full(&error) => Finding::fault(
            format!("the disk of {root} is full, so lights may be wrong: {error}"),
            "free some space; `vord-history prune` removes old recordings",
        ),
        Err(error) => Finding::fault(
            format!("sessions cannot be kept in {root}: {error}"),
            format!("make it a directory that you can write to, or set {STATE_VARIABLE} to one"),
        ),
    }];
    findings.extend(check_privacy(store.root()));
    findings.extend(check_privacy(&store.live_directory()));
    if vord::env::variable(STATE_VARIABLE).is_some() {
        findings.push(Finding::note(
            format!("{STATE_VARIABLE} is set"),
            "set it for tmux and for desktop bars too: they do not read your shell's rc file",
        ));
    }
    for warning in listing.warnings {
        findings.push(Finding::fault(warning, "upgrade vord, or delete that file"));
    }
    findings.extend(listing.sessions.iter().filter_map(check_session));
    findings
}

/// Writes an unnamed file where the directory is or would be made. Only a write shows a quota or
/// a lack of inodes.
fn probe(directory: &Path) -> io::Result<()> {
    let existing = directory.ancestors().find(|path| path.exists());
    let mut file = tempfile::tempfile_in(existing.unwrap_or(directory))?;
    file.write_all(&[b' '; PROBE_BYTES])
}

fn is_full(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}

fn check_privacy(directory: &Path) -> Option<Finding> {
    let metadata = directory.metadata().ok()?;
    if !metadata.is_dir() || metadata.permissions().mode() & 0o077 == 0 {
        return None;
    }
    let path = show_path(directory);
    let quoted = shlex::try_quote(&path).ok()?;
    Some(Finding::fault(
        format!("other users can look into {path}"),
        format!("chmod 700 {quoted}"),
    ))
}

fn check_session(session: &Session) -> Option<Finding> {
    let id = &session.record.id;
    let restart = "quit that agent and resume it";
    if session.is_unreliable {
        Some(Finding::note(
            format!("session {id} is stale: its record cannot be written, or is a later release's"),
            "free some space on the disk, or upgrade vord",
        ))
    } else if session.record.output_stalled {
        Some(Finding::note(
            format!("session {id} is stale: its terminal takes no output"),
            "press Ctrl-Q there, or reconnect to it",
        ))
    } else if session.is_stale() {
        let what = format!("session {id} is stale: its wrapper is frozen");
        Some(Finding::note(what, restart))
    } else if session.record.socket.is_none() {
        let what = format!("the wrapper of session {id} has no socket");
        Some(Finding::note(what, restart))
    } else {
        None
    }
}
