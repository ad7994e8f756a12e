//! Puts a pattern into a store: a quadtree node by node, and any other from its runs.

use std::collections::BTreeMap;

use super::{
    Halt, Watch,
    store::{EMPTY, Id, LEAF_LEVEL, Root, Store, UNKNOWN},
};
use crate::life::{
    cells::Pattern,
    kernel::{LEAF_SIDE, Leaf},
    quadtree::{self, MOST_LEVEL, Nodes},
};

/// A leaf of the band that is being read, in its map.
const OPEN_LEAF_BYTES: u64 = 2 * size_of::<(u64, Leaf)>() as u64;
/// A square in a list that is being doubled, and in the list of the next level.
const PLACED_BYTES: u64 = 3 * size_of::<Placed>() as u64;
const SIDE: u64 = LEAF_SIDE as u64;

/// The row and column of a square, among those of its level in a root of [`MOST_LEVEL`].
type Placed = ([u64; 2], Id);

pub(super) fn root_of(pattern: &dyn Pattern, store: &mut Store, watch: &mut Watch) -> Result<Root, Halt> {
    let root = match pattern.tree().filter(|tree| tree.level() > LEAF_LEVEL) {
        Some(tree) => {
            let nodes = tree.nodes();
            let _lease = watch.cx.memory.lease(4 * nodes.len() as u64, "HashLife").map_err(|_| Halt::Full)?;
            let mut import = Import { nodes, ids: vec![UNKNOWN; nodes.len()], store, watch };
            Root { id: import.square(tree.root(), tree.level())?, level: tree.level() }
        }
        None => root_of_runs(pattern, store, watch)?,
    };
    store.trimmed(root)
}

struct Import<'a, 'b> {
    nodes: &'a Nodes,
    ids: Vec<Id>,
    store: &'a mut Store,
    watch: &'a mut Watch<'b>,
}

impl Import<'_, '_> {
    fn square(&mut self, number: u32, level: u32) -> Result<Id, Halt> {
        if number == 0 {
            return Ok(EMPTY);
        } else if self.ids[number as usize] != UNKNOWN {
            return Ok(self.ids[number as usize]);
        }
        self.watch.tick()?;
        let id = if level == LEAF_LEVEL {
            let mut leaf = [0; LEAF_SIDE];
            self.draw(number, level, [0, 0], &mut leaf);
            self.store.leaf(&leaf)?
        } else {
            let mut quarters = self.nodes.quarters(number);
            for quarter in &mut quarters {
                *quarter = self.square(*quarter, level - 1)?;
            }
            self.store.join(quarters)?
        };
        self.ids[number as usize] = id;
        Ok(id)
    }

    fn draw(&self, number: u32, level: u32, [left, top]: [usize; 2], leaf: &mut Leaf) {
        if level == quadtree::LEAF_LEVEL {
            for (row, cells) in leaf[top..].iter_mut().zip(self.nodes.cells(number).to_le_bytes()) {
                *row |= u32::from(cells) << left;
            }
            return;
        }
        let half = 1 << (level - 1);
        for (place, quarter) in self.nodes.quarters(number).into_iter().enumerate() {
            self.draw(quarter, level - 1, [left + place % 2 * half, top + place / 2 * half], leaf);
        }
    }
}

fn root_of_runs(pattern: &dyn Pattern, store: &mut Store, watch: &mut Watch) -> Result<Root, Halt> {
    let least_leaves = pattern.occupancy(watch.cx)?.population / (SIDE * SIDE);
    let mut lease = watch.cx.memory.lease(least_leaves * PLACED_BYTES, "HashLife").map_err(|_| Halt::Full)?;
    let mut reader = pattern.runs(watch.cx)?;
    let mut squares = vec![];
    let mut band = Band { row: 0, leaves: BTreeMap::new() };
    while let runs @ [_, ..] = reader.read()? {
        for run in runs {
            let [mut x, y] = [run.x, run.y - 1].map(|place| place.abs_diff(i64::MIN));
            if y / SIDE != band.row {
                band.close(store, &mut squares)?;
                band.row = y / SIDE;
            }
            let end = x + run.len;
            while x < end {
                watch.tick()?;
                let len = (end - x).min(SIDE - x % SIDE);
                let leaf = band.leaves.entry(x / SIDE).or_default();
                leaf[(y % SIDE) as usize] |= (((1u64 << len) - 1) << (x % SIDE)) as u32;
                x += len;
                let bytes = band.leaves.len() as u64 * (OPEN_LEAF_BYTES + PLACED_BYTES);
                let bytes = bytes + squares.len() as u64 * PLACED_BYTES;
                if bytes > lease.bytes() {
                    lease.resize(bytes, "HashLife").map_err(|_| Halt::Full)?;
                }
            }
        }
    }
    band.close(store, &mut squares)?;
    for _ in LEAF_LEVEL..MOST_LEVEL {
        squares = parents_of(squares, store, watch)?;
    }
    Ok(Root { id: squares.first().map_or(EMPTY, |&(_, id)| id), level: MOST_LEVEL })
}

/// A row of leaves, by their columns.
struct Band {
    row: u64,
    leaves: BTreeMap<u64, Leaf>,
}

impl Band {
    fn close(&mut self, store: &mut Store, squares: &mut Vec<Placed>) -> Result<(), Halt> {
        for (column, leaf) in std::mem::take(&mut self.leaves) {
            squares.push(([self.row, column], store.leaf(&leaf)?));
        }
        Ok(())
    }
}

fn parents_of(mut squares: Vec<Placed>, store: &mut Store, watch: &mut Watch) -> Result<Vec<Placed>, Halt> {
    let parent_of = |(place, _): &Placed| place.map(|index| index / 2);
    squares.sort_unstable_by_key(parent_of);
    let mut parents = vec![];
    for siblings in squares.chunk_by(|one, other| parent_of(one) == parent_of(other)) {
        watch.tick()?;
        let mut quarters = [EMPTY; 4];
        for &([row, column], id) in siblings {
            quarters[(row % 2 * 2 + column % 2) as usize] = id;
        }
        parents.push((parent_of(&siblings[0]), store.join(quarters)?));
    }
    Ok(parents)
}
