//! The counts of statistics, which take a step for each pair of nodes that lie in the same place.

use rustc_hash::FxHashMap;

use super::{
    Halt, Watch,
    store::{EMPTY, Id, LEAF_LEVEL, Root, Store},
};
use crate::{life::board::Counts, memory::Lease};

/// An entry, in a table that is being doubled.
const PAIR_BYTES: u64 = 120;

/// The counts of the generation `now`, against the one `before`. A count stops at `u64::MAX`.
pub(super) fn counts(before: Root, now: Root, store: &mut Store, watch: &mut Watch) -> Result<Counts, Halt> {
    let before = store.padded(before, now.level)?;
    let now = store.padded(now, before.level)?;
    let lease = watch.cx.memory.empty_lease();
    let mut counter = Counter { store, watch, known: FxHashMap::default(), lease };
    let [population, births, deaths] = counter.count([before.id, now.id], now.level)?;
    Ok(Counts { population, births, deaths, signature: 0 })
}

struct Counter<'a, 'b> {
    store: &'a Store,
    watch: &'a mut Watch<'b>,
    known: FxHashMap<[Id; 2], [u64; 3]>,
    lease: Lease,
}

impl Counter<'_, '_> {
    fn count(&mut self, pair: [Id; 2], level: u32) -> Result<[u64; 3], Halt> {
        let mut totals = [0u64; 3];
        let mut add = |counts: [u64; 3]| {
            totals = std::array::from_fn(|index| totals[index].saturating_add(counts[index]));
        };
        if pair == [EMPTY; 2] {
            return Ok([0; 3]);
        } else if level == LEAF_LEVEL {
            for (&old, &new) in self.store.cells(pair[0]).iter().zip(self.store.cells(pair[1])) {
                add([new, new & !old, old & !new].map(|cells| cells.count_ones().into()));
            }
            return Ok(totals);
        } else if let Some(&known) = self.known.get(&pair) {
            return Ok(known);
        }
        self.watch.tick()?;
        let [old, new] = pair.map(|node| self.store.quarters(node));
        for place in 0..4 {
            add(self.count([old[place], new[place]], level - 1)?);
        }
        self.lease.resize(self.known.len() as u64 * PAIR_BYTES, "HashLife").map_err(|_| Halt::Full)?;
        self.known.insert(pair, totals);
        Ok(totals)
    }
}
