//! `env NAME=VALUE` before an agent's command. The wrapper makes the changes itself, so that it
//! sees the agent behind them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::child::Child;

/// The changes that `env` would make to the environment.
#[derive(Default)]
pub struct EnvPrefix {
    /// It starts from an empty environment.
    pub clears: bool,
    pub unset: Vec<String>,
    pub set: Vec<(String, OsString)>,
}

impl EnvPrefix {
    /// The prefix, and the command after it. `None` unless `words` begin with `env`, name a
    /// command, and use only the options that change variables.
    pub fn split(words: &[OsString]) -> Option<(Self, &[OsString])> {
        let (program, mut rest) = words.split_first()?;
        if Path::new(program).file_name()? != "env" {
            return None;
        }
        let mut prefix = Self::default();
        while rest.first()?.as_bytes().starts_with(b"-") {
            rest = prefix.take_option(rest)?;
        }
        while let Some((name, value)) = assignment(rest.first()?) {
            prefix
                .set
                .push((name.to_str()?.to_owned(), value.to_owned()));
            rest = &rest[1..];
        }
        Some((prefix, rest))
    }

    /// Returns the words after the option.
    fn take_option<'a>(&mut self, words: &'a [OsString]) -> Option<&'a [OsString]> {
        let (option, rest) = words.split_first()?;
        match option.to_str()? {
            "--" => {}
            "-" | "-i" | "--ignore-environment" => self.clears = true,
            "-u" | "--unset" => {
                let (name, rest) = rest.split_first()?;
                self.unset.push(name.to_str()?.to_owned());
                return Some(rest);
            }
            joined => {
                let name = joined
                    .strip_prefix("--unset=")
                    .or(joined.strip_prefix("-u"))?;
                self.unset.push(name.to_owned());
            }
        }
        Some(rest)
    }

    /// A variable as the command gets it.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        if let Some((_, value)) = self.set.iter().rfind(|(set, _)| set == name) {
            return Some(value.clone());
        }
        if self.clears || self.unset.iter().any(|unset| unset == name) {
            return None;
        }
        vord::env::variable(name)
    }

    pub fn apply(&self, child: &mut Child) {
        if self.clears {
            for (name, _) in std::env::vars_os() {
                child.unset(name);
            }
        }
        for name in &self.unset {
            child.unset(name);
        }
        for (name, value) in &self.set {
            child.set(name, value);
        }
    }
}

fn assignment(word: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let bytes = word.as_bytes();
    let at = bytes.iter().position(|&byte| byte == b'=')?;
    let name = OsStr::from_bytes(&bytes[..at]);
    Some((name, OsStr::from_bytes(&bytes[at + 1..])))
}
