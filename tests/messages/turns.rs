//! How a turn that a message started ends, and when a session may be woken, on a virtual clock.

use vord::clock::{MINUTE, Moment, SECOND, UnixTime};
use vord::config::teamwork::Wake;
use vord::messages::wake::{calls_for, obstacle};
use vord::status::{
    Declaration, Event, Facts, Failure, Outcome, Source, StartedBy, State, Status, Work,
};
use vord::store::inbox::Message;

const START: Event = Event::TurnStarted(Work::Turn);
const FINISH: Event = Event::TurnEnded(Outcome::Finished, None);
const USERS_TURN: &[Event] = &[Event::Prompted, START, FINISH];
const WOKEN_TURN: &[Event] = &[
    Event::WakeTyped,
    Event::WakeTyped,
    START,
    Event::Woken,
    FINISH,
];

/// Plays an event every ten seconds, and returns the facts and the time ten seconds after the last.
fn play(events: &[&[Event]]) -> (Facts, Moment) {
    let mut now = Moment::default();
    let mut facts = Facts::new(now);
    for event in [&[Event::Ready][..], &events.concat()].concat() {
        facts.apply(event, Source::Hook, "test", now);
        now = now + 10 * SECOND;
    }
    (facts, now)
}

fn status(events: &[&[Event]]) -> Status {
    let (facts, now) = play(events);
    facts.status(now)
}

fn declares(declaration: Declaration) -> [Event; 1] {
    [Event::Declared(declaration, Some("why".to_owned()))]
}

#[test]
fn a_woken_turn_ends_in_done_only_where_the_user_waits_for_a_result() {
    let seen = &[Event::Seen];
    assert_eq!(status(&[USERS_TURN, seen, WOKEN_TURN]).state, State::Idle);
    assert_eq!(status(&[WOKEN_TURN, WOKEN_TURN]).state, State::Idle);
    assert_eq!(
        status(&[USERS_TURN, WOKEN_TURN, WOKEN_TURN]).state,
        State::Done
    );
    let waiting = declares(Declaration::Waiting);
    assert_eq!(
        status(&[USERS_TURN, &waiting, seen, WOKEN_TURN]).state,
        State::Done
    );
    assert_eq!(status(&[WOKEN_TURN, USERS_TURN]).state, State::Done);
    let steered = &[Event::WakeTyped, START, Event::Prompted, FINISH];
    assert_eq!(status(&[steered]).state, State::Done);
    let fails = Event::TurnEnded(Outcome::Failed(Failure::Auth), None);
    assert_eq!(
        status(&[&[Event::WakeTyped, START, fails]]).state,
        State::Error
    );
}

#[test]
fn a_woken_turn_keeps_a_question_and_a_flag_for_the_user_and_alerts_of_neither_again() {
    let blocked = declares(Declaration::Blocked);
    let flagged = [Event::Flagged("look".to_owned())];
    let (facts, now) = play(&[USERS_TURN, &blocked, &flagged, WOKEN_TURN]);
    let after = facts.status(now);
    assert!(after.state == State::NeedsYou && after.quiet && facts.flag.is_some());
    let asks_anew = status(&[&[Event::WakeTyped, START], &blocked, &[FINISH]]);
    assert!(asks_anew.state == State::NeedsYou && !asks_anew.quiet);
}

#[test]
fn a_turn_is_put_down_to_what_started_it() {
    let started_by = |events: &[&[Event]]| play(events).0.started_by;
    assert_eq!(started_by(&[]), None);
    assert_eq!(
        started_by(&[WOKEN_TURN, &[Event::Typed, START]]),
        Some(StartedBy::User)
    );
    assert_eq!(
        started_by(&[USERS_TURN, WOKEN_TURN, &[START]]),
        Some(StartedBy::Message)
    );
    assert_eq!(
        started_by(&[USERS_TURN, &[START, Event::Scheduled]]),
        Some(StartedBy::Schedule)
    );
    let command = &[Event::Typed, START, Event::TurnRetracted];
    let mut facts = play(&[WOKEN_TURN]).0;
    for event in command {
        facts.apply(
            event.clone(),
            Source::Hook,
            "test",
            Moment::default() + MINUTE,
        );
    }
    assert_eq!(
        (facts.started_by, facts.prompted),
        (Some(StartedBy::Message), None)
    );
}

#[test]
fn a_limited_session_is_not_woken_even_once_the_limit_has_ended() {
    let limit = Event::TurnEnded(Outcome::Failed(Failure::Limit(Some(UnixTime(600)))), None);
    let (facts, now) = play(&[&[START, limit]]);
    for later in [now, now + 60 * MINUTE] {
        assert_eq!(obstacle(&facts, later), Some("it has hit a usage limit"));
    }
}

#[test]
fn a_message_that_a_turn_could_not_take_is_due_at_its_end_unless_the_user_stopped_it() {
    let wakes = |end: Outcome, sent| {
        let (facts, _) = play(&[&[START, Event::TurnEnded(end, None)]]);
        let message = Message {
            sent,
            ..Message::default()
        };
        calls_for(&message, &facts, None, Wake::Expected)
    };
    assert!(wakes(Outcome::Finished, 15 * SECOND));
    assert!(!wakes(Outcome::Cancelled, 15 * SECOND));
    assert!(!wakes(Outcome::Finished, 25 * SECOND));
}
