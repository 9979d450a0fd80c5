//! Each command either works on an unwrapped session, or says that it needs a wrapper.

use std::process::Stdio;

use super::*;
use crate::harness::{signal, until};
use crate::history::turn_at;

#[test]
fn commands_that_need_a_wrapper_say_so() {
    let world = World::new();
    let _claude = Claude::start(&world, at_box());
    let id = only_id(&world);
    for (line, code) in [
        ("vord-status peek ID", 3),
        ("vord-status answer ID 1", 3),
        ("vord-status send ID Hello", 3),
        ("vord-status stop ID", 3),
        ("vord-status seen ID", 1),
        ("vord-status park ID", 1),
        ("vord-status dismiss ID", 1),
        ("vord-status rename ID api", 1),
        ("vord-status set done --session ID", 1),
        ("vord-status wait ID --until done,needs_you", 1),
        ("vord-history view ID", 1),
        ("vord-history export ID", 1),
        ("vord-history done ID", 1),
        ("vord-history delete ID", 1),
    ] {
        let line = line.replace("ID", &id[..5]);
        let ran = world.run(&Vec::from_iter(line.split(' ')));
        let says_so = ran.stderr.contains("needs a wrapper") && ran.stderr.contains(&id);
        assert!(ran.code == code && says_so, "{line}: {ran:?}");
    }
}

#[test]
fn it_is_found_by_its_id_or_title_and_marked_in_every_view() {
    let world = World::new();
    let _claude = Claude::start(&world, busy("Cart:tax"));
    let _other = world.plant("claude", |_| {});
    let id = only_id(&world);
    for (words, wanted) in [
        (
            &["--session", &id, "--template", "{unwrapped} {total}"][..],
            "1 1",
        ),
        (&["--project", "shop"], "~ Cart"),
        (&["--format", "waybar"], "~ Cart"),
        (&["--format", "swiftbar"], "~ Cart"),
        (&["explain", "Cart:tax"], "running: turn  (source file"),
        (&["explain", &id], "it has no wrapper"),
        (&["doctor"], "listed without a wrapper: 1"),
    ] {
        let ran = run(&world, words);
        assert!(ran.stdout.contains(wanted), "{words:?}: {ran:?}");
    }
    let view = world.terminal(&["vord-status", "--watch", "--session", &id]);
    view.wait_for("~ Cart");
    view.send("p");
    view.wait_for("needs a wrapper");
}

#[test]
fn wait_returns_at_its_rest_and_at_its_end() {
    let world = World::new();
    let mut claude = Claude::start(&world, busy("Cart"));
    let id = only_id(&world);
    assert_eq!(run(&world, &["wait", &id, "--timeout", "0s"]).code, 124);
    claude.set(&world, json!({"status": "idle"}));
    assert_eq!(run(&world, &["wait", &id]).stdout, "idle\n");
    assert_eq!(
        run(&world, &["wait", "--any"]).stdout,
        format!("{id} idle\n")
    );

    // A stale session makes the wait speak, which shows that it has begun.
    claude.set(&world, json!({"status": null, "startedAt": 0}));
    let mut command = world.command(&["vord-status", "wait", &id, "--until", "archived"]);
    let log = std::fs::File::create(world.home.join("log")).unwrap();
    let waiting = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    until("it waits", || world.read("log").contains("stale"));
    signal(claude.terminal.pid(), libc::SIGKILL);
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"archived\n");
}

#[test]
fn last_waits_for_a_transcript_that_is_written_after_the_status() {
    let world = World::new();
    let mut claude = Claude::start(&world, busy("Cart"));
    let transcript = format!(".claude/projects/shop/{CONVERSATION}.jsonl");
    let earlier = turn_at(jiff::Timestamp::UNIX_EPOCH, "Go", "The old answer.");
    world.write(&transcript, &earlier);

    claude.set(&world, json!({"status": "idle"}));
    let mut command = world.command(&["vord-history", "last", "Cart"]);
    let reading = command.stdout(Stdio::piped()).spawn().unwrap();
    // This plays Claude's delay.
    std::thread::sleep(std::time::Duration::from_millis(200));
    let latest = turn_at(jiff::Timestamp::now(), "Go", "The new answer.");
    world.write(&transcript, earlier + &latest);
    assert_eq!(
        reading.wait_with_output().unwrap().stdout,
        b"The new answer.\n"
    );
}

#[test]
fn jump_selects_its_pane_or_prints_the_command_that_attaches() {
    let mut world = World::new();
    world.stub("tmux", r#"echo "$@" >>~/calls"#);
    world.set("CLAUDE_CONFIG_DIR", world.home.join("my work"));
    let mut background = Claude::start_in(&world, "my work", job("9e63"));
    background.set(&world, at_box());
    let told = run(&world, &["jump"]).stdout;
    assert!(
        told.contains("/my work' claude attach 9e63` opens it"),
        "{told}"
    );

    world.set("TMUX", "/sock,1,0");
    world.set("TMUX_PANE", "%7");
    let _parker = Claude::start_in(&world, "my work", json!({"parkedJobId": "9e63"}));
    world.variables.truncate(1);
    run(&world, &["jump"]);
    assert!(
        world
            .read("calls")
            .starts_with("-S /sock select-window -t %7")
    );
}

#[test]
fn it_is_a_peer_of_others_and_not_of_itself() {
    let world = World::new();
    let claude = Claude::start(&world, busy("Tax work"));
    assert!(world.run(&["vord-peers"]).stdout.contains("Tax work"));
    claude.terminal.obey("vord-peers >~/own");
    assert!(world.read("own").starts_with("No other agent"));

    let wrapped = world.puppet("claude");
    let prompt = r#"{"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "Go"}"#;
    world.write("payload", prompt);
    wrapped.obey(r#""$VORD_HOOK" <~/payload >~/reply"#);
    assert!(world.read("reply").contains("Tax work"));
}

#[test]
fn doctor_names_an_agent_that_runs_bare_and_has_no_light() {
    let world = World::new();
    let program = world.home.join("kimi-code");
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    let words = [program.to_str().unwrap(), "-c", "echo up; read line"];
    let bare = world.terminal(&words);
    let wrapped = world.terminal(&[&["vord-wrap"], &words[..]].concat());
    bare.wait_for("up");
    wrapped.wait_for("up");
    let report = run(&world, &["doctor"]).stdout;
    let named = format!(
        "kimi runs without a wrapper, and has no light: process {}",
        bare.pid()
    );
    assert!(report.contains(&named), "{report}");
    assert_eq!(report.matches("without a wrapper").count(), 1);
}
