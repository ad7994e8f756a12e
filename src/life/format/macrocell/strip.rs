//! A row of nodes, however long: written from left to right, and then read once in the same order.

use crate::{
    Result,
    runtime::{context::Context, io::DiskFile},
};

/// A column of nodes, and a node's number or a leaf's cells.
pub(super) type Placed = [u64; 2];

pub(super) const NODE_BYTES: u64 = size_of::<Placed>() as u64;

pub(super) struct Strip {
    /// The nodes that were written last, or are read next.
    held: Vec<Placed>,
    most_held: usize,
    next_held: usize,
    /// Those that did not fit go to scratch, and `spilled` are the ones there that are still to be read.
    file: Option<DiskFile>,
    spilled: std::ops::Range<u64>,
}

impl Strip {
    pub fn new(most_held: usize) -> Self {
        Self { held: vec![], most_held, next_held: 0, file: None, spilled: 0..0 }
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// Adds `value` at `column`, which is the last one or lies to its right. In the last, the bits are joined.
    #[inline]
    pub fn add(&mut self, column: u64, value: u64, cx: &Context) -> Result<()> {
        match self.held.last_mut() {
            Some([last, bits]) if *last == column => *bits |= value,
            _ => {
                if self.held.len() == self.most_held {
                    self.spill(cx)?;
                }
                self.held.push([column, value]);
            }
        }
        Ok(())
    }

    #[cold]
    fn spill(&mut self, cx: &Context) -> Result<()> {
        cx.check()?;
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(DiskFile::scratch(cx)?),
        };
        file.write_at(self.spilled.end * NODE_BYTES, bytemuck::cast_slice(&self.held))?;
        self.spilled.end += self.held.len() as u64;
        self.held.clear();
        Ok(())
    }

    /// Ends the writing. Once all nodes have been taken, the strip can be written again.
    pub fn rewind(&mut self, cx: &Context) -> Result<()> {
        if !self.spilled.is_empty() {
            self.spill(cx)?;
            self.refill()?;
        }
        Ok(())
    }

    fn refill(&mut self) -> Result<()> {
        let count = (self.spilled.end - self.spilled.start).min(self.most_held as u64);
        self.held.resize(count as usize, [0; 2]);
        self.next_held = 0;
        match &self.file {
            Some(file) if count > 0 => {
                file.read_at(self.spilled.start * NODE_BYTES, bytemuck::cast_slice_mut(&mut self.held))?;
                self.spilled.start += count;
            }
            _ => self.spilled = 0..0,
        }
        Ok(())
    }

    /// The column of the next node.
    #[inline]
    pub fn next_column(&self) -> Option<u64> {
        self.held.get(self.next_held).map(|&[column, _]| column)
    }

    /// Takes the value at `column`, which is 0 unless the next node is there.
    #[inline]
    pub fn take(&mut self, column: u64) -> Result<u64> {
        let Some(&[_, value]) = self.held.get(self.next_held).filter(|[next, _]| *next == column) else {
            return Ok(0);
        };
        self.next_held += 1;
        if self.next_held == self.held.len() {
            self.refill()?;
        }
        Ok(value)
    }
}
