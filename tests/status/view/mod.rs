//! The live view's pane, and its keys that act on a session.

mod answers;
mod replies;
mod wrapper;

use std::time::{Duration, Instant};

use vord::clock::{MINUTE, SECOND};
use vord::respond::OpenBox;
use vord::status::Ending;

use super::*;
use crate::harness::{Terminal, eventually, until};
use wrapper::{Health, Wrapper, permission};

/// The narrowest that the view promises to work in.
fn open_view(world: &World) -> Terminal {
    Terminal::open(world.command(&["vord-status", "--watch"]), [40, 24, 0, 0])
}

/// Waits for a text that may be wrapped.
#[track_caller]
fn shows(view: &Terminal, text: &str) {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    eventually(|| {
        let screen = view.screen();
        let is_shown = squeezed(&screen).contains(&squeezed(text));
        is_shown
            .then_some(())
            .ok_or(format!("no {text:?} in:\n{screen}"))
    });
}

#[track_caller]
fn selects(view: &Terminal, name: &str) {
    eventually(|| {
        let screen = view.screen();
        let mut rows = screen.lines();
        let is_selected = rows.any(|row| row.starts_with('▌') && row.contains(name));
        is_selected
            .then_some(())
            .ok_or(format!("{name} is not selected:\n{screen}"))
    });
}

/// Waits until a box has been on show for long enough to take a key.
#[track_caller]
fn read(view: &Terminal, text: &str) {
    shows(view, text);
    // The view starts its clock after it has drawn the box, and before it reads another key.
    view.send("/");
    view.wait_for("Filter:");
    view.send("\r");
    until("the filter closes", || !view.screen().contains("Filter:"));
    std::thread::sleep(Duration::from_millis(550));
}

#[test]
fn the_screen_is_live_in_colour_and_scrolls_and_none_of_its_escapes_gets_out() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", SECOND, &[START]);
    let lines: String = (10..60).map(|n| format!("line {n}\n")).collect();
    let hostile = "\x1b]52;c;eA==\x07\x1b]0;title\x07\x1b[?1000h\u{202e}";
    api.show_screen(&format!("{lines}{hostile}\x1b[38;5;201mpink"));
    let view = open_view(&world);
    view.wait_for("pink");
    view.wait_for_bytes("38;5;201");
    assert!(!view.screen().contains("line 10"));
    view.send("\x02\x02\x02");
    view.wait_for("line 10");
    let bytes = String::from_utf8(view.bytes()).unwrap();
    for part in ["]52", "]0;", "?1000h", "\u{202e}"] {
        assert!(!bytes.contains(part), "{part:?}");
    }
    let wide = "a row that is much wider than the view, and is read to its very end";
    api.show_screen(wide);
    shows(&view, wide);
}

#[test]
fn a_box_is_shown_to_its_end_and_says_if_it_may_be_cut() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", SECOND, &[PERMISSION]);
    api.show_screen("the screen");
    let command: String = (10..50).map(|n| format!("touch file-{n}\n")).collect();
    api.show_box(permission(1, &format!("{command}rm \x1b[8mhidden")));
    let view = open_view(&world);
    view.wait_for("touch file-10");
    view.wait_for("more: J");
    assert!(!view.screen().contains("may have"));
    view.send("\x06\x06");
    view.wait_for("rm \\u{1b}[8mhidden");
    view.wait_for("3. No");
    api.show_box(OpenBox {
        complete: false,
        ..permission(2, "rm -r bu")
    });
    shows(&view, "may have cut this. rm -r bu");
    view.send("v");
    view.wait_for("the screen");
}

#[test]
fn a_frozen_an_older_and_an_ended_wrapper_each_say_why_and_hold_up_nothing() {
    let world = World::new();
    let frozen = Wrapper::new(&world, "frozen", 3 * MINUTE, &[PERMISSION]);
    frozen.state.lock().health = Health::Frozen;
    let older = Wrapper::new(&world, "older", 2 * MINUTE, &[PERMISSION]);
    older.state.lock().health = Health::Older;
    let crash = Event::Exited(Ending::Crashed, Some(1));
    let (mut lease, record) = named(&world, "ended", MINUTE, &[crash]);
    lease.close(&record).unwrap();
    let view = open_view(&world);
    selects(&view, "frozen");
    view.send("sj");
    shows(&view, "runs under an older vord-wrap");
    view.send("j");
    shows(&view, "has ended");
    shows(&view, "frozen: the wrapper of session");
    view.send("g");
    shows(&view, "No screen: the wrapper of session");
}

#[test]
fn a_view_at_rest_asks_less_and_less_and_draws_nothing() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", 130 * MINUTE, &[Event::Ready]);
    api.show_screen("resting");
    let began = Instant::now();
    let view = open_view(&world);
    view.wait_for("resting");
    let has_asked = |count| until("it asks", || api.state.lock().peek_count >= count);
    has_asked(4);
    let drawn = view.bytes().len();
    has_asked(6);
    assert!(began.elapsed() > 2 * Duration::from_secs(1));
    assert_eq!(view.bytes().len(), drawn);
}

#[test]
fn the_filter_narrows_the_rows_and_esc_clears_it_before_it_quits() {
    let world = World::new();
    let _sessions = ["Cart total", "Cart tax", "Search"].map(|it| named(&world, it, 0, &[START]));
    let mut view = open_view(&world);
    view.wait_for("Search");
    view.send("/TAX cart\r");
    view.wait_for("1 of 3");
    selects(&view, "Cart tax");
    until("the others go", || !view.screen().contains("Search"));
    view.send("\x1b");
    view.wait_for("Search");
    view.send("?");
    view.wait_for("stop the turn");
    view.send("q");
    view.wait_for("Search");
    view.send("\x1b");
    assert_eq!(view.exit_code(), 0);
}

#[test]
fn a_session_is_renamed() {
    let world = World::new();
    let _agent = world.puppet("agent");
    let view = open_view(&world);
    view.wait_for("obeying");
    view.send("Rmy api\r");
    view.wait_for(": renamed");
    assert_eq!(titles(&world, &[]), "my api");
}
