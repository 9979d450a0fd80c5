//! The user's terminal: its size, and its line settings, which it gets back whatever happens.

use std::io::{self, stdin};
use std::os::fd::BorrowedFd;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize};
use vord::screen::Size;

pub fn size() -> Size {
    tcgetwinsize(stdin()).map_or(
        Size {
            columns: 0,
            rows: 0,
        },
        |size| Size {
            columns: size.ws_col,
            rows: size.ws_row,
        },
    )
}

/// With the size in pixels, which inline images need.
pub fn copy_size(pty: BorrowedFd) {
    let _ = tcgetwinsize(stdin()).and_then(|size| tcsetwinsize(pty, size));
}

pub struct Window {
    own: Termios,
    is_taken: Mutex<bool>,
}

/// Gives the terminal back when dropped.
pub struct Raw<'a>(&'a Window);

impl Window {
    pub fn copy_to(pty: BorrowedFd) -> io::Result<Self> {
        let own = tcgetattr(stdin())?;
        tcsetattr(pty, OptionalActions::Now, &own)?;
        copy_size(pty);
        Ok(Self {
            own,
            is_taken: Mutex::new(false),
        })
    }

    pub fn take_over(&self) -> Raw<'_> {
        self.set(&mut self.is_taken(), true);
        Raw(self)
    }

    /// The shell has the terminal while `away` runs.
    pub fn lend(&self, away: impl FnOnce()) {
        let mut is_taken = self.is_taken();
        self.set(&mut is_taken, false);
        away();
        self.set(&mut is_taken, true);
    }

    pub fn make_raw_again(&self) {
        let mut is_taken = self.is_taken();
        if *is_taken {
            self.set(&mut is_taken, true);
        }
    }

    fn is_taken(&self) -> MutexGuard<'_, bool> {
        self.is_taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, is_taken: &mut bool, raw: bool) {
        let mut settings = self.own.clone();
        if raw {
            settings.make_raw();
        }
        // At once, since flushing would lose what the user has typed ahead.
        let _ = rustix::io::retry_on_intr(|| tcsetattr(stdin(), OptionalActions::Now, &settings));
        *is_taken = raw;
    }
}

impl Drop for Raw<'_> {
    fn drop(&mut self) {
        self.0.set(&mut self.0.is_taken(), false);
    }
}
