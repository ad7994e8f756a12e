//! Decoders for text as Windows and old Macs save it.

use std::io::{self, BufRead, Read};

use super::Input;
use crate::Error;

/// How much of a text is looked at to judge its line ends.
pub(super) const SAMPLE_BYTES: usize = 64 << 10;

/// Whether lines may end in a bare CR: one is in the sample, or its first line is too long to tell.
pub(super) fn has_bare_returns(sample: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', sample)
        .any(|at| sample.get(at + 1).map_or(sample.len() < SAMPLE_BYTES, |&next| next != b'\n'))
        || sample.len() == SAMPLE_BYTES && !sample.contains(&b'\n')
}

/// Turns each CR that no LF follows into an LF.
pub(super) struct Newlines(Input);

impl Newlines {
    pub fn new(input: Input) -> Self {
        Self(input)
    }
}

impl Read for Newlines {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(bytes)?;
        let mut from = 0;
        while let Some(found) = memchr::memchr(b'\r', &bytes[from..read]) {
            from += found + 1;
            let next = if from < read { Some(bytes[from]) } else { self.0.peek(1)?.first().copied() };
            if next != Some(b'\n') {
                bytes[from - 1] = b'\n';
            }
        }
        Ok(read)
    }
}

/// UTF-16 to UTF-8. A lone surrogate becomes U+FFFD, which only a comment can get away with.
pub(super) struct Utf16 {
    input: Input,
    big_endian: bool,
    decoded: io::Cursor<String>,
}

impl Utf16 {
    pub fn new(input: Input, big_endian: bool) -> Self {
        Self { input, big_endian, decoded: io::Cursor::default() }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let bytes = self.input.peek(8192)?;
        if bytes.len() == 1 {
            return Err(Error::input(format!(
                "{} is cut short: it ends inside a UTF-16 character",
                self.input.name()
            ))
            .into());
        }
        let mut units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        if let [_, .., 0xd800..0xdc00] = units[..] {
            units.pop(); // Its other half comes with the next piece.
        }
        self.input.consume(2 * units.len());
        self.decoded = io::Cursor::new(String::from_utf16_lossy(&units));
        Ok(())
    }
}

impl Read for Utf16 {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.decoded.fill_buf()?.is_empty() {
            self.decode_more()?;
        }
        self.decoded.read(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Result, context::Context};

    fn decoded(bytes: impl Into<Vec<u8>>) -> Result<String> {
        let cx = Context::for_test(1, 1 << 20);
        let mut input = Input::from_reader("t".into(), io::Cursor::new(bytes.into()), &cx).into_text()?;
        let mut text = String::new();
        input.read_to_string(&mut text).map_err(|cause| input.error(cause))?;
        Ok(text)
    }

    #[test]
    fn line_ends_and_byte_order_marks() {
        assert_eq!(decoded("\u{feff}a\r\nb").unwrap(), "a\r\nb");
        assert_eq!(decoded("a\rb\r\nc\r").unwrap(), "a\nb\r\nc\n");
        let long = "1".repeat(SAMPLE_BYTES + 9);
        assert_eq!(decoded(format!("{long}\r2")).unwrap(), format!("{long}\n2"));
    }

    #[test]
    fn utf16_in_both_orders_and_across_pieces() {
        let text = "1 \u{1f600}\n".repeat(5000);
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let mut bytes: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
            assert_eq!(decoded(bytes.clone()).unwrap(), text);
            assert!(decoded(&bytes[2..]).unwrap_err().to_string().contains("byte order mark"));
            bytes.pop();
            assert!(decoded(bytes).unwrap_err().to_string().contains("cut short"));
        }
    }
}
