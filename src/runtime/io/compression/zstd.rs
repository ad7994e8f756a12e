//! zstd as a frame for each block, and any other zstd.

use std::io::{self, BufRead, Read};

use zstd::{
    bulk::{Compressor, Decompressor},
    stream::raw::{CParameter, DParameter, Decoder, Operation},
    zstd_safe::{compress_bound, find_frame_compressed_size, get_frame_content_size},
};

use super::blocks::{BLOCK_BYTES, BlockReader, Codec};
use crate::{
    Result,
    runtime::{compute::Compute, io::Input, memory::Lease, message::lazy_message},
};

const FRAME_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const LONGEST_HEADER_BYTES: usize = 18;

/// The most that libzstd allocates to compress a block.
fn compressor_bytes(level: u32) -> u64 {
    match level {
        ..=2 => 768 << 10,
        3 => 1280 << 10,
        4..=5 => 2304 << 10,
        6.. => 5632 << 10,
    }
}

pub(super) fn compressor(level: u32) -> Codec {
    Codec {
        state_bytes: compressor_bytes(level),
        new_convert: Box::new(move || {
            let mut state = Compressor::new(level as i32)?;
            state.set_parameter(CParameter::ChecksumFlag(true))?;
            Ok(Box::new(move |plain, stored| {
                stored.reserve_exact(compress_bound(plain.len()));
                state.compress_to_buffer(plain, stored).map(drop)
            }))
        }),
    }
}

fn decompressor() -> Codec {
    Codec {
        state_bytes: 192 << 10,
        new_convert: Box::new(|| {
            let mut state = Decompressor::new()?;
            Ok(Box::new(move |stored, plain| {
                plain.reserve_exact(BLOCK_BYTES);
                state.decompress_to_buffer(stored, plain).map(drop)
            }))
        }),
    }
}

/// The next frame, if it is whole and says that it holds just one block.
fn peek_block(input: &mut Input) -> Result<Option<&[u8]>> {
    let header = input.peek(LONGEST_HEADER_BYTES)?;
    if !header.starts_with(&FRAME_MAGIC)
        || get_frame_content_size(header).ok() != Some(Some(BLOCK_BYTES as u64))
    {
        return Ok(None);
    }
    // Peeking further moves what the buffer holds, so that is only done if the frame does not end in it.
    let len = match find_frame_compressed_size(input.fill()?) {
        Ok(len) => Ok(len),
        Err(_) => find_frame_compressed_size(input.peek(compress_bound(BLOCK_BYTES))?),
    };
    len.ok().map(|len| input.peek(len)).transpose()
}

fn fetch_block(input: &mut Input, stored: &mut Vec<u8>) -> io::Result<bool> {
    let Some(frame) = peek_block(input)? else { return Ok(false) };
    stored.reserve_exact(frame.len());
    stored.extend_from_slice(frame);
    input.consume(stored.len());
    Ok(true)
}

/// Decodes frame after frame: whole blocks on all threads, and any other in sequence. It leases the window of such a
/// frame before the decoder allocates it.
pub(super) struct ZstdFrames {
    input: Input,
    /// This lasts while blocks follow each other.
    blocks: Option<BlockReader>,
    decoder: Decoder<'static>,
    in_frame: bool,
    lease: Lease,
    cx: Compute,
}

impl ZstdFrames {
    pub fn new(input: Input, cx: &Compute) -> Result<Self> {
        let mut decoder = Decoder::new().map_err(|cause| input.error(cause))?;
        let most_log = if usize::BITS > 32 { 31 } else { 30 };
        decoder.set_parameter(DParameter::WindowLogMax(most_log)).map_err(|cause| input.error(cause))?;
        let lease = cx.memory.empty_lease().fixed();
        Ok(Self { input, blocks: None, decoder, in_frame: false, lease, cx: cx.clone() })
    }

    /// Leases the memory for the frames that come next. Returns false at the end of the input.
    fn begin_frame(&mut self) -> Result<bool> {
        let is_block = peek_block(&mut self.input)?.is_some();
        // This also covers the last, shorter frame after blocks, so that no later lease can fail.
        let needed = zstd_frame_bytes(self.input.peek(LONGEST_HEADER_BYTES)?).max(self.lease.bytes());
        let what = || lazy_message!("the zstd window of ", self.input.name());
        self.lease.resize(needed, what())?;
        if is_block {
            self.blocks = Some(BlockReader::new(decompressor(), what(), &self.cx)?);
        }
        Ok(!self.input.fill()?.is_empty())
    }
}

/// The memory that decoding a frame takes, from its header (RFC 8878, section 3.1.1.1).
fn zstd_frame_bytes(header: &[u8]) -> u64 {
    const DECODER_BYTES: u64 = 600 << 10;
    let [0x28, 0xb5, 0x2f, 0xfd, descriptor, window, ..] = *header else { return 0 };
    let base = 1u64 << (10 + (window >> 3));
    let single_segment = descriptor & 0x20 != 0;
    let window_bytes = if single_segment { u64::MAX } else { base + base / 8 * u64::from(window & 7) };
    let content_bytes = get_frame_content_size(header).ok().flatten();
    content_bytes.unwrap_or(u64::MAX).min(window_bytes).saturating_add(DECODER_BYTES)
}

impl Read for ZstdFrames {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while !bytes.is_empty() && (self.in_frame || self.blocks.is_some() || self.begin_frame()?) {
            if let Some(blocks) = &mut self.blocks {
                match blocks.read(bytes, |stored| fetch_block(&mut self.input, stored))? {
                    0 => self.blocks = None,
                    read => return Ok(read),
                }
                continue;
            }
            let status = self.decoder.run_on_buffers(self.input.fill()?, bytes)?;
            self.input.consume(status.bytes_read);
            self.in_frame = status.remaining != 0;
            if status.bytes_written > 0 {
                return Ok(status.bytes_written);
            } else if status.bytes_read == 0 && self.in_frame {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(0)
    }
}

#[test]
fn the_lease_covers_the_compressor_at_every_level() {
    for level in 1..=22 {
        let mut state = Compressor::new(level as i32).unwrap();
        for len in [16 << 10, 128 << 10, BLOCK_BYTES] {
            state.compress(&vec![0; len]).unwrap();
            let bytes = state.context_mut().sizeof() as u64;
            assert!(bytes <= compressor_bytes(level), "level {level} takes {bytes}");
        }
    }
}
