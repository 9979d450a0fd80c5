//! 100 wrappers at once and 100,000 hook events, among readers and random kills. Then 20 sessions
//! that exchange 10,000 messages. Linux only. It fails on any fault.
//!
//! `cargo bench --bench stress`, or `cargo bench --bench stress -- messages` for that part alone

#![allow(clippy::unwrap_used, reason = "a panic is how this code fails")]

mod agent;
#[path = "../lab/mod.rs"]
mod lab;
mod messages;
mod talker;

use std::collections::HashSet;
use std::fs;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use agent::BATCH;
use lab::{Lab, Pty, wait};
use serde_json::Value;

const WRAPPERS: usize = 100;
const EVENTS: usize = 100_000;

struct Run {
    lab: Lab,
    /// Opening a PTY and forking on two threads at once would leak descriptors between the wrappers.
    opening: Mutex<()>,
    /// The names of sessions whose wrappers are known to be gone.
    dead: Mutex<HashSet<String>>,
    kills: AtomicUsize,
    is_over: AtomicBool,
    faults: Mutex<Vec<String>>,
}

fn main() {
    if let Some(words) = lab::role() {
        if std::env::var_os(talker::NUMBER_VARIABLE).is_some() {
            talker::play();
        } else {
            agent::play(&words);
        }
        return;
    }
    let run = Run {
        lab: Lab::new(),
        opening: Mutex::default(),
        dead: Mutex::default(),
        kills: AtomicUsize::new(0),
        is_over: AtomicBool::new(false),
        faults: Mutex::default(),
    };
    if !std::env::args().any(|word| word == "messages") {
        run.crowd();
        run.endurance();
    }
    run.messages();
    let faults = run.faults.lock().unwrap();
    assert!(
        faults.is_empty(),
        "{} faults, among them {:#?}",
        faults.len(),
        &faults[..faults.len().min(10)]
    );
    println!("no faults");
}

impl Run {
    fn check(&self, holds: bool, fault: impl FnOnce() -> String) {
        if !holds {
            self.faults.lock().unwrap().push(fault());
        }
    }

    fn noted(&self, file: &str) -> Vec<String> {
        fs::read_to_string(self.lab.path(file))
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    fn start(&self, name: &str, events: usize) -> Pty {
        let _opening = self.opening.lock().unwrap();
        Pty::open(
            self.lab
                .command(&["vord-wrap", "--name", name, "claude", &events.to_string()]),
        )
    }

    fn sessions(&self, words: &[&str]) -> Vec<Value> {
        let output = self.lab.command(words).output().unwrap();
        self.check(output.status.success() && output.stderr.is_empty(), || {
            format!("{words:?}: {}", String::from_utf8_lossy(&output.stderr))
        });
        let listing: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        listing["sessions"].as_array().cloned().unwrap_or_default()
    }

    fn crowd(&self) {
        let began = Instant::now();
        let mut watcher = self
            .lab
            .command(&["vord-status", "--watch"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let reads = std::thread::scope(|scope| {
            let reader = scope.spawn(|| self.read());
            let slots: Vec<_> = (0..WRAPPERS)
                .map(|slot| scope.spawn(move || self.occupy(slot)))
                .collect();
            for slot in slots {
                self.check(slot.join().is_ok(), || "a slot failed".to_owned());
            }
            self.is_over.store(true, SeqCst);
            reader.join().unwrap()
        });
        self.check(watcher.try_wait().unwrap().is_none(), || {
            "the watcher ended".to_owned()
        });
        watcher.kill().and_then(|()| watcher.wait()).unwrap();
        let started = self.noted("started");
        let delivered = self.noted("delivered").len() * BATCH;
        println!(
            "{WRAPPERS} wrappers at once, {} sessions, {} kills, {delivered} events checked, {reads} rounds of readers, {:.0} s",
            started.len(),
            self.kills.load(SeqCst),
            began.elapsed().as_secs_f64()
        );
        self.check(delivered >= EVENTS, || "too few events".to_owned());
        for fault in ["lost", "torn"] {
            self.check(self.noted(fault).is_empty(), || {
                format!("{fault}: {:?}", self.noted(fault))
            });
        }
        let history: HashSet<String> = self
            .sessions(&["vord-history", "--json"])
            .iter()
            .map(|row| row["id"].as_str().unwrap().to_owned())
            .collect();
        for id in &started {
            self.check(history.contains(id), || format!("{id} is not in history"));
        }
        self.check(wait(|| self.processes().is_empty()), || {
            format!("processes are left: {:?}", self.processes())
        });
        self.sessions(&["vord-history", "prune"]);
        let names = fs::read_dir(self.lab.store.live_directory())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        // A draft that a kill cut short is swept once it is a minute old.
        let left: Vec<String> = names.filter(|name| !name.starts_with(".draft-")).collect();
        self.check(left.is_empty(), || format!("files are left: {left:?}"));
    }

    /// Keeps one wrapper running until the slot's share of the events has been checked.
    fn occupy(&self, slot: usize) {
        let mut random = fastrand::Rng::with_seed(slot as u64);
        let mut left = EVENTS / WRAPPERS / BATCH;
        for life in 0.. {
            let name = format!("{slot}-{life}");
            let mut pty = self.start(&name, left * BATCH);
            let fate = random.usize(..2 * left);
            if fate + 1 < left {
                pty.read_to(&format!("batch {fate}\r"));
                std::thread::sleep(Duration::from_millis(random.u64(..500)));
                self.kill(&pty, &mut random);
                left -= fate + 1;
            } else {
                self.check(pty.read_to("FINISHED"), || format!("{name} ended early"));
                pty.send("\n");
                left = 0;
            }
            pty.read_to("\0 the end");
            pty.child.wait().unwrap();
            self.dead.lock().unwrap().insert(name);
            if left == 0 {
                return;
            }
        }
    }

    /// Kills a session's agent or its wrapper.
    fn kill(&self, pty: &Pty, random: &mut fastrand::Rng) {
        let leader = pty.vord_processes().pop();
        let victim = match leader.and_then(|leader| vord::os::children(leader).pop()) {
            Some(agent) if random.bool() => agent,
            _ => pty.child.id(),
        };
        // SAFETY: kill takes no pointer, and the victim descends from this process.
        unsafe { libc::kill(victim as i32, libc::SIGKILL) };
        self.kills.fetch_add(1, SeqCst);
    }

    fn read(&self) -> usize {
        let mut rounds = 0;
        while !self.is_over.load(SeqCst) {
            rounds += 1;
            let dead = self.dead.lock().unwrap().clone();
            for row in self.sessions(&["vord-status", "--json", "--all"]) {
                let has_ended = row["state"] == "archived"
                    || row["state"] == "interrupted"
                    || row["reason"] == "crashed";
                self.check(
                    has_ended || !dead.contains(row["name"].as_str().unwrap()),
                    || format!("shown alive: {row}"),
                );
            }
            for words in [
                &["vord-peers", "--all", "--json"][..],
                &["vord-history", "--json"],
                &["vord-history", "prune"],
            ] {
                self.sessions(words);
            }
        }
        rounds
    }

    /// Those that run in the lab's home.
    fn processes(&self) -> Vec<u32> {
        let pids = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(|&pid| {
            vord::os::working_directory(pid).as_deref() == Some(self.lab.home.path())
        })
        .collect()
    }

    /// One wrapper takes all the events, and neither its memory nor its descriptors grow.
    fn endurance(&self) {
        let mut pty = self.start("long", EVENTS + 2000);
        let mut measure = |mark: &str| {
            pty.read_to(mark);
            (
                pty.memory(),
                fs::read_dir(format!("/proc/{}/fd", pty.child.id()))
                    .unwrap()
                    .count(),
            )
        };
        let (early_memory, early_descriptors) = measure("batch 39\r");
        let (late_memory, late_descriptors) = measure("FINISHED");
        println!(
            "one wrapper over {EVENTS} events: {early_memory:.1} MB and {early_descriptors} \
             descriptors, then {late_memory:.1} MB and {late_descriptors}"
        );
        let has_grown =
            late_memory >= early_memory + 1.0 || late_descriptors > early_descriptors + 2;
        self.check(!has_grown, || "it grew".to_owned());
        self.check(self.noted("lost").is_empty(), || {
            "it lost events".to_owned()
        });
    }
}
