//! `HOST:SESSION` in commands, and far rows in the live view.

use super::*;
use crate::harness::{Terminal, until};
use crate::respond::muse;

#[track_caller]
fn ends(world: &World, words: &[&str], code: i32, saying: &str) -> String {
    let ran = status(world, words);
    assert!(ran.code == code && ran.stderr.contains(saying), "{ran:?}");
    ran.stdout
}

#[test]
fn a_prompt_travels_as_data_and_the_exit_codes_come_back() {
    let near = near();
    let far = host(&near, "box");
    let _agent = muse(&far);
    let text = "it's $(touch x) `touch x` \"; touch x # box:api";
    ends(&near, &["send", "box:api", text], 0, "");
    assert_eq!(far.read("shop/prompts").trim_end(), text);
    assert!(!near.read("connections").contains("touch"));
    ends(&near, &["send", "box:api", "more"], 3, "box: refused");
    ends(&near, &["answer", "box:api", "yes"], 3, "box: refused");
    ends(
        &near,
        &["peek", "box:web"],
        1,
        "box: no session is called 'web'",
    );
    ends(
        &near,
        &["wait", "box:api", "--timeout", "0"],
        124,
        "timed out",
    );
    assert!(ends(&near, &["peek", "box:api"], 0, "").contains("touch x"));

    far.write("shop/go", "");
    assert_eq!(ends(&near, &["wait", "box:api"], 0, ""), "done\n");
    let words = ["vord-status", "send", "box:api", "--queue", "-"];
    assert_eq!(near.run_with_input(&words, b"from stdin").code, 0);
    until("it has arrived", || {
        far.read("shop/prompts").contains("from stdin")
    });
    ends(&near, &["send", "down:api", "hi"], 3, "Connection refused");
    ends(&near, &["seen", "down:api"], 1, "Connection refused");
}

#[test]
fn one_command_takes_sessions_here_and_on_several_hosts() {
    let near = near();
    let worlds = [&near, &host(&near, "one"), &host(&near, "two")];
    let agents = worlds.map(|world| world.puppet("agent"));
    for agent in &agents {
        agent.obey("vord-status rename api; vord-status set working");
    }
    let ids = worlds.map(|world| world.sessions()[0]["id"].as_str().unwrap().to_owned());
    ends(&near, &["set", "--session", "two:api", "done"], 0, "");
    let first = ends(
        &near,
        &["wait", "--any", "api", "one:api", "two:api"],
        0,
        "",
    );
    assert_eq!(first, format!("two:{} done\n", ids[2]));

    ends(&near, &["park", "api", "one:api", "two:api"], 0, "");
    let all = ends(
        &near,
        &["wait", "api", "one:api", "--until", "paused"],
        0,
        "",
    );
    assert!(all.contains(&format!("one:{} paused\n", ids[1])), "{all}");
    assert!(all.contains(&format!("{} paused\n", ids[0])), "{all}");
    ends(
        &near,
        &["unpark", "one:web", "two:api"],
        1,
        "one: no session",
    );
    assert_ne!(worlds[2].sessions()[0]["state"], "paused");
    ends(&near, &["rename", "one:api", "two:api"], 0, "");
    assert_eq!(worlds[1].sessions()[0]["name"], "two:api");
}

#[test]
fn a_local_name_with_a_colon_wins() {
    let near = near();
    let _far = host(&near, "box");
    let (_lease, record) = plant(&near, "box:api", START);
    assert!(ends(&near, &["explain", "box:api"], 0, "").contains(&record.id));
    assert_eq!(
        document(&near, &["--session", "box:api"])["counts"]["green"],
        1
    );
    ends(
        &near,
        &["explain", "fix: the cart"],
        1,
        "no session is called",
    );
    assert!(connections(&near).is_empty());
}

#[test]
fn an_agent_may_not_type_on_another_host_and_neither_may_a_user_who_turned_typing_off() {
    let near = near();
    let far = host(&near, "box");
    let _far_agent = muse(&far);
    let agent = near.puppet("claude");
    for words in [
        "send box:api hi",
        "answer box:api yes",
        "stop box:api",
        "peek box:api",
    ] {
        agent.obey(&format!(
            "vord-status {words} >said 2>&1; echo \"exit $?\" >>said"
        ));
        let said = near.read("shop/said");
        assert!(
            said.contains("under an agent") && said.ends_with("exit 3\n"),
            "{said}"
        );
    }
    near.config("[control]\nenabled = false");
    ends(&near, &["send", "box:api", "hi"], 3, "turned off");
    assert!(connections(&near).is_empty());
    ends(&near, &["peek", "box:api"], 0, "");

    let mut command = near.command(&["vord-status", "--watch", "--host", "box"]);
    command.env("CLAUDECODE", "1");
    Terminal::open(command, [120, 30, 0, 0]).wait_for("this runs under an agent");
}

#[test]
fn a_link_that_ends_after_the_request_is_no_refusal() {
    let near = near();
    let _far = host_with_rc(
        &near,
        "box",
        r#"echo '{"vord_beat":1}'; read -r request; exit 255"#,
    );
    ends(
        &near,
        &["send", "box:api", "hi"],
        1,
        "may have been carried out",
    );
}

#[test]
fn a_far_commands_output_cannot_act_on_the_terminal() {
    let near = near();
    let reply = r#"{"vord_reply":{"serial":1,"body":{"Ok":{"code":0,"stdout":"a\u001b[2Jb\n","stderr":"\u001b[2J"}}}}"#;
    let rc = format!(r#"echo '{{"vord_beat":1}}'; read -r request; printf '%s\n' '{reply}'; exit"#);
    let _far = host_with_rc(&near, "box", &rc);
    assert_eq!(ends(&near, &["peek", "box:api"], 0, r"\u{1b}"), "a[2Jb\n");
}

#[test]
fn the_view_acts_on_a_far_row_over_its_one_link_and_not_on_a_local_one_of_the_same_id() {
    let near = near();
    let far = host(&near, "box");
    let _agent = muse(&far);
    let id = far.wait_for_session(|_| true)["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let _twin = near.plant("claude", |record| record.id = id);
    let view = near.terminal(&["vord-status", "--watch", "--host", "box"]);
    view.wait_for("box:api");
    view.send("/box\r");
    view.wait_for("1 of 2");
    view.send("r");
    view.wait_for("Reply to box:api");
    view.send("\x1b[200~run the tests\x1b[201~");
    view.wait_for("run the tests");
    view.send("\r");
    view.wait_for("working: box:api");
    view.wait_for("> run the tests");
    assert_eq!(far.read("shop/prompts").trim_end(), "run the tests");
    assert_eq!(connections(&near).len(), 1);
}
