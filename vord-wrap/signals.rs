//! Signals that come for the wrapper are meant for the agent.

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use rustix::process::{Pid, Signal};
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;
use vord::logging::OrLog;

const FORWARDED: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

/// Signals that are caught. The descriptor is readable when one has come.
pub struct Caught(SignalDelivery<UnixStream, SignalOnly>);

impl Caught {
    /// Catches the forwarded signals and `more`. A forwarded one that is ignored, as under nohup,
    /// stays so for the agent to inherit.
    pub fn new(more: &[c_int]) -> io::Result<Self> {
        let mut wanted: Vec<c_int> = more.to_vec();
        for signal in FORWARDED {
            if swap_action(signal, None).sa_sigaction != libc::SIG_IGN {
                wanted.push(signal);
            }
        }
        let (read, write) = UnixStream::pair()?;
        let delivery = SignalDelivery::with_pipe(read, write, SignalOnly, wanted)?;
        unblock(more);
        Ok(Self(delivery))
    }

    /// The signals that have come since the last call.
    pub fn take(&mut self) -> Vec<c_int> {
        self.0.pending().collect()
    }
}

impl AsFd for Caught {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.get_read().as_fd()
    }
}

pub fn asks_to_end(signal: c_int) -> bool {
    matches!(signal, SIGHUP | SIGINT | SIGQUIT | SIGTERM)
}

/// Past a limit on file size a write must fail, and not kill the wrapper. It is caught and not
/// ignored, so that the agent does not inherit this.
pub fn survive_file_size_limit() {
    signal_hook::flag::register(SIGXFSZ, Arc::default()).or_log("catch SIGXFSZ");
}

pub fn send(pid: u32, signal: c_int) {
    if let (Some(pid), Some(signal)) = (to_pid(pid), Signal::from_named_raw(signal)) {
        rustix::process::kill_process(pid, signal).or_log("signal a process");
    }
}

pub fn send_to_group(group: u32, signal: c_int) {
    if let (Some(group), Some(signal)) = (to_pid(group), Signal::from_named_raw(signal)) {
        rustix::process::kill_process_group(group, signal).or_log("signal a process group");
    }
}

pub fn group_exists(group: u32) -> bool {
    to_pid(group).is_some_and(|group| rustix::process::test_kill_process_group(group).is_ok())
}

/// Stops the wrapper's whole job, and returns once it is continued. Only on the main thread does
/// the stop come before the call returns. Without a job-control shell the kernel discards it, as it
/// would for the bare agent.
pub fn stop_own_job(signal: c_int) {
    let Some(named) = Signal::from_named_raw(signal) else {
        return;
    };
    with_default_action(signal, || {
        rustix::process::kill_current_process_group(named).or_log("stop the job");
    });
}

/// Like [`stop_own_job`], for the wrapper alone.
pub fn stop_self(signal: c_int) {
    with_default_action(signal, || {
        signal_hook::low_level::raise(signal).or_log("stop the wrapper");
    });
}

/// Safe between fork and exec.
pub fn ignore(signal: c_int, ignored: bool) {
    let disposition = if ignored {
        libc::SIG_IGN
    } else {
        libc::SIG_DFL
    };
    // SAFETY: neither disposition runs any code.
    unsafe { libc::signal(signal, disposition) };
}

fn to_pid(number: u32) -> Option<Pid> {
    Pid::from_raw(number.try_into().ok()?)
}

/// A parent's mask is inherited, and a blocked SIGCHLD would hide the agent's end.
fn unblock(signals: &[c_int]) {
    // SAFETY: the set is initialised before it is used.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
    }
}

fn with_default_action(signal: c_int, step: impl FnOnce()) {
    let handler = swap_action(signal, None);
    let mut default = handler;
    default.sa_sigaction = libc::SIG_DFL;
    swap_action(signal, Some(&default));
    step();
    swap_action(signal, Some(&handler));
}

/// Returns the signal's action until now.
fn swap_action(signal: c_int, next: Option<&libc::sigaction>) -> libc::sigaction {
    let next = next.map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: zeroes are a valid sigaction, and `next` comes from an earlier call.
    unsafe {
        let mut before: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, next, &mut before);
        before
    }
}
