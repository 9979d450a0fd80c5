//! `vord-peers mcp`, started by a wrapped stub as an agent would start it.

use serde_json::{Value, json};

use super::{peers_json, working};
use crate::harness::{Terminal, World};

const SERVE: &str = "vord-peers mcp";
const USUAL: [&str; 4] = ["peers", "send_message", "set_status", "show_to_user"];

fn request(id: u64, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

fn initialize() -> String {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    request(0, "initialize", params)
}

fn parse_lines(text: &str) -> Vec<Value> {
    let lines = text.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Has the stub run `command` with one request after `initialize`. Returns both replies.
fn exchange(world: &World, stub: &Terminal, command: &str, line: &str) -> Vec<Value> {
    world.write("requests", format!("{}\n{line}\n", initialize()));
    stub.obey(&format!("{command} < ~/requests > ~/replies"));
    parse_lines(&world.read("replies"))
}

fn tool_names(reply: &Value) -> Vec<String> {
    let tools = reply["result"]["tools"].as_array().unwrap().iter();
    tools
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .collect()
}

fn listed(world: &World, stub: &Terminal, command: &str) -> Vec<String> {
    tool_names(&exchange(world, stub, command, &request(1, "tools/list", json!({})))[1])
}

/// The tool's text, as an error if it failed.
fn call_by(
    world: &World,
    stub: &Terminal,
    command: &str,
    name: &str,
    arguments: Value,
) -> Result<String, String> {
    let line = request(
        1,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    );
    let result = &exchange(world, stub, command, &line)[1]["result"];
    let text = result["content"][0]["text"].as_str().unwrap().to_owned();
    if result["isError"] == true {
        Err(text)
    } else {
        Ok(text)
    }
}

fn call(world: &World, stub: &Terminal, name: &str, arguments: Value) -> Result<String, String> {
    call_by(world, stub, SERVE, name, arguments)
}

#[test]
fn the_board_is_listed_only_while_it_is_on_and_the_instructions_are_short() {
    let world = World::new();
    let stub = world.puppet("codex");
    assert_eq!(listed(&world, &stub, SERVE), USUAL);
    let off = call(&world, &stub, "board", json!({"action": "list"}));
    assert!(off.unwrap_err().contains("the board is off"));
    world.config("board.enabled = true");
    assert_eq!(listed(&world, &stub, SERVE)[4], "board");

    let hello = &exchange(&world, &stub, SERVE, "")[0]["result"];
    assert_eq!(hello["serverInfo"]["name"], "vord");
    assert!((1..=300).contains(&hello["instructions"].as_str().unwrap().len()));
}

#[test]
fn a_status_and_a_flag_go_to_its_own_session_whatever_the_variable_says() {
    let world = World::new();
    let stub = world.puppet("claude");
    let (_lease, other) = working(&world, "other", |_| {});
    let serve = format!("VORD_SESSION={} {SERVE}", other.id);
    for (state, shown) in [("waiting", "handed_off"), ("blocked", "needs_you")] {
        let arguments = json!({"state": state, "text": "the tests"});
        call_by(&world, &stub, &serve, "set_status", arguments).unwrap();
        let row = world.wait_for_state(shown);
        assert!(
            row["detail"] == "the tests" && row["id"] != other.id,
            "{row}"
        );
    }
    call(&world, &stub, "show_to_user", json!({"text": "out.html"})).unwrap();
    world.wait_for_session(|row| row["flag"] == "out.html");
}

#[test]
fn the_board_and_the_peers_are_those_of_the_session_and_not_of_the_servers_directory() {
    let world = World::new();
    world.config("board.enabled = true");
    let stub = world.puppet("claude");
    let _peer = working(&world, "Tax work", |_| {});
    let elsewhere = r#"sh -c 'cd / && exec vord-peers mcp'"#;
    let call = |name, arguments| call_by(&world, &stub, elsewhere, name, arguments).unwrap();
    assert!(call("peers", json!({})).contains("Tax work"));
    for title in ["Round", "Ship"] {
        call("board", json!({"action": "add", "title": title}));
    }
    call("board", json!({"action": "assign", "number": 1}));
    call("board", json!({"action": "done", "number": 2}));
    assert_eq!(
        call("board", json!({"action": "list"})),
        "  1  todo      Round  (yours)"
    );
    assert_eq!(peers_json(&world, &["board"])["items"][0]["title"], "Round");
}

#[test]
fn a_resting_session_is_offered_and_written_to_only_where_messages_may_go() {
    let world = World::new();
    let stub = world.puppet("claude");
    let resting = world.terminal(&["vord-wrap", "--name", "resting", "claude"]);
    resting.wait_for("obeying");
    let id = &world.wait_for_session(|row| row["name"] == "resting")["id"];
    let send = |text: &str| {
        call(
            &world,
            &stub,
            "send_message",
            json!({"to": id, "text": text}),
        )
    };
    let is_offered = || {
        let text = call(&world, &stub, "peers", json!({})).unwrap();
        text.contains(id.as_str().unwrap())
    };
    assert!(is_offered());
    assert!(send("Which port?").unwrap().contains("The message waits"));
    let inbox = world.run(&["vord-peers", "inbox", "resting"]).stdout;
    assert!(inbox.contains("Which port?"), "{inbox}");
    assert!(send(" ").unwrap_err().contains("empty"));
    assert!(send(&"x".repeat(9000)).unwrap_err().contains("longer than"));

    world.config("teamwork.messages = 'off'");
    assert!(!is_offered());
    assert!(send("Hello").unwrap_err().contains("messages are off"));
}

#[test]
fn outside_a_wrapper_it_has_no_tools_and_no_instructions() {
    let world = World::new();
    let input = format!(
        "{}\n{}\n",
        initialize(),
        request(1, "tools/list", json!({}))
    );
    let ran = world.run_with_input(&["vord-peers", "mcp"], input.as_bytes());
    let replies = parse_lines(&ran.stdout);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    assert!(replies[0]["result"]["instructions"].is_null() && tool_names(&replies[1]).is_empty());
    assert_eq!(world.run(&["vord-peers", "mcp"]).code, 0);
}

#[test]
fn a_nested_agent_that_inherits_the_variables_is_not_the_session() {
    let world = World::new();
    let stub = world.puppet("claude");
    assert_eq!(listed(&world, &stub, SERVE), USUAL);
    let nested = "sh -c 'vord-peers mcp; :'";
    assert!(listed(&world, &stub, nested).is_empty());
    for command in [nested, &format!("CLAUDE_JOB_DIR=/job {nested}")] {
        let shown = call_by(&world, &stub, command, "show_to_user", json!({"text": "x"}));
        assert!(shown.unwrap_err().contains("nothing was done"));
    }
    assert!(world.sessions()[0]["flag"].is_null());
}

#[test]
fn a_session_without_tools_admits_no_server() {
    for (agent, config, count) in [
        ("claude", "agents.claude.tools = false", 0),
        ("kimi", "", 0),
        ("kimi", "agents.kimi.tools = true", USUAL.len()),
        ("codex", "agents.codex.hooks = false", USUAL.len()),
    ] {
        let world = World::new();
        world.config(config);
        let stub = world.puppet(agent);
        assert_eq!(listed(&world, &stub, SERVE).len(), count, "{config}");
    }
}

#[test]
fn bad_arguments_are_named() {
    let world = World::new();
    let stub = world.puppet("claude");
    for (tool, arguments, cause) in [
        (
            "set_status",
            json!({"state": "done", "text": "x"}),
            "`blocked` or `waiting`",
        ),
        (
            "set_status",
            json!({"state": "blocked", "text": 7}),
            "text: invalid type",
        ),
        (
            "set_status",
            json!({"state": "blocked", "text": " "}),
            "say what",
        ),
        ("show_to_user", json!({}), "missing field `text`"),
        (
            "show_to_user",
            json!({"text": "x", "session": "other"}),
            "unknown field `session`",
        ),
        ("board", json!({"action": "off"}), "unknown variant `off`"),
    ] {
        let error = call(&world, &stub, tool, arguments).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn malformed_requests_get_an_error_and_the_server_goes_on() {
    let world = World::new();
    let stub = world.puppet("claude");
    let long = "x".repeat(vord::json::MAX_LINE_BYTES as usize + 1);
    for (line, code) in [
        ("{oops", -32700),
        ("[1, 2]", -32600),
        (r#"{"jsonrpc": "1.0", "id": 1, "method": "ping"}"#, -32600),
        (
            r#"{"jsonrpc": "2.0", "id": null, "method": "ping"}"#,
            -32600,
        ),
        (&long, -32600),
        (&request(1, "invented", json!({})), -32601),
        (&request(1, "tools/call", json!({})), -32602),
        (
            &request(1, "tools/call", json!({"name": "invented"})),
            -32602,
        ),
    ] {
        let lines = format!("{line}\n{}", request(2, "ping", json!({})));
        let replies = exchange(&world, &stub, SERVE, &lines);
        assert_eq!(replies.len(), 3, "{code}: {replies:?}");
        assert!(
            replies.iter().any(|reply| reply["error"]["code"] == code),
            "{replies:?}"
        );
        assert!(
            replies
                .iter()
                .any(|reply| reply["id"] == 2 && reply["result"].is_object())
        );
    }
}

#[test]
fn a_bom_crlf_blank_lines_and_half_an_emoji_lose_no_call() {
    let world = World::new();
    let stub = world.puppet("claude");
    let params = json!({"name": "show_to_user", "arguments": {"text": "cut HALF"}});
    let line = request(1, "tools/call", params).replace("HALF", r"\ud83d");
    exchange(&world, &stub, SERVE, &format!("\r\n\u{feff}{line}\r"));
    assert_eq!(world.sessions()[0]["flag"], "cut \u{fffd}");
}
