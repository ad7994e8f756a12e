//! Builds a quadtree from runs, from the top of the plane down, and writes each node as it is finished.

use std::io::Write;

use super::{
    known::{KEY_BYTES, KnownNodes, NodeKey, leaf_key},
    strip::{NODE_BYTES, Strip},
};
use crate::{
    Error, Result,
    life::model::{
        cells::Run,
        quadtree::{LEAF_LEVEL, MOST_LEVEL, NODES},
        runs::RunWriter,
        size::Rect,
    },
    runtime::{
        context::Context,
        io::Output,
        memory::{Lease, Share},
    },
};

/// Once this many nodes are known they are forgotten, and written again if they recur. The number is fixed
/// so that the file does not depend on the bound on memory.
pub(super) const MOST_KNOWN: usize = 7 << 14;
const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// A strip holds at least so many nodes in memory, if it has them.
const LEAST_HELD_NODES: u64 = 128;

/// The tree around a frame.
struct TreeShape {
    root_level: u32,
    leaves_across: u64,
    most_known: usize,
}

impl TreeShape {
    fn around(frame: Rect) -> Self {
        let root_level = root_level_around(frame);
        let leaves_across = frame.width / 8 + 2;
        let leaves = leaves_across.saturating_mul(frame.height / 8 + 2);
        let most_known = leaves.saturating_mul(2).saturating_add(4 * u64::from(MOST_LEVEL));
        Self { root_level, leaves_across, most_known: most_known.min(MOST_KNOWN as u64) as usize }
    }

    fn strips(&self) -> u64 {
        LEAF_SIDE as u64 + 2 * u64::from(self.root_level - LEAF_LEVEL + 1)
    }

    /// The writer's memory, if it holds so many known nodes, and so many in each strip. The others go to scratch.
    fn memory_bytes(&self, held_keys: u64, held_nodes: u64) -> u64 {
        let known_bytes = KnownNodes::table_bytes(self.most_known) + held_keys * KEY_BYTES;
        known_bytes + self.strips() * held_nodes.min(self.leaves_across) * NODE_BYTES
    }
}

pub(super) fn root_level_around(frame: Rect) -> u32 {
    let (left, top) = (i128::from(frame.x), i128::from(frame.y) - 1);
    let reach = (-left).max(-top).max(left + i128::from(frame.width)).max(top + i128::from(frame.height));
    // Golly takes no leaf as the root.
    (LEAF_LEVEL + 1..MOST_LEVEL).find(|level| reach <= 1 << (level - 1)).unwrap_or(MOST_LEVEL)
}

pub(crate) fn least_writer_bytes(frame: Rect) -> u64 {
    TreeShape::around(frame).memory_bytes(0, LEAST_HELD_NODES)
}

pub(crate) struct MacrocellWriter {
    output: Output,
    root_level: u32,
    /// The row of leaves that is being read, counted from the root's corner, and each of its rows of cells.
    leaf_row: u64,
    cell_rows: [Strip; LEAF_SIDE],
    /// For each level from the leaves up, the upper and the lower strip of the next strip above.
    halves: Vec<[Strip; 2]>,
    /// The nodes that were written last.
    known: KnownNodes,
    written: u32,
    _lease: Lease,
    cx: Context,
}

impl MacrocellWriter {
    /// The output has its head. All runs will lie within `frame`.
    pub fn new(output: Output, frame: Rect, cx: &Context) -> Result<Self> {
        let shape = TreeShape::around(frame);
        // Whatever gives it the cells may have yet to take its memory.
        let spare_bytes =
            cx.memory.available().saturating_sub(cx.memory.later_bytes().max(least_writer_bytes(frame))) / 2;
        let held_keys = (spare_bytes / KEY_BYTES).min(shape.most_known as u64);
        let strips_bytes = cx.memory.share(Share::Strips).min(spare_bytes - held_keys * KEY_BYTES);
        let held_nodes = (strips_bytes / shape.strips() / NODE_BYTES).max(LEAST_HELD_NODES);
        let new_strip = |_| Strip::new(held_nodes as usize);
        Ok(Self {
            _lease: cx.memory.lease(shape.memory_bytes(held_keys, held_nodes), NODES)?.fixed(),
            output,
            root_level: shape.root_level,
            leaf_row: 0,
            cell_rows: std::array::from_fn(new_strip),
            halves: (LEAF_LEVEL..=shape.root_level).map(|_| std::array::from_fn(new_strip)).collect(),
            known: KnownNodes::new(shape.most_known, held_keys as usize, cx),
            written: 0,
            cx: cx.clone(),
        })
    }

    /// The number of the node with this key, which is written if it is new.
    fn number(&mut self, level: u32, key: NodeKey) -> Result<u64> {
        if let Some(number) = self.known.find(key)? {
            let forgotten = self.written - self.known.len() as u32;
            return Ok((forgotten + number).into());
        } else if self.known.len() == MOST_KNOWN {
            self.known.forget_all(&self.cx);
        }
        if self.written == u32::MAX - 1 {
            return Err(Error::limit(format!("{NODES} passes the limit of 2^32 nodes; write RLE instead")));
        }
        write_node(&mut self.output, level, key)?;
        self.written += 1;
        self.known.add(key)?;
        Ok(self.written.into())
    }

    /// Ends the strip of leaves, and every strip above it that does not reach down to the leaves of `next_row`.
    fn end_strips(&mut self, next_row: Option<u64>) -> Result<()> {
        self.cx.check()?;
        self.make_leaves()?;
        for height in 1..=self.root_level - LEAF_LEVEL {
            if next_row.is_some_and(|row| row >> height == self.leaf_row >> height) {
                break;
            }
            self.join_halves(height)?;
        }
        Ok(())
    }

    /// Adds a node to the strip that is being made `height` levels above the leaves.
    fn place(&mut self, height: u32, column: u64, id: u64) -> Result<()> {
        let half = (self.leaf_row >> height) % 2;
        self.halves[height as usize][half as usize].add(column, id, &self.cx)
    }

    fn make_leaves(&mut self) -> Result<()> {
        for row in &mut self.cell_rows {
            row.rewind(&self.cx)?;
        }
        while let Some(column) = self.cell_rows.iter().filter_map(Strip::next_column).min() {
            let mut cells = 0;
            for row in &mut self.cell_rows {
                cells |= row.take(column)?;
            }
            let id = self.number(LEAF_LEVEL, leaf_key(cells))?;
            self.place(0, column, id)?;
        }
        Ok(())
    }

    /// Makes the strip that is `height` levels above the leaves, from the two below it.
    fn join_halves(&mut self, height: u32) -> Result<()> {
        let below = height as usize - 1;
        let level = LEAF_LEVEL + height;
        for half in &mut self.halves[below] {
            half.rewind(&self.cx)?;
        }
        while let Some(first) = self.halves[below].iter().filter_map(Strip::next_column).min() {
            let column = first / 2;
            let mut quarters = [0; 4];
            for (index, quarter) in quarters.iter_mut().enumerate() {
                *quarter = self.halves[below][index / 2].take(2 * column + index as u64 % 2)? as u32;
            }
            let id = self.number(level, quarters)?;
            self.place(height, column, id)?;
        }
        Ok(())
    }
}

/// Writes the line of a node, given the numbers of its quarters or the two halves of a leaf's cells.
pub(super) fn write_node(output: &mut Output, level: u32, [a, b, c, d]: NodeKey) -> Result<()> {
    let written = match level {
        LEAF_LEVEL => write_leaf(output, u64::from(b) << 32 | u64::from(a)),
        _ => writeln!(output, "{level} {a} {b} {c} {d}"),
    };
    written.map_err(|cause| output.error(cause))
}

fn write_leaf(output: &mut Output, mut cells: u64) -> std::io::Result<()> {
    let mut line = [b'\n'; 73];
    let mut len = 0;
    while cells != 0 {
        for x in 0..8 - (cells as u8).leading_zeros() {
            line[len] = b".*"[(cells >> x & 1) as usize];
            len += 1;
        }
        line[len] = b'$';
        len += 1;
        cells >>= 8;
    }
    output.write_all(&line[..=len])
}

impl RunWriter for MacrocellWriter {
    fn write(&mut self, runs: &[Run]) -> Result<()> {
        let half = 1u64 << (self.root_level - 1);
        for run in runs {
            let (mut x, y) = (half.wrapping_add_signed(run.x), half.wrapping_add_signed(run.y - 1));
            if y / 8 != self.leaf_row && !self.cell_rows.iter().all(Strip::is_empty) {
                self.end_strips(Some(y / 8))?;
            }
            self.leaf_row = y / 8;
            let end = x + run.len;
            while x < end {
                let len = (end - x).min(8 - x % 8);
                let cells = ((1 << len) - 1) << (8 * (y % 8) + x % 8);
                self.cell_rows[y as usize % LEAF_SIDE].add(x / 8, cells, &self.cx)?;
                x += len;
            }
        }
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        self.end_strips(None)?;
        self.output.commit()
    }
}
