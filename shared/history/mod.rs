#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Launch {}

/// Readies the record of an ended session for the archive.
pub fn seal(_record: &mut crate::record::Record) {}
