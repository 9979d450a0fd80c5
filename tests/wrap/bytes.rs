//! What passes between the terminal and the agent.

use std::fs;

use super::agent_pid;
use crate::harness::{Terminal, World, signal, until};

fn noise(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(|| random.u8(..))
        .take(length)
        .collect()
}

#[test]
fn keys_queries_and_a_lone_escape_pass_both_ways_with_nothing_added() {
    let mut world = World::new();
    world.set("TERM_PROGRAM", "ghostty");
    world.stub(
        "agent",
        r#"stty raw -echo; printf '%s %s\033[?u\033[>1u' "$TERM" "$TERM_PROGRAM"; exec cat"#,
    );
    let terminal = world.terminal(&["vord-wrap", "agent"]);
    let mut expected = b"xterm-256color ghostty\x1b[?u\x1b[>1u".to_vec();
    for keys in [
        "",
        "\x1b[?1u",
        "\x1b[13;2u",
        "\x1b[27;2;13~",
        "\x03\x1a\r\n",
        "\x1b",
    ] {
        terminal.send(keys);
        expected.extend(keys.bytes());
        terminal.wait_for_bytes(&expected);
    }
    assert_eq!(terminal.bytes(), expected);
}

#[test]
fn a_huge_paste_arrives_whole_while_the_agent_echoes_and_pauses() {
    let world = World::new();
    let paste = [b"\x1b[200~".to_vec(), noise(1 << 20), b"\x1b[201~".to_vec()].concat();
    let script = format!(
        "stty raw -echo; echo ready; until [ -e go ]; do sleep 0.05; done; head -c {} | tee pasted",
        paste.len()
    );
    world.stub("agent", &script);
    let mut terminal = world.terminal(&["vord-wrap", "agent"]);
    terminal.wait_for("ready");
    std::thread::scope(|scope| {
        scope.spawn(|| terminal.send(&paste));
        agent_pid(&world);
        world.write("shop/go", "");
    });
    assert_eq!(terminal.exit_code(), 0);
    assert!(fs::read(world.project.join("pasted")).unwrap() == paste);
    assert!(terminal.bytes()[b"ready\n".len()..].starts_with(&paste));
}

#[test]
fn the_size_carries_over_with_its_pixels() {
    let world = World::new();
    world.stub("agent", "tty > tty; stty size; obey");
    let terminal = Terminal::open(
        world.command(&["vord-wrap", "agent"]),
        [200, 50, 1920, 1280],
    );
    terminal.wait_for("50 200\nobeying");
    let flags = rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
    let inner = rustix::fs::open(
        world.read("shop/tty").trim(),
        flags,
        rustix::fs::Mode::empty(),
    )
    .unwrap();
    let size = || {
        rustix::termios::tcgetwinsize(&inner)
            .map(|s| [s.ws_col, s.ws_row, s.ws_xpixel, s.ws_ypixel])
            .unwrap()
    };
    assert_eq!(size(), [200, 50, 1920, 1280]);
    terminal.resize([200, 50, 960, 640]);
    until("the pixels change", || size() == [200, 50, 960, 640]);
    terminal.obey("report state=blocked:kind=permission");
    (0..20).for_each(|step| terminal.resize([79 - step, 39 - step, 0, 0]));
    until("the last size holds", || size() == [60, 20, 0, 0]);
    assert_eq!(super::settled(&world)["reason"], "permission");
}

#[test]
fn line_settings_the_directory_and_open_descriptors_carry_over() {
    let world = World::new();
    world.stub("agent", "stty -g > inner; pwd; cat <&7; echo complaint >&2");
    world.write("shop/seven", "from seven\n");
    let mut terminal = world.terminal(&[
        "sh",
        "-c",
        "stty erase '^H' -ixon; stty -g > outer; vord-wrap agent 7<seven 2>errors",
    ]);
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(world.read("shop/inner"), world.read("shop/outer"));
    assert_eq!(
        terminal.bytes(),
        format!("{}\r\nfrom seven\r\n", world.project.display()).as_bytes()
    );
    assert_eq!(world.read("shop/errors"), "complaint\n");
}

#[test]
fn a_crash_leaves_the_terminal_as_it_was() {
    let world = World::new();
    world.stub("claude", r"stty raw; printf '\033[?1049h\033[?1003;1006h\033[?1004h\033[?2004h\033[>1u\033[?25lon\033]8;;cut'; exec sleep 60");
    let terminal = world.terminal(&[
        "sh",
        "-c",
        "echo before; read go; vord-wrap claude; echo status $?; read end",
    ]);
    terminal.wait_for("before");
    let settings = terminal.settings();
    terminal.send("\n");
    terminal.wait_for_bytes("cut");
    signal(agent_pid(&world), libc::SIGKILL);
    terminal.wait_for("status 137");
    terminal.wait_for_bytes(
        "cut\x1b\\\x1b[<1u\x1b[?1049l\x1b[?25h\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l",
    );
    assert_eq!(terminal.settings(), settings);
    assert_eq!(world.wait_for_state("error/crashed")["light"], "red");
}

#[test]
fn a_clean_exit_gets_nothing_undone_twice() {
    let world = World::new();
    world.stub("agent", r"printf '\033[>1u\033[?2004h\033[<u\033[?2004l'");
    let mut terminal = world.terminal(&["vord-wrap", "agent"]);
    assert_eq!(
        (terminal.exit_code(), terminal.bytes()),
        (0, b"\x1b[>1u\x1b[?2004h\x1b[<u\x1b[?2004l".to_vec())
    );
}

#[test]
fn pipes_pass_exact_bytes_and_the_end_of_input() {
    let world = World::new();
    world.stub("claude", "cat; printf complaint >&2; exit 1");
    let ran = world.run_with_input(&["vord-wrap", "claude", "-p", "x"], b"a\nb");
    assert_eq!(
        (ran.code, ran.stdout.as_str(), ran.stderr.as_str()),
        (1, "a\nb", "complaint")
    );
}

#[test]
fn print_mode_keeps_the_users_own_terminal() {
    let world = World::new();
    world.stub("claude", "tty > inner");
    assert_eq!(
        world
            .terminal(&["sh", "-c", "tty > outer; vord-wrap claude -p x"])
            .exit_code(),
        0
    );
    assert_eq!(world.read("shop/inner"), world.read("shop/outer"));
}

#[test]
fn the_query_is_answered_first_and_the_state_goes_out_and_into_the_title() {
    let world = World::new();
    world.stub("claude", r"stty raw -echo; report '?'; printf '\033[c'; dd bs=1 count=15 of=replies 2>/dev/null; stty sane; obey");
    let terminal = world.terminal(&["vord-wrap", "claude"]);
    terminal.wait_for_bytes("\x1b]7501;?\x07\x1b[c");
    terminal.send("\x1b[?6c");
    terminal.wait_for("obeying");
    assert_eq!(world.read("shop/replies"), "\x1b]7501;?\x1b\\\x1b[?6c");
    terminal.obey(r"printf '\033]0;Cart\007'; report state=working");
    terminal.wait_for_bytes("\x1b]0;◐ Cart\x07");
    terminal.obey("report state=blocked:kind=question");
    terminal.wait_for_bytes("\x1b]7501;state=blocked:app=claude-code:kind=question");
    terminal.wait_for_bytes("\x1b]0;✳ Cart\x07");
}

#[cfg(target_os = "linux")]
#[test]
fn tmux_sees_the_agents_name_and_directory_in_the_wrapper() {
    let mut world = World::new();
    world.set("TMUX", "/nowhere,1,0");
    let elsewhere = world
        .write("worktree/file", "")
        .parent()
        .unwrap()
        .to_owned();
    world.stub("claude", r#"echo "$VORD_OPTIONS" > leaked; obey"#);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "claude", "--model", "opus"]);
    terminal.wait_for("obeying");
    assert_eq!(
        fs::read(format!("/proc/{}/cmdline", terminal.pid())).unwrap(),
        b"claude\0--model\0opus\0"
    );
    terminal.send("cd ../worktree\n");
    until("the wrapper follows", || {
        fs::read_link(format!("/proc/{}/cwd", terminal.pid())).unwrap() == elsewhere
    });
    assert_eq!(
        world.wait_for_session(|row| row["cwd"] == elsewhere.to_str().unwrap())["title"],
        "api"
    );
    assert_eq!(world.read("shop/leaked"), "\n");
}
