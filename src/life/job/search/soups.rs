//! Hands out the soups of a search in order, a piece at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    job::Search,
    patterns::{PatternFile, PatternText},
};
use crate::{Result, runtime::context::Context};

/// A piece of patterns ends once it has so much text.
const PIECE_BYTES: usize = 128 << 10;

/// How far a search has come through its soups.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    pub next: u64,
    /// Of the text of all patterns before that one.
    pub patterns_checksum: Option<u64>,
}

pub(super) struct Piece {
    pub numbers: Range<u64>,
    /// There is one for each number, or none if the soups are a root's.
    pub patterns: Vec<PatternText>,
    pub end: Position,
}

pub(super) struct Soups {
    next: u64,
    pub file: Option<PatternFile>,
}

impl Soups {
    /// It starts at number 0.
    pub fn open(search: &Search, cx: &Context) -> Result<Self> {
        Ok(Self {
            next: 0,
            file: search.patterns.as_deref().map(|path| PatternFile::open(path, cx)).transpose()?,
        })
    }

    pub fn position(&self) -> Position {
        Position { next: self.next, patterns_checksum: self.file.as_ref().map(PatternFile::checksum) }
    }

    /// Some of the soups before number `end`, if any are left.
    pub fn take_before(&mut self, end: u64) -> Result<Option<Piece>> {
        let (first, mut patterns, mut bytes) = (self.next, vec![], 0);
        match &mut self.file {
            None => self.next = end.max(first),
            Some(file) => {
                while self.next < end
                    && bytes < PIECE_BYTES
                    && let Some(pattern) = file.take()?
                {
                    bytes += size_of::<PatternText>() + pattern.text.capacity();
                    patterns.push(pattern);
                    self.next += 1;
                }
            }
        }
        Ok((self.next > first).then(|| Piece { numbers: first..self.next, patterns, end: self.position() }))
    }

    /// Goes on to a number, or to the end of the patterns.
    pub fn skip_to(&mut self, number: u64, cx: &Context) -> Result<()> {
        while self.take_before(number)?.is_some() {
            if self.file.is_some() {
                cx.check()?;
            }
        }
        Ok(())
    }
}
