//! The installer, the release archives and the packaged crate.

mod archives;
mod installer;
mod package;

const INSTALLER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/install/install.sh");
