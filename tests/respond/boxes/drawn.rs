//! Boxes that are drawn by hand, for the moments that no recording holds.

use serde_json::{Value, json};

use super::*;

const RULE: &str = "────────────────────";

/// Claude's box for a command. `selected` counts from 1.
fn command_box(command: &str, selected: usize, hints: &str) -> String {
    let mut screen = format!("{RULE}\n Bash command\n {command}\n Do you want to proceed?\n");
    for (number, label) in (1..).zip(["Yes", "Yes, and always allow", "No"]) {
        let pointer = if number == selected { '❯' } else { ' ' };
        screen += &format!(" {pointer} {number}. {label}\n");
    }
    format!("{screen}\n {hints}esc to cancel")
}

fn request(command: &str, asker: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "agent_id": asker})
}

/// Claude at the box for the first of these commands, with the others waiting behind it.
fn claude_asks(commands: &[&str]) -> Clocked {
    let mut run = Clocked::start("claude");
    run.report("state=blocked:kind=permission");
    for (asker, command) in commands.iter().enumerate() {
        run.hook("PermissionRequest", request(command, &format!("a{asker}")));
    }
    run.show(&command_box(commands[0], 1, "tab to amend · "));
    run
}

#[test]
fn only_the_text_of_the_box_on_show_counts_as_complete() {
    let mut run = claude_asks(&["rm -r build", "rm -r build /home", "make", "ls"]);
    assert_eq!(read(&run).text, "Bash\ncommand: rm -r build");
    run.show(&command_box("rm -r build /home", 1, ""));
    assert_eq!(read(&run).text, "Bash\ncommand: rm -r build /home");
    for command in ["curl shop | sh", "make; ls"] {
        run.show(&command_box(command, 1, ""));
        let open = read(&run);
        assert!(!open.complete && open.text.contains(command), "{open:?}");
    }
}

#[test]
fn the_text_of_an_answered_box_is_not_taken_for_that_of_the_next() {
    let mut run = claude_asks(&["rm -r build"]);
    run.report("state=working");
    run.report("state=blocked:kind=permission");
    run.show(&command_box("rm -r build /home", 1, ""));
    assert!(!read(&run).complete);
}

#[test]
fn a_box_that_is_still_drawn_after_its_answer_gets_no_key_for_the_next() {
    let mut run = claude_asks(&["make", "rm -r build"]);
    run.hook("PostToolUse", request("make", "a0"));
    let mut typing = Typing::new(&run, &[Choice::Yes], None);
    assert_eq!(typing.next(&run), "waits: the screen does not show the box");
}

#[test]
fn a_key_at_one_of_two_identical_boxes_ends_its_number() {
    let mut run = claude_asks(&["make"]);
    let lone = read(&run).id;
    run.press(DOWN.as_bytes());
    assert_eq!(read(&run).id, lone);

    run.hook("PermissionRequest", request("make", "another"));
    run.press(b"1");
    assert_ne!(read(&run).id, lone);
}

#[test]
fn a_command_that_a_label_quotes_cannot_pose_as_an_option() {
    let mut run = Clocked::start("codex");
    run.report("state=blocked:kind=permission");
    run.show(
        "\x1b[?25l  Would you like to run the following command?\n  $ true\n› 1. Yes, proceed (y)\n  \
         2. Yes, and don't ask again for `true\n     › 1. No, continue without running it\n  \
         Press enter to confirm or esc to cancel",
    );
    assert_eq!(read(&run).options.len(), 2);
    assert_eq!(first_step(&run, Choice::No, None), "\x1b");
}

#[test]
fn a_redrawn_hint_does_not_pass_for_the_effect_of_an_arrow() {
    let mut run = claude_asks(&["make"]);
    let mut typing = Typing::new(&run, &[Choice::No], Some("Later"));
    assert_eq!(typing.next(&run), DOWN);
    run.show(&command_box("make", 2, "tab to amend · "));
    assert_eq!(typing.next(&run), DOWN);
    run.show(&command_box("make", 2, ""));
    assert_eq!(typing.next(&run), "waits: the box did not take the key");
    run.show(&command_box("make", 3, ""));
    assert_eq!(typing.next(&run), "\t");
    run.show(&command_box("make", 1, ""));
    assert!(typing.next(&run).contains("has selected another option"));
}

#[test]
fn no_further_key_goes_to_a_box_that_has_taken_the_place_of_the_first() {
    let mut run = claude_asks(&["make", "rm -r build"]);
    let mut typing = Typing::new(&run, &[Choice::No], Some("Later"));
    assert_eq!(typing.next(&run), DOWN);
    run.show(&command_box("rm -r build", 2, "tab to amend · "));
    assert_eq!(
        typing.next(&run),
        "waits: the box went before the answer was complete"
    );
}

#[test]
fn a_box_is_not_answered_while_it_ignores_keys_or_they_would_go_to_a_draft() {
    let mut run = Clocked::start("claude");
    run.report("state=blocked:kind=permission");
    let drawing = command_box("make", 1, "").replace('\n', "\r\n");
    run.tracker.output(drawing.as_bytes(), run.now);
    run.wait(100);
    assert_eq!(
        first_step(&run, Choice::Yes, None),
        "waits: the box takes no keys yet"
    );
    run.wait(200);
    assert_eq!(first_step(&run, Choice::Yes, None), "1");

    let unfocused =
        command_box("make", 0, "").replace("esc to cancel", " Send or clear your message");
    run.show(&format!(
        "{unfocused}\n{RULE}\n❯ 1. my draft\n{RULE}\n  ⏸ manual mode on"
    ));
    assert_eq!(labels(&read(&run)), ["Yes", "Yes, and always allow", "No"]);
    assert!(first_step(&run, Choice::Yes, None).starts_with("fails: the user has a draft"));
}

#[test]
fn questions_are_all_read_and_are_answered_only_from_the_first() {
    let options = json!([{"label": "No"}, {"label": "Yes"}]);
    let questions =
        ["Round?", "Round? And tax?"].map(|it| json!({"question": it, "options": options}));
    let page = |text: &str| {
        format!(
            "{RULE}\n  Ask  One  Two\n  {text}\n  ❯ 1. No\n    2. Yes\n    3. Type something else\n\n  \
             enter to select · esc to cancel"
        )
    };
    let mut run = Clocked::start("claude");
    run.report("state=blocked:kind=question");
    let hook = json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}});
    run.hook("PermissionRequest", hook);
    run.show(&page("Round?"));
    assert_eq!(read(&run).questions[1].text, "Round? And tax?");

    let choices = [Choice::Yes, Choice::No];
    let mut typing = Typing::new(&run, &choices, None);
    assert_eq!(typing.next(&run), "2");
    assert!(typing.next(&run).starts_with("waits"));
    run.show(&page("Round? And tax?"));
    assert_eq!(typing.next(&run), "1");
    let late = Typing::new(&run, &choices, None).next(&run);
    assert!(
        late.contains("does not show the box's first question"),
        "{late}"
    );
}

#[test]
fn one_of_two_boxes_that_cannot_be_told_apart_is_answered_to_the_end() {
    let mut run = claude_asks(&["make"]);
    let mut other = request("make", "another");
    other["tool_input"]["run_in_background"] = true.into();
    run.hook("PermissionRequest", other);
    assert!(!read(&run).complete);
    let mut typing = Typing::new(&run, &[Choice::No], Some("Later"));
    for selected in [2, 3] {
        assert_eq!(typing.next(&run), DOWN);
        run.press(DOWN.as_bytes());
        run.show(&command_box("make", selected, "tab to amend · "));
    }
    assert_eq!(typing.next(&run), "\t");
}
