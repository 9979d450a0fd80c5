//! The order of the selected sessions, and their groups.

use std::cmp::Ordering;
use std::collections::HashMap;

use clap::ValueEnum;
use vord::summary::Summary;

use crate::labels;
use crate::overview::Group;

/// What `--sort` orders by.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Sort {
    #[default]
    Urgency,
    Project,
    Agent,
    Recent,
}

/// What `--group` parts by.
#[derive(Clone, Copy, ValueEnum)]
pub enum Grouping {
    Project,
    Branch,
}

impl Sort {
    /// Urgency settles the ties.
    pub fn compare(self, a: &Summary, b: &Summary) -> Ordering {
        match self {
            Self::Urgency => Ordering::Equal,
            Self::Project => (a.project_name(), &a.project).cmp(&(b.project_name(), &b.project)),
            Self::Agent => a.agent.cmp(&b.agent),
            Self::Recent => b.since.cmp(&a.since),
        }
    }
}

impl Grouping {
    /// Each group stands where its first session did. Two projects of one name stay apart.
    pub fn split(self, sessions: Vec<Summary>) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut index_of: HashMap<(String, String), usize> = HashMap::new();
        for session in sessions {
            let name = self.name(&session);
            let key = (session.project.clone(), name.clone());
            let index = *index_of.entry(key).or_insert(groups.len());
            if index == groups.len() {
                groups.push(Group {
                    name: Some(name),
                    sessions: Vec::new(),
                });
            }
            groups[index].sessions.push(session);
        }
        groups
    }

    fn name(self, session: &Summary) -> String {
        let project = labels::with_host(session, session.project_name());
        match (self, &session.branch) {
            (Self::Branch, Some(branch)) => format!("{project}:{branch}"),
            _ => project,
        }
    }
}
