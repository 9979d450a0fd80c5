//! What goes from the user to the agent: keys, signals, resizes, and the stop and start of its job.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::Arc;

use signal_hook::consts::{SIGCONT, SIGHUP, SIGTERM, SIGTSTP, SIGWINCH};
use vord::clock::Moment;
use vord::status::Event;

use super::output::Output;
use super::read;
use super::window::{self, Window};
use crate::live::Live;
use crate::signals;

#[derive(Clone)]
pub struct Job {
    pub master: Arc<File>,
    pub live: Arc<Live>,
    pub window: Arc<Window>,
    pub agent: u32,
    pub leader: u32,
}

impl Job {
    pub fn copy_input(&self) {
        let mut buffer = [0; 4096];
        let mut keys = vord::keys::Keys::default();
        while let Some(bytes) = read(io::stdin().as_fd(), &mut buffer) {
            let read_at = Moment::now();
            if (&*self.master).write_all(bytes).is_err() {
                return;
            }
            for input in keys.read(bytes, read_at) {
                self.live.input(input, read_at);
            }
        }
        self.pass_on(SIGHUP);
    }

    pub fn pass_on(&self, signal: i32) {
        if matches!(signal, SIGHUP | SIGTERM) {
            self.live.tell(Event::Terminating);
        }
        match signal {
            SIGWINCH => self.resize(),
            // Someone stopped the wrapper alone, and the shell has had the terminal since.
            SIGCONT => {
                self.window.make_raw_again();
                self.resize();
            }
            SIGHUP => signals::send(self.leader, signal),
            SIGTSTP => signals::send_to_group(self.agent, signal),
            _ => signals::send(self.agent, signal),
        }
    }

    fn resize(&self) {
        // The emulator first, or it would read the agent's redraw at the old size.
        self.live.resize(window::size());
        window::copy_size(self.master.as_fd());
    }

    pub fn suspend(&self, output: &Output) {
        output.drain();
        self.live.tell(Event::Suspended(true));
        self.live.flush();
        self.window.lend(signals::stop_own_job);
        self.resize();
        self.live.tell(Event::Suspended(false));
        signals::send_to_group(self.agent, SIGCONT);
    }
}
