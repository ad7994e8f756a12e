//! Finds the objects in the core of a region. What it finds at a place depends only on the cells around that place.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use super::{
    area::Area,
    evolution::MOST_SIDE,
    object::Object,
    region::{ClusterKind, Region},
    shapes::{LiveShape, Shapes},
    trial::{Trial, Trials, may_grow},
};
use crate::{Result, life::model::apgcode::Cell, runtime::compute::Compute};

/// What lies at a place, given as the y and x of the region.
pub(super) enum Sighting<'a> {
    /// The place is that of the object's own (0, 0).
    Object(&'a Arc<Object>, Cell),
    /// The place is the top-left of the cluster's box.
    Unsettled(Cell),
    Oversized(Cell),
}

pub(super) fn survey(
    region: &mut Region,
    shapes: &mut Shapes,
    visit: &mut impl FnMut(Sighting),
    cx: &Compute,
) -> Result<()> {
    let core = region.core;
    let mut seeds = region.restless_in(core.grown(region.limit.0, region.limit.1));
    for wall in rim_of(region.world.walls, core) {
        let at_wall = region.clusters_in(wall);
        seeds.extend(
            at_wall.into_iter().filter(|&number| region.clusters[number].nature == ClusterKind::Calm),
        );
    }
    let effort = shapes.effort;
    let touches_core = |&seed: &usize| region.clusters[seed].area.overlaps(core);
    let (mut seeds, around): (Vec<_>, Vec<_>) = seeds.into_iter().partition(touches_core);
    // The core's own come first, since their failures tell when to give up.
    seeds.sort_unstable_by_key(|&seed| (!core.holds(region.clusters[seed].area), seed));
    seeds.dedup();
    seeds.extend(around.into_iter().filter(|&seed| may_grow(region.clusters[seed], effort)));
    let mut trials = Trials::default();
    for seed in seeds {
        cx.check()?;
        if effort.has_given_up() {
            return Ok(());
        }
        let has_failed = matches!(trials.of(seed, region, shapes), Trial::Failed);
        let is_own = || region.cells_of(seed).first().is_some_and(|&first| core.contains(first));
        if has_failed && !effort.is_hasty() && is_own() && !trials.has_partner(seed, region, shapes) {
            effort.note_failure();
        }
    }
    let mut grouped = HashSet::new();
    let mut group_objects = vec![];
    let mut unsettled = HashSet::new();
    for (seed, trial) in trials.0 {
        match trial {
            Trial::Alone => {}
            Trial::Grouped(group) => {
                grouped.extend(group.members);
                group_objects.extend(group.objects);
            }
            Trial::Failed => _ = unsettled.insert(seed),
        }
    }
    for object in without_overlaps(group_objects).iter().filter(|object| core.contains(object.cells[0])) {
        visit(Sighting::Object(object, (0, 0)));
    }
    for number in (0..region.clusters.len()).filter(|number| !grouped.contains(number)) {
        let cluster = region.clusters[number];
        if cluster.nature == ClusterKind::Oversized || !cluster.area.overlaps(core) {
            continue;
        }
        let cells = region.cells_of(number);
        if unsettled.contains(&number) {
            visit_unsettled(&cells, core, visit);
        } else {
            visit_alone(LiveShape::Cells(&cells), core, shapes, visit);
        }
    }
    region.for_each_untraced(shapes.max_period, |shape| visit_alone(shape, core, shapes, visit));
    if let Some(cell) = region.first_oversized {
        visit(Sighting::Oversized(cell));
    }
    Ok(())
}

/// The outermost rows and columns inside the walls, as far as their clusters can reach the core.
fn rim_of(walls: Option<Area>, core: Area) -> Vec<Area> {
    let Some(walls) = walls else { return vec![] };
    let sides = [
        Area { right: walls.left + 1, ..walls },
        Area { left: walls.right - 1, ..walls },
        Area { bottom: walls.top + 1, ..walls },
        Area { top: walls.bottom - 1, ..walls },
    ];
    sides.map(|side| side.within(core.grown(MOST_SIDE, MOST_SIDE))).into()
}

/// Several seeds find the same objects, and a block that one group needs may stand alone in another. The larger wins.
fn without_overlaps(mut objects: Vec<Arc<Object>>) -> Vec<Arc<Object>> {
    objects.sort_by_key(|object| (Reverse(object.cells.len()), object.cells[0]));
    let mut taken = HashSet::<Cell>::new();
    objects.retain(|object| {
        let is_free = !object.cells.iter().any(|cell| taken.contains(cell));
        if is_free {
            taken.extend(&object.cells);
        }
        is_free
    });
    objects
}

/// An object or a cluster belongs to the core that has its first cell.
#[inline]
fn visit_alone(shape: LiveShape, core: Area, shapes: &mut Shapes, visit: &mut impl FnMut(Sighting)) {
    let (Some(objects), origin) = shapes.look_up(shape) else {
        return visit_unsettled(&shape.cells(), core, visit);
    };
    for (object, (down, across)) in objects.iter() {
        let origin = (origin.0 + down, origin.1 + across);
        let (y, x) = object.cells[0];
        if core.contains((y + origin.0, x + origin.1)) {
            visit(Sighting::Object(object, origin));
        }
    }
}

fn visit_unsettled(cells: &[Cell], core: Area, visit: &mut impl FnMut(Sighting)) {
    if cells.iter().min().is_some_and(|&first| core.contains(first)) {
        let area = Area::around(cells);
        visit(Sighting::Unsettled((area.top, area.left)));
    }
}
