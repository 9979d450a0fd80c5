//! Continuing after a limit, in the wrapper. Its timing is tested on the virtual clock.

use serde_json::json;
use vord::clock::{MINUTE, Millis, Moment, SECOND, UnixTime};

use super::*;
use crate::harness::until;

const CONTINUE: &str = "[limits]\ncontinue = true\n";
const AMBER: &str = "needs_you/limit_ended";
const CONTINUED: &str = ".local/state/vord/cache/continued";

/// Each turn ends at a limit, once the file `reset` holds its time. An agent's message could not
/// state one that is past, so it reports as an inner wrapper does.
const LIMITED: &str = r#"
report state=idle
while printf '> '; IFS= read -r line; do
    report state=working:vord=working
    printf '%s\n' "$line" >>~/prompts
    until [ -s ~/reset ]; do sleep 0.02; done
    reset=$(cat ~/reset); rm ~/reset
    echo limited
    report state=error:vord=limited:resets=$reset
done"#;

/// A session named `api`, in its first turn.
fn working(world: &World, config: &str) -> Terminal {
    world.config(&format!("{config}\n{MUSE_RULES}"));
    world.stub("muse", LIMITED);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    terminal.wait_for(">");
    succeeds(world, &["send", "api", "task"]);
    terminal
}

fn end_turn_at_limit(world: &World, reset_in: Millis) -> UnixTime {
    let reset = (Moment::now() + reset_in).unix_time();
    world.write("reset", reset.0.to_string());
    reset
}

fn prompts(world: &World) -> Vec<String> {
    let text = world.read("prompts");
    text.lines().map(|line| line.trim().to_owned()).collect()
}

/// Waits for the prompt and for the end of vord's attempt, and spares the next one its 20 s.
fn wait_for_prompts(world: &World, expected: &[&str]) {
    until("the prompts", || prompts(world) == expected);
    until("the attempt is over", || {
        let session = world.store().find(Some("api")).unwrap();
        session.record.facts.continue_at.is_none()
    });
    world.write(CONTINUED, "");
}

#[test]
fn the_prompt_goes_twice_in_a_row_and_then_the_user_is_called() {
    let world = World::new();
    let _agent = working(&world, &format!("{CONTINUE}prompt = '!go on'"));
    let expected = ["task", "Prompt: !go on", "Prompt: !go on"];
    for count in [2, 3] {
        end_turn_at_limit(&world, -MINUTE);
        wait_for_prompts(&world, &expected[..count]);
    }
    end_turn_at_limit(&world, -MINUTE);
    world.wait_for_state(AMBER);
    assert_eq!(prompts(&world), expected);
    let explained = succeeds(&world, &["explain", "api"]);
    assert_eq!(explained.matches("prompt from a setting").count(), 2);
}

#[test]
fn it_is_planned_for_a_minute_after_the_reset_and_a_key_calls_it_off() {
    let world = World::new();
    let agent = working(&world, CONTINUE);
    let reset = end_turn_at_limit(&world, 0);
    let row = world.wait_for_state("handed_off");
    assert_eq!(row["wakes_at"], json!(reset + MINUTE));
    agent.send("x");
    world.wait_for_state(AMBER);
    assert_eq!(prompts(&world), ["task"]);
}

#[test]
fn it_keeps_twenty_seconds_behind_another_session() {
    let world = World::new();
    let _agent = working(&world, CONTINUE);
    // The file may be ahead of the clock, which leaves a loaded machine more time.
    let other = (Moment::now() + 15 * SECOND).unix_time();
    world.write(CONTINUED, other.wall().to_string());
    end_turn_at_limit(&world, -MINUTE);
    world.wait_for_session(|row| row["wakes_at"] == json!(other + 20 * SECOND));
    assert_eq!(prompts(&world), ["task"]);
}

#[test]
fn nothing_is_typed_without_the_setting_or_against_another() {
    for config in [
        "",
        "[limits]\ncontinue = true\n[control]\nenabled = false",
        "[limits]\ncontinue = true\n[control]\nenable = false",
        "[limits]\ncontinue = true\npromt = 'Only the tests'",
        "[limits]\ncontinue = true\nprompt = ' '",
    ] {
        let world = World::new();
        let _agent = working(&world, CONTINUE);
        world.config(config);
        end_turn_at_limit(&world, -MINUTE);
        let row = world.wait_for_state(AMBER);
        assert!(row["flag"].is_null(), "{config}");
        assert_eq!(prompts(&world), ["task"], "{config}");
    }
}

#[test]
fn a_queued_prompt_goes_in_its_place_with_or_without_the_setting() {
    for config in ["", CONTINUE] {
        let world = World::new();
        let _agent = working(&world, config);
        succeeds(&world, &["send", "api", "--queue", "mine"]);
        end_turn_at_limit(&world, -MINUTE);
        wait_for_prompts(&world, &["task", "mine"]);
        let reset = end_turn_at_limit(&world, 0);
        world.wait_for_session(|row| row["raw_state"] != "working");
        succeeds(&world, &["send", "api", "--queue", "later"]);
        world.wait_for_session(|row| row["wakes_at"] == json!(reset + MINUTE));
        assert_eq!(prompts(&world), ["task", "mine"]);
    }
}

#[test]
fn a_draft_from_before_the_limit_stays_and_the_user_is_told_why() {
    let world = World::new();
    world.config(&format!("{CONTINUE}{MUSE_RULES}"));
    let reset = (Moment::now() + -MINUTE).unix_time().0;
    let script = format!("printf '> draft'; report state=error:vord=limited:resets={reset}; cat");
    world.stub("muse", &script);
    let agent = world.terminal(&["vord-wrap", "muse"]);
    let row = world.wait_for_state(AMBER);
    let flag = "vord did not continue after the limit: the user has a draft";
    assert_eq!(row["flag"], flag);
    assert_eq!(agent.screen().trim(), "> draft");
}
