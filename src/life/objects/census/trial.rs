//! Whether a cluster that changes, or lies at a wall, comes back: alone, with others, or not at all.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{
    area::Area,
    group::{GrowingGroup, KnownGroups, group_of},
    object::trial_generations,
    region::{CellCluster, ClusterKind, Region},
    shapes::{LiveShape, Shapes},
};
use crate::life::model::apgcode::Cell;

/// A restless cluster this near to an object may disturb it.
const NEARBY: i32 = 6;
/// A spark, which fails by itself, lies this near to the cluster whose group it belongs to.
const SPARK_REACH: i32 = 16;

pub(super) enum Trial {
    Alone,
    Grouped(GrowingGroup),
    Failed,
}

impl Trial {
    /// The clusters of its group, if it has one.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        if let Self::Grouped(group) = self { &group.members[..] } else { &[] }.iter().copied()
    }
}

/// The trials that have been made in a region.
#[derive(Default)]
pub(super) struct Trials {
    /// By the number of their cluster.
    pub made: BTreeMap<usize, Trial>,
    /// A region may hold a small torus many times over. This has the cluster that was tried first at each of its cells.
    tried_at: FxHashMap<Cell, usize>,
    known_groups: KnownGroups,
}

impl Trials {
    pub fn of(&mut self, seed: usize, region: &mut Region, shapes: &mut Shapes) -> &Trial {
        if !self.made.contains_key(&seed) {
            let original = *self.tried_at.entry(region.on_board(region.clusters[seed].first)).or_insert(seed);
            let trial = match self.made.get(&original) {
                Some(Trial::Alone) => Trial::Alone,
                Some(Trial::Failed) => Trial::Failed,
                Some(Trial::Grouped(_)) | None => make_trial(seed, region, shapes, &mut self.known_groups),
            };
            self.made.insert(seed, trial);
        }
        &self.made[&seed]
    }

    /// Whether a cluster near to `seed` comes back together with it.
    pub fn has_partner(&mut self, seed: usize, region: &mut Region, shapes: &mut Shapes) -> bool {
        let mut nearby = region.clusters_in(region.clusters[seed].area.grown(SPARK_REACH, SPARK_REACH));
        nearby.retain(|&other| region.clusters[other].nature == ClusterKind::Restless);
        nearby.into_iter().any(|other| self.of(other, region, shapes).members().any(|member| member == seed))
    }
}

fn make_trial(seed: usize, region: &mut Region, shapes: &mut Shapes, known: &mut KnownGroups) -> Trial {
    if stands_alone(seed, region, shapes) {
        Trial::Alone
    } else if may_grow(region.clusters[seed], shapes) {
        group_of(seed, region, shapes.max_period(), known).map_or(Trial::Failed, Trial::Grouped)
    } else {
        Trial::Failed
    }
}

/// The trial of a cluster, unless that needs other clusters or fails.
pub(super) fn lone_trial(seed: usize, region: &mut Region, shapes: &mut Shapes) -> Option<Trial> {
    if region.clusters[seed].nature == ClusterKind::Restless {
        return stands_alone(seed, region, shapes).then_some(Trial::Alone);
    }
    Some(make_trial(seed, region, shapes, &mut KnownGroups::default())).filter(|trial| match trial {
        Trial::Alone => true,
        Trial::Grouped(group) => group.members == [seed],
        Trial::Failed => false,
    })
}

/// A quick census follows only one kind of cluster together with its neighbours: a calm one at a wall.
pub(super) fn may_grow(cluster: CellCluster, shapes: &Shapes) -> bool {
    !shapes.is_hasty || cluster.nature == ClusterKind::Calm
}

/// Whether a cluster comes back on its own, and neither its neighbours nor a wall disturb that.
fn stands_alone(number: usize, region: &mut Region, shapes: &mut Shapes) -> bool {
    let cells = region.cells_of(number);
    let (Some(objects), origin) = shapes.look_up(LiveShape::Cells(&cells)) else { return false };
    let reaches = objects.now.iter().map(|(object, place)| object.reach.moved(*place));
    let reach = reaches.fold(Area::NONE, Area::joined).moved(origin);
    if region.world.walls.is_some_and(|walls| !walls.holds(reach)) {
        return false;
    }
    let mut neighbours = region.clusters_in(reach.grown(NEARBY, NEARBY));
    neighbours.retain(|&other| region.clusters[other].nature == ClusterKind::Restless);
    neighbours.extend(region.clusters_in(reach.grown(2, 2)));
    neighbours.retain(|&other| other != number && region.clusters[other].nature != ClusterKind::Oversized);
    neighbours.sort_unstable();
    neighbours.dedup();
    if neighbours.is_empty() {
        return true;
    }
    let mut others = vec![];
    let mut all_objects = objects.now.clone();
    for other in neighbours {
        let cells = region.cells_of(other);
        if !objects.now.iter().all(|(object, _)| object.is_ship()) {
            all_objects.extend(
                shapes
                    .look_up(LiveShape::Cells(&cells))
                    .0
                    .iter()
                    .flat_map(|objects| objects.now.iter().cloned()),
            );
        }
        others.extend(cells);
    }
    region.world.are_apart(
        &[cells, others],
        trial_generations(all_objects.iter().map(|(object, _)| object), shapes.max_period()),
    )
}
