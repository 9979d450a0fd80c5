//! Recognises an agent that starts inside a wrapped shell or `ssh`, and notices when it has gone.

use std::sync::Arc;

use super::Tracker;
use super::plain::Plain;
use super::profile::Profile;
use super::watch::Watch;
use crate::clock::{Millis, Moment, SECOND};
use crate::record::About;
use crate::report::Report;
use crate::screen::{Rules, View};
use crate::status::{Event, Source};
use crate::text::excerpt;

/// A guest that is known by its screen alone has gone once that screen has, for this long.
const VANISHES_AFTER: Millis = 2 * SECOND;
const MAX_NAME_CHARS: usize = 32;

/// The agents that could start inside the wrapped command, and what is known of the present one.
pub struct Guests {
    profiles: Vec<Arc<Profile>>,
    /// The wrapped command's own profile, set aside while a guest runs.
    host: Option<Arc<Profile>>,
    /// The guest sends reports, so it will also report its end.
    has_reports: bool,
    missing_since: Option<Moment>,
    /// An inline agent leaves its last screen behind, which is no new arrival.
    departed: Option<Arc<Profile>>,
}

impl Guests {
    pub fn new(profiles: Vec<Profile>) -> Self {
        Self {
            profiles: profiles.into_iter().map(Arc::new).collect(),
            host: None,
            has_reports: false,
            missing_since: None,
            departed: None,
        }
    }

    /// The profile for the sender of a report. `command` names one that gives no name.
    fn sender(&self, report: &Report, command: &str) -> Arc<Profile> {
        let app = report.app.as_deref();
        if let Some(known) = self.profiles.iter().find(|it| Some(it.app.as_str()) == app) {
            return known.clone();
        }
        let name = app.and_then(|app| excerpt(app, MAX_NAME_CHARS));
        let name = name.as_deref().unwrap_or(command);
        Arc::new(Profile::plain(name, Rules::new(None, &[])))
    }

    /// The agent that has newly come onto the screen.
    fn arrival(&mut self, view: &View) -> Option<Arc<Profile>> {
        let shows = |profile: &Profile| profile.rules.identifies(view) && profile.is_on(view);
        self.departed.take_if(|departed| !shows(departed));
        let departed = self.departed.as_ref();
        let has_departed = |profile| departed.is_some_and(|gone| Arc::ptr_eq(gone, profile));
        let mut profiles = self.profiles.iter();
        profiles.find(|it| !has_departed(it) && shows(it)).cloned()
    }
}

impl Tracker {
    /// Another process group has taken the terminal, so what ran before has ended or is suspended.
    pub fn foreground_changed(&mut self, to_command_itself: bool, now: Moment) {
        if to_command_itself {
            self.remove_guest(now);
        } else if let Some(guests) = &mut self.guests {
            guests.departed = None;
        }
    }

    pub(super) fn detect_guest_by_report(&mut self, report: &Report, now: Moment) {
        let Some(guests) = &mut self.guests else {
            return;
        };
        guests.missing_since = None;
        if report.relayed.is_some() {
            self.record.about.mirrored.clone_from(&report.session);
        }
        if std::mem::replace(&mut guests.has_reports, true) {
            return;
        }
        let profile = guests.sender(report, &self.profile.name);
        if !Arc::ptr_eq(&profile, &self.profile) {
            self.admit_guest(profile, now);
        }
        // Another vord-wrap has done the adapter's work.
        if report.relayed.is_some() {
            self.adapter = Box::new(Plain::default());
        }
    }

    pub(super) fn detect_guest_by_screen(&mut self, view: &View, now: Moment) {
        let Some(guests) = &mut self.guests else {
            return;
        };
        if guests.has_reports {
            return;
        }
        if guests.host.is_none() {
            if let Some(profile) = guests.arrival(view) {
                self.admit_guest(profile, now);
            }
        } else if self.profile.is_on(view) {
            guests.missing_since = None;
        } else {
            guests.missing_since.get_or_insert(now);
        }
    }

    /// How long until a guest whose screen is missing counts as gone.
    pub(super) fn guest_vanishes(&self, now: Moment) -> Option<Millis> {
        let deadline = self.guests.as_ref()?.missing_since? + VANISHES_AFTER;
        Some(deadline.since(now).max(0))
    }

    pub(super) fn remove_vanished_guest(&mut self, now: Moment) {
        if self.guest_vanishes(now) == Some(0) {
            self.remove_guest(now);
        }
    }

    pub(super) fn remove_guest(&mut self, now: Moment) {
        let Some(guests) = &mut self.guests else {
            return;
        };
        let Some(host) = guests.host.take() else {
            return;
        };
        guests.has_reports = false;
        guests.missing_since = None;
        guests.departed = Some(self.profile.clone());
        self.switch_profile(host, now);
        self.record.about = About::default();
    }

    fn admit_guest(&mut self, profile: Arc<Profile>, now: Moment) {
        if let Some(guests) = &mut self.guests {
            guests.host.get_or_insert_with(|| self.profile.clone());
        }
        self.record.about.guest = Some(profile.name.clone());
        self.switch_profile(profile, now);
    }

    fn switch_profile(&mut self, profile: Arc<Profile>, now: Moment) {
        self.adapter = (profile.new_adapter)();
        self.profile = profile;
        self.watch = Watch::default();
        self.watch.note_change(now);
        self.apply(Event::Left, Source::Process, now);
    }
}
