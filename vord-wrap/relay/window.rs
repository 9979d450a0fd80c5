//! The user's terminal: its size, and its line settings, which it gets back whatever happens.

use std::io::{self, stdin, stdout};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::termios::{self, OptionalActions, Termios};
use vord::logging::OrLog;
use vord::os;
use vord::screen::Size;

/// Zero on each side if there is no terminal.
pub fn size() -> Size {
    match termios::tcgetwinsize(stdin()) {
        Ok(size) => Size {
            columns: size.ws_col,
            rows: size.ws_row,
        },
        Err(_) => Size {
            columns: 0,
            rows: 0,
        },
    }
}

/// With the size in pixels, which inline images need.
pub fn copy_size(pty: BorrowedFd) {
    termios::tcgetwinsize(stdin())
        .and_then(|size| termios::tcsetwinsize(pty, size))
        .or_log("copy the window's size");
}

/// A job that was started in the background stops here until `fg`. Before that, the terminal has
/// the line settings of the shell's prompt, which the agent must not inherit.
pub fn wait_for_foreground() {
    if is_in_background() {
        rustix::io::retry_on_intr(|| termios::tcdrain(stdin())).or_log("wait for the terminal");
    }
}

/// Whether another job has the terminal.
pub fn is_in_background() -> bool {
    let own_group = os::process_group(std::process::id());
    os::foreground_group(stdin().as_fd()).is_some_and(|group| Some(group) != own_group)
}

/// A way to write to the terminal that does not block. It is opened anew, since a flag on stdout
/// would reach the shell too. A terminal that is not the controlling one cannot be, and may block.
pub fn open_output() -> io::Result<OwnedFd> {
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    if os::foreground_group(stdout().as_fd()).is_some()
        && let Some(own) =
            rustix::fs::open("/dev/tty", flags, Mode::empty()).or_log("open /dev/tty")
    {
        return Ok(own);
    }
    stdout().as_fd().try_clone_to_owned()
}

/// The terminal's line settings. They are put back when this is dropped.
pub struct Window {
    original: Termios,
    is_raw: bool,
}

impl Window {
    /// Gives the PTY the terminal's settings and size.
    pub fn copy_to(pty: BorrowedFd) -> io::Result<Self> {
        let original = termios::tcgetattr(stdin())?;
        termios::tcsetattr(pty, OptionalActions::Now, &original)?;
        copy_size(pty);
        Ok(Self {
            original,
            is_raw: false,
        })
    }

    pub fn make_raw(&mut self) {
        let mut raw = self.original.clone();
        raw.make_raw();
        apply(&raw);
        self.is_raw = true;
    }

    /// In the background the settings are the shell's, and to change them would stop the wrapper.
    pub fn restore(&mut self) {
        if self.is_raw && !is_in_background() {
            apply(&self.original);
        }
        self.is_raw = false;
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.restore();
    }
}

/// At once, since flushing would lose what the user has typed ahead.
fn apply(settings: &Termios) {
    rustix::io::retry_on_intr(|| termios::tcsetattr(stdin(), OptionalActions::Now, settings))
        .or_log("set the terminal's line settings");
}
