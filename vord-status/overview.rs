//! All that a view is given: the summaries in their order, and what may be wrong with them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use vord::clock::Moment;
use vord::sources::hosts::{Reach, Standing};
use vord::summary::Summary;

use crate::marks::Marks;
use crate::readings::Readings;

/// The selected sessions at one moment.
#[derive(Clone, Default)]
pub struct Overview {
    /// In order. Without `--group` there is one, which has no name.
    pub groups: Vec<Group>,
    /// Only a table asks.
    pub marks: Marks,
    /// Only a table asks, and a template that has `{quota}`.
    pub readings: Readings,
    /// The other hosts that are asked.
    pub hosts: Vec<Standing>,
    /// The files that tell the states of the unwrapped agents.
    pub agent_files: Vec<PathBuf>,
    /// What could not be read. Sessions may be missing unless this is empty.
    pub warnings: Vec<String>,
    /// How many sessions `vord-history restore` would bring back. Only a table asks.
    pub restorable: usize,
    /// Whether options such as `--agent` may have left sessions out.
    pub is_filtered: bool,
    pub now: Moment,
}

/// The sessions of one project or branch, or all of them.
#[derive(Clone)]
pub struct Group {
    pub name: Option<String>,
    pub sessions: Vec<Summary>,
}

/// A session in the tree of parents and children.
pub struct Node<'a> {
    /// How many ancestors stand above it.
    pub depth: usize,
    pub session: &'a Summary,
}

impl Overview {
    pub fn sessions(&self) -> impl Iterator<Item = &Summary> {
        self.groups.iter().flat_map(|group| &group.sessions)
    }

    pub fn is_empty(&self) -> bool {
        self.sessions().next().is_none()
    }

    /// Whether a bar can hide: it has no session to show, and none may be missing.
    pub fn is_blank(&self) -> bool {
        self.is_empty() && self.warnings.is_empty() && !self.lacks_hosts()
    }

    pub fn lacks_hosts(&self) -> bool {
        self.hosts.iter().any(|host| host.reach != Reach::Reachable)
    }
}

/// What tells a session from all others: ids are unique only on one host.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'a> {
    host: Option<&'a str>,
    id: &'a str,
}

impl<'a> Key<'a> {
    fn of(session: &'a Summary) -> Self {
        Self {
            host: session.host.as_deref(),
            id: &session.id,
        }
    }

    fn of_parent(session: &'a Summary) -> Option<Self> {
        let id = session.parent.as_deref()?;
        Some(Self {
            id,
            ..Self::of(session)
        })
    }
}

impl Group {
    /// Children come after their parent. A family stands where its first member would, so a child
    /// that needs the user brings its parent to the top.
    pub fn tree(&self) -> Vec<Node<'_>> {
        let children = self.children();
        let children_of = |parent, depth| {
            let sessions = children.get(&parent).into_iter().flatten();
            sessions.map(move |&session| Node { depth, session })
        };
        let mut nodes = Vec::with_capacity(self.sessions.len());
        let mut stack: Vec<Node> = children_of(None, 0).rev().collect();
        while let Some(node) = stack.pop() {
            stack.extend(children_of(Some(Key::of(node.session)), node.depth + 1).rev());
            nodes.push(node);
        }
        nodes
    }

    /// The sessions under each parent, and the roots under `None`.
    fn children(&self) -> HashMap<Option<Key<'_>>, Vec<&Summary>> {
        let by_key: HashMap<Key, &Summary> = self
            .sessions
            .iter()
            .map(|session| (Key::of(session), session))
            .collect();
        let mut children: HashMap<Option<Key>, Vec<&Summary>> = HashMap::new();
        let mut placed: HashSet<Key> = HashSet::new();
        for session in &self.sessions {
            // It is placed together with the ancestors that have no place yet.
            let mut lineage: Vec<Key> = Vec::new();
            let mut member = session;
            while placed.insert(Key::of(member)) {
                lineage.push(Key::of(member));
                // Resumed sessions can end up as each other's parents. The ring is cut here.
                let parent = Key::of_parent(member)
                    .filter(|key| by_key.contains_key(key) && !lineage.contains(key));
                children.entry(parent).or_default().push(member);
                match parent {
                    Some(key) => member = by_key[&key],
                    None => break,
                }
            }
        }
        children
    }
}
