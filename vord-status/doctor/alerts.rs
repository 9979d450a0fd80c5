//! Checks what the channels of the alerts need, and sends a test through them.

use std::fs::OpenOptions;
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result};
use vord::alert::{self, Alert};
use vord::clock::Moment;
use vord::config::notify::{AlertKind, Notify, TerminalAlert};
use vord::control::Request;
use vord::git::Place;
use vord::logging::OrLog;
use vord::record::{Kind, Record};
use vord::status::Declaration;
use vord::store::Session;
use vord::summary::Summary;

use super::{Finding, output};

const TURN_ON: &str = "if you want them, set desktop = true under [notify] in the config";

pub fn check(notify: &Notify) -> Vec<Finding> {
    if !notify.has_channel() {
        return vec![Finding::note("alerts are off", TURN_ON)];
    }
    let mut findings = faults(notify);
    if findings.is_empty() {
        findings.push(Finding::good(
            "alerts are on; `vord-status doctor --alert` sends a test",
        ));
    }
    // osascript succeeds whether or not anything was shown, and nothing can ask.
    if notify.desktop && cfg!(target_os = "macos") {
        findings.push(Finding::note(
            "macOS shows desktop alerts only once Script Editor may notify",
            "run `display notification \"x\"` in Script Editor, then allow it under System \
             Settings > Notifications",
        ));
    }
    if is_off_in_tmux("focus-events") {
        findings.push(Finding::note(
            "tmux does not tell a pane that it has focus, so the one that you are in alerts too",
            "add `set -g focus-events on` to tmux.conf, then detach and attach",
        ));
    }
    findings
}

fn faults(notify: &Notify) -> Vec<Finding> {
    let mut faults = Vec::new();
    if notify.desktop {
        faults.extend(check_program("notify.desktop", Notify::DESKTOP_PROGRAM));
    }
    if let Some(program) = &notify.command {
        faults.extend(check_program("notify.command", &program.0[0]));
    }
    let needs_passthrough = matches!(
        notify.terminal,
        Some(TerminalAlert::Osc9 | TerminalAlert::Osc777)
    );
    if needs_passthrough && is_off_in_tmux("allow-passthrough") {
        faults.push(Finding::fault(
            "tmux drops the alerts of notify.terminal",
            "add `set -g allow-passthrough all` to tmux.conf (`on` for tmux 3.3)",
        ));
    }
    faults
}

fn check_program(key: &str, program: &str) -> Option<Finding> {
    if which::which(program).is_ok() {
        return None;
    }
    Some(Finding::fault(
        format!("{key} needs {program}, which is not found"),
        format!("install it, or change {key}"),
    ))
}

/// False outside tmux.
fn is_off_in_tmux(option: &str) -> bool {
    if vord::jump::tmux_socket().is_none() {
        return false;
    }
    let value = output(Command::new("tmux").args(["show", "-gv", option]));
    value.or_log("read a tmux option").as_deref() == Some("off")
}

/// One finding for each channel that is on. It goes out whatever `notify.on` lists.
pub fn send_test(notify: &Notify) -> Result<Vec<Finding>> {
    if !notify.has_channel() {
        let what = "no test alert was sent, since no channel is on";
        return Ok(vec![Finding::fault(what, TURN_ON)]);
    }
    let alert = test_alert()?;
    let mut findings = Vec::new();
    if let Some(signal) = notify.terminal {
        let written = write_to_terminal(&alert.sequence(signal));
        findings.push(sent("notify.terminal", written));
    }
    for mut delivery in alert.deliveries(notify)? {
        let ended = delivery.start().and_then(|run| run.finish(alert::TIMEOUT));
        findings.push(sent(delivery.key, ended.map(drop)));
    }
    Ok(findings)
}

/// The alert of a made-up session, here, that has asked a question.
fn test_alert() -> Result<Alert> {
    let now = Moment::now();
    let mut record = Record::new("doctor", Kind::Command, now);
    record.place = Place::of(".".as_ref());
    record.terminal = vord::jump::current_terminal();
    let question = "This is a test alert".to_owned();
    Request::Declare(Declaration::Blocked, Some(question)).apply(&mut record, now)?;
    let summary = Summary::of(&Session::new(record, true, now));
    Ok(Alert::new(
        AlertKind::NeedsYou,
        summary,
        &Notify::default(),
        now,
    ))
}

/// Not to stdout, which may be a file.
fn write_to_terminal(sequence: &str) -> Result<()> {
    let terminal = OpenOptions::new().write(true).open("/dev/tty");
    let mut terminal = terminal.context("there is no terminal here")?;
    Ok(terminal.write_all(sequence.as_bytes())?)
}

fn sent(key: &str, result: Result<()>) -> Finding {
    match result {
        Ok(()) => Finding::good(format!("a test alert went out through {key}")),
        Err(error) => Finding::fault(
            format!("the test alert did not go out through {key}: {error:#}"),
            format!("correct that, or change {key}"),
        ),
    }
}
