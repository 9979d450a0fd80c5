//! Answers that are given in the live view.

use vord::respond::{Answer, BoxQuestion, Choice};

use super::wrapper::options;
use super::*;

fn answer(box_id: u64, choices: &[Choice], text: Option<&str>) -> Answer {
    Answer {
        choices: choices.to_vec(),
        text: text.map(str::to_owned),
        box_id: Some(box_id),
    }
}

fn numbers(numbers: &[u32]) -> Choice {
    Choice::Options(numbers.to_vec())
}

fn questions(id: u64, asked: &[(&str, bool)]) -> OpenBox {
    let question = |&(text, multiple): &(&str, bool)| BoxQuestion {
        text: text.to_owned(),
        multiple,
        options: options(&["Euro", "Dollar", "Yen"]),
    };
    OpenBox {
        kind: Ask::Question,
        questions: asked.iter().map(question).collect(),
        ..permission(id, asked[0].0)
    }
}

#[test]
fn each_answer_names_its_box_and_the_cursor_goes_on_to_the_next_that_waits() {
    let world = World::new();
    let mut wrappers = [("one", 4), ("two", 3), ("three", 2), ("four", 1)].map(|(name, age)| {
        let wrapper = Wrapper::new(&world, name, age * MINUTE, &[START, PERMISSION]);
        wrapper.show_box(permission(age as u64, &format!("touch {name}")));
        wrapper
    });
    let view = open_view(&world);
    selects(&view, "one");
    view.send("j");
    for (index, name, key) in [(1, "two", "y"), (2, "three", "n"), (3, "four", "2")] {
        read(&view, &format!("touch {name}"));
        view.send(key);
        shows(&view, &format!("{name}: answered"));
        wrappers[index].happen(&[FINISH, START]);
    }
    read(&view, "touch one");
    view.send("tuse staging\r");
    shows(&view, "one: answered no");
    let expected = [
        answer(4, &[Choice::No], Some("use staging")),
        answer(3, &[Choice::Yes], None),
        answer(2, &[Choice::No], None),
        answer(1, &[numbers(&[2])], None),
    ];
    assert_eq!(
        wrappers.each_ref().map(Wrapper::answers),
        expected.map(|it| vec![it])
    );
}

#[test]
fn a_key_never_reaches_a_box_that_has_not_been_on_show() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[PERMISSION]);
    api.show_box(permission(1, "touch first"));
    let web = Wrapper::new(&world, "web", SECOND, &[PERMISSION]);
    web.show_box(permission(1, "touch other"));
    let view = open_view(&world);
    read(&view, "touch first");
    view.send("jy");
    shows(&view, "no box is on show");
    view.send("k");

    // On a busy machine the key may come late, and then it proves nothing.
    let mut id = 1;
    until("an early key is refused", || {
        id += 1;
        let given = api.answers().len();
        api.show_box(permission(id, &format!("touch {id}!")));
        shows(&view, &format!("touch {id}!"));
        view.send("y");
        let is_refused = || view.screen().contains("this box is new");
        until("the key is read", || {
            is_refused() || api.answers().len() > given
        });
        if is_refused() {
            return true;
        }
        selects(&view, "web");
        view.send("g");
        false
    });
    assert!(api.answers().iter().all(|it| it.box_id < Some(id)));
    assert_eq!(web.answers(), []);
}

#[test]
fn a_refusal_is_shown_and_the_cursor_stays() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[PERMISSION]);
    api.show_box(permission(1, "touch first"));
    api.state.lock().refusal = Some("it is another box".to_owned());
    let _web = Wrapper::new(&world, "web", SECOND, &[PERMISSION]);
    let view = open_view(&world);
    read(&view, "touch first");
    view.send("y");
    shows(&view, "api: refused: it is another box");
    selects(&view, "api");
}

#[test]
fn words_that_were_written_for_one_box_do_not_go_to_the_next() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[PERMISSION]);
    api.show_box(permission(1, "touch first"));
    let view = open_view(&world);
    view.wait_for("touch first");
    view.send("tnot there");
    view.wait_for("not there");
    api.show_box(permission(2, "touch second"));
    view.wait_for("touch second");
    view.send("\r");
    shows(&view, "the box that this was written for is gone");
    view.wait_for("not there");
    assert_eq!(api.answers(), []);
}

#[test]
fn questions_take_several_parts_a_multiple_choice_and_a_free_answer() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[PERMISSION]);
    let parts = [("Shown?", false), ("Taken?", true), ("Stored?", false)];
    api.show_box(questions(1, &parts));
    let view = open_view(&world);
    read(&view, "Shown?");
    for (keys, then) in [
        ("1", "2/3 Taken?"),
        ("\x7f", "? keys"),
        ("2", "Shown? Dollar"),
        ("9", "no option 9"),
        ("321", "[x] Euro"),
        ("2", "[ ] Dollar"),
        ("\r", "3/3 Stored?"),
        ("4", "Your answer to api"),
        ("Francs\r", "Stored? Francs"),
    ] {
        view.send(keys);
        shows(&view, then);
    }
    assert_eq!(api.answers(), []);
    view.send("\r");
    shows(&view, "api: answered");

    api.show_box(questions(2, &[("Which one?", false)]));
    read(&view, "Which one?");
    view.send("tPounds\r");
    until("it is answered", || api.answers().len() == 2);
    let choices = [numbers(&[2]), numbers(&[1, 3]), numbers(&[4])];
    let expected = [
        answer(1, &choices, Some("Francs")),
        answer(2, &[], Some("Pounds")),
    ];
    assert_eq!(api.answers(), expected);
}
