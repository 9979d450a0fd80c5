//! Replies, pastes and stops in the live view.

use vord::respond::{Action, Delivery};

use super::*;

#[test]
fn pasted_text_never_acts_as_keys() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[PERMISSION]);
    api.show_box(permission(1, "touch first"));
    for paste in [
        "\x1b[200~y\rxq\x1b[201~",
        "\x1b[200~a\x1b[201~y\x1b[201~",
        "yes please",
        "y\ry\r",
    ] {
        let view = open_view(&world);
        read(&view, "touch first");
        view.send(paste);
        shows(&view, "pasted text is not taken as keys");
    }
    let view = open_view(&world);
    view.wait_for_bytes("\x1b[?2004h");
    view.wait_for("touch first");
    view.send("r");
    view.wait_for("Reply to api");
    view.send("\x1b[200~one\r\nq\x1b\r\x1b[201~");
    view.wait_for("2 lines");
    view.send("y\rx\r");
    view.wait_for("4 lines");
    assert!(api.state.lock().actions.is_empty());
    view.send("\r");
    view.wait_for("api: sent");
    assert_eq!(api.prompts()[0].text, "one\nq\ny\nx\n");
}

#[test]
fn a_refused_reply_comes_back_and_is_printed_at_the_end() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[START, FINISH]);
    api.state.lock().refusal = Some("the user has a draft".to_owned());
    let mut view = open_view(&world);
    selects(&view, "api");
    view.send("rGo on 日本\r");
    shows(
        &view,
        "api: refused: the user has a draft (your text is kept)",
    );
    view.send("r");
    view.wait_for("Go on 日本");
    view.send("\x1b[D\x7f\x01Now: \t\r");
    until("it is sent again", || api.prompts().len() == 2);
    view.send("q");
    assert_eq!(view.exit_code(), 0);
    shows(&view, "Your text for api: Now: Go on 本");
    let deliveries: Vec<Delivery> = api.prompts().iter().map(|it| it.delivery).collect();
    assert_eq!(deliveries, [Delivery::AtRest, Delivery::Queued]);
}

#[test]
fn a_working_session_gets_its_reply_queued_and_can_be_stopped() {
    let world = World::new();
    let api = Wrapper::new(&world, "api", MINUTE, &[START]);
    let _web = Wrapper::new(&world, "web", MINUTE, &[START, FINISH]);
    let view = open_view(&world);
    selects(&view, "web");
    view.send("j");
    selects(&view, "api");
    view.send("r\r");
    view.wait_for("the prompt is empty");
    view.send("Then the docs\r");
    view.wait_for("api: queued");
    selects(&view, "web");
    view.send("jx");
    view.wait_for("api: stopped");
    let actions = &api.state.lock().actions;
    assert!(
        matches!(&actions[..], [Action::Send(it), Action::Stop] if it.delivery == Delivery::Queued)
    );
}
