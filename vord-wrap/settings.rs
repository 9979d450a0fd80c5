//! What is fixed at launch.

use vord::agents::Agent;
use vord::config::Config;
use vord::store::Store;

/// What is fixed at launch.
pub struct Settings {
    pub config: Config,
    pub store: Store,
    pub agent: Option<&'static Agent>,
    pub hooks: bool,
    pub tools: bool,
    pub on_terminal: bool,
    /// The agent's quota readings are taken.
    pub quota: bool,
}

impl Settings {
    /// Whether the agent was given hooks whose replies reach its model.
    pub fn takes_notes(&self) -> bool {
        self.hooks && self.agent.is_some_and(|agent| agent.notes.is_some())
    }
}
