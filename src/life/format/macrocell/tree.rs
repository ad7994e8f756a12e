//! Writes a quadtree without listing its cells, in the order in which [`super::MacrocellWriter`] finds its nodes.

use super::{
    known::{KEY_BYTES, KnownNodes, NodeKey, leaf_key},
    write::{MOST_KNOWN, root_level_around, write_node},
};
use crate::{
    Error, Result,
    life::model::{
        quadtree::{CopyTree, EMPTY, LEAF_LEVEL, NODES, NodeId, Nodes, Tree},
        size::Rect,
    },
    runtime::{context::Context, io::Output, memory::Lease},
};

/// A pattern with fewer cells than this is written from its list of cells, which is quick enough.
const LEAST_CELLS: u64 = 1 << 16;
/// A tree of more distinct nodes than the writer of runs remembers is still listed up to this many cells, so that its
/// file does not depend on the engine.
const MOST_CELLS_TO_LIST: u64 = 1 << 30;
/// A node's first place, its entry in the order of the file, and its number there.
const ORDERING_BYTES: u64 = 16 + 4 + 4;

/// The distinct nodes of a tree. Number 0 is empty space, each follows its quarters, and the last is the root.
///
/// It needs 31 bytes for each node of the tree. HashLife always leaves that much, since it keeps its trees small.
pub(crate) struct DistinctNodes {
    known: KnownNodes,
    levels: Vec<u8>,
    _lease: Lease,
}

impl DistinctNodes {
    /// `None` if the cells should be listed instead. They lie within `frame`.
    pub fn of(tree: &Tree, frame: Rect, cx: &Context) -> Result<Option<Self>> {
        let population = tree.population();
        if population < LEAST_CELLS {
            return Ok(None);
        }
        match Self::find(tree, root_level_around(frame), cx) {
            Ok(found) if found.known.len() < MOST_KNOWN => Ok(Some(found)),
            _ if population <= MOST_CELLS_TO_LIST => Ok(None),
            found => found.map(Some),
        }
    }

    fn find(tree: &Tree, root_level: u32, cx: &Context) -> Result<Self> {
        let nodes = tree.nodes();
        let count = nodes.len() as u64;
        // The new ids are gone before the nodes are ordered, so they share those bytes.
        let least_bytes = KnownNodes::table_bytes(nodes.len()) + count * (1 + ORDERING_BYTES);
        let held_keys = count.min(cx.memory.available().saturating_sub(least_bytes) / KEY_BYTES);
        let found = Self {
            _lease: cx.memory.lease(least_bytes + held_keys * KEY_BYTES, NODES)?.fixed(),
            known: KnownNodes::new(nodes.len(), held_keys as usize, cx),
            levels: vec![0],
        };
        let mut search = DistinctSearch { nodes, new_ids: vec![EMPTY; nodes.len()], found };
        let mut parts = nodes.quarters(tree.root());
        for (place, part) in parts.iter_mut().enumerate() {
            for _ in root_level..tree.level() {
                *part = nodes.quarters(*part)[3 - place];
            }
            *part = search.copy(*part, root_level - 1)?;
        }
        search.add_node(root_level, parts)?;
        Ok(search.found)
    }

    /// For each node, the row and column of its first place, from the root's corner.
    fn first_places(&self) -> Result<Vec<[u64; 2]>> {
        let root = self.known.len();
        let mut places = vec![[u64::MAX; 2]; root + 1];
        places[root] = [0; 2];
        for id in (1..=root).rev().filter(|&id| u32::from(self.levels[id]) > LEAF_LEVEL) {
            let (level, [top, left]) = (self.levels[id], places[id]);
            for (place, part) in (0u64..).zip(self.known.key(id as u32)?) {
                let corner = [top + ((place / 2) << (level - 1)), left + ((place % 2) << (level - 1))];
                places[part as usize] = corner.min(places[part as usize]);
            }
        }
        Ok(places)
    }

    /// A node comes when its first place has been passed: by its last row, then by its level, and then from the left.
    pub fn write(self, mut output: Output) -> Result<()> {
        let places = self.first_places()?;
        let mut order: Vec<_> = (1..=self.known.len() as u32).collect();
        order.sort_unstable_by_key(|&id| {
            let (level, [top, left]) = (self.levels[id as usize], places[id as usize]);
            (top + (u64::MAX >> (64 - level)), level, left)
        });
        let mut numbers = vec![0u32; places.len()];
        for (id, number) in order.into_iter().zip(1..) {
            numbers[id as usize] = number;
            let (level, key) = (self.levels[id as usize].into(), self.known.key(id)?);
            let parts = if level == LEAF_LEVEL { key } else { key.map(|part| numbers[part as usize]) };
            write_node(&mut output, level, parts)?;
        }
        output.commit()
    }
}

struct DistinctSearch<'a> {
    nodes: &'a Nodes,
    new_ids: Vec<NodeId>,
    found: DistinctNodes,
}

impl CopyTree for DistinctSearch<'_> {
    type Error = Error;
    const LEAF_LEVEL: u32 = LEAF_LEVEL;

    fn old_quarters(&self, old: NodeId) -> [NodeId; 4] {
        self.nodes.quarters(old)
    }

    fn new_id(&mut self, old: NodeId) -> &mut NodeId {
        &mut self.new_ids[old as usize]
    }

    fn copy_leaf(&mut self, old: NodeId) -> Result<NodeId> {
        self.add_node(LEAF_LEVEL, leaf_key(self.nodes.cells(old)))
    }

    fn add_node(&mut self, level: u32, key: NodeKey) -> Result<NodeId> {
        if let Some(id) = self.found.known.find(key)? {
            return Ok(id);
        }
        self.found.levels.push(level as u8);
        self.found.known.add(key)
    }
}
