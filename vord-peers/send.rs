//! `vord-peers send`.

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};
use vord::clock::Moment;
use vord::config::Config;
use vord::messages::{self, MAX_TEXT_BYTES};
use vord::record::Caller;
use vord::respond::{self, Action, Reply};
use vord::sources::local;
use vord::store::{Session, Store};
use vord::teamwork;

pub fn run(to: &str, text: OsString) -> Result<()> {
    let store = Store::locate()?;
    let sender = vord::caller::session(&store).context(
        "this is not inside a wrapped agent's session; \
         to give a session a prompt of your own, use `vord-status send`",
    )?;
    let bytes = vord::cli::argument_or_stdin(text, MAX_TEXT_BYTES)?;
    messages::check_length(bytes.len())?;
    let text = String::from_utf8(bytes).context("the message is not UTF-8")?;
    let outcome = send(&store, &sender, to, &text)?;
    Ok(writeln!(io::stdout(), "{outcome}")?)
}

/// Returns what became of the message, a line for each receiver. It fails only if nobody gets it,
/// since a second try would reach the others twice.
pub fn send(store: &Store, sender: &Session, to: &str, text: &str) -> Result<String> {
    let text = messages::checked_text(text)?;
    let (config, _) = Config::load();
    let mut outcomes: Vec<String> = Vec::new();
    let mut refusals: Vec<String> = Vec::new();
    for receiver in receivers(store, sender, to)? {
        match messages::post(store, &sender.record, &receiver.record, &config, &text) {
            Ok(id) => outcomes.push(deliver(id, sender, &receiver)),
            Err(error) => refusals.push(format!("{error:#}")),
        }
    }
    if outcomes.is_empty() {
        bail!(refusals.join("\n"));
    }
    outcomes.extend(refusals.iter().map(|why| format!("Not sent: {why}.")));
    Ok(outcomes.join("\n"))
}

fn receivers(store: &Store, sender: &Session, to: &str) -> Result<Vec<Session>> {
    let own = &sender.record;
    match to {
        "parent" => {
            let parent = own.parent.as_deref();
            let id = parent.context("this session has no parent")?;
            Ok(vec![store.find(Some(id))?])
        }
        "peers" => {
            let mut peers = teamwork::others(store, Some(&own.id), Moment::now()).sessions;
            peers.retain(|peer| {
                teamwork::is_peer(peer) && peer.record.place.project == own.place.project
            });
            ensure!(
                !peers.is_empty(),
                "no other agent is working in this project"
            );
            Ok(peers)
        }
        _ => Ok(vec![local::find_wrapped(store, Some(to))?]),
    }
}

/// The message is stored, so whatever its wrapper says, it is not lost.
fn deliver(id: String, sender: &Session, receiver: &Session) -> String {
    let caller = Caller::Agent(Some(sender.record.id.clone()));
    let to = &receiver.record.id;
    match respond::ask(receiver, Action::Deliver(id), caller) {
        Ok(Reply::Waits(reason)) => format!("The message waits for {to}: {reason}."),
        Ok(_) => format!("The message was delivered to {to}."),
        Err(_) => format!("The message waits for {to}: its wrapper does not answer just now."),
    }
}
