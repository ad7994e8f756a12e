//! Finds the objects in the core of a region. What it finds at a place depends only on the cells around that place.

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashSet;

use super::{
    area::Area,
    doubt::{Cause, SQUARE_SIDE},
    effort::Effort,
    evolution::MOST_SIDE,
    movers::{Disturbed, GroupObjects, Movers},
    object::Object,
    region::{ClusterKind, Region},
    shapes::{LiveShape, PlacedObjects, Shapes},
    trial::{Trial, Trials, lone_trial, may_grow},
};
use crate::{Result, life::model::apgcode::Cell, runtime::compute::Compute};

/// The clusters of a square of this side are tried before the others are traced.
const FIRST_CORNER_SIDE: i32 = 256;

/// What lies at a place, given as the y and x of the region.
pub(super) enum Sighting<'a> {
    /// The place is that of the object's own (0, 0).
    Object(&'a Arc<Object>, Cell),
    /// The same in the next generation. It is right only where all is calm.
    NextObject(&'a Arc<Object>, Cell),
    /// This has the cluster's box.
    Unsettled(Area),
    Oversized(Cell),
    Doubt(Area, Cause),
}

/// How a narrow survey has ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NarrowSurvey {
    /// If the core is calm, it has in turn the objects that were sighted for this generation and for the next.
    Done {
        is_calm: bool,
    },
    NeedsMargin,
    /// A cluster is oversized, reaches far, or does not come back on its own.
    NeedsGroups,
}

/// The region's margin is wide enough for any group.
pub(super) fn survey(
    region: &mut Region,
    shapes: &mut Shapes,
    effort: &Effort,
    visit: &mut impl FnMut(Sighting),
    cx: &Compute,
) -> Result<()> {
    let core = region.core;
    let mut trials = Trials::default();
    // A burning board shows that in a corner already, so its other clusters need not be traced.
    let first_seeds = region.restless_in(Area::square((core.top, core.left), FIRST_CORNER_SIDE).within(core));
    make_trials(&first_seeds, &mut trials, region, shapes, effort, cx)?;
    if !effort.has_given_up() {
        let mut seeds = seeds_of(region, shapes);
        seeds.retain(|seed| first_seeds.binary_search(seed).is_err());
        make_trials(&seeds, &mut trials, region, shapes, effort, cx)?;
    }
    if effort.has_given_up() {
        return Ok(());
    }
    let movers = Movers::of(&trials.made, region, shapes);
    visit_traced(trials.made, &movers.disturbed(region, shapes.max_period()), region, shapes, visit);
    if effort.is_hasty() {
        region.forget_outside_core();
    }
    visit_untraced(region, shapes, visit);
    if !effort.is_hasty() {
        for area in movers.ships_that_may_hit(region, shapes.max_period()) {
            visit(Sighting::Doubt(area, Cause::Ship));
        }
    }
    Ok(())
}

/// Tries the `seeds` until the `effort` gives up, and tells it of each failure that belongs to the core.
fn make_trials(
    seeds: &[usize],
    trials: &mut Trials,
    region: &mut Region,
    shapes: &mut Shapes,
    effort: &Effort,
    cx: &Compute,
) -> Result<()> {
    for &seed in seeds.iter().take_while(|_| !effort.has_given_up()) {
        cx.check()?;
        let has_failed = matches!(trials.of(seed, region, shapes), Trial::Failed);
        let is_own = || region.cells_of(seed).first().is_some_and(|&first| region.core.contains(first));
        if has_failed && !effort.is_hasty() && is_own() && !trials.has_partner(seed, region, shapes) {
            effort.note_failure();
        }
    }
    Ok(())
}

/// The clusters that need a trial: those that change or lie at a wall, if they or their groups may reach the core.
fn seeds_of(region: &mut Region, shapes: &Shapes) -> Vec<usize> {
    let core = region.core;
    let mut seeds;
    if shapes.is_hasty {
        // A quick census follows no restless cluster beyond itself, so it needs only those with a cell in the core.
        seeds = region.restless_in(core);
        for side in sides_of(core.grown(2, 2), 2) {
            seeds.extend(region.clusters_in(side));
        }
        seeds.retain(|&number| region.clusters[number].nature == ClusterKind::Restless);
    } else {
        seeds = region.restless_in(core.grown(region.limit.0, region.limit.1));
    }
    for wall in rim_of(region.world.walls, core.grown(MOST_SIDE, MOST_SIDE)) {
        let at_wall = region.clusters_in(wall);
        seeds.extend(
            at_wall.into_iter().filter(|&number| region.clusters[number].nature == ClusterKind::Calm),
        );
    }
    let touches_core = |&seed: &usize| region.clusters[seed].area.overlaps(core);
    let (mut seeds, around): (Vec<_>, Vec<_>) = seeds.into_iter().partition(touches_core);
    // The core's own come first, since their failures tell when to give up.
    seeds.sort_unstable_by_key(|&seed| (!core.holds(region.clusters[seed].area), seed));
    seeds.dedup();
    seeds.extend(around.into_iter().filter(|&seed| may_grow(region.clusters[seed], shapes)));
    seeds
}

/// The same as [`survey`] for a region with any margin, if each cluster that reaches the core comes back without others and
/// lies well within that margin. Otherwise it visits nothing.
///
/// A cluster further away may still need some of the core's. But then the narrow survey of that cluster's core fails.
/// If it `checks_movers`, so does that of a core with a ship, or with an oscillator that reaches far.
pub(super) fn survey_narrowly(
    region: &mut Region,
    shapes: &mut Shapes,
    checks_movers: bool,
    visit: &mut impl FnMut(Sighting),
) -> NarrowSurvey {
    let (core, walls) = (region.core, region.world.walls);
    region.restless_in(core);
    for area in sides_of(core.grown(2, 2), 2).into_iter().chain(rim_of(walls, core)) {
        region.clusters_in(area);
    }
    let mut trials = BTreeMap::new();
    for number in 0..region.clusters.len() {
        let cluster = region.clusters[number];
        let is_seed = match cluster.nature {
            ClusterKind::Restless => true,
            ClusterKind::Calm => walls.is_some_and(|walls| !walls.holds(cluster.area.grown(1, 1))),
            ClusterKind::Oversized => return NarrowSurvey::NeedsGroups,
        };
        if is_seed && cluster.area.overlaps(core) {
            match lone_trial(number, region, shapes) {
                Some(trial) => _ = trials.insert(number, trial),
                None if region.has_margin_enough() => return NarrowSurvey::NeedsGroups,
                None => return NarrowSurvey::NeedsMargin,
            }
        }
    }
    if !region.has_margin_enough() {
        return NarrowSurvey::NeedsMargin;
    } else if checks_movers && Movers::of(&trials, region, shapes).reach_far() {
        return NarrowSurvey::NeedsGroups;
    }
    // A group is taken to be the same in the next generation.
    let changes = |trial: &Trial| matches!(trial, Trial::Grouped(group) if group.objects.iter().any(|object| object.period > 1));
    let is_calm = region.looks_ahead && region.stays_calm() && !trials.values().any(changes);
    visit_traced(trials, &Disturbed::default(), region, shapes, visit);
    region.forget_outside_core();
    visit_untraced(region, shapes, visit);
    NarrowSurvey::Done { is_calm }
}

/// `trials` go by the number of their cluster.
fn visit_traced(
    trials: BTreeMap<usize, Trial>,
    disturbed: &Disturbed,
    region: &Region,
    shapes: &mut Shapes,
    visit: &mut impl FnMut(Sighting),
) {
    let core = region.core;
    let grouped: FxHashSet<_> = trials.values().flat_map(Trial::members).collect();
    let GroupObjects { certain, overlapping } = GroupObjects::of(&trials);
    let is_own = |object: &&Arc<Object>| core.contains(object.cells[0]);
    for object in overlapping.iter().filter(is_own) {
        visit(Sighting::Unsettled(object.area));
    }
    for object in certain.iter().filter(is_own) {
        if disturbed.objects.contains(&object.cells[0]) {
            visit(Sighting::Unsettled(object.area));
            continue;
        }
        visit(Sighting::Object(object, (0, 0)));
        if region.looks_ahead {
            visit(Sighting::NextObject(object, (0, 0)));
        }
    }
    for number in (0..region.clusters.len()).filter(|number| !grouped.contains(number)) {
        let cluster = region.clusters[number];
        if cluster.nature == ClusterKind::Oversized || !cluster.area.overlaps(core) {
            continue;
        }
        let cells = region.cells_of(number);
        if matches!(trials.get(&number), Some(Trial::Failed)) || disturbed.clusters.contains(&number) {
            visit_unsettled(&cells, core, visit);
        } else {
            visit_alone(LiveShape::Cells(&cells), core, region.looks_ahead, shapes, visit);
        }
    }
}

fn visit_untraced(region: &mut Region, shapes: &mut Shapes, visit: &mut impl FnMut(Sighting)) {
    let (core, looks_ahead) = (region.core, region.looks_ahead);
    region
        .for_each_untraced(shapes.max_period(), |shape| visit_alone(shape, core, looks_ahead, shapes, visit));
    if let Some(cell) = region.first_oversized {
        visit(Sighting::Oversized(cell));
    }
    for &corner in &region.oversized_squares {
        visit(Sighting::Doubt(Area::square(corner, SQUARE_SIDE), Cause::Oversized));
    }
}

/// The outermost rows and columns inside the walls, as far as they lie in `area`.
fn rim_of(walls: Option<Area>, area: Area) -> impl Iterator<Item = Area> {
    let sides = walls.into_iter().flat_map(|walls| sides_of(walls, 1));
    sides.filter(move |side| side.overlaps(area)).map(move |side| side.within(area))
}

/// The outermost rows and columns of `area`, so many `deep`.
fn sides_of(area: Area, deep: i32) -> [Area; 4] {
    [
        Area { right: area.left + deep, ..area },
        Area { left: area.right - deep, ..area },
        Area { bottom: area.top + deep, ..area },
        Area { top: area.bottom - deep, ..area },
    ]
}

/// An object or a cluster belongs to the core that has its first cell.
#[inline(always)]
fn visit_alone(
    shape: LiveShape,
    core: Area,
    looks_ahead: bool,
    shapes: &mut Shapes,
    visit: &mut impl FnMut(Sighting),
) {
    let (Some(objects), origin) = shapes.look_up(shape) else {
        return visit_unsettled(&shape.cells(), core, visit);
    };
    for (object, origin) in in_core(&objects.now, origin, core) {
        visit(Sighting::Object(object, origin));
    }
    if looks_ahead {
        for (object, origin) in in_core(shapes.next_of(&objects), origin, core) {
            visit(Sighting::NextObject(object, origin));
        }
    }
}

/// Those `objects` of the shape at `origin` that belong to the core, each with the place of its own (0, 0).
#[inline]
fn in_core(objects: &PlacedObjects, origin: Cell, core: Area) -> impl Iterator<Item = (&Arc<Object>, Cell)> {
    let placed =
        objects.iter().map(move |(object, (down, across))| (object, (origin.0 + down, origin.1 + across)));
    placed.filter(move |(object, (y, x))| core.contains((y + object.cells[0].0, x + object.cells[0].1)))
}

fn visit_unsettled(cells: &[Cell], core: Area, visit: &mut impl FnMut(Sighting)) {
    if cells.iter().min().is_some_and(|&first| core.contains(first)) {
        visit(Sighting::Unsettled(Area::around(cells)));
    }
}
