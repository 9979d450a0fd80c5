//! One run of ssh: its command line, the lines that it prints, and why it ended.

use std::io::{Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::protocol::{CLOCK_PREFIX, LINK_VARIABLE, MAX_MESSAGE_BYTES};
use crate::destination::Destination;
use crate::logging::OrLog;
use crate::process::{in_own_session, spawn_thread};
use crate::text::excerpt;

/// These come before the user's config. A master connection is used if there is one, but none is
/// left behind, and nothing that is meant for a login is set up.
const OPTIONS: [&str; 8] = [
    "BatchMode=yes",
    "ControlMaster=no",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "ConnectTimeout=10",
    "ServerAliveInterval=6",
    "ServerAliveCountMax=2",
];
/// Where vord may be, beyond the short PATH of a command that sshd runs.
const FOLDERS: &str = "$HOME/.local/bin:$HOME/.cargo/bin:/opt/homebrew/bin:/usr/local/bin:\
    /home/linuxbrew/.linuxbrew/bin:$HOME/.linuxbrew/bin";
/// Ends the process group `$0` once its own stdin closes, as it does however vord ends.
const GUARD_SCRIPT: &str = r#"read -r line; kill -s KILL -- "-$0""#;
/// What ssh adds when a proxy has failed, and has said why.
const PROXY_ENDINGS: [&str; 2] = [
    "Connection closed by UNKNOWN",
    "kex_exchange_identification: Connection closed",
];
const NOT_FOUND: i32 = 127;
const USAGE_ERROR: i32 = 2;
const KEPT_STDERR_BYTES: usize = 4096;
/// How long ssh may take to exit once its output has ended.
const EXIT_TIME: Duration = Duration::from_millis(400);

/// macOS marks a new pipe close-on-exec in a second step, so another thread's child could keep it.
static STARTING: Mutex<()> = Mutex::new(());

/// A running ssh. Dropping it ends it, with any proxy that it started.
pub struct Ssh {
    child: Child,
    guard: Option<Child>,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
    /// Lines for its stdin. A thread writes them, since a stalled link takes none.
    pub input: Sender<String>,
    unread: Vec<u8>,
    /// How much of `unread` is known to hold no line end.
    searched: usize,
    stderr_end: Vec<u8>,
    /// The bytes on both outputs since [`Self::note_progress`].
    received: usize,
}

impl Ssh {
    /// Runs vord-status on the host. `arguments` go through its shell, so they are vord's own.
    pub fn start(destination: &Destination, arguments: &[&'static str]) -> Result<Self> {
        let (input, lines) = channel();
        let _alone = STARTING.lock();
        let spawned = command(destination, arguments).spawn();
        let mut child = spawned.context("cannot run ssh")?;
        let stdin = child.stdin.take().context("ssh has no stdin")?;
        let mut ssh = Self {
            stdout: child.stdout.take().context("ssh has no stdout")?,
            stderr: child.stderr.take(),
            child,
            guard: None,
            input,
            unread: Vec::new(),
            searched: 0,
            stderr_end: Vec::new(),
            received: 0,
        };
        let mut guard = Command::new("/bin/sh");
        in_own_session(&mut guard)
            .args(["-c", GUARD_SCRIPT, &ssh.child.id().to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        ssh.guard = Some(guard.spawn().context("cannot run /bin/sh")?);
        spawn_thread("ssh input", move || write_lines(stdin, &lines))?;
        Ok(ssh)
    }

    /// The next line of stdout, or `None` at `deadline`. The error says why no more will come.
    pub fn read_line(&mut self, deadline: Instant) -> Result<Option<Vec<u8>>> {
        loop {
            if let Some(at) = memchr::memchr(b'\n', &self.unread[self.searched..]) {
                let line = self.unread.drain(..=self.searched + at).collect();
                self.searched = 0;
                return Ok(Some(line));
            }
            self.searched = self.unread.len();
            ensure!(
                self.received <= MAX_MESSAGE_BYTES,
                "it sent more than {} MiB at once",
                MAX_MESSAGE_BYTES >> 20
            );
            let Some(timeout) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(None);
            };
            self.receive(timeout)?;
        }
    }

    /// To be called for each line that made sense. All else counts towards one limit.
    pub fn note_progress(&mut self) {
        self.received = self.unread.len();
    }

    fn receive(&mut self, timeout: Duration) -> Result<()> {
        let mut polled = vec![PollFd::new(&self.stdout, PollFlags::IN)];
        polled.extend(self.stderr.iter().map(|it| PollFd::new(it, PollFlags::IN)));
        match poll(&mut polled, Some(&timeout.try_into()?)) {
            Err(Errno::INTR) => return Ok(()),
            result => result?,
        };
        let is_ready = |index: usize| polled.get(index).is_some_and(|it| !it.revents().is_empty());
        let (has_stdout, has_stderr) = (is_ready(0), is_ready(1));
        if has_stderr {
            self.read_stderr();
        }
        if has_stdout {
            match read_some(&mut self.stdout, &mut self.unread) {
                0 => return Err(self.why_it_ended()),
                count => self.received += count,
            }
        }
        Ok(())
    }

    fn read_stderr(&mut self) {
        let Some(stderr) = &mut self.stderr else {
            return;
        };
        match read_some(stderr, &mut self.stderr_end) {
            0 => self.stderr = None,
            count => self.received += count,
        }
        let excess = self.stderr_end.len().saturating_sub(KEPT_STDERR_BYTES);
        self.stderr_end.drain(..excess);
    }

    fn why_it_ended(&mut self) -> anyhow::Error {
        let deadline = Instant::now() + EXIT_TIME;
        let mut code = None;
        while Instant::now() < deadline {
            // Asked first, so that all that it wrote before its exit is read below.
            code = exit_code(&self.child);
            if self.stderr.as_ref().is_some_and(has_input) {
                self.read_stderr();
            } else if code.is_some() {
                break;
            } else {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        // A banner and the noise of an rc file come before the cause.
        let stderr = String::from_utf8_lossy(&self.stderr_end);
        let is_cause = |line: &&str| !PROXY_ENDINGS.iter().any(|it| line.starts_with(it));
        let mut causes = stderr.lines().rev().filter(is_cause);
        let last_words = causes.find_map(|line| excerpt(line, 200));
        match (code, last_words) {
            (Some(0), _) => anyhow!("it ended without an answer that vord can read"),
            (Some(NOT_FOUND), _) => anyhow!("vord-status is not installed there"),
            (Some(USAGE_ERROR), _) if stderr.contains("Usage:") => anyhow!(TOO_OLD),
            (_, Some(words)) => anyhow!(words),
            (_, None) => anyhow!("the connection has ended"),
        }
    }
}

/// Why a host takes no requests.
pub const TOO_OLD: &str = "its release of vord can only list sessions; upgrade it";

impl Drop for Ssh {
    /// ssh is reaped last, since until then no other process can get the number of its group.
    fn drop(&mut self) {
        kill_process_group(Pid::from_child(&self.child), Signal::KILL).or_log("stop ssh");
        if let Some(guard) = &mut self.guard {
            guard.kill().or_log("stop ssh's guard");
            guard.wait().or_log("wait for ssh's guard");
        }
        self.child.wait().or_log("wait for ssh");
    }
}

/// The ssh behind a `ProxyJump` does not inherit `BatchMode`. Without a terminal and an askpass
/// program it cannot prompt either.
fn command(destination: &Destination, arguments: &[&str]) -> Command {
    // Single quotes around no `'`, `\`, `!` or line break mean the same in every login shell.
    let script = format!(
        r#"sh -c 'PATH="$PATH:{FOLDERS}"; export PATH {LINK_VARIABLE}=1; echo; echo "{CLOCK_PREFIX}$(date +%s)"; exec vord-status {}'"#,
        arguments.join(" ")
    );
    let mut command = Command::new("ssh");
    in_own_session(&mut command).args(["-T", "-a", "-x"]);
    for option in OPTIONS {
        command.args(["-o", option]);
    }
    command
        .args(["--", destination.as_str(), &script])
        .env("SSH_ASKPASS_REQUIRE", "never")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn write_lines(mut stdin: ChildStdin, lines: &Receiver<String>) {
    for line in lines {
        let written = stdin.write_all(line.as_bytes());
        if written.or_log("write to ssh").is_none() {
            return;
        }
    }
}

/// Appends what one read gives. An error counts as the end.
fn read_some(source: &mut impl Read, bytes: &mut Vec<u8>) -> usize {
    let mut buffer = [0; 8192];
    let count = source.read(&mut buffer).or_log("read from ssh");
    let count = count.unwrap_or(0);
    bytes.extend_from_slice(&buffer[..count]);
    count
}

fn has_input(stderr: &ChildStderr) -> bool {
    let mut polled = [PollFd::new(stderr, PollFlags::IN)];
    poll(&mut polled, Some(&Default::default())) == Ok(1)
}

/// Leaves the child unreaped. One that a signal has killed gets -1.
fn exit_code(child: &Child) -> Option<i32> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let status = waitid(WaitId::Pid(Pid::from_child(child)), options).or_log("look at ssh")??;
    Some(status.exit_status().unwrap_or(-1))
}
