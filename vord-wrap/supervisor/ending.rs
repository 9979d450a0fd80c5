//! Closes the session once its agent has ended.

use vord::clock::{Millis, Moment};
use vord::disk;
use vord::logging::OrLog;
use vord::status::{Event, Source};

use super::route::Route;
use super::{Parts, Supervisor, note_transition};
use crate::child::Exit;
use crate::warnings::warn;

impl Supervisor {
    pub(super) fn close(mut self, exit: Exit) {
        for hook in self.hooks.take_due(Millis::MAX) {
            self.guarded(|own| own.apply_hook(hook));
        }
        self.may_have_new_files = true;
        self.guarded(Self::read_files);
        self.route = Route::default();
        self.abandon_jobs(Moment::now());
        self.parts.tracker.record.queued = 0;
        self.parts.server = None;
        self.parts.terminal = None;

        let now = Moment::now();
        self.follow_quota(now);
        let tracker = &mut self.parts.tracker;
        let ended = Event::Exited(exit.ending(&tracker.record), Some(exit.code()));
        tracker.apply(ended, Source::Process, now);
        tracker.record.socket = None;
        tracker.record.output_stalled = false;
        tracker.record.refreshed = now;
        note_transition(&mut tracker.record, now);
        if let Some(recorder) = self.parts.recorder.take() {
            recorder.finish(tracker.emulator(), now);
        }
        self.alert(now);
        self.parts.alerts.finish();
        self.advise();
        let mut parts = self.parts;
        let record = parts.tracker.record;
        parts.messages.close(&record, now);
        let written = parts.publisher.close(record.clone());
        written.0.recv().or_log("wait for the last record");
        parts.reports.close(&parts.settings.store, &record, now);
    }

    /// Tells the user why the hooks were of no use, if they were not.
    fn advise(&self) {
        let Parts {
            settings, tracker, ..
        } = &self.parts;
        if !settings.hooks || !settings.on_terminal {
            return;
        }
        let command = &tracker.record.command;
        if self.hook_parent.has_refused_all() {
            warn(format!(
                "no hook could be traced to {command}, so all were ignored; \
                 if a launcher starts it, run vord-wrap inside that launcher"
            ));
        }
        let marker = settings.store.advised_marker(command);
        if let Some(advice) = tracker.adapter().advice()
            && !marker.exists()
        {
            warn(advice.to_owned());
            disk::open(&marker).or_log("note that advice was given");
        }
    }
}
