//! The thread that keeps the session: it reads the agent's files, runs the timers, and writes the record.
//! The relay never waits for it, so a slow or full disk does not reach the agent.

mod cwd;
mod publisher;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::Result;
use jiff::tz::TimeZone;
use vord::agents::{self, Follower};
use vord::clock::{Millis, Moment, SECOND};
use vord::control::Request;
use vord::disk;
use vord::record::{Kind, Record};
use vord::status::{Event, Source};
use vord::store::{Lease, Session};
use vord::tracker::{Guests, Tracker};

use crate::alerts::Alerts;
use crate::child::Exit;
use crate::live::{Live, State};
use crate::notes::Notes;
use crate::recorder::{self, Recorder};
use crate::relay::{Announcement, Handle, window};
use crate::server::Server;
use crate::settings::Settings;
use crate::warnings::warn;
use cwd::Cwd;
use publisher::Publisher;

/// The exit waits this long for the last record; after that the session reads as interrupted.
const LAST_WRITE: Duration = Duration::from_secs(5);
/// A working record is written at least this often, or it would read as stale.
const HEARTBEAT: Millis = 30 * SECOND;

pub enum Message {
    Wake,
    /// Answered once the record is up to date.
    Flush(Sender<()>),
    Request(Request, Sender<Result<()>>),
    Exit(Exit, Sender<()>),
}

pub struct Supervisor {
    settings: Arc<Settings>,
    live: Arc<Live>,
    inbox: Receiver<Message>,
    server: Option<Server>,
    publisher: Publisher,
    files: Follower,
    cwd: Cwd,
    alerts: Alerts,
    relay: Option<Handle>,
}

pub struct Running(Arc<Live>);

impl Running {
    pub fn finish(self, exit: Exit) -> Exit {
        let (done, finished) = mpsc::channel();
        self.0.send(Message::Exit(exit, done));
        let _ = finished.recv_timeout(LAST_WRITE);
        exit
    }
}

impl Supervisor {
    pub fn new(settings: Arc<Settings>, lease: Lease, record: Record) -> Self {
        let (config, size) = (&settings.config, window::size());
        let guests =
            (record.kind != Kind::Agent).then(|| Guests::new(agents::guest_profiles(config)));
        let (id, (sender, inbox)) = (record.id.clone(), mpsc::channel());
        let profile = agents::profile(&record.command, config);
        let tracker = Tracker::new(record, profile, guests, size, TimeZone::system());
        let state = State {
            tracker,
            recorder: None,
            hook_parent: None,
            has_news: true,
            supervisor_wakes: 0,
        };
        let live = Arc::new(Live::new(state, sender));
        let server = Server::start(
            &settings.store,
            &id,
            live.clone(),
            Notes::new(settings.clone()),
        );
        let server = server.map_err(|error| warn(format!("{error:#}"))).ok();
        live.lock().tracker.record.socket = server
            .as_ref()
            .map(|server| server.path.to_string_lossy().into_owned());
        let (files, alerts) = (Follower::new(settings.agent), Alerts::new(settings.clone()));
        let publisher = Publisher::new(lease);
        Self {
            settings,
            live,
            inbox,
            server,
            publisher,
            files,
            cwd: Cwd::default(),
            alerts,
            relay: None,
        }
    }

    pub fn socket(&self) -> Option<PathBuf> {
        self.server.as_ref().map(|server| server.path.clone())
    }

    pub fn live(&self) -> Arc<Live> {
        self.live.clone()
    }

    /// Writes the first record, just before the agent starts: its first act may be to ask for its session.
    pub fn open(&mut self) {
        let record = self.live.lock().snapshot();
        let recorder = Recorder::start(&self.settings, &record, window::size());
        self.publisher.publish(record, Moment::now());
        self.live.lock().recorder = recorder;
    }

    pub fn start(mut self, pid: Option<u32>, relay: Option<Handle>) -> Running {
        (self.live.lock().tracker.record.pid, self.relay) = (pid, relay);
        let running = Running(self.live.clone());
        std::thread::spawn(move || self.run());
        running
    }

    fn run(mut self) {
        let settings = self.settings.clone();
        std::thread::spawn(move || {
            let _ = settings.store.sweep();
            recorder::clean_up(&settings);
        });
        loop {
            let rest = catch_unwind(AssertUnwindSafe(|| self.pass())).unwrap_or(SECOND);
            match self
                .inbox
                .recv_timeout(Duration::from_millis(rest.max(1) as u64))
            {
                Ok(Message::Request(request, reply)) => drop(reply.send(self.apply(request))),
                Ok(Message::Exit(exit, done)) => {
                    self.close(exit);
                    let _ = done.send(());
                    return;
                }
                Ok(Message::Flush(done)) => {
                    self.pass();
                    let _ = done.send(());
                }
                Ok(Message::Wake) | Err(_) => {}
            }
        }
    }

    /// Returns how long nothing needs doing.
    fn pass(&mut self) -> Millis {
        let has_news = {
            let mut state = self.live.lock();
            state.supervisor_wakes = Millis::MAX;
            std::mem::take(&mut state.has_news)
        };
        self.read_files(has_news);
        if self.cwd.follow(&self.live, self.relay.as_ref()) {
            self.repair();
        }
        let mut state = self.live.lock();
        let (
            now,
            State {
                tracker, recorder, ..
            },
        ) = (Moment::now(), &mut *state);
        tracker.tick(now);
        let recorder_due = recorder
            .as_mut()
            .and_then(|recorder| recorder.tick(tracker.emulator(), now));
        let announcement = Announcement::of(tracker, now);
        let dues = [
            tracker.next_tick(now),
            recorder_due,
            self.files.due(&tracker.record.facts, now),
            self.cwd.due(&tracker.record.facts, now),
        ];
        let rest = dues.into_iter().flatten().fold(HEARTBEAT, Millis::min);
        state.supervisor_wakes = state.supervisor_wakes.min((now + rest).awake);
        let record = state.snapshot();
        drop(state);

        self.publisher.publish(record.clone(), now);
        if let Some(relay) = &self.relay {
            relay.announce(announcement);
        }
        self.alerts
            .observe(&Session::new(record, true, now), self.relay.as_ref());
        rest
    }

    fn read_files(&mut self, has_news: bool) {
        let mut state = self.live.lock();
        if let Some(pid) = state.hook_parent.or(state.tracker.record.pid) {
            self.files.read(&mut state.tracker, pid, has_news);
        }
    }

    fn apply(&mut self, request: Request) -> Result<()> {
        let mut state = self.live.lock();
        let mut record = state.snapshot();
        request.apply(&mut record, Moment::now())?;
        state.tracker.record = record.clone();
        drop(state);
        self.publisher.publish(record, Moment::now());
        Ok(())
    }

    /// Puts back what went with a deleted state directory.
    fn repair(&mut self) {
        if let Some(server) = &mut self.server {
            let _ = server.repair();
        }
        if self.publisher.was_lost()
            && let Some(agent) = self.settings.agent.filter(|_| self.settings.hooks)
        {
            let _ = agent.write_plugin(&self.settings.store);
        }
    }

    fn close(mut self, exit: Exit) {
        self.read_files(true);
        let (now, mut state) = (Moment::now(), self.live.lock());
        let ending = exit.ending(&state.tracker.record);
        state.tracker.apply(
            Event::Exited(ending, Some(exit.code())),
            Source::Process,
            now,
        );
        let (record, advice) = (
            Record {
                socket: None,
                ..state.snapshot()
            },
            state.tracker.adapter().advice(),
        );
        // The relay has ended, so the lock holds up no one.
        if let Some(recorder) = state.recorder.take() {
            recorder.finish(state.tracker.emulator(), now);
        }
        drop((state, self.server.take()));
        self.alerts
            .observe(&Session::new(record.clone(), true, now), None);

        let marker = self
            .settings
            .store
            .root()
            .join(format!("cache/advised-{}", record.command));
        self.publisher.close(record, now);
        if let Some(advice) =
            advice.filter(|_| self.settings.hooks && self.settings.on_terminal && !marker.exists())
        {
            warn(advice.to_owned());
            let _ = disk::open(&marker);
        }
    }
}
