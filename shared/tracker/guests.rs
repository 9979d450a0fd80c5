//! Recognising an agent that starts inside a wrapped shell or `ssh`, and noticing that it has gone.

use std::sync::Arc;

use super::plain::Plain;
use super::watch::Watch;
use super::{Profile, Tracker};
use crate::clock::{Millis, Moment, SECOND};
use crate::report::Report;
use crate::screen::{Rules, View};
use crate::status::{Event, Source};
use crate::text::excerpt;

/// A guest that is known by its screen alone has gone once that screen has, for this long.
const VANISHES_AFTER: Millis = 2 * SECOND;

/// The agents that could turn up.
pub struct Guests {
    profiles: Vec<Arc<Profile>>,
    host: Option<Arc<Profile>>,
    reports: bool,
    missing_since: Option<Moment>,
    /// An inline agent leaves its last screen behind, which is no new arrival.
    departed: Option<Arc<Profile>>,
}

impl Guests {
    pub fn new(profiles: Vec<Profile>) -> Self {
        let profiles = profiles.into_iter().map(Arc::new).collect();
        Self {
            profiles,
            host: None,
            reports: false,
            missing_since: None,
            departed: None,
        }
    }
}

impl Tracker {
    /// Another process group has taken the terminal. Whatever ran before has ended or been suspended.
    pub fn foreground_changed(&mut self, to_command_itself: bool, now: Moment) {
        if to_command_itself {
            self.remove_guest(now);
        } else if let Some(guests) = &mut self.guests {
            guests.departed = None;
        }
    }

    pub(super) fn detect_guest_by_report(&mut self, report: &Report, now: Moment) {
        let Some(guests) = &self.guests else { return };
        if !guests.reports {
            let known = guests
                .profiles
                .iter()
                .find(|profile| profile.app == report.app)
                .cloned();
            let name = || excerpt(&report.app, 32).unwrap_or_else(|| self.profile.name.clone());
            let profile =
                known.unwrap_or_else(|| Arc::new(Profile::plain(&name(), Rules::new(None, &[]))));
            if !Arc::ptr_eq(&profile, &self.profile) {
                self.admit_guest(profile, now);
            }
            if report.relayed.is_some() {
                self.adapter = Box::new(Plain::default());
            }
        }
        if let Some(guests) = &mut self.guests {
            (guests.reports, guests.missing_since) = (true, None);
        }
    }

    pub(super) fn detect_guest_by_screen(&mut self, view: &View, now: Moment) {
        let Some(guests) = self.guests.as_mut().filter(|guests| !guests.reports) else {
            return;
        };
        if guests.host.is_some() {
            guests.missing_since = guests
                .missing_since
                .or(Some(now))
                .filter(|_| !self.profile.is_on(view));
            return;
        }
        let shows = |profile: &Profile| profile.rules.identifies(view) && profile.is_on(view);
        guests.departed.take_if(|departed| !shows(departed));
        let is_new = |profile: &&Arc<Profile>| {
            !guests
                .departed
                .as_ref()
                .is_some_and(|gone| Arc::ptr_eq(gone, profile))
        };
        if let Some(profile) = guests
            .profiles
            .iter()
            .filter(is_new)
            .find(|profile| shows(profile))
            .cloned()
        {
            self.admit_guest(profile, now);
        }
    }

    pub(super) fn guest_vanishes(&self, now: Moment) -> Option<Millis> {
        Some(
            (self.guests.as_ref()?.missing_since? + VANISHES_AFTER)
                .since(now)
                .max(0),
        )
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
        (guests.reports, guests.missing_since, guests.departed) =
            (false, None, Some(self.profile.clone()));
        self.switch(host, now);
        self.record.about = Default::default();
    }

    fn admit_guest(&mut self, profile: Arc<Profile>, now: Moment) {
        if let Some(guests) = &mut self.guests {
            guests.host.get_or_insert_with(|| self.profile.clone());
        }
        self.record.about.guest = Some(profile.name.clone());
        self.switch(profile, now);
    }

    fn switch(&mut self, profile: Arc<Profile>, now: Moment) {
        (self.adapter, self.profile, self.watch) =
            ((profile.new_adapter)(), profile, Watch::default());
        self.watch.note_output(now);
        self.apply(Event::Left, Source::Process, now);
    }
}
