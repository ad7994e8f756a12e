//! The ships of a region and its oscillators of periods above 2, and what they may do to each other.
//!
//! Each has come back by itself. But a glider between two reflectors looks like any other, and the sparks of two oscillators
//! may meet only once in a long while.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashSet;

use super::{
    area::{Area, moved},
    object::{Object, trial_generations},
    region::{ClusterKind, Region},
    shapes::{LiveShape, Shapes},
    trial::Trial,
};
use crate::life::model::orientation::Cell;

/// An oscillator is taken to reach no further than this from the cells that it changes next.
const OSCILLATOR_REACH: i32 = 10;
/// A cluster's own trial takes in the neighbours whose phases stay this close to their present one.
const SHORT_REACH: i32 = 4;

struct Mover {
    object: Arc<Object>,
    /// The place of its own (0, 0).
    origin: Cell,
    /// The number of its cluster, unless it belongs to a group.
    cluster: Option<usize>,
}

impl Mover {
    fn reach(&self) -> Area {
        self.object.reach.moved(self.origin)
    }

    fn is_fully_tried(&self) -> bool {
        self.cluster.is_some() && self.object.area.grown(SHORT_REACH, SHORT_REACH).holds(self.object.reach)
    }

    fn moves_like(&self, other: &Self) -> bool {
        let shift_in = |own: &Object, periods: u64| {
            [own.shift.0, own.shift.1].map(|cells| i64::from(cells) * periods as i64)
        };
        shift_in(&self.object, other.object.period) == shift_in(&other.object, self.object.period)
    }
}

/// The objects of all groups of a region's trials.
pub(super) struct GroupObjects {
    pub certain: Vec<Arc<Object>>,
    /// These share some cells, as two shuttles share the block between them. So they are parts of something larger.
    pub overlapping: Vec<Arc<Object>>,
}

impl GroupObjects {
    /// Several seeds find the same objects, and a block that one group needs may stand alone in another. An object that
    /// lies wholly in larger ones is dropped.
    pub fn of(trials: &BTreeMap<usize, Trial>) -> Self {
        let groups = trials
            .values()
            .filter_map(|trial| if let Trial::Grouped(group) = trial { Some(group) } else { None });
        let mut objects: Vec<_> = groups.flat_map(|group| group.objects.clone()).collect();
        objects.sort_by_key(|object| (Reverse(object.cells.len()), object.cells[0]));
        let (mut taken, mut shared) = (FxHashSet::<Cell>::default(), FxHashSet::<Cell>::default());
        objects.retain(|object| {
            let has_own_cells = object.cells.iter().any(|cell| !taken.contains(cell));
            if has_own_cells {
                shared.extend(object.cells.iter().filter(|&&cell| !taken.insert(cell)));
            }
            has_own_cells
        });
        let (overlapping, certain) =
            objects.into_iter().partition(|object| object.cells.iter().any(|cell| shared.contains(cell)));
        Self { certain, overlapping }
    }
}

/// The movers that disturb each other, and so are unsettled after all.
#[derive(Default)]
pub(super) struct Disturbed {
    pub clusters: FxHashSet<usize>,
    /// Objects of groups, by their first cell.
    pub objects: FxHashSet<Cell>,
}

/// They go by the top of their reach.
pub(super) struct Movers(Vec<Mover>);

impl Movers {
    /// `trials` go by the number of their cluster.
    pub fn of(trials: &BTreeMap<usize, Trial>, region: &Region, shapes: &mut Shapes) -> Self {
        let of_group = |object| Mover { object, origin: (0, 0), cluster: None };
        let mut movers: Vec<_> = GroupObjects::of(trials).certain.into_iter().map(of_group).collect();
        let grouped: FxHashSet<_> = trials.values().flat_map(Trial::members).collect();
        for (&number, trial) in trials {
            let is_restless = region.clusters[number].nature == ClusterKind::Restless;
            if matches!(trial, Trial::Alone) && is_restless && !grouped.contains(&number) {
                let (objects, (top, left)) = shapes.look_up(LiveShape::Cells(&region.cells_of(number)));
                for (object, (y, x)) in objects.iter().flat_map(|objects| &objects.now) {
                    movers.push(Mover {
                        object: object.clone(),
                        origin: (top + y, left + x),
                        cluster: Some(number),
                    });
                }
            }
        }
        movers.retain(|mover| mover.object.is_ship() || mover.object.period > 2);
        movers.sort_by_key(|mover| mover.reach().top);
        Self(movers)
    }

    /// Whether any may meet something that its own trial has not looked at.
    pub fn reach_far(&self) -> bool {
        self.0.iter().any(|mover| mover.object.is_ship() || !mover.is_fully_tried())
    }

    pub fn disturbed(&self, region: &Region, max_period: u64) -> Disturbed {
        let mut disturbed = Disturbed::default();
        if self.0.iter().all(Mover::is_fully_tried) {
            return disturbed;
        }
        for (index, one) in self.0.iter().enumerate() {
            let around = one.reach().grown(2, 2);
            for other in self.0[index + 1..].iter().take_while(|other| other.reach().top < around.bottom) {
                let pair = [one, other];
                let may_meet = around.overlaps(other.reach()) && one.moves_like(other);
                if !may_meet || pair.into_iter().all(Mover::is_fully_tried) {
                    continue;
                }
                let generations = trial_generations(pair.iter().map(|mover| &mover.object), max_period);
                if !region
                    .world
                    .are_apart(&pair.map(|mover| moved(&mover.object.cells, mover.origin)), generations)
                {
                    for mover in pair {
                        match mover.cluster {
                            Some(number) => disturbed.clusters.insert(number),
                            None => disturbed.objects.insert(mover.object.cells[0]),
                        };
                    }
                }
            }
        }
        disturbed
    }

    /// The boxes of the core's ships that may hit something that stays, within `max_period`. This is the last use of the region.
    pub fn ships_that_may_hit(mut self, region: &mut Region, max_period: u64) -> Vec<Area> {
        self.0.retain(|mover| mover.object.is_ship());
        self.0.iter().for_each(|ship| region.ignore(ship.reach()));
        self.0.retain(|Mover { object, origin: (y, x), .. }| {
            let is_own = region.core.contains((y + object.cells[0].0, x + object.cells[0].1));
            is_own && may_hit(object, (*y, *x), region, max_period)
        });
        self.0.iter().map(|ship| ship.object.area.moved(ship.origin)).collect()
    }
}

fn may_hit(ship: &Object, origin: Cell, region: &Region, max_period: u64) -> bool {
    let (down, across) = ship.shift;
    let periods = max_period / ship.period;
    // The region tells what lies this far ahead. On a torus that is smaller, no object is larger.
    let within = |shift: i32, limit: i32| (limit as u64).checked_div(shift.unsigned_abs().into());
    let seen_periods =
        [within(down, region.limit.0), within(across, region.limit.1)].into_iter().flatten().min();
    let seen_periods = seen_periods.unwrap_or(0).min(periods);
    let spans_torus = region.torus.is_some_and(|sides| sides == region.limit);
    if seen_periods < periods && !spans_torus {
        return true;
    }
    let reach_after = |periods: i32| ship.reach.moved(origin).moved((periods * down, periods * across));
    region.is_in_the_way(reach_after(0).joined(reach_after(seen_periods as i32)), OSCILLATOR_REACH)
        && (0..=seen_periods as i32)
            .any(|periods| region.is_in_the_way(reach_after(periods), OSCILLATOR_REACH))
}
