//! Signals that come for the wrapper are meant for the agent.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{Pid, Signal};
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

const FORWARDED: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

pub struct Caught(SignalsInfo<WithRawSiginfo>);

impl Caught {
    /// Catches the forwarded signals and `more`. One that is ignored, as under nohup, stays so for the agent to inherit.
    pub fn new(more: &[c_int]) -> io::Result<Self> {
        let wanted = FORWARDED
            .iter()
            .filter(|&&signal| action(signal, None).sa_sigaction != libc::SIG_IGN);
        SignalsInfo::<WithRawSiginfo>::new(wanted.chain(more)).map(Self)
    }

    /// Calls `handle` on another thread with each signal, and whether a process sent it and not the terminal.
    pub fn each(mut self, mut handle: impl FnMut(c_int, bool) + Send + 'static) {
        // SAFETY: the field is a plain integer, whatever the kind of signal.
        std::thread::spawn(move || {
            self.0
                .forever()
                .for_each(|info| handle(info.si_signo, unsafe { info.si_pid() } != 0))
        });
    }
}

/// Past a limit on file size a write must fail, and not kill the wrapper. The agent inherits no handler.
pub fn survive_file_size_limit() {
    let _ = signal_hook::flag::register(libc::SIGXFSZ, Arc::new(AtomicBool::new(false)));
}

pub fn send(pid: u32, signal: c_int) {
    if let Some((pid, signal)) = Pid::from_raw(pid as i32).zip(Signal::from_named_raw(signal)) {
        let _ = rustix::process::kill_process(pid, signal);
    }
}

pub fn send_to_group(group: u32, signal: c_int) {
    if let Some((group, signal)) = Pid::from_raw(group as i32).zip(Signal::from_named_raw(signal)) {
        let _ = rustix::process::kill_process_group(group, signal);
    }
}

/// Stops the wrapper's job as Ctrl-Z would, and returns once it is continued. Only on the main thread does the
/// stop come before the call returns. Without a job-control shell the kernel discards it, as it would for the bare agent.
pub fn stop_own_job() {
    let mut default = action(SIGTSTP, None);
    default.sa_sigaction = libc::SIG_DFL;
    let handler = action(SIGTSTP, Some(&default));
    let _ = rustix::process::kill_current_process_group(Signal::TSTP);
    action(SIGTSTP, Some(&handler));
}

/// Safe between fork and exec.
pub fn ignore(signal: c_int, ignored: bool) {
    // SAFETY: neither disposition runs any code.
    unsafe {
        libc::signal(
            signal,
            if ignored {
                libc::SIG_IGN
            } else {
                libc::SIG_DFL
            },
        )
    };
}

/// The signal's action until now.
fn action(signal: c_int, next: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: zeroes are a valid sigaction, and `next` comes from an earlier call.
    unsafe {
        let mut before: libc::sigaction = std::mem::zeroed();
        libc::sigaction(
            signal,
            next.map_or(std::ptr::null(), std::ptr::from_ref),
            &mut before,
        );
        before
    }
}
