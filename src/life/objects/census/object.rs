//! An object, with its code and its motion, and how a set of cells is made into objects.

use std::sync::Arc;

use super::{
    area::Area,
    evolution::{Phases, phases_of},
    parting::Islands,
    world::World,
};
use crate::life::{
    engine::pass::common_period,
    model::apgcode::{self, Cell},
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
}

impl Object {
    fn of(cells: Vec<Cell>, world: &World, max_period: u64) -> Option<Self> {
        let cycle = Phases::of(&cells, world, max_period)?;
        let period = cycle.phases.len() as u64;
        let area = Area::around(&cells);
        let reach = cycle
            .phases
            .iter()
            .fold(area.moved(cycle.shift), |reach, cells| reach.joined(Area::around(cells)));
        let is_at_wall = world.walls.is_some_and(|walls| !walls.holds(reach.grown(1, 1)));
        let code =
            if is_at_wall && Phases::of(&cells, &world.without_walls(), period).as_ref() != Some(&cycle) {
                EDGE.to_owned()
            } else {
                let prefix = match (cycle.shift, period) {
                    ((0, 0), 1) => format!("xs{}", cells.len()),
                    ((0, 0), _) => format!("xp{period}"),
                    _ => format!("xq{period}"),
                };
                format!("{prefix}_{}", apgcode::encode(&cycle.phases, world.symmetries))
            };
        Some(Self { code: code.into(), period, shift: cycle.shift, cells, area, reach })
    }

    pub fn is_edge(&self) -> bool {
        *self.code == *EDGE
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
    let cycle = Phases::of(cells, world, max_period)?;
    let groups = Islands::of(&cycle.phases, Some(cycle.shift)).parted(world);
    groups.into_iter().map(|cells| Object::of(cells, world, max_period).map(Arc::new)).collect()
}

/// The same, or else the objects of islands that each come back, such as a glider that passes a block.
pub(super) fn objects_of(cells: &[Cell], world: &World, max_period: u64) -> Option<Vec<Arc<Object>>> {
    objects_of_cycle(cells, world, max_period).or_else(|| {
        let islands = Islands::of(&phases_of(cells, world, LOOSE_GENERATIONS)?, None).each();
        if islands.len() == 1 {
            return None;
        }
        let objects = islands.iter().map(|cells| objects_of_cycle(cells, world, max_period));
        let objects = objects.collect::<Option<Vec<_>>>()?.concat();
        world.are_apart(&islands, trial_generations(objects.iter(), max_period)).then_some(objects)
    })
}
