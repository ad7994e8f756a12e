//! What a name stands for.

use std::{
    ffi::OsString,
    fs::File,
    io,
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsHandle, AsRawHandle},
    },
    path::{self, Component, Path, Prefix},
};

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_ID_INFO, FileIdInfo,
    GetFileInformationByHandle,
};

use super::{checked, files::information, regular_len};
use crate::runtime::platform::FileId;

/// No file can have these names. Only [`file_id_at`] knows them.
pub(crate) const STDIN: &str = "<stdin>";
pub(crate) const STDOUT: &str = "<stdout>";

/// `NUL`, `CON`, `\\.\pipe\name` and `\\host\pipe\name` are such names. To look at a pipe would use up its connection.
pub(crate) fn is_device_name(path: &Path) -> bool {
    let Ok(whole) = path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = whole.components().next() else { return false };
    match prefix.kind() {
        Prefix::DeviceNS(name) | Prefix::Verbatim(name) => {
            name.eq_ignore_ascii_case("pipe") || whole.file_name().is_none()
        }
        Prefix::UNC(_, share) | Prefix::VerbatimUNC(_, share) => share.eq_ignore_ascii_case("pipe"),
        _ => false,
    }
}

pub(crate) fn is_descriptor_name(_path: &Path) -> bool {
    false
}

/// Spellings differ in letter case, in dots and spaces at the end, and in short names such as `BOARD~1.PBM`.
pub(crate) fn entry_key(path: &Path, folder: &Path) -> Option<OsString> {
    let whole = path::absolute(path).ok()?;
    let in_folder = || Some(folder.canonicalize().ok()?.join(whole.file_name()?));
    // Some drivers of virtual drives cannot tell a canonical name.
    let whole = path.canonicalize().ok().or_else(in_folder).unwrap_or(whole);
    Some(whole.to_string_lossy().to_uppercase().into())
}

/// A handle that only tells facts. It keeps no other program from anything.
pub(crate) fn open_folder(folder: &Path) -> io::Result<File> {
    File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder)
}

pub(crate) fn file_id_at(path: &Path) -> Option<FileId> {
    let file = match path.to_str() {
        Some(STDIN) => super::stdin(),
        Some(STDOUT) => io::stdout().as_handle().try_clone_to_owned().map(File::from),
        _ if is_device_name(path) => return None,
        _ => File::options().access_mode(0).open(path),
    };
    file_id(&file.ok().filter(|file| matches!(regular_len(file), Ok(Some(_))))?)
}

/// ReFS needs all 128 bits, and FAT has only the older call. A file system without numbers gives 0 or all ones.
pub(crate) fn file_id(file: &File) -> Option<FileId> {
    // SAFETY: this is the structure of that class.
    let id = match unsafe { information::<FILE_ID_INFO>(file, FileIdInfo) } {
        Ok(found) => {
            FileId { volume: found.VolumeSerialNumber, number: u128::from_le_bytes(found.FileId.Identifier) }
        }
        Err(_) => {
            let mut found = BY_HANDLE_FILE_INFORMATION::default();
            // SAFETY: the handle is open, and the call fills only that structure.
            checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) }).ok()?;
            let number = u128::from(found.nFileIndexHigh) << 32 | u128::from(found.nFileIndexLow);
            FileId { volume: found.dwVolumeSerialNumber.into(), number }
        }
    };
    (![0, u64::MAX.into(), u128::MAX].contains(&id.number)).then_some(id)
}

pub(crate) fn volume_of(folder: &Path) -> Option<u64> {
    Some(file_id(&open_folder(folder).ok()?)?.volume)
}

#[test]
fn devices_are_known_by_their_names() {
    for name in ["NUL", "nul", "CON", r"\\.\NUL", r"\\.\pipe\board", r"\\?\pipe\board", r"\\host\PIPE\board"]
    {
        assert!(is_device_name(Path::new(name)), "{name}");
    }
    for name in ["null", r"C:\a.pbm", r"\\.\C:\a.pbm", r"\\?\C:\a.pbm", r"\\host\pipes\a.pbm", "pipe"] {
        assert!(!is_device_name(Path::new(name)), "{name}");
    }
}
