//! `--watch` on other hosts. A stand-in for ssh runs the far side here, so the round trip takes no
//! time.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::time::Duration;

use vord::clock::Moment;
use vord::record::{Kind, Record};
use vord::status::{Ask, Event, Source, Work};
use vord::store::Lease;

use crate::footprint::cpu_at_rest;
use crate::lab::{Lab, binary};
use crate::{medians, milliseconds, row};

const HOSTS: usize = 20;
const SESSIONS_EACH: usize = 10;
const SSH: &str = include_str!("../../tests/hosts/ssh.sh");

pub fn run() {
    let near = Lab::new();
    std::fs::write(near.path("ssh"), SSH).unwrap();
    std::fs::set_permissions(near.path("ssh"), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::create_dir(near.path("hosts")).unwrap();
    let hosts: Vec<Lab> = (0..HOSTS).map(|_| Lab::new()).collect();
    let mut command = near.command(&["vord-status", "--watch", "--symbols", "ascii"]);
    let mut sessions = Vec::new();
    for (number, far) in hosts.iter().enumerate() {
        std::fs::create_dir(far.path(".cargo")).unwrap();
        symlink(binary(""), far.path(".cargo/bin")).unwrap();
        symlink(far.home.path(), near.path(&format!("hosts/{number}"))).unwrap();
        command.arg(format!("--host={number}"));
        sessions.extend((0..SESSIONS_EACH).map(|_| working(far)));
    }
    let mut watcher = command.stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut lines = lines.map(Result::unwrap);
    let all = format!("*{}", HOSTS * SESSIONS_EACH);
    lines.find(|line| *line == all).unwrap();

    let mut next = sessions.iter_mut().step_by(SESSIONS_EACH);
    let [lag] = medians(HOSTS, || {
        let (lease, record) = next.next().unwrap();
        std::thread::sleep(Duration::from_millis(fastrand::u64(200..300)));
        [milliseconds(|| {
            publish(lease, record, Event::BoxOpened(Ask::Permission, None));
            lines.next().unwrap();
        })]
    });
    let share = cpu_at_rest(watcher.id());
    row(
        &format!("--watch, {HOSTS} hosts of {SESSIONS_EACH} sessions"),
        format!("a change in {lag:.0} ms; {share:.2} % CPU at rest"),
        "100 ms; 0.5 %",
        lag <= 100.0 && share <= 0.5,
    );
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
}

fn working(lab: &Lab) -> (Lease, Record) {
    let mut record = Record::new("claude", Kind::Agent, Moment::now());
    record.about.titled("Fix the total of the cart");
    record.about.answered(&"The last answer. ".repeat(20));
    let mut lease = lab.store.lease(&record.id);
    publish(&mut lease, &mut record, Event::TurnStarted(Work::Turn));
    (lease, record)
}

fn publish(lease: &mut Lease, record: &mut Record, event: Event) {
    record
        .facts
        .apply(event, Source::Hook, "bench", Moment::now());
    lease.publish(record).unwrap();
}
