//! Checks that vord's binaries and the agents are where a shell finds them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use vord::agents::Agent;
use vord::agents::shims::is_vord_shim;
use vord::text::show_path;

use super::{Finding, output};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const OTHER_BINARIES: [&str; 4] = ["vord-wrap", "vord-hook", "vord-peers", "vord-history"];
const REINSTALL: &str = "install vord again, which puts all five binaries in one directory";

pub fn check_binaries() -> Result<Vec<Finding>> {
    let mut directory = vord::env::sibling(crate::PROGRAM)?;
    directory.pop();
    let mut findings = Vec::new();
    for name in OTHER_BINARIES {
        if let Err(error) = check_binary(&directory, name) {
            findings.push(Finding::fault(format!("{error:#}"), REINSTALL));
        }
    }
    if findings.is_empty() {
        let what = format!("vord {VERSION} is complete in {}", show_path(&directory));
        findings.push(Finding::good(what));
    }
    findings.extend(check_path(&directory));
    Ok(findings)
}

fn check_binary(directory: &Path, name: &str) -> Result<()> {
    let path = directory.join(name);
    let shown = show_path(directory);
    ensure!(
        which::which(&path).is_ok(),
        "{name} is missing from {shown}"
    );
    // vord-hook has no options.
    if name != "vord-hook" {
        let version = output(Command::new(path).arg("--version"))?;
        ensure!(
            version == format!("{name} {VERSION}"),
            "{name} in {shown} is not version {VERSION}"
        );
    }
    Ok(())
}

fn check_path(directory: &Path) -> Option<Finding> {
    let remedy = format!("put {} at the start of PATH", show_path(directory));
    let Ok(first) = which::which("vord-wrap") else {
        return Some(Finding::note("vord-wrap is not on PATH", remedy));
    };
    let first = first.canonicalize().unwrap_or(first);
    if first.parent() == Some(directory) {
        return None;
    }
    let what = format!("PATH leads to another vord: {}", show_path(&first));
    Some(Finding::note(what, remedy))
}

pub fn check_agents() -> Vec<Finding> {
    vord::agents::ALL.iter().copied().map(check_agent).collect()
}

fn check_agent(agent: &Agent) -> Finding {
    let name = agent.name;
    let paths: Vec<PathBuf> = which::which_all(name).into_iter().flatten().collect();
    let Some(index) = paths.iter().position(|path| !is_vord_shim(path)) else {
        let remedy = format!("if you want it: {}", agent.install_hint());
        return Finding::note(format!("{name} is not on PATH"), remedy);
    };
    let real = show_path(&paths[index]);
    if index > 0 {
        Finding::good(format!("{name} is {real}, behind a shim"))
    } else if paths.iter().any(|path| is_vord_shim(path)) {
        Finding::note(
            format!("{real} comes before its shim, so a plain `{name}` has no wrapper"),
            "move the directory of the shims to the start of PATH",
        )
    } else {
        Finding::good(format!(
            "{name} is {real}; `vord-wrap {name}` gives it a light"
        ))
    }
}
