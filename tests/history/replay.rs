//! Replay and export, of whole and of damaged recordings.

use std::fs;

use vord::disk::entries;
use vord::record::Kind;
use vord::screen::Emulator;

use super::*;
use crate::harness::fixtures;

/// The screen's text without any white space.
fn letters_of(screen: &vt100::Screen) -> String {
    let rows: Vec<String> = screen.rows(0, screen.size().1.get()).collect();
    rows.concat().split_whitespace().collect()
}

/// A cast as a segment, and the letters of the last full screen, or else of the last screen.
fn play_cast(cast: &str) -> (Vec<u8>, String) {
    let mut lines = cast.lines();
    let header: Value = serde_json::from_str(lines.next().unwrap()).unwrap();
    let size = Size {
        columns: header["width"].as_u64().unwrap() as u16,
        rows: header["height"].as_u64().unwrap() as u16,
    };
    let mut user = Emulator::new(size, 0);
    let mut segment = HEADER.to_vec();
    Frame::Snapshot(SnapshotKind::Start, Snapshot::of(user.screen(), true)).write(0, &mut segment);
    let mut last_full_screen = None;
    for line in lines {
        let (seconds, code, data): (f64, String, String) = serde_json::from_str(line).unwrap();
        let at = (seconds * 1000.0) as Millis;
        if code == "o" {
            Frame::Output(data.as_bytes()).write(at, &mut segment);
            user.feed(data.as_bytes());
        } else if code == "r" {
            let (columns, rows) = data.split_once('x').unwrap();
            let size = Size {
                columns: columns.parse().unwrap(),
                rows: rows.parse().unwrap(),
            };
            Frame::Resize(size).write(at, &mut segment);
            user.resize(size);
        }
        if user.screen().alternate_screen() {
            let letters = letters_of(user.screen());
            if !letters.is_empty() {
                last_full_screen = Some(letters);
            }
        }
    }
    let seen = last_full_screen.unwrap_or_else(|| letters_of(user.screen()));
    (segment, seen)
}

#[test]
fn every_recording_of_a_real_agent_ends_on_the_screen_that_the_user_last_saw() {
    let world = World::new();
    ended(&world, "one", 0, |_| {});
    let agents = entries(&fixtures().join("recordings"));
    let scenarios: Vec<_> = agents.flat_map(|agent| entries(&agent.path())).collect();
    assert!(scenarios.len() > 100);
    for scenario in scenarios {
        let path = scenario.path().join("terminal.cast");
        let (segment, seen) = play_cast(&fs::read_to_string(&path).unwrap());
        world.write(".local/state/vord/recordings/one/00000001.rec", segment);
        let replay = printed(&world, &["view", "one"]);
        let replayed: String = replay.split_whitespace().collect();
        assert!(
            !seen.is_empty() && replayed.ends_with(&seen),
            "{path:?}:\n{replayed}\n{seen}"
        );
    }
}

#[test]
fn a_recording_cut_at_any_byte_replays_and_exports_up_to_the_cut() {
    let world = World::new();
    ended(&world, "one", 0, |_| {});
    let path = record_output(&world, "one", 1, b"");
    let head = segment(b"").len();
    let mut whole = segment("ab✻".as_bytes());
    Frame::Output(b"cd").write(1, &mut whole);
    for cut in 0..=whole.len() {
        fs::write(&path, &whole[..cut]).unwrap();
        let kept = [
            (head + 1, 'a'),
            (head + 2, 'b'),
            (head + 5, '✻'),
            (whole.len() - 1, 'c'),
            (whole.len(), 'd'),
        ];
        let expected: String = kept
            .iter()
            .filter(|(end, _)| *end <= cut)
            .map(|(_, letter)| letter)
            .collect();
        assert_eq!(printed(&world, &["view", "one"]).trim_end(), expected);
        let cast = history(&world, &["export", "one"]).stdout;
        let events = cast.lines().skip(1).map(|line| {
            serde_json::from_str::<(f64, String, String)>(line)
                .unwrap()
                .2
        });
        assert_eq!(events.collect::<String>(), expected);
    }
}

#[test]
fn a_damaged_segment_costs_only_itself() {
    let world = World::new();
    ended(&world, "one", 0, |_| {});
    record_output(&world, "one", 1, b"kept");
    let path = record_output(&world, "one", 2, b"");
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..40 {
        let mut bytes = segment(b"\x1b[?1049hsome\x1b[2J text\x1b[?1049l");
        let damaged_part = if round == 0 { 0..1 } else { HEADER.len()..60 };
        for _ in 0..3 {
            bytes[random.usize(damaged_part.clone())] = random.u8(..);
        }
        fs::write(&path, bytes).unwrap();
        assert!(printed(&world, &["view", "one"]).contains("kept"));
    }
}

#[test]
fn an_editor_left_earlier_stays_where_it_was_in_a_shell() {
    let world = World::new();
    ended(&world, "one", 0, |record| record.kind = Kind::Shell);
    record_output(
        &world,
        "one",
        1,
        b"$ vi\r\n\x1b[?1049h\x1b[Hedited\x1b[H\x1b[2J\x1b[?1049l$ exit\r\n",
    );
    assert_eq!(
        printed(&world, &["view", "one", "--text"]),
        "$ vi\nedited\n$ exit\n"
    );
}

#[test]
fn the_viewer_opens_at_the_end_in_colour_finds_text_and_passes_no_sequence_on() {
    let world = World::new();
    ended(&world, "one", 0, |_| {});
    let lines: String = (0..200)
        .map(|number| format!("line {number};\r\n"))
        .collect();
    let hostile = "\x07\x1b]52;c;aGk=\x07\x1b]0;title\x07\x1b[6n\x1b[?1003h\x1b[31mred";
    record_output(&world, "one", 1, format!("{lines}{hostile}").as_bytes());
    let mut terminal = world.terminal(&["vord-history", "view", "one"]);
    terminal.wait_for("201/201");
    terminal.wait_for_bytes("38;5;1");
    assert!(terminal.screen().contains("red") && !terminal.screen().contains("line 7;"));
    terminal.send("/LINE 7;\r");
    terminal.wait_for("line 7;");
    terminal.send("q");
    assert_eq!(terminal.exit_code(), 0);
    let shown = String::from_utf8(terminal.bytes()).unwrap();
    assert!(
        ["\x07", "\x1b]", "[6n", "1003"]
            .iter()
            .all(|part| !shown.contains(part))
            && shown.contains("\x1b[?1049l")
    );
}
