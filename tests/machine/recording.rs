//! A recorded run of a real agent, as one list of signals in the order of their times.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;
use vord::clock::{Millis, Moment, SECOND};
use vord::json;
use vord::screen::Size;
use vord::status::Ending;

use super::NOON;
use crate::harness::fixtures;

pub static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    let mut releases = entries(&fixtures().join("recordings"));
    releases.retain(|path| path.is_dir());
    let folders = releases.iter().flat_map(|release| entries(release));
    folders.map(|folder| Recording::read(&folder)).collect()
});

/// The recording of this name, such as `claude/clear`.
pub fn named(name: &str) -> &'static Recording {
    let found = RECORDINGS.iter().find(|recording| recording.name == name);
    found.unwrap_or_else(|| panic!("there is no recording {name}"))
}

pub enum Signal {
    Output(String),
    Input(String),
    Resize(Size),
    Hook(Value),
    Line(PathBuf, Value),
    Document(Value),
    Exit(Ending),
}

/// What the scenario says holds from `at` on, for the length of `hold`.
pub struct Truth {
    pub name: String,
    pub at: Millis,
    pub hold: Millis,
    pub resets_in: Option<Millis>,
}

/// Its times count from `start`.
pub struct Recording {
    pub name: String,
    pub agent: String,
    pub size: Size,
    pub start: Moment,
    pub signals: Vec<(Millis, Signal)>,
    pub truths: Vec<Truth>,
}

impl Recording {
    /// Whether the agent's process ends in it.
    pub fn exits(&self) -> bool {
        let mut signals = self.signals.iter();
        signals.any(|(_, signal)| matches!(signal, Signal::Exit(_)))
    }

    fn read(folder: &Path) -> Self {
        let cast = lines(&folder.join("terminal.cast"));
        let (header, events) = cast.split_first().unwrap();
        let side = |key: &str| header[key].as_u64().unwrap().try_into().unwrap();
        let release = name(folder.parent().unwrap());
        let mut recording = Self {
            name: format!("{release}/{}", name(folder)),
            agent: release.split('-').next().unwrap().to_owned(),
            size: Size {
                columns: side("width"),
                rows: side("height"),
            },
            start: Moment {
                wall: millis(&header["timestamp"]),
                ..NOON
            },
            signals: Vec::new(),
            truths: Vec::new(),
        };
        for event in events {
            recording.add_cast_event(event);
        }
        for file in entries(folder) {
            match name(&file) {
                "hooks.jsonl" => recording.add_log(&file, "payload", Signal::Hook),
                "status.jsonl" => recording.add_log(&file, "file", Signal::Document),
                other if other.ends_with(".jsonl") => recording.add_agents_file(&file),
                _ => {}
            }
        }
        recording.signals.sort_by_key(|(at, _)| *at);
        recording
    }

    fn add_cast_event(&mut self, event: &Value) {
        let at = millis(&event[0]);
        let data = event[2].as_str().unwrap();
        let signal = match event[1].as_str().unwrap() {
            "o" => Signal::Output(data.to_owned()),
            "i" => Signal::Input(data.to_owned()),
            "r" => {
                let (columns, rows) = data.split_once('x').unwrap();
                Signal::Resize(Size {
                    columns: columns.parse().unwrap(),
                    rows: rows.parse().unwrap(),
                })
            }
            _ => return self.add_truth(at, &serde_json::from_str(data).unwrap()),
        };
        self.signals.push((at, signal));
    }

    fn add_truth(&mut self, at: Millis, mark: &Value) {
        let name = mark["truth"].as_str().unwrap();
        // A cast holds no exit status. The wrapper's tests check how one is read.
        match name {
            "crashed" => self.signals.push((at, Signal::Exit(Ending::Crashed))),
            "exited" => self.signals.push((at, Signal::Exit(Ending::Quit))),
            _ => {}
        }
        self.truths.push(Truth {
            name: name.to_owned(),
            at,
            hold: millis(&mark["hold"]),
            resets_in: mark["resets_in"].as_i64().map(|seconds| seconds * SECOND),
        });
    }

    /// A log of the rig's, in which each line has a time and holds a signal under `key`.
    fn add_log(&mut self, file: &Path, key: &str, signal: fn(Value) -> Signal) {
        for mut entry in lines(file) {
            // Codex's `notify` calls are logged with its hooks, but vord does not get them.
            let is_notify = key == "payload" && entry[key]["hook_event_name"].is_null();
            if !entry[key].is_null() && !is_notify {
                let at = millis(&entry["t"]);
                self.signals.push((at, signal(entry[key].take())));
            }
        }
    }

    /// A record without a time was written with the one before it.
    fn add_agents_file(&mut self, file: &Path) {
        // Kimi names a file's agent by its folder.
        let agent = match name(file).strip_suffix(".jsonl") {
            Some(stem) if stem.starts_with("agent-") => stem,
            _ => "main",
        };
        let path = Path::new(agent).join(name(file));
        let mut at = 0;
        for record in lines(file) {
            let stated = json::time(&record["timestamp"]).or(json::time(&record["updated_at"]));
            // Gemini writes a message again, with its first time, once its tool calls are over.
            let stated = json::time(&record["toolCalls"][0]["timestamp"]).or(stated);
            if let Some(written) = record["time"].as_i64().or(stated) {
                at = at.max(written - self.start.wall);
            }
            self.signals.push((at, Signal::Line(path.clone(), record)));
        }
    }
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn lines(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap();
    let records = text.lines().map(|line| serde_json::from_str(line).unwrap());
    records.collect()
}

fn millis(seconds: &Value) -> Millis {
    (seconds.as_f64().unwrap() * 1000.0).round() as Millis
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}
