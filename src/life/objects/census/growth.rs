//! Finds the clusters with which a restless one comes back, such as the blocks that turn a shuttle.
//!
//! The cluster evolves alone, and takes in every other that it comes near. One that it did not need does no harm,
//! since the whole is parted again.

use std::sync::Arc;

use super::{
    area::Area,
    evolution::{Evolution, ReturnDetector, Verdict},
    object::{Object, objects_of_cycle},
    patch::CellPatch,
    region::{ClusterKind, Region},
};
use crate::life::model::apgcode::Cell;

/// A group that has more restless clusters is taken to be burning.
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

/// The group that the cluster `seed` comes back with, if there is one.
pub(super) fn group_of(seed: usize, region: &mut Region, max_period: u64) -> Option<GrowingGroup> {
    let mut members = vec![seed];
    let mut best = None;
    let mut has_widened = false;
    loop {
        let reach = match follow(&mut members, region, max_period) {
            GrowthEnd::Again => continue,
            GrowthEnd::Hopeless => return best,
            GrowthEnd::Lost(_) if has_widened => return best,
            GrowthEnd::Lost(reach) => reach.within(region.clusters[seed].area.grown(NEARBY, NEARBY)),
            GrowthEnd::Back => {
                let Some(objects) = objects_of_cycle(&cells_of(&members, region), &region.world, max_period)
                else {
                    return best;
                };
                let reach = objects.iter().fold(Area::NONE, |reach, object| reach.joined(object.reach));
                best = Some(GrowingGroup { members: members.clone(), objects });
                reach
            }
        };
        has_widened = true;
        let mut nearby = region.clusters_in(reach.grown(NEARBY, NEARBY));
        nearby.retain(|number| {
            region.clusters[*number].nature == ClusterKind::Restless && !members.contains(number)
        });
        if nearby.is_empty() {
            return best;
        }
        members.append(&mut nearby);
    }
}

fn cells_of(members: &[usize], region: &Region) -> Vec<Cell> {
    let mut cells: Vec<_> = members.iter().flat_map(|&number| region.cells_of(number)).collect();
    cells.sort_unstable();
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
    let start = cells_of(members, region);
    let mut evolution = Evolution::new(&start, &world);
    let mut trail = Trail { visited: evolution.patch.clone(), new_cells: vec![] };
    let mut watch = ReturnDetector::to(start);
    for generation in 1..=max_period {
        evolution.step();
        let mut met = vec![];
        for &cell in trail.new_cells(&evolution.patch) {
            reach = reach.with(cell);
            region.for_each_cluster_near(cell, |number| {
                if !members.contains(&number) && !met.contains(&number) {
                    met.push(number);
                }
            });
        }
        members.extend(&met);
        reach = met.iter().fold(reach, |reach, &number| reach.joined(region.clusters[number].area));
        if region.is_too_large(reach) {
            return GrowthEnd::Hopeless;
        } else if met.iter().any(|&number| region.clusters[number].nature == ClusterKind::Restless) {
            return GrowthEnd::Again;
        } else if !met.is_empty() {
            let mut calm = Evolution::new(&cells_of(&met, region), &world);
            if generation % 2 == 1 {
                calm.step();
            }
            evolution = Evolution::new(&[evolution.cells(), calm.cells()].concat(), &world);
            watch = ReturnDetector::to(cells_of(members, region));
        }
        match watch.look(&evolution, generation) {
            Verdict::Back(_) => return GrowthEnd::Back,
            Verdict::Never => break,
            Verdict::NotYet => {}
        }
    }
    GrowthEnd::Lost(reach)
}

/// The cells around which clusters have been looked for. To forget some does no harm, but for the time.
struct Trail {
    /// Those since the evolution last changed its frame.
    visited: CellPatch,
    new_cells: Vec<Cell>,
}

impl Trail {
    /// Adds the live cells of `patch`, and returns those that are new.
    fn new_cells(&mut self, patch: &CellPatch) -> &[Cell] {
        if self.visited.frame != patch.frame {
            self.visited = CellPatch::covering(patch.frame);
        }
        self.new_cells.clear();
        self.visited.add_all(patch, &mut self.new_cells);
        &self.new_cells
    }
}
