//! gzip and zstd around any format: read by content, written by extension.

use std::{
    io::{self, BufRead, Read, Write},
    path::Path,
};

use flate2::bufread::GzDecoder;
use zstd::stream::raw::{DParameter, Decoder, Operation};

use super::Input;
use crate::{
    Error, Result,
    runtime::{context::Context, memory::Lease, message::lazy_message},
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

    pub fn decoder(self, input: Input, cx: &Context) -> Result<impl Read + Send + use<>> {
        let name = input.name().to_owned();
        let (codec, reader): (_, Box<dyn Read + Send>) = match self {
            Self::Gzip => ("gzip", Box::new(GzipMembers(Some(GzDecoder::new(input))))),
            Self::Zstd => ("zstd", Box::new(ZstdFrames::new(input, cx)?)),
        };
        Ok(Decompressed { reader, name, codec, cx: cx.clone() })
    }

    pub fn encoder<W: Write + Send + 'static>(self, writer: W, cx: &Context) -> io::Result<Encoder<W>> {
        Ok(match self {
            Self::Gzip => Encoder::Gzip(flate2::write::GzEncoder::new(writer, flate2::Compression::new(3))),
            Self::Zstd => {
                let lease = cx.memory.lease(3 << 20, "zstd compression")?.fixed();
                let mut encoder = zstd::Encoder::new(writer, 2)?;
                encoder.include_checksum(true)?;
                Encoder::Zstd { encoder, _lease: lease }
            }
        })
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

/// Decodes member after member. Zeros may follow one, as on a tape or in a padded block.
struct GzipMembers(Option<GzDecoder<Input>>);

impl Read for GzipMembers {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(bytes)?;
            if read > 0 || bytes.is_empty() {
                return Ok(read);
            }
            let input = member.get_mut();
            while let zeros @ 1.. = input.fill()?.iter().take_while(|&&byte| byte == 0).count() {
                input.consume(zeros);
            }
            let has_more = !input.fill()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Decodes frame after frame, and leases each one's window before the decoder allocates it.
struct ZstdFrames {
    input: Input,
    decoder: Decoder<'static>,
    in_frame: bool,
    lease: Lease,
}

impl ZstdFrames {
    fn new(input: Input, cx: &Context) -> Result<Self> {
        let mut decoder = Decoder::new().map_err(|cause| input.error(cause))?;
        let most_log = if usize::BITS > 32 { 31 } else { 30 };
        decoder.set_parameter(DParameter::WindowLogMax(most_log)).map_err(|cause| input.error(cause))?;
        Ok(Self { input, decoder, in_frame: false, lease: cx.memory.empty_lease().fixed() })
    }
}

/// The memory that decoding a frame takes, from its header (RFC 8878, section 3.1.1.1).
fn zstd_frame_bytes(header: &[u8]) -> u64 {
    const DECODER_BYTES: u64 = 600 << 10;
    let [0x28, 0xb5, 0x2f, 0xfd, descriptor, window, ..] = *header else { return 0 };
    let base = 1u64 << (10 + (window >> 3));
    let single_segment = descriptor & 0x20 != 0;
    let window_bytes = if single_segment { u64::MAX } else { base + base / 8 * u64::from(window & 7) };
    let content_bytes = zstd::zstd_safe::get_frame_content_size(header).ok().flatten();
    content_bytes.unwrap_or(u64::MAX).min(window_bytes).saturating_add(DECODER_BYTES)
}

impl Read for ZstdFrames {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        const LONGEST_HEADER_BYTES: usize = 18;
        loop {
            if !self.in_frame {
                let header = self.input.peek(LONGEST_HEADER_BYTES)?;
                if header.is_empty() {
                    return Ok(0);
                }
                let needed = zstd_frame_bytes(header).max(self.lease.bytes());
                self.lease.resize(needed, lazy_message!("the zstd window of ", self.input.name()))?;
            }
            let status = self.decoder.run_on_buffers(self.input.fill()?, bytes)?;
            self.input.consume(status.bytes_read);
            self.in_frame = status.remaining != 0;
            if status.bytes_written > 0 || bytes.is_empty() {
                return Ok(status.bytes_written);
            } else if status.bytes_read == 0 && self.in_frame {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

/// A writer, with or without compression.
pub(super) enum Encoder<W: Write> {
    Plain(W),
    Gzip(flate2::write::GzEncoder<W>),
    Zstd { encoder: zstd::Encoder<'static, W>, _lease: Lease },
}

impl<W: Write> Encoder<W> {
    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(writer) => writer,
            Self::Gzip(encoder) => encoder,
            Self::Zstd { encoder, .. } => encoder,
        }
    }

    /// Writes all that is held back, and the stream's end.
    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Plain(writer) => Ok(writer),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd { encoder, .. } => encoder.finish(),
        }?
        .flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::io::Output;

    fn read(path: &Path, cx: &Context) -> Result<Vec<u8>> {
        let (mut input, mut bytes) = (Input::open(path, cx)?, vec![]);
        input.read_to_end(&mut bytes).map_err(|cause| input.error(cause))?;
        Ok(bytes)
    }

    #[test]
    fn members_follow_each_other_and_a_cut_is_noticed() {
        let (folder, cx) = (tempfile::tempdir().unwrap(), Context::for_test(1, 16 << 20));
        let bytes: Vec<u8> = (0..2_000_000u64).map(|n| (n * n % 253) as u8).collect();
        for name in ["a.gz", "a.zst"] {
            let path = folder.path().join(name);
            let mut output = Output::create(&path, &cx).unwrap();
            output.put(&bytes).unwrap();
            output.commit().unwrap();
            let stored = std::fs::read(&path).unwrap();
            assert!(stored.len() < bytes.len() / 10);
            std::fs::write(&path, stored.repeat(2)).unwrap();
            assert!(read(&path, &cx).unwrap() == bytes.repeat(2));
            std::fs::write(&path, &stored[..stored.len() - 3]).unwrap();
            assert!(read(&path, &cx).unwrap_err().to_string().contains("cut short"));
        }
    }

    #[test]
    fn a_zstd_window_past_the_budget_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("long.zst");
        let mut encoder = zstd::Encoder::new(std::fs::File::create(&path).unwrap(), 1).unwrap();
        encoder.window_log(27).unwrap();
        encoder.write_all(b"1 2 3").unwrap();
        encoder.flush().unwrap();
        encoder.finish().unwrap();
        let refusal = read(&path, &Context::for_test(1, 16 << 20)).unwrap_err().to_string();
        assert!(refusal.contains("zstd window") && refusal.contains("memory_bytes"), "{refusal}");
        assert_eq!(read(&path, &Context::for_test(1, 200 << 20)).unwrap(), b"1 2 3");
    }
}
