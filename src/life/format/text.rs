//! A cursor over text that knows its line, for the readers of text formats.

use std::{
    io::{self, BufRead, Read},
    sync::Weak,
};

use crate::{
    Error, Result,
    runtime::{context::Context, display, io::Input, spreadsheet},
};

/// No header, coordinate pair or node is this long. Rows and comments may be any length.
pub(super) const MOST_LINE_BYTES: usize = 4096;

/// How much of a text is looked at to find its layout.
pub(super) const SAMPLE_BYTES: usize = 64 << 10;

/// Space within a line. DOS editors end a file with 0x1a.
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0x1a)
}

/// `bytes` without blanks and line ends on either side.
pub(super) fn trim(bytes: &[u8]) -> &[u8] {
    let is_text = |&byte: &u8| !is_blank(byte) && byte != b'\n';
    let end = bytes.iter().rposition(is_text).map_or(0, |last| last + 1);
    &bytes[bytes.iter().position(is_text).unwrap_or(0)..end]
}

/// The words of a line, between blanks or commas.
pub(super) fn split(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_blank(byte) || byte == b',').filter(|word| !word.is_empty())
}

/// The rest of `line`, if it begins with `start` in either case.
pub(super) fn strip_start<'a>(line: &'a [u8], start: &str) -> Option<&'a [u8]> {
    let (own, rest) = line.split_at_checked(start.len())?;
    own.eq_ignore_ascii_case(start.as_bytes()).then_some(rest)
}

pub(super) fn number<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Whether `line` is two whole numbers.
pub(super) fn is_pair(line: &[u8]) -> bool {
    !line.starts_with(b",") && split(line).map(|word| number::<i128>(word).is_some()).eq([true; 2])
}

/// The state of a cell written as `0`, `1.0`, `1,0`, `1.000e+00`, `true` or the like.
pub(super) fn cell(word: &[u8]) -> Option<bool> {
    match word {
        [digit @ (b'0' | b'1')] => Some(*digit == b'1'),
        _ if word.eq_ignore_ascii_case(b"true") => Some(true),
        _ if word.eq_ignore_ascii_case(b"false") => Some(false),
        [whole @ (b'0' | b'1'), b',', b'0', rest @ ..] => cell(&[&[*whole, b'.', b'0'], rest].concat()),
        // Cells that have lost their separator, not a number.
        [b'0', b'0'..=b'9', ..] => None,
        _ => number::<f64>(word).filter(|&value| value == 0.0 || value == 1.0).map(|value| value == 1.0),
    }
}

/// Whether `text` starts with a comment, and not with what a spreadsheet shows for a broken cell.
pub(super) fn starts_comment(text: &[u8]) -> bool {
    text.starts_with(b"#")
        && !spreadsheet::starts_with_error(text, |byte| byte == b'#' || byte >= 0x80, b",;\t\r\n")
}

/// A line of a sample. A long one is judged by its start.
#[derive(Clone, Copy)]
pub(super) struct PeekedLine<'a> {
    pub number: u64,
    /// Where its text starts in the sample.
    pub offset: usize,
    /// With the blanks around it, since a tab may stand beside an empty cell.
    pub padded: &'a [u8],
    pub text: &'a [u8],
    pub is_whole: bool,
}

/// The lines of a sample, blank ones too.
pub(super) fn all_lines(sample: &[u8]) -> impl Iterator<Item = PeekedLine<'_>> + Clone {
    let offset_of = |part: &[u8]| part.as_ptr().addr() - sample.as_ptr().addr();
    sample.split(|&byte| byte == b'\n').zip(1..).map(move |(line, number)| {
        let is_whole = line.len() <= MOST_LINE_BYTES && offset_of(line) + line.len() < SAMPLE_BYTES;
        let mut padded = &line[..line.len().min(MOST_LINE_BYTES)];
        if let (false, Some(last)) = (is_whole, padded.utf8_chunks().last()) {
            // The cut may fall inside a character.
            padded = &padded[..padded.len() - last.invalid().len()];
        }
        let text = trim(padded);
        PeekedLine { number, offset: offset_of(text), padded, text, is_whole }
    })
}

/// The lines of a sample that hold something.
pub(super) fn lines(sample: &[u8]) -> impl Iterator<Item = PeekedLine<'_>> + Clone {
    all_lines(sample).filter(|line| !line.text.is_empty())
}

struct Reporting {
    input: Input,
    loading: Weak<()>,
    cx: Context,
}

impl Read for Reporting {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.loading.strong_count() > 0 {
            let (fetched, stored) = self.input.fetched();
            self.cx.progress(fetched as f64, stored.map(|bytes| bytes as f64), "bytes");
        }
        self.input.read(bytes)
    }
}

pub(super) struct Text {
    pub input: Input,
    /// The line of the next byte, counted from 1.
    pub line: u64,
}

impl Text {
    /// `input` has been through [`Input::into_text`]. Reading it counts as progress while `loading` lives.
    pub fn reporting(input: Input, loading: Weak<()>, cx: &Context) -> Self {
        let name = input.name().to_owned();
        Self { input: Input::from_reader(name, Reporting { input, loading, cx: cx.clone() }, cx), line: 1 }
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.input.fill()?.first().copied())
    }

    /// Passes `byte`, which has just been peeked.
    #[inline]
    pub fn pass(&mut self, byte: u8) {
        self.line += u64::from(byte == b'\n');
        self.input.consume(1);
    }

    /// Passes the bytes that `skip` holds for, and peeks the next.
    #[inline]
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        loop {
            match self.peek()? {
                Some(byte) if skip(byte) => self.pass(byte),
                next => return Ok(next),
            }
        }
    }

    /// Passes blanks and line ends, and peeks the next byte.
    #[inline]
    pub fn skip_space(&mut self) -> Result<Option<u8>> {
        self.skip_while(|byte| is_blank(byte) || byte == b'\n')
    }

    /// Takes the bytes of this line that `belongs` holds for, or the first few thousand of them.
    #[inline]
    pub fn take_word(&mut self, word: &mut Vec<u8>, mut belongs: impl FnMut(u8) -> bool) -> Result<()> {
        word.clear();
        while word.len() < MOST_LINE_BYTES {
            let Some(byte) = self.peek()?.filter(|&byte| byte != b'\n' && belongs(byte)) else { break };
            word.push(byte);
            self.input.consume(1);
        }
        Ok(())
    }

    /// Goes up to the end of the line, and keeps its first few thousand bytes. Says if that is all of them.
    pub fn take_comment(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        self.peek_line()?.clone_into(line);
        self.input.consume(line.len());
        let is_whole = matches!(self.skip_while(is_blank)?, None | Some(b'\n'));
        self.skip_while(|byte| byte != b'\n')?;
        Ok(is_whole)
    }

    /// Takes all up to the end of the line, which must be short unless it starts with `#`.
    pub fn take_line(&mut self, line: &mut Vec<u8>) -> Result<()> {
        if self.take_comment(line)? || line.starts_with(b"#") {
            return Ok(());
        }
        let limit = display::count(MOST_LINE_BYTES as u64);
        Err(self.error(format!("the line passes the limit of {limit} bytes")))
    }

    /// Passes all lines up to and with `last`.
    pub fn skip_lines(&mut self, last: u64) -> Result<()> {
        while self.line <= last && self.skip_while(|byte| byte != b'\n')?.is_some() {
            self.pass(b'\n');
        }
        Ok(())
    }

    /// The first few thousand bytes up to the end of the line.
    pub fn peek_line(&mut self) -> Result<&[u8]> {
        let start = self.input.peek(MOST_LINE_BYTES)?;
        Ok(&start[..memchr::memchr(b'\n', start).unwrap_or(start.len())])
    }

    /// Reads to the end, so that a compressor's checksum is verified and a pipe's writer can finish.
    pub fn drain(&mut self) -> Result<()> {
        io::copy(&mut self.input, &mut io::sink()).map(drop).map_err(|cause| self.input.error(cause))
    }

    pub fn error(&self, cause: impl Into<crate::Message>) -> Error {
        Error::at_line(self.name(), self.line, cause)
    }

    pub fn expected(&self, what: &str, found: &[u8]) -> Error {
        self.error(format!("expected {what}, found {}", display::quoted(trim(found))))
    }

    /// The error for what stands at the cursor, where `what` should.
    pub fn expected_here(&mut self, what: &str) -> Error {
        let cause = match self.input.peek(20).map(|rest| all_lines(rest).next().filter(|_| !rest.is_empty()))
        {
            Err(error) => return error,
            Ok(None) => format!("the file is cut short: it ends where {what} is expected"),
            Ok(Some(line)) if line.text.is_empty() => format!("expected {what}, found the end of the line"),
            Ok(Some(line)) => format!("expected {what}, found {}", display::quoted(line.text)),
        };
        self.error(cause)
    }
}
