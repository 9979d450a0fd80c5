//! JSON-RPC on stdin and stdout, one message a line. rmcp's own transport drops a line that is not
//! JSON without a word, and so a call that holds half an emoji. Its pool of threads also wakes at
//! rest.

use std::io::{self, BufRead, Read, Write};

use rmcp::model::{
    ClientJsonRpcMessage, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::RoleServer;
use rmcp::transport::Transport;
use serde::Deserialize;
use tokio::sync::mpsc::{self, Receiver, Sender};
use vord::json::{self, MAX_LINE_BYTES};
use vord::logging::OrLog;

/// The connection to the agent.
pub struct Stdio {
    incoming: Receiver<ClientJsonRpcMessage>,
}

impl Stdio {
    pub fn open() -> io::Result<Self> {
        let (sender, incoming) = mpsc::channel(1);
        let thread = std::thread::Builder::new().name("stdin".to_owned());
        thread.spawn(move || read_all(&sender).or_log("read the agent's requests"))?;
        Ok(Self { incoming })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes on each message, and answers each line that is none.
fn read_all(sender: &Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let mut bounded = input.by_ref().take(MAX_LINE_BYTES);
        if bounded.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_cut = bounded.limit() == 0 && !line.ends_with(b"\n");
        let read = if is_cut {
            let cause = format!("the line is longer than {MAX_LINE_BYTES} bytes");
            Line::Refused(ErrorData::invalid_request(cause, None), None)
        } else {
            Line::parse(&line)
        };
        match read {
            Line::Message(message) => {
                let sent = sender.blocking_send(*message);
                sent.map_err(|_| io::ErrorKind::BrokenPipe)?;
            }
            Line::Refused(error, id) => write(&JsonRpcMessage::error(error, id))?,
            Line::Ignored => {}
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
}

/// What a line from the agent comes to.
pub enum Line {
    Message(Box<ClientJsonRpcMessage>),
    Refused(ErrorData, Option<RequestId>),
    Ignored,
}

impl Line {
    pub fn parse(line: &[u8]) -> Self {
        if line.trim_ascii().is_empty() {
            return Self::Ignored;
        }
        let Some(value) = json::parse(line) else {
            return Self::Refused(ErrorData::parse_error("the line is not JSON", None), None);
        };
        match ClientJsonRpcMessage::deserialize(&value) {
            // The server asks nothing, and rmcp would end at an answer that comes before `initialize`.
            Ok(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)) => Self::Ignored,
            Ok(message) => Self::Message(Box::new(message)),
            Err(_) => {
                let error = ErrorData::invalid_request("this is no JSON-RPC 2.0 request", None);
                let id = Deserialize::deserialize(&value["id"]).unwrap_or_default();
                Self::Refused(error, id)
            }
        }
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let line = serde_json::to_string(message)?;
    writeln!(io::stdout().lock(), "{line}")
}
