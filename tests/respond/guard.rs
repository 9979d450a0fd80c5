//! Who may type, and into what.

use super::{MUSE_RULES, fails, muse, succeeds};
use crate::harness::World;

#[test]
fn an_agent_may_not_type_and_may_peek_only_at_its_children() {
    let world = World::new();
    let _stranger = muse(&world);
    let agent = world.puppet("claude");
    agent.obey(r#"printf %s "$VORD_SESSION" >parent"#);
    let mut command = world.command(&["vord-wrap", "--name", "child", "muse"]);
    command.env("VORD_SESSION", world.read("shop/parent"));
    let child = crate::harness::Terminal::open(command, [80, 24, 0, 0]);
    child.wait_for(">");
    let cases = [
        ("vord-status send api hi", "only the user", 3),
        ("vord-status send child hi", "only the user", 3),
        ("vord-status send child --queue hi", "only the user", 3),
        ("vord-status answer child yes", "only the user", 3),
        (
            "env -u VORD_SESSION vord-status send api hi",
            "only the user",
            3,
        ),
        (
            "vord-status peek api",
            "only the sessions that it started",
            3,
        ),
        (
            "vord-status stop api",
            "only the sessions that it started",
            3,
        ),
        ("vord-status peek child", ">", 0),
        ("vord-status stop child", "no turn runs", 3),
    ];
    for (line, says, code) in cases {
        agent.obey(&format!("{line} >said 2>&1; echo \"exit $?\" >>said"));
        let said = world.read("shop/said");
        assert!(
            said.contains(says) && said.ends_with(&format!("exit {code}\n")),
            "{line}: {said}"
        );
    }
    assert_eq!(world.read("shop/prompts"), "");
}

#[test]
fn an_unwrapped_agent_is_known_by_its_variables() {
    let mut world = World::new();
    let _terminal = muse(&world);
    world.set("CLAUDECODE", "1");
    fails(&world, &["send", "api", "hi"], 3, "only the user");
}

#[test]
fn the_setting_and_any_doubt_about_it_turn_typing_off_for_running_sessions() {
    let world = World::new();
    let _terminal = muse(&world);
    let cases = [
        ("[control]\nenabled = false", "turned off"),
        ("[control]\nenabled = 'no'", "in doubt"),
        ("[contrl]\nenabled = false", "in doubt"),
        ("[control\n", "in doubt"),
    ];
    for (setting, reason) in cases {
        world.config(&format!("{MUSE_RULES}{setting}"));
        fails(&world, &["send", "api", "hi"], 3, reason);
        fails(&world, &["stop", "api"], 3, reason);
        succeeds(&world, &["peek", "api"]);
    }
    assert_eq!(world.read("shop/prompts"), "");
}

#[test]
fn a_queued_prompt_is_dropped_once_typing_is_turned_off() {
    let world = World::new();
    let _terminal = muse(&world);
    succeeds(&world, &["send", "api", "first"]);
    succeeds(&world, &["send", "api", "--queue", "second"]);
    world.config(&format!("{MUSE_RULES}[control]\nenabled = false"));
    world.write("shop/go", "");
    let flagged = world.wait_for_session(|row| row["flag"].is_string());
    assert!(
        flagged["flag"].as_str().unwrap().contains("turned off"),
        "{flagged}"
    );
    assert_eq!(world.read("shop/prompts"), "first \n");
}

#[test]
fn nothing_is_typed_into_a_shell_or_a_print_run() {
    let mut world = World::new();
    world.set("PS1", "> ");
    let shell = world.terminal(&["vord-wrap", "--name", "shell", "sh", "-i"]);
    shell.wait_for(">");
    fails(&world, &["send", "shell", "ls"], 3, "never into a shell");
    assert_eq!(shell.screen().trim(), ">");

    world.stub("claude", "echo running; exec sleep 600");
    let print = world.terminal(&["vord-wrap", "--name", "print", "claude", "-p", "x"]);
    print.wait_for("running");
    fails(&world, &["send", "print", "hi"], 3, "no terminal");
}
