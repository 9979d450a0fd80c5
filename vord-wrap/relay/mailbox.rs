//! A channel that a thread can wait for together with its descriptors.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};

use vord::logging::OrLog;

/// The sending end. No call blocks.
pub struct Sender<T> {
    messages: mpsc::Sender<T>,
    bell: Arc<UnixStream>,
}

/// The receiving end. Its descriptor is readable while a message may be waiting.
pub struct Mailbox<T> {
    messages: mpsc::Receiver<T>,
    bell: UnixStream,
    /// Without a sending end, the descriptor would be readable for ever.
    _held_open: Arc<UnixStream>,
}

pub fn mailbox<T>() -> io::Result<(Sender<T>, Mailbox<T>)> {
    let (ringing_end, listening_end) = UnixStream::pair()?;
    ringing_end.set_nonblocking(true)?;
    listening_end.set_nonblocking(true)?;
    let ringing_end = Arc::new(ringing_end);
    let (sender, receiver) = mpsc::channel();
    let sender = Sender {
        messages: sender,
        bell: ringing_end.clone(),
    };
    let mailbox = Mailbox {
        messages: receiver,
        bell: listening_end,
        _held_open: ringing_end,
    };
    Ok((sender, mailbox))
}

impl<T> Sender<T> {
    pub fn send(&self, message: T) {
        if self
            .messages
            .send(message)
            .or_log("reach the relay")
            .is_none()
        {
            return;
        }
        // A full socket rings already.
        if let Err(error) = (&*self.bell).write(&[0])
            && error.kind() != ErrorKind::WouldBlock
        {
            log::warn!("cannot wake the relay: {error}");
        }
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self {
            messages: self.messages.clone(),
            bell: self.bell.clone(),
        }
    }
}

impl<T> Mailbox<T> {
    /// The messages that are waiting, oldest first.
    pub fn take(&self) -> Vec<T> {
        // The bell is silenced first, so a message that comes in between rings it again.
        let mut rings = [0; 64];
        while matches!((&self.bell).read(&mut rings), Ok(1..)) {}
        self.messages.try_iter().collect()
    }
}

impl<T> AsFd for Mailbox<T> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}
