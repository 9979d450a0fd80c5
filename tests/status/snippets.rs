//! The snippets whose programs cannot run in a test, held against stand-ins. tests/live/ runs the others.

use vord::clock::SECOND;

use super::*;
use crate::harness::{binaries, until};

#[test]
fn the_sketchybar_plugin_sends_an_event_and_sets_its_item_from_it() {
    let mut world = World::new();
    world.set("TMPDIR", world.home.clone());
    // Like the real one, it runs the item's script as shell code. It then fails, as after sketchybar has quit.
    world.stub(
        "sketchybar",
        r#"echo "$(printf '[%s]' "$@")" >>~/calls
        for word; do case $word in script=*) echo "${word#*=}" >~/script; esac; done
        [ "$1" != --trigger ] || { env "$3" NAME=vord SENDER="$2" sh -c "$(cat ~/script)"; exit 1; }"#,
    );
    let _session = named(&world, HOSTILE, SECOND, &[PERMISSION]);
    let plugin = world.script(
        "my plugins/vord.sh",
        &status(&world, &["init", "sketchybar"]),
    );
    let plugin = plugin.to_str().unwrap();
    assert_eq!(
        world.run(&[plugin, "start", "--template", "{title}"]).code,
        0
    );
    until("the item is set", || {
        world.read("calls").lines().count() == 3
    });
    let wanted = format!(
        "[--add][event][vord_change][--add][item][vord][right][--set][vord][updates=on][icon.drawing=off]\
         [script='{plugin}'][click_script='{plugin}' jump][--subscribe][vord][vord_change]\n\
         [--trigger][vord_change][VORD_ITEM=drawing=on\tlabel={PLAIN}\tlabel.color=0xffffb300]\n\
         [--set][vord][drawing=on][label={PLAIN}][label.color=0xffffb300]\n"
    );
    assert_eq!(world.read("calls"), wanted);
    assert!(!world.project.join("x").exists());
}

#[test]
fn the_swiftbar_plugin_streams_menus_whose_entries_jump() {
    let world = World::new();
    let (lease, record) = named(&world, "api", SECOND, &[START]);
    let plugin = world.script("vord.sh", &status(&world, &["init", "swiftbar"]));
    let bar = world.terminal(&[plugin.to_str().unwrap()]);
    let verbatim = "emojize=false symbolize=false ansi=false";
    bar.wait_for_bytes(format!(
        "🟢1 | {verbatim}\r\n---\r\n🟢 working · claude · api · shop | {verbatim} \
         shell=\"{}/vord-status\" param1=jump param2={} terminal=false refresh=true\r\n",
        binaries().canonicalize().unwrap().display(),
        record.id
    ));
    drop(lease);
    bar.wait_for_bytes("~~~\r\n");
}

#[test]
fn the_waybar_module_is_json_whose_command_runs() {
    let world = World::new();
    let _session = named(&world, "api", SECOND, &[START]);
    let snippet = status(&world, &["init", "waybar"]);
    let body: String = snippet
        .lines()
        .filter(|line| !line.starts_with("//"))
        .collect();
    let config: serde_json::Value = serde_json::from_str(&format!("{{{body}}}")).unwrap();
    let first = world.run(&[
        "sh",
        "-c",
        &format!(
            "{} | head -n 1",
            config["custom/vord"]["exec"].as_str().unwrap()
        ),
    ]);
    assert_eq!(
        first.stdout,
        "{\"text\":\"🟢1\",\"tooltip\":\"🟢 working · claude · api · shop\",\"class\":\"green\",\"alt\":\"green\"}\n"
    );
}

#[test]
fn the_plugin_that_tpm_runs_gives_tmux_the_snippet() {
    let world = World::new();
    world.stub("tmux", r#"[ "$*" != 'source-file -' ] || cat >~/sourced"#);
    let ran = world.run(&[concat!(env!("CARGO_MANIFEST_DIR"), "/vord.tmux")]);
    assert_eq!(
        (ran.code, world.read("sourced")),
        (0, status(&world, &["init", "tmux"]))
    );
}
