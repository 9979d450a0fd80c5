//! All that a note depends on. It is read afresh for each one, so that a changed config reaches
//! running sessions.

use serde::Deserialize;
use vord::agents::notes::Channel;
use vord::clock::{Millis, Moment};
use vord::config::teamwork::{self as config, Scope, Teamwork};
use vord::config::{Config, document, working_rules};
use vord::git::Place;
use vord::logging::OrLog;
use vord::record::{Record, Told};
use vord::sources::local;
use vord::store::Store;
use vord::store::board::Board;
use vord::teamwork;

/// The config without its screen rules, whose patterns are slow to compile.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sections {
    pub teamwork: Teamwork,
    pub board: config::Board,
}

impl Sections {
    /// Its faults are reported at launch, by vord-peers and by `doctor`.
    pub fn read() -> Self {
        document::read(&Config::path()).0
    }
}

/// A session, as far as notes name it.
#[derive(Clone, Debug, Default)]
pub struct Peer {
    pub id: String,
    pub agent: String,
    pub title: String,
    pub place: Place,
}

impl Peer {
    pub fn of(record: &Record) -> Self {
        Self {
            id: record.id.clone(),
            agent: record.agent().to_owned(),
            title: record.title().unwrap_or("untitled").to_owned(),
            place: record.place.clone(),
        }
    }
}

/// The session, its peers, the config and the board at the time of one hook.
pub struct Situation {
    pub own: Peer,
    pub is_child: bool,
    pub channel: Channel,
    pub is_prompt: bool,
    /// On the wall clock.
    pub now: Millis,
    pub config: Teamwork,
    pub rules_path: String,
    /// `None` where the file cannot be read.
    pub working_rules: Option<String>,
    /// Those in this project.
    pub peers: Vec<Peer>,
    /// How many work in other projects.
    pub elsewhere: usize,
    /// What is still known of those that have stopped.
    pub former: Vec<Peer>,
    pub board: Option<Board>,
}

impl Situation {
    pub fn read(
        store: &Store,
        record: &Record,
        channel: Channel,
        is_prompt: bool,
        now: Moment,
    ) -> Self {
        let sections = Sections::read();
        let path = working_rules::path();
        let is_child = record.starter().is_some();
        // A child that an agent has started hears of no peers: that agent coordinates with them.
        let others = if is_child {
            Vec::new()
        } else {
            teamwork::others(store, Some(&record.id), now).sessions
        };
        let working = others
            .iter()
            .filter(|other| teamwork::is_peer(other))
            .map(|other| Peer::of(&other.record));
        let (peers, elsewhere): (Vec<Peer>, Vec<Peer>) =
            working.partition(|peer| peer.place.project == record.place.project);
        let board = if sections.board.enabled {
            Board::read(store, &record.place.project).or_log("read the board")
        } else {
            None
        };
        Self {
            own: Peer::of(record),
            is_child,
            channel,
            is_prompt,
            now: now.wall,
            config: sections.teamwork,
            working_rules: working_rules::read(&path).or_log("read the working rules"),
            rules_path: path.to_string_lossy().into_owned(),
            peers,
            elsewhere: elsewhere.len(),
            former: Vec::new(),
            board,
        }
    }

    /// Looks up the peers that were `told` of and have stopped since.
    pub fn name_former_peers(&mut self, store: &Store, told: &Told) {
        let stopped = told.peers.iter().filter(|id| !self.has_peer(id));
        self.former = stopped
            .filter_map(|id| local::session(store, id))
            .map(|session| Peer::of(&session.record))
            .collect();
    }

    pub fn has_peer(&self, id: &str) -> bool {
        self.peers.iter().any(|peer| peer.id == id)
    }

    pub fn shares_checkout(&self, peer: &Peer) -> bool {
        peer.place.checkout == self.own.place.checkout
    }

    pub fn peers_in(&self, scope: Scope) -> usize {
        match scope {
            Scope::Project => self.peers.len(),
            Scope::All => self.peers.len() + self.elsewhere,
        }
    }
}
