//! Gemini's conversations, its resume, and the extension that it gets only when asked.

use super::*;

const CHAT: &str = ".gemini/tmp/shop/chats/session-2026-12-26T12-00-0a1b2c3d.jsonl";
const ID: &str = "0a1b2c3d-4e5f";
const EXTENSION: &str = ".gemini/extensions/vord";

/// The ended session `it`, whose file holds `body` after a heading, if it has one.
fn session(world: &World, has_heading: bool, body: &str, mode: Option<&str>) {
    let heading = format!("{}\n", json!({"sessionId": ID, "kind": "main"}));
    let heading = if has_heading { &*heading } else { "" };
    world.write(CHAT, format!("{heading}{body}"));
    let directory = world.project.to_str().unwrap();
    world.write(".gemini/tmp/shop/.project_root", directory);
    world.stub("gemini", "");
    ended(world, "it", 0, |record| {
        record.command = "gemini".to_owned();
        record.about.enter(ID);
        record.about.mode = mode.map(str::to_owned);
        record.launch.flags = vec![vord::record::Flag::new("--approval-mode", "yolo")];
    });
}

fn body_of(recording: &str) -> String {
    let path = fixtures().join(format!("recordings/gemini/{recording}/transcript.jsonl"));
    let text = std::fs::read_to_string(path).unwrap();
    text.split_once('\n').unwrap().1.to_owned()
}

#[test]
fn each_step_is_there_once_whatever_was_written_again() {
    let copies = [
        json!({"type": "user", "content": [{"text": "The summary"}]}),
        json!({"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]}),
        json!({"type": "user", "content": [{"text": "Add tax to the cart"}]}),
        json!({"$patch": {"removeIds": []}}),
    ];
    let copies: String = copies.iter().map(|record| format!("{record}\n")).collect();
    let world = World::new();
    session(
        &world,
        true,
        &(body_of("question_answered") + &copies),
        None,
    );
    assert_eq!(
        printed(&world, &["view", "it", "--transcript"]),
        "## You\n\nAdd tax to the cart\n\n\
        ## gemini\n\n- `ask_user: Which tax rate applies?`\n\n\
        ## You\n\nStandard\n\n\
        ## gemini\n\nThe cart now adds tax.\n\n\
        > `The context was compacted`\n"
    );
    assert_eq!(printed(&world, &["last", "it"]), "The cart now adds tax.\n");
    for phrase in ["add tax to", "now adds"] {
        assert_eq!(ids(&world, &["search", phrase]), ["it"]);
    }
}

#[test]
fn neither_an_error_nor_half_an_answer_is_an_answer() {
    for recording in ["api_error_fatal", "esc_streaming", "permission_refused"] {
        let world = World::new();
        session(&world, true, &body_of(recording), None);
        refused(&world, &["last", "it"], "has no answer yet");
    }
}

#[test]
fn a_file_without_its_heading_is_read_but_not_resumed() {
    let world = World::new();
    session(&world, false, &body_of("exit_command"), None);
    assert_eq!(printed(&world, &["last", "it"]), "The cart now adds tax.\n");
    refused(&world, &["resume", "it"], "is gone");
}

#[test]
fn a_resume_names_the_last_mode_and_never_the_launchs_freer_one() {
    for (seen, added, expected) in [
        (Some("plan"), &[][..], "--approval-mode plan "),
        (Some("yolo"), &[], "--approval-mode yolo "),
        (Some("unheard_of"), &[], "--approval-mode default "),
        (None, &[], "--approval-mode default "),
        (Some("plan"), &["--", "-y"], ""),
    ] {
        let world = World::new();
        session(&world, true, &body_of("exit_command"), seen);
        let command = printed(&world, &[&["resume", "it", "--print"], added].concat());
        let expected = format!(" gemini {expected}--resume {ID}");
        assert!(command.contains(&expected), "{command}");
    }
}

#[test]
fn the_extension_comes_only_when_asked_for_and_only_vords_own_goes() {
    let world = World::new();
    world.stub("gemini", "echo \"hook: ${VORD_HOOK:+set}\"");
    let launch = || world.run(&["vord-wrap", "gemini"]);
    let is_installed = || world.home.join(EXTENSION).exists();
    assert!(launch().stdout == "hook: \n" && !is_installed());
    world.config("[agents.gemini]\nhooks = true\n");
    assert!(launch().stdout == "hook: set\n" && is_installed());
    world.run(&["vord-wrap", "--uninstall"]);
    assert!(!is_installed());

    let manifest = format!("{EXTENSION}/gemini-extension.json");
    world.write(&manifest, "{\"name\": \"vord\"}");
    assert!(launch().stderr.contains("holds another extension"));
    world.run(&["vord-wrap", "--uninstall"]);
    assert_eq!(world.read(&manifest), "{\"name\": \"vord\"}");
}
