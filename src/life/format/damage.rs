//! Blames a compressed file's damage for what could not be read in it.
//!
//! gzip and zstd notice most damage only at a checksum, and until then hand out garbled text.

use std::{
    io::BufRead,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{
    Error, ErrorKind, Result,
    life::model::cells::RowReader,
    runtime::{context::Context, io::Input, paths},
};

/// A file is searched for damage for no longer than this.
const MOST_TIME: Duration = Duration::from_secs(2);

pub(super) struct CompressedFile {
    path: PathBuf,
    cx: Context,
}

impl CompressedFile {
    /// The file of an `input`, if that is compressed and can be read again.
    pub fn of(input: &Input, path: &Path, cx: &Context) -> Option<Self> {
        let is_compressed_file =
            input.file().is_none() && paths::file_bytes(path).is_some_and(|bytes| bytes > 0);
        is_compressed_file.then(|| Self { path: path.to_owned(), cx: cx.clone() })
    }

    /// The file's damage, if it has any and that may have caused `error`; and else `error`.
    pub fn blame(&self, error: Error) -> Error {
        if !matches!(error.kind(), ErrorKind::Input | ErrorKind::Options) {
            return error;
        }
        self.read_to_end().err().filter(|damage| damage.kind() == ErrorKind::Input).unwrap_or(error)
    }

    fn read_to_end(&self) -> Result<()> {
        let mut input = Input::open(&self.path, &self.cx.until(Some(Instant::now() + MOST_TIME)))?;
        while let len @ 1.. = input.fill()?.len() {
            input.consume(len);
        }
        Ok(())
    }

    /// The same rows, but their errors are [blamed](Self::blame) on any damage.
    pub fn rows(self, reader: Box<dyn RowReader>) -> Box<dyn RowReader> {
        Box::new(BlamingRows { reader, file: self })
    }
}

struct BlamingRows {
    reader: Box<dyn RowReader>,
    file: CompressedFile,
}

impl RowReader for BlamingRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        self.reader.read(rows).map_err(|error| self.file.blame(error))
    }

    fn finish(&mut self) -> Result<()> {
        self.reader.finish().map_err(|error| self.file.blame(error))
    }
}
