//! Every command and flag, and the exit codes.

use super::{output, quit, shell, start, working};
use crate::harness::{World, until};

/// Runs each line of `script` in turn. A line is `COMMAND`, or `COMMAND => TEXT` if it must print
/// that text.
#[track_caller]
fn assert_exits(world: &World, code: i32, script: &str) {
    for line in script.trim().lines() {
        let (command, text) = line.split_once(" => ").unwrap_or((line, ""));
        let ran = shell(world, command);
        assert!(
            ran.code == code && ran.stdout.contains(text),
            "{line}: {ran:?}"
        );
    }
}

#[test]
fn every_binary_describes_itself() {
    let world = World::new();
    for name in ["wrap", "hook", "status", "peers", "history"] {
        let script = format!(
            "vord-{name} --help => vord-{name}
            vord-{name} -h => vord-{name}
            vord-{name} --version => vord-{name}
            vord-{name} -V => vord-{name}"
        );
        assert_exits(&world, 0, &script);
    }
    for name in ["wrap", "status", "peers", "history"] {
        for kind in ["man", "bash", "zsh", "fish"] {
            assert_exits(
                &world,
                0,
                &format!("vord-{name} --generate {kind} => {name}"),
            );
        }
        assert_exits(&world, 2, &format!("vord-{name} --no-such-flag"));
    }
}

#[test]
fn wrap_keeps_its_flags_and_exit_codes() {
    let world = World::new();
    world.write("plain", "");
    assert_exits(
        &world,
        0,
        "vord-wrap --name api --no-hooks --record echo --name x => --name x
        vord-wrap --no-record --record --no-record true
        vord-wrap sh -c 'vord-status --session $VORD_SESSION --template {agent}' => sh
        vord-wrap --uninstall
        echo nonsense | vord-hook
        echo {} | VORD_SOCKET=gone.sock vord-hook",
    );
    assert_exits(&world, 2, "vord-wrap\nvord-wrap --uninstall true");
    assert_exits(&world, 7, "vord-wrap sh -c 'exit 7'");
    assert_exits(&world, 126, "vord-wrap ~/plain");
    assert_exits(&world, 127, "vord-wrap no-such-program");
    assert_exits(&world, 137, "vord-wrap sh -c 'kill -9 $$'; exit $?");
}

#[test]
fn status_keeps_its_selection_and_formats() {
    let mut world = World::new();
    output(&world, "git init -q && git checkout -qb trunk");
    world.set("WEZTERM_PANE", "7");
    world.set("TERM_PROGRAM", "WezTerm");
    quit(working(&world, "gone"));
    let _stub = working(&world, "api");
    assert_exits(
        &world,
        0,
        r#"vord-status => api
        vord-status --all => gone
        vord-status -a => gone
        vord-status --project => api
        vord-status --project ~/shop --agent claude --session api --pane 6,7 => api
        vord-status --sort urgency --group project => shop
        vord-status --sort project --group branch => trunk
        vord-status --sort agent --symbols shapes => ▸
        vord-status --sort recent --symbols ascii -f line => *1
        vord-status --symbols emoji --format line => 🟢1
        vord-status --format table => api
        vord-status --format json => "version":1
        vord-status --format tmux => #[fg=
        vord-status --format zsh => %{
        vord-status --format bash => 🟢1
        vord-status --format fish => 🟢1
        vord-status --format waybar => "class":"green"
        vord-status --format swiftbar => param1=jump
        vord-status --format sketchybar | tr '\t' , => drawing=on,label=🟢1,label.color=0xff
        vord-status --watch | head -n 1 => 🟢1
        vord-status -w --json | head -n 1 => "light":"green"
        vord-status --template '{counts} {symbol} {light} {{{title:3}}}' => 🟢1 🟢 green {api}
        vord-status --template '{amber}{red}{hourglass}{green}{grey}{total}' => 000101
        vord-status --template '{agent} {state} {reason} {project} {branch}' => claude working turn shop trunk
        vord-status --template '-{id} {time} {detail} {cwd} {group}' --group branch => /shop shop:trunk"#,
    );
    for filter in ["--agent codex", "--pane 8", "--project /"] {
        assert_eq!(
            output(&world, &format!("vord-status {filter} --template {{id}}")),
            ""
        );
    }
    assert_exits(
        &world,
        1,
        "vord-status --session nobody\nvord-status --project gone",
    );
    assert_exits(
        &world,
        2,
        "vord-status --format nothing\nvord-status --template {nothing}",
    );
}

#[test]
fn status_keeps_its_commands() {
    let world = World::new();
    let stub = start(&world, "api", &["other"]);
    assert_exits(
        &world,
        0,
        r#"vord-status jump
        vord-status set --session api blocked Which one && vord-status --template {detail} => Which one
        vord-status wait api --until done,needs_you --timeout 1h30m => needs_you
        vord-status jump api
        vord-status explain api => Which one
        vord-status set --session api waiting CI && vord-status wait api --until handed_off --timeout 30s
        vord-status set --session api working && vord-status wait api --until working --timeout 30
        vord-status set --session api done && vord-status wait api --until done --timeout 30000ms
        vord-status set --session api show this && vord-status --json => "flag":"this"
        vord-status seen api && vord-status --json => "flag":null
        vord-status set --session api idle
        vord-status park api api && vord-status --template {state} => paused
        vord-status unpark api && vord-status --json => "light":"grey"
        vord-status dismiss api
        vord-status rename api web && vord-status --template {title} => web
        vord-status explain --agent claude --message 'Weekly limit reached, resets 3pm' => a usage limit
        vord-status doctor
        vord-status tmux feed --all --symbols ascii --help
        vord-status tmux jump --help"#,
    );
    let states = "starting,ready,working,handed_off,needs_you,done,stalled,idle,limited,error,\
        terminating,interrupted,paused,archived";
    assert_exits(&world, 0, &format!("vord-status wait web --until {states}"));
    for target in "tmux zsh bash fish starship waybar sketchybar swiftbar".split(' ') {
        assert_exits(
            &world,
            0,
            &format!("vord-status init {target} => /vord-status"),
        );
    }
    stub.obey(
        "vord-status rename own && vord-status park && vord-status unpark && vord-status seen",
    );
    assert_exits(
        &world,
        124,
        "vord-status wait own --until limited --timeout 10ms",
    );
    quit(stub);
    assert_exits(
        &world,
        1,
        "vord-status wait own --until working
        vord-status set --session own working
        vord-status set blocked outside
        vord-status jump nobody
        vord-status seen nobody
        vord-status explain --agent nobody --message text",
    );
    assert_exits(
        &world,
        2,
        "vord-status wait own --until nothing\nvord-status set nothing\nvord-status init nothing",
    );
    world.config("not toml");
    assert_exits(&world, 1, "vord-status doctor");
}

#[test]
fn peers_keeps_its_commands() {
    let world = World::new();
    assert_exits(&world, 0, "vord-peers");
    let stub = working(&world, "api");
    assert_exits(
        &world,
        0,
        r#"vord-peers --waiting => api
        cd / && vord-peers --all => api
        cd / && vord-peers -a -w => api
        vord-peers rules instruction 'Be brief' && vord-peers rules instruction => Be brief
        vord-peers rules instruction --clear && vord-peers rules --json => "instruction":null
        vord-peers rules add '>=' 2 first && vord-peers rules add --scope all '<' 4 second
        vord-peers rules add --scope project = 1 third && vord-peers rules => third
        vord-peers rules remove 1 && vord-peers rules --json => "rules":[{"scope":"all"
        vord-peers board on
        vord-peers board add Sweep --why Dust --assign api => 1
        vord-peers board add --question Why --assign user => 2
        vord-peers board add -q How => 3
        vord-peers board assign 1 nobody && vord-peers board => Dust
        vord-peers board done 1"#,
    );
    stub.obey("vord-peers board assign 2; vord-peers board assign 3 me");
    let board = output(&world, "vord-peers board --json");
    assert_eq!(board.matches(r#""name":"api""#).count(), 2, "{board}");
    assert_exits(
        &world,
        1,
        "vord-peers board done 1
        vord-peers rules remove 9
        vord-peers rules add '>' 0 never",
    );
    assert_exits(&world, 2, "vord-peers board add");
    assert_exits(&world, 0, "vord-peers board off");
}

#[test]
fn history_keeps_its_commands() {
    let world = World::new();
    let stub = working(&world, "api");
    stub.obey("echo Nine plums");
    quit(stub);
    assert_exits(
        &world,
        0,
        r#"vord-history => api
        vord-history --project => api
        vord-history list --project ~/shop --json => "name":"api"
        vord-history search the plums --project ~/shop => api
        vord-history search nowhere --json => "sessions":[]
        vord-history view api => Nine plums
        vord-history view api --text => Nine plums
        vord-history export api => {"version":2,"width":100,"height":30
        vord-history resume api --print => --permission-mode plan --resume talk
        vord-history continue api --print --yes --conversation talk -- --model opus => --model opus
        vord-history resume api --print -y --in ~/bin => /bin
        vord-history restore
        vord-history restore --all
        vord-history done api && vord-history --json => "marked_done":true
        vord-history done api --undo && vord-history --json => "marked_done":false
        vord-history prune --dry-run
        vord-history prune --recordings
        vord-history prune && vord-history => api"#,
    );

    let id = world.sessions()[0]["id"].as_str().unwrap().to_owned();
    let mut again = world.terminal(&["vord-wrap", "--continues", &id, "claude"]);
    again.wait_for("obeying");
    until("the session is live again", || {
        output(&world, "vord-status --template {id}").contains(&id)
    });
    assert_exits(
        &world,
        1,
        "vord-history delete api\nvord-history view nobody",
    );
    again.send("exit 5\n");
    assert_eq!(again.exit_code(), 5);

    assert_exits(&world, 2, "vord-history delete\nvord-history search");
    assert_exits(
        &world,
        0,
        r#"vord-history delete api && vord-history --json => "sessions":[]"#,
    );
}
