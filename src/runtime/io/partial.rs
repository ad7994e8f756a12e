//! A file that appears whole or not at all: written as a locked `OUT.partial`, synced, then renamed.
//!
//! Where a file cannot be replaced while it is open, the old one is first moved aside. If the process dies just then,
//! whoever next looks for the file puts it back.

use std::{
    fs::{File, Permissions},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::DiskFile;
use crate::{
    Error, ErrorKind, Result,
    runtime::{context::Context, paths, platform, storage::Storage},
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
    /// Whether the drop leaves the folder as it is.
    must_stay: bool,
}

/// Where the file that will become `target` is written.
pub(crate) fn partial_path(target: &Path) -> PathBuf {
    paths::with_suffix(&paths::follow_links(target), SUFFIX)
}

/// Where the old file goes aside. There are several, since a removed file keeps its name for as long as it is open.
fn aside_paths(partial: &Path) -> impl Iterator<Item = PathBuf> {
    (1..=4).map(|number| paths::with_suffix(partial, &format!(".old{number}")))
}

/// Gives `target` its file back, if a run died with that moved aside. Returns whether it has.
pub(super) fn put_back(target: &Path, cx: &Context) -> Result<bool> {
    let (path, target) = (partial_path(target), paths::follow_links(target));
    if target.exists() || !path.exists() {
        return Ok(false);
    }
    let Some(aside) = aside_paths(&path).find(|aside| aside.is_file()) else { return Ok(false) };
    cx.guard.check_not_input(&aside)?;
    cx.storage.rename(&aside, &target).map_err(|cause| Error::io("rename", aside.display(), cause))?;
    super::sync_folder_of(&target, cx).map(|()| true)
}

/// Removes what a killed run left of `target`, and refuses if a live run is writing it.
pub(crate) fn clear_partial(target: &Path, cx: &Context) -> Result<()> {
    let path = partial_path(target);
    let Ok(found) = path.symlink_metadata() else {
        clear_aside(&path, cx);
        return Ok(());
    };
    cx.guard.check_not_input(&path)?;
    // The lock is held while the file goes, so that two runs cannot both take its place.
    let left = found.is_file().then(|| DiskFile::open(&path, cx).ok()).flatten();
    if left.as_ref().is_some_and(|left| !left.try_lock()) {
        return Err(locked_error(target));
    }
    if left.as_ref().is_none_or(|left| left.is_at(&path)) {
        put_back(target, cx)?;
        clear_aside(&path, cx);
        super::remove(&path, cx)?;
    }
    Ok(())
}

/// One that cannot be removed is an input, or will go when it is closed.
fn clear_aside(partial: &Path, cx: &Context) {
    if !platform::REPLACES_OPEN_FILES {
        aside_paths(partial).filter(|aside| aside.is_file()).for_each(|aside| _ = super::remove(&aside, cx));
    }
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
        if let Some(replaced) = &replaced {
            let checked = platform::check_replaceable(&target, replaced);
            checked.map_err(|cause| Error::io("replace", named.display(), cause))?;
        }
        let file = match cx.storage.create(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => return Err(locked_error(named)),
            file => DiskFile::new(file.map_err(cannot)?, named.display().to_string(), cx),
        };
        if !file.try_lock() || !file.is_at(&path) {
            return Err(locked_error(named));
        }
        if let Some(replaced) = &replaced {
            platform::copy_access(replaced, file.as_file());
        }
        let permissions = replaced.map(|replaced| replaced.permissions());
        let storage = cx.storage.clone();
        let partial = Self { file: Arc::new(file), path, target, permissions, storage, must_stay: false };
        // A run in place locks the target itself.
        if let Ok(target) = File::open(&partial.target) {
            if !platform::try_lock_shared(&target) {
                return Err(locked_error(named));
            }
            // The child of a fork may have a copy of the descriptor, which would keep the lock.
            platform::unlock(&target);
        }
        Ok(partial)
    }

    pub fn commit(mut self) -> Result<()> {
        if let Some(permissions) = self.permissions.take() {
            let _ = self.file.as_file().set_permissions(permissions);
        }
        self.file.sync()?;
        let file = self.file.clone();
        let cannot = |cause| Error::io("write", file.name(), cause);
        let aside = self.take_name().map_err(cannot)?;
        self.must_stay = true;
        // The caller may keep the file open to read it, and must not pass for its writer.
        platform::unlock(file.as_file());
        let folder = paths::folder_of(&self.target);
        self.storage.sync_folder(folder).map_err(cannot)?;
        // The output is whole, so an old file that stays is no failure.
        let _ =
            aside.map(|aside| self.storage.remove(&aside).and_then(|()| self.storage.sync_folder(folder)));
        Ok(())
    }

    /// Renames the file. Returns where the old one lies, if that had to be moved aside.
    fn take_name(&mut self) -> io::Result<Option<PathBuf>> {
        let refusal = match self.storage.rename(&self.path, &self.target) {
            Err(cause)
                if !platform::REPLACES_OPEN_FILES && cause.kind() == io::ErrorKind::PermissionDenied =>
            {
                cause
            }
            result => return result.map(|()| None),
        };
        let is_free = |aside: &PathBuf| aside.try_exists().is_ok_and(|exists| !exists);
        let aside = aside_paths(&self.path).find(is_free).filter(|_| self.target.is_file()).ok_or(refusal)?;
        // Only beside the partial file is the old one put back, so that must outlast a power cut.
        self.storage.sync_folder(paths::folder_of(&self.target))?;
        self.storage.rename(&self.target, &aside)?;
        if let Err(cause) = self.storage.rename(&self.path, &self.target) {
            self.must_stay = self.storage.rename(&aside, &self.target).is_err();
            return Err(cause);
        }
        Ok(Some(aside))
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        if !self.must_stay {
            let _ = self.storage.remove(&self.path);
        }
    }
}
