//! `doctor`: checks the installation, and names the remedy for each fault. It changes nothing.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use rustix::fs::Access;
use vord::agents::shims::is_vord_shim;
use vord::clock::Moment;
use vord::config::Config;
use vord::config::notify::{Notify, Signal};
use vord::status::Light;
use vord::store::Store;
use vord::text::clean;

use crate::style::{Tint, paint};

const BINARIES: [&str; 4] = ["vord-wrap", "vord-hook", "vord-peers", "vord-history"];
const REINSTALL: &str = "install vord again, which puts all five binaries in one directory";

enum Finding {
    Good(String),
    /// Works, but the user may want to know. With the remedy.
    Note(String, String),
    Fault(String, String),
}

use Finding::{Fault, Good, Note};

pub fn run(store: &Store) -> Result<ExitCode> {
    let program = std::env::current_exe().and_then(|path| path.canonicalize());
    let home = program
        .context("cannot find vord-status itself")?
        .with_file_name("");
    let (config, problems) = Config::load();
    let checks = [
        binaries(&home),
        agents(),
        state(store),
        settings(problems),
        alerts(&config.notify),
    ];
    let mut text = String::new();
    for finding in checks.iter().flatten() {
        let (light, mark, what, remedy) = match finding {
            Good(what) => (Light::Green, "ok    ", what, None),
            Note(what, remedy) => (Light::Amber, "note  ", what, Some(remedy)),
            Fault(what, remedy) => (Light::Red, "FAULT ", what, Some(remedy)),
        };
        text += &paint(
            &[Tint::Light(light).on(mark), Tint::Plain.on(clean(what))],
            vord::cli::colour(),
        );
        text.extend(remedy.map(|remedy| format!("      -> {}\n", clean(remedy))));
    }
    crate::print(&text)?;
    Ok(ExitCode::from(u8::from(
        checks
            .iter()
            .flatten()
            .any(|finding| matches!(finding, Fault(..))),
    )))
}

fn binaries(home: &Path) -> Vec<Finding> {
    let version = env!("CARGO_PKG_VERSION");
    let check = |name: &&str| match which::which(home.join(name)) {
        Err(_) => Some(format!("{name} is missing from {}", home.display())),
        // vord-hook has no options, and would wait for a payload.
        Ok(_) if *name == "vord-hook" => None,
        Ok(path) => (output(Command::new(path).arg("--version"))
            != Some(format!("{name} {version}")))
        .then(|| format!("{name} in {} is not version {version}", home.display())),
    };
    let mut found: Vec<Finding> = BINARIES
        .iter()
        .filter_map(check)
        .map(|what| Fault(what, REINSTALL.into()))
        .collect();
    found.extend(
        found
            .is_empty()
            .then(|| Good(format!("vord {version} is complete in {}", home.display()))),
    );
    let first = which::which(BINARIES[0])
        .ok()
        .and_then(|path| path.canonicalize().ok());
    let remedy = format!("put {} at the start of PATH", home.display());
    found.extend(match first {
        None => Some(Note("vord-wrap is not on PATH".to_owned(), remedy)),
        Some(path) if path.parent() == Some(home) => None,
        Some(path) => Some(Note(
            format!("PATH leads to another vord: {}", path.display()),
            remedy,
        )),
    });
    found
}

fn agents() -> Vec<Finding> {
    let check = |agent: &&vord::agents::Agent| {
        let (name, paths) = (
            agent.name,
            which::which_all(agent.name).into_iter().flatten(),
        );
        let paths: Vec<PathBuf> = paths.collect();
        match paths.iter().position(|path| !is_vord_shim(path)) {
            None => Note(
                format!("{name} is not on PATH"),
                format!("if you want it: {}", agent.install_hint()),
            ),
            Some(0) if paths.iter().any(|path| is_vord_shim(path)) => Note(
                format!(
                    "{} comes before its shim, so a plain `{name}` has no light",
                    paths[0].display()
                ),
                "move the directory of the shims to the start of PATH".to_owned(),
            ),
            Some(0) => Good(format!(
                "{name} is {}; `vord-wrap {name}` gives it a light",
                paths[0].display()
            )),
            Some(real) => Good(format!(
                "{name} is {}, behind a shim",
                paths[real].display()
            )),
        }
    };
    vord::agents::ALL.iter().map(check).collect()
}

fn state(store: &Store) -> Vec<Finding> {
    let (root, shown) = (store.root(), store.root().display());
    let nearest = root.ancestors().find(|path| path.exists()).unwrap_or(root);
    if !nearest.is_dir() || rustix::fs::access(nearest, Access::WRITE_OK).is_err() {
        let remedy = "make it a directory that you can write to, or set VORD_STATE_DIR to one";
        return vec![Fault(
            format!("sessions cannot be kept in {shown}"),
            remedy.to_owned(),
        )];
    }
    let listing = store.live(Moment::now());
    let mut found = vec![Good(format!(
        "state is kept in {shown}; live sessions: {}",
        listing.sessions.len()
    ))];
    for directory in [root.to_owned(), store.live_directory()] {
        if directory
            .metadata()
            .is_ok_and(|found| found.permissions().mode() & 0o077 != 0)
        {
            let path = directory.display();
            found.push(Fault(
                format!("other users can look into {path}"),
                format!("chmod 700 '{path}'"),
            ));
        }
    }
    if vord::env::variable("VORD_STATE_DIR").is_some() {
        let remedy =
            "set it for tmux and for desktop bars too: they do not read your shell's rc file";
        found.push(Note("VORD_STATE_DIR is set".to_owned(), remedy.to_owned()));
    }
    found.extend(
        listing
            .warnings
            .into_iter()
            .map(|what| Fault(what, "upgrade vord, or delete that file".into())),
    );
    for session in listing
        .sessions
        .iter()
        .filter(|session| session.is_stale() || session.record.socket.is_none())
    {
        let what = format!(
            "the wrapper of session {} is frozen or has no socket",
            session.record.id
        );
        found.push(Note(what, "quit that agent and resume it".to_owned()));
    }
    found
}

fn settings(problems: Vec<String>) -> Vec<Finding> {
    let path = Config::path();
    let good = match path.exists() {
        true => format!("the config {} is valid", path.display()),
        false => format!(
            "there is no config at {}, so the defaults hold",
            path.display()
        ),
    };
    let mut found: Vec<Finding> = problems
        .is_empty()
        .then_some(Good(good))
        .into_iter()
        .collect();
    found.extend(
        problems
            .into_iter()
            .map(|what| Fault(what, "correct or remove that line".to_owned())),
    );
    found.extend(vord::teamwork::warnings().into_iter().map(|warning| {
        let (what, remedy) = warning
            .rsplit_once("; ")
            .unwrap_or((&warning, "edit the working rules"));
        Note(what.to_owned(), remedy.to_owned())
    }));
    found
}

fn alerts(notify: &Notify) -> Vec<Finding> {
    if !notify.has_channel() {
        let remedy = "if you want them, set desktop = true under [notify] in the config";
        return vec![Note("alerts are off".to_owned(), remedy.to_owned())];
    }
    let desktop = notify
        .desktop
        .then_some(("notify.desktop", Notify::DESKTOP_PROGRAM));
    let command = notify
        .command
        .as_ref()
        .map(|program| ("notify.command", program.0[0].as_str()));
    let missing = desktop
        .into_iter()
        .chain(command)
        .filter(|(_, program)| which::which(program).is_err());
    let mut found: Vec<Finding> = missing
        .map(|(key, program)| {
            Fault(
                format!("{key} needs {program}, which is not found"),
                format!("install it, or change {key}"),
            )
        })
        .collect();
    let passes_tmux = || {
        output(Command::new("tmux").args(["show", "-gv", "allow-passthrough"]))
            .is_none_or(|value| value != "off")
    };
    if notify.terminal.is_some_and(|signal| signal != Signal::Bell)
        && vord::jump::tmux_socket().is_some()
        && !passes_tmux()
    {
        let remedy = "add `set -g allow-passthrough all` to tmux.conf (`on` for tmux 3.3)";
        found.push(Fault(
            "tmux drops the alerts of notify.terminal".to_owned(),
            remedy.to_owned(),
        ));
    }
    found.extend(found.is_empty().then(|| Good("alerts are on".to_owned())));
    found
}

fn output(command: &mut Command) -> Option<String> {
    Some(
        String::from_utf8_lossy(&command.output().ok()?.stdout)
            .trim()
            .to_owned(),
    )
}
