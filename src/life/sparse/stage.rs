//! Collects the next tiles of a pass, computes those that are awake in batches, and writes all out in order.

use std::ops::Range;

use super::{
    band::Source,
    pass::{Pass, Tally},
    store::BlockWriter,
    tile::{Key, NO_RHYTHM, Rhythm, Rows, SIDE, Tile, reach_of},
    window::{BATCH, FIRST_ROW, Windows},
};
use crate::{
    Result,
    life::{
        Rule,
        kernel::{AnyRule, Circuit, Life},
    },
    simd::{Isa, Task, Vector},
};

/// The tiles that are collected before they are computed.
const STAGE_TILES: usize = 128;
/// A bound on what a stage, and the windows, hold.
pub(super) const STAGE_BYTES: u64 = 64 << 10;
/// Windows with no more live rows than this, as a glider's, are batched with their live rows level.
const LOW_ROWS: isize = 8;

/// A tile to be made.
pub(super) struct Target {
    pub key: Key,
    /// The tiles around it and itself, column by column.
    pub sources: [[u16; 3]; 3],
    /// A bit for each of these whose live cells reach it.
    pub reach: u16,
}

struct Awake {
    target: Target,
    /// The live rows of its window, counted from the top of the tile.
    live: Range<isize>,
    /// Its place in the output.
    place: usize,
}

/// Where an output tile is.
#[derive(Clone, Copy)]
enum Place {
    Nowhere,
    Source(u16),
    Made(u16),
}

pub(super) struct Stage<'a> {
    pass: Pass,
    sources: &'a [Source<'a>],
    windows: &'a mut Windows,
    tally: &'a mut Tally,
    isa: Isa,
    output: Vec<Place>,
    /// The low windows, and the others.
    awake: [Vec<Awake>; 2],
    made: Vec<(Tile, Rows)>,
}

impl<'a> Stage<'a> {
    pub fn new(
        pass: Pass,
        sources: &'a [Source<'a>],
        windows: &'a mut Windows,
        tally: &'a mut Tally,
        isa: Isa,
    ) -> Self {
        // A column adds up to three tiles.
        let most = STAGE_TILES + 2;
        let (output, made) = (Vec::with_capacity(most), Vec::with_capacity(most));
        let awake = [Vec::with_capacity(most), Vec::with_capacity(most)];
        Self { pass, sources, windows, tally, isa, output, awake, made }
    }

    pub fn is_full(&self) -> bool {
        self.output.len() >= STAGE_TILES
    }

    /// A tile that is not awake has the same cells around it as a pass ago, and so stays as it is.
    #[inline(always)]
    pub fn add(&mut self, target: Target, awake: bool) {
        let own = target.sources[1][1];
        let Source { tile, rows, .. } = self.sources[usize::from(own)];
        if self.pass.counts {
            self.tally.population += rows.iter().map(|row| u64::from(row.count_ones())).sum::<u64>();
        }
        if !awake {
            let beats = self.pass.counts && !self.pass.afresh && tile.rhythm != [0; 2];
            if beats {
                self.tally.add_rhythm(tile.rhythm);
            }
            if beats || tile.height != 0 {
                self.output.push(Place::Source(own));
            }
            return;
        }
        let (mut start, mut end) = (isize::MAX, isize::MIN);
        for (_, top, rows) in pieces(&target, self.sources, self.pass.depth) {
            (start, end) = (start.min(top), end.max(top + rows.len() as isize));
        }
        if start < end {
            let awake = Awake { target, live: start..end, place: self.output.len() };
            self.awake[usize::from(end - start > LOW_ROWS)].push(awake);
            self.output.push(Place::Nowhere);
        }
    }

    pub fn flush(&mut self, writer: &mut BlockWriter) -> Result<()> {
        self.isa.run(&mut *self);
        for place in self.output.drain(..) {
            match place {
                Place::Nowhere => {}
                Place::Source(index) => {
                    let source = &self.sources[usize::from(index)];
                    writer.push(*source.tile, source.rows)?;
                }
                Place::Made(index) => {
                    let (tile, rows) = &self.made[usize::from(index)];
                    writer.push(*tile, &rows[tile.span()])?;
                }
            }
        }
        self.made.clear();
        self.awake.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    #[inline(always)]
    fn compute<V: Vector, const COUNT: bool>(&mut self, circuit: &impl Circuit<V>) {
        let depth = self.pass.depth;
        for (awake, level) in self.awake.iter().zip([true, false]) {
            for batch in awake.chunks(BATCH) {
                self.windows.clear::<COUNT>();
                for (window, Awake { target, live, .. }) in batch.iter().enumerate() {
                    let origin = FIRST_ROW as isize + if level { -live.start } else { depth as isize };
                    self.windows.open::<COUNT>(window, origin, live.clone());
                    for (column, top, rows) in pieces(target, self.sources, depth) {
                        self.windows.add(window, column, top, rows);
                    }
                }
                self.windows.advance::<V, COUNT>(circuit, depth);
                let rhythms = if COUNT { count(self.windows, depth, self.tally) } else { [[0; 2]; BATCH] };
                for (window, (awake, rhythm)) in batch.iter().zip(rhythms).enumerate() {
                    let old = &self.sources[usize::from(awake.target.sources[1][1])];
                    let mut rows = [0; SIDE];
                    if self.windows.read(window, &mut rows) || old.tile.height != 0 || rhythm != [0; 2] {
                        let mut tile = Tile::new(awake.target.key, &rows);
                        let mut changed = [0; SIDE];
                        changed[old.tile.span()].copy_from_slice(old.rows);
                        changed.iter_mut().zip(&rows).for_each(|(changed, row)| *changed ^= row);
                        (tile.stir, tile.rhythm) = (reach_of(&changed), rhythm);
                        self.output[awake.place] = Place::Made(self.made.len() as u16);
                        self.made.push((tile, rows));
                    }
                }
            }
        }
    }
}

impl Task for &mut Stage<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match (self.pass.rule, self.pass.counts) {
            (Rule::LIFE, false) => self.compute::<V, false>(&Life),
            (Rule::LIFE, true) => self.compute::<V, true>(&Life),
            (rule, false) => self.compute::<V, false>(&AnyRule::new(rule)),
            (rule, true) => self.compute::<V, true>(&AnyRule::new(rule)),
        }
    }
}

/// The parts of a target's window: each one's column, its top counted from the top of the target, and its rows.
#[inline(always)]
fn pieces<'a>(
    target: &'a Target,
    sources: &'a [Source],
    depth: usize,
) -> impl Iterator<Item = (usize, isize, &'a [u32])> {
    let mut rest = target.reach;
    std::iter::from_fn(move || {
        while rest != 0 {
            let index = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            let Source { tile, rows, .. } = sources[usize::from(target.sources.as_flattened()[index])];
            let top = tile.top as isize + ((index % 3) as isize - 1) * SIDE as isize;
            let (start, end) =
                (top.max(-(depth as isize)), (top + rows.len() as isize).min((SIDE + depth) as isize));
            if start < end {
                return Some((index / 3, start, &rows[(start - top) as usize..(end - top) as usize]));
            }
        }
        None
    })
}

/// Adds a batch's births and deaths to the tally, and gives each tile's rhythm.
#[inline(always)]
fn count(windows: &Windows, depth: usize, tally: &mut Tally) -> [Rhythm; BATCH] {
    let first = windows.changes(0);
    let mut rhythms = first;
    for generation in 0..depth {
        let changes = windows.changes(generation);
        for window in 0..BATCH {
            let [births, deaths] = changes[window];
            tally.changes[generation][0] += u64::from(births);
            tally.changes[generation][1] += u64::from(deaths);
            let in_step = if generation % 2 == 0 { [births, deaths] } else { [deaths, births] };
            rhythms[window] = if in_step == first[window] { rhythms[window] } else { NO_RHYTHM };
        }
    }
    rhythms
}
