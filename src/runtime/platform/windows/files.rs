//! Regular files: reading, writing, locks, space and names that change.

use std::{
    fs::{self, File, Metadata},
    io,
    os::windows::{
        fs::{FileExt, OpenOptionsExt},
        io::{AsRawHandle, FromRawHandle},
    },
    path::Path,
    thread,
    time::{Duration, Instant},
};

use windows_sys::{
    Wdk::{
        Storage::FileSystem::{FileFsSizeInformation, NtQueryVolumeInformationFile},
        System::SystemServices::FILE_FS_SIZE_INFORMATION,
    },
    Win32::{
        Foundation::{
            ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, GENERIC_WRITE,
            INVALID_HANDLE_VALUE,
        },
        Storage::FileSystem::{
            DELETE, FILE_ALLOCATION_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_INFO_BY_HANDLE_CLASS,
            FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_STANDARD_INFO, FILE_TYPE_DISK,
            FileAllocationInfo, FileStandardInfo, GetFileInformationByHandleEx, GetFileType,
            LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, ReOpenFile,
            SetFileInformationByHandle, UnlockFile,
        },
        System::IO::{IO_STATUS_BLOCK, OVERLAPPED},
    },
};

use super::{checked, has_code};

/// A mapped page that cannot be read ends the process here.
pub(crate) const PREFERS_MAPPING: bool = false;
/// A mapped view need not be coherent with `WriteFile`.
pub(crate) const MAPPING_SEES_WRITES: bool = false;
/// A lock keeps others from reading its bytes, so ours is on a byte that no file reaches. This is the high half of its
/// offset, and the low half is 0.
const LOCKED_BYTE: u32 = 1 << 30;
/// How long a virus scanner or an indexer may hold a file that it has just seen appear.
const PATIENCE: Duration = Duration::from_secs(2);

/// # Safety
///
/// `T` is the structure of `class`.
pub(super) unsafe fn information<T: Default>(file: &File, class: FILE_INFO_BY_HANDLE_CLASS) -> io::Result<T> {
    let mut found = T::default();
    // SAFETY: the handle is open, and the call fills no more than the size that it is given.
    checked(unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            class,
            (&raw mut found).cast(),
            size_of::<T>() as u32,
        )
    })?;
    Ok(found)
}

/// The metadata of a pipe says that it is a file, and a console has none.
pub(crate) fn regular_len(file: &File) -> io::Result<Option<u64>> {
    // SAFETY: the handle is open.
    let is_on_disk = unsafe { GetFileType(file.as_raw_handle()) } == FILE_TYPE_DISK;
    is_on_disk.then(|| Ok(file.metadata()?.len())).transpose()
}

pub(crate) fn read_exact_at(file: &File, mut offset: u64, mut bytes: &mut [u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match file.seek_read(bytes, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => (offset, bytes) = (offset + read as u64, &mut bytes[read..]),
        }
    }
    Ok(())
}

pub(crate) fn write_all_at(file: &File, mut offset: u64, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match file.seek_write(bytes, offset)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => (offset, bytes) = (offset + written as u64, &bytes[written..]),
        }
    }
    Ok(())
}

/// A file cannot shrink while it is mapped.
pub(crate) fn with_mapped<T>(
    file: &File,
    offset: u64,
    len_bytes: usize,
    visit: impl FnOnce(&[u8]) -> T,
) -> io::Result<T> {
    // SAFETY: the mapping is read-only. Another process could still change its bytes; callers only copy
    // or parse them, and check afterwards that the file is as it was.
    let window = unsafe { memmap2::MmapOptions::new().offset(offset).len(len_bytes).map(file)? };
    Ok(visit(&window))
}

/// The cache manager does that by itself.
pub(crate) fn read_ahead(_file: &File, _offset: u64, _bytes: u64) {}

/// As above.
pub(crate) fn start_write_back(_file: &File) {}

/// Calls through copies of one handle wait for each other, so this opens the file anew.
pub(crate) fn open_again(file: &File) -> io::Result<File> {
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the old handle is open, and nothing else owns the new one.
    unsafe {
        match ReOpenFile(file.as_raw_handle(), GENERIC_WRITE, sharing, 0) {
            INVALID_HANDLE_VALUE => Err(io::Error::last_os_error()),
            handle => Ok(File::from_raw_handle(handle)),
        }
    }
}

pub(crate) fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub(crate) use sync as sync_data;

/// Windows promises no way to do this. NTFS commits its log when a folder is flushed, and others may refuse.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    let folder = File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder);
    let _ = folder.and_then(|folder| folder.sync_all());
    Ok(())
}

fn lock(file: &File, kind: u32) -> bool {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = LOCKED_BYTE;
    // SAFETY: the handle is open, and is not for overlapped calls, so the call is over when it returns.
    let locked =
        unsafe { LockFileEx(file.as_raw_handle(), kind | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &mut place) };
    !checked(locked).is_err_and(|error| has_code(&error, ERROR_LOCK_VIOLATION))
}

pub(crate) fn try_lock(file: &File) -> bool {
    lock(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub(crate) fn try_lock_shared(file: &File) -> bool {
    lock(file, 0)
}

pub(crate) fn unlock(file: &File) {
    // SAFETY: the handle is open.
    unsafe { UnlockFile(file.as_raw_handle(), 0, LOCKED_BYTE, 1, 0) };
}

/// A new file takes its rights from its folder.
pub(crate) fn copy_access(_replaced: &Metadata, _file: &File) {}

/// A spreadsheet keeps its open file from being replaced. It is better to learn that before a job than after it.
pub(crate) fn check_replaceable(path: &Path, found: &Metadata) -> io::Result<()> {
    if found.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    match patiently(ERROR_SHARING_VIOLATION, || File::options().access_mode(DELETE).open(path)) {
        Err(error) if has_code(&error, ERROR_SHARING_VIOLATION) => {
            Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open; close it there"))
        }
        _ => Ok(()),
    }
}

pub(crate) fn create_file(path: &Path) -> io::Result<File> {
    // NTFS takes `12:30.pbm` for a hidden stream of the file `12`. That could be written, but not renamed afterwards.
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b':')) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidFilename,
            "Windows allows no colon in a file's name",
        ));
    }
    // A removed file may keep its name until all have closed it, and till then access to the name is denied.
    patiently(ERROR_ACCESS_DENIED, || File::options().read(true).write(true).create_new(true).open(path))
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(ERROR_SHARING_VIOLATION, || fs::rename(from, to))
}

pub(crate) fn remove_file(path: &Path) -> io::Result<()> {
    patiently(ERROR_SHARING_VIOLATION, || fs::remove_file(path))
}

/// Repeats `attempt` for a while, if it fails with `held_code`, which says that another program holds the file.
fn patiently<T>(held_code: u32, attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(error) if has_code(&error, held_code) && began.elapsed() < PATIENCE => {
                thread::sleep(Duration::from_millis(20));
            }
            result => return result,
        }
    }
}

pub(crate) fn allocated_bytes(file: &File) -> io::Result<u64> {
    // SAFETY: this is the structure of that class.
    Ok(unsafe { information::<FILE_STANDARD_INFO>(file, FileStandardInfo) }?.AllocationSize as u64)
}

pub(crate) fn allocate(file: &File, bytes: u64) -> io::Result<bool> {
    // To ask for less than its length would cut the file short.
    if bytes <= allocated_bytes(file)?.max(file.metadata()?.len()) {
        return Ok(true);
    }
    let wanted = FILE_ALLOCATION_INFO { AllocationSize: bytes.try_into().unwrap_or(i64::MAX) };
    let (handle, size) = (file.as_raw_handle(), size_of_val(&wanted) as u32);
    // SAFETY: the handle is open, and the call reads only that structure.
    let set =
        unsafe { SetFileInformationByHandle(handle, FileAllocationInfo, (&raw const wanted).cast(), size) };
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    match checked(set) {
        Err(error) if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) => Err(error),
        result => Ok(result.is_ok()),
    }
}

pub(crate) fn free_disk_bytes(file: &File) -> Option<u64> {
    let (mut found, mut outcome) = (FILE_FS_SIZE_INFORMATION::default(), IO_STATUS_BLOCK::default());
    let (handle, size) = (file.as_raw_handle(), size_of_val(&found) as u32);
    // SAFETY: the handle is open, and the call fills only those two structures.
    let status = unsafe {
        NtQueryVolumeInformationFile(
            handle,
            &mut outcome,
            (&raw mut found).cast(),
            size,
            FileFsSizeInformation,
        )
    };
    let unit_bytes = u64::from(found.SectorsPerAllocationUnit) * u64::from(found.BytesPerSector);
    (status == 0 && found.TotalAllocationUnits > 0)
        .then(|| (found.AvailableAllocationUnits as u64).saturating_mul(unit_bytes))
}

pub(crate) fn file_size_limit() -> Option<u64> {
    None
}

#[test]
fn a_name_with_a_colon_makes_no_hidden_stream() {
    let folder = tempfile::tempdir().unwrap();
    let error = create_file(&folder.path().join("at-12:30.pbm")).unwrap_err();
    assert!(error.to_string().contains("no colon"), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    // The colon of a drive is no part of the name.
    create_file(&folder.path().join("at-12.30.pbm")).unwrap();
}
