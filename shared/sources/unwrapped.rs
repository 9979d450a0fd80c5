//! The agents on this machine that run without a wrapper. Each becomes a session whose record is
//! made on the spot, so that the commands treat it like any other.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::agents::unwrapped::{Activity, Ancestors, Search, Sighting};
use crate::agents::{self, Agent};
use crate::clock::{Millis, Moment};
use crate::config::{Config, StatusConfig, document};
use crate::git::Place;
use crate::record::{Account, Kind, Record, fingerprint};
use crate::status::{Ask, Background, COMMAND_COUNTS, Event, Facts, Reason, Source, State, Work};
use crate::store::{Listing, Session, Store, Unwrapped};
use crate::text::show_path;

/// No id of a wrapped session has this letter.
const ID_PREFIX: char = 'u';

/// The config without its screen rules, whose patterns are slow to compile.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    status: StatusConfig,
}

/// Whether an id can only be that of a session without a wrapper.
pub fn has_id_of_one(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

/// Adds them to a listing that holds the live wrapped sessions, unless the config leaves them out.
pub fn add_to(listing: &mut Listing, store: &Store, now: Moment) {
    let mut found = list(store, &listing.sessions, now);
    listing.sessions.append(&mut found.sessions);
    listing.warnings.append(&mut found.warnings);
}

/// Those that none of the `listed` sessions speaks for. Their terminals are not filled in.
pub fn list(store: &Store, listed: &[Session], now: Moment) -> Listing {
    let mut listing = Listing::default();
    // Its faults are reported at a launch, and by `doctor`.
    let config = document::read::<Sections>(&Config::path()).0.status;
    if !config.unwrapped {
        return listing;
    }
    let alive = listed.iter().filter(|session| session.alive);
    let wrapped: Vec<&Record> = alive.map(|session| &*session.record).collect();
    let mut builder = Builder {
        background: config.background,
        places: HashMap::new(),
        now,
    };
    for (agent, account) in accounts(store, listed) {
        let Some(run) = agent.unwrapped else { continue };
        let mut search = Search {
            account: &account,
            ancestors: Ancestors::new(store),
            wrapped: &wrapped,
            now,
            found: Vec::new(),
            warnings: Vec::new(),
        };
        run(&mut search);
        listing.warnings.append(&mut search.warnings);
        for sighting in search.found {
            let session = builder.session(agent, &account, sighting);
            // Two accounts may share their folders through links.
            let mut known = listing.sessions.iter();
            if known.all(|other| other.record.id != session.record.id) {
                listing.sessions.push(session);
            }
        }
    }
    listing
}

/// Fills in the pane and the tty, which cost several system calls and which few views need.
pub fn add_terminal(session: &mut Session) {
    if let Some(pid) = session.unwrapped.as_ref().and_then(|it| it.shown_by) {
        session.record.terminal = crate::jump::terminal_of(pid);
    }
}

/// Each agent's usual account, the one that this process is set to, and those of wrapped sessions.
fn accounts(store: &Store, listed: &[Session]) -> Vec<(&'static Agent, PathBuf)> {
    let used = store.used_accounts();
    let mut accounts = Vec::new();
    for &agent in agents::ALL.iter().filter(|it| it.unwrapped.is_some()) {
        let mut directories = BTreeSet::from([agent.account.usual_directory()]);
        directories.insert(agent.account.current().directory.into());
        for account in used.iter().filter(|account| account.agent == agent.name) {
            directories.insert(account.directory.clone());
        }
        for Session { record, .. } in listed.iter().filter(|it| it.record.command == agent.name) {
            directories.extend(
                record
                    .launch
                    .account
                    .as_ref()
                    .map(|it| (&it.directory).into()),
            );
        }
        accounts.extend(directories.into_iter().map(|directory| (agent, directory)));
    }
    accounts
}

/// Makes sessions of sightings.
struct Builder {
    background: Background,
    /// By directory, since several agents often work in one.
    places: HashMap<PathBuf, Place>,
    now: Moment,
}

impl Builder {
    fn session(&mut self, agent: &Agent, account: &Path, sighting: Sighting) -> Session {
        let is_usual = account == agent.account.usual_directory();
        let activity = self.counted(&sighting);
        let mut record = Record::new(agent.name, Kind::Agent, self.now);
        let checksum = fingerprint(&format!("{} {}", agent.name, sighting.key));
        record.id = format!("{ID_PREFIX}{checksum:08x}");
        record.pid = Some(sighting.process.pid);
        record.facts = self.facts(&activity, &sighting);
        let place = self.places.entry(sighting.cwd);
        record.place = place.or_insert_with_key(|cwd| Place::of(cwd)).clone();
        record.launch.account = Some(Account {
            directory: account.to_string_lossy().into_owned(),
            named: !is_usual,
        });
        if let Some(conversation) = &sighting.conversation {
            record.about.enter(conversation);
        }
        if let Some(title) = &sighting.title {
            record.about.titled(title);
        }

        let mut session = Session::new(record, true, self.now);
        match activity {
            // Nothing could mark a result as seen, so no rest is told from another.
            Activity::Resting => {
                session.status.state = State::Idle;
                session.status.raw_state = State::Idle;
            }
            Activity::Subagents => session.status.reason = Some(Reason::Subagents),
            Activity::Background => session.status.reason = Some(Reason::Background),
            Activity::Turn | Activity::Blocked(..) | Activity::InDialog => {}
        }
        let is_frozen = sighting.process.is_stopped && activity != Activity::Resting;
        session.is_unreliable = sighting.is_doubtful || is_frozen;
        let attach = |arguments: Vec<String>| command_line(agent, account, is_usual, &arguments);
        session.unwrapped = Some(Box::new(Unwrapped {
            shown_by: sighting.shown_by,
            attach: sighting.attach.and_then(attach),
            file: sighting.file,
        }));
        session
    }

    /// A background command counts as work for as long as it would under a wrapper.
    fn counted(&self, sighting: &Sighting) -> Activity {
        let is_old = self.now.wall.saturating_sub(sighting.since) >= COMMAND_COUNTS;
        let commands_count = self.background == Background::Working && !is_old;
        match &sighting.activity {
            Activity::Background if !commands_count => Activity::Resting,
            activity => activity.clone(),
        }
    }

    fn facts(&self, activity: &Activity, sighting: &Sighting) -> Facts {
        let turn = Event::TurnStarted(Work::Turn);
        let events = match activity {
            Activity::Resting => Vec::new(),
            Activity::Turn | Activity::Subagents | Activity::Background => vec![turn],
            Activity::Blocked(ask, detail) => vec![turn, Event::BoxOpened(*ask, detail.clone())],
            Activity::InDialog => vec![Event::BoxOpened(Ask::Dialog, None)],
        };
        let since = self.moment(sighting.since);
        let mut facts = Facts::new(self.moment(sighting.started_at));
        let rule = sighting.file.as_ref().map(show_path).unwrap_or_default();
        for event in std::iter::once(Event::Ready).chain(events) {
            facts.apply(event, Source::File, &rule, since);
        }
        facts.own_dialog = *activity == Activity::InDialog;
        facts.had_turn = true;
        // Only a wrapper can count them.
        facts.turn_count = 0;
        facts.box_count = 0;
        facts
    }

    /// A time in a file. It may lie after `now`, which was read first, and must then stay as it is:
    /// watchers know a wait by its start.
    fn moment(&self, wall: Millis) -> Moment {
        self.now + (wall.max(0) - self.now.wall)
    }
}

/// For a shell.
fn command_line(agent: &Agent, account: &Path, is_usual: bool, words: &[String]) -> Option<String> {
    let arguments = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    let command = format!("{} {arguments}", agent.name);
    if is_usual {
        return Some(command);
    }
    let directory = shlex::try_quote(account.to_str()?).ok()?;
    Some(format!("{}={directory} {command}", agent.account.variable))
}
