//! vord-wrap and vord-hook, end to end, around stubs.

mod agents;
mod bytes;
mod config;
mod copilot;
mod faults;
mod files;
mod hooks;
mod injection;
mod job_control;
mod jobs;
mod launchers;
mod nesting;
mod opencode;
mod parent;
mod process;
mod quota;
mod reports;
mod stalls;
mod tools;

use crate::harness::{Terminal, World, eventually};

/// Has a puppet send one hook event; `fields` is more JSON for the object.
fn hook(terminal: &Terminal, event: &str, fields: &str) {
    let comma = if fields.is_empty() { "" } else { "," };
    terminal.obey(&format!(
        r#"hook '{{"hook_event_name":"{event}"{comma}{fields}}}'"#
    ));
}

/// The one session, once its record holds all that has happened so far: a request is answered after the write.
fn settled(world: &World) -> serde_json::Value {
    let id = world.wait_for_session(|row| !row["pid"].is_null())["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let store = world.store();
    // A request expires if the disk is busy for long.
    eventually(|| {
        let sent = vord::control::Request::Rename(None).send(&store, &store.session(&id).unwrap());
        sent.map_err(|error| error.to_string())
    });
    world.wait_for_session(|row| row["id"] == *id)
}

fn agent_pid(world: &World) -> u32 {
    world.wait_for_session(|row| !row["pid"].is_null())["pid"]
        .as_u64()
        .unwrap() as u32
}

/// The first letter of the state that `ps` would show, for a process that exists.
fn process_state(pid: u32) -> Option<char> {
    if cfg!(target_os = "linux") {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        return stat.rsplit_once(") ")?.1.chars().next();
    }
    let mut ps = std::process::Command::new("ps");
    let output = ps.args(["-o", "stat=", "-p", &pid.to_string()]).output();
    output.ok()?.stdout.first().copied().map(char::from)
}

/// A zombie counts as gone: a container may have no one to reap it.
fn is_running(pid: u32) -> bool {
    process_state(pid).is_some_and(|state| state != 'Z')
}

fn is_stopped(pid: u32) -> bool {
    process_state(pid) == Some('T')
}
