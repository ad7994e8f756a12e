//! The part of a tree that lies in a rectangle: its cells or their number, without a step for each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, NODES, NodeCounter, NodeId, Nodes, Tree, quarter_corner};
use crate::{
    Result,
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

/// An entry of a [`Memo`], in a table that is being doubled.
const KNOWN_BYTES: u64 = 168;

/// Columns and rows.
pub(crate) type Spans = [Range<i128>; 2];

/// The cells of a node that lie in some rectangle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Clip {
    id: NodeId,
    /// The first and the last column, and the same for rows, from the node's corner.
    ends: [[u64; 2]; 2],
}

/// A node in its place.
#[derive(Clone, Copy)]
struct PlacedNode {
    id: NodeId,
    level: u32,
    corner: [i128; 2],
}

enum Overlap {
    None,
    Whole,
    Part(Clip),
}

impl PlacedNode {
    fn root_of(tree: &Tree) -> Self {
        Self { id: tree.root(), level: tree.level(), corner: tree.corner.map(i128::from) }
    }

    fn quarters(self, nodes: &Nodes) -> [Self; 4] {
        let ids = nodes.quarters(self.id);
        std::array::from_fn(|place| Self {
            id: ids[place],
            level: self.level - 1,
            corner: quarter_corner(self.corner, self.level, place),
        })
    }

    fn overlap(self, spans: &Spans) -> Overlap {
        let side = 1i128 << self.level;
        let own = [0, 1].map(|axis| {
            [spans[axis].start, spans[axis].end].map(|end| (end - self.corner[axis]).clamp(0, side))
        });
        if self.id == 0 || own.iter().any(|[start, end]| start >= end) {
            Overlap::None
        } else if own == [[0, side]; 2] {
            Overlap::Whole
        } else {
            let ends = own.map(|[start, end]| [start as u64, (end - 1) as u64]);
            Overlap::Part(Clip { id: self.id, ends })
        }
    }
}

impl Clip {
    fn cells_of_leaf(self, nodes: &Nodes) -> u64 {
        let [[left, right], [top, bottom]] = self.ends;
        let columns = (0xff >> (7 - right) & 0xff << left) * 0x0101_0101_0101_0101;
        nodes.cells(self.id) & columns & u64::MAX << (8 * top) & u64::MAX >> (8 * (7 - bottom))
    }
}

/// What has been worked out for clips. It forgets all when it is full.
struct Memo {
    known: FxHashMap<Clip, u64>,
    lease: Lease,
    cx: Compute,
}

impl Memo {
    fn new(cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(cx.memory.share(Share::QuadtreeWalk), NODES)?;
        Ok(Self { known: FxHashMap::default(), lease, cx: cx.clone() })
    }

    fn insert(&mut self, clip: Clip, value: u64) -> Result<()> {
        if self.known.len().is_multiple_of(4096) {
            self.cx.check()?;
        }
        if self.known.len() as u64 * KNOWN_BYTES >= self.lease.bytes() {
            self.known.clear();
        }
        self.known.insert(clip, value);
        Ok(())
    }
}

impl Tree {
    /// The cells that lie in these `spans`.
    pub fn cropped(&self, spans: &Spans, cx: &Compute) -> Result<Self> {
        let mut nodes = self.nodes.try_clone(cx)?;
        let root = crop(PlacedNode::root_of(self), spans, &mut nodes, &mut Memo::new(cx)?)?;
        nodes.end_with(root)?;
        nodes.into_tree("the pattern", cx)
    }
}

fn crop(node: PlacedNode, spans: &Spans, nodes: &mut Nodes, memo: &mut Memo) -> Result<NodeId> {
    let clip = match node.overlap(spans) {
        Overlap::None => return Ok(0),
        Overlap::Whole => return Ok(node.id),
        Overlap::Part(clip) => clip,
    };
    if let Some(&id) = memo.known.get(&clip) {
        return Ok(id as u32);
    }
    let id = if node.level <= LEAF_LEVEL {
        nodes.push_cells(node.level, clip.cells_of_leaf(nodes))?
    } else {
        let mut parts = [0; 4];
        for (part, quarter) in parts.iter_mut().zip(node.quarters(nodes)) {
            *part = crop(quarter, spans, nodes, memo)?;
        }
        nodes.push(node.level, parts)?
    };
    memo.insert(clip, id.into())?;
    Ok(id)
}

/// Counts the live cells of a tree in boxes.
pub(crate) struct BoxCounter<'a> {
    tree: &'a Tree,
    whole_nodes: NodeCounter<'a>,
    memo: Memo,
}

impl<'a> BoxCounter<'a> {
    pub fn new(tree: &'a Tree, cx: &Compute) -> Result<Self> {
        Ok(Self { tree, whole_nodes: NodeCounter::new(tree, cx)?, memo: Memo::new(cx)? })
    }

    /// Adds to the `counts` of the boxes, each `width` wide but perhaps the last, that these `spans` are cut into.
    pub fn count_row(&mut self, spans: &Spans, width: i128, counts: &mut [u64]) -> Result<()> {
        self.add(PlacedNode::root_of(self.tree), spans, width, counts)
    }

    fn add(&mut self, node: PlacedNode, spans: &Spans, width: i128, counts: &mut [u64]) -> Result<()> {
        let [columns, rows] = spans;
        let side = 1 << node.level;
        if matches!(node.overlap(spans), Overlap::None) {
            return Ok(());
        } else if side > width && node.level > LEAF_LEVEL {
            let quarters = node.quarters(&self.tree.nodes);
            return quarters.into_iter().try_for_each(|quarter| self.add(quarter, spans, width, counts));
        }
        let first = (node.corner[0] - columns.start).max(0) / width;
        let last = ((node.corner[0] + side).min(columns.end) - 1 - columns.start) / width;
        for index in first..=last {
            let left = columns.start + index * width;
            let in_box = [left..columns.end.min(left + width), rows.clone()];
            counts[index as usize] += self.count(node, &in_box)?;
        }
        Ok(())
    }

    fn count(&mut self, node: PlacedNode, spans: &Spans) -> Result<u64> {
        let clip = match node.overlap(spans) {
            Overlap::None => return Ok(0),
            Overlap::Whole => return Ok(self.whole_nodes.populations[node.id as usize]),
            Overlap::Part(clip) => clip,
        };
        if node.level <= LEAF_LEVEL {
            return Ok(clip.cells_of_leaf(&self.tree.nodes).count_ones().into());
        }
        // A box's corner seldom falls on the same cell of a node again, and its sides often do.
        let recurs = clip.ends.contains(&[0, u64::MAX >> (64 - node.level)]);
        if recurs && let Some(&count) = self.memo.known.get(&clip) {
            return Ok(count);
        }
        let mut count = 0;
        for quarter in node.quarters(&self.tree.nodes) {
            count += self.count(quarter, spans)?;
        }
        if recurs {
            self.memo.insert(clip, count)?;
        }
        Ok(count)
    }
}
