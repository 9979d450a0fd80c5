//! Notes against the most that a reply holds.

use super::*;

#[test]
fn rules_that_fill_the_budget_go_whole_and_one_unit_more_gives_only_the_path() {
    for (unit, full) in [
        (Unit::Bytes, "é".repeat(5000)),
        (Unit::Utf16, "😀".repeat(5000)),
    ] {
        for rules in [full.clone(), format!("{full}x")] {
            let mut talk = Conversation::new(CONFIG, &["a"]);
            talk.situation.channel.unit = unit;
            talk.situation.working_rules = Some(rules.clone());
            let expected = if rules == full {
                rules
            } else {
                blocks::rules_pointer(&talk.situation)
            };
            assert_eq!(talk.hook(), expected);
            check(
                &talk.hook(),
                &["Title of a", "Mind the others", blocks::MANUAL],
                &[blocks::RULES],
            );
            assert_eq!(talk.hook(), "");
        }
    }
}

#[test]
fn whatever_room_the_rules_leave_every_block_arrives_whole_and_once() {
    for length in 8400..=10_000 {
        let mut talk = Conversation::new(CONFIG, &["a"]);
        talk.situation.working_rules = Some("r".repeat(length));
        talk.add_item("To do");
        let all = talk.hook() + &talk.hook();
        let blocks = [
            blocks::peers(&talk.situation, &[], false),
            blocks::manual(&talk.situation),
            "r".repeat(length),
        ];
        check(
            &all,
            &[
                &blocks[0],
                &blocks[1],
                &blocks[2],
                "- Mind the others\n- Fewer than two",
                "To do",
            ],
            &[],
        );
        assert_eq!(talk.hook(), "");
    }
}

#[test]
fn the_longest_texts_and_any_number_of_rules_still_arrive() {
    let wide = "😀".repeat(500);
    let mut config = format!("[teamwork]\ninstruction = '{}'\n", "😀".repeat(280));
    for number in 0..100 {
        config += &format!(
            "[[teamwork.rules]]\nop = '>'\ncount = 1\ntext = '{number:03}.{}'\n",
            "😀".repeat(96)
        );
    }
    let mut talk = Conversation::new(&config, &[]);
    for number in 0..50 {
        let place = Place {
            cwd: wide.clone(),
            branch: Some(wide.clone()),
            ..talk.situation.own.place.clone()
        };
        talk.situation.peers.push(Peer {
            id: format!("{number:010}"),
            title: wide.clone(),
            place,
            ..Peer::default()
        });
        let assignee = Some(Assignee {
            session: Some("other".into()),
            name: wide.clone(),
        });
        talk.board()
            .add(Item {
                title: wide.clone(),
                is_question: true,
                assignee,
                ..Item::default()
            })
            .unwrap();
    }
    let all: String = (0..12).map(|_| talk.hook()).collect();
    check(&all, &["and 38 more", "and 35 more", blocks::MANUAL], &[]);
    for number in 0..100 {
        check(&all, &[&format!("- {number:03}.")], &[]);
    }
}
