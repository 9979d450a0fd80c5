//! A multiplexer shows the pane, and then the terminal of its client is raised.

use super::{Variables, arrives, in_terminal, session_in, status, stays, tool};
use crate::harness::{Terminal, World};

/// The server was started in kitty's window 1, and its panes keep those variables.
const IN_TMUX: Variables = &[
    ("TMUX", "/a,b/sock,12,0"),
    ("TMUX_PANE", "%4"),
    ("KITTY_WINDOW_ID", "1"),
    ("KITTY_LISTEN_ON", "unix:/old"),
];
const IN_ZELLIJ: Variables = &[
    ("ZELLIJ_SESSION_NAME", "work"),
    ("ZELLIJ_PANE_ID", "1"),
    ("ZELLIJ_SOCKET_DIR", "/z"),
    ("TERM", "xterm-kitty"),
    ("KITTY_WINDOW_ID", "1"),
    ("KITTY_LISTEN_ON", "unix:/old"),
];

/// `~/clients%4` lists the clients of that pane's session, and `~/clients` all of them.
const TMUX: &str = r#"[ "$3" != list-clients ] || cat ~/"clients$7" 2>/dev/null || true"#;

/// Two tabs: one with the panes 0 and 1, and one with pane 2. `~/pane` has the focus.
const ZELLIJ: &str = r#"[ "$ZELLIJ_SOCKET_DIR $2" = '/z work' ] || exit 1
pane=$(cat ~/pane)
case $4:$pane in
list-clients:) echo CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND ;;
list-clients:*) printf 'CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1  terminal_%s  N/A\n' "$pane" ;;
query-tab-names:*) printf 'Tab #1\nTab #2\n' ;;
go-to-next-tab:2 | focus-next-pane:1) echo 0 >~/pane ;;
go-to-next-tab:*) echo 2 >~/pane ;;
focus-next-pane:0) echo 1 >~/pane ;;
focus-pane-id:*)
    [ -e ~/0.44 ] || { echo "error: The subcommand '$4' wasn't recognized" >&2; exit 2; }
    [ "$5" != "terminal_$pane" ] || { echo "Pane Terminal($pane) is already focused" >&2; exit 2; }
    echo "${5#terminal_}" >~/pane ;;
esac"#;

/// A process to stand for a client. macOS hides the environment of its own programs, such as sh.
fn client_in(world: &mut World, variables: Variables) -> Terminal {
    let words = ["vord-status", "--watch", "--template", "attached"];
    let client = in_terminal(world, variables, |world| world.terminal(&words));
    client.wait_for("attached");
    client
}

fn client_in_kitty(world: &mut World, window: &str) -> Terminal {
    tool(world, "kitty", "");
    client_in(
        world,
        &[
            ("KITTY_WINDOW_ID", window),
            ("KITTY_LISTEN_ON", "unix:/new"),
        ],
    )
}

fn focuses_kitty(window: &str) -> String {
    format!("kitty [@][--to][unix:/new][focus-window][--match][id:{window}]\n")
}

#[test]
fn tmux_shows_the_pane_in_the_best_client_whose_window_is_then_raised() {
    let mut world = World::new();
    tool(&world, "tmux", TMUX);
    let _session = session_in(&mut world, IN_TMUX);
    stays(&world, "run `tmux -S '/a,b/sock' attach -t '%4'`");

    let older = client_in_kitty(&mut world, "7");
    let newer = client_in_kitty(&mut world, "8");
    let older_row = format!("100 {} 0 /dev/older\n", older.pid());
    let newer_row = format!("200 {} 0 /dev/newer\n", newer.pid());
    world.write("clients", format!("{newer_row}{older_row}"));
    let calls = arrives(&world);
    let select = "tmux [-S][/a,b/sock][select-window][-t][%4][;][select-pane][-t][%4]\n";
    assert!(calls.starts_with(select), "{calls}");
    assert!(
        calls.contains("[switch-client][-c][/dev/newer][-t][%4]"),
        "{calls}"
    );
    assert!(calls.ends_with(&focuses_kitty("8")), "{calls}");

    world.write("clients%4", older_row);
    assert!(arrives(&world).ends_with(&focuses_kitty("7")));

    world.write("clients%9", newer_row);
    world.set("TMUX", "/a,b/sock,12,0");
    world.set("TMUX_PANE", "%9");
    assert!(arrives(&world).ends_with(&focuses_kitty("8")));
}

#[test]
fn a_window_around_tmux_that_stays_behind_is_reported_except_to_one_who_types_in_it() {
    let mut world = World::new();
    tool(&world, "tmux", TMUX);
    let _session = session_in(&mut world, IN_TMUX);
    let client = client_in(&mut world, &[("KITTY_WINDOW_ID", "7")]);
    world.write("clients", format!("100 {} 0 /dev/one\n", client.pid()));
    stays(&world, "its pane is selected, but");
    world.set("TMUX", "/a,b/sock,12,0");
    world.set("TMUX_PANE", "%9");
    assert_eq!(status(&world, &["jump", "--strict"]), "");
}

#[test]
fn on_macos_the_terminal_around_tmux_is_found_by_the_clients_tty() {
    let mut world = World::new();
    tool(&world, "tmux", TMUX);
    tool(&world, "osascript", "");
    tool(&world, "open", "");
    let _session = session_in(&mut world, IN_TMUX);
    let variables = [
        ("TERM_PROGRAM", "Apple_Terminal"),
        ("__CFBundleIdentifier", "com.apple.Terminal"),
    ];
    let client = client_in(&mut world, &variables);
    world.write("clients", format!("100 {} 0 /dev/ttys009\n", client.pid()));
    assert!(arrives(&world).ends_with("end run][/dev/ttys009]\n"));

    let in_control_mode = format!("100 {} 1 /dev/ttys009\n", client.pid());
    world.write("clients", in_control_mode);
    assert!(arrives(&world).ends_with("[%4]\nopen [-b][com.apple.Terminal]\n"));
}

#[test]
fn zellij_shows_the_pane_with_or_without_its_command_for_that() {
    let mut world = World::new();
    tool(&world, "zellij", ZELLIJ);
    tool(&world, "ps", "cat ~/processes");
    let _session = session_in(&mut world, IN_ZELLIJ);
    world.write("pane", "");
    stays(&world, "run `zellij attach work`");

    let client = client_in_kitty(&mut world, "7");
    world.write("processes", format!("{} pts/3 zellij\n", client.pid()));
    for (has_command, focused) in [(false, "2"), (false, "1"), (true, "2"), (true, "1")] {
        if has_command {
            world.write("0.44", "");
        }
        world.write("pane", focused);
        let calls = arrives(&world);
        assert_eq!(world.read("pane").trim(), "1");
        assert!(calls.ends_with(&focuses_kitty("7")), "{calls}");
        assert_eq!(
            calls.contains("next"),
            !has_command && focused == "2",
            "{calls}"
        );
    }
}

#[test]
fn among_zellijs_clients_it_is_the_one_that_names_or_began_the_session() {
    let mut world = World::new();
    tool(&world, "zellij", ZELLIJ);
    tool(&world, "ps", "cat ~/processes");
    world.write("pane", "1");
    let _session = session_in(&mut world, IN_ZELLIJ);
    let clients = ["1", "7", "8"].map(|window| client_in_kitty(&mut world, window));
    let [first, second, third] = clients.each_ref().map(Terminal::pid);
    let others = format!("9 ?? /bin/zellij --server /z/0.43.1/work\n{second} ttys002 zellij\n");

    world.write(
        "processes",
        format!("{others}{third} ttys003 /bin/zellij attach work\n"),
    );
    assert!(arrives(&world).ends_with(&focuses_kitty("8")));
    world.write("processes", format!("{others}{first} ttys001 zellij\n"));
    assert!(arrives(&world).ends_with(&focuses_kitty("1")));
    world.write("processes", format!("{others}{third} ttys003 zellij\n"));
    stays(&world, "attach to the session by name");
}
