//! Notes in the record what a resume will need.

use std::ffi::OsString;
use std::path::Path;

use vord::agents::flags::{Grammar, Prompts, may_hold_secret};
use vord::config::Config;
use vord::record::{About, Kind, Loss, Record, Recording};

use super::options::Options;

/// The letters of ssh's options that take a value.
const SSH_VALUED: &str = "BbcDEeFIiJLlmOoPpQRSWw";

/// Fills `record.launch`, after `carry_over`.
pub fn note_launch(record: &mut Record, options: &Options, config: &Config, on_terminal: bool) {
    let (launch, program, arguments) = (
        &mut record.launch,
        Path::new(&options.command[0]),
        &options.command[1..],
    );
    (launch.no_hooks, launch.piped) = (options.no_hooks, !on_terminal);
    launch.recording = match (
        options.record,
        options.no_record || !config.history.records(),
    ) {
        (true, _) => Recording::Asked,
        (_, true) => Recording::Refused,
        _ => Recording::Usual,
    };
    if program.components().count() > 1 {
        launch.program = std::path::absolute(program)
            .ok()
            .map(|path| path.to_string_lossy().into_owned());
    }
    match (vord::agents::named(&record.command), record.kind) {
        (Some(agent), _) => {
            let lasting = agent.grammar.lasting(
                arguments,
                if launch.recording == Recording::Refused {
                    Prompts::Refused
                } else {
                    Prompts::Kept
                },
            );
            (launch.flags, launch.withheld, launch.workplace) =
                (lasting.flags, lasting.withheld, lasting.workplace);
            launch.account = Some(agent.account.current());
        }
        // Nothing is known of its flags, so any that its resume command lacks may restrict it.
        (_, Kind::Agent) => {
            let resume = config
                .agents
                .get(&record.command)
                .map_or(&[][..], |agent| &agent.resume);
            launch.withheld = Grammar::EMPTY.lasting(arguments, Prompts::Refused).withheld;
            launch.withheld.retain(|flag| {
                !resume
                    .iter()
                    .any(|word| word.split('=').next() == Some(flag))
            });
        }
        (_, Kind::Shell) => launch.restart = words(arguments).and_then(login_shell),
        (_, Kind::Remote) => {
            launch.restart = words(arguments).filter(|words| only_connects(&record.command, words))
        }
        (_, Kind::Command) => {}
    }
}

/// Makes a new record the continuation of an ended one.
pub fn carry_over(record: &mut Record, before: Record) {
    record.launch.survived = Loss::of(&before).or(before.launch.survived);
    // A new shell has no agent in it.
    record.about = if record.kind == Kind::Agent {
        before.about
    } else {
        About::default()
    };
    (record.id, record.name) = (before.id, before.name);
    (record.teamwork, record.facts.had_turn) = (before.teamwork, before.facts.had_turn);
}

fn words(arguments: &[OsString]) -> Option<Vec<String>> {
    arguments
        .iter()
        .map(|word| word.to_str().map(str::to_owned))
        .collect()
}

/// `None` for a shell that ran a script or a command. A restricted one stays restricted.
fn login_shell(words: Vec<String>) -> Option<Vec<String>> {
    let has = |letter: char, long: &str| {
        words
            .iter()
            .any(|word| word.starts_with(long) || !word.starts_with("--") && word.contains(letter))
    };
    let is_interactive = words.iter().all(|word| word.starts_with('-')) && !has('c', "--command");
    let restriction = has('r', "--restricted").then_some("-r");
    is_interactive.then(|| {
        ["-l"]
            .into_iter()
            .chain(restriction)
            .map(str::to_owned)
            .collect()
    })
}

/// Whether the arguments name a host and run nothing on it.
fn only_connects(command: &str, words: &[String]) -> bool {
    let (mut rest, mut hosts) = (words.iter(), 0);
    while let Some(word) = rest.next() {
        let Some(letters) = word.strip_prefix('-') else {
            hosts += 1;
            continue;
        };
        let valued = letters.find(|letter| SSH_VALUED.contains(letter));
        let (switches, attached) = letters.split_at(valued.map_or(letters.len(), |at| at + 1));
        let value = if valued.is_some() && attached.is_empty() {
            rest.next().map_or("", |word| word)
        } else {
            attached
        };
        let option = value.to_lowercase();
        let runs = switches.contains(['O', 'W', 's'])
            || option.contains("remotecommand")
            || option.contains("localcommand");
        let is_secret =
            option.starts_with("setenv") || option.contains("command") && may_hold_secret(value);
        if command != "ssh" || runs || is_secret {
            return false;
        }
    }
    hosts == 1
}
