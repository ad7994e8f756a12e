//! Calls that differ between systems. Each has a fallback for any Unix.
#![allow(unsafe_code)]

mod mapping;

use std::{fs::File, io, path::Path, time::Duration};

pub(crate) use mapping::with_mapped;
use rustix::{event, process};

/// The machine's memory, or the least limit of this process's cgroups if that is less.
pub(crate) fn memory_bytes() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    machine_memory_bytes().into_iter().chain(cgroup_limit(&groups, Path::new("/sys/fs/cgroup"))).min()
}

/// The machine's memory. This reads no file.
pub(crate) fn machine_memory_bytes() -> Option<u64> {
    // SAFETY: `sysconf` takes any name, and touches no memory of ours.
    let number = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    Some(number(libc::_SC_PHYS_PAGES)?.saturating_mul(number(libc::_SC_PAGESIZE)?))
}

/// The cores that this process may use, or fewer if its cgroups allow it less time.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The same without regard to cgroups. This reads no file.
pub(crate) fn machine_cores() -> usize {
    #[cfg(target_os = "linux")]
    // SAFETY: all zeros is a valid set of cores, and the call fills no more than its size.
    unsafe {
        let mut allowed: libc::cpu_set_t = std::mem::zeroed();
        if libc::sched_getaffinity(0, size_of_val(&allowed), &mut allowed) == 0 {
            return libc::CPU_COUNT(&allowed) as usize;
        }
    }
    cores()
}

fn cgroup_limit(groups: &str, root: &Path) -> Option<u64> {
    let limit_along = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (tree, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let limit =
            |group: &Path| std::fs::read_to_string(tree.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(limit_along).min()
}

/// The space that this user may still fill on the file system of `file`, if it says.
pub(crate) fn free_disk_bytes(file: &File) -> Option<u64> {
    // On macOS `statvfs` counts blocks in 32 bits, which a large disk passes.
    #[cfg(target_vendor = "apple")]
    let found = rustix::fs::fstatfs(file).map(|found| (found.f_blocks, found.f_bavail, found.f_bsize.into()));
    #[cfg(not(target_vendor = "apple"))]
    let found = rustix::fs::fstatvfs(file).map(|found| (found.f_blocks, found.f_bavail, found.f_frsize));
    let (blocks, free_blocks, block_bytes) = found.ok()?;
    (blocks > 0).then(|| free_blocks.saturating_mul(block_bytes))
}

/// Syncs a file or folder to its disk. On macOS `sync_all` is `F_FULLFSYNC`, which SMB and some other file systems lack.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    let is_lacking =
        |error: &io::Error| matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL));
    match file.sync_all() {
        Err(error) if cfg!(target_vendor = "apple") && is_lacking(&error) => Ok(rustix::fs::fsync(file)?),
        result => result,
    }
}

/// The same for a file's contents alone, where the system makes a difference.
pub(crate) fn sync_data(file: &File) -> io::Result<()> {
    if cfg!(target_vendor = "apple") { sync(file) } else { file.sync_data() }
}

/// The largest file that this process may write (`ulimit -f`).
pub(crate) fn file_size_limit() -> Option<u64> {
    process::getrlimit(process::Resource::Fsize).current
}

/// Sets disk space aside for the first `bytes` of `file`, or returns false if the system cannot. The length stays.
pub(crate) fn allocate(file: &File, bytes: u64) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    if bytes > 0 {
        use rustix::{fs::FallocateFlags, io::Errno};
        return match rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, 0, bytes) {
            Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => Err(error.into()),
            result => Ok(result.is_ok()),
        };
    }
    let _ = file;
    Ok(bytes == 0)
}

/// Starts writing the file's dirty pages without waiting, so that the last sync is short.
pub(crate) fn start_write_back(file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: the descriptor is open, and the call touches no memory of ours. The last sync reports failures.
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(file), 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
    let _ = file;
}

/// Starts reading a part of the file into the page cache, without waiting.
pub(crate) fn read_ahead(file: &File, offset: u64, bytes: u64) {
    #[cfg(target_os = "linux")]
    if let Some(bytes) = std::num::NonZeroU64::new(bytes) {
        let _ = rustix::fs::fadvise(file, offset, Some(bytes), rustix::fs::Advice::WillNeed);
    }
    let _ = (file, offset, bytes);
}

pub(crate) fn prefer_huge_pages(pages: &memmap2::MmapMut) {
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    let _ = pages;
}

/// Lets a pipe hold more, so that its two ends wait for each other less. Other files are left alone.
pub(crate) fn widen_pipe(file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    let _ = file;
}

/// Waits until a read would not block. False if `timeout` ran out first.
pub(crate) fn wait_readable(file: &File, timeout: Duration) -> bool {
    let timeout = event::Timespec::try_from(timeout).ok();
    match count_readable(file, timeout.as_ref()) {
        Ok(ready) => ready > 0,
        Err(error) => error != rustix::io::Errno::INTR,
    }
}

#[cfg(not(target_vendor = "apple"))]
fn count_readable(file: &File, timeout: Option<&event::Timespec>) -> rustix::io::Result<usize> {
    event::poll(&mut [event::PollFd::new(file, event::PollFlags::IN)], timeout)
}

/// On macOS `poll` never reports the end of a named pipe, and `select` does.
#[cfg(target_vendor = "apple")]
fn count_readable(file: &File, timeout: Option<&event::Timespec>) -> rustix::io::Result<i32> {
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    let mut set = vec![event::FdSetElement::default(); event::fd_set_num_elements(1, descriptor + 1)];
    event::fd_set_insert(&mut set, descriptor);
    // SAFETY: the only descriptor in the set is that of `file`, which is open.
    unsafe { event::select(descriptor + 1, Some(&mut set), None, None, timeout) }
}

/// Gives the pages of small freed blocks back to the system. Each thread's share of the heap would
/// otherwise stay at its peak.
pub(crate) fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` only touches memory that is free, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn the_tightest_cgroup_above_the_process_counts() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("job/step")).unwrap();
        fs::write(root.path().join("job/memory.max"), "4096\n").unwrap();
        fs::write(root.path().join("job/step/memory.max"), "max\n").unwrap();
        assert_eq!(super::cgroup_limit("0::/job/step\n", root.path()), Some(4096));
        fs::create_dir_all(root.path().join("memory/old")).unwrap();
        fs::write(root.path().join("memory/old/memory.limit_in_bytes"), "512\n").unwrap();
        assert_eq!(super::cgroup_limit("5:cpu:/x\n4:memory:/old\n", root.path()), Some(512));
        assert_eq!(super::cgroup_limit("0::/\n", root.path()), None);
    }
}
