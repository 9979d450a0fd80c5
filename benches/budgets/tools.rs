//! The tool server's start, memory and wake-ups.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::footprint::threads;
use crate::lab::{Lab, Pty, field};
use crate::relay::{ask, quit, start};
use crate::{medians, milliseconds, row};

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
const LIST: &str = r#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#;
const CALL: &str = r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"peers"}}"#;
/// Where the stand-in leaves the median time to start, and the pid of the server that it keeps.
const RESULT_FILE: &str = "tools.json";

/// A tool server, as the stand-in agent's child. It ends with its stdin.
pub struct Server(Child);

impl Server {
    /// Returns once it has listed its tools.
    fn start() -> Self {
        let mut command = Command::new("vord-peers");
        command
            .arg("mcp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = Self(command.spawn().unwrap());
        server.ask(INITIALIZE);
        assert!(server.ask(LIST).contains("send_message"));
        server
    }

    fn ask(&mut self, request: &str) -> String {
        writeln!(self.0.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut reply = String::new();
        let mut output = BufReader::new(self.0.stdout.as_mut().unwrap());
        output.read_line(&mut reply).unwrap();
        reply
    }

    /// The stand-in's part: it times some starts, and then keeps a server that has had a call.
    pub fn time_and_keep() -> Self {
        let [ready] = medians(50, || {
            let mut server = None;
            let time = milliseconds(|| server = Some(Self::start()));
            server.unwrap().0.wait().unwrap();
            [time]
        });
        let mut server = Self::start();
        server.ask(CALL);
        let result = serde_json::json!((ready, server.0.id()));
        std::fs::write(RESULT_FILE, result.to_string()).unwrap();
        server
    }
}

pub fn run() {
    let lab = Lab::new();
    let mut sessions: Vec<Pty> = Vec::new();
    for _ in 0..5 {
        let mut pty = start(&lab, &["vord-wrap", "claude"]);
        ask(&mut pty, "T", "FINISHED");
        sessions.push(pty);
    }
    let result = std::fs::read(lab.path(RESULT_FILE)).unwrap();
    let (ready, pid): (f64, u32) = serde_json::from_slice(&result).unwrap();
    let megabytes = field(&format!("/proc/{pid}/smaps_rollup"), "Pss:") / 1000.0;
    let switches = || threads(pid, "status", "voluntary_ctxt_switches:");
    std::thread::sleep(Duration::from_secs(1));
    let before = switches();
    std::thread::sleep(Duration::from_secs(30));
    let wake_ups = switches() - before;
    row(
        "the tool server, one among five",
        format!("ready in {ready:.1} ms; {megabytes:.1} MB (PSS); {wake_ups} wake-ups in 30 s"),
        "20 ms; 2 MB; none",
        ready <= 20.0 && megabytes <= 2.0 && wake_ups == 0.0,
    );
    sessions.into_iter().for_each(quit);
}
