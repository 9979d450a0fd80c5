//! The crate as `cargo package` makes it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

#[test]
fn it_holds_every_file_that_its_code_includes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cargo_home = tempfile::tempdir().unwrap();
    let listed = Command::new(env!("CARGO"))
        .args(["package", "--list", "--allow-dirty", "--offline"])
        .arg("--exclude-lockfile")
        .env("CARGO_HOME", cargo_home.path())
        .current_dir(root)
        .output()
        .unwrap();
    assert!(listed.status.success(), "{listed:?}");
    // The files that cargo makes for the package are not in the checkout.
    let packed: BTreeSet<PathBuf> = String::from_utf8_lossy(&listed.stdout)
        .lines()
        .filter_map(|line| root.join(line).canonicalize().ok())
        .collect();

    let include = Regex::new(r#"(?:include(?:_str|_bytes)?!\(|#\[path =)\s*"([^"]+)""#).unwrap();
    let mut includes = 0;
    for source in &packed {
        if source.extension().is_none_or(|ending| ending != "rs") {
            continue;
        }
        for found in include.captures_iter(&fs::read_to_string(source).unwrap()) {
            let needed = source.with_file_name(&found[1]).canonicalize().unwrap();
            assert!(packed.contains(&needed), "{source:?} needs {needed:?}");
            includes += 1;
        }
    }
    assert!(includes > 0, "no include was found in {packed:?}");
}
