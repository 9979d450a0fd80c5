//! macOS describes other processes through libproc, and its `CLOCK_MONOTONIC` runs on during sleep.

use std::ffi::{OsString, c_char, c_int};
use std::fs::{DirEntry, File};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::Duration;

use super::running::Process;

/// From `<sys/proc_info.h>`, like the struct below.
const PROC_PIDFDVNODEPATHINFO: c_int = 2;
/// `NODEV`, which stands for no terminal.
const NO_DEVICE: u32 = u32::MAX;
/// Above the kernel's own limit.
const MAX_PROCESSES: usize = 32 * 1024;

#[repr(C)]
struct VnodeFdInfoWithPath {
    file_info: [u64; 3],
    vnode: libc::vnode_info_path,
}

pub fn time_awake() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a valid timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_UPTIME_RAW, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

pub fn working_directory(pid: u32) -> Option<PathBuf> {
    // SAFETY: this is the flavor's struct.
    let info: libc::proc_vnodepathinfo = unsafe { describe(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Some(path(info.pvi_cdir.vip_path.as_flattened()))
}

pub fn open_files(pid: u32) -> Vec<PathBuf> {
    descriptors(pid as c_int)
        .filter_map(|fd| descriptor_path(pid as c_int, fd))
        .collect()
}

pub fn children(pid: u32) -> Vec<u32> {
    let mut list: [u32; 64] = [0; 64];
    // SAFETY: the size given is the buffer's.
    unsafe {
        libc::proc_listchildpids(
            pid as c_int,
            list.as_mut_ptr().cast(),
            size_of_val(&list) as c_int,
        )
    };
    list.into_iter().take_while(|&child| child > 0).collect()
}

pub fn parent(pid: u32) -> Option<u32> {
    // SAFETY: this is the flavor's struct.
    unsafe { describe::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO) }.map(|info| info.pbi_ppid)
}

/// `None` if it has ended, even if its parent has yet to learn of that, or is another user's.
pub fn process(pid: u32) -> Option<Process> {
    // SAFETY: this is the flavor's struct.
    let info: libc::proc_bsdinfo = unsafe { describe(pid, libc::PROC_PIDTBSDINFO) }?;
    if info.pbi_status == libc::SZOMB {
        return None;
    }
    Some(Process {
        pid,
        parent: info.pbi_ppid,
        name: path(&info.pbi_comm).to_string_lossy().into_owned(),
        start_stamp: info.pbi_start_tvsec,
        started_at: (info.pbi_start_tvsec * 1000 + info.pbi_start_tvusec / 1000) as i64,
        has_terminal: info.e_tdev != NO_DEVICE,
        is_stopped: info.pbi_status == libc::SSTOP,
    })
}

/// Every pid that can be seen from here.
pub fn processes() -> Vec<u32> {
    let mut list: Vec<u32> = vec![0; MAX_PROCESSES];
    let size = size_of_val(list.as_slice()) as c_int;
    // SAFETY: the size given is the buffer's.
    let count = unsafe { libc::proc_listallpids(list.as_mut_ptr().cast(), size) };
    list.truncate(count.max(0) as usize);
    list
}

/// The processes that may hold an exclusive `flock` on one of these files; [`open_files`] tells for
/// sure. macOS does not say who holds such a lock, so these are all that run `program`.
pub fn lock_holders(_files: &[DirEntry], program: &str) -> Vec<u32> {
    let mut pids = processes();
    pids.retain(|&pid| process_name(pid).is_some_and(|name| name.starts_with(program)));
    pids
}

pub fn standard_input(pid: u32) -> Option<PathBuf> {
    descriptor_path(pid as c_int, 0)
}

/// macOS has no pid namespaces.
pub fn inner_pid(pid: u32) -> Option<u32> {
    Some(pid)
}

/// Makes the `accept` that another thread waits in fail. XNU refuses `shutdown` on a listener, but
/// wakes the thread when the descriptor is closed. `dup2` closes it, and keeps its number taken.
pub fn interrupt_accept(listener: BorrowedFd) -> io::Result<()> {
    let null = File::open("/dev/null")?;
    // SAFETY: both descriptors are open.
    match unsafe { libc::dup2(null.as_raw_fd(), listener.as_raw_fd()) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// # Safety
/// `T` must be the plain C struct that `flavor` fills.
unsafe fn describe<T>(pid: u32, flavor: c_int) -> Option<T> {
    let mut info = MaybeUninit::<T>::zeroed();
    let size = size_of::<T>() as c_int;
    // SAFETY: the buffer has `size` bytes, and is read only once all of them are filled.
    unsafe {
        (libc::proc_pidinfo(pid as c_int, flavor, 0, info.as_mut_ptr().cast(), size) == size)
            .then(|| info.assume_init())
    }
}

fn descriptors(pid: c_int) -> impl Iterator<Item = c_int> {
    let mut list = vec![
        libc::proc_fdinfo {
            proc_fd: 0,
            proc_fdtype: 0
        };
        1024
    ];
    let size = size_of_val(list.as_slice()) as c_int;
    // SAFETY: the size given is the buffer's.
    let filled = unsafe {
        libc::proc_pidinfo(
            pid,
            libc::PROC_PIDLISTFDS,
            0,
            list.as_mut_ptr().cast(),
            size,
        )
    };
    list.truncate(filled.max(0) as usize / size_of::<libc::proc_fdinfo>());
    list.into_iter()
        .filter(|fd| fd.proc_fdtype == libc::PROX_FDTYPE_VNODE as u32)
        .map(|fd| fd.proc_fd)
}

fn descriptor_path(pid: c_int, fd: c_int) -> Option<PathBuf> {
    let mut info = MaybeUninit::<VnodeFdInfoWithPath>::zeroed();
    let size = size_of_val(&info) as c_int;
    // SAFETY: as in `describe`.
    unsafe {
        let filled = libc::proc_pidfdinfo(
            pid,
            fd,
            PROC_PIDFDVNODEPATHINFO,
            info.as_mut_ptr().cast(),
            size,
        );
        (filled == size).then(|| path(info.assume_init().vnode.vip_path.as_flattened()))
    }
}

fn path(characters: &[c_char]) -> PathBuf {
    OsString::from_vec(
        characters
            .iter()
            .take_while(|&&c| c != 0)
            .map(|&c| c as u8)
            .collect(),
    )
    .into()
}

/// The start of the name of its executable.
pub fn process_name(pid: u32) -> Option<String> {
    // SAFETY: this is the flavor's struct.
    let info: libc::proc_bsdinfo = unsafe { describe(pid, libc::PROC_PIDTBSDINFO) }?;
    path(&info.pbi_comm).into_os_string().into_string().ok()
}

/// The name of the file that it runs. For a script, that is the interpreter.
pub fn executable_name(pid: u32) -> Option<String> {
    let mut buffer: [c_char; _] = [0; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    let size = size_of_val(&buffer) as u32;
    // SAFETY: the size given is the buffer's.
    unsafe { libc::proc_pidpath(pid as c_int, buffer.as_mut_ptr().cast(), size) };
    Some(path(&buffer).file_name()?.to_str()?.to_owned())
}

/// The variables that it was started with, each as `NAME=value` and a NUL. The kernel leaves out
/// those of Apple's own programs, such as /bin/zsh.
pub fn environment_block(pid: u32) -> Option<Vec<u8>> {
    Some(launch(pid)?.variables)
}

/// Its command line, without the program.
pub fn arguments(pid: u32) -> Vec<OsString> {
    launch(pid).map(|it| it.arguments).unwrap_or_default()
}

/// What a process was started with.
struct Launch {
    arguments: Vec<OsString>,
    variables: Vec<u8>,
}

fn launch(pid: u32) -> Option<Launch> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid as c_int];
    let mut query = |buffer: *mut u8, mut size: usize| {
        let nothing = std::ptr::null_mut();
        // SAFETY: `buffer` is null, which asks for the size, or has `size` bytes.
        let result =
            unsafe { libc::sysctl(name.as_mut_ptr(), 3, buffer.cast(), &mut size, nothing, 0) };
        (result == 0).then_some(size)
    };
    let mut buffer = vec![0; query(std::ptr::null_mut(), 0)?];
    let filled = query(buffer.as_mut_ptr(), buffer.len())?;

    // The number of arguments, the executable's path, padding, the arguments, the variables.
    let (count, strings) = buffer.get(..filled)?.split_first_chunk()?;
    let strings = strings.split_inclusive(|&byte| byte == 0).skip(1);
    let mut strings = strings.skip_while(|string| *string == [0]);
    let words = strings.by_ref().take(u32::from_ne_bytes(*count) as usize);
    let word = |word: &[u8]| OsString::from_vec(word.strip_suffix(&[0]).unwrap_or(word).to_vec());
    Some(Launch {
        arguments: words.skip(1).map(word).collect(),
        variables: strings.flatten().copied().collect(),
    })
}
