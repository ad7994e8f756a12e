//! Reads an RLE pattern's cells, as a stream of runs.
//!
//! The cells may start on the header's line. Among them, a `#` after a blank or a line end starts a comment. A count
//! before the `!` means nothing.

use std::{io::BufRead, mem, sync::Arc};

use super::{
    Checksum,
    ahead::ReadAhead,
    read::rule_in,
    stretch::{Alphabet, MOST_REACH, RowPart, Stretch, starts_with_old_live_cell},
};
use crate::{
    Error, Result,
    life::{
        format::{
            checksum::mismatch,
            text::{self, Text, is_blank},
        },
        model::{
            cells::{DrawBits, Run, RunReader},
            runs::{BATCH_RUNS, BUFFER_BYTES, end_of},
            size::{COORDINATE_LIMIT, Size},
        },
    },
    runtime::{context::Context, display, memory::Lease},
};

/// No row of the plane has more cells.
const MOST_COLUMNS: u64 = 2 * COORDINATE_LIMIT as u64 + 1;
/// A stretch that this thread parses for itself stays in its first-level cache.
const OWN_STRETCH_BYTES: usize = 4 << 10;
/// Other threads are asked after so much text, and again so much after they had to give some back.
const BYTES_READ_ALONE: u64 = 256 << 10;

pub(super) struct Body {
    text: Text,
    alphabet: Arc<Alphabet>,
    origin: (i64, i64),
    /// The size in the header.
    size: Option<Size>,
    /// The place of the next cell, counted from the origin.
    column: u64,
    row: u64,
    /// The count before the next letter, or 0 if none has been read.
    count: u64,
    /// The text has been read to the end of this, and the place follows as its parts are taken.
    stretch: Stretch,
    ahead: Option<ReadAhead>,
    /// The position in the text from which it tries to read ahead.
    ahead_from: u64,
    runs: Vec<Run>,
    /// The last run is not given out with its batch, since more cells may lengthen it.
    held_run: Option<Run>,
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
            alphabet: Arc::new(Alphabet::of(rule)),
            origin,
            size,
            column: 0,
            row: 0,
            count: 0,
            stretch: Stretch::default(),
            ahead: None,
            ahead_from: BYTES_READ_ALONE,
            runs: vec![],
            held_run: None,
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

    fn read_batch(&mut self, mut draw: Option<&mut DrawBits>) -> Result<&[Run]> {
        self.runs.clear();
        self.runs.extend(self.held_run.take());
        while !self.ended && self.runs.len() < BATCH_RUNS / 2 {
            if !self.take_part(draw.as_deref_mut()) {
                self.read_on(draw.is_some())?;
            }
        }
        if !self.ended {
            self.held_run = self.runs.pop();
        }
        if let Some((checksum, recorded)) = &mut self.checksum {
            checksum.add(&self.runs);
            if self.ended && checksum.value() != *recorded {
                return Err(mismatch(self.text.name(), *recorded, checksum.value()));
            }
        }
        Ok(&self.runs)
    }

    /// The last column and row in which a cell may live.
    fn limits(&self) -> (u64, u64) {
        (COORDINATE_LIMIT.abs_diff(self.origin.0), COORDINATE_LIMIT.abs_diff(self.origin.1))
    }

    /// Reads the next stretch, or else one byte.
    fn read_on(&mut self, draws: bool) -> Result<()> {
        let (last_column, last_row) = self.limits();
        // Near a limit it goes byte by byte, so that the error has its line.
        let may_hurry = self.count == 0
            && last_column.saturating_sub(self.column) >= MOST_REACH
            && last_row.saturating_sub(self.row) >= MOST_REACH;
        if !may_hurry {
            self.stop_reading_ahead();
        } else if self.read_stretch(draws)? {
            return Ok(());
        }
        match self.text.peek()? {
            Some(byte) => self.read_byte(byte),
            None => self.end_without_mark(),
        }
    }

    /// Returns whether the stretch has any text.
    fn read_stretch(&mut self, draws: bool) -> Result<bool> {
        let input = &mut self.text.input;
        if self.ahead.is_none() && input.position() >= self.ahead_from {
            self.ahead = ReadAhead::new(&self.alphabet, &self.cx);
            self.ahead_from = input.position() + BYTES_READ_ALONE;
        }
        if let Some(ahead) = &mut self.ahead {
            if !ahead.next(&mut self.stretch, draws, input)? {
                self.stop_reading_ahead();
            }
        } else {
            let bytes = input.fill()?;
            self.stretch.parse(&bytes[..bytes.len().min(OWN_STRETCH_BYTES)], &self.alphabet, draws);
            input.consume(self.stretch.text_bytes);
        }
        self.text.line += self.stretch.lines;
        Ok(self.stretch.text_bytes > 0)
    }

    fn stop_reading_ahead(&mut self) {
        if let Some(ahead) = self.ahead.take() {
            let input = &mut self.text.input;
            self.ahead_from = ahead.put_back(input) + input.position() + BYTES_READ_ALONE;
        }
    }

    /// Adds the runs of the next part of the stretch, unless `draw` takes them. Returns false if none is left.
    fn take_part(&mut self, draw: Option<&mut DrawBits>) -> bool {
        let (left, y) =
            (self.origin.0.wrapping_add_unsigned(self.column), self.origin.1.wrapping_add_unsigned(self.row));
        if let Some(draw) = draw {
            self.stretch.offer_bits(|bits, len| draw(Run { y, x: left, len }, bits));
        }
        let Some(RowPart { runs, columns, rows_down }) = self.stretch.take(BATCH_RUNS) else { return false };
        let run = |&[start, end]: &[u32; 2]| Run { y, x: left + i64::from(start), len: (end - start).into() };
        if let Some((first, others)) = runs.split_first() {
            add_run(&mut self.runs, run(first));
            self.runs.extend(others.iter().map(run));
        }
        self.column += columns;
        if rows_down > 0 {
            self.end_row(rows_down);
        }
        true
    }

    /// Reads any one byte.
    fn read_byte(&mut self, byte: u8) -> Result<()> {
        match (byte, self.alphabet.is_alive(byte)) {
            _ if byte == b'\n' || is_blank(byte) => return self.space(),
            (b'0', _) if self.count == 0 => return Err(self.text.expected_here("a count of at least 1")),
            (b'0'..=b'9', _) => {
                let count =
                    self.count.checked_mul(10).and_then(|tens| tens.checked_add((byte - b'0').into()));
                self.count = count.ok_or_else(|| self.too_far())?;
            }
            (_, Some(is_alive)) => self.cells(is_alive)?,
            (b'x' | b'y', _) if starts_with_old_live_cell(self.text.input.peek(2)?) => self.cells(true)?,
            (b'$', _) => {
                let rows_down = mem::take(&mut self.count).max(1);
                self.end_row(rows_down);
            }
            (b'!', _) => {
                self.end();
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

    fn cells(&mut self, is_alive: bool) -> Result<()> {
        let len = mem::take(&mut self.count).max(1);
        let (end, (last_column, last_row)) = (self.column.saturating_add(len), self.limits());
        if end > MOST_COLUMNS || is_alive && (end - 1 > last_column || self.row > last_row) {
            return Err(self.too_far());
        }
        if is_alive {
            let (left, top) = self.origin;
            let run = Run {
                y: top.wrapping_add_unsigned(self.row),
                x: left.wrapping_add_unsigned(self.column),
                len,
            };
            add_run(&mut self.runs, run);
        }
        self.column = end;
        Ok(())
    }

    fn end_row(&mut self, rows_down: u64) {
        if self.column > 0 {
            self.extent = Size::new(self.extent.width.max(self.column), self.row.saturating_add(1));
        }
        self.column = 0;
        self.row = self.row.saturating_add(rows_down);
    }

    fn end(&mut self) {
        self.ended = true;
        self.end_row(0);
    }

    /// Without its `!`, a pattern is whole only if it has all the rows that its header gives.
    fn end_without_mark(&mut self) -> Result<()> {
        let (rows, last_width) = (self.row.saturating_add((self.column > 0).into()), self.column);
        self.end();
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

/// Adds `run`, or lengthens the last of `runs` if the two touch.
fn add_run(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(last) if (last.y, end_of(last)) == (run.y, run.x) => last.len += run.len,
        _ => runs.push(run),
    }
}

impl RunReader for Body {
    fn read(&mut self) -> Result<&[Run]> {
        self.read_batch(None)
    }

    fn read_or_draw(&mut self, draw: &mut DrawBits) -> Result<&[Run]> {
        // A checksum is of all the runs.
        self.read_batch(self.checksum.is_none().then_some(draw))
    }
}
