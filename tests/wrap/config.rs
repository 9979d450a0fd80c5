//! The config file and the user's rules.

use crate::harness::World;

const MUSE: &str = r#"
[agents.muse]
conversation = 'session ([a-f0-9]+)'
resume = ["muse", "resume", "{id}"]

[[agents.muse.rules]]
name = "spinner"
means = "working"
pattern = '^musing'
"#;

fn warnings(world: &World) -> Vec<String> {
    let ran = world.run(&["vord-wrap", "echo", "ran"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "ran\n"));
    ran.stderr
        .lines()
        .map(|line| line.split_once("config.toml").unwrap().1.to_owned())
        .collect()
}

#[test]
fn an_agent_from_the_config_gets_a_light_from_its_rules() {
    let world = World::new();
    world.config(&format!("\u{feff}{}", MUSE.replace('\n', "\r\n")));
    world.write(
        ".config/vord/rules/muse.toml",
        "[[rules]]\nname = 'box'\nmeans = 'permission'\npattern = '^Allow (.*)\\?'",
    );
    let terminal = world.puppet("muse");
    terminal.obey("echo session beef; echo musing");
    assert_eq!(world.wait_for_state("working")["conversation"], "beef");
    terminal.obey("echo 'Allow make?'");
    assert_eq!(
        world.wait_for_state("needs_you/permission")["detail"],
        "make"
    );
    terminal.obey(r"printf '\033[2J'");
    world.wait_for_state("done");
}

#[test]
fn each_fault_is_named_by_line_and_key_and_costs_only_itself() {
    let world = World::new();
    let rule = |means: &str, pattern: &str| {
        format!("[[agents.a.rules]]\nname = 'x'\nmeans = '{means}'\npattern = '{pattern}'\n")
    };
    world.config(&format!(
        "colour = 1\n[agents.a]\nhooks = 'no'\n{}{}[agents.claude]\nhooks = false",
        rule("working", "("),
        rule("busy", "x")
    ));
    let found = warnings(&world);
    let expected = [
        ":3: agents.a.hooks: invalid type",
        ":7: agents.a.rules.pattern: bad pattern: unclosed group",
        ":10: agents.a.rules.means: unknown variant `busy`",
        ":1: colour: unknown key",
    ];
    assert!(
        found.len() == 4
            && found
                .iter()
                .zip(expected)
                .all(|(line, start)| line.starts_with(start)),
        "{found:#?}"
    );
    world.stub("claude", "echo $#");
    assert_eq!(world.run(&["vord-wrap", "claude"]).stdout, "0\n");
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_the_agent_runs() {
    let world = World::new();
    let utf16: Vec<u8> = "\u{feff}a = 1"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (content, cause) in [
        (b"\n[agents\n".to_vec(), ":2: "),
        (utf16, "UTF-8"),
        (vec![b'#'; 2 << 20], "1 MiB"),
    ] {
        world.write(".config/vord/config.toml", content);
        let found = warnings(&world);
        assert!(found.len() == 2 && found[0].contains(cause), "{found:?}");
        assert!(
            found[1].contains("nothing is recorded or pruned"),
            "{found:?}"
        );
    }
}

#[test]
fn relative_paths_in_vords_variables_hold_after_a_change_of_directory() {
    let mut world = World::new();
    world.set("VORD_CONFIG", "own.toml");
    world.set("VORD_LOG", "log");
    let script = r#"cd /; echo "$VORD_CONFIG $VORD_LOG""#;
    let ran = world.run(&["vord-wrap", "sh", "-c", script]);
    let project = world.project.display();
    assert_eq!(ran.stdout, format!("{project}/own.toml {project}/log\n"));
}

#[test]
fn the_log_takes_an_ignored_error_and_not_the_prompt() {
    let mut world = World::new();
    world.set("VORD_LOG", world.home.join("log"));
    world.set("VORD_SOCKET", "/no/such/socket");
    world.run_with_input(&["vord-hook"], br#"{"prompt":"hunter2"}"#);
    let log = world.read("log");
    assert!(
        log.contains("cannot forward a hook") && !log.contains("hunter2"),
        "{log}"
    );
}
