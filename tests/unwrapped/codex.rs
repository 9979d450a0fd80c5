//! What Codex's locks and rollouts prove.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use vord::clock::{HOUR, SECOND};

use super::*;
use crate::harness::{signal, until};

/// A thread's lock and rollout.
struct Thread {
    lock: PathBuf,
    rollout: PathBuf,
}

impl Thread {
    /// `meta` adds to the first line of a TUI's rollout.
    fn new(world: &World, id: &str, meta: Value) -> Self {
        let name = format!(".codex/sessions/2026/12/26/rollout-2026-12-26T10-43-16-{id}.jsonl");
        let thread = Self {
            lock: world.write(&format!(".codex/thread-writer-locks/{id}.lock"), ""),
            rollout: world.write(&name, ""),
        };
        let mut payload = json!({"id": id, "session_id": id, "cwd": world.project, "source": "cli",
            "originator": "codex-tui", "thread_source": "user"});
        for (name, value) in meta.as_object().unwrap() {
            payload[name] = value.clone();
        }
        thread.append(ago(0), "session_meta", payload);
        thread
    }

    fn append(&self, at: Millis, kind: &str, payload: Value) {
        let timestamp = jiff::Timestamp::from_millisecond(at).unwrap().to_string();
        let line = json!({"timestamp": timestamp, "type": kind, "payload": payload});
        let mut file = File::options().append(true).open(&self.rollout).unwrap();
        writeln!(file, "{line}").unwrap();
    }

    fn event(&self, kind: &str) {
        self.append(ago(0), "event_msg", json!({"type": kind}));
    }

    fn item(&self, kind: &str, name: &str) {
        let arguments = json!({"questions": [{"question": "Which currency?"}]}).to_string();
        let item = json!({"type": kind, "call_id": name, "name": name, "arguments": arguments});
        self.append(ago(0), "response_item", item);
    }

    /// As if its holder had loaded it just now.
    fn load(&self) {
        set_modified(&self.lock, SystemTime::now());
    }
}

fn set_modified(path: &Path, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

/// A process named `codex` that holds these threads, and a lock of its own as every Codex does.
fn codex(world: &World, words: &[&str], threads: &[&Thread]) -> Terminal {
    let program = world.home.join("codex");
    if !program.exists() {
        std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    }
    // The shell takes the first argument for a script's name.
    for name in ["app-server", "exec", "Hello"] {
        fs::write(world.project.join(name), "echo up; read line").unwrap();
    }
    let own = format!(".codex/tmp/arg0/codex-arg0{}/.lock", fastrand::u64(..));
    let mut paths = vec![world.write(&own, "")];
    paths.extend(
        threads
            .iter()
            .flat_map(|it| [it.lock.clone(), it.rollout.clone()]),
    );
    let text = |path: PathBuf| CString::new(path.as_os_str().as_bytes()).unwrap();
    let paths: Vec<CString> = paths.into_iter().map(text).collect();
    let lock_all = move || {
        for path in &paths {
            // SAFETY: `path` is a C string.
            unsafe { libc::flock(libc::open(path.as_ptr(), libc::O_RDONLY), libc::LOCK_EX) };
        }
        Ok(())
    };
    let command = world.command(&[&[program.to_str().unwrap()], words].concat());
    let terminal = Terminal::open_with(command, [100, 30, 0, 0], |command| {
        // SAFETY: it makes only async-signal-safe calls.
        unsafe { command.pre_exec(lock_all) };
    });
    terminal.wait_for("up");
    terminal
}

fn tui(world: &World, threads: &[&Thread]) -> Terminal {
    codex(world, &["Hello"], threads)
}

#[test]
fn a_tui_is_followed_through_a_turn_to_its_death() {
    let world = World::new();
    let thread = Thread::new(&world, "aa", json!({}));
    thread.append(ago(HOUR), "event_msg", json!({"type": "task_started"}));
    assert!(states(&world).is_empty());
    let tui = tui(&world, &[&thread]);
    // That turn died with an earlier process.
    assert_eq!(states(&world), ["idle"]);
    let id = only_id(&world);

    thread.event("task_started");
    thread.append(
        ago(0),
        "response_item",
        json!({"text": "task_complete".repeat(9000)}),
    );
    assert_eq!(states(&world), ["working/turn"]);
    thread.item("function_call", "request_user_input");
    assert_eq!(states(&world), ["needs_you/question"]);
    assert_eq!(only_row(&world)["detail"], "Which currency?");
    thread.item("function_call_output", "request_user_input");
    assert_eq!(states(&world), ["working/turn"]);
    thread.event("task_complete");
    world.write(
        ".codex/session_index.jsonl",
        r#"{"id":"aa","thread_name":"Cart"}"#,
    );
    let row = only_row(&world);
    let told = [
        &row["id"],
        &row["state"],
        &row["title"],
        &row["conversation"],
    ];
    assert_eq!(told, [&*id, "idle", "Cart", "aa"]);

    signal(tui.pid(), libc::SIGKILL);
    until("it is gone", || states(&world).is_empty());
}

#[test]
fn a_call_that_has_been_silent_for_ten_seconds_is_stale() {
    let world = World::new();
    let thread = Thread::new(&world, "aa", json!({}));
    let _tui = tui(&world, &[&thread]);
    thread.event("task_started");
    thread.item("custom_tool_call", "exec");
    let store = world.store();
    let stale_after = |wait: Millis| {
        let mut search = vord::agents::unwrapped::Search {
            account: &world.home.join(".codex"),
            ancestors: vord::agents::unwrapped::Ancestors::new(&store),
            wrapped: &[],
            now: Moment::now() + wait,
            found: Vec::new(),
            warnings: Vec::new(),
        };
        vord::agents::named("codex").unwrap().unwrapped.unwrap()(&mut search);
        search.found[0].is_doubtful
    };
    assert!(!stale_after(-HOUR) && stale_after(10 * SECOND));
    thread.item("custom_tool_call_output", "exec");
    assert!(!stale_after(10 * SECOND));
}

#[test]
fn a_tui_is_one_row_with_its_cleared_threads_and_its_subagents() {
    let world = World::new();
    let cleared = Thread::new(&world, "aa", json!({}));
    let current = Thread::new(&world, "bb", json!({}));
    let meta = json!({"thread_source": "subagent", "session_id": "bb", "source": {}});
    let subagent = Thread::new(&world, "cc", meta);
    let _tui = tui(&world, &[&cleared, &current, &subagent]);
    subagent.event("task_started");
    assert_eq!(states(&world), ["working/subagents"]);
    assert_eq!(only_row(&world)["conversation"], "bb");
    subagent.event("turn_aborted");
    assert_eq!(states(&world), ["idle"]);
}

#[test]
fn a_thread_of_the_daemon_is_listed_while_it_is_shown_or_works() {
    let world = World::new();
    let thread = Thread::new(&world, "aa", json!({"source": "vscode"}));
    let _daemon = codex(&world, &["app-server"], &[&thread]);
    assert!(states(&world).is_empty());
    let client = tui(&world, &[]);
    thread.load();
    assert_eq!(only_row(&world)["pid"], client.pid());
    let id = only_id(&world);

    thread.event("task_started");
    signal(client.pid(), libc::SIGKILL);
    until("the client is gone", || {
        only_row(&world)["pid"] != client.pid()
    });
    let told = run(&world, &["jump", &id]).stdout;
    assert!(told.contains("`codex resume aa` opens it"), "{told}");
    thread.event("task_complete");
    assert!(states(&world).is_empty());
}

#[test]
fn an_ides_thread_is_listed_and_a_print_run_is_not() {
    let world = World::new();
    let ides = Thread::new(
        &world,
        "aa",
        json!({"source": "vscode", "originator": "codex_vscode"}),
    );
    let printed = Thread::new(&world, "bb", json!({"source": "exec"}));
    let _server = codex(&world, &["app-server"], &[&ides]);
    let _print = codex(&world, &["exec"], &[&printed]);
    printed.event("task_started");
    assert_eq!(states(&world), ["idle"]);
    let _wrapper = world.plant("codex", |record| record.about.enter("aa"));
    assert!(states(&world).is_empty());
}

#[test]
fn a_damaged_rollout_costs_its_own_row_and_is_named() {
    let world = World::new();
    let sound = Thread::new(&world, "aa", json!({}));
    let damaged = Thread::new(&world, "bb", json!({}));
    fs::write(&damaged.rollout, "{\"type\": \"sess\n").unwrap();
    set_modified(
        &damaged.rollout,
        SystemTime::now() - Duration::from_secs(60),
    );
    let _tuis = [tui(&world, &[&sound]), tui(&world, &[&damaged])];
    let ran = run(&world, &["--template", "{agent} {state}"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "codex idle\n"));
    assert!(
        ran.stderr.contains("bb.jsonl: its first line is damaged"),
        "{ran:?}"
    );
}
