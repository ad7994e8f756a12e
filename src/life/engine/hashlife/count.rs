//! Counts the population, births and deaths from two generations, in a step for each pair of nodes in the same place.

use rustc_hash::FxHashMap;

use super::{Halt, StopCheck, tables::HashedNodes};
use crate::{
    life::model::{
        board::Counts,
        quadtree::{BITMAP_LEVEL, EMPTY, NodeId, NodeTable, Root},
    },
    runtime::memory::Lease,
};

/// An entry, in a table that is being doubled.
const PAIR_BYTES: u64 = 120;

/// The counts of the generation `now`, against the one `before`. A count stops at `u64::MAX`.
pub(super) fn counts(
    before: Root,
    now: Root,
    tables: &mut HashedNodes,
    stop: &mut StopCheck,
) -> Result<Counts, Halt> {
    let before = tables.grown(before, now.level)?;
    let now = tables.grown(now, before.level)?;
    let lease = stop.cx.memory.empty_lease();
    let mut counter = PairCounter { tables, stop, known: FxHashMap::default(), lease };
    let [population, births, deaths] = counter.count([before.id, now.id], now.level)?;
    Ok(Counts { population, births, deaths, signature: 0 })
}

struct PairCounter<'a, 'b> {
    tables: &'a HashedNodes,
    stop: &'a mut StopCheck<'b>,
    known: FxHashMap<[NodeId; 2], [u64; 3]>,
    lease: Lease,
}

impl PairCounter<'_, '_> {
    fn count(&mut self, pair: [NodeId; 2], level: u32) -> Result<[u64; 3], Halt> {
        let mut totals = [0u64; 3];
        let mut add = |counts: [u64; 3]| {
            totals = std::array::from_fn(|index| totals[index].saturating_add(counts[index]));
        };
        if pair == [EMPTY; 2] {
            return Ok([0; 3]);
        } else if level == BITMAP_LEVEL {
            for (&old, &new) in self.tables.cells(pair[0]).iter().zip(self.tables.cells(pair[1])) {
                add([new, new & !old, old & !new].map(|cells| cells.count_ones().into()));
            }
            return Ok(totals);
        } else if let Some(&known) = self.known.get(&pair) {
            return Ok(known);
        }
        self.stop.tick()?;
        let [old, new] = pair.map(|node| self.tables.quarters(node));
        for place in 0..4 {
            add(self.count([old[place], new[place]], level - 1)?);
        }
        self.lease.resize(self.known.len() as u64 * PAIR_BYTES, "HashLife").map_err(|_| Halt::Full)?;
        self.known.insert(pair, totals);
        Ok(totals)
    }
}
