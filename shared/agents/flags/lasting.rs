//! Which flags outlast a launch. Plain words, the first prompt among them, never do.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::secrets::{may_hold_secret, quotes_odd_command};
use super::{Grammar, Role, Token};
use crate::record::Flag;
use crate::text::excerpt;

/// Every status reader parses the record that holds the flags.
const MAX_BYTES: usize = 16 * 1024;
const MAX_NAME_CHARS: usize = 60;

/// What is stored of a launch's flags.
#[derive(Default)]
pub struct Lasting {
    pub flags: Vec<Flag>,
    /// The names of flags that may restrict the agent but cannot be stored: the unknown, the
    /// secret and the huge.
    pub withheld: Vec<String>,
    /// The real path of the directory that a flag sends the agent to.
    pub workplace: Option<String>,
}

/// Whether prompts may outlive the session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompts {
    Kept,
    Refused,
}

impl Grammar {
    /// What to store of a launch in the current directory.
    pub fn lasting(self, arguments: &[OsString], prompts: Prompts) -> Lasting {
        let mut lasting = Lasting::default();
        for token in self.tokens(arguments) {
            match token {
                Token::Word(_) | Token::Known(_, Role::Print | Role::Unrelated | Role::Once) => {}
                Token::Unknown(name) => lasting.withhold(&name),
                Token::Known(flag, Role::Workplace) => lasting.workplace = real_directory(&flag),
                Token::Known(flag, Role::Prompt) if prompts == Prompts::Refused => {
                    lasting.withhold(&flag.name);
                }
                Token::Known(flag, role) => lasting.keep(&flag, role),
            }
        }
        lasting
    }
}

impl Lasting {
    fn keep(&mut self, flag: &Flag, role: Role) {
        let values = flag.values.iter().map(|value| storable(value, role));
        let Some(values) = values.collect() else {
            return self.withhold(&flag.name);
        };
        let stored = Flag {
            name: flag.name.clone(),
            values,
        };
        let used: usize = self.flags.iter().map(size).sum();
        if used + size(&stored) <= MAX_BYTES {
            self.flags.push(stored);
        } else {
            self.withhold(&flag.name);
        }
    }

    fn withhold(&mut self, name: &str) {
        if let Some(name) = excerpt(name, MAX_NAME_CHARS)
            && !self.withheld.contains(&name)
        {
            self.withheld.push(name);
        }
    }
}

fn size(flag: &Flag) -> usize {
    let values: usize = flag.values.iter().map(String::len).sum();
    flag.name.len() + values
}

fn real_directory(flag: &Flag) -> Option<String> {
    let real = Path::new(flag.value()?).canonicalize().ok()?;
    into_text(real)
}

/// The value as it is stored, if it can be.
fn storable(value: &str, role: Role) -> Option<String> {
    let was_not_utf8 = value.contains(char::REPLACEMENT_CHARACTER);
    if was_not_utf8 {
        return None;
    }
    let is_json = value.trim_start().starts_with('{');
    let is_unsafe = match role {
        Role::Path => return storable_path(value),
        Role::Document if !is_json => return storable_path(value),
        Role::Name => false,
        // Prose has brackets that are no commands.
        Role::Prompt if !is_json => may_hold_secret(value),
        _ => may_hold_secret(value) || quotes_odd_command(value),
    };
    (!is_unsafe).then(|| value.to_owned())
}

fn storable_path(path: &str) -> Option<String> {
    // A pipe from the shell is gone with the launch.
    if path.starts_with("/dev/") || path.starts_with("/proc/") {
        return None;
    }
    // The agent expands it.
    if path.starts_with('~') {
        return Some(path.to_owned());
    }
    into_text(std::path::absolute(path).ok()?)
}

fn into_text(path: PathBuf) -> Option<String> {
    path.into_os_string().into_string().ok()
}
