//! Runs an agent, or any command, and keeps its session's record.

mod child;
mod launch;
mod messages;
mod notes;
mod recorder;
mod relay;
mod select;
mod server;
mod settings;
mod signals;
mod supervisor;
mod uninstall;
mod warnings;

use std::io::{self, Write};
use std::process::ExitCode;

use launch::Options;

const PROGRAM: &str = "vord-wrap";

fn main() -> ExitCode {
    vord::cli::start(PROGRAM);
    if let Some(code) = relay::leader::run_if_asked(launch::variables_in_new_session) {
        return code;
    }
    let options = Options::read();
    let result = if options.uninstall {
        uninstall::run()
    } else if options.list_agents {
        list_agents()
    } else {
        launch::run(&options)
    };
    vord::cli::finish(PROGRAM, result)
}

fn list_agents() -> anyhow::Result<ExitCode> {
    for agent in vord::agents::ALL {
        writeln!(io::stdout(), "{}", agent.name)?;
    }
    Ok(ExitCode::SUCCESS)
}
