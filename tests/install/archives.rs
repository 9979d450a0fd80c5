//! Release archives, from the script that packs them to the installer. Most hold stub binaries,
//! which are quick to pack and can be made to fail.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};

use super::INSTALLER;
use crate::harness::{Ran, World, binaries};

const PACKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/install/build-archive.sh");
const BINARIES: [&str; 5] = [
    "vord-hook",
    "vord-wrap",
    "vord-status",
    "vord-peers",
    "vord-history",
];
/// This machine's system, and the other one.
const SYSTEMS: [&str; 2] = if cfg!(target_os = "macos") {
    ["apple-darwin", "unknown-linux-gnu"]
} else {
    ["unknown-linux-gnu", "apple-darwin"]
};

fn host() -> String {
    format!("{ARCH}-{}", SYSTEMS[0])
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A folder of binaries that answer anything with their name and `version`.
fn stubs(world: &World, version: &str) -> PathBuf {
    for name in BINARIES {
        let script = format!("#!/bin/sh\necho {name} {version}\n");
        world.script(&format!("{version}/{name}"), &script);
    }
    world.home.join(version)
}

fn pack(world: &World, from: &Path, target: &str) -> PathBuf {
    // A colon makes GNU tar take a name for another host's.
    let out = "../dev's: downloads";
    let from = text(from);
    let ran = world.run(&[PACKER, "--from", from, "--target", target, "--out", out]);
    assert_eq!(ran.code, 0, "{ran:?}");
    world.project.join(ran.stdout.trim_end())
}

fn checksum_of(archive: &Path) -> PathBuf {
    archive.with_added_extension("sha256")
}

fn install(world: &World, archive: &Path) -> Ran {
    world.run(&[INSTALLER, "--archive", text(archive)])
}

/// Each file and folder in the prefix and in the temporary directory, with its content.
fn snapshot(world: &World) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for folder in [".local", "tmp"] {
        for entry in walkdir::WalkDir::new(world.home.join(folder)) {
            let path = entry.unwrap().into_path();
            let content = fs::read_to_string(&path).unwrap_or_default();
            found.insert(path, content);
        }
    }
    found
}

/// A home that has an earlier release installed.
fn with_old_install() -> World {
    let mut world = World::new();
    let temporary = world.home.join("tmp");
    fs::create_dir(&temporary).unwrap();
    world.set("TMPDIR", temporary);
    let ran = install(&world, &pack(&world, &stubs(&world, "old"), &host()));
    assert!(ran.code == 0 && ran.stderr.is_empty(), "{ran:?}");
    world
}

#[track_caller]
fn assert_refused(world: &World, archive: &Path, saying: &str) {
    let before = snapshot(world);
    let ran = install(world, archive);
    assert_eq!(ran.code, 1, "{ran:?}");
    assert!(ran.stderr.contains(saying), "{ran:?}");
    assert!(ran.stderr.ends_with("nothing was installed\n"), "{ran:?}");
    assert_eq!(snapshot(world), before);
}

#[track_caller]
fn assert_upgraded(world: &World, ran: &Ran) {
    assert_eq!(ran.code, 0, "{ran:?}");
    for (path, content) in snapshot(world) {
        assert!(!content.contains(" old"), "{path:?} is the old one");
        assert!(!text(&path).contains("vord-draft"), "{path:?} is left");
        assert!(!text(&path).contains("vord-install"), "{path:?} is left");
    }
    assert!(world.read(".local/bin/vord-hook").contains("new"));
}

#[test]
fn an_upgrade_leaves_a_running_session_its_light() {
    let world = World::new();
    let from = stubs(&world, "new");
    for name in ["vord-wrap", "vord-hook"] {
        fs::copy(binaries().join(name), from.join(name)).unwrap();
    }
    let archive = pack(&world, &from, &host());
    let name = format!("vord-{}-{}.tar.gz", env!("CARGO_PKG_VERSION"), host());
    assert!(archive.ends_with(name), "{archive:?}");
    assert_eq!(install(&world, &archive).code, 0);
    world.stub("claude", "obey");
    let wrapper = world.home.join(".local/bin/vord-wrap");
    let mut agent = world.terminal(&[text(&wrapper), "claude"]);
    agent.wait_for("obeying");

    let ran = install(&world, &archive);
    assert_eq!(ran.code, 0, "{ran:?}");
    agent.obey(r#"hook '{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"go"}'"#);
    world.wait_for_state("working");
    agent.send("exit 0\n");
    assert_eq!(agent.exit_code(), 0);
}

#[test]
fn an_unpacked_archive_installs_itself() {
    let world = with_old_install();
    let archive = pack(&world, &stubs(&world, "new"), &host());
    let line = r#"tar -xzf - < "$0" && vord-*/install.sh"#;
    assert_upgraded(&world, &world.run(&["sh", "-c", line, text(&archive)]));
}

#[test]
fn a_checksum_may_be_missing_or_saved_on_windows() {
    let world = with_old_install();
    let archive = pack(&world, &stubs(&world, "new"), &host());
    let checksum = checksum_of(&archive);
    let line = fs::read_to_string(&checksum).unwrap().to_uppercase();
    fs::write(&checksum, format!("\u{feff}\r\n{}\r\n", line.trim())).unwrap();
    assert_upgraded(&world, &install(&world, &archive));

    fs::remove_file(checksum).unwrap();
    let ran = install(&world, &archive);
    assert!(
        ran.code == 0 && ran.stderr.contains("not checked"),
        "{ran:?}"
    );
}

#[test]
fn a_bad_download_leaves_the_old_install_whole() {
    let world = with_old_install();
    let archive = pack(&world, &stubs(&world, "new"), &host());
    let whole = fs::read(&archive).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let half = &whole[..whole.len() / 2];
    let all_but_one = &whole[..whole.len() - 1];
    let downloads = [half, all_but_one, &flipped, b"", b"<html>Not Found</html>"];
    for bytes in downloads {
        fs::write(&archive, bytes).unwrap();
        assert_refused(&world, &archive, "does not match");
    }
    fs::write(checksum_of(&archive), "Not Found").unwrap();
    assert_refused(&world, &archive, "holds no SHA-256 checksum");

    fs::remove_file(checksum_of(&archive)).unwrap();
    for bytes in downloads {
        fs::write(&archive, bytes).unwrap();
        assert_refused(&world, &archive, "cut short, damaged or not a .tar.gz");
    }
    fs::remove_file(&archive).unwrap();
    assert_refused(&world, &archive, "cannot read the archive");
    assert_refused(&world, &world.project, "cannot read the archive");
}

#[test]
fn an_archive_of_something_else_is_refused() {
    let world = with_old_install();
    let archive = world.project.join("other.tar.gz");
    world.write("shop/other/bin/vord-hook", "");
    let repack = || world.run(&["tar", "-czf", "other.tar.gz", "other"]);
    repack();
    assert_refused(&world, &archive, "not a release archive of vord");
    world.write("shop/other/TARGET", host());
    repack();
    assert_refused(&world, &archive, "bin/vord-wrap in ");
}

#[test]
fn an_archive_for_another_machine_names_the_right_one() {
    let world = with_old_install();
    let new = stubs(&world, "new");
    let other_system = format!("{ARCH}-{}", SYSTEMS[1]);
    let other_processor = format!("s390x-{}", SYSTEMS[0]);
    for target in [other_system, other_processor] {
        let saying = format!(
            "for {target}, and this machine needs the one for {}",
            host()
        );
        assert_refused(&world, &pack(&world, &new, &target), &saying);
    }
}

#[test]
fn a_fault_in_the_last_binary_replaces_none() {
    let world = with_old_install();
    let new = stubs(&world, "new");
    for (body, saying) in [
        ("", "does not run on this machine"),
        ("echo GLIBC_9 not found >&2; exit 1", "GLIBC_9 not found"),
        (
            r#"[ "$2" != fish ] && echo vord-history new"#,
            "cannot write",
        ),
    ] {
        world.script("new/vord-history", &format!("#!/bin/sh\n{body}\n"));
        assert_refused(&world, &pack(&world, &new, &host()), saying);
    }
}

#[test]
fn an_install_that_is_stopped_leaves_the_old_one_whole() {
    let world = with_old_install();
    let new = stubs(&world, "new");
    let stops = "#!/bin/sh\nkill \"$INSTALLER_PID\"\necho vord-history new\n";
    world.script("new/vord-history", stops);
    let archive = pack(&world, &new, &host());
    let before = snapshot(&world);
    let line = r#"export INSTALLER_PID=$$; exec "$0" --archive "$1""#;
    let ran = world.run(&["sh", "-c", line, INSTALLER, text(&archive)]);
    assert_eq!(ran.code, 1, "{ran:?}");
    assert_eq!(snapshot(&world), before);
}

#[test]
fn the_installer_alone_asks_for_an_archive() {
    let world = World::new();
    fs::copy(INSTALLER, world.project.join("install.sh")).unwrap();
    let ran = world.run(&["sh", "install.sh"]);
    assert!(ran.code == 2 && ran.stderr.contains("--archive"), "{ran:?}");
}
