//! The table, and the filters, sorts and groups that all formats share.

use vord::clock::{HOUR, MINUTE, SECOND};
use vord::status::{Declaration, Ending, Failure, WorkerKind};

use super::*;
use crate::harness::Terminal;

fn worker(title: &str) -> Event {
    Event::WorkerStarted {
        id: title.to_owned(),
        kind: WorkerKind::Subagent,
        title: Some(title.to_owned()),
    }
}

/// A session for each row. Some titles have wide characters.
const BUSY_DAY: &str = "\
    claude | shop | fix-cart   | 252  | permission | Fix the cart total
    codex  | shop | checkout   | 42   | question   | 決済フローのリファクタリング
    kimi   | api  | search     | 12   | plan       | Plan the search rewrite
    codex  | api  | sdk-v4     | 400  | auth       | Upgrade the SDK
    claude | docs | main       | 75   | done       | Write the release notes 🚀
    claude | api  | orders     | 900  | limited    | Migrate the orders table
    claude | api  | main       | 200  | subagent   | Review the auth module
    kimi   | shop | login-css  | 130  | working    | 修复登录页面的样式问题
    codex  | shop | fast-tests | 61   | working    | Speed up the test suite
    claude | etl  | main       | 8    | compacting | Profile the importer
    claude | shop | hotfix     | 300  | handed off | Ship the hotfix
    codex  | etl  | settings   | 1500 | done       | Rename the settings
    kimi   | etl  | parser     | 600  | cancelled  | Try a new parser
    claude | docs | main       | 30   | ready      | scratch
    claude | docs | i18n       | 7400 | parked     | Translate the guide";

/// What leads to a state of [`BUSY_DAY`].
fn events_of(state: &str) -> Vec<Event> {
    let fails = |failure| Event::TurnEnded(Outcome::Failed(failure), None);
    let asks = |ask, text: &str| Event::BoxOpened(ask, Some(text.to_owned()));
    let reset = Moment::now().unix_time() + 6330 * SECOND;
    let job = Some("CI run 4812".to_owned());
    match state {
        "permission" => vec![START, asks(Ask::Permission, "rm -r build")],
        "question" => vec![START, asks(Ask::Question, "Euro or dollar?")],
        "plan" => vec![START, asks(Ask::Plan, "")],
        "auth" => vec![START, fails(Failure::Auth)],
        "done" => vec![START, FINISH],
        "limited" => vec![START, fails(Failure::Limit(Some(reset)))],
        "subagent" => vec![START, worker("Check the tokens")],
        "working" => vec![START],
        "compacting" => vec![Event::TurnStarted(Work::Compacting)],
        "handed off" => vec![Event::Declared(Declaration::Waiting, job)],
        "cancelled" => vec![START, Event::TurnEnded(Outcome::Cancelled, None)],
        "ready" => vec![Event::Ready],
        "parked" => vec![START, Event::Parked(true)],
        other => panic!("no state is called {other}"),
    }
}

fn busy_day(world: &World) -> Vec<(Lease, Record)> {
    let mut sessions = Vec::new();
    for row in BUSY_DAY.lines() {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let [agent, project, branch, seconds, state, title] = cells[..] else {
            panic!("not six cells: {row}");
        };
        let age = seconds.parse::<Millis>().unwrap() * SECOND;
        sessions.push(world.plant(agent, |record| {
            record.about.title = Some(title.to_owned());
            record.place.project = format!("/src/{project}");
            record.place.checkout = format!("/src/{project}-{branch}");
            record.place.branch = Some(branch.to_owned());
            happen(record, age, &events_of(state));
        }));
    }
    sessions
}

#[test]
fn fifteen_sessions_take_one_line_each_at_any_width() {
    let world = World::new();
    let _sessions = busy_day(&world);
    for columns in [12, 20, 40, 60, 80, 120] {
        let mut terminal = Terminal::open(world.command(&["vord-status"]), [columns, 30, 0, 0]);
        assert_eq!(terminal.exit_code(), 0);
        let screen = terminal.screen();
        assert_eq!(screen.lines().count(), 17, "{screen}");
        assert!(
            screen
                .lines()
                .all(|line| vord::text::width(line) <= usize::from(columns)),
            "{screen}"
        );
        let first = screen.lines().nth(1).unwrap();
        assert!(
            columns < 40 || first.contains("permission") && first.contains("Fix the cart"),
            "{screen}"
        );
        assert!(
            columns < 80 || first.contains("Fix the cart total › rm -r build"),
            "{screen}"
        );
        assert!(columns < 120 || first.contains("fix-cart"), "{screen}");
        assert!(
            columns < 40 || screen.contains("⏳ limited until "),
            "{screen}"
        );
        assert!(columns < 40 || screen.contains("🏁 done"), "{screen}");
    }
}

#[test]
fn the_most_urgent_comes_first_and_then_the_longest_wait() {
    let world = World::new();
    let _sessions = [
        named(&world, "busy", HOUR, &[START]),
        named(&world, "done", MINUTE, &[START, FINISH]),
        named(&world, "new", SECOND, &[PERMISSION]),
        named(&world, "old", 2 * MINUTE, &[PERMISSION]),
    ];
    assert_eq!(titles(&world, &[]), "old new done busy");
    assert_eq!(titles(&world, &["--sort", "recent"]), "new done old busy");
}

#[test]
fn children_and_workers_stand_under_their_parent_and_an_urgent_child_lifts_it() {
    let world = World::new();
    let _other = named(&world, "other", HOUR, &[START]);
    let (_lease, parent) = named(&world, "parent", SECOND, &[START, worker("helper")]);
    let _child = world.plant("codex", |record| {
        record.name = Some("child".to_owned());
        record.parent = Some(parent.id.clone());
        happen(record, SECOND, &[PERMISSION]);
    });
    let table = status(&world, &[]);
    let places =
        [" parent", "└ helper", "└ child", " other"].map(|text| table.find(text).expect(&table));
    assert!(places.is_sorted(), "{table}");
}

#[test]
fn sessions_that_name_each_other_as_parent_are_all_shown() {
    let world = World::new();
    let _ring = [("a", "b"), ("b", "a"), ("c", "c")].map(|(id, parent)| {
        world.plant("claude", |record| {
            record.id = id.to_owned();
            record.parent = Some(parent.to_owned());
        })
    });
    assert_eq!(status(&world, &[]).lines().count(), 4);
}

#[test]
fn an_ended_session_needs_all_unless_it_crashed() {
    let world = World::new();
    for (name, ending) in [("quit", Ending::Quit), ("crash", Ending::Crashed)] {
        let (mut lease, record) = named(&world, name, MINUTE, &[Event::Exited(ending, Some(1))]);
        lease.close(&record).unwrap();
    }
    assert_eq!(titles(&world, &[]), "crash");
    assert_eq!(titles(&world, &["--all"]), "crash quit");
    status(&world, &["dismiss", "crash"]);
    assert_eq!(titles(&world, &[]), "");
}

#[test]
fn each_filter_keeps_only_its_sessions() {
    let mut world = World::new();
    let _here = named(&world, "here", MINUTE, &[START]);
    let _there = world.plant("codex", |record| {
        record.name = Some("there".to_owned());
        record.place.project = "/src/api".to_owned();
        record.terminal.program = Some("tmux".to_owned());
        record.terminal.pane = Some("%7".to_owned());
        record.terminal.socket = Some("/a".to_owned());
    });
    assert_eq!(titles(&world, &["--project"]), "here");
    assert_eq!(titles(&world, &["--agent", "codex"]), "there");
    assert_eq!(titles(&world, &["--session", "here"]), "here");
    assert_eq!(titles(&world, &["--pane", "%1,%7"]), "there");
    assert_eq!(titles(&world, &["--sort", "project"]), "there here");
    assert_eq!(titles(&world, &["--sort", "agent"]), "here there");
    world.set("TMUX", "/another-server,1,0");
    assert_eq!(titles(&world, &["--pane", "%7"]), "");
}

#[test]
fn each_group_has_the_light_of_its_most_urgent_session() {
    let world = World::new();
    let _sessions = busy_day(&world);
    let line = [
        "--format",
        "line",
        "--group",
        "project",
        "--template",
        "{symbol}{group}",
    ];
    assert_eq!(status(&world, &line), "🟡shop  🟡api  🟡docs  🟢etl\n");
    assert!(status(&world, &["--group", "branch"]).contains("\n⏳ api:orders\n"));
    let json: serde_json::Value =
        serde_json::from_str(&status(&world, &["--json", "--group", "project"])).unwrap();
    assert_eq!(json["groups"][3]["light"], "green");
    assert_eq!(json["groups"][3]["counts"]["grey"], 2);
}

#[test]
fn a_damaged_record_costs_one_warning_and_hides_no_other() {
    let world = World::new();
    let _good = named(&world, "good", SECOND, &[START]);
    world.write(".local/state/vord/live/bad.json", "{\"version\":");
    let ran = run(&world, &[]);
    assert!(
        ran.code == 0 && ran.stdout.contains("good") && ran.stderr.lines().count() == 1,
        "{ran:?}"
    );
}

#[test]
fn a_session_that_will_wake_itself_says_when() {
    let world = World::new();
    let at = Moment::now().unix_time() + 2 * HOUR;
    let wakeup = Event::WakeupSet(Some(at), "Check CI".to_owned());
    let _session = named(&world, "api", MINUTE, &[START, wakeup, FINISH]);
    let table = status(&world, &[]);
    assert!(table.contains("handed off wakes in 1h 5"), "{table}");
}

#[test]
fn at_80_columns_a_long_title_and_the_word_waiting_give_way_to_the_command() {
    let world = World::new();
    let command = "git push --force origin main";
    let asks = Event::BoxOpened(Ask::Permission, Some(command.to_owned()));
    let _session = named(&world, &"A long title ".repeat(6), MINUTE, &[START, asks]);
    let mut terminal = Terminal::open(world.command(&["vord-status"]), [80, 30, 0, 0]);
    assert_eq!(terminal.exit_code(), 0);
    let screen = terminal.screen();
    assert!(screen.contains(&format!("… › {command}")), "{screen}");
    assert!(!screen.contains("waiting"), "{screen}");
    assert!(status(&world, &[]).contains("waiting 1m"));
}

#[test]
fn a_limit_says_when_it_ends() {
    let world = World::new();
    let _sessions = [(2 * HOUR, "%H:%M"), (50 * HOUR, "%b %-d %H:%M")].map(|(left, form)| {
        let at = Moment::now().unix_time() + left;
        let limit = Event::TurnEnded(Outcome::Failed(Failure::Limit(Some(at))), None);
        let session = named(&world, "api", MINUTE, &[START, limit]);
        let utc = jiff::Timestamp::from_second(at.0).unwrap();
        let table = status(&world, &[]);
        let expected = format!("limited until {} ", utc.strftime(form));
        assert!(table.contains(&expected), "{table}");
        session
    });
}

#[test]
fn templates_count_boxes_and_finished_turns_apart() {
    let world = World::new();
    let _sessions = busy_day(&world);
    let line = ["--format", "line", "--template", "{blocked} {done} {amber}"];
    assert_eq!(status(&world, &line), "3 1 4\n");
}

#[test]
fn a_shared_checkout_a_queue_and_a_board_question_are_marked() {
    let world = World::new();
    let (_lease, first) = named(&world, "first", MINUTE, &[START]);
    let _resting = named(&world, "resting", MINUTE, &[Event::Ready]);
    let working = |name: &str, shape: &dyn Fn(&mut Record)| {
        world.plant("codex", |record| {
            record.name = Some(name.to_owned());
            happen(record, SECOND, &[START]);
            shape(record);
        })
    };
    let _child = working("child", &|record| record.parent = Some(first.id.clone()));
    let _apart = working("apart", &|record| {
        record.place.project = "/src/api".to_owned();
        record.place.checkout = "/src/api".to_owned();
        record.queued = 2;
    });
    let table = status(&world, &[]);
    assert!(!table.contains('⇄') && table.contains("» apart"), "{table}");

    let _second = working("second", &|_| {});
    let table = status(&world, &[]);
    assert!(
        table.contains("⇄ second") && table.matches('⇄').count() == 2,
        "{table}"
    );
    assert!(status(&world, &["--agent", "claude"]).contains("⇄ first"));

    let board = |words: &[&str]| {
        let ran = world.run(&[&["vord-peers", "board"], words].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
        status(&world, &[])
    };
    board(&["on"]);
    assert!(!board(&["add", "Round it", "--assign", "user"]).contains('⚑'));
    assert!(!board(&["add", "--question", "Why?", "--assign", "first"]).contains('⚑'));
    let table = board(&["assign", "2", "user"]);
    assert!(
        table.contains("⚑ resting") && table.contains("» apart"),
        "{table}"
    );
    assert!(!board(&["off"]).contains('⚑'));
    board(&["on"]);
    assert!(!board(&["done", "2"]).contains('⚑'));
}
