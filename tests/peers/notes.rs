//! The notes that wrapped stubs get in the replies to their hooks.

use serde_json::{Value, json};

use super::{hook, peers, prompt, send_unprinted, working};
use crate::harness::World;

const RULES: &str = "Whole cents";

fn with_rules() -> World {
    let world = World::new();
    world.write(".config/vord/rules.md", RULES);
    world
}

#[test]
fn each_agent_is_silent_alone_and_gets_a_peer_once_in_its_own_form() {
    for (agent, pointer) in [
        ("claude", "/hookSpecificOutput/additionalContext"),
        ("codex", "/hookSpecificOutput/additionalContext"),
        ("kimi", "/message"),
    ] {
        let world = World::new();
        let stub = world.puppet(agent);
        let at_start = hook(&world, &stub, "SessionStart", json!({"source": "startup"}));
        assert_eq!(at_start, "");
        assert_eq!(prompt(&world, &stub), "");
        let _peer = working(&world, "Tax work", |_| {});
        for event in ["Stop", "PreToolUse", "PostToolUse"] {
            assert_eq!(hook(&world, &stub, event, json!({})), "", "{agent} {event}");
        }
        let reply: Value = serde_json::from_str(&prompt(&world, &stub)).unwrap();
        let note = reply.pointer(pointer).unwrap().as_str().unwrap();
        assert!(note.contains("\"Tax work\""), "{reply}");
        assert_eq!(prompt(&world, &stub), "");
    }
}

#[test]
fn a_note_that_could_not_be_printed_is_sent_again() {
    let world = with_rules();
    let _peer = working(&world, "Tax work", |_| {});
    let stub = world.puppet("claude");
    send_unprinted(&world, &stub, "SessionStart", json!({"source": "startup"}));
    send_unprinted(&world, &stub, "UserPromptSubmit", json!({}));
    let reply = prompt(&world, &stub);
    assert!(
        reply.contains(RULES) && reply.contains("Tax work"),
        "{reply}"
    );
    assert_eq!(prompt(&world, &stub), "");
}

#[test]
fn a_child_gets_the_working_rules_and_no_peers() {
    let mut world = with_rules();
    peers(&world, &["rules", "instruction", "Mind the others"]);
    let kept = [
        working(&world, "Parent", |_| {}),
        working(&world, "Tax work", |_| {}),
    ];
    world.set("VORD_SESSION", &kept[0].1.id);
    let reply = prompt(&world, &world.puppet("claude"));
    assert!(
        reply.contains(RULES) && !reply.contains("Tax work") && !reply.contains("Mind"),
        "{reply}"
    );
}

#[test]
fn a_subagent_does_not_use_up_the_note() {
    let world = with_rules();
    let stub = world.puppet("codex");
    let fields = json!({"agent_id": "reviewer"});
    assert_eq!(hook(&world, &stub, "UserPromptSubmit", fields), "");
    assert!(prompt(&world, &stub).contains(RULES));
}

#[test]
fn a_rule_added_later_reaches_a_running_session_among_fifty() {
    let world = World::new();
    let _peers: Vec<_> = (0..50).map(|_| working(&world, "Peer", |_| {})).collect();
    let stub = world.puppet("claude");
    assert!(prompt(&world, &stub).contains("and 38 more"));
    peers(&world, &["rules", "add", "=", "50", "Build with one job"]);
    assert!(prompt(&world, &stub).contains("Build with one job"));
}

#[test]
fn rules_come_once_after_each_agents_compaction_and_in_a_new_conversation() {
    let orders = [
        ("claude", ["SessionStart", "PostCompact"].as_slice()),
        ("codex", &["PostCompact", "SessionStart"]),
        ("kimi", &["PostCompact"]),
    ];
    for (agent, events) in orders {
        let world = with_rules();
        let stub = world.puppet(agent);
        assert!(prompt(&world, &stub).contains(RULES));
        let replies: String = events
            .iter()
            .map(|event| hook(&world, &stub, event, json!({"source": "compact"})))
            .collect();
        assert_eq!(
            (replies + &prompt(&world, &stub)).matches(RULES).count(),
            1,
            "{agent}"
        );
        let cleared = json!({"source": "clear", "session_id": "next"});
        let replies = ["SessionStart", "UserPromptSubmit"]
            .map(|event| hook(&world, &stub, event, cleared.clone()));
        assert_eq!(replies.concat().matches(RULES).count(), 1, "{agent}");
    }
}

#[test]
fn rules_saved_with_a_bom_and_crlf_read_like_clean_ones() {
    let world = World::new();
    world.write(".config/vord/rules.md", "\u{feff}\r\n");
    let stub = world.puppet("claude");
    assert_eq!(prompt(&world, &stub), "");
    world.write(".config/vord/rules.md", "\u{feff}One\r\n\r\nTwo\r\n");
    assert!(prompt(&world, &stub).contains(r":\nOne\n\nTwo\n["));
}

#[test]
fn codex_keeps_vord_peers_on_the_path_of_its_shell_unless_the_user_sets_one() {
    let world = World::new();
    world.stub("codex", r#"printf '%s\n' "$@""#);
    let settings = |words: &[&str]| {
        let printed = world.run(&[&["vord-wrap", "codex"], words].concat()).stdout;
        printed
            .lines()
            .filter_map(|line| line.strip_prefix("shell_environment_policy.set.PATH="))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert!(settings(&[])[0].contains(crate::harness::binaries().to_str().unwrap()));
    assert_eq!(
        settings(&["-c", "shell_environment_policy.set.PATH=/mine"]),
        ["/mine"]
    );
    world.write(
        ".codex/config.toml",
        "[shell_environment_policy]\nset = { PATH = '/mine' }\n",
    );
    assert!(settings(&[]).is_empty());
}

#[test]
fn a_note_that_went_with_a_prompt_that_claude_took_back_is_sent_again() {
    let world = World::new();
    let _peer = working(&world, "Rework the checkout", |_| {});
    let stub = world.puppet("claude");
    assert!(prompt(&world, &stub).contains("Rework the checkout"));
    hook(&world, &stub, "Interrupt", json!({}));
    assert!(prompt(&world, &stub).contains("Rework the checkout"));
    hook(&world, &stub, "PostToolUse", json!({}));
    hook(&world, &stub, "Interrupt", json!({}));
    assert_eq!(prompt(&world, &stub), "");
}
