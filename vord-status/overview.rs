//! All that a view is given: the summaries in their order, and what may be wrong with them.

use std::collections::{HashMap, HashSet};

use vord::clock::Moment;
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
        self.is_empty() && self.warnings.is_empty()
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
            stack.extend(children_of(Some(&node.session.id), node.depth + 1).rev());
            nodes.push(node);
        }
        nodes
    }

    /// The sessions under each parent's id, and the roots under `None`.
    fn children(&self) -> HashMap<Option<&str>, Vec<&Summary>> {
        let by_id: HashMap<&str, &Summary> = self
            .sessions
            .iter()
            .map(|session| (session.id.as_str(), session))
            .collect();
        let mut children: HashMap<Option<&str>, Vec<&Summary>> = HashMap::new();
        let mut placed: HashSet<&str> = HashSet::new();
        for session in &self.sessions {
            // It is placed together with the ancestors that have no place yet.
            let mut lineage: Vec<&str> = Vec::new();
            let mut member = session;
            while placed.insert(&member.id) {
                lineage.push(&member.id);
                // Resumed sessions can end up as each other's parents. The ring is cut here.
                let parent_id = member
                    .parent
                    .as_deref()
                    .filter(|id| by_id.contains_key(id) && !lineage.contains(id));
                children.entry(parent_id).or_default().push(member);
                match parent_id {
                    Some(id) => member = by_id[id],
                    None => break,
                }
            }
        }
        children
    }
}
