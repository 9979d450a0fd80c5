//! Posts a hook's payload to its wrapper and prints the reply.
//!
//! Whatever happens it exits 0 within a second and prints no error: an agent would show one to the
//! user, and exit code 2 would drop their prompt.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use vord::env::SOCKET_VARIABLE;
use vord::logging::OrLog;
use vord::socket::{self, HOOK_PATH, PAYLOAD_LIMIT, RECEIPT_PATH};

const TIMEOUT: Duration = Duration::from_millis(900);
const HELP: &str =
    "Forwards an agent's hook event from stdin to its vord-wrap, and prints the reply.
vord-wrap sets it up; there is no need to run it yourself.

Example:
  echo '{\"hook_event_name\": \"Stop\"}' | vord-hook";

fn main() {
    let flag = std::env::args_os().nth(1).unwrap_or_default();
    let result = match flag.to_str() {
        Some("-h" | "--help") => print(&format!("{HELP}\n")),
        Some("-V" | "--version") => print(&format!("vord-hook {}\n", env!("CARGO_PKG_VERSION"))),
        _ if io::stdin().is_terminal() => Ok(()),
        _ => forward(),
    };
    if result.is_err() {
        vord::logging::start("vord-hook");
        result.or_log("forward a hook");
    }
}

fn forward() -> Result<()> {
    vord::process::exit_quietly_after(TIMEOUT)?;
    let mut payload: Vec<u8> = Vec::new();
    let limit = PAYLOAD_LIMIT as u64 + 1;
    io::stdin().take(limit).read_to_end(&mut payload)?;
    if payload.len() <= PAYLOAD_LIMIT {
        return deliver(&payload);
    }
    // An empty payload still counts as activity, and the agent must be able to write all of its own.
    let delivered = deliver(&[]);
    io::copy(&mut io::stdin(), &mut io::sink())?;
    delivered
}

fn deliver(payload: &[u8]) -> Result<()> {
    let Some(address) = vord::env::variable(SOCKET_VARIABLE) else {
        return Ok(());
    };
    let address = Path::new(&address);
    let path = format!("{HOOK_PATH}{}", std::os::unix::process::parent_id());
    let response = socket::post(address, &path, payload, TIMEOUT)?;
    ensure!(response.status == 200, "status {}", response.status);
    print(&response.body)?;
    if let Some(receipt) = response.receipt {
        socket::post(address, RECEIPT_PATH, receipt.as_bytes(), TIMEOUT)?;
    }
    Ok(())
}

fn print(text: &str) -> Result<()> {
    io::stdout().write_all(text.as_bytes())?;
    Ok(io::stdout().flush()?)
}
