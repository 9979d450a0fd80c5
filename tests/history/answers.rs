//! `last`.

use vord::record::Recording;
use vord::status::{Outcome, Work};

use super::*;

#[test]
fn the_last_answer_of_each_recorded_agent() {
    for (recording, answer) in [
        ("claude/queued_prompt", "The total is right.\n"),
        ("claude/plan_approved", "The total is right.\n"),
        (
            "claude-2.1.220/permission_approved",
            "The total is right.\n",
        ),
        ("codex/async_question_answered", "The cart is tidy.\n"),
        (
            "codex/plan_declined",
            "# Add tax\n1. Take a rate.\n2. Round the total.\n",
        ),
        ("codex-0.145.0/permission_approved", "The cart is tidy.\n"),
        ("kimi/queued_prompt", "The tests pass.\n"),
        (
            "kimi-0.38.0/permission_approved",
            "The cart now adds tax.\n",
        ),
    ] {
        let world = World::new();
        recorded(&world, recording);
        let ran = history(&world, &["last", "it"]);
        assert_eq!((&*ran.stdout, &*ran.stderr), (answer, ""), "{recording}");
    }
}

#[test]
fn neither_an_error_nor_half_an_answer_is_one() {
    for agent in ["claude", "codex", "kimi"] {
        for scenario in ["api_error_fatal", "esc_streaming"] {
            let world = World::new();
            recorded(&world, &format!("{agent}/{scenario}"));
            refused(&world, &["last", "it"], "has no answer yet");
        }
    }
}

#[test]
fn a_long_answer_is_whole_and_clean_however_much_follows_it() {
    let world = World::new();
    let answer = "Line\t日本語\n".repeat(60_000);
    let hostile = format!("\x1b]0;x\x07{answer}");
    let unanswered = turn(&"Go on. ".repeat(100_000), "");
    talked(
        &world,
        "it",
        &(turn("a", "Old.") + &turn("b", &hostile) + &unanswered),
    );
    let ran = history(&world, &["last", "it"]);
    assert!(ran.stdout == format!("]0;x{answer}"), "{}", ran.stderr);
    assert!(ran.stderr.contains("the last one gave no answer"));
}

#[test]
fn an_answer_that_is_written_after_the_signal_is_waited_for() {
    let world = World::new();
    let path = ".claude/projects/shop/talk.jsonl";
    let earlier = turn("a", "Old.").replace("\"timestamp\":\"2", "\"timestamp\":\"1");
    world.write(path, &earlier);
    // The end lies ahead, so that no slow start of the command can outlast the wait.
    let _live = world.plant("claude", |record| {
        record.id = "it".into();
        record.about.enter("talk");
        let finish = Event::TurnEnded(Outcome::Finished, None);
        for event in [Event::TurnStarted(Work::Turn), finish] {
            record.facts.apply(event, Source::Hook, "", Moment::now());
        }
        record.facts.outcome.as_mut().unwrap().at.awake += 10 * MINUTE;
    });
    let mut last = world.terminal(&["vord-history", "last", "it"]);
    assert!(printed(&world, &["view", "it", "-t"]).contains("Old."));
    world.write(path, earlier + &turn("b", "New."));
    assert_eq!((last.exit_code(), last.screen().trim()), (0, "New."));
}

#[test]
fn without_an_answer_the_reason_is_given() {
    let world = World::new();
    ended(&world, "gone", 0, |record| record.about.enter("deleted"));
    ended(&world, "fresh", 0, |record| record.facts.had_turn = false);
    ended(&world, "unknown", 0, |_| {});
    ended(&world, "other", 0, |record| record.command = "muse".into());
    world.write(".claude/projects/shop/talk.jsonl", turn("a", "Secret."));
    ended(&world, "private", 0, |record| {
        record.about.enter("talk");
        record.launch.recording = Recording::Refused;
    });
    for (id, reason) in [
        ("gone", "does not hold its conversation"),
        ("fresh", "has not had a turn"),
        ("unknown", "did not learn which conversation"),
        ("other", "muse keeps none"),
        ("private", "was private"),
    ] {
        refused(&world, &["last", id], reason);
        refused(&world, &["view", id, "--transcript"], reason);
    }
}
