//! Without a terminal, or in a print mode, the agent gets the wrapper's own descriptors: no byte passes through vord.

use std::os::unix::process::ExitStatusExt;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use vord::status::Event;

use crate::child::{Child, Exit};
use crate::signals::{self, Caught};
use crate::supervisor::Supervisor;

pub fn run(child: &Child, mut supervisor: Supervisor) -> Exit {
    supervisor.open();
    let caught = Caught::new(&[]);
    let mut process = match child.command().spawn() {
        Ok(process) => process,
        Err(error) => return supervisor.start(None, None).finish(child.failed(&error)),
    };
    let (pid, live) = (process.id(), supervisor.live());
    let supervisor = supervisor.start(Some(pid), None);
    if let Ok(caught) = caught {
        caught.each(move |signal, from_process| {
            if matches!(signal, SIGHUP | SIGTERM) {
                live.tell(Event::Terminating);
            }
            // The terminal's keys have signalled the agent already.
            if from_process || !matches!(signal, SIGINT | SIGQUIT) {
                signals::send(pid, signal);
            }
        });
    }
    let status = process.wait().ok();
    let signal = status.and_then(|status| status.signal());
    let exit = signal.map_or_else(
        || Exit::Code(status.and_then(|status| status.code()).unwrap_or(1)),
        Exit::Signal,
    );
    supervisor.finish(exit)
}
