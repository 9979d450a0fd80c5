//! Exit status, signals, job control and liveness.

use super::{agent_pid, is_running};
use crate::harness::{World, signal, until};

#[test]
fn the_exit_status_is_the_agents_and_decides_how_the_session_ended() {
    let cases = [
        ("exit 0", 0, "archived"),
        ("exit 1", 1, "error"),
        ("exit 42", 42, "error"),
        ("kill $$", 143, "interrupted"),
        ("exit 130", 130, "archived"),
    ];
    for (script, code, state) in cases {
        let world = World::new();
        world.stub("claude", script);
        assert_eq!(world.terminal(&["vord-wrap", "claude"]).exit_code(), code);
        let ran = world.run(&["vord-wrap", "claude"]);
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (code, String::new()));
        assert_eq!(
            world
                .sessions()
                .iter()
                .map(|row| row["state"].clone())
                .collect::<Vec<_>>(),
            [state, state]
        );
    }
}

#[test]
fn a_shells_failing_last_command_is_no_crash() {
    let world = World::new();
    assert_eq!(
        world
            .terminal(&["vord-wrap", "sh", "-c", "exit 3"])
            .exit_code(),
        3
    );
    assert_eq!(world.sessions()[0]["state"], "archived");
}

#[test]
fn only_an_interactive_shell_stays_listed_after_its_end() {
    let world = World::new();
    world
        .terminal(&["vord-wrap", "sh", "-c", "exit"])
        .exit_code();
    let mut shell = world.terminal(&["vord-wrap", "--name", "typed", "sh"]);
    shell.send("exit\n");
    shell.exit_code();
    let listed = |later| {
        world
            .store()
            .listed(false, vord::clock::Moment::now() + later)
            .sessions
    };
    assert_eq!(
        listed(0)
            .iter()
            .map(|session| session.record.title())
            .collect::<Vec<_>>(),
        [Some("typed")]
    );
    assert!(listed(5 * vord::clock::MINUTE).is_empty());
}

#[test]
fn a_missing_agent_exits_127_with_a_hint() {
    let mut world = World::new();
    world.set("PATH", crate::harness::binaries());
    let ran = world.run(&["vord-wrap", "kimi"]);
    assert!(
        ran.code == 127 && ran.stderr.contains("npm install") && ran.stdout.is_empty(),
        "{ran:?}"
    );
    assert!(world.sessions().is_empty());
}

#[test]
fn a_program_that_cannot_start_says_why() {
    let world = World::new();
    world.script("bin/agent", "#!/no/such/interpreter\n");
    let mut terminal = world.terminal(&["vord-wrap", "agent"]);
    assert_eq!(terminal.exit_code(), 127);
    assert!(terminal.screen().contains("cannot run"));
    assert_eq!(
        world
            .run(&["vord-wrap", world.write("plain", "").to_str().unwrap()])
            .code,
        126
    );
}

#[test]
fn signals_are_forwarded() {
    let world = World::new();
    world.stub(
        "claude",
        "trap 'echo got it' USR1; trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done",
    );
    let mut terminal = world.terminal(&["vord-wrap", "claude"]);
    terminal.wait_for("ready");
    signal(terminal.pid(), libc::SIGUSR1);
    terminal.wait_for("got it");
    signal(terminal.pid(), libc::SIGTERM);
    assert_eq!(terminal.exit_code(), 7);
    assert_eq!(world.sessions()[0]["state"], "interrupted");
}

#[test]
fn suspending_gives_the_shell_back_and_fg_resumes_at_the_new_size() {
    for stop in ["kill -STOP $$\n", "kill -TSTP 0\n", "\x1a"] {
        let mut world = World::new();
        world.set("PS1", "prompt>");
        world.stub("claude", "obey");
        let terminal = world.terminal(&["sh", "-i"]);
        terminal.send("vord-wrap claude\n");
        terminal.wait_for("obeying");
        terminal.obey("report state=working");
        terminal.send(stop);
        world.wait_for_state("paused/suspended");
        terminal.wait_for("Stopped");
        terminal.send("echo shell $((40 + 2))\n");
        terminal.wait_for("shell 42");
        terminal.resize([70, 20, 0, 0]);
        terminal.send("fg\n");
        world.wait_for_state("working");
        terminal.obey("stty size");
        terminal.wait_for("20 70");
    }
}

#[test]
fn without_a_job_control_shell_a_stop_is_passed_over() {
    let world = World::new();
    let terminal = world.puppet("claude");
    terminal.obey("kill -TSTP 0; report state=working");
    world.wait_for_state("working");
}

#[test]
fn a_hang_up_leaves_no_orphan_even_of_an_agent_that_ignores_it() {
    for script in ["", "trap '' HUP;"] {
        let world = World::new();
        world.stub(
            "claude",
            &format!("{script} report state=working; exec sleep 60"),
        );
        let mut terminal = world.terminal(&["vord-wrap", "claude"]);
        world.wait_for_state("working");
        let agent = agent_pid(&world);
        terminal.hang_up();
        terminal.exit_code();
        assert!(!is_running(agent));
        assert_eq!(world.wait_for_state("interrupted")["light"], "grey");
    }
}

#[test]
fn a_process_that_keeps_the_terminal_open_does_not_keep_the_wrapper() {
    let world = World::new();
    world.stub("agent", "sleep 60 & echo $! > left; echo last words");
    let mut terminal = world.terminal(&["vord-wrap", "agent"]);
    assert_eq!(
        (terminal.exit_code(), terminal.screen().trim()),
        (0, "last words")
    );
    signal(
        world.read("shop/left").trim().parse().unwrap(),
        libc::SIGKILL,
    );
}

#[test]
fn a_killed_wrapper_reads_as_interrupted_whoever_has_its_pid_and_is_archived_by_the_next() {
    let world = World::new();
    let terminal = world.puppet("claude");
    terminal.obey("report state=working");
    let (id, agent) = (
        world.wait_for_state("working")["id"]
            .as_str()
            .unwrap()
            .to_owned(),
        agent_pid(&world),
    );
    signal(terminal.pid(), libc::SIGKILL);
    until("the agent ends", || !is_running(agent));
    let (store, file) = (world.store(), world.store().live_file(&id));
    let record = std::fs::read_to_string(&file).unwrap();
    std::fs::write(
        &file,
        record.replace(
            &format!("\"pid\":{agent}"),
            &format!("\"pid\":{}", std::process::id()),
        ),
    )
    .unwrap();
    assert_eq!(
        world.wait_for_state("interrupted")["pid"],
        std::process::id()
    );
    let _next = world.puppet("claude");
    until("it is archived", || {
        store.archive_file(&id).exists() && !file.exists()
    });
    assert!(!store.live_directory().join(format!("{id}.sock")).exists());
}
