//! Changes the user's config file, keeping its comments, order, line ends, permissions and symlink.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml_edit::{DocumentMut, Item, Value};
use vord::config::Config;
use vord::disk;
use vord::text::show_path;

const BOM: char = '\u{feff}';

/// Lets `edit` work on one top-level table. If anything fails, the file stays as it was.
pub fn change<T>(section: &str, edit: impl FnOnce(&mut Item) -> Result<T>) -> Result<T> {
    let path = Config::path();
    change_file(&path, section, edit)
        .with_context(|| format!("{} was not changed", show_path(&path)))
}

/// Sets a key, and keeps the comments around it.
pub fn set(table: &mut Item, key: &str, mut value: Value) {
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    table[key] = Item::Value(value);
}

pub fn remove(table: &mut Item, key: &str) {
    if let Some(table) = table.as_table_like_mut() {
        table.remove(key);
    }
}

fn change_file<T>(
    path: &Path,
    section: &str,
    edit: impl FnOnce(&mut Item) -> Result<T>,
) -> Result<T> {
    let directory = path.parent().unwrap_or(path);
    disk::make_directory(directory)?;
    let _lock = disk::lock_directory(directory, disk::LOCK_TIMEOUT)?;
    let before = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let mut document = parse_with_section(&before, section)?;
    let table = &mut document[section];
    ensure!(table.is_table_like(), "`{section}` is not a table");
    let outcome = edit(table)?;
    disk::edit(path, written_like(&before, &document).as_bytes())?;
    Ok(outcome)
}

/// A missing section is added as text: an inserted table would come above the file's last comments.
fn parse_with_section(text: &str, section: &str) -> Result<DocumentMut> {
    let document: DocumentMut = text.parse()?;
    if document.contains_key(section) {
        return Ok(document);
    }
    let gap = if text.is_empty() { "" } else { "\n" };
    Ok(format!("{text}{gap}[{section}]\n").parse()?)
}

/// The document as text, with the line ends and the BOM of `original`.
fn written_like(original: &str, document: &DocumentMut) -> String {
    let mut text = document.to_string().replace("\r\n", "\n");
    if original.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if original.starts_with(BOM) && !text.starts_with(BOM) {
        text.insert(0, BOM);
    }
    text
}
