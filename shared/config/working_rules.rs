//! `rules.md` beside the config file: what every agent is told at the start, alone or not.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Config, document};
use crate::text::{clean_lines, show_path};

pub fn path() -> PathBuf {
    Config::path().with_file_name("rules.md")
}

/// The rules, cleaned, since an agent may show them in its terminal. Empty if there are none.
pub fn read(path: &Path) -> Result<String> {
    if path.ancestors().skip(1).any(Path::is_file) {
        return Ok(String::new());
    }
    let text =
        document::read_text(path).with_context(|| format!("cannot read {}", show_path(path)))?;
    let text = text.unwrap_or_default();
    let lines = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(clean_lines(&lines).trim().to_owned())
}
