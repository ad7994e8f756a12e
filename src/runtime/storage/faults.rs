//! A [`Storage`] that fails on cue, and can lose what was not synced, as a power cut does.
//!
//! Changes go to the real files, so that reads and mappings see them. Beside that it keeps what each file
//! held at its last sync, and the changes since.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use super::{Disk, Storage};
use crate::runtime::{
    platform::{self, FileId},
    splitmix::split_mix,
};

const BLOCK_BYTES: u64 = 4096;

#[derive(Debug, Clone, Copy)]
pub(crate) enum DiskFault {
    /// The process dies: this change and all later ones do not happen.
    Crash,
    /// This change fails for want of space. Later ones succeed.
    DiskFull,
    /// From this change on, no file can be made, or grow past the blocks that it has.
    StaysFull,
}

/// The changes at which a test lets a fault strike, one after the other. Under Wine a call on a file takes many times as
/// long as on Linux, so Windows gets a sample.
pub(crate) fn fault_places() -> impl Iterator<Item = u64> {
    (0..).step_by(if cfg!(windows) { 7 } else { 1 })
}

/// Watches the files of one folder.
pub(crate) struct FaultyDisk {
    folder: PathBuf,
    state: Mutex<DiskState>,
}

#[derive(Default)]
struct DiskState {
    changes: u64,
    written_bytes: u64,
    fault: Option<(u64, DiskFault)>,
    files: BTreeMap<FileId, FileContents>,
    synced_names: BTreeMap<PathBuf, FileId>,
    renames: Vec<Rename>,
}

/// A rename takes away a name, gives one to an inode, or both.
type Rename = (Option<PathBuf>, Option<(PathBuf, FileId)>);

struct FileContents {
    synced: Vec<u8>,
    changes: Vec<Change>,
    allocated_bytes: u64,
    /// Keeps the inode's number from being reused. It is a hard link, since an open file behaves otherwise on Windows.
    _pin: tempfile::NamedTempFile<()>,
}

enum Change {
    Write(usize, Vec<u8>),
    SetLen(usize),
}

fn write(contents: &mut Vec<u8>, offset: usize, bytes: &[u8]) {
    contents.resize(contents.len().max(offset + bytes.len()), 0);
    contents[offset..][..bytes.len()].copy_from_slice(bytes);
}

impl DiskState {
    fn watch(&mut self, path: &Path) -> FileId {
        let pin = tempfile::Builder::new().make(|link| fs::hard_link(path, link)).unwrap();
        let inode = platform::file_id_at(path).unwrap();
        let synced = fs::read(path).unwrap();
        let allocated_bytes = (synced.len() as u64).next_multiple_of(BLOCK_BYTES);
        self.files.insert(inode, FileContents { synced, changes: vec![], allocated_bytes, _pin: pin });
        inode
    }

    fn check_not_full(&self) -> io::Result<()> {
        match self.fault {
            Some((at, DiskFault::StaysFull)) if self.changes > at => {
                Err(io::Error::new(io::ErrorKind::StorageFull, "No space left on device"))
            }
            _ => Ok(()),
        }
    }

    fn grow(&mut self, file: &File, len_bytes: u64) -> io::Result<()> {
        let room = self.check_not_full();
        if let Some(contents) = self.contents(file).filter(|contents| len_bytes > contents.allocated_bytes) {
            room?;
            contents.allocated_bytes = len_bytes.next_multiple_of(BLOCK_BYTES);
        }
        Ok(())
    }

    fn contents(&mut self, file: &File) -> Option<&mut FileContents> {
        self.files.get_mut(&platform::file_id(file).unwrap())
    }

    fn record(&mut self, file: &File, change: Change) {
        if let Some(contents) = self.contents(file) {
            contents.changes.push(change);
        }
    }

    fn apply_renames(&mut self, mut happens: impl FnMut() -> bool) {
        for (from, to) in std::mem::take(&mut self.renames).into_iter().filter(|_| happens()) {
            if let Some(from) = from {
                self.synced_names.remove(&from);
            }
            self.synced_names.extend(to);
        }
    }
}

impl FaultyDisk {
    /// Takes the folder's present files as synced.
    pub fn new(folder: &Path) -> Arc<Self> {
        let mut state = DiskState::default();
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let inode = state.watch(&path);
            state.synced_names.insert(path, inode);
        }
        Arc::new(Self { folder: folder.to_owned(), state: state.into() })
    }

    /// Starts counting changes afresh. With a fault, that many succeed before it.
    pub fn arm(&self, fault: Option<(u64, DiskFault)>) {
        let mut state = self.state.lock().unwrap();
        state.changes = 0;
        state.fault = fault;
    }

    pub fn written_bytes(&self) -> u64 {
        self.state.lock().unwrap().written_bytes
    }

    /// Whether the fault has struck.
    pub fn has_struck(&self) -> bool {
        let state = self.state.lock().unwrap();
        state.fault.is_some_and(|(at, _)| state.changes > at)
    }

    /// Leaves in the folder what a disk might hold after a power cut: what was synced, and by the seed all,
    /// none or torn parts of the rest. Returns a disk that watches that.
    pub fn cut_power(&self, seed: u64) -> Arc<Self> {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut draw = |below: usize| (draws.next().unwrap() % below as u64) as usize;
        // So many of 4 unsynced changes survive.
        let (data_odds, name_odds) = ([0, 2, 3, 4][draw(4)], [0, 2, 4][draw(3)]);
        let mut state = self.state.lock().unwrap();
        state.apply_renames(|| draw(4) < name_odds);
        for entry in fs::read_dir(&self.folder).unwrap() {
            fs::remove_file(entry.unwrap().path()).unwrap();
        }
        for (path, inode) in &state.synced_names {
            let mut contents = state.files[inode].synced.clone();
            for change in &state.files[inode].changes {
                match change {
                    Change::SetLen(len) if draw(4) < data_odds => contents.resize(*len, 0),
                    Change::SetLen(_) => {}
                    Change::Write(offset, bytes) => {
                        let piece_bytes = 1 + draw(bytes.len() + 1);
                        for (index, piece) in
                            bytes.chunks(piece_bytes).enumerate().filter(|_| draw(4) < data_odds)
                        {
                            write(&mut contents, offset + index * piece_bytes, piece);
                        }
                    }
                }
            }
            fs::write(path, contents).unwrap();
        }
        Self::new(&self.folder)
    }

    fn change<T>(&self, change: impl FnOnce(&mut DiskState) -> io::Result<T>) -> io::Result<T> {
        let mut state = self.state.lock().unwrap();
        state.changes += 1;
        match state.fault {
            Some((at, DiskFault::Crash)) if state.changes > at => {
                Err(io::Error::other("the process is dead"))
            }
            Some((at, DiskFault::DiskFull)) if state.changes == at + 1 => {
                Err(io::Error::new(io::ErrorKind::StorageFull, "No space left on device"))
            }
            _ => change(&mut state),
        }
    }
}

impl Storage for FaultyDisk {
    fn create(&self, path: &Path) -> io::Result<File> {
        self.change(|state| {
            state.check_not_full()?;
            let file = Disk.create(path)?;
            let inode = state.watch(path);
            state.renames.push((None, Some((path.to_owned(), inode))));
            Ok(file)
        })
    }

    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.change(|state| {
            state.grow(file, offset + bytes.len() as u64)?;
            state.written_bytes += bytes.len() as u64;
            state.record(file, Change::Write(offset as usize, bytes.to_vec()));
            Disk.write_at(file, offset, bytes)
        })
    }

    fn set_len(&self, file: &File, len_bytes: u64) -> io::Result<()> {
        self.change(|state| {
            state.record(file, Change::SetLen(len_bytes as usize));
            if let Some(FileContents { allocated_bytes, .. }) = state.contents(file) {
                *allocated_bytes = len_bytes.next_multiple_of(BLOCK_BYTES).min(*allocated_bytes);
            }
            Disk.set_len(file, len_bytes)
        })
    }

    /// This counts as no change, since it leaves the contents as they are.
    fn allocate(&self, file: &File, len_bytes: u64) -> io::Result<bool> {
        self.state.lock().unwrap().grow(file, len_bytes).map(|()| true)
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        self.change(|state| {
            if let Some(FileContents { synced, changes, .. }) = state.contents(file) {
                for change in changes.drain(..) {
                    match change {
                        Change::Write(offset, bytes) => write(synced, offset, &bytes),
                        Change::SetLen(len) => synced.resize(len, 0),
                    }
                }
            }
            Ok(())
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.change(|state| {
            Disk.rename(from, to)?;
            let inode = platform::file_id_at(to).unwrap();
            state.renames.push((Some(from.to_owned()), Some((to.to_owned(), inode))));
            Ok(())
        })
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.change(|state| Disk.remove(path).map(|()| state.renames.push((Some(path.to_owned()), None))))
    }

    fn sync_folder(&self, _folder: &Path) -> io::Result<()> {
        self.change(|state| {
            state.apply_renames(|| true);
            Ok(())
        })
    }
}
