//! What the commands say on stderr, and how they run under an unusual parent.

use std::os::unix::process::CommandExt;

use super::*;

const HOSTILE: &str = "x\nvord-history resume fake\u{202e}\u{200f}\u{e0041}";

#[track_caller]
fn assert_spelled_out(said: &str) {
    let spelled = r"x\nvord-history resume fake\u{202e}\u{200f}\u{e0041}";
    assert!(said.contains(spelled) && said.is_ascii(), "{said}");
}

#[test]
fn a_hostile_path_is_spelled_out_in_every_message() {
    let mut world = World::new();
    let directory = world.home.join(HOSTILE);
    world.set("VORD_STATE_DIR", directory.join("state"));
    world.set("VORD_CONFIG", directory.join("config.toml"));
    world.write(&format!("{HOSTILE}/state/live/bad.json"), "{}");
    world.write(&format!("{HOSTILE}/config.toml"), "[broken");
    for words in [
        &["vord-history", "list"][..],
        &["vord-history", "view", "bad"],
        &["vord-history", "view", HOSTILE],
        &["vord-history", "prune"],
        &["vord-peers", "board", "on"],
        &["vord-status"],
        &["vord-wrap", "true"],
        &["vord-wrap", HOSTILE],
    ] {
        assert_spelled_out(&world.run(words).stderr);
    }
}

#[test]
fn a_lost_directory_is_spelled_out_when_a_resume_is_refused() {
    let world = World::new();
    world.stub("claude", "");
    transcript(&world, ".claude", "talk", 0, "plums");
    ended(&world, "one", 0, |record| {
        record.about.enter("talk");
        record.place.cwd = format!("/{HOSTILE}");
    });
    assert_spelled_out(&history(&world, &["resume", "one"]).stderr);
}

#[test]
fn a_command_learns_how_its_helpers_ended_although_its_parent_ignores_sigchld() {
    let mut world = World::new();
    world.set("TMUX", world.home.join("socket,1,0"));
    world.stub("claude", "");
    world.stub("tmux", "");
    transcript(&world, ".claude", "talk", 0, "plums");
    let (lease, _) = world.plant("claude", |record| record.about.enter("talk"));
    drop(lease);
    world.wait_for_state("interrupted");
    let mut command = world.command(&["vord-history", "restore", "--all"]);
    // SAFETY: `signal` is safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            Ok(())
        })
    };
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(output.stdout.starts_with(b"Opened a window"), "{output:?}");
}
