//! Reading a session and typing into it, on a stub and on the real agents' recorded screens.

mod after_limit;
mod answer;
mod boxes;
mod composer;
mod guard;
mod send;
mod view;
mod wait;

use serde_json::Value;

use crate::harness::{Ran, Terminal, World};

/// An agent of the config, which reads lines. It notes each in `prompts`, and then works until the
/// file `go` appears, or runs the line if it starts with `do `.
pub const MUSE: &str = r#"
report state=idle
while printf '> '; IFS= read -r line; do
    printf '%s\n' "$line" >>prompts
    case $line in
    'do '*) eval "${line#do }" ;;
    *) report state=working; until [ -e go ]; do sleep 0.02; done; echo answered; report state=done ;;
    esac
done"#;

pub const MUSE_RULES: &str = r#"
[[agents.muse.rules]]
name = "composer"
means = "composer"
pattern = '^[>!](?: .*)?\z'
"#;

/// A wrapped stub named `api`, at its composer.
pub fn muse(world: &World) -> Terminal {
    world.config(MUSE_RULES);
    world.stub("muse", MUSE);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    terminal.wait_for(">");
    terminal
}

fn status(world: &World, words: &[&str]) -> Ran {
    world.run(&[&["vord-status"], words].concat())
}

#[track_caller]
fn succeeds(world: &World, words: &[&str]) -> String {
    let ran = status(world, words);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[track_caller]
fn fails(world: &World, words: &[&str], code: i32, reason: &str) {
    let ran = status(world, words);
    assert!(ran.code == code && ran.stderr.contains(reason), "{ran:?}");
}

fn peek(world: &World) -> Value {
    serde_json::from_str(&succeeds(world, &["peek", "api", "--json"])).unwrap()
}
