//! Another program, run for its effect and never waited for without limit.

use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

pub struct Subprocess {
    name: String,
    child: Child,
    complaints: std::fs::File,
}

impl Subprocess {
    /// Its input and stderr are unnamed files: a pipe could fill, or be held open by what it leaves running.
    /// It has a session of its own, out of reach of the terminal's keys and hang-up.
    pub fn start(command: &mut Command, input: &[u8]) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        let mut start = || -> std::io::Result<(Child, std::fs::File)> {
            let (mut given, complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
            given.write_all(input)?;
            given.rewind()?;
            // SAFETY: setsid is safe between fork and exec.
            unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
            Ok((
                command
                    .stdin(given)
                    .stdout(Stdio::null())
                    .stderr(complaints.try_clone()?)
                    .spawn()?,
                complaints,
            ))
        };
        let (child, complaints) = start().with_context(|| format!("cannot run {name}"))?;
        Ok(Self {
            name,
            child,
            complaints,
        })
    }

    /// After `timeout` it is killed, with all that it started.
    pub fn finish(mut self, timeout: Duration) -> Result<()> {
        let began = Instant::now();
        let status = loop {
            if let Some(status) = self.child.try_wait()? {
                break status;
            }
            if began.elapsed() >= timeout {
                let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
                let _ = self.child.wait();
                bail!(
                    "{} did not end within {} s and was stopped",
                    self.name,
                    timeout.as_secs()
                );
            }
            std::thread::sleep(
                (began.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_secs(1)),
            );
        };
        let mut said: Vec<u8> = Vec::new();
        self.complaints.rewind()?;
        self.complaints.take(1024).read_to_end(&mut said)?;
        let cause = crate::text::excerpt(&String::from_utf8_lossy(&said), 200);
        ensure!(
            status.success(),
            "{} failed: {}",
            self.name,
            cause.unwrap_or_else(|| status.to_string())
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_stopped() {
        let subprocess = Subprocess::start(Command::new("sleep").arg("1000"), b"").unwrap();
        assert!(
            subprocess
                .finish(Duration::ZERO)
                .unwrap_err()
                .to_string()
                .contains("was stopped")
        );
    }
}
