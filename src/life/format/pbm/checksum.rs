//! CRC-64/NVME of a file whose blocks come in any order.
//!
//! A CRC is linear, so that of the whole is the XOR of its blocks' *shares*: each block's own CRC, times
//! x to the number of bits after it. `crc_fast::checksum_combine` builds matrices for every block, which
//! takes longer than the CRC of a small one; here it is a few multiplications.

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
    let powers = (0..64).filter(|bit| bytes_after >> bit & 1 == 1).map(|bit| POWERS[bit]);
    powers.fold(crc_fast::crc64_nvme(block), multiply)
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
