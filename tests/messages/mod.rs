//! Messages between sessions, on stubs and planted records.

mod delivery;
mod reports;
mod sending;
mod turns;
mod waking;

use serde_json::Value;
use vord::record::Record;
use vord::store::Lease;

use crate::harness::{Ran, Terminal, World, eventually};
use crate::respond::{MUSE, MUSE_RULES};

/// A Claude without a process, whose inbox takes messages while the lease is kept.
fn plant(world: &World, name: &str, shape: impl FnOnce(&mut Record)) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.name = Some(name.to_owned());
        record.messages = Some(0);
        record.about.in_mode("default");
        shape(record);
    })
}

/// An agent of the config at its composer, whose turns end at once. `config` is added to its rules.
fn muse(world: &World, config: &str, flags: &[&str]) -> Terminal {
    world.config(&format!("{config}\n{MUSE_RULES}"));
    world.write("shop/go", "");
    world.stub("muse", MUSE);
    let terminal = world.terminal(&[&["vord-wrap"], flags, &["muse"]].concat());
    terminal.wait_for(">");
    terminal
}

fn row(world: &World, name: &str) -> Value {
    world.wait_for_session(|row| row["name"] == name)
}

#[track_caller]
fn wait_for(world: &World, name: &str, field: &str, value: impl Into<Value>) -> Value {
    let value = value.into();
    world.wait_for_session(|row| row["name"] == name && row[field] == value)
}

/// Runs a command as a tool of that session's agent would.
fn run_as(world: &World, session: &str, words: &[&str], input: &[u8]) -> Ran {
    let id = row(world, session)["id"].as_str().unwrap().to_owned();
    let variable = format!("VORD_SESSION={id}");
    world.run_with_input(&[&["env", &variable], words].concat(), input)
}

fn try_send(world: &World, from: &str, to: &str, text: &[u8]) -> Ran {
    run_as(world, from, &["vord-peers", "send", to, "-"], text)
}

#[track_caller]
fn send(world: &World, from: &str, to: &str, text: &str) -> String {
    let ran = try_send(world, from, to, text.as_bytes());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

fn inbox(world: &World, name: &str) -> Vec<Value> {
    let ran = world.run(&["vord-peers", "inbox", name, "--json"]);
    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    document["messages"].as_array().unwrap().clone()
}

#[track_caller]
fn wait_until_delivered(world: &World, name: &str) {
    let id = row(world, name)["id"].clone();
    eventually(|| {
        let messages = inbox(world, name);
        let waits = |message: &Value| message["to"] == id && message["delivered_at"].is_null();
        if messages.iter().any(waits) {
            return Err(format!("{messages:#?}"));
        }
        Ok(())
    });
}
