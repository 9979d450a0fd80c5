//! `--alerts`: a watcher alerts for the sessions that no wrapper on this machine speaks for.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use vord::alert::session::{Alerts, Circumstances};
use vord::config::Config;
use vord::config::notify::Notify;
use vord::logging::OrLog;
use vord::store::Store;
use vord::summary::Summary;
use vord::text::show_path;

use crate::overview::Overview;

/// Whether the user is looking at such a session is not known.
const CIRCUMSTANCES: Circumstances = Circumstances {
    is_muted: false,
    is_private: false,
    may_have_guest: false,
    may_have_other_watchers: true,
};

/// The alerts of each such session, by its address.
pub struct Watcher<'a> {
    store: &'a Store,
    notify: &'a Notify,
    sessions: HashMap<String, Alerts>,
}

/// A watcher without a channel would take the alerts from those that have one.
pub fn channels() -> Result<Notify> {
    let mut notify = vord::cli::load_config(crate::PROGRAM).notify;
    if !io::stderr().is_terminal() {
        notify.terminal = None;
    }
    ensure!(
        notify.has_channel(),
        "--alerts: no channel is on; set desktop or command under [notify] in {}",
        show_path(Config::path())
    );
    Ok(notify)
}

impl<'a> Watcher<'a> {
    pub fn new(store: &'a Store, notify: &'a Notify) -> Self {
        Self {
            store,
            notify,
            sessions: HashMap::new(),
        }
    }

    pub fn observe(&mut self, overview: &Overview) {
        let mut before = std::mem::take(&mut self.sessions);
        for session in overview.sessions().filter(|it| has_no_wrapper_here(it)) {
            let address = session.address().into_owned();
            let new = || Alerts::new(self.notify.clone(), self.store.clone(), report);
            let mut alerts = before.remove(&address).unwrap_or_else(new);
            // What an unreachable host said last is no news, and neither is it when the host is back.
            if !session.unreachable
                && let Some(sequence) =
                    alerts.observe(session.clone(), &CIRCUMSTANCES, overview.now)
            {
                let written = io::stderr().write_all(sequence.as_bytes());
                written.or_log("write an alert");
            }
            self.sessions.insert(address, alerts);
        }
    }
}

/// A wrapped `ssh` alerts for the session that it shows.
fn has_no_wrapper_here(session: &Summary) -> bool {
    match session.host {
        Some(_) => session.via.is_none(),
        None => !session.wrapped,
    }
}

/// A line on the terminal would break the live view.
fn report(failure: String) {
    if io::stdout().is_terminal() {
        log::warn!("an alert's program has failed");
    } else {
        crate::warn(&failure);
    }
}
