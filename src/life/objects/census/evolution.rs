//! A few cells on their own, from generation to generation.

use super::{
    area::{Area, moved},
    patch::{CellPatch, PatchOccupancy},
    world::World,
};
use crate::life::model::apgcode::Cell;

/// The survey of a region follows no cluster that is wider or higher than this.
pub(crate) const MOST_SIDE: i32 = 256;
/// A new frame has at least so many rows and columns around the live cells, and this part of a large box's side.
const MARGIN: i32 = 12;
const MARGIN_PART: i32 = 32;
/// A box is stepped only around its live cells if it is this large, and has so many cells for each live one.
const LEAST_SPARSE_CELLS: u64 = 1 << 17;
const SPARSE_CELLS_PER_LIVE_CELL: u64 = 128;
/// A repeat of another generation than the first is looked for from this one on. To step so far costs less than to look.
const FIRST_MARK: u64 = 16;

/// Its frame has all cells within 2 of a live one.
pub(super) struct Evolution<'a> {
    world: &'a World,
    pub patch: CellPatch,
    pub live: PatchOccupancy,
    spare: CellPatch,
    /// Where the live cells of a sparse patch lie, as those of a long diagonal do. `spare` is then all dead.
    pieces: Option<Vec<PatchOccupancy>>,
}

impl<'a> Evolution<'a> {
    pub fn new(cells: &[Cell], world: &'a World) -> Self {
        let live = PatchOccupancy { area: Area::around(cells), population: cells.len() };
        let area = if cells.is_empty() { Area::around(&[(0, 0)]) } else { live.area };
        let margin = margin_of(area);
        let spare_columns = (area.width() + 2 * margin).wrapping_neg().rem_euclid(64);
        let patch = CellPatch::of(cells, area.grown(margin, margin + spare_columns / 2));
        let is_sparse =
            area.cells() >= LEAST_SPARSE_CELLS.max(cells.len() as u64 * SPARSE_CELLS_PER_LIVE_CELL);
        let piece_of = |&cell: &Cell| PatchOccupancy { area: Area::square(cell, 1), population: 1 };
        let pieces = is_sparse.then(|| cells.iter().map(piece_of).collect());
        Self { world, spare: CellPatch::covering(patch.frame), patch, live, pieces }
    }

    /// What it takes for live cells in `area`, while it moves to a new frame.
    pub fn bytes_for(area: Area) -> u64 {
        let margin = margin_of(area);
        area.grown(margin, margin + 32).cells() / 2
    }

    pub fn step(&mut self) {
        if !self.patch.frame.holds(self.live.area.grown(3, 3)) {
            *self = Self::new(&self.cells(), self.world);
        }
        if let Some(pieces) = &mut self.pieces {
            let next = self.world.step_pieces(&self.patch, pieces, &mut self.spare);
            self.live = PatchOccupancy {
                area: next.iter().fold(Area::NONE, |area, piece| area.joined(piece.area)),
                population: next.iter().map(|piece| piece.population).sum(),
            };
            for piece in std::mem::replace(pieces, next) {
                self.patch.clear(piece.area);
            }
        } else {
            self.live = self.world.step(&self.patch, self.live.area, &mut self.spare);
        }
        std::mem::swap(&mut self.patch, &mut self.spare);
    }

    /// Makes some more `cells` alive.
    pub fn add(&mut self, cells: &[Cell]) {
        let area = self.live.area.joined(Area::around(cells));
        if self.pieces.is_some() || !self.patch.frame.holds(area.grown(2, 2)) {
            *self = Self::new(&[&self.cells(), cells].concat(), self.world);
        }
        for &cell in cells {
            self.patch.set(cell);
        }
        self.live = self.patch.occupancy_in(area);
    }

    /// Whether each live cell is that of just one of the `parts`, and these have no others. All have made a step.
    pub fn is_made_of(&mut self, parts: &[Self]) -> bool {
        let population: usize = parts.iter().map(|part| part.live.population).sum();
        let area = parts.iter().fold(Area::NONE, |area, part| area.joined(part.live.area));
        if population != self.live.population || area != self.live.area {
            return false;
        }
        let flip_parts = |patch: &mut CellPatch| {
            for part in parts {
                part.pieces().iter().for_each(|piece| patch.flip(&part.patch, piece.area));
            }
        };
        flip_parts(&mut self.patch);
        let has_no_others = self.pieces().iter().all(|piece| self.patch.is_dead_in(piece.area));
        flip_parts(&mut self.patch);
        has_no_others
    }

    fn pieces(&self) -> &[PatchOccupancy] {
        self.pieces.as_deref().unwrap_or(std::slice::from_ref(&self.live))
    }

    /// The live cells, in reading order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.live.population);
        for piece in self.pieces() {
            self.patch.list(piece.area, &mut cells);
        }
        if self.pieces.is_some() {
            cells.sort();
        }
        cells
    }
}

fn margin_of(area: Area) -> i32 {
    MARGIN.max(area.width().min(area.height()) / MARGIN_PART)
}

/// Tells when an evolution is back at its start, and when it never will be.
pub(super) struct ReturnDetector {
    start: Vec<Cell>,
    start_area: Area,
    /// The cells at the last generation that was a power of two.
    mark: Vec<Cell>,
    mark_area: Area,
}

pub(super) enum Verdict {
    /// The start is back, so many rows and columns away.
    Back(Cell),
    Never,
    NotYet,
}

impl ReturnDetector {
    /// The cells are in reading order.
    pub fn to(start: Vec<Cell>) -> Self {
        Self { start_area: Area::around(&start), start, mark: vec![], mark_area: Area::NONE }
    }

    pub fn look(&mut self, evolution: &Evolution, generation: u64) -> Verdict {
        let PatchOccupancy { area, population } = evolution.live;
        let shift = (area.top - self.start_area.top, area.left - self.start_area.left);
        if population == 0 || area.width().max(area.height()) > evolution.world.most_side {
            return Verdict::Never;
        }
        let may_be_start = population == self.start.len() && area == self.start_area.moved(shift);
        let may_be_mark = population == self.mark.len() && area == self.mark_area;
        let is_new_mark = generation >= FIRST_MARK && generation.is_power_of_two();
        if !may_be_start && !may_be_mark && !is_new_mark {
            return Verdict::NotYet;
        }
        let cells = evolution.cells();
        if may_be_start && cells == moved(&self.start, shift) {
            return Verdict::Back(shift);
        } else if cells == self.mark {
            return Verdict::Never;
        } else if is_new_mark {
            (self.mark, self.mark_area) = (cells, area);
        }
        Verdict::NotYet
    }
}

/// After how many generations some cells are back, and how many rows and columns away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cycle {
    pub period: u64,
    pub shift: Cell,
}

impl Cycle {
    /// The shortest. The cells are in reading order, and there is at least one.
    pub(super) fn of(cells: &[Cell], world: &World, max_period: u64) -> Option<Self> {
        let mut evolution = Evolution::new(cells, world);
        let mut watch = ReturnDetector::to(cells.to_vec());
        for period in 1..=max_period {
            evolution.step();
            match watch.look(&evolution, period) {
                Verdict::Back(shift) => return Some(Self { period, shift }),
                Verdict::Never => break,
                Verdict::NotYet => {}
            }
        }
        None
    }

    /// The same twice over, three times, and so on.
    pub fn multiples_up_to(self, max_period: u64) -> impl Iterator<Item = Self> {
        let Self { period, shift: (down, across) } = self;
        (2..=max_period / period).map(move |times| Self {
            period: times * period,
            shift: (times as i32 * down, times as i32 * across),
        })
    }

    pub fn moves(self) -> bool {
        self.shift != (0, 0)
    }
}

/// The first `count` generations of `cells`, each in reading order.
pub(super) fn phases_of<'a>(
    cells: &[Cell],
    world: &'a World,
    count: u64,
) -> impl Iterator<Item = Vec<Cell>> + use<'a> {
    let mut evolution = Evolution::new(cells, world);
    (0..count).map(move |generation| {
        if generation > 0 {
            evolution.step();
        }
        evolution.cells()
    })
}
