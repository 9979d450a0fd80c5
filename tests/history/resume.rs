use std::fs;
use std::os::unix::fs::symlink;

use vord::clock::{HOUR, MINUTE, SECOND};

use super::*;
use crate::harness::{eventually, signal, until};

/// What the stub noted of its launch by `vord-history resume WORDS`, run from the home.
fn relaunch(world: &World, words: &[&str]) -> Vec<String> {
    let terminal = world.terminal(
        &[
            &["sh", "-c", "cd && exec vord-history resume \"$@\"", "sh"],
            words,
        ]
        .concat(),
    );
    terminal.wait_for("obeying");
    quit(terminal);
    world.read("launch").lines().map(str::to_owned).collect()
}

fn with_conversation(world: &World, shape: impl FnOnce(&mut Record)) {
    world.stub("claude", NOTES_LAUNCH);
    transcript(world, ".claude", "talk", HOUR, "plums");
    ended(world, "one", 0, |record| {
        record.about.enter("talk");
        shape(record);
    });
}

#[test]
fn the_last_mode_and_the_model_come_back_and_the_prompt_does_not() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(
        &world,
        &[
            "claude",
            "--dangerously-skip-permissions",
            "build",
            "--model",
            "opus",
        ],
        "plan",
    ));
    transcript(&world, ".claude", "newer", 0, "pears");
    let before = ids(&world, &[]);
    for _ in 0..2 {
        let launch = relaunch(&world, &["it"]);
        assert_eq!(launch[..2], [world.project.to_str().unwrap(), "unset"]);
        assert_eq!(
            launch[2..],
            [
                "--model",
                "opus",
                "--permission-mode",
                "plan",
                "--resume",
                "talk"
            ]
        );
    }
    assert_eq!(ids(&world, &[]), before);
}

#[test]
fn the_account_of_the_session_is_used_and_a_lost_conversation_starts_nothing() {
    let mut world = World::new();
    world.set("CLAUDE_CONFIG_DIR", world.home.join("a"));
    let own = transcript(&world, "a", "talk", 0, "plums");
    transcript(&world, "b", "talk", 0, "pears");
    quit(converse(&world, &["claude"], "default"));
    world.set("CLAUDE_CONFIG_DIR", world.home.join("b"));
    assert_eq!(
        relaunch(&world, &["it"])[1],
        world.home.join("a").to_str().unwrap()
    );
    fs::remove_file(own).unwrap();
    refused(&world, &["resume", "it"], "conversation talk is gone");
    assert_eq!(world.read("starts").lines().count(), 2);
    assert!(printed(&world, &[]).contains("replay only"));
}

#[test]
fn a_session_of_the_usual_account_does_not_take_the_shells() {
    let mut world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(&world, &["claude"], "default"));
    world.set("CLAUDE_CONFIG_DIR", world.home.join("b"));
    assert_eq!(relaunch(&world, &["it"])[1], "unset");
}

#[test]
fn a_session_that_moved_into_a_worktree_resumes_there_and_never_in_the_main_checkout() {
    let world = World::new();
    let tree = world
        .write("feat/file", "")
        .with_file_name("")
        .canonicalize()
        .unwrap();
    transcript(&world, ".claude", "talk", 0, "plums");
    let terminal = converse(&world, &["claude", "-w", "feat"], "default");
    terminal.obey("cd ../feat; echo moved");
    world.wait_for_session(|row| row["cwd"] == tree.to_str().unwrap());
    quit(terminal);
    let launch = relaunch(&world, &["it"]);
    assert!(
        launch[0] == tree.to_str().unwrap() && !launch.contains(&"feat".to_owned()),
        "{launch:?}"
    );
    fs::remove_dir_all(&tree).unwrap();
    refused(
        &world,
        &["resume", "it"],
        "feat is gone; name another with --in DIR",
    );
    assert!(
        printed(&world, &["view", "it"]).contains("moved")
            && printed(&world, &[]).contains("unrestorable")
    );
    assert_eq!(
        relaunch(&world, &["it", "--in", "shop"])[0],
        world.project.to_str().unwrap()
    );
    assert!(!printed(&world, &[]).contains("unrestorable"));
}

#[test]
fn a_directory_that_was_always_behind_a_symlink_is_fine_and_one_replaced_by_a_symlink_is_refused() {
    let mut world = World::new();
    symlink(&world.project, world.home.join("link")).unwrap();
    world.project = world.home.join("link");
    with_conversation(&world, |_| {});
    printed(&world, &["resume", "one", "--print"]);
    fs::rename(world.home.join("shop"), world.home.join("other")).unwrap();
    symlink("other", world.home.join("shop")).unwrap();
    refused(&world, &["resume", "one"], "through a symlink");
}

#[test]
fn a_killed_wrapper_leaves_a_resumable_session_whoever_has_its_pid() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    let mut terminal = converse(&world, &["claude"], "default");
    signal(terminal.pid(), libc::SIGKILL);
    terminal.exit_code();
    let mut bystander = world.command(&["sleep", "600"]).spawn().unwrap();
    let path = world.store().live_file(&eventually(|| {
        ids(&world, &[]).pop().ok_or("not listed".into())
    }));
    let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["pid"] = bystander.id().into();
    fs::write(&path, record.to_string()).unwrap();
    assert_eq!(relaunch(&world, &["it"]).last().unwrap(), "talk");
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
}

#[test]
fn a_hang_up_leaves_a_resumable_session() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    converse(&world, &["claude"], "default").hang_up();
    world.wait_for_state("interrupted");
    assert_eq!(relaunch(&world, &["it"]).last().unwrap(), "talk");
}

#[test]
fn of_racing_resumes_one_starts_the_agent() {
    let world = World::new();
    with_conversation(&world, |_| {});
    let racers: Vec<Terminal> = (0..4)
        .map(|_| world.terminal(&["vord-history", "resume", "one"]))
        .collect();
    let count = |text: &str| {
        racers
            .iter()
            .filter(|racer| racer.screen().contains(text))
            .count()
    };
    until("one runs and three yield", || {
        count("obeying") == 1 && count(" running") == 3
    });
    assert_eq!(world.read("starts"), "started\n");
    assert_eq!(
        printed(&world, &["resume", "one", "--print"]),
        "vord-status jump one\n"
    );
}

#[test]
fn a_resume_that_cannot_be_wired_starts_nothing_and_keeps_the_record() {
    let world = World::new();
    with_conversation(&world, |_| {});
    world.write(".local/state/vord/plugins", "in the way");
    refused(&world, &["resume", "one"], "nothing was started");
    assert_eq!(
        (world.read("starts"), ids(&world, &[])),
        (String::new(), vec!["one".to_owned()])
    );
}

#[test]
fn a_session_without_a_turn_has_nothing_to_resume_and_an_odd_id_enters_no_command() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 30 * SECOND, "plums");
    ended(&world, "idle", 0, |record| record.facts.had_turn = false);
    ended(&world, "odd", 0, |record| {
        record.about.conversation = Some("--dangerous".into())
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
fn a_secret_is_not_stored_and_its_flag_is_asked_about() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(
        &world,
        &["claude", "--settings", r#"{"env": {"A": "hunter2"}}"#],
        "default",
    ));
    assert!(!state_text(&world).contains("hunter2"));
    refused(
        &world,
        &["resume", "it"],
        "ran with --settings, which could not be stored",
    );
    assert!(
        printed(
            &world,
            &["resume", "it", "--print", "--", "--settings", "s.json"]
        )
        .ends_with("--settings s.json\n")
    );
    let mut asking = world.terminal(&["vord-history", "resume", "it"]);
    asking.wait_for("[y/N]");
    asking.send("\n");
    assert_eq!(
        (asking.exit_code(), world.read("starts").lines().count()),
        (1, 1)
    );
    assert_eq!(relaunch(&world, &["it", "--yes"]).last().unwrap(), "talk");
}

#[test]
fn the_printed_command_does_the_same_in_a_shell() {
    let mut world = World::new();
    world.project = world
        .write("it's  $(touch x)\x1b[31m/file", "")
        .with_file_name("")
        .canonicalize()
        .unwrap();
    with_conversation(&world, |_| {});
    let command = printed(&world, &["resume", "one", "--print"]);
    assert!(!command.contains('\x1b') && world.read("starts").is_empty());
    assert_eq!(
        world.run(&["sh", "-c", &format!("cd /; {command}")]).code,
        0
    );
    assert!(
        world
            .read("launch")
            .starts_with(world.project.to_str().unwrap())
    );
}

#[test]
fn shells_and_connections_restart_and_no_command_runs_again() {
    let cases: [(&[&str], Option<&str>); 10] = [
        (
            &["ssh", "-oStrictHostKeyChecking=yes", "box"],
            Some("ssh '-oStrictHostKeyChecking=yes' box"),
        ),
        (&["ssh", "-o", "SetEnv A=deploy", "box"], None),
        (&["zsh", "-i"], Some("zsh -l")),
        (&["bash", "-r"], Some("bash -l -r")),
        (
            &["ssh", "-p", "22", "-A", "box", "-i", "id"],
            Some("ssh -p 22 -A box -i id"),
        ),
        (&["zsh", "-c", "deploy"], None),
        (&["zsh", "deploy.sh"], None),
        (&["ssh", "-t", "box", "deploy"], None),
        (&["ssh", "-oRemoteCommand=deploy", "box"], None),
        (&["deploy"], None),
    ];
    for (words, again) in cases {
        let world = World::new();
        world.stub(words[0], "");
        world.run(&[&["vord-wrap", "--name", "it"], words].concat());
        match again {
            Some(again) => {
                assert!(
                    printed(&world, &["resume", "it", "--print"]).ends_with(&format!(" {again}\n"))
                )
            }
            None => drop(refused(&world, &["resume", "it"], "never run again")),
        }
        assert!(!state_text(&world).contains("deploy") || words == ["deploy"]);
    }
}

#[test]
fn an_agent_from_the_config_resumes_by_its_own_command() {
    let world = World::new();
    world.config(
        "[agents.muse]\nconversation = 'chat (\\w+)'\nresume = ['muse', 'resume', '{id}']\n",
    );
    world.stub("muse", NOTES_LAUNCH);
    let terminal = world.puppet("muse");
    terminal.obey("echo chat abc123");
    let id = world.wait_for_session(|row| row["conversation"] == "abc123")["id"].clone();
    quit(terminal);
    assert_eq!(
        relaunch(&world, &[id.as_str().unwrap()])[2..],
        ["resume", "abc123"]
    );
}
