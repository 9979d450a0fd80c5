//! An agent that the user defined in the config before vord bundled it.

use super::*;

fn define(world: &World, name: &str) {
    world.config(&format!(
        "[agents.{name}]\nconversation = 'chat (\\w+)'\nresume = ['{name}', '--own', '{{id}}']\n\
         [[agents.{name}.rules]]\nname = 'own'\nmeans = 'working'\npattern = 'toiling\\z'\n"
    ));
    world.stub(name, NOTES_LAUNCH);
}

fn command(world: &World, words: &[&str]) -> String {
    printed(world, &[&["resume", "it", "--print"], words].concat())
}

#[test]
fn its_rules_give_the_light_and_its_command_resumes_it() {
    for agent in vord::agents::ALL {
        let name = agent.name;
        let world = World::new();
        define(&world, name);
        let terminal = world.terminal(&["vord-wrap", "--name", "it", name, "--model", "large"]);
        terminal.wait_for("obeying");
        terminal.obey("printf toil; echo ing");
        world.wait_for_state("working");
        terminal.obey("echo chat abc123");
        world.wait_for_session(|row| {
            row["raw_state"] != "working" && row["conversation"] == "abc123"
        });
        quit(terminal);
        refused(&world, &["resume", "it"], "--model");
        let expected = format!(" {name} --own abc123 --model large\n");
        assert!(command(&world, &["--", "--model", "large"]).ends_with(&expected));
    }
}

#[test]
fn a_stored_session_resumes_though_vord_finds_no_transcript() {
    for agent in vord::agents::ALL {
        let name = agent.name;
        let world = World::new();
        define(&world, name);
        ended(&world, "it", 0, |record| {
            record.command = name.to_owned();
            record.about.enter("abc123");
        });
        assert_eq!(rows(&world, &[])[0]["replay_only"], false, "{name}");
        assert!(command(&world, &[]).ends_with(&format!(" {name} --own abc123\n")));
    }
}

#[test]
fn a_stored_flag_that_the_command_would_drop_is_named() {
    let world = World::new();
    define(&world, "gemini");
    ended(&world, "it", 0, |record| {
        record.command = "gemini".to_owned();
        record.about.enter("abc123");
        record.launch.flags = vec![vord::record::Flag::bare("--sandbox")];
    });
    refused(&world, &["resume", "it"], "--sandbox");
    assert!(command(&world, &["--", "--sandbox"]).ends_with(" --own abc123 --sandbox\n"));
}
