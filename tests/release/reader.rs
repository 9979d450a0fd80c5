//! The release's readers outlive an upgrade, so they must parse what is written today.
//!
//! The types here are frozen: they accept what those readers accept, and no more.

// The fields exist to be parsed.
#![allow(dead_code)]

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{STATE, edit_of, hit_limit, hook, output, quit, start, working};
use crate::harness::{World, until};
use vord::clock::UnixTime;

/// An enum without data, with its variants spelled as they are stored.
macro_rules! words {
    ($name:ident: $($word:ident)*) => {
        #[derive(Deserialize)]
        #[allow(non_camel_case_types)]
        enum $name { $($word),* }
    };
}

words!(Kind: agent shell remote command);
words!(State: starting ready working handed_off needs_you done stalled idle limited error terminating
    interrupted paused archived);
words!(Reason: turn compacting subagents background permission question plan dialog cancelled seen timeout
    limit_ended provider auth crashed parked suspended);
words!(Source: report hook file screen keys process command timer);
words!(Work: turn compacting);
words!(Ask: permission question plan dialog);
words!(Declaration: working blocked waiting done idle);
words!(Ending: quit interrupted crashed);
words!(WorkerKind: subagent command);
words!(Recording: usual asked refused);
words!(Occasion: needs_you done stalled error limited limit_ended);

type Moment = (i64, i64);

#[derive(Deserialize)]
struct Record {
    version: u32,
    id: String,
    command: String,
    kind: Kind,
    facts: Facts,
    refreshed: Moment,
    about: About,
    place: Place,
    pid: Option<u32>,
    socket: Option<String>,
    name: Option<String>,
    parent: Option<String>,
    host: Option<String>,
    #[serde(default)]
    dismissed: bool,
    #[serde(default)]
    marked_done: bool,
    transitions: Vec<(i64, State, Option<Reason>)>,
    terminal: Option<Terminal>,
    #[serde(default)]
    teamwork: Teamwork,
    #[serde(default)]
    launch: Launch,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Facts {
    started: Moment,
    ready: Option<Moment>,
    had_turn: bool,
    turn: Option<Fact<Work>>,
    outcome: Option<Fact<Outcome>>,
    follow_up: bool,
    busy: Moment,
    settled: Moment,
    seen: Option<Moment>,
    stated_box: Option<Fact<Ask>>,
    guessed_box: Option<Fact<Ask>>,
    workers: Vec<Worker>,
    question: Option<String>,
    declared: Option<Fact<Declaration>>,
    flag: Option<String>,
    stalled: Option<Moment>,
    focused: Option<Moment>,
    parked: Option<Moment>,
    suspended: Option<Moment>,
    terminating: Option<Moment>,
    end: Option<Fact<Ending>>,
    exit_code: Option<i32>,
    last_state: Option<State>,
}

#[derive(Deserialize)]
struct Fact<T> {
    what: T,
    detail: Option<String>,
    source: Source,
    rule: String,
    at: Moment,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Finished,
    Cancelled,
    Failed(Failure),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Failure {
    Unexplained,
    Provider,
    Auth,
    Limit(Option<UnixTime>),
}

#[derive(Deserialize)]
struct Worker {
    id: String,
    kind: WorkerKind,
    title: Option<String>,
    started: Moment,
    active: Moment,
    counts: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct About {
    guest: Option<String>,
    conversation: Option<String>,
    earlier: Vec<String>,
    title: Option<String>,
    first_prompt: Option<String>,
    last_answer: Option<String>,
    mode: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    cwd: String,
    project: String,
    checkout: String,
    branch: Option<String>,
}

#[derive(Deserialize)]
struct Terminal {
    program: Option<String>,
    pane: Option<String>,
    socket: Option<String>,
    tty: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Teamwork {
    told: Option<Told>,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
struct Edit {
    path: String,
    serial: u32,
    at: Moment,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Told {
    conversation: String,
    working_rules: Option<u32>,
    manual: bool,
    peers: Vec<String>,
    list_is_gone: bool,
    noted_at: Option<i64>,
    guidance: Option<Guidance>,
    board: Option<(u32, u64)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Guidance {
    text: u32,
    config: u32,
    blocks: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Launch {
    program: Option<String>,
    flags: Vec<Vec<String>>,
    withheld: Vec<String>,
    restart: Option<Vec<String>>,
    account: Option<Account>,
    workplace: Option<String>,
    recording: Option<Recording>,
    no_hooks: bool,
    piped: bool,
    found_lost: Option<i64>,
    survived: Option<Loss>,
    unrestorable: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    directory: String,
    named: bool,
}

#[derive(Deserialize)]
struct Loss {
    last_alive: i64,
    started: i64,
}

#[derive(Deserialize)]
struct Board {
    version: u32,
    project: String,
    revision: u64,
    forgotten: u64,
    last_number: u64,
    items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    number: u64,
    is_question: bool,
    title: String,
    why: Option<String>,
    assignee: Option<Assignee>,
    is_done: bool,
    created_at: UnixTime,
    added: u64,
    changed: u64,
}

#[derive(Deserialize)]
struct Assignee {
    session: Option<String>,
    name: String,
}

#[derive(Deserialize)]
struct Alerts {
    version: u32,
    limits: Vec<Limit>,
}

#[derive(Deserialize)]
struct Limit {
    agent: String,
    occasion: Occasion,
    resets_at: Option<UnixTime>,
    at: i64,
}

/// Parses the one file of the state directory that fits a shell pattern.
#[track_caller]
fn parse<T: DeserializeOwned>(world: &World, pattern: &str) -> T {
    let text = output(world, &format!("cat ~/{STATE}/{pattern}"));
    serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// The record of the one session, once that is in `state`.
#[track_caller]
fn record_when(world: &World, state: &str) -> Record {
    let session = world.wait_for_state(state);
    let record: Record = parse(world, "live/*.json");
    assert_eq!(
        (record.version, record.id.as_str()),
        (1, session["id"].as_str().unwrap())
    );
    record
}

#[test]
fn the_release_reads_a_record_through_a_whole_session() {
    let world = World::new();
    let mut stub = working(&world, "api");
    let record = record_when(&world, "working");
    assert!(record.facts.turn.is_some());
    assert_eq!(record.about.conversation.as_deref(), Some("talk"));
    assert_eq!(record.place.project, world.project.to_str().unwrap());

    hook(&world, &stub, "PreToolUse", edit_of(&world, "cart.rs"));
    hook(&world, &stub, "SubagentStart", json!({"agent_id": "a1"}));
    for (tool, reason) in [
        ("Bash", "permission"),
        ("AskUserQuestion", "question"),
        ("ExitPlanMode", "plan"),
    ] {
        hook(
            &world,
            &stub,
            "PermissionRequest",
            json!({"tool_name": tool}),
        );
        let record = record_when(&world, &format!("needs_you/{reason}"));
        assert!(record.facts.stated_box.is_some());
        assert_eq!(
            (record.facts.workers.len(), record.teamwork.edits.len()),
            (1, 1)
        );
        hook(&world, &stub, "PostToolUse", json!({"tool_name": tool}));
    }
    hook(&world, &stub, "SubagentStop", json!({"agent_id": "a1"}));

    for (event, fields, state) in [
        ("Stop", json!({}), "done"),
        ("Interrupt", json!({}), "idle/cancelled"),
        (
            "StopFailure",
            json!({"error": "authentication_failed"}),
            "error/auth",
        ),
        (
            "StopFailure",
            json!({"error": "server_error"}),
            "error/provider",
        ),
        ("StopFailure", json!({"error": "billing_error"}), "limited"),
    ] {
        hook(
            &world,
            &stub,
            "UserPromptSubmit",
            json!({"prompt": "Again"}),
        );
        hook(&world, &stub, event, fields);
        assert!(record_when(&world, state).facts.outcome.is_some());
    }
    stub.obey("vord-status set blocked Why; vord-status set show This; vord-status park");
    let facts = record_when(&world, "paused").facts;
    assert!(facts.declared.is_some() && facts.flag.is_some() && facts.parked.is_some());

    stub.send("kill -9 $$\n");
    assert_eq!(stub.exit_code(), 137);
    let record: Record = parse(&world, "archive/*.json");
    assert!(record.facts.end.is_some() && record.launch.account.is_some());
}

#[test]
fn the_release_reads_the_board_and_the_alert_cache() {
    let world = World::new();
    world.config(
        "board.enabled = true\nnotify.on = ['limited']\nnotify.command = 'touch ~/alerted'",
    );
    output(&world, "vord-peers board add --question Why --assign user");
    let board: Board = parse(&world, "boards/shop-*.json");
    assert_eq!((board.version, board.items[0].title.as_str()), (1, "Why"));
    assert!(board.items[0].is_question && board.items[0].assignee.is_some());

    let stub = start(&world, "api", &["other"]);
    hit_limit(&stub, "2 hours");
    until("the alert", || world.home.join("alerted").exists());
    let alerts: Alerts = parse(&world, "cache/alerts.json");
    assert_eq!(
        (alerts.version, alerts.limits[0].agent.as_str()),
        (1, "other")
    );
    assert!(alerts.limits[0].resets_at.is_some());
}

#[test]
fn the_release_reads_a_recording() {
    let world = World::new();
    let stub = start(&world, "api", &["other"]);
    stub.resize([80, 24, 0, 0]);
    stub.obey("until [ \"$(stty size)\" = '24 80' ]; do sleep 0.01; done; echo Nine plums");
    quit(stub);
    let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
    let segment = std::fs::read(
        world
            .home
            .join(format!("{STATE}/recordings/{id}/00000001.rec")),
    )
    .unwrap();

    let mut rest = segment.strip_prefix(b"vord-recording 1\n").unwrap();
    assert_eq!((rest[0], &rest[13..18]), (b'b', &[100, 0, 30, 0, 0][..]));
    let mut shown: Vec<u8> = Vec::new();
    let mut sizes: Vec<&[u8]> = Vec::new();
    while let Some((head, tail)) = rest.split_at_checked(13) {
        let length = u32::from_le_bytes(head[9..].try_into().unwrap());
        let body;
        (body, rest) = tail.split_at(length as usize);
        match head[0] {
            b'o' => shown.extend(body),
            b'r' => sizes.push(body),
            b's' | b'b' | b'g' => {}
            kind => panic!("the release stops at a frame of kind {kind}"),
        }
    }
    assert!(String::from_utf8_lossy(&shown).contains("Nine plums"));
    assert_eq!(sizes.last().unwrap(), &[80, 0, 24, 0]);
}
