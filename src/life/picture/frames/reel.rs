//! Frames of the plane, kept until the run has shown how far the pattern goes.
//!
//! A frame is kept as the counts of its boxes, on a grid that is just coarse enough for all frames so far.
//! The side of a box is a power of two, so the boxes of early frames add up to those of the final view.

use std::{collections::VecDeque, iter};

use crate::{
    Result,
    life::{
        model::{board::Occupancy, cells::Pattern, size::Rect, source::Cells},
        picture::scene::{
            View,
            boxes::{self, Visit},
        },
    },
    runtime::{context::Context, leb128, memory::Share, spool::Spool},
};

/// A frame on the reel is a series of LEB128 numbers: the logarithm of its boxes' side, its
/// left and top from `i64::MIN`, and its columns; for each box with live cells, how many boxes it lies after
/// the last one, and its count; and then 0.
pub(super) struct Reel {
    pub spool: Spool,
    /// A buffer for the number that is being written to the spool.
    encoded: Vec<u8>,
    /// The occupancy of all frames together.
    pub occupancy: Occupancy,
    level: u32,
    max_side: usize,
}

impl Reel {
    pub fn new(max_side: usize, cx: &Context) -> Self {
        Self {
            spool: Spool::new(cx.memory.share(Share::Animation), cx),
            encoded: vec![],
            occupancy: Occupancy::default(),
            level: 0,
            max_side,
        }
    }

    /// The view that holds every frame so far.
    pub fn view(&self) -> View {
        self.view_of(self.occupancy)
    }

    fn view_of(&self, occupancy: Occupancy) -> View {
        View::on_grid(occupancy.bounds().unwrap_or(Rect::new(0, 0, 1, 1)), 1 << self.level)
    }

    /// Widens the view to hold these cells too.
    pub fn cover(&mut self, occupancy: Occupancy) {
        self.occupancy.merge(occupancy);
        while self.view().columns().max(self.view().rows()) > self.max_side {
            self.level += 1;
        }
    }

    pub fn record(&mut self, pattern: &dyn Pattern, cx: &Context) -> Result<()> {
        let occupancy = pattern.occupancy(cx)?;
        self.cover(occupancy);
        let view = self.view_of(occupancy);
        let [left, top] = [view.left, view.top].map(|start| (start - i128::from(i64::MIN)) as u64);
        for number in [self.level.into(), left, top, view.columns() as u64] {
            self.put(number)?;
        }
        let mut gap = 0;
        let mut put_row = |_, counts: &[u64]| {
            for &count in counts {
                gap += 1;
                if count != 0 {
                    self.put(std::mem::take(&mut gap))?;
                    self.put(count)?;
                }
            }
            Ok(())
        };
        boxes::count(Cells::Plane(Box::new(pattern)), view, &mut put_row, cx)?;
        self.put(0)
    }

    fn put(&mut self, number: u64) -> Result<()> {
        self.encoded.clear();
        leb128::put(number, &mut self.encoded);
        self.spool.push(&self.encoded)
    }

    pub fn play(&self) -> ReelPlayer<'_> {
        ReelPlayer { reel: self, offset: 0, bytes: VecDeque::new() }
    }
}

pub(super) struct ReelPlayer<'a> {
    reel: &'a Reel,
    offset: u64,
    /// The bytes before `offset` that are not yet used.
    bytes: VecDeque<u8>,
}

impl ReelPlayer<'_> {
    pub fn is_at_end(&self) -> bool {
        self.bytes.is_empty() && self.offset == self.reel.spool.len()
    }

    /// Visits those rows of the reel's view in which the next frame has live cells.
    pub fn next_frame(&mut self, visit: Visit) -> Result<()> {
        let view = self.reel.view();
        let [level, left, top, columns] = [self.take()?, self.take()?, self.take()?, self.take()?];
        let place = |start: u64, index: u64, view_start: i128| {
            ((i128::from(start) + i128::from(i64::MIN) + (i128::from(index) << level) - view_start)
                >> self.reel.level) as usize
        };
        let mut counts = vec![0; view.columns()];
        let mut open_row = None;
        let mut boxes = 0;
        while let gap @ 1.. = self.take()? {
            boxes += gap;
            let row = place(top, (boxes - 1) / columns, view.top);
            if let Some(full) = open_row.replace(row).filter(|&open| open != row) {
                visit(full, &counts)?;
                counts.fill(0);
            }
            counts[place(left, (boxes - 1) % columns, view.left)] += self.take()?;
        }
        open_row.map_or(Ok(()), |row| visit(row, &counts))
    }

    fn take(&mut self) -> Result<u64> {
        const READ_BYTES: u64 = 16 << 10;
        if self.bytes.len() < leb128::MOST_BYTES && self.offset < self.reel.spool.len() {
            let mut more = vec![0; READ_BYTES.min(self.reel.spool.len() - self.offset) as usize];
            self.reel.spool.read_at(self.offset, &mut more)?;
            self.offset += more.len() as u64;
            self.bytes.extend(more);
        }
        Ok(leb128::take(iter::from_fn(|| self.bytes.pop_front())).unwrap_or(0))
    }
}
