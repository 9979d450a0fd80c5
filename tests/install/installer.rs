//! The installer, in a home whose path has a space and a quote.

use super::INSTALLER;
use crate::harness::{Ran, World, binaries};

const PREFIX: &str = "dev's home/.local";

fn install(world: &World, words: &[&str]) -> Ran {
    world.run(&[&[INSTALLER, "--from", binaries().to_str().unwrap()], words].concat())
}

#[test]
fn it_installs_upgrades_under_a_running_session_and_leaves_nothing_behind() {
    let mut world = World::new();
    let home = world.home.clone();
    let prefix = home.join(PREFIX);
    let real = world.script(
        &format!("{PREFIX}/bin/claude"),
        "#!/bin/sh\necho \"real $VORD_SESSION\"; read -r _",
    );
    world.set("HOME", prefix.parent().unwrap());
    world.set("VORD_STATE_DIR", home.join("state"));
    let ran = install(&world, &["--shims"]);
    assert!(
        ran.code == 0 && ran.stdout.contains("export PATH="),
        "{ran:?}"
    );
    assert!(
        world
            .read(&format!("{PREFIX}/share/man/man1/vord-status.1"))
            .contains(r"\-\-until")
    );
    assert!(
        world
            .read(&format!("{PREFIX}/share/zsh/site-functions/_vord-wrap"))
            .contains("--no-hooks")
    );

    // The lines that it prints are all that a new shell needs.
    let lines: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|line| line.contains("export PATH="))
        .collect();
    let mut agent = world.terminal(&["sh", "-c", &format!("{}; exec claude", lines.join(";"))]);
    let id = world.wait_for_session(|row| row["agent"] == "claude")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    agent.wait_for(&format!("real {id}"));
    assert_eq!(install(&world, &["--shims=kimi,kimi"]).code, 0);
    agent.send("\n");
    assert_eq!((agent.exit_code(), world.sessions().len()), (0, 1));

    let ran = world.run(&[INSTALLER, "--uninstall"]);
    assert!(
        ran.code == 0 && ran.stdout.contains("removed") && !home.join("state/plugins").exists(),
        "{ran:?}"
    );
    let left = world.run(&[
        "find",
        prefix.parent().unwrap().to_str().unwrap(),
        "-type",
        "f",
    ]);
    assert_eq!(left.stdout.trim(), real.to_str().unwrap());
}

#[test]
fn a_mistake_is_named_and_installs_nothing() {
    let world = World::new();
    for (words, code, saying) in [
        (
            &["--from", "/nowhere"][..],
            1,
            "/nowhere/vord-hook is missing",
        ),
        (&["--prefix"], 2, "needs a directory"),
        (&["--archive"], 2, "needs a file"),
        (&["--archive", "vord.tar.gz"], 2, "not both"),
        (&["--shims=../x"], 2, "command names"),
        (&["--force"], 2, "unknown option"),
        (&["--uninstall"], 1, "not installed"),
    ] {
        let ran = install(&world, words);
        assert!(ran.code == code && ran.stderr.contains(saying), "{ran:?}");
    }
    assert!(!world.home.join(".local").exists());
}
