//! Which changes of a session are worth an alert. No I/O.

use crate::config::notify::AlertKind;
use crate::status::{Light, Reason, State};
use crate::summary::{Summary, WallTime};

/// Remembers enough of a session to tell when it enters a state that alerts.
#[derive(Default)]
pub struct Detector {
    /// What the last summary called for.
    current: Option<AlertKind>,
    /// A wait that comes back after a pause keeps its start, and is not told again.
    last_wait: Option<Wait>,
    had_question: bool,
}

/// One stay in a state that alerts.
#[derive(Clone, Copy, PartialEq)]
struct Wait {
    kind: AlertKind,
    since: WallTime,
}

impl Detector {
    pub fn read(&mut self, session: &Summary) -> Option<AlertKind> {
        let entered = self.new_wait(session);
        let asked = self.new_question(session);
        entered.or(asked)
    }

    fn new_wait(&mut self, session: &Summary) -> Option<AlertKind> {
        let before = std::mem::replace(&mut self.current, kind_of(session));
        let wait = Wait {
            kind: self.current?,
            since: session.since,
        };
        let is_told = self.last_wait.replace(wait) == Some(wait);
        // A crash alerts also after an error that the process survived.
        let goes_on = before == self.current && session.is_alive();
        if is_told || goes_on {
            return None;
        }
        Some(wait.kind)
    }

    /// A question that leaves the light green would otherwise go unnoticed.
    fn new_question(&mut self, session: &Summary) -> Option<AlertKind> {
        let had_question = std::mem::replace(&mut self.had_question, session.question_pending);
        let is_new = session.question_pending && !had_question;
        (is_new && session.light == Light::Green).then_some(AlertKind::NeedsYou)
    }
}

fn kind_of(session: &Summary) -> Option<AlertKind> {
    match session.state.known() {
        _ if session.quiet => None,
        _ if session.has_reason(Reason::LimitEnded) => Some(AlertKind::LimitEnded),
        Some(State::Done) => Some(AlertKind::Done),
        Some(State::Stalled) => Some(AlertKind::Stalled),
        _ if session.is_owed_attention() => Some(AlertKind::NeedsYou),
        Some(State::Error) => Some(AlertKind::Error),
        Some(State::Limited) => Some(AlertKind::Limited),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::alert::Alert;
    use crate::clock::{Moment, SECOND};
    use crate::config::notify::Notify;
    use crate::record::{Kind, Record};
    use crate::status::{Ask, Event, Failure, Outcome, Source, Work};
    use crate::store::Session;

    use super::*;

    const START: Event = Event::TurnStarted(Work::Turn);
    const FINISH: Event = Event::TurnEnded(Outcome::Finished, None);
    const BOX: Event = Event::BoxOpened(Ask::Permission, None);

    /// Plays each event at its second, looks every second for an hour, and lists the alerts.
    fn alerts(events: &[(i64, Event)]) -> Vec<String> {
        let mut record = Record::new("agent", Kind::Agent, Moment::default());
        let mut detector = Detector::default();
        let mut alerts = Vec::new();
        for second in 0..3600 {
            let now = Moment::default() + second * SECOND;
            for (_, event) in events.iter().filter(|(at, _)| *at == second) {
                record.facts.apply(event.clone(), Source::Hook, "", now);
            }
            record.facts.apply(Event::Tick, Source::Hook, "", now);
            let session = Summary::of(&Session::new(record.clone(), true, now));
            if let Some(kind) = detector.read(&session) {
                let alert = Alert::new(kind, session, &Notify::default(), now);
                let why = alert.title().trim_start_matches("vord: agent ");
                alerts.push(format!("{second} {why}"));
            }
        }
        alerts
    }

    #[test]
    fn a_box_alerts_once_however_it_is_retold_or_paused() {
        let retold = (9, Event::BoxOpened(Ask::Plan, None));
        let events = [
            (0, START),
            (2, BOX),
            retold,
            (20, Event::Parked(true)),
            (30, Event::Parked(false)),
        ];
        assert_eq!(alerts(&events), ["2 needs you (permission)"]);
    }

    #[test]
    fn each_new_box_alerts() {
        assert_eq!(
            alerts(&[(0, START), (2, BOX), (4, Event::BoxClosed), (6, BOX)]).len(),
            2
        );
    }

    #[test]
    fn a_finish_alerts_only_if_no_work_follows_within_five_seconds() {
        assert_eq!(
            alerts(&[(0, START), (2, FINISH), (6, START), (10, FINISH)]),
            ["15 is done"]
        );
    }

    #[test]
    fn a_cancelled_turn_is_no_news() {
        assert!(alerts(&[(0, START), (2, Event::TurnEnded(Outcome::Cancelled, None))]).is_empty());
    }

    #[test]
    fn a_silent_turn_alerts_once() {
        assert_eq!(alerts(&[(0, START)]), ["300 has stalled"]);
    }

    #[test]
    fn a_question_during_work_alerts_and_again_when_the_turn_ends_without_an_answer() {
        let question = Event::Question(Some("Which?".to_owned()));
        assert_eq!(
            alerts(&[(0, START), (2, question), (10, FINISH)]),
            ["2 has a question", "15 is done"]
        );
    }

    #[test]
    fn a_question_behind_a_server_alerts_once() {
        let server = Event::WorkerStarted {
            id: "server".to_owned(),
            kind: crate::status::WorkerKind::Command,
            title: None,
        };
        let answer = Event::Answered("Which colour?".to_owned());
        assert_eq!(
            alerts(&[(0, START), (1, server), (2, answer), (3, FINISH)]),
            ["3 has a question"]
        );
    }

    #[test]
    fn a_dialog_that_the_user_opens_is_no_news() {
        let dialog = Event::BoxOpened(Ask::Dialog, None);
        assert!(alerts(&[(1, Event::Typed), (2, dialog.clone())]).is_empty());
        assert_eq!(alerts(&[(2, dialog)]), ["2 needs you (dialog)"]);
    }

    #[test]
    fn a_box_of_a_parked_session_is_no_news() {
        assert!(alerts(&[(0, START), (1, Event::Parked(true)), (2, BOX)]).is_empty());
    }

    #[test]
    fn a_limit_and_its_end_are_each_news_once() {
        let limit = Event::TurnEnded(
            Outcome::Failed(Failure::Limit(Some(crate::clock::UnixTime(100)))),
            None,
        );
        let [hit, ended] = &alerts(&[(0, START), (2, limit)])[..] else {
            panic!("not two alerts")
        };
        assert!(hit.starts_with("2 hit a limit, which ends in 1m"), "{hit}");
        assert_eq!(ended, "100 is past its limit");
    }
}
