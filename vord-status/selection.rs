//! Which sessions are shown, and in what order.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use vord::agents;
use vord::clock::Moment;
use vord::config::Config;
use vord::config::notify::Notify;
use vord::git::Place;
use vord::sources::hosts::Hosts;
use vord::sources::{local, unwrapped};
use vord::status::State;
use vord::store::{Session, Store};
use vord::summary::Summary;
use vord::text::{show_path, spell_out};

use crate::hosts::{self, FarQuery};
use crate::marks::Marks;
use crate::ordering::{Grouping, Sort};
use crate::overview::{Group, Overview};
use crate::readings::Readings;

/// The options that choose, order and group the sessions.
#[derive(Default, Args)]
#[command(next_help_heading = "Selection")]
pub struct Scope {
    /// Add the sessions that ended in the last 24 hours
    #[arg(short, long)]
    all: bool,
    /// Only this project, with all its worktrees: a directory or a name [default: the current one]
    #[arg(long, value_name = "DIR|NAME", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Only this agent
    #[arg(long)]
    agent: Option<String>,
    /// Only the sessions in these states; commas part them
    #[arg(long, value_enum, value_delimiter = ',')]
    state: Vec<State>,
    /// Leave out the agents that were not started with vord-wrap
    #[arg(long)]
    wrapped: bool,
    /// Only this session
    #[arg(long)]
    session: Option<String>,
    /// Only the sessions in these panes; commas part the ids
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pane: Option<Vec<String>>,
    /// The order of the sessions
    #[arg(long, value_enum, default_value_t)]
    sort: Sort,
    /// Show a light for each project or branch
    #[arg(long, value_enum)]
    group: Option<Grouping>,
    #[command(flatten)]
    pub hosts: hosts::Options,
}

/// The project that `--project` names.
enum Project {
    /// Another host keeps it under another path, so there its name counts.
    Place(Place),
    Name(String),
}

/// A scope whose project and session have been looked up. The default takes every listed session.
#[derive(Default)]
pub struct Selection {
    scope: Scope,
    project: Option<Project>,
    session_id: Option<String>,
    far_query: Option<FarQuery>,
    /// They add nothing until they are listed or watched.
    pub hosts: Hosts,
    /// Set if a watcher is to alert of these sessions, on these channels.
    pub notify: Option<Notify>,
    /// Every tmux server has a pane %0, so inside tmux a pane's id means one of this server's.
    tmux_server: Option<String>,
    is_for_table: bool,
    reads_quota: bool,
    skips_terminals: bool,
}

impl Scope {
    /// The listed sessions here and on these hosts, or one of them.
    pub fn of_hosts(hosts: hosts::Options, session: Option<String>) -> Self {
        Self {
            session,
            hosts,
            ..Self::default()
        }
    }

    /// The listed sessions of a project, or of all.
    pub fn of_project(project: Option<PathBuf>) -> Self {
        Self {
            project,
            ..Self::default()
        }
    }
}

impl Selection {
    pub fn new(mut scope: Scope, store: &Store) -> Result<Self> {
        let mut selection = Self::default();
        let mut destinations = scope.hosts.destinations();
        if let Some(query) = &scope.session {
            selection.far_query = FarQuery::parse(store, query);
            match &selection.far_query {
                Some(far_query) => destinations = vec![far_query.host.clone()],
                None => selection.session_id = Some(local::find(store, Some(query))?.record.id),
            }
        }
        // What only a host knows cannot be checked here.
        let is_local = destinations.is_empty();
        if let Some(query) = &scope.project {
            selection.project = Some(Project::find(query, store, is_local)?);
        }
        if is_local && let Some(agent) = &scope.agent {
            warn_if_unknown(agent, store);
        }
        if scope.pane.is_some() {
            selection.tmux_server = vord::jump::tmux_socket();
        }
        // These states are those of ended sessions.
        let ended = [State::Archived, State::Interrupted];
        scope.all |= scope.state.iter().any(|state| ended.contains(state));
        // The hosts go by their own configs.
        scope.wrapped |= !is_local && !Config::load().0.status.unwrapped;
        selection.hosts = Hosts::new(destinations, scope.all);
        selection.scope = scope;
        Ok(selection)
    }

    /// Also reads the marks and what can be restored, which bars and prompts need not pay for.
    pub fn for_table(self) -> Self {
        Self {
            is_for_table: true,
            ..self.with_quota()
        }
    }

    pub fn with_quota(self) -> Self {
        Self {
            reads_quota: true,
            ..self
        }
    }

    /// Spares the search for the panes of unwrapped agents, for a view that shows none.
    pub fn without_terminals(self) -> Self {
        Self {
            skips_terminals: self.scope.pane.is_none(),
            ..self
        }
    }

    /// The selected sessions as they are now.
    pub fn read(&self, store: &Store) -> Overview {
        let now = Moment::now();
        let mut listing = if self.is_for_table {
            store.listed_with_restorable(self.scope.all, now)
        } else {
            store.listed(self.scope.all, now)
        };
        if !self.scope.wrapped {
            unwrapped::add_to(&mut listing, store, now);
        }
        if !self.skips_terminals {
            for session in &mut listing.sessions {
                unwrapped::add_terminal(session);
            }
        }
        // Each producer adds its summaries here, and all that follows treats them alike.
        let mut sessions: Vec<Summary> = listing.sessions.iter().map(Summary::of).collect();
        let hosts = self
            .hosts
            .add_to(&mut sessions, &mut listing.warnings, &listing.sessions, now);
        if let Some(far_query) = &self.far_query {
            far_query.narrow(&mut sessions);
        }
        sessions.retain(|session| self.admits(session));
        sessions.sort_by(|a, b| self.scope.sort.compare(a, b).then_with(|| a.by_urgency(b)));
        let groups = match self.scope.group {
            Some(grouping) => grouping.split(sessions),
            None => vec![Group {
                name: None,
                sessions,
            }],
        };
        let marks = if self.is_for_table {
            Marks::read(store, &listing.sessions)
        } else {
            Marks::default()
        };
        let readings = if self.reads_quota {
            Readings::read(store, &listing.sessions, now)
        } else {
            Readings::default()
        };
        Overview {
            groups,
            marks,
            readings,
            hosts,
            agent_files: listing.sessions.iter().filter_map(agent_file).collect(),
            warnings: listing.warnings,
            restorable: self.count_admitted(&listing.restorable),
            is_filtered: self.has_filter(),
            now,
        }
    }

    fn count_admitted(&self, sessions: &[Session]) -> usize {
        let summaries = sessions.iter().map(Summary::of);
        summaries.filter(|session| self.admits(session)).count()
    }

    fn has_filter(&self) -> bool {
        self.project.is_some()
            || self.scope.session.is_some()
            || self.scope.agent.is_some()
            || !self.scope.state.is_empty()
            || self.scope.pane.is_some()
            || self.scope.wrapped
    }

    fn admits(&self, session: &Summary) -> bool {
        let states = &self.scope.state;
        self.project.as_ref().is_none_or(|it| it.holds(session))
            && (states.is_empty() || states.iter().any(|&state| session.state == state))
            && self
                .scope
                .agent
                .as_ref()
                .is_none_or(|it| *it == session.agent)
            && self
                .session_id
                .as_deref()
                .is_none_or(|id| session.local_id() == Some(id))
            && (session.wrapped || !self.scope.wrapped)
            && self.admits_pane(session)
    }

    fn admits_pane(&self, session: &Summary) -> bool {
        let Some(panes) = &self.scope.pane else {
            return true;
        };
        let Some(terminal) = session.local_terminal() else {
            return false;
        };
        let is_on_another_server =
            terminal.is_tmux() && self.tmux_server.is_some() && terminal.socket != self.tmux_server;
        !is_on_another_server && terminal.pane.as_ref().is_some_and(|id| panes.contains(id))
    }
}

fn agent_file(session: &Session) -> Option<PathBuf> {
    session.unwrapped.as_ref()?.file.clone()
}

impl Project {
    /// A directory comes first. Without hosts, a name must be that of a recent session's project.
    fn find(query: &Path, store: &Store, is_local: bool) -> Result<Self> {
        if query.is_dir() {
            return Ok(Self::Place(Place::of(query)));
        }
        let name = query.to_string_lossy();
        let recent = local::listed(store, true, Moment::now()).sessions;
        let mut places = recent.iter().map(|session| &session.record.place);
        ensure!(
            !is_local || places.any(|place| place.project_name() == name),
            "--project: {} is not a directory, nor the name of a recent session's project",
            show_path(query)
        );
        Ok(Self::Name(name.into_owned()))
    }

    fn holds(&self, session: &Summary) -> bool {
        match self {
            Self::Place(place) if session.host.is_none() => session.project == place.project,
            Self::Place(place) => session.project_name() == place.project_name(),
            Self::Name(name) => session.project_name() == name,
        }
    }
}

/// It is no error, since any command can be wrapped, and may yet be.
fn warn_if_unknown(agent: &str, store: &Store) {
    if agents::named(agent).is_some() {
        return;
    }
    let (config, _) = Config::load();
    let recent = store.listed(true, Moment::now()).sessions;
    let mut known: BTreeSet<&str> = agents::ALL.iter().map(|agent| agent.name).collect();
    known.extend(config.agents.keys().map(String::as_str));
    known.extend(recent.iter().map(|session| session.record.agent()));
    if !known.contains(agent) {
        let known = Vec::from_iter(known).join(", ");
        crate::warn(&spell_out(&format!(
            "--agent: no agent is called {agent}; the known ones are {known}"
        )));
    }
}
