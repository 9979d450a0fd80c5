//! What Claude's status files prove.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use vord::clock::{HOUR, MINUTE};

use super::*;
use crate::harness::{signal, until};

const NONE: [&str; 0] = [];

#[test]
fn each_status_has_its_state_under_one_id() {
    let world = World::new();
    let mut claude = Claude::start(&world, json!({}));
    let id = only_id(&world);
    let waiting = |cause: &str| json!({"status": "waiting", "waitingFor": cause});
    for (fields, state) in [
        (json!({"status": null}), "idle"),
        (json!({"startedAt": ago(MINUTE)}), "idle!"),
        (json!({"status": "busy"}), "working/turn"),
        (json!({"statusUpdatedAt": ago(HOUR)}), "working/turn"),
        (at_box(), "needs_you/permission"),
        (waiting("input needed"), "needs_you/question"),
        (waiting("dialog open"), "needs_you/dialog"),
        (waiting("something new"), "needs_you/dialog"),
        (json!({"status": "shell"}), "working/background"),
        (json!({"statusUpdatedAt": ago(HOUR)}), "idle"),
        (json!({"status": "idle", "sessionId": "cleared"}), "idle"),
        (
            json!({"statusUpdatedAt": i64::MIN, "startedAt": i64::MAX}),
            "idle",
        ),
    ] {
        claude.set(&world, fields.clone());
        assert_eq!(states(&world), [state], "{fields}");
        assert_eq!(only_id(&world), id);
    }
}

#[test]
fn a_row_tells_what_the_file_does_and_counts_nothing() {
    let mut world = World::new();
    world.set("TMUX", "/sock,1,0");
    world.set("TMUX_PANE", "%7");
    let mut claude = Claude::start(&world, at_box());
    world.variables.clear();
    assert_eq!(only_row(&world)["title"], Value::Null);
    // The agent may write between the start of a listing and its read.
    let since = ago(-MINUTE);
    claude.set(
        &world,
        json!({"name": "Cart\u{1b}[2J", "nameSource": "auto", "statusUpdatedAt": since}),
    );
    let row = only_row(&world);
    for (field, value) in [
        ("agent", json!("claude")),
        ("title", json!("Cart[2J")),
        ("conversation", json!(CONVERSATION)),
        ("project", json!(world.project)),
        ("pid", json!(claude.terminal.pid())),
        ("since", json!(since / 1000)),
        ("turn", Value::Null),
        ("box", Value::Null),
    ] {
        assert_eq!(row[field], value, "{field}");
    }
    assert_eq!(row["terminal"]["pane"], "%7");
    assert!(run(&world, &["--pane", "%7"]).stdout.contains("~ Cart"));
    assert!(!world.store().root().exists());
}

#[test]
fn the_file_of_a_dead_process_is_no_session_even_if_its_pid_is_reused() {
    let world = World::new();
    let killed = Claude::start(&world, at_box());
    // It stays a zombie, since nobody waits for it.
    signal(killed.terminal.pid(), libc::SIGKILL);
    until("it is gone", || states(&world).is_empty());
    let reused = Claude::start(&world, json!({"status": "busy", "procStart": "1"}));
    assert_eq!(states(&world), NONE);

    let damaged = File::create(world.home.join(&reused.path)).unwrap();
    let long_ago = SystemTime::now() - Duration::from_secs(3600);
    damaged.set_modified(long_ago).unwrap();
    assert_eq!(states(&world), NONE);
}

#[test]
fn a_suspended_turn_is_stale() {
    let world = World::new();
    let claude = Claude::start(&world, busy("Cart"));
    signal(claude.terminal.pid(), libc::SIGSTOP);
    until("it is stale", || states(&world) == ["working/turn!"]);
}

#[test]
fn a_damaged_or_unknown_file_costs_its_own_row_and_is_named() {
    let world = World::new();
    let _sound = Claude::start(&world, busy("Cart"));
    let other = Claude::start(&world, json!({}));
    let changed = |field: &str, value: Value| {
        let mut file = other.file.clone();
        file[field] = value;
        file.to_string()
    };
    for (content, reason) in [
        ("{\"pid\": 1".to_owned(), "damaged"),
        ("[]".to_owned(), "damaged"),
        (changed("status", json!("dreaming\u{1b}")), "\"dreaming"),
        (changed("procStart", json!({})), "when its process started"),
        (changed("cwd", json!(7)), "no directory"),
    ] {
        world.write(&other.path, content);
        let ran = run(&world, &["--format", "line"]);
        assert_eq!((ran.code, ran.stdout.as_str()), (0, "🟢1 (read error)\n"));
        let is_named = ran.stderr.contains(&other.path) && ran.stderr.contains(reason);
        assert!(is_named && !ran.stderr.contains('\x1b'), "{ran:?}");
    }
    let path = world.home.join(&other.path);
    fs::remove_file(&path).unwrap();
    assert_eq!(world.run(&["mkfifo", path.to_str().unwrap()]).code, 0);
    assert!(run(&world, &[]).stderr.contains("cannot be read"));
    fs::remove_file(&path).unwrap();
    world.write(&other.path, format!("\u{feff}{}\r\n\r\n", other.file));
    assert_eq!(states(&world), ["working/turn", "idle"]);
}

#[test]
fn print_runs_and_spares_are_left_out_and_a_parked_conversation_is_its_job() {
    let world = World::new();
    let _print = Claude::start(&world, json!({"entrypoint": "sdk-cli", "status": "busy"}));
    let mut spare = Claude::start(&world, job("0000"));
    spare.set(&world, json!({"spare": true}));
    let _parker = Claude::start(&world, json!({"parkedJobId": "43cd"}));
    let mut parked = Claude::start(&world, job("43cd"));
    parked.set(&world, at_box());
    assert_eq!(states(&world), ["needs_you/permission"]);
}

/// A status file for a process that a wrapped stub has started, as a launcher or a shell would.
fn under_wrapper(world: &World, command: &str, fields: Value) -> Claude {
    let terminal = world.puppet(command);
    terminal.obey("sh -c 'sleep 600 & echo $! >~/pid; wait' & :");
    until("it runs", || world.read("pid").ends_with('\n'));
    let pid = world.read("pid").trim().parse().unwrap();
    fs::remove_file(world.home.join("pid")).unwrap();
    Claude::adopt(world, ".claude", terminal, pid, fields)
}

#[test]
fn what_runs_under_a_wrapper_is_the_wrappers_unless_its_state_is_kept_elsewhere() {
    let mut world = World::new();
    let _launched = under_wrapper(&world, "claude", busy("Launched"));
    let typed = under_wrapper(&world, "zsh", busy("Typed"));
    world.write(&typed.path, "damaged");
    assert_eq!(states(&world), NONE);
    assert_eq!(world.sessions().len(), 2);
    fs::remove_file(world.home.join(&typed.path)).unwrap();
    world.set("VORD_STATE_DIR", world.home.join("elsewhere"));
    assert_eq!(states(&world), ["working/turn"]);
}

#[test]
fn a_job_is_the_wrappers_until_the_wrapper_has_left_it() {
    let world = World::new();
    let _parker = under_wrapper(&world, "zsh", json!({"parkedJobId": "43cd"}));
    let _parked = Claude::start(&world, job("43cd"));
    assert_eq!(states(&world), NONE);

    let mut opened = Claude::start(&world, job("9e63"));
    opened.set(&world, at_box());
    assert_eq!(states(&world), ["needs_you/permission"]);
    let _wrapper = world.plant("claude", |record| {
        record.about.enter("43cd-1");
        record.about.enter("9e63-1");
    });
    assert_eq!(states(&world), ["idle"]);
}

#[test]
fn the_accounts_of_wrapped_sessions_are_searched_until_they_are_forgotten() {
    let mut world = World::new();
    let _work = Claude::start_in(&world, "work", busy("Cart"));
    assert_eq!(states(&world), NONE);
    world.set("CLAUDE_CONFIG_DIR", world.home.join("work"));
    assert_eq!(states(&world), ["working/turn"]);
    let mut wrapped = world.puppet("claude");
    world.variables.clear();
    world.wait_for_session(|row| row["wrapped"] == true);
    assert_eq!(states(&world), ["working/turn"]);

    wrapped.send("exit\n");
    assert_eq!(wrapped.exit_code(), 0);
    let ended = world.wait_for_state("archived");
    assert_eq!(states(&world), ["working/turn"]);
    let delete = ["vord-history", "delete", ended["id"].as_str().unwrap()];
    assert_eq!(world.run(&delete).code, 0);
    assert_eq!(world.run(&["vord-history", "prune"]).code, 0);
    assert_eq!(states(&world), NONE);
}

#[test]
fn a_flag_or_the_config_leaves_them_out() {
    let world = World::new();
    let _claude = Claude::start(&world, json!({"status": "shell"}));
    assert_eq!(run(&world, &["--wrapped"]).stdout, "");
    world.config("[status]\nbackground = 'done'");
    assert_eq!(states(&world), ["idle"]);
    world.config("[status]\nunwrapped = false");
    assert_eq!(states(&world), NONE);
}
