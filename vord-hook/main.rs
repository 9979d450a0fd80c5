//! Posts a hook's payload to its wrapper and prints the reply.
//!
//! Whatever happens it exits 0 within a second and prints no error: an agent would show one to the user,
//! and exit code 2 would drop their prompt.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::time::Duration;

use vord::env::SOCKET_VARIABLE;
use vord::socket::{self, HOOK_PATH, PAYLOAD_LIMIT, RECEIPT_PATH};

const TIMEOUT: Duration = Duration::from_millis(900);
const HELP: &str =
    "Forwards an agent's hook event from stdin to its vord-wrap, and prints the reply.
vord-wrap sets it up; there is no need to run it yourself.

Example:
  echo '{\"hook_event_name\": \"Stop\"}' | vord-hook";

fn main() {
    let _ = match std::env::args_os()
        .nth(1)
        .as_ref()
        .and_then(|flag| flag.to_str())
    {
        Some("-h" | "--help") => writeln!(io::stdout(), "{HELP}").ok(),
        Some("-V" | "--version") => {
            writeln!(io::stdout(), "vord-hook {}", env!("CARGO_PKG_VERSION")).ok()
        }
        _ => forward(),
    };
}

fn forward() -> Option<()> {
    if io::stdin().is_terminal() {
        return None;
    }
    let watchdog = std::thread::Builder::new().stack_size(16 * 1024).spawn(|| {
        std::thread::sleep(TIMEOUT);
        std::process::exit(0)
    });
    watchdog.ok()?;
    let mut payload: Vec<u8> = Vec::new();
    io::stdin()
        .take(PAYLOAD_LIMIT as u64 + 1)
        .read_to_end(&mut payload)
        .ok()?;
    if payload.len() > PAYLOAD_LIMIT {
        // An empty payload still counts as activity.
        payload.clear();
    }
    let delivered = deliver(&payload);
    // The agent must be able to write all of an oversized payload.
    io::copy(&mut io::stdin(), &mut io::sink())
        .ok()
        .and(delivered)
}

fn deliver(payload: &[u8]) -> Option<()> {
    let address = vord::env::variable(SOCKET_VARIABLE)?;
    let post =
        |path: &str, body: &[u8]| socket::post(Path::new(&address), path, body, TIMEOUT).ok();
    let path = format!("{HOOK_PATH}{}", std::os::unix::process::parent_id());
    let reply = post(&path, payload).filter(|reply| reply.accepted)?;
    io::stdout()
        .write_all(reply.body.as_bytes())
        .and_then(|()| io::stdout().flush())
        .ok()?;
    post(RECEIPT_PATH, reply.receipt?.as_bytes()).map(drop)
}
