//! Hooks reach Codex as `-c` overrides. It asks for trust in their exact text, so that text must
//! never change.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml_edit::DocumentMut;

use super::flags::{GRAMMAR, override_of};
use crate::agents::flags::Invocation;
use crate::agents::shims;
use crate::agents::wiring::{Additions, HOOK_SCRIPT, Start, Wiring};
use crate::disk;
use crate::logging::OrLog;
use crate::process::Subprocess;

const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse \
    PreCompact PostCompact SubagentStart SubagentStop Stop Interrupt";
const NO_DAEMON: &str = "--no-daemon";
const PATH_KEY: &str = "shell_environment_policy.set.PATH";
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const USAGE_ERROR: i32 = 2;

pub struct CodexWiring;

impl Wiring for CodexWiring {
    fn wire(&self, start: &Start) -> Additions {
        let mut additions = Additions::default();
        // `codex exec` would print a line for each hook, and its rollout tells enough.
        if GRAMMAR.invocation(start.arguments) == Invocation::Print {
            return additions;
        }
        let given = GRAMMAR.parse(start.arguments);
        // The shared daemon would run every session's hooks and tools in the first one's
        // environment.
        if given.iter().all(|flag| flag.name != NO_DAEMON) && knows_no_daemon(start) {
            additions.arguments.push(NO_DAEMON.into());
        }
        for (key, value) in overrides(start) {
            // The user's own wins. Two overrides of one event would also take turns in its one
            // trust slot, and Codex would ask again each time.
            if given.iter().all(|flag| override_of(flag, &key).is_none()) {
                let setting = format!("{key}={value}");
                additions.arguments.extend(["-c".into(), setting.into()]);
            }
        }
        additions
    }
}

/// Each key that vord would set, with its value as TOML.
fn overrides(start: &Start) -> Vec<(String, String)> {
    let mut overrides = Vec::new();
    if let Some(path) = path_for_commands(start) {
        let value = toml_edit::Value::from(path).to_string();
        overrides.push((PATH_KEY.to_owned(), value));
    }
    if start.hooks {
        // The line goes through the user's shell, which need not be a POSIX one.
        let command = serde_json::Value::from(format!("exec /bin/sh -c '{HOOK_SCRIPT}'"));
        let handler = format!(r#"[{{hooks=[{{type="command",command={command},timeout=3}}]}}]"#);
        for event in EVENTS.split_whitespace() {
            overrides.push((format!("hooks.{event}"), handler.clone()));
        }
    }
    overrides
}

/// Commands run in a login shell, whose profile may reset PATH and so lose vord-peers. `None` if
/// the user's config sets a PATH for them.
fn path_for_commands(start: &Start) -> Option<String> {
    if config_has(&start.account.join("config.toml"), PATH_KEY) {
        return None;
    }
    start.variable("PATH")?.into_string().ok()
}

/// Whether one of Codex's config files sets a dotted key.
pub fn config_has(file: &Path, key: &str) -> bool {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let config: DocumentMut = text.parse().unwrap_or_default();
    let mut parts = key.split('.');
    let found = parts.try_fold(config.as_item(), |item, part| item.get(part));
    found.is_some()
}

/// Older releases refuse to start with the flag.
fn knows_no_daemon(start: &Start) -> bool {
    let cache = cache_file(start);
    if let Some(cache) = &cache
        && let Ok(answer) = std::fs::read(cache)
    {
        return answer == b"yes";
    }
    let Some(knows) = probe(start) else {
        return false;
    };
    if let Some(cache) = &cache {
        let answer = if knows { "yes" } else { "no" };
        disk::replace(cache, answer.as_bytes()).or_log("keep the answer of Codex's probe");
    }
    knows
}

/// Where the probe's answer is kept for as long as the program's file stays the same. Behind a
/// launcher or a shim no file tells of an upgrade, so there every launch asks.
fn cache_file(start: &Start) -> Option<PathBuf> {
    let command = (start.command)();
    let program = Path::new(command.get_program());
    if command.get_args().len() > 0 || shims::hides_program(program, "codex") {
        return None;
    }
    let file = program.metadata().ok()?;
    let changed = format!("{}.{}", file.ctime(), file.ctime_nsec());
    let build = format!("{}-{}-{changed}", file.ino(), file.size());
    Some(start.store.probe_file("codex", &build))
}

/// `None` after a failure that says nothing about the flag.
fn probe(start: &Start) -> Option<bool> {
    let mut command = (start.command)();
    command.args([NO_DAEMON, "--version"]);
    let ended = Subprocess::start(&mut command, b"").and_then(|mut run| run.wait(PROBE_TIMEOUT));
    match ended.or_log("probe Codex")?.code()? {
        0 => Some(true),
        USAGE_ERROR => Some(false),
        _ => None,
    }
}
