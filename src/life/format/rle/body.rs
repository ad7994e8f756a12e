//! Reads an RLE pattern's cells, as a stream of runs.

use std::io::BufRead;

use super::{Checksum, read::rule_in};
use crate::{
    Error, Result,
    life::{
        format::{
            checksum::mismatch,
            text::{self, Text, is_blank},
        },
        model::{
            cells::{Run, RunReader},
            rule::is_history,
            runs::{BATCH_RUNS, BUFFER_BYTES, pair_up},
            size::{COORDINATE_LIMIT, Size},
        },
    },
    runtime::{context::Context, display, memory::Lease},
};

/// No row of the plane has more cells.
const MOST_COLUMNS: u64 = 2 * COORDINATE_LIMIT as u64 + 1;
/// The quick loop takes this many bytes at most, and counts below [`QUICK_COUNT`], so it cannot overflow.
const QUICK_BYTES: usize = BATCH_RUNS;
const QUICK_COUNT: u64 = 1 << 32;
const MOST_EDGES: usize = 2 * QUICK_BYTES;
const DEAD: u8 = 0;
const ALIVE: u8 = 1;

/// What a byte means to the quick loop, in a form that needs no branch.
#[derive(Clone, Copy)]
#[repr(C)]
struct LetterMeaning {
    /// 1 for a cell, and else 0.
    is_cell: u8,
    state: u8,
    digit: u8,
    /// Whether it is neither a cell nor a digit from 1 to 9.
    is_slow: bool,
}

fn meanings(rule: &str) -> [LetterMeaning; 256] {
    let history = is_history(rule);
    let blank = LetterMeaning { is_cell: 0, state: DEAD, digit: 0, is_slow: false };
    let cell = |state| LetterMeaning { is_cell: 1, state, ..blank };
    std::array::from_fn(|byte| match byte as u8 {
        digit @ b'1'..=b'9' => LetterMeaning { digit: digit - b'0', ..blank },
        b'b' | b'.' => cell(DEAD),
        b'o' | b'A' => cell(ALIVE),
        b'B' | b'D' if history => cell(DEAD),
        b'C' | b'E' if history => cell(ALIVE),
        _ => LetterMeaning { is_slow: true, ..blank },
    })
}

pub(super) struct Body {
    text: Text,
    meanings: [LetterMeaning; 256],
    origin: (i64, i64),
    /// The size in the header.
    size: Option<Size>,
    /// The place of the next cell, counted from the origin.
    column: u64,
    row: u64,
    /// The count before the next letter, or 0 if none has been read.
    count: u64,
    /// The columns of this row at which the state has changed. An odd number of them leaves it alive.
    edges: Box<[u64; MOST_EDGES]>,
    edges_len: usize,
    runs: Vec<Run>,
    extent: Size,
    ended: bool,
    /// The checksum of the runs so far, and the one that the file records.
    checksum: Option<(Checksum, u64)>,
    cx: Context,
    _lease: Lease,
}

impl Body {
    pub fn new(
        text: Text,
        origin: (i64, i64),
        size: Option<Size>,
        rule: &str,
        checksum: Option<(Checksum, u64)>,
        cx: &Context,
    ) -> Result<Self> {
        Ok(Self {
            _lease: cx.memory.lease(BUFFER_BYTES, "reading a pattern")?,
            text,
            meanings: meanings(rule),
            origin,
            size,
            column: 0,
            row: 0,
            count: 0,
            edges: Box::new([0; MOST_EDGES]),
            edges_len: 0,
            runs: vec![],
            extent: Size::new(0, 0),
            ended: false,
            checksum,
            cx: cx.clone(),
        })
    }

    /// The extent of the cells read so far, dead or alive.
    pub fn extent(&self) -> Size {
        self.extent
    }

    /// Reads digits and cells. In a soup they follow each other at random, so no branch may depend on which
    /// is next. Returns the byte that stopped it, if one did.
    fn quick(&mut self) -> Result<Option<u8>> {
        let bytes = self.text.input.fill()?;
        let bytes = &bytes[..bytes.len().min(QUICK_BYTES)];
        let (mut column, mut count, mut len, mut taken) = (self.column, self.count, self.edges_len, 0);
        for &byte in bytes {
            let meaning = &self.meanings[usize::from(byte)];
            if meaning.is_slow || count >= QUICK_COUNT {
                break;
            }
            let digit_mask = u64::from(meaning.is_cell).wrapping_sub(1);
            self.edges[len % MOST_EDGES] = column;
            // An even `len` grows at a live cell, and an odd one at a dead cell.
            len += (len ^ usize::from(meaning.state)) & usize::from(meaning.is_cell);
            column += (count + u64::from(count == 0)) & !digit_mask;
            count = (10 * count + u64::from(meaning.digit)) & digit_mask;
            taken += 1;
        }
        let stop = bytes.get(taken).copied();
        self.text.input.consume(taken);
        (self.column, self.count, self.edges_len) = (column, count, len);
        if column > MOST_COLUMNS { Err(self.too_far()) } else { Ok(stop) }
    }

    /// Reads any one byte.
    fn slow(&mut self, byte: u8) -> Result<()> {
        match (byte, self.meanings[usize::from(byte)]) {
            _ if byte == b'\n' || is_blank(byte) => return self.space(),
            (b'0', _) if self.count == 0 => return Err(self.text.expected_here("a count of at least 1")),
            (b'0'..=b'9', _) => {
                let count =
                    self.count.checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()));
                self.count = count.ok_or_else(|| self.too_far())?;
            }
            (_, LetterMeaning { is_cell: 1, state, .. }) => self.cells(state)?,
            (b'x' | b'y', _) if !matches!(self.text.input.peek(2)?, [_, b'A'..=b'X']) => self.cells(ALIVE)?,
            (b'$', _) => {
                self.end_row()?;
                self.row = self.row.saturating_add(std::mem::take(&mut self.count).max(1));
            }
            (b'!', _) => {
                self.end()?;
                return self.after_mark();
            }
            (b'B'..=b'X' | b'p'..=b'y', _) => {
                let error = self.text.expected_here("a dead cell (b) or a live one (o)");
                return Err(error.and("states other than those of plain Life are not supported"));
            }
            _ if self.count > 0 => return Err(self.text.expected_here("b, o or $ after a count")),
            _ => return Err(self.text.expected_here("a count, b, o, $ or !")),
        }
        self.text.pass(byte);
        Ok(())
    }

    /// Passes blanks and line ends, and a comment after them. Only a line end may part the digits of a count.
    fn space(&mut self) -> Result<()> {
        let line = self.text.line;
        match self.text.skip_space()? {
            Some(b'0'..=b'9') if self.count > 0 && self.text.line == line => {
                Err(self.text.expected_here("b, o or $ after a count"))
            }
            Some(b'#') => {
                let mut comment = vec![];
                self.text.take_comment(&mut comment)?;
                if rule_in(&comment).is_some() || text::strip_start(&comment, "#CXRLE").is_some() {
                    return Err(self.text.expected("the rule and the position above the cells", &comment));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// What follows the `!` is comment, unless it goes straight on with cells.
    fn after_mark(&mut self) -> Result<()> {
        self.text.pass(b'!');
        self.text.skip_space()?;
        let word = text::split(self.text.peek_line()?).next().unwrap_or_default();
        let has = |letters: &[u8]| word.iter().any(|byte| letters.contains(byte));
        if word.iter().all(|byte| b"0123456789bo.ABCDE$!".contains(byte)) && has(b"oA") && has(b"$!") {
            return Err(self.text.expected_here("no more cells after the ! that ends the pattern"));
        }
        self.text.drain()
    }

    fn cells(&mut self, state: u8) -> Result<()> {
        self.turn(state);
        let column = self.column.saturating_add(std::mem::take(&mut self.count).max(1));
        if column > MOST_COLUMNS {
            return Err(self.too_far());
        }
        self.column = column;
        Ok(())
    }

    fn turn(&mut self, state: u8) {
        self.edges[self.edges_len] = self.column;
        self.edges_len += usize::from(usize::from(state) != self.edges_len % 2);
    }

    /// Makes runs of the edges, but for one that is still open.
    fn flush(&mut self) -> Result<()> {
        let paired = self.edges_len & !1;
        if let Some(&end) = self.edges[..paired].last() {
            let (left, top) = self.origin;
            if end - 1 > COORDINATE_LIMIT.abs_diff(left) || self.row > COORDINATE_LIMIT.abs_diff(top) {
                return Err(self.too_far());
            }
            pair_up(&self.edges[..paired], left, top.wrapping_add_unsigned(self.row), &mut self.runs);
        }
        self.edges[0] = self.edges[paired];
        self.edges_len %= 2;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.turn(DEAD);
        if self.column > 0 {
            self.extent = Size::new(self.extent.width.max(self.column), self.row.saturating_add(1));
        }
        self.column = 0;
        self.flush()
    }

    fn end(&mut self) -> Result<()> {
        self.ended = true;
        self.end_row()
    }

    /// Without its `!`, a pattern is whole only if it has all the rows that its header gives.
    fn end_without_mark(&mut self) -> Result<()> {
        let (rows, last_width) = (self.row.saturating_add((self.column > 0).into()), self.column);
        self.end()?;
        let cause = match self.size {
            _ if self.checksum.is_some() => {
                return Err(self.text.expected_here("the ! that ends a checkpoint"));
            }
            _ if self.count > 0 => "ends in a count".into(),
            Some(Size { height, .. }) if rows < height => {
                format!(
                    "has {} of the {} rows that its header gives",
                    display::count(rows),
                    display::count(height)
                )
            }
            Some(Size { width, height }) if height > 0 || rows == 0 => {
                if (1..width).contains(&last_width) {
                    self.cx.warn(format!("{} has all its rows, but no ! to end the last", self.text.name()));
                }
                return Ok(());
            }
            _ => "no header gives the number of its rows".into(),
        };
        Err(Error::input(format!("{} is cut short: it does not end with !, and {cause}", self.text.name()))
            .and("if it is whole, put a ! after its cells"))
    }

    #[cold]
    fn too_far(&self) -> Error {
        let (name, line) = (self.text.name(), self.text.line);
        Error::limit(format!(
            "{name}:{line}: a count takes the pattern past the limit of ±2^62 on coordinates"
        ))
    }
}

impl RunReader for Body {
    fn read(&mut self) -> Result<&[Run]> {
        self.runs.clear();
        while !self.ended && self.runs.len() < BATCH_RUNS / 2 {
            match self.quick()? {
                Some(byte) => self.slow(byte)?,
                None if self.text.peek()?.is_none() => self.end_without_mark()?,
                None => {}
            }
            if self.edges_len >= QUICK_BYTES / 2 {
                self.flush()?;
            }
        }
        if let Some((checksum, recorded)) = &mut self.checksum {
            checksum.add(&self.runs);
            if self.ended && checksum.value() != *recorded {
                return Err(mismatch(self.text.name(), *recorded, checksum.value()));
            }
        }
        Ok(&self.runs)
    }
}
