//! Hooks, `vord-status` and `--watch`, among many sessions.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use vord::clock::{DAY, Moment};
use vord::quota::{Reading, Usage};
use vord::status::State;

use crate::footprint::cpu_at_rest;
use crate::lab::{Lab, Pty, wait};
use crate::relay::{ask, quit, start};
use crate::{history, medians, milliseconds, row};

pub fn time(lab: &Lab, words: &[&str]) -> f64 {
    let mut command = lab.command(words);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    milliseconds(|| assert!(command.status().unwrap().success()))
}

pub fn run() {
    lag();
    for (live, archived) in [(20, 5_000), (200, 50_000)] {
        let lab = Lab::new();
        history::fill(&lab, archived);
        store_quotas(&lab);
        let mut ptys: Vec<Pty> = (0..live)
            .map(|_| start(&lab, &["vord-wrap", "claude"]))
            .collect();
        for pty in &mut ptys {
            pty.send("W");
        }
        assert!(wait(|| states(&lab) == vec![State::Working; live]));
        std::thread::sleep(Duration::from_secs(3));

        status(&lab, &format!("{live} live and {archived} archived"));
        peek(&lab, live);

        ask(&mut ptys[0], "K", "FINISHED");
        let [floor, plain, edit]: [f64; 3] =
            serde_json::from_slice(&std::fs::read(lab.path("hooks.json")).unwrap()).unwrap();
        for (what, time) in [("one hook", plain), ("the hook before an edit", edit)] {
            row(
                &format!("{what}, {live} live"),
                format!("{time:.2} ms, {:.1} × /bin/true", time / floor),
                "2.5 ×",
                time <= 2.5 * floor,
            );
        }
        watch(&lab, &mut ptys[1], &format!("{live} live"));
        ptys.into_iter().for_each(quit);
    }
}

pub fn status(lab: &Lab, sessions: &str) {
    let [floor, status] = medians(300, || {
        [time(lab, &["/bin/true"]), time(lab, &["vord-status"])]
    });
    let measured = format!("{status:.2} ms, {:.1} × /bin/true", status / floor);
    let what = format!("vord-status, {sessions}");
    row(&what, measured, "3 ×", status <= 3.0 * floor);
}

/// The table reads the quota of each account.
fn store_quotas(lab: &Lab) {
    let now = Moment::now();
    let usage = |name| Usage::new(name, name, 50.0, Some((now + DAY).unix_time())).unwrap();
    let reading = Reading {
        usages: vec![usage("5h"), usage("7d")],
        is_answered: true,
        asked_at: now.wall,
        read_at: now.wall,
    };
    for agent in ["claude", "codex"] {
        let account = lab.path(&format!(".{agent}"));
        let stored = lab
            .store
            .change_quota(agent, &account, |quota| quota.add(&reading));
        stored.unwrap();
    }
}

fn peek(lab: &Lab, live: usize) {
    let id = lab.store.live(Moment::now()).sessions.remove(0).record.id;
    let [floor, peek] = medians(300, || {
        [
            time(lab, &["/bin/true"]),
            time(lab, &["vord-status", "peek", &id]),
        ]
    });
    let measured = format!("{peek:.2} ms, {:.1} × /bin/true", peek / floor);
    row(
        &format!("peek, {live} live"),
        measured,
        "5 ×",
        peek <= 5.0 * floor,
    );
}

fn states(lab: &Lab) -> Vec<State> {
    let sessions = lab.store.live(Moment::now()).sessions;
    sessions
        .iter()
        .map(|session| session.status.state)
        .collect()
}

fn lag() {
    for (what, work, stop) in [("a report", "W", "B"), ("the screen alone", "S", "X")] {
        let lab = Lab::new();
        let mut pty = start(&lab, &["vord-wrap", "claude"]);
        let mut change = |key: &str, state: State| {
            ask(&mut pty, "@", "@");
            std::thread::sleep(Duration::from_millis(30));
            milliseconds(|| {
                pty.send(key);
                assert!(wait(|| states(&lab) == [state]));
            })
        };
        let [_, lag] = medians(50, || {
            [change(work, State::Working), change(stop, State::NeedsYou)]
        });
        row(
            &format!("status behind {what}"),
            format!("{lag:.1} ms"),
            "50 ms",
            lag <= 50.0,
        );
        quit(pty);
    }
}

pub fn watch(lab: &Lab, pty: &mut Pty, sessions: &str) {
    let mut watcher = lab
        .command(&["vord-status", "--watch"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    lines.next();
    let mut change = |key: &str| {
        std::thread::sleep(Duration::from_millis(fastrand::u64(100..200)));
        milliseconds(|| {
            pty.send(key);
            lines.next().unwrap().unwrap();
        })
    };
    let [_, lag] = medians(20, || [change("B"), change("W")]);
    let share = cpu_at_rest(watcher.id());
    let measured = format!("a change in {lag:.0} ms; {share:.2} % CPU at rest");
    row(
        &format!("--watch, {sessions}"),
        measured,
        "100 ms; 0.2 %",
        lag <= 100.0 && share <= 0.2,
    );
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
}
