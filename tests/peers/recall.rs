//! A conversation that is resumed or forked by hand, in a session that has no ledger of it.

use serde_json::{Value, json};

use super::{hook, prompt};
use crate::harness::World;

/// A world with working rules, and the note that carries them.
fn told() -> (World, String) {
    let world = World::new();
    world.write(".config/vord/rules.md", "Whole cents");
    let reply: Value = serde_json::from_str(&prompt(&world, &world.puppet("kimi"))).unwrap();
    let note = reply["message"].as_str().unwrap().to_owned();
    (world, note)
}

/// Returns its full path.
fn transcript(world: &World, path: &str, lines: &[&Value]) -> String {
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    world.write(path, text).display().to_string()
}

/// Whether a new session gets the rules at its start or with its first prompt.
fn gets_rules(world: &World, agent: &str, fields: Value) -> bool {
    let stub = world.puppet(agent);
    ["SessionStart", "UserPromptSubmit"]
        .iter()
        .any(|event| hook(world, &stub, event, fields.clone()).contains("Whole cents"))
}

fn claude_line(note: &str) -> Value {
    let attachment = json!({"type": "hook_additional_context", "content": [note]});
    json!({"type": "attachment", "attachment": attachment})
}

fn codex_line(note: &str) -> Value {
    json!({"type": "response_item", "payload": {"role": "developer", "content": [{"text": note}]}})
}

#[test]
fn rules_come_only_if_the_transcript_lacks_them_since_its_last_compaction() {
    let (world, note) = told();
    let kimi_line =
        json!({"message": {"origin": {"kind": "hook_result"}, "content": [{"text": note}]}});
    let quoted = json!({"type": "user", "message": {"content": note}});
    let agents = [
        (
            "claude",
            "claude.jsonl",
            claude_line(&note),
            json!({"subtype": "compact_boundary"}),
        ),
        (
            "codex",
            "codex.jsonl",
            codex_line(&note),
            json!({"type": "compacted"}),
        ),
        (
            "kimi",
            ".kimi-code/sessions/wd/talk/agents/main/wire.jsonl",
            kimi_line,
            json!({"type": "full_compaction.complete"}),
        ),
    ];
    for (agent, path, sent, compacted) in agents {
        for (lines, expected) in [
            ([&compacted, &sent], false),
            ([&sent, &compacted], true),
            ([&quoted, &quoted], true),
        ] {
            let fields =
                json!({"source": "resume", "transcript_path": transcript(&world, path, &lines)});
            assert_eq!(
                gets_rules(&world, agent, fields),
                expected,
                "{agent} {lines:?}"
            );
        }
    }
}

#[test]
fn a_codex_fork_knows_what_its_parent_knew_when_it_was_made() {
    let (world, note) = told();
    let sent = codex_line(&note);
    transcript(
        &world,
        ".codex/sessions/2026/01/02/rollout-x-parent.jsonl",
        &[&sent, &json!({"type": "compacted"})],
    );
    for (end, expected) in [(sent.to_string().len() + 1, false), (0, true)] {
        let base = json!({"thread_id": "parent", "end_byte_offset": end});
        let meta = json!({"type": "session_meta", "payload": {"history_base": base}});
        let fields = json!({"transcript_path": transcript(&world, "fork.jsonl", &[&meta])});
        assert_eq!(gets_rules(&world, "codex", fields), expected);
    }
}

#[test]
fn a_claude_fork_is_told_again_when_its_original_is_in_doubt() {
    let (world, note) = told();
    let stub = world.puppet("claude");
    let answer = json!({"type": "assistant", "timestamp": "2020-01-01T00:00:00Z"});
    for name in ["a", "b"] {
        transcript(
            &world,
            &format!("talks/{name}.jsonl"),
            &[&claude_line(&note), &answer],
        );
    }
    let age = vord::clock::Moment::now().unix_time().0 - 1_577_836_800;
    let path = world.home.join("talks/unwritten.jsonl");
    let fields =
        json!({"source": "fork", "seconds_since_last_response": age, "transcript_path": path});
    assert!(hook(&world, &stub, "SessionStart", fields).contains("Whole cents"));
}

#[test]
fn a_note_that_went_to_a_side_question_is_sent_again_but_not_for_ever() {
    for (arrives_on_try, expected) in [(0, 1), (1, 2), (99, 4)] {
        let world = World::new();
        let wire = ".kimi-code/sessions/wd/talk/agents/main/wire.jsonl";
        world.write(".config/vord/rules.md", "Whole cents");
        transcript(&world, wire, &[]);
        let stub = world.puppet("kimi");
        let is_sent = |&attempt: &u8| {
            let reply: Value = serde_json::from_str(&prompt(&world, &stub)).unwrap_or_default();
            if attempt == arrives_on_try {
                let message =
                    json!({"origin": {"kind": "hook_result"}, "content": reply["message"]});
                transcript(&world, wire, &[&json!({"message": message})]);
            }
            !reply.is_null()
        };
        assert_eq!((0..6).filter(is_sent).count(), expected);
    }
}
