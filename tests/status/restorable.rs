//! The table's line about the sessions that `vord-history restore` would bring back.

use vord::clock::{DAY, HOUR, MINUTE};
use vord::record::Loss;
use vord::status::Ending;

use super::*;
use crate::harness::until;

const HUNG_UP: Event = Event::Exited(Ending::Interrupted, Some(129));
const ONE: &str = "1 session was cut off; `vord-history restore` brings it back\n";
const TWO: &str = "2 sessions were cut off; `vord-history restore` brings them back\n";

/// A session with a conversation, last heard of `age` ago.
fn conversing(world: &World, age: Millis, events: &[Event]) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.about.conversation = Some(format!("c-{}", record.id));
        record.facts.started = Moment::now() + -(age + MINUTE);
        record.refreshed = Moment::now() + -age;
        happen(record, age, events);
    })
}

fn archived(world: &World, age: Millis, events: &[Event]) -> Record {
    let (mut lease, record) = conversing(world, age, events);
    lease.close(&record).unwrap();
    record
}

#[test]
fn the_table_and_the_live_view_count_those_that_were_active() {
    let world = World::new();
    let first = archived(&world, MINUTE, &[START, HUNG_UP]);
    archived(&world, MINUTE, &[START, PERMISSION, HUNG_UP]);
    archived(&world, MINUTE, &[Event::Ready, HUNG_UP]);
    archived(
        &world,
        MINUTE,
        &[START, Event::Exited(Ending::Quit, Some(0))],
    );
    assert_eq!(status(&world, &[]), TWO);
    for other in [
        ["--format", "line"],
        ["--template", "{id}"],
        ["--agent", "codex"],
    ] {
        assert_eq!(status(&world, &other).trim(), "");
    }
    let view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for(TWO.trim());
    status(&world, &["dismiss", &first.id]);
    view.wait_for(ONE.trim());
}

#[test]
fn killed_wrappers_count_before_and_after_they_are_archived() {
    let world = World::new();
    let killed = [(); 2].map(|()| conversing(&world, 9 * DAY, &[START]));
    drop(killed);
    until("both are lost", || status(&world, &[]) == TWO);
    until("both are archived", || {
        world.store().sweep().unwrap();
        world.store().unarchived(Moment::now()).sessions.is_empty()
    });
    assert_eq!(status(&world, &[]), TWO);
}

#[test]
fn only_the_latest_interruption_counts_also_once_its_sessions_are_back() {
    let world = World::new();
    let older = archived(&world, HOUR, &[START, HUNG_UP]);
    let latest = archived(&world, MINUTE, &[START, HUNG_UP]);
    assert_eq!(status(&world, &[]), ONE);
    let (mut lease, mut back) = world.plant("claude", |record| {
        record.id = latest.id.clone();
        record.launch.survived = Loss::of(&latest);
    });
    lease.leave_archive();
    assert!(!status(&world, &[]).contains("cut off"));
    happen(&mut back, 0, &[Event::Exited(Ending::Quit, Some(0))]);
    lease.close(&back).unwrap();
    let marker = world.store().root().join("lost").join(&older.id);
    assert!(marker.exists());
    until("the older marker goes", || {
        world.store().sweep().unwrap();
        !marker.exists()
    });
    assert_eq!(status(&world, &[]), "");
}

#[test]
fn what_cannot_come_back_or_is_long_ago_is_not_mentioned() {
    let world = World::new();
    archived(&world, 4 * DAY, &[START, HUNG_UP]);
    assert_eq!(status(&world, &[]), "");
    let (mut lease, record) = named(&world, "no conversation", MINUTE, &[START, HUNG_UP]);
    lease.close(&record).unwrap();
    assert_eq!(status(&world, &[]), "");
}
