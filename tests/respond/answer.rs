//! `peek` and `answer` at the boxes of a stub, which notes every key that reaches it.

use serde_json::{Value, json};

use super::{fails, peek, succeeds};
use crate::harness::{Terminal, World, eventually, until};

/// Asks as Claude does, for each line of the file `commands`. A key brings the next box, and no
/// signal tells of that. The key `2` does nothing.
const ASKING: &str = r#"
stty -icanon -echo
report state=blocked:kind=permission
while IFS= read -r request; do hook "$request"; done <requests
for command in $(cat commands); do
    printf '\033[2J\033[H────────\n Bash command\n %s\n Do you want to proceed?\n' "$command"
    printf ' ❯ 1. Yes\n   2. Yes, and always\n      allow it\n   3. No\n\n esc to cancel'
    while key=$(dd bs=1 count=1 2>/dev/null); printf %s "$key" >>keys; [ "$key" = 2 ]; do :; done
done
printf '\033[2J\033[H────────\n❯ \n────────\n'
report state=working
cat >>keys"#;

/// A wrapped stub named `api`, whose hooks tell of the commands in `told`.
fn asking(world: &World, agent: &str, commands: &str, told: &[&str]) -> Terminal {
    let mut requests = String::new();
    for command in told {
        let request = json!({
            "hook_event_name": "PermissionRequest",
            "tool_name": "Bash",
            "tool_input": {"command": command, "description": "Hides\r\x1b[Ka part"},
        });
        requests += &format!("{request}\n");
    }
    world.write("shop/requests", requests);
    world.write("shop/commands", commands);
    world.write("shop/keys", "");
    world.stub(agent, ASKING);
    let terminal = world.terminal(&["vord-wrap", "--name", "api", agent]);
    terminal.wait_for("esc to cancel");
    terminal
}

fn box_with(world: &World, text: &str) -> Value {
    eventually(|| {
        let open = peek(world)["box"].take();
        let has_text = open["text"].as_str().is_some_and(|it| it.contains(text));
        if has_text && open["options"][2].is_object() {
            Ok(open)
        } else {
            Err(open.to_string())
        }
    })
}

#[test]
fn a_box_is_shown_in_full_and_its_text_is_not_stored() {
    let world = World::new();
    let _terminal = asking(&world, "claude", "deploy", &["deploy"]);
    let open = box_with(&world, "command: deploy");
    assert_eq!(open["kind"], "permission");
    assert_eq!(open["complete"], true);
    let wrapped = json!({"number": 2, "label": "Yes, and always allow it"});
    assert_eq!(open["options"][1], wrapped);
    let text = succeeds(&world, &["peek", "api"]);
    let end = "(permission), in full:\nBash\ncommand: deploy\ndescription: Hides\\r\\u{1b}[Ka part\n\n  \
               1. Yes\n  2. Yes, and always allow it\n  3. No\n";
    assert!(text.ends_with(end), "{text}");
    let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
    let record = world.store().session(&id).unwrap().record;
    assert!(!serde_json::to_string(&record).unwrap().contains("Hides"));
}

#[test]
fn an_answer_that_does_not_fit_is_refused_with_nothing_typed() {
    let world = World::new();
    let _terminal = asking(&world, "claude", "deploy", &["deploy"]);
    box_with(&world, "deploy");
    let oversized = "x".repeat(100 * 1024 + 1);
    let orders: [(&[&str], i32, &str); 10] = [
        (&["4"], 3, "no option 4"),
        (&["0"], 3, "no option 0"),
        (&["1,3"], 3, "one option"),
        (&["yes", "no"], 3, "takes 1 choice"),
        (&["yes", "--text", "Go"], 3, "only a refusal"),
        (&["--text", "Go"], 3, "no free answer"),
        (&["yes", "--box", "99"], 3, "box 99 is not open"),
        (&["no", "--text", " \x03\n"], 1, "the text is empty"),
        (&["no", "--text", &oversized], 1, "longer than 100 KiB"),
        (&["maybe"], 2, "write yes, no"),
    ];
    for (words, code, reason) in orders {
        fails(&world, &[&["answer", "api"], words].concat(), code, reason);
    }
    succeeds(&world, &["answer", "api", "no"]);
    fails(&world, &["answer", "api", "yes"], 3, "no box is open");
    assert_eq!(world.read("shop/keys"), "3");
}

#[test]
fn a_box_that_was_read_is_refused_once_another_shows_though_no_signal_has_told() {
    let world = World::new();
    let terminal = asking(&world, "claude", "build test deploy", &[]);
    let first = box_with(&world, "build")["id"].to_string();
    assert!(succeeds(&world, &["peek", "api"]).contains("may have cut it"));
    terminal.send("1");
    terminal.wait_for("test");
    fails(
        &world,
        &["answer", "api", "yes", "--box", &first],
        3,
        "another box",
    );

    let second = box_with(&world, "test")["id"].to_string();
    succeeds(&world, &["answer", "api", "yes", "--box", &second]);
    fails(
        &world,
        &["answer", "api", "yes", "--box", &second],
        3,
        "another box",
    );
    box_with(&world, "deploy");
    assert_eq!(world.read("shop/keys"), "11");
}

#[test]
fn a_key_that_leaves_the_box_as_it_was_is_not_confirmed_or_pressed_again() {
    let world = World::new();
    let _terminal = asking(&world, "claude", "deploy", &["deploy"]);
    let id = box_with(&world, "deploy")["id"].to_string();
    let order = ["answer", "api", "2", "--box", &id];
    fails(&world, &order, 1, "still open");
    fails(&world, &order, 3, "another box");
    until("the key has come", || world.read("shop/keys") == "2");
}

#[test]
fn the_box_of_an_agent_from_the_config_is_read_by_its_rule_and_not_answered() {
    let world = World::new();
    world.config(
        r#"
[[agents.muse.rules]]
name = "box"
means = "permission"
pattern = '^ Bash command(?:\n.*)*esc to cancel\z'
"#,
    );
    let _terminal = asking(&world, "muse", "deploy", &[]);
    let open = box_with(&world, "deploy");
    assert_eq!(
        open["text"],
        " Bash command\n deploy\n Do you want to proceed?"
    );
    assert_eq!(open["complete"], false);
    fails(&world, &["answer", "api", "1"], 3, "does not know the keys");
    assert_eq!(world.read("shop/keys"), "");
}
