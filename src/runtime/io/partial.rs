//! A file that appears whole or not at all: written as a locked `OUT.partial`, synced, then renamed.

use std::{
    fs::{File, Permissions, TryLockError},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::DiskFile;
use crate::{
    Error, ErrorKind, Result,
    runtime::{context::Context, paths, storage::Storage},
};

const SUFFIX: &str = ".partial";

/// Removes its file when dropped without [`Partial::commit`].
pub(super) struct Partial {
    pub file: Arc<DiskFile>,
    path: PathBuf,
    target: PathBuf,
    /// The permissions of the file that it will replace.
    permissions: Option<Permissions>,
    storage: Arc<dyn Storage>,
    committed: bool,
}

/// Where the file that will become `target` is written.
pub(crate) fn partial_path(target: &Path) -> PathBuf {
    paths::with_suffix(&paths::follow_links(target), SUFFIX)
}

/// Removes what a killed run left of `target`, and refuses if a live run is writing it.
pub(crate) fn clear_partial(target: &Path, cx: &Context) -> Result<()> {
    let path = partial_path(target);
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    cx.guard.check_not_input(&path)?;
    // The lock is held while the file goes, so that two runs cannot both take its place.
    let left = found.is_file().then(|| DiskFile::open(&path, cx).ok()).flatten();
    if left.as_ref().is_some_and(|left| !left.try_lock()) {
        return Err(locked_error(target));
    }
    if left.as_ref().is_none_or(|left| left.is_at(&path)) {
        super::remove(&path, cx)?;
    }
    Ok(())
}

/// The error for a file that another run has locked.
pub(crate) fn locked_error(target: &Path) -> Error {
    let message =
        format!("{} is locked: another run is writing it; wait for that run, or stop it", target.display());
    Error::new(ErrorKind::Io, message)
}

impl Partial {
    pub fn create(named: &Path, cx: &Context) -> Result<Self> {
        cx.guard.check_replaceable(named)?;
        let target = paths::follow_links(named);
        let path = partial_path(named);
        let cannot = |cause| Error::io("create", named.display(), cause);
        let replaced = match target.metadata() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            found => Some(found.map_err(cannot)?),
        };
        clear_partial(named, cx)?;
        let file = match cx.storage.create(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => return Err(locked_error(named)),
            file => DiskFile::new(file.map_err(cannot)?, named.display().to_string(), cx),
        };
        if !file.try_lock() || !file.is_at(&path) {
            return Err(locked_error(named));
        }
        if let Some(replaced) = &replaced {
            // Not every user or file system may set these, and the output matters more than its mode.
            let _ = std::os::unix::fs::fchown(file.as_file(), None, Some(replaced.gid()));
            let _ = std::os::unix::fs::fchown(file.as_file(), Some(replaced.uid()), None);
            let _ = file.as_file().set_permissions(Permissions::from_mode(replaced.mode() & 0o777 | 0o600));
        }
        let permissions = replaced.map(|replaced| replaced.permissions());
        let storage = cx.storage.clone();
        let partial = Self { file: Arc::new(file), path, target, permissions, storage, committed: false };
        // A run in place locks the target itself.
        if let Ok(target) = File::open(&partial.target) {
            if let Err(TryLockError::WouldBlock) = target.try_lock_shared() {
                return Err(locked_error(named));
            }
            // The child of a fork may have a copy of the descriptor, which would keep the lock.
            let _ = target.unlock();
        }
        Ok(partial)
    }

    pub fn commit(mut self) -> Result<()> {
        if let Some(permissions) = self.permissions.take() {
            let _ = self.file.as_file().set_permissions(permissions);
        }
        self.file.sync()?;
        let cannot = |cause| Error::io("write", self.file.name(), cause);
        self.storage.rename(&self.path, &self.target).map_err(cannot)?;
        self.committed = true;
        // The caller may keep the file open to read it, and must not pass for its writer.
        let _ = self.file.as_file().unlock();
        self.storage.sync_folder(paths::folder_of(&self.target)).map_err(cannot)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        if !self.committed {
            let _ = self.storage.remove(&self.path);
        }
    }
}
