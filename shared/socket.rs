//! HTTP to a wrapper's Unix socket, and the names that both ends agree on.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport,
};
use ureq::{Agent, Error};

use crate::clock::Millis;

/// Takes a hook's payload. The path goes on with the pid of the hook's parent.
pub const HOOK_PATH: &str = "/hook/";
/// Takes the pid of a tool server's parent, and gives the session's id if that is its agent.
pub const TOOLS_PATH: &str = "/tools";
/// Takes the receipt of a reply that was printed.
pub const RECEIPT_PATH: &str = "/receipt";
pub const CONTROL_PATH: &str = "/control";
/// Takes an order to read the screen, or to type.
pub const RESPOND_PATH: &str = "/respond";
pub const RECEIPT_HEADER: &str = "vord-receipt";
/// When the message was sent, on the clock of time awake, which all processes share.
pub const SENT_HEADER: &str = "vord-sent";
/// On the same clock: after this, the sender may have given up, so nothing may be changed.
pub const DEADLINE_HEADER: &str = "vord-deadline";
pub const PAYLOAD_LIMIT: usize = 64 * 1024 * 1024;

/// A wrapper's HTTP response.
pub struct Response {
    pub status: u16,
    pub body: String,
    pub receipt: Option<String>,
}

/// The last third of `timeout` is kept for the response, so that a change that was made in time is
/// not reported as failed.
pub fn post(socket: &Path, path: &str, body: &[u8], timeout: Duration) -> Result<Response, Error> {
    post_by(socket, path, body, timeout * 2 / 3, timeout)
}

/// Like [`post`], with a deadline of the caller's.
pub fn post_by(
    socket: &Path,
    path: &str,
    body: &[u8],
    deadline: Duration,
    timeout: Duration,
) -> Result<Response, Error> {
    let sent = crate::clock::awake();
    let deadline = sent + deadline.as_millis() as Millis;
    let config = Config::builder()
        .proxy(None)
        .http_status_as_error(false)
        .build();
    let agent = Agent::with_parts(
        config,
        Dialer {
            socket: socket.to_owned(),
            timeout,
        },
        NoNames,
    );
    // Connections that stay open starve tiny_http's pool.
    let mut response = agent
        .post(format!("http://vord{path}"))
        .header("connection", "close")
        .header(SENT_HEADER, sent)
        .header(DEADLINE_HEADER, deadline)
        .send(body)?;
    let receipt = response
        .headers()
        .get(RECEIPT_HEADER)
        .and_then(|value| value.to_str().ok())
        .map(str::to_owned);
    Ok(Response {
        status: response.status().as_u16(),
        body: response.body_mut().read_to_string()?,
        receipt,
    })
}

/// What a failed post to the wrapper of session `id` means for the user.
pub fn explain(error: &Error, id: &str) -> io::Error {
    match error {
        Error::Io(error) if error.kind() == ErrorKind::PermissionDenied => io::Error::new(
            error.kind(),
            format!("a sandbox blocks the socket of session {id}; run this command outside it"),
        ),
        Error::Io(error) if error.kind() == ErrorKind::WouldBlock => io::Error::other(format!(
            "the wrapper of session {id} does not answer, and may be suspended"
        )),
        _ => io::Error::other(format!(
            "the wrapper of session {id} does not answer: {error}"
        )),
    }
}

/// A Unix socket needs no address looked up.
#[derive(Debug)]
struct NoNames;

impl Resolver for NoNames {
    fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        Ok(self.empty())
    }
}

#[derive(Debug)]
struct Dialer {
    socket: PathBuf,
    timeout: Duration,
}

impl Connector for Dialer {
    type Out = Connection;

    fn connect(&self, _: &ConnectionDetails, _: Option<()>) -> Result<Option<Connection>, Error> {
        let stream = UnixStream::connect(&self.socket)?;
        stream.set_read_timeout(Some(self.timeout))?;
        stream.set_write_timeout(Some(self.timeout))?;
        Ok(Some(Connection {
            stream,
            buffers: LazyBuffers::new(16 * 1024, 16 * 1024),
        }))
    }
}

#[derive(Debug)]
struct Connection {
    stream: UnixStream,
    buffers: LazyBuffers,
}

impl Transport for Connection {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), Error> {
        Ok(self.stream.write_all(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, _: NextTimeout) -> Result<bool, Error> {
        let amount = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        false
    }
}
