//! The cells of Netpbm's text formats: P1, a digit each, and P2, a number each.
//!
//! In a plain PBM, netpbm makes a comment of any text after the last cell and a blank. Here that text is an error if it
//! starts with a digit or with a second picture.

use std::{array, io::BufRead};

use super::text::{self, Text, is_blank};
use crate::{
    Error, Result,
    life::model::{cells::RowReader, size::Size, source::Source},
};

/// `text` is just past the header. P2 has a `maximum`.
pub(super) fn rows(text: Text, size: Size, maximum: Option<u16>) -> Result<Source> {
    if let Some(file) = text.input.file()
        && file.len()? < size.cells()
    {
        let name = text.name();
        return Err(Error::input(format!(
            "{name} is cut short: it has fewer bytes than a {size} board has cells"
        )));
    }
    Ok(Source::InOrder(Box::new(PlainRows { text, size, maximum, word: vec![] })))
}

struct PlainRows {
    text: Text,
    size: Size,
    maximum: Option<u16>,
    word: Vec<u8>,
}

impl PlainRows {
    /// Peeks the next byte that is neither space nor in a comment.
    #[inline]
    fn next(&mut self) -> Result<Option<u8>> {
        loop {
            match self.text.skip_space()? {
                Some(b'#') => self.text.take_comment(&mut self.word)?,
                next => return Ok(next),
            };
        }
    }

    /// Takes the next eight cells of a P1 file, if they stand side by side, or each after a space.
    #[inline]
    fn eight_digits(&mut self) -> Result<Option<u8>> {
        let Some(next) = self.text.input.fill()?.first_chunk::<16>() else { return Ok(None) };
        let (digits, len) = match next[0] {
            b' ' if next.iter().step_by(2).all(|&byte| byte == b' ') => {
                (array::from_fn(|cell| next[2 * cell + 1]), 16)
            }
            _ => (array::from_fn(|cell| next[cell]), 8),
        };
        let cells = u64::from_le_bytes(digits) ^ u64::from_le_bytes([b'0'; 8]);
        if cells & !u64::from_le_bytes([1; 8]) != 0 {
            return Ok(None);
        }
        self.text.input.consume(len);
        // The product gathers the low bits of the bytes in its top byte, with the first as the highest.
        Ok(Some((cells.wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8))
    }

    #[inline]
    fn cell(&mut self) -> Result<bool> {
        match (self.next()?, self.maximum) {
            (Some(digit @ (b'0' | b'1')), None) => {
                self.text.input.consume(1);
                Ok(digit == b'1')
            }
            (Some(_), Some(maximum)) => {
                self.text.take_word(&mut self.word, |byte| !is_blank(byte) && byte != b'#')?;
                let value = text::number(&self.word).filter(|value| [0, maximum].contains(value));
                let other =
                    || self.text.expected(&format!("0 (dead) or the maximum, {maximum} (alive)"), &self.word);
                value.map(|value| value != 0).ok_or_else(other)
            }
            (Some(_), None) => Err(self.text.expected_here("0 or 1")),
            (None, _) => Err(self.text.expected_here(&format!("another cell of its {} board", self.size))),
        }
    }
}

impl RowReader for PlainRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        for row in rows.chunks_exact_mut(self.size.row_bytes().max(1) as usize) {
            for (byte, x) in row.iter_mut().zip((0..).step_by(8)) {
                let cells = (self.size.width - x).min(8);
                if cells == 8
                    && self.maximum.is_none()
                    && let Some(eight) = self.eight_digits()?
                {
                    *byte = eight;
                    continue;
                }
                *byte = 0;
                for bit in 0..cells {
                    *byte |= u8::from(self.cell()?) << (7 - bit);
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let is_apart = self.text.peek()?.is_some_and(|byte| is_blank(byte) || byte == b'\n');
        let next = self.next()?;
        let is_picture = matches!(self.text.input.peek(2)?, [b'P', b'1'..=b'7']);
        match next {
            None => Ok(()),
            // Netpbm allows any text after a bitmap. More cells, or a second picture, are a sign of a fault.
            Some(byte) if self.maximum.is_none() && is_apart && !byte.is_ascii_digit() && !is_picture => {
                self.text.drain()
            }
            Some(_) => {
                Err(self.text.expected_here(&format!("nothing after the last row of a {} board", self.size)))
            }
        }
    }
}
