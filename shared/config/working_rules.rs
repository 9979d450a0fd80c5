//! `rules.md` beside the config file: what every agent is told at the start, alone or not.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Config;

const SIZE_LIMIT: u64 = 1024 * 1024;

pub fn path() -> PathBuf {
    Config::path().with_file_name("rules.md")
}

/// The rules without a BOM or control characters, which an agent may show in its terminal. Empty if there are none.
pub fn read(path: &Path) -> Result<String> {
    let load = || -> Result<String> {
        let file = match File::open(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(String::new());
            }
            file => file?,
        };
        ensure!(
            file.metadata()?.len() <= SIZE_LIMIT,
            "it is larger than 1 MiB"
        );
        let mut text = String::new();
        file.take(SIZE_LIMIT).read_to_string(&mut text)?;
        text.retain(|c| matches!(c, '\n' | '\t') || !c.is_control() && c != '\u{feff}');
        Ok(text.trim().to_owned())
    };
    load().with_context(|| format!("cannot read {}", path.display()))
}
