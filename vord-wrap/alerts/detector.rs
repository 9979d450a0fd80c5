//! Which changes of a session are news, and how they are worded. No I/O.

use vord::clock::{Millis, countdown};
use vord::config::notify::AlertKind;
use vord::status::{Light, Reason, State};
use vord::store::Session;
use vord::text::fit;

pub struct Alert {
    pub occasion: AlertKind,
    /// Who and why. It starts with vord's name, so no program takes it for an option or a code.
    pub title: String,
    pub text: String,
}

#[derive(Default)]
pub struct Detector {
    current: Option<AlertKind>,
    /// A wait that comes back after a pause keeps its start, and is no news.
    last: Option<(AlertKind, Millis)>,
    had_question: bool,
}

impl Detector {
    pub fn read(&mut self, session: &Session) -> Option<Alert> {
        let facts = &session.record.facts;
        let now = occasion(session);
        let wait = now.map(|occasion| (occasion, session.status.since));
        // A crash is news also after an error that the process survived.
        let entered = (self.current != now || !session.alive) && wait != self.last;
        let asked = facts.question.is_some()
            && !self.had_question
            && session.status.state.light() == Light::Green;
        (self.current, self.last, self.had_question) =
            (now, wait.or(self.last), facts.question.is_some());
        let occasion = now
            .filter(|_| entered)
            .or(asked.then_some(AlertKind::NeedsYou))?;
        (facts.focused.is_none() && facts.parked.is_none()).then(|| word(session, occasion))
    }
}

fn occasion(session: &Session) -> Option<AlertKind> {
    Some(match (session.status.state, session.status.reason) {
        _ if session.status.quiet => return None,
        (State::Done, _) => AlertKind::Done,
        (State::Stalled, _) => AlertKind::Stalled,
        (State::NeedsYou, _) => AlertKind::NeedsYou,
        (State::Error, _) => AlertKind::Error,
        (State::Limited, _) => AlertKind::Limited,
        (_, Some(Reason::LimitEnded)) => AlertKind::LimitEnded,
        _ => return None,
    })
}

fn word(
    Session {
        record,
        status,
        read_at,
        ..
    }: &Session,
    occasion: AlertKind,
) -> Alert {
    let reason = status
        .reason
        .map(|reason| reason.to_string())
        .unwrap_or_default();
    let why = match (occasion, status.resets_at) {
        (AlertKind::NeedsYou, _) if status.state != State::NeedsYou => "has a question".to_owned(),
        (AlertKind::NeedsYou, _) => format!("needs you ({reason})"),
        (AlertKind::Done, _) => "is done".to_owned(),
        (AlertKind::Stalled, _) => "has stalled".to_owned(),
        (AlertKind::Error, _) => format!("has failed ({reason})"),
        (AlertKind::Limited, Some(at)) => {
            format!("hit a limit, which ends {}", countdown(at, *read_at))
        }
        (AlertKind::Limited, None) => "hit a limit".to_owned(),
        (AlertKind::LimitEnded, _) => "is past its limit".to_owned(),
    };
    let detail = status
        .detail
        .as_deref()
        .filter(|_| occasion != AlertKind::LimitEnded);
    let parts = [
        (Some(record.place.project_name()), 30),
        (record.title(), 60),
        (detail, 160),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter_map(|&(part, most)| Some(fit(part?, most)))
        .collect();
    Alert {
        occasion,
        title: format!("vord: {} {why}", fit(record.agent(), 32)),
        text: parts.join(" · "),
    }
}

#[cfg(test)]
mod tests {
    use vord::clock::{Moment, SECOND};
    use vord::record::{Kind, Record};
    use vord::status::{Ask, Event, Failure, Outcome, Source, Work};

    use super::*;

    const START: Event = Event::TurnStarted(Work::Turn);
    const FINISH: Event = Event::TurnEnded(Outcome::Finished, None);
    const BOX: Event = Event::BoxOpened(Ask::Permission, None);

    /// Plays each event at its second, looks every second for ten minutes, and lists the alerts.
    fn alerts(events: &[(i64, Event)]) -> Vec<String> {
        let (mut record, mut detector) = (
            Record::new("agent", Kind::Agent, Moment::default()),
            Detector::default(),
        );
        let look = |second: i64| {
            let now = Moment::default() + second * SECOND;
            let due = events
                .iter()
                .filter(|(at, _)| *at == second)
                .map(|(_, event)| event.clone());
            due.chain([Event::Tick])
                .for_each(|event| record.facts.apply(event, Source::Hook, "", now));
            let alert = detector.read(&Session::new(record.clone(), true, now))?;
            Some(format!(
                "{second} {}",
                alert.title.trim_start_matches("vord: agent ")
            ))
        };
        (0..600).filter_map(look).collect()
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
    fn a_focused_or_parked_session_is_silent() {
        assert!(
            alerts(&[
                (0, START),
                (1, Event::Focus(true)),
                (2, BOX),
                (9, Event::Focus(false))
            ])
            .is_empty()
        );
        assert!(alerts(&[(0, START), (1, Event::Parked(true)), (2, BOX)]).is_empty());
    }

    #[test]
    fn a_limit_and_its_end_are_each_news_once() {
        let limit = Event::TurnEnded(
            Outcome::Failed(Failure::Limit(Some(vord::clock::UnixTime(100)))),
            None,
        );
        let [hit, ended] = &alerts(&[(0, START), (2, limit)])[..] else {
            panic!("not two alerts")
        };
        assert!(hit.starts_with("2 hit a limit, which ends in 1m"), "{hit}");
        assert_eq!(ended, "100 is past its limit");
    }
}
