//! Boxes on the real agents' screens, and the keys that an answer names for them.

use serde_json::{Value, json};
use vord::agents;
use vord::respond::{Answer, Choice, OpenBox};
use vord::screen::Reading;
use vord::status::Ask;
use vord::typing::boxes::{AnswerTask, ShownBox};
use vord::typing::{Keyboard, Sight, Step, Task};

use crate::machine::clocked::Clocked;
use crate::machine::judge::{EVERYTHING, Given, SCREEN, replay_until};
use crate::machine::recording::{RECORDINGS, Recording, Truth, named};

const RULE: &str = "────────────────────";
const RIGHT: &str = "\x1b[C";
const DOWN: &str = "\x1b[B";

fn agent(run: &Clocked) -> &'static agents::Agent {
    agents::named(run.tracker.record.agent()).unwrap()
}

fn keyboard(run: &Clocked) -> &'static Keyboard {
    agent(run).keyboard.as_ref().unwrap()
}

fn read(run: &Clocked) -> OpenBox {
    let tracker = &run.tracker;
    let view = tracker.emulator().view();
    let open = run.facts().open_box().expect("a box is open");
    let shown = ShownBox::read(
        tracker.emulator().screen(),
        &Reading::new(tracker.rules(), &view),
        open.what,
        tracker.subjects(),
        agent(run).boxes,
    );
    ShownBox::describe(shown.as_ref(), run.facts().box_count, open)
}

fn labels(open: &OpenBox) -> Vec<&str> {
    open.options.iter().map(|it| it.label.as_str()).collect()
}

/// One answer, whose keys count as pressed.
struct Typing {
    task: AnswerTask,
    writes: usize,
}

impl Typing {
    fn new(run: &Clocked, choices: &[Choice], text: Option<&str>) -> Self {
        let answer = Answer {
            choices: choices.to_vec(),
            text: text.map(str::to_owned),
            box_id: None,
        };
        let task = AnswerTask::new(answer, agent(run).boxes.unwrap(), None);
        Self { task, writes: 0 }
    }

    /// The next keys, or else the step in words.
    fn next(&mut self, run: &Clocked) -> String {
        let tracker = &run.tracker;
        let view = tracker.emulator().view();
        let step = self.task.next(&Sight {
            screen: tracker.emulator().screen(),
            reading: &Reading::new(tracker.rules(), &view),
            facts: run.facts(),
            subjects: tracker.subjects(),
            keyboard: keyboard(run),
            now: run.now,
            writes: self.writes,
            since_write: 1000,
            since_edit: 1000,
        });
        match step {
            Step::Type(bytes) => {
                self.writes += 1;
                String::from_utf8(bytes).unwrap()
            }
            Step::Wait(reason) | Step::Confirm(reason) => format!("waits: {reason}"),
            Step::Fail(reason) => format!("fails: {reason}"),
            Step::Done => "done".to_owned(),
        }
    }
}

fn first_step(run: &Clocked, choice: Choice, text: Option<&str>) -> String {
    Typing::new(run, &[choice], text).next(run)
}

fn at_truth(recording: &Recording, truth: &Truth, given: Given) -> Clocked {
    replay_until(recording, given, truth.at + truth.hold - 50)
}

fn at_box(name: &str, kind: &str) -> Clocked {
    let recording = named(name);
    let truth = recording.truths.iter().find(|truth| truth.name == kind);
    at_truth(recording, truth.unwrap(), EVERYTHING)
}

#[test]
fn at_every_recorded_box_yes_is_the_narrowest_approval_and_no_approves_nothing() {
    let narrowest = [
        "Yes",
        "Yes, manually approve edits",
        "Yes, proceed (y)",
        "Yes, implement this plan",
        "Allow once",
        "Yes, manually accept edits",
        "Approve once",
        "Approve",
        "Accept plan and continue in Interactive execution mode (Manual Approval for this \
         session; future defaults unchanged)",
        "Allow once",
    ];
    let mut checked = 0;
    for recording in RECORDINGS.iter() {
        let is_approval = |truth: &&Truth| matches!(&*truth.name, "permission" | "plan");
        for truth in recording.truths.iter().filter(is_approval) {
            for given in [EVERYTHING, SCREEN] {
                let name = &recording.name;
                let run = at_truth(recording, truth, given);
                let open = read(&run);
                let label = |key: &str| match key.parse::<usize>() {
                    Ok(number) => labels(&open)[number - 1].to_owned(),
                    // Buttons have no digits, and the first is selected.
                    Err(_) if key == "\r" => labels(&open)[0].to_owned(),
                    Err(_) => key.to_owned(),
                };
                let yes = label(&first_step(&run, Choice::Yes, None));
                assert!(narrowest.contains(&&*yes), "{name}: {yes} of {open:?}");
                let no = label(&first_step(&run, Choice::No, None));
                let refuses = no.starts_with("No") || ["Reject", "\x1b", RIGHT].contains(&&*no);
                assert!(refuses, "{name}: {no} of {open:?}");
                let is_told = given.hooks && !(name.contains("untrusted") && truth.name != "plan");
                // Its box and its events have only a summary of the plan.
                let is_told = is_told && name != "copilot/plan_approved";
                // This plan lies in a file of its own.
                let is_told = is_told && !(recording.agent == "gemini" && truth.name == "plan");
                assert_eq!(open.complete, is_told, "{name}: {open:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 80, "recordings are missing");
}

#[test]
fn a_question_without_digits_is_answered_with_the_arrows() {
    let run = at_box("copilot/question_answered", "question");
    let open = read(&run);
    assert!(
        open.complete && open.text.contains("applies?\n\nTax:"),
        "{open:?}"
    );
    assert_eq!(labels(&open)[..2], ["Standard", "Reduced"]);
    assert_eq!(first_step(&run, Choice::Options(vec![1]), None), "\r");
    assert_eq!(first_step(&run, Choice::Options(vec![2]), None), DOWN);
}

#[test]
fn a_recorded_box_is_read_in_full() {
    let cases = [
        (
            "claude/edit_permission",
            "permission",
            "new_string: round(sum(items), 2)",
        ),
        (
            "claude/subagent_permission",
            "permission",
            "'import time; time.sleep(3)'",
        ),
        (
            "claude/plan_approved",
            "plan",
            "# Plan\n\n1. Round the total.\n",
        ),
        (
            "claude/question_answered",
            "question",
            "use?\n  1. Euro: EUR\n  2. Dollar: USD",
        ),
        (
            "codex/permission_edit",
            "permission",
            "+Tidy the cart.\n*** End Patch",
        ),
        (
            "codex/plan_approved",
            "plan",
            "1. Take a rate.\n2. Round the total.",
        ),
        (
            "codex/untrusted_question_answered",
            "question",
            "2. Dollar: Prices in USD.",
        ),
        (
            "kimi/edit_permission",
            "permission",
            "before: tax = 0\nafter: tax = 19",
        ),
        ("kimi/plan_approved", "plan", "1. Add a rate.\n2. Apply it."),
        (
            "kimi/question_answered",
            "question",
            "2. Reduced: 7 percent",
        ),
    ];
    for (name, kind, text) in cases {
        let run = at_box(name, kind);
        let open = read(&run);
        assert!(open.complete && open.text.contains(text), "{open:?}");
        if open.kind == Ask::Question {
            assert_eq!(open.options.len(), 3, "{open:?}");
            assert_eq!(first_step(&run, Choice::Options(vec![2]), None), "2");
        }
    }
}

#[test]
fn a_wrapped_label_reads_as_it_does_on_a_wide_screen() {
    let pairs = [
        ("claude/permission_narrow", "claude/permission_approved"),
        ("codex/permission_narrow", "codex/permission_approved"),
        ("kimi/narrow_permission", "kimi/permission_approved"),
    ];
    for (narrow, wide) in pairs {
        let [narrow, wide] = [narrow, wide].map(|name| read(&at_box(name, "permission")));
        // The second option may quote the command.
        assert_eq!(labels(&narrow)[2..], labels(&wide)[2..]);
    }
}

#[test]
fn a_trust_dialog_takes_a_number_and_no_yes() {
    for agent in ["claude", "codex", "kimi"] {
        let run = at_box(&format!("{agent}/folder_trust"), "dialog");
        let open = read(&run);
        assert!(
            !open.complete && open.text.contains("Trust this folder?"),
            "{open:?}"
        );
        assert_eq!(open.options.len(), 2, "{open:?}");
        assert!(first_step(&run, Choice::Yes, None).starts_with("fails: a dialog"));
        assert_eq!(first_step(&run, Choice::Options(vec![2]), None), DOWN);
    }
}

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
