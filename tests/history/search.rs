//! Several phrases, edited files, and the picker's use of both.

use super::*;

#[test]
fn phrases_are_found_in_any_order_and_all_must_be_there() {
    let world = World::new();
    talked(
        &world,
        "both",
        &(turn("Ripe plums?", "Yes.") + &turn("And?", "Dried figs.")),
    );
    talked(&world, "one", &turn("Ripe plums?", "No."));
    assert_eq!(ids(&world, &["search", "dried figs", "plums"]), ["both"]);
    assert_eq!(ids(&world, &["search", "plums", "figs", "dried"]), ["both"]);
    assert_eq!(
        rows(&world, &["search", "plums", "figs", "dried"])[0]["match"],
        "you: Ripe plums? · claude: Dried figs."
    );
    assert_eq!(
        printed(&world, &["search", "figs dried", "plums"]),
        "No session mentions 'figs dried' and 'plums'.\n"
    );
}

#[test]
fn an_edited_file_is_found_on_each_agent() {
    for (recording, name) in [
        ("claude/edit_permission", "cart.py"),
        ("codex/permission_edit", "notes.md"),
        ("kimi/edit_permission", "rates.txt"),
    ] {
        let world = World::new();
        recorded(&world, recording);
        let found = printed(&world, &["search", name]);
        assert!(
            found.contains("edited: /home/dev/") && found.trim().ends_with(name),
            "{found}"
        );
    }
}

#[test]
fn a_file_that_was_only_read_is_no_hit_nor_is_the_directory_of_an_edit() {
    let world = World::new();
    let call = |name: &str, file: &str| {
        let part = json!({"name": name, "input": {"file_path": world.project.join(file)}});
        format!(
            "{}\n",
            json!({"type": "assistant", "message": {"content": [part]}})
        )
    };
    talked(
        &world,
        "it",
        &(call("Read", "seen.py") + &call("Edit", "src/tax.py")),
    );
    assert_eq!(
        rows(&world, &["search", "shop/src"])[0]["match"],
        "edited: src/tax.py"
    );
    assert!(ids(&world, &["search", "seen.py"]).is_empty());
    assert!(ids(&world, &["search", "shop"]).is_empty());
}

#[test]
fn the_picker_finds_what_search_finds_and_opens_at_it() {
    let world = World::new();
    let filler = "Line.\n".repeat(100);
    talked(
        &world,
        "one",
        &(turn("Ripe plums?", "Certainly.") + &turn("More", &filler)),
    );
    talked(&world, "two", &turn("Figs?", "No."));
    let terminal = world.terminal(&["vord-history"]);
    for (keys, shown) in [
        ("", "2 of 2"),
        ("claude plums", "you: Ripe plums?"),
        ("", "1 of 2 ·"),
        ("\t", "Certainly."),
        ("q", "1 of 2"),
        (" figs", "0 of 2 ·"),
        ("\x15two", "1 of 2 ·"),
        ("\x14", "Figs?"),
    ] {
        terminal.send(keys);
        terminal.wait_for(shown);
    }
}

#[test]
fn the_picker_keeps_its_last_column_whole_at_any_width() {
    let world = World::new();
    ended(&world, "0123456789", 0, |record| {
        record.name = Some("Rework the checkout and all that hangs on it".into());
        record.place.branch = Some("feature/checkout-rework-2".into());
        record.about.enter("deleted");
    });
    for columns in [120, 80, 60, 40] {
        let terminal = Terminal::open(world.command(&["vord-history"]), [columns, 24, 0, 0]);
        terminal.wait_for("Rework the check");
        terminal.wait_for("exited, replay only");
    }
}
