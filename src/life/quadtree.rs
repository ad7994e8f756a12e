//! A quadtree as a pattern. Its occupancy takes a step for each node, and its runs a few for each live leaf.

use std::sync::Arc;

use crate::{
    Error, Result,
    context::Context,
    life::{
        board::{COORDINATE_LIMIT, Occupancy},
        cell_sum,
        cells::{Pattern, Run, RunReader},
        runs::{BATCH_RUNS, BUFFER_BYTES, Kept, MOST_LISTED_CELLS, end_of},
    },
    memory::{Lease, Share},
};

/// A leaf is 8x8 cells. Here it is 64 bits, with the cell (x, y) at bit 8y + x.
pub(crate) const LEAF_LEVEL: u32 = 3;
/// A node of this level covers the whole plane.
pub(crate) const MOST_LEVEL: u32 = 64;
pub(crate) const NODES: &str = "the tree of a macrocell pattern";
const PLACED_BYTES: u64 = size_of::<(i64, u32)>() as u64;

/// Nodes by number. Node 0 is empty space of any level.
pub(crate) struct Nodes {
    /// For each node, the numbers of its quarters, or at [`LEAF_LEVEL`] and below its cells.
    parts: Vec<[u32; 4]>,
    levels: Vec<u8>,
    lease: Lease,
}

impl Nodes {
    const NODE_BYTES: u64 = 17;

    pub fn new(cx: &Context) -> Self {
        Self { parts: vec![[0; 4]], levels: vec![0], lease: cx.memory.empty_lease().fixed() }
    }

    pub fn level(&self, id: u32) -> Option<u32> {
        self.levels.get(id as usize).map(|&level| level.into())
    }

    pub fn cells(&self, id: u32) -> u64 {
        let [low, high, ..] = self.parts[id as usize];
        u64::from(high) << 32 | u64::from(low)
    }

    pub fn push(&mut self, level: u32, parts: [u32; 4]) -> Result<()> {
        let bytes = (self.parts.len() as u64 + 1) * Self::NODE_BYTES;
        if self.parts.len() == u32::MAX as usize {
            return Err(Error::limit(format!("{NODES} passes the limit of 2^32 nodes")));
        } else if bytes > self.lease.bytes() {
            self.lease.resize(bytes + bytes / 16, NODES)?;
        }
        self.parts.push(parts);
        self.levels.push(level as u8);
        Ok(())
    }

    pub fn push_cells(&mut self, level: u32, cells: u64) -> Result<()> {
        self.push(level, [cells as u32, (cells >> 32) as u32, 0, 0])
    }

    /// Works out a number for every node, from its cells or from its level and its quarters' numbers.
    /// Returns the root's.
    fn fold(
        &self,
        values: &mut [u64],
        leaf: impl Fn(u64) -> u64,
        node: impl Fn(u32, [u32; 4], &[u64]) -> u64,
    ) -> u64 {
        for (id, (&level, &parts)) in self.levels.iter().zip(&self.parts).enumerate() {
            let level = u32::from(level);
            values[id] =
                if level > LEAF_LEVEL { node(level, parts, values) } else { leaf(self.cells(id as u32)) };
        }
        values[values.len() - 1]
    }

    /// The last node is the root. `name` is the file.
    pub fn into_tree(mut self, name: &str, cx: &Context) -> Result<Tree> {
        let _lease = cx.memory.lease(8 * self.parts.len() as u64, NODES)?;
        let mut values = vec![0; self.parts.len()];
        self.warn_of_strays(&mut values, name, cx);
        let sum = |_, parts: [u32; 4], values: &[u64]| {
            parts.iter().fold(0u64, |sum, &id| sum.saturating_add(values[id as usize]))
        };
        let population = self.fold(&mut values, |cells| cells.count_ones().into(), sum);
        if population > MOST_LISTED_CELLS {
            return Err(Error::limit(format!(
                "{name} has more live cells than the limit of 2^36 for macrocell"
            )));
        }
        // From here on, every node that is referred to has a live cell.
        for (parts, _) in
            self.parts.iter_mut().zip(&self.levels).filter(|(_, level)| u32::from(**level) > LEAF_LEVEL)
        {
            *parts = parts.map(|id| if values[id as usize] == 0 { 0 } else { id });
        }
        let half = 1i128 << self.levels[self.levels.len() - 1] >> 1;
        let corner = [-half, 1 - half];
        let mut occupancy = Occupancy::default();
        if population > 0 {
            let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
                [u64::min, u64::max]
                    .map(|pick| corner[axis] + i128::from(self.reach(&mut values, axis, pick)))
            });
            if left.min(top) < (-COORDINATE_LIMIT).into() || right.max(bottom) > COORDINATE_LIMIT.into() {
                return Err(Error::limit(format!("{name} reaches past the limit of ±2^62 on coordinates")));
            }
            occupancy =
                Occupancy::of(population, left as i64..right as i64 + 1, top as i64..bottom as i64 + 1);
        }
        Ok(Tree { nodes: Arc::new(self), corner: corner.map(|place| place as i64), occupancy })
    }

    /// The live column (axis 0) or row (axis 1) that `pick` prefers, from the root's corner.
    fn reach(&self, values: &mut [u64], axis: usize, pick: fn(u64, u64) -> u64) -> u64 {
        let leaf = |cells: u64| {
            let line = |at: u64| if axis == 0 { 0x0101_0101_0101_0101 << at } else { 0xff << (8 * at) };
            (0..8).filter(|&at| cells & line(at) != 0).reduce(pick).unwrap_or(0)
        };
        self.fold(values, leaf, |level, parts, values| {
            let live = parts.into_iter().zip(0u64..).filter(|&(id, _)| id != 0);
            let places =
                live.map(|(id, quarter)| values[id as usize] + ((quarter >> axis & 1) << (level - 1)));
            places.reduce(pick).unwrap_or(0)
        })
    }

    /// The format has no end mark. A file that is cut short shows only by nodes that lead to no root.
    fn warn_of_strays(&self, used: &mut [u64], name: &str, cx: &Context) {
        let above_leaves =
            self.parts.iter().zip(&self.levels).filter(|(_, level)| u32::from(**level) > LEAF_LEVEL);
        above_leaves.flat_map(|(parts, _)| parts).for_each(|&id| used[id as usize] = 1);
        let root = self.levels.len() - 1;
        if (1..root).any(|id| used[id] == 0 && u32::from(self.levels[id]) >= LEAF_LEVEL) {
            cx.warn(format!("{name} has nodes that are no part of its last one, so it may be cut short"));
        }
    }
}

pub(crate) struct Tree {
    nodes: Arc<Nodes>,
    /// The x and y of the root's top-left cell.
    corner: [i64; 2],
    occupancy: Occupancy,
}

impl Tree {
    pub fn bytes(&self) -> u64 {
        self.nodes.lease.bytes()
    }
}

impl Pattern for Tree {
    fn cell_sum(&self, cx: &Context) -> Result<u64> {
        let _lease = cx.memory.lease(8 * self.nodes.parts.len() as u64, NODES)?;
        let in_leaf: [u64; 64] =
            std::array::from_fn(|bit| cell_sum::of_cell(bit as i128 % 8, bit as i128 / 8));
        let quarters_at = |level: u32| {
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| cell_sum::of_cell(x << level >> 1, y << level >> 1))
        };
        let quarters: Vec<_> = (0..=MOST_LEVEL).map(quarters_at).collect();
        let leaf = |cells: u64| {
            (0..64).filter(|bit| cells >> bit & 1 == 1).map(|bit| in_leaf[bit]).fold(0, cell_sum::sum)
        };
        let root = self.nodes.fold(&mut vec![0; self.nodes.parts.len()], leaf, |level, parts, sums| {
            let placed = parts.into_iter().zip(quarters[level as usize]);
            placed.map(|(id, place)| cell_sum::product(sums[id as usize], place)).fold(0, cell_sum::sum)
        });
        Ok(cell_sum::product(root, cell_sum::of_cell(self.corner[0].into(), self.corner[1].into())))
    }

    fn occupancy(&self, _: &Context) -> Result<Occupancy> {
        Ok(self.occupancy)
    }

    fn runs(&self, cx: &Context) -> Result<Box<dyn RunReader + '_>> {
        self.reader(cx)
    }
}

impl Kept for Tree {
    fn reader(&self, cx: &Context) -> Result<Box<dyn RunReader>> {
        let root = self.nodes.levels.len() - 1;
        let strip = Strip { level: self.nodes.levels[root].into(), y: self.corner[1], start: 0, step: 0 };
        // A bounded board's engine takes all the memory that is left, so the strips are leased now: two nodes
        // for each column of leaves, and room to halve the last.
        let columns =
            self.occupancy.bounds().map_or(0, |bounds| bounds.width / 8 + u64::from(2 * MOST_LEVEL));
        let strip_bytes = columns.saturating_mul(3 * PLACED_BYTES).min(cx.memory.share(Share::QuadtreeWalk));
        Ok(Box::new(Walk {
            lease: cx.memory.lease(BUFFER_BYTES + strip_bytes, "reading a pattern")?,
            nodes: self.nodes.clone(),
            strips: if self.occupancy.population > 0 { vec![strip] } else { vec![] },
            placed: vec![(self.corner[0], root as u32)],
            next_leaf: 0,
            runs: vec![],
            open: None,
            cx: cx.clone(),
        }))
    }
}

/// The live nodes of one level that lie side by side: `placed[start..]`, up to the next strip's start.
struct Strip {
    level: u32,
    y: i64,
    start: usize,
    /// The half, or in a strip of leaves the row, that comes next.
    step: u32,
}

/// Goes down the plane. Each strip on the stack is a half of the one before.
struct Walk {
    nodes: Arc<Nodes>,
    strips: Vec<Strip>,
    /// The x and the number of each node.
    placed: Vec<(i64, u32)>,
    /// In a strip of leaves, how many have given their row.
    next_leaf: usize,
    runs: Vec<Run>,
    /// The last run, which the next leaf may lengthen.
    open: Option<Run>,
    lease: Lease,
    cx: Context,
}

impl Walk {
    /// Stacks the upper (0) or lower (1) half of the strip that starts at `start`.
    fn halve(&mut self, level: u32, y: i64, start: usize, half: u32) -> Result<()> {
        let (end, side) = (self.placed.len(), 1u64 << (level - 1));
        let most_bytes = BUFFER_BYTES + (end + 2 * (end - start)) as u64 * PLACED_BYTES;
        if most_bytes > self.lease.bytes() {
            self.lease.resize(most_bytes, "a row of this macrocell pattern")?;
        }
        for at in start..end {
            let (x, id) = self.placed[at];
            let quarters = &self.nodes.parts[id as usize][2 * half as usize..];
            let both = [(x, quarters[0]), (x.wrapping_add_unsigned(side), quarters[1])];
            self.placed.extend(both.into_iter().filter(|&(_, id)| id != 0));
        }
        if self.placed.len() > end {
            let y = y.wrapping_add_unsigned(u64::from(half) * side);
            self.strips.push(Strip { level: level - 1, y, start: end, step: 0 });
        }
        Ok(())
    }

    /// Adds the runs of one row of some of the leaves from `start` on, and says if it has reached the last.
    fn trace(&mut self, y: i64, start: usize, row: u32) -> bool {
        let leaves = &self.placed[start + self.next_leaf..];
        for &(left, id) in leaves.iter().take(BATCH_RUNS / 4) {
            let mut cells = (self.nodes.cells(id) >> (8 * row) & 0xff) as u32;
            while cells != 0 {
                let dead = cells.trailing_zeros();
                let alive = (cells >> dead).trailing_ones();
                cells &= !0 << (dead + alive);
                let run = Run { y: y + i64::from(row), x: left + i64::from(dead), len: alive.into() };
                match &mut self.open {
                    Some(open) if open.y == run.y && end_of(open) == run.x => open.len += run.len,
                    open => self.runs.extend(open.replace(run)),
                }
            }
        }
        self.next_leaf = if leaves.len() > BATCH_RUNS / 4 { self.next_leaf + BATCH_RUNS / 4 } else { 0 };
        self.next_leaf == 0
    }
}

impl RunReader for Walk {
    fn read(&mut self) -> Result<&[Run]> {
        self.runs.clear();
        while self.runs.len() < BATCH_RUNS {
            let Some(&Strip { level, y, start, step }) = self.strips.last() else {
                self.runs.extend(self.open.take());
                break;
            };
            let top = self.strips.len() - 1;
            if step == if level > LEAF_LEVEL { 2 } else { 8 } {
                self.cx.check()?;
                self.strips.pop();
                self.placed.truncate(start);
            } else if level > LEAF_LEVEL {
                self.strips[top].step += 1;
                self.halve(level, y, start, step)?;
            } else if self.trace(y, start, step) {
                self.strips[top].step += 1;
            }
        }
        Ok(&self.runs)
    }
}
