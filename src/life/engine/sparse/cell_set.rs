//! A few live cells on a board with twisted or shifted edges, which tiles do not know. They are advanced one by one.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::{
    Result,
    life::{
        engine::whole_periods,
        model::{
            board::{Counts, Meta},
            cells::Run,
            reference::BLOCK,
            runs::{Kept, PackedRuns, Sorter, end_of, pour},
            size::Size,
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

/// A live cell takes as long as so many cells of a board in rows.
const ROW_CELLS_PER_LIVE_CELL: u64 = if cfg!(test) { 1 << 9 } else { 1 << 15 };
/// What a live cell takes at most: it has nine cells around it, each in three half-full sets.
const LIVE_CELL_BYTES: u64 = 9 * 3 * 2 * size_of::<Place>() as u64;
/// [`CellSet::advance`] goes on for about this long.
const SLICE: Duration = Duration::from_millis(50);

/// The x and y of a cell.
type Place = (i64, i64);

pub(super) struct CellSet {
    meta: Meta,
    size: Size,
    live: FxHashSet<Place>,
    /// The live cells of an earlier generation. They are renewed whenever `generations` has doubled, as in Brent's method.
    earlier: FxHashSet<Place>,
    earlier_at: u64,
    /// Those that it has computed.
    generations: u64,
    pub period: Option<u64>,
    lease: Lease,
}

impl CellSet {
    /// Returns `None` if the cells are too many. The rule has no B0.
    pub fn new(meta: Meta, size: Size, runs: &PackedRuns, cx: &Compute) -> Result<Option<Self>> {
        let (live, earlier, lease) = (FxHashSet::default(), FxHashSet::default(), cx.memory.empty_lease());
        let mut set = Self { meta, size, live, earlier, earlier_at: 0, generations: 0, period: None, lease };
        if !set.has_room_for(runs.occupancy.population) {
            return Ok(None);
        }
        pour(&mut *runs.reader(cx)?, cx, |runs| {
            set.live.extend(runs.iter().flat_map(|run| (run.x..end_of(run)).map(|x| (x, run.y))));
            Ok(())
        })?;
        set.earlier.clone_from(&set.live);
        Ok(Some(set))
    }

    fn has_room_for(&mut self, population: u64) -> bool {
        population <= self.size.cells() / ROW_CELLS_PER_LIVE_CELL
            && self.lease.try_resize(self.lease.bytes().max(population * LIVE_CELL_BYTES))
    }

    pub fn population(&self) -> u64 {
        self.live.len() as u64
    }

    pub fn runs(&self, cx: &Compute) -> Result<PackedRuns> {
        let mut sorter = Sorter::new(cx)?;
        self.live.iter().try_for_each(|&(x, y)| sorter.push(Run { y, x, len: 1 }))?;
        sorter.finish("the board")
    }

    /// Advances for a short while, by up to `most` generations. Returns how many, and the counts of the `samples` that it has
    /// reached. It makes none if the cells have become too many.
    pub fn advance(&mut self, most: u64, samples: &[u64], cx: &Compute) -> Result<(u64, Vec<Counts>)> {
        cx.check()?;
        let mut counts = vec![];
        if samples.first() == Some(&0) {
            counts.push(Counts { population: self.population(), ..Counts::default() });
        }
        let (began, mut made) = (Instant::now(), 0);
        while made < most && self.has_room_for(self.population()) && (made == 0 || began.elapsed() < SLICE) {
            let next_sample = samples.get(counts.len()).map(|sample| sample - made);
            if let Some(skipped) =
                self.period.and_then(|period| whole_periods(period, most - made, next_sample))
            {
                made += skipped;
                continue;
            }
            let next_counts = self.step();
            counts.extend((next_sample == Some(1)).then_some(next_counts));
            made += 1;
        }
        Ok((made, counts))
    }

    fn step(&mut self) -> Counts {
        // Across every kind of edge, a cell is a neighbour of each of its own neighbours.
        let near: FxHashSet<Place> =
            self.live.iter().flat_map(|&cell| self.block_of(cell)).flatten().collect();
        let lives = |&cell: &Place| {
            let are_alive =
                self.block_of(cell).map(|near| near.is_some_and(|near| self.live.contains(&near)));
            self.meta.rule.next_of_block(are_alive.fold(0, |block, alive| block << 1 | u16::from(alive)))
        };
        let next: FxHashSet<Place> = near.into_iter().filter(lives).collect();
        let (population, births) = (next.len() as u64, next.difference(&self.live).count() as u64);
        let deaths = self.population() + births - population;
        self.live = next;
        self.generations += 1;
        if self.period.is_none() && self.live == self.earlier {
            self.period = Some(self.generations - self.earlier_at);
        } else if self.generations.is_power_of_two() {
            self.earlier.clone_from(&self.live);
            self.earlier_at = self.generations;
        }
        Counts { population, births, deaths, signature: 0 }
    }

    /// The cell and the eight whose states lie around it, in reading order.
    fn block_of(&self, (x, y): Place) -> impl Iterator<Item = Option<Place>> {
        let (width, height) = (self.size.width as i64, self.size.height as i64);
        BLOCK.into_iter().map(move |(right, down)| {
            let near = (x + right, y + down);
            let is_inside = (0..width).contains(&near.0) && (0..height).contains(&near.1);
            if is_inside { Some(near) } else { self.meta.topology.source_of(near, width, height) }
        })
    }
}
