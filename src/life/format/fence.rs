//! The Markdown code fence round a board that was copied from a chat or a README.

use std::io::{self, BufRead, Read};

use super::text::{self, Text};
use crate::{
    Error, Result,
    runtime::{context::Context, io::Input},
};

pub(super) const FENCE: &[u8] = b"```";

/// The text between the fences, with its lines numbered as before, or all of `input` if it starts with none.
pub(super) fn without_fence(mut input: Input, cx: &Context) -> Result<Input> {
    let Some(first) = text::lines(input.peek(256)?).next() else { return Ok(input) };
    let language = first.text.strip_prefix(FENCE);
    if !language.is_some_and(|name| name.iter().all(u8::is_ascii_alphabetic)) {
        return Ok(input);
    }
    let (fence_end, blank_lines) = (first.offset + first.text.len(), first.number - 1);
    input.consume(fence_end);
    let name = input.name().to_owned();
    let fenced = Fenced { text: Text { input, line: blank_lines + 1 }, is_closed: false };
    Ok(Input::from_reader(name, io::repeat(b'\n').take(blank_lines).chain(fenced), cx))
}

struct Fenced {
    text: Text,
    is_closed: bool,
}

impl Read for Fenced {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let Self { text, is_closed } = self;
        if text.input.peek(FENCE.len())? == FENCE {
            text.input.consume(FENCE.len());
            *is_closed = true;
            if text.skip_space()?.is_some() {
                return Err(text.expected_here("nothing after the closing Markdown fence").into());
            }
        }
        let next = text.input.fill()?;
        if next.is_empty() && !*is_closed {
            let cause = "is cut short: its Markdown fence is never closed";
            return Err(Error::input(format!("{} {cause}", text.name())).into());
        }
        let next = &next[..next.len().min(bytes.len())];
        let len = next.iter().skip(1).position(|&byte| byte == b'`').map_or(next.len(), |at| at + 1);
        bytes[..len].copy_from_slice(&next[..len]);
        text.line += memchr::memchr_iter(b'\n', &bytes[..len]).count() as u64;
        text.input.consume(len);
        Ok(len)
    }
}
