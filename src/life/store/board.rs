//! A board as runs and simulations hold it: an engine, and for a bounded board the store of its rows.

use super::{
    BoardWriter, Condition, Exits, Fingerprint, InPlace, OldBoard, ScratchNeed, Store, copies::Copies,
    skip_or_advance,
};
use crate::{
    Result,
    life::{
        engine::{
            Engine, Findings, Samples, Step,
            bounded::{BoundedEngine, SmallBoard, Tuning},
            pass,
            plane::PlaneEngine,
        },
        model::{
            board::{Meta, Occupancy},
            cells::{Board, Cells, RowReader, Source},
            size::Size,
        },
    },
    runtime::{compute::Compute, team::Team},
};

/// In a shared job, all ranks call each method that takes a `cx` together.
pub(crate) enum StoredBoard {
    /// The engine holds the cells of the plane itself.
    Plane(Box<dyn Engine>),
    /// So does that of a small board, until a long step takes them to a store.
    Small(Box<SmallBoard>),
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
            Cells::Plane(pattern) => {
                Self::Plane(Box::new(PlaneEngine::new(meta, pattern, tuning, StoredRows::in_memory)))
            }
            Cells::Bounded(size, source) => {
                Self::Bounded(Box::new(StoredRows::new(meta, size, source, tuning, old_board, &cx.team, cx)))
            }
        }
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

    /// Takes a small board to a store, unless its own engine suits so many `generations`.
    pub fn prepare_for(&mut self, generations: u64, cx: &Compute) {
        if let Self::Small(small) = self
            && small.size().and_then(SmallBoard::most_generations) < Some(generations)
        {
            *self = Self::Bounded(Box::new(StoredRows::of_snapshot(small.snapshot(), Tuning::default(), cx)));
        }
    }

    pub fn in_place(store: InPlace, tuning: Tuning) -> Self {
        let engine = BoundedEngine::new(store.meta(), store.size(), 1, tuning);
        Self::Bounded(Box::new(StoredRows { engine, store: Box::new(store) }))
    }

    fn engine(&self) -> &dyn Engine {
        match self {
            Self::Plane(engine) => &**engine,
            Self::Small(small) => &**small,
            Self::Bounded(rows) => &**rows,
        }
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        match self {
            Self::Plane(engine) => &mut **engine,
            Self::Small(small) => &mut **small,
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
        self.prepare_for(step.left, cx);
        match self {
            Self::Bounded(rows) => skip_or_advance(&mut rows.engine, &mut *rows.store, &step, exits, cx),
            _ => self.engine_mut().advance(step, cx),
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

    /// Counts the live cells. That reads, and so verifies, a board that is still in its file.
    pub fn occupancy(&mut self, cx: &Compute) -> Result<Occupancy> {
        match self.board(cx)?.cells {
            Cells::Plane(pattern) => pattern.occupancy(cx),
            Cells::Bounded(size, Source::Anywhere(source)) => {
                let (occupancy, _) = pass::scan(&*source, size, 0..size.height, &|_, _| 0, cx)?;
                source.finish()?;
                Ok(occupancy)
            }
            Cells::Bounded(_, Source::InOrder(_)) => panic!("an engine's board can be read anywhere"),
        }
    }

    /// Gives the board to `writer`. A board that still lies in a pipe is used up by this.
    pub fn write(&mut self, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        match self {
            Self::Bounded(rows) => rows.write(writer, cx),
            Self::Small(_) if writer.goes_nowhere() => {
                writer.occupancy = Some(self.occupancy(cx)?);
                Ok(())
            }
            Self::Small(small) => {
                StoredRows::of_snapshot(small.snapshot(), Tuning::default(), cx).write(writer, cx)
            }
            Self::Plane(engine) => match engine.board(cx)? {
                Board { meta, cells: Cells::Plane(pattern) } => writer.take_pattern(meta, &*pattern, cx),
                Board { cells: Cells::Bounded(..), .. } => panic!("the board is on the plane"),
            },
        }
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
            Self::Plane(engine) => Self::Plane(engine.try_clone(cx)?),
            Self::Small(small) => Self::Small(Box::new(small.copy())),
            Self::Bounded(rows) => Self::Bounded(Box::new(rows.copy(cx)?)),
        })
    }

    /// Goes on from `board`, which is the [checkpoint](Exits::checkpoint) that the last pass has filled.
    pub fn go_on_from(&mut self, board: Board<'static>) {
        if let (Self::Bounded(rows), Cells::Bounded(_, source)) = (self, board.cells) {
            rows.store.go_on_from(source);
        }
    }

    /// The scratch that `generations` will take between passes. That of the plane is not known beforehand.
    pub fn scratch_need(&mut self, generations: u64, cx: &Compute) -> Option<ScratchNeed> {
        let Self::Bounded(rows) = self else { return None };
        Some(rows.store.scratch_need(&mut rows.engine, generations, cx))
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

    /// The rows of a bounded board that an engine has held itself.
    fn of_snapshot(Board { meta, cells }: Board<'static>, tuning: Tuning, cx: &Compute) -> Self {
        let Cells::Bounded(size, source) = cells else { panic!("the board is bounded") };
        Self::new(meta, size, source, tuning, OldBoard::Kept, &Team::new(None), cx)
    }

    fn write(&mut self, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        self.store.write(&mut self.engine, writer, cx)
    }

    /// The bounded board as which the plane's engine runs a crowded pattern. It is read into memory now.
    fn in_memory(
        meta: Meta,
        size: Size,
        reader: &mut dyn RowReader,
        tuning: Tuning,
        cx: &Compute,
    ) -> Result<Box<dyn Engine>> {
        let engine = BoundedEngine::new(meta, size, 1, tuning);
        let store = Box::new(Copies::in_memory(&engine, reader, cx)?);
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

    fn findings(&self, cx: &Compute) -> Findings {
        let findings = self.engine.findings(cx);
        // The population before the first pass says little of the board during it.
        let counted = self.store.population().filter(|_| findings.last_pass.depth > 0);
        Findings { population: findings.population.or(counted), ..findings }
    }
}
