//! What holds after any events in any order.

use proptest::prelude::*;
use proptest::sample::select;
use vord::clock::{MINUTE, Millis};
use vord::status::{
    Ask, Declaration, Ending, Event, Facts, Failure, Outcome, Source, State, Work, WorkerKind,
};

use super::NOON;

/// The events that carry no data.
fn plain_events() -> Vec<Event> {
    use Event::*;
    vec![
        Ready,
        Cleared,
        Prompted,
        Queued,
        Declined,
        TurnRetracted,
        OwnDialogOpened,
        WakeupCancelled,
        BoxClosed,
        BoxAnswered,
        Output,
        Progress,
        Typed,
        Seen,
        Dismissed,
        Terminating,
        Tick,
        Tick,
        Tick,
    ]
}

/// An event that is listed twice is chosen twice as often.
fn events() -> Vec<Event> {
    use Event::*;
    let failures = [
        Failure::Unexplained,
        Failure::Provider,
        Failure::Auth,
        Failure::Limit(None),
        Failure::Limit(Some(NOON.unix_time() + 10 * MINUTE)),
    ];
    let mut all = plain_events();
    all.extend([Work::Turn, Work::Turn, Work::Turn, Work::Compacting].map(TurnStarted));
    all.extend(
        [Outcome::Finished, Outcome::Finished, Outcome::Cancelled]
            .map(|outcome| TurnEnded(outcome, None)),
    );
    all.extend(failures.into_iter().flat_map(|failure| {
        [
            TurnEnded(Outcome::Failed(failure), None),
            Cause(failure, None),
        ]
    }));
    all.extend(
        [Ask::Permission, Ask::Question, Ask::Plan, Ask::Dialog].map(|ask| BoxOpened(ask, None)),
    );
    all.extend(
        [
            Declaration::Working,
            Declaration::Blocked,
            Declaration::Waiting,
            Declaration::Done,
            Declaration::Idle,
        ]
        .map(|what| Declared(what, None)),
    );
    all.extend(
        [true, false]
            .into_iter()
            .flat_map(|on| [Focus(on), Parked(on), Suspended(on)]),
    );
    all.extend([
        Quota(None),
        LimitLifted,
        Quota(Some(NOON.unix_time() + 15 * MINUTE)),
        Question(Some("?".into())),
        Question(None),
        Answered("Red?".into()),
        Answered("Done.".into()),
        WakeupSet(Some(NOON.unix_time() + 5 * MINUTE), "soon".into()),
        Flagged("!".into()),
    ]);
    for (id, kind) in [("a", WorkerKind::Subagent), ("b", WorkerKind::Command)] {
        all.extend([
            WorkerStarted {
                id: id.into(),
                kind,
                title: None,
            },
            WorkerActive(id.into()),
            WorkerEnded(id.into()),
        ]);
    }
    all.push(Exited(Ending::Crashed, Some(1)));
    all
}

fn steps() -> impl Strategy<Value = Vec<(Event, Source, Millis)>> {
    let sources = vec![
        Source::Report,
        Source::Hook,
        Source::File,
        Source::Screen,
        Source::Command,
    ];
    prop::collection::vec(
        (
            select(events()),
            select(sources),
            select(vec![0, 0, 100, 3000, 200_000, 2_000_000]),
        ),
        0..60,
    )
}

proptest! {
    #![proptest_config(crate::harness::seeded(1000))]

    #[test]
    fn the_machine_keeps_its_promises(steps in steps()) {
        let mut facts = Facts::new(NOON);
        let mut now = NOON;
        let mut failed = false;
        for (event, source, pause) in steps {
            now = now + pause;
            let before = facts.clone();
            facts.apply(event.clone(), source, "test", now);
            let status = facts.status(now);

            failed = match event {
                Event::TurnEnded(Outcome::Failed(_), _) => true,
                Event::TurnStarted(_) | Event::Declared(Declaration::Working, _) => false,
                Event::Cleared | Event::Dismissed => false,
                _ => failed,
            };
            prop_assert!(!failed || status.raw_state != State::Done, "a limit or an error is never done");
            if matches!(event, Event::WorkerStarted { .. } | Event::WorkerActive(_) | Event::WorkerEnded(_)) {
                prop_assert_eq!(facts.open_box(), before.open_box(), "a worker never clears a box");
            }
            if before.open_box().is_none() && facts.open_box().is_some() {
                prop_assert!(facts.box_count > before.box_count, "a new box has a new number");
            }
            if before.end.is_some() {
                prop_assert_eq!(&status, &before.status(now), "an ended session stays ended");
            }
            prop_assert!(status.state == status.raw_state || (status.state, status.raw_state) == (State::Working, State::Done));

            let stored: Facts = serde_json::from_str(&serde_json::to_string(&facts).unwrap()).unwrap();
            prop_assert_eq!(stored.status(now + 7000), facts.status(now + 7000), "a reader sees what the wrapper does");
            let quiet = facts.next_change(now).unwrap_or(10_000_000);
            prop_assert!(quiet == 0 || facts.status(now + (quiet - 1)) == status, "the wrapper wakes for every change");
        }
    }
}
