//! A one-off listing, of good hosts and bad ones.

use serde_json::json;
use vord::clock::{HOUR, UnixTime};

use super::*;
use crate::harness::{fixtures, until};

/// A host that prints this in place of its listing.
fn host_that_sends(near: &World, name: &str, document: &Value) -> World {
    let far = host_with_rc(near, name, "cat listing; exit");
    far.write("listing", format!("{document}\n"));
    far
}

/// A real listing of one session at a box.
fn sample() -> Value {
    let world = World::new();
    let _session = plant(&world, "api", PERMISSION);
    document(&world, &[])
}

#[test]
fn a_hosts_sessions_join_the_local_ones_and_only_when_asked() {
    let near = near();
    near.config("[status]\nhosts = ['box']");
    let far = host(&near, "box");
    let _local = plant(&near, "web", START);
    let (_lease, record) = plant(&far, "api", PERMISSION);

    let alone = document(&near, &[]);
    assert_eq!(
        (&alone["light"], &alone["hosts"]),
        (&json!("green"), &json!([]))
    );
    assert!(alone["now"].as_i64() >= alone["sessions"][0]["since"].as_i64());
    assert!(connections(&near).is_empty());

    let both = document(&near, &["--hosts", "--host", "box"]);
    assert_eq!(
        both["hosts"],
        json!([{"name": "box", "reachable": true, "error": null}])
    );
    let [first, second] = &both["sessions"].as_array().unwrap()[..] else {
        panic!("{both}");
    };
    assert_eq!(
        (&first["id"], &first["host"]),
        (&json!(record.id), &json!("box"))
    );
    assert!(second["host"].is_null());
    assert!(patiently(&near, &["--hosts"]).stdout.contains("box:api"));
    assert_eq!(
        patiently(&near, &["--hosts", "-f", "line"]).stdout,
        "🟡1 🟢1\n"
    );
    let menu = patiently(&near, &["--hosts", "-f", "swiftbar"]).stdout;
    assert!(
        menu.contains(&format!("param2=box:{}", record.id)),
        "{menu}"
    );
}

#[test]
fn filters_apply_to_far_sessions_but_a_far_pane_is_no_local_one() {
    let near = near();
    let far = host(&near, "box");
    let _local = plant(&near, "api", START);
    let _other = plant(&far, "web", START);
    let _far = far.plant("codex", |record| {
        record.name = Some("api".to_owned());
        record.terminal.program = Some("tmux".to_owned());
        record.terminal.pane = Some("%1".to_owned());
    });
    let listed = |words: &[&str]| {
        let template = ["--sort", "agent", "--template", "{host}/{title}"];
        patiently(&near, &[words, &template].concat()).stdout
    };
    assert_eq!(listed(&["--session", "box:api"]), "box/api\n");
    assert_eq!(listed(&["--host", "box", "--session", "api"]), "/api\n");
    assert_eq!(listed(&["--host", "box", "--agent", "codex"]), "box/api\n");
    assert_eq!(listed(&["--host", "box", "--project"]).lines().count(), 3);
    assert_eq!(listed(&["--host", "box", "--pane", "%1"]), "");
}

#[test]
fn noise_from_a_banner_or_an_rc_file_does_no_harm() {
    let near = near();
    let rc =
        r#"echo 'Authorised use only' >&2; echo '{"motd": 1}'; printf '\033[1m\377no line end'"#;
    let far = host_with_rc(&near, "box", rc);
    let _session = plant(&far, "api", START);
    let ran = patiently(&near, &["--host", "box", "--template", "{title}"]);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("api\n", ""));
    let ran = status(&near, &["explain", "box:api", "--json"]);
    assert!(
        ran.stdout.starts_with("{\"version\":1") && ran.stderr.is_empty(),
        "{ran:?}"
    );
}

#[test]
fn a_bad_host_costs_only_its_own_rows_and_the_cause_is_shown() {
    let near = near();
    let good = host(&near, "good");
    let _session = plant(&good, "api", PERMISSION);
    let denied = "echo Welcome >&2; echo 'dev@box: Permission denied (password).' >&2; exit 255";
    let cases = [
        ("locked", denied, "dev@box: Permission denied (password)."),
        (
            "bare",
            "echo 'sh: vord-status: not found' >&2; exit 127",
            "not installed",
        ),
        (
            "garbage",
            "head -c 9999 /dev/urandom; exit",
            "without an answer",
        ),
        (
            "torn",
            r#"echo '{"version":1,"sessions":[{"id'; exit"#,
            "cannot read",
        ),
        (
            "later",
            r#"echo '{"version":2,"sessions":[]}'; exit"#,
            "later release",
        ),
        ("endless", "exec cat /dev/zero", "more than 2 MiB"),
        (
            "chatty",
            "exec yes 'a line that says nothing, and comes again and again'",
            "more than 2 MiB",
        ),
        ("loud", "yes >&2; exit", "more than 2 MiB"),
        ("rude", r"printf '\033]0;title\007no\n' >&2; exit 1", "no"),
    ];
    for (name, rc, cause) in cases {
        let _far = host_with_rc(&near, name, rc);
        let listing = document(&near, &["--host", name, "--host", "good"]);
        let error = listing["hosts"][0]["error"].as_str().unwrap();
        assert!(
            error.contains(cause) && !error.contains('\x1b'),
            "{name}: {error}"
        );
        assert_eq!(listing["hosts"][0]["reachable"], false);
        assert_eq!(listing["counts"]["amber"], 1);
    }
    let ran = patiently(&near, &["--host", "down", "--host", "good", "-f", "line"]);
    assert_eq!(ran.stdout, "🟡1 (1 host unreachable)\n");
    assert!(
        ran.stderr
            .contains("down is unreachable: ssh: connect to host down")
    );
    let bar = patiently(&near, &["--host", "down", "-f", "waybar"]).stdout;
    assert!(
        bar.contains("(1 host unreachable)") && bar.contains("refused"),
        "{bar}"
    );
}

#[test]
fn a_host_that_hangs_is_given_up_with_all_that_it_started() {
    let near = near();
    let far = host_with_rc(&near, "slow", "sleep 600 & echo $! >pid; wait");
    let ran = status(&near, &["--host", "slow"]);
    assert!(
        ran.code == 0 && ran.stderr.contains("no answer within 2.5 s"),
        "{ran:?}"
    );
    let mut pids = connections(&near);
    pids.extend(far.read("pid").trim().parse::<u32>());
    until("they have ended", || !pids.iter().copied().any(runs));
}

#[test]
fn a_destination_is_never_an_option_or_a_command() {
    let near = near();
    for name in ["-oProxyCommand=x", "dev@-x", "a b", "$(x)", "a;b", ""] {
        let ran = status(&near, &[&format!("--host={name}")]);
        assert!(ran.code == 2 && ran.stderr.contains("--host"), "{ran:?}");
    }
    near.config("[status]\nhosts = ['-oProxyCommand=x']");
    assert!(status(&near, &["--hosts"]).stderr.contains("dash"));
    assert_eq!(
        status(&near, &["peek", "--", "-oProxyCommand=x:api"]).code,
        1
    );
    assert!(connections(&near).is_empty());
}

#[test]
fn times_are_corrected_for_the_hosts_clock() {
    let near = near();
    let mut listing = sample();
    let far_now = Moment::now().unix_time() + -5 * HOUR;
    listing["now"] = json!(far_now);
    listing["sessions"][0]["since"] = json!(far_now + -HOUR);
    listing["sessions"][0]["resets_at"] = json!(far_now + HOUR);
    let _far = host_that_sends(&near, "box", &listing);
    let UnixTime(before) = Moment::now().unix_time();
    let listing = document(&near, &["--host", "box"]);
    let arrival = before..=listing["now"].as_i64().unwrap();
    let time = |name: &str| listing["sessions"][0][name].as_i64().unwrap();
    assert!(arrival.contains(&(time("since") + 3600)), "{listing}");
    assert!(arrival.contains(&(time("resets_at") - 3600)), "{listing}");
}

#[test]
fn what_a_host_sends_stays_text_and_is_bounded() {
    let near = near();
    let mut listing = sample();
    let mut session = listing["sessions"][0].clone();
    session["title"] = json!("#[bg=red] \x1b]0;x\x07".to_owned() + &"é".repeat(200_000));
    session["host"] = Value::Null;
    session["since"] = json!(i64::MIN);
    session["later"] = json!({"list": vec![0; 5000]});
    let mut nameless = session.clone();
    nameless["id"] = json!("../x");
    listing["sessions"] = json!([session, session, nameless, 7]);
    listing["now"] = json!(i64::MAX);
    listing["warnings"] = json!(["\x1b[2Jcannot read"]);
    let _far = host_that_sends(&near, "box", &listing);

    let listing = document(&near, &["--host", "box"]);
    assert!(listing.to_string().len() < 5000);
    assert_eq!(listing["sessions"][0]["host"], "box");
    assert_eq!(
        listing["warnings"][0],
        "box: 3 of its 4 sessions could not be read"
    );
    let bar = patiently(
        &near,
        &["--host", "box", "-f", "tmux", "--template", "{title:9}"],
    );
    assert_eq!(bar.stdout, "##[bg=red… (read error)\n");
    let table = patiently(&near, &["--host", "box"]);
    assert!(table.code == 0 && !(table.stdout + &table.stderr).contains('\x1b'));
}

#[test]
fn the_first_release_can_be_listed_on_its_own_clock_and_no_more() {
    let near = near();
    let far = host_with_rc(&near, "old", "PATH=$HOME/bin:$PATH");
    let stored = fs::read(fixtures().join("release-131e122/status.json")).unwrap();
    let stored: Value = serde_json::from_slice(&stored).unwrap();
    far.write("listing", format!("{stored}\n"));
    far.stub(
        "vord-status",
        r#"[ "$1" != --json ] || exec cat listing
        printf "error: unrecognized subcommand '%s'\n\nUsage: vord-status [OPTIONS]\n" "$1" >&2; exit 2"#,
    );
    let first = &stored["sessions"][0];
    far.stub("date", &format!("echo {}", first["since"]));
    let UnixTime(before) = Moment::now().unix_time();
    let listing = document(&near, &["--host", "old"]);
    let sessions = listing["sessions"].as_array().unwrap();
    assert_eq!(sessions.len(), stored["sessions"].as_array().unwrap().len());
    let session = sessions.iter().find(|it| it["id"] == first["id"]).unwrap();
    assert!(
        session["since"].as_i64().unwrap() >= before - 2,
        "{session}"
    );
    let ran = status(&near, &["send", "old:api", "hi"]);
    assert!(
        ran.code == 3 && ran.stderr.contains("can only list"),
        "{ran:?}"
    );
}
