//! A stand-in for a wrapper's socket, which shows what a test tells it to and keeps its orders.

use std::sync::Arc;

use parking_lot::Mutex;
use tiny_http::{Request, Response, Server};
use vord::clock::Millis;
use vord::logging::OrLog;
use vord::record::Record;
use vord::respond::{Action, Answer, BoxOption, OpenBox, Order, Peek, Prompt, Reply};
use vord::status::{Ask, Event};
use vord::store::Lease;

use crate::harness::World;
use crate::status::happen;

pub struct Wrapper {
    pub state: Arc<Mutex<State>>,
    server: Arc<Server>,
    lease: Lease,
    record: Record,
}

#[derive(Default)]
pub struct State {
    pub peek: Peek,
    pub peek_count: usize,
    /// All but peeks and pings.
    pub actions: Vec<Action>,
    /// The reason to refuse those.
    pub refusal: Option<String>,
    pub health: Health,
    unanswered: Vec<Request>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Health {
    #[default]
    Sound,
    Frozen,
    Older,
}

impl Wrapper {
    pub fn new(world: &World, name: &str, age: Millis, events: &[Event]) -> Self {
        let socket = world.home.join(format!("{name}.sock"));
        let server = Arc::new(Server::http_unix(&socket).unwrap());
        let (lease, record) = world.plant("claude", |record| {
            record.name = Some(name.to_owned());
            record.socket = Some(socket.display().to_string());
            happen(record, age, events);
        });
        let state = Arc::<Mutex<State>>::default();
        std::thread::spawn({
            let (server, state) = (server.clone(), state.clone());
            move || {
                for request in server.incoming_requests() {
                    state.lock().serve(request);
                }
            }
        });
        Self {
            state,
            server,
            lease,
            record,
        }
    }

    pub fn happen(&mut self, events: &[Event]) {
        happen(&mut self.record, 0, events);
        self.lease.publish(&self.record).unwrap();
    }

    pub fn show_box(&self, open_box: OpenBox) {
        self.state.lock().peek.open_box = Some(open_box);
    }

    pub fn show_screen(&self, picture: &str) {
        self.state.lock().peek = Peek {
            columns: 100,
            rows: 60,
            picture: picture.replace('\n', "\r\n"),
            ..Peek::default()
        };
    }

    pub fn answers(&self) -> Vec<Answer> {
        let actions = self.state.lock().actions.clone();
        let answer = |action| match action {
            Action::Answer(answer) => Some(answer),
            _ => None,
        };
        actions.into_iter().filter_map(answer).collect()
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        let actions = self.state.lock().actions.clone();
        let prompt = |action| match action {
            Action::Send(prompt) => Some(prompt),
            _ => None,
        };
        actions.into_iter().filter_map(prompt).collect()
    }
}

impl Drop for Wrapper {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn serve(&mut self, mut request: Request) {
        let response = match self.health {
            Health::Frozen => return self.unanswered.push(request),
            Health::Older => Response::from_string("").with_status_code(404),
            Health::Sound => {
                let order: Order = serde_json::from_reader(request.as_reader()).unwrap();
                Response::from_string(serde_json::to_string(&self.reply(order.action)).unwrap())
            }
        };
        request.respond(response).or_log("reply");
    }

    fn reply(&mut self, action: Action) -> Reply {
        match action {
            Action::Ping => Reply::Done { turn: None },
            Action::Peek => {
                self.peek_count += 1;
                Reply::Peeked(self.peek.clone())
            }
            action => {
                self.actions.push(action);
                let refusal = self.refusal.clone();
                refusal.map_or(Reply::Done { turn: None }, Reply::Refused)
            }
        }
    }
}

pub fn options(labels: &[&str]) -> Vec<BoxOption> {
    let option = |(number, label): (u32, &&str)| BoxOption {
        number,
        label: (*label).to_owned(),
    };
    (1..).zip(labels).map(option).collect()
}

pub fn permission(id: u64, command: &str) -> OpenBox {
    OpenBox {
        id,
        kind: Ask::Permission,
        text: command.to_owned(),
        complete: true,
        options: options(&["Yes", "Always", "No"]),
        questions: Vec::new(),
    }
}
