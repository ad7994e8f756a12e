//! Puts a pattern into HashLife's tables: a quadtree node by node, and any other from its runs.

use std::collections::BTreeMap;

use super::{Halt, StopCheck, tables::HashedNodes};
use crate::life::model::{
    cells::Pattern,
    quadtree::{BITMAP_LEVEL, BITMAP_SIDE, Bitmap, CopyTree, EMPTY, MOST_LEVEL, NodeId, Nodes, Root},
};

/// A leaf of the row of leaves that is being read, in its map.
const OPEN_LEAF_BYTES: u64 = 2 * size_of::<(u64, Bitmap)>() as u64;
/// A square in a list that is being doubled, and in the list of the next level.
const PLACED_BYTES: u64 = 3 * size_of::<NodeInGrid>() as u64;
const SIDE: u64 = BITMAP_SIDE as u64;

/// The row and column of a square, among those of its level in a root of [`MOST_LEVEL`].
type NodeInGrid = ([u64; 2], NodeId);

pub(super) fn root_of(
    pattern: &dyn Pattern,
    tables: &mut HashedNodes,
    stop: &mut StopCheck,
) -> Result<Root, Halt> {
    let root = match pattern.tree().filter(|tree| tree.level() > BITMAP_LEVEL) {
        Some(tree) => {
            let nodes = tree.nodes();
            let _lease = stop.cx.memory.lease(4 * nodes.len() as u64, "HashLife").map_err(|_| Halt::Full)?;
            let mut import = Import { nodes, new_ids: vec![EMPTY; nodes.len()], tables, stop };
            Root { id: import.copy(tree.root(), tree.level())?, level: tree.level() }
        }
        None => root_of_runs(pattern, tables, stop)?,
    };
    tables.smallest_root(root)
}

struct Import<'a, 'b> {
    nodes: &'a Nodes,
    new_ids: Vec<NodeId>,
    tables: &'a mut HashedNodes,
    stop: &'a mut StopCheck<'b>,
}

impl CopyTree for Import<'_, '_> {
    type Error = Halt;
    const LEAF_LEVEL: u32 = BITMAP_LEVEL;

    fn old_quarters(&self, old: NodeId) -> [NodeId; 4] {
        self.nodes.quarters(old)
    }

    fn new_id(&mut self, old: NodeId) -> &mut NodeId {
        &mut self.new_ids[old as usize]
    }

    fn copy_leaf(&mut self, old: NodeId) -> Result<NodeId, Halt> {
        self.stop.tick()?;
        self.tables.leaf(&self.nodes.bitmap(old))
    }

    fn add_node(&mut self, _level: u32, quarters: [NodeId; 4]) -> Result<NodeId, Halt> {
        self.stop.tick()?;
        self.tables.join(quarters)
    }
}

fn root_of_runs(pattern: &dyn Pattern, tables: &mut HashedNodes, stop: &mut StopCheck) -> Result<Root, Halt> {
    let least_leaves = pattern.occupancy(stop.cx)?.population / (SIDE * SIDE);
    let mut lease = stop.cx.memory.lease(least_leaves * PLACED_BYTES, "HashLife").map_err(|_| Halt::Full)?;
    let mut reader = pattern.runs(stop.cx)?;
    let mut squares = vec![];
    let mut leaf_row = LeafRow { row: 0, leaves: BTreeMap::new() };
    while let runs @ [_, ..] = reader.read()? {
        for run in runs {
            let [mut x, y] = [run.x, run.y - 1].map(|place| place.abs_diff(i64::MIN));
            if y / SIDE != leaf_row.row {
                leaf_row.close(tables, &mut squares)?;
                leaf_row.row = y / SIDE;
            }
            let end = x + run.len;
            while x < end {
                stop.tick()?;
                let len = (end - x).min(SIDE - x % SIDE);
                let leaf = leaf_row.leaves.entry(x / SIDE).or_default();
                leaf[(y % SIDE) as usize] |= (((1u64 << len) - 1) << (x % SIDE)) as u32;
                x += len;
                let bytes = leaf_row.leaves.len() as u64 * (OPEN_LEAF_BYTES + PLACED_BYTES);
                let bytes = bytes + squares.len() as u64 * PLACED_BYTES;
                if bytes > lease.bytes() {
                    lease.resize(bytes, "HashLife").map_err(|_| Halt::Full)?;
                }
            }
        }
    }
    leaf_row.close(tables, &mut squares)?;
    for _ in BITMAP_LEVEL..MOST_LEVEL {
        squares = parents_of(squares, tables, stop)?;
    }
    Ok(Root { id: squares.first().map_or(EMPTY, |&(_, id)| id), level: MOST_LEVEL })
}

/// A row of leaves, by their columns.
struct LeafRow {
    row: u64,
    leaves: BTreeMap<u64, Bitmap>,
}

impl LeafRow {
    fn close(&mut self, tables: &mut HashedNodes, squares: &mut Vec<NodeInGrid>) -> Result<(), Halt> {
        for (column, leaf) in std::mem::take(&mut self.leaves) {
            squares.push(([self.row, column], tables.leaf(&leaf)?));
        }
        Ok(())
    }
}

fn parents_of(
    mut squares: Vec<NodeInGrid>,
    tables: &mut HashedNodes,
    stop: &mut StopCheck,
) -> Result<Vec<NodeInGrid>, Halt> {
    let parent_of = |(place, _): &NodeInGrid| place.map(|index| index / 2);
    squares.sort_unstable_by_key(parent_of);
    let mut parents = vec![];
    for siblings in squares.chunk_by(|one, other| parent_of(one) == parent_of(other)) {
        stop.tick()?;
        let mut quarters = [EMPTY; 4];
        for &([row, column], id) in siblings {
            quarters[(row % 2 * 2 + column % 2) as usize] = id;
        }
        parents.push((parent_of(&siblings[0]), tables.join(quarters)?));
    }
    Ok(parents)
}
