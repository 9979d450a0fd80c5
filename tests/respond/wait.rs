//! `send --wait`.

use super::*;
use crate::harness::until;

/// A Claude that answers each prompt twice over, and writes that down only after it has reported
/// the turn's end. A prompt that starts with `Busy` is followed at once by a turn of its own.
const CLAUDE: &str = r#"
case "$*" in *--version*) exit 0 ;; esac
mkdir -p "$HOME/.claude/projects/shop"
note() { echo "{\"timestamp\": \"$(date -u +%Y-%m-%dT%H:%M:%S)Z\", $1}" >>"$HOME/.claude/projects/shop/talk.jsonl"; }
said() {
    note '"type": "assistant", "message": {"content": [{"text": "'"$1"'"}]}'
    note '"type": "system", "subtype": "turn_duration"'
}
rule=────────────────────────────────────────
composer() { printf '\033[2J\033[H%s\n❯ \n%s\033[2;3H' $rule $rule; }
report state=idle:app=claude-code
while composer; read -r line; do
    composer
    hook '{"hook_event_name": "UserPromptSubmit", "session_id": "talk", "prompt": "'"$line"'"}' >/dev/null
    report state=working:app=claude-code
    sleep 1 # `date` gives only whole seconds, and the prompt's time must not lie before its keys.
    note '"type": "user", "origin": {"kind": "human"}, "message": {"content": "'"$line"'"}'
    until [ -e go ]; do sleep 0.02; done
    report state=done:app=claude-code
    case $line in Busy*) report state=working:app=claude-code ;; esac
    sleep 0.2
    said "$line $line"
    case $line in Busy*) note '"type": "user", "origin": {"kind": "task-notification"}'; said Later. ;; esac
done"#;

fn waiting(world: &World, words: &[&str]) -> Terminal {
    world.terminal(&[&["vord-status", "send", "api", "--wait"], words].concat())
}

fn record(world: &World) -> vord::record::Record {
    *world.store().find(Some("api")).unwrap().record
}

fn go(world: &World) {
    std::fs::write(world.project.join("go"), "").unwrap();
}

#[test]
fn it_prints_the_answer_of_its_own_turn_although_a_later_one_has_answered() {
    let world = World::new();
    world.stub("claude", CLAUDE);
    let agent = world.terminal(&["vord-wrap", "--name", "api", "claude"]);
    agent.wait_for("❯");
    let mut first = waiting(&world, &["One"]);
    until("the prompt is taken", || record(&world).typed.len() == 1);
    go(&world);
    assert_eq!((first.exit_code(), first.screen().trim()), (0, "One One"));
    assert_eq!(
        succeeds(&world, &["send", "api", "--wait", "--queue", "Busy"]),
        "Busy Busy\n"
    );
    assert_eq!(record(&world).facts.turn_count, 3);
}

#[test]
fn a_queued_prompt_is_followed_from_its_ticket_to_its_turn() {
    let world = World::new();
    let _agent = muse(&world);
    let words = ["send", "api", "--wait", "--timeout", "2", "first"];
    fails(&world, &words, 124, "timed out");
    let words = [
        "send",
        "api",
        "--wait",
        "--queue",
        "--timeout",
        "0",
        "never",
    ];
    fails(&world, &words, 124, "still queued");
    let mut dropped = waiting(&world, &["--queue", "never"]);
    until("both are queued", || record(&world).queued == 2);
    succeeds(&world, &["send", "api", "--cancel"]);
    assert_eq!(dropped.exit_code(), 3);

    let mut queued = waiting(&world, &["--queue", "second"]);
    until("it is queued", || record(&world).queued == 1);
    go(&world);
    assert_eq!(queued.exit_code(), 0);
    queued.wait_for("cannot read the answers of muse");
    assert_eq!(record(&world).facts.turn_count, 2);
}

#[test]
fn only_a_finish_exits_0_whatever_the_next_turn_does() {
    let world = World::new();
    let _agent = muse(&world);
    let next = "report state=working; report state=done";
    for (ending, reason) in [
        (format!("report state=error; {next}"), "has failed"),
        (format!("report state=idle; {next}"), "was stopped"),
        ("exit 1".to_owned(), "ended during the turn"),
    ] {
        let taken = record(&world).typed.len() + 1;
        let script =
            format!("do report state=working; until rm go 2>&-; do sleep 0.02; done; {ending}");
        let mut waiting = waiting(&world, &[&script]);
        until("the prompt is taken", || {
            record(&world).typed.len() == taken
        });
        go(&world);
        assert_eq!(waiting.exit_code(), 1);
        waiting.wait_for(reason);
    }
}

#[test]
fn a_prompt_that_begins_no_turn_does_not_get_the_turn_before() {
    let world = World::new();
    let _agent = muse(&world);
    go(&world);
    succeeds(&world, &["send", "api", "--wait", "first"]);
    fails(
        &world,
        &["send", "api", "--wait", "do true"],
        1,
        "began no turn",
    );
    fails(
        &world,
        &["send", "api", "--timeout", "1", "alone"],
        2,
        "--wait",
    );
}
