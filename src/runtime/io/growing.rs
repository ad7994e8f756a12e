//! A locked file that grows by whole rows, and that a resumed job cuts back and goes on with.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{DiskFile, Input, locked_error};
use crate::{
    Error, Result,
    runtime::{context::Context, paths},
};

pub(crate) struct GrowingFile {
    file: Arc<DiskFile>,
    path: PathBuf,
    /// The bytes that are kept. The first append cuts off whatever follows them.
    len_bytes: u64,
    /// Whether that cut has been made.
    is_cut: bool,
    /// Whether this job made the file, and its folder has not been synced since.
    is_new: bool,
    /// Whether space is set aside beyond its end.
    has_reserve: bool,
    cx: Context,
}

impl GrowingFile {
    /// Changes nothing in an existing file yet, so that bad input costs the user no rows.
    pub fn open(named: &Path, cx: &Context) -> Result<Self> {
        cx.guard.check_not_input(named)?;
        let path = paths::follow_links(named);
        let name = named.display().to_string();
        let is_new = !path.exists();
        let file = if is_new {
            cx.storage.create(&path)
        } else {
            File::options().read(true).write(true).open(&path)
        };
        let file = DiskFile::new(file.map_err(|cause| Error::io("write", &name, cause))?, name, cx);
        if !file.try_lock() {
            return Err(locked_error(named));
        }
        Ok(Self {
            file: Arc::new(file),
            path,
            len_bytes: 0,
            is_cut: false,
            is_new,
            has_reserve: false,
            cx: cx.clone(),
        })
    }

    pub fn name(&self) -> &str {
        self.file.name()
    }

    /// All that the file holds now.
    pub fn contents(&self) -> Result<Input> {
        Input::from_file(self.file.clone(), &self.cx)
    }

    /// New rows will follow the first `len_bytes`, instead of replacing all.
    pub fn keep(&mut self, len_bytes: u64) {
        self.len_bytes = len_bytes;
        self.is_cut = false;
    }

    pub fn is_empty(&self) -> bool {
        self.len_bytes == 0
    }

    pub fn append(&mut self, rows: &[u8]) -> Result<()> {
        if !self.is_cut {
            self.file.set_len(self.len_bytes)?;
            self.is_cut = true;
        }
        if !rows.is_empty() {
            // A full disk must not leave half a row.
            self.file
                .write_at(self.len_bytes, rows)
                .inspect_err(|_| _ = self.file.set_len(self.len_bytes))?;
            self.len_bytes += rows.len() as u64;
        }
        Ok(())
    }

    /// Makes sure now that `more_bytes` of rows can be added.
    pub fn reserve(&mut self, more_bytes: u64) -> Result<()> {
        self.append(&[])?;
        self.has_reserve = true;
        self.file.reserve(self.len_bytes + more_bytes)
    }

    /// Gives back the space that was set aside for rows that have not come.
    pub fn release_reserve(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_reserve) { self.file.set_len(self.len_bytes) } else { Ok(()) }
    }

    /// Makes the rows survive a power cut.
    pub fn sync(&mut self) -> Result<()> {
        self.file.sync()?;
        if std::mem::take(&mut self.is_new) {
            super::sync_folder_of(&self.path, &self.cx)?;
        }
        Ok(())
    }
}

impl Drop for GrowingFile {
    fn drop(&mut self) {
        if self.is_new && self.is_empty() {
            let _ = super::remove(&self.path, &self.cx);
        }
    }
}
