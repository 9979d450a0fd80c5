//! Boxes on the real agents' screens, and the keys that an answer names for them.

mod drawn;

use vord::agents;
use vord::respond::{Answer, Choice, OpenBox};
use vord::screen::Reading;
use vord::status::Ask;
use vord::typing::boxes::{AnswerTask, ShownBox};
use vord::typing::{Keyboard, Sight, Step, Task};

use crate::machine::clocked::Clocked;
use crate::machine::judge::{EVERYTHING, Given, SCREEN, replay_until};
use crate::machine::recording::{RECORDINGS, Recording, Truth, named};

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
