//! Finds the clusters with which a restless one comes back, such as the blocks that turn a shuttle.
//!
//! The cluster evolves alone, and takes in every other that it comes near. One that it did not need does no harm,
//! since the whole is parted again.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    area::Area,
    evolution::{Evolution, ReturnDetector, Verdict},
    object::{Object, objects_of_cycle},
    patch::CellPatch,
    region::{ClusterKind, Region},
};
use crate::life::model::apgcode::Cell;

/// A group that has more restless clusters is left to the second look.
const MOST_RESTLESS: usize = 24;
/// Restless clusters this near to a group may meet it halfway.
const NEARBY: i32 = 6;

pub(super) struct GrowingGroup {
    pub members: Vec<usize>,
    pub objects: Vec<Arc<Object>>,
}

enum GrowthEnd {
    Back,
    /// The group has met a restless cluster, whose past it must now share.
    Again,
    /// It has not come back, within this box.
    Lost(Area),
    Hopeless,
}

/// The objects of the groups that have come back in a region, by their members in order. Each member finds the same group.
pub(super) type KnownGroups = FxHashMap<Vec<usize>, Option<Vec<Arc<Object>>>>;

/// The group that the cluster `seed` comes back with, if there is one.
pub(super) fn group_of(
    seed: usize,
    region: &mut Region,
    max_period: u64,
    known: &mut KnownGroups,
) -> Option<GrowingGroup> {
    let mut members = vec![seed];
    let mut has_widened = false;
    loop {
        match follow(&mut members, region, max_period) {
            GrowthEnd::Again => {}
            GrowthEnd::Back => {
                members.sort_unstable();
                let work_out = || objects_of_cycle(&cells_of(&members, region), &region.world, max_period);
                let objects = known.entry(members.clone()).or_insert_with(work_out).clone()?;
                return Some(GrowingGroup { members, objects });
            }
            GrowthEnd::Lost(reach) if !has_widened => {
                has_widened = true;
                let around_seed = reach.within(region.clusters[seed].area.grown(NEARBY, NEARBY));
                let mut nearby = region.clusters_in(around_seed.grown(NEARBY, NEARBY));
                nearby.retain(|number| {
                    region.clusters[*number].nature == ClusterKind::Restless && !members.contains(number)
                });
                if nearby.is_empty() {
                    return None;
                }
                members.append(&mut nearby);
            }
            GrowthEnd::Lost(_) | GrowthEnd::Hopeless => return None,
        }
    }
}

fn cells_of(members: &[usize], region: &Region) -> Vec<Cell> {
    let mut cells: Vec<_> = members.iter().flat_map(|&number| region.cells_of(number)).collect();
    // This sort merges the clusters, which are each in order.
    cells.sort();
    cells
}

/// Evolves the `members` from the start, and adds those that they come near.
fn follow(members: &mut Vec<usize>, region: &mut Region, max_period: u64) -> GrowthEnd {
    let restless = members.iter().filter(|&&number| region.clusters[number].nature == ClusterKind::Restless);
    let mut reach =
        members.iter().fold(Area::NONE, |reach, &number| reach.joined(region.clusters[number].area));
    if restless.count() > MOST_RESTLESS || region.is_too_large(reach) {
        return GrowthEnd::Hopeless;
    }
    let world = region.world.clone();
    let mut start = cells_of(members, region);
    let mut evolution = Evolution::new(&start, &world);
    let mut strangers = Strangers::in_frame(evolution.patch.frame, members, region);
    let mut watch = ReturnDetector::to(start.clone());
    for generation in 1..=max_period {
        evolution.step();
        if strangers.cells.frame != evolution.patch.frame {
            strangers = Strangers::in_frame(evolution.patch.frame, members, region);
        }
        reach = reach.joined(evolution.live.area);
        region.note_searched(reach.grown(2, 2));
        let met = strangers.met_by(&evolution.patch, region);
        members.extend(&met);
        reach = met.iter().fold(reach, |reach, &number| reach.joined(region.clusters[number].area));
        if region.is_too_large(reach) {
            return GrowthEnd::Hopeless;
        } else if met.iter().any(|&number| region.clusters[number].nature == ClusterKind::Restless) {
            return GrowthEnd::Again;
        } else if !met.is_empty() {
            let mut calm = cells_of(&met, region);
            start.extend(&calm);
            start.sort();
            watch = ReturnDetector::to(start.clone());
            if generation % 2 == 1 {
                let mut alone = Evolution::new(&calm, &world);
                alone.step();
                calm = alone.cells();
            }
            evolution.add(&calm);
        }
        match watch.look(&evolution, generation) {
            Verdict::Back(_) => return GrowthEnd::Back,
            Verdict::Never => break,
            Verdict::NotYet => {}
        }
    }
    GrowthEnd::Lost(reach)
}

/// The clusters in the frame of an evolution that are no members of its group.
struct Strangers {
    cells: CellPatch,
    /// All cells within 2 of those.
    near: CellPatch,
    spare: CellPatch,
}

impl Strangers {
    fn in_frame(frame: Area, members: &[usize], region: &Region) -> Self {
        let cells = region.cells_in(frame);
        let mut strangers = Self { near: cells.clone(), spare: cells.clone(), cells };
        strangers.remove(members, region);
        strangers
    }

    fn remove(&mut self, numbers: &[usize], region: &Region) {
        for &number in numbers {
            region.clear_cluster(number, &mut self.cells);
        }
        self.cells.spread_into(&mut self.spare);
        self.spare.spread_into(&mut self.near);
    }

    /// Takes out the clusters that lie within 2 of a live cell of `patch`, and returns their numbers.
    fn met_by(&mut self, patch: &CellPatch, region: &mut Region) -> Vec<usize> {
        if !self.near.meets(patch) {
            return vec![];
        }
        let (mut close, mut touched) = (vec![], vec![]);
        self.near.combine(patch, |near, alive| near & alive);
        self.near.list(patch.frame, &mut close);
        for cell in close {
            self.cells.take(Area::square(cell, 1).grown(2, 2), &mut touched);
        }
        let met = region.clusters_of(&touched);
        self.remove(&met, region);
        met
    }
}
