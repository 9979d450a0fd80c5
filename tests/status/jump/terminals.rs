//! Each terminal is asked for its tab.

use super::{Variables, arrives, session_in, stays, tool};
use crate::harness::World;

const ON_A_MAC: (&str, &str) = ("__CFBundleIdentifier", "com.example.first");

/// The calls that reach a session which was started with these variables.
fn calls(variables: Variables) -> String {
    let mut world = World::new();
    for name in ["kitty", "osascript"] {
        tool(&world, name, "");
    }
    let _session = session_in(&mut world, variables);
    arrives(&world)
}

#[test]
fn kitty_is_known_with_any_term() {
    for term in ["xterm-kitty", "xterm-256color"] {
        let variables = [
            ("TERM", term),
            ("KITTY_WINDOW_ID", "5"),
            ("KITTY_LISTEN_ON", "unix:/k"),
        ];
        let expected = "kitty [@][--to][unix:/k][focus-window][--match][id:5]\n";
        assert_eq!(calls(&variables), expected);
    }
}

#[test]
fn kitty_without_remote_control_is_raised_and_the_user_is_told() {
    let mut world = World::new();
    tool(&world, "open", "");
    let _session = session_in(&mut world, &[("KITTY_WINDOW_ID", "5"), ON_A_MAC]);
    stays(&world, "allow_remote_control");
    assert!(world.read("calls").starts_with("open [-b]"));
}

#[test]
fn wezterm_is_raised_after_its_pane_is_activated() {
    let mut world = World::new();
    tool(&world, "open", "");
    tool(&world, "wezterm", r#"[ "$2" != list ] || cat ~/panes"#);
    let variables = [("TERM_PROGRAM", "WezTerm"), ("WEZTERM_PANE", "3"), ON_A_MAC];
    let _session = session_in(&mut world, &variables);
    world.write("panes", r#"[{"window_id": 0}, {"window_id": 0}]"#);
    let expected =
        "wezterm [cli][activate-pane][--pane-id][3]\nopen [-b][com.github.wez.wezterm]\n";
    assert!(arrives(&world).starts_with(expected));
    world.write("panes", r#"[{"window_id": 0}, {"window_id": 1}]"#);
    stays(&world, "its 2 windows");
}

#[test]
fn a_remote_control_is_given_its_socket_and_its_error_is_quoted() {
    let mut world = World::new();
    tool(
        &world,
        "wezterm",
        r#"echo "no pane 3 at $WEZTERM_UNIX_SOCKET" >&2; exit 1"#,
    );
    let variables = [
        ("TERM_PROGRAM", "WezTerm"),
        ("WEZTERM_PANE", "3"),
        ("WEZTERM_UNIX_SOCKET", "/w"),
    ];
    let _session = session_in(&mut world, &variables);
    stays(&world, "WezTerm pane 3 on /dev/");
    stays(&world, "no pane 3 at /w");
}

#[test]
fn the_terminals_of_macos_are_scripted() {
    let iterm = calls(&[
        ("TERM_PROGRAM", "iTerm.app"),
        ("ITERM_SESSION_ID", "w0t1p0:AB-12"),
    ]);
    assert!(iterm.contains("application \"iTerm2\""), "{iterm}");
    assert!(iterm.ends_with("end run][AB-12]\n"), "{iterm}");

    let apple = calls(&[("TERM_PROGRAM", "Apple_Terminal")]);
    assert!(apple.contains("application \"Terminal\""), "{apple}");
    assert!(apple.contains("end run][/dev/"), "{apple}");

    let ghostty = calls(&[("TERM_PROGRAM", "ghostty"), ("PWD", "/my shop")]);
    assert!(ghostty.contains("application \"Ghostty\""), "{ghostty}");
    assert!(ghostty.contains("end run][/dev/"), "{ghostty}");
    assert!(ghostty.ends_with("[/my shop]\n"), "{ghostty}");
}

#[test]
fn an_app_without_remote_control_is_raised_and_the_user_is_told() {
    let vscode = [("TERM_PROGRAM", "vscode"), ON_A_MAC];
    let cmux = [
        ("TERM_PROGRAM", "ghostty"),
        ("CMUX_SURFACE_ID", "7"),
        ON_A_MAC,
    ];
    for (name, variables) in [("vscode", &vscode[..]), ("cmux", &cmux[..])] {
        let mut world = World::new();
        tool(&world, "open", "");
        tool(&world, "osascript", "");
        let _session = session_in(&mut world, variables);
        stays(&world, &format!("{name} is in front, but"));
        assert_eq!(
            world.read("calls"),
            "open [-b][com.example.first]\n".repeat(2)
        );
    }
}

#[test]
fn a_session_inside_another_is_reached_by_the_outer_tty() {
    let mut world = World::new();
    tool(&world, "osascript", "");
    let outer = session_in(&mut world, &[("TERM_PROGRAM", "Apple_Terminal")]);
    let outer_calls = arrives(&world);
    outer.send("vord-status set working; vord-wrap --name inner agent\n");
    world.wait_for_session(|row| row["name"] == "inner" && !row["pid"].is_null());
    world.write("calls", "");
    assert_eq!(super::status(&world, &["jump", "--strict", "inner"]), "");
    assert_eq!(world.read("calls"), outer_calls);
}

/// A script compiles only against its app's dictionary, so each is tried where the app is there.
#[cfg(target_os = "macos")]
#[test]
fn the_scripts_compile() {
    let world = World::new();
    for (script, app) in [
        ("terminal", "/System/Applications/Utilities/Terminal.app"),
        ("iterm", "/Applications/iTerm.app"),
        ("ghostty", "/Applications/Ghostty.app"),
    ] {
        if std::path::Path::new(app).exists() {
            let source = format!(
                "{}/shared/jump/{script}.applescript",
                env!("CARGO_MANIFEST_DIR")
            );
            let ran = world.run(&["osacompile", "-o", "compiled.scpt", &source]);
            assert_eq!(ran.code, 0, "{ran:?}");
        }
    }
}
