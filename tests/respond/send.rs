//! `send`, `stop` and `peek` through a real wrapper.

use vord::record::{TypedKind, TypedResult};

use super::{MUSE_RULES, fails, muse, peek, succeeds};
use crate::harness::{World, signal, until};

#[test]
fn a_prompt_arrives_once_as_text_and_is_noted_without_it() {
    let world = World::new();
    world.write("shop/go", "");
    let _terminal = muse(&world);
    let texts = [
        ("Fix the cart", "Fix the cart "),
        ("!rm -rf x", "Prompt: !rm -rf x "),
        ("/clear", "Prompt: /clear "),
        ("\u{feff}two\r\nlines\r\n", "two lines "),
        ("a\x03\x04\x1b[201~b\\", "a[201~b\\ "),
    ];
    let mut expected = String::new();
    for (turn, (text, typed)) in (1..).zip(texts) {
        let ran = world.run_with_input(&["vord-status", "send", "api", "-"], text.as_bytes());
        assert_eq!(ran.code, 0, "{ran:?}");
        expected += &format!("{typed}\n");
        world.wait_for_session(|row| row["turn"] == turn && row["raw_state"] == "done");
        assert_eq!(world.read("shop/prompts"), expected);
    }
    succeeds(&world, &["send", "api", "--command", "/compact"]);
    until("the command arrives", || {
        world.read("shop/prompts").ends_with("\n/compact \n")
    });

    let record = world.store().find(Some("api")).unwrap().record;
    let noted: Vec<_> = record
        .typed
        .iter()
        .map(|typed| (typed.kind, typed.result, typed.turn))
        .collect();
    assert_eq!(noted[4], (TypedKind::Prompt, TypedResult::Taken, Some(5)));
    assert_eq!(noted[5], (TypedKind::Command, TypedResult::Taken, None));
    assert!(!serde_json::to_string(&record).unwrap().contains("rm -rf"));
}

#[test]
fn bad_text_is_named_and_nothing_reaches_the_agent() {
    let world = World::new();
    let terminal = muse(&world);
    let oversized = vec![b'x'; 100 * 1024 + 1];
    let cases: [(&[u8], &str); 4] = [
        (b"", "empty"),
        (b" \n\x1b\n", "empty"),
        (b"caf\xe9", "not UTF-8"),
        (&oversized, "longer than 100 KiB"),
    ];
    for (text, cause) in cases {
        let ran = world.run_with_input(&["vord-status", "send", "api", "-"], text);
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
    fails(
        &world,
        &["send", "api", "--command", "!ls"],
        1,
        "starts with /",
    );
    fails(&world, &["send", "api"], 2, "required");
    assert_eq!(terminal.screen().trim(), ">");
}

#[test]
fn a_draft_a_turn_and_a_box_each_refuse_a_prompt() {
    let world = World::new();
    let terminal = muse(&world);
    fails(&world, &["stop", "api"], 3, "no turn runs");
    terminal.send("half");
    terminal.wait_for("> half");
    fails(&world, &["send", "api", "no"], 3, "draft");
    assert_eq!(peek(&world)["draft"], true);

    terminal.send(" and the rest\n");
    world.wait_for_state("working");
    fails(&world, &["send", "api", "no"], 3, "a turn runs");
    world.write("shop/go", "");
    world.wait_for_state("done");

    terminal.send("do report state=blocked:kind=permission\n");
    world.wait_for_state("needs_you");
    for words in [
        &["send", "api", "no"][..],
        &["send", "api", "--now", "no"],
        &["stop", "api"],
    ] {
        fails(&world, words, 3, "a box is open");
    }
    let typed = "half and the rest\ndo report state=blocked:kind=permission\n";
    assert_eq!(world.read("shop/prompts"), typed);
}

#[test]
fn a_composer_in_shell_mode_or_none_gets_nothing() {
    let world = World::new();
    let terminal = muse(&world);
    terminal.send("do printf '! '; read -r _; printf 'Password: '; read -r _\n");
    terminal.wait_for("\n!");
    fails(&world, &["send", "api", "ls"], 3, "shell mode");
    terminal.send("\n");
    terminal.wait_for("\nPassword:");
    fails(&world, &["send", "api", "ls"], 3, "not recognised");
    assert!(terminal.screen().trim_end().ends_with("Password:"));
}

#[test]
fn a_box_that_opens_after_the_paste_gets_no_enter_and_held_keys_follow() {
    let world = World::new();
    world.config(MUSE_RULES);
    let script = "stty raw -echo; report state=idle; printf '> '; dd bs=1 count=6 of=pasted 2>/dev/null
        until [ -e go ]; do sleep 0.02; done; report state=blocked:kind=permission; exec cat >later";
    world.stub("muse", script);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    terminal.wait_for(">");
    std::thread::scope(|scope| {
        scope.spawn(|| {
            fails(
                &world,
                &["send", "api", "hello"],
                1,
                "may be in the composer",
            );
        });
        until("it is pasted", || world.read("shop/pasted") == "hello ");
        terminal.send("abc");
        world.write("shop/go", "");
    });
    terminal.send("d");
    until("only the user's keys follow", || {
        world.read("shop/later") == "abcd"
    });
}

#[test]
fn keys_pressed_while_vord_types_come_after_its_enter() {
    let world = World::new();
    world.config(MUSE_RULES);
    let script = r"stty raw -echo; report state=idle; printf '> '; dd bs=1 count=6 of=pasted 2>/dev/null
        until [ -e go ]; do sleep 0.02; done; cat pasted; dd bs=1 count=1 of=later 2>/dev/null
        printf '\r\n'; report state=working; exec cat >>later";
    world.stub("muse", script);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    terminal.wait_for(">");
    std::thread::scope(|scope| {
        scope.spawn(|| succeeds(&world, &["send", "api", "hello"]));
        until("it is pasted", || world.read("shop/pasted") == "hello ");
        terminal.send("abc");
        world.write("shop/go", "");
    });
    until("the keys follow", || world.read("shop/later") == "\rabc");
}

#[test]
fn queued_prompts_wait_go_in_order_and_can_be_dropped() {
    let world = World::new();
    let _terminal = muse(&world);
    let queued = || world.store().find(Some("api")).unwrap().record.queued;
    succeeds(&world, &["send", "api", "first"]);
    succeeds(&world, &["send", "api", "--queue", "dropped"]);
    succeeds(&world, &["send", "api", "--cancel"]);
    fails(
        &world,
        &["send", "api", "--cancel"],
        1,
        "no prompt is queued",
    );
    succeeds(&world, &["send", "api", "--queue", "second"]);
    succeeds(&world, &["send", "api", "--queue", "third"]);
    assert_eq!(queued(), 2);
    world.write("shop/go", "");
    until("the queue is empty", || queued() == 0);
    assert_eq!(world.read("shop/prompts"), "first \nsecond \nthird \n");
}

#[test]
fn a_prompt_waits_for_a_session_that_is_starting() {
    let world = World::new();
    world.config(MUSE_RULES);
    world.stub(
        "muse",
        &format!("until [ -e go ]; do sleep 0.02; done\n{}", super::MUSE),
    );
    let _terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    world.wait_for_session(|row| row["pid"].is_number());
    let mut sender = world
        .command(&["vord-status", "send", "api", "early"])
        .spawn()
        .unwrap();
    assert_eq!(peek(&world)["screen"], serde_json::json!([]));
    world.write("shop/go", "");
    assert!(sender.wait().unwrap().success());
    assert_eq!(world.read("shop/prompts"), "early \n");
}

#[test]
fn stop_presses_one_escape_and_returns_once_the_turn_is_over() {
    let world = World::new();
    world.config(MUSE_RULES);
    let script = "stty raw -echo; report state=working; printf '> '
        dd bs=1 count=1 of=keys 2>/dev/null; report state=idle; exec cat >>keys";
    world.stub("muse", script);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    world.wait_for_state("working");
    succeeds(&world, &["stop", "api"]);
    assert_eq!(world.sessions()[0]["raw_state"], "idle");
    terminal.send("x");
    until("no other key came", || world.read("shop/keys") == "\x1bx");
}

#[test]
fn a_frozen_suspended_ended_or_older_session_gets_nothing_then_or_later() {
    let world = World::new();
    let mut terminal = muse(&world);
    signal(terminal.pid(), libc::SIGSTOP);
    fails(&world, &["send", "api", "late"], 3, "does not answer");
    signal(terminal.pid(), libc::SIGCONT);
    terminal.send("do exit\n");
    terminal.exit_code();
    fails(&world, &["send", "api", "late"], 3, "has ended");
    assert_eq!(world.read("shop/prompts"), "do exit\n");

    let _suspended = world.plant("claude", |record| {
        record.name = Some("paused".to_owned());
        record.facts.suspended = Some(record.facts.started);
    });
    fails(&world, &["send", "paused", "x"], 3, "suspended");

    // The first release answers any path that it does not know in this way.
    let socket = world.home.join("old.sock");
    let server = tiny_http::Server::http_unix(&socket).unwrap();
    let _old = world.plant("claude", |record| {
        record.name = Some("old".to_owned());
        record.socket = Some(socket.display().to_string());
    });
    std::thread::scope(|scope| {
        scope.spawn(|| fails(&world, &["send", "old", "x"], 3, "older vord-wrap"));
        let response = tiny_http::Response::from_string("no such path").with_status_code(400);
        server.recv().unwrap().respond(response).unwrap();
    });
}

#[test]
fn a_peek_is_plain_text_and_does_not_count_as_seeing() {
    let world = World::new();
    world.write("shop/go", "");
    let terminal = muse(&world);
    terminal.send("do printf '\\033[31mred\\033[m\\n'\nwork\n");
    world.wait_for_state("done");
    let shown = succeeds(&world, &["peek", "api"]);
    assert!(shown.contains("red\n") && shown.contains("answered") && !shown.contains('\x1b'));
    let peeked = peek(&world);
    assert!(
        peeked["version"] == 1 && peeked["box"].is_null(),
        "{peeked}"
    );
    assert_eq!(world.sessions()[0]["unread"], true);
}

#[test]
fn kimi_gets_no_enter_while_a_subagent_could_open_a_box() {
    let world = World::new();
    let draw = r"printf '\033[2J\033[H ╭────────╮\r\n │ >      │\r\n ╰────────╯\r\n %s\r\n context\033[2;6H'";
    let script = format!("stty raw -echo; {draw} '[1 agent running]'; exec cat >keys");
    world.stub("kimi", &script);
    let _terminal = world.terminal(&["vord-wrap", "--name", "api", "kimi"]);
    world.wait_for_state("working/subagents");
    fails(&world, &["send", "api", "hello"], 3, "a subagent runs");
    assert_eq!(world.read("shop/keys"), "");
}
