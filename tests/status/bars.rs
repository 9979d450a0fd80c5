//! The desktop bars' plugins, against stand-ins that do what the bars' sources do.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use vord::clock::SECOND;

use super::*;
use crate::harness::{binaries, until};

/// sketchybar's client, for a bar that runs while `~/bar` exists. As in its `client_send_message`,
/// it exits 0 and prints nothing without one. The bar runs an item's script as shell code.
const SKETCHYBAR: &str = r#"
    [ -e ~/bar ] || exit 0
    if [ "$1" = --query ]; then
        rm ~/busy 2>/dev/null || echo '{"position": "top"}'
        exit 0
    fi
    echo "$(printf '[%s]' "$@")" >>~/calls
    for word; do case $word in script=*) echo "${word#*=}" >~/script; esac; done
    if [ "$1" = --trigger ]; then env "$3" NAME=vord SENDER="$2" sh -c "$(cat ~/script)"; fi"#;

/// Starts the plugin, and returns its path. `~/ended` appears once its watcher has ended.
fn start_sketchybar(world: &mut World, options: &[&str]) -> String {
    world.set("TMPDIR", world.home.clone());
    world.write("bar", "");
    world.stub("sketchybar", SKETCHYBAR);
    let watcher = binaries().join("vord-status");
    let body = format!("'{}' \"$@\"; : >~/ended", watcher.display());
    world.stub("vord-status", &body);
    let script = include_str!("../../install/sketchybar.sh");
    let plugin = world.script("my plugins/vord.sh", script);
    let plugin = plugin.to_str().unwrap().to_owned();
    let ran = world.run(&[&[plugin.as_str(), "start"], options].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
    plugin
}

fn wait_for_call(world: &World, text: &str) {
    until(text, || world.read("calls").contains(text));
}

fn quit_sketchybar(world: &World) {
    std::fs::remove_file(world.home.join("bar")).unwrap();
    let _change = named(world, "late", 9 * SECOND, &[PERMISSION]);
    until("the watcher ends", || world.home.join("ended").exists());
}

#[test]
fn the_sketchybar_plugin_sends_an_event_and_sets_its_item_from_it() {
    let mut world = World::new();
    let _session = named(&world, HOSTILE, SECOND, &[PERMISSION]);
    let plugin = start_sketchybar(&mut world, &["--template", "{title}"]);
    wait_for_call(&world, "[--set][vord][drawing");
    let wanted = format!(
        "[--add][event][vord_change][--add][item][vord][right]\
         [--set][vord][updates=on][icon.drawing=off]\
         [script='{plugin}'][click_script='{plugin}' jump][--subscribe][vord][vord_change]\n\
         [--trigger][vord_change][VORD_ITEM=drawing=on\tlabel={PLAIN}\tlabel.color=0xffffb300]\n\
         [--set][vord][drawing=on][label={PLAIN}][label.color=0xffffb300]\n"
    );
    assert_eq!(world.read("calls"), wanted);
    assert!(!world.project.join("x").exists());
    quit_sketchybar(&world);
}

#[test]
fn the_sketchybar_feed_outlasts_a_busy_bar_and_ends_with_one_that_has_quit() {
    let mut world = World::new();
    let busy = world.write("busy", "");
    start_sketchybar(&mut world, &[]);
    until("a query goes unanswered", || !busy.exists());
    let _session = named(&world, "api", SECOND, &[START]);
    wait_for_call(&world, "[label=🟢1]");
    quit_sketchybar(&world);
}

/// Runs the plugin for one frame of `count` lines, and does to `menu` what SwiftBar does: output
/// with three tildes anywhere replaces it with what follows the last of them, and any other is
/// appended.
fn run_swiftbar(world: &World, options: &str, count: usize, menu: &mut String) {
    let snippet = status(world, &["init", "swiftbar"]);
    let plugin = world.script("vord.sh", &format!("{} {options}", snippet.trim_end()));
    let mut command = world.command(&[plugin.to_str().unwrap()]);
    let mut stream = command.stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(stream.stdout.take().unwrap()).lines();
    let mut output = String::new();
    for line in lines.map(Result::unwrap) {
        output += &format!("{line}\n");
        if output.matches(" | ").count() == count {
            break;
        }
    }
    assert!(stream.wait().unwrap().success());
    match output.rsplit_once("~~~") {
        Some((_, frame)) => *menu = frame.trim_start().to_owned(),
        None => *menu += &output,
    }
}

#[test]
fn swiftbar_has_one_menu_after_a_restart_and_its_entries_jump() {
    let world = World::new();
    let (_lease, record) = named(&world, "api", SECOND, &[START]);
    let mut menu = String::new();
    run_swiftbar(&world, "", 2, &mut menu);
    run_swiftbar(&world, "", 2, &mut menu);
    let verbatim = "emojize=false symbolize=false ansi=false";
    let wanted = format!(
        "🟢1 | {verbatim}\n---\n🟢 working · claude · api · shop | {verbatim} \
         shell=\"{}/vord-status\" param1=jump param2={} terminal=false\n",
        binaries().canonicalize().unwrap().display(),
        record.id
    );
    assert_eq!(menu, wanted);
}

#[test]
fn no_text_splits_swiftbars_frame_or_makes_a_rule() {
    let world = World::new();
    let _session = world.plant("a~~~", |record| {
        record.name = Some("--- ~~~~~ ~".to_owned());
        record.place.branch = Some("~~~".to_owned());
    });
    let mut menu = String::new();
    let options = "--group branch --template '{title}~~{branch}'";
    run_swiftbar(&world, options, 3, &mut menu);
    assert_eq!(menu.lines().count(), 4, "{menu}");
    assert_eq!(menu.lines().filter(|line| line.starts_with('-')).count(), 1);
    assert!(
        menu.replace('\u{200b}', "")
            .starts_with("--- ~~~~~ ~~~~~~ |")
    );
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
