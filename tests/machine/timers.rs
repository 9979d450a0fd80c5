//! The long timers, a laptop's sleep, and the order in which facts decide.

use vord::clock::{DAY, HOUR, MINUTE, Millis, Moment, SECOND};
use vord::record::{Kind, Record};
use vord::status::{
    Ask, Declaration, Ending, Event, Facts, Failure, Outcome, Source, State, Status, Work,
    WorkerKind,
};
use vord::store::Session;

use super::{NOON, brief};

/// The machine alone, on a virtual clock.
struct Machine {
    facts: Facts,
    now: Moment,
}

const START: Event = Event::TurnStarted(Work::Turn);
const FINISH: Event = Event::TurnEnded(Outcome::Finished, None);

fn fail(failure: Failure) -> Event {
    Event::TurnEnded(Outcome::Failed(failure), None)
}

fn worker(kind: WorkerKind) -> Event {
    Event::WorkerStarted {
        id: "w".into(),
        kind,
        title: None,
    }
}

fn after<const N: usize>(events: [Event; N]) -> Machine {
    let mut machine = Machine {
        facts: Facts::new(NOON),
        now: NOON,
    };
    for event in events {
        machine.apply(event);
    }
    machine
}

impl Machine {
    fn apply(&mut self, event: Event) -> String {
        self.facts.apply(event, Source::Hook, "test", self.now);
        brief(&self.status())
    }

    /// Ticks only when the machine asks for it.
    fn wait(&mut self, span: Millis) -> String {
        let end = self.now + span;
        while let Some(step) = self.facts.next_change(self.now)
            && step <= end.since(self.now)
        {
            self.now = self.now + step;
            self.apply(Event::Tick);
        }
        self.now = end;
        brief(&self.status())
    }

    fn status(&self) -> Status {
        self.facts.status(self.now)
    }
}

#[test]
fn starting_ends_after_two_still_seconds() {
    let mut machine = after([]);
    machine.wait(1500);
    machine.apply(Event::Output);
    assert_eq!([machine.wait(1999), machine.wait(1)], ["starting", "ready"]);
}

#[test]
fn a_finish_shows_after_five_seconds_and_fades_after_three_minutes_but_stays_unread() {
    let mut machine = after([START, FINISH]);
    assert_eq!(
        (machine.wait(4999).as_str(), machine.status().state),
        ("done", State::Working)
    );
    assert_eq!(
        (machine.wait(1).as_str(), machine.status().state),
        ("done", State::Done)
    );
    assert_eq!(
        [machine.wait(175 * SECOND - 1), machine.wait(1)],
        ["done", "idle/timeout"]
    );
    assert!(machine.status().unread);
    assert_eq!(
        (
            machine.apply(Event::Typed).as_str(),
            machine.status().unread
        ),
        ("idle/seen", false)
    );
}

#[test]
fn typing_during_work_does_not_count_as_seeing_its_result() {
    let mut machine = after([
        START,
        worker(WorkerKind::Subagent),
        Event::Typed,
        FINISH,
        Event::Typed,
    ]);
    assert_eq!(machine.apply(Event::WorkerEnded("w".into())), "done");
}

#[test]
fn the_key_that_set_off_a_finish_has_not_seen_it_even_if_it_is_noted_late() {
    assert_eq!(after([START, FINISH]).apply(Event::Typed), "done");
}

#[test]
fn focus_counts_as_seeing_only_once_it_has_rested() {
    let mut machine = after([START, FINISH, Event::Focus(true)]);
    machine.wait(9 * SECOND);
    machine.apply(Event::Focus(false));
    assert_eq!(machine.wait(MINUTE), "done");
    machine.apply(Event::Focus(true));
    assert_eq!([machine.wait(9999), machine.wait(1)], ["done", "idle/seen"]);
}

#[test]
fn a_silent_turn_stalls_once_until_it_makes_progress() {
    let mut machine = after([START]);
    assert_eq!(
        [machine.wait(5 * MINUTE - 1), machine.wait(1)],
        ["working/turn", "stalled"]
    );
    assert_eq!(
        [machine.apply(Event::Output), machine.wait(HOUR)],
        ["working/turn", "working/turn"]
    );
    machine.apply(Event::Progress);
    assert_eq!(machine.wait(5 * MINUTE), "stalled");
}

#[test]
fn a_long_wait_at_a_box_is_no_stall() {
    let mut machine = after([START, Event::BoxOpened(Ask::Permission, None)]);
    machine.wait(HOUR);
    machine.apply(Event::BoxClosed);
    assert_eq!(machine.wait(SECOND), "working/turn");
}

#[test]
fn a_silent_subagent_is_not_responding_and_keeps_the_session_green() {
    let mut machine = after([START, worker(WorkerKind::Subagent), FINISH]);
    assert_eq!(machine.wait(DAY), "working/subagents");
    assert!(!machine.facts.workers[0].is_responding(machine.now));
}

#[test]
fn a_background_command_counts_for_half_an_hour_from_its_last_sign_of_life() {
    let mut machine = after([START, worker(WorkerKind::Command), FINISH]);
    machine.wait(10 * MINUTE);
    machine.apply(Event::WorkerActive("w".into()));
    assert_eq!(
        [machine.wait(30 * MINUTE - 1), machine.wait(1)],
        ["working/background", "done"]
    );
}

#[test]
fn a_command_that_survives_a_cancelled_turn_never_counts() {
    let mut machine = after([START, worker(WorkerKind::Command)]);
    assert_eq!(
        machine.apply(Event::TurnEnded(Outcome::Cancelled, None)),
        "idle/cancelled"
    );
    machine.apply(START);
    machine.apply(worker(WorkerKind::Command));
    assert_eq!(machine.apply(FINISH), "done");
}

#[test]
fn sleep_trips_no_watchdog_but_lets_a_limit_run_out() {
    let mut working = after([START]);
    let mut limited = after([START, fail(Failure::Limit(Some(NOON.unix_time() + HOUR)))]);
    working.now.wall += 8 * HOUR;
    limited.now.wall += 8 * HOUR;
    assert_eq!(
        [working.apply(Event::Tick), limited.apply(Event::Tick)],
        ["working/turn", "needs_you/limit_ended"]
    );
    assert!(limited.status().unread);
    assert_eq!(working.wait(4 * MINUTE), "working/turn");
}

#[test]
fn a_failure_waits_a_moment_for_its_cause() {
    let mut machine = after([START, fail(Failure::Unexplained)]);
    assert_eq!(
        [machine.wait(249), machine.wait(1)],
        ["working/turn", "error/provider"]
    );
    assert_eq!(
        machine.apply(Event::Cause(Failure::Limit(None), None)),
        "limited"
    );
    assert_eq!(
        after([START, Event::Cause(Failure::Limit(None), None)]).apply(fail(Failure::Unexplained)),
        "limited"
    );
}

#[test]
fn a_limit_ends_with_a_turn_or_with_room_but_not_with_keys_or_a_cleared_conversation() {
    let limited = || {
        after([
            START,
            Event::Quota(Some(NOON.unix_time() + 10 * MINUTE)),
            fail(Failure::Limit(None)),
        ])
    };
    let mut machine = limited();
    assert_eq!(
        machine.status().resets_at,
        Some(NOON.unix_time() + 10 * MINUTE)
    );
    for event in [
        Event::Typed,
        Event::Output,
        FINISH,
        START,
        Event::TurnEnded(Outcome::Cancelled, None),
        Event::Cleared,
    ] {
        machine.apply(event);
    }
    assert_eq!(
        [machine.wait(MINUTE), machine.apply(Event::LimitLifted)],
        ["limited", "idle/limit_ended"]
    );
    assert_eq!(limited().apply(START), "working/turn");
}

#[test]
fn an_unanswered_question_becomes_the_detail_of_the_finish() {
    let mut machine = after([START, Event::Question(Some("Which currency?".into()))]);
    assert_eq!(machine.apply(FINISH), "done");
    assert_eq!(
        (
            machine.status().detail.as_deref(),
            machine.facts.question.as_deref()
        ),
        (Some("Which currency?"), None)
    );
}

#[test]
fn each_fact_outranks_the_one_before() {
    let mut machine = after([]);
    let steps = [
        (vec![Event::Ready], "ready"),
        (vec![START, FINISH], "done"),
        (
            vec![Event::Declared(Declaration::Waiting, None)],
            "handed_off",
        ),
        (
            vec![Event::Declared(Declaration::Blocked, None)],
            "needs_you/question",
        ),
        (vec![START, worker(WorkerKind::Subagent)], "working/turn"),
        (vec![fail(Failure::Auth)], "error/auth"),
        (
            vec![Event::BoxOpened(Ask::Dialog, None)],
            "needs_you/dialog",
        ),
        (vec![Event::Cause(Failure::Limit(None), None)], "limited"),
        (vec![Event::Suspended(true)], "paused/suspended"),
        (vec![Event::Terminating], "terminating"),
        (vec![Event::Exited(Ending::Crashed, Some(1))], "interrupted"),
    ];
    for (events, expected) in steps {
        for event in events {
            machine.apply(event);
        }
        assert_eq!(brief(&machine.status()), expected);
    }
}

#[test]
fn a_declaration_outlasts_a_turn_that_the_agent_starts_but_not_one_of_the_user() {
    let mut machine = after([
        START,
        Event::Declared(Declaration::Waiting, Some("CI".into())),
        FINISH,
        START,
    ]);
    assert_eq!(machine.apply(FINISH), "handed_off");
    machine.apply(Event::Typed);
    machine.apply(START);
    assert_eq!(machine.apply(FINISH), "done");
}

#[test]
fn a_frozen_record_goes_stale_and_a_crash_is_listed_for_a_day() {
    let read = |machine: Machine, later: Millis| {
        Session::new(
            Record {
                facts: machine.facts,
                ..Record::new("claude", Kind::Agent, NOON)
            },
            true,
            NOON + later,
        )
    };
    assert_eq!(
        [10 * MINUTE - 1, 10 * MINUTE].map(|later| read(after([START]), later).is_stale()),
        [false, true]
    );
    let crashed = || after([Event::Exited(Ending::Crashed, Some(1))]);
    assert_eq!(
        [DAY - 1, DAY].map(|later| read(crashed(), later).is_listed()),
        [true, false]
    );
}
