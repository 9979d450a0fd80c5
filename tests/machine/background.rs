//! What goes on after a turn: servers, teammates and wake-ups.

use serde_json::{Value, json};
use vord::clock::{MINUTE, Millis, SECOND, UnixTime};

use super::NOON;
use super::clocked::Clocked;

/// Its message is "1 shell still running".
const ONLY_SHELL: &str = "state=working:msg=MSBzaGVsbCBzdGlsbCBydW5uaW5n";

/// Has Claude start a server, and end the turn with this answer.
fn start_server(claude: &mut Clocked, answer: &str) -> String {
    claude.report("state=working");
    claude.report("state=working:id=b1");
    claude.hook("Stop", json!({"last_assistant_message": answer}));
    claude.report(ONLY_SHELL)
}

/// One turn of Claude's, which leaves these prompts scheduled.
fn turn(claude: &mut Clocked, prompt: &str, crons: Value) -> String {
    claude.report("state=working");
    claude.hook("UserPromptSubmit", json!({"prompt": prompt}));
    claude.hook("Stop", json!({"session_crons": crons}));
    claude.report("state=done")
}

fn cron(after_noon: Millis) -> Value {
    let at = (NOON.wall + after_noon) as f64 + 0.25;
    json!([{"id": "c1", "schedule": "*/5 * * * *", "prompt": "Check it", "next_fire_at": at}])
}

#[test]
fn a_server_holds_only_the_turn_that_started_it_green() {
    let mut claude = Clocked::start("claude");
    assert_eq!(start_server(&mut claude, "It runs."), "working/background");
    assert_eq!(claude.facts().question, None);
    assert_eq!(claude.report("state=working"), "working/turn");
    assert_eq!(claude.report(ONLY_SHELL), "done");
}

#[test]
fn a_closing_question_is_pending_and_the_finish_half_an_hour_later_is_no_news() {
    let mut claude = Clocked::start("claude");
    assert_eq!(start_server(&mut claude, "Red?"), "working/background");
    assert_eq!(claude.facts().question.as_deref(), Some("Red?"));
    assert_eq!(claude.wait(30 * MINUTE + 5 * SECOND), "done");
    assert_eq!(claude.facts().question, None);
    assert_eq!(claude.status().detail.as_deref(), Some("Red?"));
    assert!(claude.status().quiet);

    claude.report("state=working");
    claude.report(ONLY_SHELL);
    assert_eq!(claude.wait(5 * SECOND), "done");
    assert!(!claude.status().quiet);
}

#[test]
fn only_a_question_at_the_end_of_the_answer_is_pending() {
    let cases = [
        ("It runs.\n\n**Which colour?**\n", Some("**Which colour?**")),
        ("Which one?\n\n1. Red\n2) Blue\n- Green", Some("Which one?")),
        ("Shall I go on? Tell me.", Some("Shall I go on? Tell me.")),
        (
            "服务器已启动。用什么颜色？",
            Some("服务器已启动。用什么颜色？"),
        ),
        ("Why did it fail? A typo.\n\nIt runs now.", None),
        ("It runs at http://localhost:3000/?page=1", None),
        ("I replaced the unwrap with `?` there.", None),
    ];
    for (answer, question) in cases {
        let mut claude = Clocked::start("claude");
        start_server(&mut claude, answer);
        assert_eq!(claude.facts().question.as_deref(), question, "{answer}");
    }
}

#[test]
fn the_config_can_make_every_such_finish_done_but_a_subagent_still_counts() {
    let mut claude = Clocked::configured("claude", "[status]\nbackground = 'done'");
    assert_eq!(start_server(&mut claude, "Red?"), "done");
    assert_eq!(claude.facts().question, None);

    claude.report("state=working");
    claude.hook("SubagentStart", json!({"agent_id": "a1"}));
    assert_eq!(claude.hook("Stop", json!({})), "working/subagents");
}

#[test]
fn each_round_of_a_loop_is_handed_off_with_its_time_and_the_last_one_is_done() {
    let mut claude = Clocked::start("claude");
    assert_eq!(turn(&mut claude, "/loop", cron(5 * MINUTE)), "handed_off");
    let status = claude.status();
    assert_eq!(status.detail.as_deref(), Some("wakes itself at 12:05"));
    assert_eq!(status.wakes_at, Some(NOON.unix_time() + 5 * MINUTE));
    assert_eq!(claude.wait(5 * MINUTE), "handed_off");
    assert_eq!(
        turn(&mut claude, "Check it", cron(10 * MINUTE)),
        "handed_off"
    );
    assert_eq!(turn(&mut claude, "Check it", json!([])), "done");
}

#[test]
fn a_schedule_hides_no_other_turn_and_is_not_waited_for_for_ever() {
    let mut claude = Clocked::start("claude");
    turn(&mut claude, "/loop", cron(5 * MINUTE));
    assert_eq!(turn(&mut claude, "Fix the cart", cron(5 * MINUTE)), "done");
    turn(&mut claude, "Check it", cron(10 * MINUTE));
    assert_eq!(claude.wait(14 * MINUTE), "handed_off");
    assert_eq!(claude.wait(MINUTE), "done");

    let mut resumed = Clocked::start("claude");
    resumed.hook("SessionStart", json!({"source": "resume"}));
    assert_eq!(turn(&mut resumed, "Fix the cart", cron(5 * MINUTE)), "done");
}

#[test]
fn a_later_round_of_kimis_names_its_schedule_since_its_time_is_not_stated() {
    let mut kimi = Clocked::start("kimi");
    let task = json!({"id": "c1", "cron": "*/5 * * * *", "recurring": true});
    kimi.backlog("main/wire", json!({"type": "cron.add", "task": task}));
    let mut turn = |origin: &str| {
        kimi.line(
            "main/wire",
            json!({"type": "turn.prompt", "origin": {"kind": origin}}),
        );
        let state = kimi.line(
            "main/wire",
            json!({"type": "turn.ended", "reason": "completed"}),
        );
        (state, kimi.status())
    };
    assert_eq!(turn("user").0, "done");
    let (state, status) = turn("cron_job");
    assert_eq!(state, "handed_off");
    assert_eq!(status.wakes_at, None::<UnixTime>);
    assert!(status.detail.unwrap().ends_with("*/5 * * * *"));
}

/// The order of signals is that of Claude 2.1.358, whose report stays `working` throughout.
#[test]
fn a_lead_is_done_once_it_and_its_teammate_in_a_pane_both_rest() {
    let team = |is_active: bool| {
        json!({"members": [
            {"name": "team-lead", "backendType": "in-process", "joinedAt": NOON.wall},
            {"name": "reviewer", "backendType": "tmux", "joinedAt": NOON.wall, "isActive": is_active},
        ]})
    };
    let stop = json!({"background_tasks": [{"id": "t1", "type": "teammate", "status": "running"}]});
    let message = json!({"type": "user", "message": {"content": "<teammate-message>"}});
    let mut lead = Clocked::start("claude");
    lead.report("state=working");
    lead.hook("UserPromptSubmit", json!({}));
    lead.document(team(true));
    lead.report("state=working:id=t1");
    assert_eq!(lead.hook("Stop", stop.clone()), "working/subagents");
    assert_eq!(
        lead.report("state=blocked:kind=permission"),
        "needs_you/permission"
    );
    assert_eq!(lead.report("state=working"), "working/subagents");
    lead.document(team(false));
    assert_eq!(lead.line("transcript", message), "working/turn");
    assert_eq!(lead.hook("Stop", stop.clone()), "done");

    assert_eq!(lead.hook("UserPromptSubmit", json!({})), "working/turn");
    lead.document(team(true));
    assert_eq!(lead.hook("Stop", stop), "working/subagents");
    assert_eq!(lead.document(team(false)), "done");
}
