//! Other programs and threads: each has a name, and no wait for a program is endless.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::logging::OrLog;
use crate::text::excerpt;

/// How much of a program's stdout, and of its stderr, is read.
const MAX_OUTPUT_BYTES: u64 = 1024 * 1024;

const SHELLS: [&str; 13] = [
    "sh", "bash", "zsh", "fish", "dash", "ksh", "mksh", "csh", "tcsh", "nu", "elvish", "xonsh",
    "pwsh",
];

/// Whether a program of this name is a shell.
pub fn is_shell(name: &str) -> bool {
    SHELLS.contains(&name)
}

/// A helper program that runs in a session of its own, out of reach of the terminal's keys and
/// hang-up. Its input and output are unnamed files: a pipe could fill, or be held open by a
/// process that it leaves running.
pub struct Subprocess {
    name: String,
    child: Child,
    stdout: File,
    stderr: File,
}

impl Subprocess {
    pub fn start(command: &mut Command, input: &[u8]) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        Self::spawn(name.clone(), command, input).with_context(|| format!("cannot run {name}"))
    }

    fn spawn(name: String, command: &mut Command, input: &[u8]) -> io::Result<Self> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        in_own_session(command)
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let child = command.spawn()?;
        Ok(Self {
            name,
            child,
            stdout,
            stderr,
        })
    }

    /// Waits for its end. After `timeout` it is killed, with all that it started.
    ///
    /// It polls, because a timed wait needs a SIGCHLD handler, and the wrapper has its own.
    pub fn wait(&mut self, timeout: Duration) -> Result<ExitStatus> {
        let began = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            if began.elapsed() >= timeout {
                kill_process_group(Pid::from_child(&self.child), Signal::KILL)
                    .or_log("stop a subprocess");
                self.child.wait()?;
                bail!(
                    "{} did not end within {} s and was stopped",
                    self.name,
                    timeout.as_secs()
                );
            }
            let pause = began.elapsed() / 4;
            std::thread::sleep(pause.clamp(Duration::from_millis(2), Duration::from_secs(1)));
        }
    }

    /// Waits for its end, and returns its stdout. A failure is an error that quotes its stderr.
    pub fn finish(self, timeout: Duration) -> Result<String> {
        Ok(read_back(self.finish_in_file(timeout)?)?)
    }

    /// The same, for a stdout of any size.
    pub fn finish_in_file(mut self, timeout: Duration) -> Result<File> {
        let status = self.wait(timeout)?;
        if !status.success() {
            let cause = excerpt(&read_back(self.stderr)?, 200);
            bail!(
                "{} failed: {}",
                self.name,
                cause.unwrap_or_else(|| status.to_string())
            );
        }
        self.stdout.rewind()?;
        Ok(self.stdout)
    }
}

/// Makes the program lead a session and a process group, without a terminal.
pub fn in_own_session(command: &mut Command) -> &mut Command {
    // SAFETY: setsid is safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            Ok(())
        })
    }
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes: Vec<u8> = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Starts a named thread. Unlike `std::thread::spawn` it does not panic when none is to be had.
pub fn spawn_thread<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let builder = std::thread::Builder::new().name(name.to_owned());
    builder
        .spawn(work)
        .with_context(|| format!("cannot start the {name} thread"))
}

/// A parent that ignores SIGCHLD passes that on, and the kernel would then discard the exit
/// status of every child.
pub fn keep_exit_statuses() {
    // SAFETY: the default disposition runs no code.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Ends this process with exit code 0 once `timeout` has passed, whatever it is doing then.
pub fn exit_quietly_after(timeout: Duration) -> io::Result<()> {
    let always = Arc::new(AtomicBool::new(true));
    signal_hook::flag::register_conditional_shutdown(libc::SIGALRM, 0, always)?;
    let timeval = |length: Duration| libc::timeval {
        tv_sec: length.as_secs() as _,
        tv_usec: length.subsec_micros() as _,
    };
    let timer = libc::itimerval {
        it_interval: timeval(Duration::ZERO),
        it_value: timeval(timeout),
    };
    // SAFETY: `timer` is valid, and the old value is not asked for.
    match unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_stopped() {
        let sleeper = Subprocess::start(Command::new("sleep").arg("1000"), b"").unwrap();
        let error = sleeper.finish(Duration::ZERO).unwrap_err();
        assert!(error.to_string().contains("was stopped"));
    }

    #[test]
    fn input_goes_in_and_output_comes_back() {
        let cat = Subprocess::start(&mut Command::new("cat"), b"hello").unwrap();
        assert_eq!(cat.finish(Duration::from_secs(60)).unwrap(), "hello");
    }
}
