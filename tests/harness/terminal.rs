//! A user's terminal: a PTY, all the bytes that came out of it, and the screen that they make.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::event::{FdSetElement, Timespec, fd_set_insert, fd_set_num_elements, select};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{Winsize, tcgetattr, tcsetwinsize};
use vord::screen::{Emulator, Size};

use super::{eventually, until};

pub struct Terminal {
    child: Child,
    master: Option<Arc<File>>,
    seen: Arc<Mutex<(Vec<u8>, Emulator)>>,
    closing: Arc<AtomicBool>,
    reader: Option<JoinHandle<()>>,
    commands: AtomicUsize,
}

impl Terminal {
    /// `size` is columns, rows, and then the same in pixels.
    pub fn open(mut command: Command, size: [u16; 4]) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(Default::default())
            .unwrap();
        let master = unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) }
            .try_clone_to_owned()
            .unwrap();
        let master = Arc::new(File::from(master));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave =
            rustix::fs::open(pair.master.tty_name().unwrap(), flags, Mode::empty()).unwrap();
        tcsetwinsize(&slave, winsize(size)).unwrap();
        command
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap())
            .stderr(slave);
        unsafe {
            command.pre_exec(|| {
                // Another test's PTY may be between its opening and its close-on-exec.
                (3..256).for_each(|fd| _ = libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC));
                [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTSTP]
                    .into_iter()
                    .for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            })
        };
        let child = command.spawn().unwrap();
        let seen = Arc::new(Mutex::new((
            Vec::new(),
            Emulator::new(
                Size {
                    columns: size[0],
                    rows: size[1],
                },
                0,
            ),
        )));
        let closing = Arc::new(AtomicBool::new(false));
        let reader = std::thread::spawn({
            let (master, seen, closing) = (master.clone(), seen.clone(), closing.clone());
            move || read(&master, &seen, &closing)
        });
        Self {
            child,
            master: Some(master),
            seen,
            closing,
            reader: Some(reader),
            commands: AtomicUsize::new(0),
        }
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
        self.seen.lock().unwrap().1.resize(Size {
            columns: size[0],
            rows: size[1],
        });
        tcsetwinsize(self.master(), winsize(size)).unwrap();
    }

    /// The line settings, in a form that can be compared.
    pub fn settings(&self) -> String {
        format!("{:?}", tcgetattr(self.master()).unwrap())
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.seen.lock().unwrap().0.clone()
    }

    pub fn screen(&self) -> String {
        self.seen.lock().unwrap().1.screen().contents()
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
            let found = memchr::memmem::find(&self.seen.lock().unwrap().0, wanted.as_ref());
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
        let _ = self.child.kill();
        self.hang_up();
        let _ = self.child.wait();
    }
}

fn winsize([ws_col, ws_row, ws_xpixel, ws_ypixel]: [u16; 4]) -> Winsize {
    Winsize {
        ws_col,
        ws_row,
        ws_xpixel,
        ws_ypixel,
    }
}

fn read(mut master: &File, seen: &Mutex<(Vec<u8>, Emulator)>, closing: &AtomicBool) {
    let (fd, mut buffer) = (std::os::fd::AsRawFd::as_raw_fd(master), vec![0; 65536]);
    while !closing.load(SeqCst) {
        let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, fd + 1)];
        fd_set_insert(&mut set, fd);
        if unsafe {
            select(
                fd + 1,
                Some(&mut set),
                None,
                None,
                Some(&Timespec {
                    tv_sec: 0,
                    tv_nsec: 20_000_000,
                }),
            )
        } == Ok(1)
        {
            let Ok(length @ 1..) = master.read(&mut buffer) else {
                return;
            };
            let (bytes, emulator) = &mut *seen.lock().unwrap();
            bytes.extend(&buffer[..length]);
            emulator.feed(&buffer[..length]);
        }
    }
}
