//! What each event of the relay and the server changes.

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use vord::clock::{self, Millis, Moment};
use vord::control::{Reply, Request};
use vord::escapes::CANCEL;
use vord::keys::Input;
use vord::logging::OrLog;

use vord::screen::Size;
use vord::status::{Event, Source};

use super::{Parts, Supervisor, WRITE_TIMEOUT};
use crate::recorder;
use crate::relay::{self, Chunk};
use crate::server::{self, Control, Hook, ToolServer};

/// A key's echo brings a pass about this soon anyway.
const AFTER_KEY: Millis = 8;
const RESET_TERMINAL: &[u8] = b"\x1bc";

impl Supervisor {
    pub(super) fn on_relay(&mut self, event: relay::Event) {
        let now = Moment::now();
        let tracker = &mut self.parts.tracker;
        match event {
            relay::Event::Output(chunk) => return self.on_output(&chunk, now),
            relay::Event::Input(input, read_at) => {
                tracker.input(input, read_at);
                if input == Input::Typed {
                    self.typist.note_key(read_at);
                }
                return self.pass_within(AFTER_KEY);
            }
            relay::Event::Typist(event) => self.on_input_event(event, now),
            relay::Event::Started(pid) => {
                tracker.record.pid = Some(pid);
                self.foreground = Some(pid);
                recorder::clean_up_in_background(self.parts.settings.clone());
            }
            relay::Event::Skipped => {
                // The rest of a sequence that was open will not come.
                tracker.output(&[CANCEL], now);
                if let Some(recorder) = &mut self.parts.recorder {
                    recorder.skip();
                }
            }
            relay::Event::Foreground(group) => {
                if self.foreground.replace(group) != Some(group) {
                    tracker.foreground_changed(tracker.record.pid == Some(group), now);
                }
            }
            relay::Event::Resized(size) => self.on_resize(size, now),
            relay::Event::Stalled(is_stalled) => tracker.record.output_stalled = is_stalled,
            relay::Event::Terminating => tracker.apply(Event::Terminating, Source::Process, now),
            relay::Event::Suspending(waiting) => {
                tracker.apply(Event::Suspended(true), Source::Process, now);
                self.publish(now);
                self.parts.publisher.written().wait();
                drop(waiting);
            }
            relay::Event::Resumed => tracker.apply(Event::Suspended(false), Source::Process, now),
            // It ends the loop, and never gets here.
            relay::Event::Exited(_) => {}
        }
        self.pass_within(0);
    }

    pub(super) fn on_server(&mut self, event: server::Event) {
        match event {
            server::Event::Hook(hook) => self.hooks.push(hook, clock::awake()),
            server::Event::Respond(respond) => self.on_order(respond),
            server::Event::ToolServer(server) => self.admit(server),
            server::Event::Receipt(receipt) => {
                let Parts { notes, tracker, .. } = &mut self.parts;
                notes.delivered(&receipt, &mut tracker.record);
                self.parts.messages.take_receipt(&receipt);
            }
            server::Event::Control(Control {
                request,
                deadline,
                reply,
            }) => {
                let outcome = self.carry_out(request, deadline);
                reply.send(outcome).or_log("reply to a request");
            }
        }
        self.pass_within(0);
    }

    pub(super) fn apply_due_hooks(&mut self) {
        for hook in self.hooks.take_due(clock::awake()) {
            self.apply_hook(hook);
        }
    }

    pub(super) fn apply_hook(&mut self, hook: Hook) {
        let is_from_job = self.job_pid() == Some(hook.parent);
        let tracker = &mut self.parts.tracker;
        let is_agents = is_from_job
            || tracker.adapter().claims(&hook.payload)
            || self.hook_parent.is_agent(hook.parent, tracker.record.pid);
        if !is_agents {
            return;
        }
        tracker.hook(&hook.payload, Moment::now());
        self.may_have_new_files = true;
        if self.parts.messages.waiting() > 0 {
            // Which of them may reach the agent depends on its mode, which only a file may tell.
            self.read_files();
            self.may_have_new_files = true;
        }
        let Parts {
            notes,
            tracker,
            messages,
            ..
        } = &mut self.parts;
        if let Some(answer) = notes.answer(&hook.payload, &mut tracker.record, messages) {
            hook.answer.send(answer).or_log("answer a hook");
        }
    }

    /// A nested agent inherits the socket, so a tool server counts by its parent, as a hook does.
    fn admit(&mut self, ToolServer { parent, session }: ToolServer) {
        if !self.parts.settings.tools {
            return;
        }
        let record = &self.parts.tracker.record;
        if self.job_pid() == Some(parent) || self.hook_parent.is_agent(parent, record.pid) {
            let told = session.send(record.id.clone());
            told.or_log("answer a tool server");
        }
    }

    fn on_output(&mut self, chunk: &Chunk, now: Moment) {
        self.typist.note_output(chunk.end, now);
        if let Some(delay) = self.typist.due(now) {
            self.pass_within(delay);
        }
        if chunk.is_private != self.in_private_output {
            self.on_privacy(chunk.is_private, now);
        }
        let Parts {
            tracker, recorder, ..
        } = &mut self.parts;
        if let Some(recorder) = recorder {
            recorder.output(&chunk.bytes, tracker.emulator(), now);
        }
        if tracker.output(&chunk.bytes, now) {
            self.may_have_new_files = true;
            self.pass_within(0);
        } else if let Some(delay) = tracker.next_tick(now) {
            self.pass_within(delay);
        }
    }

    fn on_privacy(&mut self, is_private: bool, now: Moment) {
        self.in_private_output = is_private;
        let Some(recorder) = &mut self.parts.recorder else {
            return;
        };
        recorder.set_paused(is_private);
        if !is_private {
            // What the private session left on the screen would get into the next snapshot.
            self.parts.tracker.output(RESET_TERMINAL, now);
        }
    }

    fn on_resize(&mut self, size: Size, now: Moment) {
        let tracker = &mut self.parts.tracker;
        if size.usable() == tracker.emulator().screen().size() {
            return;
        }
        tracker.resize(size);
        if let Some(recorder) = &mut self.parts.recorder {
            recorder.resize(size, now);
        }
    }

    /// A change counts only once it is on disk, so that the caller's next read sees it. No other
    /// event is taken meanwhile, so one that fails can be undone exactly.
    fn carry_out(&mut self, request: Request, deadline: Millis) -> Reply {
        let now = Moment::now();
        if now.awake > deadline {
            return Reply::Expired;
        }
        let before = self.parts.tracker.record.clone();
        if let Err(error) = request.apply(&mut self.parts.tracker.record, now) {
            return Reply::Refused(format!("{error:#}"));
        }
        self.publish(now);
        let left = Duration::from_millis(deadline.abs_diff(now.awake)).min(WRITE_TIMEOUT);
        let failure = match self.parts.publisher.written().0.recv_timeout(left) {
            Ok(Ok(())) if clock::awake() <= deadline => return Reply::Applied,
            Ok(Ok(())) | Err(RecvTimeoutError::Timeout) => Reply::Expired,
            Ok(Err(cause)) => Reply::Refused(format!("{cause}; nothing was changed")),
            Err(RecvTimeoutError::Disconnected) => {
                Reply::Refused("the session cannot write its record".to_owned())
            }
        };
        self.parts.tracker.record = before;
        self.publish(Moment::now());
        failure
    }
}
