//! Tells the user, once, that the session wants them. Its wrapper or a watcher calls it, and is
//! never kept waiting for a channel.

mod cache;
mod detector;
mod limits;
mod runner;
mod watchers;

use std::path::Path;

use super::Alert;
use crate::clock::Moment;
use crate::config::notify::{AlertKind, Notify};
use crate::logging::OrLog;
use crate::quota::Usage;
use crate::store::Store;
use crate::summary::Summary;

use detector::Detector;
use runner::Runner;

/// The alerts of one session.
pub struct Alerts {
    notify: Notify,
    store: Store,
    detector: Detector,
    runner: Runner,
}

/// What is known of a session beyond its summary.
pub struct Circumstances {
    /// The user is looking at the session, or has parked it.
    pub is_muted: bool,
    /// It runs under `--no-record`, or shows a session that does.
    pub is_private: bool,
    /// It is a shell or the like, into which another session can be typed.
    pub may_have_guest: bool,
    /// No wrapper here speaks for it, so each watcher sees the same change.
    pub may_have_other_watchers: bool,
}

impl Alerts {
    /// `report` is given each failure of a channel's program, on that program's own thread.
    pub fn new(notify: Notify, store: Store, report: fn(String)) -> Self {
        Self {
            notify,
            store,
            detector: Detector::default(),
            runner: Runner::new(report),
        }
    }

    /// Without a channel there is no need to call [`Self::observe`].
    pub fn are_on(&self) -> bool {
        self.notify.has_channel()
    }

    /// Called after each change and at each timer, and once more when the agent has ended. Returns
    /// a sequence for the session's terminal, if there is one to write.
    pub fn observe(
        &mut self,
        mut session: Summary,
        circumstances: &Circumstances,
        now: Moment,
    ) -> Option<String> {
        let occasion = self.detector.read(&session)?;
        let kind = self.kind_for(occasion, &session);
        if circumstances.is_muted || !self.notify.on.contains(&kind) {
            return None;
        }
        if circumstances.may_have_guest && self.has_guest(&session, now) {
            return None;
        }
        if circumstances.may_have_other_watchers && watchers::is_repeat(&self.store, kind, &session)
        {
            return None;
        }
        if limits::is_repeat(&self.store, occasion, &session, now) {
            return None;
        }
        // Arguments show in the list of processes, and a desktop keeps its notifications.
        if circumstances.is_private {
            session.redact();
        }
        self.raise(&Alert::new(kind, session, &self.notify, now))
    }

    pub fn wants_quota(&self) -> bool {
        self.are_on() && self.notify.on.contains(&AlertKind::Quota)
    }

    /// It concerns every session of the account, so it is raised even if this one is muted.
    pub fn of_quota(
        &mut self,
        usage: &Usage,
        account: &Path,
        mut session: Summary,
        now: Moment,
    ) -> Option<String> {
        session.redact();
        self.raise(&Alert::of_quota(usage, account, session, &self.notify, now))
    }

    fn raise(&mut self, alert: &Alert) -> Option<String> {
        if let Some(deliveries) = alert.deliveries(&self.notify).or_log("prepare an alert") {
            self.runner.start(deliveries);
        }
        Some(alert.sequence(self.notify.terminal?))
    }

    /// The wrapper is about to exit. A program that has started runs on without it.
    pub fn finish(&mut self) {
        self.runner.wait_until_started();
    }

    /// A turn that a limit left undone needs the user, unless they have asked for its own alert.
    fn kind_for(&self, occasion: AlertKind, session: &Summary) -> AlertKind {
        let is_undone = occasion == AlertKind::LimitEnded && session.is_owed_attention();
        if is_undone && !self.notify.on.contains(&occasion) {
            AlertKind::NeedsYou
        } else {
            occasion
        }
    }

    /// A wrapped shell mirrors the session that was typed into it, which alerts for itself.
    fn has_guest(&self, session: &Summary, now: Moment) -> bool {
        let others = self.store.live(now).sessions;
        let mut hosts = others.iter().map(|other| other.record.host.as_ref());
        hosts.any(|host| host == Some(&session.id))
    }
}
