//! What differs between Linux and macOS.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

mod running;

pub use system::{
    arguments, children, executable_name, inner_pid, interrupt_accept, lock_holders, open_files,
    parent, process, process_name, processes, standard_input, time_awake, working_directory,
};

pub use running::Process;

use std::collections::BTreeMap;
use std::os::fd::{AsRawFd, BorrowedFd};

/// Far more than a launcher starts. An agent's tools may start thousands.
const MAX_DESCENDANTS: usize = 256;

/// No process is nested deeper than this, and a reused pid could make a loop.
const MAX_ANCESTORS: usize = 64;

/// `pid` and the processes above it, the nearest first.
pub fn ancestry(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |&pid| parent(pid)).take(MAX_ANCESTORS)
}

/// The processes below `pid`, the nearest first.
pub fn descendants(pid: u32) -> Vec<u32> {
    let mut found = children(pid);
    let mut next = 0;
    while next < found.len() && found.len() < MAX_DESCENDANTS {
        found.extend(children(found[next]));
        next += 1;
    }
    found
}

pub fn process_group(pid: u32) -> Option<u32> {
    // rustix rejects group 0, which a process has whose leader is outside its pid namespace.
    // SAFETY: getpgid takes no pointer.
    u32::try_from(unsafe { libc::getpgid(pid as i32) }).ok()
}

/// The process that leads the session of `pid`, as a rule a terminal's first shell.
pub fn session_leader(pid: u32) -> Option<u32> {
    // SAFETY: getsid takes no pointer.
    u32::try_from(unsafe { libc::getsid(pid as i32) }).ok()
}

/// The variables that a process was started with. It is empty where the system does not tell.
pub fn environment(pid: u32) -> BTreeMap<String, String> {
    let block = system::environment_block(pid).unwrap_or_default();
    let mut variables = BTreeMap::new();
    for entry in String::from_utf8_lossy(&block).split('\0') {
        if let Some((name, value)) = entry.split_once('=') {
            variables.insert(name.to_owned(), value.to_owned());
        }
    }
    variables
}

/// The process group that has a terminal. `None` unless that is this process's own terminal, or the
/// master of a PTY that is in use.
pub fn foreground_group(terminal: BorrowedFd) -> Option<u32> {
    // rustix rejects group 0, which a terminal has between two sessions.
    // SAFETY: the descriptor is open.
    let group = unsafe { libc::tcgetpgrp(terminal.as_raw_fd()) };
    u32::try_from(group).ok().filter(|&group| group > 0)
}
