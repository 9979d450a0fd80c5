//! Agents without a wrapper: real processes, with the files that the real agents keep.

mod alerts;
mod claude;
mod codex;
mod commands;
mod hosts;

use serde_json::{Value, json};
use vord::clock::{Millis, Moment};

use crate::harness::{Ran, Terminal, World};

const CONVERSATION: &str = "edd970e1-f2c5-4418-9428-b5baca7d297f";

/// A process in a terminal, and the status file that a Claude would keep for it.
struct Claude {
    terminal: Terminal,
    path: String,
    file: Value,
}

impl Claude {
    fn start(world: &World, fields: Value) -> Self {
        Self::start_in(world, ".claude", fields)
    }

    fn start_in(world: &World, account: &str, fields: Value) -> Self {
        world.stub("bare", "obey");
        let terminal = world.terminal(&["bare"]);
        terminal.wait_for("obeying");
        let pid = terminal.pid();
        Self::adopt(world, account, terminal, pid, fields)
    }

    fn adopt(world: &World, account: &str, terminal: Terminal, pid: u32, fields: Value) -> Self {
        let file = json!({
            "pid": pid,
            "sessionId": CONVERSATION,
            "cwd": world.project,
            "startedAt": ago(0),
            "procStart": vord::os::process(pid).unwrap().start_stamp.to_string(),
            "kind": "interactive",
            "entrypoint": "cli",
            "name": "shop-c8",
            "nameSource": "derived",
            "status": "idle",
            "statusUpdatedAt": ago(0),
        });
        let mut claude = Self {
            terminal,
            path: format!("{account}/sessions/{pid}.json"),
            file,
        };
        claude.set(world, fields);
        claude
    }

    fn set(&mut self, world: &World, fields: Value) {
        self.file["statusUpdatedAt"] = json!(ago(0));
        for (name, value) in fields.as_object().unwrap() {
            self.file[name] = value.clone();
        }
        // By a rename, so that no test depends on how long a watcher waits for a half-written file.
        let draft = world.write(&format!("{}.draft", self.path), self.file.to_string());
        std::fs::rename(draft, world.home.join(&self.path)).unwrap();
    }
}

fn busy(name: &str) -> Value {
    json!({"status": "busy", "name": name, "nameSource": "auto"})
}

fn at_box() -> Value {
    json!({"status": "waiting", "waitingFor": "permission prompt"})
}

fn job(id: &str) -> Value {
    json!({"kind": "bg", "jobId": id, "sessionId": format!("{id}-1"), "unwatched": true})
}

/// On the wall clock.
fn ago(age: Millis) -> Millis {
    Moment::now().wall - age
}

fn run(world: &World, words: &[&str]) -> Ran {
    world.run(&[&["vord-status"], words].concat())
}

/// `state/reason` of each unwrapped row, with `!` if it is stale. Nothing may be amiss.
#[track_caller]
fn states(world: &World) -> Vec<String> {
    let ran = run(world, &["--json"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    let rows = document["sessions"].as_array().unwrap().iter();
    let state = |row: &Value| {
        let reason = row["reason"].as_str().map(|reason| format!("/{reason}"));
        let mark = if row["stale"] == true { "!" } else { "" };
        let state = row["state"].as_str().unwrap();
        format!("{state}{}{mark}", reason.unwrap_or_default())
    };
    rows.filter(|row| row["wrapped"] == false)
        .map(state)
        .collect()
}

#[track_caller]
fn only_row(world: &World) -> Value {
    let mut rows = world.sessions();
    rows.retain(|row| row["wrapped"] == false);
    assert_eq!(rows.len(), 1, "{rows:#?}");
    rows.remove(0)
}

#[track_caller]
fn only_id(world: &World) -> String {
    only_row(world)["id"].as_str().unwrap().to_owned()
}
