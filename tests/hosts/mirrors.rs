//! An agent that also shows in a local wrapped `ssh`, and jumping to it.

use vord::record::Kind;

use super::*;

/// A wrapped `ssh` that has recognised Claude by its screen alone.
pub fn plant_mirror(near: &World, destination: &str, event: Event) -> (Lease, Record) {
    near.plant("ssh", |record| {
        record.kind = Kind::Remote;
        record.about.guest = Some("claude".to_owned());
        record.launch.destination = Some(destination.to_owned());
        happen(record, event);
    })
}

#[test]
fn an_agent_behind_a_wrapped_ssh_counts_once_under_any_name_of_its_host() {
    let near = near();
    let far = host(&near, "box");
    symlink(&far.home, near.home.join("hosts/alias")).unwrap();
    let agent = far.stub("kimi", "obey");
    let _other = far.plant("kimi", |record| happen(record, START));
    let agent = agent.to_str().unwrap();
    let wrap = ".cargo/bin/vord-wrap";
    let terminal = near.terminal(&[
        "vord-wrap",
        "ssh",
        "-t",
        "alias",
        wrap,
        "--name",
        "api",
        agent,
    ]);
    terminal.wait_for("obeying");
    terminal.obey(r#"hook '{"hook_event_name":"UserPromptSubmit"}'"#);
    let mirror = near.wait_for_state("working");
    let record = near.store().find(mirror["id"].as_str()).unwrap().record;
    assert_eq!(record.launch.destination.as_deref(), Some("alias"));

    let listing = document(&near, &["--host", "box"]);
    let sessions = listing["sessions"].as_array().unwrap();
    assert_eq!(sessions.len(), 2, "{listing}");
    let row = sessions.iter().find(|it| it["name"] == "api").unwrap();
    assert_eq!(row["via"]["id"], mirror["id"]);
    let said = patiently(&near, &["jump", "box:api"]).stdout;
    assert!(
        said.starts_with(&format!("session {} runs in", record.id)),
        "{said}"
    );
}

#[test]
fn without_a_report_only_the_same_agent_in_the_same_phase_on_that_host_is_taken_for_it() {
    let near = near();
    let far = host(&near, "box");
    let _api = plant(&far, "api", PERMISSION);
    let count = || {
        document(&near, &["--host", "box"])["sessions"]
            .as_array()
            .unwrap()
            .len()
    };
    let _elsewhere = plant_mirror(&near, "other", PERMISSION);
    let _working = plant_mirror(&near, "box", START);
    assert_eq!(count(), 3);
    let _same = plant_mirror(&near, "dev@box", PERMISSION);
    assert_eq!(count(), 3);
    let _second = plant_mirror(&near, "box", PERMISSION);
    assert_eq!(count(), 4);
}

#[test]
fn without_a_wrapped_ssh_jump_prints_the_way() {
    let near = near();
    let far = host(&near, "box");
    let in_pane = |socket: &str, record: &mut Record| {
        record.terminal.program = Some("tmux".to_owned());
        record.terminal.pane = Some("%3".to_owned());
        record.terminal.socket = Some(format!("{}/{socket}", far.home.display()));
    };
    let _api = far.plant("claude", |record| {
        in_pane("tmux.sock", record);
        happen(record, PERMISSION);
    });
    let _web = far.plant("claude", |record| {
        in_pane("$(touch x)", record);
        record.name = Some("web".to_owned());
    });
    let said = patiently(&near, &["jump", "--host", "box"]).stdout;
    let command = format!(
        "`ssh -t box tmux -S {}/tmux.sock attach -t %3`",
        far.home.display()
    );
    assert!(said.contains(&command), "{said}");
    let ran = patiently(&near, &["jump", "--strict", "box:web"]);
    assert!(
        ran.code == 1 && ran.stderr.ends_with("run `ssh box`\n"),
        "{ran:?}"
    );
    assert_eq!(patiently(&near, &["jump", "box:none"]).code, 1);
    assert!(
        patiently(&near, &["jump", "down:api"])
            .stderr
            .contains("refused")
    );
}
