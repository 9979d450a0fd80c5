use std::sync::Arc;

use vord::session::Session;

use crate::live::Setting;
use crate::relay::Handle;

pub struct Alerts;

impl Alerts {
    pub fn new(_setting: Arc<Setting>) -> Self {
        Self
    }

    /// Called on the keeper's thread after each change and at each timer, and once more when the agent has ended.
    pub fn observe(&mut self, _session: &Session, _terminal: Option<&Handle>) {}
}
