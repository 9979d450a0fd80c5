//! A plan as a process to start, or as a line for a shell.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;
use vord::env::sibling;
use vord::record::{Record, Recording};

use super::plan::Plan;

impl Plan {
    pub fn command(&self, record: &Record) -> Result<Command> {
        let mut command = Command::new(sibling("vord-wrap")?);
        command
            .args(self.arguments(record))
            .current_dir(&self.directory)
            .env("PWD", &self.directory);
        for variable in ["VORD_STATE_DIR", "VORD_CONFIG"] {
            // A relative one would name another place from the session's directory.
            command.envs(
                vord::env::variable(variable)
                    .and_then(|path| Some((variable, std::path::absolute(path).ok()?))),
            );
        }
        match &self.account {
            Some((variable, Some(directory))) => command.env(variable, directory),
            Some((variable, None)) => command.env_remove(variable),
            None => &mut command,
        };
        Ok(command)
    }

    pub fn as_shell(&self, record: &Record) -> String {
        let account = match &self.account {
            Some((variable, Some(directory))) => format!("env {variable}={} ", quote(directory)),
            Some((variable, None)) => format!("env -u {variable} "),
            None => String::new(),
        };
        let words: Vec<String> = self
            .arguments(record)
            .iter()
            .map(|word| quote(&word.to_string_lossy()))
            .collect();
        format!(
            "cd {} && {account}vord-wrap {}",
            quote(&self.directory.to_string_lossy()),
            words.join(" ")
        )
    }

    fn arguments(&self, record: &Record) -> Vec<OsString> {
        let recording = match record.launch.recording {
            Recording::Usual => None,
            Recording::Asked => Some("--record"),
            Recording::Refused => Some("--no-record"),
        };
        let own = ["--continues", &record.id]
            .into_iter()
            .chain(recording)
            .chain(record.launch.no_hooks.then_some("--no-hooks"));
        own.map(OsString::from)
            .chain(self.words.iter().cloned())
            .collect()
    }
}

/// One shell word that means exactly `word`, yet shows no control character to the terminal.
pub fn quote(word: &str) -> String {
    let is_unsafe = |c: char| c.is_control() && c != '\n';
    let plain = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let Some((at, control)) = word.char_indices().find(|&(_, c)| is_unsafe(c)) else {
        return plain(word);
    };
    let octal: String = control
        .to_string()
        .bytes()
        .map(|byte| format!("\\{byte:03o}"))
        .collect();
    format!(
        "{}\"$(printf '{octal}')\"{}",
        plain(&word[..at]),
        quote(&word[at + control.len_utf8()..])
    )
}
