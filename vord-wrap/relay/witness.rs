//! Tells a signal to the wrapper's process group from one to the wrapper alone.
//!
//! The system does not say which it was. So a `cat` waits in the same group: if it still echoes
//! after a signal, it has not had that signal, and neither has the agent.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};
use vord::logging::OrLog;

use crate::child::{self, Change};
use crate::select;

/// The members of a group are signalled one after another.
const SPREAD: Duration = Duration::from_millis(10);
const STOP_CHECK: Duration = Duration::from_millis(5);

/// A process that any forwarded signal ends or stops.
pub struct Witness {
    process: Child,
    is_reaped: bool,
}

impl Witness {
    pub fn start() -> io::Result<Self> {
        let mut command = Command::new("cat");
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(Stdio::null());
        let no_core_dump = Rlimit {
            current: Some(0),
            maximum: Some(0),
        };
        // SAFETY: setrlimit is safe between fork and exec.
        unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Core, no_core_dump)?)) };
        Ok(Self {
            process: command.spawn()?,
            is_reaped: false,
        })
    }

    /// Whether a signal has ended it. It does not wait.
    pub fn was_killed(&mut self) -> bool {
        let status = self.process.try_wait().ok().flatten();
        self.is_reaped |= status.is_some();
        status.is_some_and(|status| status.signal().is_some())
    }

    /// Whether a signal has reached it. If so, it is of no further use.
    pub fn was_signalled(&mut self) -> bool {
        std::thread::sleep(SPREAD);
        let pid = self.process.id();
        let (Some(input), Some(output)) = (&mut self.process.stdin, &mut self.process.stdout)
        else {
            return true;
        };
        if input.write_all(b"\n").is_err() {
            return true;
        }
        while !select::wait(&[output.as_fd()], &[], Some(STOP_CHECK)).has(output.as_fd()) {
            match child::next_change(pid) {
                Ok(None | Some(Change::Continued)) => {}
                Ok(Some(Change::Stopped(_))) => return true,
                Ok(Some(Change::Ended(_))) | Err(_) => {
                    self.is_reaped = true;
                    return true;
                }
            }
        }
        output.read_exact(&mut [0]).is_err()
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        if !self.is_reaped {
            self.process.kill().or_log("end the witness");
            self.process.wait().or_log("wait for the witness");
        }
    }
}
