//! Alerts on each channel. When they fire is tested on a virtual clock, beside the detector.

use base64::Engine;
use vord::alert::Alert;
use vord::clock::MINUTE;
use vord::config::notify::{AlertKind, Notify, Program};
use vord::record::Kind;
use vord::status::WorkerKind;
use vord::store::Session;
use vord::summary::Summary;

use super::*;
use crate::harness::{Terminal, until};

const LOG: &str = r#"command = 'echo "$VORD_ALERT $VORD_ALERT_TITLE" >>~/alerts'"#;

fn hit_limit(agent: &Terminal, resets: &str) {
    let message = base64::prelude::BASE64_STANDARD.encode(format!(
        "You've hit your usage limit. Try again in {resets}."
    ));
    agent.obey(&format!(
        "report state=working; report state=error:msg={message}"
    ));
}

/// The alerts before a last one that is raised here, which proves that they have all been decided.
fn alerts_so_far(world: &World, agents: &[&Terminal]) -> Vec<String> {
    for agent in agents {
        agent.obey("vord-status dismiss; vord-status set blocked last");
    }
    until("the last alerts", || {
        world.read("alerts").matches("(question)").count() == agents.len()
    });
    world
        .read("alerts")
        .lines()
        .filter(|line| !line.contains("(question)"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_command_gets_the_session_as_json() {
    let world = World::new();
    world.config("[notify]\ncommand = ['sh', '-c', 'cat >~/draft; mv ~/draft ~/alert']");
    let agent = world.puppet("agent");
    agent.obey("vord-status set blocked Which one");
    until("the alert", || !world.read("alert").is_empty());
    let session: serde_json::Value = serde_json::from_str(&world.read("alert")).unwrap();
    assert_eq!(
        [&session["state"], &session["detail"]],
        ["needs_you", "Which one"]
    );
}

#[test]
fn the_terminal_gets_a_whole_sequence_wrapped_for_tmux_where_needed() {
    let title = "vord: agent needs you (question)";
    for (signal, term, wanted) in [
        ("bell", "tmux-256color", "\n\x07".to_owned()),
        ("osc9", "xterm", format!("\x1b]9;{title}: shop · a;b\x07")),
        (
            "osc777",
            "xterm",
            format!("\x1b]777;notify;{title};shop · a,b\x07"),
        ),
        (
            "osc9",
            "tmux-256color",
            format!("\x1bPtmux;\x1b\x1b]9;{title}: shop · a;b\x07\x1b\\"),
        ),
    ] {
        let mut world = World::new();
        world.set("TERM", term);
        world.config(&format!("[notify]\nterminal = '{signal}'"));
        let agent = world.puppet("agent");
        let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
        status(&world, &["set", "--session", &id, "blocked", "a;\x07b"]);
        agent.wait_for_bytes(wanted);
    }
}

#[test]
fn the_desktop_gets_the_text_as_an_argument_that_is_no_markup() {
    let world = World::new();
    stand_in(&world, Notify::DESKTOP_PROGRAM);
    world.config("[notify]\ndesktop = true");
    let agent = world.puppet("agent");
    agent.obey("vord-status set blocked '<b>$(touch x)'");
    let text = if cfg!(target_os = "macos") {
        "<b>$(touch x)"
    } else {
        "&lt;b&gt;$(touch x)"
    };
    let wanted = format!("[--][vord: agent needs you (question)][shop · {text}]\n");
    until("the notification", || {
        world.read("calls").ends_with(&wanted)
    });
}

#[test]
fn a_limit_is_quiet_unless_it_is_listed() {
    let world = World::new();
    world.config(&format!("[notify]\n{LOG}"));
    let agent = world.puppet("agent");
    hit_limit(&agent, "2 hours");
    world.wait_for_state("limited");
    assert_eq!(alerts_so_far(&world, &[&agent]), [""; 0]);
}

#[test]
fn sessions_that_hit_one_limit_alert_once_and_another_limit_again() {
    let world = World::new();
    world.config(&format!("[notify]\non = ['needs_you', 'limited']\n{LOG}"));
    let agents = ["2 hours", "2 hours", "2 hours", "5 days"].map(|resets| {
        let agent = world.puppet("agent");
        hit_limit(&agent, resets);
        agent
    });
    until("all are limited", || {
        world.sessions().iter().all(|row| row["state"] == "limited")
    });
    until("both alerts", || world.read("alerts").lines().count() >= 2);
    assert_eq!(alerts_so_far(&world, &agents.each_ref()).len(), 2);
}

#[test]
fn all_that_shared_a_limit_raise_one_alert_at_its_end() {
    for (on, expected) in [
        ("", "needs_you vord: agent needs you (limit_ended)"),
        (
            "on = ['needs_you', 'limit_ended']",
            "limit_ended vord: agent is past its limit",
        ),
    ] {
        let world = World::new();
        world.config(&format!("[notify]\n{on}\n{LOG}"));
        let agents = [(); 3].map(|()| world.puppet("agent"));
        for agent in &agents {
            hit_limit(agent, "1 second");
        }
        until("all are amber", || {
            let rows = world.sessions();
            rows.iter().all(|row| row["reason"] == "limit_ended")
        });
        until("an alert", || !world.read("alerts").is_empty());
        assert_eq!(alerts_so_far(&world, &agents.each_ref()), [expected]);
    }
}

#[test]
fn an_alert_names_the_branch_and_has_the_answers_end_only_if_asked() {
    let sent = |answer: bool, events: &[Event]| {
        let mut record = Record::new("claude", Kind::Agent, Moment::now());
        record.place.project = "/src/shop".to_owned();
        record.place.branch = Some("fix-cart".to_owned());
        record.name = Some("api".to_owned());
        let text = "Done. ".repeat(100) + "\nMerge it?";
        record.about.answered(&text);
        happen(&mut record, MINUTE, &[START, Event::Answered(text)]);
        happen(&mut record, MINUTE, events);
        let session = Summary::of(&Session::new(record, true, Moment::now()));
        let world = World::new();
        let path = world.write("alert", "");
        let script = r#"{ echo "$VORD_ALERT_TEXT"; cat; } >"$0""#;
        let words = ["sh", "-c", script, path.to_str().unwrap()];
        let notify = Notify {
            answer,
            command: Some(Program(words.map(str::to_owned).to_vec())),
            ..Notify::default()
        };
        let alert = Alert::new(AlertKind::Done, session, &notify, Moment::now());
        let program = alert.deliveries(&notify).unwrap()[0].start().unwrap();
        program.finish(vord::alert::TIMEOUT).unwrap();
        world.read("alert")
    };
    let server = Event::WorkerStarted {
        id: "server".to_owned(),
        kind: WorkerKind::Command,
        title: None,
    };
    for events in [&[FINISH][..], &[server, FINISH]] {
        let without = sent(false, events);
        assert!(without.starts_with("shop:fix-cart · api\n"), "{without}");
        assert!(!without.contains("Merge"), "{without}");
        let with = sent(true, events);
        let (text, json) = with.split_once('\n').unwrap();
        assert!(text.ends_with("Merge it?"), "{with}");
        assert!(json.contains(r#"Done. Merge it?""#), "{with}");
    }
}

#[test]
fn a_crash_alerts_although_the_wrapper_is_leaving() {
    let world = World::new();
    world.config(&format!("[notify]\non = ['error']\n{LOG}"));
    let mut agent = world.puppet("agent");
    agent.send("kill -9 $$\n");
    assert_eq!(agent.exit_code(), 137);
    until("the alert", || {
        world.read("alerts") == "error vord: agent has failed (crashed)\n"
    });
}

#[test]
fn a_wrapped_shell_leaves_the_alert_to_the_session_typed_into_it() {
    let world = World::new();
    world.config(&format!("[notify]\n{LOG}"));
    world.stub("claude", "obey");
    let shell = world.terminal(&["vord-wrap", "sh", "-c", "vord-wrap claude; :"]);
    shell.wait_for("obeying");
    shell.obey("report state=blocked:kind=permission");
    let mirrored = || {
        world
            .store()
            .live(Moment::now())
            .sessions
            .iter()
            .filter(|one| Summary::of(one).is_owed_attention())
            .count()
    };
    until("the shell mirrors its guest", || mirrored() == 2);
    shell.obey("report state=idle");
    until("the box closes", || mirrored() == 0);
    assert_eq!(
        alerts_so_far(&world, &[&shell]),
        ["needs_you vord: claude needs you (permission)"]
    );
}

#[test]
fn a_command_that_fails_hangs_or_is_missing_disturbs_nothing() {
    let hangs = "'while [ -d \"$HOME\" ]; do sleep 1; done'";
    for command in [
        "'echo noise; echo noise >&2; exit 3'",
        hangs,
        "['no-such-program']",
    ] {
        let world = World::new();
        world.config(&format!("[notify]\ncommand = {command}"));
        let mut agent = world.puppet("agent");
        agent.obey("vord-status set blocked why; vord-status set working");
        world.wait_for_state("working");
        assert_eq!(agent.screen().trim(), "obeying");
        agent.send("exit 0\n");
        assert_eq!(agent.exit_code(), 0);
    }
}

/// Has a Claude finish one turn and open a box in the next, and returns all that its alert sent.
fn sent_on_every_channel(options: &[&str]) -> String {
    let world = World::new();
    stand_in(&world, Notify::DESKTOP_PROGRAM);
    world.config(
        "[notify]\non = ['needs_you']\ndesktop = true\nterminal = 'osc9'\n\
         command = '{ cat; env; } >~/draft; mv ~/draft ~/input'",
    );
    world.stub("claude", "obey");
    let agent = world.terminal(&[&["vord-wrap"], options, &["claude"]].concat());
    agent.wait_for("obeying");
    for (event, fields) in [
        ("UserPromptSubmit", r#""prompt": "SECRET prompt""#),
        ("Stop", r#""last_assistant_message": "SECRET answer""#),
        ("UserPromptSubmit", r#""prompt": "go on""#),
        (
            "SubagentStart",
            r#""agent_id": "a", "agent_type": "SECRET""#,
        ),
    ] {
        let hook = format!(r#"{{"session_id": "c1", "hook_event_name": "{event}", {fields}}}"#);
        agent.obey(&format!("hook '{hook}' >/dev/null"));
    }
    world.wait_for_session(|row| row["last_answer"].is_string() && row["workers"][0].is_object());
    let command = base64::prelude::BASE64_STANDARD.encode("SECRET command");
    agent.obey(&format!(
        "vord-status set show SECRET flag; report state=blocked:kind=permission:msg={command}"
    ));
    agent.wait_for_bytes("\x1b]9;vord: claude needs you");
    until("both programs have run", || {
        !world.read("input").is_empty() && !world.read("calls").is_empty()
    });
    let output = String::from_utf8_lossy(&agent.bytes()).into_owned();
    output + &world.read("calls") + &world.read("input")
}

#[test]
fn an_alert_has_the_prompt_and_the_command_but_not_the_last_answer() {
    let sent = sent_on_every_channel(&[]);
    assert_eq!(sent.matches("SECRET prompt · SECRET command").count(), 3);
    assert!(!sent.contains("SECRET answer"), "{sent}");
}

#[test]
fn under_no_record_no_channel_gets_anything_of_the_conversation() {
    let sent = sent_on_every_channel(&["--no-record"]);
    assert!(!sent.contains("SECRET"), "{sent}");
    let named = sent_on_every_channel(&["--no-record", "--name", "api"]);
    assert!(named.contains("VORD_ALERT_TEXT=shop · api\n"), "{named}");
}

#[test]
fn a_session_that_has_focus_is_silent_also_once_it_has_lost_it() {
    let world = World::new();
    world.config(&format!("[notify]\n{LOG}"));
    // It reads no keys, so it takes its orders from files.
    let script = r#"printf '\033[?1004h'; echo listening
        await() { until [ -e ~/$1 ]; do sleep 0.05; done; }
        await open; report state=blocked:kind=permission
        await close; report state=idle; vord-status set blocked last; await never"#;
    world.stub("agent", script);
    let agent = world.terminal(&["vord-wrap", "agent"]);
    agent.wait_for("listening");
    let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
    let has_focus = || status(&world, &["explain", &id]).contains("has focus");
    agent.send("\x1b[I");
    until("it has focus", has_focus);
    world.write("open", "");
    world.wait_for_state("needs_you/permission");
    agent.send("\x1b[O");
    until("it has lost focus", || !has_focus());
    world.write("close", "");
    world.wait_for_state("needs_you/question");
    status(&world, &["dismiss", &id]);
    status(&world, &["set", "--session", &id, "blocked", "again"]);
    until("an alert", || world.read("alerts").contains("(question)"));
    assert!(!world.read("alerts").contains("(permission)"));
}
