//! vord-status and alerts, through the real binaries.

mod alerts;
mod bars;
mod commands;
mod doctor;
mod doubt;
mod formats;
mod jump;
mod quota;
mod restorable;
mod selection;
mod snippets;
mod summary;
mod table;
mod view;
mod wait;
mod watch;

use vord::clock::{Millis, Moment};
use vord::record::Record;
use vord::status::{Ask, Event, Outcome, Source, Work};
use vord::store::Lease;

use crate::harness::{Ran, World};

/// A title with the syntax of every bar and shell, and how it reads once it is cleaned.
const HOSTILE: &str = "#S #[bg=red] %n $(touch x) <b>& | bash=/bin/echo\x1b\nend";
const PLAIN: &str = "#S #[bg=red] %n $(touch x) <b>& | bash=/bin/echo end";

const START: Event = Event::TurnStarted(Work::Turn);
const FINISH: Event = Event::TurnEnded(Outcome::Finished, None);
const PERMISSION: Event = Event::BoxOpened(Ask::Permission, None);

/// Applies events as if they had happened `age` ago.
fn happen(record: &mut Record, age: Millis, events: &[Event]) {
    for event in events {
        record
            .facts
            .apply(event.clone(), Source::Hook, "test", Moment::now() + -age);
    }
}

/// A live session of this name, without a process.
fn named(world: &World, name: &str, age: Millis, events: &[Event]) -> (Lease, Record) {
    world.plant("claude", |record| {
        record.name = Some(name.to_owned());
        happen(record, age, events);
    })
}

fn run(world: &World, words: &[&str]) -> Ran {
    world.run(&[&["vord-status"], words].concat())
}

/// The output of a command that must succeed without a word on stderr.
#[track_caller]
fn status(world: &World, words: &[&str]) -> String {
    let ran = run(world, words);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{ran:?}");
    ran.stdout
}

/// The titles that are listed, in order.
#[track_caller]
fn titles(world: &World, words: &[&str]) -> String {
    status(world, &[words, &["--template", "{title}"]].concat())
        .lines()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Requires a failure with this exit code and message.
#[track_caller]
fn refused(world: &World, words: &[&str], code: i32, saying: &str) {
    let ran = run(world, words);
    assert!(
        ran.code == code && ran.stderr.contains(saying) && ran.stdout.is_empty(),
        "{ran:?}"
    );
}

/// A program that appends its arguments to `calls`, each in brackets.
fn stand_in(world: &World, name: &str) {
    world.stub(
        name,
        r#"echo "${0##*/} $(printf '[%s]' "$@")" >>"$HOME/calls""#,
    );
}
