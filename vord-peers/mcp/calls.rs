//! Each tool reads its arguments, and runs the code of the command that it stands for.

use anyhow::{Context, Result};
use rmcp::model::JsonObject;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vord::control::Request;
use vord::status::Declaration;
use vord::store::{Session, Store};
use vord::tools::Tool;

use crate::board::Location;
use crate::options::NewItem;
use crate::{peers, send};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SendMessage {
    to: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetStatus {
    state: State,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Blocked,
    Waiting,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShowToUser {
    text: String,
}

/// The actions share one schema, so a field of another action is no mistake.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Board {
    List,
    Add {
        title: String,
        why: Option<String>,
        question: Option<bool>,
        who: Option<String>,
    },
    Done {
        number: u64,
    },
    Assign {
        number: u64,
        who: Option<String>,
    },
}

/// Returns what the model is told. `own` is the session that calls.
pub fn run(tool: Tool, arguments: JsonObject, store: &Store, own: &Session) -> Result<String> {
    match tool {
        Tool::Peers => peers::describe(store, own),
        Tool::SendMessage => {
            let SendMessage { to, text } = read(arguments)?;
            send::send(store, own, &to, &text)
        }
        Tool::SetStatus => set_status(read(arguments)?, store, own),
        Tool::ShowToUser => {
            let ShowToUser { text } = read(arguments)?;
            Request::Flag(text).send(store, own)?;
            Ok("The session is flagged until the user looks.".to_owned())
        }
        Tool::Board => board(read(arguments)?, store, own),
    }
}

fn read<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments)).context("bad arguments")
}

fn set_status(call: SetStatus, store: &Store, own: &Session) -> Result<String> {
    let (declaration, reply) = match call.state {
        State::Blocked => (
            Declaration::Blocked,
            "The user is asked once you end the turn.",
        ),
        State::Waiting => (
            Declaration::Waiting,
            "The session shows as waiting once you end the turn.",
        ),
    };
    Request::Declare(declaration, Some(call.text)).send(store, own)?;
    Ok(reply.to_owned())
}

fn board(call: Board, store: &Store, own: &Session) -> Result<String> {
    let record = &own.record;
    let location = Location::new(store, &record.place, Some(record.id.clone()))?;
    match call {
        Board::List => location.list(),
        Board::Add {
            title,
            why,
            question,
            who,
        } => location.add(&NewItem {
            title,
            question: question.unwrap_or(false),
            why,
            assign: who,
        }),
        Board::Done { number } => location.finish(number),
        Board::Assign { number, who } => location.assign(number, who.as_deref().unwrap_or("me")),
    }
}
