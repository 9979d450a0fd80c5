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
    pub on_terminal: bool,
    /// The agent's quota readings are taken.
    pub quota: bool,
}
