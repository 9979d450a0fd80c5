//! What the terminal is told of the session's state.

use vord::clock::Moment;
use vord::report;
use vord::status::State;
use vord::tracker::Tracker;

use crate::relay::Announcement;

pub fn of(tracker: &Tracker, now: Moment) -> Announcement {
    let status = tracker.record.facts.status(now);
    let Some(subject) = tracker.subject() else {
        return Announcement::default();
    };
    if status.state == State::Starting {
        return Announcement::default();
    }
    let mark = match subject.title_marks {
        // A terminal that reads the report has its own way to show it.
        _ if tracker.terminal_reads_reports() => None,
        Some([working, _]) if status.raw_state == State::Working => Some(working),
        Some([_, resting]) => Some(resting),
        None => None,
    };
    let record = &tracker.record;
    let session = record.about.mirrored.as_ref().unwrap_or(&record.id);
    Announcement {
        report: Some(report::outward(&subject.app, session, &status)),
        mark,
    }
}
