use std::sync::Arc;

use serde_json::Value;
use vord::record::Record;

use crate::live::Setting;

pub struct Answer {
    pub text: String,
    /// Comes back through `delivered` once vord-hook has printed the text.
    pub receipt: Option<String>,
}

pub struct Notes;

impl Notes {
    pub fn new(_setting: Arc<Setting>) -> Self {
        Self
    }

    /// Called for each of the agent's hooks, after the tracker has seen it. Changes to `record.teamwork` are kept.
    pub fn answer(&mut self, _hook: &Value, _record: &mut Record) -> Option<Answer> {
        None
    }

    pub fn delivered(&mut self, _receipt: &str, _record: &mut Record) {}
}
