//! The manual: its links lead somewhere, and its config is valid and complete.

mod config;
mod links;

use std::fs;
use std::path::Path;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file, by its path in the repository. It is not compiled in, so a new wording costs no build.
fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}
