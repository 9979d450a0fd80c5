//! The stored form of a recording: a folder of small numbered segments, each of which starts with a snapshot.
//! So the oldest output can go file by file, and a replay reads only the last few. docs/history.md has the bytes.

mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use snapshot::Snapshot;

use crate::clock::Millis;
use crate::screen::Size;

pub const HEADER: &[u8] = b"vord-recording 1\n";
/// A segment is full once it holds this much after its snapshot.
pub const SEGMENT_BYTES: usize = 192 * 1024;
/// The ending of a segment's name.
pub const OUTPUT: &str = "rec";
/// The ending of a segment that has been cut down to the last screen.
pub const LAST_SCREEN: &str = "last";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    Output(&'a [u8]),
    Resize(Size),
    Snapshot(SnapshotKind, Snapshot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum SnapshotKind {
    /// A run of the session begins: its first, or a resume.
    Start = b'b',
    /// It shows what the output before it has drawn.
    Routine = b's',
    /// Output is missing before it.
    Gap = b'g',
}

impl Frame<'_> {
    pub fn write(&self, at: Millis, out: &mut Vec<u8>) {
        let sides = |size: &Size| [size.columns.to_le_bytes(), size.rows.to_le_bytes()].concat();
        let (kind, head, body): (u8, Vec<u8>, &[u8]) = match self {
            Self::Output(bytes) => (b'o', Vec::new(), bytes),
            Self::Resize(size) => (b'r', sides(size), &[]),
            Self::Snapshot(occasion, snapshot) => (
                *occasion as u8,
                [sides(&snapshot.size), vec![snapshot.alternate.into()]].concat(),
                &snapshot.picture,
            ),
        };
        let length = (head.len() + body.len()) as u32;
        for part in [
            &[kind][..],
            &at.to_le_bytes(),
            &length.to_le_bytes(),
            &head,
            body,
        ] {
            out.extend_from_slice(part);
        }
    }
}

/// The frames of a segment, up to a cut or to damage. Of the frame that is cut, only output is of use.
pub fn frames(segment: &[u8]) -> impl Iterator<Item = (Millis, Frame<'_>)> {
    let mut rest = segment.strip_prefix(HEADER).unwrap_or_default();
    std::iter::from_fn(move || {
        let (&kind, after) = rest.split_first()?;
        let (at, after) = after.split_first_chunk::<8>()?;
        let (length, after) = after.split_first_chunk::<4>()?;
        let length = u32::from_le_bytes(*length) as usize;
        let body;
        (body, rest) = after.split_at(length.min(after.len()));
        let size = || {
            let [a, b, c, d] = *body.first_chunk::<4>().filter(|_| body.len() == length)?;
            Some(Size {
                columns: u16::from_le_bytes([a, b]),
                rows: u16::from_le_bytes([c, d]),
            })
        };
        let frame = match kind {
            b'o' => Frame::Output(body),
            b'r' => Frame::Resize(size()?),
            _ => {
                let occasions = [
                    SnapshotKind::Start,
                    SnapshotKind::Routine,
                    SnapshotKind::Gap,
                ];
                let occasion = occasions
                    .into_iter()
                    .find(|&occasion| occasion as u8 == kind)?;
                let (size, alternate) = (size()?, *body.get(4)? != 0);
                Frame::Snapshot(
                    occasion,
                    Snapshot {
                        size,
                        alternate,
                        picture: body[5..].to_vec(),
                    },
                )
            }
        };
        Some((Millis::from_le_bytes(*at), frame))
    })
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub number: u64,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: SystemTime,
}

pub fn segment_path(folder: &Path, number: u64, ending: &str) -> PathBuf {
    folder.join(format!("{number:08}.{ending}"))
}

/// Oldest first. Callers delete what this returns, so it follows no symlink.
pub fn segments(folder: &Path) -> Vec<Segment> {
    let is_real = fs::symlink_metadata(folder).is_ok_and(|folder| folder.is_dir());
    let segment = |entry: fs::DirEntry| {
        let (name, file) = (
            entry.file_name(),
            entry.metadata().ok().filter(fs::Metadata::is_file)?,
        );
        let (number, _) = name
            .to_str()?
            .split_once('.')
            .filter(|(_, end)| [OUTPUT, LAST_SCREEN].contains(end))?;
        let (number, modified) = (number.parse().ok()?, file.modified().ok()?);
        Some(Segment {
            number,
            path: entry.path(),
            bytes: file.len(),
            modified,
        })
    };
    let entries = fs::read_dir(folder)
        .into_iter()
        .filter(|_| is_real)
        .flatten()
        .flatten();
    let mut found: Vec<Segment> = entries.filter_map(segment).collect();
    found.sort_by_key(|segment| segment.number);
    found
}
