//! Listing, replaying and searching a long history.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use vord::clock::Moment;
use vord::record::Record;
use vord::recording;

use crate::commands::time;
use crate::lab::{Lab, Pty, field};
use crate::relay::{ask, quit, start};
use crate::{medians, milliseconds, row};

/// A real session that has pressed these keys.
fn ended_session(lab: &Lab, keys: &[(&str, &str)]) -> Record {
    let mut pty = start(lab, &["vord-wrap", "claude"]);
    for (key, answer) in keys {
        ask(&mut pty, key, answer);
    }
    quit(pty);
    *lab.store
        .everything(Moment::now())
        .sessions
        .remove(0)
        .record
}

/// Archives `count` sessions, each with a title, a prompt, an answer, a recording of 0.4 MB and a transcript of 1 MB.
pub fn fill(lab: &Lab, count: usize) {
    let mut record = ended_session(
        lab,
        &[
            ("W", "state=working"),
            ("M", "FINISHED"),
            ("D", "state=done"),
        ],
    );
    let segments = recording::segments(&lab.store.recordings_directory().join(&record.id));
    fs::remove_file(lab.store.archive_file(&record.id)).unwrap();
    // Or the first wrapper would start the daily clean-up in the middle of a measurement.
    vord::disk::open(&lab.store.pruned_marker()).unwrap();
    let words = "the total of the cart is rounded before tax ";
    record.about.title = Some(words.to_owned());
    record.about.first_prompt = Some(words.repeat(2));
    record.about.last_answer = Some(words.repeat(9));
    let line = json!({"type": "assistant", "message": {"content": [{"type": "text", "text": words.repeat(21)}]}});
    let transcript = lab.path("transcript");
    let project = lab.path(".claude/projects/shop");
    fs::create_dir_all(&project).unwrap();
    fs::write(&transcript, format!("{line}\n").repeat(1000)).unwrap();
    for number in 0..count {
        record.id = format!("{number:010x}");
        record.about.conversation = Some(format!("conversation-{number}"));
        fs::write(
            lab.store.archive_file(&record.id),
            serde_json::to_vec(&record).unwrap(),
        )
        .unwrap();
        fs::hard_link(
            &transcript,
            project.join(format!("conversation-{number}.jsonl")),
        )
        .unwrap();
        let folder = lab.store.recordings_directory().join(&record.id);
        // Only a search reads the recordings, and none is run on more.
        if count <= 5000 {
            fs::create_dir(&folder).unwrap();
            for segment in &segments {
                let name = segment.path.file_name().unwrap();
                fs::hard_link(&segment.path, folder.join(name)).unwrap();
            }
        }
    }
}

pub fn run() {
    view();
    for count in [500, 5_000, 50_000] {
        let lab = Lab::new();
        let times = count as f64 / 500.0;
        fill(&lab, count);
        let measure = |what: &str, words: &[&str], budget: f64| {
            let [time] = medians(5, || [time(&lab, words)]);
            row(
                &format!("{what}, {count} sessions"),
                format!("{time:.0} ms"),
                &format!("{budget} ms"),
                time <= budget,
            );
        };
        if count >= 5000 {
            measure("history list", &["vord-history", "list"], 10.0 * times);
        }
        if count <= 5000 {
            measure(
                "search without a match",
                &["vord-history", "search", "checkout button"],
                1000.0 * times,
            );
            fs::remove_dir_all(lab.path(".claude")).unwrap();
            measure(
                "the same in recordings alone",
                &["vord-history", "search", "checkout button"],
                1000.0 * times,
            );
        }
    }
}

fn view() {
    let lab = Lab::new();
    let id = ended_session(&lab, &[("H", "FINISHED"), ("P", "FINISHED")]).id;
    let size: u64 = recording::segments(&lab.store.recordings_directory().join(&id))
        .iter()
        .map(|segment| segment.bytes)
        .sum();
    assert!(
        lab.command(&["vord-history", "view", &id])
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let [time, memory] = medians(9, || {
        let mut pty: Option<Pty> = None;
        let time = milliseconds(|| {
            let viewer = Pty::open(lab.command(&["vord-history", "view", &id]));
            assert!(pty.insert(viewer).read_to("FINISHED"));
        });
        let pty = pty.unwrap();
        let status = format!("/proc/{}/status", pty.child.id());
        [time, field(&status, "VmHWM:") / 1000.0]
    });
    let what = format!("view of a recording of {} MiB", size >> 20);
    row(
        &what,
        format!("{time:.0} ms, {memory:.0} MB"),
        "100 ms, 30 MB",
        time <= 100.0 && memory <= 30.0,
    );
}
