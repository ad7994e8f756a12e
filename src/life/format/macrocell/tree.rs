//! Writes a quadtree without listing its cells, in the order in which [`super::MacrocellWriter`] finds its nodes.

use rustc_hash::FxHashMap;

use super::write::{MOST_KNOWN, root_level_around, write_node};
use crate::{
    Result,
    life::model::{
        quadtree::{LEAF_LEVEL, NODES, Nodes, Tree},
        size::Rect,
    },
    runtime::{context::Context, io::Output, memory::Lease},
};

/// A distinct node, with its entry in a table that is being doubled.
const DISTINCT_BYTES: u64 = 160;
/// A pattern with fewer cells than this is written from its list of cells, which is quick enough.
const LEAST_CELLS: u64 = 1 << 16;
/// A tree of more distinct nodes than the writer of runs remembers is still listed up to this many cells, so that its
/// file does not depend on the engine.
const MOST_CELLS_TO_LIST: u64 = 1 << 30;

struct Node {
    level: u32,
    /// The indices of its quarters, or a leaf's cells and a mark.
    parts: [u32; 4],
    /// The row and column of its first place, from the root's corner.
    first: [u64; 2],
}

/// The distinct nodes of a tree. The first is empty space, each follows its quarters, and the last is the root.
pub(crate) struct DistinctNodes {
    nodes: Vec<Node>,
    indices: FxHashMap<[u32; 4], u32>,
    lease: Lease,
}

impl DistinctNodes {
    /// `None` if the cells should be listed instead. They lie within `frame`.
    pub fn of(tree: &Tree, frame: Rect, cx: &Context) -> Result<Option<Self>> {
        let population = tree.population();
        if population < LEAST_CELLS {
            return Ok(None);
        }
        match Self::find(tree, root_level_around(frame), cx) {
            Ok(found) if found.nodes.len() <= MOST_KNOWN => Ok(Some(found)),
            _ if population <= MOST_CELLS_TO_LIST => Ok(None),
            found => found.map(Some),
        }
    }

    fn find(tree: &Tree, root_level: u32, cx: &Context) -> Result<Self> {
        let nodes = tree.nodes();
        let _lease = cx.memory.lease(4 * nodes.len() as u64, NODES)?;
        let empty = Node { level: 0, parts: [0; 4], first: [0; 2] };
        let mut found =
            Self { nodes: vec![empty], indices: FxHashMap::default(), lease: cx.memory.empty_lease() };
        let mut index_of = vec![0; nodes.len()];
        let mut parts = nodes.quarters(tree.root());
        for (place, part) in parts.iter_mut().enumerate() {
            for _ in root_level..tree.level() {
                *part = nodes.quarters(*part)[3 - place];
            }
            *part = found.add_below(*part, root_level - 1, nodes, &mut index_of)?;
        }
        found.add(root_level, parts)?;
        Ok(found)
    }

    fn add_below(&mut self, number: u32, level: u32, nodes: &Nodes, index_of: &mut [u32]) -> Result<u32> {
        if number != 0 && index_of[number as usize] == 0 {
            let mut parts = nodes.quarters(number);
            if level == LEAF_LEVEL {
                parts[2] = u32::MAX;
            } else {
                for part in &mut parts {
                    *part = self.add_below(*part, level - 1, nodes, index_of)?;
                }
            }
            index_of[number as usize] = self.add(level, parts)?;
        }
        Ok(index_of[number as usize])
    }

    fn add(&mut self, level: u32, parts: [u32; 4]) -> Result<u32> {
        let next = self.nodes.len() as u32;
        let index = *self.indices.entry(parts).or_insert(next);
        if index == next {
            self.lease.resize(u64::from(next) * DISTINCT_BYTES, NODES)?;
            self.nodes.push(Node { level, parts, first: [u64::MAX; 2] });
        }
        Ok(index)
    }

    fn find_first_places(&mut self) {
        let root = self.nodes.len() - 1;
        self.nodes[root].first = [0; 2];
        for index in (1..=root).rev() {
            let Node { level, parts, first: [top, left] } = self.nodes[index];
            for (place, part) in (0u64..).zip(parts).filter(|_| level > LEAF_LEVEL) {
                let corner = [top + ((place / 2) << (level - 1)), left + ((place % 2) << (level - 1))];
                let first = &mut self.nodes[part as usize].first;
                *first = corner.min(*first);
            }
        }
    }

    /// A node comes when its first place has been passed: by its last row, then by its level, and then from the left.
    pub fn write(mut self, mut output: Output) -> Result<()> {
        self.find_first_places();
        let mut order: Vec<_> = (1..self.nodes.len()).collect();
        order.sort_unstable_by_key(|&index| {
            let Node { level, first: [top, left], .. } = self.nodes[index];
            (top + (u64::MAX >> (64 - level)), level, left)
        });
        let mut numbers = vec![0u32; self.nodes.len()];
        for (index, number) in order.into_iter().zip(1..) {
            numbers[index] = number;
            let Node { level, parts, .. } = self.nodes[index];
            let parts = if level == LEAF_LEVEL { parts } else { parts.map(|part| numbers[part as usize]) };
            write_node(&mut output, level, parts)?;
        }
        output.commit()
    }
}
