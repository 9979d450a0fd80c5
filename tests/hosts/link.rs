//! A watcher's link: news, loss, recovery, and its end.

use std::io::Write;

use serde_json::json;

use super::*;
use crate::harness::{signal_group, until};

#[test]
fn a_watcher_follows_a_host_through_a_cut_link_and_a_hanging_one_delays_nothing() {
    let near = near();
    let _slow = host_with_rc(&near, "slow", "exec sleep 600");
    let far = host_with_rc(&near, "box", "echo $$ >pid");
    let (mut lease, mut record) = plant(&far, "api", START);
    let mut watcher = Watcher::start(&near, &["--host", "box", "--host", "slow"]);
    watcher.wait_for(|it| it["light"] == "green");
    happen(&mut record, PERMISSION);
    lease.publish(&record).unwrap();
    watcher.wait_for(|it| it["light"] == "amber");

    let pid = far.read("pid").trim().parse().unwrap();
    far.write(".rc", "echo 'No route to host' >&2; exit 255");
    signal_group(pid, libc::SIGTERM);
    let cut = watcher.wait_for(|it| it["hosts"][0]["error"] == "No route to host");
    assert_eq!(
        (&cut["light"], &cut["counts"]["amber"]),
        (&json!("grey"), &json!(0))
    );
    let row = &cut["sessions"][0];
    assert!(row["unreachable"] == true && row["stale"] == true && row["state"] == "needs_you");

    far.write(".rc", "");
    let back = watcher.wait_for(|it| it["hosts"][0]["reachable"] == true);
    assert_eq!(back["counts"]["amber"], 1);
}

#[test]
fn a_killed_watcher_leaves_no_ssh_behind_not_even_one_that_hangs() {
    let near = near();
    let slow = host_with_rc(&near, "slow", "sleep 600 & echo $! >pid; wait");
    let _far = host(&near, "box");
    let mut watcher = Watcher::start(&near, &["--host", "slow", "--host", "box"]);
    watcher.wait_for(|it| it["hosts"][1]["reachable"] == true);
    let sleeper = eventually(|| {
        slow.read("pid")
            .trim()
            .parse()
            .map_err(|_| "no pid".to_owned())
    });
    let mut pids = vec![sleeper];
    until("each ssh has its guard", || {
        pids.truncate(1);
        pids.extend(vord::os::children(watcher.child.id()));
        pids.len() == 5
    });
    drop(watcher);
    until("they have ended", || !pids.iter().copied().any(runs));
}

#[test]
fn the_far_side_drops_a_request_that_was_held_up_and_ends_with_its_stdin() {
    let far = World::new();
    let _agent = far.puppet("claude");
    let id = far.wait_for_session(|_| true)["id"].clone();
    let mut command = far.command(&["vord-status", "--watch", "--json"]);
    command.env("VORD_LINK", "1");
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut next = |name: &str| loop {
        let mut message: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        if let Some(body) = message.get_mut(name) {
            return body.take();
        }
    };
    let beat = next("vord_beat").as_i64().unwrap();
    let body = json!({"work": {"id": id, "work": {"change": {"rename": "late"}}}});
    let request = json!({"request": {"serial": 1, "beat": beat - 13_000, "body": body}});
    writeln!(stdin, "{request}").unwrap();
    let reply = next("vord_reply").to_string();
    assert!(reply.contains("too long to arrive"), "{reply}");
    assert!(far.sessions()[0]["name"].is_null());
    writeln!(stdin, "\"ping\"").unwrap();
    assert!(next("vord_beat").as_i64().unwrap() >= beat);
    drop(stdin);
    until("it has ended", || server.try_wait().unwrap().is_some());
}

#[test]
fn a_wait_on_a_host_alerts_once_among_several_watchers() {
    let near = near();
    near.config("[notify]\ncommand = 'echo \"$VORD_ALERT\" >>~/alerts'");
    let far = host(&near, "box");
    let (mut lease, mut record) = plant(&far, "api", START);
    happen(&mut record, Event::Ready);
    let mut watchers = [(); 2].map(|()| Watcher::start(&near, &["--alerts", "--host", "box"]));
    let finish = Event::TurnEnded(vord::status::Outcome::Finished, None);
    for (event, state) in [(PERMISSION, "needs_you"), (finish, "done")] {
        happen(&mut record, Event::BoxClosed);
        happen(&mut record, event);
        lease.publish(&record).unwrap();
        until("the alert", || near.read("alerts").contains(state));
        for watcher in &mut watchers {
            watcher.wait_for(|it| it["sessions"][0]["state"] == state);
        }
    }
    assert_eq!(near.read("alerts"), "needs_you\ndone\n");
}
