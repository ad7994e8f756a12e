//! Where the nodes of any quadtree lie.
//!
//! A node of *level* n is a square of 2^n cells a side. Its four *quarters* are of level n − 1, and have these *places*:
//!
//! ```text
//! 0 1
//! 2 3
//! ```
//!
//! The root is centred as in a macrocell file: its south-east quarter starts at (0, 1).

/// Names a node in its table. It does not tell the node's level.
pub(crate) type NodeId = u32;

/// Empty space of any level. Its quarters are empty too.
pub(crate) const EMPTY: NodeId = 0;

/// A node of this level covers the whole plane.
pub(crate) const MOST_LEVEL: u32 = 64;

/// The node that holds all cells of a pattern.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub id: NodeId,
    pub level: u32,
}

/// The x and y of the top-left cell of a root.
pub(crate) fn root_corner(level: u32) -> [i128; 2] {
    let half = 1 << level >> 1;
    [-half, 1 - half]
}

/// The x and y of the top-left cell of the quarter at `place`, in a node of this `level` with this `corner`.
#[inline]
pub(crate) fn quarter_corner(corner: [i128; 2], level: u32, place: usize) -> [i128; 2] {
    [0, 1].map(|axis| corner[axis] + ((place as i128 >> axis & 1) << level >> 1))
}

/// Within the quarter at `place`, the place of the part that touches the centre of the whole.
#[inline]
pub(crate) fn inner_place(place: usize) -> usize {
    3 - place
}
