//! The directory and the account that a session comes back in.

use std::os::unix::fs::symlink;

use super::*;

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
