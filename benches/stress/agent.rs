//! The stand-in agent. It starts and stops subagents by real hooks, and checks that its record counts each one.

use std::io::Write;

use vord::store::Store;

use crate::lab::{hook, wait};

pub const BATCH: usize = 50;

/// Sends `events` hooks, then waits for a line. Each batch that arrived whole is noted in the file `delivered`.
pub fn play(words: &[String]) {
    let program = std::env::var("VORD_HOOK").unwrap();
    let session = std::env::var("VORD_SESSION").unwrap();
    let store = Store::locate().unwrap();
    let events: usize = words[0].parse().unwrap();
    hook(
        &program,
        r#"{"hook_event_name":"UserPromptSubmit","session_id":"stress","prompt":"Work hard"}"#,
    );
    note("started", &session);
    for batch in 0..events / BATCH {
        let (event, expected) = match batch % 2 {
            0 => ("SubagentStart", BATCH),
            _ => ("SubagentStop", 0),
        };
        for number in 0..BATCH {
            hook(
                &program,
                &format!(
                    r#"{{"hook_event_name":"{event}","agent_id":"{}-{number}"}}"#,
                    batch / 2
                ),
            );
        }
        let arrived = wait(|| {
            let seen = store.session(&session);
            if seen.is_none() {
                note("torn", &session);
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
            seen.is_some_and(|seen| seen.record.facts.workers.len() == expected)
        });
        note(if arrived { "delivered" } else { "lost" }, &session);
        println!("batch {batch}");
    }
    println!("FINISHED");
    std::io::stdin().lines().next();
}

/// Adds a line to a file, in one write.
pub fn note(file: &str, line: &str) {
    let mut file = std::fs::OpenOptions::new()
        .append(true)
        .create(true)
        .open(file)
        .unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}
