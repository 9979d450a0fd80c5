//! Hooks reach Codex as `-c` overrides. It asks for trust in their exact text, so that text must never change.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use toml_edit::DocumentMut;

use crate::agents::arguments::Outline;
use crate::agents::{Agent, HOOK_SCRIPT, Invocation, Wiring};
use crate::disk;

const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PreCompact PostCompact \
    SubagentStart SubagentStop Stop Interrupt";
const SUBCOMMANDS: &str = "agents login logout mcp mcp-server plugin app app-server remote-control completion update \
    doctor sandbox debug queue archive unarchive delete migrate-rollouts migrate-nfs-db exec-server features help apply cloud";
const VALUED: &str = "-c --config -i --image -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd \
    --enable --disable --add-dir --local-provider --remote --remote-auth-token-env --env";
const PATH_KEY: &str = "shell_environment_policy.set.PATH";
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

pub fn invocation(arguments: &[OsString]) -> Invocation {
    let outline = Outline::of(arguments, VALUED);
    if outline.has_flag("-h --help -V --version --remote --cloud")
        || outline.starts_with(SUBCOMMANDS)
    {
        Invocation::Unrelated
    } else if outline.starts_with("exec e review") {
        Invocation::Print
    } else {
        Invocation::Interactive
    }
}

pub fn wire(wiring: &Wiring) -> Result<Vec<OsString>> {
    // `codex exec` would print a line for each hook, and its rollout tells enough.
    if invocation(wiring.arguments) == Invocation::Print {
        return Ok(Vec::new());
    }
    let mut added: Vec<OsString> = Vec::new();
    // The shared daemon would run every session's hooks and tools in the first one's environment.
    if !Outline::of(wiring.arguments, VALUED).has_flag("--no-daemon") && knows_no_daemon(wiring) {
        added.push("--no-daemon".into());
    }
    added.extend(
        path_override(wiring)
            .into_iter()
            .flat_map(|setting| ["-c".into(), setting.into()]),
    );
    // The line goes through the user's shell, which need not be a POSIX one.
    let command = serde_json::Value::from(format!("exec /bin/sh -c '{HOOK_SCRIPT}'"));
    // Two overrides of one event would take turns in its one trust slot, and ask again each time.
    let is_free =
        |event: &&str| !overridden(wiring.arguments).any(|key| key == format!("hooks.{event}"));
    for event in EVENTS
        .split_whitespace()
        .filter(|_| wiring.hooks)
        .filter(is_free)
    {
        let handler = format!(
            r#"hooks.{event}=[{{hooks=[{{type="command",command={command},timeout=3}}]}}]"#
        );
        added.extend(["-c".into(), handler.into()]);
    }
    Ok(added)
}

/// Commands run in a login shell, whose profile may reset PATH and so lose vord-peers. A PATH that the user
/// has set for them stays as it is.
fn path_override(wiring: &Wiring) -> Option<String> {
    let config = std::fs::read_to_string(super::Codex.account_directory().join("config.toml"));
    let config: DocumentMut = config.unwrap_or_default().parse().unwrap_or_default();
    let is_configured = PATH_KEY
        .split('.')
        .try_fold(config.as_item(), |item, key| item.get(key))
        .is_some();
    if is_configured || overridden(wiring.arguments).any(|key| key == PATH_KEY) {
        return None;
    }
    let extended = wiring
        .environment
        .iter()
        .find(|(name, _)| *name == "PATH")
        .map(|(_, path)| path.clone());
    let path = extended
        .or_else(|| crate::env::variable("PATH"))?
        .into_string()
        .ok()?;
    Some(format!("{PATH_KEY}={}", toml_edit::Value::from(path)))
}

/// The keys of the user's own `-c` settings.
fn overridden(arguments: &[OsString]) -> impl Iterator<Item = &str> {
    arguments.iter().filter_map(|argument| {
        let argument = argument.to_str()?;
        let joined = ["--config=", "-c=", "-c"]
            .iter()
            .find_map(|flag| argument.strip_prefix(flag));
        Some(joined.unwrap_or(argument).split_once('=')?.0.trim())
    })
}

/// Older releases refuse to start with the flag. The answer is kept for as long as the program's file stays the same.
fn knows_no_daemon(wiring: &Wiring) -> bool {
    let Ok(file) = std::fs::metadata(wiring.program) else {
        return false;
    };
    let name = format!(
        "cache/codex-{}-{}-{}.{}",
        file.ino(),
        file.size(),
        file.ctime(),
        file.ctime_nsec()
    );
    let cache = wiring.store.root().join(name);
    if let Ok(answer) = std::fs::read(&cache) {
        return answer == b"yes";
    }
    let Some(knows) = probe(wiring) else {
        return false;
    };
    let _ = disk::replace(&cache, if knows { b"yes" } else { b"no" });
    knows
}

fn probe(wiring: &Wiring) -> Option<bool> {
    let mut command = Command::new(wiring.program);
    command
        .args(["--no-daemon", "--version"])
        .envs(wiring.environment.iter().cloned());
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let began = Instant::now();
    while began.elapsed() < PROBE_TIMEOUT {
        if let Some(status) = child.try_wait().ok()? {
            // 2 is a usage error. Any other failure says nothing about the flag.
            return matches!(status.code(), Some(0 | 2)).then(|| status.success());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let _ = child.kill().and_then(|()| child.wait());
    None
}
