//! What is sent and when, on a virtual clock.

mod board;
mod budget;
mod context;
mod peers;

use vord::agents::notes::{Channel, Unit};
use vord::clock::{MINUTE, Millis};
use vord::config::document;
use vord::git::Place;
use vord::record::Told;
use vord::store::board::{Assignee, Board, Item};

use super::situation::{Peer, Sections, Situation};
use super::{blocks, compose, recall};

const UNSEEN: Channel = Channel {
    budget: 10_000,
    unit: Unit::Bytes,
    is_shown: false,
    can_ask: false,
    may_stray: false,
};
const CONFIG: &str = r#"[teamwork]
instruction = "Mind the others"
rules = [
    {op = ">=", count = 2, text = "Two or more"},
    {op = "<", count = 2, text = "Fewer than two"},
]"#;

/// A conversation that gets every note that is composed for it.
struct Conversation {
    situation: Situation,
    told: Told,
    past: Vec<String>,
}

fn peer(id: &str) -> Peer {
    let place = Place {
        cwd: format!("/work/{id}"),
        checkout: id.into(),
        branch: Some(format!("b-{id}")),
        ..Place::default()
    };
    Peer {
        id: id.into(),
        agent: "agent".into(),
        title: format!("Title of {id}"),
        place,
    }
}

impl Conversation {
    fn new(config: &str, peers: &[&str]) -> Self {
        let situation = Situation {
            own: peer("own"),
            is_child: false,
            channel: UNSEEN,
            is_prompt: true,
            now: 0,
            config: Default::default(),
            rules_path: "/config/rules.md".into(),
            working_rules: Some(String::new()),
            peers: peers.iter().map(|id| peer(id)).collect(),
            elsewhere: 0,
            former: Vec::new(),
            board: None,
        };
        let mut conversation = Self {
            situation,
            told: Told::default(),
            past: Vec::new(),
        };
        conversation.configure(config);
        conversation
    }

    fn configure(&mut self, config: &str) {
        let (sections, problems) = document::parse::<Sections>(config, "config");
        assert!(problems.is_empty(), "{problems:?}");
        self.situation.config = sections.teamwork;
    }

    fn hook(&mut self) -> String {
        let (note, told) = compose::note(&self.situation, &self.told);
        assert!(self.situation.channel.holds(&note));
        self.told = told;
        self.past.push(note.clone());
        note
    }

    /// The note at a later time, when these peers are working.
    fn at(&mut self, now: Millis, peers: &[&str]) -> String {
        self.situation.former.append(&mut self.situation.peers);
        self.situation.now = now;
        self.situation.peers = peers.iter().map(|id| peer(id)).collect();
        self.hook()
    }

    fn board(&mut self) -> &mut Board {
        self.situation.board.get_or_insert_default()
    }

    fn add_item(&mut self, title: &str) -> u64 {
        self.board()
            .add(Item {
                title: title.into(),
                why: Some("The why".into()),
                ..Item::default()
            })
            .unwrap()
    }

    fn resume_by_hand(&mut self) -> String {
        self.told = recall::told(&self.past, &self.situation, Told::default());
        self.hook()
    }
}

/// The note holds each of `present` once, and none of `absent`.
#[track_caller]
fn check(note: &str, present: &[&str], absent: &[&str]) {
    for text in present {
        assert_eq!(note.matches(text).count(), 1, "{text} in:\n{note}");
    }
    for text in absent {
        assert!(!note.contains(text), "{text} in:\n{note}");
    }
}
