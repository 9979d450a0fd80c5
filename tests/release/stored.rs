//! What the release stored opens whole. `write-fixtures` had it write the state directory and
//! print what it held.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{STATE, assert_holds, edit_of, hit_limit, hook, output, output_json, quit, start};
use crate::harness::{World, fixtures, until};

const FIXTURE_HOME: &str = "/home/dev";

/// The release's state directory, moved into a test's home and to the present time, with its live
/// sessions locked.
pub struct Fixture {
    home: String,
    /// When it was written, in Unix seconds.
    written: i64,
    /// What to add to its times.
    seconds: i64,
    awake_millis: i64,
    _locks: Vec<File>,
}

fn folder() -> PathBuf {
    fixtures().join("release-131e122")
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn files(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect()
}

/// When the last record of a directory was written: on the wall clock, and awake since boot.
fn last_write(directory: &Path) -> (i64, i64) {
    let refreshed =
        |path: &PathBuf| serde_json::from_value(read_json(path)["refreshed"].take()).unwrap();
    files(directory, "json")
        .iter()
        .map(refreshed)
        .max()
        .unwrap()
}

fn board_name(project: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(project.as_bytes());
    format!("boards/shop-{:08x}.json", checksum.sum())
}

impl Fixture {
    pub fn copy_to(world: &World) -> Self {
        // A record that is written here tells the time on both clocks.
        let clock = World::new();
        quit(start(&clock, "clock", &["other"]));
        let (wall_now, awake_now) = last_write(&clock.home.join(STATE).join("archive"));
        let (wall, awake) = last_write(&folder().join("state/live"));
        // The release printed its lists this long after it wrote the last record.
        let pause_seconds = 6;
        let mut fixture = Self {
            home: world.home.display().to_string(),
            written: wall / 1000,
            seconds: (wall_now - wall) / 1000 - pause_seconds,
            awake_millis: awake_now - awake - pause_seconds * 1000,
            _locks: Vec::new(),
        };

        let state = world.home.join(STATE);
        let copy = format!(
            "umask 077; mkdir -p ~/.local/state; cp -R '{}/state' ~/{STATE}",
            folder().display()
        );
        output(world, &copy);
        for directory in ["live", "archive", "boards", "cache"] {
            for path in files(&state.join(directory), "json") {
                fs::write(&path, fixture.read(&path).to_string()).unwrap();
            }
        }
        let old_board = state.join(board_name(&format!("{FIXTURE_HOME}/shop")));
        fs::rename(
            old_board,
            state.join(board_name(world.project.to_str().unwrap())),
        )
        .unwrap();
        for record in files(&state.join("live"), "json") {
            let lock = File::create(record.with_extension("lock")).unwrap();
            fs2::FileExt::lock_exclusive(&lock).unwrap();
            fixture._locks.push(lock);
        }
        for conversation in ["quit", "private", "killed", "hung-up"] {
            let said = serde_json::json!({
                "type": "user",
                "origin": {"kind": "human"},
                "message": {"content": "Hello"},
                "cwd": world.project,
            });
            world.write(
                &format!(".claude/projects/shop/talk-{conversation}.jsonl"),
                format!("{said}\n"),
            );
        }
        fixture
    }

    fn read(&self, path: &Path) -> Value {
        let text = fs::read_to_string(path)
            .unwrap()
            .replace(FIXTURE_HOME, &self.home);
        let mut value = serde_json::from_str(&text).unwrap();
        self.shift_times(&mut value);
        value
    }

    /// A number is a time if it lies within a day of the writing.
    fn shift_times(&self, value: &mut Value) {
        let is_time = |seconds: i64| seconds.abs_diff(self.written) < 86_400;
        if let Ok((wall, awake)) = serde_json::from_value::<(i64, i64)>(value.clone())
            && is_time(wall / 1000)
        {
            value[1] = Value::from(awake + self.awake_millis);
        }
        match value {
            Value::Object(fields) => {
                for field in fields.values_mut() {
                    self.shift_times(field);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.shift_times(item);
                }
            }
            _ => match value.as_i64() {
                Some(seconds) if is_time(seconds) => *value = Value::from(seconds + self.seconds),
                Some(millis) if is_time(millis / 1000) => {
                    *value = Value::from(millis + self.seconds * 1000);
                }
                _ => {}
            },
        }
    }
}

#[test]
fn its_records_and_board_read_as_they_did() {
    let world = World::new();
    world.config("board.enabled = true");
    let fixture = Fixture::copy_to(&world);
    for (command, file) in [
        ("vord-status --all --json", "status.json"),
        ("vord-history --json", "history.json"),
        ("vord-peers --waiting --json", "peers.json"),
        ("vord-peers board --json", "board.json"),
    ] {
        assert_holds(
            &output_json(&world, command),
            &fixture.read(&folder().join(file)),
            file,
        );
    }
    assert_eq!(output(&world, "vord-peers board add Next"), "4\n");
}

#[test]
fn its_recording_replays_and_exports_as_it_did() {
    let world = World::new();
    let _fixture = Fixture::copy_to(&world);
    let saved = |name: &str| fs::read_to_string(folder().join(name)).unwrap();
    let replay = output(&world, "vord-history view quit --text");
    assert!(replay.contains(saved("quit.txt").trim()), "{replay}");
    let export = output(&world, "vord-history export quit");
    assert_eq!(
        export.lines().count(),
        saved("quit.cast").lines().count(),
        "{export}"
    );
    for (line, expected) in export.lines().zip(saved("quit.cast").lines()) {
        assert_holds(
            &line.parse().unwrap(),
            &expected.parse().unwrap(),
            "quit.cast",
        );
    }
}

#[test]
fn its_sessions_resume_with_their_flags() {
    let world = World::new();
    world.stub("claude", "");
    let _fixture = Fixture::copy_to(&world);
    let resume = world.run(&["vord-history", "resume", "quit", "--print", "--yes"]);
    let home = world.home.display();
    let flags = format!("--model opus --add-dir {home}");
    assert!(resume.stdout.contains(&flags), "{resume:?}");
    assert!(
        resume
            .stdout
            .contains("--permission-mode acceptEdits --resume talk-quit"),
        "{resume:?}"
    );

    let refusal = world.run(&["vord-history", "resume", "quit"]);
    assert!(
        refusal.code == 1 && refusal.stderr.contains("--made-up-flag"),
        "{refusal:?}"
    );
    let lost = world.wait_for_session(|row| row["name"] == "hung-up");
    let restore = world.run(&["vord-history", "restore"]);
    assert!(
        restore.stdout.contains(lost["id"].as_str().unwrap()),
        "{restore:?}"
    );
}

#[test]
fn its_edits_are_guarded() {
    let world = World::new();
    let _fixture = Fixture::copy_to(&world);
    let stub = start(&world, "new", &["claude"]);
    let reply = hook(&world, &stub, "PreToolUse", edit_of(&world, "cart.rs"));
    assert!(reply.contains(r#""permissionDecision":"deny""#), "{reply}");
}

#[test]
fn a_limit_that_it_announced_is_not_announced_again() {
    let world = World::new();
    world.config("[notify]\non = ['limited']\ncommand = 'echo \"$VORD_ALERT_TEXT\" >>~/alerts'");
    let _fixture = Fixture::copy_to(&world);
    let stub = start(&world, "new", &["other"]);
    hit_limit(&stub, "2 hours");
    world.wait_for_session(|row| row["name"] == "new" && row["state"] == "limited");
    stub.obey("vord-status dismiss");
    hit_limit(&stub, "5 days");
    until("the alert of the second limit", || {
        world.read("alerts").contains("5 days")
    });
    assert_eq!(world.read("alerts").lines().count(), 1);
}
