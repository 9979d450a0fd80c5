//! The stand-in agent. It echoes each key, and some keys make it do more.

use std::fs::File;
use std::io::{Read, Write, stdin};

use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};

use crate::lab::hook;
use crate::tools::Server;
use crate::{medians, milliseconds};

pub const BULK_MB: usize = 40;
const RULE: &str = "──────────────────────────────";

pub fn play() {
    let mut settings = tcgetattr(stdin()).unwrap();
    settings.make_raw();
    tcsetattr(stdin(), OptionalActions::Now, &settings).unwrap();
    let mut out = File::from(rustix::stdio::stdout().try_clone_to_owned().unwrap());
    out.write_all(b"READY").unwrap();
    let composer = |footer: &str| {
        format!("\x1b[2J\x1b[H● Done.\r\n{RULE}\r\n❯\r\n{RULE}\r\n  ⏸ manual mode on{footer}")
    };
    let mut servers = Vec::new();
    for key in stdin().lock().bytes().map_while(Result::ok) {
        let text = match key {
            b'P' | b'H' => {
                let block = bulk(key == b'H');
                for _ in 0..BULK_MB * 1_000_000 / block.len() {
                    out.write_all(block.as_bytes()).unwrap();
                }
                "\x1b[m\x1b[2J\x1b[HFINISHED".to_owned()
            }
            b'M' => bulk(true).repeat(2) + "FINISHED",
            b'W' => "\x1b]7501;state=working\x07".to_owned(),
            b'B' => "\x1b]7501;state=blocked:kind=permission\x07".to_owned(),
            b'D' => "\x1b]7501;state=done\x07".to_owned(),
            b'S' => composer(" · esc to interrupt"),
            b'C' => composer(""),
            b'X' => {
                "\x1b[2J\x1b[H Do you want to proceed?\r\n ❯ 1. Yes\r\n esc to cancel".to_owned()
            }
            b'K' => time_hooks(),
            b'T' => {
                servers.push(Server::time_and_keep());
                "FINISHED".to_owned()
            }
            b'Q' => return,
            other => char::from(other).to_string(),
        };
        out.write_all(text.as_bytes()).unwrap();
    }
}

/// Lines of 80 columns as a build prints them, or a screen redrawn word by word in colour.
fn bulk(heavy: bool) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || (0..7).map(|_| random.lowercase()).collect::<String>();
    let piece = |n: usize| match (heavy, n % 10) {
        (true, _) => {
            format!(
                "\x1b[{};{}H\x1b[38;5;{}m{}\x1b[0m",
                n / 20 % 50 + 1,
                n % 20 * 9 + 1,
                n % 256,
                word()
            )
        }
        (false, 9) => word() + "\r\n",
        (false, _) => word() + " ",
    };
    (0..8000).map(piece).collect()
}

fn time_hooks() -> String {
    let program = std::env::var("VORD_HOOK").unwrap();
    let payload = |event: &str| {
        format!(
            r#"{{"hook_event_name":"{event}","session_id":"a","cwd":"/","tool_name":"Edit","tool_input":{{"file_path":"/a","new_string":"{}"}}}}"#,
            "x".repeat(2000)
        )
    };
    let plain = payload("PostToolUse").replace("Edit", "Read");
    let edit = payload("PreToolUse");
    let time = |program: &str, payload: &str| milliseconds(|| drop(hook(program, payload)));
    let times = medians(300, || {
        [
            time("/bin/true", &plain),
            time(&program, &plain),
            time(&program, &edit),
        ]
    });
    std::fs::write("hooks.json", serde_json::json!(times).to_string()).unwrap();
    "FINISHED".to_owned()
}
