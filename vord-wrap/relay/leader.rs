//! A second vord-wrap leads the PTY's session and starts the agent as a job in it, as a shell
//! would. If the agent led the session itself its group would be orphaned, and the kernel would
//! discard its Ctrl-Z.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, PipeReader, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use rustix::process::{getpid, ioctl_tiocsctty, setsid};
use rustix::stdio::stdout;
use rustix::termios::tcsetpgrp;
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGCHLD, SIGCONT, SIGHUP, SIGKILL, SIGTTOU};
use vord::logging::OrLog;

use crate::child::{self, Change, Child, Exit, Variables};
use crate::select;
use crate::signals::{self, Caught};

const FLAG: &str = "--lead-session";
/// After a hang-up, an agent has this long to save its work.
const HANG_UP_GRACE: Duration = Duration::from_secs(3);
const GROUP_CHECK: Duration = Duration::from_millis(20);

/// What the leader tells the wrapper, a line each, on its descriptor 0.
#[derive(Serialize, Deserialize)]
pub enum LeaderEvent {
    /// With the agent's pid.
    Started(u32),
    /// With the error's number.
    Failed(i32),
    Stopped,
    Ended(Exit),
}

/// The wrapper's hold on the leader. Its descriptor is readable when there is an event.
pub struct Leader {
    process: std::process::Child,
    link: BufReader<PipeReader>,
    agent: u32,
}

impl Leader {
    /// Returns once the agent runs.
    pub fn start(child: &Child, slave: OwnedFd) -> io::Result<Self> {
        let (link, far_end) = io::pipe()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(FLAG).arg(&child.program).args(&child.words);
        child.pass_environment(&mut command);
        if io::stderr().is_terminal() {
            command.stderr(slave.try_clone()?);
        }
        let mut process = command.stdin(far_end).stdout(slave).spawn()?;
        // The command holds the far end, which would keep the link open after the leader's death.
        drop(command);
        // Nothing is read ahead, or a second event could wait unseen in the buffer.
        let mut link = BufReader::with_capacity(1, link);
        let failure = match read_event(&mut link) {
            LeaderEvent::Started(agent) => {
                return Ok(Self {
                    process,
                    link,
                    agent,
                });
            }
            LeaderEvent::Failed(number) => io::Error::from_raw_os_error(number),
            _ => io::Error::other("the session's leader ended at once"),
        };
        process.wait().or_log("wait for the leader");
        Err(failure)
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The agent's pid, which is also its process group.
    pub fn agent(&self) -> u32 {
        self.agent
    }

    pub fn event(&mut self) -> LeaderEvent {
        read_event(&mut self.link)
    }

    pub fn reap(mut self) {
        self.process.wait().or_log("wait for the leader");
    }
}

impl AsFd for Leader {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.link.get_ref().as_fd()
    }
}

/// A leader that is killed takes the agent along, by a hang-up.
fn read_event(link: &mut impl BufRead) -> LeaderEvent {
    let mut line = String::new();
    link.read_line(&mut line).or_log("hear from the leader");
    serde_json::from_str(&line).unwrap_or(LeaderEvent::Ended(Exit::Signal(SIGHUP)))
}

/// Does the leader's work, if this process was started as one. `variables` is called in the new
/// session, and gives the agent's that depend on it.
pub fn run_if_asked(variables: fn() -> Variables) -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    if words.next()? != FLAG {
        return None;
    }
    let child = Child::new(words.next()?.into(), words.collect());
    let link = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    if let Err(error) = lead(child, variables, &link) {
        let number = error.raw_os_error().unwrap_or(libc::EINVAL);
        tell(&link, &LeaderEvent::Failed(number));
    }
    Some(ExitCode::SUCCESS)
}

fn tell(mut link: &File, event: &LeaderEvent) {
    let line = format!("{}\n", serde_json::json!(event));
    link.write_all(line.as_bytes()).or_log("reach the wrapper");
}

fn lead(mut child: Child, variables: fn() -> Variables, link: &File) -> io::Result<()> {
    setsid()?;
    ioctl_tiocsctty(stdout())?;
    // It acts only on a hang-up. The others are caught because its death would hang up the agent,
    // which may be saving its work after a signal to the whole process tree.
    let mut caught = Caught::new(&[SIGHUP, SIGCHLD])?;
    signals::ignore(SIGTTOU, true);
    for (name, value) in variables() {
        child.set(name, value);
    }
    let agent = start_in_foreground(&child)?;
    tell(link, &LeaderEvent::Started(agent));

    let mut hung_up_at: Option<Instant> = None;
    let exit = loop {
        match child::next_change(agent)? {
            Some(Change::Ended(exit)) => break exit,
            Some(Change::Stopped(_)) if hung_up_at.is_none() => tell(link, &LeaderEvent::Stopped),
            _ => {}
        }
        let mut grace = hung_up_at.map(|at| HANG_UP_GRACE.saturating_sub(at.elapsed()));
        if grace.take_if(|left| left.is_zero()).is_some() {
            signals::send_to_group(agent, SIGKILL);
        }
        select::wait(&[caught.as_fd()], &[], grace);
        if caught.take().contains(&SIGHUP) && hung_up_at.is_none() {
            hung_up_at = Some(Instant::now());
            signals::send_to_group(agent, SIGHUP);
            signals::send_to_group(agent, SIGCONT);
        }
    };
    tell(link, &LeaderEvent::Ended(exit));
    if let Some(hung_up_at) = hung_up_at {
        end_group(agent, hung_up_at);
    }
    // The foreground group gets a hang-up when the leader exits. What the agent left running would
    // not get one in a shell.
    tcsetpgrp(stdout(), getpid()).or_log("take the PTY back");
    Ok(())
}

/// Returns the agent's pid.
fn start_in_foreground(child: &Child) -> io::Result<u32> {
    let mut command = child.command();
    command.stdin(stdout().try_clone_to_owned()?);
    command.process_group(0);
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            tcsetpgrp(stdout(), getpid())?;
            signals::ignore(SIGTTOU, false);
            Ok(())
        })
    };
    Ok(command.spawn()?.id())
}

/// A launcher may be gone while the program behind it is still saving.
fn end_group(group: u32, hung_up_at: Instant) {
    while signals::group_exists(group) {
        if hung_up_at.elapsed() >= HANG_UP_GRACE {
            return signals::send_to_group(group, SIGKILL);
        }
        std::thread::sleep(GROUP_CHECK);
    }
}
