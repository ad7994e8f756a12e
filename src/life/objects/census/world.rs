//! The rule and the walls under which the census steps its cells. The tile kernel does the stepping.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    area::Area,
    evolution::{Evolution, MOST_SIDE},
    patch::{CellPatch, PatchOccupancy},
};
use crate::{
    life::{
        engine::kernel::{BATCH, WINDOW_SIDE, Windows},
        model::{
            orientation::{Cell, Orientation},
            rule::{BLOCKS, CENTRE, Rule},
        },
    },
    simd::{Isa, Task, Vector},
};

/// The rows and columns of a window that are right after one generation.
const STEPPED_SIDE: i32 = WINDOW_SIDE as i32 - 2;

/// The rule, which has no B0, and the dead edges if there are any.
#[derive(Clone)]
pub(crate) struct World {
    /// Clones share these, so each thread should make a world of its own.
    windows: Arc<Mutex<Windows>>,
    pub rule: Rule,
    /// These leave the rule as it is.
    pub orientations: Arc<[Orientation]>,
    /// The bits of a block that can affect its middle cell.
    pub neighbourhood: u16,
    /// It holds each block with a dead middle in which some of the live cells, left alone, would give birth.
    pub partial_births: Rule,
    /// Cells that spread over more rows or columns than this are given up.
    pub most_side: i32,
    pub isa: Isa,
    pub walls: Option<Area>,
}

impl World {
    pub fn plane(rule: Rule, isa: Isa) -> Self {
        // A patch has its leftmost cell in the lowest bit, and so its windows are mirror images.
        let windows = Arc::new(Mutex::new(Windows::new(rule.mirrored(), isa)));
        Self {
            windows,
            rule,
            orientations: rule.orientations().into(),
            neighbourhood: rule.neighbourhood(),
            partial_births: partial_births(rule),
            most_side: MOST_SIDE,
            isa,
            walls: None,
        }
    }

    /// The same rule between these `walls`, for cells that may spread as far as they like.
    pub fn of_any_size(&self, walls: Option<Area>) -> Self {
        Self { walls, most_side: i32::MAX, ..self.clone() }
    }

    pub fn without_walls(&self) -> Self {
        Self { walls: None, ..self.clone() }
    }

    /// Makes `next`, which has the same frame, the generation after `patch`, whose live cells lie within `live`. All
    /// beyond the frame counts as dead.
    pub(super) fn step(&self, patch: &CellPatch, live: Area, next: &mut CellPatch) -> PatchOccupancy {
        let area = live.grown(1, 1).within(self.inside(patch.frame));
        let stride = STEPPED_SIDE as usize;
        let column = |left| (area.top..area.bottom).step_by(stride).map(move |top| (top, left));
        let corners = (area.left..area.right).step_by(stride).flat_map(column);
        next.clear_all();
        let windows = &mut *self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        self.isa.run(StepSquares { windows, patch, next, area, corners });
        self.isa.run(Occupancy(next, area))
    }

    /// The same for a patch that is mostly empty, and whose live cells lie within `pieces`. `next` must be all dead.
    /// Returns its own pieces, which do not overlap.
    pub(super) fn step_pieces(
        &self,
        patch: &CellPatch,
        pieces: &[PatchOccupancy],
        next: &mut CellPatch,
    ) -> Vec<PatchOccupancy> {
        let area = self.inside(patch.frame);
        // The first rows or columns of the grid's squares that have a part of `start..end`.
        let lines = |origin: i32, start: i32, end: i32| {
            (start - (start - origin) % STEPPED_SIDE..end).step_by(STEPPED_SIDE as usize)
        };
        let mut corners = vec![];
        for reach in pieces.iter().map(|piece| piece.area.grown(1, 1).within(area)) {
            for left in lines(area.left, reach.left, reach.right) {
                corners.extend(lines(area.top, reach.top, reach.bottom).map(|top| (top, left)));
            }
        }
        corners.sort_unstable();
        corners.dedup();
        let windows = &mut *self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        self.isa.run(StepSquares { windows, patch, next, area, corners: corners.iter().copied() });
        let squares = corners.into_iter().map(|corner| next.occupancy_in(Area::square(corner, STEPPED_SIDE)));
        squares.filter(|piece| piece.population > 0).collect()
    }

    /// The part of a `frame` that can have live cells.
    fn inside(&self, frame: Area) -> Area {
        self.walls.map_or(frame, |walls| walls.within(frame))
    }

    /// The generation after `cells`, if they are back after one more.
    pub(super) fn other_phase_of(&self, cells: &[Cell]) -> Option<CellPatch> {
        let area = Area::around(cells).grown(2, 2);
        let start = CellPatch::of(cells, area);
        let (mut between, mut later) = (start.clone(), start.clone());
        self.step(&start, area, &mut between);
        self.step(&between, area, &mut later);
        (later == start).then_some(between)
    }

    /// Whether the `next` generation of some `pieces` is just what each of them becomes alone.
    pub(super) fn step_apart(&self, pieces: &[Vec<Cell>], mut next: CellPatch) -> bool {
        let (frame, mut alone) = (next.frame, next.clone());
        let mut unexplained_cells = next.occupancy_in(frame).population as isize;
        for piece in pieces {
            let live = self.step(&CellPatch::of(piece, frame), Area::around(piece), &mut alone);
            unexplained_cells -= live.population as isize;
            next.combine(&alone, |together, alone| together ^ alone);
        }
        unexplained_cells == 0 && next.is_dead_in(frame)
    }

    /// Whether `groups` evolve together for so many `generations` just as each does alone.
    pub fn are_apart(&self, groups: &[Vec<Cell>], generations: u64) -> bool {
        let mut together = Evolution::new(&groups.concat(), self);
        let mut alone: Vec<_> = groups.iter().map(|cells| Evolution::new(cells, self)).collect();
        (0..generations).all(|_| {
            together.step();
            alone.iter_mut().for_each(Evolution::step);
            together.is_made_of(&alone)
        })
    }
}

fn partial_births(rule: Rule) -> Rule {
    let mut gives_birth = [false; BLOCKS as usize];
    for block in (0..BLOCKS).filter(|block| block & CENTRE == 0) {
        let mut with_one_less = (0..9).map(|bit| usize::from(block & !(1 << bit)));
        gives_birth[usize::from(block)] =
            rule.next_of_block(block) || with_one_less.any(|smaller| gives_birth[smaller]);
    }
    Rule::from_fn(|block| gives_birth[usize::from(block)])
}

/// Adds to `next` what becomes of some squares of `patch`.
struct StepSquares<'a, I> {
    windows: &'a mut Windows,
    patch: &'a CellPatch,
    next: &'a mut CellPatch,
    /// No cell outside this comes alive.
    area: Area,
    /// The top-left of each square.
    corners: I,
}

impl<I: Iterator<Item = Cell>> Task for StepSquares<'_, I> {
    type Output = ();

    /// It is a task so that cells are copied with the CPU's best instructions.
    #[inline(always)]
    fn run<V: Vector>(mut self) {
        // The top-left of each window in the batch.
        let (mut corners, mut count) = ([(0, 0); BATCH], 0);
        while let Some((top, left)) = self.corners.next() {
            corners[count] = (top - 1, left - 1);
            count += usize::from(self.patch.read_window(corners[count], &mut self.windows.cells[count].0));
            if count == BATCH {
                self.step_batch(&corners);
                count = 0;
            }
        }
        self.step_batch(&corners[..count]);
    }
}

/// Counts the live cells of an area with the CPU's best instructions.
struct Occupancy<'a>(&'a CellPatch, Area);

impl Task for Occupancy<'_> {
    type Output = PatchOccupancy;

    #[inline(always)]
    fn run<V: Vector>(self) -> PatchOccupancy {
        self.0.occupancy_in(self.1)
    }
}

impl<I> StepSquares<'_, I> {
    #[inline(always)]
    fn step_batch(&mut self, corners: &[Cell]) {
        self.windows.advance(corners.len(), 0..1, false);
        for (window, &(top, left)) in self.windows.cells.iter().zip(corners) {
            let stepped = Area::square((top + 1, left + 1), STEPPED_SIDE);
            self.next.add_window((top, left), &window.0, stepped.within(self.area));
        }
    }
}
