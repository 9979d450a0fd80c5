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

/// The budgets are set for so many live sessions. For more they grow in proportion.
const USUAL_LIVE: usize = 20;

pub fn time(lab: &Lab, words: &[&str]) -> f64 {
    let mut command = lab.command(words);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    milliseconds(|| assert!(command.status().unwrap().success()))
}

pub fn run() {
    lag();
    for (live, archived) in [(USUAL_LIVE, 5_000), (200, 50_000)] {
        let scale = (live / USUAL_LIVE) as f64;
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

        status(&lab, &format!("{live} live and {archived} archived"), scale);
        peek(&lab, live, scale);

        ask(&mut ptys[0], "K", "FINISHED");
        let [floor, plain, edit]: [f64; 3] =
            serde_json::from_slice(&std::fs::read(lab.path("hooks.json")).unwrap()).unwrap();
        // Only the hook before an edit looks at other sessions.
        ratio_row(&format!("one hook, {live} live"), plain, floor, 2.5);
        let what = format!("the hook before an edit, {live} live");
        ratio_row(&what, edit, floor, 2.5 * scale);
        watch(&lab, &mut ptys[1], &format!("{live} live"), scale);
        ptys.into_iter().for_each(quit);
    }
}

/// `floor` is the time of `/bin/true`, and `budget` a multiple of it.
fn ratio_row(what: &str, time: f64, floor: f64, budget: f64) {
    let measured = format!("{time:.2} ms, {:.1} × /bin/true", time / floor);
    row(
        what,
        measured,
        &format!("{budget} ×"),
        time <= budget * floor,
    );
}

pub fn status(lab: &Lab, sessions: &str, scale: f64) {
    let [floor, status] = medians(300, || {
        [time(lab, &["/bin/true"]), time(lab, &["vord-status"])]
    });
    ratio_row(
        &format!("vord-status, {sessions}"),
        status,
        floor,
        3.0 * scale,
    );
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

fn peek(lab: &Lab, live: usize, scale: f64) {
    let id = lab.store.live(Moment::now()).sessions.remove(0).record.id;
    let [floor, peek] = medians(300, || {
        [
            time(lab, &["/bin/true"]),
            time(lab, &["vord-status", "peek", &id]),
        ]
    });
    ratio_row(&format!("peek, {live} live"), peek, floor, 5.0 * scale);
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

pub fn watch(lab: &Lab, pty: &mut Pty, sessions: &str, scale: f64) {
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
        &format!("100 ms; {} %", 0.2 * scale),
        lag <= 100.0 && share <= 0.2 * scale,
    );
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
}
