//! Signals and job control reach a wrapped agent as they would a bare one.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use super::{agent_pid, is_running, is_stopped};
use crate::harness::{Terminal, World, signal, signal_group, until};

/// Waits in short steps, since a shell runs its traps only between commands.
const IDLE: &str = "echo obeying; : >ready; while :; do sleep 0.05; done";

fn shell(world: &mut World) -> Terminal {
    world.set("PS1", "prompt>");
    let terminal = world.terminal(&["sh", "-i"]);
    terminal.wait_for("prompt>");
    terminal
}

/// A print run that is a job of its own.
fn print_run(world: &World) -> Child {
    let mut command = world.command(&["vord-wrap", "claude", "-p", "x"]);
    command.process_group(0);
    command.stdin(Stdio::null());
    command.stdout(Stdio::null());
    command.stderr(Stdio::null());
    let wrapper = command.spawn().unwrap();
    until("it is ready", || world.project.join("ready").exists());
    wrapper
}

#[test]
fn a_signal_to_the_whole_process_tree_lets_the_agent_finish_saving() {
    let signals = [
        (libc::SIGTERM, "TERM"),
        (libc::SIGINT, "INT"),
        (libc::SIGQUIT, "QUIT"),
        (libc::SIGUSR1, "USR1"),
    ];
    for (number, name) in signals {
        let world = World::new();
        let save =
            format!(r#"trap "" {name}; echo saving; until [ -e go ]; do sleep 0.05; done; exit 9"#);
        world.stub("claude", &format!("trap '{save}' {name}; {IDLE}"));
        let mut terminal = world.terminal(&["vord-wrap", "claude"]);
        terminal.wait_for("obeying");
        let agent = agent_pid(&world);
        let leader = vord::os::parent(agent).unwrap();
        for pid in [leader, agent, terminal.pid()] {
            signal(pid, number);
        }
        terminal.wait_for("saving");
        world.write("shop/go", "");
        assert_eq!(terminal.exit_code(), 9, "{name}");
    }
}

#[test]
fn a_suspended_job_can_be_killed_also_after_bg() {
    for (command, goes_to_background) in [
        ("vord-wrap claude\n", false),
        ("vord-wrap claude\n", true),
        ("vord-wrap claude -p x\n", false),
    ] {
        let mut world = World::new();
        world.stub("claude", "echo obeying; exec sleep 600");
        let terminal = shell(&mut world);
        terminal.send(command);
        terminal.wait_for("obeying");
        let agent = agent_pid(&world);
        let job = vord::os::children(terminal.pid())[0];
        terminal.send("\x1a");
        terminal.wait_for("Stopped");
        world.wait_for_state("paused/suspended");
        if goes_to_background {
            terminal.send("bg; echo sent $((40 + 2))\n");
            terminal.wait_for("sent 42");
            until("it stops again", || is_stopped(job));
        }
        signal_group(job, libc::SIGTERM);
        signal_group(job, libc::SIGCONT);
        until("both end", || !is_running(agent) && !is_running(job));
        world.wait_for_state("interrupted");
    }
}

#[test]
fn a_job_started_in_the_background_gets_the_line_settings_that_hold_at_fg() {
    let mut world = World::new();
    world.stub("claude", "stty -g >inner; echo finished");
    let terminal = shell(&mut world);
    terminal.send("stty -g >outer; stty -ixon erase '^H'; vord-wrap claude & echo $! >job\n");
    until("it waits for the terminal", || {
        let job = world.read("shop/job").trim().parse();
        job.is_ok_and(is_stopped)
    });
    terminal.send("stty \"$(cat outer)\"; fg\n");
    terminal.wait_for("finished");
    assert_eq!(world.read("shop/inner"), world.read("shop/outer"));
}

#[test]
fn a_print_run_gets_each_signal_once_whether_it_is_sent_to_the_group_or_the_wrapper() {
    let world = World::new();
    let traps = "trap 'echo a >>got' USR1; trap 'echo b >>got' USR2; trap 'exit 0' TERM";
    world.stub("claude", &format!("{traps}; {IDLE}"));
    let mut wrapper = print_run(&world);
    let mut expected = String::new();
    for _ in 0..5 {
        let witnesses = vord::os::children(wrapper.id());
        signal_group(wrapper.id(), libc::SIGUSR1);
        until("the wrapper has dealt with it", || {
            let children = vord::os::children(wrapper.id());
            children.len() == 2 && children != witnesses
        });
        signal(wrapper.id(), libc::SIGUSR2);
        expected += "a\nb\n";
        until(&expected, || world.read("shop/got") == expected);
    }
    signal(wrapper.id(), libc::SIGTERM);
    assert_eq!(wrapper.wait().unwrap().code(), Some(0));
    assert_eq!(world.read("shop/got"), expected);
}

#[test]
fn a_print_run_and_its_wrapper_stop_and_continue_together() {
    let world = World::new();
    world.stub("claude", ": >ready; exec sleep 600");
    let mut wrapper = print_run(&world);
    let agent = agent_pid(&world);
    for (pid, stop) in [(agent, libc::SIGSTOP), (wrapper.id(), libc::SIGTSTP)] {
        signal(pid, stop);
        until("both stop", || {
            is_stopped(agent) && is_stopped(wrapper.id())
        });
        world.wait_for_state("paused/suspended");
        signal(wrapper.id(), libc::SIGCONT);
        until("the agent runs on", || !is_stopped(agent));
        world.wait_for_session(|row| row["state"] != "paused");
    }
    signal(wrapper.id(), libc::SIGTERM);
    assert_eq!(wrapper.wait().unwrap().code(), Some(143));
}

#[test]
fn the_exit_status_survives_a_parent_that_ignores_or_blocks_sigchld() {
    let world = World::new();
    world.stub("claude", "exit 7");
    let command = || {
        let mut command = world.command(&["vord-wrap", "claude"]);
        // SAFETY: these calls are async-signal-safe, and the set is initialised before its use.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGCHLD, libc::SIG_IGN);
                let mut set: libc::sigset_t = std::mem::zeroed();
                libc::sigaddset(&mut set, libc::SIGCHLD);
                libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
                Ok(())
            })
        };
        command
    };
    assert_eq!(Terminal::open(command(), [80, 24, 0, 0]).exit_code(), 7);
    assert_eq!(command().output().unwrap().status.code(), Some(7));
}

#[test]
fn killing_a_suspended_job_ends_the_agent_behind_a_launcher_too() {
    let mut world = World::new();
    world.stub("native", "echo $$ >pid; echo obeying; exec sleep 600");
    world.stub("claude", "native; :");
    let terminal = shell(&mut world);
    terminal.send("vord-wrap claude\n");
    terminal.wait_for("obeying");
    let job = vord::os::children(terminal.pid())[0];
    terminal.send("\x1a");
    terminal.wait_for("Stopped");
    signal_group(job, libc::SIGTERM);
    signal_group(job, libc::SIGCONT);
    let agent = world.read("shop/pid").trim().parse().unwrap();
    until("the agent ends", || !is_running(agent));
}

#[test]
fn after_a_hang_up_the_agent_behind_a_launcher_can_write_while_it_saves() {
    let world = World::new();
    world.write("shop/much", "line of text\n".repeat(20_000));
    let save =
        "while kill -0 $PPID 2>/dev/null; do sleep 0.02; done; sleep 0.1; cat much; : >saved; exit";
    world.stub("native", &format!("trap '{save}' HUP; {IDLE}"));
    world.stub("claude", "native; :");
    let mut terminal = world.terminal(&["vord-wrap", "claude"]);
    terminal.wait_for("obeying");
    terminal.hang_up();
    terminal.exit_code();
    assert!(world.project.join("saved").exists());
}

#[test]
fn a_print_run_gets_a_signal_though_its_witness_was_killed_before() {
    let world = World::new();
    world.stub("claude", ": >ready; exec sleep 600");
    let mut wrapper = print_run(&world);
    let agent = agent_pid(&world);
    let children = vord::os::children(wrapper.id());
    let witness = children.iter().find(|&&child| child != agent).unwrap();
    signal(*witness, libc::SIGTERM);
    until("there is a new witness", || {
        let now = vord::os::children(wrapper.id());
        now.len() == 2 && !now.contains(witness)
    });
    signal(wrapper.id(), libc::SIGTERM);
    assert_eq!(wrapper.wait().unwrap().code(), Some(143));
}
