//! The example of docs/own-agent.md, as it is printed there, on a stub.

use super::*;

const PAGE: &str = include_str!("../../../docs/own-agent.md");
/// It draws its whole screen anew at each step. A turn lasts until the file `go` appears.
const STUB: &str = r#"
printf '%s\n' "$*" >"$HOME/launch"
mode=ask
while [ $# -gt 0 ]; do [ "$1" != --mode ] || mode=$2; shift; done
draw() { printf '\033[H\033[2JMuse Code · session 7f3a-01 · mode: %s\n%b' "$mode" "$1"; }
said=
while draw "${said}muse> "; IFS= read -r line; do
    case $line in
    /exit) exit ;;
    '/mode '*) mode=${line#/mode } said=; continue ;;
    esac
    printf '%s\n' "$line" >>"$HOME/prompts"
    draw 'Thinking… esc to stop'
    until [ -e "$HOME/go" ]; do sleep 0.02; done
    rm "$HOME/go"
    said='Done.\n'
    case $line in
    Deploy*) draw 'Allow make deploy? [y/n]'; read -r _ ;;
    More*) said='Error: You have reached your weekly limit\n' ;;
    esac
done"#;

fn with_example() -> World {
    let world = World::new();
    let (_, from_config) = PAGE.split_once("```toml\n").unwrap();
    world.config(from_config.split_once("```").unwrap().0);
    world.stub("muse", STUB);
    world
}

fn leave(mut terminal: Terminal) {
    terminal.send("/exit\n");
    assert_eq!(terminal.exit_code(), 0);
}

/// An ended session that began in the mode `auto`, and went on to this one.
fn left_in(mode: &str) -> World {
    let world = with_example();
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse", "--mode", "auto"]);
    world.wait_for_session(|row| row["conversation"] == "7f3a-01");
    terminal.send(format!("/mode {mode}\n"));
    world.wait_for_session(|row| row["mode"] == mode);
    leave(terminal);
    world
}

#[test]
fn the_example_gives_the_light_and_send() {
    let world = with_example();
    let terminal = world.terminal(&["vord-wrap", "--name", "api", "muse"]);
    world.wait_for_state("ready");
    let run_turn = |prompt: &str, state: &str| {
        let ran = world.run(&["vord-status", "send", "api", prompt]);
        assert_eq!(ran.code, 0, "{ran:?}");
        world.wait_for_state("working");
        world.write("go", "");
        world.wait_for_state(state)
    };
    run_turn("Add tax", "done");
    let asking = run_turn("Deploy it", "needs_you/permission");
    assert_eq!(asking["detail"], "make deploy");
    assert_eq!(world.run(&["vord-status", "send", "api", "y"]).code, 3);
    terminal.send("y\n");
    world.wait_for_state("done");
    run_turn("More", "limited");
    assert_eq!(world.read("prompts"), "Add tax \nDeploy it \nMore \n");
}

#[test]
fn the_example_is_recognised_inside_a_shell() {
    let world = with_example();
    let terminal = world.terminal(&["vord-wrap", "sh"]);
    terminal.send("muse\n");
    world.wait_for_session(|row| row["agent"] == "muse");
}

#[test]
fn the_last_mode_comes_back_unless_the_user_names_another() {
    let world = left_in("plan");
    let resumed = |flags: &[&str]| {
        let terminal = world.terminal(&[&["vord-history", "resume", "api"], flags].concat());
        terminal.wait_for("muse>");
        leave(terminal);
        world.read("launch")
    };
    assert_eq!(resumed(&[]), "resume 7f3a-01 --mode plan\n");
    assert_eq!(
        resumed(&["--", "--mode=ask"]),
        "resume 7f3a-01 --mode=ask\n"
    );
}

#[test]
fn a_mode_that_cannot_be_brought_back_stops_the_resume() {
    let world = left_in("locked");
    refused(&world, &["resume", "api"], "'locked', is not among `modes`");
    refused(&world, &["resume", "api", "--", "--fast"], "'locked'");
    let command = printed(&world, &["resume", "api", "--yes", "--print"]);
    assert!(command.ends_with(" muse resume 7f3a-01\n"), "{command}");

    let other_conversation = ["resume", "api", "--conversation", "other"];
    refused(&left_in("auto"), &other_conversation, "mode was never seen");
}
