//! A regular file that any thread can read and write at any position, with errors that name it.

use std::{
    fs::File,
    io,
    path::Path,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use super::write_back::WriteBack;
use crate::{
    Error, ErrorKind, IoMode, Message, Result, Setting,
    runtime::{
        compute::Compute,
        context::Context,
        display,
        memory::Share,
        message::{LazyMessage, message},
        platform,
        storage::Storage,
    },
};

/// A smaller window costs more to map and unmap than to copy.
const LEAST_MAPPED_BYTES: usize = 512 << 10;

pub(crate) struct DiskFile {
    file: File,
    name: String,
    storage: Arc<dyn Storage>,
    io: IoMode,
    /// Whether the file system lets the file be mapped, once that has been tried.
    can_map: OnceLock<bool>,
    is_written: AtomicBool,
    /// The size of the windows that [`Self::read_at`] maps.
    window_bytes: usize,
    /// A scratch file has none, as it is never synced.
    write_back: Option<WriteBack>,
    /// The process that has made a scratch file. It reuses the file's space, so a forked child must keep out.
    owner: Option<u32>,
    /// The process that has taken the writer's lock.
    locked_by: OnceLock<u32>,
}

impl DiskFile {
    /// `name` is what messages call it.
    pub fn new(file: File, name: String, cx: &Context) -> Self {
        let mut lasting = Self::for_scratch(file, name, cx.io, cx.storage.clone(), cx);
        lasting.write_back = Some(WriteBack::default());
        lasting.owner = None;
        lasting
    }

    /// A file that is never synced, and that only this process may use.
    pub fn for_scratch(
        file: File,
        name: String,
        io: IoMode,
        storage: Arc<dyn Storage>,
        cx: &Compute,
    ) -> Self {
        let window_bytes =
            (cx.memory.share(Share::MappedWindows) / cx.threads as u64).clamp(64 << 10, 8 << 20) as usize;
        Self {
            file,
            name,
            storage,
            io,
            can_map: OnceLock::new(),
            is_written: false.into(),
            window_bytes,
            write_back: None,
            owner: Some(std::process::id()),
            locked_by: OnceLock::new(),
        }
    }

    /// Opens an existing file for reading and writing.
    pub fn open(path: &Path, cx: &Context) -> Result<Self> {
        let file = File::options().read(true).write(true).open(path);
        let file = file.map_err(|cause| Error::io("open", path.display(), cause))?;
        Ok(Self::new(file, path.display().to_string(), cx))
    }

    /// A new file in the scratch folder.
    pub fn scratch(cx: &Context) -> Result<Self> {
        cx.scratch.create_file(cx)
    }

    fn check_owner(&self) -> Result<()> {
        if self.owner.is_none_or(|owner| owner == std::process::id()) {
            return Ok(());
        }
        let message = "this board was in scratch when the process forked, and only the parent may use that";
        Err(Error::new(ErrorKind::Io, message)
            .and(message!("save it before the fork and open it after, or raise ", Setting::Memory)))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name in a failure to read or write it.
    fn described(&self) -> Message {
        if self.owner.is_some() { with_scratch_setting(&self.name) } else { self.name().into() }
    }

    /// Some libraries want a `File` to read. Writes go through [`Self::write_at`].
    pub fn as_file(&self) -> &File {
        &self.file
    }

    pub fn len(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(|cause| Error::io("read", self.described(), cause))?.len())
    }

    /// Fills `bytes` from `offset`.
    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.check_owner()?;
        if self.io() != IoMode::Map {
            let result = platform::read_exact_at(&self.file, offset, bytes);
            return result.map_err(|cause| self.read_error(offset + bytes.len() as u64, cause));
        }
        for (piece, offset) in bytes.chunks_mut(self.window_bytes).zip((offset..).step_by(self.window_bytes))
        {
            self.with_window(offset, piece.len(), |window| piece.copy_from_slice(window))?;
        }
        Ok(())
    }

    /// Calls `visit` on `len_bytes` from `offset`: mapped, or else read into `buffer`.
    /// Either way they are resident meanwhile, so the caller leases them.
    pub fn with_bytes<T>(
        &self,
        offset: u64,
        len_bytes: usize,
        buffer: &mut Vec<u8>,
        visit: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let maps = match self.io() {
            IoMode::Map => true,
            IoMode::Stream => false,
            IoMode::Auto => platform::PREFERS_MAPPING && len_bytes >= LEAST_MAPPED_BYTES && self.can_map(),
        };
        if !maps || len_bytes == 0 {
            buffer.resize(len_bytes, 0);
            self.read_at(offset, buffer)?;
            visit(buffer)
        } else {
            self.with_window(offset, len_bytes, visit)?
        }
    }

    /// How it is read now.
    fn io(&self) -> IoMode {
        let may_be_stale = !platform::MAPPING_SEES_WRITES && self.is_written.load(Ordering::Relaxed);
        if may_be_stale { IoMode::Stream } else { self.io }
    }

    fn can_map(&self) -> bool {
        *self.can_map.get_or_init(|| platform::with_mapped(&self.file, 0, 1, |_| ()).is_ok())
    }

    fn with_window<T>(&self, offset: u64, len_bytes: usize, visit: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.check_owner()?;
        let end = offset + len_bytes as u64;
        let result = platform::with_mapped(&self.file, offset, len_bytes, visit);
        // What is cut from a file's last page reads as zeros, with no fault.
        let result = if self.len()? < end { Err(io::ErrorKind::UnexpectedEof.into()) } else { result };
        result.map_err(|cause| self.read_error(end, cause))
    }

    fn read_error(&self, end: u64, cause: io::Error) -> Error {
        match self.len() {
            Ok(len) if len < end => {
                let message =
                    format!("{} shrank while it was being read, to {} bytes", self.name, display::count(len));
                Error::new(ErrorKind::Io, message)
            }
            _ => Error::io("read", self.described(), cause),
        }
    }

    /// Says that these bytes will be read soon.
    pub fn read_ahead(&self, offset: u64, len_bytes: u64) {
        platform::read_ahead(&self.file, offset, len_bytes);
    }

    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.check_owner()?;
        self.is_written.store(true, Ordering::Relaxed);
        self.storage.write_at(&self.file, offset, bytes).map_err(|cause| self.write_error(cause))?;
        if let Some(write_back) = &self.write_back {
            write_back.wrote(&self.file, bytes.len() as u64).map_err(|cause| self.write_error(cause))?;
        }
        Ok(())
    }

    pub fn set_len(&self, len_bytes: u64) -> Result<()> {
        self.check_owner()?;
        self.storage.set_len(&self.file, len_bytes).map_err(|cause| self.write_error(cause))
    }

    pub fn sync(&self) -> Result<()> {
        if let Some(write_back) = &self.write_back {
            write_back.wait().map_err(|cause| self.write_error(cause))?;
        }
        self.storage.sync(&self.file).map_err(|cause| self.write_error(cause))
    }

    /// Makes sure now that the file can grow to `len_bytes`. Its length stays.
    pub fn reserve(&self, len_bytes: u64) -> Result<()> {
        self.allocate(len_bytes).map(drop)
    }

    /// The same, but where the file system cannot set space aside, zeros at the file's end take it.
    pub fn reserve_or_fill(&self, len_bytes: u64) -> Result<()> {
        const PIECE_BYTES: u64 = 64 << 10;
        if !self.allocate(len_bytes)? {
            let zeros = vec![0; PIECE_BYTES as usize];
            for offset in (self.len()?..len_bytes).step_by(zeros.len()) {
                self.write_at(offset, &zeros[..PIECE_BYTES.min(len_bytes - offset) as usize])?;
            }
        }
        Ok(())
    }

    /// Returns false if the space is free, but the file system cannot set it aside.
    fn allocate(&self, len_bytes: u64) -> Result<bool> {
        let more_bytes = len_bytes.saturating_sub(self.allocated_bytes()?);
        DiskSpace::of_file(&self.file).check(
            LazyMessage(|| self.described()),
            len_bytes,
            more_bytes.into(),
        )?;
        match self.storage.allocate(&self.file, len_bytes) {
            // A full XFS refuses even space that the file has already.
            Err(_) if more_bytes == 0 => Ok(true),
            result => result.map_err(|cause| self.write_error(cause)),
        }
    }

    /// The disk that it takes, with what is reserved beyond its end.
    pub fn allocated_bytes(&self) -> Result<u64> {
        platform::allocated_bytes(&self.file).map_err(|cause| self.write_error(cause))
    }

    /// Takes the writer's lock, which lasts until this is dropped. False if another writer has it.
    pub fn try_lock(&self) -> bool {
        let is_ours = platform::try_lock(&self.file);
        if is_ours {
            self.locked_by.get_or_init(std::process::id);
        }
        is_ours
    }

    /// Whether `path` still names this file.
    pub fn is_at(&self, path: &Path) -> bool {
        !path.is_symlink() && platform::file_id_at(path) == platform::file_id(&self.file)
    }

    fn write_error(&self, cause: io::Error) -> Error {
        Error::io("write", self.described(), cause)
    }
}

fn with_scratch_setting(name: &str) -> Message {
    message!("{name} (see ", Setting::Scratch, ")")
}

impl Drop for DiskFile {
    /// Closing the file would not end the lock while the child of a fork has a copy of the descriptor. That child
    /// shares the lock, so it must not end it either.
    fn drop(&mut self) {
        if self.locked_by.get() == Some(&std::process::id()) {
            platform::unlock(&self.file);
        }
    }
}

/// The space left on a file system.
pub(crate) struct DiskSpace {
    free_bytes: Option<u64>,
}

impl DiskSpace {
    pub fn of_folder(folder: &Path) -> Self {
        platform::open_folder(folder).map_or(Self { free_bytes: None }, |folder| Self::of_file(&folder))
    }

    fn of_file(file: &File) -> Self {
        Self { free_bytes: platform::free_disk_bytes(file) }
    }

    /// This is `u64::MAX` if the file system does not say.
    pub fn free_bytes(&self) -> u64 {
        self.free_bytes.unwrap_or(u64::MAX)
    }

    /// Fails unless `what`, in files of up to `file_bytes` each, can take `more_bytes` of it.
    pub fn check(&self, what: impl Into<Message>, file_bytes: u64, more_bytes: u128) -> Result<()> {
        let (needed, cause) = match (platform::file_size_limit(), self.free_bytes) {
            (Some(limit), _) if file_bytes > limit => {
                (file_bytes.into(), format!("the file size limit (ulimit -f) is {}", display::size(limit)))
            }
            (_, Some(free)) if more_bytes > free.into() => {
                (more_bytes, format!("its disk has only {} of free space", display::size(free)))
            }
            _ => return Ok(()),
        };
        let message = message!(what, " needs ", display::size(needed), ", and {cause}");
        Err(Error::limit(message).lacking(io::ErrorKind::StorageFull))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(windows, ignore = "a mapped file cannot shrink on Windows")]
    fn a_file_that_shrinks_under_its_mapping_is_an_error() {
        let file = DiskFile::scratch(&Context::for_test(1, 1 << 20)).unwrap();
        for left_bytes in [100, 999_990] {
            file.write_at(0, &vec![1; 1_000_000]).unwrap();
            let result = file.with_bytes(5, 999_995, &mut vec![], |bytes| {
                file.set_len(left_bytes).unwrap();
                Ok(std::hint::black_box(bytes).iter().map(|&byte| u64::from(byte)).sum::<u64>())
            });
            assert!(result.unwrap_err().to_string().contains("shrank"));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_that_cannot_be_mapped_is_read() {
        let file =
            DiskFile::new(File::open("/proc/version").unwrap(), "it".into(), &Context::for_test(1, 1 << 20));
        assert!(!file.can_map());
        assert_eq!(file.with_bytes(0, 5, &mut vec![], |bytes| Ok(bytes.to_vec())).unwrap(), b"Linux");
    }

    #[test]
    fn mapping_and_reading_agree() {
        let bytes: Vec<u8> = (0..300_000u32).map(|n| (n % 251) as u8).collect();
        for io in [IoMode::Auto, IoMode::Map, IoMode::Stream] {
            let mut cx = Context::for_test(1, 1 << 20);
            cx.io = io;
            let file = DiskFile::new(tempfile::tempfile().unwrap(), "it".into(), &cx);
            file.write_at(0, &bytes).unwrap();
            let mut read = vec![0; 200_001];
            file.read_at(4097, &mut read).unwrap();
            assert_eq!(read, bytes[4097..][..200_001]);
            assert_eq!(
                file.with_bytes(7, 9000, &mut vec![], |part| Ok(part.to_vec())).unwrap(),
                bytes[7..9007]
            );
        }
    }
}
