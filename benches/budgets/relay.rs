//! What the user could feel: start-up, echo and throughput.

use std::time::Duration;

use crate::agent::BULK_MB;
use crate::lab::{Lab, Pty};
use crate::{medians, milliseconds, row};

const BARE: &[&str] = &["claude"];
const SCRIPT: &[&str] = &["script", "-qc", "claude", "/dev/null"];
const TMUX: &[&str] = &[
    "tmux",
    "-S",
    "tmux.sock",
    "-f",
    "/dev/null",
    "new-session",
    "claude",
];
const VORD: &[&str] = &["vord-wrap", "claude"];

pub fn start(lab: &Lab, words: &[&str]) -> Pty {
    let mut pty = Pty::open(lab.command(words));
    assert!(pty.read_to("READY"), "{words:?} did not start");
    pty
}

pub fn ask(pty: &mut Pty, key: &str, answer: &str) -> f64 {
    milliseconds(|| {
        pty.send(key);
        assert!(pty.read_to(answer));
    })
}

pub fn quit(mut pty: Pty) {
    pty.send("Q");
    pty.read_to("\0 the end");
    pty.child.wait().unwrap();
}

pub fn run() {
    let lab = Lab::new();
    let [bare, vord] = medians(50, || {
        [BARE, VORD].map(|words| {
            let mut pty: Option<Pty> = None;
            let time = milliseconds(|| pty = Some(start(&lab, words)));
            pty.into_iter().for_each(quit);
            time
        })
    });
    row(
        "added to start-up",
        format!("{:.1} ms", vord - bare),
        "15 ms",
        vord - bare <= 15.0,
    );

    let mut ptys = [BARE, SCRIPT, TMUX, VORD].map(|words| start(&lab, words));
    let [bare, script, tmux, vord] = medians(1000, || {
        ptys.each_mut().map(|pty| {
            std::thread::sleep(Duration::from_millis(1));
            ask(pty, "@", "@") * 1000.0
        })
    });
    row(
        "key echo",
        format!("{vord:.0} µs; bare {bare:.0}, script {script:.0}, tmux {tmux:.0}"),
        "no slower than tmux",
        vord <= tmux,
    );

    for (what, key, times) in [
        ("plain output", "P", 1.0),
        ("escape-heavy output", "H", 3.0),
    ] {
        let [bare, script, tmux, vord] = medians(5, || {
            ptys.each_mut().map(|pty| {
                // tmux would not draw a mark again that is already on its screen.
                ask(pty, "C", "manual");
                BULK_MB as f64 * 1000.0 / ask(pty, key, "FINISHED")
            })
        });
        let measured = format!(
            "{vord:.0} MB/s, {:.1} × tmux; bare {bare:.0}, script {script:.0}, tmux {tmux:.0}",
            vord / tmux
        );
        row(
            what,
            measured,
            &format!("{times} × tmux"),
            vord >= times * tmux,
        );
    }
    ptys.into_iter().for_each(quit);
}
