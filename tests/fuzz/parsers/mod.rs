//! One entry for each parser of untrusted bytes. `run` fuzzes them, and `cargo test` feeds them what it has found.

mod files;
mod typing;

use std::path::Path;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use vord::agents::{ALL, Agent};
use vord::clock::Moment;
use vord::config::{Config, document};
use vord::keys::Keys;
use vord::record::{Kind, Record};
use vord::screen::{Emulator, Size};
use vord::tracker::{Line, Profile, Tracker};

const NOW: Moment = Moment {
    wall: 1_798_200_000_000,
    awake: 1_000_000,
};
const SIZE: Size = Size {
    columns: 20,
    rows: 6,
};

pub fn feed(parser: &str, bytes: &[u8]) {
    match parser {
        "emulator" => emulator(bytes),
        "signals" => with_agent(bytes, signals),
        "boxes" => with_agent(bytes, typing::boxes),
        "prompt" => with_agent(bytes, typing::prompt),
        "message" => typing::message(bytes),
        "transcript" => with_agent(bytes, files::transcript),
        "status-file" => files::status_file(bytes),
        "record" => files::record(bytes),
        "recording" => files::recording(bytes),
        "reftable" => files::reftable(bytes),
        "listing" => files::listing(bytes),
        "wording" => wording(bytes),
        "config" => drop(document::parse::<Config>(
            &String::from_utf8_lossy(bytes),
            "config",
        )),
        other => panic!("there is no parser called {other}"),
    }
}

/// The first byte picks the agent: `0` is the first of them.
fn with_agent(bytes: &[u8], parser: fn(&Agent, &[u8])) {
    if let Some((first, rest)) = bytes.split_first() {
        let place = usize::from(first.wrapping_sub(b'0'));
        parser(ALL[place % ALL.len()], rest);
    }
}

/// The screen and the reports must not depend on how the bytes are split.
fn emulator(bytes: &[u8]) {
    let run = |size: usize| {
        let mut emulator = Emulator::new(SIZE, 0);
        bytes.chunks(size).for_each(|piece| emulator.feed(piece));
        (emulator.view(), emulator.take_reports())
    };
    assert_eq!(run(usize::MAX), run(1 + bytes.len() % 3));
}

/// Each line is a hook, a record, a status file, output and keys at once. The stored facts must stay readable.
fn signals(agent: &Agent, bytes: &[u8]) {
    let mut tracker = Tracker::new(
        Record::new(agent.name, Kind::Agent, NOW),
        vord::agents::profile(agent.name, &Config::default()),
        None,
        SIZE,
        TimeZone::UTC,
    );
    for line in bytes.split(|&byte| byte == b'\n') {
        if let Some(record) = vord::json::parse(line) {
            tracker.hook(&record, NOW);
            tracker.line(
                &Line {
                    path: Path::new("main/wire.jsonl"),
                    record: &record,
                    backlog: false,
                },
                NOW,
            );
            tracker.document(Path::new("status"), &record, NOW);
        }
        tracker.output(line, NOW);
        for input in Keys::default().read(line, NOW) {
            tracker.input(input, NOW);
        }
        tracker.next_tick(NOW);
    }
    let facts = &tracker.record.facts;
    let stored: vord::status::Facts =
        serde_json::from_str(&serde_json::to_string(facts).unwrap()).unwrap();
    assert_eq!(stored.status(NOW), facts.status(NOW));
}

fn wording(bytes: &[u8]) {
    static PROFILE: LazyLock<Profile> =
        LazyLock::new(|| vord::agents::profile("any", &Config::default()));
    let now = jiff::Timestamp::from_millisecond(NOW.wall)
        .unwrap()
        .to_zoned_datetime(TimeZone::UTC);
    let text = String::from_utf8_lossy(bytes);
    PROFILE.rules.failure(&text, &now);
    PROFILE
        .rules
        .reset_time(&text, &now)
        .map(|reset| vord::clock::countdown(reset, NOW));
    assert!(vord::text::width(&vord::text::fit(&text, 9)) <= 9);
}
