//! A wrapper's memory and wake-ups.

use std::time::Duration;

use crate::agent::BULK_MB;
use crate::lab::{Lab, Pty, field};
use crate::relay::{ask, quit, start};
use crate::row;

/// The sum of one number over a process's threads.
pub fn threads(pid: u32, file: &str, name: &str) -> f64 {
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task"))
        .unwrap()
        .flatten();
    tasks
        .map(|task| field(&task.path().join(file).display().to_string(), name))
        .sum()
}

/// The share of one core that a process takes over 10 s, in per cent.
pub fn cpu_at_rest(pid: u32) -> f64 {
    let running = || threads(pid, "schedstat", "");
    let before = running();
    std::thread::sleep(Duration::from_secs(10));
    (running() - before) / 1e8
}

/// A turn that makes the wrapper compile the rules that real use needs.
fn turn(pty: &mut Pty) {
    for key in ["C", "S", "X", "S", "C"] {
        pty.send(key);
        std::thread::sleep(Duration::from_millis(400));
    }
}

pub fn run() {
    let lab = Lab::new();
    let mut pty = start(&lab, &["vord-wrap", "claude"]);
    turn(&mut pty);
    let megabytes_after = |rounds: usize, pty: &mut Pty| {
        for key in ["P", "H"].into_iter().cycle().take(rounds) {
            ask(pty, key, "FINISHED");
        }
        pty.memory()
    };
    let first = megabytes_after(2, &mut pty);
    let last = megabytes_after(1000 / BULK_MB, &mut pty);
    let private = pty.megabytes("Pss_Anon:");
    row(
        "memory of a lone session (PSS)",
        format!(
            "{first:.1} MB, and {last:.1} MB after 1 GB more, of which {private:.1} MB is private"
        ),
        "6 MB",
        last <= 6.0,
    );

    let mut others: Vec<Pty> = (0..4)
        .map(|_| start(&lab, &["vord-wrap", "claude"]))
        .collect();
    others.iter_mut().for_each(turn);
    row(
        "memory of one session among five (PSS)",
        format!("{:.1} MB", pty.memory()),
        "6 MB",
        pty.memory() <= 6.0,
    );
    others.into_iter().for_each(quit);

    turn(&mut pty);
    std::thread::sleep(Duration::from_secs(10));
    let wake_ups = || {
        pty.vord_processes()
            .into_iter()
            .map(|pid| threads(pid, "status", "voluntary_ctxt_switches:"))
            .sum::<f64>()
    };
    let before = wake_ups();
    std::thread::sleep(Duration::from_secs(30));
    let rate = (wake_ups() - before) / 30.0;
    row(
        "resting wrapper",
        format!("{rate:.2} wake-ups a second"),
        "1",
        rate <= 1.0,
    );
    quit(pty);
}
