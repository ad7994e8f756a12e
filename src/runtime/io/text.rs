//! Readers for text as Windows and old Macs save it.

use std::io::{self, Read};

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
pub(super) struct BareReturnsAsNewlines(pub Input);

impl Read for BareReturnsAsNewlines {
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

/// Refuses UTF-16 that ends in half a unit. The decoder would make U+FFFD of it, and so hide the cut.
pub(super) struct WholeUtf16(pub Input);

impl Read for WholeUtf16 {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.0.fill()?.is_empty() && self.0.position() % 2 == 1 {
            let name = self.0.name();
            return Err(
                Error::input(format!("{name} is cut short: it ends inside a UTF-16 character")).into()
            );
        }
        self.0.read(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Result, runtime::context::Context};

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
            bytes.pop();
            assert!(decoded(bytes).unwrap_err().to_string().contains("cut short"));
        }
    }
}
