//! A terminal that takes nothing, a wrapper that cannot run, and a system with little to give.

use std::fs;

use vord::control::Request;

use super::{agent_pid, hook, is_running, is_stopped, settled};
use crate::harness::{World, signal, until};

#[test]
fn all_output_arrives_though_the_agent_ended_while_the_wrapper_was_stopped() {
    let world = World::new();
    let mut terminal = world.puppet("claude");
    let agent = agent_pid(&world);
    terminal.send("echo waiting; until [ -e go ]; do sleep 0.05; done; echo the end; exit\n");
    terminal.wait_for("waiting");
    signal(terminal.pid(), libc::SIGSTOP);
    world.write("shop/go", "");
    until("the agent ends", || !is_running(agent));
    signal(terminal.pid(), libc::SIGCONT);
    assert_eq!(terminal.exit_code(), 0);
    assert!(terminal.screen().contains("the end"));
    let session = world.wait_for_state("archived");
    let recorded = world.run(&["vord-history", "view", session["id"].as_str().unwrap()]);
    assert!(recorded.stdout.contains("the end"), "{recorded:?}");
}

#[test]
fn the_light_follows_the_agent_and_its_end_while_the_terminal_takes_nothing() {
    let world = World::new();
    let mut terminal = world.puppet("claude");
    terminal.set_flowing(false);
    terminal.send("echo held; report state=blocked:kind=permission\n");
    assert_eq!(world.wait_for_state("needs_you")["stale"], false);
    terminal.send("echo last words; exit\n");
    world.wait_for_state("archived");
    terminal.set_flowing(true);
    assert_eq!(terminal.exit_code(), 0);
    assert!(terminal.screen().contains("held\nlast words"));
}

#[test]
fn a_light_that_a_stalled_terminal_holds_back_is_stale_until_the_output_flows() {
    let world = World::new();
    let terminal = world.puppet("claude");
    world.write("shop/much", "line of text\n".repeat(20_000));
    terminal.obey("report state=working");
    terminal.set_flowing(false);
    terminal.send("cat much; report state=blocked:kind=permission\n");
    world.wait_for_session(|row| row["stale"] == true);
    terminal.set_flowing(true);
    world.wait_for_session(|row| row["stale"] == false && row["state"] == "needs_you");
    terminal.wait_for_bytes("state=blocked");
    let shown = String::from_utf8(terminal.bytes()).unwrap();
    assert_eq!(shown.matches("line of text").count(), 20_000);
}

#[test]
fn sigterm_ends_a_wrapper_whose_terminal_takes_nothing() {
    for last_step in ["", "exit"] {
        let world = World::new();
        let mut terminal = world.puppet("claude");
        terminal.set_flowing(false);
        terminal.send(format!("report state=working; {last_step}\n"));
        let state = if last_step == "exit" {
            "archived"
        } else {
            "working"
        };
        world.wait_for_state(state);
        signal(terminal.pid(), libc::SIGTERM);
        let code = if last_step == "exit" { 0 } else { 143 };
        assert_eq!(terminal.exit_code(), code);
    }
}

#[test]
fn a_request_that_timed_out_is_not_carried_out_later() {
    let world = World::new();
    let terminal = world.puppet("claude");
    terminal.obey("report state=working");
    let session = world.wait_for_state("working");
    signal(terminal.pid(), libc::SIGSTOP);
    until("it stops", || is_stopped(terminal.pid()));
    let ran = world.run(&["vord-status", "park", session["id"].as_str().unwrap()]);
    assert!(
        ran.code == 1 && ran.stderr.contains("does not answer"),
        "{ran:?}"
    );
    signal(terminal.pid(), libc::SIGCONT);
    // A hook takes far longer than the request that was waiting.
    hook(&terminal, "PreToolUse", "");
    assert_eq!(settled(&world)["state"], "working");
}

#[test]
fn a_request_that_cannot_be_written_is_refused_and_undone() {
    let world = World::new();
    let _terminal = world.puppet("claude");
    let id = settled(&world)["id"].as_str().unwrap().to_owned();
    let store = world.store();
    let session = store.session(&id).unwrap();
    let record = store.live_file(&id);
    until("the record is blocked", || {
        fs::remove_file(&record).is_ok() && fs::create_dir(&record).is_ok()
    });
    let refusal = Request::Park(true).send(&store, &session).unwrap_err();
    assert!(
        refusal.to_string().contains("nothing was changed"),
        "{refusal}"
    );
    fs::remove_dir(&record).unwrap();
    assert_ne!(settled(&world)["state"], "paused");
}

/// No thread can start if each wants a stack that is larger than any address space.
#[test]
fn without_threads_the_agent_runs_bare_and_the_user_is_told() {
    let mut world = World::new();
    world.set("RUST_MIN_STACK", (1_u64 << 60).to_string());
    world.stub("claude", "read -r line; echo \"got $line\"; exit 7");
    let mut terminal = world.terminal(&["vord-wrap", "claude"]);
    terminal.send("keys\n");
    assert_eq!(terminal.exit_code(), 7);
    let screen = terminal.screen().replace('\n', "");
    assert!(
        screen.contains("got keys") && screen.contains("without vord"),
        "{screen}"
    );

    let ran = world.run_with_input(&["vord-wrap", "claude", "-p", "x"], b"piped\n");
    assert_eq!((ran.code, ran.stdout.as_str()), (7, "got piped\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_deleted_socket_leaves_no_thread_or_descriptor_behind() {
    let world = World::new();
    let terminal = world.puppet("claude");
    let id = settled(&world)["id"].as_str().unwrap().to_owned();
    let socket = world.store().socket_file(&id);
    let count = |folder: &str| {
        let folder = format!("/proc/{}/{folder}", terminal.pid());
        fs::read_dir(folder).unwrap().count()
    };
    let threads = count("task");
    let descriptors = count("fd");
    for _ in 0..3 {
        fs::remove_file(&socket).unwrap();
        terminal.obey("echo activity");
        until("the socket is back", || socket.exists());
    }
    // The recording's file may have been opened since.
    until("the old listeners are gone", || {
        count("task") <= threads && count("fd") <= descriptors + 1
    });
    hook(&terminal, "UserPromptSubmit", "");
    world.wait_for_state("working");
}

#[test]
fn an_agent_that_waits_to_write_to_a_stalled_terminal_gets_to_act_on_sigterm() {
    let world = World::new();
    world.write("shop/much", "line of text\n".repeat(20_000));
    // A shell runs its trap only once the command has ended.
    world.stub(
        "claude",
        "trap 'exit 9' TERM; echo ready; read -r _; cat much; read -r _",
    );
    let mut terminal = world.terminal(&["vord-wrap", "claude"]);
    terminal.wait_for("ready");
    terminal.set_flowing(false);
    terminal.send("\n");
    world.wait_for_session(|row| row["stale"] == true);
    signal(terminal.pid(), libc::SIGTERM);
    assert_eq!(terminal.exit_code(), 9);
}
