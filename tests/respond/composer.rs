//! The composer on the real agents' screens, and the pastes that go into it.

use vord::agents;
use vord::config::Config;
use vord::screen::{Emulator, Reading, Size};
use vord::typing::{Composer, Keyboard, shows, text_before_cursor};

use crate::machine::recording::{RECORDINGS, Signal};

const RULE: &str = "────────────────────";

fn keyboard(agent: &str) -> &'static Keyboard {
    agents::named(agent).unwrap().keyboard.as_ref().unwrap()
}

fn composer(agent: &str, emulator: &Emulator) -> Composer {
    let profile = agents::profile(agent, &Config::default());
    let view = emulator.view();
    Composer::read(
        emulator.screen(),
        &Reading::new(&profile.rules, &view),
        keyboard(agent),
    )
}

/// `drawing` has `‸` where the cursor is.
fn screen(drawing: &str) -> Emulator {
    let mut emulator = Emulator::new(
        Size {
            columns: 20,
            rows: 8,
        },
        0,
    );
    let bytes = format!(
        "\x1b[?2004h{}\x1b8",
        drawing.replace('\n', "\r\n").replace('‸', "\x1b7")
    );
    emulator.feed(bytes.as_bytes());
    emulator
}

#[test]
fn on_recorded_screens_a_resting_composer_is_empty_and_a_box_is_none() {
    let mut checked = 0;
    for recording in RECORDINGS.iter().step_by(3) {
        let mut emulator = Emulator::new(recording.size, 0);
        let mut signals = recording.signals.iter().peekable();
        for truth in &recording.truths {
            while let Some((_, signal)) =
                signals.next_if(|(at, _)| *at < truth.at + truth.hold - 50)
            {
                match signal {
                    Signal::Output(text) => emulator.feed(text.as_bytes()),
                    Signal::Resize(size) => emulator.resize(*size),
                    _ => {}
                }
            }
            let expects_empty = match truth.name.as_str() {
                "ready" | "finished" => true,
                "permission" | "question" | "plan" => false,
                _ => continue,
            };
            let found = composer(&recording.agent, &emulator);
            let is_empty = matches!(found, Composer::Empty(_));
            let shown = emulator.screen().contents();
            assert_eq!(
                is_empty, expects_empty,
                "{}: {found:?}\n{shown}",
                recording.name
            );
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn a_draft_is_seen_wherever_the_cursor_is() {
    let claude = |rows: &str| ("claude", format!("{RULE}\n{rows}\n{RULE}\n  footer"));
    let codex = |rows: &str| ("codex", format!("{rows}\n\n  model · ~/shop"));
    let ruled_codex = |rows: &str| ("codex", format!("{RULE}\n{rows}\n{RULE}\n  model · ~/shop"));
    let drafts = [
        claude("❯ half‸"),
        claude("❯ ‸half"),
        claude("❯ ‸x"),
        claude("❯ ?‸"),
        claude("❯ list\n  - ‸"),
        claude("❯ ‸\n  second line"),
        claude("❯ first\n  ‸"),
        claude("❯ [Pasted text #1]‸"),
        codex("› ‸\n\n  third line"),
        codex("› ‸half"),
        ruled_codex("› half‸"),
        ruled_codex("› ‸\n  second line"),
    ];
    for (agent, drawing) in drafts {
        assert_eq!(
            composer(agent, &screen(&drawing)),
            Composer::Draft,
            "{drawing}"
        );
    }
    let empty = [
        claude("❯ ‸"),
        claude("❯ ‸\x1b[7mr\x1b[0;2mun the tests\x1b[m"),
        codex("› ‸\x1b[2mAsk Codex\x1b[m"),
        ruled_codex("› ‸\x1b[2mAsk Codex\x1b[m"),
    ];
    for (agent, drawing) in empty {
        assert!(
            matches!(composer(agent, &screen(&drawing)), Composer::Empty(_)),
            "{drawing}"
        );
    }
    let (agent, drawing) = claude("! ‸");
    assert_eq!(composer(agent, &screen(&drawing)), Composer::ShellMode);
}

#[test]
fn enter_waits_for_just_the_pasted_text() {
    let cases = [
        ("❯ fix the\n  cart ‸", true),
        ("❯ [Pasted 9 chars]‸", true),
        ("❯ fix[...1...]cart ‸", true),
        ("❯ x[...1...]the ‸", false),
        ("❯ ‸", false),
        ("❯ fix the‸", false),
        ("❯ x fix the cart ‸", false),
        ("❯ x[Pasted 9]‸", false),
    ];
    for (rows, is_shown) in cases {
        let emulator = screen(&format!("earlier\n{RULE}\n{rows}\n{RULE}"));
        let shown = text_before_cursor(emulator.screen(), "❯ ");
        assert_eq!(shows(&shown, "fix the cart "), is_shown, "{rows}");
    }
    assert!(shows("café 日本", "cafe\u{301} 日本 "));
}

#[test]
fn claudes_pastes_are_small_enough_to_stay_the_users_own_words() {
    let text = format!("{}{}", "a\n\tb 🙂\n".repeat(500), "日".repeat(5000));
    let bytes = keyboard("claude").paste(&text, screen("‸").screen());
    let pastes = String::from_utf8(bytes).unwrap().replace("\x1b[200~", "");
    for piece in pastes.split_terminator("\x1b[201~") {
        assert!(piece.encode_utf16().count() <= 800 && piece.matches('\n').count() <= 2);
    }
    assert_eq!(pastes.replace("\x1b[201~", ""), text);
}
