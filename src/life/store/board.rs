//! A board as runs and simulations hold it: an engine, and for a bounded board the store of its rows.

use super::{
    BoardWriter, Condition, Exits, Fingerprint, InPlace, OldBoard, ScratchNeed, Store, copies::Copies,
    skip_or_advance, trial,
};
use crate::{
    Result,
    life::{
        engine::{
            Engine, Findings, Samples, Step,
            bounded::{BoundedEngine, SmallBoard, Tuning},
            plane::PlaneEngine,
            sparse::SparseBoard,
            tiles::{Settling, TileField},
        },
        model::{
            board::{Meta, Occupancy},
            cells::{Pattern, RowReader},
            size::{Rect, Size},
            source::{Board, Cells, Source},
            survey,
        },
    },
    runtime::{compute::Compute, team::Team},
};

/// In a shared job, all ranks call each method that takes a `cx` together.
pub(crate) enum StoredBoard {
    /// The engine holds the cells of the plane itself.
    Plane(Box<PlaneEngine>),
    /// So does that of a small board, until a long step takes them to a store.
    Small(Box<SmallBoard>),
    /// So does that of a large board with few live cells, until rows would be better.
    Sparse(Box<SparseBoard>, OldBoard),
    Bounded(Box<StoredRows>),
}

pub(crate) struct StoredRows {
    engine: BoundedEngine,
    store: Box<dyn Store>,
}

impl StoredBoard {
    /// This is where an engine and a store are chosen. Nothing is read yet.
    pub fn new(
        Board { meta, cells }: Board<'static>,
        tuning: Tuning,
        old_board: OldBoard,
        cx: &crate::runtime::context::Context,
    ) -> Self {
        match cells {
            Cells::Plane(pattern) => Self::on_plane(meta, pattern, tuning),
            Cells::Bounded(size, Source::Sparse(cells)) => Self::Sparse(
                Box::new(SparseBoard::new(meta, size, *cells, tuning, StoredRows::of_crowd)),
                old_board,
            ),
            Cells::Bounded(size, source) => {
                Self::Bounded(Box::new(StoredRows::new(meta, size, source, tuning, old_board, &cx.team, cx)))
            }
        }
    }

    pub fn on_plane(meta: Meta, pattern: Box<dyn Pattern>, tuning: Tuning) -> Self {
        Self::Plane(Box::new(PlaneEngine::new(meta, pattern, tuning, StoredRows::of_crowd)))
    }

    /// A board with the usual tuning, which a failed pass leaves as it was.
    pub fn kept(board: Board<'static>, cx: &crate::runtime::context::Context) -> Self {
        Self::new(board, Tuning::default(), OldBoard::Kept, cx)
    }

    /// The same, but a small board is read now, and needs no plan for a few generations.
    pub fn kept_or_small(board: Board<'static>, cx: &crate::runtime::context::Context) -> Result<Self> {
        match board.cells {
            Cells::Bounded(size, source) if SmallBoard::most_generations(size).is_some() => {
                Ok(Self::Small(Box::new(SmallBoard::new(board.meta, size, source, cx)?)))
            }
            _ => Ok(Self::kept(board, cx)),
        }
    }

    /// Takes a small or sparse board to a store, unless its own engine suits so many `generations`.
    pub fn prepare_for(&mut self, generations: u64, cx: &Compute) -> Result<()> {
        if self.needs_store(generations) { self.move_to_store(cx) } else { Ok(()) }
    }

    fn needs_store(&self, generations: u64) -> bool {
        match self {
            Self::Small(small) => SmallBoard::most_generations(small.size) < Some(generations),
            Self::Sparse(sparse, _) => !sparse.suits(generations),
            Self::Plane(_) | Self::Bounded(_) => false,
        }
    }

    fn move_to_store(&mut self, cx: &Compute) -> Result<()> {
        let Some(mut rows) = self.as_stored_rows(cx)? else { return Ok(()) };
        // The rows of a sparse board come as a stream, which a pass that fails would use up.
        if let Self::Sparse(_, OldBoard::Kept) = self {
            rows.board(cx)?;
        }
        *self = Self::Bounded(Box::new(rows));
        Ok(())
    }

    /// A small or sparse board in a store of its own, which has read nothing yet.
    fn as_stored_rows(&mut self, cx: &Compute) -> Result<Option<StoredRows>> {
        let (Board { meta, cells }, tuning, old_board) = match self {
            Self::Small(small) => (small.snapshot(), Tuning::default(), OldBoard::Kept),
            Self::Sparse(sparse, old_board) => (sparse.snapshot(cx)?, sparse.tuning, *old_board),
            Self::Plane(_) | Self::Bounded(_) => return Ok(None),
        };
        let Cells::Bounded(size, source) = cells else { return Ok(None) };
        Ok(Some(StoredRows::new(meta, size, source, tuning, old_board, &Team::new(None), cx)))
    }

    pub fn in_place(store: InPlace, tuning: Tuning) -> Self {
        let engine = BoundedEngine::new(store.meta(), store.size(), 1, tuning);
        Self::Bounded(Box::new(StoredRows { engine, store: Box::new(store) }))
    }

    fn engine(&self) -> &dyn Engine {
        match self {
            Self::Plane(engine) => &**engine,
            Self::Small(small) => &**small,
            Self::Sparse(sparse, _) => &**sparse,
            Self::Bounded(rows) => &**rows,
        }
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        match self {
            Self::Plane(engine) => &mut **engine,
            Self::Small(small) => &mut **small,
            Self::Sparse(sparse, _) => &mut **sparse,
            Self::Bounded(rows) => &mut **rows,
        }
    }

    pub fn meta(&self) -> Meta {
        self.engine().meta()
    }

    pub fn generation(&self) -> u64 {
        self.meta().generation
    }

    /// The size is `None` on the infinite plane.
    pub fn size(&self) -> Option<Size> {
        self.engine().size()
    }

    pub fn findings(&self, cx: &Compute) -> Findings {
        self.engine().findings(cx)
    }

    pub fn condition(&self) -> Condition {
        if let Self::Bounded(rows) = self { rows.store.condition() } else { Condition::Whole }
    }

    /// Makes one pass, and returns the samples that it reached.
    pub fn advance(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        self.advance_towards(Exits::default(), step, cx)
    }

    /// The same, but the pass may leave the board in one of the `exits`.
    pub fn advance_towards(&mut self, exits: Exits, step: Step, cx: &Compute) -> Result<Samples> {
        self.prepare_for(step.left, cx)?;
        match self {
            Self::Bounded(rows) => skip_or_advance(&mut rows.engine, &mut *rows.store, &step, exits, cx),
            Self::Sparse(sparse, _) => {
                let samples = sparse.advance(step, cx)?;
                if sparse.suits(step.left) { Ok(samples) } else { self.advance_towards(exits, step, cx) }
            }
            Self::Plane(_) | Self::Small(_) => self.engine_mut().advance(step, cx),
        }
    }

    /// Makes all passes up to `generation`, and tells of no progress.
    pub fn advance_to(&mut self, generation: u64, cx: &Compute) -> Result<()> {
        while self.generation() < generation {
            self.advance(Step::plain(generation - self.generation(), &[]), cx)?;
        }
        Ok(())
    }

    /// The board as it is now, which can be read any number of times.
    pub fn board(&mut self, cx: &Compute) -> Result<Board<'_>> {
        self.engine_mut().board(cx)
    }

    /// The same, but the cells of a bounded board are rows that can be read anywhere.
    pub fn board_in_rows(&mut self, cx: &Compute) -> Result<Board<'_>> {
        if let Self::Sparse(..) = self {
            self.move_to_store(cx)?;
        }
        self.board(cx)
    }

    /// Counts the live cells. That reads, and so verifies, a board that is still in its file.
    pub fn occupancy(&mut self, cx: &Compute) -> Result<Occupancy> {
        if let Self::Sparse(sparse, _) = self {
            return sparse.occupancy(cx);
        }
        match self.board(cx)?.cells {
            Cells::Plane(pattern) => pattern.occupancy(cx),
            Cells::Bounded(size, Source::Anywhere(source)) => {
                let (occupancy, _) = survey::scan(&*source, size, 0..size.height, &|_, _| 0, cx)?;
                source.finish()?;
                Ok(occupancy)
            }
            Cells::Bounded(..) => panic!("an engine's board can be read anywhere"),
        }
    }

    /// The live cells, if they can be counted without reading the whole board.
    pub fn quick_population(&mut self, cx: &Compute) -> Option<u64> {
        self.engine_mut().population(cx)
    }

    /// See [`Engine::set_cells`].
    pub fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        self.engine_mut().set_cells(cells, cx)
    }

    /// See [`Engine::rows_to_edit`].
    pub fn rows_to_edit(&mut self, rect: Rect) -> Option<(Rect, &mut [u8])> {
        self.engine_mut().rows_to_edit(rect)
    }

    /// The tiles of a bounded board, if it lies in tiles of its own. They are lent to be read, and not changed.
    pub fn tiles(&mut self) -> Option<&mut TileField> {
        if let Self::Bounded(rows) = self { rows.store.tiles() } else { None }
    }

    /// Looks for the first generation that recurs within `limit`, if the board is bounded and tiles can hold it.
    pub fn settle_in_tiles(
        &mut self,
        limit: u64,
        on_progress: &(dyn Fn(u64) + Sync),
        cx: &Compute,
    ) -> Result<Settling> {
        let Self::Bounded(rows) = self else { return Ok(Settling::GivenUp) };
        rows.store.move_into_tiles(&mut rows.engine, cx)?;
        match rows.store.tiles() {
            Some(field) => rows.engine.settle_resident(field, limit, on_progress, cx),
            None => Ok(Settling::GivenUp),
        }
    }

    /// Gives the board to `writer`. A board that still lies in a pipe is used up by this.
    pub fn write(&mut self, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        match self {
            Self::Bounded(rows) => rows.write(writer, cx),
            Self::Small(_) | Self::Sparse(..) if writer.goes_nowhere() => {
                writer.occupancy = Some(self.occupancy(cx)?);
                Ok(())
            }
            Self::Sparse(sparse, _) if writer.takes_live_cells() => {
                writer.take_sparse(sparse.meta(), sparse.size, &sparse.cells(cx)?.runs, cx)
            }
            Self::Small(small) => writer.take_small(small.meta(), small.size, small.rows(), cx),
            Self::Sparse(..) => self.as_stored_rows(cx)?.map_or(Ok(()), |mut rows| rows.write(writer, cx)),
            Self::Plane(engine) => match engine.board(cx)? {
                Board { meta, cells: Cells::Plane(pattern) } => writer.take_pattern(meta, &*pattern, cx),
                Board { cells: Cells::Bounded(..), .. } => panic!("the board is on the plane"),
            },
        }
    }

    /// The same without a pass, if the rows lie in memory. It is for a job that no ranks share.
    pub fn write_on_this_thread(&mut self, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        if let Self::Bounded(stored) = self
            && stored.store.own_rows().is_some()
        {
            let StoredRows { engine, store } = &mut **stored;
            let rows = store.rows(engine, cx)?;
            return writer.take_small(engine.meta, engine.size, &*rows, cx);
        }
        self.write(writer, cx)
    }

    /// A number that depends on the size and the live cells alone.
    pub fn fingerprint(&mut self, cx: &Compute) -> Result<u64> {
        let fingerprint = Fingerprint::default();
        let mut writer = BoardWriter::to_fingerprint(fingerprint.clone());
        self.write(&mut writer, cx)?;
        writer.commit()?;
        Ok(fingerprint.value())
    }

    /// A copy that can be advanced on its own. It shares the cells until one of the two moves on.
    pub fn try_clone(&mut self, cx: &Compute) -> Result<Self> {
        Ok(match self {
            Self::Plane(engine) => Self::Plane(Box::new(engine.copy(cx)?)),
            Self::Small(small) => Self::Small(Box::new(small.copy())),
            Self::Sparse(sparse, _) => Self::Sparse(Box::new(sparse.copy(cx)?), OldBoard::Kept),
            Self::Bounded(rows) => Self::Bounded(Box::new(rows.copy(cx)?)),
        })
    }

    /// Goes on from `board`, which is the [checkpoint](Exits::checkpoint) that the last pass has filled.
    pub fn go_on_from(&mut self, board: Board<'static>) {
        if let (Self::Bounded(rows), Cells::Bounded(_, source)) = (self, board.cells) {
            rows.store.go_on_from(source);
        }
    }

    /// See [`Store::take_back_from_output`].
    pub fn take_back_from_output(&mut self) {
        if let Self::Bounded(rows) = self {
            rows.store.take_back_from_output(&mut rows.engine);
        }
    }

    /// Whether passes have to write the board to a disk.
    pub fn waits_on_disk(&self, cx: &Compute) -> bool {
        matches!(self, Self::Bounded(rows) if rows.store.waits_on_disk(&rows.engine, cx))
    }

    /// The seconds that a dense generation takes, by the first rows of a board that streams. Rank 0 may call this alone.
    pub fn time_a_generation(&mut self, samples: &[u64], cx: &Compute) -> Result<Option<f64>> {
        let Self::Bounded(rows) = self else { return Ok(None) };
        let StoredRows { engine, store } = &mut **rows;
        if engine.meta.topology.joins_far_rows() {
            return Ok(None);
        }
        engine.release();
        let source = store.rows(engine, cx)?;
        trial::generation_seconds(engine.meta, engine.band(), &*source, samples, cx).map(Some)
    }

    /// The scratch that `generations` will take between passes. That of the plane is not known beforehand.
    pub fn scratch_need(&mut self, generations: u64, cx: &Compute) -> Result<Option<ScratchNeed>> {
        let need_of = |rows: &mut StoredRows| rows.store.scratch_need(&mut rows.engine, generations, cx);
        Ok(match self {
            Self::Bounded(rows) => Some(need_of(rows)),
            Self::Sparse(sparse, _) if sparse.suits(generations) => Some(ScratchNeed::default()),
            Self::Sparse(..) => self.as_stored_rows(cx)?.as_mut().map(need_of),
            Self::Plane(_) | Self::Small(_) => None,
        })
    }

    /// Whether it will be held, and saved, as its live cells at the start of a run of so many `generations`.
    pub fn stays_sparse(&self, generations: u64) -> bool {
        matches!(self, Self::Sparse(sparse, _) if sparse.suits(generations))
    }
}

impl StoredRows {
    fn new(
        meta: Meta,
        size: Size,
        source: Source,
        tuning: Tuning,
        old_board: OldBoard,
        team: &Team,
        cx: &Compute,
    ) -> Self {
        let engine = BoundedEngine::new(meta, size, team.ranks(), tuning);
        let store = Box::new(Copies::new(&engine, source, old_board, team.clone(), cx));
        Self { engine, store }
    }

    fn write(&mut self, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        self.store.write(&mut self.engine, writer, cx)
    }

    /// The bounded board as which the plane's engine runs a crowded pattern. It is read now.
    fn of_crowd(
        meta: Meta,
        size: Size,
        reader: &mut dyn RowReader,
        is_on_disk: bool,
        tuning: Tuning,
        cx: &Compute,
    ) -> Result<Box<dyn Engine>> {
        let engine = BoundedEngine::new(meta, size, 1, tuning);
        let store = Box::new(Copies::of_reader(&engine, reader, is_on_disk, cx)?);
        Ok(Box::new(Self { engine, store }))
    }

    fn copy(&mut self, cx: &Compute) -> Result<Self> {
        let store = self.store.try_clone(&mut self.engine, cx)?;
        Ok(Self { engine: self.engine.for_copy(), store })
    }
}

impl Engine for StoredRows {
    fn meta(&self) -> Meta {
        self.engine.meta
    }

    fn size(&self) -> Option<Size> {
        Some(self.engine.size)
    }

    fn advance(&mut self, step: Step, cx: &Compute) -> Result<Samples> {
        skip_or_advance(&mut self.engine, &mut *self.store, &step, Exits::default(), cx)
    }

    fn board(&mut self, cx: &Compute) -> Result<Board<'_>> {
        let rows = Source::Anywhere(self.store.rows(&mut self.engine, cx)?);
        Ok(Board { meta: self.engine.meta, cells: Cells::Bounded(self.engine.size, rows) })
    }

    fn try_clone(&mut self, cx: &Compute) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.copy(cx)?))
    }

    fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        if self.store.is_in_tiles() {
            // A copy of shared tiles knows which of them sleep.
            self.store.move_into_tiles(&mut self.engine, cx).ok()?;
        }
        let gained_cells = match self.store.tiles() {
            Some(field) => field.set_cells(cells, cx)?,
            None => {
                let rows = self.store.own_rows()?;
                cells
                    .iter()
                    .map(|&(x, y, alive)| self.engine.size.set_cell(rows, x as u64, y as u64, alive))
                    .sum()
            }
        };
        self.engine.forget_past();
        Some(gained_cells)
    }

    fn rows_to_edit(&mut self, rect: Rect) -> Option<(Rect, &mut [u8])> {
        let size = self.engine.size;
        let rows = self.store.own_rows().filter(|_| size.holds(rect))?;
        self.engine.forget_past();
        Some((Rect::new(0, 0, size.width, size.height), rows))
    }

    fn population(&mut self, cx: &Compute) -> Option<u64> {
        Some(self.store.tiles()?.population(cx))
    }

    fn findings(&self, cx: &Compute) -> Findings {
        let findings = self.engine.findings(cx);
        // The population before the first pass says little of the board during it.
        let counted = self.store.population().filter(|_| findings.last_pass.depth > 0);
        Findings { population: findings.population.or(counted), ..findings }
    }
}
