//! Sessions of anything but a bundled agent.

use super::*;

#[test]
fn shells_and_connections_restart_and_no_command_runs_again() {
    let cases: [(&[&str], Option<&str>); 10] = [
        (
            &["ssh", "-oStrictHostKeyChecking=yes", "box"],
            Some("ssh '-oStrictHostKeyChecking=yes' box"),
        ),
        (&["ssh", "-o", "SetEnv A=deploy", "box"], None),
        (&["zsh", "-i"], Some("zsh -l")),
        (&["bash", "-r"], Some("bash -l -r")),
        (
            &["ssh", "-p", "22", "-A", "box", "-i", "id"],
            Some("ssh -p 22 -A box -i id"),
        ),
        (&["zsh", "-c", "deploy"], None),
        (&["zsh", "deploy.sh"], None),
        (&["ssh", "-t", "box", "deploy"], None),
        (&["ssh", "-oRemoteCommand=deploy", "box"], None),
        (&["deploy"], None),
    ];
    for (words, again) in cases {
        let world = World::new();
        world.stub(words[0], "");
        world.run(&[&["vord-wrap", "--name", "it"], words].concat());
        match again {
            Some(again) => {
                let command = printed(&world, &["resume", "it", "--print"]);
                assert!(command.ends_with(&format!(" {again}\n")), "{command}");
            }
            None => {
                refused(&world, &["resume", "it"], "never run again");
            }
        }
        assert!(!state_text(&world).contains("deploy") || words == ["deploy"]);
    }
}

#[test]
fn an_agent_from_the_config_resumes_by_its_own_command() {
    let world = World::new();
    world.config(
        "[agents.muse]\nconversation = 'chat (\\w+)'\nresume = ['muse', 'resume', '{id}']\n",
    );
    world.stub("muse", NOTES_LAUNCH);
    let terminal = world.puppet("muse");
    terminal.obey("echo chat abc123");
    let id = world.wait_for_session(|row| row["conversation"] == "abc123")["id"].clone();
    quit(terminal);
    assert_eq!(
        relaunch(&world, &[id.as_str().unwrap()])[2..],
        ["resume", "abc123"]
    );
}
