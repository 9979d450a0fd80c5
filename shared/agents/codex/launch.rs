//! Hooks reach Codex as `-c` overrides. It asks for trust in their exact text, so that text must never change.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::agents::arguments::Outline;
use crate::agents::{HOOK_SCRIPT, Invocation, Wiring};
use crate::store::disk;

const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PreCompact PostCompact \
    SubagentStart SubagentStop Stop Interrupt";
const SUBCOMMANDS: &str = "agents login logout mcp mcp-server plugin app app-server remote-control completion update \
    doctor sandbox debug queue archive unarchive delete migrate-rollouts migrate-nfs-db exec-server features help apply cloud";
const VALUED: &str = "-c --config -i --image -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd \
    --enable --disable --add-dir --local-provider --remote --remote-auth-token-env --env";
const PROBE_PATIENCE: Duration = Duration::from_secs(5);

pub fn invocation(arguments: &[OsString]) -> Invocation {
    let outline = Outline::of(arguments, VALUED);
    if outline.has_flag("-h --help -V --version --remote --cloud") || outline.starts_with(SUBCOMMANDS) {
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
    // The line goes through the user's shell, which need not be a POSIX one.
    let command = serde_json::Value::from(format!("exec /bin/sh -c '{HOOK_SCRIPT}'"));
    for event in EVENTS.split_whitespace().filter(|event| wiring.hooks && !is_users(event, wiring.arguments))
    {
        let handler =
            format!(r#"hooks.{event}=[{{hooks=[{{type="command",command={command},timeout=3}}]}}]"#);
        added.extend(["-c".into(), handler.into()]);
    }
    Ok(added)
}

/// Two overrides of one event would take turns in its one trust slot, and ask again each time.
fn is_users(event: &str, arguments: &[OsString]) -> bool {
    arguments.iter().any(|argument| {
        let argument = argument.to_string_lossy();
        let setting = ["--config=", "-c=", "-c"]
            .iter()
            .find_map(|flag| argument.strip_prefix(flag))
            .unwrap_or(&argument);
        setting.split_once('=').is_some_and(|(key, _)| key.trim().strip_prefix("hooks.") == Some(event))
    })
}

/// Older releases refuse to start with the flag. The answer is kept for as long as the program's file stays the same.
fn knows_no_daemon(wiring: &Wiring) -> bool {
    let Ok(file) = std::fs::metadata(wiring.program) else { return false };
    let name = format!("cache/codex-{}-{}-{}.{}", file.ino(), file.size(), file.ctime(), file.ctime_nsec());
    let cache = wiring.store.root().join(name);
    if let Ok(answer) = std::fs::read(&cache) {
        return answer == b"yes";
    }
    let Some(knows) = probe(wiring) else { return false };
    let _ = disk::replace(&cache, if knows { b"yes" } else { b"no" });
    knows
}

fn probe(wiring: &Wiring) -> Option<bool> {
    let mut command = Command::new(wiring.program);
    command.args(["--no-daemon", "--version"]).envs(wiring.environment.iter().cloned());
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let began = Instant::now();
    while began.elapsed() < PROBE_PATIENCE {
        if let Some(status) = child.try_wait().ok()? {
            // 2 is a usage error. Any other failure says nothing about the flag.
            return matches!(status.code(), Some(0 | 2)).then(|| status.success());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let _ = child.kill().and_then(|()| child.wait());
    None
}
