//! A second vord-wrap leads the PTY's session and starts the agent as a job in it, as a shell would.
//! If the agent led the session itself its group would be orphaned, and the kernel would discard its Ctrl-Z.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, PipeReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, WaitOptions, getpid, ioctl_tiocsctty, setsid, waitpid};
use rustix::stdio::stdout;
use rustix::termios::tcsetpgrp;
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGKILL, SIGTTOU};

use crate::child::{Child, Exit};
use crate::launch::program;
use crate::signals;

const FLAG: &str = "--lead-session";
/// After a hang-up, an agent has this long to save its work.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// What the leader tells the wrapper, a line each, on its descriptor 0.
#[derive(Serialize, Deserialize)]
pub enum LeaderEvent {
    Started(u32),
    /// With the error's number.
    Failed(i32),
    Stopped,
    Ended(Exit),
}

pub struct Leader {
    process: std::process::Child,
    link: BufReader<PipeReader>,
}

impl Leader {
    /// Returns the leader and the agent's pid.
    pub fn start(child: &Child, slave: OwnedFd) -> io::Result<(Self, u32)> {
        let (link, far_end) = io::pipe()?;
        let mut command = Command::new(std::env::current_exe()?);
        child.pass_environment(command.arg(FLAG).arg(&child.program).args(&child.words));
        if io::stderr().is_terminal() {
            command.stderr(slave.try_clone()?);
        }
        let process = command.stdin(far_end).stdout(slave).spawn()?;
        drop(command);
        let mut leader = Self {
            process,
            link: BufReader::new(link),
        };
        match leader.event() {
            LeaderEvent::Started(agent) => Ok((leader, agent)),
            LeaderEvent::Failed(number) => Err(io::Error::from_raw_os_error(number)),
            _ => Err(io::Error::other("the session's leader ended at once")),
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// A leader that is killed takes the agent along, by a hang-up.
    pub fn event(&mut self) -> LeaderEvent {
        let mut line = String::new();
        let _ = self.link.read_line(&mut line);
        serde_json::from_str(&line).unwrap_or(LeaderEvent::Ended(Exit::Signal(SIGHUP)))
    }

    pub fn reap(mut self) {
        let _ = self.process.wait();
    }
}

pub fn run_if_asked() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|flag| flag == FLAG)?;
    let program = words.next()?;
    let mut link = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let mut tell = |event: LeaderEvent| {
        drop(link.write_all(format!("{}\n", serde_json::json!(event)).as_bytes()))
    };
    if let Err(error) = lead(program, words.collect(), &mut tell) {
        tell(LeaderEvent::Failed(
            error.raw_os_error().unwrap_or(libc::EINVAL),
        ));
    }
    Some(ExitCode::SUCCESS)
}

fn lead(
    program: OsString,
    words: Vec<OsString>,
    tell: &mut impl FnMut(LeaderEvent),
) -> io::Result<()> {
    setsid()?;
    ioctl_tiocsctty(stdout())?;
    let mut hang_ups = signal_hook::iterator::Signals::new([SIGHUP])?;
    signals::ignore(SIGTTOU, true);
    let set = program::trail_in_new_session()
        .map(|trail| (program::TRAIL_VARIABLE, trail.into()))
        .into_iter()
        .collect();
    let mut command = Child {
        program: program.into(),
        words,
        set,
        unset: Vec::new(),
    }
    .command();
    command
        .stdin(stdout().try_clone_to_owned()?)
        .process_group(0);
    // SAFETY: both calls are async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            tcsetpgrp(stdout(), getpid())?;
            signals::ignore(SIGTTOU, false);
            Ok(())
        })
    };
    // It is waited for below, by a call that also sees it stop.
    let agent = command.spawn()?.id();
    tell(LeaderEvent::Started(agent));
    let (note_hang_up, hung_up) = mpsc::channel();
    std::thread::spawn(move || {
        hang_ups.forever().next();
        let _ = note_hang_up.send(());
        [SIGHUP, SIGCONT]
            .into_iter()
            .for_each(|signal| signals::send_to_group(agent, signal));
        std::thread::sleep(LAST_WORDS);
        signals::send_to_group(agent, SIGKILL);
    });
    let exit = loop {
        let waited = rustix::io::retry_on_intr(|| {
            waitpid(Pid::from_raw(agent as i32), WaitOptions::UNTRACED)
        })?;
        let status = waited.map(|(_, status)| status);
        match status.and_then(|status| {
            status
                .exit_status()
                .map(Exit::Code)
                .or(status.terminating_signal().map(Exit::Signal))
        }) {
            Some(exit) => break exit,
            None => tell(LeaderEvent::Stopped),
        }
    };
    tell(LeaderEvent::Ended(exit));
    if hung_up.try_recv().is_ok() {
        // A launcher may be gone while the program behind it is still saving.
        let began = std::time::Instant::now();
        let group = Pid::from_raw(agent as i32);
        while group.is_some_and(|group| rustix::process::test_kill_process_group(group).is_ok())
            && began.elapsed() < LAST_WORDS
        {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    // The foreground group gets a hang-up when the leader exits. What the agent left running would not get one in a shell.
    let _ = tcsetpgrp(stdout(), getpid());
    Ok(())
}
