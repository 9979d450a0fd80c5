//! What a parent hears of its children.

use serde_json::json;
use vord::status::{Event, Outcome, Work};

use super::{inbox, muse, plant, row, run_as};
use crate::harness::{World, eventually, signal};
use crate::peers::{happen, hook};

/// Waits until the parent has had this many, and returns what they say of the child.
#[track_caller]
fn reports(world: &World, count: usize) -> Vec<String> {
    eventually(|| {
        let messages = inbox(world, "elder");
        let news = messages
            .iter()
            .map(|it| it["report"].as_str().unwrap().to_owned());
        let news: Vec<String> = news.collect();
        if news.len() < count {
            return Err(format!("{news:?}"));
        }
        Ok(news)
    })
}

#[test]
fn a_child_reports_each_turn_a_box_a_limit_and_its_crash_once() {
    let world = World::new();
    let _elder = plant(&world, "elder", |_| {});
    world.stub("claude", "obey");
    let child = world.terminal(&["vord-wrap", "--parent", "elder", "claude"]);
    child.wait_for("obeying");
    let prompt = || hook(&world, &child, "UserPromptSubmit", json!({"prompt": "Go"}));
    prompt();
    hook(
        &world,
        &child,
        "Stop",
        json!({"last_assistant_message": "All is rounded."}),
    );
    reports(&world, 1);
    prompt();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "rm x"}});
    hook(&world, &child, "PermissionRequest", call);
    reports(&world, 2);
    hook(
        &world,
        &child,
        "StopFailure",
        json!({"error": "billing_error"}),
    );
    reports(&world, 3);
    prompt();
    child.send("kill -9 $$\n");
    let expected = [
        "has finished its turn",
        "waits for the user's permission",
        "has hit a usage limit",
        "has crashed",
    ];
    assert_eq!(reports(&world, 4), expected);
    let text = "approve Bash: rm x\nIts last answer ends: All is rounded.";
    assert_eq!(inbox(&world, "elder")[1]["text"], text);
}

#[test]
fn a_print_run_is_reported_only_after_the_turn_that_started_it() {
    let world = World::new();
    let (mut lease, mut elder) = plant(&world, "elder", |record| {
        happen(record, Event::TurnStarted(Work::Turn));
    });
    world.stub(
        "claude",
        "touch ~/started; until [ -e ~/go ]; do sleep 0.02; done",
    );
    let print_run = || run_as(&world, "elder", &["vord-wrap", "claude", "-p", "Go"], b"");
    world.write("go", "");
    print_run();
    assert!(inbox(&world, "elder").is_empty());

    world.run(&["rm", "../go", "../started"]);
    std::thread::scope(|scope| {
        scope.spawn(print_run);
        crate::harness::until("it runs", || world.home.join("started").exists());
        happen(&mut elder, Event::TurnEnded(Outcome::Finished, None));
        lease.publish(&elder).unwrap();
        world.write("go", "");
    });
    assert_eq!(reports(&world, 1).len(), 1);
}

#[test]
fn a_parent_is_woken_by_its_childs_turn_and_by_the_death_of_its_wrapper() {
    let world = World::new();
    let _elder = muse(&world, "", &["--name", "elder"]);
    let child = muse(&world, "", &["--name", "child", "--parent", "elder"]);
    child.send("Go\n");
    assert_eq!(reports(&world, 1), ["has finished its turn"]);
    signal(child.pid(), libc::SIGKILL);
    assert!(reports(&world, 2)[1].starts_with("was killed"));
    crate::harness::until("the parent reads it", || {
        world.read("shop/prompts").contains("it was killed")
    });
    assert_eq!(row(&world, "elder")["started_by"], "message");
}
