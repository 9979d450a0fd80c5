//! `doctor`: checks the installation, and names the remedy for each fault. It changes nothing.

mod alerts;
mod programs;
mod state;
mod unwrapped;

use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Result;
use vord::config::Config;
use vord::process::Subprocess;
use vord::status::Light;
use vord::store::Store;
use vord::text::{clean, show_path};

use crate::style::{Tint, paint};

/// For a program that is asked a question.
const TIMEOUT: Duration = Duration::from_secs(20);

/// The result of one check.
struct Finding {
    verdict: Verdict,
    what: String,
    remedy: Option<String>,
}

#[derive(PartialEq)]
enum Verdict {
    Good,
    /// It works, but the user may want to know.
    Note,
    Fault,
}

pub fn run(store: &Store, sends_alert: bool) -> Result<ExitCode> {
    let (config, problems) = Config::load();
    let mut findings = programs::check_binaries()?;
    findings.extend(programs::check_agents());
    findings.extend(state::check(store));
    findings.extend(unwrapped::check(store, &config));
    findings.extend(check_config(problems));
    findings.extend(alerts::check(&config.notify));
    if sends_alert {
        findings.extend(alerts::send_test(&config.notify)?);
    }
    let report: String = findings.iter().map(Finding::render).collect();
    crate::print(&report)?;
    if findings.iter().any(|one| one.verdict == Verdict::Fault) {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn check_config(problems: Vec<String>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if problems.is_empty() {
        let path = Config::path();
        let shown = show_path(&path);
        findings.push(Finding::good(if path.exists() {
            format!("the config {shown} is valid")
        } else {
            format!("there is no config at {shown}, so the defaults hold")
        }));
    }
    for problem in problems {
        findings.push(Finding::fault(problem, "correct or remove that line"));
    }
    for warning in vord::teamwork::warnings() {
        findings.push(match warning.rsplit_once("; ") {
            Some((what, remedy)) => Finding::note(what, remedy),
            None => Finding::note(warning, "edit the working rules"),
        });
    }
    findings
}

/// What a program prints, without the line's end.
fn output(command: &mut Command) -> Result<String> {
    let printed = Subprocess::start(command, b"")?.finish(TIMEOUT)?;
    Ok(printed.trim().to_owned())
}

impl Finding {
    fn good(what: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Good,
            what: what.into(),
            remedy: None,
        }
    }

    fn note(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Note,
            what: what.into(),
            remedy: Some(remedy.into()),
        }
    }

    fn fault(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            verdict: Verdict::Fault,
            ..Self::note(what, remedy)
        }
    }

    fn render(&self) -> String {
        let mark = match self.verdict {
            Verdict::Good => Tint::Light(Light::Green).on("ok    "),
            Verdict::Note => Tint::Light(Light::Amber).on("note  "),
            Verdict::Fault => Tint::Light(Light::Red).on("FAULT "),
        };
        let spans = [mark, Tint::Plain.on(clean(&self.what))];
        let mut text = paint(&spans, vord::cli::colour());
        if let Some(remedy) = &self.remedy {
            text += &format!("      -> {}\n", clean(remedy));
        }
        text
    }
}
