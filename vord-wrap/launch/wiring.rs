//! Gives the agent its hooks, and the variables that lead them back here.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use vord::agents::Agent;
use vord::agents::wiring::Start;
use vord::env::{HOOK_VARIABLE, SOCKET_VARIABLE};
use vord::text::show_path;

use crate::child::Child;
use crate::settings::Settings;

pub fn wire(
    child: &mut Child,
    settings: &Settings,
    agent: Option<&Agent>,
    socket: Option<PathBuf>,
) -> Result<()> {
    // An outer session's hooks must not be called from in here.
    child.unset.extend([SOCKET_VARIABLE, HOOK_VARIABLE]);
    let hook = vord::env::sibling("vord-hook")?;
    let binaries = hook.parent().unwrap_or(&hook);
    child
        .set
        .extend(path_with(binaries).map(|path| ("PATH", path)));
    let Some(agent) = agent else { return Ok(()) };
    let Some(wiring) = agent.wiring else {
        return Ok(());
    };
    let socket = socket.filter(|_| settings.hooks && hook.exists());
    let account = PathBuf::from(agent.account.current().directory);
    if socket.is_some() {
        wiring.install(&settings.store, &account)?;
    }
    let command = || {
        let mut command = Command::new(&child.program);
        child.pass_environment(&mut command);
        command
    };
    let added = wiring.wire(&Start {
        command: &command,
        arguments: &child.words[1..],
        account: &account,
        store: &settings.store,
        hooks: socket.is_some(),
    });
    child.words.splice(1..1, added.arguments);
    child.set.extend(added.variables);
    if settings.hooks {
        anyhow::ensure!(hook.exists(), "{} is missing", show_path(&hook));
        child.set.extend([
            (
                SOCKET_VARIABLE,
                socket.context("there is no socket")?.into(),
            ),
            (HOOK_VARIABLE, hook.into()),
        ]);
    }
    Ok(())
}

/// At the end, so that it hides nothing of the user's.
fn path_with(binaries: &Path) -> Option<OsString> {
    let mut path: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    if path.iter().any(|directory| directory == binaries) {
        return None;
    }
    path.push(binaries.to_owned());
    std::env::join_paths(path).ok()
}
