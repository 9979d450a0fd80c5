//! The snippets whose programs cannot run in a test, held against stand-ins. tests/live/ runs the others.

use super::*;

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
