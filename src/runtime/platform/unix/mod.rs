//! Linux and macOS. Each call has a fallback for any other Unix.

mod mapping;

use std::{
    ffi::OsString,
    fs::{self, File, Metadata, Permissions, TryLockError},
    io::{self, Read, Write},
    os::{
        fd::AsFd,
        unix::fs::{FileExt, MetadataExt, PermissionsExt},
    },
    path::Path,
    time::Duration,
};

pub(crate) use mapping::with_mapped;
pub(crate) use memmap2::MmapMut as Pages;
use rustix::{event, process};

use super::FileId;
use crate::BlockingWriter;

/// The names under which the files behind the standard streams are found.
pub(crate) const STDIN: &str = "/dev/stdin";
pub(crate) const STDOUT: &str = "/dev/stdout";
/// Whether mapping a file pays, and is safe from a disk that fails.
pub(crate) const PREFERS_MAPPING: bool = true;
/// Whether a mapping is sure to show what has been written to its file.
pub(crate) const MAPPING_SEES_WRITES: bool = true;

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

/// The cores that this process may use, without regard to cgroups. This reads no file.
pub(crate) fn machine_cores() -> usize {
    #[cfg(target_os = "linux")]
    // SAFETY: all zeros is a valid set of cores, and the call fills no more than its size.
    unsafe {
        let mut allowed: libc::cpu_set_t = std::mem::zeroed();
        if libc::sched_getaffinity(0, size_of_val(&allowed), &mut allowed) == 0 {
            return libc::CPU_COUNT(&allowed) as usize;
        }
    }
    super::cores()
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

/// Whether the name alone says that it is a device or a pipe. Here only the file system can tell.
pub(crate) fn is_device_name(_path: &Path) -> bool {
    false
}

/// Whether it names an open descriptor.
pub(crate) fn is_descriptor_name(path: &Path) -> bool {
    [STDOUT, "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name))
}

/// The same text for all spellings of one entry of a folder. The last part of `path` is no symbolic link.
pub(crate) fn entry_key(path: &Path, folder: &Path) -> Option<OsString> {
    let whole = folder.canonicalize().ok()?.join(path.file_name()?);
    // The usual file system of macOS ignores letter case.
    Some(match whole.to_str() {
        Some(text) if cfg!(target_vendor = "apple") => text.to_lowercase().into(),
        _ => whole.into(),
    })
}

fn identity(found: &Metadata) -> FileId {
    FileId { volume: found.dev(), number: found.ino().into() }
}

/// The regular file that `path` leads to.
pub(crate) fn file_id_at(path: &Path) -> Option<FileId> {
    path.metadata().ok().filter(Metadata::is_file).as_ref().map(identity)
}

pub(crate) fn file_id(file: &File) -> Option<FileId> {
    file.metadata().ok().as_ref().map(identity)
}

/// A number for the file system that holds `folder`.
pub(crate) fn volume_of(folder: &Path) -> Option<u64> {
    folder.metadata().ok().map(|found| found.dev())
}

/// The length of `file`, unless it is a pipe or a device.
pub(crate) fn regular_len(file: &File) -> io::Result<Option<u64>> {
    file.metadata().map(|found| found.is_file().then_some(found.len()))
}

pub(crate) fn read_exact_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

pub(crate) fn write_all_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// A second handle, through which another thread can sync the file while this one writes.
pub(crate) fn open_again(file: &File) -> io::Result<File> {
    file.try_clone()
}

/// Takes the writer's lock, which keeps no one from reading or writing. False if another has it.
///
/// A file system without locks, as some clusters mount, must not stop a run, so any other failure counts as success.
pub(crate) fn try_lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// The same for a lock that only keeps the writer's out.
pub(crate) fn try_lock_shared(file: &File) -> bool {
    !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
}

pub(crate) fn unlock(file: &File) {
    let _ = file.unlock();
}

/// Gives `file` the owner and the rights of the one that it will replace, but lets the owner write. Not every user or
/// file system may set these, and the output matters more than its mode.
pub(crate) fn copy_access(replaced: &Metadata, file: &File) {
    let _ = std::os::unix::fs::fchown(file, None, Some(replaced.gid()));
    let _ = std::os::unix::fs::fchown(file, Some(replaced.uid()), None);
    let _ = file.set_permissions(Permissions::from_mode(replaced.mode() & 0o777 | 0o600));
}

/// Fails if the file at `path` is known to be safe from being replaced. Here none is.
pub(crate) fn check_replaceable(_path: &Path, _found: &Metadata) -> io::Result<()> {
    Ok(())
}

/// Creates a file that must not exist yet, for reading and writing.
pub(crate) fn create_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).open(path)
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub(crate) fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

pub(crate) fn open_folder(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| sync(&folder)) {
        // Some network file systems cannot sync a folder, and a drop box cannot be opened.
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        result => result,
    }
}

/// The disk that `file` takes, with what is set aside beyond its end.
pub(crate) fn allocated_bytes(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.blocks() * 512)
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

/// Zeroed memory, on huge pages where the system has them.
pub(crate) fn zeroed_pages(len_bytes: usize) -> io::Result<Pages> {
    let pages = Pages::map_anon(len_bytes)?;
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}

pub(crate) fn stdin() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

pub(crate) fn stdout() -> io::Result<Box<dyn Write + Send + Sync>> {
    let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    widen_pipe(&file);
    Ok(Box::new(BlockingWriter(file)))
}

impl<F: AsFd> Write for BlockingWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match rustix::io::write(&self.0, bytes) {
                Err(rustix::io::Errno::AGAIN) => {
                    event::poll(&mut [event::PollFd::new(&self.0, event::PollFlags::OUT)], None)?
                }
                written => return Ok(written?),
            };
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Lets a pipe hold more, so that its two ends wait for each other less. Other files are left alone.
pub(crate) fn widen_pipe(file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    let _ = file;
}

/// Reads from a pipe or a device. It returns 0 only at the end, and may ask for another try with `Interrupted`.
pub(crate) fn read_stream(mut file: &File, bytes: &mut [u8]) -> io::Result<usize> {
    file.read(bytes)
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
