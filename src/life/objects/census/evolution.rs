//! A few cells on their own, from generation to generation.

use super::{
    area::{Area, moved},
    patch::CellPatch,
    stepper::Stepper,
};
use crate::{
    life::model::{apgcode::Cell, rule::Rule},
    simd::Isa,
};

/// No cluster, with all its phases, may be wider or higher than this.
pub(crate) const MOST_SIDE: i32 = 256;
/// Nor may its phases have more cells together.
const MOST_CELLS: usize = 1 << 18;
const MARGIN: i32 = 4;

/// The rule, which has no B0, and the dead edges if there are any.
#[derive(Clone)]
pub(crate) struct World {
    stepper: Stepper,
    /// The orientations that leave the rule as it is, a bit each.
    pub symmetries: u8,
    pub isa: Isa,
    pub walls: Option<Area>,
}

impl World {
    pub fn plane(rule: Rule, isa: Isa) -> Self {
        Self { stepper: Stepper::of(rule, isa), symmetries: rule.symmetries(), isa, walls: None }
    }

    pub fn without_walls(&self) -> Self {
        Self { walls: None, ..self.clone() }
    }

    pub(super) fn step(&self, patch: &CellPatch, next: &mut CellPatch) {
        self.stepper.step(patch, next, self.isa);
        if let Some(walls) = self.walls.filter(|walls| !walls.holds(patch.frame)) {
            next.keep(walls);
        }
    }

    /// Whether `cells` are back after two generations, and between are what their `pieces` each become alone.
    pub(super) fn flip_apart(&self, cells: &[Cell], pieces: &[Vec<Cell>]) -> bool {
        let area = Area::around(cells).grown(2, 2);
        let start = CellPatch::of(cells, area);
        let (mut between, mut spare) = (start.clone(), start.clone());
        self.step(&start, &mut between);
        self.step(&between, &mut spare);
        if spare != start {
            return false;
        }
        let mut unexplained_cells = between.population() as isize;
        for piece in pieces {
            self.step(&CellPatch::of(piece, area), &mut spare);
            unexplained_cells -= spare.population() as isize;
            between.combine(&spare, |together, alone| together ^ alone);
        }
        unexplained_cells == 0 && between.population() == 0
    }

    /// Whether `groups` evolve together for so many `generations` just as each does alone.
    pub fn are_apart(&self, groups: &[Vec<Cell>], generations: u64) -> bool {
        let mut together = Evolution::new(&groups.concat(), self);
        let mut alone: Vec<_> = groups.iter().map(|cells| Evolution::new(cells, self)).collect();
        (0..generations).all(|_| {
            together.step();
            let mut cells = vec![];
            for group in &mut alone {
                group.step();
                cells.extend(group.cells());
            }
            cells.sort_unstable();
            cells == together.cells()
        })
    }
}

pub(super) struct Evolution<'a> {
    world: &'a World,
    pub patch: CellPatch,
    spare: CellPatch,
}

impl<'a> Evolution<'a> {
    pub fn new(cells: &[Cell], world: &'a World) -> Self {
        let area = if cells.is_empty() { Area::around(&[(0, 0)]) } else { Area::around(cells) };
        let spare_columns = (area.width() + 2 * MARGIN).wrapping_neg().rem_euclid(64);
        let patch = CellPatch::of(cells, area.grown(MARGIN, MARGIN + spare_columns / 2));
        Self { world, spare: patch.clone(), patch }
    }

    pub fn step(&mut self) {
        if self.patch.touches_rim() {
            *self = Self::new(&self.cells(), self.world);
        }
        self.world.step(&self.patch, &mut self.spare);
        std::mem::swap(&mut self.patch, &mut self.spare);
    }

    pub fn cells(&self) -> Vec<Cell> {
        self.patch.cells()
    }
}

/// Tells when an evolution is back at its start, and when it never will be.
pub(super) struct ReturnDetector {
    start: Vec<Cell>,
    /// The cells at the last generation that was a power of two.
    mark: Vec<Cell>,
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
        Self { start, mark: vec![] }
    }

    pub fn look(&mut self, evolution: &Evolution, generation: u64) -> Verdict {
        let population = evolution.patch.population();
        if population == 0
            || evolution.patch.frame.width().max(evolution.patch.frame.height()) > 2 * MOST_SIDE
        {
            return Verdict::Never;
        } else if population != self.start.len()
            && population != self.mark.len()
            && !generation.is_power_of_two()
        {
            return Verdict::NotYet;
        }
        let cells = evolution.cells();
        let shift = (cells[0].0 - self.start[0].0, cells[0].1 - self.start[0].1);
        if population == self.start.len() && cells == moved(&self.start, shift) {
            return Verdict::Back(shift);
        } else if cells == self.mark {
            return Verdict::Never;
        } else if generation.is_power_of_two() {
            self.mark = cells;
        }
        Verdict::NotYet
    }
}

/// The phases of cells that come back, and how far they have moved by then.
#[derive(PartialEq)]
pub(super) struct Phases {
    pub phases: Vec<Vec<Cell>>,
    pub shift: Cell,
}

impl Phases {
    /// The cells are in reading order, and there is at least one.
    pub fn of(cells: &[Cell], world: &World, max_period: u64) -> Option<Self> {
        let mut evolution = Evolution::new(cells, world);
        let mut watch = ReturnDetector::to(cells.to_vec());
        for period in 1..=max_period {
            evolution.step();
            match watch.look(&evolution, period) {
                Verdict::Back(shift) => {
                    return Some(Self { phases: phases_of(cells, world, period)?, shift });
                }
                Verdict::Never => break,
                Verdict::NotYet => {}
            }
        }
        None
    }
}

/// The first `count` generations, unless they pass the limits.
pub(super) fn phases_of(cells: &[Cell], world: &World, count: u64) -> Option<Vec<Vec<Cell>>> {
    let mut evolution = Evolution::new(cells, world);
    let mut phases = vec![];
    let mut all_cells = 0;
    let mut area = Area::NONE;
    for _ in 0..count {
        let phase = evolution.cells();
        all_cells += phase.len();
        area = area.joined(Area::around(&phase));
        if all_cells > MOST_CELLS || area.width().max(area.height()) > MOST_SIDE {
            return None;
        }
        phases.push(phase);
        evolution.step();
    }
    Some(phases)
}
