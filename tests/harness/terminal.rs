//! A user's terminal: a PTY, all the bytes that came out of it, and the screen that they make.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::JoinHandle;

use parking_lot::Mutex;
use rustix::event::{FdSetElement, Timespec, fd_set_insert, fd_set_num_elements, select};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{Action, Winsize, tcflow, tcgetattr, tcsetwinsize};
use vord::logging::OrLog;
use vord::screen::{Emulator, Size};

use super::{eventually, until};

/// A command that runs on a PTY of its own. It is killed when this is dropped.
pub struct Terminal {
    child: Child,
    master: Option<Arc<File>>,
    device: PathBuf,
    seen: Arc<Mutex<Seen>>,
    closing: Arc<AtomicBool>,
    reader: Option<JoinHandle<()>>,
    commands: AtomicUsize,
}

struct Seen {
    bytes: Vec<u8>,
    emulator: Emulator,
}

impl Terminal {
    /// `size` is columns, rows, and then the same in pixels.
    pub fn open(command: Command, size: [u16; 4]) -> Self {
        Self::open_with(command, size, |_| {})
    }

    /// A descriptor that a `pre_exec` of `prepare` opens is passed on, unlike any other.
    pub fn open_with(
        mut command: Command,
        size: [u16; 4],
        prepare: impl FnOnce(&mut Command),
    ) -> Self {
        let system = portable_pty::native_pty_system();
        let pair = system.openpty(Default::default()).unwrap();
        // SAFETY: `pair` keeps the descriptor open.
        let master = unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) };
        let master = Arc::new(File::from(master.try_clone_to_owned().unwrap()));
        let device = pair.master.tty_name().unwrap();
        let slave = open_device(&device);
        tcsetwinsize(&slave, winsize(size)).unwrap();
        command.stdin(slave.try_clone().unwrap());
        command.stdout(slave.try_clone().unwrap());
        command.stderr(slave);
        // SAFETY: it makes only async-signal-safe calls.
        unsafe { command.pre_exec(start_session) };
        prepare(&mut command);
        let child = command.spawn().unwrap();
        let seen = Arc::new(Mutex::new(Seen {
            bytes: Vec::new(),
            emulator: Emulator::new(cells(size), 0),
        }));
        let closing = Arc::new(AtomicBool::new(false));
        let reader = std::thread::spawn({
            let master = master.clone();
            let seen = seen.clone();
            let closing = closing.clone();
            move || read(&master, &seen, &closing)
        });
        Self {
            child,
            master: Some(master),
            device,
            seen,
            closing,
            reader: Some(reader),
            commands: AtomicUsize::new(0),
        }
    }

    /// Stops or restarts its output, as Ctrl-S and Ctrl-Q do.
    pub fn set_flowing(&self, flows: bool) {
        let action = if flows { Action::OOn } else { Action::OOff };
        tcflow(open_device(&self.device), action).unwrap();
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        self.master().write_all(bytes.as_ref()).unwrap();
    }

    /// Has a puppet run one line of shell, and waits until it has. The mark of that does not show on the screen.
    #[track_caller]
    pub fn obey(&self, line: &str) {
        let number = self.commands.fetch_add(1, SeqCst);
        self.send(format!("{line}; printf '\\033]99;{number}\\007'\n"));
        self.wait_for_bytes(format!("\x1b]99;{number}\x07"));
    }

    pub fn resize(&self, size: [u16; 4]) {
        self.seen.lock().emulator.resize(cells(size));
        tcsetwinsize(self.master(), winsize(size)).unwrap();
    }

    /// The line settings, in a form that can be compared.
    pub fn settings(&self) -> String {
        format!("{:?}", tcgetattr(self.master()).unwrap())
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.seen.lock().bytes.clone()
    }

    pub fn screen(&self) -> String {
        self.seen.lock().emulator.screen().contents()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        eventually(|| {
            if self.screen().contains(text) {
                Ok(())
            } else {
                Err(format!("no {text:?} in:\n{}", self.screen()))
            }
        });
    }

    #[track_caller]
    pub fn wait_for_bytes(&self, wanted: impl AsRef<[u8]>) {
        eventually(|| {
            let found = memchr::memmem::find(&self.seen.lock().bytes, wanted.as_ref());
            found.ok_or_else(|| {
                format!(
                    "no {} in:\n{}",
                    wanted.as_ref().escape_ascii(),
                    self.screen()
                )
            })
        });
    }

    /// Waits for the command to end and for the last of its output. Death by a signal gives the signal's negative.
    #[track_caller]
    pub fn exit_code(&mut self) -> i32 {
        let status = eventually(|| {
            self.child
                .try_wait()
                .unwrap()
                .ok_or_else(|| format!("still running:\n{}", self.screen()))
        });
        until("the output ends", || {
            self.reader.as_ref().is_none_or(JoinHandle::is_finished)
        });
        status.code().unwrap_or_else(|| -status.signal().unwrap())
    }

    /// Closes the window.
    pub fn hang_up(&mut self) {
        self.closing.store(true, SeqCst);
        self.reader.take().map(JoinHandle::join);
        self.master = None;
    }

    fn master(&self) -> &File {
        self.master.as_ref().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().or_log("kill the command");
        self.hang_up();
        self.child.wait().or_log("wait for the command");
    }
}

fn open_device(path: &Path) -> OwnedFd {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    rustix::fs::open(path, flags, Mode::empty()).unwrap()
}

/// Runs between fork and exec.
fn start_session() -> io::Result<()> {
    // Another test's PTY may be between its opening and its close-on-exec.
    for descriptor in 3..256 {
        // SAFETY: this command takes no pointer.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    for signal in [
        libc::SIGHUP,
        libc::SIGINT,
        libc::SIGQUIT,
        libc::SIGTSTP,
        libc::SIGTTOU,
    ] {
        // SAFETY: the default disposition runs no code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    rustix::process::setsid()?;
    Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
}

fn cells([columns, rows, ..]: [u16; 4]) -> Size {
    Size { columns, rows }
}

fn winsize([ws_col, ws_row, ws_xpixel, ws_ypixel]: [u16; 4]) -> Winsize {
    Winsize {
        ws_col,
        ws_row,
        ws_xpixel,
        ws_ypixel,
    }
}

fn read(mut master: &File, seen: &Mutex<Seen>, closing: &AtomicBool) {
    let mut buffer = vec![0; 65536];
    while !closing.load(SeqCst) {
        if !is_readable_soon(master) {
            continue;
        }
        let Ok(length @ 1..) = master.read(&mut buffer) else {
            return;
        };
        let mut seen = seen.lock();
        seen.bytes.extend(&buffer[..length]);
        seen.emulator.feed(&buffer[..length]);
    }
}

fn is_readable_soon(master: &File) -> bool {
    let bound = master.as_raw_fd() + 1;
    let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, bound)];
    fd_set_insert(&mut set, master.as_raw_fd());
    let timeout = Timespec {
        tv_sec: 0,
        tv_nsec: 20_000_000,
    };
    // SAFETY: the descriptor is open.
    unsafe { select(bound, Some(&mut set), None, None, Some(&timeout)) == Ok(1) }
}
