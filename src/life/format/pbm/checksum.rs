//! CRC-64/NVME of a file whose blocks come in any order.
//!
//! A CRC is linear, so that of the whole is the XOR of its blocks' *shares*: each block's own CRC, times
//! x to the number of bits after it. `crc_fast::checksum_combine` builds matrices for every block, which
//! takes longer than the CRC of a small one; here it is a few multiplications.

use crate::{
    Result,
    life::model::{
        cells::Pattern,
        runs::{pour, set_bits},
        size::Size,
    },
    runtime::compute::Compute,
};

/// What a reader does with the checksum that a file records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Checksums {
    #[default]
    Verified,
    Ignored,
}

/// Bit 63 is the coefficient of x^0.
const POLYNOMIAL: u64 = 0x9a6c_9329_ac4b_c9b5;

const fn multiply(mut a: u64, mut b: u64) -> u64 {
    let mut product = 0;
    while a != 0 {
        product ^= b & 0u64.wrapping_sub(a >> 63);
        b = b >> 1 ^ POLYNOMIAL & 0u64.wrapping_sub(b & 1);
        a <<= 1;
    }
    product
}

/// x to the number of bits in 1, 2, 4, 8... bytes.
const POWERS: [u64; 64] = {
    let mut powers = [1 << (63 - 8); 64];
    let mut index = 1;
    while index < 64 {
        powers[index] = multiply(powers[index - 1], powers[index - 1]);
        index += 1;
    }
    powers
};

/// What `block` adds to the checksum of data in which `bytes_after` more follow it.
pub(crate) fn share_of(block: &[u8], bytes_after: u64) -> u64 {
    shifted(crc_fast::crc64_nvme(block), bytes_after)
}

fn shifted(crc: u64, bytes: u64) -> u64 {
    (0..64).filter(|bit| bytes >> bit & 1 == 1).map(|bit| POWERS[bit]).fold(crc, multiply)
}

/// The share of all the rows of a board with these live `cells`. Blocks without any cost next to nothing.
pub(crate) fn share_of_cells(size: Size, cells: &dyn Pattern, cx: &Compute) -> Result<u64> {
    const BLOCK_BYTES: u64 = 4096;
    // `crc` is that of the bytes before the block, which starts at byte `start`.
    let (mut crc, mut start, mut block) = (0, 0, [0; BLOCK_BYTES as usize]);
    let crc_up_to = |end: u64, crc: u64, start: u64, block: &[u8]| {
        let len = BLOCK_BYTES.min(end - start);
        let with_block = shifted(crc, len) ^ share_of(&block[..len as usize], 0);
        // Zeros only shift the register, which is the complement of the CRC.
        !shifted(!with_block, end - start - len)
    };
    pour(&mut *cells.runs(cx)?, cx, |runs| {
        for run in runs {
            let mut bit = 8 * run.y as u64 * size.row_bytes() + run.x as u64;
            let end = bit + run.len;
            while bit < end {
                if bit / 8 >= start + BLOCK_BYTES {
                    cx.check()?;
                    let next_start = bit / 8 / BLOCK_BYTES * BLOCK_BYTES;
                    (crc, start) = (crc_up_to(next_start, crc, start, &block), next_start);
                    block.fill(0);
                }
                let len = end.min(8 * (start + BLOCK_BYTES)) - bit;
                set_bits(&mut block, bit - 8 * start, len);
                bit += len;
            }
        }
        Ok(())
    })?;
    Ok(crc_up_to(size.bytes(), crc, start, &block))
}

#[test]
fn shares_add_up_to_the_published_check_value() {
    assert_eq!(
        share_of(b"6789", 0) ^ share_of(b"1", 8) ^ share_of(b"", 4) ^ share_of(b"2345", 4),
        0xae8b_1486_0a79_9888
    );
    let far = 0x0123_4567_89ab_cdef;
    let own = crc_fast::crc64_nvme(b"abc");
    assert_eq!(
        share_of(b"abc", far),
        crc_fast::checksum_combine(crc_fast::CrcAlgorithm::Crc64Nvme, own, 0, far)
    );
}
