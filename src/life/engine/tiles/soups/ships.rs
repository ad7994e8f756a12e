//! The small ships of a rule, which are learned as they are met, and the paths of those that fly.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Point,
    clusters::{Shape, cells_of, trimmed},
};
use crate::{
    life::{
        engine::kernel::{WINDOW_SIDE, Windows},
        model::rule::Rule,
    },
    simd::Isa,
};

/// Nearly all unknown shapes are sparks that are never seen again, while a ship keeps coming back. So only one in so many is tried.
const SHAPES_PER_TRIAL: u64 = if cfg!(test) { 2 } else { 64 };
const MOST_PERIOD: usize = 64;
const MOST_SHAPES: usize = 1024;
/// A shape is stepped so far inside a window.
const MARGIN: usize = 2;
/// Paths are this much wider than they need be, which is far more than any rounding.
const SLACK: f64 = 0.01;

pub(super) struct KnownShips {
    kinds: FxHashMap<Box<Shape>, Arc<ShipKind>>,
    unknown_shapes: u64,
    windows: Box<Windows>,
}

/// A shape that comes back moved.
#[derive(PartialEq)]
struct ShipKind {
    /// There is one for each generation of a period.
    phases: Vec<Phase>,
    shift: Point,
    /// Its path, if its first phase lies at (0, 0) in generation 0.
    path: Path,
}

#[derive(PartialEq)]
struct Phase {
    shape: Box<Shape>,
    /// How far it lies from the first.
    corner: Point,
    population: u32,
}

/// A box that moves evenly. Each field has the x and the y.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Path {
    /// Its first and its last cell in generation 0.
    first: [f64; 2],
    last: [f64; 2],
    speed: [f64; 2],
}

/// A ship on its way.
#[derive(PartialEq)]
pub(super) struct Ship {
    kind: Arc<ShipKind>,
    /// The first phase of its kind lies here in this generation.
    corner: Point,
    generation: u64,
    pub path: Path,
}

impl KnownShips {
    pub fn new(rule: Rule, isa: Isa) -> Self {
        Self { kinds: FxHashMap::default(), unknown_shapes: 0, windows: Box::new(Windows::new(rule, isa)) }
    }

    /// The ship that has this shape at a `corner` in a `generation`. It may be none, or not be known yet.
    pub fn ship(&mut self, shape: &Shape, corner: Point, generation: u64) -> Option<Ship> {
        let Some(kind) = self.kinds.get(shape) else {
            self.unknown_shapes += 1;
            if self.unknown_shapes.is_multiple_of(SHAPES_PER_TRIAL) && self.kinds.len() < MOST_SHAPES {
                self.learn(shape);
            }
            return None;
        };
        let moved = |cell: [f64; 2]| {
            let start = |axis: usize| cell[axis] - kind.path.speed[axis] * generation as f64;
            [start(0) + corner.0 as f64, start(1) + corner.1 as f64]
        };
        let path = Path { first: moved(kind.path.first), last: moved(kind.path.last), ..kind.path };
        Some(Ship { kind: kind.clone(), corner, generation, path })
    }

    /// Learns all phases of a shape, if it is a ship.
    #[cold]
    fn learn(&mut self, shape: &Shape) {
        for phase in self.kind_of(shape).into_iter().flat_map(|kind| kind.phases) {
            if let Some(kind) = self.kind_of(&phase.shape) {
                self.kinds.insert(phase.shape, Arc::new(kind));
            }
        }
    }

    fn kind_of(&mut self, first: &Shape) -> Option<ShipKind> {
        let mut phases = vec![Phase::new(first, (0, 0))];
        while phases.len() <= MOST_PERIOD {
            let next = self.phase_after(phases.last()?)?;
            if let Some(earlier) = phases.iter().position(|phase| phase.shape == next.shape) {
                return (earlier == 0 && next.corner != (0, 0)).then(|| ShipKind::new(phases, next.corner));
            }
            phases.push(next);
        }
        None
    }

    /// The next generation, unless it is empty or the phase does not fit in a window.
    fn phase_after(&mut self, phase: &Phase) -> Option<Phase> {
        if phase.size().iter().any(|&cells| cells > WINDOW_SIDE - 2 * MARGIN) {
            return None;
        }
        self.windows.cells[0].0 = [0; WINDOW_SIDE];
        for (row, cells) in self.windows.cells[0].0[MARGIN..].iter_mut().zip(&phase.shape) {
            *row = (cells >> (32 + MARGIN)) as u32;
        }
        self.windows.advance(1, 0..1, false);
        let mut rows = self.windows.cells[0].0.map(|row| u64::from(row) << 32);
        let (shape, (x, y)) = trimmed(&mut rows)?;
        Some(Phase::new(shape, (phase.corner.0 + x - MARGIN as i64, phase.corner.1 + y - MARGIN as i64)))
    }
}

impl Phase {
    fn new(shape: &Shape, corner: Point) -> Self {
        Self { shape: shape.into(), corner, population: shape.iter().map(|row| row.count_ones()).sum() }
    }

    /// Its width and its height.
    fn size(&self) -> [usize; 2] {
        let columns = self.shape.iter().fold(0, |columns, row| columns | row);
        [64 - columns.trailing_zeros() as usize, self.shape.len()]
    }
}

impl ShipKind {
    fn new(phases: Vec<Phase>, shift: Point) -> Self {
        let speed = [shift.0, shift.1].map(|cells| cells as f64 / phases.len() as f64);
        let mut path = Path { first: [0.0; 2], last: [0.0; 2], speed };
        for (generation, phase) in phases.iter().enumerate() {
            for (axis, corner) in [phase.corner.0, phase.corner.1].into_iter().enumerate() {
                let first = corner as f64 - speed[axis] * generation as f64;
                path.first[axis] = path.first[axis].min(first);
                path.last[axis] = path.last[axis].max(first + (phase.size()[axis] - 1) as f64);
            }
        }
        Self { phases, shift, path }
    }
}

impl Ship {
    /// Its phase in any generation, earlier ones too, and the whole periods up to then.
    fn phase_at(&self, generation: u64) -> (&Phase, i64) {
        let (elapsed, period) =
            (generation.wrapping_sub(self.generation) as i64, self.kind.phases.len() as i64);
        (&self.kind.phases[elapsed.rem_euclid(period) as usize], elapsed.div_euclid(period))
    }

    /// Whether two of their cells may lie within 2 of each other, in `generation` or at any time after it.
    pub fn may_meet(&self, other: &Self, generation: u64) -> bool {
        let are_near = |generation| {
            let is_near = |(x, y): Point| {
                other.cells_at(generation).any(|cell| cell.0.abs_diff(x).max(cell.1.abs_diff(y)) <= 2)
            };
            self.cells_at(generation).any(is_near)
        };
        // Ships that fly alike go through the same few states for ever.
        let period = self.kind.phases.len();
        let fly_alike = (period, self.kind.shift) == (other.kind.phases.len(), other.kind.shift);
        self.path.comes_within(2.0, &other.path, generation)
            && (!fly_alike || (generation..generation + period as u64).any(are_near))
    }

    /// The shape that it had when it was found.
    pub fn shape(&self) -> &Shape {
        &self.kind.phases[0].shape
    }

    pub fn population_at(&self, generation: u64) -> u32 {
        self.phase_at(generation).0.population
    }

    pub fn most_population(&self) -> u32 {
        self.kind.phases.iter().map(|phase| phase.population).max().unwrap_or(0)
    }

    pub fn cells_at(&self, generation: u64) -> impl Iterator<Item = Point> {
        let (phase, periods) = self.phase_at(generation);
        let x = self.corner.0 + phase.corner.0 + periods * self.kind.shift.0;
        let y = self.corner.1 + phase.corner.1 + periods * self.kind.shift.1;
        cells_of(&phase.shape, (x, y))
    }
}

impl Path {
    /// A square that stays where it is.
    #[inline(always)]
    pub fn of_square((x, y): Point, side: usize) -> Self {
        let first = [x as f64, y as f64];
        Self { first, last: first.map(|first| first + (side - 1) as f64), speed: [0.0; 2] }
    }

    /// Whether two cells of the boxes may be no more than `distance` apart, in `generation` or at any time after it.
    #[inline(always)]
    pub fn comes_within(&self, distance: f64, other: &Self, generation: u64) -> bool {
        let (mut from, mut until) = (generation as f64, f64::INFINITY);
        for axis in 0..2 {
            // They are near along this axis while this box has gained from so much to so much on the other.
            let least = other.first[axis] - self.last[axis] - distance - SLACK;
            let most = other.last[axis] - self.first[axis] + distance + SLACK;
            let speed = self.speed[axis] - other.speed[axis];
            if speed != 0.0 {
                let (enters, leaves) = if speed > 0.0 { (least, most) } else { (most, least) };
                (from, until) = (from.max(enters / speed), until.min(leaves / speed));
            } else if least > 0.0 || most < 0.0 {
                return false;
            }
        }
        from <= until
    }
}
