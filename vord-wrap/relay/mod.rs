//! The agent on a PTY, with blocking threads that copy each way, and the job control that makes it feel bare.

mod job;
pub mod leader;
mod modes;
mod output;
mod scanner;
#[cfg(test)]
mod scanner_tests;
pub mod window;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use signal_hook::consts::{SIGCONT, SIGTSTP, SIGWINCH};

pub use scanner::Announcement;

use crate::child::{Child, Exit};
use crate::signals::Caught;
use crate::supervisor::Supervisor;
use crate::warnings;
use job::Job;
use leader::{Leader, LeaderEvent};
use output::Output;
use window::Window;

pub struct Relay {
    master: Arc<File>,
    slave: OwnedFd,
    window: Arc<Window>,
    caught: Caught,
}

/// The supervisor's way to the terminal. No call blocks.
pub struct Handle {
    master: Arc<File>,
    output: Arc<Output>,
}

impl Handle {
    pub fn announce(&self, announcement: Announcement) {
        self.output.announce(announcement);
    }

    /// Writes a whole escape sequence of vord's own, between two of the agent's.
    pub fn inject(&self, sequence: &[u8]) {
        self.output.inject(sequence);
    }

    /// The process group that has the agent's terminal.
    pub fn foreground(&self) -> Option<u32> {
        // rustix rejects group 0, which a terminal has between two sessions.
        // SAFETY: the descriptor is open.
        u32::try_from(unsafe { libc::tcgetpgrp(std::os::fd::AsRawFd::as_raw_fd(&self.master)) })
            .ok()
            .filter(|&group| group > 0)
    }
}

impl Relay {
    pub fn open() -> Result<Self> {
        // portable-pty only opens the pair. Its writer types Ctrl-D when dropped, and its spawn closes inherited
        // descriptors, changes the directory and hides why an exec failed.
        let pair = portable_pty::native_pty_system()
            .openpty(Default::default())
            .context("cannot open a PTY")?;
        let (descriptor, name) = pair
            .master
            .as_raw_fd()
            .zip(pair.master.tty_name())
            .context("the PTY has no name")?;
        // SAFETY: `pair` keeps the descriptor open.
        let master =
            File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?);
        let slave = rustix::fs::open(
            name,
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        let caught = Caught::new(&[SIGWINCH, SIGCONT, SIGTSTP])?;
        let window = Arc::new(Window::copy_to(slave.as_fd())?);
        Ok(Self {
            master: Arc::new(master),
            slave,
            window,
            caught,
        })
    }

    pub fn run(self, child: &Child, mut supervisor: Supervisor) -> Exit {
        let Self {
            master,
            slave,
            window,
            caught,
        } = self;
        let live = supervisor.live();
        // The window may have changed before its signal was caught.
        live.resize(window::size());
        supervisor.open();
        let raw = window.take_over();
        let (mut leader, agent) = match Leader::start(child, slave) {
            Ok(started) => started,
            Err(error) => {
                drop(raw);
                return supervisor.start(None, None).finish(child.failed(&error));
            }
        };
        warnings::hold(true);
        let output = Output::start(master.clone(), live.clone());
        let supervisor = supervisor.start(
            Some(agent),
            Some(Handle {
                master: master.clone(),
                output: output.clone(),
            }),
        );
        let job = Job {
            master,
            live,
            window: window.clone(),
            agent,
            leader: leader.pid(),
        };
        std::thread::spawn({
            let job = job.clone();
            move || job.copy_input()
        });
        caught.each({
            let job = job.clone();
            move |signal, _| job.pass_on(signal)
        });
        let exit = loop {
            match leader.event() {
                LeaderEvent::Stopped => job.suspend(&output),
                LeaderEvent::Ended(exit) => break exit,
                _ => {}
            }
        };
        output.finish(exit != Exit::Code(0));
        drop(raw);
        supervisor.finish(exit);
        leader.reap();
        warnings::hold(false);
        exit
    }
}

/// `None` at the end. An earlier program may have left the terminal non-blocking.
fn read<'a>(source: BorrowedFd, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let length = patiently(source, PollFlags::IN, || {
        Ok(rustix::io::read(source, &mut *buffer)?)
    })
    .ok()?;
    (length > 0).then_some(&buffer[..length])
}

fn patiently(
    descriptor: BorrowedFd,
    readiness: PollFlags,
    mut call: impl FnMut() -> io::Result<usize>,
) -> io::Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                _ = rustix::event::poll(&mut [PollFd::new(&descriptor, readiness)], None)
            }
            other => return other,
        }
    }
}
