//! The tmux plugin, held against a stand-in. tests/live/ runs the snippets in the real programs.

use super::status;
use crate::harness::World;

#[test]
fn the_plugin_that_tpm_runs_gives_tmux_the_snippet() {
    let world = World::new();
    world.stub("tmux", r#"[ "$*" != 'source-file -' ] || cat >~/sourced"#);
    let ran = world.run(&[concat!(env!("CARGO_MANIFEST_DIR"), "/vord.tmux")]);
    assert_eq!(ran.code, 0, "{ran:?}");
    assert_eq!(world.read("sourced"), status(&world, &["init", "tmux"]));
}
