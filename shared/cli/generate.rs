//! `--generate`: a command's man page and completions.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};

use anyhow::{Result, bail};
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

const MANUAL_COLUMNS: usize = 72;

/// `arguments` are those after `--generate`.
pub fn run(mut command: Command, arguments: &[OsString]) -> ! {
    let text = match generate(&mut command, arguments) {
        Ok(text) => text,
        Err(error) => {
            let kind = clap::error::ErrorKind::InvalidValue;
            command.error(kind, error).exit()
        }
    };
    let code = match io::stdout().write_all(&text) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => 1,
        _ => 0,
    };
    std::process::exit(code)
}

fn generate(command: &mut Command, arguments: &[OsString]) -> Result<Vec<u8>> {
    let kind = match arguments {
        [kind] => kind.to_str(),
        _ => None,
    };
    let mut text: Vec<u8> = Vec::new();
    if kind == Some("man") {
        write_manual(command, &mut text)?;
    } else if let Some(Ok(shell)) = kind.map(str::parse::<Shell>) {
        let name = command.get_name().to_owned();
        clap_complete::generate(shell, command, name, &mut text);
    } else {
        bail!("--generate takes man, bash, zsh or fish");
    }
    Ok(text)
}

/// One page for the whole program: clap_mangen's own refers to a further page for each subcommand.
fn write_manual(command: &mut Command, text: &mut Vec<u8>) -> io::Result<()> {
    let manual = Man::new(command.clone());
    manual.render_title(text)?;
    manual.render_name_section(text)?;
    manual.render_synopsis_section(text)?;
    manual.render_description_section(text)?;
    manual.render_options_section(text)?;

    let mut rest = Roff::new();
    command.build();
    for subcommand in command.get_subcommands() {
        if subcommand.is_hide_set() || subcommand.get_name() == "help" {
            continue;
        }
        let help = subcommand
            .clone()
            .term_width(MANUAL_COLUMNS)
            .render_long_help();
        add_verbatim(&mut rest, subcommand.get_name(), &help.to_string());
    }
    if let Some(examples) = command.get_after_help() {
        let examples = examples.to_string();
        let body = examples.trim_start_matches("Examples:\n");
        add_verbatim(&mut rest, "examples", body);
    }
    rest.to_writer(text)
}

/// A section whose lines are not filled.
fn add_verbatim(page: &mut Roff, heading: &str, body: &str) {
    page.control("SH", [heading.to_uppercase().as_str()]);
    page.control("nf", []);
    page.text([roman(body)]);
    page.control("fi", []);
}
