//! `vord-status` and `--watch` where some of the agents have no wrapper.

use std::fs;
use std::time::Duration;

use serde_json::json;
use vord::clock::Moment;

use crate::commands::{status, watch};
use crate::lab::{Lab, Pty, wait};
use crate::relay::{quit, start};

const LIVE: usize = 20;
const UNWRAPPED: usize = 5;
const OLD_FILES: usize = 5_000;

pub fn run() {
    let lab = Lab::new();
    let mut wrapped: Vec<Pty> = (UNWRAPPED..LIVE)
        .map(|_| start(&lab, &["vord-wrap", "claude"]))
        .collect();
    let bare: Vec<Pty> = (0..UNWRAPPED).map(|_| start(&lab, &["claude"])).collect();
    for pty in &mut wrapped {
        pty.send("W");
    }
    let stored = || lab.store.live(Moment::now()).sessions;
    assert!(wait(|| stored().iter().all(|it| it.record.pid.is_some())));
    let wrapped_pids = stored().into_iter().filter_map(|it| it.record.pid);
    for pid in wrapped_pids.chain(bare.iter().map(|pty| pty.child.id())) {
        write_status_file(&lab, pid);
    }
    let mut listing = lab.command(&["vord-status", "--format", "line"]);
    listing.args(["--template", "{unwrapped} of {total}"]);
    let expected = format!("{UNWRAPPED} of {LIVE}\n");
    assert_eq!(listing.output().unwrap().stdout, expected.as_bytes());
    std::thread::sleep(Duration::from_secs(3));

    let sessions = format!("{LIVE} live, {UNWRAPPED} of them unwrapped");
    status(&lab, &sessions, 1.0);
    write_old_files(&lab);
    status(
        &lab,
        &format!("{sessions}, and {} old transcripts", 2 * OLD_FILES),
        1.0,
    );
    watch(&lab, &mut wrapped[0], &sessions, 1.0);
    wrapped.into_iter().chain(bare).for_each(quit);
}

/// Every Claude keeps these two files, wrapped or not.
fn write_status_file(lab: &Lab, pid: u32) {
    let now = Moment::now().wall;
    let file = json!({
        "pid": pid, "sessionId": format!("edd970e1-f2c5-4418-9428-{pid:012}"), "cwd": lab.home.path(),
        "startedAt": now, "procStart": vord::os::process(pid).unwrap().start_stamp.to_string(),
        "version": "2.1.358", "peerProtocol": 1, "kind": "interactive", "entrypoint": "cli",
        "peerFeatures": ["notify_idle", "reply_across_default_dirs", "artifact_yield"],
        "name": "Cart work", "nameSource": "auto", "nameSince": now,
        "status": "busy", "updatedAt": now, "statusUpdatedAt": now, "promptedAt": now,
    });
    write(
        lab,
        &format!(".claude/sessions/{pid}.json"),
        &file.to_string(),
    );
    write(lab, &format!(".claude/sessions/{pid}.{pid:064}.key"), "");
}

fn write_old_files(lab: &Lab) {
    write(lab, ".codex/thread-writer-locks/.coordination.lock", "");
    for number in 0..OLD_FILES {
        let folder = number % 28 + 1;
        write(
            lab,
            &format!(".claude/projects/{folder}/{number}.jsonl"),
            "{}",
        );
        let rollout = format!(".codex/sessions/2026/01/{folder:02}/rollout-{number}.jsonl");
        write(lab, &rollout, "{}");
    }
}

fn write(lab: &Lab, name: &str, content: &str) {
    let path = lab.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
