//! Finds HEAD in a repository that keeps its refs in reftables, a binary format that git's
//! `Documentation/technical/reftable` describes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Head, read_line};

/// Names are sorted, and only a few such as `AUTO_MERGE` come before `HEAD`.
const MAX_READ_BYTES: u64 = 4096;
const REF_BLOCK: u8 = b'r';
const SHA1_BYTES: usize = 20;
const SHA256_BYTES: usize = 32;

/// The newest table that names HEAD decides. They are listed oldest first.
pub(super) fn head(git: &Path) -> Option<Head> {
    let directory = git.join("reftable");
    let tables = read_line(&directory.join("tables.list"))?;
    for name in tables.lines().rev() {
        let table = File::open(directory.join(name)).ok()?;
        let mut start = Vec::new();
        table.take(MAX_READ_BYTES).read_to_end(&mut start).ok()?;
        if let Some(head) = head_in_table(&start) {
            return Some(head);
        }
    }
    None
}

fn head_in_table(table: &[u8]) -> Option<Head> {
    let mut reader = Reader(table);
    let id_bytes = reader.file_header()?;
    if reader.take(1)? != [REF_BLOCK] {
        return None;
    }
    // The first block's length counts from the start of the file.
    let block_end = big_endian(reader.take(3)?);
    let records_start = table.len() - reader.0.len();
    let records = match table.get(records_start..block_end) {
        Some(block) => without_restarts(block)?,
        None => reader.0,
    };

    let mut reader = Reader(records);
    let mut name = Vec::new();
    loop {
        let value = reader.record(&mut name, id_bytes)?;
        if name == b"HEAD" {
            return value.as_head();
        }
    }
}

/// What a record says of its ref.
enum Value<'a> {
    Deleted,
    Id(&'a [u8]),
    Target(&'a [u8]),
}

impl Value<'_> {
    fn as_head(&self) -> Option<Head> {
        match self {
            Self::Deleted => None,
            Self::Id(id) => {
                let hex = id.iter().map(|byte| format!("{byte:02x}"));
                Some(Head::Detached(hex.collect()))
            }
            Self::Target(name) => Some(Head::Symbolic(String::from_utf8_lossy(name).into_owned())),
        }
    }
}

/// A block ends with offsets of three bytes each, and their number in two.
fn without_restarts(block: &[u8]) -> Option<&[u8]> {
    let (rest, count) = block.split_last_chunk::<2>()?;
    rest.get(..rest.len().checked_sub(3 * big_endian(count))?)
}

fn big_endian(bytes: &[u8]) -> usize {
    let digits = bytes.iter();
    digits.fold(0, |number, &byte| (number << 8) | usize::from(byte))
}

/// The bytes that are still to be read. Each method gives `None` at their end.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Returns the length of an object id.
    fn file_header(&mut self) -> Option<usize> {
        let header = self.take(24)?.strip_prefix(b"REFT")?;
        let names_its_hash = header[0] >= 2;
        if names_its_hash && self.take(4)? == b"s256" {
            Some(SHA256_BYTES)
        } else {
            Some(SHA1_BYTES)
        }
    }

    /// `name` holds the previous record's name, whose start this one shares.
    fn record(&mut self, name: &mut Vec<u8>, id_bytes: usize) -> Option<Value<'a>> {
        name.truncate(self.varint()?);
        let length_and_type = self.varint()?;
        name.extend(self.take(length_and_type >> 3)?);
        let _update_index = self.varint()?;
        match length_and_type & 0b111 {
            0 => Some(Value::Deleted),
            1 => Some(Value::Id(self.take(id_bytes)?)),
            // A tag, and then the commit that it names.
            2 => Some(Value::Id(&self.take(2 * id_bytes)?[..id_bytes])),
            3 => {
                let length = self.varint()?;
                Some(Value::Target(self.take(length)?))
            }
            _ => None,
        }
    }

    /// Seven bits a byte, the high ones first. Each further byte also adds one.
    fn varint(&mut self) -> Option<usize> {
        let mut number: usize = 0;
        loop {
            let byte = self.take(1)?[0];
            number |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.0.split_at_checked(count)?;
        self.0 = rest;
        Some(taken)
    }
}
