//! Every change to a disk goes through [`Storage`], so that tests can make any one of them fail.

#[cfg(test)]
pub(crate) mod faults;

use std::{
    fs::{self, File},
    io,
    os::unix::fs::FileExt,
    path::Path,
};

use crate::runtime::platform;

pub(crate) trait Storage: Send + Sync {
    /// Creates a file that must not exist yet, for reading and writing.
    fn create(&self, path: &Path) -> io::Result<File>;
    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()>;
    fn set_len(&self, file: &File, len_bytes: u64) -> io::Result<()>;
    /// Sets space aside for the first `len_bytes`, or returns false if the file system cannot.
    fn allocate(&self, file: &File, len_bytes: u64) -> io::Result<bool>;
    fn sync(&self, file: &File) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Makes the creations, renames and removals in `folder` survive a power cut.
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;
}

/// The real file system.
pub(crate) struct Disk;

impl Storage for Disk {
    fn create(&self, path: &Path) -> io::Result<File> {
        File::options().read(true).write(true).create_new(true).open(path)
    }

    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    fn set_len(&self, file: &File, len_bytes: u64) -> io::Result<()> {
        file.set_len(len_bytes)
    }

    fn allocate(&self, file: &File, len_bytes: u64) -> io::Result<bool> {
        platform::allocate(file, len_bytes)
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        platform::sync(file)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
        match File::open(folder).and_then(|folder| platform::sync(&folder)) {
            // Some network file systems cannot sync a folder, and a drop box cannot be opened.
            Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
            result => result,
        }
    }
}
