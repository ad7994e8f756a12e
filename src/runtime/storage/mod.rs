//! Every change to a disk goes through [`Storage`], so that tests can make any one of them fail.

#[cfg(test)]
pub(crate) mod faults;

use std::{fs::File, io, path::Path};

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
        platform::create_file(path)
    }

    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        platform::write_all_at(file, offset, bytes)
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
        platform::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        platform::remove_file(path)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        platform::sync_folder(folder)
    }
}
