//! Signals that no recording holds: lost, late, doubled, hostile, or from the past.

use std::path::Path;

use serde_json::{Value, json};
use vord::clock::{MINUTE, Millis, SECOND};
use vord::config::{Config, document};
use vord::screen::Size;
use vord::tracker::Line;

use super::{Clocked, NOON, brief};

const RULE: &str = "────────────────────────────────────────";

fn run(command: &str) -> Clocked {
    Clocked::new(
        command,
        &Config::default(),
        Size {
            columns: 100,
            rows: 30,
        },
        NOON,
    )
}

fn claude_screen(transcript: &str, footer: &str) -> String {
    format!("{transcript}\n{RULE}\n❯\n{RULE}\n  ⏸ manual mode on{footer}")
}

fn codex_screen(transcript: &str) -> String {
    format!("{transcript}\n› Ask Codex to do anything\n  GPT default · ~/shop")
}

impl Clocked {
    fn wait(&mut self, span: Millis) -> String {
        self.advance(self.now + span, |_| {});
        brief(&self.status())
    }

    fn show(&mut self, screen: &str) -> String {
        self.tracker.output(
            format!("\x1b[2J\x1b[H{}", screen.replace('\n', "\r\n")).as_bytes(),
            self.now,
        );
        self.wait(SECOND)
    }

    fn report(&mut self, body: &str) -> String {
        self.tracker
            .output(format!("\x1b]7501;{body}\x07").as_bytes(), self.now);
        self.wait(SECOND)
    }

    fn hook(&mut self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        self.tracker.hook(&fields, self.now);
        self.wait(SECOND)
    }

    fn line(&mut self, path: &str, record: Value, backlog: bool) -> String {
        self.tracker.line(
            &Line {
                path: Path::new(path),
                record: &record,
                backlog,
            },
            self.now,
        );
        self.wait(SECOND)
    }
}

#[test]
fn a_still_screen_ends_a_turn_whose_end_was_lost() {
    let mut claude = run("claude");
    claude.report("state=working");
    assert_eq!(
        claude.show(&claude_screen("● Done.\n✻ Baked for 2s", "")),
        "working/turn"
    );
    assert_eq!(
        [claude.wait(28 * SECOND), claude.wait(2 * SECOND)],
        ["working/turn", "done"]
    );
}

#[test]
fn a_still_screen_that_no_rule_knows_stalls_and_is_never_called_done() {
    let mut claude = run("claude");
    claude.report("state=working");
    claude.show("a pager, say");
    assert_eq!(
        [claude.wait(4 * MINUTE), claude.wait(MINUTE)],
        ["working/turn", "stalled"]
    );
}

#[test]
fn with_hooks_alone_the_screen_tells_of_approval_and_of_esc() {
    let mut claude = run("claude");
    claude.hook("UserPromptSubmit", json!({}));
    claude.hook("PermissionRequest", json!({"tool_name": "Bash"}));
    assert_eq!(
        claude.show(" Do you want to proceed?\n ❯ 1. Yes\n esc to cancel"),
        "needs_you/permission"
    );
    claude.press(b"\r");
    assert_eq!(
        claude.show(&claude_screen("❯ Go", " · esc to interrupt")),
        "working/turn"
    );
    assert_eq!(
        claude.show(&claude_screen("❯ Go\n  ⎿  Interrupted · What now?", "")),
        "idle/cancelled"
    );
}

#[test]
fn an_old_interrupt_hint_or_its_bare_words_are_not_work() {
    let mut codex = run("codex");
    assert_eq!(
        codex.show(&codex_screen("› Go\n• Working (3s • esc to interrupt)")),
        "working/turn"
    );
    assert_eq!(
        codex.show(&codex_screen(
            "› Go\n• Working (3s • esc to interrupt)\n• Press esc to interrupt\n  esc to interrupt"
        )),
        "done"
    );
}

#[test]
fn a_limit_that_is_only_shown_starts_no_countdown() {
    let limit = "You've hit your session limit · resets 1:30pm (Europe/Berlin)";
    let mut claude = run("claude");
    assert_eq!(
        claude.show(&format!("  Resume\n  ❯ {limit}\n  esc to cancel")),
        "needs_you/dialog"
    );
    assert_eq!(
        claude.show(&claude_screen(&format!("❯ Go\n  ⎿  {limit}"), "")),
        "ready"
    );
    let history = json!({"type": "assistant", "isApiErrorMessage": true, "timestamp": "2026-12-25T09:00:00Z", "message": {"content": limit}});
    claude.show(&claude_screen("❯ Read the log", " · esc to interrupt"));
    claude.line("transcript", history, true);
    assert_eq!(
        claude.show(&claude_screen(
            &format!("● Bash(cat log)\n  ⎿  {limit}\n● That is all."),
            ""
        )),
        "done"
    );
}

#[test]
fn the_open_turn_of_a_crashed_conversation_is_history() {
    let mut kimi = run("kimi");
    kimi.line(
        "main/wire.jsonl",
        json!({"type": "turn.prompt", "time": NOON.wall - 1000}),
        true,
    );
    kimi.line(
        "main/wire.jsonl",
        json!({"type": "interaction.request", "id": "a", "time": NOON.wall - 900}),
        true,
    );
    assert_eq!(kimi.wait(5 * SECOND), "ready");
}

#[test]
fn a_request_that_comes_after_its_answer_opens_no_box() {
    let mut kimi = run("kimi");
    kimi.hook("UserPromptSubmit", json!({}));
    kimi.hook("PermissionResult", json!({"id": "a"}));
    assert_eq!(
        kimi.hook("PermissionRequest", json!({"id": "a"})),
        "working/turn"
    );
}

#[test]
fn a_fork_leaves_the_user_in_their_conversation() {
    let mut kimi = run("kimi");
    for (event, id) in [
        ("SessionStart", "one"),
        ("SessionStart", "copy"),
        ("SessionEnd", "copy"),
        ("SessionEnd", "one"),
    ] {
        kimi.hook(event, json!({"session_id": id}));
    }
    assert_eq!(
        kimi.tracker.record.about.conversation.as_deref(),
        Some("one")
    );
}

#[test]
fn compaction_in_mid_turn_stays_green_and_by_hand_ends() {
    for agent in ["claude", "codex"] {
        let mut run = run(agent);
        assert_eq!(run.hook("PreCompact", json!({})), "working/compacting");
        assert_eq!(
            run.hook("PostCompact", json!({"trigger": "manual"})),
            "done"
        );
        run.hook("UserPromptSubmit", json!({}));
        run.hook("PreCompact", json!({}));
        assert_eq!(
            run.hook("PostCompact", json!({"trigger": "auto"})),
            "working/turn"
        );
    }
}

#[test]
fn a_shell_that_outlives_its_half_hour_does_not_hide_the_next_turn() {
    let (mut claude, only_shell) = (
        run("claude"),
        "state=working:msg=MSBzaGVsbCBzdGlsbCBydW5uaW5n",
    );
    claude.report("state=working");
    claude.report("state=working:id=b1");
    assert_eq!(
        [claude.report(only_shell), claude.wait(30 * MINUTE)],
        ["working/background", "done"]
    );
    assert_eq!(
        [claude.report("state=working"), claude.report(only_shell)],
        ["working/turn", "done"]
    );
}

#[test]
fn a_users_rule_comes_first_and_replaces_one_of_its_name() {
    let text =
        "[[agents.codex.rules]]\nname = 'status row'\nmeans = 'working'\npattern = '^Pondering'";
    let (config, problems): (Config, _) = document::parse(text, "config");
    let mut codex = Clocked::new(
        "codex",
        &config,
        Size {
            columns: 100,
            rows: 30,
        },
        NOON,
    );
    assert_eq!(
        (
            problems.len(),
            codex
                .show(&codex_screen("• Working (3s • esc to interrupt)"))
                .as_str()
        ),
        (0, "ready")
    );
    assert_eq!(codex.show(&codex_screen("Pondering")), "working/turn");
}

#[test]
fn a_guest_takes_its_light_along_when_it_leaves() {
    let mut shell = run("bash");
    assert_eq!(shell.show("make: building, and printing a lot"), "ready");
    assert_eq!(
        shell.show(&codex_screen("• Working (3s • esc to interrupt)")),
        "working/turn"
    );
    shell.show("$");
    assert_eq!(
        (
            shell.wait(2 * SECOND).as_str(),
            shell.tracker.record.about.guest.as_deref()
        ),
        ("ready", None)
    );
    assert_eq!(
        [
            shell.report("state=blocked:app=new:kind=question"),
            shell.report("state=clear")
        ],
        ["needs_you/question", "ready"]
    );
}

#[test]
fn an_outer_wrapper_shows_what_an_inner_one_reports() {
    for recording in super::recording::all()
        .iter()
        .filter(|recording| !recording.name.contains("crash") && !recording.name.contains("exit"))
    {
        let mut outer = Clocked::new("bash", &Config::default(), recording.size, recording.start);
        for (at, status) in super::replay::timeline(recording).into_iter().skip(1) {
            outer.advance(recording.start + at, |_| {});
            let report = format!(
                "\x1b]7501;{}\x1b\\",
                vord::report::outward("agent", &status)
            );
            outer.tracker.output(report.as_bytes(), outer.now);
            let facts = |status: vord::status::Status| {
                (
                    status.raw_state,
                    status.resets_at,
                    status
                        .reason
                        .filter(|_| status.state.light() != vord::status::Light::Green),
                )
            };
            assert_eq!(
                facts(outer.status()),
                facts(status),
                "{} at {at}",
                recording.name
            );
        }
    }
}
