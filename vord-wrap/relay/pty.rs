//! The PTY that the agent runs on.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use crate::select;

/// The wrapper's end of the PTY. It is non-blocking.
pub struct Master {
    descriptor: OwnedFd,
    /// How many bytes have been read. The lock makes a read and its count one step.
    read_bytes: Mutex<u64>,
}

/// Opens a PTY, and returns the wrapper's end and the agent's.
pub fn open() -> Result<(Master, OwnedFd)> {
    // portable-pty only opens the pair. Its writer types Ctrl-D when dropped, and its spawn closes
    // inherited descriptors, changes the directory and hides why an exec failed.
    let pair = portable_pty::native_pty_system()
        .openpty(Default::default())
        .context("cannot open a PTY")?;
    let descriptor = pair.master.as_raw_fd().context("the PTY is not open")?;
    let name = pair.master.tty_name().context("the PTY has no name")?;
    // SAFETY: `pair` keeps the descriptor open.
    let master = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?;
    rustix::io::ioctl_fionbio(&master, true)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave = rustix::fs::open(name, flags, Mode::empty())?;
    let master = Master {
        descriptor: master,
        read_bytes: Mutex::new(0),
    };
    Ok((master, slave))
}

impl Master {
    pub fn read(&self, buffer: &mut [u8]) -> Result<usize, Errno> {
        let mut read_bytes = self.read_bytes.lock();
        let length = rustix::io::retry_on_intr(|| rustix::io::read(self, &mut *buffer))?;
        *read_bytes += length as u64;
        Ok(length)
    }

    /// Whether the agent has written more than this many bytes, whether or not they are read yet.
    pub fn has_output_beyond(&self, seen: u64) -> bool {
        let read_bytes = self.read_bytes.lock();
        let readable = select::wait(&[self.as_fd()], &[], Some(Duration::ZERO));
        *read_bytes > seen || readable.has(self.as_fd())
    }

    /// Waits for as long as the agent takes to read it all. An agent that has gone gets nothing.
    pub fn write_all(&self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            match rustix::io::write(self, bytes) {
                Ok(length) => bytes = &bytes[length..],
                Err(Errno::INTR | Errno::AGAIN) => {
                    select::wait(&[], &[self.as_fd()], None);
                }
                Err(error) => return log::warn!("cannot write to the agent: {error}"),
            }
        }
    }
}

impl AsFd for Master {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }
}
