//! Space for the bytes that do not fit in memory. Its users read and write at offsets, and never see a file.

use std::{path::Path, sync::Arc};

use crate::{
    Error, IoMode, Result, Setting,
    runtime::{
        compute::Compute,
        io::{DiskFile, DiskSpace},
        message::message,
        storage::{Disk, Storage},
    },
};

#[derive(Clone)]
pub(crate) struct Scratch {
    /// It is empty if there is no scratch.
    folder: Arc<Path>,
    io: IoMode,
    storage: Arc<dyn Storage>,
}

impl Scratch {
    pub fn in_folder(folder: &Path, io: IoMode, storage: Arc<dyn Storage>) -> Self {
        Self { folder: folder.into(), io, storage }
    }

    /// With this, whatever does not fit in memory is an error.
    pub fn none() -> Self {
        Self::in_folder(Path::new(""), IoMode::Stream, Arc::new(Disk))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Fails unless there is room for `bytes` of `what`.
    pub fn check_room(&self, what: &str, bytes: u128) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let what =
            message!("{what}, in ", self.folder.display().to_string(), " (see ", Setting::Scratch, "),");
        DiskSpace::of_folder(&self.folder).check(what, 0, bytes)
    }

    /// A file that has no name, so it goes with the process however that ends.
    pub fn create_file(&self, cx: &Compute) -> Result<DiskFile> {
        if self.folder.as_os_str().is_empty() {
            return Err(Error::limit("the memory is full, and there is no scratch"));
        }
        let name = format!("a scratch file in {}", self.folder.display());
        let file = tempfile::tempfile_in(&self.folder)
            .map_err(|cause| Error::io("create", message!("{name} (see ", Setting::Scratch, ")"), cause))?;
        Ok(DiskFile::for_scratch(file, name, self.io, self.storage.clone(), cx))
    }
}

/// Bytes in scratch, which any thread can read and write. They are gone when this is dropped.
pub(crate) struct ScratchSpace(DiskFile);

impl ScratchSpace {
    /// A space that grows as it is written.
    pub fn new(cx: &Compute) -> Result<Self> {
        cx.scratch.create_file(cx).map(Self)
    }

    /// A space that is sure to hold `len_bytes`.
    pub fn of_len(len_bytes: u64, cx: &Compute) -> Result<Self> {
        let space = Self::new(cx)?;
        space.0.reserve(len_bytes)?;
        space.0.set_len(len_bytes)?;
        Ok(space)
    }

    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.0.read_at(offset, bytes)
    }

    /// Says that these bytes will be read soon.
    pub fn read_ahead(&self, offset: u64, len_bytes: u64) {
        self.0.read_ahead(offset, len_bytes);
    }

    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.0.write_at(offset, bytes)
    }
}
