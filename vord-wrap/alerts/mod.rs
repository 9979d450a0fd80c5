//! Tells the user, once, that the session wants them. It runs on the supervisor's thread and never waits there.

mod channels;
mod detector;
mod limits;

use std::sync::Arc;

use vord::record::Kind;
use vord::store::Session;

use crate::relay::Handle;
use crate::settings::Settings;
use channels::Channels;
use detector::Detector;

pub struct Alerts {
    settings: Arc<Settings>,
    detector: Detector,
    channels: Channels,
}

impl Alerts {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            channels: Channels::new(settings.clone()),
            settings,
            detector: Detector::default(),
        }
    }

    /// Called after each change and at each timer, and once more when the agent has ended.
    pub fn observe(&mut self, session: &Session, terminal: Option<&Handle>) {
        let Settings { config, store, .. } = &*self.settings;
        if !config.notify.has_channel() {
            return;
        }
        if let Some(alert) = self.detector.read(session)
            && config.notify.on.contains(&alert.occasion)
            && !self.has_yielded(session)
            && limits::is_first(store, session, alert.occasion)
        {
            self.channels.send(&alert, session, terminal);
        }
        if !session.alive {
            self.channels.wait_for_start();
        }
    }

    /// A wrapped shell mirrors the session that was typed into it, which alerts for itself.
    fn has_yielded(
        &self,
        Session {
            record, read_at, ..
        }: &Session,
    ) -> bool {
        let is_guest = |other: &Session| other.record.host.as_ref() == Some(&record.id);
        record.kind != Kind::Agent
            && self
                .settings
                .store
                .live(*read_at)
                .sessions
                .iter()
                .any(is_guest)
    }
}
