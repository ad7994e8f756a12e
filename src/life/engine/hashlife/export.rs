//! Turns a root into the quadtree that formats and pictures read.

use super::{
    collect::{Futures, NodeMarks},
    tables::HashedNodes,
};
use crate::{
    Error, Result,
    life::model::quadtree::{BITMAP_LEVEL, CopyTree, NodeId, NodeTable, Nodes, Root, Tree},
    runtime::compute::Compute,
};

/// Whether the tree of `root` can be made in so many bytes.
pub(super) fn fits(root: Root, tables: &HashedNodes, most_bytes: u64) -> bool {
    let would_fit = |[nodes, leaves]: [usize; 2]| {
        (nodes + Nodes::MOST_PER_BITMAP * leaves) as u64 * Nodes::PEAK_NODE_BYTES <= most_bytes
    };
    would_fit([tables.nodes.len(), tables.leaves.len()])
        || would_fit(NodeMarks::reached_from(root, Futures::Forgotten, tables).counts())
}

pub(super) fn tree_of(root: Root, tables: &HashedNodes, cx: &Compute) -> Result<Tree> {
    let mut export = Export { tables, new_ids: NodeMarks::new(tables), nodes: Nodes::new(cx) };
    export.copy(root.id, root.level)?;
    export.nodes.into_tree("the pattern", cx)
}

struct Export<'a> {
    tables: &'a HashedNodes,
    new_ids: NodeMarks,
    nodes: Nodes,
}

impl CopyTree for Export<'_> {
    type Error = Error;
    const LEAF_LEVEL: u32 = BITMAP_LEVEL;

    fn old_quarters(&self, old: NodeId) -> [NodeId; 4] {
        self.tables.quarters(old)
    }

    fn new_id(&mut self, old: NodeId) -> &mut NodeId {
        self.new_ids.of(old)
    }

    fn copy_leaf(&mut self, old: NodeId) -> Result<NodeId> {
        self.nodes.add_bitmap(self.tables.cells(old))
    }

    fn add_node(&mut self, level: u32, quarters: [NodeId; 4]) -> Result<NodeId> {
        self.nodes.add_node(level, quarters)
    }
}
