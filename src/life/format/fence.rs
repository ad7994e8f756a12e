//! The Markdown code fence round a board that was copied from a chat or a README.

use super::text::{self, SAMPLE_BYTES};
use crate::{
    Error, Result,
    runtime::{context::Context, io::Input, layout::is_fence},
};

const FENCE: &[u8] = b"```";

/// The text between the fences, with its lines numbered as before, or all of `input` if it does not start with one.
pub(super) fn without_fence(mut input: Input, cx: &Context) -> Result<Input> {
    let name = input.name().to_owned();
    let sample = input.peek(SAMPLE_BYTES)?;
    let Some(first) = text::lines(sample).next().filter(|line| is_fence(line.text)) else { return Ok(input) };
    if sample.len() >= SAMPLE_BYTES {
        return Err(refusal(&name, first.number, "stands round more than 64 KiB"));
    }
    let inside = sample[first.offset + first.text.len()..].trim_ascii_end().strip_suffix(FENCE);
    let Some(inside) = inside.filter(|inside| line_of_fence(inside).is_none()) else {
        return Err(refusal(&name, first.number, "is never closed, or has text after its end"));
    };
    let lines = [&vec![b'\n'; first.number as usize - 1], inside].concat();
    Ok(Input::from_reader(name, std::io::Cursor::new(lines), cx))
}

pub(super) fn line_of_fence(sample: &[u8]) -> Option<u64> {
    text::lines(sample).find(|line| line.text.starts_with(FENCE)).map(|line| line.number)
}

pub(super) fn refusal(name: &str, line: u64, fault: &str) -> Error {
    Error::at_line(name, line, format!("a Markdown fence {fault}"))
        .and("keep only the lines between the fences")
}
