//! A prompt for an agent that is slow to start, to load its conversation, or to begin its turn.

use serde_json::json;
use vord::clock::SECOND;
use vord::respond::{Delivery, Prompt, STILL_STARTING};
use vord::typing::{ENTER, SendTask, Step};

use super::clocked::{Clocked, codex_screen};

const WARNING: &str = "⚠ Warning: True color (24-bit) support not detected.";
const BANNER: &str = " ▝▜▄ Gemini CLI v0.72.0";
const PLACEHOLDER: &str = "  Type your message or @path/to/file";

fn task(text: &str) -> SendTask {
    SendTask::new(Prompt {
        text: text.to_owned(),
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
        let step = gemini.step(&mut task("Go on"), 0, SECOND);
        if is_loaded {
            assert!(matches!(step, Step::Type(_)), "{above}: {step:?}");
        } else {
            assert_eq!(step, Step::Wait(STILL_STARTING), "{above}");
        }
    }
}

#[test]
fn a_long_prompt_is_given_longer_to_begin_its_turn() {
    for (lines, still_waits, gives_up) in [(10, 1000, 2000), (1000, 10_000, 11_000)] {
        let mut gemini = Clocked::start("gemini");
        let text = ("x".repeat(99) + "\n").repeat(lines);
        let mut task = task(&text);
        show(&mut gemini, BANNER, PLACEHOLDER, 0);
        let paste = gemini.step(&mut task, 0, SECOND);
        assert!(matches!(paste, Step::Type(_)), "{paste:?}");
        let label = format!("[Pasted Text: {lines} lines]");
        show(&mut gemini, BANNER, &label, label.len());
        let enter = gemini.step(&mut task, 1, SECOND);
        assert_eq!(enter, Step::Type(ENTER.to_vec()));

        show(&mut gemini, BANNER, PLACEHOLDER, 0);
        gemini.hook("BeforeAgent", json!({"session_id": "a", "prompt": text}));
        let mut is_done = |after| gemini.step(&mut task, 2, after) == Step::Done;
        assert!(!is_done(0) && !is_done(still_waits), "{lines}");
        assert!(is_done(gives_up), "{lines}");
    }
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
        let step = codex.step(&mut task("Go on"), 0, SECOND);
        assert_eq!(step, Step::Wait(STILL_STARTING));
        codex.output("\x1b]0;shop\x07");
        assert_eq!(codex.show(&codex_screen("")), "ready");
    }
}
