//! The header that PBM and PGM share: a magic number, then numbers between whitespace and comments.

use std::io::BufRead;

use super::text;
use crate::{
    Error, Result,
    runtime::{display, io::Input},
};

/// A header this long is not one.
const MOST_HEADER_BYTES: u64 = 1 << 20;

pub(crate) struct NetpbmHeader<const NUMBERS: usize> {
    pub numbers: [u64; NUMBERS],
    /// The comments, without their `#` and line end.
    pub comments: Vec<Vec<u8>>,
    /// The line that follows the header, counted from 1.
    pub next_line: u64,
}

/// Reads from the magic number through the one whitespace byte that ends the header. `names` says what
/// each number is.
pub(crate) fn read_header<const NUMBERS: usize>(
    input: &mut Input,
    names: [&str; NUMBERS],
) -> Result<NetpbmHeader<NUMBERS>> {
    let mut header = NetpbmHeader { numbers: [0; NUMBERS], comments: vec![], next_line: 1 };
    input.read_full(&mut [0; 2])?;
    for (index, name) in names.into_iter().enumerate() {
        let mut digits = vec![];
        loop {
            match header.next_byte(input)? {
                byte if !byte.is_ascii_whitespace() && byte != 0x0b && digits.len() <= 20 => {
                    digits.push(byte)
                }
                _ if digits.is_empty() => {}
                _ => break,
            }
        }
        let is_number = digits.iter().all(u8::is_ascii_digit);
        header.numbers[index] = text::number(&digits).filter(|_| is_number).ok_or_else(|| {
            let cause = if is_number { "is too large" } else { "is not a number" };
            let found = display::quoted(&digits);
            Error::input(format!("{}: the {name} in the header {cause}: {found}", input.name()))
        })?;
    }
    Ok(header)
}

impl<const NUMBERS: usize> NetpbmHeader<NUMBERS> {
    /// As in netpbm, a comment reads as the line end that closes it.
    fn next_byte(&mut self, input: &mut Input) -> Result<u8> {
        let mut byte = take(input)?;
        if byte == b'#' {
            let mut comment = vec![];
            // Our own header is padded with a long comment.
            while input.position() < MOST_HEADER_BYTES
                && let bytes = input.fill()?
                && let len @ 1.. = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
            {
                comment.extend_from_slice(&bytes[..len]);
                input.consume(len);
            }
            byte = take(input)?;
            if !comment.trim_ascii().is_empty() {
                self.comments.push(comment);
            }
        }
        self.next_line += u64::from(byte == b'\n');
        Ok(byte)
    }
}

fn take(input: &mut Input) -> Result<u8> {
    if input.position() >= MOST_HEADER_BYTES {
        let limit = display::size(MOST_HEADER_BYTES);
        return Err(Error::limit(format!("{}: the header passes the limit of {limit}", input.name())));
    }
    let byte = input.fill()?.first().copied();
    let byte = byte
        .ok_or_else(|| Error::input(format!("{} is cut short: it ends inside its header", input.name())))?;
    input.consume(1);
    Ok(byte)
}
