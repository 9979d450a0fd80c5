//! Each layout of a repository, made by git itself, gives its project and its branch.

use vord::git::Place;

use crate::harness::World;

const GIT_CONFIG: &str = "[user]\nname = dev\nemail = dev@example.com\n\
    [init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n";

/// A home that holds the repository `seed`, after `script` has run in it.
fn world_after(script: &str) -> World {
    let world = World::new();
    world.write(".gitconfig", GIT_CONFIG);
    // The system's own git may be too old for reftables.
    let git = which::which("git").unwrap();
    world.stub("git", &format!(r#"exec '{}' "$@""#, git.display()));
    run(
        &world,
        "git init -q seed; git -C seed commit -q --allow-empty -m start",
    );
    run(&world, script);
    world
}

#[track_caller]
fn run(world: &World, script: &str) -> String {
    let ran = world.run(&["sh", "-ec", &format!("cd; {script}")]);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout.trim().to_owned()
}

fn place(world: &World, directory: &str) -> Place {
    Place::of(&world.home.join(directory))
}

/// The directories, each given with its branch, are in one project of this name.
#[track_caller]
fn assert_project(world: &World, name: &str, directories: &[(&str, Option<&str>)]) {
    let first = place(world, directories[0].0);
    for &(directory, branch) in directories {
        let found = place(world, directory);
        assert_eq!(found.project, first.project, "{directory}");
        assert_eq!(found.project_name(), name, "{directory}");
        assert_eq!(found.branch.as_deref(), branch, "{directory}");
    }
}

const MAIN: Option<&str> = Some("main");
const TAX: Option<&str> = Some("tax");

#[test]
fn a_bare_repository_in_a_hidden_folder_is_named_after_the_folder_around_it() {
    for hidden in [".bare", ".repo"] {
        let world = world_after(&format!(
            "git clone -q --bare seed shop/{hidden}; cd shop; echo 'gitdir: ./{hidden}' >.git
            git worktree add -q main main; git worktree add -q -b tax tax"
        ));
        let places = [("shop", MAIN), ("shop/main", MAIN), ("shop/tax", TAX)];
        assert_project(&world, "shop", &places);
    }
}

#[test]
fn worktrees_of_a_bare_repository_are_one_project() {
    for bare in ["shop.git", "shop/.git", "shop/.bare"] {
        let world = world_after(&format!(
            "git clone -q --bare seed {bare}; cd {bare}
            git worktree add -q ~/one main; git worktree add -q -b tax ~/two"
        ));
        assert_project(&world, "shop", &[("one", MAIN), ("two", TAX)]);
    }
}

#[test]
fn a_separate_git_directory_leaves_the_checkout_its_name() {
    let world = world_after(
        "git clone -q --separate-git-dir shop.git seed shop
        git -C shop worktree add -q -b tax ../second
        git clone -q --separate-git-dir store seed api",
    );
    assert_project(&world, "shop", &[("shop", MAIN), ("second", TAX)]);
    assert_project(&world, "api", &[("api", MAIN)]);
}

#[test]
fn a_submodule_is_a_project_of_its_own_named_after_its_folder() {
    let world = world_after(
        "git clone -q seed shop; cd shop; git submodule -q add --name other ../seed libs/parser
        git -C libs/parser worktree add -q -b tax ~/second",
    );
    let places = [("shop/libs/parser", MAIN), ("second", TAX)];
    assert_project(&world, "parser", &places);
    assert_project(&world, "shop", &[("shop", MAIN), ("shop/libs", MAIN)]);
}

/// Boards are stored under this path, and wrappers of earlier releases find their peers by it.
#[test]
fn a_projects_path_is_its_git_directory_unless_that_is_dot_git() {
    let world = world_after("git clone -q --separate-git-dir store seed shop");
    for (checkout, project) in [("seed", "seed"), ("shop", "store")] {
        let expected = world.home.join(project);
        assert_eq!(place(&world, checkout).project, expected.to_str().unwrap());
    }
}

#[test]
fn a_session_shows_the_projects_name() {
    let world = world_after("git clone -q --separate-git-dir store seed shop");
    let _session = world.puppet("agent");
    world.wait_for_session(|row| row["branch"] == "main");
    let shown = run(&world, "vord-status --template '{project}'");
    assert_eq!(shown, "shop");
}

#[test]
fn jujutsus_workspaces_are_one_project() {
    // Older releases of jj write the path in full.
    let workspaces = "mkdir -p shop/.jj/repo two/.jj two/src three/.jj
        printf ../../shop/.jj/repo >two/.jj/repo; printf %s ~/shop/.jj/repo >three/.jj/repo";
    let others = [("two", None), ("two/src", None), ("three", None)];

    let alone = world_after(workspaces);
    assert_project(&alone, "shop", &[&[("shop", None)], &others[..]].concat());
    assert!(place(&alone, "two/src").checkout.ends_with("/two"));

    let with_git = world_after(&format!("git clone -q seed shop; {workspaces}"));
    assert_project(
        &with_git,
        "shop",
        &[&[("shop", MAIN)], &others[..]].concat(),
    );
}

/// Takes a new repository through the states of HEAD. `options` are for `git init`.
fn follow_head(options: &str) {
    let world = world_after(&format!("git init -q {options} shop"));
    let branch_after = |script: &str| {
        run(&world, &format!("cd shop; {script}"));
        place(&world, "shop").branch.unwrap()
    };
    assert_eq!(branch_after("true"), "main");
    assert_eq!(branch_after("git commit -q --allow-empty -m one"), "main");
    let long = "deep/".repeat(40) + "größe";
    assert_eq!(branch_after(&format!("git switch -qc {long}")), long);
    let many = "for i in $(seq 900); do echo create refs/heads/b$i HEAD; done |
        git update-ref --stdin; git update-ref BISECT_HEAD HEAD";
    assert_eq!(branch_after(many), long);
    assert_eq!(branch_after("git pack-refs --all"), long);
    let commit = run(&world, "git -C shop rev-parse --short=7 HEAD");
    assert_eq!(branch_after("git switch -q --detach"), commit);

    let rebase = "git switch -q main; git commit -q --allow-empty -m two
        git rebase -q --exec false HEAD~ || git worktree add -q -b tax ../second";
    assert_eq!(branch_after(rebase), "main");
    assert_project(&world, "shop", &[("shop", MAIN), ("second", TAX)]);
}

#[test]
fn the_branch_is_read_from_files() {
    follow_head("");
}

#[test]
fn the_branch_is_read_from_reftables() {
    let probe = world_after("true").run(&["git", "init", "--ref-format=reftable"]);
    if probe.code != 0 {
        return eprintln!("skipped: reftables need git 2.45");
    }
    follow_head("--ref-format=reftable");
    follow_head("--ref-format=reftable --object-format=sha256");
}
