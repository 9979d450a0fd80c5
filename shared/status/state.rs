//! The fourteen states, each with its one light, bucket and label.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::event::{Source, StartedBy, WorkerKind};

/// What a session is doing. docs/states.md describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum State {
    Starting,
    Ready,
    Working,
    HandedOff,
    NeedsYou,
    Done,
    Stalled,
    Idle,
    Limited,
    Error,
    Terminating,
    Interrupted,
    Paused,
    Archived,
}

/// The colour that stands for a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Light {
    Green,
    Amber,
    Grey,
    Red,
    Hourglass,
}

/// The group in which lists show a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bucket {
    Live,
    NeedsYou,
    Interrupted,
    Paused,
    Archived,
}

/// Why a session is in its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Turn,
    Compacting,
    Subagents,
    Background,
    Permission,
    Question,
    Plan,
    Dialog,
    CutOff,
    Cancelled,
    Seen,
    Timeout,
    LimitEnded,
    Provider,
    Auth,
    Crashed,
    Parked,
    Suspended,
}

impl State {
    /// Its light, its bucket and its label.
    fn row(self) -> (Light, Bucket, &'static str) {
        match self {
            Self::Starting => (Light::Green, Bucket::Live, "starting"),
            Self::Ready => (Light::Grey, Bucket::Live, "ready"),
            Self::Working => (Light::Green, Bucket::Live, "working"),
            Self::HandedOff => (Light::Green, Bucket::Live, "handed off"),
            Self::NeedsYou => (Light::Amber, Bucket::NeedsYou, "needs you"),
            Self::Done => (Light::Amber, Bucket::NeedsYou, "done"),
            Self::Stalled => (Light::Amber, Bucket::NeedsYou, "stalled"),
            Self::Idle => (Light::Grey, Bucket::Live, "idle"),
            Self::Limited => (Light::Hourglass, Bucket::Live, "limited"),
            Self::Error => (Light::Red, Bucket::Interrupted, "error"),
            Self::Terminating => (Light::Grey, Bucket::Live, "terminating"),
            Self::Interrupted => (Light::Grey, Bucket::Interrupted, "interrupted"),
            Self::Paused => (Light::Grey, Bucket::Paused, "paused"),
            Self::Archived => (Light::Grey, Bucket::Archived, "archived"),
        }
    }

    pub fn light(self) -> Light {
        let (light, _, _) = self.row();
        light
    }

    pub fn bucket(self) -> Bucket {
        let (_, bucket, _) = self.row();
        bucket
    }

    /// For people. `Display` gives the name used in JSON and flags.
    pub fn label(self) -> &'static str {
        let (_, _, label) = self.row();
        label
    }
}

impl Light {
    pub const ALL: [Self; 5] = [
        Self::Green,
        Self::Amber,
        Self::Grey,
        Self::Red,
        Self::Hourglass,
    ];
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

display_as_serialized!(State, Light, Reason, Source, StartedBy, WorkerKind);
