//! Shims: small programs on PATH that stand in for an agent and start something else.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::files::file_name;

/// A shim is short, so this much of a script tells.
const HEAD_BYTES: u64 = 4096;

/// Whether it is a script that hands its own name to vord-wrap.
pub fn is_vord_shim(path: &Path) -> bool {
    let Some(name) = file_name(path) else {
        return false;
    };
    handovers(path).iter().any(|line| {
        let Some((_, arguments)) = line.split_once("vord-wrap") else {
            return false;
        };
        let own_names = [name, "$0", "${0"];
        arguments.contains("$@") && own_names.iter().any(|own| arguments.contains(own))
    })
}

/// Whether it starts another program, which can be replaced while this file stays the same. The
/// shims of version managers lie in a folder of that name, are links to the manager, or are
/// scripts that pass their arguments on.
pub(super) fn hides_program(path: &Path, agent: &str) -> bool {
    let is_among_shims = path.parent().and_then(file_name) == Some("shims");
    let real = path.canonicalize().unwrap_or_default();
    let has_own_name = file_name(&real).is_some_and(|name| name.starts_with(agent));
    is_among_shims || !has_own_name || !handovers(path).is_empty()
}

/// The lines of a script that pass its arguments on.
fn handovers(path: &Path) -> Vec<String> {
    let mut head: Vec<u8> = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    if read.is_err() || !head.starts_with(b"#!") {
        return Vec::new();
    }
    String::from_utf8_lossy(&head)
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .filter(|line| line.contains("$@") || line.contains("${@"))
        .map(str::to_owned)
        .collect()
}
