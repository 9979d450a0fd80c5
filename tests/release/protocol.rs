//! What a wrapper and the programs around it say to each other. Either end may be the older one.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use serde_json::{Value, json};

use super::{STATE, assert_holds, hit_limit, output, shell, start, stored, working};
use crate::harness::World;

/// The control requests, each with the command that sends it and what the session shows afterwards.
fn control_requests() -> Vec<(&'static str, Value, Value)> {
    vec![
        (
            "vord-status set --session ready blocked Why",
            json!({"declare": ["blocked", "Why"]}),
            json!({"state": "needs_you", "detail": "Why"}),
        ),
        (
            "vord-status set --session ready waiting",
            json!({"declare": ["waiting", null]}),
            json!({"state": "handed_off", "detail": "Why"}),
        ),
        (
            "vord-status set --session ready working",
            json!({"declare": ["working", null]}),
            json!({"state": "working"}),
        ),
        (
            "vord-status set --session ready done",
            json!({"declare": ["done", null]}),
            json!({"raw_state": "done"}),
        ),
        (
            "vord-status dismiss ready",
            json!("dismiss"),
            json!({"light": "grey"}),
        ),
        (
            "vord-status set --session ready idle",
            json!({"declare": ["idle", null]}),
            json!({"light": "grey"}),
        ),
        (
            "vord-status set --session ready show This",
            json!({"flag": "This"}),
            json!({"flag": "This"}),
        ),
        (
            "vord-status seen ready",
            json!("seen"),
            json!({"flag": null}),
        ),
        (
            "vord-status park ready",
            json!({"park": true}),
            json!({"state": "paused"}),
        ),
        (
            "vord-status unpark ready",
            json!({"park": false}),
            json!({"light": "grey"}),
        ),
        (
            "vord-history done ready",
            json!({"mark_done": true}),
            json!({}),
        ),
        (
            "vord-status rename ready web",
            json!({"rename": "web"}),
            json!({"name": "web"}),
        ),
    ]
}

/// An HTTP request or response.
struct Message {
    first_line: String,
    receipt: Option<String>,
    body: String,
}

fn read_message(stream: &UnixStream) -> Message {
    let mut reader = BufReader::new(stream);
    let mut head: Vec<String> = Vec::new();
    for line in reader.by_ref().lines() {
        let line = line.unwrap();
        if line.is_empty() {
            break;
        }
        head.push(line);
    }
    let header = |wanted: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        let (_, value) = headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value.to_owned())
    };
    let mut body = vec![0; header("content-length").unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Message {
        first_line: head[0].clone(),
        receipt: header("vord-receipt"),
        body: String::from_utf8(body).unwrap(),
    }
}

/// Posts as the release's commands do.
fn post(socket: &str, path: &str, body: &str) -> Message {
    let mut stream = UnixStream::connect(socket).unwrap();
    let length = body.len();
    let head = format!(
        "POST {path} HTTP/1.1\r\nhost: vord\r\nconnection: close\r\ncontent-length: {length}"
    );
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    read_message(&stream)
}

/// Answers one request as the release's wrapper does, and returns it.
fn serve(listener: &UnixListener, status: &str, headers: &str, body: &str) -> Message {
    let (mut stream, _) = listener.accept().unwrap();
    let request = read_message(&stream);
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status}\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    request
}

fn socket_of(world: &World, session: &Value) -> String {
    let record = world.read(&format!(
        "{STATE}/live/{}.json",
        session["id"].as_str().unwrap()
    ));
    let record: Value = serde_json::from_str(&record).unwrap();
    record["socket"].as_str().unwrap().to_owned()
}

#[test]
fn the_wrapper_takes_the_releases_control_requests() {
    let world = World::new();
    let _stub = start(&world, "ready", &["other"]);
    let socket = socket_of(&world, &world.sessions()[0]);
    for (_, request, shown) in control_requests() {
        let reply = post(&socket, "/control", &request.to_string());
        assert_eq!(
            reply.first_line, "HTTP/1.1 200 OK",
            "{request}: {}",
            reply.body
        );
        assert_holds(&world.sessions()[0], &shown, &request.to_string());
    }
    assert!(output(&world, "vord-history --json").contains(r#""marked_done":true"#));

    let refusal = post(&socket, "/control", r#"{"flag": ""}"#);
    assert!(
        refusal.first_line.starts_with("HTTP/1.1 4"),
        "{}",
        refusal.first_line
    );
    assert!(
        refusal.body.contains("say what there is to see"),
        "{}",
        refusal.body
    );
}

#[test]
fn the_commands_send_control_requests_that_the_release_takes() {
    let world = World::new();
    let _state = stored::Fixture::copy_to(&world);
    let session = world.wait_for_session(|row| row["name"] == "ready");
    let listener = UnixListener::bind(socket_of(&world, &session)).unwrap();
    let exchange = |command: &str, status: &'static str, body: &'static str| {
        let listener = listener.try_clone().unwrap();
        let server = std::thread::spawn(move || serve(&listener, status, "", body));
        (shell(&world, command), server)
    };
    for (command, expected, _) in control_requests() {
        let (ran, server) = exchange(command, "200 OK", "");
        assert_eq!(ran.code, 0, "{ran:?}");
        let request = server.join().unwrap();
        assert_eq!(request.first_line, "POST /control HTTP/1.1");
        assert_eq!(
            serde_json::from_str::<Value>(&request.body).unwrap(),
            expected
        );
    }
    let (ran, _) = exchange("vord-status park ready", "400 Bad Request", "not today");
    assert!(ran.code == 1 && ran.stderr.contains("not today"), "{ran:?}");
}

#[test]
fn the_wrapper_takes_the_releases_hook_and_its_receipt() {
    let world = World::new();
    let _peer = working(&world, "peer");
    let stub = start(&world, "api", &["claude"]);
    let session = world.wait_for_session(|row| row["name"] == "api");
    let socket = socket_of(&world, &session);
    stub.obey(r#"echo "$VORD_SESSION $VORD_SOCKET ${VORD_HOOK##*/}" >~/variables"#);
    let id = session["id"].as_str().unwrap();
    assert_eq!(
        world.read("variables"),
        format!("{id} {socket} vord-hook\n")
    );

    let path = format!("/hook/{}", session["pid"]);
    let prompt =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "own", "prompt": "Go"});
    let note = post(&socket, &path, &prompt.to_string());
    assert_eq!(note.first_line, "HTTP/1.1 200 OK");
    assert!(note.body.contains("peer"), "{}", note.body);
    world.wait_for_session(|row| row["conversation"] == "own" && row["state"] == "working");

    let thanks = post(&socket, "/receipt", &note.receipt.unwrap());
    assert_eq!(thanks.first_line, "HTTP/1.1 200 OK");
    assert_eq!(post(&socket, &path, &prompt.to_string()).body, "");
}

#[test]
fn the_hook_speaks_to_the_releases_wrapper() {
    let mut world = World::new();
    let socket = world.home.join("old.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    world.set("VORD_SOCKET", socket);
    let server = std::thread::spawn(move || {
        let hook = serve(&listener, "200 OK", "vord-receipt: 17\r\n", "a note");
        (hook, serve(&listener, "200 OK", "", ""))
    });
    let ran = world.run_with_input(&["vord-hook"], b"{}");
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "a note"));
    let (hook, receipt) = server.join().unwrap();
    assert_eq!(
        hook.first_line,
        format!("POST /hook/{} HTTP/1.1", std::process::id())
    );
    assert_eq!(hook.body, "{}");
    assert_eq!(receipt.first_line, "POST /receipt HTTP/1.1");
    assert_eq!(receipt.body, "17");
}

/// A wrapper around `ssh` reads these keys from one on the far side.
#[test]
fn the_wrappers_own_report_keeps_its_keys() {
    let world = World::new();
    let stub = start(&world, "api", &["other"]);
    stub.obey("report state=blocked:kind=permission:msg=bWFrZQ==");
    stub.wait_for_bytes("\x1b]7501;state=blocked:app=other:kind=permission:msg=bWFrZQ==:vord=needs_you:reason=permission");
    hit_limit(&stub, "2 hours");
    stub.wait_for_bytes(":vord=limited:resets=");
}

/// Codex asks the user to trust each override by its exact text, and asks again after any change.
#[test]
fn codexs_hook_overrides_keep_their_text() {
    const HANDLER: &str = r#"[{hooks=[{type="command",command="exec /bin/sh -c '[ ! -x \"$VORD_HOOK\" ] || exec \"$VORD_HOOK\"'",timeout=3}]}]"#;
    let events = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PreCompact \
        PostCompact SubagentStart SubagentStop Stop Interrupt";
    let world = World::new();
    world.stub("codex", r#"printf '%s\n' "$@""#);
    let arguments = output(&world, "vord-wrap codex");
    for event in events.split(' ') {
        let wanted = format!("-c\nhooks.{event}={HANDLER}\n");
        assert!(arguments.contains(&wanted), "no {wanted} in {arguments}");
    }
}

/// Wrappers of both releases share these folders, and Kimi's registry names one of them.
#[test]
fn the_plugins_keep_their_places() {
    let world = World::new();
    for (agent, manifest) in [
        ("claude", ".claude-plugin/plugin.json"),
        ("kimi", "kimi.plugin.json"),
    ] {
        world.stub(agent, "");
        output(&world, &format!("vord-wrap {agent}"));
        let path = Path::new(STATE).join("plugins").join(agent).join(manifest);
        assert!(world.home.join(&path).is_file(), "{path:?}");
    }
}
