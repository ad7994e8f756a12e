//! HashLife's nodes and leaves. Equal ones are stored once, so equal squares have equal ids.

use bytemuck::{Pod, Zeroable};

use super::{
    Halt,
    numbered_set::{NumberedSet, SetItem},
};
use crate::{
    life::model::quadtree::{BITMAP_LEVEL, BITMAP_SIDE, Bitmap, EMPTY, NodeId, NodeTable, Root},
    runtime::{
        memory::{Budget, Lease},
        splitmix::split_mix,
    },
};

const FIRST_CAPACITY: usize = 256;
const MOST_CAPACITY: usize = 1 << 30;

/// The id of a leaf is its number with this bit. That of a node is just its number.
pub(super) const LEAF_BIT: NodeId = 1 << 31;
/// A future that has not been worked out.
pub(super) const UNKNOWN: NodeId = NodeId::MAX;

/// Which of a node's two futures is meant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Horizon {
    Farthest,
    /// For a leap with this exponent.
    Nearer(u32),
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HashedNode {
    /// North-west, north-east, south-west and south-east.
    pub quarters: [NodeId; 4],
    /// Its middle, as many generations on as its level allows.
    pub farthest: NodeId,
    /// Its middle 2^`nearer_exponent` generations on, for a leap that is shorter than that.
    pub nearer: NodeId,
    pub nearer_exponent: u64,
}

impl HashedNode {
    pub fn of(quarters: [NodeId; 4]) -> Self {
        Self { quarters, farthest: UNKNOWN, nearer: UNKNOWN, nearer_exponent: 0 }
    }

    #[inline(always)]
    pub fn future(&self, horizon: Horizon) -> NodeId {
        match horizon {
            Horizon::Farthest => self.farthest,
            Horizon::Nearer(exponent) if self.nearer_exponent == u64::from(exponent) => self.nearer,
            Horizon::Nearer(_) => UNKNOWN,
        }
    }

    #[inline(always)]
    pub fn set_future(&mut self, horizon: Horizon, future: NodeId) {
        match horizon {
            Horizon::Farthest => self.farthest = future,
            Horizon::Nearer(exponent) => (self.nearer, self.nearer_exponent) = (future, exponent.into()),
        }
    }
}

impl SetItem for HashedNode {
    #[inline(always)]
    fn hash(&self) -> u32 {
        let [north, south]: [u64; 2] = bytemuck::cast(self.quarters);
        let product = u128::from(north ^ 0x9e37_79b9_7f4a_7c15) * u128::from(south ^ 0xd1b5_4a32_d192_ed03);
        ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    }

    #[inline(always)]
    fn is_same(&self, other: &Self) -> bool {
        self.quarters == other.quarters
    }
}

impl SetItem for Bitmap {
    #[inline(always)]
    fn hash(&self) -> u32 {
        let terms =
            self.iter().zip(0..).map(|(&row, index)| u64::from(row).wrapping_mul(split_mix(0, index)));
        (terms.fold(0, u64::wrapping_add) >> 32) as u32
    }

    #[inline(always)]
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }
}

/// A tree whose leaves are bitmaps. Its root always lies above them.
pub(super) struct HashedNodes {
    pub nodes: NumberedSet<HashedNode>,
    pub leaves: NumberedSet<Bitmap>,
    memory: TableMemory,
}

/// The memory that the two tables share.
struct TableMemory {
    memory: Budget,
    lease: Lease,
    most_bytes: u64,
}

impl TableMemory {
    fn resize(&mut self, bytes: u64) -> Result<(), Halt> {
        self.lease.resize(bytes, "HashLife").map_err(|_| Halt::Full)
    }

    /// The number of `item`, which is added to the `table` if it is new.
    #[inline(always)]
    fn number_in<T: SetItem>(&mut self, table: &mut NumberedSet<T>, item: &T) -> Result<u32, Halt> {
        table.number_of(item).map_or_else(|| self.add_to_grown(table, item), Ok)
    }

    /// Grows a full `table`, adds `item` to it, and returns its number.
    #[cold]
    fn add_to_grown<T: SetItem>(&mut self, table: &mut NumberedSet<T>, item: &T) -> Result<u32, Halt> {
        let held_bytes = self.lease.bytes();
        let old = table.capacity();
        let spare_items = self.most_bytes.saturating_sub(held_bytes) / NumberedSet::<T>::ITEM_BYTES;
        // The old table is held until it has been copied.
        let fitting = (old as u64 + spare_items).min(self.memory.available() / NumberedSet::<T>::ITEM_BYTES);
        let new = (2 * old).min(fitting as usize).min(MOST_CAPACITY);
        if new < old + old / 8 {
            return Err(Halt::Full);
        }
        self.resize(held_bytes + new as u64 * NumberedSet::<T>::ITEM_BYTES)?;
        *table = table.grown(new)?;
        self.resize(held_bytes + (new - old) as u64 * NumberedSet::<T>::ITEM_BYTES)?;
        table.number_of(item).ok_or(Halt::Full)
    }
}

impl HashedNodes {
    pub fn new(most_bytes: u64, memory: &Budget) -> Result<Self, Halt> {
        let mut table_memory =
            TableMemory { memory: memory.clone(), lease: memory.empty_lease(), most_bytes };
        table_memory.resize(
            FIRST_CAPACITY as u64
                * (NumberedSet::<HashedNode>::ITEM_BYTES + NumberedSet::<Bitmap>::ITEM_BYTES),
        )?;
        Ok(Self {
            nodes: NumberedSet::new(FIRST_CAPACITY)?,
            leaves: NumberedSet::new(FIRST_CAPACITY)?,
            memory: table_memory,
        })
    }

    #[inline(always)]
    pub fn cells(&self, leaf: NodeId) -> &Bitmap {
        self.leaves.get(leaf & !LEAF_BIT)
    }

    /// The id of the leaf with these `cells`, which is added if it is new.
    #[inline(always)]
    pub fn leaf(&mut self, cells: &Bitmap) -> Result<NodeId, Halt> {
        if cells.iter().fold(0, |any, row| any | row) == 0 {
            return Ok(EMPTY);
        }
        Ok(self.memory.number_in(&mut self.leaves, cells)? | LEAF_BIT)
    }

    /// The id of the node with these `quarters`, which is added if it is new.
    #[inline(always)]
    pub fn join(&mut self, quarters: [NodeId; 4]) -> Result<NodeId, Halt> {
        if quarters == [EMPTY; 4] {
            return Ok(EMPTY);
        }
        self.memory.number_in(&mut self.nodes, &HashedNode::of(quarters))
    }

    /// [Joins](Self::join) each of the `squares`, faster than one by one.
    pub fn join_all(&mut self, squares: &[[NodeId; 4]], ids: &mut [NodeId]) -> Result<(), Halt> {
        self.nodes.guess_numbers(squares.iter().map(|&quarters| HashedNode::of(quarters).hash()), ids);
        let mut nodes = self.nodes.items();
        for (id, &quarters) in ids.iter_mut().zip(squares) {
            if nodes[*id as usize].quarters != quarters {
                *id = self.join(quarters)?;
                nodes = self.nodes.items();
            }
        }
        Ok(())
    }

    /// Finds what lies in the middle of each of the `squares`, which it overwrites. Their quarters have this `level`.
    pub fn middles(
        &mut self,
        squares: &mut [[NodeId; 4]],
        level: u32,
        ids: &mut [NodeId],
    ) -> Result<(), Halt> {
        if level == BITMAP_LEVEL {
            for (id, &leaves) in ids.iter_mut().zip(&*squares) {
                *id = self.middle_of_leaves(leaves)?;
            }
            return Ok(());
        }
        for square in &mut *squares {
            *square = self.middle_quarters(*square);
        }
        self.join_all(squares, ids)
    }

    fn middle_of_leaves(&mut self, quarters: [NodeId; 4]) -> Result<NodeId, Halt> {
        const HALF: usize = BITMAP_SIDE / 2;
        let [north_west, north_east, south_west, south_east] = quarters.map(|leaf| self.cells(leaf));
        let mut cells = [0; BITMAP_SIDE];
        for row in 0..HALF {
            cells[row] = north_west[HALF + row] >> HALF | north_east[HALF + row] << HALF;
            cells[HALF + row] = south_west[row] >> HALF | south_east[row] << HALF;
        }
        self.leaf(&cells)
    }

    /// The same cells in the smallest root.
    pub fn smallest_root(&mut self, root: Root) -> Result<Root, Halt> {
        self.shrunk(root, BITMAP_LEVEL + 1)
    }
}

impl NodeTable for HashedNodes {
    type Error = Halt;

    #[inline(always)]
    fn quarters(&self, node: NodeId) -> [NodeId; 4] {
        self.nodes.get(node).quarters
    }

    fn add_node(&mut self, _level: u32, quarters: [NodeId; 4]) -> Result<NodeId, Halt> {
        self.join(quarters)
    }
}
