//! vord-peers, and what wrapped stubs get back from their hooks.

mod board;
mod guard;
mod layouts;
mod listing;
mod notes;
mod recall;
mod rules;
mod tools;

use serde_json::{Value, json};
use vord::clock::Moment;
use vord::git::Place;
use vord::record::Record;
use vord::status::{Event, Source, Work};
use vord::store::Lease;

use crate::harness::{Terminal, World};

pub fn happen(record: &mut Record, event: Event) {
    record
        .facts
        .apply(event, Source::Hook, "test", Moment::now());
}

/// A session in mid-turn, alive while the lease is kept.
fn working(world: &World, name: &str, shape: impl FnOnce(&mut Record)) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.name = Some(name.to_owned());
        happen(record, Event::TurnStarted(Work::Turn));
        shape(record);
    })
}

/// Makes the project a repository with a second worktree.
fn worktree(world: &World) -> Place {
    let script = "git init -q \
        && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a \
        && git worktree add -q -b feature ../shop-b";
    assert_eq!(world.run(&["sh", "-c", script]).code, 0);
    Place::of(&world.home.join("shop-b"))
}

#[track_caller]
fn peers(world: &World, words: &[&str]) -> String {
    let ran = world.run(&[&["vord-peers"], words].concat());
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

#[track_caller]
fn peers_json(world: &World, words: &[&str]) -> Value {
    serde_json::from_str(&peers(world, &[words, &["--json"]].concat())).unwrap()
}

/// Has the stub send a hook, with vord-hook's output going to `target`.
fn send(world: &World, stub: &Terminal, event: &str, mut fields: Value, target: &str) {
    fields["hook_event_name"] = json!(event);
    fields
        .as_object_mut()
        .unwrap()
        .entry("session_id")
        .or_insert(json!("talk"));
    world.write("payload", fields.to_string());
    stub.obey(&format!(r#""$VORD_HOOK" < ~/payload {target}"#));
}

/// What vord-hook printed.
pub fn hook(world: &World, stub: &Terminal, event: &str, fields: Value) -> String {
    send(world, stub, event, fields, "> ~/reply");
    world.read("reply")
}

fn prompt(world: &World, stub: &Terminal) -> String {
    hook(world, stub, "UserPromptSubmit", json!({"prompt": "Go on"}))
}

/// A pipe whose reader has gone, so that vord-hook cannot print its reply.
pub fn send_unprinted(world: &World, stub: &Terminal, event: &str, fields: Value) {
    stub.obey("rm -f ~/pipe; mkfifo ~/pipe; (: < ~/pipe) & exec 8> ~/pipe; wait $!");
    send(world, stub, event, fields, ">&8");
}
