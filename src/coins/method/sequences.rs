//! Sequences of moves that labels claim to be best. Each is right if every move is a best one for its player.

use std::ops::Range;

/// What may stand between the letters, as in `L, R` or `["L", "R"]`.
const GAPS: &[u8] = b" \t\r\n,;[]\"'";

/// The sequences of a batch. Every array has the same number of them.
#[derive(Default)]
pub(in crate::coins) struct MoveSequences {
    per_array: usize,
    /// `L` or `R`.
    letters: Vec<u8>,
    ranges: Vec<Range<usize>>,
    /// `None` until a method has judged the sequence.
    are_best: Vec<Option<bool>>,
}

impl MoveSequences {
    pub fn new(per_array: usize) -> Self {
        Self { per_array, ..Self::default() }
    }

    /// Adds the next sequence, for an array of `length` coins. Returns its index, unless `label` spells none.
    #[inline]
    pub fn add(&mut self, label: &[u8], length: u64) -> Option<usize> {
        let start = self.letters.len();
        let mut is_readable = !label.is_empty();
        // Without an early exit this becomes vector code.
        if label.iter().fold(true, |is_plain, &byte| is_plain & ((byte == b'L') | (byte == b'R'))) {
            self.letters.extend_from_slice(label);
        } else {
            self.letters.extend(label.iter().filter(|byte| !GAPS.contains(byte)).map(u8::to_ascii_uppercase));
            is_readable = self.letters[start..].iter().all(|letter| matches!(letter, b'L' | b'R'));
        }
        let range = start..self.letters.len();
        self.are_best.push((!is_readable || range.len() as u64 != length).then_some(false));
        self.ranges.push(range);
        is_readable.then_some(self.ranges.len() - 1)
    }

    pub fn is_best(&self, sequence: usize) -> bool {
        self.are_best[sequence] == Some(true)
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn clear(&mut self) {
        self.letters.clear();
        self.ranges.clear();
        self.are_best.clear();
    }

    /// The sequences of an array that have yet to be judged. Each has a letter for each of its coins.
    #[inline]
    pub(super) fn unjudged(&self, array: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let all = array * self.per_array..(array + 1) * self.per_array;
        all.filter(|&index| self.are_best[index].is_none()).map(|index| (index, self.ranges[index].clone()))
    }

    /// The letters of all sequences.
    #[inline]
    pub(super) fn letters(&self) -> &[u8] {
        &self.letters
    }

    #[inline]
    pub(super) fn judge(&mut self, sequence: usize, is_best: bool) {
        self.are_best[sequence] = Some(is_best);
    }

    /// Judges the sequences that are left by `is_best`, which gets the index of an array and the letters.
    pub(super) fn judge_rest(
        &mut self,
        mut is_best: impl FnMut(usize, &[u8]) -> crate::Result<bool>,
    ) -> crate::Result<()> {
        for (index, (verdict, range)) in self.are_best.iter_mut().zip(&self.ranges).enumerate() {
            if verdict.is_none() {
                *verdict = Some(is_best(index / self.per_array, &self.letters[range.clone()])?);
            }
        }
        Ok(())
    }
}

/// The number of coins that `moves` take from the left.
#[inline]
pub(super) fn lefts(moves: &[u8]) -> usize {
    moves.iter().map(|&letter| usize::from(letter == b'L')).sum()
}
