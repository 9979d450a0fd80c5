//! Builds the session's parts, and runs the agent among them.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use anyhow::Result;
use jiff::tz::TimeZone;
use vord::agents;
use vord::alert::session::Alerts;
use vord::env::{SESSION_VARIABLE, variable};
use vord::follower::Follower;
use vord::record::{Kind, Record, Recording};
use vord::store::Lease;
use vord::text::show_path;
use vord::tracker::{Guests, Tracker};

use crate::child::{Child, Exit};
use crate::messages::{Children, Messages, Reports};
use crate::notes::Notes;
use crate::recorder::Recorder;
use crate::relay::{self, Event, Job, Relay, window};
use crate::server::Server;
use crate::settings::Settings;
use crate::supervisor::{self, EventQueue, Parts, Publisher, Running};
use crate::warnings::{self, warn};

/// A session that lacks only its agent.
pub struct Session {
    supervisor: Running,
    /// `None` if the agent gets the wrapper's own descriptors.
    relay: Option<Relay>,
    emit: relay::Emit,
}

impl Session {
    /// Starts every thread that the session cannot do without, before the agent is started.
    pub fn open(
        settings: &Arc<Settings>,
        lease: Lease,
        mut record: Record,
        server: Option<Server>,
        queue: EventQueue,
    ) -> Result<Self> {
        if let Some(server) = &server {
            record.socket = Some(server.path().to_string_lossy().into_owned());
        }
        let emit = queue.for_relay();
        // Read before the relay opens, which reports any later size.
        let size = window::size();
        let mut relay = None;
        if settings.on_terminal {
            match Relay::open(emit.clone(), private_id(&record)) {
                Ok(opened) => relay = Some(opened),
                Err(error) => warn(format!("{error:#}; vord cannot see the screen")),
            }
        }
        let (relay, terminal) = relay.unzip();

        let can_deliver = terminal.is_some() || settings.takes_notes();
        record.messages = (record.kind == Kind::Agent && can_deliver).then_some(0);

        let config = &settings.config;
        let profile = agents::profile(&record.command, config);
        let guests = match record.kind {
            Kind::Agent => None,
            _ => Some(Guests::new(agents::guest_profiles(config))),
        };
        let parts = Parts {
            settings: settings.clone(),
            files: Follower::new(settings.agent),
            notes: Notes::new(settings.clone()),
            messages: Messages::new(settings.store.clone()),
            reports: Reports::new(&settings.store, &record),
            children: Children::of(&settings.store, &record),
            alerts: alerts(settings),
            publisher: Publisher::start(settings.clone(), lease)?,
            recorder: Recorder::start(settings, &record, size),
            tracker: Tracker::new(record, profile, guests, size, TimeZone::system()),
            server,
            terminal,
        };
        Ok(Self {
            supervisor: supervisor::start(parts, queue)?,
            relay,
            emit,
        })
    }

    /// Runs the agent to its end, and closes the session.
    pub fn run(self, child: &Child) -> Exit {
        let result = match self.relay {
            Some(relay) => run_on_pty(relay, child, &self.emit),
            None => relay::direct::run(child, self.emit.clone()).map(|exit| {
                (self.emit)(Event::Exited(exit));
                Ended {
                    exit,
                    can_warn: true,
                }
            }),
        };
        let ended = match result {
            Ok(ended) => ended,
            Err(error) => return give_up(&error, child, &self.emit, self.supervisor),
        };
        self.supervisor.join();
        warnings::hold(!ended.can_warn);
        ended.exit
    }
}

struct Ended {
    exit: Exit,
    /// False if the terminal takes no output, so that a warning would hang the wrapper.
    can_warn: bool,
}

fn run_on_pty(relay: Relay, child: &Child, emit: &relay::Emit) -> io::Result<Ended> {
    let mut job = Job::start(relay, child)?;
    warnings::hold(true);
    let exit = job.run();
    // The light must not wait for a terminal that is slow to take the last output.
    emit(Event::Exited(exit));
    let can_warn = job.finish(exit);
    Ok(Ended { exit, can_warn })
}

/// Closes a session whose agent could not be started. If only a further process was lacking, the
/// agent takes the wrapper's.
fn give_up(error: &io::Error, child: &Child, emit: &relay::Emit, supervisor: Running) -> Exit {
    let exit = Exit::unstarted(error);
    emit(Event::Exited(exit));
    supervisor.join();
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::OutOfMemory => {
            run_bare(child, &format!("cannot start a process: {error}"))
        }
        _ => child.failed(error),
    }
}

/// Replaces the wrapper with the agent, when vord cannot run beside it.
pub fn run_bare(child: &Child, cause: &str) -> Exit {
    warn(format!(
        "{cause}; {} runs without vord",
        show_path(&child.words[0])
    ));
    child.exec()
}

/// The session's id, if it must not be recorded and a vord-wrap further out could be recording.
fn private_id(record: &Record) -> Option<String> {
    let may_be_nested = variable(SESSION_VARIABLE).is_some() || variable("SSH_TTY").is_some();
    let is_private = record.launch.recording == Recording::Refused;
    (is_private && may_be_nested).then(|| record.id.clone())
}

/// On a terminal a channel's failure is told after the agent's end. Elsewhere stderr is the
/// agent's.
fn alerts(settings: &Settings) -> Alerts {
    let report: fn(String) = if settings.on_terminal {
        crate::warnings::warn
    } else {
        |_| log::warn!("an alert's program has failed")
    };
    Alerts::new(
        settings.config.notify.clone(),
        settings.store.clone(),
        report,
    )
}
