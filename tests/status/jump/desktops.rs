//! The desktop raises the window of the terminal's process. That process is the test itself.

use serde_json::{Value, json};

use super::{arrives, session_in, stays, tool};
use crate::harness::World;

fn sway_tree(windows: Value) -> String {
    let workspace = json!({"id": 3, "nodes": [{"id": 4, "pid": 1}], "floating_nodes": windows});
    json!({"id": 1, "nodes": [{"id": 2, "nodes": [workspace]}]}).to_string()
}

#[test]
fn sway_focuses_the_terminals_only_window_and_does_not_guess() {
    let mut world = World::new();
    tool(
        &world,
        "swaymsg",
        r#"[ "$SWAYSOCK" = /s ] || exit 1; [ "$3" != get_tree ] || cat ~/tree"#,
    );
    let _session = session_in(&mut world, &[("SWAYSOCK", "/s")]);
    let pid = std::process::id();

    world.write("tree", sway_tree(json!([{"id": 5, "pid": pid}])));
    assert!(arrives(&world).ends_with("swaymsg [[con_id=5] focus]\n"));
    world.write(
        "tree",
        sway_tree(json!([{"id": 5, "pid": pid}, {"id": 6, "pid": pid}])),
    );
    stays(&world, "has 2 windows");
    world.write("tree", sway_tree(json!([])));
    stays(&world, "no window");
}

#[test]
fn hyprland_is_believed_only_when_it_answers_ok() {
    let mut world = World::new();
    // hyprctl prints its errors to stdout, and exits 0.
    let body = r#"case $2 in
        clients) cat ~/clients ;;
        "$(cat ~/dialect)"*) echo ok ;;
        *) echo Invalid dispatcher ;;
        esac"#;
    tool(&world, "hyprctl", body);
    let own = json!({"address": "0xa2", "pid": std::process::id()});
    world.write(
        "clients",
        json!([{"address": "0xa1", "pid": -1}, own]).to_string(),
    );
    let _session = session_in(&mut world, &[("HYPRLAND_INSTANCE_SIGNATURE", "h")]);

    world.write("dialect", "focuswindow");
    assert!(arrives(&world).ends_with("[dispatch][focuswindow][address:0xa2]\n"));
    world.write("dialect", "hl.dsp");
    assert!(arrives(&world).ends_with("[hl.dsp.focus({ window = \"address:0xa2\" })]\n"));
    world.write("dialect", "neither");
    stays(&world, "Invalid dispatcher");
}

#[test]
fn under_x11_an_inherited_window_id_is_not_trusted() {
    let body = format!(
        r#"case $* in
        'search --pid {0}') printf '10\n11\n12\n' ;;
        'search --onlyvisible --pid {0}') echo 11 ;;
        search*) exit 1 ;;
        esac"#,
        std::process::id()
    );
    for (variable, raised) in [("12", "12"), ("99", "11")] {
        let mut world = World::new();
        tool(&world, "xdotool", &body);
        let _session = session_in(&mut world, &[("DISPLAY", ":99"), ("WINDOWID", variable)]);
        assert!(arrives(&world).ends_with(&format!("xdotool [windowactivate][{raised}]\n")));
    }
}
