//! What differs between Linux and macOS.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

pub use system::{awake, children, open_files, parent, working_directory};

/// Far more than a launcher starts. An agent's tools may start thousands.
const MAX_DESCENDANTS: usize = 256;

/// The processes below `pid`, the nearest first.
pub fn descendants(pid: u32) -> Vec<u32> {
    let mut found = children(pid);
    let mut next = 0;
    while next < found.len() && found.len() < MAX_DESCENDANTS {
        found.extend(children(found[next]));
        next += 1;
    }
    found
}

pub fn process_group(pid: u32) -> Option<u32> {
    // rustix rejects group 0, which a process has whose leader is outside its pid namespace.
    // SAFETY: getpgid takes no pointer.
    u32::try_from(unsafe { libc::getpgid(pid as i32) }).ok()
}
