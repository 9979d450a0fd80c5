//! What is removed, and what never is.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::{Duration, UNIX_EPOCH};

use vord::clock::DAY;

use super::*;
use crate::harness::until;

#[test]
fn only_old_sessions_outside_the_newest_go_and_never_done_parked_or_live_ones() {
    let world = World::new();
    world.config("[history]\nkeep_sessions = 1\n");
    ended(&world, "a-newest", 95 * DAY, |_| {});
    assert_eq!(printed(&world, &["prune"]), "Nothing to prune.\n");
    ended(&world, "b-young", DAY, |_| {});
    ended(&world, "c-young", 89 * DAY, |_| {});
    ended(&world, "done", 200 * DAY, |_| {});
    ended(&world, "parked", 300 * DAY, |record| {
        record.facts.parked = Some(record.facts.started);
    });
    let _live = world.plant("claude", |record| {
        record.id = "live".into();
        record.refreshed = Moment::default();
    });
    world.write(".local/state/vord/archive/damaged.json", "{");
    for id in ["a-newest", "live", "damaged", "orphan"] {
        record_output(&world, id, 1, b"x");
    }
    printed(&world, &["done", "done"]);
    let before = state_text(&world);
    let report = printed(&world, &["prune", "--dry-run"]);
    assert_eq!(report.matches("Would remove").count(), 2);
    assert_eq!(state_text(&world), before);
    printed(&world, &["prune"]);
    assert_eq!(
        ids(&world, &[]),
        ["damaged", "b-young", "c-young", "done", "parked"]
    );
    assert_eq!(
        ["a-newest", "live", "damaged", "orphan"].map(|id| folder(&world, id).exists()),
        [false, true, true, false]
    );
    refused(&world, &["delete", "b-young", "live"], "is running");
    assert!(ids(&world, &[]).contains(&"b-young".to_owned()));
}

#[test]
fn over_the_total_cap_the_oldest_output_goes_and_the_last_screen_stays() {
    let world = World::new();
    world.config("[history]\nmax_total_mib = 1\n");
    for (age, id) in ["old", "new"].into_iter().enumerate() {
        ended(&world, id, 0, |_| {});
        for number in 1..=7 {
            let output = format!(
                "{}\x1b[?1049h{id} {number}\x1b[H\x1b[J\x1b[?1049lbye",
                "\r".repeat(170_000)
            );
            let file =
                fs::File::open(record_output(&world, id, number, output.as_bytes())).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(100 * age as u64 + number))
                .unwrap();
        }
    }
    printed(&world, &["prune"]);
    assert_eq!(printed(&world, &["view", "old"]), "old 7\n");
    let kept = stored::segments(&folder(&world, "new"));
    let numbers: Vec<u64> = kept.iter().map(|segment| segment.number).collect();
    assert_eq!(numbers, [2, 3, 4, 5, 6, 7]);
    assert_eq!(printed(&world, &["prune"]), "Nothing to prune.\n");
}

#[test]
fn removal_follows_no_symlink_and_leaves_the_agents_files() {
    let world = World::new();
    world.config("[history]\nmax_total_mib = 1\n");
    let kept = [
        world.write("outside/00000001.rec", vec![0; 2 << 20]),
        transcript(&world, ".claude", "talk", 0, "plums"),
    ];
    ended(&world, "linked", 0, |record| record.about.enter("talk"));
    ended(&world, "holder", 0, |_| {});
    record_output(&world, "holder", 2, b"x");
    for link in [
        folder(&world, "linked"),
        folder(&world, "orphan"),
        folder(&world, "holder").join("inner"),
    ] {
        symlink(world.home.join("outside"), link).unwrap();
    }
    printed(&world, &["prune"]);
    printed(&world, &["delete", "linked", "holder"]);
    refused(&world, &["delete", "../../../../outside"], "no session");
    let recordings = world.store().recordings_directory();
    fs::remove_dir(&recordings).unwrap();
    symlink(&world.home, &recordings).unwrap();
    refused(&world, &["prune"], "is a symlink");
    assert!(kept.iter().all(|path| path.exists()));
}

#[test]
fn a_wrapper_starts_the_clean_up_once_a_day() {
    let world = World::new();
    world.config("[history]\nkeep_sessions = 0\n");
    ended(&world, "old", 100 * DAY, |_| {});
    let _first = world.puppet("claude");
    until("it is pruned", || ids(&world, &[]).is_empty());
    let marker = world.store().pruned_marker();
    let pruned_at = || marker.metadata().unwrap().modified().unwrap();
    let before = pruned_at();
    quit(world.puppet("claude"));
    assert_eq!(pruned_at(), before);
}

const DOUBTFUL_CONFIGS: [&str; 11] = [
    "[history]\nkeep_days = 3650\n[notify]\nterminal = bell\n",
    "[history]\nkeep_days = '3650'\n",
    "[history]\nkeep_day = 3650\n",
    "[history]\nrecord = 'no'\n",
    "[histroy]\nkeep_days = 3650\n",
    "[notify]\nrecord = false\n",
    "max_total_mib = 100000\n",
    "Keep-Days = 3650\n",
    "[histroy]\nkeep_for = 3650\n",
    "[[tool.vord.storage]]\nrecord = false\n",
    "[[teamwork.rules]]\nop = '!'\ncount = 1\ntext = 'x'\nkeep_days = 3650\n",
];

/// More ended sessions than the defaults keep.
fn crowded() -> World {
    let world = World::new();
    for number in 0..502 {
        ended(&world, &format!("old{number}"), 200 * DAY, |_| {});
    }
    world
}

#[test]
fn settings_that_are_in_doubt_delete_nothing() {
    let world = crowded();
    for config in DOUBTFUL_CONFIGS {
        world.config(config);
        refused(&world, &["prune"], "nothing was removed");
        refused(&world, &["prune", "--recordings"], "nothing was removed");
    }
    let config = world.config("");
    fs::remove_file(&config).unwrap();
    symlink("/unmounted/config.toml", &config).unwrap();
    refused(&world, &["prune"], "leads nowhere");
    assert_eq!(ids(&world, &[]).len(), 502);
}

#[test]
fn a_fault_in_another_section_leaves_the_users_limits_in_force() {
    let world = crowded();
    world.config("colour = 1\n[history]\nkeep_sessions = 501\n[notify]\nterminal = 'bel'\n");
    assert_eq!(printed(&world, &["prune"]).matches("Removed").count(), 1);
}

#[test]
fn settings_that_are_in_doubt_store_no_output_or_prompt() {
    for config in DOUBTFUL_CONFIGS {
        let world = World::new();
        world.config(config);
        quit(converse(&world, &["claude"], "default"));
        let stored = state_text(&world);
        assert!(
            stored.contains("talk") && !stored.contains("plums") && !stored.contains("obeying"),
            "{config}"
        );
    }
}

#[test]
fn a_hooks_setting_that_cannot_be_read_leaves_the_agents_files_alone() {
    for (setting, is_registered) in [("hooks = 'no'", false), ("hook = false", false), ("", true)] {
        let world = World::new();
        world.stub("kimi", "");
        world.config(&format!("[agents.kimi]\n{setting}"));
        assert_eq!(world.run(&["vord-wrap", "kimi"]).code, 0);
        let registry = world.home.join(".kimi-code/plugins/installed.json");
        assert_eq!(registry.exists(), is_registered, "{setting}");
    }
}
