//! The patches that some models write to change several files in one call.

const FILE_HEADERS: [&str; 4] = [
    "*** Add File: ",
    "*** Update File: ",
    "*** Delete File: ",
    "*** Move to: ",
];

pub fn files_in_patch(patch: &str) -> Vec<&str> {
    patch.lines().filter_map(file_in_header).collect()
}

fn file_in_header(line: &str) -> Option<&str> {
    let mut headers = FILE_HEADERS.iter();
    let file = headers.find_map(|header| line.strip_prefix(header))?;
    Some(file.trim())
}
