//! Runs an agent, or any command, and keeps its session's record.

mod alerts;
mod child;
mod launch;
mod live;
mod notes;
mod piped;
mod recorder;
mod relay;
mod server;
mod settings;
mod signals;
mod supervisor;
mod uninstall;
mod warnings;

use std::process::ExitCode;

use launch::Options;

const PROGRAM: &str = "vord-wrap";

fn main() -> ExitCode {
    vord::cli::start(PROGRAM);
    if let Some(code) = relay::leader::run_if_asked() {
        return code;
    }
    let options = Options::read();
    vord::cli::finish(
        PROGRAM,
        if options.uninstall {
            uninstall::run()
        } else {
            launch::run(options)
        },
    )
}
