//! What the release's readers parse. These types accept what those accept, and no more.

#![expect(dead_code, reason = "a field is there to be parsed")]

use serde::Deserialize;

/// An enum without data, with its variants spelled as they are stored.
macro_rules! stored_enum {
    ($name:ident: $($word:ident)*) => {
        #[derive(Deserialize)]
        #[expect(non_camel_case_types, reason = "they are spelled as stored")]
        pub enum $name { $($word),* }
    };
}

stored_enum!(Kind: agent shell remote command);
stored_enum!(State: starting ready working handed_off needs_you done stalled idle limited error terminating
    interrupted paused archived);
stored_enum!(Reason: turn compacting subagents background permission question plan dialog cancelled seen timeout
    limit_ended provider auth crashed parked suspended);
stored_enum!(Source: report hook file screen keys process command timer);
stored_enum!(Work: turn compacting);
stored_enum!(Ask: permission question plan dialog);
stored_enum!(Declaration: working blocked waiting done idle);
stored_enum!(Ending: quit interrupted crashed);
stored_enum!(WorkerKind: subagent command);
stored_enum!(Recording: usual asked refused);
stored_enum!(Occasion: needs_you done stalled error limited limit_ended);

type Moment = (i64, i64);
type UnixTime = i64;

#[derive(Deserialize)]
pub struct Record {
    pub version: u32,
    pub id: String,
    pub command: String,
    pub kind: Kind,
    pub facts: Facts,
    pub refreshed: Moment,
    pub about: About,
    pub place: Place,
    pub pid: Option<u32>,
    pub socket: Option<String>,
    pub name: Option<String>,
    pub parent: Option<String>,
    pub host: Option<String>,
    #[serde(default)]
    pub dismissed: bool,
    #[serde(default)]
    pub marked_done: bool,
    pub transitions: Vec<(i64, State, Option<Reason>)>,
    pub terminal: Option<Terminal>,
    #[serde(default)]
    pub teamwork: Teamwork,
    #[serde(default)]
    pub launch: Launch,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub started: Moment,
    pub ready: Option<Moment>,
    pub had_turn: bool,
    pub turn: Option<Fact<Work>>,
    pub outcome: Option<Fact<Outcome>>,
    pub follow_up: bool,
    pub busy: Moment,
    pub settled: Moment,
    pub seen: Option<Moment>,
    pub stated_box: Option<Fact<Ask>>,
    pub guessed_box: Option<Fact<Ask>>,
    pub workers: Vec<Worker>,
    pub question: Option<String>,
    pub declared: Option<Fact<Declaration>>,
    pub flag: Option<String>,
    pub stalled: Option<Moment>,
    pub focused: Option<Moment>,
    pub parked: Option<Moment>,
    pub suspended: Option<Moment>,
    pub terminating: Option<Moment>,
    pub end: Option<Fact<Ending>>,
    pub exit_code: Option<i32>,
    pub last_state: Option<State>,
}

#[derive(Deserialize)]
pub struct Fact<T> {
    pub what: T,
    pub detail: Option<String>,
    pub source: Source,
    pub rule: String,
    pub at: Moment,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished,
    Cancelled,
    Failed(Failure),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    Unexplained,
    Provider,
    Auth,
    Limit(Option<UnixTime>),
}

#[derive(Deserialize)]
pub struct Worker {
    pub id: String,
    pub kind: WorkerKind,
    pub title: Option<String>,
    pub started: Moment,
    pub active: Moment,
    pub counts: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct About {
    pub guest: Option<String>,
    pub conversation: Option<String>,
    pub earlier: Vec<String>,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub last_answer: Option<String>,
    pub mode: Option<String>,
}

#[derive(Deserialize)]
pub struct Place {
    pub cwd: String,
    pub project: String,
    pub checkout: String,
    pub branch: Option<String>,
}

#[derive(Deserialize)]
pub struct Terminal {
    pub program: Option<String>,
    pub pane: Option<String>,
    pub socket: Option<String>,
    pub tty: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Teamwork {
    pub told: Option<Told>,
    pub edits: Vec<Edit>,
}

#[derive(Deserialize)]
pub struct Edit {
    pub path: String,
    pub serial: u32,
    pub at: Moment,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Told {
    pub conversation: String,
    pub working_rules: Option<u32>,
    pub manual: bool,
    pub peers: Vec<String>,
    pub list_is_gone: bool,
    pub noted_at: Option<i64>,
    pub guidance: Option<Guidance>,
    pub board: Option<(u32, u64)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Guidance {
    pub text: u32,
    pub config: u32,
    pub blocks: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub program: Option<String>,
    pub flags: Vec<Vec<String>>,
    pub withheld: Vec<String>,
    pub restart: Option<Vec<String>>,
    pub account: Option<Account>,
    pub workplace: Option<String>,
    pub recording: Option<Recording>,
    pub no_hooks: bool,
    pub piped: bool,
    pub found_lost: Option<i64>,
    pub survived: Option<Loss>,
    pub unrestorable: Option<String>,
}

#[derive(Deserialize)]
pub struct Account {
    pub directory: String,
    pub named: bool,
}

#[derive(Deserialize)]
pub struct Loss {
    pub last_alive: i64,
    pub started: i64,
}

#[derive(Deserialize)]
pub struct Board {
    pub version: u32,
    pub project: String,
    pub revision: u64,
    pub forgotten: u64,
    pub last_number: u64,
    pub items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item {
    pub number: u64,
    pub is_question: bool,
    pub title: String,
    pub why: Option<String>,
    pub assignee: Option<Assignee>,
    pub is_done: bool,
    pub created_at: UnixTime,
    pub added: u64,
    pub changed: u64,
}

#[derive(Deserialize)]
pub struct Assignee {
    pub session: Option<String>,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Alerts {
    pub version: u32,
    pub limits: Vec<Limit>,
}

#[derive(Deserialize)]
pub struct Limit {
    pub agent: String,
    pub occasion: Occasion,
    pub resets_at: Option<UnixTime>,
    pub at: i64,
}
