//! The nodes and leaves, each stored once.

use bytemuck::{Pod, Zeroable};

use super::{
    Halt,
    table::{Item, Table},
};
use crate::{
    life::kernel::{LEAF_SIDE, Leaf},
    memory::{Budget, Lease},
    splitmix::split_mix,
};

pub(super) const LEAF_LEVEL: u32 = LEAF_SIDE.ilog2();
const FIRST_CAPACITY: usize = 256;
const MOST_CAPACITY: usize = 1 << 30;

/// A square: [`EMPTY`] at any level, or a node's number, or a leaf's with [`LEAF_BIT`].
pub(super) type Id = u32;
pub(super) const EMPTY: Id = 0;
pub(super) const LEAF_BIT: Id = 1 << 31;
/// A future that has not been worked out.
pub(super) const UNKNOWN: Id = Id::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// North-west, north-east, south-west and south-east.
    pub quarters: [Id; 4],
    /// Its middle, as far on as its level allows.
    pub farthest: Id,
    /// Its middle 2^`nearer_exponent` generations on, which is less far.
    pub nearer: Id,
    pub nearer_exponent: u64,
}

impl Node {
    pub fn of(quarters: [Id; 4]) -> Self {
        Self { quarters, farthest: UNKNOWN, nearer: UNKNOWN, nearer_exponent: 0 }
    }
}

impl Item for Node {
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

impl Item for Leaf {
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

/// A square, with the level that an id does not tell.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub id: Id,
    /// It is above [`LEAF_LEVEL`].
    pub level: u32,
}

pub(super) struct Store {
    pub nodes: Table<Node>,
    pub leaves: Table<Leaf>,
    room: Room,
}

/// The memory that the two tables share.
struct Room {
    memory: Budget,
    lease: Lease,
    most_bytes: u64,
}

impl Room {
    fn take(&mut self, bytes: u64) -> Result<(), Halt> {
        self.lease.resize(bytes, "HashLife").map_err(|_| Halt::Full)
    }

    /// The number of `item` in a `table` that has no room for it.
    #[cold]
    fn add_to_grown<T: Item>(&mut self, table: &mut Table<T>, item: &T) -> Result<u32, Halt> {
        let held_bytes = self.lease.bytes();
        let old = table.capacity();
        let spare_items = self.most_bytes.saturating_sub(held_bytes) / Table::<T>::ITEM_BYTES;
        // The old table is held until it has been copied.
        let fitting = (old as u64 + spare_items).min(self.memory.available() / Table::<T>::ITEM_BYTES);
        let new = (2 * old).min(fitting as usize).min(MOST_CAPACITY);
        if new < old + old / 8 {
            return Err(Halt::Full);
        }
        self.take(held_bytes + new as u64 * Table::<T>::ITEM_BYTES)?;
        *table = table.grown(new)?;
        self.take(held_bytes + (new - old) as u64 * Table::<T>::ITEM_BYTES)?;
        table.number_of(item, item.hash()).ok_or(Halt::Full)
    }
}

impl Store {
    pub fn new(most_bytes: u64, memory: &Budget) -> Result<Self, Halt> {
        let mut room = Room { memory: memory.clone(), lease: memory.empty_lease(), most_bytes };
        room.take(FIRST_CAPACITY as u64 * (Table::<Node>::ITEM_BYTES + Table::<Leaf>::ITEM_BYTES))?;
        Ok(Self { nodes: Table::new(FIRST_CAPACITY)?, leaves: Table::new(FIRST_CAPACITY)?, room })
    }

    #[inline(always)]
    pub fn quarters(&self, node: Id) -> [Id; 4] {
        self.nodes.get(node).quarters
    }

    #[inline(always)]
    pub fn cells(&self, leaf: Id) -> &Leaf {
        self.leaves.get(leaf & !LEAF_BIT)
    }

    #[inline(always)]
    pub fn leaf(&mut self, cells: &Leaf) -> Result<Id, Halt> {
        if cells.iter().fold(0, |any, row| any | row) == 0 {
            return Ok(EMPTY);
        }
        let number = match self.leaves.number_of(cells, cells.hash()) {
            Some(number) => number,
            None => self.room.add_to_grown(&mut self.leaves, cells)?,
        };
        Ok(number | LEAF_BIT)
    }

    #[inline(always)]
    pub fn join(&mut self, quarters: [Id; 4]) -> Result<Id, Halt> {
        self.join_each([quarters]).map(|[id]| id)
    }

    /// Several at once, so that their misses in the cache overlap.
    #[inline(always)]
    pub fn join_each<const COUNT: usize>(&mut self, squares: [[Id; 4]; COUNT]) -> Result<[Id; COUNT], Halt> {
        let mut hashes = [0; COUNT];
        for (hash, quarters) in hashes.iter_mut().zip(squares) {
            *hash = Node::of(quarters).hash();
            self.nodes.prefetch(*hash);
        }
        let mut ids = [EMPTY; COUNT];
        for index in 0..COUNT {
            if squares[index] != [EMPTY; 4] {
                let node = Node::of(squares[index]);
                ids[index] = match self.nodes.number_of(&node, hashes[index]) {
                    Some(number) => number,
                    None => self.room.add_to_grown(&mut self.nodes, &node)?,
                };
            }
        }
        Ok(ids)
    }

    /// The square in the middle of four `quarters`, which has their `level`.
    pub fn middle(&mut self, quarters: [Id; 4], level: u32) -> Result<Id, Halt> {
        const HALF: usize = LEAF_SIDE / 2;
        if level > LEAF_LEVEL {
            return self.join(std::array::from_fn(|place| self.quarters(quarters[place])[3 - place]));
        }
        let [north_west, north_east, south_west, south_east] = quarters.map(|leaf| self.cells(leaf));
        let mut cells = [0; LEAF_SIDE];
        for row in 0..HALF {
            cells[row] = north_west[HALF + row] >> HALF | north_east[HALF + row] << HALF;
            cells[HALF + row] = south_west[row] >> HALF | south_east[row] << HALF;
        }
        self.leaf(&cells)
    }

    /// The same cells in a root of at least this `level`.
    pub fn padded(&mut self, mut root: Root, level: u32) -> Result<Root, Halt> {
        while root.level < level {
            let mut outer = [[EMPTY; 4]; 4];
            for (place, quarter) in self.quarters(root.id).into_iter().enumerate() {
                outer[place][3 - place] = quarter;
            }
            let quarters = self.join_each(outer)?;
            root = Root { id: self.join(quarters)?, level: root.level + 1 };
        }
        Ok(root)
    }

    /// The same cells in the smallest root.
    pub fn trimmed(&mut self, mut root: Root) -> Result<Root, Halt> {
        while root.level > LEAF_LEVEL + 1 {
            let quarters = self.quarters(root.id);
            let has_outer_cells = |place: usize| {
                (0..4).any(|part| part != 3 - place && self.quarters(quarters[place])[part] != EMPTY)
            };
            if (0..4).any(has_outer_cells) {
                break;
            }
            root = Root { id: self.middle(quarters, root.level - 1)?, level: root.level - 1 };
        }
        Ok(root)
    }
}
