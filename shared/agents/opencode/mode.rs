//! OpenCode's mode is a primary agent, such as `build` or `plan`, and whether it approves by itself
//! whatever would be asked. Both change without any event, so they are read from the composer.

use serde_json::Value;

use crate::record::{About, Freedom};

/// It follows the agent's name, on the screen and in the stored mode.
const AUTO: &str = " auto";
const UNASKED: &str = "allow";
pub const BUILD: &str = "build";
pub const PLAN: &str = "plan";

/// What becomes of a shell command. Unless the config says otherwise, every agent runs one unasked.
pub const FREE_MODES: &[(&str, Freedom)] =
    &[(UNASKED, Freedom::Loose), ("auto", Freedom::Unchecked)];

/// The agent of a stored mode, and whether it approves by itself.
pub fn parse(mode: &str) -> (&str, bool) {
    match mode.strip_suffix(AUTO) {
        Some(agent) => (agent, true),
        None => (mode, false),
    }
}

/// The present mode, and what the config allows in it.
#[derive(Default)]
pub struct Mode {
    agent: Option<String>,
    pub is_auto: bool,
    /// The `permission` for any shell command, if the config has one.
    shell: Option<String>,
    /// The config's agents, each with its own setting.
    agents: Vec<(String, Option<String>)>,
}

impl Mode {
    pub fn read_config(&mut self, config: &Value, about: &mut About) {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let agents = config["agents"].as_array().into_iter().flatten();
        let agent = |agent: &Value| Some((text(&agent["name"])?, text(&agent["shell"])));
        self.agents = agents.filter_map(agent).collect();
        self.shell = text(&config["shell"]);
        self.tell(about);
    }

    /// Reads the composer's last rows, such as `Build auto · large scripted`.
    pub fn read_label(&mut self, rows: &[&str], about: &mut About) {
        let Some((label, _model)) = rows.first().and_then(|row| row.split_once('·')) else {
            return;
        };
        let label = label.trim().to_lowercase();
        let (agent, is_auto) = parse(&label);
        self.is_auto = is_auto;
        if rows.len() == 1 {
            self.agent = Some(agent.to_owned());
        } else if let Some(start) = label.split(' ').next().filter(|it| !it.is_empty()) {
            // A label that does not fit is squeezed, and only the start of each word is left.
            let configured = self.agents.iter().map(|(name, _)| name.as_str());
            let mut names = [PLAN, BUILD].into_iter().chain(configured);
            let name = names.find(|name| name.to_lowercase().starts_with(start));
            self.agent = name.map(str::to_lowercase).or(self.agent.take());
        }
        self.tell(about);
    }

    fn tell(&self, about: &mut About) {
        let Some(shown) = &self.agent else {
            // A run without a composer never shows its agent.
            about.underlying_mode = Some(self.shell.as_deref().unwrap_or(UNASKED).to_owned());
            return;
        };
        let mut agents = self.agents.iter();
        let (agent, own) = match agents.find(|(name, _)| name.to_lowercase() == *shown) {
            Some((name, own)) => (name, own.as_deref()),
            None => (shown, None),
        };
        if self.is_auto {
            about.in_modes(Some(&format!("{agent}{AUTO}")), Some("auto"));
        } else {
            let shell = own.or(self.shell.as_deref()).unwrap_or(UNASKED);
            about.in_modes(Some(agent), Some(shell));
        }
    }
}
