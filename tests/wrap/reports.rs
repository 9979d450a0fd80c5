//! OSC 7501 between the agent, the wrapper and the terminal.

use crate::harness::{World, until};

#[test]
fn a_report_in_a_commands_first_moment_counts() {
    let world = World::new();
    world.stub(
        "job",
        "report state=blocked:kind=permission; exec sleep 600",
    );
    let _terminals: Vec<_> = (0..8)
        .map(|_| world.terminal(&["vord-wrap", "job"]))
        .collect();
    until("all wait", || {
        let sessions = world.sessions();
        let waits = |row: &serde_json::Value| row["state"] == "needs_you";
        sessions.len() == 8 && sessions.iter().all(waits)
    });
}

#[test]
fn reports_about_parts_pass_as_they_are_and_progress_is_kept() {
    let world = World::new();
    let terminal = world.puppet("claude");
    terminal.obey("report state=working");
    terminal.wait_for_bytes("vord=working");
    terminal.obey("report state=error:id=eu:progress=5; report state=clear:id=eu");
    terminal.wait_for_bytes(
        "\x1b]7501;state=error:id=eu:progress=5\x07\x1b]7501;state=clear:id=eu\x07",
    );
    terminal.obey("report state=working:progress=80");
    let session = world.wait_for_state("working");
    let id = session["id"].as_str().unwrap();
    terminal.wait_for_bytes(format!("vord=working:reason=turn:session={id}:progress=80"));
}

#[test]
fn a_login_that_is_needed_goes_out_as_blocked() {
    let world = World::new();
    let terminal = world.puppet("other");
    terminal.obey("report state=working:app=other");
    terminal.obey("report state=blocked:app=other:kind=auth");
    terminal.wait_for_bytes("\x1b]7501;state=blocked:app=other:kind=auth:vord=error:reason=auth");
}

#[test]
fn a_recorded_shell_records_nothing_of_an_agent_that_refuses_it() {
    let mut world = World::new();
    world.set("PS1", "prompt>");
    world.stub("claude", "obey");
    let mut terminal = world.terminal(&["vord-wrap", "--record", "--name", "outer", "sh", "-i"]);
    terminal.send("echo before $((1 + 1))\n");
    terminal.wait_for("before 2");
    terminal.send("vord-wrap --no-record claude\n");
    terminal.wait_for("obeying");
    terminal.obey("echo hunter2");
    terminal.send("\x1a");
    terminal.wait_for("Stopped");
    terminal.send("fg\n");
    world.wait_for_session(|row| row["agent"] == "claude" && row["state"] != "paused");
    terminal.obey("echo hunter2 again");
    terminal.send("exit\n");
    world.wait_for_state("archived");
    until("the shell is back", || {
        terminal.screen().trim_end().ends_with("prompt>")
    });
    terminal.send("echo after $((2 + 2)); exit\n");
    terminal.exit_code();
    let cast = world.run(&["vord-history", "export", "outer"]).stdout;
    assert!(
        cast.contains("before 2") && cast.contains("after 4"),
        "{cast}"
    );
    assert!(!cast.contains("hunter2"), "{cast}");
}
