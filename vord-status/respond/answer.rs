//! `answer`: answers the open box.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use vord::respond::{Action, Answer, Choice};
use vord::sources::local;
use vord::store::Store;

use super::EXIT_CODES;

const EXAMPLES: &str = "Examples:
  vord-status answer api yes
  vord-status answer api no --text 'Use the staging database'
  vord-status answer api 2 1,3            two questions, the second a multiple choice
  vord-status answer api --text Blue      a free answer to a question
  vord-status answer api yes --box 7      only if it is still the box that peek showed";

/// The arguments of `answer`.
#[derive(Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{EXIT_CODES}"))]
#[group(id = "answer")]
pub struct Options {
    /// An id, the start of one, or a name
    pub session: String,
    /// yes, no, or an option's number: one for each question, with commas for a multiple choice
    #[arg(value_name = "CHOICE", value_parser = parse_choice, required_unless_present = "text")]
    choices: Vec<Choice>,
    /// The reason for `no`, or a free answer in place of CHOICE
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Refuse unless this box is the open one
    #[arg(long = "box", value_name = "ID")]
    box_id: Option<u64>,
}

fn parse_choice(text: &str) -> Result<Choice, &'static str> {
    match text {
        "yes" => Ok(Choice::Yes),
        "no" => Ok(Choice::No),
        _ => {
            let numbers: Result<Vec<u32>, _> = text.split(',').map(str::parse).collect();
            let hint = "write yes, no, a number, or numbers parted by commas";
            numbers.map(Choice::Options).map_err(|_| hint)
        }
    }
}

pub fn run(store: &Store, options: Options) -> Result<ExitCode> {
    let session = local::find(store, Some(&options.session))?;
    let answer = Answer {
        choices: options.choices,
        text: options.text,
        box_id: options.box_id,
    };
    answer.check()?;
    super::order(store, &session, Action::Answer(answer))?;
    Ok(ExitCode::SUCCESS)
}
