//! What can be read around the composer: workers, the mode, the queue, and a wait for the end of a
//! limit.

use super::{Activity, Frame};
use crate::screen::{Meaning, Reading};
use crate::status::{Event, Outcome, WorkerKind};
use crate::tracker::context::Context;

/// A greater count on the screen is taken for this one.
const MAX_COUNTED_WORKERS: usize = 100;

/// What the screen showed when it was last at the composer.
#[derive(Default)]
pub struct ComposerWatch {
    was_fresh: bool,
}

impl ComposerWatch {
    pub fn follow(&mut self, frame: &Frame, context: &mut Context) {
        let reading = &frame.reading;
        for &kind in frame.role.workers {
            follow_workers(kind, frame, context);
        }
        if reading.shows_composer() {
            context.emit("composer", Event::Ready);
        }
        if let Some(mode) = reading.detail(Meaning::Mode) {
            context.about.in_mode(&mode);
        }
        if context.facts().turn.is_some()
            && let Some(found) = reading.find(Meaning::Queued)
        {
            context.emit(&found.rule, Event::Queued);
        }
        follow_continuing(reading, context);
        self.follow_clearing(reading, context);
    }

    /// Clearing takes keys, so it follows a result that has been seen.
    fn follow_clearing(&mut self, reading: &Reading, context: &mut Context) {
        let fresh = match context.facts().outcome {
            Some(_) => reading.find(Meaning::Fresh),
            None => None,
        };
        if let Some(found) = &fresh
            && !self.was_fresh
            && context.facts().seen.is_some()
        {
            context.emit(&found.rule, Event::Cleared);
        }
        self.was_fresh = fresh.is_some();
    }
}

/// It asks for any failure, since the cause may come to light after the screen was last drawn.
fn follow_continuing(reading: &Reading, context: &mut Context) {
    let has_failed = matches!(context.facts().last_outcome(), Some(Outcome::Failed(_)));
    let shows = has_failed && reading.find(Meaning::Continuing).is_some();
    context.emit("continuing", Event::Continuing(shows));
}

/// The screen gives only a count, so its workers are numbered, and the newest ends first.
fn follow_workers(kind: WorkerKind, frame: &Frame, context: &mut Context) {
    let prefix = format!("screen {kind} ");
    let workers = context.facts().workers.iter();
    let known = workers.filter(|it| it.id.starts_with(&prefix)).count();
    let shown = count_workers(kind, &frame.reading);
    for number in known + 1..=shown {
        context.start_worker("count", &format!("{prefix}{number}"), kind, None);
    }
    // An agent may hide the count while it works.
    if !matches!(frame.activity, Activity::Working(_)) {
        for number in shown + 1..=known {
            context.emit("count", Event::WorkerEnded(format!("{prefix}{number}")));
        }
    }
}

fn count_workers(kind: WorkerKind, reading: &Reading) -> usize {
    let meaning = match kind {
        WorkerKind::Subagent => Meaning::Subagents,
        WorkerKind::Command => Meaning::Background,
    };
    let Some(found) = reading.find(meaning) else {
        return 0;
    };
    let count = found.detail.and_then(|number| number.parse().ok());
    count.unwrap_or(1).min(MAX_COUNTED_WORKERS)
}
