//! Agents that a script, `env` or another launcher starts.

use super::*;

/// The command that would resume the session `it`, after vord-wrap's `--continues ID`.
fn resume_command(world: &World) -> String {
    let line = printed(world, &["resume", "it", "--print"]);
    let (_, rest) = line.split_once("--continues ").unwrap();
    let (_id, command) = rest.split_once(' ').unwrap();
    command.replace(" --permission-mode default --resume talk\n", "")
}

// macOS shows no variables of its own /bin/sh, which the stub is.
#[cfg(target_os = "linux")]
mod account {
    use super::*;

    /// Starts the stub Claude with the account `work`. `how` is `exec` or nothing.
    fn launcher(world: &World, path: &str, how: &str) {
        let script = format!(
            "#!/bin/sh\necho ran >>~/launched\nexport CLAUDE_CONFIG_DIR=~/work\n\
         {how} ~/bin/claude \"$@\"\nexit $?\n"
        );
        world.script(path, &script);
        transcript(world, "work", "talk", 0, "plums");
    }

    /// Runs a session through one prompt, until vord knows that its account is `work`.
    fn converse_at_work(world: &World, words: &[&str]) {
        let terminal = converse(world, words, "default");
        until("the account is learned", || {
            let record = world.store().find(Some("it")).unwrap().record;
            record.launch.account.unwrap().directory.ends_with("/work")
        });
        quit(terminal);
    }

    fn assert_resumes_at_work(world: &World) {
        let launch = relaunch(world, &["it"]);
        assert_eq!(launch[1], world.home.join("work").to_str().unwrap());
        assert_eq!(
            launch[2..],
            ["--permission-mode", "default", "--resume", "talk"]
        );
        assert_eq!(world.read("launched"), "ran\nran\n");
        assert_eq!(rows(world, &[])[0]["agent"], "claude");
    }

    #[test]
    fn a_script_with_the_agents_name_may_move_the_account() {
        for how in ["exec", ""] {
            let world = World::new();
            launcher(&world, "scripts/claude", how);
            converse_at_work(&world, &["../scripts/claude"]);
            assert_resumes_at_work(&world);
        }
    }

    #[test]
    fn a_launcher_is_named_by_a_flag_or_in_the_config_and_runs_the_resume() {
        for words in [&["--as", "claude", "claude-work"][..], &["claude-work"]] {
            let world = World::new();
            if words.len() == 1 {
                world.config("[agents.claude-work]\nas = 'claude'");
            }
            launcher(&world, "bin/claude-work", "exec");
            converse_at_work(&world, words);
            world.config("");
            assert_resumes_at_work(&world);
        }
    }

    #[test]
    fn kimis_plugin_goes_into_the_account_that_a_script_chose_and_leaves_it_again() {
        let world = World::new();
        world.write("work/config.toml", "");
        world.stub("kimi", "obey");
        world.stub(
            "kimi-work",
            r#"export KIMI_CODE_HOME=~/work; kimi "$@"; exit 0"#,
        );
        let terminal = world.terminal(&["vord-wrap", "--as", "kimi", "kimi-work"]);
        terminal.wait_for("obeying");
        let is_registered = || world.read("work/plugins/installed.json").contains("vord");
        until("it is registered", is_registered);
        quit(terminal);
        assert_eq!(world.run(&["vord-wrap", "--uninstall"]).code, 0);
        assert!(!is_registered());
    }
}

#[test]
fn env_is_seen_through_and_comes_back_with_the_resume() {
    let mut world = World::new();
    world.set("GONE", "1");
    transcript(&world, "work", "talk", 0, "plums");
    let words = "env -u GONE MODEL=small CLAUDE_CONFIG_DIR=../work claude";
    let terminal = converse(&world, &Vec::from_iter(words.split(' ')), "default");
    terminal.obey(r#"echo "got ${GONE-nothing} and $MODEL""#);
    terminal.wait_for("got nothing and small");
    quit(terminal);
    let account = world.project.join("../work");
    let expected = format!(
        "env -u GONE 'MODEL=small' 'CLAUDE_CONFIG_DIR={}' claude",
        account.display()
    );
    assert_eq!(resume_command(&world), expected);
    assert_eq!(relaunch(&world, &["it"]).last().unwrap(), "talk");
}

#[test]
fn an_emptied_environment_still_gets_the_hooks() {
    let world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    let home = format!("HOME={}", world.home.display());
    let path = format!("PATH={}/bin:/usr/bin:/bin", world.home.display());
    let terminal = converse(&world, &["env", "-i", &home, &path, "claude"], "default");
    terminal.obey(r#"echo "zone ${TZ-unset}""#);
    terminal.wait_for("zone unset");
}

#[test]
fn a_secret_variable_is_not_stored_and_is_asked_about_unless_it_is_set() {
    let mut world = World::new();
    transcript(&world, ".claude", "talk", 0, "plums");
    quit(converse(
        &world,
        &["env", "MY_KEY=1swordfish", "claude"],
        "default",
    ));
    assert!(!state_text(&world).contains("swordfish"));
    refused(&world, &["resume", "it"], "ran with MY_KEY, which");
    world.set("MY_KEY", "another");
    assert_eq!(resume_command(&world), "claude");
}

#[test]
fn env_before_any_other_command_stays_a_command() {
    let world = World::new();
    let ran = world.run(&["vord-wrap", "env", "A=b", "sh", "-c", "echo $A"]);
    assert_eq!(ran.stdout, "b\n");
    assert_eq!(rows(&world, &[])[0]["agent"], "env");
}

#[test]
fn a_launchers_words_reach_up_to_the_agents_name_and_hold_no_prompt() {
    let cases = [
        (
            "skip 2 -y . claude go --tools Read",
            "skip 2 -y . claude --tools Read",
        ),
        (
            "fetch @anthropic-ai/claude-code@2 go",
            "fetch @anthropic-ai/claude-code@2",
        ),
        ("mine --model claude go", "mine --model claude"),
    ];
    for (launch, expected) in cases {
        let world = World::new();
        transcript(&world, ".claude", "talk", 0, "plums");
        world.stub("skip", r#"shift $(($1 + 1)); exec "$@""#);
        world.stub("fetch", r#"shift; exec claude "$@""#);
        world.stub("mine", r#"exec claude "$@""#);
        let words: Vec<&str> = ["--as", "claude"]
            .into_iter()
            .chain(launch.split(' '))
            .collect();
        quit(converse(&world, &words, "default"));
        assert_eq!(resume_command(&world), format!("--as claude {expected}"));
    }
}

#[test]
fn a_launcher_that_comes_back_through_vord_makes_no_second_session() {
    for call in ["~/shims/claude", "vord-wrap claude"] {
        let world = World::new();
        world.script("shims/claude", "#!/bin/sh\nexec vord-wrap claude \"$@\"\n");
        world.stub("mine", &format!(r#"exec {call} "$@""#));
        quit(converse(&world, &["--as", "claude", "mine"], "default"));
        assert_eq!(rows(&world, &[]).len(), 1, "{call}");
    }
}

#[test]
fn an_unknown_agent_is_refused_as_a_flag_and_skipped_in_the_config() {
    let world = World::new();
    world.stub("mine", "echo started");
    let ran = world.run(&["vord-wrap", "--as", "cloud", "mine"]);
    assert!(ran.code == 1 && ran.stdout.is_empty(), "{ran:?}");
    assert!(ran.stderr.contains("'cloud' is no known agent"), "{ran:?}");
    world.config("[agents.mine]\nas = 'cloud'");
    let ran = world.run(&["vord-wrap", "mine"]);
    assert_eq!(ran.stdout, "started\n");
    assert!(ran.stderr.contains("agents.mine.as: 'cloud'"), "{ran:?}");
}
