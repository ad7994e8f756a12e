//! Cells as a quadtree, in which a square that recurs is stored once. So a pattern may have far more cells than memory.
//!
//! `geometry` and `table` hold for every quadtree, HashLife's included. The rest is [`Tree`], the compact form that
//! formats and pictures use: a plain list of nodes with leaves of 8x8 cells, as a macrocell file has them.

mod bitmap;
mod clip;
mod edit;
mod geometry;
mod node_counts;
mod pattern;
mod table;
mod walk;

use std::sync::Arc;

use self::geometry::{quarter_corner, root_corner};
pub(crate) use self::{
    bitmap::{BITMAP_LEVEL, BITMAP_SIDE, Bitmap},
    clip::BoxCounter,
    geometry::{EMPTY, MOST_LEVEL, NodeId, Root},
    node_counts::NodeCounter,
    table::{CopyTree, NodeTable},
};
use super::{board::Occupancy, size::COORDINATE_LIMIT};
use crate::{
    Error, Result,
    runtime::{compute::Compute, memory::Lease},
};

/// A leaf is 8x8 cells. Here it is 64 bits, with the cell (x, y) at bit 8y + x.
pub(crate) const LEAF_LEVEL: u32 = 3;
/// What messages call the nodes.
pub(crate) const NODES: &str = "the tree of a macrocell pattern";
/// So many cells are listed in a fraction of a second.
const REPETITIVE_CELLS: u64 = 1 << 24;

/// A list of nodes, each after its quarters. A node's id is its index. Equal nodes may be there more than once.
pub(crate) struct Nodes {
    /// For each node, the ids of its quarters, or at [`LEAF_LEVEL`] and below its cells.
    parts: Vec<[NodeId; 4]>,
    levels: Vec<u8>,
    lease: Lease,
}

impl Nodes {
    const NODE_BYTES: u64 = 17;
    /// What a node takes while its tree is made.
    pub const PEAK_NODE_BYTES: u64 = Self::NODE_BYTES + 2 + 8;

    pub fn new(cx: &Compute) -> Self {
        Self { parts: vec![[0; 4]], levels: vec![0], lease: cx.memory.empty_lease().fixed() }
    }

    fn try_clone(&self, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(self.lease.bytes(), NODES)?.fixed();
        Ok(Self { parts: self.parts.clone(), levels: self.levels.clone(), lease })
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn quarters(&self, id: NodeId) -> [NodeId; 4] {
        self.parts[id as usize]
    }

    pub fn level(&self, id: NodeId) -> Option<u32> {
        self.levels.get(id as usize).map(|&level| level.into())
    }

    pub fn cells(&self, id: NodeId) -> u64 {
        let [low, high, ..] = self.parts[id as usize];
        u64::from(high) << 32 | u64::from(low)
    }

    /// Returns the id of the new node.
    pub fn push(&mut self, level: u32, parts: [NodeId; 4]) -> Result<NodeId> {
        let bytes = (self.parts.len() as u64 + 1) * Self::NODE_BYTES;
        if self.parts.len() == u32::MAX as usize {
            return Err(Error::limit(format!("{NODES} passes the limit of 2^32 nodes")));
        } else if bytes > self.lease.bytes() {
            self.lease.resize(bytes + bytes / 16, NODES)?;
        }
        self.parts.push(parts);
        self.levels.push(level as u8);
        Ok(self.len() as u32 - 1)
    }

    pub fn push_cells(&mut self, level: u32, cells: u64) -> Result<NodeId> {
        self.push(level, [cells as u32, (cells >> 32) as u32, 0, 0])
    }

    /// Repeats a node as the last one, which is the root.
    fn end_with(&mut self, id: NodeId) -> Result<()> {
        self.push(self.levels[id as usize].into(), self.quarters(id)).map(drop)
    }

    /// Works out the live cells of every node, up to `u64::MAX`, and returns the root's.
    fn count_cells(&self, counts: &mut [u64]) -> u64 {
        let sum = |_, parts: [u32; 4], counts: &[u64]| {
            parts.iter().fold(0u64, |sum, &id| sum.saturating_add(counts[id as usize]))
        };
        self.fold(counts, |cells| cells.count_ones().into(), sum)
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
    pub fn into_tree(mut self, name: &str, cx: &Compute) -> Result<Tree> {
        let _lease = cx.memory.lease(8 * self.parts.len() as u64, NODES)?;
        let mut values = vec![0; self.parts.len()];
        let population = self.count_cells(&mut values);
        if population == u64::MAX {
            return Err(too_many_cells(name));
        }
        // From here on, every node that is referred to has a live cell.
        for (parts, _) in
            self.parts.iter_mut().zip(&self.levels).filter(|(_, level)| u32::from(**level) > LEAF_LEVEL)
        {
            *parts = parts.map(|id| if values[id as usize] == 0 { 0 } else { id });
        }
        let corner = root_corner(self.levels[self.levels.len() - 1].into());
        let mut occupancy = Occupancy::default();
        if population > 0 {
            let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
                [u64::min, u64::max]
                    .map(|pick| corner[axis] + i128::from(self.outermost_line(&mut values, axis, pick)))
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
    fn outermost_line(&self, values: &mut [u64], axis: usize, pick: fn(u64, u64) -> u64) -> u64 {
        let leaf = |cells: u64| {
            let line = |at: u64| if axis == 0 { 0x0101_0101_0101_0101 << at } else { 0xff << (8 * at) };
            (0..8).filter(|&at| cells & line(at) != 0).reduce(pick).unwrap_or(0)
        };
        self.fold(values, leaf, |level, parts, values| {
            let live = parts.into_iter().zip(0..).filter(|&(id, _)| id != 0);
            let places = live.map(|(id, quarter)| {
                values[id as usize] + quarter_corner([0, 0], level, quarter)[axis] as u64
            });
            places.reduce(pick).unwrap_or(0)
        })
    }

    /// The format has no end mark. A file that is cut short shows only by nodes that lead to no root.
    pub fn has_strays(&self, cx: &Compute) -> Result<bool> {
        let _lease = cx.memory.lease(self.len() as u64, NODES)?;
        let mut used = vec![false; self.len()];
        let above_leaves =
            self.parts.iter().zip(&self.levels).filter(|(_, level)| u32::from(**level) > LEAF_LEVEL);
        for &id in above_leaves.flat_map(|(parts, _)| parts) {
            used[id as usize] = true;
        }
        let root = self.levels.len() - 1;
        Ok((1..root).any(|id| !used[id] && u32::from(self.levels[id]) >= LEAF_LEVEL))
    }
}

impl NodeTable for Nodes {
    type Error = Error;

    fn quarters(&self, id: NodeId) -> [NodeId; 4] {
        Self::quarters(self, id)
    }

    fn add_node(&mut self, level: u32, quarters: [NodeId; 4]) -> Result<NodeId> {
        if quarters == [EMPTY; 4] { Ok(EMPTY) } else { self.push(level, quarters) }
    }
}

pub(crate) fn too_many_cells(name: &str) -> Error {
    Error::limit(format!("{name} has more live cells than the limit of 2^64 - 2"))
}

/// A finished pattern, whose root is its last node. Clones share the nodes.
#[derive(Clone)]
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

    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    pub fn root(&self) -> NodeId {
        self.nodes.len() as u32 - 1
    }

    pub fn level(&self) -> u32 {
        self.nodes.levels[self.root() as usize].into()
    }

    pub fn population(&self) -> u64 {
        self.occupancy.population
    }

    /// Whether it has so many cells for each node that work on its nodes beats a list of its cells.
    pub fn is_repetitive(&self) -> bool {
        self.population() > REPETITIVE_CELLS.max(64 * self.nodes.len() as u64)
    }
}
