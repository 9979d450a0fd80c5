//! The thread that owns the session's state, and takes the relay's and the server's events in order.
//!
//! `events` says what each event changes. After some have come, or when a timer is due, a pass
//! reads the agent's files and tells the record, the terminal and the alerts.

mod after_limit;
mod announcement;
mod boxes;
mod cwd;
mod ending;
mod event_queue;
mod events;
mod hook_parent;
mod hook_queue;
mod publisher;
mod quota;
mod respond;
mod route;
mod typist;
mod wake;
mod window_name;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use vord::alert::session::{Alerts, Circumstances};
use vord::clock::{Millis, Moment, SECOND};
use vord::follower::Follower;
use vord::logging::OrLog;
use vord::process::spawn_thread;
use vord::record::{Kind, Record, Recording, Transition};
use vord::store::Session;
use vord::summary::Summary;
use vord::tracker::Tracker;
use vord::typing::boxes::Identity;

pub use event_queue::EventQueue;
pub use publisher::Publisher;

use crate::messages::{Children, Messages, Reports};
use crate::notes::Notes;
use crate::recorder::Recorder;
use crate::relay::{self, Announcement, Handle};
use crate::server::Server;
use crate::settings::Settings;
use after_limit::AfterLimit;
use cwd::Cwd;
use event_queue::Incoming;
use hook_parent::HookParent;
use hook_queue::HookQueue;
use publisher::WRITE_TIMEOUT;
use route::Route;
use typist::Typist;
use wake::Waking;
use window_name::WindowName;

/// A working record is written at least this often, or it would read as stale.
const HEARTBEAT: Millis = 30 * SECOND;
const MAX_TRANSITIONS: usize = 10;

/// What a supervisor is made of. From then on, nothing else can reach any of it.
pub struct Parts {
    pub settings: Arc<Settings>,
    pub tracker: Tracker,
    pub files: Follower,
    pub notes: Notes,
    pub messages: Messages,
    pub reports: Reports,
    pub children: Children,
    pub alerts: Alerts,
    pub publisher: Publisher,
    pub recorder: Option<Recorder>,
    pub server: Option<Server>,
    pub terminal: Option<Handle>,
}

/// The supervisor's thread, from outside.
pub struct Running {
    ended: Receiver<()>,
}

impl Running {
    /// Waits for the session to be closed, which [`relay::Event::Exited`] sets off. If that takes
    /// too long, the session will read as interrupted.
    pub fn join(self) {
        if self.ended.recv_timeout(WRITE_TIMEOUT) == Err(RecvTimeoutError::Timeout) {
            log::warn!("exiting before the session is closed");
        }
    }
}

/// Returns once the first record is written: the agent's first act may be to ask for its session.
pub fn start(parts: Parts, queue: EventQueue) -> Result<Running> {
    let queue = queue.into_receiver();
    let (opened, is_open) = mpsc::channel();
    let (is_running, ended) = mpsc::channel();
    let mut supervisor = Supervisor::new(parts);
    spawn_thread("supervisor", move || {
        supervisor.publish(Moment::now());
        let written = supervisor.parts.publisher.written();
        opened.send(written).or_log("hand over the first write");
        supervisor.run(&queue);
        drop(is_running);
    })?;
    is_open.recv()?.wait();
    Ok(Running { ended })
}

struct Supervisor {
    parts: Parts,
    hooks: HookQueue,
    hook_parent: HookParent,
    route: Route,
    cwd: Cwd,
    typist: Typist,
    after_limit: AfterLimit,
    /// When a quota reading last could not be stored.
    quota_failed: Option<Moment>,
    waking: Waking,
    /// The serial number of the last order that took keys.
    tickets: u64,
    /// The box that was last read, and the serial number that it had.
    last_read: Option<(u64, Identity)>,
    window_name: WindowName,
    /// The process group that has the agent's terminal.
    foreground: Option<u32>,
    /// A report or a hook has come, so the agent may have opened a new file.
    may_have_new_files: bool,
    /// The last output came from a session further in that must not be recorded.
    in_private_output: bool,
    published: Option<Record>,
    announced: Announcement,
    /// When the next pass is due.
    next_pass: Moment,
}

impl Supervisor {
    fn new(parts: Parts) -> Self {
        Self {
            parts,
            hooks: HookQueue::default(),
            hook_parent: HookParent::default(),
            route: Route::default(),
            cwd: Cwd::default(),
            typist: Typist::default(),
            after_limit: AfterLimit::default(),
            quota_failed: None,
            waking: Waking::default(),
            tickets: 0,
            last_read: None,
            window_name: WindowName::default(),
            foreground: None,
            may_have_new_files: true,
            in_private_output: false,
            published: None,
            announced: Announcement::default(),
            next_pass: Moment::now() + HEARTBEAT,
        }
    }

    fn run(mut self, queue: &Receiver<Incoming>) {
        loop {
            let wait = self.next_pass.since(Moment::now()).max(0);
            match queue.recv_timeout(Duration::from_millis(wait.unsigned_abs())) {
                Ok(Incoming::Relay(relay::Event::Exited(exit))) => return self.close(exit),
                Ok(Incoming::Relay(event)) => self.guarded(|own| own.on_relay(event)),
                Ok(Incoming::Server(event)) => self.guarded(|own| own.on_server(event)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let now = Moment::now();
            if now.since(self.next_pass) >= 0 {
                // This stands if the pass panics.
                self.next_pass = now + SECOND;
                self.guarded(Self::pass);
            }
        }
    }

    /// A panic costs one step, and not the session.
    fn guarded(&mut self, step: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| step(self))).is_err() {
            log::warn!("a step was cut short by a panic");
        }
    }

    /// Makes sure that a pass comes within `delay`.
    fn pass_within(&mut self, delay: Millis) {
        let due = Moment::now() + delay;
        if due.since(self.next_pass) < 0 {
            self.next_pass = due;
        }
    }

    fn pass(&mut self) {
        self.apply_due_hooks();
        self.read_files();
        self.route_hooks();
        self.check_surroundings();
        self.window_name.update(&mut self.parts.tracker.record);

        let now = Moment::now();
        self.parts.tracker.tick(now);
        let quota_due = self.follow_quota(now);
        let limit_due = self.continue_after_limit(now);
        let typist_due = self.type_on(now);
        let wake_due = self.wake_for_messages(now);
        let Parts {
            settings,
            reports,
            tracker,
            recorder,
            files,
            ..
        } = &mut self.parts;
        let recorder_due = recorder
            .as_mut()
            .and_then(|recorder| recorder.tick(tracker.emulator(), now));
        let dues = [
            tracker.next_tick(now),
            recorder_due,
            quota_due,
            limit_due,
            typist_due,
            wake_due,
            reports.follow(&settings.store, &tracker.record, now),
            files.due(&tracker.record, now),
            self.cwd.due(&tracker.record.facts, now),
            self.hooks.due(now.awake),
        ];
        let rest = dues.into_iter().flatten().fold(HEARTBEAT, Millis::min);
        self.next_pass = now + rest.max(1);

        self.publish(now);
        self.announce(now);
        self.alert(now);
    }

    /// The agent itself, behind any launcher.
    fn agent_pid(&self) -> Option<u32> {
        self.hook_parent.pid().or(self.parts.tracker.record.pid)
    }

    /// The process that the agent has moved the conversation to.
    fn job_pid(&self) -> Option<u32> {
        self.parts.tracker.adapter().job()?.pid
    }

    fn read_files(&mut self) {
        if let Some(pid) = self.agent_pid() {
            let must_search = std::mem::take(&mut self.may_have_new_files);
            let Parts { files, tracker, .. } = &mut self.parts;
            files.read(tracker, pid, must_search);
        }
    }

    fn route_hooks(&mut self) {
        let Parts {
            settings, tracker, ..
        } = &self.parts;
        if settings.hooks {
            self.route
                .follow(tracker.adapter().job(), &tracker.record, &settings.store);
        }
    }

    /// Follows the agent's directory, and puts back what went with a deleted state directory.
    fn check_surroundings(&mut self) {
        let now = Moment::now();
        let pid = match self.parts.tracker.record.kind {
            Kind::Agent => self.job_pid().or(self.agent_pid()),
            _ => self.foreground,
        };
        let Some(pid) = pid else { return };
        if !self.cwd.may_check(now) {
            return;
        }
        if let Some(place) = self.cwd.check(pid, now) {
            self.parts.tracker.record.place = place;
        }
        if let Some(server) = &mut self.parts.server {
            server.repair().or_log("repair the socket");
        }
        self.parts.publisher.check();
    }

    /// Hands the record to the publisher, if it has changed.
    fn publish(&mut self, now: Moment) {
        let record = &mut self.parts.tracker.record;
        note_transition(record, now);
        let needs_heartbeat = record.facts.is_busy() && now.since(record.refreshed) >= HEARTBEAT;
        if self.published.as_ref() == Some(record) && !needs_heartbeat {
            return;
        }
        record.refreshed = now;
        self.published = Some(record.clone());
        self.parts.publisher.publish(record.clone());
    }

    fn announce(&mut self, now: Moment) {
        let announcement = announcement::of(&self.parts.tracker, now);
        if let Some(terminal) = &self.parts.terminal
            && announcement != self.announced
        {
            terminal.announce(announcement.clone());
            self.announced = announcement;
        }
    }

    fn alert(&mut self, now: Moment) {
        if !self.parts.alerts.are_on() {
            return;
        }
        let record = &self.parts.tracker.record;
        let circumstances = Circumstances {
            is_muted: record.facts.focused.is_some() || record.facts.parked.is_some(),
            is_private: record.launch.recording == Recording::Refused || self.in_private_output,
            may_have_guest: record.kind != Kind::Agent,
            may_have_other_watchers: false,
        };
        let session = Summary::of(&Session::new(record.clone(), true, now));
        if let Some(sequence) = self.parts.alerts.observe(session, &circumstances, now)
            && let Some(terminal) = &self.parts.terminal
        {
            terminal.inject(sequence.as_bytes());
        }
    }
}

fn note_transition(record: &mut Record, now: Moment) {
    let status = record.facts.status(now);
    let transitions = &mut record.transitions;
    if let Some(last) = transitions.last()
        && last.state == status.state
        && last.reason == status.reason
    {
        return;
    }
    transitions.push(Transition {
        at: now.wall,
        state: status.state,
        reason: status.reason,
    });
    transitions.drain(..transitions.len().saturating_sub(MAX_TRANSITIONS));
}
