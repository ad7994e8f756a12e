//! The board of a run, whichever engine has it.

use crc_fast::{CrcAlgorithm, Digest};

use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::{Counts, Meta},
        cells::{Board, Cells, Pattern},
        dense::Grid,
        durable::InPlace,
        sparse::Plane,
        step::{Outlet, Samples, Step},
    },
};

pub(super) enum World {
    Grid(Box<Grid>),
    InPlace(Box<InPlace>),
    /// On the infinite plane, as it was read. A conversion never needs more.
    Pattern(Meta, Box<dyn Pattern>),
    Plane(Meta, Box<Plane>),
}

impl World {
    /// With `keeps_old`, a pass that fails leaves the board as it was.
    pub fn new(
        Board { meta, cells }: Board<'static>,
        depth: Option<u64>,
        keeps_old: bool,
        cx: &Context,
    ) -> Self {
        match cells {
            Cells::Bounded(size, source) => {
                Self::Grid(Box::new(Grid::new(meta, size, source, depth, keeps_old, cx)))
            }
            Cells::Plane(pattern) => Self::Pattern(meta, pattern),
        }
    }

    pub fn meta(&self) -> Meta {
        match self {
            Self::Grid(grid) => grid.meta,
            Self::InPlace(board) => board.header.meta,
            Self::Pattern(meta, _) | Self::Plane(meta, _) => *meta,
        }
    }

    pub fn generation(&self) -> u64 {
        self.meta().generation
    }

    pub fn size(&self) -> Option<Size> {
        match self {
            Self::Grid(grid) => Some(grid.size),
            Self::InPlace(board) => Some(board.header.size),
            Self::Pattern(..) | Self::Plane(..) => None,
        }
    }

    /// False while an interrupted pass in place has yet to be finished.
    pub fn is_whole(&self) -> bool {
        !matches!(self, Self::InPlace(board) if !board.is_whole())
    }

    pub fn pattern(&self) -> Option<&dyn Pattern> {
        match self {
            Self::Pattern(_, pattern) => Some(&**pattern),
            Self::Plane(_, plane) => Some(&**plane),
            Self::Grid(_) | Self::InPlace(_) => None,
        }
    }

    fn load(&mut self, cx: &Context) -> Result<()> {
        if let Self::Pattern(meta, pattern) = self {
            *self = Self::Plane(*meta, Box::new(Plane::load(&**pattern, meta.rule, cx)?));
        }
        Ok(())
    }

    pub fn pass(&mut self, step: Step, cx: &Context) -> Result<Samples> {
        let (generation, offsets) = (self.generation(), step.samples);
        let counts = match self {
            Self::Grid(grid) => grid.pass(step, cx)?,
            Self::InPlace(board) => return board.pass(&step, cx),
            Self::Pattern(..) | Self::Plane(..) => self.pass_on_plane(&step, cx)?,
        };
        Ok(offsets.iter().map(|offset| generation + offset).zip(counts).collect())
    }

    fn pass_on_plane(&mut self, step: &Step, cx: &Context) -> Result<Vec<Counts>> {
        let mut counts = vec![];
        if let (Some(0), Some(pattern)) = (step.samples.first(), self.pattern()) {
            counts.push(Counts { population: pattern.occupancy(cx)?.population, ..Counts::default() });
        }
        if step.left > 0 {
            self.load(cx)?;
        }
        if let (Self::Plane(meta, plane), most @ 1..) = (self, step.left.min(step.most)) {
            let (done, more) = plane.advance(most, &step.samples_within(most)[counts.len()..], cx)?;
            meta.generation += done;
            counts.extend(more);
            (step.on_progress)(1.0, done);
        }
        Ok(counts)
    }

    /// Advances by `generations`, unobserved.
    pub fn skip(&mut self, generations: u64, cx: &Context) -> Result<()> {
        let goal = self.generation() + generations;
        while self.generation() < goal {
            self.pass(Step::plain(goal - self.generation(), &[]), cx)?;
        }
        Ok(())
    }

    /// The board as it is now, which stays.
    pub fn board(&mut self, cx: &Context) -> Result<Board<'_>> {
        match self {
            Self::Grid(grid) => grid.board(cx),
            Self::InPlace(board) => Ok(board.board()),
            Self::Pattern(meta, pattern) => {
                Ok(Board { meta: *meta, cells: Cells::Plane(Box::new(&**pattern)) })
            }
            Self::Plane(meta, plane) => Ok(Board { meta: *meta, cells: Cells::Plane(Box::new(&**plane)) }),
        }
    }

    /// Gives the board to `outlet`. A board in place is made whole where it lies instead.
    pub fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        match self {
            Self::Grid(grid) => grid.write(outlet, cx),
            Self::InPlace(board) => board.close(cx).map(|()| outlet.occupancy = Some(board.occupancy)),
            Self::Pattern(meta, pattern) => outlet.take_pattern(*meta, &**pattern, cx),
            Self::Plane(meta, plane) => outlet.take_pattern(*meta, &**plane, cx),
        }
    }

    pub fn try_clone(&mut self, cx: &Context) -> Result<Self> {
        self.load(cx)?;
        match self {
            Self::Grid(grid) => Ok(Self::Grid(Box::new(grid.try_clone(cx)?))),
            Self::Plane(meta, plane) => Ok(Self::Plane(*meta, Box::new(plane.try_clone(cx)?))),
            Self::Pattern(..) | Self::InPlace(_) => {
                unreachable!("a pattern was just loaded, and a board in place is never copied")
            }
        }
    }

    /// A checksum of the cells, generation, rule and edges. It reads the whole board, and so verifies it.
    /// A stream is used up by this, unless it is to be `kept`.
    pub fn fingerprint(&mut self, kept: bool, cx: &Context) -> Result<u64> {
        if let Self::Grid(grid) = self {
            return grid.checksum(kept, cx);
        }
        let (Meta { rule, generation, .. }, mut digest) = (self.meta(), Digest::new(CrcAlgorithm::Crc64Nvme));
        digest.update(format!("{rule} {generation}\n").as_bytes());
        let mut reader = self.pattern().expect("a board in place has no checkpoints").runs(cx)?;
        while let runs @ [_, ..] = reader.read()? {
            cx.check()?;
            let numbers = runs.iter().flat_map(|run| [run.y, run.x, run.len as i64]);
            digest.update(&numbers.flat_map(i64::to_le_bytes).collect::<Vec<_>>());
        }
        Ok(digest.finalize())
    }
}
