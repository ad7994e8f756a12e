//! One way out for files, pipes and devices, with compression by extension.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
    sync::Arc,
};

use super::{
    DiskFile, MemoryFile,
    blocking::BlockingWriter,
    compression::{Compression, Encoder},
    partial::{self, Partial},
};
use crate::{
    Error, Result, Setting,
    runtime::{context::Context, message::message, paths, platform, team::Team},
};

/// A buffered output. A file appears on [`Output::commit`]; dropped before that, it leaves nothing.
/// Errors from its `Write` go through [`Output::error`].
pub(crate) struct Output {
    name: String,
    stream: Encoder<BufWriter<Box<dyn Write + Send + Sync>>>,
    file: Option<Arc<DiskFile>>,
    partial: Option<Partial>,
    team: Option<Team>,
}

impl Output {
    /// Opens a file, a device, a named pipe or `-`, for this process alone.
    pub fn create(path: &Path, cx: &Context) -> Result<Self> {
        if paths::is_file_target(path) {
            let partial = Partial::create(path, cx)?;
            return Self::of_file(path, partial.file.clone(), Some(partial), cx);
        }
        // The shell may have opened an input as stdout.
        cx.guard.check_not_input(if paths::is_standard(path) {
            Path::new(platform::STDOUT)
        } else {
            path
        })?;
        if paths::is_standard(path) {
            let stdout = platform::stdout().map_err(|cause| Error::io("write", "stdout", cause))?;
            return Self::of_writer(path, "stdout".into(), stdout, cx);
        }
        let name = path.display().to_string();
        // A descriptor's name may lead to a regular file that the shell has opened to add to.
        let file = File::options().write(true).append(paths::file_bytes(path).is_some()).open(path);
        let file = file.map_err(|cause| Error::io("write", &name, cause))?;
        platform::widen_pipe(&file);
        Self::of_writer(path, name, Box::new(BlockingWriter(file)), cx)
    }

    /// An output that goes into `file`. It is compressed as a file of this `name` would be.
    pub fn in_memory(name: &str, file: &MemoryFile, cx: &Context) -> Result<Self> {
        Self::of_writer(Path::new(name), name.to_owned(), Box::new(file.clone()), cx)
    }

    /// Opens one output for the whole team, which calls this and [`Output::commit`] together. If the
    /// job is shared, it must be an uncompressed file, and each rank writes its part through [`Output::file`].
    pub fn create_for_team(path: &Path, cx: &Context) -> Result<Self> {
        if !cx.team.is_shared() {
            return Self::create(path, cx);
        }
        if !paths::is_file_target(path) || super::is_compressed_name(path) {
            let name = if paths::is_standard(path) { Path::new("stdout") } else { path }.display();
            return Err(Error::options(message!(
                "ranks cannot share {name}: ",
                Setting::Mpi,
                " writes to an uncompressed file, not to a pipe, a device or a compressor"
            )));
        }
        let mut created = None;
        cx.team.by_leader(|| Self::create(path, cx).map(|output| created = Some(output)))?;
        let mut output = match created {
            Some(output) => output,
            None => {
                let file = DiskFile::open(&partial::partial_path(path), cx);
                let file = file.map_err(|error| error.and("every rank must see the same file system"))?;
                Self::of_file(path, Arc::new(file), None, cx)?
            }
        };
        output.team = Some(cx.team.clone());
        Ok(output)
    }

    fn of_file(path: &Path, file: Arc<DiskFile>, partial: Option<Partial>, cx: &Context) -> Result<Self> {
        let writer = Box::new(Appender { file: file.clone(), offset: 0 });
        let output = Self::of_writer(path, path.display().to_string(), writer, cx)?;
        Ok(Self { file: Some(file), partial, ..output })
    }

    fn of_writer(
        path: &Path,
        name: String,
        writer: Box<dyn Write + Send + Sync>,
        cx: &Context,
    ) -> Result<Self> {
        let writer = BufWriter::with_capacity(cx.memory.buffer_bytes(), writer);
        let stream = match Compression::of_name(path) {
            Some(compression) => compression.encoder(writer, &name, cx)?,
            None => Encoder::plain(writer),
        };
        Ok(Self { name, stream, file: None, partial: None, team: None })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this process has created the file, and so sizes it and writes its header.
    pub fn owns_file(&self) -> bool {
        self.partial.is_some()
    }

    pub fn is_compressed(&self) -> bool {
        self.stream.is_compressed()
    }

    /// The file, if bytes can be written at any position: it is regular, and not compressed.
    pub fn file(&self) -> Option<&Arc<DiskFile>> {
        self.file.as_ref().filter(|_| !self.is_compressed())
    }

    /// Makes sure now that `len_bytes` will fit, where that can be known.
    pub fn reserve(&self, len_bytes: u64) -> Result<()> {
        self.file().filter(|_| self.owns_file()).map_or(Ok(()), |file| file.reserve(len_bytes))
    }

    pub fn error(&self, cause: io::Error) -> Error {
        Error::io("write", &self.name, cause)
    }

    /// `write_all` with our error.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(|cause| self.error(cause))
    }

    /// Ends the stream. A file is synced, and takes its name.
    pub fn commit(self) -> Result<()> {
        self.stream.finish().map_err(|cause| Error::io("write", &self.name, cause))?;
        let commit = || self.partial.map_or(Ok(()), Partial::commit);
        let Some(team) = self.team else { return commit() };
        team.all_gather(self.file.map_or(Ok(()), |file| file.sync()))?;
        team.by_leader(commit)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Writes a [`DiskFile`] in sequence.
pub(crate) struct Appender {
    pub file: Arc<DiskFile>,
    pub offset: u64,
}

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_at(self.offset, bytes)?;
        self.offset += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
