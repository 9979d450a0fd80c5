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
        for name in ["VORD_STATE_DIR", "VORD_CONFIG"] {
            // A relative path would name another place from the session's directory.
            if let Some(path) = vord::env::variable(name) {
                command.env(name, std::path::absolute(path)?);
            }
        }
        if let Some(account) = &self.account {
            match &account.value {
                Some(directory) => command.env(account.name, directory),
                None => command.env_remove(account.name),
            };
        }
        Ok(command)
    }

    pub fn as_shell(&self, record: &Record) -> String {
        let mut line = format!("cd {} &&", quote(&self.directory.to_string_lossy()));
        if let Some(account) = &self.account {
            line += &match &account.value {
                Some(directory) => format!(" env {}={}", account.name, quote(directory)),
                None => format!(" env -u {}", account.name),
            };
        }
        line += " vord-wrap";
        for word in self.arguments(record) {
            line += &format!(" {}", quote(&word.to_string_lossy()));
        }
        line
    }

    /// The arguments of vord-wrap.
    fn arguments(&self, record: &Record) -> Vec<OsString> {
        let mut own = vec!["--continues", &record.id];
        match record.launch.recording {
            Recording::Usual => {}
            Recording::Asked => own.push("--record"),
            Recording::Refused => own.push("--no-record"),
        }
        if record.launch.no_hooks {
            own.push("--no-hooks");
        }
        if let Some(agent) = &self.launched {
            own.extend(["--as", agent]);
        }
        let own = own.into_iter().map(OsString::from);
        own.chain(self.words.iter().cloned()).collect()
    }
}

/// One shell word that means exactly `word`, yet shows no control character to the terminal.
pub fn quote(word: &str) -> String {
    // A command substitution would drop a newline, which does no harm inside quotes.
    let is_unsafe = |c: char| vord::text::is_unsafe(c) && c != '\n';
    let plain = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let Some((at, control)) = word.char_indices().find(|&(_, c)| is_unsafe(c)) else {
        return plain(word);
    };
    let end = at + control.len_utf8();
    let bytes = word[at..end].bytes();
    let octal: String = bytes.map(|byte| format!("\\{byte:03o}")).collect();
    let before = plain(&word[..at]);
    let after = quote(&word[end..]);
    format!("{before}\"$(printf '{octal}')\"{after}")
}
