//! Other hosts, through a stand-in for ssh and the real binaries at both ends.

mod commands;
mod link;
mod listing;
pub mod mirrors;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;
use vord::clock::Moment;
use vord::record::Record;
use vord::status::{Ask, Event, Source, Work};
use vord::store::Lease;

use crate::harness::{Ran, World, binaries, eventually};

const START: Event = Event::TurnStarted(Work::Turn);
const PERMISSION: Event = Event::BoxOpened(Ask::Permission, None);

/// The machine that the user sits at.
pub fn near() -> World {
    let world = World::new();
    world.script("bin/ssh", include_str!("ssh.sh"));
    fs::create_dir(world.home.join("hosts")).unwrap();
    world
}

/// A host that has vord where only its installer would look.
pub fn host(near: &World, name: &str) -> World {
    let far = World::new();
    fs::create_dir(far.home.join(".cargo")).unwrap();
    symlink(binaries(), far.home.join(".cargo/bin")).unwrap();
    symlink(&far.home, near.home.join("hosts").join(name)).unwrap();
    far
}

/// A host whose shell runs `script` first.
fn host_with_rc(near: &World, name: &str, script: &str) -> World {
    let far = host(near, name);
    far.write(".rc", script);
    far
}

fn plant(world: &World, name: &str, event: Event) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.name = Some(name.to_owned());
        happen(record, event);
    })
}

fn happen(record: &mut Record, event: Event) {
    record
        .facts
        .apply(event, Source::Hook, "test", Moment::now());
}

fn status(world: &World, words: &[&str]) -> Ran {
    world.run(&[&["vord-status"], words].concat())
}

/// Runs a command that lists hosts until all have answered, which on a busy machine they may not.
#[track_caller]
pub fn patiently(world: &World, words: &[&str]) -> Ran {
    eventually(|| {
        let ran = status(world, words);
        if ran.stderr.contains("no answer within") {
            return Err(format!("{ran:?}"));
        }
        Ok(ran)
    })
}

#[track_caller]
pub fn document(world: &World, words: &[&str]) -> Value {
    let ran = patiently(world, &[&["--json"], words].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
    serde_json::from_str(&ran.stdout).unwrap()
}

/// The process of each ssh so far.
fn connections(near: &World) -> Vec<u32> {
    let log = near.read("connections");
    let pid = |line: &str| line.split(' ').next().unwrap().parse().unwrap();
    log.lines().map(pid).collect()
}

/// An orphan that has ended may never be reaped, but has no working directory.
fn runs(pid: u32) -> bool {
    vord::os::working_directory(pid).is_some()
}

/// A `vord-status --watch --json`.
struct Watcher {
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(world: &World, words: &[&str]) -> Self {
        let mut command = world.command(&[&["vord-status", "--watch", "--json"], words].concat());
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            printed
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    #[track_caller]
    fn wait_for(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        let mut last = Value::Null;
        eventually(|| {
            for line in self.lines.try_iter() {
                last = serde_json::from_str(&line).unwrap();
                if fits(&last) {
                    return Ok(last.take());
                }
            }
            Err(last.to_string())
        })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
