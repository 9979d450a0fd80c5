//! A prompt for an agent that is slow to start, to load its conversation, or to begin its turn.

use serde_json::json;
use vord::clock::SECOND;
use vord::respond::{Delivery, Prompt, STILL_STARTING};
use vord::typing::{ENTER, SendTask, Step};

use super::clocked::{Clocked, codex_screen};

const WARNING: &str = "⚠ Warning: True color (24-bit) support not detected.";
const BANNER: &str = " ▝▜▄ Gemini CLI v0.72.0";
const PLACEHOLDER: &str = "  Type your message or @path/to/file";

fn task() -> SendTask {
    SendTask::new(Prompt {
        text: "Go on".to_owned(),
        delivery: Delivery::AtRest,
        is_command: false,
    })
}

/// Gemini's composer below `above`, with the cursor `typed` columns into it.
fn show(gemini: &mut Clocked, above: &str, composer: &str, typed: usize) {
    let footer = " workspace (/directory)\n ~/shop";
    gemini.show(&format!("{above}\n────\n > {composer}\n▀▀▀▀\n{footer}\n"));
    gemini.output(&format!("\x1b[?2004h\x1b[4A\x1b[{}G", 4 + typed));
    gemini.wait(2 * SECOND);
}

#[test]
fn a_resumed_gemini_gets_no_prompt_until_its_conversation_shows() {
    let long_answer = "  The total is rounded once.\n".repeat(40);
    for (above, is_loaded) in [
        (WARNING, false),
        (BANNER, false),
        (" > Remember the figs\n✦ I have the figs.", true),
        (&long_answer, true),
    ] {
        let mut gemini = Clocked::start("gemini");
        gemini.tracker.record.facts.had_turn = true;
        show(&mut gemini, above, PLACEHOLDER, 0);
        let step = gemini.step(&mut task(), 0, SECOND, SECOND);
        if is_loaded {
            assert!(matches!(step, Step::Type(_)), "{above}: {step:?}");
        } else {
            assert_eq!(step, Step::Wait(STILL_STARTING), "{above}");
        }
    }
}

#[test]
fn the_turn_is_waited_for_while_the_prompt_is_still_being_echoed() {
    let mut gemini = Clocked::start("gemini");
    let mut task = task();
    show(&mut gemini, BANNER, PLACEHOLDER, 0);
    let paste = gemini.step(&mut task, 0, SECOND, SECOND);
    assert!(matches!(paste, Step::Type(_)), "{paste:?}");
    show(&mut gemini, BANNER, "Go on ", 6);
    let enter = gemini.step(&mut task, 1, SECOND, SECOND);
    assert_eq!(enter, Step::Type(ENTER.to_vec()));

    gemini.hook("BeforeAgent", json!({"session_id": "a", "prompt": "Go on"}));
    for since_write in [SECOND, 3 * SECOND] {
        let step = gemini.step(&mut task, 2, since_write, since_write);
        assert_ne!(step, Step::Done, "it has not drawn since the Enter");
    }

    gemini.show(&"   and so on\n".repeat(40));
    gemini.output("   and so");
    let mut is_done =
        |since_write, since_edit| gemini.step(&mut task, 2, since_write, since_edit) == Step::Done;
    assert!(!is_done(9 * SECOND, 0));
    assert!(is_done(9 * SECOND, SECOND), "the echo has ended");
    assert!(is_done(10 * SECOND, 0), "this is no echo");
}

#[test]
fn codex_starting_its_mcp_servers_is_no_turn_and_holds_a_prompt() {
    for row in [
        "Booting MCP server: vord",
        "Starting MCP servers (0/2): depot, vord",
    ] {
        let mut codex = Clocked::start("codex");
        codex.output("\x1b]0;⠼ shop\x07");
        codex.show(&codex_screen(&format!("• {row} (0s • esc to interrupt)")));
        assert_eq!(codex.wait(2 * SECOND), "ready");
        let step = codex.step(&mut task(), 0, SECOND, SECOND);
        assert_eq!(step, Step::Wait(STILL_STARTING));
        codex.output("\x1b]0;shop\x07");
        assert_eq!(codex.show(&codex_screen("")), "ready");
    }
}
