//! gzip and zstd around any format: read by content, written by extension.
//!
//! Both are written in `blocks` that are compressed each on its own, so that all threads can write and read them. `gzip`
//! and `zstd` know how such blocks make an ordinary file, and read any other file in sequence.

mod blocks;
mod gzip;
#[cfg(test)]
mod tests;
mod zstd;

use std::{
    io::{self, Read, Write},
    ops::RangeInclusive,
    path::Path,
};

use self::blocks::BlockWriter;
use super::Input;
use crate::{
    Error, Result, Setting,
    runtime::{context::Context, message::message},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn of_content(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // A frame, or the skippable frame that pzstd starts with.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Self::Zstd),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    pub fn decoder(self, input: Input, cx: &Context) -> Result<impl Read + Send + use<>> {
        let name = input.name().to_owned();
        let reader: Box<dyn Read + Send> = match self {
            Self::Gzip => Box::new(gzip::GzipMembers::new(input, cx)?),
            Self::Zstd => Box::new(zstd::ZstdFrames::new(input, cx)?),
        };
        Ok(Decompressed { reader, name, codec: self.name(), cx: cx.clone() })
    }

    /// `name` is the output's.
    pub fn encoder<W: Write>(self, writer: W, name: &str, cx: &Context) -> Result<Encoder<W>> {
        let level = |levels: RangeInclusive<u32>, usual| match cx.compression_level.unwrap_or(usual) {
            level if levels.contains(&level) => Ok(level),
            level => Err(Error::options(message!(
                Setting::Level.with(u64::from(level)),
                format!(" does not suit {name}: {} has the levels 1 to {}", self.name(), levels.end())
            ))),
        };
        let (codec, checksum) = match self {
            Self::Gzip => (gzip::compressor(level(1..=9, 3)?), Some(flate2::Crc::new())),
            Self::Zstd => (zstd::compressor(level(1..=22, 1)?), None),
        };
        let blocks = BlockWriter::new(codec, format!("{} compression", self.name()), cx)?;
        let start = if self == Self::Gzip { gzip::HEADER } else { &[] };
        Ok(Encoder { writer, compressor: Some(Box::new(Compressor { start, blocks, checksum })) })
    }
}

/// Turns a decoder's errors into ours. It checks for a stop on each read, since a few stored bytes may expand to very many.
struct Decompressed {
    reader: Box<dyn Read + Send>,
    name: String,
    codec: &'static str,
    cx: Context,
}

impl Read for Decompressed {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.cx.check()?;
        let Self { reader, name, codec, .. } = self;
        let damaged = |cause| {
            Error::input(format!("{name} is cut short or damaged: its {codec} data fails with \"{cause}\""))
        };
        Ok(reader.read(bytes).map_err(|cause| cause.downcast().unwrap_or_else(damaged))?)
    }
}

/// A writer, with or without compression.
pub(super) struct Encoder<W: Write> {
    writer: W,
    compressor: Option<Box<Compressor>>,
}

struct Compressor {
    /// What has yet to be written before the first block.
    start: &'static [u8],
    blocks: BlockWriter,
    /// gzip ends with a checksum of all the bytes. zstd has one in each block.
    checksum: Option<flate2::Crc>,
}

impl<W: Write> Encoder<W> {
    pub fn plain(writer: W) -> Self {
        Self { writer, compressor: None }
    }

    pub fn is_compressed(&self) -> bool {
        self.compressor.is_some()
    }

    /// Writes all that is held back, and the stream's end.
    pub fn finish(mut self) -> io::Result<()> {
        if let Some(compressor) = self.compressor {
            self.writer.write_all(compressor.start)?;
            compressor.blocks.finish(&mut self.writer)?;
            if let Some(checksum) = &compressor.checksum {
                self.writer.write_all(&gzip::trailer(checksum))?;
            }
        }
        self.writer.flush()
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(compressor) = &mut self.compressor else { return self.writer.write(bytes) };
        self.writer.write_all(std::mem::take(&mut compressor.start))?;
        let taken = compressor.blocks.write(bytes, &mut self.writer)?;
        if let Some(checksum) = &mut compressor.checksum {
            checksum.update(&bytes[..taken]);
        }
        Ok(taken)
    }

    /// This ends no block, since the file's bytes would then depend on when it is called.
    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
