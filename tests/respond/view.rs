//! The live view against a real wrapper.

use super::muse;
use crate::harness::{World, until};

#[test]
fn a_reply_from_the_live_view_reaches_the_agent_and_its_screen_follows() {
    let world = World::new();
    let _agent = muse(&world);
    world.wait_for_state("ready");
    let view = world.terminal(&["vord-status", "--watch"]);
    view.wait_for("ready: api");
    view.send("rFix the cart\r");
    view.wait_for("api: sent");
    until("it has the prompt", || {
        world.read("shop/prompts") == "Fix the cart \n"
    });
    world.write("shop/go", "");
    view.wait_for("answered");
}
