//! What `vord-status --json` prints.

use serde::{Deserialize, Serialize};

use super::{JSON_VERSION, Open, Summary, UnknownFields, overall_light};
use crate::clock::UnixTime;
use crate::status::Light;

/// A listing of sessions, with their overall light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub version: u32,
    /// When it was printed. The first release did not say.
    pub now: Option<UnixTime>,
    pub light: Open<Light>,
    pub counts: Counts,
    /// What could not be read. Sessions may be missing unless this is empty.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The other hosts that were asked.
    #[serde(default)]
    pub hosts: Vec<HostStatus>,
    pub sessions: Vec<Summary>,
    /// Only under `--group`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<GroupLight>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Whether a host's sessions are known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostStatus {
    pub name: String,
    pub reachable: bool,
    /// Why it is not.
    pub error: Option<String>,
}

/// The light of one project or branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupLight {
    pub name: String,
    pub light: Open<Light>,
    pub counts: Counts,
    /// Their ids, with `HOST:` before those of another host.
    pub sessions: Vec<String>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// How many sessions have each light.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    green: usize,
    amber: usize,
    grey: usize,
    red: usize,
    hourglass: usize,
    #[serde(flatten)]
    unknown: UnknownFields,
}

impl Document {
    pub fn new(sessions: Vec<Summary>, warnings: Vec<String>) -> Self {
        Self {
            version: JSON_VERSION,
            now: None,
            light: Open::Known(overall_light(&sessions)),
            counts: Counts::of(&sessions),
            warnings,
            hosts: Vec::new(),
            sessions,
            groups: None,
            unknown: UnknownFields::new(),
        }
    }
}

impl GroupLight {
    pub fn new(name: &str, sessions: &[Summary]) -> Self {
        Self {
            name: name.to_owned(),
            light: Open::Known(overall_light(sessions)),
            counts: Counts::of(sessions),
            sessions: sessions.iter().map(|it| it.address().into()).collect(),
            unknown: UnknownFields::new(),
        }
    }
}

impl Counts {
    pub fn of<'a>(sessions: impl IntoIterator<Item = &'a Summary>) -> Self {
        let mut counts = Self::default();
        for session in sessions {
            match session.light() {
                _ if session.unreachable => {}
                Light::Green => counts.green += 1,
                Light::Amber => counts.amber += 1,
                Light::Grey => counts.grey += 1,
                Light::Red => counts.red += 1,
                Light::Hourglass => counts.hourglass += 1,
            }
        }
        counts
    }

    pub fn get(&self, light: Light) -> usize {
        match light {
            Light::Green => self.green,
            Light::Amber => self.amber,
            Light::Grey => self.grey,
            Light::Red => self.red,
            Light::Hourglass => self.hourglass,
        }
    }
}
