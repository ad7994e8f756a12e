//! Some consecutive cells as RLE without line ends. Any thread can make that, since it needs nothing from the cells before.
//!
//! A piece's first and last run may go on in its neighbours, so they are left out of its text.

use crate::{
    life::model::{
        cells::Run,
        runs::{Scanner, end_of},
        size::Size,
    },
    runtime::task_queue::Task,
};

/// The most text for a run: three counts of 20 digits, each with its letter.
pub(super) const MOST_RUN_BYTES: usize = 63;
/// The most text for a byte of a row: a letter for each cell, and one for the row's end.
pub(super) const MOST_CELL_BYTE_BYTES: usize = 9;

/// For each count below 1,000, its text with one letter, and in the last byte the length of that.
struct Words([[u8; 8]; 1000]);

static DEAD_CELLS: Words = Words::of(b'b');
static LIVE_CELLS: Words = Words::of(b'o');
static ROW_ENDS: Words = Words::of(b'$');

impl Words {
    const fn of(letter: u8) -> Self {
        let mut words = [[letter, 0, 0, 0, 0, 0, 0, 1]; 1000];
        let mut count = 2;
        while count < words.len() {
            let [hundreds, tens, ones] =
                [b'0' + (count / 100) as u8, b'0' + (count / 10 % 10) as u8, b'0' + (count % 10) as u8];
            words[count] = match count {
                ..10 => [ones, letter, 0, 0, 0, 0, 0, 2],
                10..100 => [tens, ones, letter, 0, 0, 0, 0, 3],
                _ => [hundreds, tens, ones, letter, 0, 0, 0, 4],
            };
            count += 1;
        }
        Self(words)
    }

    /// Writes a count, at least 1, and the letter at `at`. Returns where they end.
    #[inline(always)]
    fn put(&self, text: &mut [u8], at: usize, count: u64) -> usize {
        if count >= self.0.len() as u64 {
            return self.put_long(text, at, count);
        }
        // Without a branch on whether the count is written: in a soup that is a coin toss.
        let word = &self.0[count as usize];
        text[at..][..4].copy_from_slice(&word[..4]);
        at + usize::from(word[7])
    }

    #[cold]
    fn put_long(&self, text: &mut [u8], at: usize, count: u64) -> usize {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(count).as_bytes();
        text[at..][..digits.len()].copy_from_slice(digits);
        text[at + digits.len()] = self.0[1][0];
        at + digits.len() + 1
    }
}

/// Writes runs as text.
pub(super) struct Pen {
    buffer: Vec<u8>,
    len: usize,
    /// Where the live cells of the last run start in the text.
    last_run_at: usize,
    /// The column at which rows start.
    left: i64,
    /// The place of the next cell.
    x: i64,
    y: i64,
}

impl Pen {
    /// A pen at the start of a row.
    pub fn new(left: i64, y: i64) -> Self {
        Self { buffer: vec![], len: 0, last_run_at: 0, left, x: left, y }
    }

    /// Starts a new text, with the pen just after `run`.
    pub fn start_after(&mut self, run: &Run) {
        (self.len, self.last_run_at, self.x, self.y) = (0, 0, end_of(run), run.y);
    }

    pub fn write(&mut self, runs: &[Run]) {
        for runs in runs.chunks(64) {
            self.buffer.resize(self.buffer.len().max(self.len + runs.len() * MOST_RUN_BYTES), 0);
            let Self { mut len, mut last_run_at, mut x, mut y, .. } = *self;
            let text = &mut self.buffer[..];
            for run in runs {
                if run.y != y {
                    len = ROW_ENDS.put(text, len, run.y.abs_diff(y));
                    (x, y) = (self.left, run.y);
                }
                if run.x != x {
                    len = DEAD_CELLS.put(text, len, run.x.wrapping_sub(x) as u64);
                }
                last_run_at = len;
                len = LIVE_CELLS.put(text, len, run.len);
                x = end_of(run);
            }
            (self.len, self.last_run_at, self.x, self.y) = (len, last_run_at, x, y);
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// The text up to the live cells of the last run.
    pub fn text_before_last_run(&self) -> &[u8] {
        &self.buffer[..self.last_run_at]
    }
}

pub(super) struct Piece {
    /// The cells that wait to be written are these runs, or else these rows: a raster of `size`, with its top-left cell
    /// at `corner`.
    pub runs: Vec<Run>,
    pub rows: Vec<u8>,
    pub size: Size,
    pub corner: (i64, i64),
    /// The first run, and the last if that is another.
    pub first: Option<Run>,
    pub last: Option<Run>,
    /// It has written all that follows the first run.
    pub pen: Pen,
}

impl Piece {
    /// Rows start at column `left`.
    pub fn new(left: i64) -> Self {
        let (size, pen) = (Size::new(0, 0), Pen::new(left, 0));
        Self { runs: vec![], rows: vec![], size, corner: (0, 0), first: None, last: None, pen }
    }
}

impl Task for Piece {
    fn run(&mut self) {
        (self.first, self.last) = (None, None);
        let mut write = |mut runs: &[Run]| {
            if self.first.is_none() {
                self.first = runs.split_off_first().inspect(|first| self.pen.start_after(first)).copied();
            }
            self.pen.write(runs);
            self.last = runs.last().copied().or(self.last);
        };
        write(&self.runs);
        if !self.rows.is_empty() {
            let scanned = Scanner::without_lease(self.size, self.corner).scan(&self.rows, |runs| {
                write(runs);
                Ok(())
            });
            scanned.expect("only what takes the runs could fail");
        }
        self.runs.clear();
        self.rows.clear();
    }
}
