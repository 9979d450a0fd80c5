//! `wait` without states, for several sessions, and for one that has yet to start.

use vord::clock::MINUTE;
use vord::status::Ending;

use super::*;

#[track_caller]
fn still_waits(world: &World, words: &[&str], situation: &str) {
    refused(
        world,
        &[&["wait", "--timeout", "0"], words].concat(),
        124,
        situation,
    );
}

#[test]
fn without_states_it_waits_until_the_work_has_stopped() {
    let world = World::new();
    let (mut lease, mut record) = named(&world, "api", MINUTE, &[]);
    let mut after = |events: &[Event], queued: usize| {
        happen(&mut record, 0, events);
        record.queued = queued;
        lease.publish(&record).unwrap();
    };
    still_waits(&world, &["api"], "is starting");
    after(&[START], 0);
    still_waits(&world, &["api"], "is working");
    after(&[Event::Parked(true)], 0);
    still_waits(&world, &["api"], "is paused");
    after(&[Event::Parked(false), PERMISSION], 1);
    assert_eq!(status(&world, &["wait", "api"]), "needs_you\n");
    after(&[Event::BoxClosed, FINISH], 1);
    still_waits(&world, &["api"], "is done");
    after(&[], 0);
    assert_eq!(status(&world, &["wait", "api"]), "done\n");
    after(&[Event::Exited(Ending::Quit, Some(0))], 0);
    assert_eq!(status(&world, &["wait", "api"]), "archived\n");
}

#[test]
fn several_sessions_are_all_waited_for_or_with_any_the_first() {
    let world = World::new();
    let (_api_lease, api) = named(&world, "api", MINUTE, &[START]);
    let (mut lease, mut web) = named(&world, "web", MINUTE, &[START]);
    let mut first = world.terminal(&["vord-status", "wait", "--any", "api", "web"]);
    happen(&mut web, 0, &[FINISH]);
    lease.publish(&web).unwrap();
    assert_eq!(first.exit_code(), 0);
    assert_eq!(first.screen().trim(), format!("{} done", web.id));
    still_waits(&world, &["api", "web"], &format!("{} is working", api.id));
    assert_eq!(
        status(&world, &["wait", "api", "web", "--until", "working,done"]),
        format!("{} working\n{} done\n", api.id, web.id)
    );

    drop(lease);
    world.wait_for_state("interrupted");
    still_waits(
        &world,
        &["--any", "web", "api", "--until", "done"],
        "is working",
    );
    refused(
        &world,
        &["wait", "--any", "web", "--until", "done"],
        1,
        "has ended",
    );
    refused(
        &world,
        &["wait", "api", "web", "--until", "done"],
        1,
        "has ended",
    );
}

#[test]
fn in_a_project_those_at_rest_and_those_of_others_do_not_count() {
    let world = World::new();
    refused(
        &world,
        &["wait", "--any", "--project"],
        1,
        "no session to wait for",
    );
    still_waits(
        &world,
        &["--any", "--project", "--appear"],
        "no session has appeared",
    );
    let _resting = named(&world, "old", 10 * MINUTE, &[START, FINISH]);
    let _elsewhere = world.plant("codex", |record| {
        record.place.project = "/other".into();
        happen(record, 0, &[START, PERMISSION]);
    });
    assert!(status(&world, &["wait", "--any", "--project"]).ends_with(" idle\n"));
    let (mut lease, mut api) = named(&world, "api", MINUTE, &[START]);
    still_waits(&world, &["--any", "--project"], "is working");
    assert!(status(&world, &["wait", "--any"]).ends_with(" needs_you\n"));
    happen(&mut api, 0, &[FINISH]);
    lease.publish(&api).unwrap();
    assert_eq!(
        status(&world, &["wait", "--any", "--project"]),
        format!("{} done\n", api.id)
    );
}

#[test]
fn appear_waits_for_a_name_and_passes_over_its_earlier_bearer() {
    let world = World::new();
    refused(&world, &["wait", "api"], 1, "no session is called");
    let quit = Event::Exited(Ending::Quit, Some(0));
    let (mut lease, earlier) = named(&world, "api", MINUTE, &[START, FINISH, quit]);
    lease.close(&earlier).unwrap();
    still_waits(&world, &["api", "--appear"], "no session is called 'api'");
    let mut waiting = world.terminal(&["vord-status", "wait", "api", "--appear"]);
    let _later = named(&world, "api", 0, &[START, PERMISSION]);
    assert_eq!(
        (waiting.exit_code(), waiting.screen().trim()),
        (0, "needs_you")
    );
}
