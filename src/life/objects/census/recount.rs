//! Counts one board again and again, at the cost of what has moved in between.
//!
//! The board's tiles tell where cells have moved. Only the small cores there are surveyed again, with a narrow margin.
//! Where that fails, a cluster may need others. All cores that its group could reach then get a wide survey instead,
//! which is not kept. The plane gets no wide survey, and is counted whole instead.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{
    USUAL_MAX_PERIOD,
    area::Area,
    core_counts::{CORE_SIDE, Core, CoreCounts, CoreSurvey, cores_under},
    counts::KindCounts,
    doubt::{Doubt, WithDoubts},
    effort::Effort,
    evolution::MOST_SIDE,
    kinds::Census,
    patch::CellPatch,
    places::ObjectPlaces,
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
        model::{
            apgcode::Cell,
            board::Meta,
            size::{Rect, Size},
            topology::Topology,
        },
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

impl Default for Recounter {
    fn default() -> Self {
        Self { scanner: ObjectScanner::new(USUAL_MAX_PERIOD), counts: None, is_too_large: false }
    }
}

impl Recounter {
    /// It is always the same `board`, and nobody else asks its tiles what has moved.
    pub fn count(&mut self, board: &mut StoredBoard, cx: &Compute) -> Result<Census> {
        let recounted = self.recount(board, cx)?;
        let objects = match recounted {
            Some(objects) => objects,
            None => KindCounts::of(board.board_in_rows(cx)?, &mut self.scanner, cx)?,
        };
        Ok(objects.finish(self.scanner.max_period, cx))
    }

    /// The objects of a bounded board, unless it has to be counted whole.
    fn recount(&mut self, board: &mut StoredBoard, cx: &Compute) -> Result<Option<KindCounts>> {
        let meta = board.meta();
        let suits = |size: &Size| {
            let fits = CoreCounts::least_bytes(*size) <= cx.memory.share(Share::KeptCensus) / 4;
            meta.topology.is_plain() && !meta.rule.has_b0() && size.cells() >= LEAST_CELLS && fits
        };
        let Some((size, field)) = board.size().filter(suits).zip(board.tiles()) else { return Ok(None) };
        self.update(field, meta, BoardExtent { size, topology: meta.topology }, cx, |census| census.run())
    }

    /// The objects of a pattern on the plane that lies in this `field`, if each of its clusters comes back without others.
    /// They are its census only if no ship or oscillator will ever meet another object.
    pub fn lone_objects(
        &mut self,
        field: &mut TileField,
        meta: Meta,
        cx: &Compute,
    ) -> Result<Option<&CoreCounts>> {
        let are_all_known =
            self.update(field, meta, BoardExtent::PLANE, cx, |census| census.survey_plane())?;
        Ok(are_all_known.and(self.counts.as_ref()))
    }

    /// Forgets what has moved, and has `survey` look at that again. Returns `None` if the counts take too much memory.
    fn update<T>(
        &mut self,
        field: &mut TileField,
        meta: Meta,
        extent: BoardExtent,
        cx: &Compute,
        survey: impl FnOnce(&mut Recount) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        if self.is_too_large {
            return Ok(None);
        }
        let (moved, counts) = field.take_moved().zip(self.counts.take()).unwrap_or_else(|| {
            let whole_board =
                extent.bounded_size().map(|size| vec![Rect::new(0, 0, size.width, size.height)]);
            (whole_board.unwrap_or_else(|| field.live_rects()), CoreCounts::new(extent, cx))
        });
        let mut census = Recount {
            counts: self.counts.insert(counts),
            field,
            meta,
            effort: Effort::thorough_on(extent.size),
            surveyors: vec![self.scanner.take_surveyor(meta.rule, cx)],
            cx,
        };
        let outcome = census.counts.forget(&moved, cx).and_then(|()| survey(&mut census));
        if outcome.is_ok() {
            self.scanner.keep(census.surveyors, cx);
        }
        match outcome {
            Err(error) if error.kind() == ErrorKind::Limit => {
                (self.counts, self.is_too_large) = (None, true);
                Ok(None)
            }
            outcome => outcome,
        }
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
        let unknown_cores = self.counts.unknown_cores(self.meta.generation);
        let most_failed = self.counts.cores() / MOST_WIDE_PART;
        let Some(failed_cores) = self.survey_cores(&unknown_cores, most_failed)? else { return Ok(None) };
        let wide_rects = self.wide_rects_around(&failed_cores);
        let wide_cores: FxHashSet<_> = wide_rects.iter().flat_map(|&rect| cores_under(rect)).collect();
        let Some((parts, Some(doubts))) = self.survey_widely(&wide_rects)?.map(WithDoubts::split) else {
            return Ok(None);
        };
        if !doubts.is_empty() && self.has_more_objects(&doubts)? {
            return Ok(None);
        }
        self.counts.total(self.meta.generation, &wide_cores, self.cx)?.with_parts(parts).map(Some)
    }

    /// Returns `None` as soon as a narrow survey fails. That is likeliest where the last one did.
    fn survey_plane(&mut self) -> Result<Option<()>> {
        let unknown_cores = self.counts.unknown_cores(self.meta.generation);
        let (likeliest, others): (Vec<_>, Vec<_>) =
            unknown_cores.into_iter().partition(|&core| Some(core) == self.counts.last_failed);
        if self.survey_cores(&likeliest, 0)?.is_none() {
            return Ok(None);
        }
        Ok(self.survey_cores(&others, 0)?.map(drop))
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

    /// Returns the cores whose narrow survey fails, unless they are more than `most_failed`.
    fn survey_cores(&mut self, cores: &[Core], most_failed: usize) -> Result<Option<Vec<Core>>> {
        let (generation, cx) = (self.meta.generation, self.cx);
        let Some((threads, _lease)) = self.prepare(cores.len() / CORES_PER_THREAD, NARROW_BYTES) else {
            return Ok(None);
        };
        let mut failed_cores = vec![];
        let mut workers: Vec<_> = self.surveyors.iter_mut().map(|surveyor| (surveyor, vec![])).collect();
        for batch in cores.chunks(threads * BATCH_CORES) {
            let (counts, field) = (&*self.counts, self.field);
            if let Some(size) = counts.extent.bounded_size() {
                cx.progress(counts.rect_of(batch[0]).y as f64, Some(size.height as f64), "rows");
            }
            share_out(batch, &mut workers, cx, |&core, (surveyor, done)| {
                let rect = counts.rect_of(core);
                done.push((core, survey_core(rect, counts.extent, generation, field, surveyor, cx)?));
                Ok(())
            })?;
            for (core, survey) in workers.iter_mut().flat_map(|(_, done)| done.drain(..)) {
                match survey {
                    Some(survey) => self.counts.keep(core, &survey, cx)?,
                    None => failed_cores.push(core),
                }
            }
            if failed_cores.len() > most_failed {
                self.counts.last_failed = failed_cores.pop();
                return Ok(None);
            }
        }
        Ok(Some(failed_cores))
    }

    /// Rectangles of whole cores, which do not overlap, and hold any group that has a cell in one of these `cores`.
    fn wide_rects_around(&self, cores: &[Core]) -> Vec<Rect> {
        let counts = &*self.counts;
        let pieces =
            cores.iter().flat_map(|&core| counts.extent.pieces_around(counts.rect_of(core), MOST_SIDE));
        let mut squares = BTreeMap::new();
        for rect in pieces.flat_map(|(piece, _)| cores_under(piece)).map(|core| counts.rect_of(core)) {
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
    generation: u64,
    field: &TileField,
    surveyor: &mut Surveyor,
    cx: &Compute,
) -> Result<Option<CoreSurvey>> {
    let mut survey = CoreSurvey {
        objects: [(); 2].map(|()| KindCounts::new(extent.bounded_size(), cx)),
        is_calm: true,
        used: area_of(core).grown(CALM_REACH + 2, CALM_REACH + 2),
        generation,
        places: (extent.topology == Topology::Plane).then(|| ObjectPlaces::new(core)),
    };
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
