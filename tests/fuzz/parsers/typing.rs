//! What vord reads before it types, and the text that it gives to an agent.

use std::collections::HashMap;
use std::sync::LazyLock;

use vord::agents::Agent;
use vord::config::Config;
use vord::messages::{checked_text, frame};
use vord::record::MESSAGE_MARK;
use vord::screen::{Emulator, Reading, Size};
use vord::status::Ask;
use vord::store::inbox::{Inbox, Message};
use vord::tracker::{Profile, Subjects};
use vord::typing::Composer;
use vord::typing::boxes::ShownBox;

/// That of the recordings, whose lines are the seeds.
const SIZE: Size = Size {
    columns: 100,
    rows: 32,
};

/// A screen is read as a box and as a composer. The bytes are output, or an event of a recording.
pub fn boxes(agent: &Agent, bytes: &[u8]) {
    static PROFILES: LazyLock<HashMap<&str, Profile>> = LazyLock::new(|| {
        let names = vord::agents::ALL.iter().map(|agent| agent.name);
        let profile = |name| (name, vord::agents::profile(name, &Config::default()));
        names.map(profile).collect()
    });
    let event = vord::json::parse(bytes).unwrap_or_default();
    let mut emulator = Emulator::new(SIZE, 0);
    emulator.feed(event[2].as_str().map_or(bytes, str::as_bytes));
    let view = emulator.view();
    let reading = Reading::new(&PROFILES[agent.name].rules, &view);
    let screen = emulator.screen();
    let subjects = Subjects::default();
    for style in [agent.boxes, None] {
        if let Some(shown) = ShownBox::read(screen, &reading, Ask::Permission, &subjects, style) {
            assert!(shown.identity().fits(&shown.identity()));
        }
    }
    if let Some(keyboard) = &agent.keyboard {
        Composer::read(screen, &reading, keyboard);
    }
}

/// No prompt holds a key, or begins one of the agent's commands.
pub fn prompt(agent: &Agent, bytes: &[u8]) {
    let Some(keyboard) = &agent.keyboard else {
        return;
    };
    let text = keyboard.harmless(&String::from_utf8_lossy(bytes));
    assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
    assert!(!text.trim_start().starts_with(keyboard.command_signs));

    let mut emulator = Emulator::new(SIZE, 0);
    emulator.feed(b"\x1b[?2004h");
    let pasted = String::from_utf8(keyboard.paste(&text, emulator.screen())).unwrap();
    let inner = pasted.replace("\x1b[200~", "").replace("\x1b[201~", "");
    assert_eq!(inner, text);
}

/// No text ends its frame or begins another. The bytes are also read as a stored inbox.
pub fn message(bytes: &[u8]) {
    drop(serde_json::from_slice::<Inbox>(bytes));
    let written = String::from_utf8_lossy(bytes);
    let Ok(text) = checked_text(&written) else {
        return;
    };
    let mut message = Message {
        text,
        ..Message::default()
    };
    message.from.name = Some(written.into_owned());
    let framed = frame::framed(&message);
    assert_eq!(framed.matches(MESSAGE_MARK).count(), 1);
    assert_eq!(framed.to_lowercase().matches("[vord").count(), 2);
    let own_lines = framed.split('\n').filter(|line| !line.starts_with("| "));
    assert_eq!(own_lines.count(), 3);
}
