//! From the agent to the terminal. Bytes go out first, and only then to the emulator.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::stdio::stdout;
use vord::clock::Moment;
use vord::report::{self, INTRODUCER, TERMINATOR};
use vord::status::State;
use vord::tracker::Tracker;

use super::scanner::{Announcement, Scanner};
use crate::live::Live;

/// How far the terminal may get ahead of the emulator. A read holds about 4 KiB.
const READS_WAITING: usize = 8;
/// A PTY that has been silent this long holds no more of what the agent wrote.
const DRAINED: Duration = Duration::from_millis(30);
/// A process that outlives the agent can keep writing. This is far more than a PTY buffers.
const MAX_LEFT: u64 = 256 * 1024;
const MAX_TRICKLE: Duration = Duration::from_millis(500);

impl Announcement {
    pub fn of(tracker: &Tracker, now: Moment) -> Self {
        let status = tracker.record.facts.status(now);
        let Some(subject) = tracker
            .subject()
            .filter(|_| status.state != State::Starting)
        else {
            return Self::default();
        };
        let marks = subject
            .title_marks
            .filter(|_| !tracker.terminal_reads_reports());
        let mark = marks.map_or("", |[working, resting]| {
            if status.raw_state == State::Working {
                working
            } else {
                resting
            }
        });
        Self {
            report: Some(report::outward(&subject.app, &status)),
            mark,
        }
    }
}

#[derive(Default)]
struct Pending {
    announcement: Announcement,
    sequences: Vec<u8>,
    is_new: bool,
}

#[derive(Default)]
pub struct Output {
    /// Held while writing to the terminal. Gone once the terminal has been given back.
    scanner: Mutex<Option<Scanner>>,
    pending: Mutex<Pending>,
    has_pending: Condvar,
    copied: AtomicU64,
    /// Reads that the terminal or the emulator has not yet taken.
    under_way: AtomicUsize,
    has_ended: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output {
    pub fn start(master: Arc<File>, live: Arc<Live>) -> Arc<Self> {
        let output = Arc::new(Self {
            scanner: Mutex::new(Some(Scanner::default())),
            ..Self::default()
        });
        let (copier, announcer) = (output.clone(), output.clone());
        let (watcher, (to_emulator, written)) =
            (output.clone(), mpsc::sync_channel::<Vec<u8>>(READS_WAITING));
        std::thread::spawn(move || copier.copy(&master, &to_emulator));
        std::thread::spawn(move || watcher.emulate(&written, &live));
        std::thread::spawn(move || announcer.deliver());
        output
    }

    pub fn announce(&self, announcement: Announcement) {
        let mut pending = lock(&self.pending);
        if pending.announcement != announcement {
            (pending.announcement, pending.is_new) = (announcement, true);
            self.has_pending.notify_one();
        }
    }

    pub fn inject(&self, sequence: &[u8]) {
        let mut pending = lock(&self.pending);
        pending.sequences.extend(sequence);
        pending.is_new = true;
        self.has_pending.notify_one();
    }

    /// Waits until the terminal has all that the agent wrote, however slowly it takes it.
    pub fn drain(&self) {
        let (first, began) = (self.copied.load(SeqCst), Instant::now());
        let (mut last, mut last_at, mut spent_writing) = (first, began, Duration::ZERO);
        while !self.has_ended.load(SeqCst) && last_at.elapsed() < DRAINED {
            let step = Instant::now();
            std::thread::sleep(Duration::from_millis(1));
            let (copied, is_copying) = (self.copied.load(SeqCst), self.under_way.load(SeqCst) > 0);
            if is_copying || copied != last {
                (last, last_at) = (copied, Instant::now());
            }
            spent_writing += if is_copying {
                step.elapsed()
            } else {
                Duration::ZERO
            };
            if copied - first > MAX_LEFT
                || began.elapsed().saturating_sub(spent_writing) > MAX_TRICKLE
            {
                return;
            }
        }
    }

    /// Undoes the modes that the agent left on. Nothing is written after this.
    pub fn finish(&self, died: bool) {
        self.drain();
        if let Some(scanner) = lock(&self.scanner).take() {
            write(&scanner.finish(died));
        }
    }

    fn copy(&self, mut master: &File, to_emulator: &SyncSender<Vec<u8>>) {
        let (mut buffer, mut rewritten) = (vec![0; 8 * 1024], Vec::<u8>::new());
        while let Some(bytes) = super::read(master.as_fd(), &mut buffer) {
            self.under_way.fetch_add(1, SeqCst);
            if let Some(scanner) = &mut *lock(&self.scanner) {
                rewritten.clear();
                // The answer must come before the terminal's to the query that follows. An agent that
                // reads no input gets none, since waiting for it here could be a deadlock.
                if scanner.scan(bytes, &mut rewritten) && has_room(master) {
                    let _ = master.write_all(format!("{INTRODUCER}?{TERMINATOR}").as_bytes());
                }
                write(&rewritten);
            }
            let _ = to_emulator.send(bytes.to_vec());
        }
    }

    /// Parsing costs more than copying, so the two run side by side.
    fn emulate(&self, written: &Receiver<Vec<u8>>, live: &Live) {
        while let Ok(first) = written.recv() {
            let reads: Vec<Vec<u8>> = [first]
                .into_iter()
                .chain(written.try_iter().take(READS_WAITING))
                .collect();
            let bytes = reads.concat();
            live.output(&bytes);
            self.copied.fetch_add(bytes.len() as u64, SeqCst);
            self.under_way.fetch_sub(reads.len(), SeqCst);
        }
        self.has_ended.store(true, SeqCst);
    }

    /// On a thread of its own, so that a terminal that has stopped reading does not stop the supervisor.
    fn deliver(&self) {
        loop {
            let waited = self
                .has_pending
                .wait_while(lock(&self.pending), |pending| !pending.is_new);
            let mut pending = waited.unwrap_or_else(PoisonError::into_inner);
            let (announcement, sequences) = (
                pending.announcement.clone(),
                std::mem::take(&mut pending.sequences),
            );
            pending.is_new = false;
            drop(pending);
            if let Some(scanner) = &mut *lock(&self.scanner) {
                write(&scanner.announce(announcement, &sequences));
            }
        }
    }
}

fn has_room(master: &File) -> bool {
    // An error is no "no": on macOS, poll does not work on every terminal.
    rustix::event::poll(
        &mut [PollFd::new(master, PollFlags::OUT)],
        Some(&Timespec::default()),
    ) != Ok(0)
}

/// A terminal that is gone takes nothing, and the hang-up follows.
fn write(mut bytes: &[u8]) {
    while !bytes.is_empty() {
        match super::patiently(stdout(), PollFlags::OUT, || {
            Ok(rustix::io::write(stdout(), bytes)?)
        }) {
            Ok(length @ 1..) => bytes = &bytes[length..],
            _ => return,
        }
    }
}
