//! Answers one HTTP request: a hook, its receipt, or a command's request.

use std::io::{Cursor, Read};
use std::sync::{Arc, mpsc};

use serde_json::Value;
use tiny_http::{Header, Request};
use vord::clock::{Millis, SECOND};
use vord::control::{self, Reply};
use vord::logging::OrLog;
use vord::respond;
use vord::socket::{
    CONTROL_PATH, DEADLINE_HEADER, HOOK_PATH, PAYLOAD_LIMIT, RECEIPT_HEADER, RECEIPT_PATH,
    RESPOND_PATH, SENT_HEADER, TOOLS_PATH,
};

use crate::notes::Answer;

/// For a command that names no deadline, as those of the first release do not.
const USUAL_DEADLINE: Millis = 2 * SECOND;

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

/// Takes the server's events, in order. It must not block.
pub type Emit = Arc<dyn Fn(Event) + Send + Sync>;

/// Something that came through the socket.
pub enum Event {
    Hook(Hook),
    /// vord-hook has printed the answer that carried this receipt.
    Receipt(String),
    Control(Control),
    Respond(Respond),
    ToolServer(ToolServer),
}

/// `vord-peers mcp`, which asks whether it may act as this session.
pub struct ToolServer {
    /// The process that started it, by its pid in its own namespace.
    pub parent: u32,
    /// Takes the session's id. To drop this is to refuse.
    pub session: mpsc::Sender<String>,
}

/// One call of vord-hook, which waits for an answer.
pub struct Hook {
    /// The process that ran it, by its pid in its own namespace.
    pub parent: u32,
    /// In time awake.
    pub sent: Millis,
    pub payload: Value,
    /// To drop this is to answer with nothing.
    pub answer: mpsc::Sender<Answer>,
}

/// A command's request, which waits for a reply.
pub struct Control {
    pub request: control::Request,
    /// In time awake.
    pub deadline: Millis,
    pub reply: mpsc::Sender<Reply>,
}

/// An order to read the screen or to type, which waits for a reply.
pub struct Respond {
    pub order: respond::Order,
    /// In time awake.
    pub deadline: Millis,
    pub reply: mpsc::Sender<respond::Reply>,
}

pub fn serve(mut request: Request, emit: &Emit) {
    if request.body_length().unwrap_or(0) > PAYLOAD_LIMIT {
        // Dropping it would allocate the length that it claims, and could abort the wrapper.
        return std::mem::forget(request);
    }
    let mut body: Vec<u8> = Vec::new();
    let mut reader = request.as_reader().take(PAYLOAD_LIMIT as u64);
    if reader
        .read_to_end(&mut body)
        .or_log("read a request")
        .is_none()
    {
        return;
    }
    let hook_parent = request.url().strip_prefix(HOOK_PATH).map(str::parse::<u32>);
    let response = match (request.url(), hook_parent) {
        (CONTROL_PATH, _) => control(&request, &body, emit),
        (RESPOND_PATH, _) => respond(&request, &body, emit),
        (TOOLS_PATH, _) => tool_server(&body, emit),
        (RECEIPT_PATH, _) => {
            emit(Event::Receipt(String::from_utf8_lossy(&body).into_owned()));
            Response::from_string("")
        }
        (_, Some(Ok(parent))) => hook(&request, parent, &body, emit),
        _ => Response::from_string("no such path").with_status_code(400),
    };
    request.respond(response).or_log("answer a request");
}

fn hook(request: &Request, parent: u32, body: &[u8], emit: &Emit) -> Response {
    let (answer, answered) = mpsc::channel();
    emit(Event::Hook(Hook {
        parent,
        sent: time_in(request, SENT_HEADER).unwrap_or_else(vord::clock::awake),
        payload: vord::json::parse(body).unwrap_or_default(),
        answer,
    }));
    let Ok(answer) = answered.recv() else {
        return Response::from_string("");
    };
    let mut response = Response::from_string(answer.text);
    if let Some(receipt) = answer.receipt
        && let Ok(header) = Header::from_bytes(RECEIPT_HEADER, receipt)
    {
        response.add_header(header);
    }
    response
}

fn tool_server(body: &[u8], emit: &Emit) -> Response {
    let Ok(parent) = serde_json::from_slice(body) else {
        return Response::from_string("no such process").with_status_code(400);
    };
    let (session, told) = mpsc::channel();
    emit(Event::ToolServer(ToolServer { parent, session }));
    match told.recv() {
        Ok(id) => Response::from_string(id),
        Err(_) => Response::from_string("").with_status_code(403),
    }
}

fn control(request: &Request, body: &[u8], emit: &Emit) -> Response {
    let deadline = deadline_of(request);
    let reply = match serde_json::from_slice(body) {
        Ok(request) => {
            let (reply, replied) = mpsc::channel();
            emit(Event::Control(Control {
                request,
                deadline,
                reply,
            }));
            let ended = |_| Reply::Refused("the session has ended".to_owned());
            replied.recv().unwrap_or_else(ended)
        }
        Err(error) => Reply::Refused(format!(
            "this session's vord-wrap does not know the request: {error}"
        )),
    };
    let (status, text) = reply.into_http();
    Response::from_string(text).with_status_code(status)
}

fn respond(request: &Request, body: &[u8], emit: &Emit) -> Response {
    let Ok(order) = serde_json::from_slice(body) else {
        return Response::from_string("no such order").with_status_code(400);
    };
    let (reply, replied) = mpsc::channel();
    emit(Event::Respond(Respond {
        order,
        deadline: deadline_of(request),
        reply,
    }));
    let ended = |_| respond::Reply::Unconfirmed("the session ended before it replied".to_owned());
    let reply = replied.recv().unwrap_or_else(ended);
    Response::from_string(serde_json::json!(reply).to_string())
}

fn deadline_of(request: &Request) -> Millis {
    time_in(request, DEADLINE_HEADER).unwrap_or_else(|| vord::clock::awake() + USUAL_DEADLINE)
}

fn time_in(request: &Request, name: &'static str) -> Option<Millis> {
    let headers = request.headers();
    let header = headers.iter().find(|header| header.field.equiv(name))?;
    header.value.as_str().parse().ok()
}
