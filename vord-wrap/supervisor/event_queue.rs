//! The one queue into the supervisor.

use std::sync::{Arc, mpsc};

use crate::{relay, server};

/// An event of the relay's or the server's.
pub enum Incoming {
    Relay(relay::Event),
    Server(server::Event),
}

/// Gives out the ways into the queue, before the supervisor that will read it exists.
pub struct EventQueue {
    sender: mpsc::Sender<Incoming>,
    receiver: mpsc::Receiver<Incoming>,
}

impl EventQueue {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver }
    }

    pub fn for_relay(&self) -> relay::Emit {
        self.emit(Incoming::Relay)
    }

    pub fn for_server(&self) -> server::Emit {
        self.emit(Incoming::Server)
    }

    pub fn into_receiver(self) -> mpsc::Receiver<Incoming> {
        self.receiver
    }

    fn emit<E: 'static>(&self, wrap: fn(E) -> Incoming) -> Arc<dyn Fn(E) + Send + Sync> {
        let sender = self.sender.clone();
        Arc::new(move |event| {
            if sender.send(wrap(event)).is_err() {
                log::debug!("an event came after the session's end");
            }
        })
    }
}
