//! Linux describes other processes under /proc.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirEntry, File};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::DirEntryExt;
use std::path::PathBuf;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use super::running::Process;

/// The fields of `/proc/PID/stat`, counted from the one after the name.
const STATE: usize = 0;
const PARENT: usize = 1;
const TERMINAL: usize = 4;
const START: usize = 19;

/// `CLOCK_MONOTONIC` stands still while the machine sleeps.
pub fn time_awake() -> Duration {
    read_clock(ClockId::Monotonic)
}

fn read_clock(clock: ClockId) -> Duration {
    let time = clock_gettime(clock);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// `None` if it has ended, even if its parent has yet to learn of that.
pub fn process(pid: u32) -> Option<Process> {
    let mut buffer = [0; 1024];
    let mut file = File::open(format!("/proc/{pid}/stat")).ok()?;
    let length = file.read(&mut buffer).ok()?;
    let line = String::from_utf8_lossy(&buffer[..length]);
    // The name may hold spaces and parentheses.
    let (name, rest) = line.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = rest.split(' ').take(START + 1).collect();
    let start_stamp: u64 = fields.get(START)?.parse().ok()?;
    if matches!(fields[STATE], "Z" | "X") {
        return None;
    }
    // SAFETY: sysconf takes no pointer.
    let ticks_per_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) };
    let since_boot = Duration::from_secs(start_stamp) / u32::try_from(ticks_per_second).ok()?;
    let booted = read_clock(ClockId::Realtime).saturating_sub(read_clock(ClockId::Boottime));
    Some(Process {
        pid,
        parent: fields[PARENT].parse().ok()?,
        name: name.to_owned(),
        start_stamp,
        started_at: (booted + since_boot).as_millis() as i64,
        has_terminal: fields[TERMINAL] != "0",
        is_stopped: fields[STATE] == "T",
    })
}

/// Every pid that can be seen from here.
pub fn processes() -> Vec<u32> {
    let pid = |path: PathBuf| path.file_name()?.to_str()?.parse().ok();
    entries("/proc").filter_map(pid).collect()
}

/// The processes that may hold an exclusive `flock` on one of these files; [`open_files`] tells for
/// sure. No lock is taken, but the kernel takes some milliseconds to hand out its table.
pub fn lock_holders(files: &[DirEntry], _program: &str) -> Vec<u32> {
    let inodes: HashSet<u64> = files.iter().map(DirEntry::ino).collect();
    // As in `3: FLOCK  ADVISORY  WRITE 129 00:32:352 0 EOF`. The device is left aside, since on
    // btrfs it is not the one that a file reports.
    let holder = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [_, "FLOCK", _, "WRITE", pid, file, ..] = fields[..] else {
            return None;
        };
        let inode: u64 = file.rsplit(':').next()?.parse().ok()?;
        inodes.contains(&inode).then(|| pid.parse().ok())?
    };
    let table = fs::read_to_string("/proc/locks").unwrap_or_default();
    let mut holders: Vec<u32> = table.lines().filter_map(holder).collect();
    holders.sort_unstable();
    holders.dedup();
    holders
}

pub fn standard_input(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/fd/0")).ok()
}

/// Its command line, without the program.
pub fn arguments(pid: u32) -> Vec<OsString> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let line = line.strip_suffix(&[0]).unwrap_or(&line);
    let words = line.split(|&byte| byte == 0).skip(1);
    words
        .map(|word| OsString::from_vec(word.to_vec()))
        .collect()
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
