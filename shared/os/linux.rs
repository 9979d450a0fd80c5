//! Linux describes other processes under /proc.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// `CLOCK_MONOTONIC` stands still while the machine sleeps.
pub fn time_awake() -> Duration {
    let time = clock_gettime(ClockId::Monotonic);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

pub fn working_directory(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

pub fn open_files(pid: u32) -> Vec<PathBuf> {
    let descriptors = entries(&format!("/proc/{pid}/fd"));
    descriptors
        .filter_map(|path| fs::read_link(path).ok())
        .collect()
}

/// Each thread has its own list, and a launcher may start its program from any of them.
pub fn children(pid: u32) -> Vec<u32> {
    let mut children: Vec<u32> = Vec::new();
    for thread in entries(&format!("/proc/{pid}/task")) {
        let list = fs::read_to_string(thread.join("children")).unwrap_or_default();
        let pids = list.split_whitespace();
        children.extend(pids.filter_map(|child| child.parse::<u32>().ok()));
    }
    children
}

pub fn parent(pid: u32) -> Option<u32> {
    last_number(pid, "PPid:")
}

/// The start of the name of its executable, unless it has renamed itself.
pub fn process_name(pid: u32) -> Option<String> {
    let name = fs::read_to_string(format!("/proc/{pid}/comm")).ok()?;
    Some(name.trim_end().to_owned())
}

/// The name of the file that it runs. For a script, that is the interpreter.
pub fn executable_name(pid: u32) -> Option<String> {
    let path = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    Some(path.file_name()?.to_str()?.to_owned())
}

/// The variables that it was started with, each as `NAME=value` and a NUL.
pub fn environment_block(pid: u32) -> Option<Vec<u8>> {
    fs::read(format!("/proc/{pid}/environ")).ok()
}

/// The pid that a process has in its own pid namespace.
pub fn inner_pid(pid: u32) -> Option<u32> {
    last_number(pid, "NSpid:")
}

/// Makes the `accept` that another thread waits in fail.
pub fn interrupt_accept(listener: BorrowedFd) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    match unsafe { libc::shutdown(listener.as_raw_fd(), libc::SHUT_RDWR) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn last_number(pid: u32, label: &str) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(label))?;
    line.split_whitespace().last()?.parse().ok()
}

fn entries(directory: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}
