//! The ways out for an alert: the terminal itself, the desktop, and the user's command.

use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use vord::config::notify::{Notify, Program, Signal};
use vord::env::variable;
use vord::process::Subprocess;
use vord::store::Session;
use vord::text::{Target, escape};

use super::detector::Alert;
use crate::relay::Handle;
use crate::settings::Settings;

const TIMEOUT: Duration = Duration::from_secs(30);
/// More programs than this at once are hanging, and another would hang too.
const MAX_RUNNING: usize = 16;
const LAST_START: Duration = Duration::from_secs(1);

pub struct Channels {
    settings: Arc<Settings>,
    /// Each program's thread holds a copy.
    running: Arc<()>,
    /// Closes once the last alert's programs have started.
    starting: Option<Receiver<()>>,
}

impl Channels {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            running: Arc::default(),
            starting: None,
        }
    }

    pub fn send(&mut self, alert: &Alert, session: &Session, terminal: Option<&Handle>) {
        let notify = &self.settings.config.notify;
        if let Some((signal, terminal)) = notify.terminal.zip(terminal) {
            terminal.inject(sequence(signal, alert, is_under_tmux(session)).as_bytes());
        }
        let (started, starting) = mpsc::channel();
        self.starting = Some(starting);
        let desktop = notify.desktop.then(|| ("notify.desktop", desktop(alert)));
        let own = notify
            .command
            .as_ref()
            .map(|program| ("notify.command", own(program, alert)));
        for (key, mut command) in desktop.into_iter().chain(own) {
            if Arc::strong_count(&self.running) > MAX_RUNNING {
                return;
            }
            let (input, started) = (
                format!(
                    "{}\n",
                    serde_json::json!(vord::summary::Summary::of(session))
                ),
                started.clone(),
            );
            let (running, on_terminal) = (self.running.clone(), self.settings.on_terminal);
            let _ = std::thread::Builder::new().spawn(move || {
                let subprocess = Subprocess::start(&mut command, input.as_bytes());
                drop(started);
                // On a terminal the warning waits for the agent's end. Elsewhere stderr is the agent's alone.
                if let Err(error) = subprocess.and_then(|subprocess| subprocess.finish(TIMEOUT))
                    && on_terminal
                {
                    crate::warnings::warn(format!("{key}: {error:#}"));
                }
                drop(running);
            });
        }
    }

    /// The wrapper is about to exit. A program that has started runs on without it.
    pub fn wait_for_start(&mut self) {
        if let Some(starting) = self.starting.take() {
            let _ = starting.recv_timeout(LAST_START);
        }
    }
}

/// Across SSH only `TERM` tells of the tmux on the near side.
fn is_under_tmux(session: &Session) -> bool {
    let term = variable("TERM")
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    session.record.terminal.is_tmux()
        || term.starts_with("tmux")
        || term.starts_with("screen") && variable("STY").is_none()
}

fn sequence(signal: Signal, Alert { title, text, .. }: &Alert, under_tmux: bool) -> String {
    let bare = match signal {
        // tmux wants to see a bell: it marks the window, and rings on.
        Signal::Bell => return "\x07".to_owned(),
        Signal::Osc9 => format!("\x1b]9;{title}: {text}\x07"),
        Signal::Osc777 => {
            format!(
                "\x1b]777;notify;{};{}\x07",
                title.replace(';', ","),
                text.replace(';', ",")
            )
        }
    };
    if under_tmux {
        format!("\x1bPtmux;\x1b{bare}\x1b\\")
    } else {
        bare
    }
}

fn desktop(Alert { title, text, .. }: &Alert) -> Command {
    let mut command = Command::new(Notify::DESKTOP_PROGRAM);
    if cfg!(target_os = "macos") {
        let script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
        command.args(["-e", script, "--", title, text]);
    } else {
        // notify-send reads backslash escapes in the body, and the desktop reads markup.
        command.args([
            "--app-name=vord",
            "--",
            title,
            &escape(text, Target::Pango).replace('\\', "\\\\"),
        ]);
    }
    command
}

fn own(Program(words): &Program, alert: &Alert) -> Command {
    let mut command = Command::new(&words[0]);
    let occasion = serde_json::json!(alert.occasion);
    command
        .args(&words[1..])
        .env("VORD_ALERT", occasion.as_str().unwrap_or_default());
    command
        .env("VORD_ALERT_TITLE", &alert.title)
        .env("VORD_ALERT_TEXT", &alert.text);
    command
}
