//! How to read one command.

use super::adapter::Adapter;
use super::plain::Plain;
use crate::screen::{Reading, Rules, View};
use crate::status::Background;

/// All that the tracker is told about an agent, or about any other command.
pub struct Profile {
    pub name: String,
    /// The name that it gives in OSC 7501.
    pub app: String,
    pub rules: Rules,
    pub new_adapter: Box<dyn Fn() -> Box<dyn Adapter> + Send + Sync>,
    /// The marks for work and for rest that it drops from its title once its query is answered.
    pub title_marks: Option<[&'static str; 2]>,
    pub background: Background,
}

impl Profile {
    /// For a command that has no adapter of its own.
    pub fn plain(name: &str, rules: Rules) -> Self {
        Self {
            name: name.to_owned(),
            app: name.to_owned(),
            rules,
            new_adapter: Box::new(|| Box::new(Plain::default())),
            title_marks: None,
            background: Background::default(),
        }
    }

    /// Whether the screen shows its composer, one of its boxes or its work.
    pub(super) fn is_on(&self, view: &View) -> bool {
        let reading = Reading::new(&self.rules, view);
        reading.has_composer() || reading.live_box().is_some() || reading.work().is_some()
    }
}
