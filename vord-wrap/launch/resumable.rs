//! Notes in the record what a resume will need, and takes over what a resumed session had.

use std::ffi::OsString;
use std::path::Path;

use vord::agents::flags::{Grammar, Invocation, Prompts, is_secret_variable, may_hold_secret};
use vord::config::Config;
use vord::record::{Kind, Launch, Loss, Record, Recording};

use super::options::Options;
use super::program::has_directory;
use super::restart;
use super::target::Target;

/// How the session is being started.
pub fn launch(options: &Options, target: &Target, config: &Config, on_terminal: bool) -> Launch {
    let mut launch = Launch {
        no_hooks: options.no_hooks,
        piped: !on_terminal,
        recording: recording(options, config),
        account: target.account(),
        ..Launch::default()
    };
    let words = as_text(&target.arguments);
    match target.kind {
        Kind::Agent => note_flags(&mut launch, target, config),
        Kind::Shell => launch.restart = words.and_then(|words| restart::shell(&words)),
        Kind::Remote => {
            launch.destination = words.as_deref().and_then(restart::destination);
            launch.restart = words.and_then(|words| restart::connection(&target.name, &words));
        }
        Kind::Command => {}
    }
    if target.has_launcher() {
        note_launcher(&mut launch, target);
    } else {
        launch.program = absolute_program(&target.command[0]);
    }
    note_variables(&mut launch, target);
    launch
}

/// Makes a new record the continuation of an ended one.
pub fn carry_over(record: &mut Record, before: Record, target: &Target) {
    let known = before
        .launch
        .found_lost
        .unwrap_or(record.facts.started.wall);
    let loss = Loss::of(&before).map(|loss| loss.before(known));
    record.launch.survived = loss.or(before.launch.survived);
    // An agent that is attached to has run on, with the flags that it was started with.
    if target.invocation() == Invocation::Unrelated {
        record.launch.flags = before.launch.flags;
        record.launch.withheld = before.launch.withheld;
        record.launch.workplace = before.launch.workplace;
    } else if record.kind == Kind::Agent {
        record.facts.resume_after(&before.facts);
    }
    // A new shell has no agent in it.
    if record.kind == Kind::Agent {
        record.about = before.about;
    }
    record.id = before.id;
    record.name = before.name;
    record.teamwork = before.teamwork;
    record.facts.had_turn = before.facts.had_turn;
}

fn recording(options: &Options, config: &Config) -> Recording {
    if options.record {
        Recording::Asked
    } else if options.no_record || !config.history.records() {
        Recording::Refused
    } else {
        Recording::Usual
    }
}

fn note_flags(launch: &mut Launch, target: &Target, config: &Config) {
    let prompts = match launch.recording {
        Recording::Refused => Prompts::Refused,
        _ => Prompts::Kept,
    };
    // A resume command from the config repeats no stored flag.
    let has_own_resume = config.has_resume_for(&target.name);
    let grammar = if has_own_resume {
        Grammar::EMPTY
    } else {
        target.grammar()
    };
    let lasting = grammar.lasting(&target.arguments, prompts);
    launch.flags = lasting.flags;
    launch.withheld = lasting.withheld;
    launch.workplace = lasting.workplace;
    // Those that it names itself come back.
    if has_own_resume && let Some(settings) = config.agents.get(&target.name) {
        let names = settings.resume.iter().map(|word| word.split('=').next());
        let names: Vec<&str> = names.flatten().collect();
        launch
            .withheld
            .retain(|flag| !names.contains(&flag.as_str()));
    }
}

fn note_launcher(launch: &mut Launch, target: &Target) {
    match as_text(&target.command) {
        Some(mut words) if !may_hold_secret(&words[1..].join(" ")) => {
            if let Some(program) = absolute_program(&target.command[0]) {
                words[0] = program;
            }
            launch.launcher = words;
        }
        _ => launch.withheld.push(target.program_name()),
    }
}

/// The arguments of `env`, but for the variables that may hold a secret.
fn note_variables(launch: &mut Launch, target: &Target) {
    if target.env.clears {
        launch.env.push("-i".to_owned());
    }
    for name in &target.env.unset {
        launch.env.extend(["-u".to_owned(), name.clone()]);
    }
    let account_variable = target.agent.map(|agent| agent.account.variable);
    for (name, value) in &target.env.set {
        let storable = if account_variable == Some(name) {
            // A relative path would name another place once the session has moved.
            launch
                .account
                .as_ref()
                .map(|account| account.directory.as_str())
        } else {
            let text = value.to_str();
            text.filter(|text| !is_secret_variable(name, text))
        };
        match storable {
            Some(value) => launch.env.push(format!("{name}={value}")),
            None => launch.withheld.push(name.clone()),
        }
    }
}

/// `None` for a program that was found on PATH.
fn absolute_program(typed: &OsString) -> Option<String> {
    let typed = Path::new(typed);
    if !has_directory(typed) {
        return None;
    }
    let path = std::path::absolute(typed).ok()?;
    Some(path.to_string_lossy().into_owned())
}

/// `None` if a word is not UTF-8.
fn as_text(words: &[OsString]) -> Option<Vec<String>> {
    let texts = words.iter().map(|word| word.to_str().map(str::to_owned));
    texts.collect()
}
