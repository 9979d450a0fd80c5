//! Tells the user, once, that the session wants them. It runs on the keeper's thread and never waits there.

mod channels;
mod limits;
mod news;

use std::sync::Arc;

use vord::record::Kind;
use vord::session::Session;

use crate::live::Setting;
use crate::relay::Handle;
use channels::Channels;
use news::News;

pub struct Alerts {
    setting: Arc<Setting>,
    news: News,
    channels: Channels,
}

impl Alerts {
    pub fn new(setting: Arc<Setting>) -> Self {
        Self {
            channels: Channels::new(setting.clone()),
            setting,
            news: News::default(),
        }
    }

    /// Called after each change and at each timer, and once more when the agent has ended.
    pub fn observe(&mut self, session: &Session, terminal: Option<&Handle>) {
        let Setting { config, store, .. } = &*self.setting;
        if !config.notify.has_channel() {
            return;
        }
        if let Some(alert) = self.news.read(session)
            && config.notify.on.contains(&alert.occasion)
            && !self.has_yielded(session)
            && limits::is_first(store, session, alert.occasion)
        {
            self.channels.send(&alert, session, terminal);
        }
        if !session.alive {
            self.channels.see_off();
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
                .setting
                .store
                .live(*read_at)
                .sessions
                .iter()
                .any(is_guest)
    }
}
