//! Counts one board again and again, at the cost of what has moved in between.
//!
//! The board's tiles tell where cells have moved. Only the small cores there are surveyed again, with a narrow margin.
//! Where that fails, a cluster may need others. All cores that its group could reach then get a wide survey instead,
//! which is not kept.

use std::collections::BTreeMap;

use super::{
    area::Area,
    core_counts::{CORE_SIDE, CoreCounts, CoreSurvey},
    counts::KindCounts,
    doubt::{Doubt, WithDoubts},
    effort::Effort,
    evolution::MOST_SIDE,
    kinds::Census,
    patch::CellPatch,
    region::{CALM_REACH, CELL_BYTES},
    scan::{ObjectScanner, share_out},
    second_look::{FromTiles, SecondLook},
    slab::{area_near, area_of, walls_around},
    survey::NarrowSurvey,
    surveyor::{BoardExtent, NARROW_MARGIN, Surveyor},
};
use crate::{
    ErrorKind, Result,
    life::{
        engine::tiles::TileField,
        model::{apgcode::Cell, board::Meta, size::Rect, topology::Topology},
        store::StoredBoard,
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
    },
};

/// A smaller board is counted whole.
const LEAST_CELLS: u64 = 1 << 16;
/// The margins that a narrow survey tries.
const MARGINS: [Cell; 2] = [NARROW_MARGIN, (96, 96)];
/// What a thread takes for the shapes that it knows, and for a narrow survey.
const SHAPES_BYTES: u64 = 2 << 20;
const NARROW_BYTES: u64 = 1 << 19;
/// Another thread must learn the common shapes first, which pays for so many cores.
const CORES_PER_THREAD: usize = 32;
/// Each thread surveys so many before their counts are kept.
const BATCH_CORES: usize = 64;
/// A wide survey takes cores from one square of this side.
const WIDE_SIDE: u64 = 8 * CORE_SIDE;
/// If more than this part of all cores need one, a whole census is faster.
const MOST_WIDE_PART: usize = 32;

pub(crate) struct Recounter {
    scanner: ObjectScanner,
    /// These are right for all cells but those that the tiles will say have moved.
    counts: Option<CoreCounts>,
    /// Whether the counts have taken too much memory, so that the board is always counted whole.
    is_too_large: bool,
}

impl Recounter {
    pub fn new(max_period: u64) -> Self {
        Self { scanner: ObjectScanner::new(max_period), counts: None, is_too_large: false }
    }

    /// It is always the same `board`, and nobody else asks its tiles what has moved.
    pub fn count(&mut self, board: &mut StoredBoard, cx: &Compute) -> Result<Census> {
        let recounted = match self.recount(board, cx) {
            Err(error) if error.kind() == ErrorKind::Limit => {
                (self.counts, self.is_too_large) = (None, true);
                None
            }
            outcome => outcome?,
        };
        let objects = match recounted {
            Some(objects) => objects,
            None => KindCounts::of(board.board_in_rows(cx)?, &mut self.scanner, cx)?,
        };
        Ok(objects.finish(self.scanner.max_period, cx))
    }

    /// The objects, unless the board has to be counted whole.
    fn recount(&mut self, board: &mut StoredBoard, cx: &Compute) -> Result<Option<KindCounts>> {
        let meta = board.meta();
        let suits = !self.is_too_large && meta.topology.is_plain() && !meta.rule.has_b0();
        let size = board.size().filter(|size| suits && size.cells() >= LEAST_CELLS);
        let Some((size, field)) = size.zip(board.tiles()) else { return Ok(None) };
        let extent = BoardExtent { size, topology: meta.topology };
        let counts = match field.take_moved().zip(self.counts.take()) {
            Some((moved, mut counts)) => {
                moved.into_iter().for_each(|rect| counts.forget(rect));
                counts
            }
            None => {
                let fits = |&bytes: &u64| bytes <= cx.memory.share(Share::KeptCensus) / 8;
                let Some(bytes) = CoreCounts::least_bytes(extent).filter(fits) else { return Ok(None) };
                CoreCounts::new(extent, bytes, cx)?
            }
        };
        let surveyors = vec![self.scanner.take_surveyor(meta.rule, cx)];
        let mut census = Recount {
            counts: self.counts.insert(counts),
            field,
            meta,
            effort: Effort::thorough_on(size),
            surveyors,
            cx,
        };
        let objects = census.run()?;
        self.scanner.keep(census.surveyors, cx);
        Ok(objects)
    }

    /// The narrow surveys that have been kept since the counts were last lost.
    #[cfg(test)]
    pub fn surveyed_cores(&self) -> usize {
        self.counts.as_ref().map_or(0, |counts| counts.surveys)
    }
}

/// One census of a board in tiles.
struct Recount<'a> {
    counts: &'a mut CoreCounts,
    field: &'a TileField,
    meta: Meta,
    effort: Effort,
    surveyors: Vec<Surveyor>,
    cx: &'a Compute,
}

impl Recount<'_> {
    fn run(&mut self) -> Result<Option<KindCounts>> {
        let Some(failed_cores) = self.survey_unknown_cores()? else { return Ok(None) };
        let wide_rects = self.wide_rects_around(&failed_cores);
        let mut is_wide = vec![false; self.counts.cores()];
        for core in wide_rects.iter().flat_map(|&rect| self.counts.cores_under(rect)) {
            is_wide[core] = true;
        }
        let Some((parts, Some(doubts))) = self.survey_widely(&wide_rects)?.map(WithDoubts::split) else {
            return Ok(None);
        };
        if !doubts.is_empty() && self.has_more_objects(&doubts)? {
            return Ok(None);
        }
        self.counts.total(self.meta.generation, &is_wide, self.cx)?.with_parts(parts).map(Some)
    }

    /// Whether a second look finds anything. That may have cells in any core.
    fn has_more_objects(&self, doubts: &[Doubt]) -> Result<bool> {
        let (extent, shapes) = (self.counts.extent, &self.surveyors[0].shapes);
        let look = SecondLook {
            plane: shapes.plane.clone(),
            topology: extent.topology,
            bounds: Rect::new(0, 0, extent.size.width, extent.size.height),
            max_period: shapes.thorough_period,
            knows_growth: false,
            cx: self.cx,
        };
        Ok(!look.at(doubts, &mut FromTiles { field: self.field, extent })?.is_empty())
    }

    /// Gets up to so many `threads` ready, each with a region of `region_bytes`. Returns their number and their memory,
    /// unless there is no room for one.
    fn prepare(&mut self, threads: usize, region_bytes: u64) -> Option<(usize, Lease)> {
        let thread_bytes = SHAPES_BYTES + region_bytes;
        let affordable = self.cx.memory.share(Share::Census) / thread_bytes;
        let threads = threads.clamp(1, self.cx.threads).min(affordable as usize);
        let lease = self.cx.memory.try_lease(threads as u64 * thread_bytes).filter(|_| threads > 0)?;
        self.surveyors.truncate(threads);
        self.surveyors[0].shrink_region_to(region_bytes);
        Surveyor::prepare_all(&mut self.surveyors, threads, &self.effort, SHAPES_BYTES);
        Some((threads, lease))
    }

    /// Returns the cores whose narrow survey fails, unless they are too many.
    fn survey_unknown_cores(&mut self) -> Result<Option<Vec<usize>>> {
        let (generation, cx) = (self.meta.generation, self.cx);
        let unknown_cores = self.counts.unknown_cores(generation);
        let Some((threads, _lease)) = self.prepare(unknown_cores.len() / CORES_PER_THREAD, NARROW_BYTES)
        else {
            return Ok(None);
        };
        let mut failed_cores = vec![];
        let mut workers: Vec<_> = self.surveyors.iter_mut().map(|surveyor| (surveyor, vec![])).collect();
        for batch in unknown_cores.chunks(threads * BATCH_CORES) {
            let (counts, field) = (&*self.counts, self.field);
            cx.progress(counts.rect_of(batch[0]).y as f64, Some(counts.extent.size.height as f64), "rows");
            share_out(batch, &mut workers, cx, |&core, (surveyor, done)| {
                done.push((core, survey_core(counts.rect_of(core), counts.extent, field, surveyor, cx)?));
                Ok(())
            })?;
            for (core, survey) in workers.iter_mut().flat_map(|(_, done)| done.drain(..)) {
                match survey {
                    Some(survey) => self.counts.keep(core, generation, &survey, cx)?,
                    None => failed_cores.push(core),
                }
            }
            if failed_cores.len() > self.counts.cores() / MOST_WIDE_PART {
                return Ok(None);
            }
        }
        Ok(Some(failed_cores))
    }

    /// Rectangles of whole cores, which do not overlap, and hold any group that has a cell in one of these `cores`.
    fn wide_rects_around(&self, cores: &[usize]) -> Vec<Rect> {
        let counts = &*self.counts;
        let pieces =
            cores.iter().flat_map(|&core| counts.extent.pieces_around(counts.rect_of(core), MOST_SIDE));
        let mut squares = BTreeMap::new();
        for rect in pieces.flat_map(|(piece, _)| counts.cores_under(piece)).map(|core| counts.rect_of(core)) {
            let corner = |place: i64| place - place % WIDE_SIDE as i64;
            let (x, y) = (corner(rect.x), corner(rect.y));
            let area = squares.entry((x, y)).or_insert(Area::NONE);
            *area = area.joined(area_near(Rect::new(x, y, 0, 0), rect, (0, 0)));
        }
        squares.into_iter().map(|(corner, area)| area.on_board(corner)).collect()
    }

    /// The objects in `rects`, in a part for each thread; unless the board is burning, or the memory too small.
    fn survey_widely(&mut self, rects: &[Rect]) -> Result<Option<Vec<WithDoubts<KindCounts>>>> {
        let (extent, cx) = (self.counts.extent, self.cx);
        let margin = extent.wide_margin();
        let region_cells = |&rect: &Rect| {
            let area = area_of(rect).grown(margin.0, margin.1);
            (area.width() + 64) as u64 * area.height() as u64
        };
        let Some(most_cells) = rects.iter().map(region_cells).max() else { return Ok(Some(vec![])) };
        let Some(_lease) = self.prepare(rects.len(), (most_cells as f64 * CELL_BYTES) as u64) else {
            return Ok(None);
        };
        let Self { field, effort, surveyors, .. } = self;
        let new_finder = || WithDoubts::new(KindCounts::new(Some(extent.size), cx));
        let mut workers: Vec<_> = surveyors.iter_mut().map(|surveyor| (surveyor, new_finder())).collect();
        share_out(rects, &mut workers, cx, |&rect, (surveyor, finder)| {
            if !effort.has_given_up() && copy_cells(field, extent, rect, margin, &mut surveyor.region.now) {
                surveyor.survey(rect, extent, effort, finder, cx)?;
            }
            Ok(())
        })?;
        Ok((!effort.has_given_up()).then(|| workers.into_iter().map(|(_, finder)| finder).collect()))
    }
}

/// The narrow survey of a `core`, unless that fails.
fn survey_core(
    core: Rect,
    extent: BoardExtent,
    field: &TileField,
    surveyor: &mut Surveyor,
    cx: &Compute,
) -> Result<Option<CoreSurvey>> {
    let objects = [(); 2].map(|()| KindCounts::new(Some(extent.size), cx));
    let mut survey =
        CoreSurvey { objects, is_calm: true, used: area_of(core).grown(CALM_REACH + 2, CALM_REACH + 2) };
    for margin in MARGINS {
        if !copy_cells(field, extent, core, margin, &mut surveyor.region.now) {
            return Ok(Some(survey));
        }
        match surveyor.survey_narrowly(core, extent, &mut survey)? {
            NarrowSurvey::Done { is_calm } => {
                return Ok(Some(CoreSurvey {
                    is_calm,
                    used: surveyor.region.around_searched(CALM_REACH),
                    ..survey
                }));
            }
            NarrowSurvey::NeedsMargin => {}
            NarrowSurvey::NeedsGroups => break,
        }
    }
    Ok(None)
}

/// As [`Slabs::copy_cells`](super::slab::Slabs::copy_cells), from tiles.
fn copy_cells(
    field: &TileField,
    extent: BoardExtent,
    core: Rect,
    margin: Cell,
    patch: &mut CellPatch,
) -> bool {
    let mut area = area_of(core).grown(margin.0, margin.1);
    if extent.topology == Topology::Walled {
        area = area.within(walls_around(core, extent.size));
    }
    patch.reframe(area);
    patch.clear_all();
    let frame = patch.frame;
    let (x, y) = (core.x + i64::from(frame.left), core.y + i64::from(frame.top));
    let mut has_cells = false;
    for (piece, shift) in
        extent.pieces_around(Rect::new(x, y, frame.width() as u64, frame.height() as u64), 0)
    {
        field.for_each_tile_in(piece, &mut |rect, tile| {
            if !tile.is_empty() {
                let own = area_near(core, rect, shift);
                patch.add_window((own.top, own.left), &tile.0.map(u32::reverse_bits), own.within(frame));
                has_cells = true;
            }
        });
    }
    has_cells
}
