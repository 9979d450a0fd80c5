//! `vord-history restore`, and what a session that was lost comes back with.

use vord::clock::{DAY, HOUR, SECOND};
use vord::record::Kind;
use vord::status::{Facts, Failure, Outcome, State};

use super::*;
use crate::harness::until;

/// What Claude says as it comes up in a resumed conversation.
const RESUMES: &str = r#"
hook '{"hook_event_name": "SessionStart", "session_id": "talk", "source": "resume"}'
report state=idle:app=claude-code
obey"#;

/// A shell that was hung up in this state.
fn lost(world: &World, id: &str, ago: Millis, state: State, shape: impl FnOnce(&mut Record)) {
    ended(world, id, ago, |record| {
        record.command = "sh".into();
        record.kind = Kind::Shell;
        record.launch.restart = Some(Vec::new());
        record.facts.end.as_mut().unwrap().what = Ending::Interrupted;
        record.facts.last_state = Some(state);
        shape(record);
    });
}

/// A shell whose wrapper wrote its last record `ago`, and was found dead `found_ago`.
fn killed(world: &World, id: &str, ago: Millis, found_ago: Millis) {
    lost(world, id, ago, State::Idle, |record| {
        record.facts.exit_code = None;
        record.launch.found_lost = Some(Moment::now().wall - found_ago);
    });
}

/// The sessions that `restore` prints a command for.
fn restored(world: &World, words: &[&str]) -> Vec<String> {
    let commands = printed(world, &[&["restore"], words].concat());
    commands
        .lines()
        .map(|line| {
            line.strip_prefix("vord-history resume ")
                .unwrap()
                .to_owned()
        })
        .collect()
}

#[test]
fn restore_takes_the_active_sessions_of_the_latest_interruption() {
    let world = World::new();
    lost(&world, "yesterday", DAY, State::Working, |_| {});
    lost(&world, "working", HOUR + 4 * SECOND, State::Working, |_| {});
    lost(
        &world,
        "waiting",
        HOUR + 2 * SECOND,
        State::NeedsYou,
        |_| {},
    );
    lost(&world, "resting", HOUR, State::Idle, |_| {});
    lost(&world, "parked", HOUR, State::Paused, |record| {
        record.facts.parked = Some(record.facts.started);
    });
    lost(&world, "child", HOUR, State::Working, |record| {
        record.parent = Some("working".into());
    });
    lost(&world, "script", 0, State::Working, |record| {
        record.launch.piped = true;
    });
    ended(&world, "quit", HOUR, |_| {});
    assert_eq!(restored(&world, &[]), ["working", "waiting"]);
    assert_eq!(
        restored(&world, &["--all"]),
        ["working", "waiting", "resting"]
    );
    for id in ["working", "waiting", "resting"] {
        printed(&world, &["resume", id]);
    }
    printed(&world, &["delete", "parked"]);
    assert!(restored(&world, &["--all"]).is_empty());
}

#[test]
fn a_power_cut_takes_sessions_that_had_rested_for_days_but_not_those_found_dead_before() {
    let world = World::new();
    killed(&world, "before", 2 * DAY, DAY);
    killed(&world, "resting", 3 * DAY, 0);
    killed(&world, "busy", HOUR, 0);
    assert_eq!(restored(&world, &["--all"]), ["resting", "busy"]);
}

#[test]
fn inside_tmux_each_gets_a_window_and_one_that_cannot_come_back_is_named() {
    let mut world = World::new();
    world.stub("tmux", r#"echo "$@" >>"$HOME/tmux""#);
    world.set("TMUX", world.home.join("no-socket,1,0"));
    lost(&world, "moved", SECOND, State::Working, |record| {
        record.place.cwd = "/no/such/place".into();
    });
    lost(&world, "fine", 0, State::Working, |_| {});
    refused(&world, &["restore"], "skipped moved");
    let calls = world.read("tmux");
    assert!(
        calls.lines().count() == 1
            && calls.starts_with("new-window")
            && calls.ends_with("vord-history resume fine\n"),
        "{calls}"
    );
}

#[test]
fn a_clock_that_came_up_behind_loses_no_session_and_brings_up_no_older_one() {
    for behind in [2 * MINUTE, 400 * DAY] {
        let world = World::new();
        killed(&world, "before", 2 * DAY - behind, DAY - behind);
        killed(&world, "resting", 3 * DAY - behind, 0);
        killed(&world, "busy", -behind, 0);
        assert_eq!(restored(&world, &["--all"]), ["resting", "busy"]);
        printed(&world, &["resume", "resting"]);
        assert_eq!(restored(&world, &["--all"]), ["busy"]);
    }
}

#[test]
fn a_loss_that_lies_in_the_future_hides_no_later_one_once_it_is_back() {
    let world = World::new();
    killed(&world, "first", -HOUR, MINUTE);
    killed(&world, "resting", DAY, MINUTE);
    printed(&world, &["resume", "first"]);
    assert_eq!(restored(&world, &["--all"]), ["resting"]);
    lost(&world, "second", 0, State::Working, |_| {});
    assert_eq!(restored(&world, &[]), ["second"]);
}

#[test]
fn a_window_gets_its_last_name_back_as_plain_text_or_else_the_sessions() {
    let mut world = World::new();
    let tmux = r#"case $* in *display-message*) cat ~/window ;; *) echo "$@" >>~/tmux ;; esac"#;
    world.stub("tmux", tmux);
    world.set("TMUX", world.home.join("no-socket,1,0"));
    world.set("TMUX_PANE", "%1");
    world.write("window", "first\n");
    transcript(&world, ".claude", "talk", 0, "plums");
    let mut terminal = converse(&world, &["claude"], "default");
    let window = || world.store().find(Some("it")).unwrap().record.launch.window;
    until("the name is noted", || window().as_deref() == Some("first"));
    terminal.obey("report state=done:app=claude-code");
    world.wait_for_session(|row| row["state"] == "done");
    world.write("window", "#(api);\n");
    terminal.obey("report state=working:app=claude-code");
    until("the new name is noted", || {
        window().as_deref() == Some("#(api);")
    });
    terminal.hang_up();
    world.wait_for_state("interrupted");
    lost(&world, "named", 0, State::Working, |record| {
        record.name = Some("docs".into());
    });

    printed(&world, &["restore"]);
    let calls = world.read("tmux");
    assert!(calls.contains("-n ##(api)\\; env"), "{calls}");
    assert!(calls.contains("-n docs env"), "{calls}");
}

/// A Claude that was hung up after its stub ran `last_words` in a turn, and has been resumed.
fn resumed_after(world: &World, last_words: &str, last_state: &str) -> Terminal {
    transcript(world, ".claude", "talk", 0, "plums");
    let mut terminal = converse(world, &["claude"], "default");
    terminal.obey(last_words);
    world.wait_for_state(last_state);
    terminal.hang_up();
    world.wait_for_state("interrupted");
    world.stub("claude", RESUMES);
    resume(world)
}

fn resume(world: &World) -> Terminal {
    let terminal = world.terminal(&["vord-history", "resume", "it"]);
    terminal.wait_for("obeying");
    terminal
}

#[test]
fn a_session_that_was_cut_off_in_a_turn_needs_you_until_it_goes_on() {
    let blocks = "report state=blocked:app=claude-code:kind=permission";
    for (last_words, last_state) in [(":", "working"), (blocks, "needs_you")] {
        let world = World::new();
        let mut terminal = resumed_after(&world, last_words, last_state);
        world.wait_for_state("needs_you/cut_off");
        assert!(!state_text(&world).contains(r#""needs_you","cut_off""#));
        terminal.hang_up();
        world.wait_for_state("interrupted");

        let terminal = resume(&world);
        world.wait_for_state("needs_you/cut_off");
        terminal.obey(r#"hook '{"hook_event_name": "UserPromptSubmit", "session_id": "talk"}'"#);
        terminal.obey("report state=working:app=claude-code; report state=done:app=claude-code");
        world.wait_for_session(|row| row["raw_state"] == "done" || row["reason"] == "seen");
    }
}

#[test]
fn a_session_that_had_finished_comes_back_at_rest() {
    let world = World::new();
    let _terminal = resumed_after(&world, "report state=idle:app=claude-code", "idle");
    world.wait_for_state("ready");
}

#[test]
fn a_limit_holds_across_a_resume_until_its_reset() {
    let now = Moment::now().unix_time();
    for (reset, expected) in [(now + HOUR, "limited"), (now + -MINUTE, "ready")] {
        let world = World::new();
        world.stub("claude", RESUMES);
        transcript(&world, ".claude", "talk", 0, "plums");
        ended(&world, "it", 2 * MINUTE, |record| {
            let mut limit = Facts::new(record.facts.started);
            let failure = Outcome::Failed(Failure::Limit(Some(reset)));
            limit.apply(
                Event::TurnEnded(failure, None),
                Source::Hook,
                "test",
                limit.started,
            );
            record.facts.outcome = limit.outcome;
            record.about.enter("talk");
        });
        let _terminal = resume(&world);
        let row = world.wait_for_state(expected);
        assert_eq!(row["resets_at"] == json!(reset), expected == "limited");
    }
}
