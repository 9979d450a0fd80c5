//! The table, and the filters, sorts and groups that all formats share.

use vord::clock::{HOUR, MINUTE, SECOND};
use vord::status::{Declaration, Ending, Failure, WorkerKind};

use super::*;

fn worker(title: &str) -> Event {
    Event::WorkerStarted {
        id: title.to_owned(),
        kind: WorkerKind::Subagent,
        title: Some(title.to_owned()),
    }
}

/// Fifteen sessions, some with wide characters in their titles.
fn busy_day(world: &World) -> Vec<(Lease, Record)> {
    let failed = |failure| Event::TurnEnded(Outcome::Failed(failure), None);
    let asks = |ask, text: &str| Event::BoxOpened(ask, Some(text.to_owned()));
    let reset = Moment::now().unix_time() + 6330 * 1000;
    let waits = Event::Declared(Declaration::Waiting, Some("CI run 4812".to_owned()));
    let rows = [
        (
            "claude",
            "Fix the cart total",
            "shop",
            "fix-cart",
            252,
            vec![START, asks(Ask::Permission, "rm -r build")],
        ),
        (
            "codex",
            "決済フローのリファクタリング",
            "shop",
            "checkout",
            42,
            vec![START, asks(Ask::Question, "Euro or dollar?")],
        ),
        (
            "kimi",
            "Plan the search rewrite",
            "api",
            "search",
            12,
            vec![START, asks(Ask::Plan, "")],
        ),
        (
            "codex",
            "Upgrade the SDK",
            "api",
            "sdk-v4",
            400,
            vec![START, failed(Failure::Auth)],
        ),
        (
            "claude",
            "Write the release notes 🚀",
            "docs",
            "main",
            75,
            vec![START, FINISH],
        ),
        (
            "claude",
            "Migrate the orders table",
            "api",
            "orders",
            900,
            vec![START, failed(Failure::Limit(Some(reset)))],
        ),
        (
            "claude",
            "Review the auth module",
            "api",
            "main",
            200,
            vec![START, worker("Check the tokens")],
        ),
        (
            "kimi",
            "修复登录页面的样式问题",
            "shop",
            "login-css",
            130,
            vec![START],
        ),
        (
            "codex",
            "Speed up the test suite",
            "shop",
            "fast-tests",
            61,
            vec![START],
        ),
        (
            "claude",
            "Profile the importer",
            "etl",
            "main",
            8,
            vec![Event::TurnStarted(Work::Compacting)],
        ),
        (
            "claude",
            "Ship the hotfix",
            "shop",
            "hotfix",
            300,
            vec![waits],
        ),
        (
            "codex",
            "Rename the settings",
            "etl",
            "settings",
            1500,
            vec![START, FINISH],
        ),
        (
            "kimi",
            "Try a new parser",
            "etl",
            "parser",
            600,
            vec![START, Event::TurnEnded(Outcome::Cancelled, None)],
        ),
        ("claude", "scratch", "docs", "main", 30, vec![Event::Ready]),
        (
            "claude",
            "Translate the guide",
            "docs",
            "i18n",
            7400,
            vec![START, Event::Parked(true)],
        ),
    ];
    let plant = |(agent, title, project, branch, age, events): (
        &str,
        &str,
        &str,
        &str,
        i64,
        Vec<Event>,
    )| {
        world.plant(agent, |record| {
            record.about.title = Some(title.to_owned());
            (record.place.project, record.place.branch) =
                (format!("/src/{project}"), Some(branch.to_owned()));
            befall(record, age * SECOND, &events);
        })
    };
    rows.into_iter().map(plant).collect()
}

#[test]
fn fifteen_sessions_take_one_line_each_at_any_width() {
    let world = World::new();
    let _sessions = busy_day(&world);
    for columns in [12, 20, 40, 60, 80, 120] {
        let mut terminal =
            crate::harness::Terminal::open(world.command(&["vord-status"]), [columns, 30, 0, 0]);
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
            columns < 80 || first.contains("waiting 4m") && first.contains("fix-cart"),
            "{screen}"
        );
        assert!(columns < 80 || screen.contains(" in 1h 4"), "{screen}");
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
        (record.name, record.parent) = (Some("child".to_owned()), Some(parent.id.clone()));
        befall(record, SECOND, &[PERMISSION]);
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
            (record.id, record.parent) = (id.to_owned(), Some(parent.to_owned()))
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
        (record.name, record.place.project) = (Some("there".to_owned()), "/src/api".to_owned());
        let terminal = &mut record.terminal;
        [terminal.program, terminal.pane, terminal.socket] =
            ["tmux", "%7", "/a"].map(|text| Some(text.into()));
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
    assert_eq!(
        (
            &json["groups"][3]["light"],
            &json["groups"][3]["counts"]["grey"]
        ),
        (&"green".into(), &2.into())
    );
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
