//! Writes RLE, in lines that Golly and older programs take.

use super::Checksum;
use crate::{
    Result,
    life::{
        format::checksum::CheckpointMark,
        model::{
            board::Meta,
            cells::{Pattern, Run},
            rule::Suffix,
            runs::{BUFFER_BYTES, RunWriter, end_of, pour},
            size::Rect,
        },
    },
    runtime::{context::Context, io::Output, memory::Lease},
};

const LINE_BYTES: usize = 70;
const BLOCK_BYTES: usize = 64 << 10;

/// The checksum that a checkpoint of `pattern` records.
pub(crate) fn checksum_of(
    meta: &Meta,
    suffix: Suffix,
    pattern: &dyn Pattern,
    cx: &Context,
) -> Result<Option<u64>> {
    let Some(lineage) = meta.lineage else { return Ok(None) };
    let mut checksum = Checksum::new(&format!("{}{suffix}", meta.rule), meta.generation, lineage);
    pour(&mut *pattern.runs(cx)?, cx, |runs| {
        checksum.add(runs);
        Ok(())
    })?;
    Ok(Some(checksum.value()))
}

pub(crate) struct RleWriter {
    output: Output,
    block: Vec<u8>,
    pen: Pen,
    left: i64,
    /// The place of the next cell.
    x: i64,
    y: i64,
    _lease: Lease,
}

/// A place in the block.
#[derive(Clone, Copy)]
struct Pen {
    at: usize,
    /// Where the current line is full.
    line_end: usize,
}

impl Pen {
    /// Writes a count, at least 1, and its letter.
    #[inline(always)]
    fn put(&mut self, block: &mut [u8], count: u64, letter: u8) {
        if count < 10 {
            // Without a branch on whether the count is written: in a soup that is a coin toss.
            let len = 1 + usize::from(count > 1);
            self.make_room(block, len);
            block[self.at] = b'0' + count as u8;
            block[self.at + len - 1] = letter;
            self.at += len;
        } else {
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(count).as_bytes();
            self.make_room(block, digits.len() + 1);
            block[self.at..][..digits.len()].copy_from_slice(digits);
            block[self.at + digits.len()] = letter;
            self.at += digits.len() + 1;
        }
    }

    #[inline(always)]
    fn make_room(&mut self, block: &mut [u8], len: usize) {
        if self.at + len > self.line_end {
            block[self.at] = b'\n';
            *self = Self { at: self.at + 1, line_end: self.at + 1 + LINE_BYTES };
        }
    }
}

impl RleWriter {
    /// All runs will lie within `frame`.
    pub fn new(
        mut output: Output,
        meta: &Meta,
        suffix: Suffix,
        frame: Rect,
        checksum: Option<u64>,
        cx: &Context,
    ) -> Result<Self> {
        let Rect { x, y, width, height } = frame;
        let mut place = format!("#CXRLE Pos={x},{y} Gen={}", meta.generation);
        if place.len() > LINE_BYTES {
            place = place.replace(" Gen", "\n#CXRLE Gen");
        }
        if let Some((lineage, checksum)) = meta.lineage.zip(checksum) {
            place += &format!("\n{}", CheckpointMark { lineage, checksum });
        }
        let mut header = format!("x = {width}, y = {height}, rule = {}{suffix}", meta.rule);
        if header.len() > LINE_BYTES {
            header.retain(|letter| letter != ' ');
        }
        output.put(format!("{place}\n{header}\n").as_bytes())?;
        let _lease = cx.memory.lease(BUFFER_BYTES, "writing a pattern")?;
        let block = vec![0; BLOCK_BYTES + 2 * LINE_BYTES];
        let pen = Pen { at: 0, line_end: LINE_BYTES };
        Ok(Self { output, block, pen, left: x, x, y, _lease })
    }
}

impl RunWriter for RleWriter {
    fn write(&mut self, runs: &[Run]) -> Result<()> {
        let (mut pen, mut x, mut y, block) = (self.pen, self.x, self.y, &mut self.block[..]);
        for run in runs {
            if run.y != y {
                pen.put(block, run.y.abs_diff(y), b'$');
                (x, y) = (self.left, run.y);
            }
            if run.x != x {
                pen.put(block, run.x.wrapping_sub(x) as u64, b'b');
            }
            pen.put(block, run.len, b'o');
            x = end_of(run);
            if pen.at >= BLOCK_BYTES {
                self.output.put(&block[..pen.at])?;
                pen = Pen { at: 0, line_end: pen.line_end - pen.at };
            }
        }
        (self.pen, self.x, self.y) = (pen, x, y);
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        self.pen.put(&mut self.block, 1, b'!');
        self.block[self.pen.at] = b'\n';
        self.output.put(&self.block[..=self.pen.at])?;
        self.output.commit()
    }
}
