//! An agent that is not the process that the wrapper started.

use super::hook;
use crate::harness::World;

#[test]
fn hooks_count_again_after_a_launcher_starts_its_agent_anew() {
    let world = World::new();
    world.stub(
        "first",
        r#"hook '{"hook_event_name":"UserPromptSubmit","session_id":"one"}'; :"#,
    );
    world.stub("second", "obey");
    world.stub("claude", "first; second; :");
    let terminal = world.puppet("claude");
    world.wait_for_session(|row| row["conversation"] == "one");
    hook(&terminal, "UserPromptSubmit", r#""session_id":"two""#);
    world.wait_for_session(|row| row["conversation"] == "two");
}

#[test]
fn the_user_is_told_when_no_hook_can_be_traced_to_the_agent() {
    let mut world = World::new();
    let mut terminal = world.puppet("claude");
    terminal.obey(r#"printf %s "$VORD_SOCKET" >socket"#);
    world.set("VORD_SOCKET", world.read("shop/socket"));
    world.run_with_input(&["vord-hook"], br#"{"hook_event_name":"UserPromptSubmit"}"#);
    terminal.send("exit\n");
    terminal.exit_code();
    assert!(terminal.screen().contains("no hook could be traced"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_agent_in_a_pid_namespace_is_heard() {
    let world = World::new();
    if world.run(&["sh", "-c", "unshare -rp --fork true"]).code != 0 {
        return eprintln!("skipped: this system allows no user namespaces");
    }
    world.stub("native", "obey");
    world.stub("claude", "exec unshare -rp --fork native");
    let terminal = world.puppet("claude");
    hook(&terminal, "UserPromptSubmit", r#""session_id":"inside""#);
    assert_eq!(world.wait_for_state("working")["conversation"], "inside");
}
