//! The state directory on a full disk, after a power cut, under root and beside a later release.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use vord::record::{Kind, Recording};
use vord::status::{Ask, Declaration, Outcome, Work, WorkerKind};
use vord::store::Store;

use super::*;
use crate::harness::{eventually, until};

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn edit_json(path: &Path, edit: impl FnOnce(&mut Value)) {
    let mut json = read_json(path);
    edit(&mut json);
    fs::write(path, json.to_string()).unwrap();
}

fn fact(what: Value) -> Value {
    json!({"what": what, "source": "later", "rule": "", "at": Moment::now()})
}

/// Its path leaves room for the files of session `a`, and none for a draft's longer name.
fn store_without_room_for_drafts(world: &World) -> Store {
    let length = libc::PATH_MAX as usize - "/live/a.json".len() - 2;
    let mut root = world.home.display().to_string();
    while root.len() < length {
        root.push(if root.len().is_multiple_of(200) {
            '/'
        } else {
            'd'
        });
    }
    Store::at(&world.home.join(root))
}

#[test]
fn a_record_that_cannot_be_replaced_is_overwritten_and_readers_never_take_a_torn_one_for_current() {
    let world = World::new();
    let store = store_without_room_for_drafts(&world);
    let mut record = Record::new("claude", Kind::Agent, Moment::now());
    record.id = "a".to_owned();
    record.name = Some("x".to_owned());
    let mut lease = store.lease("a");
    lease.publish(&record).unwrap();
    let inode = store.live_file("a").metadata().unwrap().ino();

    let names = ["y".repeat(9000), "z".repeat(9000), "x".to_owned()];
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for name in names.iter().cycle().take(300) {
                record.name = Some(name.clone());
                until("it is written", || lease.publish(&record).is_ok());
            }
        });
        while !writer.is_finished() {
            if let Some(session) = store.session("a").filter(|session| !session.is_stale()) {
                assert!(names.contains(&session.record.name.unwrap()));
            }
        }
    });
    record.name = Some("last".to_owned());
    lease.publish(&record).unwrap();
    until("it is current", || !store.session("a").unwrap().is_stale());
    assert_eq!(store.session("a").unwrap().record.name.unwrap(), "last");
    assert_eq!(store.live_file("a").metadata().unwrap().ino(), inode);
}

#[test]
fn a_record_that_cannot_be_written_at_all_is_stale_until_it_can() {
    let world = World::new();
    world.stub("claude", "obey");
    let terminal = world.terminal(&[
        "sh",
        "-c",
        "ulimit -f 10; exec vord-wrap --no-record claude",
    ]);
    terminal.wait_for("obeying");
    terminal.obey("report state=working:app=claude-code");
    assert_eq!(world.wait_for_state("working")["stale"], false);
    let send_for_each_subagent = |event: &str| {
        for number in 0..40 {
            let id = format!("{number:0100}");
            let hook = json!({"hook_event_name": event, "session_id": "talk", "agent_id": id});
            terminal.obey(&format!("hook '{hook}'"));
        }
    };
    send_for_each_subagent("SubagentStart");
    world.wait_for_session(|row| row["stale"] == true);
    send_for_each_subagent("SubagentStop");
    world.wait_for_session(|row| row["stale"] == false && row["workers"] == json!([]));
}

#[test]
fn a_session_that_never_had_a_record_is_warned_of_while_it_runs() {
    let world = World::new();
    world.stub("claude", "obey");
    let terminal = world.terminal(&["sh", "-c", "ulimit -f 0; exec vord-wrap claude"]);
    terminal.wait_for("obeying");
    until("the warning", || {
        let warning = world.run(&["vord-status"]).stderr;
        warning.contains("is running, but its wrapper cannot write")
    });
    quit(terminal);
    assert_eq!(world.run(&["vord-status"]).stderr, "");
}

#[test]
fn a_record_that_a_power_cut_damaged_costs_one_warning_and_not_its_recording() {
    for folder in ["live", "archive"] {
        for remains in ["", "\0\0\0\0", r#"{"version":1,"id":"cu"#] {
            let world = World::new();
            world.write(&format!(".local/state/vord/{folder}/cut.json"), remains);
            record_output(&world, "cut", 1, b"precious");
            assert!(printed(&world, &["export", "cut"]).contains("precious"));
            assert_eq!(history(&world, &[]).stderr.lines().count(), 1);

            let listed = history(&world, &[]);
            assert_eq!(listed.stderr, "");
            assert!(listed.stdout.contains("record lost"), "{listed:?}");
            assert_eq!(world.run(&["vord-status"]).stderr, "");
            world.config("[history]\nkeep_days = 0\nkeep_sessions = 0");
            printed(&world, &["prune"]);
            assert_eq!(printed(&world, &["view", "cut"]), "precious\n");
            assert!(state_text(&world).contains(remains.trim_matches('\0')));
            assert_eq!(printed(&world, &["restore", "--all"]), "");

            printed(&world, &["delete", "cut"]);
            assert_eq!(state_text(&world), "");
        }
    }
}

#[test]
fn a_damaged_live_record_gives_way_to_that_of_the_run_before() {
    let world = World::new();
    ended(&world, "twice", 0, |record| {
        record.name = Some("api".into());
    });
    world.write(".local/state/vord/live/twice.json", "");
    world.store().sweep().unwrap();
    assert_eq!(rows(&world, &[])[0]["name"], "api");
}

#[test]
fn what_a_later_release_stored_hides_no_record_and_survives_a_sweep_and_a_change() {
    let world = World::new();
    let (lease, record) = world.plant("claude", |_| {});
    let store = world.store();
    let later = [
        ("/later", json!({"a": [1]})),
        ("/kind", json!("later")),
        ("/about/later", json!(1)),
        ("/about/first_prompt", json!("plums")),
        ("/launch/recording", json!("later")),
        ("/facts/end", fact(json!("later"))),
        ("/facts/outcome", fact(json!({"failed": {"later": 1}}))),
        ("/facts/declared", fact(json!("later"))),
        ("/facts/last_state", json!("later")),
        (
            "/transitions",
            json!([[1, "later", null], [2, "idle", "later"]]),
        ),
    ];
    edit_json(&store.live_file(&record.id), |json| {
        for (pointer, value) in &later {
            let (parent, name) = pointer.rsplit_once('/').unwrap();
            json.pointer_mut(parent).unwrap()[name] = value.clone();
        }
    });
    drop(lease);
    until("it is free", || !store.is_locked(&record.id));
    printed(&world, &["done", &record.id]);
    let listed = &rows(&world, &[])[0];
    assert!(listed["marked_done"] == true && listed["state"] == "archived");
    let stored = read_json(&store.archive_file(&record.id));
    for (pointer, value) in &later {
        assert_eq!(stored.pointer(pointer), Some(value), "{pointer}");
    }

    let (mut lease, resumed) = store.reclaim(&record.id).unwrap();
    lease.publish(&resumed).unwrap();
    assert_eq!(read_json(&store.live_file(&record.id))["later"], later[0].1);
}

#[test]
fn a_box_of_a_later_kind_needs_the_user_and_is_marked_as_uncertain() {
    let world = World::new();
    let (_lease, record) = world.plant("claude", |_| {});
    let path = world.store().live_file(&record.id);
    for (what, is_stale) in [("permission", false), ("later", true)] {
        edit_json(&path, |json| {
            json["facts"]["stated_box"] = fact(json!(what));
        });
        let row = &world.sessions()[0];
        assert!(
            row["state"] == "needs_you" && row["stale"] == is_stale,
            "{row}"
        );
    }
}

#[test]
fn the_board_keeps_the_fields_of_a_later_release() {
    let world = World::new();
    world.config("board.enabled = true");
    let board = |words: &[&str]| {
        let ran = world.run(&[&["vord-peers", "board"], words].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
    };
    board(&["add", "one"]);
    let path = world.store().board_file(world.project.to_str().unwrap());
    edit_json(&path, |json| {
        json["later"] = json!(1);
        json["items"][0]["later"] = json!(2);
    });
    board(&["add", "two"]);
    board(&["done", "1"]);
    let stored = read_json(&path);
    assert!(stored["later"] == 1 && stored["items"][0]["later"] == 2);
    assert!(stored["items"][0]["is_done"] == true && stored["items"][1]["title"] == "two");
}

/// Only root can give the home to someone else; for any other user the owner is trivially kept.
#[test]
fn all_that_is_written_belongs_to_the_owner_of_the_home() {
    let mut world = World::new();
    world.set("VORD_LOG", world.home.join("log"));
    world.stub("kimi", "");
    ended(&world, "old", 0, |_| {});
    world.config("");
    let home = world.home.to_str().unwrap();
    if rustix::process::geteuid().is_root() {
        assert_eq!(world.run(&["chown", "-R", "61234:61234", home]).code, 0);
    }
    let owner = world.home.metadata().unwrap().uid().to_string();
    for words in [
        &["vord-peers", "board", "on"][..],
        &["vord-peers", "board", "add", "one"],
        &["vord-history", "done", "old"],
    ] {
        assert_eq!(world.run(words).code, 0);
    }
    assert_eq!(world.terminal(&["vord-wrap", "kimi"]).exit_code(), 0);
    assert!(world.store().recordings_directory().exists());
    eventually(|| {
        let others = world.run(&["find", home, "!", "-user", &owner]).stdout;
        if others.is_empty() {
            Ok(())
        } else {
            Err(others)
        }
    });
}

#[test]
fn with_no_record_no_kind_of_fact_keeps_its_text() {
    let text = || "plums".to_owned();
    let worker = Event::WorkerStarted {
        id: "one".to_owned(),
        kind: WorkerKind::Subagent,
        title: Some(text()),
    };
    for event in [
        Event::TurnEnded(Outcome::Finished, Some(text())),
        Event::BoxOpened(Ask::Permission, Some(text())),
        Event::Question(Some(text())),
        Event::Declared(Declaration::Blocked, Some(text())),
        Event::Flagged(text()),
        Event::WakeupSet(None, text()),
        worker,
    ] {
        let world = World::new();
        let (mut lease, record) = world.plant("claude", |record| {
            record.launch.recording = Recording::Refused;
            for event in [Event::TurnStarted(Work::Turn), event.clone()] {
                record
                    .facts
                    .apply(event, Source::Hook, "test", Moment::now());
            }
        });
        assert!(state_text(&world).contains("plums"), "{event:?}");
        lease.close(&record).unwrap();
        assert!(!state_text(&world).contains("plums"), "{event:?}");
    }
}
