//! Reads the rows of a drawing as runs.

use std::io::BufRead;

use super::alphabet::{Alphabet, MODIFIERS, first_character, is_gap};
use crate::{
    Error, Result, Setting,
    life::{
        format::text::Text,
        model::{
            cells::Run,
            runs::{BATCH_RUNS, end_of, pair_up},
            size::COORDINATE_LIMIT,
        },
    },
    runtime::message::message,
    simd::{ByteMasks, Isa, Task, Vector},
};

const SPACE_FOR_DEAD: &str =
    "a space or an empty value may stand for a dead cell here; write dead cells as dots";

pub(in crate::life::format) struct RowScanner {
    pub alphabet: Alphabet,
    /// The last symbol of one byte for a dead cell, and that for a live one.
    known: [Option<u8>; 2],
    isa: Isa,
    /// The gaps before the first row, and those between two cells. All rows must agree.
    indent: Option<u64>,
    spacing: Option<u64>,
    /// Whether a blank line has had more gaps than a stray space and a CR.
    has_row_of_gaps: bool,
    /// The columns of the row at which the state changes, and the runs between them.
    edges: Vec<u64>,
    runs: Vec<Run>,
}

impl RowScanner {
    pub fn new(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            known: [None; 2],
            isa: Isa::fastest(),
            indent: None,
            spacing: None,
            has_row_of_gaps: false,
            edges: vec![],
            runs: vec![],
        }
    }

    /// Reads a row whose first cell is at (`left`, `y`) up to its line end, and returns its length. `take` gets its runs
    /// in order, and no two of them touch.
    pub fn read(
        &mut self,
        text: &mut Text,
        left: i64,
        y: i64,
        mut take: impl FnMut(&[Run]) -> Result<()>,
    ) -> Result<u64> {
        let mut x = left;
        let (mut gaps, mut last_cell) = (0, 0);
        loop {
            let (mut cells, mut count) = (0, 0);
            if x > left && gaps == 0 && self.spacing == Some(0) {
                (cells, count) = self.isa.run(KnownCells { bytes: text.input.fill()?, known: self.known });
                text.input.consume(count as usize);
            }
            if count == 0 {
                let Some(symbol) = self.next_symbol(text, &mut gaps)? else {
                    self.has_row_of_gaps |= x == left && gaps > 2;
                    self.edges.extend((last_cell == 1).then_some(x.abs_diff(left)));
                    self.pass_on_runs((left, y), text, &mut take)?;
                    return Ok(x.abs_diff(left));
                };
                let is_in_place = match std::mem::take(&mut gaps) {
                    indent if x == left => *self.indent.get_or_insert(indent) == indent,
                    gaps => *self.spacing.get_or_insert(gaps) == gaps,
                };
                if !is_in_place {
                    return Err(text
                        .error(format!("the rows are not spaced and indented alike, so {SPACE_FOR_DEAD}")));
                }
                (cells, count) = (u64::from(self.alphabet.is_alive(symbol)), 1);
            }
            let mut changes = (cells ^ (cells << 1 | last_cell)) & u64::MAX >> (64 - count);
            last_cell = cells >> (count - 1);
            self.edges.extend((0..changes.count_ones()).map(|_| {
                let column = x.abs_diff(left) + u64::from(changes.trailing_zeros());
                changes &= changes - 1;
                column
            }));
            if self.edges.len() >= BATCH_RUNS / 2 {
                self.pass_on_runs((left, y), text, &mut take)?;
            }
            x += i64::from(count);
        }
    }

    /// Gives `take` the runs that have ended, in a row whose first cell is at (`left`, `y`).
    fn pass_on_runs(
        &mut self,
        (left, y): (i64, i64),
        text: &Text,
        take: &mut impl FnMut(&[Run]) -> Result<()>,
    ) -> Result<()> {
        self.runs.clear();
        pair_up(&self.edges, left, y, &mut self.runs);
        self.edges.drain(..2 * self.runs.len());
        if self.runs.last().is_some_and(|run| y.max(end_of(run) - 1) > COORDINATE_LIMIT) {
            return Err(text.error("a cell lies past the limit of ±2^62 on coordinates"));
        }
        take(&self.runs)
    }

    /// Takes the next symbol of the line, and counts the `gaps` before it.
    fn next_symbol(&mut self, text: &mut Text, gaps: &mut u64) -> Result<Option<char>> {
        while let Some((character, len)) =
            first_character(text.input.peek(4)?).filter(|&(next, _)| next != '\n')
        {
            let is_symbol = !is_gap(character) && !MODIFIERS.contains(&character);
            if is_symbol && !self.alphabet.add(character) {
                return Err(text.expected_here(&self.alphabet.expected()));
            }
            text.input.consume(len);
            if is_symbol {
                if character.is_ascii() {
                    self.known[usize::from(self.alphabet.is_alive(character))] = Some(character as u8);
                }
                return Ok(Some(character));
            }
            *gaps += u64::from(is_gap(character));
        }
        Ok(None)
    }

    /// Fails if the rows have shown live cells and spaces alone.
    pub fn check_spacing(&self, name: &str) -> Result<()> {
        let has_spaces =
            self.spacing.max(self.indent) > Some(0) || self.has_row_of_gaps && !self.alphabet.is_plaintext();
        match self.alphabet.symbols[..] {
            [only] if has_spaces && self.alphabet.is_alive(only) && self.alphabet.named_alive.is_none() => {
                let error = Error::input(format!("{name} has only {only:?} and spaces, so {SPACE_FOR_DEAD}"));
                let advice = message!("if all its cells are alive, say so with ", Setting::Alive.with(only));
                Err(if self.alphabet.takes_only_plaintext { error } else { error.and(advice) })
            }
            _ => Ok(()),
        }
    }
}

/// Finds the cells that `bytes` start with, up to 64 and the first as the lowest bit, and their number.
struct KnownCells<'a> {
    bytes: &'a [u8],
    known: [Option<u8>; 2],
}

impl Task for KnownCells<'_> {
    type Output = (u64, u32);

    #[inline(always)]
    fn run<V: Vector>(self) -> (u64, u32) {
        // The last few bytes are left to be read one by one.
        let Some(bytes) = self.bytes.first_chunk() else { return (0, 0) };
        let mut masks = [0; 2];
        for (mask, symbol) in masks.iter_mut().zip(self.known) {
            if let Some(symbol) = symbol {
                *mask = ByteMasks::<V>::of(bytes).equal(symbol);
            }
        }
        let [dead, alive] = masks;
        let count = (dead | alive).trailing_ones();
        (alive & !u64::MAX.unbounded_shl(count), count)
    }
}
