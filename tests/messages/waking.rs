//! Which messages wake a stub that has no hooks, and so gets them typed.

use super::{muse, plant, row, run_as, send, wait_for, wait_until_delivered};
use crate::harness::{World, until};

const NAMED: [&str; 2] = ["--name", "api"];

fn hand_off(world: &World) {
    let ran = run_as(
        world,
        "api",
        &["vord-status", "set", "waiting", "for me"],
        b"",
    );
    assert_eq!(ran.code, 0, "{ran:?}");
}

/// Returns once the stub has read the text, and its turn is over.
#[track_caller]
fn gets(world: &World, text: &str) {
    until(text, || world.read("shop/prompts").contains(text));
    wait_until_delivered(world, "api");
    world.wait_for_session(|row| row["name"] == "api" && row["raw_state"] != "working");
}

#[test]
fn only_an_expected_message_wakes_and_it_takes_the_others_along() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let _other = plant(&world, "other", |_| {});
    let _terminal = muse(&world, "", &NAMED);
    assert!(send(&world, "other", "api", "!first").contains("next prompt"));
    send(&world, "api", "me", "A question");
    send(&world, "me", "api", "second");
    gets(&world, "| second");
    let typed = world.read("shop/prompts");
    assert!(
        typed.lines().count() == 1 && typed.starts_with("[vord] Message"),
        "{typed}"
    );
    assert!(typed.find("| !first") < typed.find("| second"), "{typed}");
    let row = wait_for(&world, "api", "state", "idle");
    assert!(
        row["started_by"] == "message" && row["unread"] == false,
        "{row}"
    );
    let explained = world.run(&["vord-status", "explain", "api"]).stdout;
    assert!(
        explained.contains("wake-up from the agent of session"),
        "{explained}"
    );

    // The user's prompt ends the wait for a reply.
    assert_eq!(world.run(&["vord-status", "send", "api", "Go on"]).code, 0);
    wait_for(&world, "api", "raw_state", "done");
    assert!(send(&world, "me", "api", "third").contains("next prompt"));
}

#[test]
fn a_draft_a_box_and_parking_each_hold_a_wake_up_back() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let terminal = muse(&world, "[teamwork]\nwake = 'always'", &NAMED);
    terminal.send("do report state=blocked:kind=permission");
    terminal.wait_for("kind=permission");
    assert!(send(&world, "me", "api", "one").contains("has a draft"));
    world.run(&["vord-status", "park", "api"]);
    assert!(send(&world, "me", "api", "two").contains("parked"));
    terminal.send("\n");
    until("the box opens", || !row(&world, "api")["box"].is_null());
    world.run(&["vord-status", "unpark", "api"]);
    assert!(send(&world, "me", "api", "three").contains("a box is open"));
    terminal.send("do report state=idle\n");
    gets(&world, "| three");
    let typed = world.read("shop/prompts");
    assert!(
        typed.starts_with("do report state=blocked:kind=permission\ndo report state=idle\n[vord]")
    );
}

#[test]
fn nothing_is_typed_where_the_config_forbids_it() {
    for config in [
        "[teamwork]\nwake = 'never'",
        "[teamwork]\nwake = 'nevr'",
        "[control]\nenabled = false",
    ] {
        let world = World::new();
        let _me = plant(&world, "me", |_| {});
        let terminal = muse(&world, config, &NAMED);
        hand_off(&world);
        assert!(
            send(&world, "me", "api", "one").contains("waits"),
            "{config}"
        );
        assert!(!terminal.screen().contains("Message"), "{config}");
    }
}

#[test]
fn after_ten_wake_ups_a_session_turns_amber_until_the_users_next_prompt() {
    let world = World::new();
    let _me = plant(&world, "me", |_| {});
    let _terminal = muse(&world, "", &NAMED);
    for number in 1..=10 {
        hand_off(&world);
        send(&world, "me", "api", &format!("number {number}."));
        gets(&world, &format!("number {number}."));
        wait_for(&world, "api", "raw_state", "done");
    }
    hand_off(&world);
    assert!(send(&world, "me", "api", "too many").contains("woken 10 times"));
    let row = wait_for(&world, "api", "state", "needs_you");
    assert!(row["detail"].as_str().unwrap().contains("10 times") && row["quiet"] == false);
    assert_eq!(world.run(&["vord-status", "send", "api", "Go on"]).code, 0);
    gets(&world, "too many");
}
