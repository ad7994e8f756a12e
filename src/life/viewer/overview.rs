//! The greys of a whole bounded board at every coarse scale, made in one pass.
//!
//! The boxes of *level* n are 2^n cells a side. The first level is the finest that fits in memory, and each next one adds
//! up the counts of four boxes. Only one row of counts is kept for each level.

use std::sync::{Arc, PoisonError, RwLock};

use super::rows::rect_of_board;
use crate::{
    Result,
    life::{
        model::{
            cells::RowSource,
            size::Size,
            source::{Cells, Source},
        },
        picture::scene::{Shader, View, WHITE, boxes},
    },
    runtime::{
        context::Context,
        memory::{Lease, Share},
    },
};

/// A screen of finer boxes is quick to count from the board itself.
const FINEST_LEVEL: u32 = 5;

pub(super) struct Overview {
    size: Size,
    first_level: u32,
    /// For each level from the first to that of a single box, the rows that are known so far.
    greys: RwLock<Vec<Vec<u8>>>,
    _lease: Lease,
}

impl Overview {
    /// Takes its memory, and reads nothing.
    pub fn new(size: Size, cx: &Context) -> Result<Self> {
        let last_level = size.width.max(size.height).next_power_of_two().ilog2().max(FINEST_LEVEL);
        let boxes_of = |level: u32| size.width.div_ceil(1 << level) * size.height.div_ceil(1 << level);
        // Each level has its greys, and while it is made a row of counts.
        let bytes_from = |first: u32| -> u64 {
            (first..=last_level).map(|level| boxes_of(level) + 9 * size.width.div_ceil(1 << level)).sum()
        };
        let share = cx.memory.share(Share::Overview);
        let first_level =
            (FINEST_LEVEL..last_level).find(|&level| bytes_from(level) <= share).unwrap_or(last_level);
        let _lease = cx.memory.lease(bytes_from(first_level), "the overview of this board")?;
        let greys = (first_level..=last_level).map(|level| Vec::with_capacity(boxes_of(level) as usize));
        Ok(Self { size, first_level, greys: RwLock::new(greys.collect()), _lease })
    }

    pub fn first_level(&self) -> u32 {
        self.first_level
    }

    fn level_count(&self) -> u32 {
        self.greys.read().unwrap_or_else(PoisonError::into_inner).len() as u32
    }

    /// Of the levels that it has, the one nearest to `level`.
    pub fn nearest_level(&self, level: u32) -> u32 {
        level.clamp(self.first_level, self.first_level + self.level_count() - 1)
    }

    /// Reads and verifies the board, and returns its population.
    pub fn fill(&self, source: Arc<dyn RowSource>, cx: &Context) -> Result<u64> {
        if self.size.is_empty() {
            return source.finish().map(|()| 0);
        }
        let whole = View::fit(rect_of_board(self.size), 1, 1);
        let views =
            (0..self.level_count()).map(|index| View { shrink: 1 << (self.first_level + index), ..whole });
        let mut levels: Vec<_> = views.map(GrowingLevel::new).collect();
        let finest = levels[0].view;
        let mut population = 0;
        let mut add_row = |row: usize, counts: &[u64]| {
            population += counts.iter().sum::<u64>();
            let mut greys = self.greys.write().unwrap_or_else(PoisonError::into_inner);
            add_to_levels(counts, row, &mut levels, &mut greys);
            let read_rows = self.size.height.min((row as u64 + 1) << self.first_level);
            cx.progress(read_rows as f64, Some(self.size.height as f64), "rows");
            Ok(())
        };
        boxes::count(Cells::Bounded(self.size, Source::Anywhere(source)), finest, &mut add_row, cx)?;
        Ok(population)
    }

    /// The greys of a `view` on the grid of `level`. Rows that the pass has not reached are white.
    pub fn greys(&self, view: View, level: u32) -> Vec<u8> {
        let all = self.greys.read().unwrap_or_else(PoisonError::into_inner);
        let known_rows = all[(level - self.first_level) as usize]
            .chunks(self.size.width.div_ceil(1 << level).max(1) as usize);
        let mut greys = Vec::with_capacity(view.columns() * view.rows());
        for row in known_rows.skip((view.top >> level) as usize).take(view.rows()) {
            greys.extend_from_slice(&row[(view.left >> level) as usize..][..view.columns()]);
        }
        greys.resize(view.columns() * view.rows(), WHITE);
        greys
    }
}

struct GrowingLevel {
    view: View,
    shader: Shader,
    /// The row of the next coarser level to which this one is adding.
    coarser_counts: Vec<u64>,
}

impl GrowingLevel {
    fn new(view: View) -> Self {
        Self { view, shader: Shader::new(view), coarser_counts: vec![0; view.columns().div_ceil(2)] }
    }
}

/// Gives a whole row of `counts` to the first of these `levels`, and each row that this completes to the next.
fn add_to_levels(counts: &[u64], row: usize, levels: &mut [GrowingLevel], greys: &mut [Vec<u8>]) {
    let ([level, coarser_levels @ ..], [own_greys, coarser_greys @ ..]) = (levels, greys) else { return };
    own_greys.resize((row + 1) * counts.len(), WHITE);
    level.shader.shade(row, counts, &mut own_greys[row * counts.len()..]);
    let (pairs, odd) = counts.as_chunks();
    for (sum, [left, right]) in level.coarser_counts.iter_mut().zip(pairs) {
        *sum += left + right;
    }
    if let [count] = odd {
        level.coarser_counts[pairs.len()] += count;
    }
    if row % 2 == 1 || row + 1 == level.view.rows() {
        add_to_levels(&level.coarser_counts, row / 2, coarser_levels, coarser_greys);
        level.coarser_counts.fill(0);
    }
}
