//! A private home in which the benchmark's own executable, under the name `claude`, stands in for an agent.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use vord::logging::OrLog;
use vord::store::Store;

/// The arguments, if this process was started as the stand-in.
pub fn role() -> Option<Vec<String>> {
    let mut words = std::env::args();
    if !Path::new(&words.next()?).ends_with("claude") {
        return None;
    }
    let is_vords = |word: &str| word.starts_with("--plugin-dir") || word.starts_with("--allowed");
    let own = words.filter(|word| !is_vords(word));
    Some(own.collect())
}

pub fn binary(name: &str) -> String {
    Path::new(env!("CARGO_BIN_EXE_vord-wrap"))
        .with_file_name(name)
        .display()
        .to_string()
}

/// A home with its own state directory.
pub struct Lab {
    pub home: tempfile::TempDir,
    pub store: Store,
}

impl Lab {
    pub fn new() -> Self {
        let home = tempfile::tempdir_in("/tmp").unwrap();
        std::os::unix::fs::symlink(std::env::current_exe().unwrap(), home.path().join("claude"))
            .unwrap();
        Self {
            store: Store::at(&home.path().join(".local/state/vord")),
            home,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let path = format!(
            "{}:{}:/usr/local/bin:/usr/bin:/bin",
            self.home.path().display(),
            binary("")
        );
        let program = which::which_in(words[0], Some(&path), "/")
            .unwrap_or_else(|_| panic!("{} is not installed", words[0]));
        let mut command = Command::new(program);
        command
            .args(&words[1..])
            .current_dir(self.home.path())
            .env_clear()
            .env("HOME", self.home.path())
            .env("PATH", path);
        command.envs([
            ("TERM", "xterm-256color"),
            ("LANG", "C.UTF-8"),
            ("SHELL", "/bin/sh"),
        ]);
        command
    }
}

/// A command in a terminal of 200×50 that draws nothing.
pub struct Pty {
    pub child: Child,
    pub master: File,
}

impl Pty {
    pub fn open(mut command: Command) -> Self {
        let size = portable_pty::PtySize {
            rows: 50,
            cols: 200,
            ..Default::default()
        };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        // SAFETY: `pair` keeps the descriptor open.
        let master = unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) }
            .try_clone_to_owned()
            .unwrap();
        let slave = rustix::fs::open(
            pair.master.tty_name().unwrap(),
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )
        .unwrap();
        command
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap())
            .stderr(slave);
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            })
        };
        Self {
            child: command.spawn().unwrap(),
            master: master.into(),
        }
    }

    pub fn send(&mut self, text: &str) {
        self.master.write_all(text.as_bytes()).unwrap();
    }

    /// Reads up to `mark`. False if the command ends first.
    pub fn read_to(&mut self, mark: &str) -> bool {
        let mut buffer = [0; 65536];
        // The mark may begin in the read before.
        let mut kept = 0;
        while let Ok(length @ 1..) = self.master.read(&mut buffer[kept..]) {
            let end = kept + length;
            if memchr::memmem::find(&buffer[..end], mark.as_bytes()).is_some() {
                return true;
            }
            kept = end.min(mark.len());
            buffer.copy_within(end - kept..end, 0);
        }
        false
    }

    /// The wrapper and its session leader.
    pub fn vord_processes(&self) -> Vec<u32> {
        [vec![self.child.id()], vord::os::children(self.child.id())].concat()
    }

    /// The proportional set size of vord's processes, in MB.
    pub fn memory(&self) -> f64 {
        self.megabytes("Pss:")
    }

    /// One line of the kernel's account of that memory.
    pub fn megabytes(&self, name: &str) -> f64 {
        self.vord_processes()
            .iter()
            .map(|pid| field(&format!("/proc/{pid}/smaps_rollup"), name))
            .sum::<f64>()
            / 1000.0
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().or_log("kill the command");
        self.child.wait().or_log("wait for the command");
    }
}

/// The number after `name` in a file under /proc.
pub fn field(path: &str, name: &str) -> f64 {
    let text = fs::read_to_string(path).unwrap_or_default();
    let rest = text.lines().find_map(|line| line.strip_prefix(name));
    let number = rest.and_then(|rest| rest.split_whitespace().next());
    number.and_then(|number| number.parse().ok()).unwrap_or(0.0)
}

/// False if `holds` does not within a minute.
pub fn wait(mut holds: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !holds() {
        if began.elapsed() > Duration::from_secs(60) {
            return false;
        }
        std::thread::sleep(Duration::from_micros(500));
    }
    true
}

/// Runs vord-hook as an agent would, and returns what it printed.
pub fn hook(program: &str, payload: &str) -> Vec<u8> {
    let mut child = Command::new(program)
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    // The program that sets the floor reads nothing.
    input
        .write_all(payload.as_bytes())
        .or_log("send the payload");
    drop(input);
    child.wait_with_output().unwrap().stdout
}
