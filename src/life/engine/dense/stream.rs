//! A stream takes one band of rows through a pass, block by block. It keeps its panels' rings from one
//! block to the next, so it reads each row once and writes each once.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    bands::Bands,
    layout::{Panel, PanelLayout},
    plan::DensePlan,
    shared::DensePass,
};
use crate::{
    Result,
    life::{
        engine::{
            kernel::{FeedRing, PanelCounter, PanelIo, Ring, Walls},
            pass::Tally,
        },
        model::{board::Counts, survey::Survey},
    },
    runtime::memory::Pages,
};

/// Rows are numbered within a strip, from the first of the [`DensePass`].
pub(super) struct DenseStream {
    rings: Pages,
    /// A block of rows for each strip, one after the other.
    input: Pages,
    output: Pages,
}

/// How far a stream has come in its band.
struct Cursor {
    band: Range<u64>,
    fed_pairs: usize,
    /// For each panel.
    counts: Vec<Vec<Counts>>,
}

impl DenseStream {
    pub fn new(plan: &DensePlan) -> Result<Self> {
        let output_bytes = if plan.depth == 0 { 0 } else { plan.block_bytes() };
        Ok(Self {
            rings: Pages::new(plan.rings_bytes())?,
            input: Pages::new(plan.block_bytes())?,
            output: Pages::new(output_bytes)?,
        })
    }

    /// Works through bands until none is left.
    pub fn run(&mut self, number: usize, bands: &Bands, shared: &DensePass) -> Result<Tally> {
        let DensePass { plan, pass, cx, .. } = *shared;
        let mut survey =
            (pass.takes_occupancy || plan.depth == 0).then(|| Survey::new(plan.layout.row_bytes()));
        let counts = vec![vec![Counts::default(); pass.samples.len()]; shared.panels.len()];
        let mut cursor = Cursor { band: 0..0, fed_pairs: 0, counts };
        while let Some(band) = bands.start(number) {
            (cursor.band, cursor.fed_pairs) = (band, 0);
            while let missing_pairs @ 1.. = plan.depth as usize - cursor.fed_pairs {
                // Nothing is claimed yet, and only the rows that the band is sure to keep are reached.
                self.feed(&mut cursor, missing_pairs.min(plan.block_rows / 2), shared)?;
            }
            while let Some((rows, band_end)) = bands.claim(number, plan.block_rows as u64) {
                cx.check()?;
                cursor.band.end = band_end;
                let count = (rows.end - rows.start) as usize;
                if plan.depth == 0 {
                    self.read(rows.start as i64, count, shared)?;
                } else {
                    self.feed(&mut cursor, count.div_ceil(2), shared)?;
                }
                self.write(rows, survey.as_mut(), shared)?;
            }
        }
        let mut tally = Tally::new(pass.samples.len());
        for counts in cursor.counts {
            tally.merge(&Tally { counts, ..Tally::default() });
        }
        PanelCounter::derive_deaths(&shared.places, &mut tally.counts);
        tally.occupancy = survey.map(|survey| survey.occupancy()).unwrap_or_default();
        if plan.depth == 0 {
            tally.counts.fill(Counts { population: tally.occupancy.population, ..Counts::default() });
        }
        Ok(tally)
    }

    fn read(&mut self, first_row: i64, count: usize, shared: &DensePass) -> Result<()> {
        let row_bytes = shared.plan.layout.row_bytes();
        let blocks = self.input.chunks_exact_mut(shared.plan.block_rows * row_bytes);
        for (strip, block) in blocks.enumerate().take(shared.strips) {
            let first_row = shared.first_row_of(strip) as i64 + first_row;
            // Rows past the halo reach no owned cell, and the source need not have them.
            let count =
                ((shared.rows.end + shared.plan.depth) as i64 - first_row).clamp(0, count as i64) as usize;
            if count > 0 {
                shared.source.read(first_row, &mut block[..count * row_bytes])?;
            }
        }
        Ok(())
    }

    fn write(&mut self, rows: Range<u64>, mut survey: Option<&mut Survey>, shared: &DensePass) -> Result<()> {
        let row_bytes = shared.plan.layout.row_bytes();
        let blocks = if shared.plan.depth == 0 { &mut self.input } else { &mut self.output };
        for (strip, block) in
            blocks.chunks_exact_mut(shared.plan.block_rows * row_bytes).enumerate().take(shared.strips)
        {
            let first_row = shared.first_row_of(strip) + rows.start;
            let count = shared.rows.end.saturating_sub(first_row).min(rows.end - rows.start);
            let block = &mut block[..count as usize * row_bytes];
            if count > 0 {
                shared.size.clear_pad_bits(block);
                if let Some(survey) = &mut survey {
                    survey.add(shared.cx.isa, first_row, block);
                }
                shared.write(first_row, block)?;
                (shared.pass.on_rows)(count);
            }
        }
        Ok(())
    }

    /// Reads `pairs` more pairs of rows, and takes them through every panel.
    fn feed(&mut self, cursor: &mut Cursor, pairs: usize, shared: &DensePass) -> Result<()> {
        let DensePass { plan, cx, .. } = *shared;
        let first_row = cursor.band.start as i64 - plan.depth as i64;
        self.read(first_row + 2 * cursor.fed_pairs as i64, 2 * pairs, shared)?;

        let mut pieces: Vec<_> =
            shared.panels.iter().map(|_| Vec::with_capacity(plan.block_rows * shared.strips)).collect();
        for mut row in
            self.output.chunks_exact_mut(plan.layout.row_bytes()).take(plan.block_rows * shared.strips)
        {
            for (pieces, panel) in pieces.iter_mut().zip(shared.panels) {
                pieces.extend(row.split_off_mut(..panel.place.owned.len()));
            }
        }
        let (band, fed_pairs, input) =
            (cursor.band.start as i64..cursor.band.end as i64, cursor.fed_pairs, &self.input[..]);
        let feed = |(index, bytes, counts, output): (usize, &mut [u8], &mut [Counts], Vec<&mut [u8]>)| {
            // A block of a very wide board takes long, so each panel looks for a stop.
            cx.check()?;
            let (panel, masks) = (&shared.panels[index], &shared.masks[index]);
            let counter = masks.owned.as_ref().map(|[all, all_but_last]| {
                let short = shared.last_strip_rows() as i64;
                let owned =
                    [(band.start..band.end.min(short), all), (band.start.max(short)..band.end, all_but_last)];
                PanelCounter {
                    places: &shared.places,
                    owned,
                    key: shared.rows.start << 20 ^ index as u64,
                    counts,
                }
            });
            let columns = panel.walls.as_ref().map(|(vectors, inside)| (&vectors[..], inside));
            cx.isa.run(FeedRing {
                ring: Ring { shape: plan.ring(panel.place.vectors), bytes, first_row, fed_pairs },
                pairs,
                any_rule: shared.any_rule.clone(),
                walls: Walls { columns, rows: &masks.wall_rows, within: shared.rows_within_walls() },
                wrap: &panel.wrap,
                counter,
                io: &mut Blocks {
                    layout: &plan.layout,
                    panel: &panel.place,
                    block_rows: plan.block_rows,
                    input,
                    output,
                },
            });
            Ok(())
        };
        let mut rings = &mut self.rings[..];
        let rings = shared
            .panels
            .iter()
            .map_while(|panel| rings.split_off_mut(..plan.ring(panel.place.vectors).bytes()));
        let tasks = rings.zip(&mut cursor.counts).zip(pieces).enumerate();
        let mut tasks = tasks.map(|(index, ((ring, counts), pieces))| (index, ring, &mut counts[..], pieces));
        if plan.shares_panels {
            tasks.collect::<Vec<_>>().into_par_iter().with_max_len(1).try_for_each(feed)?;
        } else {
            tasks.try_for_each(feed)?;
        }
        cursor.fed_pairs += pairs;
        Ok(())
    }
}

/// One panel's view of a stream's blocks.
struct Blocks<'a> {
    layout: &'a PanelLayout,
    panel: &'a Panel,
    block_rows: usize,
    input: &'a [u8],
    /// The panel's own part of each row.
    output: Vec<&'a mut [u8]>,
}

impl PanelIo for Blocks<'_> {
    fn fetch(&mut self, row: usize, bytes: &mut [u8]) {
        let rows = self.input.chunks_exact(self.layout.row_bytes()).skip(row).step_by(self.block_rows);
        for (strip, row) in bytes.chunks_exact_mut(self.panel.pitch_bytes).zip(rows) {
            self.panel.gather(self.layout, row, strip);
        }
    }

    fn deliver(&mut self, row: usize, bytes: &[u8]) {
        let halo_bytes = (self.panel.owned.start as i64 - self.panel.first_byte) as usize;
        let pieces = self.output.iter_mut().skip(row).step_by(self.block_rows);
        for (strip, piece) in bytes.chunks_exact(self.panel.pitch_bytes).zip(pieces) {
            piece.copy_from_slice(&strip[halo_bytes..][..piece.len()]);
        }
    }
}
