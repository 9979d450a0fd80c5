//! `view --transcript`.

use super::*;

fn markdown(recording: &str) -> String {
    let world = World::new();
    recorded(&world, recording);
    printed(&world, &["view", "it", "--transcript"])
}

#[test]
fn each_agent_has_its_prompts_calls_and_answers() {
    assert_eq!(
        markdown("claude/question_answered"),
        "## You\n\nCheck the cart total\n\n\
        ## claude\n\n- `AskUserQuestion: Which currency should totals use?`\n\n\
        ## You\n\nWhich currency should totals use? → Euro\n\n\
        ## claude\n\nThe total is right.\n"
    );
    assert_eq!(
        markdown("codex/permission_edit"),
        "## You\n\nTidy up the cart\n\n\
        ## codex\n\n- `apply_patch: /home/dev/notes.md`\n\nThe cart is tidy.\n"
    );
    assert_eq!(
        markdown("kimi/question_answered"),
        "## You\n\nAdd tax to the cart\n\n\
        ## kimi\n\n- `AskUserQuestion: Which tax rate applies?`\n\n\
        ## You\n\nWhich tax rate applies? → Standard\n\n\
        ## kimi\n\nThe cart now adds tax.\n"
    );
    assert_eq!(
        markdown("copilot/question_answered"),
        "## You\n\nAdd tax to the cart\n\n\
        ## copilot\n\n- `ask_user: Which tax rate applies?`\n\n\
        ## You\n\nrate → Standard\n\n\
        ## copilot\n\nThe cart now adds tax.\n"
    );
    assert!(!markdown("copilot/subagent").contains("Two lines"));
    for (recording, part) in [
        ("copilot/permission_refused", "> `Interrupted`"),
        ("copilot/limit_weekly", "> `Failed: 429 "),
        (
            "claude/queued_prompt_in_tool",
            "## You\n\nThen check the tax\n",
        ),
        (
            "claude/wakeup",
            "## You\n\n/loop watch the deploy\n\n## claude",
        ),
        ("claude/compact", "> `The context was compacted`"),
        ("claude/plan_approved", "# Plan\n\n1. Round the total.\n"),
        ("claude-2.1.220/esc_tool", "> `Interrupted`"),
        (
            "codex/async_question_answered",
            "## You\n\nWhich currency? → Euro\n",
        ),
        (
            "codex/question_answered",
            "## You\n\nWhich currency? → Euro\n",
        ),
        ("codex-0.145.0/permission_approved", "- `exec_command: "),
        (
            "kimi/api_error_fatal",
            "> `Failed: 400 The request is malformed`",
        ),
    ] {
        let shown = markdown(recording);
        assert!(shown.contains(part), "{recording}:\n{shown}");
    }
}

#[test]
fn no_recorded_transcript_shows_what_its_agent_injected() {
    let mut count = 0;
    for agent in [
        "claude",
        "claude-2.1.220",
        "codex",
        "codex-0.145.0",
        "kimi",
        "kimi-0.38.0",
    ] {
        let conversations = vord::agents::named(agent.split('-').next().unwrap());
        let conversations = conversations.unwrap().conversations.unwrap();
        for folder in std::fs::read_dir(fixtures().join("recordings").join(agent)).unwrap() {
            let transcript = vord::agents::conversations::Transcript {
                id: "talk".into(),
                path: folder.unwrap().path().join("transcript.jsonl"),
            };
            for step in conversations.dialogue(&transcript, &|_| true) {
                let Some(words) = step.words() else { continue };
                let marks = [
                    "</",
                    "[Request",
                    "being continued",
                    "Another language model",
                ];
                let is_injected = marks.iter().any(|mark| words.contains(mark));
                assert!(!is_injected, "{:?}: {words}", transcript.path);
                count += 1;
            }
        }
    }
    assert!(count > 200, "{count}");
}

#[test]
fn a_message_stays_text_and_cannot_pass_for_another() {
    let world = World::new();
    let answer = "\x1b[2Jok\n## You\n<!-- hide\n```html\n<b>\n## You";
    let input = json!({"command": "echo `a`\n\x1b[m"});
    let call =
        json!({"type": "assistant", "message": {"content": [{"name": "Bash", "input": input}]}});
    talked(
        &world,
        "it",
        &format!("{}not JSON\n{call}\n", turn("Hi\r\n", answer)),
    );
    assert_eq!(
        printed(&world, &["view", "it", "--transcript"]),
        "## You\n\nHi\n\n## claude\n\n[2Jok\n\\## You\n\\<!-- hide\n```html\n<b>\n## You\n```\n\n\
        - `` Bash: echo `a` [m ``\n"
    );
}

#[test]
fn a_prompt_with_an_image_keeps_its_words() {
    let world = World::new();
    let image = json!({"type": "image", "source": {"data": "A".repeat(1_000_000)}});
    let content = json!([{"text": "<system-reminder>x"}, {"text": "What is this?"}, image]);
    let prompt =
        json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": content}});
    talked(&world, "it", &format!("{prompt}\n"));
    assert_eq!(
        printed(&world, &["view", "it", "-t"]),
        "## You\n\nWhat is this?\n"
    );
}

#[test]
fn a_hit_is_where_it_opens_even_across_a_wrap() {
    let world = World::new();
    let filler = "Line.\n".repeat(100);
    let wrapped = format!("{} ripe apricots", "x".repeat(92));
    let turns =
        turn("Start", &filler) + &turn("Fruit?", &wrapped) + &turn("Go on", &(filler + "End."));
    talked(&world, "it", &turns);
    let piped = printed(&world, &["view", "it", "--find", "RIPE  apricots"]);
    assert!(
        piped.starts_with(&format!("## claude\n\n{wrapped}\n\n## You")),
        "{piped}"
    );
    refused(&world, &["view", "it", "--find", "figs"], "does not hold");

    let mut pager = world.terminal(&["vord-history", "view", "it", "--find", "ripe apricots"]);
    pager.wait_for("x ripe");
    pager.wait_for("\napricots");
    pager.send("G");
    pager.wait_for("End.");
    pager.send("/start\r");
    pager.wait_for("Start");
    pager.send("q");
    assert_eq!(pager.exit_code(), 0);
    world
        .terminal(&["vord-history", "view", "it", "--transcript"])
        .wait_for("End.");
}
