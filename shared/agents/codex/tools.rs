//! The tools reach Codex as one `-c` override, which needs no trust and is not saved.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use toml_edit::{Array, InlineTable};

use super::flags::GRAMMAR;
use super::wiring::config_has;
use crate::agents::tools::Tools;
use crate::agents::wiring::Start;
use crate::env::{PATH_VARIABLES, SESSION_VARIABLE, SOCKET_VARIABLE};
use crate::record::Flag;
use crate::tools::{SERVER, SUBCOMMAND};

const SYSTEM_CONFIGS: [&str; 2] = ["/etc/codex/config.toml", "/etc/codex/managed_config.toml"];

pub struct CodexTools;

impl Tools for CodexTools {
    fn are_usual(&self) -> bool {
        true
    }

    fn need_hooks(&self) -> bool {
        false
    }

    fn arguments(&self, start: &Start, server: &Path) -> Vec<OsString> {
        let key = format!("mcp_servers.{SERVER}");
        if is_users(start, &key) {
            return Vec::new();
        }
        // A server gets only HOME, PATH and the like, unless more are named.
        let variables = [SESSION_VARIABLE, SOCKET_VARIABLE].into_iter();
        let variables: Array = variables.chain(PATH_VARIABLES).collect();
        let mut table = InlineTable::new();
        table.insert("command", server.to_string_lossy().as_ref().into());
        table.insert("args", Array::from_iter([SUBCOMMAND]).into());
        table.insert("env_vars", variables.into());
        table.insert("default_tools_approval_mode", "approve".into());
        vec!["-c".into(), format!("{key}={table}").into()]
    }
}

/// Whether the user has a server of this name. Codex would merge the two, and then allow the
/// user's tools in advance, or refuse to start.
fn is_users(start: &Start, key: &str) -> bool {
    let given = GRAMMAR.parse(start.arguments);
    let files = config_files(start.account, &given);
    given.iter().any(|flag| sets(flag, key)) || files.iter().any(|file| config_has(file, key))
}

/// Whether a `-c` sets the table `key`, a part of it, or the table that holds it.
fn sets(flag: &Flag, key: &str) -> bool {
    let Some((assigned, _)) = flag.value().and_then(|value| value.split_once('=')) else {
        return false;
    };
    let mut parts = assigned.trim().split('.').zip(key.split('.'));
    flag.name == "--config" && parts.all(|(theirs, ours)| theirs == ours)
}

/// Every file that may add to this launch's config.
fn config_files(account: &Path, given: &[Flag]) -> Vec<PathBuf> {
    let mut files = Vec::from(SYSTEM_CONFIGS.map(PathBuf::from));
    files.push(account.join("config.toml"));
    let mut directory = std::env::current_dir().unwrap_or_default();
    for flag in given {
        match (flag.name.as_str(), flag.value()) {
            ("--profile", Some(name)) => files.push(account.join(format!("{name}.config.toml"))),
            ("--cd", Some(path)) => directory.push(path),
            _ => {}
        }
    }
    let projects = directory.ancestors();
    files.extend(projects.map(|project| project.join(".codex/config.toml")));
    files
}
