//! macOS describes other processes through libproc, and its `CLOCK_MONOTONIC` runs on during sleep.

use std::ffi::{OsString, c_char, c_int};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::Duration;

/// From `<sys/proc_info.h>`, like the struct below.
const PROC_PIDFDVNODEPATHINFO: c_int = 2;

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
    let arguments = strings.split_inclusive(|&byte| byte == 0).skip(1);
    let arguments = arguments.skip_while(|string| *string == [0]);
    let variables = arguments.skip(u32::from_ne_bytes(*count) as usize);
    Some(variables.flatten().copied().collect())
}
