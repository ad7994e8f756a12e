//! The ships of a region, and which of them fly towards something that stays.
//!
//! A glider between two reflectors looks like any other. Only what it does next tells that it is part of an oscillator.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    area::Area,
    object::Object,
    region::{ClusterKind, Region},
    shapes::{LiveShape, Shapes},
    trial::Trial,
};
use crate::life::model::orientation::Cell;

/// An oscillator is taken to reach no further than this from the cells that it changes next.
const OSCILLATOR_REACH: i32 = 10;

/// Ships, each with the place of its own (0, 0).
pub(super) struct Flights(Vec<(Arc<Object>, Cell)>);

impl Flights {
    /// `trials` go by the number of their cluster.
    pub fn of(trials: &BTreeMap<usize, Trial>, region: &Region, shapes: &mut Shapes) -> Self {
        let mut ships = vec![];
        for (&number, trial) in trials {
            match trial {
                Trial::Alone if region.clusters[number].nature == ClusterKind::Restless => {
                    let (objects, (top, left)) = shapes.look_up(LiveShape::Cells(&region.cells_of(number)));
                    let placed = objects.iter().flat_map(|objects| &objects.now);
                    ships.extend(placed.map(|(object, (y, x))| (object.clone(), (top + y, left + x))));
                }
                Trial::Grouped(group) => {
                    ships.extend(group.objects.iter().map(|object| (object.clone(), (0, 0))))
                }
                Trial::Alone | Trial::Failed => {}
            }
        }
        ships.retain(|(object, _)| object.is_ship());
        Self(ships)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The boxes of the core's ships that may hit something within `max_period`. This is the last use of the region.
    pub fn that_may_hit(self, region: &mut Region, max_period: u64) -> Vec<Area> {
        for (ship, origin) in &self.0 {
            region.ignore(ship.reach.moved(*origin));
        }
        let is_own = |(ship, (y, x)): &&(Arc<Object>, Cell)| {
            region.core.contains((y + ship.cells[0].0, x + ship.cells[0].1))
        };
        let own = self.0.iter().filter(is_own);
        let hitting = own.filter(|(ship, origin)| may_hit(ship, *origin, region, max_period));
        hitting.map(|(ship, origin)| ship.area.moved(*origin)).collect()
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
