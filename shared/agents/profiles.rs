//! Makes the tracker's profiles from the bundled agents and the config.

use super::{ALL, named};
use crate::config::Config;
use crate::screen::{Meaning, Rule, Rules};
use crate::tracker::Profile;

/// How to read the command of this name.
pub fn profile(name: &str, config: &Config) -> Profile {
    let own_rules = configured_rules(name, config);
    let Some(agent) = named(name) else {
        return Profile {
            background: config.status.background,
            ..Profile::plain(name, Rules::new(None, &own_rules))
        };
    };
    Profile {
        name: name.to_owned(),
        app: agent.app.to_owned(),
        rules: Rules::new(Some(agent.rules), &own_rules),
        new_adapter: Box::new(agent.new_adapter),
        title_marks: agent.title_marks,
        background: config.status.background,
    }
}

/// Every agent that could start inside a wrapped shell. The user's own come first.
pub fn guest_profiles(config: &Config) -> Vec<Profile> {
    let configured = config.agents.keys().filter(|name| named(name).is_none());
    let bundled = ALL.iter().map(|agent| agent.name);
    let names = configured.map(String::as_str).chain(bundled);
    names.map(|name| profile(name, config)).collect()
}

fn configured_rules(name: &str, config: &Config) -> Vec<Rule> {
    let Some(settings) = config.agents.get(name) else {
        return Vec::new();
    };
    let mut rules = settings.rules.clone();
    if let Some(pattern) = &settings.conversation {
        rules.push(Rule {
            name: "conversation".to_owned(),
            means: Meaning::Conversation,
            pattern: pattern.clone(),
            unless: None,
            region: Default::default(),
            value: None,
        });
    }
    rules
}
