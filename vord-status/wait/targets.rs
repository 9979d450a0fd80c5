//! Which sessions are waited for.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use vord::clock::{Millis, Moment, SECOND};
use vord::sources::{local, unwrapped};
use vord::status::Light;
use vord::store::{self, Session, Store};
use vord::text::spell_out;

use super::Options;
use super::goal::{needs_wrapper, works};
use crate::selection::{Scope, Selection};

/// How often the ended sessions are searched for one that has come and gone between two looks.
const ENDED_PERIOD: Millis = SECOND;

/// The sessions found so far, and the way to find the rest.
pub struct Targets<'a> {
    options: &'a Options,
    ids: Vec<String>,
    /// Those of them that have no wrapper, as they were last seen. They leave no record.
    unwrapped: HashMap<String, Session>,
    /// The names that no session has yet.
    awaited_names: Vec<&'a str>,
    /// Set if the sessions were not named. Those that start meanwhile are added.
    selection: Option<Selection>,
    began: Moment,
    ended_searched: Moment,
}

impl<'a> Targets<'a> {
    pub fn new(store: &Store, options: &'a Options) -> Result<Self> {
        let now = Moment::now();
        let mut targets = Self {
            options,
            ids: Vec::new(),
            unwrapped: HashMap::new(),
            awaited_names: Vec::new(),
            selection: None,
            began: now,
            ended_searched: now,
        };
        let names = options.sessions.iter().map(String::as_str);
        if options.sessions.is_empty() && (options.any || options.project.is_some()) {
            let scope = Scope::of_project(options.project.clone());
            targets.selection = Some(Selection::new(scope, store)?.without_terminals());
        } else if options.sessions.is_empty() {
            targets.add(local::find(store, None)?)?;
        } else if options.appear {
            targets.awaited_names.extend(names);
        } else {
            for name in names {
                targets.add(local::find(store, Some(name))?)?;
            }
        }
        Ok(targets)
    }

    /// The sessions as they are now.
    pub fn read(&mut self, store: &Store) -> Result<Vec<Session>> {
        self.find_awaited(store)?;
        self.add_selected(store)?;
        self.update_unwrapped(store);
        let read = |id: &String| {
            let session = self
                .unwrapped
                .get(id)
                .cloned()
                .or_else(|| store.session(id));
            session.with_context(|| format!("the record of session {id} is gone"))
        };
        self.ids.iter().map(read).collect()
    }

    /// What has yet to appear, in words.
    pub fn missing(&self) -> Vec<String> {
        if self.selection.is_some() && self.ids.is_empty() {
            return vec!["no session has appeared".to_owned()];
        }
        let missing = |name: &&str| format!("no session is called '{}'", spell_out(name));
        self.awaited_names.iter().map(missing).collect()
    }

    fn add(&mut self, session: Session) -> Result<()> {
        let id = session.record.id.clone();
        if let Some(refusal) = session.lack_of_wrapper() {
            ensure!(
                !needs_wrapper(&self.options.until),
                "--until: {refusal}; it only shows as working, needs_you or idle"
            );
            self.unwrapped.insert(id.clone(), session);
        }
        self.ids.push(id);
        Ok(())
    }

    fn update_unwrapped(&mut self, store: &Store) {
        if self.unwrapped.is_empty() {
            return;
        }
        let now = Moment::now();
        let listing = unwrapped::list(store, &store.live(now).sessions, now);
        for (id, last_seen) in &mut self.unwrapped {
            let is_running = || last_seen.record.pid.and_then(vord::os::process).is_some();
            match listing.sessions.iter().find(|it| it.record.id == *id) {
                Some(session) => *last_seen = session.clone(),
                // The file that could not be read may be its own.
                None if !listing.warnings.is_empty() && is_running() => {
                    last_seen.is_unreliable = true;
                }
                None => *last_seen = local::ended(last_seen),
            }
        }
    }

    /// A name is reused over time, so a session that had ended before the wait does not count.
    fn find_awaited(&mut self, store: &Store) -> Result<()> {
        if self.awaited_names.is_empty() {
            return Ok(());
        }
        let now = Moment::now();
        let with_ended = now.since(self.ended_searched) >= ENDED_PERIOD;
        if with_ended {
            self.ended_searched = now;
        }
        let mut sessions = local::listed(store, with_ended, now).sessions;
        sessions.retain(|session| {
            session
                .ended_at()
                .is_none_or(|at| at.wall >= self.began.wall)
        });
        for name in std::mem::take(&mut self.awaited_names) {
            let mut called = sessions.clone();
            called.retain(|session| is_called(session, name));
            if called.is_empty() {
                self.awaited_names.push(name);
            } else {
                self.add(store::choose(called, name)?)?;
            }
        }
        Ok(())
    }

    fn add_selected(&mut self, store: &Store) -> Result<()> {
        let Some(selection) = &self.selection else {
            return Ok(());
        };
        let own = vord::env::own_session();
        let overview = selection.read(store);
        let mut resting: Vec<Session> = Vec::new();
        for summary in overview.sessions() {
            let id = &summary.id;
            if !summary.is_alive() || own.as_ref() == Some(id) || self.ids.contains(id) {
                continue;
            }
            if !summary.wrapped && needs_wrapper(&self.options.until) {
                continue;
            }
            let Some(session) = local::session(store, id) else {
                continue;
            };
            if local::own_id(std::slice::from_ref(&session)).is_some() {
                continue;
            }
            // One that has long been at rest would otherwise be the first to stop, every time.
            let is_grey = session.status.raw_state.light() == Light::Grey && !works(&session);
            if self.options.until.is_empty() && is_grey {
                resting.push(session);
            } else {
                self.add(session)?;
            }
        }
        if self.ids.is_empty() && !self.options.appear {
            ensure!(
                !resting.is_empty(),
                "there is no session to wait for; --appear waits for one to start"
            );
            for session in resting {
                self.add(session)?;
            }
        }
        Ok(())
    }
}

/// The start of an id does not count, since a short name could be that by chance.
fn is_called(session: &Session, name: &str) -> bool {
    let record = &session.record;
    let names = [&record.name, &record.about.title];
    record.id == name || names.iter().any(|it| it.as_deref() == Some(name))
}
