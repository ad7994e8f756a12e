//! Carries out a [`Plan`]: advances a range of rows, on all its streams.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Plan, Surroundings, bands::Bands, layout::Panel, stream::Stream};
use crate::{
    Result,
    context::Context,
    life::{
        Rule, Size,
        board::{Counts, Occupancy},
        kernel::Mask,
    },
    memory::Lease,
};

/// The buffers for one plan. It serves any number of passes.
pub(crate) struct Engine {
    plan: Plan,
    size: Size,
    panels: Vec<WalledPanel>,
    streams: Vec<Stream>,
    _lease: Lease,
}

/// What one pass does, beside following the plan.
pub(crate) struct Pass<'a> {
    pub rule: Rule,
    /// The generations to count, ascending, from 0 (the board as it comes in) to the depth.
    pub samples: &'a [u64],
    /// Whether the finished board's population and bounds are wanted.
    pub takes_occupancy: bool,
    /// Hears how many more rows are finished.
    pub on_rows: &'a (dyn Fn(u64) + Sync),
}

/// What a pass has counted. Tallies of disjoint rows merge.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    #[serde(rename = "census")]
    pub occupancy: Occupancy,
    /// One for each sample.
    pub counts: Vec<Counts>,
}

impl Tally {
    pub fn new(samples: usize) -> Self {
        Self { occupancy: Occupancy::default(), counts: vec![Counts::default(); samples] }
    }

    pub fn merge(&mut self, other: &Self) {
        self.occupancy.merge(other.occupancy);
        self.counts.iter_mut().zip(&other.counts).for_each(|(mine, &other)| *mine += other);
    }
}

/// Takes finished rows at their positions, from any thread.
pub(crate) type WriteRows<'a> = dyn Fn(u64, &[u8]) -> Result<()> + Sync + 'a;

pub(super) struct WalledPanel {
    pub place: Panel,
    /// See [`Walls::columns`](crate::life::kernel::Walls::columns).
    pub walls: Option<(Vec<usize>, Mask)>,
}

/// A panel's masks that depend on the range of rows.
pub(super) struct SweepMasks {
    pub wall_rows: Vec<(i64, Mask)>,
    /// If anything is counted: the owned columns of all strips, and of all but the last, which may be shorter.
    pub owned: Option<[Mask; 2]>,
}

/// All that the streams share while they advance one range of rows.
pub(super) struct Sweep<'a> {
    pub plan: &'a Plan,
    pub pass: &'a Pass<'a>,
    pub cx: &'a Context,
    pub size: Size,
    pub rows: Range<u64>,
    pub strips: usize,
    pub strip_rows: u64,
    pub panels: &'a [WalledPanel],
    pub masks: Vec<SweepMasks>,
    /// See [`Observer::places`](crate::life::kernel::Observer::places).
    pub places: Vec<Option<u32>>,
    pub source: &'a dyn Surroundings,
    pub sink: &'a WriteRows<'a>,
}

impl Engine {
    pub fn new(plan: Plan, size: Size, cx: &Context) -> Result<Self> {
        let lease = cx.memory.lease(plan.memory_bytes(), "a pass over this board")?;
        let walled = |place: Panel| {
            let inside = || (0..plan.layout.strips).map(|strip| place.columns(strip, 0..size.width));
            // The cell after the last column, and the one before the next strip's first.
            let (after, pitch_cells) = (place.columns(0, 0..size.width).end, 8 * place.pitch_bytes);
            let mut vectors = vec![after % place.vectors];
            vectors.extend((plan.layout.strips > 1).then_some(place.vectors - 1));
            let walled = !plan.layout.torus && after < pitch_cells;
            WalledPanel {
                walls: walled.then(|| (vectors, Mask::new(cx.isa, place.vectors, inside()))),
                place,
            }
        };
        let panels = (0..plan.panels()).map(|index| walled(plan.layout.panel(index))).collect();
        let streams = (0..plan.streams).map(|_| Stream::new(&plan)).collect::<Result<_>>()?;
        Ok(Self { plan, size, panels, streams, _lease: lease })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Advances `rows` by the plan's depth. It reads that many rows more on each side, and no others.
    pub fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Context,
    ) -> Result<Tally> {
        let mut tally = Tally::new(pass.samples.len());
        if rows.is_empty() || self.size.is_empty() {
            return Ok(tally);
        }
        let Self { plan, size, panels, streams, .. } = self;
        let strip_rows = (rows.end - rows.start).div_ceil(plan.layout.strips as u64);
        let strips = (rows.end - rows.start).div_ceil(strip_rows) as usize;
        let mut places = vec![None; plan.depth as usize + 1];
        pass.samples
            .iter()
            .zip(0..)
            .for_each(|(&generation, place)| places[generation as usize] = Some(place));
        let mut sweep = Sweep {
            plan,
            pass,
            cx,
            size: *size,
            rows,
            strips,
            strip_rows,
            panels,
            masks: vec![],
            places,
            source,
            sink,
        };
        sweep.masks = panels.iter().map(|panel| sweep.masks_of(&panel.place)).collect();

        let bands = Bands::new(strip_rows, streams.len(), plan.depth);
        let run = |(number, stream): (usize, &mut Stream)| {
            stream.run(number, &bands, &sweep).inspect_err(|_| bands.abandon())
        };
        let tallies: Result<Vec<_>> = if streams.len() == 1 && !plan.shares_panels {
            streams.iter_mut().enumerate().map(run).collect()
        } else {
            cx.pool.install(|| streams.par_iter_mut().enumerate().with_max_len(1).map(run).collect())
        };
        tallies?.iter().for_each(|part| tally.merge(part));
        Ok(tally)
    }
}

impl Sweep<'_> {
    pub fn first_row_of(&self, strip: usize) -> u64 {
        self.rows.start + strip as u64 * self.strip_rows
    }

    pub fn last_strip_rows(&self) -> u64 {
        self.rows.end - self.first_row_of(self.strips - 1)
    }

    fn masks_of(&self, panel: &Panel) -> SweepMasks {
        let mask = |columns: Range<u64>, keep: &dyn Fn(usize) -> bool| {
            let strips = (0..self.strips).filter(|&strip| keep(strip));
            Mask::new(self.cx.isa, panel.vectors, strips.map(|strip| panel.columns(strip, columns.clone())))
        };
        let (depth, height) = (self.plan.depth as i64, self.size.height as i64);
        let first_rows = (0..self.strips).map(|strip| self.first_row_of(strip) as i64);
        let wall_rows = first_rows.flat_map(|first_row| [-1 - first_row, height - first_row]);
        let reached =
            |row: &i64| !self.plan.layout.torus && (-depth..self.strip_rows as i64 + depth).contains(row);
        let inside = |row: i64| {
            mask(0..self.size.width, &|strip| (0..height).contains(&(self.first_row_of(strip) as i64 + row)))
        };
        let owned = 8 * panel.owned.start as u64..self.size.width.min(8 * panel.owned.end as u64);
        SweepMasks {
            wall_rows: wall_rows.filter(reached).map(|row| (row, inside(row))).collect(),
            owned: (!self.pass.samples.is_empty()).then(|| {
                [self.strips, self.strips - 1].map(|strips| mask(owned.clone(), &|strip| strip < strips))
            }),
        }
    }
}
