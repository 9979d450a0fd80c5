//! Which conversation is resumed, and when the user is asked.

use super::*;

#[test]
fn a_session_without_a_turn_has_nothing_to_resume_and_an_odd_id_enters_no_command() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 30 * SECOND, "plums");
    ended(&world, "idle", 0, |record| record.facts.had_turn = false);
    ended(&world, "odd", 0, |record| {
        record.about.conversation = Some("--dangerous".into());
    });
    refused(&world, &["resume", "idle"], "nothing to resume");
    refused(&world, &["resume", "odd"], "no conversation id");
    refused(
        &world,
        &["resume", "idle", "--conversation", "../talk"],
        "no conversation id",
    );
}

#[test]
fn without_an_id_only_the_one_unclaimed_conversation_born_in_the_session_is_taken() {
    let world = World::new();
    ended(&world, "one", HOUR, |_| {});
    transcript(&world, ".claude", "older", 2 * HOUR, "apples");
    transcript(&world, ".claude", "newer", MINUTE, "pears");
    let asked = refused(&world, &["resume", "one"], "--conversation ID").stdout;
    assert!(
        asked.starts_with("newer  pears") && asked.lines().nth(1).unwrap().ends_with("2h 0m ago"),
        "{asked}"
    );
    transcript(&world, ".claude", "own", HOUR + 30 * SECOND, "plums");
    assert!(printed(&world, &["resume", "one", "--print"]).ends_with("--resume own\n"));
    ended(&world, "rival", 0, |record| record.about.enter("own"));
    refused(&world, &["resume", "one"], "may be that of session rival");
    printed(&world, &["delete", "rival"]);
    transcript(&world, ".claude", "twin", HOUR + 20 * SECOND, "figs");
    assert_eq!(
        refused(&world, &["resume", "one"], "did not learn")
            .stdout
            .lines()
            .count(),
        4
    );
    assert!(
        printed(
            &world,
            &["resume", "one", "--print", "--conversation", "twin"]
        )
        .ends_with("--resume twin\n")
    );
}

#[test]
fn the_chooser_starts_the_chosen_conversation_and_nothing_when_cancelled() {
    let world = World::new();
    with_conversation(&world, |record| record.about.conversation = None);
    transcript(&world, ".claude", "other", 2 * HOUR, "pears");
    let mut cancelled = world.terminal(&["vord-history", "resume", "one"]);
    cancelled.wait_for("2 of 2");
    cancelled.send("\x03");
    assert_eq!(
        (cancelled.exit_code(), world.read("starts")),
        (0, String::new())
    );
    let chooser = world.terminal(&["vord-history", "resume", "one"]);
    chooser.wait_for("2 of 2");
    chooser.send("pear\r");
    chooser.wait_for("obeying");
    assert!(world.read("launch").ends_with("--resume\nother\n"));
}

#[test]
fn a_conversation_that_is_open_elsewhere_or_was_cleared_and_never_used_is_asked_about() {
    let world = World::new();
    with_conversation(&world, |record| record.about.enter("blank"));
    world.write(
        ".claude/projects/shop/blank.jsonl",
        "{\"type\": \"mode\"}\n",
    );
    assert!(
        refused(&world, &["resume", "one"], "is empty")
            .stdout
            .contains("earlier in this session")
    );
    ended(&world, "two", 0, |record| record.about.enter("talk"));
    let (_lease, open) = world.plant("claude", |record| record.about.enter("talk"));
    refused(
        &world,
        &["resume", "two"],
        &format!("open in session {}", open.id),
    );
    assert_eq!(
        printed(
            &world,
            &["resume", "two", "--conversation", "talk", "--print"]
        ),
        format!("vord-status jump {}\n", open.id)
    );
}

#[test]
fn a_conversation_that_runs_in_the_background_is_attached_to_and_keeps_its_flags() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(&world, &["claude", "--tools", "Read"], "plan"));
    let mut daemon = world.command(&["sleep", "600"]).spawn().unwrap();
    let status =
        json!({"pid": daemon.id(), "sessionId": "talk", "kind": "bg", "jobId": "88b1eb8b"});
    world.write(".claude/sessions/1.json", status.to_string());

    let terminal = world.terminal(&["vord-history", "resume", "it"]);
    terminal.wait_for("obeying");
    world.wait_for_session(|row| row["name"] == "it" && row["state"] != "archived");
    quit(terminal);
    assert!(world.read("launch").ends_with("\nattach\n88b1eb8b\n"));
    refused(
        &world,
        &["resume", "it", "--", "--bare"],
        "no flag can be added",
    );

    daemon.kill().unwrap();
    daemon.wait().unwrap();
    let arguments = relaunch(&world, &["it"])[2..].join(" ");
    assert_eq!(
        arguments,
        "--tools Read --permission-mode plan --resume talk"
    );
}

#[test]
fn another_sessions_conversation_does_not_get_this_ones_wide_mode() {
    for (seen, expected) in [("bypassPermissions", "default"), ("plan", "plan")] {
        let world = World::new();
        with_conversation(&world, |record| record.about.mode = Some(seen.into()));
        transcript(&world, ".claude", "other", 0, "pears");
        let command = printed(
            &world,
            &["resume", "one", "--print", "--conversation", "other"],
        );
        assert!(
            command.contains(&format!("--permission-mode {expected} ")),
            "{command}"
        );
    }
}

#[test]
fn a_background_conversation_is_attached_to_before_it_has_a_transcript() {
    let world = World::new();
    with_conversation(&world, |record| record.about.enter("fork"));
    let pid = std::process::id();
    let status = json!({"pid": pid, "sessionId": "fork", "kind": "bg", "jobId": "88b1eb8b"});
    world.write(".claude/sessions/1.json", status.to_string());
    let command = printed(&world, &["resume", "one", "--print"]);
    assert!(command.ends_with(" claude attach 88b1eb8b\n"), "{command}");
}
