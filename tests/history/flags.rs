//! What each agent is resumed with, after a launch with given flags.

use std::fs;

use vord::agents::conversations::Transcript;
use vord::agents::dialogue::Step;

use super::*;
use crate::harness::fixtures;

const ROLLOUT: &str = ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-talk.jsonl";

/// The arguments of a resume that adds the `given` flags. Both lists are separated by spaces.
fn resumed(world: &World, launch: &str, given: &str) -> String {
    let launch: &[&str] = &Vec::from_iter(launch.split_whitespace());
    let given: &[&str] = &Vec::from_iter(given.split_whitespace());
    world.stub(launch[0], "");
    world.run(&[&["vord-wrap"], launch].concat());
    let id = ids(world, &[]).remove(0);
    let resume = ["resume", &id, "--print", "--conversation", "talk", "--"];
    let command = printed(world, &[&resume, given].concat());
    printed(world, &["delete", &id]);
    let (_, arguments) = command.split_once(&format!("{id} {} ", launch[0])).unwrap();
    arguments
        .trim_end()
        .replace(world.home.to_str().unwrap(), "~")
}

#[test]
fn claude_keeps_every_restriction_and_starts_in_manual_mode_when_none_was_seen() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    let launch = "claude -c --disallowed-tools Bash Edit --tools= --restricted --settings=s.json \
        --permission-mode auto -n x -- --bare";
    assert_eq!(
        resumed(&world, launch, ""),
        "--disallowedTools Bash Edit --tools '' --restricted --settings ~/shop/s.json \
         --permission-mode default --resume talk"
    );
    assert_eq!(
        resumed(
            &world,
            "claude --model a --disallowedTools Bash",
            "--model b --disallowedTools Edit --permission-mode plan"
        ),
        "--disallowedTools Bash --resume talk --model b --disallowedTools Edit \
         --permission-mode plan"
    );
}

#[test]
fn a_flag_that_is_unknown_huge_or_a_pipe_is_asked_about() {
    let huge = "no ".repeat(10_000);
    for flag in [
        ["--deny-network", "all"],
        ["--append-system-prompt", &huge],
        ["--settings", "/dev/fd/63"],
    ] {
        let world = World::new();
        transcript(&world, ".claude", "talk", 0, "plums");
        world.stub("claude", "");
        world.run(&["vord-wrap", "--name", "it", "claude", flag[0], flag[1]]);
        refused(
            &world,
            &["resume", "it", "--conversation", "talk"],
            &format!("ran with {}, which", flag[0]),
        );
    }
}

#[test]
fn codex_gets_the_sandbox_that_it_last_had_not_the_one_it_was_launched_with() {
    let world = World::new();
    let turn = json!({"type": "turn_context", "payload": {
        "cwd": world.project,
        "approval_policy": "never",
        "sandbox_policy": {"type": "danger-full-access"},
    }});
    let narrowed = json!({"type": "event_msg", "payload": {
        "type": "thread_settings_applied",
        "thread_settings": {
            "approval_policy": "on-request",
            "permission_profile": {"file_system": {"entries": [{"access": "read"}]}},
        },
    }});
    world.write(ROLLOUT, format!("{turn}\n{narrowed}\n"));
    for launch in [
        "codex -sdanger-full-access -a never go",
        "codex -c sandbox_mode=\"danger-full-access\" --config=approval_policy=never",
    ] {
        assert_eq!(
            resumed(&world, launch, ""),
            "resume talk --sandbox read-only --ask-for-approval on-request"
        );
    }
    let launch = "codex --yolo -c default_permissions=':danger-full-access' -m x --disable apps \
        -c web_search=disabled -i a.png";
    assert_eq!(
        resumed(&world, launch, ""),
        "resume talk --model x --disable apps --config 'web_search=disabled'"
    );
}

#[test]
fn kimi_gets_no_mode_flag() {
    let world = World::new();
    world.write(
        ".kimi-code/sessions/wd/talk/state.json",
        json!({"cwd": world.project}).to_string(),
    );
    world.write(".kimi-code/sessions/wd/talk/agents/main/wire.jsonl", "{}\n");
    assert_eq!(
        resumed(&world, "kimi --auto -m large --add-dir lib", ""),
        "--model large --add-dir ~/shop/lib --session talk"
    );
}

#[test]
fn the_real_transcripts_give_their_directory_date_and_words() {
    for (name, path) in [
        ("claude", "talk.jsonl"),
        ("codex", "talk.jsonl"),
        ("kimi", "agents/main/wire.jsonl"),
    ] {
        let world = World::new();
        let agent = vord::agents::named(name).unwrap().conversations.unwrap();
        let recorded = fixtures().join(format!("recordings/{name}/plain_turn"));
        let transcript = Transcript {
            id: "talk".to_owned(),
            path: world.write(path, fs::read(recorded.join("transcript.jsonl")).unwrap()),
        };
        world.write(
            "state.json",
            fs::read(recorded.join("state.json")).unwrap_or_default(),
        );
        let origin = agent.origin(&transcript).unwrap();
        assert!(
            origin.directory == "/home/dev/shop" && origin.created.is_some(),
            "{name}"
        );
        let said: Vec<Step> = agent.dialogue(&transcript, &|_| true).collect();
        let [_, Step::Prompt(asked), Step::Said(answer), _] = &said[..] else {
            panic!("{name} has {} steps", said.len());
        };
        assert!(asked.contains("cart") && !answer.is_empty(), "{name}");
    }
}

#[test]
fn a_password_is_not_stored_whichever_flag_holds_it() {
    for words in [
        [
            "claude",
            "--allowedTools",
            "Bash(mysql -uroot -pswordfish:*)",
        ],
        [
            "claude",
            "--allowed-tools",
            "Read,Bash(redis-cli -a swordfish)",
        ],
        [
            "claude",
            "--disallowedTools",
            "Bash(PGPASSWORD=swordfish psql:*)",
        ],
        ["claude", "--tools", "Bash(curl -u me:swordfish *)"],
        [
            "claude",
            "--settings",
            r#"{"permissions": {"allow": ["Bash(unzip -P swordfish)"]}}"#,
        ],
        [
            "claude",
            "--append-system-prompt",
            "The password is swordfish",
        ],
        [
            "codex",
            "-c",
            "mcp_servers.db.command='db --pass swordfish'",
        ],
    ] {
        let world = World::new();
        world.stub(words[0], "");
        world.run(&[&["vord-wrap", "--name", "it"], &words[..]].concat());
        assert!(!state_text(&world).contains("swordfish"), "{words:?}");
        let record = world.store().find(Some("it")).unwrap().record;
        assert_eq!(record.launch.withheld.len(), 1, "{words:?}");
    }
}
