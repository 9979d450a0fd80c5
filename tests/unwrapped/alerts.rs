//! `--watch --alerts`.

use super::*;
use crate::harness::until;

const LOG: &str = r#"[notify]
command = 'echo "$VORD_ALERT_TITLE: $VORD_ALERT_TEXT" >>~/alerts'"#;

fn watcher(world: &World, words: &[&str]) -> Terminal {
    world.terminal(&[&["vord-status", "--watch", "--alerts"], words].concat())
}

#[test]
fn each_wait_alerts_once_among_several_watchers_and_a_wrapped_one_is_left_to_its_wrapper() {
    let world = World::new();
    world.config(LOG);
    let _wrapped = world.plant("claude", |record| {
        let event = vord::status::Event::BoxOpened(vord::status::Ask::Plan, None);
        let source = vord::status::Source::Hook;
        record.facts.apply(event, source, "test", Moment::now());
    });
    let mut claude = Claude::start(&world, busy("Cart"));
    let template = ["--template", "{amber} of {total} wait"];
    let watchers = [watcher(&world, &template), watcher(&world, &template)];
    let mut frames = 1;
    let mut change = |fields: Value| {
        for watcher in &watchers {
            until("it has been seen", || {
                watcher.screen().matches("wait").count() == frames
            });
        }
        claude.set(&world, fields);
        frames += 1;
    };
    change(at_box());
    change(json!({"status": "busy"}));
    change(json!({"status": "waiting", "waitingFor": "input needed"}));
    change(json!({"status": "busy"}));
    change(json!({"status": "waiting", "waitingFor": "sandbox request"}));
    until("the last alert", || world.read("alerts").contains("dialog"));
    until("the others", || world.read("alerts").lines().count() >= 3);
    let mut alerts: Vec<String> = world.read("alerts").lines().map(String::from).collect();
    alerts.sort();
    assert_eq!(
        alerts,
        [
            "vord: claude needs you (dialog): shop · Cart · sandbox request",
            "vord: claude needs you (permission): shop · Cart",
            "vord: claude needs you (question): shop · Cart",
        ]
    );
}

#[test]
fn the_live_view_rings_its_own_terminal_for_a_wait_that_began_before_it() {
    let world = World::new();
    world.config("[notify]\nterminal = 'osc9'");
    let _claude = Claude::start(&world, at_box());
    watcher(&world, &[]).wait_for_bytes("\x1b]9;vord: claude needs you (permission)");
}

#[test]
fn it_needs_a_watcher_and_a_channel() {
    let world = World::new();
    assert_eq!(run(&world, &["--alerts"]).code, 2);
    world.config("[notify]\nterminal = 'bell'");
    let ran = run(&world, &["--watch", "--alerts"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("no channel"),
        "{ran:?}"
    );
}
