//! `jump`, with stand-ins for the terminals' remote controls.

use vord::clock::MINUTE;

use super::*;

/// What is run to reach a session that was started with these variables.
fn calls(program: &str, variables: &[(&str, &str)]) -> String {
    let mut world = World::new();
    stand_in(&world, program);
    variables
        .iter()
        .for_each(|(name, value)| world.set(name, value));
    let agent = world.puppet("agent");
    agent.obey("vord-status set blocked why; vord-status rename api");
    world.variables.clear();
    assert_eq!(status(&world, &["jump"]), "");
    world.read("calls")
}

#[test]
fn each_terminal_gets_its_own_command() {
    assert_eq!(
        calls(
            "tmux",
            &[
                ("TMUX", "/a,b/sock,12,0"),
                ("TMUX_PANE", "%4"),
                ("TERM_PROGRAM", "WezTerm")
            ]
        ),
        "tmux [-S][/a,b/sock][select-window][-t][%4][;][select-pane][-t][%4]\n\
         tmux [-S][/a,b/sock][switch-client][-t][%4]\n"
    );
    assert_eq!(
        calls(
            "wezterm",
            &[("TERM_PROGRAM", "WezTerm"), ("WEZTERM_PANE", "3")]
        ),
        "wezterm [cli][activate-pane][--pane-id][3]\n"
    );
    assert_eq!(
        calls(
            "kitty",
            &[
                ("TERM", "xterm-kitty"),
                ("KITTY_WINDOW_ID", "5"),
                ("KITTY_LISTEN_ON", "unix:/k")
            ]
        ),
        "kitty [@][--to][unix:/k][focus-window][--match][id:5]\n"
    );
    let iterm = calls(
        "osascript",
        &[
            ("TERM_PROGRAM", "iTerm.app"),
            ("ITERM_SESSION_ID", "w0t1p0:AB-12"),
        ],
    );
    assert!(
        iterm.contains("application \"iTerm2\"") && iterm.ends_with("end run][AB-12]\n"),
        "{iterm}"
    );
    let apple = calls("osascript", &[("TERM_PROGRAM", "Apple_Terminal")]);
    assert!(
        apple.contains("application \"Terminal\"") && apple.contains("end run][/dev/"),
        "{apple}"
    );
}

#[test]
fn where_focusing_fails_or_is_impossible_it_says_where_the_session_is() {
    let mut world = World::new();
    world.stub("wezterm", "echo no such pane >&2; exit 1");
    let plain = world.puppet("agent");
    plain.obey("vord-status rename plain");
    assert!(status(&world, &["jump", "plain"]).contains("runs in a terminal on /dev/"));
    world.set("TERM_PROGRAM", "WezTerm");
    world.set("WEZTERM_PANE", "3");
    let failing = world.puppet("agent");
    failing.obey("vord-status rename failing");
    let said = status(&world, &["jump", "failing"]);
    assert!(
        said.contains("WezTerm pane 3") && said.contains("no such pane"),
        "{said}"
    );
}

#[test]
fn only_a_session_that_is_owed_attention_is_next_and_an_ended_one_is_refused() {
    let world = World::new();
    let (lease, _) = named(
        &world,
        "api",
        MINUTE,
        &[START, PERMISSION, Event::Parked(true)],
    );
    assert_eq!(status(&world, &["jump"]), "no session needs you\n");
    drop(lease);
    world.wait_for_state("interrupted");
    refused(&world, &["jump", "api"], 1, "vord-history resume");
}
