//! An object, with its code and its motion, and how a set of cells is made into objects.

use std::sync::Arc;

use super::{
    area::Area,
    evolution::{Cycle, phases_of},
    islands::Islands,
    parting::{Parting, best_partings},
    world::World,
};
use crate::life::{
    engine::pass::common_period,
    model::apgcode::{Cell, Encoder},
    objects::growth::LinearGrowth,
};

/// What stands for the code of an object that leans on a dead edge.
const EDGE: &str = "edge";
/// The islands of cells that do not come back together are told from this many generations.
const LOOSE_GENERATIONS: u64 = 5;

pub(crate) struct Object {
    pub code: Arc<str>,
    pub period: u64,
    /// The rows and columns that it moves by in a period.
    pub shift: Cell,
    /// Its present phase, in reading order, and the box of that.
    pub cells: Vec<Cell>,
    pub area: Area,
    /// The box of all its phases, up to the next like this one.
    pub reach: Area,
    /// The live cells of each phase, from the present one on.
    pub populations: Vec<u32>,
    /// If it grows, the period and the move are those of its engine, and it has no phases.
    pub growth: Option<Box<LinearGrowth>>,
}

impl Object {
    /// Whether it is a still life, or an oscillator of period 2.
    pub fn is_calm(&self) -> bool {
        !self.is_ship() && self.period <= 2
    }

    /// The `cycle` is the shortest that the `cells` have.
    fn of(cells: Vec<Cell>, cycle: Cycle, world: &World) -> Self {
        let Cycle { period, shift } = cycle;
        let area = Area::around(&cells);
        let (mut reach, mut populations) = (area.moved(shift), vec![]);
        let mut encoder = Encoder::new(&world.orientations);
        for phase in phases_of(&cells, world, period) {
            reach = reach.joined(Area::around(&phase));
            populations.push(phase.len() as u32);
            encoder.add_phase(&phase);
        }
        let is_at_wall = world.walls.is_some_and(|walls| !walls.holds(reach.grown(1, 1)));
        let leans_on_wall = is_at_wall
            && !phases_of(&cells, world, period + 1).eq(phases_of(
                &cells,
                &world.without_walls(),
                period + 1,
            ));
        let code = if leans_on_wall { EDGE.into() } else { encoder.code(period, cycle.moves()).into() };
        Self { code, period, shift, cells, area, reach, populations, growth: None }
    }

    /// An engine with its trail.
    pub(super) fn growing(cells: Vec<Cell>, Cycle { period, shift }: Cycle, growth: LinearGrowth) -> Self {
        let (code, area) = (growth.code.as_str().into(), Area::around(&cells));
        Self {
            code,
            period,
            shift,
            cells,
            area,
            reach: area,
            populations: vec![],
            growth: Some(Box::new(growth)),
        }
    }

    /// The period that its code names.
    pub fn named_period(&self) -> Option<u64> {
        (*self.code != *EDGE).then(|| self.growth.as_ref().map_or(self.period, |growth| growth.period))
    }

    pub fn is_ship(&self) -> bool {
        self.shift != (0, 0)
    }
}

/// The generations for which `objects` must be undisturbed to count: until all that stay in place are back together,
/// or for one period of a ship.
pub(super) fn trial_generations<'a>(
    objects: impl Iterator<Item = &'a Arc<Object>> + Clone,
    max_period: u64,
) -> u64 {
    let longest = objects.clone().map(|object| object.period).max().unwrap_or(1);
    let common =
        objects.filter(|object| !object.is_ship()).map(|object| object.period).fold(2, common_period);
    common.min(max_period).max(longest)
}

/// The objects of `cells` that come back together.
pub(super) fn objects_of_cycle(cells: &[Cell], world: &World, max_period: u64) -> Option<Vec<Arc<Object>>> {
    let whole_cycle = Cycle::of(cells, world, max_period)?;
    let object_of = |part: Vec<Cell>| {
        let cycle =
            if part.len() == cells.len() { whole_cycle } else { Cycle::of(&part, world, max_period)? };
        Some(Arc::new(Object::of(part, cycle, world)))
    };
    let objects_in = |parting: Parting| -> Option<Vec<_>> {
        let objects = parting.into_iter().map(object_of);
        let mut objects = objects.collect::<Option<Vec<_>>>()?;
        objects.sort_by(|one, other| one.code.cmp(&other.code));
        Some(objects)
    };
    let mut objects = vec![];
    for partings in best_partings(cells, whole_cycle, world)? {
        let choices = partings.into_iter().map(objects_in).collect::<Option<Vec<_>>>()?;
        // The codes decide among equally good partings, since they depend on neither phase nor orientation.
        let codes =
            |objects: &Vec<Arc<Object>>| objects.iter().map(|object| object.code.clone()).collect::<Vec<_>>();
        objects.extend(choices.into_iter().min_by_key(codes)?);
    }
    Some(objects)
}

/// The same, or else the objects of islands that each come back, such as a glider that passes a block.
pub(super) fn objects_of(cells: &[Cell], world: &World, max_period: u64) -> Option<Vec<Arc<Object>>> {
    objects_of_cycle(cells, world, max_period).or_else(|| {
        let mut islands = Islands::new(cells, world);
        islands.advance_to(LOOSE_GENERATIONS);
        let islands = islands.each();
        if islands.len() == 1 {
            return None;
        }
        let objects = islands.iter().map(|cells| objects_of_cycle(cells, world, max_period));
        let objects = objects.collect::<Option<Vec<_>>>()?.concat();
        world.are_apart(&islands, trial_generations(objects.iter(), max_period)).then_some(objects)
    })
}
