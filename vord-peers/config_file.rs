//! Changes the user's config file, keeping its comments, order, line ends, permissions and symlink.

use std::io::ErrorKind;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Value};
use vord::config::Config;
use vord::disk;

const BOM: &str = "\u{feff}";

/// Lets `change` work on one top-level table. If anything fails, the file stays as it was.
pub fn change<T>(section: &str, change: impl FnOnce(&mut Item) -> Result<T>) -> Result<T> {
    let path = Config::path();
    let attempt = || -> Result<T> {
        let directory = path.parent().unwrap_or(&path);
        disk::make_directory(directory)?;
        let _lock = disk::lock_directory(directory, disk::LOCK_TIMEOUT)?;
        let before = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text?,
        };
        let mut document: DocumentMut = before.parse()?;
        if !document.contains_key(section) {
            // As text, because a table that is inserted would come above the comments at the file's end.
            document = format!(
                "{before}{}[{section}]\n",
                if before.is_empty() { "" } else { "\n" }
            )
            .parse()?;
        }
        let table = &mut document[section];
        anyhow::ensure!(table.is_table_like(), "`{section}` is not a table");
        let outcome = change(table)?;
        let mut after = document.to_string().replace("\r\n", "\n");
        if before.contains("\r\n") {
            after = after.replace('\n', "\r\n");
        }
        if before.starts_with(BOM) && !after.starts_with(BOM) {
            after.insert_str(0, BOM);
        }
        disk::edit(&path, after.as_bytes()).map(|()| outcome)
    };
    attempt().with_context(|| format!("{} was not changed", path.display()))
}

/// Sets a key, and keeps the comments around it.
pub fn set(table: &mut Item, key: &str, mut value: Value) {
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    table[key] = Item::Value(value);
}

pub fn remove(table: &mut Item, key: &str) {
    table
        .as_table_like_mut()
        .and_then(|table| table.remove(key));
}
