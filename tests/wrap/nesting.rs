//! Shims, children, and agents inside shells.

use crate::harness::World;

const OWN_SHIM: &str = "#!/bin/sh\nexec vord-wrap claude \"$@\"\n";
/// Runs the first `claude` on PATH that is not itself.
const FOREIGN_SHIM: &str = r#"#!/bin/sh
IFS=:
for place in $PATH; do
    [ "$place/claude" != "$0" ] && [ -x "$place/claude" ] && exec "$place/claude" "$@"
done
"#;

#[test]
fn shims_in_any_order_lead_to_one_agent_one_row_and_one_set_of_hooks() {
    for order in [["own", "foreign", "link"], ["foreign", "link", "own"]] {
        for start in ["claude hello", "vord-wrap claude hello"] {
            let mut world = World::new();
            world.stub("claude", r#"echo "$#" >> runs"#);
            let own = world.script("own/claude", OWN_SHIM);
            world.script("foreign/claude", FOREIGN_SHIM);
            std::os::unix::fs::symlink(own, world.write("link/x", "").with_file_name("claude"))
                .unwrap();
            let path = order
                .iter()
                .chain(&["bin"])
                .map(|name| format!("{}/{name}:", world.home.display()))
                .collect::<String>();
            world.set(
                "PATH",
                format!(
                    "{path}{}:/usr/bin:/bin",
                    crate::harness::binaries().display()
                ),
            );
            assert_eq!(world.terminal(&["sh", "-c", start]).exit_code(), 0);
            assert_eq!(world.run(&["sh", "-c", start]).code, 0);
            assert_eq!(
                (world.read("shop/runs").as_str(), world.sessions().len()),
                ("5\n4\n", 2),
                "{order:?} {start}"
            );
        }
    }
}

#[test]
fn a_loop_that_cannot_be_seen_through_ends_in_a_clear_error() {
    let world = World::new();
    world.stub("claude", "wrapper=vord; exec $wrapper-wrap claude");
    let ran = world.run(&["vord-wrap", "claude"]);
    assert!(
        ran.code == 1 && ran.stderr.contains("keeps starting vord-wrap"),
        "{ran:?}"
    );
    let listed = world
        .store()
        .listed(false, vord::clock::Moment::now())
        .sessions;
    assert_eq!(listed.len(), 1);
}

#[test]
fn a_session_that_an_agent_starts_is_its_child() {
    let world = World::new();
    world.stub(
        "kimi",
        r#"hook '{"hook_event_name":"UserPromptSubmit"}'; hook '{"hook_event_name":"Stop"}'; :"#,
    );
    let terminal = world.puppet("claude");
    terminal.obey("report state=working; vord-wrap kimi -p count");
    let (parent, child) = (
        world.wait_for_state("working"),
        world.wait_for_state("archived"),
    );
    assert_eq!(
        (&child["parent"], &parent["agent"]),
        (&parent["id"], &"claude".into())
    );
}

#[test]
fn a_session_typed_into_a_wrapped_shell_is_top_level_and_the_shells_row_yields() {
    let world = World::new();
    world.stub("claude", "obey");
    let terminal = world.terminal(&["vord-wrap", "sh", "-i"]);
    terminal.send("vord-wrap claude\n");
    terminal.wait_for("obeying");
    terminal.obey("report state=blocked:kind=question");
    assert!(world.wait_for_state("needs_you")["parent"].is_null());
    assert_eq!(world.sessions().len(), 1);
    terminal.send("exit\n");
    assert_eq!(world.wait_for_state("ready")["agent"], "sh");
}

#[test]
fn an_agent_that_is_killed_in_a_wrapped_shell_takes_its_light_along() {
    let world = World::new();
    world.stub("codex", "obey");
    let terminal = world.terminal(&["vord-wrap", "sh", "-i"]);
    terminal.send("codex\n");
    terminal.wait_for("obeying");
    terminal.obey("report state=working:app=codex");
    assert_eq!(world.wait_for_state("working")["agent"], "codex");
    terminal.send("kill -9 $$\n");
    assert_eq!(world.wait_for_state("ready")["agent"], "sh");
}

#[test]
fn a_wrapper_around_ssh_sees_what_the_far_wrapper_knows() {
    let world = World::new();
    world.stub(
        "ssh",
        r#"shift; unset VORD_SESSION; VORD_STATE_DIR="$HOME/far" exec "$@""#,
    );
    world.stub("kimi", "obey");
    let terminal = world.terminal(&["vord-wrap", "ssh", "host", "vord-wrap", "kimi"]);
    terminal.wait_for("obeying");
    super::hook(&terminal, "UserPromptSubmit", "");
    assert_eq!(world.wait_for_state("working")["agent"], "kimi");
    super::hook(
        &terminal,
        "StopFailure",
        r#""error_message":"usage limit reached|4102444800""#,
    );
    assert_eq!(
        world.wait_for_state("limited")["resets_at"],
        4_102_444_800_i64
    );
}

#[test]
fn variables_of_a_dead_session_are_not_inherited() {
    let mut world = World::new();
    world.set("VORD_SESSION", "0123456789");
    world.set("CLAUDE_CODE_CHILD_SESSION", "1");
    let terminal = world.puppet("claude");
    terminal.obey(r#"printf %s "$VORD_SESSION$CLAUDE_CODE_CHILD_SESSION" > seen"#);
    let row = super::settled(&world);
    assert!(
        row["parent"].is_null() && row["id"] == world.read("shop/seen"),
        "{row}"
    );
}

#[test]
fn the_other_binaries_are_on_the_agents_path() {
    let mut world = World::new();
    world.set("PATH", "/usr/bin:/bin");
    let ran = world.run(&[
        env!("CARGO_BIN_EXE_vord-wrap"),
        "sh",
        "-c",
        "command -v vord-peers",
    ]);
    assert!(ran.stdout.ends_with("/vord-peers\n"), "{ran:?}");
}
