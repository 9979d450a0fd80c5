//! A recorded run of a real agent, as one list of signals in the order of their times.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use vord::clock::{Millis, Moment};
use vord::screen::Size;
use vord::status::Ending;

pub enum Signal {
    Output(String),
    Input(String),
    Resize(Size),
    Hook(Value),
    Line(PathBuf, Value),
    Document(Value),
    Exit(Ending),
}

pub struct Truth {
    pub name: String,
    pub at: Millis,
    pub hold: Millis,
    pub resets_in: Option<i64>,
}

pub struct Recording {
    pub name: String,
    pub agent: String,
    pub size: Size,
    pub start: Moment,
    pub signals: Vec<(Millis, Signal)>,
    pub truths: Vec<Truth>,
}

pub fn all() -> Vec<Recording> {
    let agents = entries(&crate::harness::fixtures().join("recordings"))
        .into_iter()
        .filter(|path| path.is_dir());
    agents
        .flat_map(|agent| entries(&agent))
        .map(|folder| read(&folder))
        .collect()
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

fn lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn millis(seconds: &Value) -> Millis {
    (seconds.as_f64().unwrap() * 1000.0).round() as Millis
}

fn name(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}

fn read(folder: &Path) -> Recording {
    let (cast, release) = (
        lines(&folder.join("terminal.cast")),
        name(folder.parent().unwrap()),
    );
    let side = |key: &str| cast[0][key].as_u64().unwrap() as u16;
    let start = Moment {
        wall: millis(&cast[0]["timestamp"]),
        awake: 1_000_000,
    };
    let (mut signals, mut truths) = (Vec::new(), Vec::new());
    for event in &cast[1..] {
        let (at, data) = (millis(&event[0]), event[2].as_str().unwrap().to_owned());
        match event[1].as_str().unwrap() {
            "o" => signals.push((at, Signal::Output(data))),
            "i" => signals.push((at, Signal::Input(data))),
            "r" => {
                let (columns, rows) = data.split_once('x').unwrap();
                signals.push((
                    at,
                    Signal::Resize(Size {
                        columns: columns.parse().unwrap(),
                        rows: rows.parse().unwrap(),
                    }),
                ));
            }
            _ => {
                let mark: Value = serde_json::from_str(&data).unwrap();
                let name = mark["truth"].as_str().unwrap().to_owned();
                // A cast holds no exit status. The live scenarios and the wrapper's tests check how one is read.
                let ending = [("crashed", Ending::Crashed), ("exited", Ending::Quit)]
                    .into_iter()
                    .find(|end| end.0 == name);
                signals.extend(ending.map(|(_, ending)| (at, Signal::Exit(ending))));
                truths.push(Truth {
                    name,
                    at,
                    hold: millis(&mark["hold"]),
                    resets_in: mark["resets_in"].as_i64(),
                });
            }
        }
    }
    for file in entries(folder)
        .iter()
        .filter(|file| name(file).ends_with(".jsonl"))
    {
        let mut at = 0;
        for record in lines(file) {
            match name(file).as_str() {
                "hooks.jsonl" if record["payload"]["hook_event_name"].is_null() => {}
                "hooks.jsonl" => signals.push((
                    millis(&record["t"]),
                    Signal::Hook(record["payload"].clone()),
                )),
                "status.jsonl" if record["file"].is_null() => {}
                "status.jsonl" => signals.push((
                    millis(&record["t"]),
                    Signal::Document(record["file"].clone()),
                )),
                other => {
                    let written = record["time"]
                        .as_i64()
                        .or(vord::json::time(&record["timestamp"]))
                        .or(vord::json::time(&record["updated_at"]));
                    at = written.map_or(at, |written| (written - start.wall).max(at));
                    // Kimi names a file's agent by its folder.
                    let agent = other
                        .strip_suffix(".jsonl")
                        .filter(|stem| stem.starts_with("agent-"))
                        .unwrap_or("main");
                    signals.push((at, Signal::Line(Path::new(agent).join(other), record)));
                }
            }
        }
    }
    signals.sort_by_key(|(at, _)| *at);
    let agent = release.split('-').next().unwrap().to_owned();
    Recording {
        name: format!("{release}/{}", name(folder)),
        agent,
        size: Size {
            columns: side("width"),
            rows: side("height"),
        },
        start,
        signals,
        truths,
    }
}
