//! One way in for files, pipes and compressed data: a buffered stream that can look ahead.

use std::{
    fs::File,
    io::{self, BufRead, Read, Seek},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{DiskFile, compression::Compression, partial, text};
use crate::{
    Error, Result,
    runtime::{context::Context, paths, platform},
};

/// An opened input, already decompressed. Errors from its `Read` and `BufRead` go through
/// [`Input::error`]. Reading fails once the job is asked to stop, even while a pipe is silent.
pub(crate) struct Input {
    name: String,
    extension: Option<String>,
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// The buffer's length, unless more has been peeked or put back.
    buffer_bytes: usize,
    /// `buffer[start..end]` is read and not yet consumed.
    start: usize,
    end: usize,
    position: u64,
    file: Option<Arc<DiskFile>>,
    stored_bytes: Option<u64>,
    fetched_bytes: Arc<AtomicU64>,
}

impl Input {
    /// Opens a file, a named pipe or `-`, and recognises gzip and zstd by content.
    pub fn open(path: &Path, cx: &Context) -> Result<Self> {
        let (name, file) = if paths::is_standard(path) {
            ("stdin".to_owned(), platform::stdin())
        } else {
            let file = match File::open(path) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound && partial::put_back(path, cx)? => {
                    File::open(path)
                }
                // Windows says only that access is denied.
                Err(_) if paths::is_folder(path) => Err(io::ErrorKind::IsADirectory.into()),
                file => file,
            };
            (path.display().to_string(), file)
        };
        let mut file = file.map_err(|cause| Error::io("open", &name, cause))?;
        let len_bytes = platform::regular_len(&file).map_err(|cause| Error::io("open", &name, cause))?;
        // Files that the kernel makes up have length 0, and stdin may have been read from already.
        let mut input =
            if len_bytes.is_some_and(|len| len > 0) && file.stream_position().is_ok_and(|at| at == 0) {
                Self::from_file(Arc::new(DiskFile::new(file, name, cx)), cx)?
            } else {
                platform::widen_pipe(&file);
                let fetched_bytes = Arc::<AtomicU64>::default();
                let pipe = Pipe { file, fetched_bytes: fetched_bytes.clone(), cx: cx.clone() };
                Self { fetched_bytes, ..Self::from_reader(name, pipe, cx) }
            };
        input.extension = super::format_extension(path);
        input.decompressed(cx)
    }

    /// What it holds, if it starts as gzip or zstd does; and else itself.
    pub fn decompressed(mut self, cx: &Context) -> Result<Self> {
        match Compression::of_content(self.peek(4)?) {
            Some(compression) => self.wrap(|input| compression.decoder(input, cx)),
            None => Ok(self),
        }
    }

    /// Reads `file` from its start, as it is.
    pub fn from_file(file: Arc<DiskFile>, cx: &Context) -> Result<Self> {
        let len_bytes = file.len()?;
        let fetched_bytes = Arc::<AtomicU64>::default();
        let reader = FileReader {
            file: file.clone(),
            len_bytes,
            fetched_bytes: fetched_bytes.clone(),
            cx: cx.clone(),
        };
        let input = Self::from_reader(file.name().to_owned(), reader, cx);
        Ok(Self { file: Some(file), stored_bytes: Some(len_bytes), fetched_bytes, ..input })
    }

    /// Reads whatever `reader` gives, as it is.
    pub fn from_reader(name: String, reader: impl Read + Send + 'static, cx: &Context) -> Self {
        Self {
            name,
            extension: None,
            reader: Box::new(reader),
            buffer: vec![0; cx.memory.buffer_bytes()],
            buffer_bytes: cx.memory.buffer_bytes(),
            start: 0,
            end: 0,
            position: 0,
            file: None,
            stored_bytes: None,
            fetched_bytes: Arc::default(),
        }
    }

    /// The same input, seen through a decoder.
    fn wrap<R: Read + Send + 'static>(self, decoder: impl FnOnce(Self) -> Result<R>) -> Result<Self> {
        Ok(Self {
            name: self.name.clone(),
            extension: self.extension.clone(),
            buffer: vec![0; self.buffer_bytes],
            buffer_bytes: self.buffer_bytes,
            start: 0,
            end: 0,
            position: 0,
            file: None,
            stored_bytes: self.stored_bytes,
            fetched_bytes: self.fetched_bytes.clone(),
            reader: Box::new(decoder(self)?),
        })
    }

    /// What messages call the input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// See [`format_extension`](super::format_extension).
    pub fn extension(&self) -> Option<&str> {
        self.extension.as_deref()
    }

    /// The bytes consumed so far, which is the offset in [`Self::file`] of the next one.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The file, if the stream is a regular file's own bytes: no pipe, and nothing decoded.
    pub fn file(&self) -> Option<&Arc<DiskFile>> {
        self.file.as_ref()
    }

    /// How many stored bytes have been fetched, and how many there are. They measure progress.
    pub fn fetched(&self) -> (u64, Option<u64>) {
        (self.fetched_bytes.load(Ordering::Relaxed), self.stored_bytes)
    }

    pub fn error(&self, cause: io::Error) -> Error {
        Error::io("read", &self.name, cause)
    }

    /// The next `len_bytes` without consuming them; fewer only at the end.
    pub fn peek(&mut self, len_bytes: usize) -> Result<&[u8]> {
        if self.end - self.start < len_bytes {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
            self.buffer.resize(self.buffer_bytes.max(len_bytes), 0);
            while self.end < len_bytes {
                match self.reader.read(&mut self.buffer[self.end..]) {
                    Ok(0) => break,
                    Ok(read) => self.end += read,
                    Err(cause) => return Err(self.error(cause)),
                }
            }
        }
        Ok(&self.buffer[self.start..self.end.min(self.start + len_bytes)])
    }

    /// `fill_buf` with our error: some bytes to [`consume`](BufRead::consume), and none only at the end.
    #[inline]
    pub fn fill(&mut self) -> Result<&[u8]> {
        if self.start == self.end {
            self.peek(1)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Makes `bytes`, which are the last that were consumed, the next to be read.
    pub fn put_back(&mut self, mut bytes: Vec<u8>) {
        self.position -= bytes.len() as u64;
        bytes.extend_from_slice(&self.buffer[self.start..self.end]);
        (self.start, self.end, self.buffer) = (0, bytes.len(), bytes);
    }

    /// Fills `bytes`, and says how many it got: fewer only at the end.
    pub fn read_full(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < bytes.len() {
            match self.read(&mut bytes[filled..]).map_err(|cause| self.error(cause))? {
                0 => break,
                read => filled += read,
            }
        }
        Ok(filled)
    }

    /// The rest as UTF-8 or bytes, with no BOM, and with `\n` or `\r\n` at the end of each line.
    /// Ordinary text is not touched, so it keeps its [`file`](Self::file).
    pub fn into_text(mut self) -> Result<Self> {
        match Encoding::for_bom(self.peek(3)?) {
            Some((encoding, mark_bytes)) if encoding == UTF_8 => self.consume(mark_bytes),
            Some((encoding, _)) => {
                let mut decoder = DecodeReaderBytesBuilder::new();
                self =
                    self.wrap(|input| Ok(decoder.encoding(Some(encoding)).build(text::WholeUtf16(input))))?;
            }
            None => {}
        }
        if text::has_bare_returns(self.peek(text::SAMPLE_BYTES)?) {
            self = self.wrap(|input| Ok(text::BareReturnsAsNewlines(input)))?;
        }
        Ok(self)
    }

    /// The rest as a file that can be read anywhere, and the offset where it starts. A pipe or a decoded
    /// stream is copied to scratch.
    pub fn into_file(mut self, cx: &Context) -> Result<(Arc<DiskFile>, u64)> {
        if let Some(file) = self.file {
            return Ok((file, self.position));
        }
        let copy = DiskFile::scratch(cx)?;
        let start = self.position;
        loop {
            let offset = self.position - start;
            let bytes = self.fill()?;
            if bytes.is_empty() {
                return Ok((Arc::new(copy), 0));
            }
            copy.write_at(offset, bytes)?;
            let copied = bytes.len();
            self.consume(copied);
        }
    }
}

impl Read for Input {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // An input that is wrapped round this one asks for a little less than a whole buffer.
        if self.start == self.end && bytes.len() >= self.buffer_bytes / 2 {
            return self.reader.read(bytes).inspect(|&read| self.position += read as u64);
        }
        let read = self.fill_buf()?.read(bytes)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Input {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.fill()?)
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.start += bytes;
        self.position += bytes as u64;
    }
}

struct FileReader {
    file: Arc<DiskFile>,
    len_bytes: u64,
    fetched_bytes: Arc<AtomicU64>,
    cx: Context,
}

impl Read for FileReader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.cx.check()?;
        let offset = self.fetched_bytes.load(Ordering::Relaxed);
        let read = (self.len_bytes - offset).min(bytes.len() as u64);
        self.file.read_at(offset, &mut bytes[..read as usize])?;
        self.fetched_bytes.store(offset + read, Ordering::Relaxed);
        Ok(read as usize)
    }
}

struct Pipe {
    file: File,
    fetched_bytes: Arc<AtomicU64>,
    cx: Context,
}

impl Read for Pipe {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            self.cx.check()?;
            if !platform::wait_readable(&self.file, Duration::from_millis(200)) {
                continue;
            }
            let result = platform::read_stream(&self.file, bytes);
            if let Err(io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) =
                result.as_ref().map_err(io::Error::kind)
            {
                continue;
            }
            // Ctrl-C also ends the pipe's writer, and that must not pass for the end of the data.
            self.cx.check()?;
            let read = result?;
            self.fetched_bytes.fetch_add(read as u64, Ordering::Relaxed);
            return Ok(read);
        }
    }
}
