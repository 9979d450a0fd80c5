//! What is told again, when the rules change or the context loses it.

use super::*;

#[test]
fn a_changed_config_is_told_at_once_and_only_once() {
    let mut talk = Conversation::new(CONFIG, &["a"]);
    talk.hook();
    talk.configure(&CONFIG.replace("Two or more", "Not matching"));
    assert_eq!(talk.hook(), "");
    talk.configure("teamwork.instruction = 'New order'");
    check(&talk.hook(), &["New order"], &["Title of a"]);
    assert_eq!(talk.hook(), "");
    talk.configure("");
    assert_eq!(talk.hook() + &talk.hook(), blocks::GUIDANCE_WITHDRAWN);
}

#[test]
fn working_rules_come_alone_and_again_when_they_change() {
    let mut talk = Conversation::new(CONFIG, &[]);
    for rules in ["First\n\n- rule", "Second"] {
        talk.situation.working_rules = Some(rules.into());
        check(&talk.hook(), &[rules], &["Mind", blocks::MANUAL]);
        assert_eq!(talk.hook(), "");
    }
    talk.situation.working_rules = Some(String::new());
    assert_eq!(talk.hook() + &talk.hook(), blocks::RULES_WITHDRAWN);
}

#[test]
fn after_compaction_the_texts_come_again_but_not_the_list_and_changes_keep_waiting() {
    let mut talk = Conversation::new(CONFIG, &["a"]);
    talk.situation.working_rules = Some("Whole cents".into());
    talk.hook();
    talk.told = compose::after_compaction(talk.told);
    check(
        &talk.at(9 * MINUTE, &["b"]),
        &["Whole cents", "Mind the others", blocks::MANUAL],
        &["Title of"],
    );
    check(
        &talk.at(10 * MINUTE, &["b"]),
        &["Title of b", "a has stopped"],
        &["Whole cents"],
    );
}

#[test]
fn a_resume_brings_the_list_only_if_a_compaction_took_it() {
    let mut talk = Conversation::new("", &["a"]);
    talk.hook();
    talk.told = compose::after_compaction(talk.told);
    for times in [1, 0] {
        talk.told = compose::after_resume(talk.told);
        assert_eq!(talk.hook().matches("Title of a").count(), times);
    }
}

#[test]
fn a_conversation_resumed_by_hand_gets_only_what_its_transcript_lacks() {
    let mut talk = Conversation::new(CONFIG, &["a", "b"]);
    talk.situation.working_rules = Some("One\nTwo".into());
    talk.add_item("To do");
    talk.hook();
    talk.at(10 * MINUTE, &["b", "c"]);
    assert_eq!(talk.resume_by_hand(), "");
    for rules in ["One", "One\nTwo"] {
        talk.situation.working_rules = Some(rules.into());
        assert_eq!(
            talk.resume_by_hand(),
            blocks::working_rules(&talk.situation).unwrap()
        );
    }
    talk.situation.peers.clear();
    check(&talk.resume_by_hand(), &[blocks::ALONE], &["Mind"]);
    assert_eq!(talk.resume_by_hand(), "");
}
