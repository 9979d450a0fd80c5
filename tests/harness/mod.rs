//! A private home with stub agents, in which the real binaries run.

mod terminal;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
pub use terminal::Terminal;
use vord::clock::Moment;
use vord::git::Place;
use vord::record::{Kind, Record};
use vord::store::{Lease, Store};

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// For every stub. `hook JSON` calls vord-hook as the agent would, `report FIELDS` writes an OSC 7501,
/// and `obey` runs each line that is typed as a command.
const PRELUDE: &str = r#"#!/bin/sh
hook() { printf '%s' "$1" | "$VORD_HOOK"; }
report() { printf '\033]7501;%s\007' "$1"; }
obey() { stty -echo 2>/dev/null; echo obeying; while IFS= read -r line; do eval "$line"; done; }
"#;

pub fn binaries() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_vord-wrap")).parent().unwrap()
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// Retries until `attempt` gives a value. Its last error is the test's message.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(problem) => assert!(began.elapsed() < TIMEOUT, "gave up: {problem}"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| what.to_owned()));
}

/// Property tests try the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7501);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn signal(pid: u32, signal: i32) {
    // SAFETY: kill takes no pointer.
    assert_eq!(unsafe { libc::kill(pid as i32, signal) }, 0);
}

pub fn signal_group(group: u32, signal: i32) {
    // SAFETY: killpg takes no pointer.
    assert_eq!(unsafe { libc::killpg(group as i32, signal) }, 0);
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A home, a project and an environment of one test's own.
pub struct World {
    _directory: tempfile::TempDir,
    pub home: PathBuf,
    /// The working directory.
    pub project: PathBuf,
    /// Added to the environment of all that is started.
    pub variables: Vec<(String, String)>,
}

impl World {
    pub fn new() -> Self {
        // macOS's own temporary directory is too deep for a socket.
        let directory = tempfile::tempdir_in("/tmp").unwrap();
        let home = directory.path().canonicalize().unwrap();
        fs::create_dir(home.join("shop")).unwrap();
        Self {
            project: home.join("shop"),
            home,
            _directory: directory,
            variables: Vec::new(),
        }
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.variables
            .push((name.to_owned(), value.as_ref().display().to_string()));
    }

    pub fn store(&self) -> Store {
        let moved = self
            .variables
            .iter()
            .rfind(|(name, _)| name == "VORD_STATE_DIR");
        Store::at(&moved.map_or_else(
            || self.home.join(".local/state/vord"),
            |(_, path)| path.into(),
        ))
    }

    /// `path` is relative to the home.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.home.join(path)).unwrap_or_default()).into_owned()
    }

    pub fn config(&self, text: &str) -> PathBuf {
        self.write(".config/vord/config.toml", text)
    }

    /// An executable. Another process writes it: a descriptor of ours, inherited by another test's fork, would make it "busy".
    pub fn script(&self, path: &str, text: &str) -> PathBuf {
        let source = self.write(&format!("{path}.source"), text);
        let copied = self.run(&[
            "sh",
            "-c",
            r#"cp "$0" "$1" && chmod +x "$1" && rm "$0""#,
            source.to_str().unwrap(),
            self.home.join(path).to_str().unwrap(),
        ]);
        assert_eq!(copied.code, 0, "{copied:?}");
        self.home.join(path)
    }

    /// A shell script on PATH, with the functions of [`PRELUDE`].
    pub fn stub(&self, name: &str, body: &str) -> PathBuf {
        self.script(&format!("bin/{name}"), &format!("{PRELUDE}{body}\n"))
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let path = format!(
            "{}/bin:{}:/usr/bin:/bin",
            self.home.display(),
            binaries().display()
        );
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", path);
        command
            .envs([
                ("TERM", "xterm-256color"),
                ("TZ", "UTC"),
                ("SHELL", "/bin/sh"),
            ])
            .envs(self.variables.clone());
        command
    }

    pub fn run(&self, words: &[&str]) -> Ran {
        self.run_with_input(words, b"")
    }

    pub fn run_with_input(&self, words: &[&str], input: &[u8]) -> Ran {
        let mut child = self
            .command(words)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Runs a command in a terminal of 100×30.
    pub fn terminal(&self, words: &[&str]) -> Terminal {
        Terminal::open(self.command(words), [100, 30, 0, 0])
    }

    /// A wrapped stub of this name that runs the lines sent to it with [`Terminal::obey`].
    pub fn puppet(&self, agent: &str) -> Terminal {
        if !self.home.join("bin").join(agent).exists() {
            self.stub(agent, "obey");
        }
        let terminal = self.terminal(&["vord-wrap", agent]);
        terminal.wait_for("obeying");
        terminal
    }

    /// The rows of `vord-status --json --all`.
    pub fn sessions(&self) -> Vec<Value> {
        let ran = self.run(&["vord-status", "--json", "--all"]);
        assert_eq!(ran.code, 0, "{ran:?}");
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["sessions"]
            .as_array()
            .unwrap()
            .clone()
    }

    #[track_caller]
    pub fn wait_for_session(&self, fits: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let sessions = self.sessions();
            sessions
                .iter()
                .find(|session| fits(session))
                .cloned()
                .ok_or_else(|| format!("{sessions:#?}"))
        })
    }

    /// Waits for a session whose raw state is `state` or `state/reason`.
    #[track_caller]
    pub fn wait_for_state(&self, state: &str) -> Value {
        let (state, reason) = state
            .split_once('/')
            .map_or((state, None), |(state, reason)| (state, Some(reason)));
        self.wait_for_session(|row| {
            row["raw_state"] == state && reason.is_none_or(|reason| row["reason"] == reason)
        })
    }

    /// A session without a process, alive while the lease is kept. `Lease::close` archives it.
    pub fn plant(&self, agent: &str, shape: impl FnOnce(&mut Record)) -> (Lease, Record) {
        let mut record = Record {
            place: Place::of(&self.project),
            ..Record::new(agent, Kind::Agent, Moment::now())
        };
        shape(&mut record);
        let mut lease = self.store().lease(&record.id);
        lease.publish(&record).unwrap();
        (lease, record)
    }
}
