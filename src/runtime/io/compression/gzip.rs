//! gzip whose blocks can be found without inflating them, and any other gzip.
//!
//! Our file is one member, since some programs read only the first. Its blocks refer to no earlier bytes, and end on a
//! whole byte. Before each stands its length, in bits that deflate ignores: the five that pad the head of an empty
//! stored block (RFC 1951, section 3.2.4).
//!
//! ```text
//! header  length block  length block  …  trailer
//! ```

use std::io::{self, BufRead, Read};

use flate2::{Compress, Crc, Decompress, FlushCompress, FlushDecompress, Status, bufread::GzDecoder};

use super::blocks::{BLOCK_BYTES, BlockReader, Codec, most_stored_bytes};
use crate::{
    Result,
    runtime::{compute::Compute, io::Input, message::lazy_message},
};

/// Deflate, with no name and no time, and with the extra field `GL`, whose one byte is the version of this layout.
pub(super) const HEADER: &[u8] = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x05\0GL\x01\0\x01";
/// An empty deflate block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];
/// An empty stored block whose padding is 0.
const EMPTY_BLOCK: [u8; 5] = [0, 0, 0, 0xff, 0xff];
const LENGTH_BYTES: usize = 4 * EMPTY_BLOCK.len();

/// Four empty blocks with five bits of `length` each, the lowest first.
fn length_mark(length: usize) -> [u8; LENGTH_BYTES] {
    std::array::from_fn(|at| if at % 5 == 0 { ((length >> at) as u8) << 3 } else { EMPTY_BLOCK[at % 5] })
}

fn length_in(mark: &[u8]) -> Option<usize> {
    let length = mark.iter().step_by(5).rfold(0, |length, &head| length << 5 | usize::from(head >> 3));
    (mark == length_mark(length) && length <= most_stored_bytes(BLOCK_BYTES)).then_some(length)
}

/// All that follows the last block of the bytes with this `checksum`.
pub(super) fn trailer(checksum: &Crc) -> Vec<u8> {
    [&LAST_BLOCK[..], &checksum.sum().to_le_bytes(), &checksum.amount().to_le_bytes()].concat()
}

pub(super) fn compressor(level: u32) -> Codec {
    let deflate = move |plain: &[u8], stored: &mut Vec<u8>| {
        stored.reserve_exact(most_stored_bytes(plain.len()));
        stored.resize(LENGTH_BYTES, 0);
        // A new state for each block keeps its bytes from depending on what the same thread has had before.
        let mut state = Compress::new(flate2::Compression::new(level), false);
        state.compress_vec(plain, stored, FlushCompress::Sync)?;
        assert!(stored.len() < most_stored_bytes(plain.len()), "deflate has had room for all");
        let mark = length_mark(stored.len() - LENGTH_BYTES);
        stored[..LENGTH_BYTES].copy_from_slice(&mark);
        Ok(())
    };
    Codec { state_bytes: 400 << 10, new_convert: Box::new(move || Ok(Box::new(deflate))) }
}

fn decompressor() -> Codec {
    let inflate = |stored: &[u8], plain: &mut Vec<u8>| {
        plain.reserve_exact(BLOCK_BYTES + 1);
        let mut state = Decompress::new(false);
        let status = state.decompress_vec(stored, plain, FlushDecompress::Sync)?;
        let is_whole = state.total_in() == stored.len() as u64 && plain.len() <= BLOCK_BYTES;
        if status == Status::Ok && is_whole {
            Ok(())
        } else {
            Err(io::Error::other("corrupt deflate stream"))
        }
    };
    Codec { state_bytes: 64 << 10, new_convert: Box::new(move || Ok(Box::new(inflate))) }
}

/// Takes the next block of our own member into `stored`, unless the trailer is next.
fn fetch_block(input: &mut Input, stored: &mut Vec<u8>) -> io::Result<bool> {
    if input.peek(LAST_BLOCK.len())? == LAST_BLOCK {
        return Ok(false);
    }
    let mut mark = [0; LENGTH_BYTES];
    input.read_exact(&mut mark)?;
    let length = length_in(&mark).ok_or_else(|| io::Error::other("corrupt length of a block"))?;
    stored.reserve_exact(length);
    stored.resize(length, 0);
    input.read_exact(stored).map(|()| true)
}

enum Member {
    Own { input: Input, blocks: BlockReader, checksum: Crc },
    Foreign(GzDecoder<Input>),
}

impl Member {
    fn new(mut input: Input, cx: &Compute) -> Result<Self> {
        if input.peek(HEADER.len())? != HEADER {
            return Ok(Self::Foreign(GzDecoder::new(input)));
        }
        input.consume(HEADER.len());
        let blocks =
            BlockReader::new(decompressor(), lazy_message!("the gzip blocks of ", input.name()), cx)?;
        Ok(Self::Own { input, blocks, checksum: Crc::new() })
    }

    /// Fills some of `bytes`, and none only once the member has ended with the right checksum.
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Foreign(decoder) => decoder.read(bytes),
            Self::Own { input, blocks, checksum } => {
                let read = blocks.read(bytes, |stored| fetch_block(input, stored))?;
                checksum.update(&bytes[..read]);
                if read == 0 {
                    let mut found = trailer(checksum);
                    input.read_exact(&mut found)?;
                    if found != trailer(checksum) {
                        return Err(io::Error::other(
                            "corrupt gzip stream does not have a matching checksum",
                        ));
                    }
                }
                Ok(read)
            }
        }
    }

    fn into_input(self) -> Input {
        match self {
            Self::Own { input, .. } => input,
            Self::Foreign(decoder) => decoder.into_inner(),
        }
    }
}

/// Decodes member after member. Zeros may follow one, as on a tape or in a padded block.
pub(super) struct GzipMembers {
    member: Option<Member>,
    cx: Compute,
}

impl GzipMembers {
    pub fn new(input: Input, cx: &Compute) -> Result<Self> {
        Ok(Self { member: Some(Member::new(input, cx)?), cx: cx.clone() })
    }
}

impl Read for GzipMembers {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !bytes.is_empty()) {
            if let read @ 1.. = member.read(bytes)? {
                return Ok(read);
            }
            let Some(mut input) = self.member.take().map(Member::into_input) else { break };
            while let zeros @ 1.. = input.fill()?.iter().take_while(|&&byte| byte == 0).count() {
                input.consume(zeros);
            }
            if !input.fill()?.is_empty() {
                self.member = Some(Member::new(input, &self.cx)?);
            }
        }
        Ok(0)
    }
}
