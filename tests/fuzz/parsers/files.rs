//! What vord reads from the files of agents and of git, from its own, and from other hosts.

use std::path::PathBuf;

use tempfile::TempDir;
use vord::agents::Agent;
use vord::git::Place;
use vord::recording::{Frame, frames};
use vord::screen::Emulator;
use vord::sources::hosts::{Clock, Listing};
use vord::store::Store;
use vord::summary::Summary;
use vord::text::is_identifier;

use super::{NOW, SIZE};

/// A record of a transcript, or all that the agent's export prints.
pub fn transcript(agent: &Agent, bytes: &[u8]) {
    let Some(conversations) = agent.conversations else {
        return;
    };
    if let Some(record) = vord::json::parse(bytes) {
        conversations.time(&record);
        conversations.steps(&record);
    }
    if let Some(exporter) = conversations.exporter() {
        let output = String::from_utf8_lossy(bytes);
        drop(exporter.read_list(&output));
        if let Ok(export) = exporter.read_export(&output) {
            export.to_lines().unwrap();
        }
    }
}

/// The status file of a Claude without a wrapper. This process plays that Claude.
pub fn status_file(bytes: &[u8]) {
    let Some(serde_json::Value::Object(mut file)) = vord::json::parse(bytes) else {
        return;
    };
    let process = vord::os::process(std::process::id()).unwrap();
    file.insert("procStart".into(), process.start_stamp.to_string().into());
    let home = TempDir::new().unwrap();
    let path = format!("sessions/{}.json", process.pid);
    write(&home, &path, &serde_json::to_vec(&file).unwrap());
    let store = Store::at(home.path());
    let mut search = vord::agents::unwrapped::Search {
        account: home.path(),
        ancestors: vord::agents::unwrapped::Ancestors::new(&store),
        wrapped: &[],
        now: NOW,
        found: Vec::new(),
        warnings: Vec::new(),
    };
    let run = vord::agents::named("claude").unwrap().unwrapped.unwrap();
    run(&mut search);
    assert!(search.found.len() + search.warnings.len() <= 1);
}

/// A stored record of vord's own.
pub fn record(bytes: &[u8]) {
    // A record is read only from the file that its id names.
    let content = vord::json::parse(bytes).unwrap_or_default();
    let id = content["id"].as_str().filter(|id| is_identifier(id));
    let home = TempDir::new().unwrap();
    write(&home, &format!("live/{}.json", id.unwrap_or("a")), bytes);
    for session in Store::at(home.path()).unarchived(NOW).sessions {
        assert_reads_back(&Summary::of(&session));
    }
}

pub fn recording(bytes: &[u8]) {
    let mut emulator = Emulator::new(SIZE, 0);
    for (_, frame) in frames(bytes) {
        if let Frame::Output(output) = frame {
            emulator.feed(output);
        }
    }
}

pub fn reftable(bytes: &[u8]) {
    let home = TempDir::new().unwrap();
    write(&home, ".git/HEAD", b"ref: refs/heads/.invalid\n");
    write(&home, ".git/reftable/tables.list", b"a.ref\n");
    write(&home, ".git/reftable/a.ref", bytes);
    Place::of(home.path());
}

/// What a host sends can never pass for a session of this machine, or of another host.
pub fn listing(bytes: &[u8]) {
    let host = "far".parse().unwrap();
    let text = String::from_utf8_lossy(bytes);
    let Ok(listing) = Listing::parse(&text, &host, &mut Clock::default()) else {
        return;
    };
    for session in &listing.sessions {
        assert_eq!(session.address(), format!("far:{}", session.id));
        assert_eq!(session.local_id(), None);
        assert_eq!(session.local_terminal(), None);
        assert_reads_back(session);
    }
    let mut warnings = listing.warnings.iter();
    assert!(!warnings.any(|warning| warning.contains(vord::text::is_unsafe)));
}

fn assert_reads_back(session: &Summary) {
    let printed = serde_json::to_string(session).unwrap();
    let read: Summary = serde_json::from_str(&printed).unwrap();
    assert_eq!(read.light(), session.light());
}

fn write(home: &TempDir, name: &str, content: &[u8]) {
    let path: PathBuf = home.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}
