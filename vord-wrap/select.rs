//! Waiting for descriptors. It is `select`, because on macOS `poll` cannot watch every terminal.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{FdSetElement, FdSetIter, Timespec, fd_set_insert, fd_set_num_elements};
use rustix::io::Errno;

/// Keeps a caller's loop from spinning on an error that does not go away.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(10);

/// The descriptors that can be read without waiting.
#[derive(Default)]
pub struct Readable(Vec<FdSetElement>);

impl Readable {
    pub fn has(&self, descriptor: BorrowedFd) -> bool {
        FdSetIter::new(&self.0).any(|ready| ready == descriptor.as_raw_fd())
    }
}

/// Returns once a source can be read or a sink written, a signal has come, or `timeout` is over.
pub fn wait(sources: &[BorrowedFd], sinks: &[BorrowedFd], timeout: Option<Duration>) -> Readable {
    let numbers = sources.iter().chain(sinks).map(AsRawFd::as_raw_fd);
    let bound = numbers.max().map_or(0, |highest| highest + 1);
    let set_of = |descriptors: &[BorrowedFd]| {
        let length = fd_set_num_elements(descriptors.len(), bound);
        let mut set = vec![FdSetElement::default(); length];
        for descriptor in descriptors {
            fd_set_insert(&mut set, descriptor.as_raw_fd());
        }
        set
    };
    let mut readable = set_of(sources);
    let mut writable = set_of(sinks);
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    // SAFETY: the descriptors are borrowed, so they are open.
    let waited = unsafe {
        rustix::event::select(
            bound,
            Some(&mut readable),
            Some(&mut writable),
            None,
            timeout.as_ref(),
        )
    };
    match waited {
        Ok(_) => Readable(readable),
        Err(Errno::INTR) => Readable::default(),
        Err(error) => {
            log::warn!("cannot wait for a descriptor: {error}");
            std::thread::sleep(PAUSE_AFTER_ERROR);
            Readable::default()
        }
    }
}
