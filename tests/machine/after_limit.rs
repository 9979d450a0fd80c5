//! The end of a limit: who is called, who continues, and with which keys.

use serde_json::json;
use vord::clock::{HOUR, MINUTE, Millis, SECOND};
use vord::report::outward;
use vord::respond::{Delivery, Prompt};
use vord::status::{Ending, Event, Facts, Failure, Outcome, Source, Work, WorkerKind};
use vord::typing::{ContinueTask, Step, Streak};

use super::brief;
use super::clocked::{Clocked, claude_screen};

const AMBER: &str = "needs_you/limit_ended";
const TRANSCRIPT: &str = "❯ Do it\n  ⎿  You've hit your 5-hour limit";
const OWN_WAIT: &str = "  ⚠ Usage limit reached\n    Continuing shortly · esc to cancel\n  ⏸";
const MENU: &str = "▔▔▔▔▔▔▔▔
  What do you want to do?
  ❯ 1. Stop and wait for limit to
       reset
    2. Upgrade your plan
  enter to confirm · esc to cancel";

fn apply(session: &mut Clocked, event: Event) {
    session.tracker.apply(event, Source::Hook, session.now);
}

/// A turn that ends at a limit with this long to run.
fn hit_limit(session: &mut Clocked, lasts: Millis) {
    apply(session, Event::TurnStarted(Work::Turn));
    session.wait(SECOND);
    let limit = Failure::Limit(Some((session.now + lasts).unix_time()));
    apply(session, Event::TurnEnded(Outcome::Failed(limit), None));
    session.wait(SECOND);
}

/// Claude at its composer, with less than an hour of its limit left.
fn limited() -> Clocked {
    let mut session = Clocked::start("claude");
    session.report("state=idle");
    session.press(b"Do it\r");
    hit_limit(&mut session, HOUR);
    assert_eq!(show_composer(&mut session), "limited");
    session
}

fn show_composer(session: &mut Clocked) -> String {
    session.show(&claude_screen(TRANSCRIPT, ""));
    session.output("\x1b[4;3H")
}

fn show_own_wait(session: &mut Clocked) {
    session.show(&claude_screen(TRANSCRIPT, "").replace("  ⏸", OWN_WAIT));
}

fn step(task: &mut ContinueTask, session: &Clocked, writes: usize) -> Step {
    session.step(task, writes, SECOND)
}

fn task() -> ContinueTask {
    ContinueTask::new(Some(Prompt {
        text: "Go on".to_owned(),
        delivery: Delivery::AtRest,
        is_command: false,
    }))
}

#[test]
fn an_undone_turn_is_amber_from_the_reset_until_it_is_seen() {
    let mut session = limited();
    session.press(b"\x1b[I");
    session.press(b"x");
    let reset = session.status().resets_at.unwrap();
    assert_eq!(session.wait(59 * MINUTE), "limited");
    assert_eq!([session.wait(MINUTE), session.wait(HOUR)], [AMBER; 2]);
    assert_eq!(session.status().since, reset.wall());
    apply(&mut session, Event::Flagged("why".to_owned()));
    assert_eq!(session.wait(MINUTE), AMBER);
    session.press(b"x");
    assert_eq!(session.wait(0), "idle/seen");
}

#[test]
fn a_reset_that_is_rounded_into_the_past_waits_for_the_exact_one() {
    let rounded = || {
        let mut session = Clocked::start("claude");
        hit_limit(&mut session, -30 * SECOND);
        assert_eq!(session.wait(0), "limited");
        session
    };
    assert_eq!(rounded().wait(SECOND), AMBER);
    let mut session = rounded();
    let exact = Failure::Limit(Some((session.now + 20 * SECOND).unix_time()));
    let cause = Event::Cause(exact, None);
    session.tracker.apply(cause, Source::File, session.now);
    assert_eq!(session.wait(19 * SECOND), "limited");
}

#[test]
fn a_server_does_not_hide_it_but_a_subagent_will_wake_the_agent() {
    for (kind, expected) in [
        (WorkerKind::Command, AMBER),
        (WorkerKind::Subagent, "working/subagents"),
    ] {
        let mut session = limited();
        session.wait(50 * MINUTE);
        let id = "w".to_owned();
        let title = None;
        apply(&mut session, Event::WorkerStarted { id, kind, title });
        assert_eq!(session.wait(10 * MINUTE), expected);
    }
}

#[test]
fn a_cleared_conversation_has_no_turn_to_continue() {
    let mut session = limited();
    session.press(b"/clear\r");
    session.hook("SessionStart", json!({"source": "clear"}));
    assert_eq!(session.wait(HOUR), "idle/limit_ended");
    hit_limit(&mut session, MINUTE);
    assert_eq!(session.wait(MINUTE), AMBER);
}

#[test]
fn an_agent_that_continues_by_itself_calls_nobody_and_is_left_alone() {
    let mut session = limited();
    show_own_wait(&mut session);
    assert_eq!(session.wait(HOUR + MINUTE), "handed_off");
    assert!(!Streak::default().allows(session.facts()));
    assert!(session.facts().limit_holds_prompts(session.now));
    assert_eq!(show_composer(&mut session), "handed_off");
    assert_eq!(session.report("state=working"), "working/turn");
}

#[test]
fn an_own_wait_that_is_cancelled_or_overdue_gives_way_to_amber() {
    let mut cancelled = limited();
    show_own_wait(&mut cancelled);
    cancelled.wait(HOUR);
    show_composer(&mut cancelled);
    assert_eq!(cancelled.wait(5 * SECOND), AMBER);

    let mut overdue = limited();
    show_own_wait(&mut overdue);
    assert_eq!(overdue.wait(HOUR + 4 * MINUTE), "handed_off");
    assert_eq!(overdue.wait(MINUTE), AMBER);
}

#[test]
fn the_model_cannot_print_an_own_wait() {
    let mut session = limited();
    session.show(&claude_screen(&format!("{TRANSCRIPT}\n{OWN_WAIT}"), ""));
    assert_eq!(session.wait(HOUR), AMBER);
}

#[test]
fn prompts_wait_a_minute_past_the_reset_and_for_vords_plan() {
    let mut session = limited();
    let holds = |session: &Clocked| session.facts().limit_holds_prompts(session.now);
    session.wait(HOUR + 50 * SECOND);
    assert!(holds(&session));
    session.wait(10 * SECOND);
    assert!(!holds(&session));
    let later = (session.now + 20 * SECOND).unix_time();
    apply(&mut session, Event::ContinuationPlanned(Some(later)));
    assert!(holds(&session) && session.status().wakes_at == Some(later));
    assert_eq!(session.wait(20 * SECOND), "handed_off");
    assert!(!holds(&session));
}

#[test]
fn vord_continues_only_after_a_known_reset_that_nobody_has_taken_in_hand() {
    assert!(Streak::default().allows(limited().facts()));
    for event in [Event::Typed, Event::Parked(true), Event::Dismissed] {
        let mut session = limited();
        apply(&mut session, event.clone());
        assert!(!Streak::default().allows(session.facts()), "{event:?}");
        assert!(matches!(step(&mut task(), &session, 0), Step::Fail(_)));
    }
    let mut unknown = Clocked::start("kimi");
    let limit = Outcome::Failed(Failure::Limit(None));
    apply(&mut unknown, Event::TurnEnded(limit, None));
    assert_eq!(unknown.wait(24 * HOUR), "limited");
    assert!(!Streak::default().allows(unknown.facts()));
    assert!(unknown.facts().limit_holds_prompts(unknown.now));
}

#[test]
fn it_continues_twice_in_a_row_and_again_after_a_key_or_a_finish() {
    let finish = Event::TurnEnded(Outcome::Finished, None);
    for interruption in [Event::Typed, finish] {
        let mut session = limited();
        let mut streak = Streak::default();
        for _ in 0..2 {
            assert!(streak.allows(session.facts()));
            // vord's own keys.
            session.press(b"Go on\r");
            streak.add(session.now);
            hit_limit(&mut session, HOUR);
            streak.follow(session.facts(), session.now);
        }
        assert!(!streak.allows(session.facts()));

        apply(&mut session, Event::TurnStarted(Work::Turn));
        apply(&mut session, interruption);
        session.wait(5 * SECOND);
        streak.follow(session.facts(), session.now);
        hit_limit(&mut session, HOUR);
        assert!(streak.allows(session.facts()));
    }
}

#[test]
fn the_menu_at_a_limit_gets_one_esc_and_nothing_else() {
    let mut session = limited();
    session.show(&format!("{TRANSCRIPT}\n{MENU}"));
    session.report("state=blocked");
    assert_eq!(session.wait(HOUR + MINUTE), AMBER);
    let mut task = task();
    assert_eq!(step(&mut task, &session, 0), Step::Type(b"\x1b".to_vec()));
    assert!(matches!(step(&mut task, &session, 1), Step::Wait(_)));
    session.report("state=error");
    show_composer(&mut session);
    assert_eq!(step(&mut task, &session, 1), Step::Type(b"Go on ".to_vec()));
}

#[test]
fn the_work_that_opens_the_menu_is_no_turn() {
    let mut session = Clocked::start("claude");
    hit_limit(&mut session, HOUR);
    let exact = (session.now + HOUR + 30 * SECOND).unix_time();
    session.report("state=working");
    let cause = Event::Cause(Failure::Limit(Some(exact)), None);
    session.tracker.apply(cause, Source::File, session.now);
    assert_eq!(session.report("state=blocked"), "limited");
    assert_eq!(session.status().resets_at, Some(exact));

    session.report("state=working");
    assert_eq!(session.report("state=blocked"), "needs_you/dialog");
}

#[test]
fn any_other_menu_gets_no_key() {
    let mut session = limited();
    let offer = MENU.replace("Stop and wait for limit to\n       reset", "Buy credits");
    session.show(&format!("{TRANSCRIPT}\n{offer}"));
    session.wait(HOUR + MINUTE);
    let refusal = Step::Fail("a box is open".to_owned());
    assert_eq!(step(&mut task(), &session, 0), refusal);
    assert_eq!(step(&mut ContinueTask::new(None), &session, 0), refusal);
}

#[test]
fn an_outer_wrapper_follows_the_wait_and_its_end() {
    let mut inner = limited();
    show_own_wait(&mut inner);
    let mut outer = Clocked::start("bash");
    outer.now = inner.now;
    for span in [0, HOUR, 5 * MINUTE] {
        let expected = inner.wait(span);
        outer.advance(inner.now, |_| {});
        assert_eq!(
            outer.report(&outward("claude", "3fa2", &inner.status())),
            expected
        );
    }
    assert_eq!(outer.wait(0), AMBER);
}

#[test]
fn a_session_that_was_down_at_the_reset_comes_back_cut_off() {
    let mut before = limited();
    apply(&mut before, Event::Exited(Ending::Interrupted, None));
    let now = before.now + HOUR;
    let mut facts = Facts::new(now);
    facts.resume_after(before.facts());
    facts.apply(Event::Ready, Source::Hook, "test", now);
    assert_eq!(brief(&facts.status(now)), "needs_you/cut_off");
}

#[test]
fn a_lifted_limit_calls_the_user_although_claude_waits_for_the_old_reset() {
    let mut session = limited();
    show_own_wait(&mut session);
    apply(&mut session, Event::LimitLifted);
    assert_eq!(session.wait(SECOND), AMBER);
    show_composer(&mut session);
    show_own_wait(&mut session);
    assert_eq!(session.wait(SECOND), AMBER);

    hit_limit(&mut session, MINUTE);
    show_composer(&mut session);
    show_own_wait(&mut session);
    assert_eq!(session.wait(MINUTE), "handed_off");
}
