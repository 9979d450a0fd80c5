//! Which sessions are shown, and in what order.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use vord::git::Place;
use vord::store::{Session, Store};

#[derive(Default, Args)]
#[command(next_help_heading = "Selection")]
pub struct Scope {
    /// Add the sessions that ended in the last 24 hours
    #[arg(short, long)]
    all: bool,
    /// Only this project, with all its worktrees [default: the current one]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Only this agent
    #[arg(long)]
    agent: Option<String>,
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
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Sort {
    #[default]
    Urgency,
    Project,
    Agent,
    Recent,
}

#[derive(Clone, Copy, ValueEnum)]
enum Grouping {
    Project,
    Branch,
}

/// A scope whose project and session have been looked up.
pub struct Selection {
    scope: Scope,
    project: Option<String>,
    /// Every tmux server has a pane %0, so inside tmux a pane's id means one of this server's.
    server: Option<String>,
}

pub struct Overview {
    /// In order. Without `--group` there is one, which has no name.
    pub groups: Vec<Group>,
}

pub struct Group {
    pub name: Option<String>,
    pub sessions: Vec<Session>,
}

impl Selection {
    pub fn new(mut scope: Scope, store: &Store) -> Result<Self> {
        if let Some(directory) = &scope.project {
            ensure!(
                directory.is_dir(),
                "--project: {} is not a directory",
                directory.display()
            );
        }
        if let Some(query) = &mut scope.session {
            *query = store.find(Some(query))?.record.id;
        }
        let project = scope
            .project
            .as_ref()
            .map(|directory| Place::of(directory).project);
        Ok(Self {
            server: scope.pane.as_ref().and_then(|_| vord::jump::tmux_socket()),
            scope,
            project,
        })
    }

    pub fn all(&self) -> bool {
        self.scope.all
    }

    pub fn why_empty(&self) -> &'static str {
        let Scope {
            agent,
            session,
            pane,
            ..
        } = &self.scope;
        if self.project.is_some() || agent.is_some() || session.is_some() || pane.is_some() {
            "no session fits these filters"
        } else {
            "no sessions; start one with `vord-wrap AGENT`"
        }
    }

    /// `sessions` come by urgency, which settles every tie.
    pub fn arrange(&self, mut sessions: Vec<Session>) -> Overview {
        sessions.retain(|session| self.admits(session));
        sessions.sort_by(|a, b| self.order(a, b));
        let Some(grouping) = self.scope.group else {
            return Overview {
                groups: vec![Group {
                    name: None,
                    sessions,
                }],
            };
        };
        let (mut groups, mut places) = (
            Vec::<Group>::new(),
            HashMap::<(String, String), usize>::new(),
        );
        for session in sessions {
            let place = &session.record.place;
            let name = match (grouping, &place.branch) {
                (Grouping::Branch, Some(branch)) => format!("{}:{branch}", place.project_name()),
                _ => place.project_name().to_owned(),
            };
            let index = *places
                .entry((place.project.clone(), name.clone()))
                .or_insert_with(|| {
                    groups.push(Group {
                        name: Some(name),
                        sessions: Vec::new(),
                    });
                    groups.len() - 1
                });
            groups[index].sessions.push(session);
        }
        Overview { groups }
    }

    fn admits(&self, Session { record, .. }: &Session) -> bool {
        let terminal = &record.terminal;
        let elsewhere =
            terminal.is_tmux() && self.server.is_some() && terminal.socket != self.server;
        let in_panes =
            |panes: &Vec<String>| !elsewhere && terminal.pane.iter().any(|id| panes.contains(id));
        self.project
            .as_ref()
            .is_none_or(|project| *project == record.place.project)
            && self
                .scope
                .agent
                .as_ref()
                .is_none_or(|agent| agent == record.agent())
            && self
                .scope
                .session
                .as_ref()
                .is_none_or(|id| *id == record.id)
            && self.scope.pane.as_ref().is_none_or(in_panes)
    }

    fn order(&self, a: &Session, b: &Session) -> Ordering {
        let (here, there) = (&a.record.place, &b.record.place);
        match self.scope.sort {
            Sort::Urgency => Ordering::Equal,
            Sort::Project => {
                (here.project_name(), &here.project).cmp(&(there.project_name(), &there.project))
            }
            Sort::Agent => a.record.agent().cmp(b.record.agent()),
            Sort::Recent => b.status.since.cmp(&a.status.since),
        }
    }
}

impl Overview {
    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.groups.iter().flat_map(|group| &group.sessions)
    }

    pub fn is_empty(&self) -> bool {
        self.sessions().next().is_none()
    }
}

impl Group {
    /// Each session with its depth, children after their parent. A family stands where its first member would,
    /// so a child that needs the user brings its parent to the top.
    pub fn tree(&self) -> Vec<(usize, &Session)> {
        let by_id: HashMap<&str, &Session> = self
            .sessions
            .iter()
            .map(|session| (&*session.record.id, session))
            .collect();
        let mut children = HashMap::<Option<&str>, Vec<&Session>>::new();
        let mut placed = HashSet::<&str>::new();
        for session in &self.sessions {
            let mut next = Some(session).filter(|session| placed.insert(&session.record.id));
            let mut line = HashSet::<&str>::new();
            while let Some(member) = next {
                line.insert(&member.record.id);
                // Resumed sessions can end up as each other's parents.
                let parent = member
                    .record
                    .parent
                    .as_deref()
                    .filter(|id| by_id.contains_key(id) && !line.contains(id));
                children.entry(parent).or_default().push(member);
                next = parent.filter(|id| placed.insert(id)).map(|id| by_id[id]);
            }
        }
        let mut below = |parent| {
            children
                .remove(&parent)
                .unwrap_or_default()
                .into_iter()
                .rev()
        };
        let mut pending: Vec<(usize, &Session)> = below(None).map(|root| (0, root)).collect();
        let mut rows = Vec::with_capacity(self.sessions.len());
        while let Some((depth, session)) = pending.pop() {
            rows.push((depth, session));
            pending.extend(below(Some(&session.record.id)).map(|child| (depth + 1, child)));
        }
        rows
    }
}
