//! Hooks on their way from the agent to the light.

use std::io::Write;
use std::os::unix::net::UnixStream;

use super::{hook, settled};
use crate::harness::World;

const RULE: &str = "────────────────────────────";

#[test]
fn hooks_alone_carry_a_turn_through_a_box_to_done() {
    let world = World::new();
    let terminal = world.puppet("claude");
    hook(
        &terminal,
        "UserPromptSubmit",
        r#""session_id":"abc","prompt":"Fix the cart""#,
    );
    let row = world.wait_for_state("working/turn");
    assert_eq!(
        (&row["title"], &row["conversation"]),
        (&"Fix the cart".into(), &"abc".into())
    );
    hook(
        &terminal,
        "PermissionRequest",
        r#""tool_name":"Bash","tool_input":{"command":"make"}"#,
    );
    assert_eq!(
        world.wait_for_state("needs_you/permission")["detail"],
        "approve Bash: make"
    );
    hook(&terminal, "PostToolUse", "");
    hook(&terminal, "Stop", "");
    assert_eq!(world.wait_for_state("done")["unread"], true);
}

#[test]
fn esc_and_approval_show_though_no_hook_tells_of_them() {
    let world = World::new();
    let terminal = world.puppet("claude");
    let show = |screen: &str| terminal.obey(&format!(r"printf '\033[2J\033[H{screen}'"));
    hook(&terminal, "UserPromptSubmit", "");
    hook(&terminal, "PermissionRequest", "");
    show(r" Do you want to proceed?\n ❯ 1. Yes\n esc to cancel");
    let id = settled(&world)["id"].as_str().unwrap().to_owned();
    crate::harness::until("the box is seen", || {
        world
            .store()
            .session(&id)
            .unwrap()
            .record
            .facts
            .guessed_box
            .is_some()
    });
    show(&format!(r"{RULE}\n❯\n{RULE}\n  esc to interrupt"));
    world.wait_for_state("working");
    show(&format!(r"  ⎿  Interrupted\n{RULE}\n❯\n{RULE}\n"));
    world.wait_for_state("idle/cancelled");
}

#[test]
fn a_subagents_tools_neither_clear_a_box_nor_restart_its_wait() {
    let world = World::new();
    let terminal = world.puppet("claude");
    hook(&terminal, "UserPromptSubmit", "");
    hook(&terminal, "PermissionRequest", "");
    let opened = || {
        world
            .store()
            .session(settled(&world)["id"].as_str().unwrap())
            .unwrap()
            .record
            .facts
            .stated_box
            .unwrap()
            .at
    };
    let at = opened();
    for event in ["SubagentStart", "PreToolUse", "PostToolUse", "SubagentStop"] {
        hook(&terminal, event, r#""agent_id":"a1""#);
        assert_eq!(opened(), at);
    }
}

#[test]
fn codexs_reviewer_calls_no_one() {
    let world = World::new();
    let terminal = world.puppet("codex");
    hook(&terminal, "UserPromptSubmit", "");
    hook(&terminal, "PermissionRequest", "");
    assert_eq!(settled(&world)["state"], "working");
}

#[test]
fn an_idle_reminder_changes_nothing() {
    let world = World::new();
    let reminder = r#"hook '{"hook_event_name":"Notification","notification_type":"idle_prompt"}'"#;
    let turn =
        r#"hook '{"hook_event_name":"UserPromptSubmit"}'; hook '{"hook_event_name":"Stop"}'"#;
    world.stub(
        "claude",
        &format!("{turn}; {reminder}; {reminder}; {reminder}; obey"),
    );
    let _terminal = world.puppet("claude");
    assert_eq!(settled(&world)["raw_state"], "done");
}

#[test]
fn a_nested_or_foreign_process_changes_nothing() {
    let mut world = World::new();
    let terminal = world.puppet("kimi");
    terminal.obey(r#"printf %s "$VORD_SOCKET" > socket"#);
    world.set("VORD_SOCKET", world.read("shop/socket"));
    world.run_with_input(
        &["vord-hook"],
        br#"{"hook_event_name":"SessionStart","session_id":"foreign"}"#,
    );
    hook(&terminal, "UserPromptSubmit", r#""session_id":"own""#);
    world.stub("nested", r#"hook '{"hook_event_name":"UserPromptSubmit","session_id":"nested"}'; hook '{"hook_event_name":"Stop"}'; :"#);
    terminal.obey("nested");
    let row = settled(&world);
    assert_eq!(
        (&row["raw_state"], &row["conversation"]),
        (&"working".into(), &"own".into())
    );
    assert!(
        world
            .store()
            .session(row["id"].as_str().unwrap())
            .unwrap()
            .record
            .about
            .earlier
            .is_empty()
    );
}

#[test]
fn an_agent_behind_a_launcher_is_still_heard() {
    let world = World::new();
    world.stub("native", "obey");
    world.stub("codex", "native; exit $?");
    let terminal = world.puppet("codex");
    hook(&terminal, "SessionStart", r#""session_id":"abc""#);
    world.wait_for_session(|row| row["conversation"] == "abc");
    hook(&terminal, "UserPromptSubmit", "");
    world.wait_for_state("working");
}

#[test]
fn bad_payloads_disturb_nothing() {
    let world = World::new();
    let terminal = world.puppet("claude");
    hook(&terminal, "UserPromptSubmit", r#""session_id":"../../etc""#);
    world.write(
        "shop/huge",
        format!(
            r#"{{"hook_event_name":"Stop","text":"{}"}}"#,
            "x".repeat(65 << 20)
        ),
    );
    world.write("shop/deep", "[".repeat(400_000));
    world.write("shop/binary", b"\xff\xfe\x00{");
    for payload in [
        "",
        "{",
        "null",
        "[1]",
        r#"{"hook_event_name":7}"#,
        r#"{"hook_event_name":"New"}"#,
        r#"{"hook_event_name":"SubagentStop","agent_id":"x"}"#,
    ] {
        terminal.obey(&format!(
            "hook '{payload}' >> said 2>&1 || echo failed >> said"
        ));
    }
    terminal.obey(r#"for file in huge deep binary; do "$VORD_HOOK" --odd < $file >> said 2>&1 || echo failed >> said; done"#);
    let row = settled(&world);
    assert_eq!(
        (
            world.read("shop/said").as_str(),
            &row["state"],
            &row["conversation"]
        ),
        ("", &"working".into(), &serde_json::Value::Null)
    );
}

#[test]
fn a_stalled_or_absurd_client_holds_up_no_hook() {
    let world = World::new();
    let terminal = world.puppet("claude");
    terminal.obey(r#"printf %s "$VORD_SOCKET" > socket"#);
    let _clients = ["5000", "9999999999999999"].map(|length| {
        let mut client = UnixStream::connect(world.read("shop/socket")).unwrap();
        write!(
            client,
            "POST /hook/1 HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{{"
        )
        .unwrap();
        client
    });
    hook(&terminal, "UserPromptSubmit", "");
    world.wait_for_state("working");
}

#[test]
fn vord_hook_is_silent_without_a_wrapper_or_with_a_frozen_one() {
    let mut world = World::new();
    let _listener = std::os::unix::net::UnixListener::bind(world.home.join("frozen")).unwrap();
    for socket in [
        "",
        "/no/such/socket",
        world.home.join("frozen").to_str().unwrap(),
    ] {
        world.set("VORD_SOCKET", socket);
        let ran = world.run_with_input(&["vord-hook"], b"{}");
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
    }
}

#[test]
fn two_launches_in_one_folder_keep_apart() {
    let world = World::new();
    let (mut first, second) = (world.puppet("codex"), world.puppet("codex"));
    hook(&second, "UserPromptSubmit", r#""prompt":"second""#);
    world.wait_for_session(|row| row["state"] == "working" && row["title"] == "second");
    assert_eq!(
        world
            .sessions()
            .iter()
            .filter(|row| row["state"] == "working")
            .count(),
        1
    );
    first.send("exit\n");
    first.exit_code();
    hook(&second, "Stop", "");
    assert_eq!(world.wait_for_state("done")["title"], "second");
}
