//! Hooks reach Claude as one permanent plugin. `--settings` would cancel the user's own.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agents::arguments::Outline;
use crate::agents::{HOOK_SCRIPT, Invocation, Wiring, plugin_directory};
use crate::disk;
use crate::store::Store;

const EVENTS: &str = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure \
    Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact Elicitation ElicitationResult";
const SUBCOMMANDS: &str = "accept-program agents attach auth auto-mode config doctor gateway import install logs mcp \
    migrate-installer plugin plugins purge respawn rm setup-token stop kill ultrareview update upgrade";
const VALUED: &str = "--add-dir --agent --agents --allowed-tools --allowedTools --append-system-prompt --betas \
    --debug-file --disallowed-tools --disallowedTools --effort --fallback-model --input-format --mcp-config --model \
    -n --name --output-format --permission-mode --plugin-dir -r --resume --session-id --setting-sources --settings \
    --system-prompt --tools -w --worktree";

pub fn invocation(arguments: &[OsString]) -> Invocation {
    let outline = Outline::of(arguments, VALUED);
    if outline.has_flag("-v --version -h --help --bg --cloud --desktop --tmux") {
        Invocation::Unrelated
    } else if outline.has_flag("-p --print") {
        Invocation::Print
    } else if outline.starts_with(SUBCOMMANDS) {
        Invocation::Unrelated
    } else {
        Invocation::Interactive
    }
}

pub fn wire(wiring: &Wiring) -> Result<Vec<OsString>> {
    if !wiring.hooks {
        return Ok(Vec::new());
    }
    // As one word: the flag takes a list, and would swallow a subcommand or a prompt.
    let mut flag = OsString::from("--plugin-dir=");
    flag.push(write_plugin(wiring.store)?);
    Ok(vec![flag])
}

pub fn write_plugin(store: &Store) -> Result<PathBuf> {
    let hooks = |events: &str| {
        let handler = json!([{"hooks": [{"type": "command", "command": "/bin/sh", "args": ["-c", HOOK_SCRIPT], "timeout": 5}]}]);
        json!({"hooks": events.split_whitespace().map(|event| (event, handler.clone())).collect::<Value>()})
    };
    // Older releases void a whole file for one event that they do not know, so Interrupt has its own.
    let files = [
        ("hooks/hooks.json", hooks(EVENTS)),
        ("hooks/interrupt.json", hooks("Interrupt")),
        (
            ".claude-plugin/plugin.json",
            json!({"name": "vord", "hooks": "./hooks/interrupt.json"}),
        ),
    ];
    let directory = plugin_directory(store, "claude");
    for (name, content) in files {
        disk::ensure(&directory.join(name), content.to_string().as_bytes())?;
    }
    Ok(directory)
}
