//! The objection to an edit of a file that another session is working on.

use serde_json::{Value, json};
use vord::clock::{MINUTE, Moment};
use vord::record::{Edit, Record, Refusal};
use vord::status::{Ask, Event, Outcome};
use vord::store::Lease;

use super::{happen, hook, peers_json, prompt, send_unprinted, working, worktree};
use crate::harness::{Terminal, World, until};

/// The fields of a hook for the agent's own way to edit `path`.
fn call(agent: &str, path: &str) -> Value {
    let patch = format!(
        "*** Begin Patch\n*** Add File: new one.py\n+x\n*** Update File: {path}\n*** End Patch"
    );
    match agent {
        "claude" => json!({"tool_name": "Edit", "tool_input": {"file_path": path}}),
        "codex" => json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}),
        _ => json!({"tool_name": "Write", "tool_input": {"path": path}}),
    }
}

/// `deny`, `ask` or `none`.
fn decision(world: &World, stub: &Terminal, call: Value) -> String {
    let reply: Value =
        serde_json::from_str(&hook(world, stub, "PreToolUse", call)).unwrap_or_default();
    reply["hookSpecificOutput"]["permissionDecision"]
        .as_str()
        .unwrap_or("none")
        .to_owned()
}

/// A peer in mid-turn that edited `file` nine minutes ago.
fn editor(world: &World, file: &str, shape: impl FnOnce(&mut Record)) -> (Lease, Record) {
    working(world, "Tax work", |record| {
        let path = world.project.join(file).display().to_string();
        record.teamwork.edits.push(Edit {
            path,
            serial: 1,
            at: Moment::now() + -9 * MINUTE,
        });
        shape(record);
    })
}

fn wait_for_files(world: &World, files: Value) {
    until("the files are listed", || {
        peers_json(world, &[])["peers"][0]["files"] == files
    });
}

#[test]
fn an_edit_is_refused_once_and_again_only_after_the_peer_edits_again() {
    for agent in ["claude", "codex", "kimi"] {
        let world = World::new();
        let (mut lease, mut peer) = editor(&world, "cart.py", |_| {});
        let stub = world.puppet(agent);
        let reply = hook(&world, &stub, "PreToolUse", call(agent, "cart.py"));
        for text in ["deny", "Tax work", "cart.py", "Re-read", "retry will pass"] {
            assert!(reply.contains(text), "{reply}");
        }
        assert_eq!(decision(&world, &stub, call(agent, "cart.py")), "none");
        assert_eq!(decision(&world, &stub, call(agent, "cart.py")), "none");
        peer.teamwork.edits[0].serial = 2;
        lease.publish(&peer).unwrap();
        assert_eq!(decision(&world, &stub, call(agent, "cart.py")), "deny");
    }
}

#[test]
fn a_recent_edit_counts_until_the_user_has_seen_its_result() {
    let world = World::new();
    let _kept = [
        editor(&world, "old", |peer| {
            peer.teamwork.edits[0].at = Moment::now() + -10 * MINUTE;
        }),
        editor(&world, "finished", |peer| {
            happen(peer, Event::TurnEnded(Outcome::Finished, None));
        }),
        editor(&world, "seen", |peer| {
            happen(peer, Event::TurnEnded(Outcome::Finished, None));
            happen(peer, Event::Seen);
        }),
        editor(&world, "stopped", |peer| {
            happen(peer, Event::TurnEnded(Outcome::Cancelled, None));
        }),
        editor(&world, "parked", |peer| {
            happen(peer, Event::TurnEnded(Outcome::Finished, None));
            happen(peer, Event::Parked(true));
        }),
        editor(&world, "blocked", |peer| {
            happen(peer, Event::BoxOpened(Ask::Permission, None));
        }),
    ];
    let stub = world.puppet("claude");
    let decisions = [
        "old",
        "seen",
        "stopped",
        "parked",
        "untouched",
        "finished",
        "blocked",
    ]
    .map(|file| decision(&world, &stub, call("claude", file)));
    assert_eq!(
        decisions,
        ["none", "none", "none", "none", "none", "deny", "deny"]
    );
}

#[test]
fn a_refusal_shows_for_both_sessions_and_for_no_third() {
    let world = World::new();
    let (_lease, peer) = editor(&world, "src/cart\u{1b}.py", |_| {});
    let (_third, third) = working(&world, "Third", |_| {});
    let stub = world.puppet("claude");
    hook(
        &world,
        &stub,
        "PreToolUse",
        call("claude", "src/cart\u{1b}.py"),
    );
    let status = |words: &[&str]| world.run(&[&["vord-status"], words].concat()).stdout;
    until("both rows are marked", || {
        status(&["--symbols", "shapes"]).matches('⊘').count() == 2
    });
    let table = status(&[]);
    assert!(
        table.contains("which 'Tax work' had edited") && !table.contains('\u{1b}'),
        "{table}"
    );

    let explained = |id: &str| -> Value {
        serde_json::from_str::<Value>(&status(&["explain", id, "--json"])).unwrap()["refusals"]
            .take()
    };
    let refusals = explained(&peer.id);
    let own = refusals[0]["refused"].as_str().unwrap();
    assert_eq!(refusals[0]["editor"], peer.id);
    assert_eq!(explained(own), refusals);
    assert_eq!(explained(&third.id), json!([]));
    assert!(status(&["explain", own]).contains("edit refused: src/cart"));
    assert!(status(&["explain", &peer.id]).contains("edit guarded: src/cart"));
}

#[test]
fn an_old_refusal_is_explained_and_no_longer_marked() {
    let world = World::new();
    let _refused = working(&world, "api", |record| {
        record.teamwork.refusals.push(Refusal {
            path: "/a".to_owned(),
            editor: "gone".to_owned(),
            at: Moment::now() + -10 * MINUTE,
        });
    });
    assert!(!world.run(&["vord-status"]).stdout.contains("refused"));
    let explained = world.run(&["vord-status", "explain", "api"]).stdout;
    assert!(
        explained.contains("/a, which session gone had edited"),
        "{explained}"
    );
}

#[test]
fn any_spelling_of_the_file_collides_but_not_its_twin_in_another_worktree() {
    let world = World::new();
    let twin = format!("{}/a", worktree(&world).checkout);
    std::os::unix::fs::symlink(&world.project, world.home.join("link")).unwrap();
    let _kept = ["a", "new/b"].map(|file| editor(&world, file, |_| {}));
    let stub = world.puppet("kimi");
    let decisions = [&twin, "../link/./a", "gone/../new/b"]
        .map(|file| decision(&world, &stub, call("kimi", file)));
    assert_eq!(decisions, ["none", "deny", "deny"]);
}

#[test]
fn parent_and_child_do_not_guard_against_each_other_but_siblings_do() {
    let mut world = World::new();
    let (_parent, parent) = editor(&world, "parent's", |_| {});
    world.set("VORD_SESSION", &parent.id);
    let stub = world.puppet("claude");
    let own = world.wait_for_session(|row| row["parent"] == parent.id)["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let _child = editor(&world, "child's", |child| child.parent = Some(own));
    let _sibling = editor(&world, "sibling's", |sibling| {
        sibling.parent = Some(parent.id);
    });
    let decisions = ["parent's", "child's", "sibling's"]
        .map(|file| decision(&world, &stub, call("claude", file)));
    assert_eq!(decisions, ["none", "none", "deny"]);
}

#[test]
fn the_guard_can_be_off_and_asks_only_where_the_agent_can() {
    for (mode, agent, expected) in [
        ("off", "claude", "none"),
        ("ask", "claude", "ask"),
        ("ask", "codex", "deny"),
        ("ask", "kimi", "deny"),
    ] {
        let world = World::new();
        world.config(&format!("teamwork.guard = '{mode}'"));
        let _peer = editor(&world, "a", |_| {});
        assert_eq!(
            decision(&world, &world.puppet(agent), call(agent, "a")),
            expected
        );
    }
}

#[test]
fn a_retry_cannot_overrule_the_users_no() {
    let world = World::new();
    world.config("teamwork.guard = 'ask'");
    let _peer = editor(&world, "a", |_| {});
    let stub = world.puppet("claude");
    for outcome in ["Interrupt", "PostToolUse"] {
        assert_eq!(decision(&world, &stub, call("claude", "a")), "ask");
        hook(&world, &stub, outcome, call("claude", "a"));
    }
    assert_eq!(decision(&world, &stub, call("claude", "a")), "none");
}

#[test]
fn a_refusal_that_could_not_be_printed_is_not_used_up() {
    let world = World::new();
    let _peer = editor(&world, "a", |_| {});
    let stub = world.puppet("claude");
    send_unprinted(&world, &stub, "PreToolUse", call("claude", "a"));
    assert_eq!(decision(&world, &stub, call("claude", "a")), "deny");
}

#[test]
fn an_edit_counts_from_its_proposal_once_and_not_if_it_fails() {
    let world = World::new();
    let (peer, own) = (world.puppet("claude"), world.puppet("codex"));
    prompt(&world, &peer);
    for file in ["failed", "a"] {
        hook(&world, &peer, "PreToolUse", call("claude", file));
    }
    wait_for_files(&world, json!(["a", "failed"]));
    assert_eq!(decision(&world, &own, call("codex", "a")), "deny");
    hook(&world, &peer, "PostToolUse", call("claude", "a"));
    hook(
        &world,
        &peer,
        "PostToolUseFailure",
        call("claude", "failed"),
    );
    wait_for_files(&world, json!(["a"]));
    assert_eq!(decision(&world, &own, call("codex", "a")), "none");
}

#[test]
fn an_interruption_withdraws_only_the_edits_proposed_in_its_turn() {
    let world = World::new();
    let peer = world.puppet("claude");
    for (event, file) in [
        ("PreToolUse", "kept"),
        ("Stop", ""),
        ("PreToolUse", "declined"),
        ("Interrupt", ""),
    ] {
        hook(&world, &peer, event, call("claude", file));
    }
    prompt(&world, &peer);
    wait_for_files(&world, json!(["kept"]));
}
