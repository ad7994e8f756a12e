//! Numbers in seven bits a byte, lowest first. The top bit of a byte says that another follows.

/// The length of the largest number.
pub(crate) const MOST_BYTES: usize = 10;

#[inline]
pub(crate) fn put(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Takes one number off `bytes`, unless they end inside it or it is too long.
#[inline]
pub(crate) fn take(mut bytes: impl Iterator<Item = u8>) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = bytes.next()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
