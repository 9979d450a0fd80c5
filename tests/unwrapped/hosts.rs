//! Unwrapped agents and other hosts together.

use vord::status::{Ask, Event};

use super::*;
use crate::hosts::mirrors::plant_mirror;
use crate::hosts::{document, host, near, patiently};

#[test]
fn a_hosts_unwrapped_agent_is_listed_unless_it_is_left_out_here() {
    let near = near();
    let far = host(&near, "box");
    let _claude = Claude::start(&far, busy("api"));
    assert!(
        patiently(&near, &["--host", "box"])
            .stdout
            .contains("~ box:api")
    );
    let ran = run(&near, &["send", "box:api", "hi"]);
    assert!(ran.code == 3 && ran.stderr.contains("wrap"), "{ran:?}");
    assert_eq!(patiently(&near, &["--host", "box", "--wrapped"]).stdout, "");
    near.config("[status]\nunwrapped = false");
    assert_eq!(patiently(&near, &["--host", "box"]).stdout, "");
}

#[test]
fn a_wrapped_ssh_speaks_for_one_whose_box_looks_like_work() {
    let near = near();
    let far = host(&near, "box");
    let _claude = Claude::start(&far, busy("api"));
    let _ssh = plant_mirror(&near, "box", Event::BoxOpened(Ask::Permission, None));
    let counts = &document(&near, &["--host", "box"])["counts"];
    assert_eq!((&counts["amber"], &counts["green"]), (&json!(1), &json!(0)));
}

#[test]
fn a_local_title_with_a_colon_names_no_host() {
    let near = near();
    let _claude = Claude::start(&near, busy("box:api"));
    assert_eq!(run(&near, &["explain", "box:api"]).code, 0);
    assert_eq!(near.read("connections"), "");
}
